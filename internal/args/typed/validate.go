package typed

import (
	"context"
	"reflect"
	"slices"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// Validate methods run once all else has passed, and not while decoding, which
// may read a value several times. Inner values go first, and a value with a
// problem inside it is passed over, since its method may call theirs.

type (
	selfValidating        interface{ Validate() error }
	selfValidatingInACall interface {
		Validate(context.Context) error
	}
)

func hasValidate(t reflect.Type) bool {
	return gotype.Implements(t, reflect.TypeFor[selfValidating]()) || gotype.Implements(t, reflect.TypeFor[selfValidatingInACall]())
}

// callValidate calls the Validate method of self, which may be nil.
func callValidate(ctx context.Context, self any) error {
	switch self := self.(type) {
	case selfValidating:
		return self.Validate()
	case selfValidatingInACall:
		return self.Validate(ctx)
	}
	return nil
}

// validatorsOf returns where the Validate methods of t are declared: in t
// itself, or else in the fields that it embeds. Each is a path of field indexes.
// Calling a promoted method would miss those that hide each other, and would
// panic on an embedded pointer for which nothing was sent.
func validatorsOf(t reflect.Type, outer []reflect.Type) (paths [][]int) {
	if t.Kind() == reflect.Struct && !declaresValidate(t) && !slices.Contains(outer, t) {
		for f := range t.Fields() {
			embedded := f.Type
			if embedded.Kind() == reflect.Pointer {
				embedded = embedded.Elem()
			}
			if !f.Anonymous || f.Tag.Get("json") != "" {
				continue
			}
			for _, path := range validatorsOf(embedded, append(outer, t)) {
				paths = append(paths, slices.Concat(f.Index, path))
			}
		}
	}
	if paths == nil && hasValidate(t) {
		return [][]int{{}}
	}
	return paths
}

func declaresValidate(t reflect.Type) bool {
	return slices.ContainsFunc([]reflect.Type{t, reflect.PointerTo(t)}, func(receiver reflect.Type) bool {
		m, exists := receiver.MethodByName("Validate")
		return exists && !gotype.IsGenerated(m)
	})
}

// embeddedAt returns a pointer to the field of v at path, or nil if a pointer on the way is.
func embeddedAt(v reflect.Value, path []int) any {
	for _, i := range path {
		v = reflect.Indirect(v.Field(i))
		if !v.IsValid() {
			return nil
		}
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Interface() // it may be unexported
}

// findValidators marks the nodes that have a Validate method, and those on the way to one.
func (c *compiler) findValidators() {
	for _, n := range c.nodes {
		if n.kind != kindRef && n.kind != kindQuoted { // their elem is the same variable
			n.validators = validatorsOf(n.typ, nil)
		}
	}
	for changed := true; changed; { // a recursive type needs more than one round
		changed = false
		for _, n := range c.nodes {
			found := n.validators != nil || n.partLeadsToValidate()
			changed = changed || found != n.leadsToValidate
			n.leadsToValidate = found
		}
	}
}

func (n *node) partLeadsToValidate() bool {
	leads := func(part *node) bool { return part != nil && part.leadsToValidate }
	if n.object != nil && slices.ContainsFunc(n.object.fields, func(f *field) bool { return leads(f.node) }) {
		return true
	}
	if n.union != nil && slices.ContainsFunc(n.union.variants, leads) {
		return true
	}
	return leads(n.elem) || leads(n.key)
}

// HasValidateMethods reports whether [Checker.Validate] has anything to do.
func (c *Checker) HasValidateMethods() bool { return c.root.leadsToValidate }

// maxRejections is how many values may fail before the rest are left alone.
const maxRejections = 20

// Validate calls the Validate method of each value that text spells out in the
// decoded input. Its error is an [args.Rejections].
func (c *Checker) Validate(ctx context.Context, text string, input any) error {
	w := validation{Scanner: jsonx.Scanner{Src: text}, Report: args.NewReport(maxRejections), checker: c, ctx: ctx}
	w.value(c.root, reflect.ValueOf(input).UnsafePointer())
	if w.rejections == nil {
		return ctx.Err()
	}
	return w.rejections
}

// A validation reads arguments that have passed, beside the value that they were decoded to.
type validation struct {
	jsonx.Scanner
	*args.Report
	checker    *Checker
	ctx        context.Context
	rejections args.Rejections
}

func (w *validation) value(n *node, p unsafe.Pointer) {
	if !n.leadsToValidate || w.Peek() == 'n' {
		w.Skip(jsonx.MaxDepth)
		return
	}
	before := w.Count
	w.inside(n, p)
	if w.Count == before {
		w.own(n, p)
	}
}

func (w *validation) own(n *node, p unsafe.Pointer) {
	for _, path := range n.validators {
		if w.Count >= maxRejections || w.ctx.Err() != nil {
			return
		}
		if err := callValidate(w.ctx, embeddedAt(n.at(p), path)); err != nil {
			w.Add(func() string { return "" })
			where := w.Problems[len(w.Problems)-1].Path
			w.rejections = append(w.rejections, args.Rejection{Path: where, Err: err, Shown: w.checker.showsValidateErrors})
		}
	}
}

// inside consumes the value, and validates those that it holds.
func (w *validation) inside(n *node, p unsafe.Pointer) {
	switch n.kind {
	case kindPointer:
		w.value(n.elem, *(*unsafe.Pointer)(p))
	case kindNullable:
		w.value(n.elem, n.at(p).Field(gotype.NullableValue).Addr().UnsafePointer())
	case kindRef, kindQuoted:
		w.value(n.elem, p)
	case kindConverted:
		w.converted(n)
	case kindStruct:
		w.object(n.object, p)
	case kindUnion:
		w.variant(n.union, n.at(p))
	case kindSlice, kindArray:
		w.list(n, n.at(p))
	case kindMap:
		w.dictionary(n, n.at(p))
	default:
		w.Skip(jsonx.MaxDepth)
	}
}

// converted decodes the plain value again, since the input no longer holds it.
func (w *validation) converted(n *node) {
	start := w.Mark()
	text, _ := w.Skip(jsonx.MaxDepth)
	if n.elem.leadsToValidate && text != "null" {
		w.Rewind(start)
		w.value(n.elem, w.checker.redecode(n.elem, text).Addr().UnsafePointer())
	}
}

func (w *validation) object(o *object, p unsafe.Pointer) {
	for more := w.Open('}'); more; more, _ = w.Next('}') {
		key, _ := w.Key()
		f := o.byName[key]
		if f == nil || w.Peek() == 'n' { // a discriminator, or absent
			w.Skip(jsonx.MaxDepth)
			continue
		}
		outer := w.SecretAt
		w.Push(key)
		if f.Secret && outer == 0 {
			w.SecretAt = len(w.Path)
		}
		w.value(f.node, o.address(f, p))
		w.SecretAt = outer
		w.Pop()
	}
}

func (w *validation) variant(u *union, v reflect.Value) {
	tag, _ := w.Member(u.tag, jsonx.MaxDepth)
	held := gotype.Addressable(v.Elem())
	w.value(u.variants[u.index(tag)], held.Addr().UnsafePointer())
	v.Set(held) // a method may have changed it
}

func (w *validation) list(n *node, v reflect.Value) {
	i := 0
	for more := w.Open(']'); more; more, _ = w.Next(']') {
		w.PushIndex(i)
		w.value(n.elem, v.Index(i).Addr().UnsafePointer())
		w.Pop()
		i++
	}
}

func (w *validation) dictionary(n *node, v reflect.Value) {
	for more := w.Open('}'); more; more, _ = w.Next('}') {
		name, _ := w.Key()
		key := w.checker.redecode(n.key, jsonx.Quote(name))
		w.Push(name)
		w.own(n.key.target(), gotype.Addressable(key).Addr().UnsafePointer())
		if item := v.MapIndex(key); item.IsValid() {
			held := gotype.Addressable(item)
			w.value(n.elem, held.Addr().UnsafePointer())
			v.SetMapIndex(key, held)
		} else { // a key that is not equal to itself, as one that holds a pointer
			w.converted(n)
		}
		w.Pop()
	}
}

// redecode decodes text that has passed for n.
func (c *Checker) redecode(n *node, text string) reflect.Value {
	report := args.NewReport(0)
	report.MaxDepth = jsonx.MaxDepth
	v, _ := c.tryText(n, text, report)
	return v
}
