package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
)

type payment struct {
	Amount int    `json:"amount" default:"5"`
	PIN    string `json:"pin" toolbelt:"secret"`
}

// A bank has one tool, which needs approval.
type bank struct {
	*toolbelt.Registry
	paid atomic.Int32
}

func newBank(t *testing.T, options ...toolbelt.Option) (*bank, *scene) {
	b := &bank{}
	b.Registry = registry(t, toolbelt.Func("pay", "", func(_ context.Context, in payment) (string, error) {
		b.paid.Add(1)
		return fmt.Sprint("paid ", in.Amount, " with ", in.PIN), nil
	}, append(options, toolbelt.Destructive())...))
	s := sceneOf(t, b.Registry)
	s.calls = []toolbelt.Call{{ID: "call_1", Name: "pay", Args: `{"PIN":"swordfish"}`}}
	return b, s
}

func TestApprovalWorksOnce(t *testing.T) {
	t.Parallel()
	park := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }
	for name, approver := range map[string]toolbelt.Option{"ours": {}, "one that only parks": toolbelt.Approver(park)} {
		t.Run(name, func(t *testing.T) {
			b, s := newBank(t, approver)
			s.review = func(a toolbelt.Approval) []temporal.Decision {
				direct := b.Resume(toolbelt.WithCaller(t.Context(), "user-7"), a, toolbelt.Approve())
				assert.Equal(t, toolbelt.StatusDenied, direct.Status, "only the workflow may resume it")
				return []temporal.Decision{{ID: "other", Approve: true}, {ID: a.ID, Approve: true}, {ID: a.ID, Approve: true}, {ID: a.ID}}
			}
			res := s.play(t)[0]
			assert.Contains(t, res.Text, "paid 5")
			assert.Len(t, res.Repairs, 1)
			assert.EqualValues(t, 1, b.paid.Load())
			assert.Equal(t, 3, s.refused)

			require.Len(t, s.reviewed, 1)
			a := s.reviewed[0]
			assert.Equal(t, []string{"pay", "call_1", "user-7"}, []string{a.Tool, a.CallID, a.Caller})
			assert.Contains(t, string(a.Args), `"amount":5`)
			assert.WithinDuration(t, time.Now().Add(24*time.Hour), a.Expires, time.Hour)
			assert.NotContains(t, string(a.Args)+s.recorded, "swordfish")
		})
	}
}

func TestDenialHoldsEvenIfTheToolNoLongerNeedsApproval(t *testing.T) {
	t.Parallel()
	b, s := newBank(t)
	s.review = func(a toolbelt.Approval) []temporal.Decision {
		assert.NoError(t, errors.Join(b.Remove("pay"), b.Add(toolbelt.Func("pay", "", func(context.Context, payment) (int32, error) { return b.paid.Add(1), nil }))))
		return []temporal.Decision{{ID: a.ID, Reason: strings.Repeat("x", 2001)}, {ID: a.ID, Reason: "over budget"}}
	}
	res := s.play(t)[0]
	assert.Equal(t, toolbelt.StatusDenied, res.Status)
	assert.Equal(t, "pay did not run: approval was denied. The reason: over budget", res.Text)
	assert.Equal(t, 1, s.refused)
	assert.Zero(t, b.paid.Load())
}

func TestDenialGoesThroughTheToolsOptions(t *testing.T) {
	t.Parallel()
	var denials atomic.Int32
	b, s := newBank(t, toolbelt.Redact("sk-live-123"), toolbelt.MaxResultBytes(300),
		toolbelt.VisibleIf(func(ctx context.Context) bool { return toolbelt.Caller(ctx) == "user-7" }),
		toolbelt.Observe(func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
			return ctx, func(res toolbelt.Result) {
				if res.Status == toolbelt.StatusDenied {
					denials.Add(1)
				}
			}
		}))
	s.review = func(a toolbelt.Approval) []temporal.Decision {
		return []temporal.Decision{{ID: a.ID, Reason: "not with sk-live-123 or swordfish" + strings.Repeat(", no", 400)}}
	}
	res := s.play(t)[0]
	assert.Equal(t, toolbelt.StatusDenied, res.Status)
	assert.Contains(t, res.Text, "The reason: not with")
	assert.NotRegexp(t, "sk-live-123|swordfish", res.Text)
	assert.LessOrEqual(t, len(res.Text), 300)
	assert.EqualValues(t, 1, denials.Load())
	assert.Zero(t, b.paid.Load())
}

func TestDenialOfAToolThatIsGoneHasNoUnscrubbedReason(t *testing.T) {
	t.Parallel()
	b, s := newBank(t)
	s.review = func(a toolbelt.Approval) []temporal.Decision {
		assert.NoError(t, b.Remove("pay"))
		return []temporal.Decision{{ID: a.ID, Reason: "swordfish"}}
	}
	assert.Equal(t, "pay did not run: approval was denied.", s.play(t)[0].Text)
}

func TestReviewerSeesTheLabelAndApprovesOnlyUnderIt(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	b, s := newBank(t, toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
		if asked.Add(1) == 1 {
			return toolbelt.ParkWith("support"), nil
		}
		return toolbelt.ParkWith("finance"), nil
	}))
	s.review = approve
	assert.Equal(t, "ok", statuses(s.play(t)))
	require.Len(t, s.reviewed, 2)
	assert.Equal(t, []string{"support", "finance"}, []string{s.reviewed[0].Label, s.reviewed[1].Label})
	assert.EqualValues(t, 1, b.paid.Load())
}

func TestAnEarlierSessionsApprovalCanBeAnswered(t *testing.T) {
	tools, err := newTools()
	require.NoError(t, err)
	other := toolsOf(t, registry(t), temporal.Options{})
	env := newTestEnvironment()
	require.NoError(t, tools.Register(env))
	env.RegisterDelayedCallback(func() {
		value, err := env.QueryWorkflow(temporal.PendingQuery)
		require.NoError(t, err)
		var pending []toolbelt.Approval
		require.NoError(t, value.Get(&pending))
		require.Len(t, pending, 1)
		env.UpdateWorkflow(temporal.DecideUpdate, "1", outcome(func(error) {}), approve(pending[0])[0])
	}, time.Minute)
	env.ExecuteWorkflow(func(ctx workflow.Context) (string, error) {
		first, err := tools.Start(ctx)
		if err != nil {
			return "", err
		}
		_, err = other.Start(ctx)
		return first.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`}).Text, err
	})
	var text string
	require.NoError(t, env.GetWorkflowResult(&text))
	assert.Contains(t, text, "refunded A-1")
}

func TestApprovalExpires(t *testing.T) {
	t.Parallel()
	b, s := newBank(t, toolbelt.ApprovalLifetime(3*time.Second))
	assert.Contains(t, s.play(t)[0].Text, "nobody gave approval in time")
	assert.Zero(t, b.paid.Load())
}

func TestExpiredApprovalIsNotPendingWhileAWorkerWordsIt(t *testing.T) {
	t.Parallel()
	_, s := newBank(t)
	env, pending := newTestEnvironment(), []toolbelt.Approval{{}}
	require.NoError(t, s.tools.Register(env))
	env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		if value, err := env.QueryWorkflow(temporal.PendingQuery); info.ActivityType.Name == "toolbelt.deny" && assert.NoError(t, err) {
			assert.NoError(t, value.Get(&pending))
		}
	})
	env.ExecuteWorkflow(s.workflow)
	assert.Empty(t, pending)
}

func TestCallThatChangedIsAskedAboutAgain(t *testing.T) {
	t.Parallel()
	type dearer struct {
		Amount int    `json:"amount" default:"500"`
		PIN    string `json:"pin" toolbelt:"secret"`
	}
	b, s := newBank(t)
	s.review = func(a toolbelt.Approval) []temporal.Decision {
		if len(s.reviewed) > 1 {
			return []temporal.Decision{{ID: a.ID}}
		}
		assert.NoError(t, errors.Join(b.Remove("pay"), b.Add(
			toolbelt.Func("pay", "", func(context.Context, dearer) (int32, error) { return b.paid.Add(1), nil }, toolbelt.Destructive()))))
		return approve(a)
	}
	assert.Equal(t, "denied", statuses(s.play(t)))
	require.Len(t, s.reviewed, 2)
	assert.Contains(t, string(s.reviewed[1].Args), `"amount":500`)
	assert.Zero(t, b.paid.Load())
}

// busyOnce is a store whose rate limit refuses the first call.
type busyOnce struct {
	toolbelt.Store
	asked atomic.Bool
}

func (s *busyOnce) Take(context.Context, string, int, time.Duration) (time.Duration, error) {
	if s.asked.Swap(true) {
		return 0, nil
	}
	return time.Second, nil
}

func TestApprovalIsNotLostToALimit(t *testing.T) {
	t.Parallel()
	b, s := newBank(t, toolbelt.RateLimit(1, time.Second, toolbelt.Shared), toolbelt.UseStore(&busyOnce{Store: toolbelt.NewMemoryStore(1 << 20)}))
	s.review = approve
	assert.Equal(t, "ok", statuses(s.play(t)))
	assert.Len(t, s.reviewed, 1)
	assert.EqualValues(t, 1, b.paid.Load())
}

func TestFailingOnApprovalMeansNoRun(t *testing.T) {
	t.Parallel()
	b, s := newBank(t)
	s.script = func(ctx workflow.Context, session *temporal.Session) []toolbelt.Result {
		session.OnApproval = func(workflow.Context, toolbelt.Approval) error { return errors.New("mail.internal is down") }
		return session.CallAll(ctx, s.calls)
	}
	res := s.play(t)[0]
	assert.Equal(t, toolbelt.StatusSkipped, res.Status)
	assert.NotContains(t, res.Text, "mail.internal")
	assert.Zero(t, b.paid.Load())
}

// With a server, TestKilledWorker shows the same with real processes.
func TestParkedCallNeedsNothingFromTheStore(t *testing.T) {
	t.Parallel()
	b, s := newBank(t, toolbelt.UseStore(toolbelt.NewMemoryStore(1<<20)))
	s.review = func(a toolbelt.Approval) []temporal.Decision {
		assert.NoError(t, errors.Join(b.Remove("pay"), b.Add(toolbelt.Func("pay", "", func(context.Context, payment) (string, error) {
			return "paid by a new tool with a new store", nil
		}, toolbelt.Destructive(), toolbelt.UseStore(toolbelt.NewMemoryStore(1<<20))))))
		return approve(a)
	}
	assert.Equal(t, "paid by a new tool with a new store", s.play(t)[0].Text)
	assert.Len(t, s.reviewed, 1)
}

func TestAKeyedCallIsApprovedAndRunsOnce(t *testing.T) {
	t.Parallel()
	b, s := newBank(t, toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			return next(toolbelt.WithCaller(ctx, "account-3"), req)
		}
	}))
	s.calls[0].IdempotencyKey = "payment-1"
	s.review = approve
	assert.Contains(t, s.play(t)[0].Text, "paid 5")
	assert.True(t, s.play(t)[0].Reused)
	assert.Len(t, s.reviewed, 1)
	assert.EqualValues(t, 1, b.paid.Load())
}

func TestTheHostsApproverHasTheLastWord(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"", "payment-1"} {
		var isFrozen atomic.Bool
		b, s := newBank(t, toolbelt.Approver(func(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
			if isFrozen.Load() {
				return toolbelt.Deny("the account is frozen"), nil
			}
			return temporal.Approver(ctx, a)
		}))
		s.calls[0].IdempotencyKey = key
		s.review = func(a toolbelt.Approval) []temporal.Decision {
			isFrozen.Store(true)
			return approve(a)
		}
		assert.Contains(t, s.play(t)[0].Text, "frozen")
		assert.Zero(t, b.paid.Load())
	}
}

func TestADenialInAnotherWorkflowVoidsAnApprovalOfTheSameKey(t *testing.T) {
	t.Parallel()
	deny := func(a toolbelt.Approval) []temporal.Decision { return []temporal.Decision{{ID: a.ID}} }
	for want, second := range map[string]func(toolbelt.Approval) []temporal.Decision{"denied": deny, "ok": approve} {
		b, s := newBank(t)
		s.calls[0].IdempotencyKey = "payment-1"
		s.review = func(a toolbelt.Approval) []temporal.Decision {
			if len(s.reviewed) > 1 {
				assert.Zero(t, b.paid.Load())
				return second(a)
			}
			twin := &scene{tools: s.tools, calls: s.calls, review: deny}
			assert.Equal(t, "denied", statuses(twin.play(t)))
			return approve(a)
		}
		assert.Equal(t, want, statuses(s.play(t)))
		assert.Len(t, s.reviewed, 2, "the reviewer is asked again")
	}
}
