package gotype

import (
	"cmp"
	"reflect"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// HasOrder reports whether [Compare] can order the values of t.
func HasOrder(t reflect.Type) bool {
	v := orderedPart(reflect.New(t).Elem())
	_, isClock := ClockIn(v)
	_, hasMethod := orderMethod(v.Type())
	return isClock || hasMethod || t == Number
}

// orderedPart goes down through the structs that only embed another, until one has an order of its own.
func orderedPart(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Struct && v.NumField() == 1 {
		only := v.Type().Field(0)
		if _, hasMethod := orderMethod(v.Type()); hasMethod || !only.Anonymous || !only.IsExported() {
			break
		}
		v = v.Field(0)
	}
	return v
}

// Compare orders two times, wrapped or not, two json.Numbers, or two values of a type
// with a method Compare or Cmp, such as a decimal. The order is as from [cmp.Compare].
func Compare(a, b reflect.Value) (order int, ok bool) {
	a = orderedPart(Addressable(a))
	b = orderedPart(Addressable(b))
	timeA, isTimeA := ClockIn(a)
	timeB, isTimeB := ClockIn(b)
	switch {
	case isTimeA && isTimeB:
		return timeA.Compare(*timeB), true
	case a.Type() != b.Type():
		return 0, false
	case a.Type() == Number:
		return jsonx.Compare(cmp.Or(a.String(), "0"), cmp.Or(b.String(), "0")), true
	}
	method, ok := orderMethod(a.Type())
	if !ok {
		return 0, false
	}
	if method.Type.In(1) != b.Type() {
		b = b.Addr()
	}
	return int(method.Func.Call([]reflect.Value{a.Addr(), b})[0].Int()), true
}

// orderMethod finds the method of *t that orders it against a t or a *t.
func orderMethod(t reflect.Type) (reflect.Method, bool) {
	pointer := reflect.PointerTo(t)
	method, ok := pointer.MethodByName("Compare")
	if !ok {
		method, ok = pointer.MethodByName("Cmp")
	}
	if !ok || method.Type.NumIn() != 2 || method.Type.NumOut() != 1 {
		return method, false
	}
	takesItsType := method.Type.In(1) == t || method.Type.In(1) == pointer
	return method, takesItsType && method.Type.Out(0).Kind() == reflect.Int
}
