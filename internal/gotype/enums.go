package gotype

import "reflect"

// ValuesOf returns the values that t lists, by a rule or by a method Enum or
// Values that returns a slice of t or of its underlying type. It returns nil if t lists none.
func (x *Index) ValuesOf(t reflect.Type) []reflect.Value {
	if list, listed := x.rules.Enums[t]; listed {
		values := []reflect.Value{}
		for _, v := range list {
			values = append(values, reflect.ValueOf(v))
		}
		return values
	}
	if values := callLister(t, reflect.New(t).MethodByName("Enum")); values != nil {
		return values
	}
	// Values may be a getter, which has nothing to say of a zero.
	if values := callLister(t, reflect.New(t).MethodByName("Values")); len(values) > 0 {
		return values
	}
	return nil
}

// callLister returns what a method lists, or nil if it is not one that lists values of t.
func callLister(t reflect.Type, method reflect.Value) []reflect.Value {
	if !method.IsValid() {
		return nil
	}
	signature := method.Type()
	if signature.NumIn() != 0 || signature.NumOut() != 1 || signature.Out(0).Kind() != reflect.Slice {
		return nil
	}
	item := signature.Out(0).Elem()
	if item != t && (!IsScalar(t) || item.Kind() != t.Kind()) {
		return nil
	}
	values := []reflect.Value{}
	for _, v := range method.Call(nil)[0].Seq2() {
		values = append(values, v.Convert(t))
	}
	return values
}

// isProtobuf reports whether t is a generated message or enum, whose JSON only protojson knows.
func isProtobuf(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	_, isMessage := pointer.MethodByName("ProtoReflect")
	descriptor, hasDescriptor := pointer.MethodByName("Descriptor")
	isEnum := t.Kind() == reflect.Int32 && hasDescriptor && descriptor.Type.NumOut() == 1 &&
		descriptor.Type.Out(0).String() == "protoreflect.EnumDescriptor"
	return isMessage || isEnum
}

// ProtobufAdvice completes a sentence that starts with a type for which [Facts.IsProtobuf] holds.
const ProtobufAdvice = "is a protobuf type, whose JSON is not that of its Go fields; make the tool with the module contrib/protobuf, or use the option Convert"
