// Package policy has what stands between checked arguments and a run:
// idempotency keys, approval, the cache, limits and retries. Each is a step in
// a file of its own, and [Tool.Prepare] puts them in order.
//
// Any operation on the store may fail, lose its reply, or be the last thing that
// the process does. So a step takes back what it may have written, holds a
// record only on a lease, and uses up an approval or a key at the last moment.
package policy

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/safetext"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A Tool is the policies of one tool in one registry. Set its exported fields,
// and then call Prepare. It is safe for concurrent use.
type Tool struct {
	Name       string
	ReadOnly   bool
	Idempotent bool
	Out        reflect.Type
	Origin     Origin
	Secrets    *safetext.Secrets // those that do not depend on the call
	Store      *store.Store
	Retention  time.Duration
	Approval   ApprovalRules
	Cache      CacheRules
	Limits     []Limit

	Patience  time.Duration // 0 unless it is a background tool
	Jobs      *Jobs
	Changes   *Changes
	Abandoned *deadline.Tally

	chain      handler
	idle       bool
	cached     *cache
	valueTypes sync.Map // by name, for reading stored results back
}

// A Call is a call whose arguments have passed, on one way through the policies.
type Call struct {
	ID      string
	Key     string  // the idempotency key: the host's, or else TurnKey
	TurnKey string  // set for a call of a resumed turn; see [Batch.KeyAt]
	MadeBy  string  // the Origin of the toolbelt.Call
	Ticket  *Ticket // set for a resumed call
	Batch   *Batch  // set for a call of a turn that may pause, or did
	InTurn  bool    // it is one of a turn's calls, also if the others are not known
	Job     *Job    // set for a call to a background tool
	Args    args.Checked
	Voice   *answer.Voice

	// KeyWasRead is set once the call has learned what became of earlier ones with its Key.
	KeyWasRead *atomic.Bool

	// Deadline is zero if there is none. It moves on while a person is asked.
	Deadline time.Time

	// Input returns a copy of the input, for the host's rules.
	Input func() any

	// Run runs the tool, and returns within timeLeft unless there is no deadline.
	Run func(ctx context.Context, timeLeft time.Duration) answer.Outcome

	// Log records a failure that does not change the answer.
	Log func(ctx context.Context, message string, err error)

	commits  []commit
	identity *identity
}

// A commit uses something up, just before the run. If it cannot, it returns the outcome of the call.
type commit func(context.Context) (stopped answer.Outcome, ok bool)

type (
	handler func(context.Context, *Call) answer.Outcome
	step    func(ctx context.Context, c *Call, next handler) answer.Outcome
)

// Prepare chains the steps that the tool uses. Their order is documented.
func (t *Tool) Prepare() {
	if t.Cache.Lifetime > 0 {
		t.cached = new(cache)
	}
	steps := []struct {
		step
		used bool
	}{
		{t.onceInTurn, true},
		{t.once, true},    // any call may have a key
		{t.approve, true}, // and may have been parked under an earlier definition
		{startPatience, t.Patience > 0},
		{t.cache, t.cached != nil},
		{t.limit, len(t.Limits) > 0},
		{t.noteWrite, !t.ReadOnly},
	}
	t.chain = commitAndRun
	for _, s := range slices.Backward(steps) {
		if s.used {
			next := t.chain
			t.chain = func(ctx context.Context, c *Call) answer.Outcome { return s.step(ctx, c, next) }
		}
	}
	t.idle = t.Patience == 0 && t.cached == nil && len(t.Limits) == 0 && !t.Approval.MayBeNeeded()
}

// Idle reports whether no step has anything to do for a call without a key or a ticket.
func (t *Tool) Idle() bool { return t.idle && (t.ReadOnly || !t.Changes.watched.Load()) }

// Apply takes a call through the policies and, if they let it, runs it.
func (t *Tool) Apply(ctx context.Context, c *Call) answer.Outcome { return t.chain(ctx, c) }

// isJob reports whether the call has been answered with the id of its job.
func (c *Call) isJob() bool { return c.Job != nil && c.Job.hasRecord() }

func commitAndRun(ctx context.Context, c *Call) answer.Outcome {
	for _, commit := range c.commits {
		if stopped, ok := commit(ctx); !ok {
			return stopped
		}
	}
	if ctx.Err() != nil {
		return c.Voice.Cancelled(ctx)
	}
	return c.Run(ctx, c.timeLeft())
}

// timeLeft returns 0 if there is no deadline.
func (c *Call) timeLeft() time.Duration {
	if c.Deadline.IsZero() {
		return 0
	}
	return time.Until(c.Deadline)
}

func (c *Call) isLate() bool { return !c.Deadline.IsZero() && c.timeLeft() <= 0 }

// excuse moves the deadline on by the time since start, which does not count.
func (c *Call) excuse(start time.Time) {
	if !c.Deadline.IsZero() {
		c.Deadline = c.Deadline.Add(time.Since(start))
	}
}

// inTime returns a context for work on the store that ends at the call's deadline.
func (c *Call) inTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Deadline.IsZero() || c.timeLeft() > store.Timeout { // the store's own bound is the tighter
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, c.Deadline)
}

// meter returns a meter for work on the arguments that ends with the call.
func (c *Call) meter(ctx context.Context) *deadline.Meter {
	m := new(deadline.Meter)
	m.Start(ctx, 0)
	if !c.Deadline.IsZero() {
		m.Start(ctx, max(1, c.timeLeft()))
	}
	return m
}

// failed answers a call that cannot go on because a step failed.
func (c *Call) failed(ctx context.Context, err error) answer.Outcome {
	return c.failedIn(ctx, c.Voice, err)
}

func (c *Call) failedIn(ctx context.Context, v *answer.Voice, err error) answer.Outcome {
	if c.isLate() && ctx.Err() == nil {
		return v.TooLateToStart()
	}
	return v.Skipped(ctx, err)
}
