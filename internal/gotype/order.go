package gotype

import (
	"cmp"
	"reflect"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// HasOrder reports whether [Compare] can order the values of t.
func HasOrder(t reflect.Type) bool {
	_, isClock := ClockIn(reflect.New(t).Elem())
	_, hasMethod := orderMethod(t)
	return isClock || hasMethod || t == Number
}

// Compare orders two times, wrapped or not, two json.Numbers, or two values of a type
// with a method Compare or Cmp, such as a decimal. The order is as from [cmp.Compare].
func Compare(a, b reflect.Value) (order int, ok bool) {
	a = Addressable(a)
	b = Addressable(b)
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
