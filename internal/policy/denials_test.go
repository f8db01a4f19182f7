package policy_test

import (
	"context"
	"encoding/json"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// parkIn parks the keyed call to charge, in a turn where it has this id.
func (s *shop) parkIn(id string) storedTurn {
	calls := keyedTurn("charge ship")
	calls[0].ID = id
	results := s.replica().CallAll(s.t.Context(), calls)
	require.NotNil(s.t, results[0].Parked)
	return storedTurn{calls, results}
}

func (s *shop) resumeTurn(turn storedTurn, decide func(toolbelt.Approval) toolbelt.Decision) string {
	return statusesOf(s.replica().ResumeAll(s.t.Context(), turn.Calls, turn.Results, decide))
}

func TestADenialVoidsEveryOpenApprovalOfItsKey(t *testing.T) {
	for name, deny := range map[string]func(*shop, storedTurn){
		"by ResumeAll": func(s *shop, turn storedTurn) { s.resumeTurn(turn, denyAll) },
		"by Resume": func(s *shop, turn storedTurn) {
			s.replica().Resume(s.t.Context(), *turn.Results[0].Parked, toolbelt.Deny(""))
		},
		"by middleware": func(s *shop, _ storedTurn) {
			s.replica(toolbelt.Use(func(toolbelt.Handler) toolbelt.Handler {
				return func(context.Context, *toolbelt.Request) toolbelt.Result {
					return toolbelt.Result{Status: toolbelt.StatusDenied}
				}
			})).CallAll(s.t.Context(), keyedTurn("charge"))
		},
		"by the approver": func(s *shop, _ storedTurn) {
			ctx, cancel := context.WithCancel(s.t.Context())
			defer cancel()
			denyAndLeave := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
				cancel()
				return toolbelt.Deny(""), nil
			})
			reg := registry(s.t, with(toolbelt.UseStore(s.store), denyAndLeave), named("charge", hang, toolbelt.Destructive()))
			reg.CallAll(ctx, keyedTurn("charge"))
		},
	} {
		inBubble(t, name, func(t *testing.T, s *shop) {
			before, denied, late, after := s.parkIn("before"), s.parkIn("denied"), s.parkIn("late"), s.parkIn("after")
			deny(s, denied)
			time.Sleep(23 * time.Hour)
			afresh := s.parkIn("after")
			assert.NotEqual(t, after.Results[0].Parked.ID, afresh.Results[0].Parked.ID, "a repeat got a void approval")

			assert.Equal(t, "denied skipped", s.resumeTurn(before, approveAll))
			res := s.replica().Resume(t.Context(), *after.Results[0].Parked, toolbelt.Approve())
			assert.Contains(t, res.Text, "asked for more than once, and was denied")
			assert.Nil(t, res.Parked)
			assert.Empty(t, s.ran())

			s.resumeTurn(late, denyAll)
			assert.Equal(t, "ok ok", s.resumeTurn(afresh, approveAll), "denying a void approval has voided this one")
			assert.Equal(t, "charge ship", s.ran())
		})
	}
}

func TestADenialCountsWhateverElseStopsTheCall(t *testing.T) {
	for _, status := range []toolbelt.Status{
		toolbelt.StatusOK, toolbelt.StatusInvalid, toolbelt.StatusDenied, toolbelt.StatusFailed, toolbelt.StatusLimited, toolbelt.StatusSkipped,
	} {
		inBubble(t, status.String(), func(t *testing.T, s *shop) {
			stopping := s.replica(toolbelt.Use(func(toolbelt.Handler) toolbelt.Handler {
				return func(context.Context, *toolbelt.Request) toolbelt.Result { return toolbelt.Result{Status: status} }
			}))
			unkeyed := storedTurn{Calls: turnOf("charge ship")}
			unkeyed.Results = s.replica().CallAll(t.Context(), unkeyed.Calls)
			denied, other := s.parkIn("denied"), s.parkIn("other")
			for _, turn := range []storedTurn{unkeyed, denied} {
				assert.Equal(t, "denied skipped", statusesOf(stopping.ResumeAll(t.Context(), turn.Calls, turn.Results, denyAll)))
			}
			for _, turn := range []storedTurn{unkeyed, denied, other} {
				assert.Equal(t, "denied skipped", s.resumeTurn(turn, approveAll))
			}
			assert.Empty(t, s.ran())
		})
	}
}

func TestADenialCountsWhileAnotherTurnsJobHasTheKey(t *testing.T) {
	inBubble(t, "which then fails", func(t *testing.T, s *shop) {
		var runs atomic.Int32
		failSlowly := func(context.Context) (any, error) {
			runs.Add(1)
			time.Sleep(10 * time.Second)
			return nil, toolbelt.Errorf("declined")
		}
		reg := registry(t, with(parking), named("charge", failSlowly, toolbelt.Destructive(), toolbelt.Idempotent(), toolbelt.Background(time.Second)))
		park := func(id string) storedTurn {
			calls := keyedTurn("charge")
			calls[0].ID = id
			return storedTurn{calls, reg.CallAll(t.Context(), calls)}
		}
		first, second := park("first"), park("second")
		require.NotEmpty(t, reg.ResumeAll(t.Context(), first.Calls, first.Results, approveAll)[0].Job)
		reg.ResumeAll(t.Context(), second.Calls, second.Results, denyAll)
		time.Sleep(time.Minute)

		assert.Equal(t, "denied", statusesOf(reg.ResumeAll(t.Context(), second.Calls, second.Results, approveAll)))
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestADenialBindsNoOtherCallerKeyOrTool(t *testing.T) {
	reg := registry(t, with(parking))
	wipe := func() *toolbelt.Registry {
		return viewWith(t, reg, named("wipe", constant("done"), toolbelt.Destructive()))
	}
	own, namesake := wipe(), wipe()
	park := func(reg *toolbelt.Registry, caller, key string) toolbelt.Approval {
		return *reg.Call(as(t, caller), keyed("wipe", "{}", key)).Parked
	}
	bobs, otherKey, namesakes := park(own, "bob", "k"), park(own, "ann", "other"), park(namesake, "ann", "k")

	own.Resume(as(t, "ann"), park(own, "ann", "k"), toolbelt.Deny(""))
	assert.Equal(t, "done", own.Resume(as(t, "bob"), bobs, toolbelt.Approve()).Text)
	assert.Equal(t, "done", own.Resume(as(t, "ann"), otherKey, toolbelt.Approve()).Text)
	assert.Equal(t, "done", namesake.Resume(as(t, "ann"), namesakes, toolbelt.Approve()).Text)
}

// A storedDenial is a key that was parked in one turn, denied in a second, and then parked in a third.
type storedDenial struct {
	Records      map[string]string
	Voided, Open storedTurn
}

// TestAStoredDenialStillCounts reads a file that is never rewritten: a new version adds one.
func TestAStoredDenialStillCounts(t *testing.T) {
	var stored storedDenial
	data, err := os.ReadFile("testdata/denial-v1.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &stored))

	inBubble(t, "format 1", func(t *testing.T, s *shop) {
		for key, value := range stored.Records {
			_, err := s.store.CompareAndSwap(context.Background(), key, nil, []byte(value), time.Hour)
			require.NoError(t, err)
		}
		assert.Equal(t, "denied skipped", s.resumeTurn(stored.Voided, approveAll))
		assert.Equal(t, "ok ok", s.resumeTurn(stored.Open, approveAll))
	})
}
