package output

import (
	"fmt"
	"reflect"

	"github.com/toolbelt/toolbelt/internal/gotype"
)

// CheckType returns an error if no result of type t that holds anything could be shown.
func (r *Renderer) CheckType(t reflect.Type) error {
	if err := r.checkOwnText(t); err != nil {
		return err
	}
	switch {
	case t.Implements(texterType) || r.conversion(t) != nil:
		return nil
	case t.Implements(readerType):
		return errReader(t)
	case t.Kind() == reflect.Pointer:
		t = t.Elem()
	}
	if item := innermost(t); r.isOpaque(item) {
		return fmt.Errorf("in the result, %s has no exported field for a model to read; "+
			"export its fields, give the result a method ResultText, or use the option Convert", item)
	}
	if err := r.checkShown(t, map[reflect.Type]bool{}); err != nil {
		return err
	}
	return r.checkType(t, "the result", map[reflect.Type]bool{})
}

// checkOwnText returns an error if t makes its own text, and that could never be scrubbed.
func (r *Renderer) checkOwnText(t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !isTexter(t) && !marshals(t) || r.conversion(t) != nil {
		return nil
	}
	_, err := r.types.SecretsPrinted(reflect.Zero(t), "")
	return err
}

// innermost returns the type of the items in a plain list or map, or else t.
func innermost(t reflect.Type) reflect.Type {
	if t.Name() == "" && hasElem(t) {
		return innermost(t.Elem())
	}
	return t
}

// hasElem reports whether t is a pointer, a list or a map.
func hasElem(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map
}

func errProtobuf(t reflect.Type) error {
	return fmt.Errorf("in the result, %s %s", t, gotype.ProtobufAdvice)
}

// checkShown finds what a result of type t would show wrongly: a protobuf type by its
// Go fields, or a field with a slip in its toolbelt tag.
func (r *Renderer) checkShown(t reflect.Type, seen map[reflect.Type]bool) error {
	facts := r.types.Of(t)
	if seen[t] || facts.Marshals || facts.IsError || facts.Conversion != nil {
		return nil
	}
	seen[t] = true
	switch {
	case facts.IsProtobuf:
		return errProtobuf(t)
	case hasElem(t):
		return r.checkShown(t.Elem(), seen)
	}
	for _, f := range facts.Fields {
		if err := gotype.CheckOwnTag(f.Tag); err != nil {
			return fmt.Errorf("the result's field %s.%s: %w", f.Owner.Name(), f.GoName, err)
		}
	}
	for _, f := range r.shownFields(t) {
		if err := r.checkShown(f.Type, seen); err != nil {
			return err
		}
	}
	return nil
}

func (r *Renderer) checkType(t reflect.Type, place string, seen map[reflect.Type]bool) error {
	facts := r.types.Of(t)
	if seen[t] || facts.Marshals || facts.IsError || facts.Conversion != nil {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf(`%s is %s, which has no JSON form; use another type, or tag the field json:"-"`, place, t)
	case reflect.Slice, reflect.Array, reflect.Map:
		if t.Kind() == reflect.Map && !isKey(t.Key()) {
			return fmt.Errorf("%s is %s, whose keys have no JSON form; use strings or integers", place, t)
		}
		item := t.Elem()
		if item.Kind() == reflect.Pointer {
			item = item.Elem()
		}
		return r.checkType(item, "an item of "+place, seen)
	}
	for _, f := range r.shownFields(t) {
		omitsEmpty := f.OmitEmpty && f.Type.Kind() != reflect.Struct // a struct is never empty
		if omitsEmpty || f.OmitZero || f.ViaPointer {                // it may never be written
			continue
		}
		if err := r.checkType(f.Type, "the result's field "+f.Owner.Name()+"."+f.GoName, seen); err != nil {
			return err
		}
	}
	return nil
}
