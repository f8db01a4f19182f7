package schema

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/packed"
)

// anyMessage describes an Any.
func (b *builder) anyMessage(message protoreflect.MessageDescriptor) *node {
	typeURL := &node{Type: "string", Description: `"` + packed.Prefix + `" and the full name of a message type, whose fields go beside it.`}
	object := &node{Type: "object", Properties: properties{{"@type", typeURL}}, AdditionalProperties: true}
	if b.isEnforced && b.Packed.HasSecrets(message) {
		object.AllOf = []*node{b.secretsInAny()}
	}
	return object
}

// secretsInAny returns a schema that allows any value, and marks the secrets of
// the type that its "@type" names.
func (b *builder) secretsInAny() *node {
	return b.defineSecrets(descriptor.Any, func() *node {
		byType := &node{}
		for url, message := range b.Packed.SecretURLs() {
			variant := &node{
				Properties: properties{{"@type", &node{Const: url}}},
				Required:   []string{"@type"},
			}
			if message.FullName() == descriptor.Any {
				variant.Properties = append(variant.Properties, property{"value", b.secretsInAny()})
			} else {
				variant.Properties = append(variant.Properties, b.secretFields(message)...)
			}
			byType.AnyOf = append(byType.AnyOf, variant)
		}
		// Every value meets the first choice, so checking and repair never go through the types.
		return &node{AnyOf: []*node{{}, byType}}
	})
}

// secretsIn returns a schema that allows any value, and marks the secrets of a packed message.
func (b *builder) secretsIn(message protoreflect.MessageDescriptor) *node {
	if message.FullName() == descriptor.Any {
		return b.secretsInAny()
	}
	return b.defineSecrets(message.FullName(), func() *node { return &node{Properties: b.secretFields(message)} })
}

// secretFields lists the fields of message that can hold a secret, under both their names.
func (b *builder) secretFields(message protoreflect.MessageDescriptor) (list properties) {
	for field := range descriptor.All(message.Fields()) {
		marks := b.secretsInField(field)
		if marks == nil {
			continue
		}
		list = append(list, property{field.JSONName(), marks})
		if message.Fields().ByJSONName(field.TextName()) == nil {
			list = append(list, property{field.TextName(), marks})
		}
	}
	return list
}

// secretsInField returns nil if field can hold no secret.
func (b *builder) secretsInField(field protoreflect.FieldDescriptor) *node {
	held := descriptor.Element(field).Message()
	switch {
	case annotation.Of(field, b.Types).Secret:
		return &node{WriteOnly: true}
	case held == nil || !b.Packed.HasSecrets(held):
		return nil
	case field.IsMap():
		return &node{AdditionalProperties: b.secretsIn(held)}
	case field.IsList():
		return &node{Items: b.secretsIn(held)}
	}
	return b.secretsIn(held)
}

func (b *builder) defineSecrets(message protoreflect.FullName, build func() *node) *node {
	return b.define(string(message)+"-secrets", build)
}
