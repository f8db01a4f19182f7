package policy_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func keyedTurn(names string) []toolbelt.Call {
	calls := turnOf(names)
	for i := range calls {
		calls[i].IdempotencyKey = "key " + calls[i].ID
	}
	return calls
}

// withAndWithoutKeys runs a test on turns whose calls have the host's keys, and on turns whose calls do not.
func withAndWithoutKeys(t *testing.T, test func(t *testing.T, s *shop, turn func(string) []toolbelt.Call)) {
	inBubble(t, "with keys", func(t *testing.T, s *shop) { test(t, s, keyedTurn) })
	inBubble(t, "without keys", func(t *testing.T, s *shop) { test(t, s, turnOf) })
}

// stopping returns middleware that fails every call to a tool.
func stopping(tool string) toolbelt.Option {
	return toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			if req.Tool == tool {
				return toolbelt.Result{Err: errors.New("the directory is down")}
			}
			return next(ctx, req)
		}
	})
}

func TestAWriteThatWasStoppedBehindThePauseStaysStopped(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, s *shop, turn func(string) []toolbelt.Call) {
		calls := turn("charge ship mail")
		paused := s.replica().CallAll(t.Context(), calls)
		first := s.replica(stopping("ship")).ResumeAll(t.Context(), calls, paused, approveAll)
		require.Equal(t, "ok skipped skipped", statusesOf(first))
		second := s.replica().ResumeAll(t.Context(), calls, paused, approveAll)
		assert.Equal(t, first[1].Text, second[1].Text)
		assert.Equal(t, "charge", s.ran())
	})
}

func TestATurnStaysPausedWhenMiddlewareStopsTheApprovedCall(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, s *shop, turn func(string) []toolbelt.Call) {
		calls := turn("charge ship")
		paused := s.replica().CallAll(t.Context(), calls)
		paused = s.replica(stopping("charge")).ResumeAll(t.Context(), calls, paused, approveAll)
		require.NotNil(t, paused[0].Parked)
		assert.Equal(t, "ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
	})
}

func TestMiddlewareThatStopsACallChangesNoDecision(t *testing.T) {
	inBubble(t, "a denial counts", func(t *testing.T, s *shop) {
		calls := turnOf("charge ship")
		paused := s.replica().CallAll(t.Context(), calls)
		assert.Equal(t, "denied skipped", statusesOf(s.replica(stopping("charge")).ResumeAll(t.Context(), calls, paused, denyAll)))
		assert.Equal(t, "denied skipped", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
	})
	inBubble(t, "a used approval is not handed back", func(t *testing.T, s *shop) {
		calls := turnOf("charge ship")
		paused := s.replica().CallAll(t.Context(), calls)
		s.replica().ResumeAll(t.Context(), calls, paused, approveAll)
		res := s.replica(stopping("charge")).ResumeAll(t.Context(), calls, paused, approveAll)[0]
		assert.Nil(t, res.Parked)
		assert.Contains(t, res.Text, "may have run then")
	})
}

func TestATurnDoesNotStayPausedOnAUsedApproval(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, s *shop, turn func(string) []toolbelt.Call) {
		rollBack := func(ctx context.Context) (any, error) {
			<-ctx.Done()
			time.Sleep(time.Second)
			return nil, toolbelt.ErrNotRun
		}
		reg := s.replica()
		require.NoError(t, reg.Add(named("refund", rollBack, toolbelt.Destructive())))
		calls := turn("refund")
		paused := reg.CallAll(t.Context(), calls)
		request, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		reg.ResumeAll(request, calls, paused, approveAll)
		time.Sleep(time.Minute)

		res := reg.ResumeAll(t.Context(), calls, paused, approveAll)[0]
		assert.Equal(t, toolbelt.StatusSkipped, res.Status)
		assert.Nil(t, res.Parked)
	})
}

func TestAnApprovedJobThatDidNotRunIsNotStartedAgain(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, s *shop, turn func(string) []toolbelt.Call) {
		starts := 0
		purge := func(context.Context) (any, error) {
			starts++
			time.Sleep(10 * time.Second)
			return nil, fmt.Errorf("no connection: %w", toolbelt.ErrNotRun)
		}
		reg := s.replica()
		require.NoError(t, reg.Add(named("purge", purge, toolbelt.Destructive(), toolbelt.Background(time.Second))))
		calls := turn("purge")
		paused := reg.CallAll(t.Context(), calls)
		for range 2 {
			reg.ResumeAll(t.Context(), calls, paused, approveAll)
			require.NoError(t, reg.Drain(t.Context()))
		}
		assert.Equal(t, 1, starts)
	})
}

func TestNothingRunsForSomeoneWhoCannotSeeTheToolsOfAPausedTurn(t *testing.T) {
	inBubble(t, "and its own caller goes on", func(t *testing.T, s *shop) {
		onlyAnn := toolbelt.VisibleIf(func(ctx context.Context) bool { return toolbelt.Caller(ctx) == "ann" })
		reg := s.replica()
		require.NoError(t, reg.Add(named("refund", constant("done"), toolbelt.Destructive(), onlyAnn), named("note", constant("done"), onlyAnn)))
		calls := turnOf("refund look note")
		paused := reg.CallAll(as(t, "ann"), calls)
		paused = reg.ResumeAll(as(t, "boss"), calls, paused, approveAll)
		assert.Empty(t, s.ran())
		assert.Contains(t, paused[0].Text, "This call did not run now")
		assert.Equal(t, "ok ok ok", statusesOf(reg.ResumeAll(as(t, "ann"), calls, paused, approveAll)))
	})
}

func TestAKeyThatIsParkedMayComeAgainInAnotherTurn(t *testing.T) {
	inBubble(t, "and runs once", func(t *testing.T, s *shop) {
		first, second := keyedTurn("charge"), keyedTurn("charge")
		second[0].ID = "asked again"
		reg := s.replica(toolbelt.Retention(time.Minute))
		firstPaused := reg.CallAll(t.Context(), first)
		secondPaused := reg.CallAll(t.Context(), second)
		assert.Equal(t, toolbelt.StatusOK, reg.Resume(t.Context(), *firstPaused[0].Parked, toolbelt.Approve()).Status)
		time.Sleep(time.Hour)
		assert.Equal(t, "ok", statusesOf(reg.ResumeAll(t.Context(), second, secondPaused, approveAll)))
		assert.Equal(t, "charge", s.ran())
	})
}

func TestAKeyThatAFrameworkParksTwiceResumesInBothTurns(t *testing.T) {
	inBubble(t, "and runs once", func(t *testing.T, s *shop) {
		var paused []storedTurn
		for _, id := range []string{"first", "second"} {
			calls := keyedTurn("charge")
			calls[0].ID = id
			res := new(toolbelt.Turn).Call(t.Context(), s.replica(), calls[0])
			paused = append(paused, storedTurn{calls, []toolbelt.Result{res}})
		}
		for _, turn := range paused {
			assert.Equal(t, "ok", s.resumeTurn(turn, approveAll))
		}
		assert.Equal(t, "charge", s.ran())
	})
}

func TestATurnDoesNotStayPausedOnALimitThatWillNotPass(t *testing.T) {
	inBubble(t, "MaxUses", func(t *testing.T, s *shop) {
		reg := s.replica(toolbelt.MaxUses(1, toolbelt.Shared))
		ctx, calls := toolbelt.WithRun(t.Context(), "run"), turnOf("charge charge")
		results := reg.CallAll(ctx, calls)
		results = reg.ResumeAll(ctx, calls, results, approveAll)
		second := *results[1].Parked
		results = reg.ResumeAll(ctx, calls, results, approveAll)
		assert.Equal(t, "ok limited", statusesOf(results))
		assert.Nil(t, results[1].Parked)

		reg.Resume(toolbelt.WithRun(ctx, "another"), second, toolbelt.Approve())
		assert.Equal(t, "charge", s.ran())
	})
}

func TestAnApprovedCallThatWasStoppedStaysStoppedInItsTurn(t *testing.T) {
	for _, status := range []toolbelt.Status{toolbelt.StatusDenied, toolbelt.StatusInvalid} {
		for name, calls := range map[string][]toolbelt.Call{"no key": turnOf("charge ship"), "a key": keyedTurn("charge ship")} {
			inBubble(t, status.String()+", "+name, func(t *testing.T, s *shop) {
				stopping := s.replica(toolbelt.Use(func(toolbelt.Handler) toolbelt.Handler {
					return func(context.Context, *toolbelt.Request) toolbelt.Result { return toolbelt.Result{Status: status} }
				}))
				paused := s.replica().CallAll(t.Context(), calls)
				for _, reg := range []*toolbelt.Registry{stopping, s.replica()} {
					assert.Equal(t, status.String()+" skipped", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
				}
				assert.Empty(t, s.ran())

				res := s.replica().Resume(t.Context(), *paused[0].Parked, toolbelt.Approve())
				assert.Equal(t, "charge done", res.Text, "the approval is not used up")
			})
		}
	}
}

func TestAWriteBehindAPauseMayBeSuppliedAClient(t *testing.T) {
	type input struct {
		Client *http.Client `json:"client"`
	}
	inBubble(t, "which has no JSON form", func(t *testing.T, s *shop) {
		var posts int
		post := func(context.Context, input) (int, error) {
			posts++
			return posts, nil
		}
		client := &http.Client{Transport: new(http.Transport)}
		reg := s.replica()
		require.NoError(t, reg.Add(toolbelt.Func("post", "Posts.", post,
			toolbelt.Supply("client", func(context.Context) (*http.Client, error) { return client, nil }))))

		calls := turnOf("charge post")
		paused := reg.CallAll(t.Context(), calls)
		for range 2 {
			assert.Equal(t, "ok ok", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
		}
		assert.Equal(t, 1, posts)
	})
}

func TestATurnKeepsAResultThatItReused(t *testing.T) {
	inBubble(t, "after the host's key has expired", func(t *testing.T, s *shop) {
		calls := keyedTurn("charge ship")
		s.replica().Call(t.Context(), calls[1])
		time.Sleep(24*time.Hour - 10*time.Minute)
		paused := s.replica().CallAll(t.Context(), calls)
		for range 2 {
			assert.Equal(t, "ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
			time.Sleep(20 * time.Minute)
		}
		assert.Equal(t, "ship charge", s.ran())
	})
}
