// Package codec turns a model's arguments into a valid message, and a message
// into the JSON that a model may read.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/packed"
)

// A problem is one line of a refusal.
type problem = struct{ Path, Message string }

// A Decoder reads the arguments of one tool. It is safe for concurrent use.
type Decoder struct {
	input     protoreflect.MessageType
	types     *descriptor.Types
	packable  *packed.Types
	json      protojson.UnmarshalOptions
	validator protovalidate.Validator
	required  []protoreflect.FieldDescriptor

	isObject     bool
	holdsAny     bool
	holdsValues  bool // some field can take any JSON, and keeps its numbers as doubles
	setByServers map[protoreflect.FullName]bool
	secrets      map[protoreflect.FullName]bool // the fields in which a problem's path ends, since it could name a secret key

	toInspect map[protoreflect.FullName][]inspectedField // by their message; see inspection
	forPacked *sync.Map                                  // a *Decoder by its packedKey
}

// A Config is what a [Decoder] is made of.
type Config struct {
	Input     protoreflect.MessageType
	Types     *descriptor.Types
	Packed    *packed.Types
	Validator protovalidate.Validator

	// SetByServers has the fields that a model cannot set.
	SetByServers map[protoreflect.FullName]bool

	// Required lists the top-level fields that must be sent, and that the schema does not ask for.
	Required []protoreflect.FieldDescriptor
}

// NewDecoder returns a decoder for messages of the type config.Input.
func NewDecoder(config Config) *Decoder {
	d := newDecoder(config)
	d.toInspect = d.listFields(leadsToAny(config.Input.Descriptor()))
	d.forPacked = new(sync.Map)
	return d
}

func newDecoder(config Config) *Decoder {
	input := config.Input
	d := &Decoder{
		required:     config.Required,
		input:        input,
		types:        config.Types,
		packable:     config.Packed,
		json:         protojson.UnmarshalOptions{Resolver: config.Packed},
		validator:    config.Validator,
		isObject:     descriptor.IsObject(input.Descriptor()),
		setByServers: config.SetByServers,
		secrets:      map[protoreflect.FullName]bool{},
	}
	for _, message := range descriptor.Reachable(input.Descriptor()) {
		d.holdsAny = d.holdsAny || message.FullName() == descriptor.Any
		d.holdsValues = d.holdsValues || d.holdsAny || message.FullName() == descriptor.Value
		for field := range descriptor.All(message.Fields()) {
			if annotation.Of(field, config.Types).Secret {
				d.secrets[field.FullName()] = true
			}
		}
	}
	return d
}

// Decode returns the message that args spell, which have met the tool's schema.
// If the fault is the model's, the error is a [toolbelt.ArgumentError].
func (d *Decoder) Decode(args json.RawMessage) (proto.Message, error) {
	path := ""
	if !d.isObject {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(args, &members); err != nil {
			return nil, err
		}
		path = descriptor.SoleArgument
		args = members[path]
	}

	if err := d.checkRequired(args); err != nil {
		return nil, err
	}

	message := d.input.New().Interface()
	err := d.json.Unmarshal(args, message)
	if err != nil || mayBeRounded(args, d.holdsValues) {
		if problems := d.locate(args, path); len(problems) > 0 {
			return nil, &toolbelt.ArgumentError{Problems: problems}
		}
	}
	if err != nil { // in what the host supplied, since the model's part has no problem
		return nil, err
	}
	if err := d.validate(message); err != nil {
		return nil, err
	}
	if err := d.checkPacked(message); err != nil {
		return nil, err
	}
	if err := d.validateByMethod(message); err != nil {
		return nil, err
	}
	return message, nil
}

func (d *Decoder) checkRequired(args json.RawMessage) error {
	if d.required == nil {
		return nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(args, &members); err != nil {
		return err
	}
	var problems []problem
	for _, field := range d.required {
		if members[field.JSONName()] == nil && members[field.TextName()] == nil {
			problems = append(problems, problem{field.JSONName(), "required"})
		}
	}
	if problems == nil {
		return nil
	}
	return &toolbelt.ArgumentError{Problems: problems}
}

func (d *Decoder) validate(message proto.Message) error {
	err := d.validator.Validate(message)
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return err
	}
	var problems []problem
	for _, violation := range invalid.Violations {
		// A model cannot set such a field, so it cannot meet its rules either.
		if field := violation.FieldDescriptor; field != nil && d.setByServers[field.FullName()] {
			continue
		}
		problems = append(problems, d.wordViolation(violation.Proto))
	}
	if len(problems) == 0 {
		return nil
	}
	return &toolbelt.ArgumentError{Problems: problems}
}

// wordViolation says what is wrong, and where, with the names that JSON has.
func (d *Decoder) wordViolation(violation *validate.Violation) problem {
	message := d.input.Descriptor()
	path := ""
	for _, element := range violation.GetField().GetElements() {
		if oneof := message.Oneofs().ByName(protoreflect.Name(element.GetFieldName())); oneof != nil {
			return problem{path, needsOneOf(oneof)}
		}
		field := message.Fields().ByNumber(protoreflect.FieldNumber(element.GetFieldNumber()))
		if field == nil {
			break
		}
		path = member(path, field.JSONName())
		if d.secrets[field.FullName()] {
			break
		}
		path += subscript(element)
		message = descriptor.Element(field).Message()
		if message == nil {
			break
		}
	}
	words := violation.GetMessage()
	if words == "" {
		words = "breaks the rule " + violation.GetRuleId()
	}
	if violation.GetForKey() {
		words = "the key is not allowed: " + words
	}
	return problem{path, words}
}

func subscript(element *validate.FieldPathElement) string {
	reflected := element.ProtoReflect()
	kind := reflected.WhichOneof(reflected.Descriptor().Oneofs().ByName("subscript"))
	switch {
	case kind == nil:
		return ""
	case element.HasIndex():
		return fmt.Sprintf("[%d]", element.GetIndex())
	}
	return "." + clip(reflected.Get(kind).String())
}

// member returns the path of a key in the object at path.
func member(path, key string) string {
	if path == "" {
		return clip(key)
	}
	return path + "." + clip(key)
}

// clip shortens a key that a model chose, so that it cannot fill a refusal.
func clip(key string) string {
	const limit = 80
	if letters := []rune(key); len(letters) > limit {
		return string(slices.Concat(letters[:limit], []rune("…")))
	}
	return key
}
