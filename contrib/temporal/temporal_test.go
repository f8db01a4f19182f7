package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func TestContract(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
		tools := toolsOf(t, reg, temporal.Options{})
		return func(_ context.Context, name, args string) (string, bool) {
			s := scene{tools: tools, calls: []toolbelt.Call{{Name: name, Args: args}}}
			res := s.play(t)[0]
			assert.Contains(t, s.recorded, "status")
			assert.NotContains(t, s.recorded, "hunter2", "a secret or private error is in the history")
			return res.Text, res.IsError()
		}
	}})
}

func sceneOf(t *testing.T, reg *toolbelt.Registry, names ...string) *scene {
	return &scene{tools: toolsOf(t, reg, temporal.Options{}), calls: calls(names...)}
}

func TestActivityComesFromTheSpec(t *testing.T) {
	t.Parallel()
	describe := func(ctx context.Context) (any, error) {
		info := activity.GetInfo(ctx)
		return fmt.Sprint(info.ActivityType.Name, " ", info.StartToCloseTimeout, " ", toolbelt.Caller(ctx)), nil
	}
	reg := registry(t,
		tool("Look up", describe, toolbelt.Timeout(5*time.Second)),
		tool("slow", describe, toolbelt.Timeout(time.Hour)),
		tool("mine", describe, toolbelt.VisibleIf(func(ctx context.Context) bool { return toolbelt.Caller(ctx) == "user-7" })))
	s := sceneOf(t, reg, "Look_up", "mine", "late", "functions.SLOW", "missing")
	require.NoError(t, reg.Add(tool("late", describe, toolbelt.Timeout(time.Second))))
	results := s.play(t)
	assert.Equal(t, "toolbelt.tool.Look up 1m5s user-7", results[0].Text)
	assert.Equal(t, "toolbelt.call 3m0s user-7", results[1].Text)
	assert.Equal(t, "toolbelt.call 1m1s user-7", results[2].Text)
	assert.Equal(t, "toolbelt.tool.slow 1h1m0s user-7", results[3].Text)
	assert.Len(t, results[3].Repairs, 1)
	assert.Equal(t, toolbelt.StatusUnknownTool, results[4].Status)
}

func TestRetriesComeFromTheEffect(t *testing.T) {
	t.Parallel()
	private := errors.New("dial db.internal")
	for name, c := range map[string]struct {
		effect   toolbelt.Option
		err      error
		failures int32
		runs     int32
		status   string
	}{
		"a read recovers":              {toolbelt.ReadOnly(), private, 1, 2, "ok"},
		"an idempotent write gives up": {toolbelt.Idempotent(), private, 9, 3, "internal"},
		"a write is tried once":        {toolbelt.Option{}, private, 1, 1, "internal"},
		"a write ignores a hint":       {toolbelt.Option{}, toolbelt.RetryAfter(private, time.Millisecond), 1, 1, "internal"},
		"a lost write is tried once":   {toolbelt.Option{}, toolbelt.ErrOutcomeUnknown, 1, 1, "interrupted"},
		"a public error is final":      {toolbelt.ReadOnly(), toolbelt.Errorf("no such order"), 1, 1, "failed"},
		"a short wait is sat out":      {toolbelt.ReadOnly(), toolbelt.RetryAfter(toolbelt.Errorf("busy"), time.Millisecond), 1, 2, "ok"},
		"a long wait is passed on":     {toolbelt.ReadOnly(), toolbelt.RetryAfter(private, time.Hour), 1, 1, "internal"},
		"a panic is final":             {toolbelt.ReadOnly(), nil, 1, 1, "internal"},
	} {
		t.Run(name, func(t *testing.T) {
			var runs atomic.Int32
			s := sceneOf(t, registry(t, tool("flaky", func(context.Context) (any, error) {
				if runs.Add(1) > c.failures {
					return "done", nil
				}
				if c.err == nil {
					panic(private)
				}
				return nil, c.err
			}, c.effect)), "functions.Flaky") // a respelled name has its tool's policy
			results := s.play(t)
			assert.Equal(t, c.status, statuses(results))
			assert.Equal(t, c.runs, runs.Load())
			assert.Equal(t, c.status == "internal" || c.status == "interrupted", results[0].Reference != "")
			assert.NotContains(t, s.recorded, "db.internal")
		})
	}
}

// A payload codec does not see the message of a failure.
func TestResultTextIsOnlyInPayloads(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, registry(t, tool("read", func(context.Context) (any, error) {
		return nil, toolbelt.RetryAfter(toolbelt.Errorf("the patient's file is locked"), time.Millisecond)
	}, toolbelt.ReadOnly())), "read")
	assert.Contains(t, s.play(t)[0].Text, "patient")
	assert.Contains(t, s.failures, "failed")
	assert.NotContains(t, s.failures, "patient")
}

// The tool outlasts its own deadline, or its worker's heartbeats do not arrive.
func TestWriteThatTimesOutIsNotRepeated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ timeout, heartbeat time.Duration }{
		"deadline": {50 * time.Millisecond, 0}, "heartbeat": {time.Hour, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			if c.heartbeat > 0 {
				dial(t) // only a server ends this one
			}
			var runs atomic.Int32
			reg := registry(t, tool("write", func(context.Context) (any, error) {
				runs.Add(1)
				<-t.Context().Done()
				return nil, nil
			}, toolbelt.Timeout(c.timeout)))
			drop := func(func()) {}
			s := scene{tools: toolsOf(t, reg, temporal.Options{HeartbeatTimeout: c.heartbeat}), calls: calls("write", "write"), onBeat: drop}
			s.play(t)
			for runs.Load() == 0 && s.results[0].Status == toolbelt.StatusSkipped { // the time was up before the tool could start
				s.play(t)
			}
			assert.Equal(t, "interrupted skipped", statuses(s.results))
			assert.Contains(t, s.results[0].Text, "may have happened")
			assert.LessOrEqual(t, runs.Load(), int32(1))
		})
	}
}

func TestRefusedRetryDoesNotHideAnEarlierRun(t *testing.T) {
	t.Parallel()
	fail := func(context.Context) (any, error) { return nil, errors.New("the reply was lost") }
	s := sceneOf(t, registry(t, tool("put", fail, toolbelt.Idempotent(), toolbelt.MaxUses(1, toolbelt.Shared))), "put")
	assert.Contains(t, s.play(t)[0].Text, "may have happened")
}

func TestWorkerOfAnotherRelease(t *testing.T) {
	t.Parallel()
	var runs atomic.Int32
	count := func(context.Context) (any, error) { return runs.Add(1), nil }

	t.Run("lacks the tool", func(t *testing.T) {
		s := sceneOf(t, registry(t, tool("new", count), tool("new_read", count, toolbelt.ReadOnly())), "new", "new_read")
		s.activities = toolsOf(t, registry(t), temporal.Options{})
		assert.Equal(t, "unknown_tool unknown_tool", statuses(s.play(t)))
	})
	for name, effects := range map[string][2]toolbelt.Option{
		"writes where a read was planned":     {toolbelt.ReadOnly(), toolbelt.Idempotent()},
		"cannot bear the retries of the plan": {toolbelt.Idempotent(), {}},
	} {
		t.Run(name, func(t *testing.T) {
			s := sceneOf(t, registry(t, tool("sync", count, effects[0])), "sync")
			s.activities = toolsOf(t, registry(t, tool("sync", count, effects[1])), temporal.Options{})
			assert.Equal(t, "skipped", statuses(s.play(t)))
			assert.Zero(t, runs.Load())
		})
	}
	t.Run("alone has the tool, which is then tried once", func(t *testing.T) {
		var tries atomic.Int32
		s := sceneOf(t, registry(t), "new")
		s.activities = toolsOf(t, registry(t, tool("new", func(context.Context) (any, error) {
			return tries.Add(1), errors.New("down")
		})), temporal.Options{})
		assert.Equal(t, "internal", statuses(s.play(t)))
		assert.EqualValues(t, 1, tries.Load())
	})
	t.Run("has a tool that writes by the time of the retry", func(t *testing.T) {
		reg := registry(t)
		require.NoError(t, reg.Add(tool("sync", func(context.Context) (any, error) {
			return nil, errors.Join(errors.New("down"), reg.Remove("sync"), reg.Add(tool("sync", count)))
		}, toolbelt.Idempotent())))
		assert.Equal(t, "interrupted", statuses(sceneOf(t, reg, "sync").play(t)))
		assert.Zero(t, runs.Load())
	})
}

func TestProgressIsTheHeartbeat(t *testing.T) {
	t.Parallel()
	want := toolbelt.Progress{Done: 3, Message: "copying"}
	reg := registry(t, tool("copy", func(ctx context.Context) (any, error) {
		var last toolbelt.Progress
		if activity.GetHeartbeatDetails(ctx, &last) == nil {
			return last == want, nil
		}
		toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: 3, Total: math.Inf(1), Message: "copying"})
		return nil, errors.New("the next attempt reads the heartbeat")
	}, toolbelt.Idempotent()))
	assert.Equal(t, "true", sceneOf(t, reg, "copy").play(t)[0].Text)
}

func TestQuietToolIsKeptAlive(t *testing.T) {
	t.Parallel()
	const heartbeat = 12 * time.Second
	beats := make(chan struct{}, 100)
	reg := registry(t, tool("think", func(ctx context.Context) (any, error) {
		<-beats
		<-beats
		return "done", ctx.Err()
	}, toolbelt.Timeout(heartbeat))) // so both beats come within one timeout
	s := scene{tools: toolsOf(t, reg, temporal.Options{HeartbeatTimeout: heartbeat}), calls: calls("think")}
	s.onBeat = func(send func()) {
		send()
		beats <- struct{}{}
	}
	assert.Equal(t, "ok", statuses(s.play(t)))
}

func TestCallAll(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var order []string
	step := func(name string, run func(context.Context) error, options ...toolbelt.Option) *toolbelt.Callable {
		return tool(name, func(ctx context.Context) (any, error) {
			err := run(ctx)
			mu.Lock()
			defer mu.Unlock()
			order = append(order, name)
			return name, err
		}, options...)
	}
	meeting := make(chan struct{})
	meet := func(context.Context) error { // returns only if two run at once
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		}
		return nil
	}
	s := sceneOf(t, registry(t,
		step("read", meet, toolbelt.ReadOnly()),
		step("write", func(context.Context) error { return nil }),
		step("hang", func(context.Context) error { return context.DeadlineExceeded }),
	), "read", "read", "write", "hang", "write", "read")
	assert.Equal(t, "ok ok ok interrupted skipped skipped", statuses(s.play(t)))
	assert.Equal(t, []string{"read", "read", "write", "hang"}, order)
}

func TestWhatCrossesTheWire(t *testing.T) {
	t.Parallel()
	var runs atomic.Int32
	picture := func(size int) func(context.Context) (any, error) {
		return func(context.Context) (any, error) {
			runs.Add(1)
			return toolbelt.Output{Value: "a picture", Media: []toolbelt.Media{{MIMEType: "image/png", Data: make([]byte, size)}}, Final: size == 3}, nil
		}
	}
	reg := toolbelt.NewRegistry(toolbelt.Logger(discard), toolbelt.IndependentCalls(), ownStore())
	require.NoError(t, reg.Add(
		toolbelt.Func("refund", "", refund), tool("small", picture(3)), tool("huge", picture(3<<20), toolbelt.ReadOnly()),
		tool("once", func(context.Context) (any, error) { return nil, nil }, toolbelt.MaxUses(1, toolbelt.PerCaller)),
	))
	s := sceneOf(t, reg, "huge", "once", "once")
	s.calls = append(s.calls,
		toolbelt.Call{Name: "refund", Args: "{\"order\":\"\xff\"}"},
		toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`, Incomplete: true},
		toolbelt.Call{Name: "refund", Args: `{"order":"` + strings.Repeat("<", 400_000) + `"}`}, // six times that in JSON
		toolbelt.Call{ID: "call_1", Name: "small", Args: `{}`, IdempotencyKey: "k"},
		toolbelt.Call{ID: "call_2", Name: "small", Args: `{}`, IdempotencyKey: "k"},
	)
	results := s.play(t)
	assert.Equal(t, "ok ok limited invalid invalid invalid ok ok", statuses(results))
	assert.Contains(t, results[0].Text, "a picture\n[Not shown: 1 ")
	assert.Contains(t, results[5].Text, "too large")
	assert.Equal(t, toolbelt.Result{
		CallID: "call_2", Name: "small", Text: results[6].Text, Final: true, Reused: true,
		Media: []toolbelt.Media{{MIMEType: "image/png", Data: make([]byte, 3)}},
	}, results[7])
	assert.EqualValues(t, 2, runs.Load())
}

func TestCancellationLeavesAResultForEachCall(t *testing.T) {
	t.Parallel()
	var started atomic.Int32
	wait := func(context.Context) (any, error) {
		started.Add(1)
		<-t.Context().Done()
		return nil, nil
	}
	awaitStarts := func(ctx workflow.Context, want int) {
		for count := 0; count < want; {
			_ = workflow.Sleep(ctx, 100*time.Millisecond)
			_ = workflow.SideEffect(ctx, func(workflow.Context) any { return started.Load() }).Get(&count)
		}
	}
	s := sceneOf(t, registry(t, tool("read", wait, toolbelt.ReadOnly()), tool("write", wait), tool("wipe", wait, toolbelt.Destructive())))
	s.script = func(ctx workflow.Context, session *temporal.Session) (results []toolbelt.Result) {
		parked, cancel := workflow.WithCancel(ctx)
		session.OnApproval = func(workflow.Context, toolbelt.Approval) error { cancel(); return nil }
		results = append(results, session.Call(parked, calls("wipe")[0]))
		for i, turn := range [][]toolbelt.Call{calls("write"), calls("read", "read", "write")} {
			brief, cancel := workflow.WithCancel(ctx)
			workflow.Go(ctx, func(ctx workflow.Context) {
				awaitStarts(ctx, []int{1, 3}[i]) // the write, and then both reads
				cancel()
			})
			results = append(results, session.CallAll(brief, turn)...)
		}
		return results
	}
	results := s.play(t)
	assert.Equal(t, "skipped interrupted interrupted interrupted skipped", statuses(results))
	assert.Contains(t, results[1].Text, "may have happened")
	assert.NotContains(t, results[2].Text, "may have happened")
}

func TestCallThatNoWorkerTakesDidNotRun(t *testing.T) {
	t.Parallel()
	dial(t)
	s := sceneOf(t, registry(t, toolbelt.Func("refund", "", refund)))
	s.script = func(ctx workflow.Context, session *temporal.Session) []toolbelt.Result {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{TaskQueue: "deserted", ScheduleToStartTimeout: time.Second})
		return session.CallAll(ctx, calls("refund"))
	}
	assert.Equal(t, "skipped", statuses(s.play(t)))
}

func TestNewReportsMistakes(t *testing.T) {
	_, err := temporal.New(nil, temporal.Options{})
	assert.ErrorContains(t, err, "nil")
	_, err = temporal.New(registry(t), temporal.Options{MaxAttempts: -1})
	assert.ErrorContains(t, err, "negative")

	forgetful := toolbelt.NewRegistry()
	require.NoError(t, forgetful.Add(toolbelt.Func("refund", "", refund, toolbelt.MaxUses(1, toolbelt.Shared))))
	_, err = temporal.New(forgetful, temporal.Options{})
	assert.ErrorContains(t, err, "UseStore")

	view, err := registry(t, toolbelt.Func("refund", "", refund)).OnDemand()
	require.NoError(t, err)
	_, err = temporal.New(view, temporal.Options{})
	assert.ErrorContains(t, err, "OnDemand")
}
