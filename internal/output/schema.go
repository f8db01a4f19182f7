package output

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// Schema describes the JSON that the renderer writes for values of type t. It
// returns "" if nothing can be said of it.
func (r *Renderer) Schema(t reflect.Type) (text string) {
	defer func() { _ = recover() }() // a type's own JSONSchema may panic, and having none is no error
	if t.Implements(texterType) {
		return ""
	}
	// A nil pointer, list or map at the top is not written as null.
	for t.Kind() == reflect.Pointer && t.Name() == "" && r.conversion(t) == nil {
		t = t.Elem()
	}
	d := describer{Renderer: r, names: map[reflect.Type]string{}, defs: jsonx.NewObject()}
	root := d.describe(t)
	if ref := root.Get("$ref"); ref != nil {
		root = d.defs.Get(d.names[t]).Clone()
	}
	if types := root.Get("type"); types != nil && types.Kind == jsonx.Array && !gotype.IsNullable(t) {
		root.Set("type", types.Items[0])
	}
	if d.failed || len(root.Items) == 0 {
		return ""
	}
	if len(d.defs.Items) > 0 {
		root.Set("$defs", d.defs)
	}
	return root.String()
}

type describer struct {
	*Renderer
	open   []reflect.Type
	names  map[reflect.Type]string // of recursive types
	defs   jsonx.Value
	failed bool
}

func typed(name string, members ...jsonx.Value) jsonx.Value {
	return jsonx.NewObject(append([]jsonx.Value{jsonx.NewString(name).As("type")}, members...)...)
}

func (d *describer) describe(t reflect.Type) jsonx.Value {
	if d.names[t] == "" && t.Name() != "" && slices.Contains(d.open, t) {
		d.names[t] = gotype.DefName(t, func(name string) bool { return d.defs.Get(name) != nil })
		d.defs.Set(d.names[t], jsonx.NewObject())
	}
	if d.names[t] == "" {
		d.open = append(d.open, t)
		s := d.inline(t)
		d.listValues(&s, t)
		d.open = d.open[:len(d.open)-1]
		if d.names[t] == "" {
			return s
		}
		d.defs.Set(d.names[t], s)
	}
	return schema.Ref(d.names[t])
}

func (d *describer) inline(t reflect.Type) jsonx.Value {
	switch kind := t.Kind(); {
	case d.conversion(t) != nil:
		return d.converted(d.conversion(t))
	case t == gotype.Time:
		return typed("string", jsonx.NewString("date-time").As("format"))
	case t == gotype.Duration:
		return typed("string", jsonx.NewString(`A duration such as "1h30m0s".`).As("description"))
	case d.standIn(t) != "" || d.types.ClockLayout(t) != nil || d.types.WritesClockAsText(t):
		return typed("string")
	case t == gotype.Number:
		return typed("number")
	case gotype.IsNullable(t):
		return nullable(d.describe(t.Field(gotype.NullableValue).Type))
	case kind == reflect.Pointer:
		return nullable(d.describe(t.Elem()))
	case kind == reflect.Interface:
		return jsonx.NewObject()
	case d.types.Of(t).IsError:
		return nullable(typed("string"))
	case gotype.Implements(t, gotype.Marshaler):
		return ownSchema(t)
	case t.Implements(gotype.TextMarshaler):
		return typed("string")
	case marshals(t): // only where it has an address
		return jsonx.NewObject()
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.String:
		return typed("string")
	case kind == reflect.Float32 || kind == reflect.Float64:
		return typed("number")
	case gotype.IsScalar(t):
		return typed("integer")
	case isBytes(t):
		return nullable(typed("string", jsonx.NewString("base64").As("contentEncoding")))
	case kind == reflect.Slice:
		return nullable(typed("array", d.describe(t.Elem()).As("items")))
	case kind == reflect.Array:
		return typed("array", d.describe(t.Elem()).As("items"))
	case kind == reflect.Map && isKey(t.Key()):
		return nullable(typed("object", d.describe(t.Elem()).As("additionalProperties")))
	case kind == reflect.Struct:
		return d.object(t)
	}
	d.failed = true
	return jsonx.NewObject()
}

func (d *describer) converted(c *gotype.Conversion) jsonx.Value {
	s := d.describe(c.Plain)
	if c.Format != "" {
		s.Set("format", jsonx.NewString(c.Format))
	}
	if c.Optional {
		return nullable(s)
	}
	return s
}

// listValues adds the enum of a type that lists its values.
func (d *describer) listValues(s *jsonx.Value, t reflect.Type) {
	if !gotype.IsScalar(t) || t.PkgPath() == "" {
		return
	}
	enum := jsonx.NewArray()
	for _, value := range d.types.ValuesOf(t) {
		text, _, _ := d.JSON(context.Background(), value.Interface(), 1<<16, nil)
		item, err := jsonx.Parse(text, jsonx.MaxDepth)
		if err != nil {
			return
		}
		enum.Items = append(enum.Items, item)
	}
	if len(enum.Items) > 0 {
		s.Set("enum", enum)
	}
}

// listTagged adds the enum that the tags of a string or number field list.
func listTagged(s *jsonx.Value, f gotype.Field) {
	types := s.Get("type")
	if types == nil || !gotype.IsScalar(f.Type) || marshals(f.Type) || isQuoted(f) {
		return
	}
	texts, allowsZero := gotype.ListedIn(f.Tag)
	if allowsZero && !f.OmitEmpty && !f.OmitZero {
		texts = append(texts, fmt.Sprint(reflect.Zero(f.Type)))
	}
	enum := jsonx.NewArray()
	for _, text := range texts {
		item, err := jsonx.Parse(text, 0)
		if types.Text == "string" {
			item = jsonx.NewString(text)
		} else if err != nil {
			return
		}
		enum.Items = append(enum.Items, item)
	}
	if len(enum.Items) > 0 {
		s.Set("enum", enum)
	}
}

// ownSchema returns what a type that marshals itself says of its JSON, if that
// can stand inside another schema.
func ownSchema(t reflect.Type) jsonx.Value {
	if hook, ok := reflect.New(t).Interface().(interface{ JSONSchema() *jsonschema.Schema }); ok {
		s, err := jsonx.Marshal(hook.JSONSchema())
		refers := false
		s.Walk(func(v *jsonx.Value) { refers = refers || v.Key == "$ref" })
		if err == nil && s.Kind == jsonx.Object && !refers {
			return s
		}
	}
	return jsonx.NewObject()
}

func nullable(s jsonx.Value) jsonx.Value {
	switch types := s.Get("type"); {
	case len(s.Items) == 0 || types != nil && types.Kind == jsonx.Array:
	case types != nil && s.Get("enum") == nil && s.Get("const") == nil:
		s.Set("type", jsonx.NewArray(*types, jsonx.NewString("null")))
	default:
		return jsonx.NewObject(jsonx.NewArray(s, typed("null")).As("anyOf"))
	}
	return s
}

func (d *describer) object(t reflect.Type) jsonx.Value {
	properties, required := jsonx.NewObject(), jsonx.NewArray()
	for _, f := range d.shownFields(t) {
		s := d.describe(f.Type)
		if isQuoted(f) {
			s = typed("string")
			if f.Type.Kind() == reflect.Pointer {
				s = nullable(s)
			}
		}
		if layout, _ := d.types.LayoutOf(f); layout != nil { // a time that does not fit it is still RFC 3339
			s.Walk(func(v *jsonx.Value) { v.Delete("format") })
		}
		listTagged(&s, f)
		if text := f.Description; text != "" {
			if own := s.Get("description"); own != nil {
				text += " " + own.Text
			}
			s.Set("description", jsonx.NewString(text))
		}
		properties.Set(f.Name, s)
		if !f.OmitEmpty && !f.OmitZero && !f.ViaPointer {
			required.Items = append(required.Items, jsonx.NewString(f.Name))
		}
	}
	s := typed("object", properties.As("properties"))
	if len(required.Items) > 0 {
		s.Set("required", required)
	}
	return s
}
