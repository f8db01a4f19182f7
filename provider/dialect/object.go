package dialect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func keySet(members []value) map[string]bool {
	set := make(map[string]bool, len(members))
	for i := range members {
		set[members[i].Key] = true
	}
	return set
}

func (n *node) properties(m *value) {
	required := map[string]bool{}
	for _, name := range n.in.ItemsAt("required") {
		required[name.Text] = true
	}
	// A rule for some keys that moves takes additionalProperties with it.
	staysClosed := n.in.FalseAt("additionalProperties") && n.in.Get("patternProperties") == nil && m.Get("$ref") == nil
	kept := n.memory.list(len(m.Items))
	var misnamed []value
	for i := range m.Items {
		p := &m.Items[i]
		switch {
		case n.Closed && p.FalseAt() && !required[p.Key]: // a closed object forbids it already
		case n.refusesName(p.Key, staysClosed):
			n.unfitIfTyped("has the property " + jsonx.Quote(p.Key) + ", whose name the provider refuses")
			misnamed = append(misnamed, *p)
		default:
			kept = append(kept, n.property(p, required[p.Key]).As(p.Key))
		}
	}
	n.keep(jsonx.NewObject(kept...).As("properties"))
	if misnamed != nil {
		n.move(jsonx.NewObject(misnamed...).As("properties"))
	}
}

// refusesName reports whether the dialect cannot declare a property of this name here.
func (n *node) refusesName(name string, inClosedObject bool) bool {
	if n.PropertyName != nil && !n.PropertyName.MatchString(name) {
		return true
	}
	if !n.plainKeys {
		return false
	}
	if name == "$ref" {
		return true
	}
	isOdd := strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || r == '\\' || r == ']' })
	return isOdd && !inClosedObject
}

// holdsRefKey reports whether an object in the JSON value v has the key "$ref".
func holdsRefKey(v *value) bool {
	return v.Get("$ref") != nil || slices.ContainsFunc(v.Items, func(item value) bool { return holdsRefKey(&item) })
}

func (n *node) property(p *value, required bool) value {
	separator := "."
	if n.at.pathLength == 0 {
		separator = ""
	}
	at := n.below(!required, separator, p.Key)
	at.name = p.Key
	out := n.convertSchema(p, at)
	if required || n.err != nil {
		return out
	}
	switch {
	case n.Optional == OptionalUnfit:
		n.unfitAt(at, "is optional")
	case n.Optional != OptionalAsNull:
	case !n.source.acceptsNull(p):
		return n.orNull(out)
	case !p.Get("default").Is(jsonx.Null):
		n.unfitAt(at, "tells null from absent, and strict mode spells absent as null")
	}
	return out
}

func (n *node) required(m *value) {
	kept := distinct(m.Items)
	var undeclared []value
	if n.DeclaredRequired || n.Typed {
		properties := n.in.ItemsAt("properties")
		var index jsonx.KeyIndex
		all := kept
		kept = n.memory.list(len(all))
		for _, name := range all {
			if index.Find(properties, name.Text) >= 0 {
				kept = append(kept, name)
			} else {
				undeclared = append(undeclared, name)
			}
		}
	}
	if len(kept) > 0 {
		n.keep(jsonx.NewArray(kept...).As("required"))
	}
	if len(undeclared) > 0 {
		n.move(jsonx.NewArray(undeclared...).As("required"))
	}
}

// additionalProperties moves with any rule for named properties that was moved,
// because it would apply to those in the rule's place.
func (n *node) additionalProperties(m *value) {
	isOrphaned := slices.ContainsFunc(n.moved, func(m value) bool { return m.Key == "properties" || m.Key == "patternProperties" })
	switch {
	case n.Typed && !m.FalseAt():
		n.unfit(isMap)
	case isOrphaned || !n.has(m.Key):
		n.move(*m)
	case m.Kind == jsonx.Bool:
		n.keep(*m)
	default:
		n.keep(n.convertSchema(m, n.below(false, "{}")).As(m.Key))
	}
}

const isMap = "is a map, or an object that may have any keys"

func isClosed(s *value) bool {
	return s.FalseAt("additionalProperties") || s.FalseAt("unevaluatedProperties")
}

func (n *node) finishObject() {
	if n.Typed {
		n.checkFixedKeys()
	}
	if n.out.Get("properties") == nil && (n.at.isRoot || n.SpellEmpty || n.Closed) {
		n.keep(jsonx.NewObject().As("properties"))
	}
	switch n.Optional {
	case OptionalAsNull, OptionalUnfit:
		properties := n.out.ItemsAt("properties")
		all := n.memory.list(len(properties))
		for i := range properties {
			all = append(all, jsonx.NewString(properties[i].Key))
		}
		n.out.Set("required", jsonx.NewArray(all...))
	case OptionalBesideRequired:
		if n.out.Get("required") == nil {
			n.unfit("has no required property")
		}
	}
	if n.out.Get("additionalProperties") == nil && (n.Closed || n.SpellOpen) {
		n.keep(jsonx.NewBool(!n.Closed).As("additionalProperties"))
		if n.Closed && !isClosed(&n.in) {
			n.narrow("additionalProperties", isMap)
		}
	}
}

// checkFixedKeys fails an object whose author meant it to have other keys than
// the declared ones, which a Typed dialect could never produce.
func (n *node) checkFixedKeys() {
	properties := n.in.ItemsAt("properties")
	needsMore := false
	if least := n.in.Get("minProperties"); least != nil {
		count, _ := strconv.ParseFloat(least.Text, 64)
		needsMore = count > float64(len(properties))
	}
	isEmptyRoot := n.at.isRoot && declaresNoProperties(&n.in)
	hasOnlyOtherKeys := len(properties) == 0 && !isEmptyRoot
	switch {
	case !isClosed(&n.in) && (needsMore || hasOnlyOtherKeys):
		n.unfit(isMap)
	case len(properties) == 0 && !n.Closed && !n.at.isRoot:
		n.unfit("is an object without properties")
	}
	if len(n.moved) > 0 {
		declared := keySet(properties)
		moved := jsonx.NewObject(slices.Clone(n.moved)...)
		n.source.reach(&moved, map[*value]bool{}, func(m *value) bool { return n.checkMovedRule(m, declared) })
	}
}

// checkMovedRule fails the object if m, which is now text, speaks of keys that
// are not declared. It reports whether the schemas under m are about the same object.
func (n *node) checkMovedRule(m *value, declared map[string]bool) bool {
	check := func(name string) {
		if !declared[name] {
			n.unfit("has rules for " + jsonx.Quote(name) + ", which is not one of its properties")
		}
	}
	switch m.Key {
	case "patternProperties":
		n.unfit(isMap)
	case "additionalProperties", "unevaluatedProperties":
		if !m.FalseAt() {
			n.unfit(isMap)
		}
	case "required":
		for _, name := range m.Items {
			check(name.Text)
		}
	case "dependentRequired":
		for _, p := range m.Items {
			check(p.Key)
			for _, name := range p.Items {
				check(name.Text)
			}
		}
	case "properties", "dependentSchemas":
		for _, p := range m.Items {
			check(p.Key)
		}
		return m.Key == "dependentSchemas"
	}
	return !isAboutOneType(keyword(m.Key)) && m.Key != "not" // a negation adds no keys
}
