package gotype

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Overlay holds tags for fields that cannot be edited, by struct type and Go
// field name. A key here replaces the same key on the field.
type Overlay map[reflect.Type]map[string]string

// With returns the overlay with tags added to one field, before those that it has there.
func (o Overlay) With(owner reflect.Type, goName, tags string) Overlay {
	fields := map[string]string{}
	maps.Copy(fields, o[owner])
	fields[goName] = strings.TrimSpace(tags + " " + fields[goName])
	changed := Overlay{}
	maps.Copy(changed, o)
	changed[owner] = fields
	return changed
}

// HidesInput is the tag that, in an overlay, takes a field out of the input alone.
const HidesInput = `json:"-"`

// ForResults returns the overlay without the tags that hide a field of the input.
func (o Overlay) ForResults() Overlay {
	kept := Overlay{}
	for owner, fields := range o {
		kept[owner] = map[string]string{}
		for name, tags := range fields {
			kept[owner][name] = strings.ReplaceAll(tags, HidesInput, "")
		}
	}
	return kept
}

// OwnerOf returns the struct that declares f, a field of t that may be promoted.
func OwnerOf(t reflect.Type, f reflect.StructField) reflect.Type {
	for _, i := range f.Index[:len(f.Index)-1] {
		t = t.Field(i).Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	return t
}

// A Field is one key of a struct's JSON object, by the rules of encoding/json.
type Field struct {
	Name   string // in JSON
	GoName string
	Type   reflect.Type
	Tag    reflect.StructTag
	Owner  reflect.Type // the struct that declares it, which may be an embedded one
	Index  []int

	Description         string
	OmitEmpty, OmitZero bool
	Quoted              bool // the ",string" option, where it applies
	Secret              bool
	ViaPointer          bool // an embedded pointer lies on the way to it
	ViaError            bool // it is promoted from an embedded error

	namedByTag bool
	listed     *[]string // the entry of Rules.Required that covers it, if one does
}

func (x *Index) fieldsOf(t reflect.Type) (list, clashing []Field) {
	all := x.collect(t, Field{}, nil)
	byName := map[string][]Field{}
	for _, f := range all {
		byName[f.Name] = append(byName[f.Name], f)
	}
	for _, f := range all {
		ties := 0
		beaten := false
		for _, rival := range byName[f.Name] {
			beaten = beaten || rival.rank() < f.rank()
			if rival.rank() == f.rank() {
				ties++
			}
		}
		switch {
		case beaten:
		case ties == 1:
			list = append(list, f)
		default:
			clashing = append(clashing, f)
		}
	}
	return list, clashing
}

// rank is lower for a shallower field, and then for one named by its tag.
func (f Field) rank() int {
	if f.namedByTag {
		return 2 * len(f.Index)
	}
	return 2*len(f.Index) + 1
}

// collect lists the fields of t, which is embedded as parent in the structs outer.
func (x *Index) collect(t reflect.Type, parent Field, outer []reflect.Type) (all []Field) {
	if slices.Contains(outer, t) {
		return nil
	}
	listed := parent.listed
	if own, hasOwn := x.rules.Required[t]; hasOwn && listed == nil {
		listed = &own
	}
	for declared := range t.Fields() {
		if listed != nil {
			declared.Tag = reflect.StructTag(fmt.Sprintf(`required:"%t" `, slices.Contains(*listed, declared.Name))) + declared.Tag
		}
		tag := inherit(x.Tag(t, declared), parent.Tag)
		target := declared.Type
		if target.Kind() == reflect.Pointer && target.Name() == "" {
			target = target.Elem()
		}
		isEmbedded := declared.Anonymous && target.Kind() == reflect.Struct
		if !declared.IsExported() && !isEmbedded || tag.Get("json") == "-" {
			continue
		}

		parts := strings.Split(tag.Get("json"), ",")
		name, options := parts[0], parts[1:]
		f := Field{
			Name: name, GoName: declared.Name, Type: declared.Type, Tag: tag, Owner: t,
			Index:       slices.Concat(parent.Index, declared.Index),
			Description: descriptionOf(tag),
			OmitEmpty:   slices.Contains(options, "omitempty"),
			OmitZero:    slices.Contains(options, "omitzero"),
			Quoted:      slices.Contains(options, "string") && IsScalar(target),
			Secret:      parent.Secret || IsSecret(tag),
			ViaPointer:  parent.ViaPointer,
			ViaError:    parent.ViaError,
			namedByTag:  ValidName(name),
			listed:      listed,
		}
		if isEmbedded && !f.namedByTag {
			f.ViaPointer = f.ViaPointer || target != declared.Type
			f.ViaError = f.ViaError || Implements(target, Error)
			all = append(all, x.collect(target, f, append(outer, t))...)
			continue
		}
		if !f.namedByTag {
			f.Name = declared.Name
		}
		all = append(all, f)
	}
	return all
}

// ValidName reports whether encoding/json would use name as a key.
func ValidName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}
