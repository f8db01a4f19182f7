// Package schema describes protobuf messages, as protojson spells them, in JSON Schema.
package schema

import (
	"encoding/json"
	"errors"
	"slices"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/packed"
)

// A Source has what a schema needs besides descriptors.
type Source struct {
	Validator protovalidate.Validator
	Types     *descriptor.Types

	// These are for an input.
	Packed       *packed.Types
	SetByServers map[protoreflect.FullName]bool
}

// An Input describes the arguments of a tool.
//
// A field is shown under its JSON name, and the core's repair reads its other
// name as another spelling of that. Where the names differ by more than spelling,
// Enforced accepts both. It also marks the secrets that an Any can hold. Otherwise
// it is the same as Shown.
type Input struct {
	Shown, Enforced json.RawMessage

	// RequiredByEitherName lists the required top-level fields with two such
	// names. Enforced does not ask for them, since the host may supply one.
	RequiredByEitherName []protoreflect.FieldDescriptor
}

// Input describes a tool that takes message. It fails if one of the message's rules does not compile.
func (s Source) Input(message protoreflect.MessageDescriptor) (Input, error) {
	first := s.newBuilder(message, forInput)
	shown, err := first.document()
	if err != nil || !first.needsAliases && !s.Packed.HoldSecrets() {
		return Input{Shown: shown, Enforced: shown}, err
	}
	second := s.newBuilder(message, forInput)
	second.isEnforced = true
	enforced, err := second.document()
	return Input{Shown: shown, Enforced: enforced, RequiredByEitherName: second.requiredByEitherName}, err
}

// Output returns the schema of a result, or nil if that is not an object.
func (s Source) Output(message protoreflect.MessageDescriptor) (json.RawMessage, error) {
	if !descriptor.IsObject(message) {
		return nil, nil
	}
	return s.newBuilder(message, forOutput).document()
}

type direction int

const (
	forInput direction = iota
	forOutput
)

// A builder makes one schema document.
type builder struct {
	Source
	root      protoreflect.MessageDescriptor
	direction direction
	top       *node // of the root, if that is a plain message

	// uses counts the fields of each message type. A type with several goes in
	// defs, so that the document is no larger than the .proto files.
	uses map[protoreflect.FullName]int
	defs map[string]*node

	ignoresRules bool // inside a field whose rules, and those of all it holds, are ignored
	needsAliases bool // a field was met whose names differ by more than spelling
	isEnforced   bool // the document is not the one that is shown

	requiredByEitherName []protoreflect.FieldDescriptor
	mistakes             []error
}

func (s Source) newBuilder(root protoreflect.MessageDescriptor, d direction) *builder {
	b := &builder{Source: s, root: root, direction: d, uses: map[protoreflect.FullName]int{}, defs: map[string]*node{}}
	b.countUses(root)
	return b
}

func (b *builder) countUses(message protoreflect.MessageDescriptor) {
	b.uses[message.FullName()]++
	if b.uses[message.FullName()] > 1 || !descriptor.IsPlain(message) {
		return
	}
	for _, field := range b.visibleFields(message) {
		if held := descriptor.Element(field).Message(); held != nil {
			b.countUses(held)
		}
	}
}

func (b *builder) visibleFields(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	return slices.DeleteFunc(slices.Collect(descriptor.All(message.Fields())), b.isHidden)
}

func (b *builder) isHidden(field protoreflect.FieldDescriptor) bool {
	if b.direction == forOutput {
		return annotation.Of(field, b.Types).HiddenInResults()
	}
	return b.SetByServers[field.FullName()]
}

func (b *builder) document() (json.RawMessage, error) {
	var root *node
	switch {
	case descriptor.IsPlain(b.root):
		b.top = newObject()
		root = b.fill(b.top, b.root)
	case descriptor.IsObject(b.root):
		root = b.message(b.root)
	default:
		root = &node{
			Type:                 "object",
			Properties:           properties{{descriptor.SoleArgument, b.message(b.root)}},
			Required:             []string{descriptor.SoleArgument},
			AdditionalProperties: false,
		}
	}
	if len(b.mistakes) > 0 {
		return nil, errors.Join(b.mistakes...)
	}
	root.Defs = b.defs
	return json.Marshal(root)
}

// message returns a new schema for a value of this type, which the caller may add to.
func (b *builder) message(message protoreflect.MessageDescriptor) *node {
	if !descriptor.IsPlain(message) {
		return b.wellKnown(message)
	}
	if b.uses[message.FullName()] == 1 {
		return b.object(message)
	}
	name := string(message.FullName())
	if b.ignoresRules {
		name += "-unchecked"
	}
	return b.define(name, func() *node { return b.object(message) })
}

// define returns a reference to the definition of this name, which it builds once.
func (b *builder) define(name string, build func() *node) *node {
	if _, started := b.defs[name]; !started {
		b.defs[name] = nil // so that a recursive type ends here
		b.defs[name] = build()
	}
	return &node{Ref: "#/$defs/" + name}
}

// object describes a message field by field.
func (b *builder) object(message protoreflect.MessageDescriptor) *node {
	return b.fill(newObject(), message)
}

func newObject() *node { return &node{Type: "object", Properties: properties{}} }

// fill gives object the fields of message, and returns it.
func (b *builder) fill(object *node, message protoreflect.MessageDescriptor) *node {
	if b.direction == forInput {
		b.addArguments(object, message)
		return object
	}
	for _, field := range b.visibleFields(message) {
		schema := b.field(field, nil)
		schema.Description = sentences(b.Types.Comment(field), schema.Description)
		object.Properties = append(object.Properties, property{field.JSONName(), schema})
	}
	return object
}
