// Package connect2tool lets [protobuf.Service] call a server through
// connectrpc.com/connect/v2.
//
// Give [Invoker] the client that your generated clients wrap, and give the
// result to [protobuf.Service]. The manual is docs/protobuf.md.
package connect2tool

import (
	"context"
	"errors"
	"fmt"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/status"
)

// Invoker calls methods on client as a generated client does, through its
// transport and interceptors.
func Invoker(client *connect.Client) protobuf.Invoker {
	if client == nil {
		return nil
	}
	return func(ctx context.Context, method protoreflect.MethodDescriptor, request, response proto.Message) error {
		spec := connect.Spec{
			StreamType:       connect.StreamTypeUnary,
			IdempotencyLevel: connect.IdempotencyLevel(descriptor.Idempotency(method)),
			Schema:           method,
			Procedure:        descriptor.Procedure(method),
		}
		return markLocal(client.CallUnary(ctx, spec, request, response))
	}
}

// markLocal marks an error that did not come from the server, such as that of a
// response which cannot be read. An error with details is an interceptor's
// verdict, such as protovalidate's.
func markLocal(err error) error {
	failure, ok := errors.AsType[*connect.Error](err)
	if ok && !failure.IsRemote() && len(failure.Details()) == 0 {
		return fmt.Errorf("%w: %w", status.ErrLocal, err)
	}
	return err
}
