package connect2tool_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/connect2tool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

func ExampleInvoker() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"code":"not_found","message":"there is no such order"}`)
	}))
	defer server.Close()

	client := connect.NewClient(connecthttp.NewTransport(server.Client(), server.URL))
	invoke := connect2tool.Invoker(client)
	orders := shoppb.File_shop_v1_shop_proto.Services().ByName("Orders")
	tools := protobuf.Service(orders, invoke, toolbelt.Method{Method: "GetOrder", Description: "Get one order."})
	fmt.Println(tools[0].Call(context.Background(), `{"orderId":7}`).Text)
	// Output: Not found: there is no such order
}
