// Package grpctool lets [protobuf.Service] call a server through grpc-go.
//
// Give [Invoker] the connection that your generated clients use, and give the
// result to [protobuf.Service]. The manual is docs/protobuf.md.
package grpctool

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// Invoker calls methods on conn as a generated client does, so its credentials
// and interceptors apply, as do the deadline and metadata of a call's context.
func Invoker(conn grpc.ClientConnInterface, opts ...grpc.CallOption) protobuf.Invoker {
	if conn == nil || conn == (*grpc.ClientConn)(nil) {
		return nil
	}
	// The host chose the methods, so their names are safe as labels of metrics.
	opts = append([]grpc.CallOption{grpc.StaticMethod()}, opts...)
	return func(ctx context.Context, method protoreflect.MethodDescriptor, request, response proto.Message) error {
		return conn.Invoke(ctx, descriptor.Procedure(method), request, response, opts...)
	}
}
