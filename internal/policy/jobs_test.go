package policy_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

type exported struct {
	Rows int `json:"rows"`
}

// exporter returns a replica with a tool that takes ten minutes, and has a patience of ten seconds.
func (s *shop) exporter(opts ...toolbelt.Option) *toolbelt.Registry {
	export := func(ctx context.Context, _ struct{}) (exported, error) {
		s.mu.Lock()
		s.runs = append(s.runs, "export")
		s.mu.Unlock()
		for minute := range 10 {
			toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: float64(minute), Total: 10})
			select {
			case <-time.After(time.Minute):
			case <-ctx.Done():
				return exported{}, ctx.Err()
			}
		}
		return exported{42}, nil
	}
	reg := s.replica()
	require.NoError(s.t, reg.Add(toolbelt.Func("export", "Export.", export, append(opts, toolbelt.Background(10*time.Second), toolbelt.Timeout(time.Hour))...)))
	s.t.Cleanup(func() { require.NoError(s.t, reg.Drain(context.Background())) })
	return reg
}

var exportCall = toolbelt.Call{Name: "export", Args: "{}"}

func about(tool, id string) toolbelt.Call {
	return toolbelt.Call{Name: tool, Args: `{"id":"` + id + `"}`}
}

// A severable store stops answering, as it does to a process that has died.
type severable struct {
	toolbelt.Store
	severed atomic.Bool
}

func (s *severable) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	if s.severed.Load() {
		return false, errors.New("severed")
	}
	return s.Store.CompareAndSwap(ctx, key, old, value, ttl)
}

func TestBackground(t *testing.T) {
	inBubble(t, "outlasts its request, and any replica answers", func(t *testing.T, s *shop) {
		request, end := context.WithCancel(t.Context())
		started := s.exporter().Call(request, exportCall)
		end()
		require.False(t, started.IsError())
		require.Contains(t, started.Text, started.Job)

		other := s.exporter()
		time.Sleep(3 * time.Minute)
		running := other.Call(t.Context(), about("wait_for_job", strings.ToUpper(started.Job)))
		assert.Equal(t, started.Job, running.Job)
		assert.Contains(t, running.Text, "3 of 10")
		assert.Equal(t, toolbelt.Progress{Done: 3, Total: 10}, other.WaitForJob(t.Context(), started.Job).Value)
		assert.Contains(t, other.WaitForJob(toolbelt.WithCaller(t.Context(), "bob"), started.Job).Text, "no job")

		time.Sleep(7 * time.Minute)
		done := other.Call(t.Context(), about("wait_for_job", started.Job))
		assert.Equal(t, `{"rows":42}`, done.Text)
		assert.Equal(t, exported{42}, done.Value)
		assert.Empty(t, done.Job)
	})
	inBubble(t, "is cancelled from another replica", func(t *testing.T, s *shop) {
		id := s.exporter().Call(t.Context(), exportCall).Job
		other := s.exporter()
		assert.Contains(t, other.Call(t.Context(), about("cancel_job", id)).Text, "may have happened")
		assert.Equal(t, toolbelt.StatusInterrupted, other.WaitForJob(t.Context(), id).Status)
		assert.Contains(t, other.CancelJob(t.Context(), id).Text, "had ended already")
	})
	inBubble(t, "is an ordinary call within its patience", func(t *testing.T, s *shop) {
		request, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		res := s.exporter().Call(request, exportCall)
		assert.Equal(t, toolbelt.StatusInterrupted, res.Status)
		assert.Empty(t, res.Job)
	})
	inBubble(t, "a repeated key gives the same job", func(t *testing.T, s *shop) {
		keyed := exportCall
		keyed.IdempotencyKey = "k"
		id := s.exporter().Call(t.Context(), keyed).Job
		assert.Equal(t, id, s.exporter().Call(t.Context(), keyed).Job)
		time.Sleep(time.Hour)
		assert.Equal(t, exported{42}, s.exporter().Call(t.Context(), keyed).Value)
		assert.Equal(t, "export", s.ran())
	})
	inBubble(t, "holds later writes and the answer back", func(t *testing.T, s *shop) {
		results := s.exporter().CallAll(t.Context(), turnOf("export ship look answer"))
		assert.Equal(t, "ok skipped ok skipped", statusesOf(results))
		assert.Contains(t, results[1].Text, "still running")
	})
	inBubble(t, "holds later writes back when it only reads, and while it is waited for", func(t *testing.T, s *shop) {
		reg := s.exporter(toolbelt.ReadOnly())
		results := reg.CallAll(t.Context(), turnOf("export ship"))
		assert.Equal(t, "ok skipped", statusesOf(results))
		assert.Equal(t, "ok skipped", statusesOf(reg.CallAll(t.Context(), append([]toolbelt.Call{about("wait_for_job", results[0].Job)}, turnOf("ship")...))))
	})
	inBubble(t, "counts against limits while it runs", func(t *testing.T, s *shop) {
		reg := s.exporter(toolbelt.MaxConcurrent(1, toolbelt.Shared))
		reg.Call(t.Context(), exportCall)
		time.Sleep(5 * time.Minute)
		assert.Equal(t, toolbelt.StatusLimited, reg.Call(t.Context(), exportCall).Status)
	})
	inBubble(t, "the cache gets its result and never its id", func(t *testing.T, s *shop) {
		reg := s.exporter(toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared))
		first := reg.Call(t.Context(), exportCall)
		assert.NotEqual(t, first.Job, reg.Call(toolbelt.WithCaller(t.Context(), "bob"), exportCall).Job)
		time.Sleep(20 * time.Minute)
		assert.Equal(t, `{"rows":42}`, reg.Call(t.Context(), exportCall).Text)
	})
	inBubble(t, "its patience starts after approval", func(t *testing.T, s *shop) {
		slow := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
			time.Sleep(time.Minute)
			return toolbelt.Approve(), nil
		})
		start := time.Now()
		assert.NotEmpty(t, s.exporter(toolbelt.Destructive(), slow).Call(t.Context(), exportCall).Job)
		assert.Equal(t, 70*time.Second, time.Since(start))
	})
	inBubble(t, "middleware and observers see its result", func(t *testing.T, s *shop) {
		hide := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
			return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
				res := next(ctx, req)
				res.Text = strings.ReplaceAll(res.Text, "42", "some")
				return res
			}
		})
		seen := make(chan toolbelt.Result, 3)
		observe := toolbelt.Observe(func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
			return ctx, func(res toolbelt.Result) { seen <- res }
		})
		reg := s.exporter(hide, observe)
		id := reg.Call(t.Context(), exportCall).Job
		require.NoError(t, reg.Drain(t.Context()))
		assert.Equal(t, `{"rows":some}`, reg.WaitForJob(t.Context(), id).Text)
		require.Len(t, seen, 2)
		assert.Equal(t, id, (<-seen).Job)
		assert.True(t, (<-seen).Late)
	})
	inBubble(t, "a dead process is noticed within a minute", func(t *testing.T, s *shop) {
		survivor := s.exporter()
		connection := &severable{Store: s.store}
		id := s.exporter(toolbelt.UseStore(connection)).Call(t.Context(), exportCall).Job
		connection.severed.Store(true)
		time.Sleep(time.Minute)
		res := survivor.WaitForJob(t.Context(), id)
		assert.Equal(t, toolbelt.StatusInterrupted, res.Status)
		assert.Contains(t, res.Text, "may have happened")
		connection.severed.Store(false)
	})
	inBubble(t, "a drain that runs out of time cancels it", func(t *testing.T, s *shop) {
		reg := s.exporter()
		id := reg.Call(t.Context(), exportCall).Job
		shutdown, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, reg.Drain(shutdown), context.DeadlineExceeded)
		assert.Contains(t, s.exporter().WaitForJob(t.Context(), id).Text, "cancelled")
	})
}

func TestALateResultIsRecordedAndObserved(t *testing.T) {
	inBubble(t, "after its caller has left", func(t *testing.T, s *shop) {
		late := make(chan toolbelt.Result, 1)
		reg := s.replica(toolbelt.Observe(func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
			return ctx, func(res toolbelt.Result) {
				if res.Late {
					late <- res
				}
			}
		}))
		request, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		keyed := toolbelt.Call{Name: "ship", Args: "{}", IdempotencyKey: "k"}
		require.Equal(t, toolbelt.StatusInterrupted, reg.Call(request, keyed).Status)
		assert.Equal(t, "ship done", (<-late).Text)
		time.Sleep(time.Hour)
		assert.Equal(t, "ship done", reg.Call(t.Context(), keyed).Text)
	})
}

func TestAJobThatHoldsTheLastSlotCanBeAskedAbout(t *testing.T) {
	inBubble(t, "and cancelled", func(t *testing.T, s *shop) {
		oneAtATime := toolbelt.MaxConcurrent(1, toolbelt.Shared|toolbelt.AcrossTools)
		reg := registry(t, with(oneAtATime), named("export", new(counter).run, toolbelt.Background(time.Millisecond)))
		job := reg.Call(t.Context(), callTo("export")).Job
		assert.Equal(t, "ok ok", statuses(oneByOne(t.Context(), reg, []toolbelt.Call{about("wait_for_job", job), about("cancel_job", job)})))
	})
}

func TestOnlyItsCallerCanOpenAJobsValue(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const link = "/export?key=sk-12345678"
		export := func(context.Context) (any, error) {
			time.Sleep(time.Minute)
			return link, nil
		}
		spy := newSpyStore()
		reg := registry(t, with(toolbelt.UseStore(spy)), named("export", export, toolbelt.Background(time.Second), toolbelt.Redact("sk-12345678")))
		job := reg.Call(t.Context(), keyed("export", "{}", "k")).Job
		require.NoError(t, reg.Drain(t.Context()))
		assert.Equal(t, link, reg.WaitForJob(t.Context(), job).Value)
		for _, record := range spy.records() {
			assert.NotContains(t, record, job, "the id is the key to the value")
			assert.NotContains(t, record, "sk-12345678")
		}
	})
}

func TestDrainWaitsForTheFunctionOfACancelledJob(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		reg := registry(t, nil, named("commit", taking(time.Minute), toolbelt.Background(time.Second)))
		job := reg.Call(t.Context(), callTo("commit")).Job
		reg.CancelJob(t.Context(), job)
		require.NoError(t, reg.Drain(t.Context()))
		assert.Zero(t, reg.Abandoned())
		assert.Equal(t, "done", reg.WaitForJob(t.Context(), job).Text)
	})
}

func TestDrainWaitsForAJobWhoseErrorMiddlewareHasReplaced(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		reword := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
			return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
				next(ctx, req)
				return toolbelt.Result{Err: toolbelt.Errorf("The export did not finish.")}
			}
		})
		ended := new(counter)
		export := func(ctx context.Context) (any, error) {
			time.Sleep(time.Minute)
			return ended.run(ctx)
		}
		reg := registry(t, with(reword), named("export", export, toolbelt.Background(time.Second), toolbelt.Timeout(time.Hour)))
		reg.CancelJob(t.Context(), reg.Call(t.Context(), callTo("export")).Job)
		require.NoError(t, reg.Drain(t.Context()))
		assert.EqualValues(t, 1, ended.count())
	})
}
