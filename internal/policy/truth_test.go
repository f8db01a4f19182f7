package policy_test

// These tests are about answers that stay true when calls pass through jobs, retries, JSON and other calls.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestAJobThatFailedHoldsBackTheWritesAfterItsWait(t *testing.T) {
	for name, err := range map[string]error{"declined": toolbelt.Errorf("declined"), "unknown": toolbelt.ErrOutcomeUnknown} {
		runCase(t, name, func(t *testing.T) {
			charge := func(context.Context) (any, error) {
				time.Sleep(time.Minute)
				return nil, err
			}
			shipped := new(counter)
			reg := registry(t, nil, named("charge", charge, toolbelt.Background(time.Second)), named("ship", shipped.run))
			job := reg.Call(t.Context(), callTo("charge")).Job
			time.Sleep(2 * time.Minute)
			for _, wait := range []string{"wait_for_job", "functions.wait_for_job"} {
				results := reg.CallAll(t.Context(), []toolbelt.Call{about(wait, job), callTo("ship")})
				assert.Equal(t, toolbelt.StatusSkipped, results[1].Status)
			}
			assert.Zero(t, shipped.count())
		})
	}
}

func TestARunningJobDoesNotHoldBackItsCancellation(t *testing.T) {
	inBubble(t, "after a wait", func(t *testing.T, s *shop) {
		reg := s.exporter()
		job := reg.Call(t.Context(), exportCall).Job
		turn := []toolbelt.Call{about("wait_for_job", "gone"), about("wait_for_job", job), about("cancel_job", job)}
		assert.Equal(t, "failed ok ok", statuses(reg.CallAll(t.Context(), turn)))
	})
}

func TestAJobThatWasCancelledHoldsBackTheWritesAfterIt(t *testing.T) {
	inBubble(t, "but not another cancellation", func(t *testing.T, s *shop) {
		reg := s.exporter()
		first, second := reg.Call(t.Context(), exportCall).Job, reg.Call(t.Context(), exportCall).Job
		results := reg.CallAll(t.Context(), []toolbelt.Call{about("cancel_job", first), about("cancel_job", second), callTo("ship"), callTo("look")})
		assert.Equal(t, "ok ok skipped ok", statuses(results))
		assert.Contains(t, results[2].Text, "may have had its effect")
	})
}

func TestOfSeveralAnswersNoneIsFinal(t *testing.T) {
	inBubble(t, "unless they are the same", func(t *testing.T, s *shop) {
		yes, no := callOf("answer", `{"shipped":true}`), callOf("answer", `{"shipped":false}`)
		for _, res := range s.replica().CallAll(t.Context(), []toolbelt.Call{yes, no}) {
			assert.False(t, res.Final)
			assert.Contains(t, res.Text, "Give just one")
		}
		assert.True(t, s.replica().CallAll(t.Context(), []toolbelt.Call{yes, yes})[0].Final)
	})
}

func TestAViewOnDemandHasItsAnswerAndItsParkedTool(t *testing.T) {
	inBubble(t, "in a new process", func(t *testing.T, s *shop) {
		calls := turnOf("charge answer")
		paused := viaJSON(t, s.replica().CallAll(t.Context(), calls))
		view, err := s.replica().OnDemand()
		require.NoError(t, err)
		assert.Equal(t, "ok ok", statusesOf(view.ResumeAll(t.Context(), calls, paused, approveAll)))
	})
}

func TestJobsAndPagesBelongToTheCallerThatMiddlewareNames(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		naming := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
			return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
				user, _ := tenantOf(ctx)
				return next(toolbelt.WithCaller(ctx, user), req)
			}
		})
		reg := registry(t, with(naming, toolbelt.PageResults(time.Hour), toolbelt.MaxResultBytes(1000)),
			named("slow", taking(time.Minute), toolbelt.Background(time.Second)), named("long", constant(strings.Repeat("a line\n", 500))))
		ann, bob := inTenant(t.Context(), "ann"), inTenant(t.Context(), "bob")
		job := reg.Call(ann, callTo("slow")).Job
		pages := resultID.FindStringSubmatch(reg.Call(ann, callTo("long")).Text)[1]
		time.Sleep(2 * time.Minute)
		for _, call := range []toolbelt.Call{about("wait_for_job", job), about("read_more", pages)} {
			assert.Equal(t, toolbelt.StatusOK, reg.Call(ann, call).Status, call.Name)
			assert.Equal(t, toolbelt.StatusFailed, reg.Call(bob, call).Status, call.Name)
		}
	})
}

func TestAToolDoesNotInheritThatAnotherDidNotRun(t *testing.T) {
	inner := named("inner", failing(fmt.Errorf("refused: %w", toolbelt.ErrNotRun)))
	effects := 0
	reg := registry(t, nil, named("outer", func(ctx context.Context) (any, error) {
		effects++
		res := inner.Call(ctx, "{}")
		assert.ErrorIs(t, res.Err, toolbelt.ErrNotRun)
		return nil, fmt.Errorf("second step: %w", res.Err)
	}))
	for range 2 {
		assert.Contains(t, reg.Call(t.Context(), keyed("outer", "{}", "k")).Text, "may have happened")
	}
	assert.Equal(t, 1, effects)
}

func TestAWriteThatMayBeDoneSaysSoWhateverItsWords(t *testing.T) {
	runCase(t, "a reply that was lost", func(t *testing.T) {
		lost := toolbelt.Errorf("charge failed: %w", &url.Error{Op: "Post", URL: "https://example.com", Err: io.EOF})
		res := named("charge", failing(lost)).Call(t.Context(), "{}")
		assert.Equal(t, toolbelt.StatusInterrupted, res.Status)
		assert.Contains(t, res.Text, "may have happened")

		res = named("load", failing(toolbelt.Errorf("the file is empty: %w", io.EOF))).Call(t.Context(), "{}")
		assert.Equal(t, "the file is empty", res.Text)
	})
	runCase(t, "an earlier attempt", func(t *testing.T) {
		attempts := 0
		remove := func(context.Context) (any, error) {
			attempts++
			if attempts == 1 {
				return nil, errors.New("EOF")
			}
			return nil, toolbelt.Errorf("no such file")
		}
		res := named("remove", remove, toolbelt.Idempotent(), toolbelt.Retry(2, time.Second)).Call(t.Context(), "{}")
		assert.Contains(t, res.Text, "may have happened")
		assert.Contains(t, res.Text, "no such file")
	})
}

func TestAResultThatCouldNotBeShownStillSucceededAfterJSON(t *testing.T) {
	inBubble(t, "in a paused turn", func(t *testing.T, s *shop) {
		reg := s.replica()
		require.NoError(t, reg.Add(named("open", constant(make(chan int)))))
		calls := turnOf("open charge ship")
		paused := viaJSON(t, reg.CallAll(t.Context(), calls))
		require.True(t, paused[0].Unshown)
		assert.Equal(t, "internal ok ok", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
	})
}

func toolOf[In any]() *toolbelt.Callable {
	return toolbelt.Func("pay", "", func(context.Context, In) (string, error) { return "paid", nil }, toolbelt.Destructive())
}

func TestAnApprovalIsVoidOnceItsArgumentsMeanSomethingElse(t *testing.T) {
	type (
		inSandbox struct {
			Env string `json:"env" hidden:"true" default:"sandbox"`
			Key string `json:"key" hidden:"true" default:"sk-1234567890" toolbelt:"secret"`
		}
		live struct {
			Env string `json:"env" hidden:"true" default:"live"`
			Key string `json:"key" hidden:"true" default:"sk-1234567890" toolbelt:"secret"`
		}
		dayFirst struct {
			On time.Time `json:"on" timeFormat:"02/01/2006"`
		}
		monthFirst struct {
			On time.Time `json:"on" timeFormat:"01/02/2006"`
		}
	)
	for name, c := range map[string]struct {
		before, after *toolbelt.Callable
		args, shown   string
	}{
		"a hidden default": {toolOf[inSandbox](), toolOf[live](), `{}`, `{"env":"sandbox","key":"[redacted]"}`},
		"a layout":         {toolOf[dayFirst](), toolOf[monthFirst](), `{"on":"01/02/2027"}`, `{"on":"01/02/2027"}`},
	} {
		runCase(t, name, func(t *testing.T) {
			opts := with(parking, toolbelt.UseStore(newSpyStore()))
			before, after := registry(t, opts, c.before), registry(t, opts, c.after)
			approval := before.Call(t.Context(), callOf("pay", c.args)).Parked
			require.NotNil(t, approval)
			assert.Equal(t, c.shown, string(approval.Args))
			assert.False(t, after.Resume(t.Context(), *approval, toolbelt.Approve()).Status.Ran())
			assert.Equal(t, "paid", before.Resume(t.Context(), *approval, toolbelt.Approve()).Text)
		})
	}
}

// A stalling value can be marshalled promptly only once.
type stalling struct{ times *atomic.Int32 }

func (s stalling) MarshalJSON() ([]byte, error) {
	if s.times.Add(1) > 1 {
		time.Sleep(time.Hour)
	}
	return []byte("7"), nil
}

func TestStoringAValueDoesNotHoldUpItsCall(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		reg := registry(t, nil, named("count", constant(stalling{new(atomic.Int32)}), toolbelt.Timeout(2*time.Second)))
		start := time.Now()
		assert.Equal(t, "7", reg.Call(t.Context(), keyed("count", "{}", "k")).Text)
		assert.LessOrEqual(t, time.Since(start), 2*time.Second)
		assert.Equal(t, "7", reg.Call(t.Context(), keyed("count", "{}", "k")).Text)
	})
}

func TestACacheRuleThatPanicsSpoilsNoResult(t *testing.T) {
	broken := toolbelt.CacheIf(func(struct{}, any) bool { panic("rule") })
	tool := named("read", constant("text"), append(cached(toolbelt.Shared), broken)...)
	assert.Equal(t, "text", tool.Call(t.Context(), "{}").Text)
}

func TestAToolThatPassesOnTheErrorOfAnUnshownResultHasFailed(t *testing.T) {
	inner := named("inner", constant(make(chan int)))
	pay := func(ctx context.Context) (any, error) {
		return nil, fmt.Errorf("before paying: %w", inner.Call(ctx, "{}").Err)
	}
	results := registry(t, nil, named("pay", pay), named("ship", constant("done"))).CallAll(t.Context(), calls("pay ship"))
	assert.Equal(t, "internal skipped", statuses(results))
	assert.False(t, results[0].Unshown)
}

func TestAHostsToolIsNotTakenForTheOneThatCancelsJobs(t *testing.T) {
	reg := registry(t, nil, named("cancel_job", constant("done")), named("ship", constant("done")))
	assert.Equal(t, "ok ok ok", statuses(reg.CallAll(t.Context(), calls("cancel_job cancel_job ship"))))

	var turn toolbelt.Turn
	turn.Add(toolbelt.Spec{}, toolbelt.Result{Name: "cancel_job"})
	assert.Equal(t, toolbelt.StatusOK, turn.Call(t.Context(), reg, callTo("ship")).Status)
}

func TestACancellationCountsInEveryKindOfTurn(t *testing.T) {
	inBubble(t, "one that is resumed cancels each job", func(t *testing.T, s *shop) {
		reg := s.exporter()
		first, second := reg.Call(t.Context(), exportCall).Job, reg.Call(t.Context(), exportCall).Job
		turn := []toolbelt.Call{callTo("charge"), about("cancel_job", first), about("cancel_job", second), callTo("ship")}
		assert.Equal(t, "ok ok ok skipped", statuses(reg.ResumeAll(t.Context(), turn, reg.CallAll(t.Context(), turn), approveAll)))
	})
	inBubble(t, "one that is told of it under a repaired name", func(t *testing.T, s *shop) {
		var turn toolbelt.Turn
		turn.Add(toolbelt.Spec{}, toolbelt.Result{Name: "functions.cancel_job"})
		assert.Equal(t, toolbelt.StatusSkipped, turn.Call(t.Context(), s.exporter(), callTo("ship")).Status)
	})
	inBubble(t, "an answer beside it is not final", func(t *testing.T, s *shop) {
		reg := s.exporter()
		job := reg.Call(t.Context(), exportCall).Job
		require.NoError(t, reg.Drain(t.Context()))
		res := reg.CallAll(t.Context(), []toolbelt.Call{about("cancel_job", job), callOf("answer", `{"shipped":false}`)})[1]
		assert.False(t, res.Final)
		assert.Contains(t, res.Text, "may have had its effect")
	})
}

func TestATurnThatCannotLookAheadRefusesASecondAnswer(t *testing.T) {
	reg := newShop(t).replica()
	yes, no := callOf("answer", `{"shipped":true}`), callOf("answer", `{"shipped":false}`)
	var turn toolbelt.Turn
	assert.True(t, turn.Call(t.Context(), reg, yes).Final)
	assert.True(t, turn.Call(t.Context(), reg, yes).Final)
	assert.Contains(t, turn.Call(t.Context(), reg, no).Text, "Give just one")
}

func TestAnAnswerKeepsItsValueThroughMiddlewareThatDropsIt(t *testing.T) {
	reword := func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			return toolbelt.Result{Text: "Checked: " + next(ctx, req).Text}
		}
	}
	res := newShop(t).replica(toolbelt.Use(reword)).Call(t.Context(), callOf("answer", `{"shipped":true}`))
	assert.Equal(t, verdict{true}, res.Value)
}
