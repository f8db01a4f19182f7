package temporal

import (
	"cmp"
	"context"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
)

// A plan is all that a workflow knows of a tool and of the options. It is kept in
// the history, so that a replay takes the same path after they have changed.
type plan struct {
	Activity        string        `json:"activity"`
	Tool            string        `json:"tool"` // for use in a sentence
	ReadOnly        bool          `json:"readOnly,omitempty"`
	ReadsInOrder    bool          `json:"readsInOrder,omitempty"`
	IsAnswer        bool          `json:"isAnswer,omitempty"`
	Attempts        int32         `json:"attempts"`
	Timeout         time.Duration `json:"timeout"`
	Heartbeat       time.Duration `json:"heartbeat"`
	MaxPayloadBytes int           `json:"maxPayloadBytes"`
	Name            string        `json:"name,omitempty"`     // from Options
	Registry        string        `json:"registry,omitempty"` // its fingerprint

	Exposes bool `json:"exposes,omitempty"` // the tool was added after New, which would have refused it

	// LookedUp says that the plan comes from a local activity. Only under such a
	// plan do workers apply the rule of a turn, and large calls wait for each other.
	LookedUp bool `json:"lookedUp,omitempty"`
}

const (
	// timeoutMargin is for the policies outside a tool's deadline. It lets the
	// registry answer for a tool that times out, before Temporal does.
	timeoutMargin = time.Minute

	lookupTimeout = time.Minute

	noTimeout = 10 * 365 * 24 * time.Hour // an activity must have one

	notRegistered = "ActivityNotRegisteredError" // the SDK's type of error
)

func (t *Tools) plan(ctx workflow.Context, name string) plan {
	// The marker has the whole plan in some histories. This release records only that a lookup follows.
	var p plan
	recorded := workflow.SideEffect(ctx, func(workflow.Context) any { return plan{LookedUp: true} })
	if err := recorded.Get(&p); err != nil {
		panic(err) // fails the workflow task, which Temporal tries again, and not the workflow
	}
	if !p.LookedUp {
		return p
	}
	// A lookup runs the host's VisibleIf rules, which may block, as workflow code must not.
	lookup, _ := workflow.NewDisconnectedContext(ctx)
	lookup = workflow.WithLocalActivityOptions(lookup, workflow.LocalActivityOptions{StartToCloseTimeout: lookupTimeout})
	if err := workflow.ExecuteLocalActivity(lookup, t.lookUp, caller(ctx), name).Get(lookup, &p); err != nil {
		panic(err) // it is tried until it succeeds, so this is a result that cannot be decoded
	}
	return p
}

// lookUp is the local activity behind [Tools.plan].
func (t *Tools) lookUp(ctx context.Context, caller, name string) (plan, error) {
	// The zero spec is safe for a tool that only another worker has: it writes, and has no deadline.
	spec, _ := t.registry.Lookup(toolbelt.WithCaller(ctx, caller), name)
	return t.planFor(spec), nil
}

func (t *Tools) planFor(spec toolbelt.Spec) plan {
	p := plan{
		Name: t.options.Name, Registry: t.fingerprint, LookedUp: true, Exposes: t.wouldExpose(spec),
		Activity: activityType(t.options.Name, sharedActivity), Tool: subject(spec), Attempts: 1,
		ReadOnly: spec.ReadOnly, ReadsInOrder: spec.ReadsInOrder, IsAnswer: spec.IsAnswer,
		Timeout:   min(cmp.Or(spec.Timeout, noTimeout), noTimeout) + timeoutMargin,
		Heartbeat: t.options.HeartbeatTimeout, MaxPayloadBytes: t.options.MaxPayloadBytes,
	}
	if t.named[spec.Name] {
		p.Activity = activityType(t.options.Name, toolActivity+spec.Name)
	}
	if spec.Idempotent {
		p.Attempts = t.options.MaxAttempts
	}
	return p
}

func subject(spec toolbelt.Spec) string { return cmp.Or(spec.Name, "The tool") }

// apply keeps the workflow's own choice of task queue, priority and time in the queue.
func (p plan) apply(ctx workflow.Context) workflow.Context {
	own := workflow.GetActivityOptions(ctx)
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              own.TaskQueue,
		Priority:               own.Priority,
		ScheduleToStartTimeout: own.ScheduleToStartTimeout,
		StartToCloseTimeout:    p.Timeout,
		HeartbeatTimeout:       p.Heartbeat,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: p.Attempts, NonRetryableErrorTypes: []string{notRegistered}},
	})
}
