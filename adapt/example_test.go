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
