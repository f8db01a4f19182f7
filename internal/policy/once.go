package policy

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/store"
)

// An attempt is the record of the first call with an idempotency key.
type attempt struct {
	Owner string `json:"owner"` // the token of its claim
	inputDigest
	Origin *Origin `json:"origin,omitempty"`

	// Until is the end of the lease, which the call renews while it lives. After
	// it, no result means that its process has died.
	Until time.Time `json:"until"`

	// Waiting is set until the tool is about to start. If the process dies before
	// that, nothing has happened, and a repeat takes the key over.
	Waiting bool `json:"waiting,omitempty"`

	// Job is the id that it has if it becomes a job. That opens the job's value, so it is sealed.
	Job []byte `json:"sealedJob,omitempty"`

	// Stopped is set by [Tool.recordStop], which has no digest to write. The result stands for any input.
	Stopped bool `json:"stopped,omitempty"`

	Result *storedResult `json:"result,omitempty"`
}

// A lease is renewed three times in its length, so that one failure does not end it.
const (
	leaseLength  = 45 * time.Second
	leaseRenewal = leaseLength / 3
)

// onceInTurn gives a call of a resumed turn one answer, also if it has a key of the
// host's. That key is free again when the tool did not run, and the turn's is not.
func (t *Tool) onceInTurn(ctx context.Context, c *Call, next handler) answer.Outcome {
	if c.TurnKey == "" || c.TurnKey == c.Key {
		return next(ctx, c)
	}
	return t.onceUnder(ctx, c, c.TurnKey, next)
}

// once lets only the first call with an idempotency key run.
func (t *Tool) once(ctx context.Context, c *Call, next handler) answer.Outcome {
	if c.Key == "" {
		return next(ctx, c)
	}
	return t.onceUnder(ctx, c, c.Key, next)
}

func (t *Tool) onceUnder(ctx context.Context, c *Call, name string, next handler) answer.Outcome {
	id, err := c.identify(ctx)
	if err != nil {
		return c.failed(ctx, err)
	}
	k := &keyed{tool: t, call: c, name: name, digest: id.digest(name)}
	k.sealingKey = store.Digest("result", name, store.Caller(ctx), id.text)
	k.retention = c.Batch.retain(t.Retention)
	if c.Ticket != nil { // the key may be parked in another turn too
		k.retention = max(k.retention, t.Approval.Lifetime)
	}
	k.key, k.otherKey = t.keys(ctx, store.Attempt, name)
	k.waiting.Store(t.ReadOnly || k.mayStopBeforeRun())

	for pause := time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		first, err := k.claimOrFind(ctx)
		if err != nil {
			return k.failed(ctx, fmt.Errorf("idempotency key: %w", err))
		}
		hadOtherInput := first != nil && !first.Stopped && !first.matches(k.digest)
		c.KeyWasRead.Store(!hadOtherInput)
		switch {
		case k.claim != nil:
			return k.run(ctx, next)
		case first == nil: // it has just gone
		case hadOtherInput:
			return c.Voice.KeyReused()
		case first.Result != nil:
			return t.fromStored(c, first.Result.whole(ctx, t.Store, first.Owner, c.Voice), k.sealingKey)
		case !first.Waiting && time.Now().After(first.Until):
			return c.Voice.Unrecorded()
		}
		if out, isJob := k.runningJob(ctx, first); isJob {
			return out
		}
		if stopped, ok := k.waitFor(ctx, first, pause/2+rand.N(pause)); !ok {
			return stopped
		}
	}
}

// mayStopBeforeRun reports whether other steps stand between the key and the run.
func (k *keyed) mayStopBeforeRun() bool {
	t := k.tool
	needsApproval := t.Approval.MayBeNeeded() || k.call.Ticket != nil
	return needsApproval || k.hasKeyInside() || len(t.Limits) > 0 || t.Changes.watched.Load()
}

// hasKeyInside reports whether this is a turn's key, around one of the host's.
func (k *keyed) hasKeyInside() bool { return k.name != k.call.Key }

// keyed is one call with an idempotency key.
type keyed struct {
	tool          *Tool
	call          *Call
	name          string // the idempotency key
	digest        inputDigest
	sealingKey    string // only an equal call can make it
	key, otherKey string // in the store
	retention     time.Duration

	claim          *store.Claim // nil until it has the key
	waiting, ended atomic.Bool
	settlements    atomic.Int32 // a run that ends late is settled twice
}

// failed answers a call that does not have its key, so that another may have run the tool.
func (k *keyed) failed(ctx context.Context, err error) answer.Outcome {
	return k.call.failedIn(ctx, k.call.Voice.WithoutItsKey(), err)
}

// record returns the call's record, with a fresh lease.
func (k *keyed) record(token string, waiting bool, result *storedResult) store.Value {
	a := attempt{Owner: token, inputDigest: k.digest, Origin: &k.tool.Origin, Waiting: waiting, Result: result}
	a.Until = time.Now().Add(leaseLength).UTC().Truncate(time.Second)
	if k.call.Job != nil {
		a.Job = store.Seal(k.sealingKey, "job", k.call.Job.id)
	}
	if result != nil {
		return store.Value{Bytes: store.Encode(&a), TTL: k.retention}
	}
	return store.Value{Bytes: store.Encode(&a), TTL: k.retention + leaseLength}
}

// claimOrFind sets claim, or returns the record of the call that has the key. It may do neither.
func (k *keyed) claimOrFind(ctx context.Context) (first *attempt, err error) {
	ctx, cancel := k.call.inTime(ctx)
	defer cancel()
	won, err := k.take(ctx, nil)
	if won || err != nil {
		return nil, err
	}
	first, stored, err := store.Load[attempt](ctx, k.tool.Store, k.key)
	switch {
	case err != nil || first == nil:
		return nil, err
	case !k.tool.Origin.owns(first.Origin):
		k.key, k.otherKey = k.otherKey, k.key
		return nil, nil
	case first.Waiting && time.Now().After(first.Until):
		_, err = k.take(ctx, stored)
		return nil, err
	}
	return first, nil
}

// take replaces old with the call's own record, and reports whether it was in time to.
func (k *keyed) take(ctx context.Context, old []byte) (won bool, err error) {
	claim := store.NewClaim(k.tool.Store, k.key)
	won, err = claim.Take(ctx, store.Value{Bytes: old, TTL: leaseLength}, k.record(claim.Token, k.waiting.Load(), nil))
	if !won {
		return false, err
	}
	if k.tool.Origin.mayShareName() { // an equal call may have had to use the other key
		other, _, err := store.Load[attempt](ctx, k.tool.Store, k.otherKey)
		if err != nil || other != nil && k.tool.Origin.owns(other.Origin) {
			claim.GiveBack(ctx, store.Value{})
			k.key, k.otherKey = k.otherKey, k.key
			return true, err
		}
	}
	k.claim = claim
	return true, nil
}

// waitFor pauses for the first call, which may be nil, unless this one must be answered now.
func (k *keyed) waitFor(ctx context.Context, first *attempt, pause time.Duration) (stopped answer.Outcome, ok bool) {
	c := k.call
	hasStarted := first != nil && !first.Waiting
	mayBeAsking := first != nil && first.Waiting && k.tool.Approval.MayBeNeeded()
	start := time.Now()
	if !mayBeAsking && !c.Deadline.IsZero() {
		pause = min(pause, c.timeLeft())
	}
	slept := deadline.Sleep(ctx, pause)
	if mayBeAsking {
		c.excuse(start)
	}
	switch {
	case slept && !c.isLate():
		return stopped, true
	case hasStarted:
		return c.Voice.Unrecorded(), false
	}
	return k.failed(ctx, deadline.ErrOutOfTime), false
}

var errKeyLost = errors.New("idempotency key: its lease ran out, and another call has taken it")

// run is the rest of the call that has the key.
func (k *keyed) run(ctx context.Context, next handler) answer.Outcome {
	if k.waiting.Load() && !k.tool.ReadOnly { // a read can always be taken over
		k.call.commits = append(k.call.commits, k.start)
	}
	lasting := context.WithoutCancel(ctx)
	stopRenewing := store.Repeat(leaseRenewal, func() {
		_, _ = k.claim.Update(lasting, func() (store.Value, bool) {
			return k.record(k.claim.Token, k.waiting.Load(), nil), !k.ended.Load()
		})
	})
	defer stopRenewing()

	out := next(ctx, k.call)
	k.settle(ctx, out)
	if out.WhenRunEnds != nil {
		out.WhenRunEnds(func(late answer.Outcome) { k.settleLate(lasting, late) })
	}
	return out
}

// start records that the tool is about to run.
func (k *keyed) start(ctx context.Context) (stopped answer.Outcome, ok bool) {
	bounded, cancel := k.call.inTime(ctx)
	defer cancel()
	k.waiting.Store(false)
	held, err := k.claim.Replace(bounded, k.record(k.claim.Token, false, nil))
	if err == nil && !held {
		return k.failed(ctx, errKeyLost), false
	}
	if err != nil {
		return k.call.failed(ctx, err), false
	}
	return stopped, true
}

// settle records an outcome, or frees the key if it is safe to try again. If the
// store stays down, the lease runs out, and repeats are told that the outcome is unknown.
func (k *keyed) settle(ctx context.Context, out answer.Outcome) {
	k.ended.Store(true)
	settlement := k.settlements.Add(1)
	failed := !out.Succeeded() && (out.Status == answer.Failed || out.Status == answer.Internal)
	mayTryAgain := !out.Status.Ran() || failed && k.tool.Idempotent
	sawRunningJob := out.Job != "" // a repeat must look again
	stands := k.name == k.call.TurnKey && k.call.standsForItsTurn(ctx, &out)
	if sawRunningJob || mayTryAgain && !stands {
		k.claim.GiveBack(ctx, store.Value{})
		return
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.Timeout)
	if out.Status == answer.Interrupted || ctx.Err() != nil { // the caller is owed its answer now
		cancel()
		lasting, cancel = store.Briefly(ctx)
	}
	defer cancel()
	result := k.tool.toStored(lasting, k.call, out, k.sealingKey)
	result = keepApart(lasting, k.tool.Store, k.claim.Token, result, k.retention)
	value := k.record(k.claim.Token, false, result)
	write := func(ctx context.Context) error {
		_, err := k.claim.Update(ctx, func() (store.Value, bool) { return value, k.settlements.Load() == settlement })
		return err
	}
	if err := write(lasting); err != nil {
		k.call.Log(ctx, "tool result was not recorded", err)
		store.Later(ctx, func(ctx context.Context) bool { return write(ctx) == nil })
	}
}

// settleLate replaces "the outcome is unknown" with what became of the run.
func (k *keyed) settleLate(ctx context.Context, late answer.Outcome) {
	if late.Status != answer.Interrupted {
		k.settle(ctx, late)
	}
}
