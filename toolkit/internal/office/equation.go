package office

import "strings"

// equation writes a part of an Office equation on one line. As bare text, one half would read as 12.
func equation(e *element) string {
	if e == nil {
		return ""
	}
	switch e.name {
	case "t":
		return e.text
	case "del", "moveFrom":
		return ""
	case "f":
		return "(" + equation(e.child("num")) + ")/(" + equation(e.child("den")) + ")"
	case "rad":
		return script("^", e.child("deg")) + "√(" + equation(e.child("e")) + ")"
	case "sup":
		return script("^", e)
	case "sub", "lim":
		return script("_", e)
	case "nary":
		return sign(e.child("naryPr", "chr"), "∫") + joinParts(e, "")
	case "acc":
		return joinParts(e, "") + sign(e.child("accPr", "chr"), "\u0302")
	case "d":
		signs := e.child("dPr")
		return sign(signs.child("begChr"), "(") + joinParts(e, sign(signs.child("sepChr"), "|")) + sign(signs.child("endChr"), ")")
	case "m", "eqArr", "oMathPara":
		return joinParts(e, "; ")
	case "mr":
		return joinParts(e, ", ")
	case "func":
		return joinParts(e, " ")
	}
	return joinParts(e, "")
}

func joinParts(parent *element, separator string) string {
	var parts []string
	for _, e := range parent.children {
		if !strings.HasSuffix(e.name, "Pr") { // properties
			parts = append(parts, equation(e))
		}
	}
	return strings.Join(parts, separator)
}

func script(mark string, e *element) string {
	if e == nil {
		return ""
	}
	content := joinParts(e, "")
	if content == "" {
		return ""
	}
	return mark + "(" + content + ")"
}

// sign returns the character that a property gives, which may be none, or else the usual one.
func sign(property *element, usual string) string {
	if property == nil {
		return usual
	}
	return property.attr("val")
}
