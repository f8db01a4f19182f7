package grpctool_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/grpctool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

func ExampleInvoker() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		return status.Error(codes.NotFound, "there is no such order")
	}))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	invoke := grpctool.Invoker(conn)
	orders := shoppb.File_shop_v1_shop_proto.Services().ByName("Orders")
	tools := protobuf.Service(orders, invoke, toolbelt.Method{Method: "GetOrder", Description: "Get one order."})
	fmt.Println(tools[0].Call(context.Background(), `{"orderId":7}`).Text)
	// Output: Not found: there is no such order
}
