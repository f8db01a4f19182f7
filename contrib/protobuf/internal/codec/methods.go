package codec

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// These are the errors of the methods that protoc-gen-validate writes.
type (
	manyFaults interface {
		error
		AllErrors() []error
	}
	fieldFault interface {
		error
		Field() string // its name in Go, and any subscript
		Reason() string
		Cause() error
	}
)

// validateByMethod runs the message's own check, if it has one. A server does
// that in an interceptor, which a function that is called directly never meets.
func (d *Decoder) validateByMethod(message proto.Message) error {
	var err error
	switch message := message.(type) {
	case interface{ ValidateAll() error }:
		err = message.ValidateAll()
	case interface{ Validate() error }:
		err = message.Validate()
	}
	if !isGenerated(err) {
		return err
	}
	problems := d.wordFaults(err, d.input.Descriptor(), "")
	if len(problems) == 0 {
		return nil
	}
	return &toolbelt.ArgumentError{Problems: problems}
}

func isGenerated(err error) bool {
	_, isMany := errors.AsType[manyFaults](err)
	_, isOne := errors.AsType[fieldFault](err)
	return isMany || isOne
}

// wordFaults returns the problems in err, which is about the message at path.
func (d *Decoder) wordFaults(err error, message protoreflect.MessageDescriptor, path string) (problems []problem) {
	if many, ok := errors.AsType[manyFaults](err); ok {
		for _, one := range many.AllErrors() {
			problems = append(problems, d.wordFaults(one, message, path)...)
		}
		return problems
	}
	if fault, ok := errors.AsType[fieldFault](err); ok {
		return d.wordFault(fault, message, path)
	}
	return []problem{{path, "is not valid"}}
}

func (d *Decoder) wordFault(fault fieldFault, message protoreflect.MessageDescriptor, path string) []problem {
	goName, subscript, hasSubscript := strings.Cut(fault.Field(), "[")
	for oneof := range descriptor.All(message.Oneofs()) {
		if !oneof.IsSynthetic() && isSpelledInGo(oneof, goName) {
			return []problem{{path, needsOneOf(oneof)}}
		}
	}
	var field protoreflect.FieldDescriptor
	for candidate := range descriptor.All(message.Fields()) {
		if isSpelledInGo(candidate, goName) {
			field = candidate
		}
	}
	switch {
	case field == nil:
		return []problem{{member(path, goName), fault.Reason()}}
	case d.setByServers[field.FullName()]:
		return nil
	case d.secrets[field.FullName()]:
		return []problem{{member(path, field.JSONName()), fault.Reason()}}
	}

	path = member(path, field.JSONName())
	if hasSubscript && field.IsMap() {
		path = member(path, strings.TrimSuffix(subscript, "]"))
	} else if hasSubscript {
		path += "[" + subscript
	}
	if held := descriptor.Element(field).Message(); held != nil && isGenerated(fault.Cause()) {
		return d.wordFaults(fault.Cause(), held, path)
	}
	return []problem{{path, fault.Reason()}}
}

func isSpelledInGo(declaration protoreflect.Descriptor, goName string) bool {
	return strings.EqualFold(strings.ReplaceAll(string(declaration.Name()), "_", ""), strings.ReplaceAll(goName, "_", ""))
}

func needsOneOf(oneof protoreflect.OneofDescriptor) string {
	return "needs exactly one of " + strings.Join(descriptor.JSONNames(oneof), ", ")
}
