package temporal_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// plainTurn is the peer: a workflow with one ordinary activity for each call.
func plainTurn(ctx workflow.Context, _ string, calls []toolbelt.Call) (results []toolbelt.Result, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for _, c := range calls {
		var reply workload.Reply
		if err := workflow.ExecuteActivity(ctx, c.Name, json.RawMessage(c.Args)).Get(ctx, &reply); err != nil {
			return nil, err
		}
		results = append(results, toolbelt.Result{Text: reply.Note})
	}
	return results, nil
}

// BenchmarkWorkflow times whole workflows on a real server.
func BenchmarkWorkflow(b *testing.B) {
	c := dial(b)
	queue := rand.Text()
	agent := Agent{toolsOf(b, registry(b,
		toolbelt.Func("search", "Searches.", workload.Handle[workload.Small]),
		toolbelt.Func("import", "Imports.", workload.Handle[workload.Large]),
	), temporal.Options{})}
	w := worker.New(c, queue, worker.Options{})
	require.NoError(b, agent.tools.Register(w))
	w.RegisterActivityWithOptions(workload.Handle[workload.Small], activity.RegisterOptions{Name: "search"})
	w.RegisterActivityWithOptions(workload.Handle[workload.Large], activity.RegisterOptions{Name: "import"})
	w.RegisterWorkflowWithOptions(agent.Turn, workflow.RegisterOptions{Name: "adapter"})
	w.RegisterWorkflowWithOptions(plainTurn, workflow.RegisterOptions{Name: "peer"})
	require.NoError(b, w.Start())
	defer w.Stop()

	small := []toolbelt.Call{{Name: "search", Args: workload.All()[0].Args}}
	large := []toolbelt.Call{{Name: "import", Args: workload.Batch(700)}}
	for _, turn := range [][]toolbelt.Call{small, slices.Repeat(small, 20), large} {
		for _, kind := range []string{"adapter", "peer"} {
			b.Run(fmt.Sprint(len(turn), "x", turn[0].Name, "/", kind), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					started, err := c.ExecuteWorkflow(b.Context(), client.StartWorkflowOptions{TaskQueue: queue}, kind, "", turn)
					require.NoError(b, err)
					var results []toolbelt.Result
					require.NoError(b, started.Get(b.Context(), &results))
					require.Contains(b, results[len(turn)-1].Text, "stored")
				}
			})
		}
	}
}
