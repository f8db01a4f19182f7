package schema

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

const (
	signedPattern   = `^-?(0|[1-9][0-9]*)$`
	unsignedPattern = `^(0|[1-9][0-9]*)$`
	durationPattern = `^-?[0-9]+(\.[0-9]{1,9})?s$`
)

// field describes all that a field holds, with its rules, which may be nil.
func (b *builder) field(field protoreflect.FieldDescriptor, rules *validate.FieldRules) *node {
	var schema *node
	var empty any
	switch {
	case field.IsMap():
		schema = &node{Type: "object", AdditionalProperties: b.value(field.MapValue(), rules.GetMap().GetValues())}
		b.describeKeys(schema, field.MapKey(), rules.GetMap().GetKeys())
		empty = struct{}{}
	case field.IsList():
		schema = &node{Type: "array", Items: b.value(field, rules.GetRepeated().GetItems())}
		empty = []any{}
	default:
		return b.value(field, rules)
	}
	addRules(schema, field, rules, empty)
	return schema
}

// value describes one value of field: the field itself, or an item of it.
func (b *builder) value(field protoreflect.FieldDescriptor, rules *validate.FieldRules) *node {
	if field.Enum() != nil {
		return b.enum(field, rules)
	}
	if field.Message() == nil {
		schema := b.scalar(field.Kind())
		addRules(schema, field, rules, zeroOf(field))
		return schema
	}
	schema := b.message(field.Message())
	addRules(schema, field, rules, nil)
	return schema
}

func (b *builder) scalar(kind protoreflect.Kind) *node {
	switch kind {
	case protoreflect.BoolKind:
		return &node{Type: "boolean"}
	case protoreflect.StringKind:
		return &node{Type: "string"}
	case protoreflect.BytesKind:
		return &node{Type: "string", ContentEncoding: "base64"}
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		if b.direction == forOutput {
			return &node{Type: []string{"number", "string"}} // "NaN" and "Infinity"
		}
		return &node{Type: "number"}
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return &node{Type: "integer"}
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return &node{Type: "integer", Minimum: "0"}
	}
	// Results spell 64-bit integers as strings, and a model may send those back.
	schema := &node{Type: []string{"integer", "string"}, Pattern: signedPattern}
	if kind == protoreflect.Uint64Kind || kind == protoreflect.Fixed64Kind {
		schema.Pattern = unsignedPattern
		schema.Minimum = "0"
	}
	if b.direction == forOutput {
		return &node{Type: "string", Pattern: schema.Pattern}
	}
	return schema
}

func (b *builder) wellKnown(message protoreflect.MessageDescriptor) *node {
	switch message.FullName() {
	case descriptor.Timestamp:
		return &node{Type: "string", Format: "date-time"}
	case descriptor.Duration:
		return &node{Type: "string", Pattern: durationPattern, Description: `In seconds, such as "90s".`}
	case descriptor.FieldMask:
		return &node{Type: "string", Description: `Field paths in lowerCamelCase, joined by commas, such as "title,author.displayName".`}
	case descriptor.Struct:
		return &node{Type: "object"}
	case descriptor.ListValue:
		return &node{Type: "array", Items: &node{}}
	case descriptor.Value:
		return &node{}
	case descriptor.Any:
		return b.anyMessage(message)
	}
	return b.scalar(descriptor.Wrapped(message).Kind())
}

// enum lists the names that rules allow, with the comments that they have.
func (b *builder) enum(field protoreflect.FieldDescriptor, rules *validate.FieldRules) *node {
	if field.Enum().FullName() == descriptor.NullValue {
		return &node{Type: "null"}
	}
	schema := &node{Type: "string", Enum: []any{}}
	var legend []string
	for value := range descriptor.All(field.Enum().Values()) {
		if !allowsEnum(rules, int32(value.Number())) {
			continue
		}
		schema.Enum = append(schema.Enum, string(value.Name()))
		if comment := b.Types.Comment(value); comment != "" {
			legend = append(legend, string(value.Name())+": "+strings.TrimSuffix(comment, "."))
		}
	}
	if b.direction == forOutput { // a newer server may send a number that has no name here
		schema = &node{AnyOf: []*node{schema, {Type: "integer"}}}
	}
	if len(legend) > 0 {
		schema.say("%s.", strings.Join(legend, "; "))
	}
	addRules(schema, field, rules, nil)
	return schema
}

func allowsEnum(rules *validate.FieldRules, number int32) bool {
	enum := rules.GetEnum()
	switch {
	case rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS:
		return true
	case rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE && number == 0:
		return true
	case enum.HasConst() && enum.GetConst() != number:
		return false
	case len(enum.GetIn()) > 0 && !slices.Contains(enum.GetIn(), number):
		return false
	}
	return !slices.Contains(enum.GetNotIn(), number)
}

// describeKeys says which keys a map takes. JSON spells all of them as strings.
func (b *builder) describeKeys(object *node, key protoreflect.FieldDescriptor, rules *validate.FieldRules) {
	if b.direction == forOutput {
		return
	}
	keys := &node{Type: "string"}
	switch key.Kind() {
	case protoreflect.StringKind:
		if rules == nil {
			return
		}
	case protoreflect.BoolKind:
		keys.Enum = []any{"true", "false"}
	default:
		keys.Pattern = signedPattern
	}
	addRules(keys, key, rules, fmt.Sprint(zeroOf(key)))
	if keys.Description != "" {
		object.say("About each key: %s", keys.Description)
		keys.Description = ""
	}
	object.PropertyNames = keys
}

// jsonValue returns what protojson writes for a value from a rule or a default,
// except that a 64-bit integer stays a number.
func jsonValue(value protoreflect.Value) any {
	switch v := value.Interface().(type) {
	case int32, int64, uint32, uint64:
		return json.Number(value.String())
	case float32:
		return jsonFloat(float64(v), 32)
	case float64:
		return jsonFloat(v, 64)
	case []byte:
		return base64.StdEncoding.EncodeToString(v)
	case protoreflect.Message:
		text, err := protojson.Marshal(v.Interface())
		if err != nil {
			return value.String()
		}
		return json.RawMessage(text)
	}
	return value.Interface()
}

func jsonFloat(number float64, bits int) any {
	text := strconv.FormatFloat(number, 'g', -1, bits)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return text
	}
	return json.Number(text)
}

// zeroOf returns the JSON of the zero of a field's scalar or enum type.
func zeroOf(field protoreflect.FieldDescriptor) any {
	switch field.Kind() {
	case protoreflect.EnumKind:
		return string(field.Enum().Values().Get(0).Name())
	case protoreflect.StringKind, protoreflect.BytesKind:
		return ""
	case protoreflect.BoolKind:
		return false
	}
	return json.Number("0")
}

func defaultOf(field protoreflect.FieldDescriptor) any {
	if field.Enum() != nil {
		return string(field.DefaultEnumValue().Name())
	}
	return jsonValue(field.Default())
}
