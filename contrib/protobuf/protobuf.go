// Package protobuf makes tools from functions that take and return protobuf
// messages, and from the methods of gRPC and Connect services.
//
// A tool's schema comes from its message's descriptor, and its values go through
// protojson. The rules of protovalidate and google.api.field_behavior are shown
// and enforced, and a debug_redact field is a secret. A request's own ValidateAll
// or Validate method runs too, such as protoc-gen-validate writes.
//
// This package imports neither gRPC nor Connect. The packages grpctool,
// connecttool and connect2tool each give [Service] a way to call a server.
//
// The manual is docs/protobuf.md.
package protobuf

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/codec"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/packed"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/schema"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/status"
)

// Func compiles a function of generated messages, such as a method of a gRPC
// server. fn gets only messages that meet their rules. If it returns a gRPC or
// Connect status that is about the request, the model reads that.
//
// A mistake, such as a rule that does not compile, is the tool's
// [toolbelt.Callable.Err].
func Func[In, Out proto.Message](name, description string, fn func(context.Context, In) (Out, error), opts ...toolbelt.Option) *toolbelt.Callable {
	input := generatedType[In]()
	if input == nil {
		return toolbelt.Broken(name, fmt.Errorf("its input %s has no descriptor; use a generated message, or Service", reflect.TypeFor[In]()))
	}
	if fn == nil {
		return toolbelt.Broken(name, errors.New("its function is nil"))
	}
	s := signature{
		input:     input,
		output:    generatedType[Out](),
		types:     descriptor.NewTypes(input.Descriptor().ParentFile()),
		validator: protovalidate.GlobalValidator,
	}
	return define(name, description, s, fn, opts)
}

// generatedType returns the type of M, or nil if only its values have one.
func generatedType[M proto.Message]() protoreflect.MessageType {
	var zero M
	switch any(zero).(type) {
	case nil, *dynamicpb.Message:
		return nil
	}
	return zero.ProtoReflect().Type()
}

// A signature is the messages of a tool, with what it takes to read them.
type signature struct {
	input     protoreflect.MessageType
	output    protoreflect.MessageType // nil if it is not known until the tool has run
	types     *descriptor.Types
	validator protovalidate.Validator
}

func define[In, Out proto.Message](name, description string, s signature, fn func(context.Context, In) (Out, error), opts []toolbelt.Option) *toolbelt.Callable {
	source := schema.Source{
		Validator: s.validator, Types: s.types,
		Packed:       packed.In(s.input.Descriptor(), s.types),
		SetByServers: annotation.SetByServers(s.input.Descriptor(), s.types),
	}
	input, options, err := s.describe(source)
	if err != nil {
		return toolbelt.Broken(name, err)
	}
	options = append(options, toolbelt.MapErrors(status.Text))

	decoder := codec.NewDecoder(codec.Config{
		Input: s.input, Types: s.types, Packed: source.Packed, Validator: s.validator,
		SetByServers: source.SetByServers, Required: input.RequiredByEitherName,
	})
	decode := func(args json.RawMessage) (In, error) {
		message, err := decoder.Decode(args)
		in, _ := message.(In)
		return in, err
	}
	encoder := codec.NewEncoder(s.types)
	var writes bool
	run := func(ctx context.Context, in In) (any, error) {
		out, err := fn(ctx, in)
		if err != nil {
			return nil, status.Annotate(err, writes)
		}
		return newResult(out, encoder), nil
	}
	tool := toolbelt.Decoded(name, description, input.Enforced, decode, run, append(options, opts...)...)
	writes = !tool.Spec().ReadOnly
	return tool
}

// describe returns the input, and options that give the schemas which are only shown.
func (s signature) describe(source schema.Source) (input schema.Input, options []toolbelt.Option, err error) {
	input, err = source.Input(s.input.Descriptor())
	if err != nil {
		return input, nil, err
	}
	if !bytes.Equal(input.Shown, input.Enforced) {
		options = append(options, toolbelt.ShowSchema(input.Shown))
	}
	if s.output == nil || isEmpty(s.output.Descriptor()) {
		return input, options, nil
	}
	output, err := source.Output(s.output.Descriptor())
	if output != nil {
		options = append(options, toolbelt.OutputSchema(output))
	}
	return input, options, err
}
