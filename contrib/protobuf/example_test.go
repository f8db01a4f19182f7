package protobuf_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/connecttool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/grpctool"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/prototest"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

func ExampleFunc() {
	ctx := context.Background()
	getOrder := func(ctx context.Context, in *shoppb.GetOrderRequest) (*shoppb.Order, error) {
		return nil, status.Errorf(codes.NotFound, "there is no order %d", in.GetOrderId())
	}
	tool := protobuf.Func("get_order", "Get one order.", getOrder, toolbelt.ReadOnly())

	fmt.Println(tool.Call(ctx, `{"order_id":"9007199254740993"}`).Text)
	// Output: Not found: there is no order 9007199254740993
}

func ExampleResult() {
	getCard := func(ctx context.Context, in *shoppb.GetOrderRequest) (*shoppb.Card, error) {
		return shoppb.Card_builder{Holder: "Ada", Number: "4111111111111111"}.Build(), nil // the number is debug_redact
	}
	res := protobuf.Func("get_card", "Get an order's card.", getCard).Call(context.Background(), `{"orderId":7}`)

	card := res.Value.(protobuf.Result).Message().(*shoppb.Card)
	fmt.Println("The model reads", res.Text)
	fmt.Println("The host has", card.GetNumber())
	// Output:
	// The model reads {"holder":"Ada"}
	// The host has 4111111111111111
}

func ExampleLoadService() {
	set := descriptorSet() // as from: buf build -o shop.binpb
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	orders, err := protobuf.LoadService(set, "shop.v1.Orders")
	if err != nil {
		log.Fatal(err)
	}
	invoke := connecttool.Invoker(server.Client(), server.URL)
	tools := protobuf.Service(orders, invoke, toolbelt.Method{Method: "GetOrder"})

	spec := tools[0].Spec()
	fmt.Println(spec.Name, spec.ReadOnly, spec.Description)
	// Output: get_order true Returns one order, with its lines.
}

// descriptorSet compiles shop.proto with its comments.
func descriptorSet() []byte {
	source, err := os.ReadFile("internal/shoppb/shop.proto")
	if err != nil {
		log.Fatal(err)
	}
	set, err := prototest.Compile("shop.proto", string(source))
	if err != nil {
		log.Fatal(err)
	}
	encoded, err := proto.Marshal(set)
	if err != nil {
		log.Fatal(err)
	}
	return encoded
}

func ExampleService() {
	server, address, err := startGRPC(shipped)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	orders := shoppb.File_shop_v1_shop_proto.Services().ByName("Orders")
	tools := protobuf.Service(orders, grpctool.Invoker(conn),
		toolbelt.Method{Method: "GetOrder", Description: "Get one order."},
		toolbelt.Method{Method: "CancelOrder", Description: "Cancel an order.", Options: []toolbelt.Option{toolbelt.Destructive()}})

	reg := toolbelt.NewRegistry()
	if err := reg.Add(tools...); err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Call(context.Background(), toolbelt.Call{Name: "get_order", Args: `{"orderId":7}`}).Text)
	// Output: {"orderId":"7","customerEmail":"","status":"STATUS_SHIPPED","lines":[],"labels":{},"attachments":[]}
}
