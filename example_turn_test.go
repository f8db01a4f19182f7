package toolbelt_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/toolbelt/toolbelt"
)

func ExampleRegistry_CallAll() {
	charge := func(context.Context, struct{}) (string, error) { return "", toolbelt.Errorf("The card was declined.") }
	ship := func(context.Context, struct{}) (string, error) { return "shipped", nil }
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("charge", "Charge the card.", charge), toolbelt.Func("ship", "Ship the order.", ship))
	if err != nil {
		log.Fatal(err)
	}

	results := reg.CallAll(ctx, []toolbelt.Call{{Name: "charge", Args: "{}"}, {Name: "ship", Args: "{}"}})
	for _, res := range results {
		fmt.Printf("%s: %s\n", res.Status, res.Text)
	}
	// Output:
	// failed: The card was declined.
	// skipped: ship did not run, because the earlier call to charge did not succeed. Call it again if it should run all the same.
}

func ExampleTurn() {
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}

	var turn toolbelt.Turn // a new one for each reply of the model
	fmt.Println(turn.Call(ctx, reg, toolbelt.Call{Name: "refund", Args: `{"amount":0}`}).Status)
	fmt.Println(turn.Call(ctx, reg, toolbelt.Call{Name: "refund", Args: `{"amount":5}`}).Status)
	// Output:
	// invalid
	// skipped
}

func ExampleRegistry_ResumeAll() {
	notify := func(context.Context, struct{}) (string, error) { return "told the customer", nil }
	reg := toolbelt.NewRegistry(toolbelt.Approver(park))
	err := reg.Add(
		toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive()),
		toolbelt.Func("notify", "Write to the customer.", notify),
	)
	if err != nil {
		log.Fatal(err)
	}
	calls := []toolbelt.Call{{Name: "refund", Args: `{"amount":80}`}, {Name: "notify", Args: "{}"}}

	results := reg.CallAll(toolbelt.WithCaller(ctx, "ann"), calls)
	waiting := results[0].Parked // not nil, so keep calls and results as JSON
	fmt.Println(waiting.Tool, string(waiting.Args))

	// Later, when a person has agreed:
	approve := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
	results = reg.ResumeAll(toolbelt.WithCaller(ctx, waiting.Caller), calls, results, approve)

	for _, res := range results {
		fmt.Println(res.Text)
	}
	// Output:
	// refund {"amount":80}
	// refunded 80
	// told the customer
}

func ExampleBackground() {
	finish := make(chan struct{})
	export := func(context.Context, struct{}) (string, error) {
		<-finish
		return "exported", nil
	}
	const patience = 20 * time.Millisecond
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("export", "Export the data.", export,
		toolbelt.Background(patience), toolbelt.Timeout(time.Hour)))
	if err != nil {
		log.Fatal(err)
	}

	res := reg.Call(ctx, toolbelt.Call{Name: "export", Args: "{}"})
	fmt.Println("a job:", res.Job != "")

	close(finish)
	for res.Job != "" {
		res = reg.Call(ctx, toolbelt.Call{Name: "wait_for_job", Args: `{"id":"` + res.Job + `"}`})
	}
	fmt.Println(res.Text)
	// Output:
	// a job: true
	// exported
}

func ExampleAnswer() {
	type Triage struct {
		Team   string `json:"team" validate:"oneof=billing support"`
		Urgent bool   `json:"urgent"`
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.Answer[Triage]("triage", "Sort the ticket.")); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(ctx, toolbelt.Call{Name: "triage", Args: `{"team":"billing","urgent":true}`})
	if res.Final {
		fmt.Println(res.Value.(Triage).Team) // billing
	}
	// Output: billing
}

func ExampleIndependentCalls() {
	reg := toolbelt.NewRegistry(toolbelt.IndependentCalls())
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}

	results := reg.CallAll(ctx, []toolbelt.Call{{Name: "refund", Args: `{"amount":0}`}, {Name: "refund", Args: `{"amount":20}`}})
	fmt.Println(results[0].Status, results[1].Status) // without the option, the second is skipped
	// Output: invalid ok
}

func ExampleRegistry_Drain() {
	finish := make(chan struct{})
	export := func(context.Context, struct{}) (string, error) {
		<-finish
		return "exported", nil
	}
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("export", "Export the data.", export, toolbelt.Background(20*time.Millisecond)))
	if err != nil {
		log.Fatal(err)
	}
	job := reg.Call(ctx, toolbelt.Call{Name: "export", Args: "{}"}).Job
	close(finish)

	if err := reg.Drain(ctx); err != nil { // at shutdown
		log.Fatal(err)
	}
	state, err := reg.JobState(ctx, job)
	fmt.Println(state.Result.Text, err)
	// Output: exported <nil>
}
