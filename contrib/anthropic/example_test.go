package anthropic_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	tbanthropic "github.com/toolbelt/toolbelt/contrib/anthropic"
)

func ExampleNewRunner() {
	ctx, reg := context.Background(), toolbelt.NewRegistry()
	double := func(_ context.Context, n int64) (int64, error) { return 2 * n, nil }
	if err := reg.Add(toolbelt.Func("double", "Double a number.", double, toolbelt.Arg("n", ""))); err != nil {
		log.Fatal(err)
	}
	model := &scripted{name: "double", args: []string{`{"n":9007199254740993}`}}
	client, params := model.client(), question()

	runner, err := tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunner, params)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := runner.RunToCompletion(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content[0].Text)
	// Output: 18014398509481986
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
	client := (&scripted{name: "refund", args: []string{`{"order":"A-1"}`}}).client()
	params := question()

	runner, err := tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunner, params)
	if err != nil {
		log.Fatal(err)
	}
	_, err = runner.RunToCompletion(ctx)
	paused, isPaused := errors.AsType[*adapt.Paused](err)
	if !isPaused {
		log.Fatal(err)
	}

	// Later, or in another process that has the registry's store:
	decide := func(a toolbelt.Approval) toolbelt.Decision {
		fmt.Println("approving", a.Tool, string(a.Args))
		return toolbelt.Approve()
	}
	results := reg.ResumeAll(ctx, paused.Calls, paused.Results, decide)
	params.Messages, err = tbanthropic.Continue(runner.Messages(), results...)
	if err != nil {
		log.Fatal(err)
	}
	runner, err = tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunner, params)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := runner.RunToCompletion(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content[0].Text)
	// Output:
	// approving refund {"order":"A-1"}
	// refunded A-1
}
