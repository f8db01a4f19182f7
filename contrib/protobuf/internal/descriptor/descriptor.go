// Package descriptor walks protobuf descriptors.
package descriptor

import (
	"iter"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// All ranges over a list of descriptors, such as a message's fields.
func All[T any](list interface {
	Len() int
	Get(int) T
}) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range list.Len() {
			if !yield(list.Get(i)) {
				return
			}
		}
	}
}

// Element returns the descriptor of a map's values, or else field itself.
func Element(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}
	return field
}

// NameOfHeld returns the name of the messages in field, or "" if it holds none.
func NameOfHeld(field protoreflect.FieldDescriptor) protoreflect.FullName {
	held := Element(field).Message()
	if held == nil {
		return ""
	}
	return held.FullName()
}

// Reachable returns root and every message type that it can hold, once each.
func Reachable(root protoreflect.MessageDescriptor) []protoreflect.MessageDescriptor {
	found := []protoreflect.MessageDescriptor{root}
	seen := map[protoreflect.FullName]bool{root.FullName(): true}
	for i := 0; i < len(found); i++ {
		for field := range All(found[i].Fields()) {
			message := Element(field).Message()
			if message != nil && !seen[message.FullName()] {
				seen[message.FullName()] = true
				found = append(found, message)
			}
		}
	}
	return found
}

// JSONNames returns the names that JSON gives to the fields of a oneof.
func JSONNames(oneof protoreflect.OneofDescriptor) []string {
	var names []string
	for field := range All(oneof.Fields()) {
		names = append(names, field.JSONName())
	}
	return names
}

// Procedure returns the path by which gRPC and Connect call method.
func Procedure(method protoreflect.MethodDescriptor) string {
	return "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
}

// Idempotency returns the idempotency_level of method.
func Idempotency(method protoreflect.MethodDescriptor) descriptorpb.MethodOptions_IdempotencyLevel {
	options, _ := method.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel()
}
