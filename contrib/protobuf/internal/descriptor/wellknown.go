package descriptor

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
)

// The well-known types that JSON does not spell field by field, besides the wrappers.
const (
	Any       protoreflect.FullName = "google.protobuf.Any"
	Duration  protoreflect.FullName = "google.protobuf.Duration"
	FieldMask protoreflect.FullName = "google.protobuf.FieldMask"
	ListValue protoreflect.FullName = "google.protobuf.ListValue"
	NullValue protoreflect.FullName = "google.protobuf.NullValue"
	Struct    protoreflect.FullName = "google.protobuf.Struct"
	Timestamp protoreflect.FullName = "google.protobuf.Timestamp"
	Value     protoreflect.FullName = "google.protobuf.Value"
)

// Wrapped returns the one field of a wrapper such as StringValue, or nil.
func Wrapped(message protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if message.FullName().Parent() != "google.protobuf" {
		return nil
	}
	switch message.Name() {
	case "BoolValue", "BytesValue", "StringValue", "DoubleValue", "FloatValue",
		"Int32Value", "Int64Value", "UInt32Value", "UInt64Value":
		return message.Fields().ByName("value")
	}
	return nil
}

// AsAny returns an [Any], which may be a dynamic message, as the generated type. The two share their bytes.
func AsAny(message protoreflect.Message) *anypb.Any {
	fields := message.Descriptor().Fields()
	return &anypb.Any{
		TypeUrl: message.Get(fields.ByName("type_url")).String(),
		Value:   message.Get(fields.ByName("value")).Bytes(),
	}
}

// IsPlain reports whether JSON spells message as an object of its fields.
func IsPlain(message protoreflect.MessageDescriptor) bool {
	switch message.FullName() {
	case Any, Duration, FieldMask, ListValue, Struct, Timestamp, Value:
		return false
	}
	return Wrapped(message) == nil
}

// IsObject reports whether JSON always spells message as an object. A tool
// whose input is any other message takes it as the argument [SoleArgument].
func IsObject(message protoreflect.MessageDescriptor) bool {
	return IsPlain(message) || message.FullName() == Struct || message.FullName() == Any
}

// SoleArgument names the argument of a tool whose input is not an object.
const SoleArgument = "value"
