package output

import (
	"reflect"
	"slices"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A union's value is written with its discriminator, as a model sends it. The writer of the
// interface leaves that member in the encoder, and the writer of the variant's struct takes it.

// union returns the writer of an interface whose variants are listed.
func (r *Renderer) union(u gotype.Union) writer {
	namesOf := map[reflect.Type][]string{}
	for name, t := range u.Variants {
		namesOf[structOf(t)] = append(namesOf[structOf(t)], name)
	}
	members := map[reflect.Type]string{}
	for variant, names := range namesOf {
		hasOwn := slices.ContainsFunc(r.types.Of(variant).Fields, func(f gotype.Field) bool { return f.Name == u.Tag })
		if !hasOwn && len(names) == 1 { // of several, any could be the wrong one
			members[variant] = "," + jsonx.Quote(u.Tag) + ":" + jsonx.Quote(names[0])
		}
	}
	return func(e *encoder, v reflect.Value) {
		if !v.IsNil() {
			e.discriminator = members[structOf(v.Elem().Type())]
		}
		e.dynamic(v.Elem())
		e.discriminator = ""
	}
}

// NewPrinter returns the printer of a tool whose function declares results of the type declared.
func (r *Renderer) NewPrinter(declared reflect.Type, fields Fields) *Printer {
	p := &Printer{Renderer: r, Fields: fields}
	if _, isListed := r.types.UnionOf(declared); isListed {
		p.rootUnion = declared
	}
	return p
}

// inRootUnion puts a result back in the interface that its function returned, whose writer names the variant.
func (p *Printer) inRootUnion(value any) any {
	t := reflect.TypeOf(value)
	if t == nil || !t.Implements(p.rootUnion) || isTexter(t) {
		return value
	}
	variable := reflect.New(p.rootUnion)
	variable.Elem().Set(reflect.ValueOf(value))
	return variable.Interface()
}

// structOf returns the struct of a variant, which may be a pointer to it, or nil by mistake.
func structOf(variant reflect.Type) reflect.Type {
	switch {
	case variant == nil:
		return reflect.TypeFor[struct{}]()
	case variant.Kind() == reflect.Pointer:
		return variant.Elem()
	}
	return variant
}
