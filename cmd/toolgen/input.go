package main

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A walker goes through the types in one tool's input, as the core will. It
// collects their comments and enums, and reports those that JSON cannot fill.
type walker struct {
	*program
	tool  *tool
	param *param          // where a mistake is reported
	seen  typeutil.Map    // a type to the enum that it is or holds, which may be nil
	used  map[string]bool // the entries of manual=, enum= and hide= that were met, as "hide=T.F"
}

// A place is a parameter or a field, and the way to it for messages.
type place struct {
	*types.Var
	path string
}

func (at place) item() place { return place{at.Var, at.path + "[]"} }

func (p *program) readInput(t *tool) {
	w := walker{program: p, tool: t, used: map[string]bool{}}
	for _, a := range t.arguments() {
		if isSupplied(a.tags["toolbelt"]) {
			continue
		}
		w.param = a
		values := w.walk(a.Type(), place{a.Var, a.Name()})
		if text, ok := a.tags["description"]; ok {
			a.description = text
		} else if hasDescription(a.tags["jsonschema"]) {
			a.description = ""
		} else if !listsChoices(a.tags["validate"]) {
			a.description = values.explain(a.description)
		}
	}
	w.reportUnused("manual", t.manual, "type")
	w.reportUnused("enum", t.enum, "type with constants")
	w.reportUnused("hide", t.hide, "field, in a struct that this package can name")
}

// isListed reports whether the option with these entries has one of names.
func (w *walker) isListed(option string, entries, names []string) bool {
	i := slices.IndexFunc(entries, func(entry string) bool { return slices.Contains(names, entry) })
	if i >= 0 {
		w.used[option+"="+entries[i]] = true
	}
	return i >= 0
}

func (w *walker) reportUnused(option string, entries []string, what string) {
	for _, entry := range entries {
		if !w.used[option+"="+entry] {
			w.errorf(w.tool.pos, "%s=%s: the input of %s has no such %s", option, entry, w.tool.fn.Name(), what)
		}
	}
}

func (w *walker) refuse(t types.Type, at place, why string) {
	w.errorf(w.tool.blame(w.param), "%s: %s %s", strings.TrimPrefix(at.path, "."), display(t), why)
}

// walk visits t, which is part of the type at a place. It returns the enum that
// t is, points to or is a list or map of.
func (w *walker) walk(t types.Type, at place) *enum {
	if w.isListed("manual", w.tool.manual, namesOf(t)) {
		return nil
	}
	if values, ok := w.seen.At(t).(*enum); ok {
		return values
	}
	w.seen.Set(t, (*enum)(nil)) // so that a recursive type ends here
	values := w.visit(t, at)
	w.seen.Set(t, values)
	return values
}

func (w *walker) visit(t types.Type, at place) *enum {
	if t.Underlying() == types.Typ[types.Invalid] {
		w.errorf(at.Pos(), "the type of %s does not compile: %s", at.Name(), w.typeError(at.Var))
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return w.walk(pointer.Elem(), at)
	}
	if hasMethod(t, "JSONSchema", "JSONSchemaAlias") || listsItsValues(t) || isNamed(t, "encoding/json", "RawMessage") {
		return nil
	}
	if value := optionalValue(t); value != nil {
		if hasMethod(t, "Scan") && !isBasic(value, types.IsString|types.IsInteger) {
			return nil // the core knows what a database's wrapper holds
		}
		return w.walk(value, at)
	}
	if values := w.enumIn(t); values != nil {
		return values
	}
	switch {
	case isText(t):
	case hasMethod(t, "UnmarshalJSON") && hasMethod(t, "OpenAPISchemaType") && canSpell(w.tool.pkg, t):
		w.tool.kubernetes = append(w.tool.kubernetes, t)
	case hasMethod(t, "UnmarshalJSON"):
		w.refuse(t, at, "reads its own JSON, so its schema is unknown; give it a JSONSchema method, "+
			"or list it in manual= and pass toolbelt.Convert or SchemaFor, or list its field in hide=")
	default:
		return w.visitParts(t, at)
	}
	return nil
}

// enumIn returns the enum that t is, or nil, and has the tool enforce a closed one.
func (w *walker) enumIn(t types.Type) *enum {
	constants := w.constants(t, w.tool.pkg)
	if len(constants) == 0 {
		return nil
	}
	values := w.enumOf(t, constants, w.isListed("enum", w.tool.enum, namesOf(t)))
	if values != nil && values.closed {
		w.tool.enums = append(w.tool.enums, values)
	}
	return values
}

// visitParts visits a type that has no JSON form of its own.
func (w *walker) visitParts(t types.Type, at place) *enum {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if w.fields(t, at.path, nil) == 0 && holdsData(u) {
			w.refuse(t, at, "has no field that JSON can fill; if the tool depends on it, hold it in the method's receiver")
		}
	case *types.Interface:
		if !u.Empty() {
			w.refuse(t, at, "is an interface, which JSON cannot fill; use a concrete type, or list it in manual= and pass toolbelt.Union")
		}
	case *types.Map:
		return w.visitMap(t, u, at)
	case *types.Slice:
		return w.walk(u.Elem(), at.item())
	case *types.Array:
		return w.walk(u.Elem(), at.item())
	default:
		if !hasJSONForm(u) {
			w.refuse(t, at, "has no JSON form")
		}
	}
	return nil
}

func (w *walker) visitMap(t types.Type, m *types.Map, at place) *enum {
	if !isBasic(m.Key(), types.IsString|types.IsInteger) && !hasMethod(m.Key(), "UnmarshalText") {
		w.refuse(t, at, "has keys that JSON cannot spell")
		return nil
	}
	keys := w.walk(m.Key(), at)
	values := w.walk(m.Elem(), at.item())
	if values == nil && keys != nil && keys.legend != "" {
		return &enum{legend: "Keys: " + keys.legend}
	}
	return values
}
