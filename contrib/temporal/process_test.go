package temporal_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
)

// TestMain turns the test binary into a worker when a test starts it as one.
func TestMain(m *testing.M) {
	if queue := os.Getenv("WORKER_QUEUE"); queue != "" {
		log.Fatal(work(queue, os.Getenv("WORKER_NAME"), os.Getenv("WORKER_LEDGER")))
	}
	m.Run()
}

// work serves tools that note each run in the ledger. In the first worker they never return.
func work(queue, name, ledgerPath string) error {
	ledger, err := os.OpenFile(ledgerPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	note := func(ctx context.Context) (any, error) {
		_, err := fmt.Fprintln(ledger, name, toolbelt.Caller(ctx))
		if name == "first" {
			<-ctx.Done()
		}
		return name, err
	}
	reg := toolbelt.NewRegistry(toolbelt.Approver(temporal.Approver))
	addErr := reg.Add(tool("wipe", note, toolbelt.Destructive()), tool("write", note), tool("read", note, toolbelt.ReadOnly()))
	tools, newErr := temporal.New(reg, temporal.Options{HeartbeatTimeout: 8 * time.Second})
	c, dialErr := client.Dial(clientOptions)
	if err := errors.Join(addErr, newErr, dialErr); err != nil {
		return err
	}
	w := worker.New(c, queue, workerOptions)
	if err := tools.Register(w); err != nil {
		return err
	}
	w.RegisterWorkflow(Agent{tools}.Turn)
	return w.Run(nil)
}

func TestKilledWorker(t *testing.T) {
	t.Parallel()
	c := dial(t)
	var cases sync.WaitGroup // they mostly wait, so all go side by side
	defer cases.Wait()
	for name, want := range map[string]struct{ tool, status, ledger string }{
		"a parked call survives":  {"wipe", "ok", "second user-7\n"},
		"a write is not repeated": {"write", "interrupted", "first user-7\n"},
		"a read is tried again":   {"read", "ok", "first user-7\nsecond user-7\n"},
	} {
		test := func(t *testing.T) {
			id, path := rand.Text(), filepath.Join(t.TempDir(), "ledger")
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			ledger := func() string {
				text, _ := os.ReadFile(path)
				return string(text)
			}
			start := func(name string) *exec.Cmd {
				cmd := exec.CommandContext(ctx, os.Args[0])
				cmd.Env, cmd.Stderr = append(os.Environ(), "WORKER_QUEUE="+id, "WORKER_NAME="+name, "WORKER_LEDGER="+path), t.Output()
				require.NoError(t, cmd.Start())
				t.Cleanup(func() { _ = cmd.Wait() })
				return cmd
			}
			first := start("first")
			run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: id}, "Turn", "user-7", calls(want.tool))
			require.NoError(t, err)
			var pending []toolbelt.Approval
			require.Eventually(t, func() bool {
				pending, _ = temporal.Pending(ctx, c, id)
				return len(pending) > 0 || ledger() != ""
			}, 3*time.Minute, 50*time.Millisecond)

			require.NoError(t, first.Process.Kill())
			require.ErrorContains(t, first.Wait(), "killed")
			start("second")
			for _, a := range pending {
				require.NoError(t, temporal.Decide(ctx, c, id, approve(a)[0]))
			}
			var results []toolbelt.Result
			require.NoError(t, run.Get(ctx, &results))
			assert.Equal(t, want.status, statuses(results))
			assert.Equal(t, want.ledger, ledger())
		}
		cases.Go(func() { t.Run(name, test) })
	}
}
