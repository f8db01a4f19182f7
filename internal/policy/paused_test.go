package policy_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A shop is replicas on one store, whose tools note each run.
type shop struct {
	t     *testing.T
	store toolbelt.Store

	mu   sync.Mutex
	runs []string
}

func newShop(t *testing.T) *shop { return &shop{t: t, store: toolbelt.NewMemoryStore(1 << 20)} }

type verdict struct {
	Shipped bool `json:"shipped"`
}

func (s *shop) replica(opts ...toolbelt.Option) *toolbelt.Registry {
	tool := func(name string, opts ...toolbelt.Option) *toolbelt.Callable {
		return toolbelt.Func(name, "Do it.", func(context.Context, struct{}) (string, error) {
			time.Sleep(time.Second)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.runs = append(s.runs, name)
			return name + " done", nil
		}, opts...)
	}
	park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
	reg := toolbelt.NewRegistry(append(opts, toolbelt.UseStore(s.store), park)...)
	require.NoError(s.t, reg.Add(tool("look", toolbelt.ReadOnly()), tool("ship"), tool("charge", toolbelt.Destructive()),
		tool("mail", toolbelt.RateLimit(1, time.Hour, toolbelt.Shared)), toolbelt.Answer[verdict]("answer", "Answer.")))
	return reg
}

func (s *shop) ran() string { return strings.Join(s.runs, " ") }

func turnOf(names string) (calls []toolbelt.Call) {
	for i, name := range strings.Fields(names) {
		c := toolbelt.Call{ID: string(rune('a' + i)), Name: name, Args: "{}"}
		if name == "answer" {
			c.Args = `{"shipped":"true"}`
		}
		calls = append(calls, c)
	}
	return calls
}

func viaJSON(t *testing.T, results []toolbelt.Result) (back []toolbelt.Result) {
	text, err := json.Marshal(results)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &back))
	return back
}

func statusesOf(results []toolbelt.Result) string {
	var names []string
	for _, res := range results {
		names = append(names, res.Status.String())
	}
	return strings.Join(names, " ")
}

func approveAll(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
func denyAll(toolbelt.Approval) toolbelt.Decision    { return toolbelt.Deny("no") }

func inBubble(t *testing.T, name string, test func(*testing.T, *shop)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newShop(t)) }) })
}

func TestResumeAll(t *testing.T) {
	pause := func(t *testing.T, s *shop, names string) ([]toolbelt.Call, []toolbelt.Result) {
		calls := turnOf(names)
		return calls, viaJSON(t, s.replica().CallAll(t.Context(), calls))
	}
	inBubble(t, "goes on in another process", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "answer ship charge look ship")
		require.Equal(t, "skipped ok needs_approval skipped skipped", statusesOf(paused))
		results := s.replica().ResumeAll(t.Context(), calls, paused, approveAll)
		assert.Equal(t, "ok ok ok ok ok", statusesOf(results))
		assert.Equal(t, "ship charge look ship", s.ran())
		assert.True(t, results[0].Final)
		assert.Equal(t, verdict{true}, results[0].Value)
	})
	inBubble(t, "a denial holds the writes back, and stands", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "charge look ship answer")
		for _, decide := range []func(toolbelt.Approval) toolbelt.Decision{denyAll, approveAll} {
			results := s.replica().ResumeAll(t.Context(), calls, paused, decide)
			assert.Equal(t, "denied ok skipped skipped", statusesOf(results))
			assert.False(t, results[3].Final)
		}
		assert.Equal(t, "look", s.ran())
	})
	inBubble(t, "many at once run nothing twice", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "charge look ship ship")
		var all sync.WaitGroup
		for range 8 {
			reg := s.replica()
			all.Go(func() {
				results := reg.ResumeAll(t.Context(), calls, paused, approveAll)
				assert.Equal(t, "ok ok ok ok", statusesOf(results))
				assert.Equal(t, "charge done", results[0].Text)
			})
		}
		all.Wait()
		assert.Equal(t, "charge look ship ship", s.ran())
	})
	inBubble(t, "pauses again, and an old copy of the results catches up", func(t *testing.T, s *shop) {
		calls, first := pause(t, s, "charge charge ship")
		second := viaJSON(t, s.replica().ResumeAll(t.Context(), calls, first, approveAll))
		require.Equal(t, "ok needs_approval skipped", statusesOf(second))
		assert.Equal(t, second[1].Parked.ID, s.replica().ResumeAll(t.Context(), calls, first, nil)[1].Parked.ID)
		assert.Equal(t, "ok ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, second, approveAll)))
		assert.Equal(t, "ok ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, first, denyAll)))
		assert.Equal(t, "charge charge ship", s.ran())
	})
	inBubble(t, "what the model was told did not run stays so", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "mail charge mail ship")
		for range 2 {
			assert.Equal(t, "ok ok limited skipped", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
			time.Sleep(2 * time.Hour)
		}
	})
	inBubble(t, "other calls are refused, and use nothing up", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "ship charge ship")
		changed := turnOf("ship charge ship")
		changed[2].Args = `{ }`
		assert.Equal(t, "ok invalid invalid", statusesOf(s.replica().ResumeAll(t.Context(), changed, paused, approveAll)))
		assert.Equal(t, "ok invalid", statusesOf(s.replica().ResumeAll(t.Context(), calls[:2], paused[:2], approveAll)))
		assert.Equal(t, "ok ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
	})
	inBubble(t, "stays paused without a decision", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "charge ship")
		paused = s.replica().ResumeAll(t.Context(), calls, paused, func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Park() })
		paused = s.replica().ResumeAll(t.Context(), calls, paused, func(toolbelt.Approval) toolbelt.Decision { panic("no decision") })
		assert.Equal(t, "ok ok", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
	})
	inBubble(t, "another caller cannot decide", func(t *testing.T, s *shop) {
		calls, paused := pause(t, s, "charge ship")
		s.replica().ResumeAll(toolbelt.WithCaller(t.Context(), "bob"), calls, paused, approveAll)
		assert.Empty(t, s.ran())
	})
	inBubble(t, "independent calls are each decided", func(t *testing.T, s *shop) {
		reg, calls := s.replica(toolbelt.IndependentCalls()), turnOf("charge ship charge")
		assert.Equal(t, "ok ok ok", statusesOf(reg.ResumeAll(t.Context(), calls, reg.CallAll(t.Context(), calls), approveAll)))
		assert.Equal(t, "ship charge charge", s.ran())
	})
}

func TestAnswer(t *testing.T) {
	inBubble(t, "is not final beside a call that failed", func(t *testing.T, s *shop) {
		calls := turnOf("answer look")
		calls[1].Args = `{"unknown":1}`
		res := s.replica().CallAll(t.Context(), calls)[0]
		assert.False(t, res.Final)
		assert.Contains(t, res.Text, "the call to look has not succeeded")
	})
	inBubble(t, "has its type on a keyed repeat elsewhere", func(t *testing.T, s *shop) {
		call := turnOf("answer")[0]
		call.IdempotencyKey = "k"
		for range 2 {
			res := s.replica().Call(t.Context(), call)
			assert.True(t, res.Final)
			assert.Equal(t, verdict{true}, res.Value)
		}
	})
	t.Run("may be a list", func(t *testing.T) {
		assert.Equal(t, []int{1}, toolbelt.Answer[[]int]("answer", "Answer.").Call(t.Context(), `{"answer":[1]}`).Value)
	})
}

func TestATurnStaysPausedWhenTheHostCannotSupplyAValue(t *testing.T) {
	type input struct{ Tenant string }
	var failure error
	park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
	reg := toolbelt.NewRegistry(park)
	require.NoError(t, reg.Add(toolbelt.Func("charge", "Charge.", func(_ context.Context, in input) (string, error) { return in.Tenant, nil },
		toolbelt.Destructive(), toolbelt.Supply("Tenant", func(context.Context) (string, error) { return "acme", failure }))))
	calls := turnOf("charge")
	paused := reg.CallAll(t.Context(), calls)

	failure = errors.New("the directory is down")
	paused = reg.ResumeAll(t.Context(), calls, paused, approveAll)
	require.NotNil(t, paused[0].Parked)
	failure = nil
	assert.Equal(t, "acme", reg.ResumeAll(t.Context(), calls, paused, approveAll)[0].Text)
}

func TestATurnWithTheHostsKeysHasOneAnswerForEachCall(t *testing.T) {
	inBubble(t, "what the model was told did not run stays so", func(t *testing.T, s *shop) {
		calls := keyedTurn("mail charge mail")
		paused := s.replica().CallAll(t.Context(), calls)
		for range 2 {
			assert.Equal(t, "ok ok limited", statusesOf(s.replica().ResumeAll(t.Context(), calls, paused, approveAll)))
			time.Sleep(2 * time.Hour)
		}
		assert.Equal(t, "mail charge", s.ran())
	})
	inBubble(t, "a denial stands for an old copy of the results", func(t *testing.T, s *shop) {
		calls := keyedTurn("charge charge")
		first := s.replica().CallAll(t.Context(), calls)
		second := s.replica().ResumeAll(t.Context(), calls, first, approveAll)
		require.Equal(t, "ok denied", statusesOf(s.replica().ResumeAll(t.Context(), calls, second, denyAll)))
		assert.Equal(t, "ok denied", statusesOf(s.replica().ResumeAll(t.Context(), calls, first, approveAll)))
		assert.Equal(t, "charge", s.ran())
	})
	inBubble(t, "a key that was used outside the turn still counts", func(t *testing.T, s *shop) {
		calls := keyedTurn("charge ship")
		paused := s.replica().CallAll(t.Context(), calls)
		s.replica().Call(t.Context(), calls[1])
		assert.True(t, s.replica().ResumeAll(t.Context(), calls, paused, approveAll)[1].Reused)
		assert.Equal(t, "ship charge", s.ran())
	})
}

func TestATurnStaysPausedWhenSomeoneElseResumesIt(t *testing.T) {
	inBubble(t, "so that a host may save those results", func(t *testing.T, s *shop) {
		calls := turnOf("charge ship")
		paused := s.replica().CallAll(as(t, "ann"), calls)
		saved := viaJSON(t, s.replica().ResumeAll(as(t, "boss"), calls, paused, approveAll))
		assert.Equal(t, "ok ok", statusesOf(s.replica().ResumeAll(as(t, "ann"), calls, saved, approveAll)))

		for _, res := range s.replica().ResumeAll(as(t, "boss"), calls, paused, approveAll) {
			assert.Contains(t, res.Text, "may have run before")
		}
		assert.Equal(t, "charge ship", s.ran())
	})
}

func TestAViewOnDemandLoadsWhatItResumes(t *testing.T) {
	newView := func(t *testing.T, s *shop) *toolbelt.Registry {
		view, err := s.replica().OnDemand()
		require.NoError(t, err)
		return view
	}
	inBubble(t, "a turn", func(t *testing.T, s *shop) {
		calls := turnOf("charge ship")
		paused := s.replica().CallAll(t.Context(), calls)
		assert.Equal(t, "ok ok", statusesOf(newView(t, s).ResumeAll(t.Context(), calls, paused, approveAll)))
	})
	inBubble(t, "one call", func(t *testing.T, s *shop) {
		parked := s.replica().Call(t.Context(), callTo("charge")).Parked
		assert.Equal(t, toolbelt.StatusOK, newView(t, s).Resume(t.Context(), *parked, toolbelt.Approve()).Status)
	})
}

func TestACallThatJSONWouldAlterIsRefusedBeforeItsTurnIsKept(t *testing.T) {
	inBubble(t, "invalid UTF-8", func(t *testing.T, s *shop) {
		searched := new(counter)
		reg := s.replica()
		require.NoError(t, reg.Add(searched.search()))
		calls := []toolbelt.Call{callTo("charge"), callOf("search", "{\"query\":\"caf\xe9\"}")}
		paused := viaJSON(t, reg.CallAll(t.Context(), calls))
		calls[1].Args = strings.ToValidUTF8(calls[1].Args, "\uFFFD")
		assert.Equal(t, "ok invalid", statusesOf(reg.ResumeAll(t.Context(), calls, paused, approveAll)))
		assert.Zero(t, searched.count())
	})
}
