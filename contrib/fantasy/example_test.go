package fantasy_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"charm.land/fantasy"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	tbfantasy "github.com/toolbelt/toolbelt/contrib/fantasy"
)

func ExampleNew() {
	ctx, reg := context.Background(), toolbelt.NewRegistry()
	double := func(_ context.Context, n int) (int, error) { return 2 * n, nil }
	if err := reg.Add(toolbelt.Func("double", "Double a number.", double, toolbelt.Arg("n", ""))); err != nil {
		log.Fatal(err)
	}
	model := &scripted{name: "double", args: []string{`{'n': '21'}`}}

	tools, err := tbfantasy.New(reg)
	if err != nil {
		log.Fatal(err)
	}
	agent := tools.Agent(model, fantasy.WithSystemPrompt("Be brief."))
	result, err := agent.Generate(ctx, fantasy.AgentCall{Prompt: "What is twice 21?"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Response.Content.Text())
	// Output: 42
}

func ExampleToolset_Model() {
	reg := toolbelt.NewRegistry()
	double := func(_ context.Context, n int) (int, error) { return 2 * n, nil }
	if err := reg.Add(toolbelt.Func("double", "Double a number.", double, toolbelt.Arg("n", ""))); err != nil {
		log.Fatal(err)
	}
	tools, err := tbfantasy.New(reg)
	if err != nil {
		log.Fatal(err)
	}

	usual := &scripted{name: "double", args: []string{`{"n":1}`}}
	stronger := &scripted{name: "double", args: []string{`{"n":21}`}}
	swap := func(ctx context.Context, _ fantasy.PrepareStepFunctionOptions) (context.Context, fantasy.PrepareStepResult, error) {
		return ctx, fantasy.PrepareStepResult{Model: tools.Model(stronger)}, nil
	}
	result, err := tools.Agent(usual).Generate(context.Background(), fantasy.AgentCall{Prompt: "What is twice 21?", PrepareStep: swap})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Response.Content.Text())
	// Output: 42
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

func ExampleContinue() {
	ctx := context.Background()
	reg := refunds()
	tools, err := tbfantasy.New(reg)
	if err != nil {
		log.Fatal(err)
	}
	agent := tools.Agent(&scripted{name: "refund", args: []string{`{"order":"A-1"}`}})

	messages := []fantasy.Message{fantasy.NewUserMessage("Please refund order A-1.")}
	result, err := agent.Generate(ctx, fantasy.AgentCall{Messages: messages})
	paused, isPaused := errors.AsType[*adapt.Paused](err)
	if !isPaused {
		log.Fatal(err)
	}
	for _, step := range result.Steps {
		messages = append(messages, step.Messages...)
	}

	// Later, or in another process that has the registry's store:
	decide := func(a toolbelt.Approval) toolbelt.Decision {
		fmt.Println("approving", a.Tool, string(a.Args))
		return toolbelt.Approve()
	}
	results := reg.ResumeAll(ctx, paused.Calls, paused.Results, decide)
	messages, err = tbfantasy.Continue(messages, results...)
	if err != nil {
		log.Fatal(err)
	}
	result, err = agent.Generate(ctx, fantasy.AgentCall{Messages: messages})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Response.Content.Text())
	// Output:
	// approving refund {"order":"A-1"}
	// refunded A-1
}

func ExampleImport() {
	type Trip struct {
		Days int `json:"days"`
	}
	theirs := fantasy.NewAgentTool("forecast", "Get the weather.", func(_ context.Context, in Trip, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		return fantasy.NewTextResponse(fmt.Sprint(in.Days, " days of rain")), nil
	})

	reg := toolbelt.NewRegistry()
	err := reg.Add(tbfantasy.Import(theirs, toolbelt.ReadOnly()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Call(context.Background(), toolbelt.Call{Name: "forecast", Args: `{"days":"3"}`}).Text)
	// Output: 3 days of rain
}
