package protobuf_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"connectrpc.com/connect"
	connect2 "connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/connect2tool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/connecttool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/grpctool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

// A handler serves GetOrder and CancelOrder. Its errors are gRPC statuses.
type handler func(context.Context, *shoppb.GetOrderRequest) (proto.Message, error)

var served = []string{"GetOrder", "CancelOrder"}

// A connection leads to a real server on loopback.
type connection struct {
	invoke      protobuf.Invoker
	intercepted atomic.Int32 // calls that the client's interceptor saw
	stopServer  func()
	isStopped   atomic.Bool
}

func (c *connection) stop() {
	c.isStopped.Store(true)
	c.stopServer()
}

// dial fails once the server has stopped, since its port may then be another program's.
func (c *connection) dial(ctx context.Context, address string) (net.Conn, error) {
	if c.isStopped.Load() {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New(address + " refused the connection")}
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (c *connection) httpClient() *http.Client {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) { return c.dial(ctx, address) }
	return &http.Client{Transport: &http.Transport{DialContext: dial}}
}

var transports = map[string]func(*testing.T, handler) *connection{
	"gRPC":       serveGRPC,
	"Connect":    serveConnect,
	"Connect v2": serveConnect2,
}

// startGRPC returns the server and its address.
func startGRPC(handle handler) (*grpc.Server, string, error) {
	service := grpc.ServiceDesc{ServiceName: "shop.v1.Orders"}
	for _, name := range served {
		service.Methods = append(service.Methods, grpc.MethodDesc{
			MethodName: name,
			Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
				var request shoppb.GetOrderRequest
				if err := decode(&request); err != nil {
					return nil, err
				}
				return handle(ctx, &request)
			},
		})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	server := grpc.NewServer()
	server.RegisterService(&service, nil)
	go func() { _ = server.Serve(listener) }()
	return server, listener.Addr().String(), nil
}

func serveGRPC(t *testing.T, handle handler) *connection {
	server, address, err := startGRPC(handle)
	require.NoError(t, err)
	t.Cleanup(server.Stop)

	c := &connection{stopServer: server.Stop}
	count := func(ctx context.Context, method string, request, reply any, cc *grpc.ClientConn, next grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		if _, ok := request.(*shoppb.GetOrderRequest); ok {
			c.intercepted.Add(1)
		}
		return next(ctx, method, request, reply, cc, opts...)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(c.dial), grpc.WithUnaryInterceptor(count))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	c.invoke = grpctool.Invoker(conn)
	return c
}

// anyMessage lets one Connect handler return messages of several types.
type anyMessage struct{ proto.Message }

func serveConnect(t *testing.T, handle handler) *connection {
	serve := func(ctx context.Context, request *shoppb.GetOrderRequest) (*anyMessage, error) {
		response, err := handle(ctx, request)
		if err == nil {
			return &anyMessage{response}, nil
		}
		s := status.Convert(err)
		failure := connect.NewError(connect.Code(s.Code()), errors.New(s.Message()))
		for _, detail := range s.Proto().GetDetails() {
			packed, _ := connect.NewErrorDetail(detail)
			failure.AddDetail(packed)
		}
		return nil, failure
	}
	mux := http.NewServeMux()
	for _, name := range served {
		mux.Handle("/shop.v1.Orders/"+name, connect.NewUnaryHandlerSimple("/shop.v1.Orders/"+name, serve))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	c := &connection{stopServer: server.Close}
	count := func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			if _, ok := request.Any().(proto.Message).ProtoReflect().Interface().(*shoppb.GetOrderRequest); ok {
				c.intercepted.Add(1)
			}
			return next(ctx, request)
		}
	}
	c.invoke = connecttool.Invoker(c.httpClient(), server.URL+"/", connect.WithInterceptors(connect.UnaryInterceptorFunc(count)))
	return c
}

func serveConnect2(t *testing.T, handle handler) *connection {
	serve := func(ctx context.Context, _ connect2.Spec, stream connect2.ServerStream) error {
		var request shoppb.GetOrderRequest
		if err := stream.Receive(&request); err != nil {
			return err
		}
		response, err := handle(ctx, &request)
		if err == nil {
			return stream.Send(response)
		}
		s := status.Convert(err)
		failure := connect2.NewError(connect2.Code(s.Code()), s.Message())
		for _, detail := range s.Proto().GetDetails() {
			failure = failure.WithDetail(&connect2.ErrorDetail{Type: string(detail.MessageName()), Value: detail.GetValue()})
		}
		return failure
	}
	methods := connect2.NewServer()
	for _, name := range served {
		spec := connect2.Spec{StreamType: connect2.StreamTypeUnary, Procedure: "/shop.v1.Orders/" + name}
		methods.Register(connect2.Method{Spec: spec, Handler: serve})
	}
	mux := http.NewServeMux()
	connecthttp.Mount(mux, methods)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	c := &connection{stopServer: server.Close}
	count := func(next connect2.ClientFunc) connect2.ClientFunc {
		return func(ctx context.Context, spec connect2.Spec) (connect2.ClientStream, error) {
			c.intercepted.Add(1)
			return next(ctx, spec)
		}
	}
	c.invoke = connect2tool.Invoker(connect2.NewClient(connecthttp.NewTransport(c.httpClient(), server.URL), count))
	return c
}
