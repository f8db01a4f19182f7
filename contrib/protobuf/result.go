package protobuf

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/codec"
)

// A Result is the [toolbelt.Result.Value] of a call that returned a message.
// For a nil message, or one of a type with no fields, that value is nil.
type Result struct {
	// These are functions because the core searches a value's interface fields for tagged secrets.
	message func() proto.Message
	text    func() ([]byte, error)
}

func newResult(message proto.Message, encoder *codec.Encoder) any {
	if message == nil || !message.ProtoReflect().IsValid() || isEmpty(message.ProtoReflect().Descriptor()) {
		return nil
	}
	text, err := encoder.Encode(message)
	return Result{
		message: func() proto.Message { return message },
		text:    func() ([]byte, error) { return text, err },
	}
}

// isEmpty reports whether a message of this type says only that a call succeeded.
func isEmpty(message protoreflect.MessageDescriptor) bool {
	return message.Fields().Len() == 0 && message.ExtensionRanges().Len() == 0
}

// Message returns the whole message, with all that a model may not read. A cache gives
// the same one to every caller, so clone it before you change it.
func (r Result) Message() proto.Message { return r.message() }

// MarshalJSON returns what a model may read of the message.
func (r Result) MarshalJSON() ([]byte, error) { return r.text() }
