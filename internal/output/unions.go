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
	members := map[reflect.Type]string{}
	for name, t := range u.Variants {
		variant := structOf(t)
		hasOwn := slices.ContainsFunc(r.types.Of(variant).Fields, func(f gotype.Field) bool { return f.Name == u.Tag })
		if !hasOwn {
			members[variant] = "," + jsonx.Quote(u.Tag) + ":" + jsonx.Quote(name)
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
