package policy_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

// turnMakers are the ways to make the calls of one turn.
var turnMakers = map[string]func(context.Context, *toolbelt.Registry, []toolbelt.Call) []toolbelt.Result{
	"CallAll": func(ctx context.Context, reg *toolbelt.Registry, calls []toolbelt.Call) []toolbelt.Result {
		return reg.CallAll(ctx, calls)
	},
	"Turn": func(ctx context.Context, reg *toolbelt.Registry, calls []toolbelt.Call) (results []toolbelt.Result) {
		var turn toolbelt.Turn
		for _, c := range calls {
			results = append(results, turn.Call(ctx, reg, c))
		}
		return results
	},
	"CallAt": resumeTurn,
}

// resumeTurn makes the calls as a framework does each time that it resumes one checkpoint.
func resumeTurn(ctx context.Context, reg *toolbelt.Registry, calls []toolbelt.Call) (results []toolbelt.Result) {
	var turn toolbelt.Turn
	for i, c := range calls {
		results = append(results, turn.CallAt(ctx, reg, fmt.Sprint("checkpoint ", i), c))
	}
	return results
}

func TestAWriteHasOneAnswerAtItsPlace(t *testing.T) {
	for _, hostsKey := range []string{"", "order-7"} {
		tries := 0
		busyOnce := func(context.Context, struct{}) (any, error) {
			tries++
			if tries == 1 {
				return nil, toolbelt.Errorf("it is busy: %w", toolbelt.ErrNotRun)
			}
			return "charged", nil
		}
		reg := registry(t, nil, toolbelt.Func("charge", "", busyOnce), named("ship", constant(1)), named("look", constant(1), toolbelt.ReadOnly()))
		turn := calls("charge ship look")
		turn[0].IdempotencyKey = hostsKey
		for range 2 {
			assert.Equal(t, "skipped skipped ok", statuses(resumeTurn(t.Context(), reg, turn)))
		}
		assert.Equal(t, "charged", reg.Call(t.Context(), turn[0]).Text, "the model can make the call again")
		assert.Equal(t, 2, tries)
	}
}

func TestWhatFollowsAWrite(t *testing.T) {
	destructive := toolbelt.Destructive()
	for _, c := range []struct {
		name   string
		charge *toolbelt.Callable
		want   string // of charge, ship and look, which only reads
		reason string
	}{
		{"it succeeds", named("charge", constant(1)), "ok ok ok", ""},
		{"it succeeds and cannot be shown", named("charge", constant(explosive{})), "internal ok ok", ""},
		{"it fails", named("charge", failing(toolbelt.Errorf("declined"))), "failed skipped ok", "did not succeed"},
		{"it has a private error", named("charge", failing(errDown)), "internal skipped ok", "did not succeed"},
		{"it is denied", named("charge", constant(1), destructive, deciding(toolbelt.Deny(""))), "denied skipped ok", "did not succeed"},
		{"it has no approver", named("charge", constant(1), destructive), "needs_approval skipped ok", "did not succeed"},
		{"its arguments are refused", toolbelt.Func("charge", "", func(context.Context, searchArgs) (any, error) { return 1, nil }), "invalid skipped ok", "did not succeed"},
		{"there is no such tool", named("other", constant(1)), "unknown_tool skipped ok", "did not succeed"},
		{"it is parked", named("charge", constant(1), destructive, parking), "needs_approval skipped skipped", "waiting for approval"},
		{"it times out", named("charge", hang), "interrupted skipped skipped", "unknown"},
	} {
		for way, makeTurn := range turnMakers {
			runCase(t, c.name+", by "+way, func(t *testing.T) {
				reg := registry(t, nil, c.charge, named("ship", constant(1)), named("look", constant(1), toolbelt.ReadOnly()))
				results := makeTurn(t.Context(), reg, calls("charge ship look"))
				assert.Equal(t, c.want, statuses(results))
				assert.Contains(t, results[1].Text, c.reason)
			})
		}
	}
}

func TestWhatDoesNotStopATurn(t *testing.T) {
	ship := named("ship", constant(1))
	for way, makeTurn := range turnMakers {
		t.Run("a read that fails, by "+way, func(t *testing.T) {
			reg := registry(t, nil, named("look", failing(errDown), toolbelt.ReadOnly()), ship)
			assert.Equal(t, "internal ok", statuses(makeTurn(t.Context(), reg, calls("look ship"))))
		})
		t.Run("a write among independent calls, by "+way, func(t *testing.T) {
			reg := registry(t, with(toolbelt.IndependentCalls()), named("charge", failing(errDown)), ship)
			assert.Equal(t, "internal ok", statuses(makeTurn(t.Context(), reg, calls("charge ship"))))
		})
	}
}

func TestARepeatedTurnEndsAsTheFirstDid(t *testing.T) {
	reg := registry(t, nil, named("charge", constant(explosive{})), named("ship", constant(1)))
	for range 2 {
		results := reg.CallAll(t.Context(), []toolbelt.Call{keyed("charge", "{}", "1"), keyed("ship", "{}", "2")})
		assert.Equal(t, "internal ok", statuses(results))
	}
}

func TestAWriteThatMayHaveHappenedSaysSo(t *testing.T) {
	for _, c := range []struct {
		name string
		run  body
		want string
	}{
		{"a public timeout", failing(toolbelt.Errorf("the bank did not answer: %w", context.DeadlineExceeded)), "interrupted skipped"},
		{"a network timeout", failing(fmt.Errorf("read: %w", os.ErrDeadlineExceeded)), "interrupted skipped"},
		{"the tool's own word", failing(toolbelt.ErrOutcomeUnknown), "interrupted skipped"},
		{"a closed connection", failing(io.EOF), "internal skipped"},
		{"a panic", func(context.Context) (any, error) { panic("bug") }, "internal skipped"},
	} {
		t.Run(c.name, func(t *testing.T) {
			results := registry(t, nil, named("pay", c.run), named("ship", constant(1))).CallAll(t.Context(), calls("pay ship"))
			assert.Equal(t, c.want, statuses(results))
			assert.Contains(t, results[0].Text, ". The outcome is unknown")
			assert.NotContains(t, named("look", c.run, toolbelt.ReadOnly()).Call(t.Context(), "{}").Text, "may have happened")
		})
	}
}
