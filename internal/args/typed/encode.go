package typed

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

const maxEncodeDepth = 1000

// Encode returns the arguments that spell in, a value of the input type or a
// pointer to one.
func (c *Checker) Encode(in any) (jsonx.Value, error) {
	root := c.root
	if c.wrapped {
		root = root.object.fields[0].node
	}
	v := reflect.ValueOf(in)
	switch {
	case v.IsValid() && v.Type().AssignableTo(root.typ):
	case v.IsValid() && v.Type() == reflect.PointerTo(root.typ) && !v.IsNil():
		v = v.Elem()
	case v.IsValid() && root.kind == kindPointer && v.Type() == root.elem.typ:
		v = gotype.Addressable(v).Addr()
	default:
		return jsonx.Value{}, fmt.Errorf("the tool takes %s, not %T", root.typ, in)
	}
	if c.wrapped {
		around := reflect.New(c.root.typ).Elem()
		around.Field(0).Set(v)
		v = around
	}
	return c.encode(c.root, v, 0)
}

func (c *Checker) encode(n *node, v reflect.Value, depth int) (jsonx.Value, error) {
	depth++
	if depth > maxEncodeDepth {
		return jsonx.Value{}, errors.New("the value has a cycle or is nested too deeply")
	}
	switch n.kind {
	case kindTime:
		if n.layout != nil {
			return jsonx.NewString(n.layout.Format(v.Interface().(time.Time))), nil
		}
	case kindDuration:
		return jsonx.NewString(time.Duration(v.Int()).String()), nil
	case kindText:
		if !n.viaJSON {
			return encodeText(v)
		}
	case kindQuoted:
		inner, err := c.encode(n.elem, v, depth)
		return jsonx.NewString(inner.String()), err
	case kindPointer:
		if v.IsNil() {
			return jsonx.Value{}, nil
		}
		return c.encode(n.elem, v.Elem(), depth)
	case kindNullable:
		if !gotype.HasValue(v) {
			return jsonx.Value{}, nil
		}
		return c.encode(n.elem, v.Field(gotype.NullableValue), depth)
	case kindConverted:
		return c.encodeConverted(n, v, depth)
	case kindRef:
		return c.encode(n.elem, v, depth)
	case kindStruct:
		return c.encodeObject(n.object, v, depth)
	case kindUnion:
		return c.encodeVariant(n.union, v, depth)
	case kindSlice, kindArray, kindMap:
		return c.encodeItems(n, v, depth)
	case kindBytes:
		return jsonx.Marshal(append([]byte{}, v.Bytes()...))
	}
	if n.isPlainScalar() { // it is decoded by its kind, whatever its MarshalJSON says
		return jsonx.Marshal(plain(v))
	}
	return jsonx.Marshal(gotype.Addressable(v).Addr().Interface())
}

func (c *Checker) encodeConverted(n *node, v reflect.Value, depth int) (jsonx.Value, error) {
	value, err := n.conversion.ToPlain(v)
	switch {
	case err != nil || value == nil:
		return jsonx.Value{}, err
	case reflect.TypeOf(value) != n.elem.typ:
		return jsonx.Marshal(value)
	}
	return c.encode(n.elem, reflect.ValueOf(value), depth)
}

func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.Float32:
		return float32(v.Float())
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	}
	return v.Float()
}

func encodeText(v reflect.Value) (jsonx.Value, error) {
	switch m := gotype.Addressable(v).Addr().Interface().(type) {
	case encoding.TextMarshaler:
		text, err := m.MarshalText()
		return jsonx.NewString(string(text)), err
	case fmt.Stringer:
		return jsonx.NewString(m.String()), nil
	}
	if v.Kind() == reflect.String {
		return jsonx.NewString(v.String()), nil
	}
	return jsonx.Value{}, fmt.Errorf("%s has no MarshalText", v.Type())
}

// zeroMeansAbsent reports whether the zero value of f can be sent by leaving f out.
func (f *field) zeroMeansAbsent() bool {
	if f.required {
		return false
	}
	staysZero := f.defaultValue == nil && !f.needsFilling
	return staysZero || gotype.IsNilable(f.Type) || f.node.isIndirect()
}

// encodeObject leaves out a zero field where absent means the same, or where the
// zero is not allowed and the default must be meant.
func (c *Checker) encodeObject(o *object, v reflect.Value, depth int) (jsonx.Value, error) {
	object := jsonx.NewObject()
	for _, f := range o.fields {
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil || value.IsZero() && f.zeroMeansAbsent() {
			continue
		}
		member, err := c.encode(f.node, value, depth)
		if err != nil {
			return object, fmt.Errorf("%s: %w", f.Name, err)
		}
		if value.IsZero() && !f.required && !c.accepts(f.node, &member) {
			continue
		}
		object.Items = append(object.Items, member.As(f.Name))
	}
	return object, nil
}

func (c *Checker) encodeVariant(u *union, v reflect.Value, depth int) (jsonx.Value, error) {
	if v.IsNil() {
		return jsonx.Value{}, nil
	}
	v = reflect.Indirect(v.Elem())
	var found *jsonx.Value
	for i, variant := range u.variants {
		if !v.IsValid() || variant.target().typ != v.Type() {
			continue
		}
		object, err := c.encodeObject(variant.target().object, v, depth)
		if err != nil {
			return object, err
		}
		// One struct may serve several names, and then its own field says which.
		if own := object.Get(u.tag); found == nil || own != nil && own.Text == u.names[i].Text {
			object.Delete(u.tag)
			found = new(jsonx.NewObject(append([]jsonx.Value{u.names[i].As(u.tag)}, object.Items...)...))
		}
	}
	if found == nil {
		return jsonx.Value{}, errors.New("the value is none of the union's variants")
	}
	return *found, nil
}

func (c *Checker) encodeItems(n *node, v reflect.Value, depth int) (jsonx.Value, error) {
	list := jsonx.NewArray()
	for k, value := range v.Seq2() {
		item, err := c.encode(n.elem, value, depth)
		if n.kind == kindMap && err == nil {
			var key jsonx.Value
			key, err = c.encode(n.key, k, depth)
			item.Key = key.Text
		}
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, item)
	}
	if n.kind == kindMap {
		list.Kind = jsonx.Object
		list.SortKeys()
	}
	return list, nil
}
