package temporal_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
)

type RefundArgs struct {
	Order string `json:"order" validate:"required"`
}

func refund(ctx context.Context, in RefundArgs) (string, error) {
	return "refunded " + in.Order + " for " + toolbelt.Caller(ctx), nil
}

func newTools() (*temporal.Tools, error) {
	reg := toolbelt.NewRegistry(toolbelt.Approver(temporal.Approver))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())); err != nil {
		return nil, err
	}
	return temporal.New(reg, temporal.Options{})
}

type Agent struct{ tools *temporal.Tools }

// Turn is a workflow that answers a model's calls.
func (a Agent) Turn(ctx workflow.Context, user string, calls []toolbelt.Call) ([]toolbelt.Result, error) {
	session, err := a.tools.Start(ctx)
	if err != nil {
		return nil, err
	}
	results := session.CallAll(temporal.WithCaller(ctx, user), calls)
	return results, ctx.Err()
}

// A refund waits three hours for its approval, in Temporal's test suite.
func Example() {
	tools, err := newTools()
	if err != nil {
		log.Fatal(err)
	}
	env := newTestEnvironment()
	if err := tools.Register(env); err != nil {
		log.Fatal(err)
	}

	env.RegisterDelayedCallback(func() {
		var pending []toolbelt.Approval
		if value, err := env.QueryWorkflow(temporal.PendingQuery); err != nil || value.Get(&pending) != nil {
			log.Fatal("the query failed")
		}
		fmt.Println("approving", pending[0].Tool, string(pending[0].Args))
		env.UpdateWorkflow(temporal.DecideUpdate, "1", outcome(func(error) {}), temporal.Decision{ID: pending[0].ID, Approve: true})
	}, 3*time.Hour)
	env.ExecuteWorkflow(Agent{tools}.Turn, "user-7", []toolbelt.Call{{Name: "refund", Args: `{"order":"A-1"}`}})

	var results []toolbelt.Result
	if err := env.GetWorkflowResult(&results); err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Text)
	// Output:
	// approving refund {"order":"A-1"}
	// refunded A-1 for user-7
}

func ExampleNew() {
	reg := toolbelt.NewRegistry(toolbelt.Approver(temporal.Approver))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())); err != nil {
		log.Fatal(err)
	}
	tools, err := temporal.New(reg, temporal.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	w := worker.New(c, "agents", worker.Options{})
	if err := tools.Register(w); err != nil {
		log.Fatal(err)
	}
	w.RegisterWorkflow(Agent{tools}.Turn)
	if err := w.Run(worker.InterruptCh()); err != nil {
		log.Print(err)
	}
}

func ExampleDecide() {
	c, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	ctx, workflowID := context.Background(), "conversation-42"

	pending, err := temporal.Pending(ctx, c, workflowID)
	if err != nil || len(pending) == 0 {
		return
	}
	err = temporal.Decide(ctx, c, workflowID, temporal.Decision{ID: pending[0].ID, Reason: "It was refunded last week."})
	if err != nil {
		log.Print(err)
	}
}
