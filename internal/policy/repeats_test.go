package policy_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestARepeatWhosePastIsUnknownNeverSaysThatNothingRan(t *testing.T) {
	assertUnsure := func(t *testing.T, results ...toolbelt.Result) {
		t.Helper()
		for _, res := range results {
			assert.False(t, res.Status.Ran(), res.Text)
			assert.Contains(t, res.Text, "did not run now")
			assert.Contains(t, res.Text, "may have run")
			assert.NotContains(t, res.Text, "Call it again")
		}
	}
	resumedOnce := func(t *testing.T, reg *toolbelt.Registry, names string) (again func() []toolbelt.Result) {
		calls := turnOf(names)
		paused := viaJSON(t, reg.CallAll(t.Context(), calls))
		again = func() []toolbelt.Result { return reg.ResumeAll(t.Context(), calls, paused, approveAll) }
		require.Equal(t, "ok ok", statusesOf(again()))
		return again
	}
	inBubble(t, "a turn that is resumed after its records have expired", func(t *testing.T, s *shop) {
		again := resumedOnce(t, s.replica(), "charge ship")
		time.Sleep(100 * time.Hour)
		assertUnsure(t, again()...)
		assertUnsure(t, again()...)
		assert.Equal(t, "charge ship", s.ran())
	})
	inBubble(t, "also when the parked call was a read", func(t *testing.T, s *shop) {
		reg := s.replica()
		always := toolbelt.NeedsApprovalIf(func(struct{}) bool { return true })
		require.NoError(t, reg.Add(named("peek", constant("seen"), toolbelt.ReadOnly(), always)))
		again := resumedOnce(t, reg, "peek ship")
		time.Sleep(100 * time.Hour)
		assertUnsure(t, again()...)
		assert.Equal(t, "ship", s.ran())
	})
	inBubble(t, "a turn whose tool is gone", func(t *testing.T, s *shop) {
		reg := s.replica()
		again := resumedOnce(t, reg, "charge ship")
		require.NoError(t, reg.Remove("charge"))
		assertUnsure(t, again()...)
	})
	inBubble(t, "a turn or a key while the store is down", func(t *testing.T, s *shop) {
		store := newSpyStore()
		s.store = store
		reg := s.replica()
		again := resumedOnce(t, reg, "charge ship")
		turn := []toolbelt.Call{keyed("ship", "{}", "1"), keyed("mail", "{}", "2")}
		require.Equal(t, "ok ok", statusesOf(reg.CallAll(t.Context(), turn)))

		store.down.Store(true)
		assertUnsure(t, again()...)
		assertUnsure(t, reg.CallAll(t.Context(), turn)...)
		store.down.Store(false)
		assert.Equal(t, "ok ok", statusesOf(again()))
	})
}

func TestTheRecordsOfATurnOutlastItsApproval(t *testing.T) {
	inBubble(t, "a later tool has a shorter Retention", func(t *testing.T, s *shop) {
		var brief counter
		reg, calls := s.replica(), turnOf("charge brief")
		require.NoError(t, reg.Add(named("brief", brief.run, toolbelt.Retention(time.Minute))))
		paused := reg.CallAll(t.Context(), calls)
		for range 2 {
			assert.Equal(t, "ok ok", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
			time.Sleep(time.Hour)
		}
		assert.Equal(t, 1, brief.count())
	})
	inBubble(t, "a read was denied, and its approval lasts longer than keys do", func(t *testing.T, s *shop) {
		reg, calls := s.replica(toolbelt.Retention(time.Hour)), turnOf("peek ship")
		always := toolbelt.NeedsApprovalIf(func(struct{}) bool { return true })
		require.NoError(t, reg.Add(named("peek", constant("seen"), toolbelt.ReadOnly(), always)))
		paused := reg.CallAll(t.Context(), calls)
		for range 30 {
			reg.ResumeAll(t.Context(), calls, paused, denyAll)
			time.Sleep(time.Hour)
		}
		assert.Equal(t, "ship", s.ran())
	})
}

func TestAWriteThatWasHeldStaysSoWhenTheFailureBeforeItPasses(t *testing.T) {
	inBubble(t, "the failed call has the host's key", func(t *testing.T, s *shop) {
		failure := toolbelt.Errorf("not yet")
		flaky := func(context.Context) (any, error) { return "done", failure }
		reg, calls := s.replica(), turnOf("charge flaky ship")
		require.NoError(t, reg.Add(named("flaky", flaky, toolbelt.Idempotent())))
		calls[1].IdempotencyKey = "k"
		paused := reg.CallAll(t.Context(), calls)
		require.Equal(t, "ok failed skipped", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
		failure = nil
		assert.Equal(t, "ok failed skipped", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
		assert.Equal(t, toolbelt.StatusOK, reg.Call(t.Context(), calls[1]).Status, "outside the turn, its key is free")
	})
}

func TestACallThatIsStoppedBeforeItsKeyInASecondResume(t *testing.T) {
	type noted struct {
		Note string `json:",omitempty"`
	}
	for name, obstacle := range map[string]func(isSecond *bool) toolbelt.Option{
		"the host cannot supply a value": func(isSecond *bool) toolbelt.Option {
			return toolbelt.Supply("Note", func(context.Context) (string, error) {
				if *isSecond {
					return "", errDown
				}
				return "", nil
			})
		},
		"a supplied value differs": func(isSecond *bool) toolbelt.Option {
			return toolbelt.Supply("Note", func(context.Context) (string, error) { return strconv.FormatBool(*isSecond), nil })
		},
		"middleware refuses": func(isSecond *bool) toolbelt.Option {
			return toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
				return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
					if *isSecond {
						return toolbelt.Result{Status: toolbelt.StatusLimited, Text: "over quota"}
					}
					return next(ctx, req)
				}
			})
		},
	} {
		inBubble(t, name, func(t *testing.T, s *shop) {
			isSecond := false
			reg, calls := s.replica(), turnOf("charge pack ship")
			pack := func(context.Context, noted) (string, error) { return "packed", nil }
			require.NoError(t, reg.Add(toolbelt.Func("pack", "", pack, obstacle(&isSecond))))
			paused := reg.CallAll(t.Context(), calls)
			require.Equal(t, "ok ok ok", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))

			isSecond = true
			results := reg.ResumeAll(t.Context(), calls, paused, approveAll)
			assert.Contains(t, results[1].Text, "pack may have run then")
			assert.Contains(t, results[2].Text, "ship did not run now")
			assert.Equal(t, "charge ship", s.ran())
		})
	}
}

func TestATurnThatIsResumedAsSomeoneElseRunsNothingAndLosesNothing(t *testing.T) {
	for name, who := range map[string][2]string{"another caller": {"boss", "acme"}, "another tenant": {"ann", "zed"}} {
		inBubble(t, name, func(t *testing.T, s *shop) {
			wipe := func(_ context.Context, in struct{ Tenant string }) (string, error) { return in.Tenant, nil }
			reg, calls := s.replica(), turnOf("wipe look ship")
			require.NoError(t, reg.Add(toolbelt.Func("wipe", "", wipe, toolbelt.Destructive(), toolbelt.Supply("Tenant", tenantOf))))
			owner := inTenant(as(t, "ann"), "acme")
			paused := reg.CallAll(owner, calls)

			assert.Equal(t, "denied skipped skipped", statusesOf(reg.ResumeAll(inTenant(as(t, who[0]), who[1]), calls, paused, approveAll)))
			assert.Empty(t, s.ran())
			assert.Equal(t, "ok ok ok", statusesOf(reg.ResumeAll(owner, calls, paused, approveAll)))
		})
	}
}

func TestAResumedCallKeepsItsOrigin(t *testing.T) {
	inBubble(t, "in another process", func(t *testing.T, s *shop) {
		parked := s.replica().Call(t.Context(), toolbelt.Call{Name: "charge", Args: "{}", Origin: "code_execution"}).Parked
		assert.Equal(t, "code_execution", s.replica().Resume(t.Context(), *parked, toolbelt.Approve()).Origin)
	})
}

func TestAJobWithMiddlewareSaysHowALateRunEnded(t *testing.T) {
	censor := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			res := next(ctx, req)
			if !res.IsError() {
				res.Text = "censored"
			}
			return res
		}
	})
	onFakeClock(t, func(t *testing.T) {
		reg := registry(t, nil, named("export", taking(time.Hour), toolbelt.Background(time.Second), censor))
		job := reg.Call(t.Context(), callTo("export")).Job
		time.Sleep(10 * time.Minute)
		assert.Equal(t, toolbelt.StatusInterrupted, reg.WaitForJob(t.Context(), job).Status)
		time.Sleep(time.Hour)
		res := reg.WaitForJob(t.Context(), job)
		assert.Equal(t, toolbelt.StatusOK, res.Status)
		assert.Equal(t, "export succeeded after its time was up. Its result was not kept.", res.Text)
	})
}

func TestARepeatThatIsStoppedBeforeItsKeyIsRead(t *testing.T) {
	var isStopping atomic.Bool
	stopping := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			if isStopping.Load() {
				return toolbelt.Result{Status: toolbelt.StatusDenied, Text: "Not now."}
			}
			return next(ctx, req)
		}
	})
	supplying := toolbelt.Supply("tenant", func(context.Context) (string, error) {
		if isStopping.Load() {
			return "", toolbelt.Errorf("no tenant")
		}
		return "t1", nil
	})
	type args struct {
		Tenant string `json:"tenant,omitempty"`
	}
	done := func(context.Context, args) (string, error) { return "done", nil }

	for name, stop := range map[string]toolbelt.Option{"by middleware": stopping, "by Supply": supplying} {
		runCase(t, name, func(t *testing.T) {
			isStopping.Store(false)
			reg := registry(t, nil, toolbelt.Func("charge", "", done, stop), named("ship", constant("shipped")))
			turn := []toolbelt.Call{keyed("charge", "{}", "1"), keyed("ship", "{}", "2")}
			require.Equal(t, "ok ok", statuses(reg.CallAll(t.Context(), turn)))

			isStopping.Store(true)
			for _, res := range reg.CallAll(t.Context(), turn) {
				assert.False(t, res.Status.Ran())
				assert.Contains(t, res.Text, res.Name+" may have run before")
			}
			for _, res := range reg.CallAll(t.Context(), []toolbelt.Call{keyed("charge", "{}", "3"), keyed("ship", "{}", "4")}) {
				assert.NotContains(t, res.Text, "may have run", "its key is new")
			}
		})
	}
}
