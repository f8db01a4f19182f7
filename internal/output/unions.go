package output

import (
	"reflect"
	"strings"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A union's value is written with its discriminator, as a model sends it. The writer of the
// interface leaves that member in the encoder, and the writer of the variant's struct takes it.

// A discriminator names one variant of a union.
type discriminator struct {
	key, name string
	member    string // the two as JSON
	ownField  []int  // the index of the variant's own field with that key, or nil
	mayCopy   bool   // the variant holds no lock
}

// union returns the writer of an interface whose variants are listed.
func (r *Renderer) union(u gotype.Union) writer {
	namesOf := map[reflect.Type][]string{}
	for name, t := range u.Variants {
		namesOf[structOf(t)] = append(namesOf[structOf(t)], name)
	}
	discriminators := map[reflect.Type]*discriminator{}
	for variant, names := range namesOf {
		if len(names) == 1 { // of several, any could be the wrong one
			discriminators[variant] = r.newDiscriminator(variant, u.Tag, names[0])
		}
	}
	return func(e *encoder, v reflect.Value) {
		variant := v.Elem()
		var d *discriminator
		if variant.IsValid() {
			d = discriminators[structOf(variant.Type())]
		}
		switch {
		case d == nil:
		case d.ownField != nil && d.mayCopy:
			variant = d.fillIn(variant)
		case d.ownField != nil: // it is written as it is
		default:
			e.discriminator = d
		}
		e.dynamic(variant)
		e.discriminator = nil
	}
}

func (r *Renderer) newDiscriminator(variant reflect.Type, key, name string) *discriminator {
	d := &discriminator{key: key, name: name, member: jsonx.Quote(key) + ":" + jsonx.Quote(name)}
	facts := r.types.Of(variant)
	d.mayCopy = !facts.Guarded
	for _, f := range facts.Fields {
		if f.Name == key {
			d.ownField = f.Index
		}
	}
	return d
}

// fillIn returns a copy of variant that has its name, if its own field for that is empty.
func (d *discriminator) fillIn(variant reflect.Value) reflect.Value {
	original := reflect.Indirect(variant)
	if !original.IsValid() || !original.CanInterface() {
		return variant
	}
	filled := gotype.Addressable(original)
	field := filled
	for _, i := range d.ownField {
		if field.Kind() != reflect.Struct { // what a pointer leads to is not ours to write
			return variant
		}
		field = field.Field(i)
	}
	if field.Kind() != reflect.String || field.Len() > 0 {
		return variant
	}
	field.SetString(d.name)
	if variant.Kind() == reflect.Pointer {
		return filled.Addr()
	}
	return filled
}

// addTo returns what a variant's MarshalJSON wrote, with the discriminator if it is an object without one.
func (d *discriminator) addTo(written string) string {
	members, isObject := strings.CutPrefix(strings.TrimSpace(written), "{")
	if !isObject {
		return written
	}
	if strings.TrimSpace(members) == "}" {
		return "{" + d.member + "}"
	}
	scanner := jsonx.Scanner{Src: strings.TrimSpace(written)}
	if own, _ := scanner.Member(d.key, jsonx.MaxDepth); own != "" {
		return written
	}
	return "{" + d.member + "," + members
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

// structOf returns the struct of a variant, which may be a pointer to it.
func structOf(variant reflect.Type) reflect.Type {
	if variant.Kind() == reflect.Pointer {
		return variant.Elem()
	}
	return variant
}
