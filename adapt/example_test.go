package adapt_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

func shouting() *toolbelt.Registry {
	reg := toolbelt.NewRegistry()
	shout := func(_ context.Context, text string) (string, error) { return strings.ToUpper(text), nil }
	if err := reg.Add(toolbelt.Func("shout", "Write text in capitals.", shout, toolbelt.Arg("text", ""))); err != nil {
		log.Fatal(err)
	}
	return reg
}

func ExampleLangChain() {
	ctx := context.Background()
	reg := shouting()

	// Tool has the methods of langchaingo's tools.Tool.
	type Tool interface {
		Name() string
		Description() string
		Call(ctx context.Context, input string) (string, error)
	}
	var list []Tool // with langchaingo, a []tools.Tool
	for _, tool := range adapt.LangChain(reg) {
		list = append(list, tool)
	}

	text, _ := list[0].Call(ctx, `{"text":"hello"}`)
	fmt.Println(list[0].Name(), text)
	// Output: shout HELLO
}

func ExampleWithKeys() {
	reg := toolbelt.NewRegistry()
	ship := func(_ context.Context, order string) (string, error) {
		fmt.Println("shipping", order)
		return "shipped", nil
	}
	if err := reg.Add(toolbelt.Func("ship", "Ship an order.", ship, toolbelt.Arg("order", ""))); err != nil {
		log.Fatal(err)
	}

	ctx := adapt.WithKeys(context.Background(), func(_ context.Context, c toolbelt.Call) string {
		return "ticket-42/" + c.Name // this run makes each kind of write once
	})
	for range 2 { // the run is started again
		text, _ := adapt.LangChain(reg)[0].Call(ctx, `{"order":"A-1"}`)
		fmt.Println(text)
	}
	// Output:
	// shipping A-1
	// shipped
	// shipped
}

func ExampleAgentFramework() {
	ctx := context.Background()
	reg := shouting()
	for _, tool := range adapt.AgentFramework(reg) { // each is a tool.FuncTool
		text, _ := tool.Call(ctx, `{"text":"hello"}`)
		fmt.Println(tool.Name(), text)
	}
	// Output: shout HELLO
}

// refunds returns a registry whose one tool is parked for approval.
func refunds() *toolbelt.Registry {
	park := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }
	refund := func(_ context.Context, order string) (string, error) { return "refunded " + order, nil }
	reg := toolbelt.NewRegistry(toolbelt.Approver(park))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Arg("order", ""), toolbelt.Destructive())); err != nil {
		log.Fatal(err)
	}
	return reg
}

func ExamplePaused() {
	ctx := context.Background()
	reg := refunds()

	// An agent of Fantasy's, or Anthropic's runner, stops with this error.
	calls := []toolbelt.Call{{ID: "call_1", Name: "refund", Args: `{"order":"A-1"}`}}
	paused := &adapt.Paused{Calls: calls, Results: reg.CallAll(ctx, calls)}
	fmt.Println(paused)

	approve := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
	results := reg.ResumeAll(ctx, paused.Calls, paused.Results, approve)
	fmt.Println(results[0].Text)
	// Output:
	// the agent is paused: refund is waiting for approval
	// refunded A-1
}

func ExampleWithoutPause() {
	ctx := adapt.WithoutPause(context.Background()) // run the agent under this

	res := refunds().Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`})
	fmt.Println(res.Status, "stops the agent:", adapt.Pauses(ctx, res))
	// Output: needs_approval stops the agent: false
}
