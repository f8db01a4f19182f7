package toolbelt_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

func ExampleRegistry() {
	orders := Orders{status: map[int]string{7: "shipped"}}

	reg := toolbelt.NewRegistry(toolbelt.Timeout(10 * time.Second))
	err := reg.Add(
		toolbelt.New(orders),
		toolbelt.Func("find_book", "Say where a book is.", Library{}.FindBook, toolbelt.Timeout(time.Minute)),
	)
	if err != nil {
		log.Fatal(err)
	}

	for _, spec := range reg.Specs() {
		fmt.Println(spec.Name, spec.Timeout)
	}
	// Output:
	// order_status 10s
	// find_book 1m0s
}

func ExampleRegistry_Render() {
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	tools, err := reg.Render(provider.Anthropic) // the request's "tools" value
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(tools))
	// Output:
	// [{"name":"order_status","description":"Get the status of an order.","input_schema":{"type":"object","properties":{"id":{"type":"integer","minimum":1}},"required":["id"],"additionalProperties":false}}]
}

func ExampleRegistry_Only() {
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.New(Orders{}), toolbelt.Func("borrow_book", "Lend a book.", Library{}.BorrowBook))
	if err != nil {
		log.Fatal(err)
	}
	readers, err := reg.Only("order_status")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(readers.Call(ctx, toolbelt.Call{Name: "borrow_book", Args: "{}"}).Text)
	// Output: Unknown tool "borrow_book"; it did not run. The tools are order_status.
}

func ExampleVisibleIf() {
	reg := toolbelt.NewRegistry()
	isAdmin := func(ctx context.Context) bool { return toolbelt.Caller(ctx) == "admin" }
	err := reg.Add(toolbelt.New(Orders{}, toolbelt.VisibleIf(isAdmin)))
	if err != nil {
		log.Fatal(err)
	}

	for _, user := range []string{"admin", "guest"} {
		ctx := toolbelt.WithCaller(ctx, user)
		view := reg.For(ctx) // render this view for the user's requests
		fmt.Println(user, len(view.Specs()))
	}
	// Output:
	// admin 1
	// guest 0
}

func ExampleRegistry_Merge() {
	kit := toolbelt.NewRegistry()
	if err := kit.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Merge("shop_", kit); err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Specs()[0].Name)
	// Output: shop_order_status
}

func ExampleRegistry_Search() {
	reg := toolbelt.NewRegistry()
	err := reg.Add(
		toolbelt.New(Orders{}, toolbelt.Keywords("parcel", "delivery")),
		toolbelt.Func("find_book", "Say where a book is.", Library{}.FindBook),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Search("late parcels", 1)[0].Name)
	// Output: order_status
}

func ExampleRegistry_OnDemand() {
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	view, err := reg.OnDemand() // one for each conversation
	if err != nil {
		log.Fatal(err)
	}
	res := view.Call(ctx, toolbelt.Call{Name: "search_tools", Args: `{"query":"where are my orders"}`})
	fmt.Println(res.Text)
	// Output:
	// These tools are now loaded:
	// - order_status: Get the status of an order.
}

func ExampleRegistry_Watch() {
	reg := toolbelt.NewRegistry()
	stop := reg.Watch(func() { fmt.Println("tools:", len(reg.Specs())) })
	defer stop()

	if err := reg.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	if err := reg.Remove("order_status"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// tools: 1
	// tools: 0
}

func ExampleRankTools() {
	// A real ranking would compare embeddings of the query and of each description.
	rank := func(ctx context.Context, query string, tools []toolbelt.Spec) ([]string, error) {
		return []string{"order_status"}, nil
	}
	reg := toolbelt.NewRegistry(toolbelt.RankTools(rank))
	if err := reg.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	view, err := reg.OnDemand()
	if err != nil {
		log.Fatal(err)
	}

	res := view.Call(ctx, toolbelt.Call{Name: "search_tools", Args: `{"query":"wo ist mein Paket"}`})
	fmt.Println(res.Loaded[0].Name)
	// Output: order_status
}
