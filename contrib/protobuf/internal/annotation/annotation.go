// Package annotation reads the options that .proto files put on fields.
package annotation

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// A Field is what a field's options say.
type Field struct {
	Required   bool // field_behavior = REQUIRED
	OutputOnly bool
	InputOnly  bool
	Immutable  bool
	Secret     bool // debug_redact, or an option named sensitive
	Deprecated bool

	Rules *validate.FieldRules // a copy of protovalidate's rules, or nil
}

// Of reads the options of field, whose extensions are among types.
func Of(field protoreflect.FieldDescriptor, types protoregistry.ExtensionTypeResolver) Field {
	// Options that were compiled or loaded at run time hold their extensions as
	// dynamic values or as bytes. Parsing them again gives each its best type.
	encoded, _ := proto.Marshal(field.Options())
	if len(encoded) == 0 {
		return Field{}
	}
	var options descriptorpb.FieldOptions
	_ = proto.UnmarshalOptions{Resolver: types}.Unmarshal(encoded, &options)

	behaviors, _ := proto.GetExtension(&options, annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	rules, _ := proto.GetExtension(&options, validate.E_Field).(*validate.FieldRules)
	return Field{
		Rules:      rules,
		Required:   slices.Contains(behaviors, annotations.FieldBehavior_REQUIRED),
		OutputOnly: slices.Contains(behaviors, annotations.FieldBehavior_OUTPUT_ONLY),
		InputOnly:  slices.Contains(behaviors, annotations.FieldBehavior_INPUT_ONLY),
		Immutable:  slices.Contains(behaviors, annotations.FieldBehavior_IMMUTABLE),
		Secret:     options.GetDebugRedact() || marksSecret(options.ProtoReflect()),
		Deprecated: options.GetDeprecated(),
	}
}

// HiddenInResults reports whether a model must not read the field in a result.
func (f Field) HiddenInResults() bool { return f.Secret || f.InputOnly }

// IgnoresHeldMessages reports whether protovalidate skips the messages in the field.
func (f Field) IgnoresHeldMessages() bool {
	const always = validate.Ignore_IGNORE_ALWAYS
	return f.Rules.GetIgnore() == always ||
		f.Rules.GetRepeated().GetItems().GetIgnore() == always ||
		f.Rules.GetMap().GetValues().GetIgnore() == always
}

// marksSecret reports whether a custom option says that a field is secret. One way
// is an enum value that is marked debug_redact, as in (privacy) = PERSONAL. The
// other is older: Envoy has (udpa.annotations.sensitive) = true.
func marksSecret(options protoreflect.Message) bool {
	for option, value := range options.Range {
		for _, item := range Values(option, value) {
			if redacts(option, item) {
				return true
			}
		}
	}
	return false
}

func redacts(option protoreflect.FieldDescriptor, value protoreflect.Value) bool {
	switch value := value.Interface().(type) {
	case bool:
		return value && option.Name() == "sensitive"
	case protoreflect.Message:
		return marksSecret(value)
	case protoreflect.EnumNumber:
		if named := option.Enum().Values().ByNumber(value); named != nil {
			options, _ := named.Options().(*descriptorpb.EnumValueOptions)
			return options.GetDebugRedact()
		}
	}
	return false
}

// Values returns the items of a repeated option, or the one value of any other.
func Values(option protoreflect.FieldDescriptor, value protoreflect.Value) []protoreflect.Value {
	if !option.IsList() {
		return []protoreflect.Value{value}
	}
	items := make([]protoreflect.Value, value.List().Len())
	for i := range items {
		items[i] = value.List().Get(i)
	}
	return items
}
