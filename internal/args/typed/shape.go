package typed

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

func (c *Checker) shapeOf(n *node) *args.Shape {
	if n.shape != nil {
		return n.shape
	}
	looksLikeElem := n.kind == kindConverted && !n.takesNull
	if n.kind == kindPointer || n.kind == kindRef || looksLikeElem {
		n.shape = c.shapeOf(n.elem)
		return n.shape
	}
	s := &args.Shape{
		Types:       cmp.Or(schema.Named(n.jsonType()), schema.Any),
		Description: describe(n.target().keywords.Description, n.target().notes),
		Detail:      n.detail(),
		Enum:        n.enum,
		Timestamp:   n.keywords.Format == "date-time",
	}
	hasNoChildren := n.kind < kindStruct || n.kind >= kindAny
	if n.own != nil && hasNoChildren && n.ownCheck != nil {
		*s = *n.ownCheck.Shape()
	}
	s.Encoded = n.kind == kindTime || n.kind == kindDuration || n.kind == kindBytes
	s.Accepts = func(v *jsonx.Value, r *args.Report) bool {
		_, ok := c.try(n, v, r.Fork(0))
		return ok
	}
	n.shape = s
	c.shapeChildren(n, s)
	return s
}

func (c *Checker) shapeChildren(n *node, s *args.Shape) {
	switch n.kind {
	case kindQuoted:
		s.Enum = quotedEnum(n.elem.enum)
	case kindNullable, kindConverted:
		inner := c.shapeOf(n.elem)
		isNull := func(v *jsonx.Value, _ *args.Report) bool { return v.Kind == jsonx.Null }
		s.Types = cmp.Or(schema.Named(n.elem.jsonType()), inner.Types) | schema.Null
		s.Variants = []*args.Shape{inner, {Types: schema.Null, Accepts: isNull}}
	case kindSlice, kindArray:
		s.Items = c.shapeOf(n.elem)
	case kindMap:
		s.Rest = c.shapeOf(n.elem)
	case kindStruct:
		s.Others = args.Closed
		s.SetProps(c.props(n.object))
	case kindUnion:
		for i, variant := range n.union.variants {
			name := &args.Shape{Types: schema.String, Enum: n.union.names[i : i+1], Accepts: args.AcceptAll}
			tag := args.Prop{Name: n.union.tag, Shape: name, Required: true}
			others := slices.DeleteFunc(c.props(variant.target().object), func(p args.Prop) bool { return p.Name == tag.Name })
			v := &args.Shape{Types: schema.Object, Others: args.Closed, Accepts: s.Accepts}
			v.SetProps(append([]args.Prop{tag}, others...))
			s.Variants = append(s.Variants, v)
		}
	}
}

func (n *node) detail() string {
	switch {
	case n.keywords.Format != "":
		return "in the " + n.keywords.Format + " format"
	case n.patterns != nil:
		return "matching " + n.patterns[0]
	case n.kind == kindBytes:
		return "in base64"
	}
	return n.number.String()
}

func (c *Checker) props(o *object) (props []args.Prop) {
	for _, f := range o.fields {
		props = append(props, args.Prop{
			Name: f.Name, Shape: c.shapeOf(f.node), Required: f.required, Secret: f.Secret,
			NullMatters:  f.node.kind == kindNullable,
			ZeroIsAbsent: f.skipsZero && f.defaultValue == nil && f.node.kind < kindPointer,
		})
	}
	return props
}

// try decodes one value for n, outside any call, and reports whether it passes.
func (c *Checker) try(n *node, value *jsonx.Value, report *args.Report) (reflect.Value, bool) {
	return c.tryText(n, value.String(), report)
}

func (c *Checker) tryText(n *node, text string, report *args.Report) (reflect.Value, bool) {
	d := decoder{
		Scanner: jsonx.Scanner{Src: text}, Report: report, checker: c,
		ctx: context.Background(), isTrial: true, memoryLeft: memoryFor(text),
	}
	v := reflect.New(n.typ).Elem()
	ok := d.value(n, v.Addr().UnsafePointer())
	return v, ok && report.Count == 0
}

// accepts reports whether a value for n passes.
func (c *Checker) accepts(n *node, value *jsonx.Value) bool {
	_, ok := c.try(n, value, args.NewReport(0))
	return ok
}
