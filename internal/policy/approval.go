package policy

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/store"
)

// ApprovalRules say which calls need approval, and who gives it.
type ApprovalRules struct {
	Always   bool
	If       []func(input any) bool
	Approver func(context.Context, answer.Approval) (Decision, error) // nil if there is none
	Lifetime time.Duration
}

// MayBeNeeded reports whether any call can need approval.
func (r *ApprovalRules) MayBeNeeded() bool { return r.Always || len(r.If) > 0 }

// A Decision answers an approval. The zero Decision denies it.
type Decision struct {
	Verdict Verdict
	Text    string // a denial's reason, or a parked call's label
}

// A Verdict is what an approver decides.
type Verdict uint8

// The verdicts.
const (
	Deny Verdict = iota
	Approve
	Park
)

// approve asks for approval where a call needs it.
func (t *Tool) approve(ctx context.Context, c *Call, next handler) answer.Outcome {
	if c.Ticket != nil {
		return c.Ticket.redeem(ctx, c, next)
	}
	needed, err := t.needsApproval(c)
	switch {
	case err != nil:
		return c.failed(ctx, fmt.Errorf("approval rule: %w", err))
	case !needed:
		return next(ctx, c)
	case t.Approval.Approver == nil:
		return c.Voice.NoApprover()
	}
	shown, err := c.Args.Show(c.meter(ctx))
	switch {
	case err != nil:
		return c.failed(ctx, fmt.Errorf("showing the arguments: %w", err))
	case shown.HidesOthers:
		return c.Voice.HidesArguments()
	}
	host := gotype.FingerprintOf(c.Args.Supplied)
	approval := &answer.Approval{
		Digest:  store.Digest(t.Name, c.Args.Text, shown.JSON, host.Values, host.Types),
		Version: store.Version, ID: rand.Text(), Tool: t.Name, CallID: c.ID, Caller: store.Caller(ctx),
		Args: json.RawMessage(shown.JSON), Expires: time.Now().Add(t.Approval.Lifetime).UTC(),
	}
	var q question
	if c.Key != "" {
		if stopped, ok := q.lookUp(ctx, t, c, approval); !ok {
			return stopped
		}
	}

	decision, err := t.ask(ctx, c, *approval)
	switch {
	case !time.Now().Before(approval.Expires):
		return c.Voice.NotApprovedInTime()
	case err != nil:
		return c.failed(ctx, fmt.Errorf("approver: %w", err))
	case decision.Verdict == Park:
		approval.Label = decision.Text
		return t.park(ctx, c, approval, &q)
	case decision.Verdict == Deny:
		t.denyOthers(ctx, c, &q)
		return c.Voice.Denied(decision.Text)
	case ctx.Err() != nil:
		return c.Voice.Cancelled(ctx)
	}
	return next(ctx, c)
}

func (t *Tool) needsApproval(c *Call) (needed bool, err error) {
	if !t.Approval.MayBeNeeded() {
		return false, nil
	}
	defer deadline.Catch(&err)
	holds := func(rule func(any) bool) bool { return rule(c.Input()) }
	return t.Approval.Always || slices.ContainsFunc(t.Approval.If, holds), nil
}

// ask has the approver decide. The time that it takes does not count against the call.
func (t *Tool) ask(ctx context.Context, c *Call, approval answer.Approval) (decision Decision, err error) {
	defer deadline.Catch(&err)
	defer c.excuse(time.Now())
	ctx, cancel := context.WithDeadline(ctx, approval.Expires)
	defer cancel()
	approval.Args = slices.Clone(approval.Args)
	return t.Approval.Approver(ctx, approval)
}

// An askedRecord ties an idempotency key to the approval that it is parked under,
// so that a repeat gets the same approval and not a second one.
type askedRecord struct {
	inputDigest
	Origin *Origin `json:"origin,omitempty"`
	Sealed []byte  `json:"sealed"` // the approval, without its arguments
}

// A question is the place of a keyed call's askedRecord. The call holds its key, so no equal call writes there.
type question struct {
	key    string
	stored []byte
}

type askAgainKey struct{}

// AskAgain has the approver asked about a call with this idempotency key, even if that is parked already.
func AskAgain(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, askAgainKey{}, key)
}

// lookUp answers the call if its key is parked already. fresh has what an approval is stored without, and gets its LastDenial here.
func (q *question) lookUp(ctx context.Context, t *Tool, c *Call, fresh *answer.Approval) (stopped answer.Outcome, ok bool) {
	bounded, cancel := c.inTime(ctx)
	defer cancel()
	asked, err := q.load(bounded, t, c)
	if err == nil {
		fresh.LastDenial, err = t.lastDenial(bounded, c.Key)
	}
	switch {
	case err != nil:
		return c.failed(ctx, fmt.Errorf("idempotency key: %w", err)), false
	case asked == nil:
		return stopped, true
	case !asked.matches(c.identity.digest(c.Key)):
		return c.Voice.KeyReused(), false
	case ctx.Value(askAgainKey{}) == c.Key:
		return stopped, true
	}
	earlier := new(answer.Approval)
	if !store.Unseal(q.secret(c), "", asked.Sealed, earlier) {
		return stopped, true
	}
	earlier.Args, earlier.Digest, earlier.LastDenial = fresh.Args, fresh.Digest, fresh.LastDenial
	parked, _, err := store.Load[parkedRecord](bounded, t.Store, approvalKey(earlier))
	switch {
	case err != nil:
		return c.failed(ctx, fmt.Errorf("idempotency key: %w", err)), false
	case parked == nil || parked.Sealed == nil: // it was answered, and its call did not run
		return stopped, true
	case c.InTurn && earlier.CallID != c.ID, c.Batch.differsFrom(parked.batchMark, earlier): // ResumeAll would refuse it for this turn
		return stopped, true
	}
	var call parkedCall
	if !store.Unseal(earlier.ID, terms(earlier), parked.Sealed, &call) || call.isVoidedBy(fresh.LastDenial) {
		return stopped, true
	}
	return c.Voice.Waiting(earlier), false
}

// load finds the tool's own record, or else a place for one.
func (q *question) load(ctx context.Context, t *Tool, c *Call) (*askedRecord, error) {
	first, second := t.keys(ctx, store.Asked, c.Key)
	for _, key := range []string{first, second} {
		asked, stored, err := store.Load[askedRecord](ctx, t.Store, key)
		switch {
		case err != nil:
			return nil, err
		case asked != nil && t.Origin.owns(asked.Origin):
			q.key, q.stored = key, stored
			return asked, nil
		case asked == nil && q.key == "":
			q.key = key
		}
		if q.key != "" && !t.Origin.mayShareName() {
			break
		}
	}
	return nil, nil
}

func (q *question) secret(c *Call) string { return store.Digest("asked", c.Key, c.identity.text) }

// remember must come before the approval's own record, or a crash between the two would let a repeat park a second.
func (q *question) remember(ctx context.Context, t *Tool, c *Call, approval answer.Approval) error {
	approval.Args = nil
	record := askedRecord{c.identity.digest(c.Key), &t.Origin, store.Seal(q.secret(c), "", approval)}
	swapped, err := t.Store.Swap(ctx, q.key, q.stored, store.Encode(&record), time.Until(approval.Expires))
	if err == nil && !swapped {
		return errKeyLost
	}
	return err
}
