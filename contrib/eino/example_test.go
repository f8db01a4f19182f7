package eino_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/eino"
)

func ExampleConfig() {
	ctx, reg := context.Background(), toolbelt.NewRegistry()
	double := func(_ context.Context, n int) (int, error) { return 2 * n, nil }
	if err := reg.Add(toolbelt.Func("double", "Double a number.", double, toolbelt.Arg("n", ""))); err != nil {
		log.Fatal(err)
	}
	model := &scripted{name: "double", args: `{"n":"21"}`}

	tools, err := eino.Config(reg)
	if err != nil {
		log.Fatal(err)
	}
	agent, err := react.NewAgent(ctx, &react.AgentConfig{ToolCallingModel: model, ToolsConfig: tools})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := agent.Generate(ctx, []*schema.Message{schema.UserMessage("What is twice 21?")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content)
	// Output: 42
}

func ExampleMultimodalConfig() {
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	chart := func(context.Context, struct{}) (toolbelt.Output, error) {
		return toolbelt.Output{Value: "Sales by month", Media: []toolbelt.Media{{MIMEType: "image/png", Data: []byte("...")}}}, nil
	}
	if err := reg.Add(toolbelt.Func("chart", "Draw the sales.", chart, toolbelt.ReadOnly())); err != nil {
		log.Fatal(err)
	}
	tools, err := eino.MultimodalConfig(reg)
	if err != nil {
		log.Fatal(err)
	}
	node, err := compose.NewToolNode(ctx, &tools)
	if err != nil {
		log.Fatal(err)
	}

	call := schema.ToolCall{ID: "call_1", Function: schema.FunctionCall{Name: "chart", Arguments: `{}`}}
	results, err := node.Invoke(ctx, schema.AssistantMessage("", []schema.ToolCall{call}))
	if err != nil {
		log.Fatal(err)
	}
	parts := results[0].UserInputMultiContent
	fmt.Println(parts[0].Text, parts[1].Image.MIMEType)
	// Output: Sales by month image/png
}

func ExampleImport() {
	ctx := context.Background()
	type Trip struct {
		Days int `json:"days"`
	}
	theirs, err := utils.InferTool("forecast", "Get the weather.", func(_ context.Context, in Trip) (string, error) {
		return fmt.Sprint(in.Days, " days of rain"), nil
	})
	if err != nil {
		log.Fatal(err)
	}

	reg := toolbelt.NewRegistry()
	err = reg.Add(eino.Import(ctx, theirs, toolbelt.ReadOnly()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "forecast", Args: `{"days":"3"}`}).Text)
	// Output: 3 days of rain
}

func ExampleWithReply() {
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	ship := func(_ context.Context, order string) (string, error) { return "shipped " + order, nil }
	err := reg.Add(toolbelt.Func("ship", "Ship an order.", ship, toolbelt.Arg("order", "")))
	if err != nil {
		log.Fatal(err)
	}
	tools, err := eino.Config(reg)
	if err != nil {
		log.Fatal(err)
	}
	node, err := compose.NewToolNode(ctx, &tools)
	if err != nil {
		log.Fatal(err)
	}

	call := schema.ToolCall{ID: "call_1", Function: schema.FunctionCall{Name: "ship", Arguments: `{"order":"A-1"}`}}
	reply := schema.AssistantMessage("", []schema.ToolCall{call})
	results, err := node.Invoke(eino.WithReply(ctx, reply), reply)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Content)
	// Output: shipped A-1
}
