package dialect

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// typeNames is the order in which a list of types is written, unless it is the source's own.
var typeNames = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// typeMember returns the "type" keyword that allows types.
func typeMember(types schema.Types) value {
	var list []string
	for _, name := range typeNames {
		if named := schema.Named(name); types&named == named {
			list = append(list, name)
			types &^= named
		}
	}
	if len(list) == 1 {
		return jsonx.TextMember("type", list[0])
	}
	return jsonx.NewStrings(list).As("type")
}

// prepareTypes restates the source, with its meaning unchanged, in the forms of
// type and union that the dialect has.
func (n *node) prepareTypes() {
	union := n.firstUnion()
	for union != nil && n.BareUnions && !n.at.isRoot && !n.distribute(*union) {
		n.move(*union)
		n.in = without(n.in, func(m value) bool { return m.Key == union.Key })
		union = n.firstUnion()
	}
	if n.Typed && union == nil && n.in.Get("type") == nil {
		n.inferTypes()
	}
	switch types := n.in.Get("type"); {
	case types == nil:
	case n.SingleTypes && union == nil && types.Kind == jsonx.Array && len(distinct(types.Items)) > 1:
		n.splitTypes(distinct(types.Items))
	default:
		n.types = schema.Declared(types)
	}
}

// without returns a copy of s that lacks some members.
func without(s value, isLeftOut func(m value) bool) value {
	return jsonx.NewObject(slices.DeleteFunc(slices.Clone(s.Items), isLeftOut)...)
}

// inferTypes gives a type to a schema that states none.
func (n *node) inferTypes() {
	values := n.in.ItemsAt("enum")
	if only := n.in.Get("const"); only != nil {
		values = []value{*only}
	}
	var types schema.Types
	for i := range values {
		types |= schema.TypeOf(&values[i])
	}
	switch {
	case types.Has(schema.Fraction):
		types |= schema.Number
	case len(values) > 0:
	case n.in.Get("properties") != nil:
		types = schema.Object
		n.narrow("type", "has no type")
	case n.in.Get("items") != nil:
		types = schema.Array
		n.narrow("type", "has no type")
	default:
		n.unfit("may be any JSON value")
		return
	}
	n.in.Items = slices.Concat([]value{typeMember(types)}, n.in.Items)
}

// splitTypes turns a list of types into a union with a branch for each.
func (n *node) splitTypes(names []value) {
	var branches []value
	for _, name := range names {
		if branch, possible := n.branchFor(name.Text); possible {
			branches = append(branches, branch)
		}
	}
	if branches == nil {
		n.unfit("has no valid value")
		return
	}
	n.in = without(n.in, belongsInBranch)
	n.in.Set("anyOf", jsonx.NewArray(branches...))
}

func belongsInBranch(m value) bool {
	k := keyword(m.Key)
	return k.Asserts || isAboutOneType(k) || m.Key == "format"
}

// branchFor returns what the source says of one type, unless it allows no value of it.
func (n *node) branchFor(typeName string) (branch value, possible bool) {
	types := schema.Named(typeName)
	isOfOtherType := func(v value) bool { return !types.Has(schema.TypeOf(&v)) }
	branch = jsonx.NewObject(jsonx.TextMember("type", typeName))
	for _, m := range n.in.Items {
		if m.Key == "enum" {
			m.Items = slices.DeleteFunc(slices.Clone(m.Items), isOfOtherType)
		}
		switch {
		case m.Key == "enum" && len(m.Items) == 0, m.Key == "const" && isOfOtherType(m):
			return branch, false
		case belongsInBranch(m) && appliesTo(keyword(m.Key), types) && !isNeedless(m, types):
			branch.Items = append(branch.Items, m)
		}
	}
	return branch, true
}

// isNeedless reports whether a keyword adds nothing to the branch for one type.
func isNeedless(m value, types schema.Types) bool {
	switch m.Key {
	case "type":
		return true
	case "enum", "const":
		return types == schema.Null
	case "format":
		return !formatSuits(m.Text, types)
	}
	return false
}

func (n *node) writeType(m *value) {
	if n.Null == NullUnfit && n.types.Has(schema.Null) {
		n.unfit("may be null")
	}
	types := *m
	if m.Kind == jsonx.Array {
		types.Items = distinct(m.Items)
	}
	if len(types.Items) == 1 {
		types = types.Items[0].As("type")
	}
	if n.UpperCaseTypes {
		types.Text = strings.ToUpper(types.Text)
	}
	n.keep(types)
}

// spellAny lists every type in a schema that allows any value.
func (n *node) spellAny() {
	if hasAny(&n.out, "type", "enum", "const", "anyOf") {
		return
	}
	n.out.Items = slices.Insert(n.out.Items, 0, typeMember(schema.Any))
	if n.SpellOpen && n.out.Get("additionalProperties") == nil {
		n.keep(jsonx.NewBool(true).As("additionalProperties"))
	}
}

// enum converts enum or const.
func (n *node) enum(m *value) {
	values := distinct(m.Items)
	if m.Key == "const" {
		values = []value{*m}
	}
	fits := len(values) > 0 && !slices.ContainsFunc(values, n.refusesEnumValue)
	switch {
	case fits && m.Key == "const" && n.has("const"):
		n.keep(*m)
	case fits && n.has("enum") && (m.Key == "enum" || n.in.Get("enum") == nil):
		n.keep(jsonx.NewArray(values...).As("enum"))
	default:
		n.move(*m)
	}
}

func (d *Dialect) refusesEnumValue(v value) bool {
	if v.Kind == jsonx.String && d.EnumString != nil && !d.EnumString(v.Text) {
		return true
	}
	if d.plainKeys && holdsRefKey(&v) {
		return true
	}
	isItsType := func(name string) bool { return schema.Named(name).Has(schema.TypeOf(&v)) }
	return d.EnumTypes != nil && !slices.ContainsFunc(d.EnumTypes, isItsType)
}
