// Package connecttool lets [protobuf.Service] call a server through version 1
// of connectrpc.com/connect.
//
// Give [Invoker] what you give a generated client's constructor, and give the
// result to [protobuf.Service]. The manual is docs/protobuf.md.
package connecttool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/status"
)

// A message stands in for a generated type, which Connect wants at compile time.
type message struct{ proto.Message }

type client = connect.Client[message, message]

// Invoker takes what the constructor of a generated client takes, and calls
// methods as that client does, through the interceptors in opts.
//
// An interceptor sees each message as a [proto.Message]. To get its generated
// type, use m.ProtoReflect().Interface().
func Invoker(httpClient connect.HTTPClient, baseURL string, opts ...connect.ClientOption) protobuf.Invoker {
	if httpClient == nil {
		return nil
	}
	newClient := func(method protoreflect.MethodDescriptor, response protoreflect.MessageType) *client {
		return connect.NewClient[message, message](httpClient, strings.TrimRight(baseURL, "/")+descriptor.Procedure(method),
			connect.WithSchema(method),
			connect.WithIdempotency(connect.IdempotencyLevel(descriptor.Idempotency(method))),
			connect.WithClientOptions(opts...),
			connect.WithResponseInitializer(func(_ connect.Spec, received any) error {
				received.(*message).Message = response.New().Interface()
				return nil
			}))
	}

	var clients sync.Map // by method
	return func(ctx context.Context, method protoreflect.MethodDescriptor, request, response proto.Message) error {
		c, ok := clients.Load(method)
		if !ok {
			c, _ = clients.LoadOrStore(method, newClient(method, response.ProtoReflect().Type()))
		}
		received, err := c.(*client).CallUnary(ctx, connect.NewRequest(&message{request}))
		if err != nil {
			return markLocal(err)
		}
		proto.Merge(response, received.Msg.Message)
		return nil
	}
}

// markLocal marks an error that did not come from the server. Connect reports a
// response that it cannot read as invalid_argument, though the call succeeded.
// An error with details is an interceptor's verdict, such as protovalidate's.
func markLocal(err error) error {
	failure, ok := errors.AsType[*connect.Error](err)
	if ok && !connect.IsWireError(err) && len(failure.Details()) == 0 {
		return fmt.Errorf("%w: %w", status.ErrLocal, err)
	}
	return err
}
