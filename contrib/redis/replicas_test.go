package redis_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
)

// TestMain turns the test binary into a replica when a test starts it as one.
func TestMain(m *testing.M) {
	if address := os.Getenv("REPLICA_REDIS"); address != "" {
		serveOrders(address, os.Getenv("REPLICA_PREFIX"))
		return
	}
	m.Run()
}

// An order has a replica make a call, or approve one, several times at once.
type order struct {
	Call    toolbelt.Call
	Approve *toolbelt.Approval
	Times   int
}

type report struct {
	Results []toolbelt.Result
	Runs    int64 // of any tool, during the order
}

func serveOrders(address, prefix string) {
	var runs atomic.Int64
	tool := func(name string, options ...toolbelt.Option) *toolbelt.Callable {
		return toolbelt.Func(name, "", func(context.Context, RefundArgs) (string, error) {
			return fmt.Sprintf("run %d of process %d", runs.Add(1), os.Getpid()), nil
		}, options...)
	}
	store := toolredis.NewStore(redis.NewClient(&redis.Options{Addr: address, DialerRetries: 1}), prefix)
	reg := toolbelt.NewRegistry(quiet, toolbelt.UseStore(store), toolbelt.Approver(park))
	if err := reg.Add(
		tool("refund", toolbelt.Destructive()),
		tool("send"),
		tool("rated", toolbelt.RateLimit(5, time.Hour, toolbelt.Shared)),
		tool("counted", toolbelt.MaxUses(5, toolbelt.Shared)),
		tool("cached", toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared)),
	); err != nil {
		log.Fatal(err)
	}
	ctx := toolbelt.WithRun(toolbelt.WithCaller(context.Background(), "user-7"), "run-1")
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if orders.Decode(&o) != nil {
			return
		}
		before, results := runs.Load(), make([]toolbelt.Result, o.Times)
		var group sync.WaitGroup
		for i := range results {
			group.Go(func() {
				if o.Approve != nil {
					results[i] = reg.Resume(ctx, *o.Approve, toolbelt.Approve())
				} else {
					results[i] = reg.Call(ctx, o.Call)
				}
			})
		}
		group.Wait()
		_ = json.NewEncoder(os.Stdout).Encode(report{results, runs.Load() - before})
	}
}

type replica struct {
	orders  io.Writer
	reports *json.Decoder
}

func startReplicas(t *testing.T, address string) (a, b replica) {
	prefix := newPrefix()
	start := func() replica {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), "REPLICA_REDIS="+address, "REPLICA_PREFIX="+prefix), t.Output()
		in, err := cmd.StdinPipe()
		require.NoError(t, err)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		r := replica{in, json.NewDecoder(out)}
		give(t, order{}, r) // wait until it is up
		return r
	}
	return start(), start()
}

// give has all the replicas carry out an order at once, and sums their reports.
func give(t *testing.T, o order, replicas ...replica) (sum report) {
	for _, r := range replicas {
		require.NoError(t, json.NewEncoder(r.orders).Encode(o))
	}
	for _, r := range replicas {
		var one report
		require.NoError(t, r.reports.Decode(&one))
		sum = report{append(sum.Results, one.Results...), sum.Runs + one.Runs}
	}
	return sum
}

func (r report) statuses() map[string]int {
	counts := map[string]int{}
	for _, res := range r.Results {
		counts[res.Status.String()]++
	}
	return counts
}

func calls(times int, tool, key string) order {
	return order{Call: toolbelt.Call{Name: tool, Args: `{"order":"A-1"}`, IdempotencyKey: key}, Times: times}
}

func TestTwoProcesses(t *testing.T) {
	a, b := startReplicas(t, server(t))

	t.Run("an approval resumed on both at once runs once", func(t *testing.T) {
		for _, parked := range give(t, calls(10, "refund", ""), a, b).Results {
			require.NotNil(t, parked.Parked)
			got := give(t, order{Approve: parked.Parked, Times: 4}, a, b)
			assert.EqualValues(t, 1, got.Runs)
			assert.Equal(t, map[string]int{"ok": 1, "denied": 7}, got.statuses())
		}
	})
	t.Run("a limit holds across both", func(t *testing.T) {
		for _, tool := range []string{"rated", "counted"} {
			assert.EqualValues(t, 2, give(t, calls(1, tool, ""), a, b).Runs)
			got := give(t, calls(10, tool, ""), a, b)
			assert.EqualValues(t, 3, got.Runs)
			assert.Equal(t, map[string]int{"ok": 3, "limited": 17}, got.statuses())
		}
	})
	t.Run("an idempotency key runs once", func(t *testing.T) {
		got := give(t, calls(8, "send", "key-1"), a, b)
		assert.EqualValues(t, 1, got.Runs)
		for _, res := range got.Results {
			assert.Equal(t, got.Results[0].Text, res.Text)
		}
	})
	t.Run("the cache is shared", func(t *testing.T) {
		// The cache is passed over while the store is slow, or has not yet heard that a write has ended.
		var first, second report
		for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); {
			read := calls(1, "cached", "")
			read.Call.Args = `{"order":"` + rand.Text() + `"}`
			first = give(t, read, a)
			second = give(t, read, b)
			if second.Runs == 0 {
				break
			}
		}
		assert.Zero(t, second.Runs)
		assert.Equal(t, first.Results[0].Text, second.Results[0].Text)
	})
}

func TestTwoProcessesWhenRedisDies(t *testing.T) {
	t.Parallel()
	link := newLink(t, server(t))
	a, b := startReplicas(t, link.Addr().String())
	parked := give(t, calls(1, "refund", ""), a).Results[0].Parked
	require.NotNil(t, parked)
	require.EqualValues(t, 1, give(t, calls(1, "send", "key-1"), a).Runs)
	link.cut()

	closed := map[string]order{
		"resuming": {Approve: parked, Times: 1}, "parking": calls(1, "refund", ""),
		"a used key": calls(1, "send", "key-1"), "a new key": calls(1, "send", "key-2"),
		"a rate limit": calls(1, "rated", ""), "a limit on uses": calls(1, "counted", ""),
	}
	for _, name := range slices.Sorted(maps.Keys(closed)) {
		got := give(t, closed[name], a, b)
		assert.Zero(t, got.Runs, name)
		assert.Equal(t, map[string]int{"skipped": 2}, got.statuses(), name)
		assert.NotContains(t, got.Results[0].Text, "127.0.0.1", name)
	}
	for _, tool := range []string{"cached", "send"} {
		assert.Equal(t, map[string]int{"ok": 2}, give(t, calls(1, tool, ""), a, b).statuses(), tool)
	}
}
