package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A parkedRecord is an approval in the store. Until it is answered, it holds the
// call, encrypted under the approval's id, so that neither the store nor the
// approval alone gives its secrets away. After that it holds the answer.
type parkedRecord struct {
	Sealed []byte `json:"sealed,omitempty"`

	Owner    string `json:"owner,omitempty"` // the token of the claim that answered it
	Approved bool   `json:"approved,omitempty"`

	batchMark
}

// A parkedCall is the part of a parked call that the approver must not see or change.
type parkedCall struct {
	Args string `json:"args"`
	inputDigest
	Origin *Origin `json:"origin,omitempty"`
	MadeBy string  `json:"madeBy,omitempty"`

	Key       string `json:"idempotencyKey,omitempty"`
	BinaryKey []byte `json:"binaryKey,omitempty"` // in its place, for a key that JSON would change

	AfterDenial string `json:"afterDenial,omitempty"` // the key's last denial before this call; see [Tool.lastDenial]
}

func approvalKey(a *answer.Approval) string { return store.Approval.Key(a.ID) }

// terms is everything that the approver saw. The sealed call opens only under the same.
func terms(a *answer.Approval) string {
	args := string(a.Args)
	scanner := jsonx.Scanner{Src: args}
	if _, ok := scanner.Skip(jsonx.MaxDepth); ok && scanner.Done() && utf8.ValidString(args) {
		args = jsonx.Respell(args, jsonx.Normal) // a database may have respelled it
	}
	return store.Digest(a.Tool, a.CallID, a.Caller, a.Label, args, strconv.FormatInt(a.Expires.Unix(), 10))
}

var errLiveValue = errors.New("a supplied value holds a lock or a channel, so a change in it could not be noticed; supply plain data, such as an id")

// park stores a call, for any process to resume.
func (t *Tool) park(ctx context.Context, c *Call, a *answer.Approval, q *question) answer.Outcome {
	if err := t.writeParked(ctx, c, a, q); err != nil {
		return c.failed(ctx, fmt.Errorf("parking the call: %w", err))
	}
	return c.Voice.Waiting(a)
}

func (t *Tool) writeParked(ctx context.Context, c *Call, a *answer.Approval, q *question) error {
	id, err := c.identify(ctx)
	switch {
	case err != nil:
		return err
	case id.host.Guarded:
		return errLiveValue
	}
	call := parkedCall{Args: c.Args.Text, inputDigest: id.digest(), Origin: &t.Origin, MadeBy: c.MadeBy, Key: c.Key, AfterDenial: a.LastDenial}
	if !utf8.ValidString(c.Key) {
		call.Key, call.BinaryKey = "", []byte(c.Key)
	}
	record := store.Encode(&parkedRecord{Sealed: store.Seal(a.ID, terms(a), call), batchMark: c.Batch.markFor(a)})

	ctx, cancel := c.inTime(ctx)
	defer cancel()
	if c.Key != "" {
		if err := q.remember(ctx, t, c, *a); err != nil {
			return err
		}
	}
	_, err = t.Store.Swap(ctx, approvalKey(a), nil, record, time.Until(a.Expires))
	if err == nil {
		return nil
	}
	// The approver has the approval's id already. So if the write has landed, the call is parked.
	brief, cancel := store.Briefly(ctx)
	defer cancel()
	if stored, _ := t.Store.Get(brief, approvalKey(a)); bytes.Equal(stored, record) {
		return nil
	}
	// The model will read that the call failed, and may make it again. With a key
	// that finds this approval. Without one it makes a second, so this one must go.
	if c.Key == "" {
		store.Undo(ctx, func(ctx context.Context) (bool, error) { return t.Store.Swap(ctx, approvalKey(a), record, nil, 0) })
	}
	return err
}

// A Ticket is a parked call that is being resumed.
type Ticket struct {
	Approval answer.Approval

	tool   *Tool
	stored []byte
	call   parkedCall
	mark   batchMark

	isAnswered bool

	// refusal, if it is set, is given in place of the run.
	refusal Refusal
}

// Args returns the call's arguments.
func (k *Ticket) Args() string { return k.call.Args }

// MadeBy returns the call's [Call.MadeBy].
func (k *Ticket) MadeBy() string { return k.call.MadeBy }

// Key returns the call's idempotency key.
func (k *Ticket) Key() string { return k.call.Key + string(k.call.BinaryKey) }

// A Refusal words why a call does not run.
type Refusal func(context.Context, *answer.Voice) answer.Outcome

func because(err error) Refusal {
	return func(ctx context.Context, v *answer.Voice) answer.Outcome { return v.Skipped(ctx, err) }
}

// UnsureOfThePast returns refusal in words which allow that an earlier attempt at the call ran.
func UnsureOfThePast(refusal Refusal) Refusal {
	return func(ctx context.Context, v *answer.Voice) answer.Outcome { return refusal(ctx, v.UnsureOfThePast()) }
}

func approvalWrong(_ context.Context, v *answer.Voice) answer.Outcome { return v.ApprovalWrong() }

func approvalGone(_ context.Context, v *answer.Voice) answer.Outcome { return v.ApprovalGone() }

// Resume opens a parked call. If d lets it run, the refusal is nil. Otherwise calling it carries d out.
func (t *Tool) Resume(ctx context.Context, a answer.Approval, d Decision) (*Ticket, Refusal) {
	k := &Ticket{Approval: a, tool: t}
	if refusal := k.open(ctx); refusal != nil || d.Verdict == Approve {
		return k, refusal
	}
	return k, k.decline(d)
}

// decline returns the refusal that carries out a decision other than to approve.
func (k *Ticket) decline(d Decision) Refusal {
	return func(ctx context.Context, v *answer.Voice) answer.Outcome {
		if d.Verdict == Park {
			return v.Waiting(new(k.Approval))
		}
		if err := k.deny(ctx); err != nil {
			return k.unanswered(err)(ctx, v)
		}
		if _, refusal := k.answer(ctx, false); refusal != nil {
			return k.stillParked(refusal(ctx, v))
		}
		return v.Denied(d.Text)
	}
}

func (k *Ticket) open(ctx context.Context) Refusal {
	a := &k.Approval
	switch {
	case a.Version != store.Version:
		return because(fmt.Errorf("the approval has format version %d, and this release reads %d", a.Version, store.Version))
	case a.Caller != store.Caller(ctx):
		return approvalWrong
	}
	parked, stored, err := store.Load[parkedRecord](ctx, k.tool.Store, approvalKey(a))
	if parked != nil {
		k.mark = parked.batchMark
		k.isAnswered = parked.Sealed == nil
	}
	switch {
	case err != nil:
		return UnsureOfThePast(k.unanswered(err))
	case parked == nil || !k.isAnswered && !time.Now().Before(a.Expires):
		return approvalGone
	case k.isAnswered:
		return func(_ context.Context, v *answer.Voice) answer.Outcome { return v.ApprovalAnswered(parked.Approved) }
	case !store.Unseal(a.ID, terms(a), parked.Sealed, &k.call) || !k.tool.Origin.owns(k.call.Origin):
		return approvalWrong
	}
	k.stored = stored
	return nil
}

// unanswered returns the refusal for a failure that leaves the approval as it was.
func (k *Ticket) unanswered(err error) Refusal {
	return func(ctx context.Context, v *answer.Voice) answer.Outcome { return k.stillParked(v.Skipped(ctx, err)) }
}

// stillParked hands the approval back with an outcome that has not used it up.
func (k *Ticket) stillParked(out answer.Outcome) answer.Outcome {
	if mayStartLater(&out) {
		out.Parked = new(k.Approval)
	}
	return out
}

// mayStartLater reports whether a call could not start, and another try could end otherwise.
func mayStartLater(out *answer.Outcome) bool {
	couldNotStart := out.Status == answer.Skipped || out.Status == answer.Limited
	return couldNotStart && !out.Reused && !out.IsKeyReused() && !out.IsUsedUp()
}

// Conclude returns the outcome of a resumed call, which a check or middleware may
// have stopped before its key was read. b is its turn, and may be nil.
func (k *Ticket) Conclude(ctx context.Context, b *Batch, keyWasRead bool, v *answer.Voice, out answer.Outcome) answer.Outcome {
	wasAnsweredBefore := b != nil && b.isRepeat
	switch {
	case out.Parked != nil:
		return out
	case out.MayHaveRunBefore(): // its key could not be read, and the next try may learn what ran
		return k.stillParked(out)
	case wasAnsweredBefore:
		return out
	case k.refusal != nil && (!keyWasRead || mayStartLater(&out)): // a denial counts, whatever else stopped the call
		return k.refusal(ctx, v)
	case k.refusal != nil && out.Job != "": // the job is another call's, and may yet free the key
		k.refusal(ctx, v)
	}
	return k.stillParked(out)
}

// value returns the approval's record as it was when the ticket was opened.
func (k *Ticket) value() store.Value {
	return store.Value{Bytes: k.stored, TTL: time.Until(k.Approval.Expires)}
}

// answer uses the approval up. Of several calls that try, one succeeds.
func (k *Ticket) answer(ctx context.Context, approved bool) (*store.Claim, Refusal) {
	claim := store.NewClaim(k.tool.Store, approvalKey(&k.Approval))
	answered := k.value()
	answered.Bytes = store.Encode(&parkedRecord{Owner: claim.Token, Approved: approved, batchMark: k.mark})
	if k.mark.Calls != "" { // it leads to the keys of its turn, for as long as those last
		answered.TTL = max(answered.TTL, k.tool.Retention)
	}
	won, err := claim.Take(ctx, k.value(), answered)
	switch {
	case err != nil: // another may have answered it since it was opened
		return nil, UnsureOfThePast(because(err))
	case won:
		return claim, nil
	}
	if refusal := k.open(ctx); refusal != nil { // it says what the other's answer was
		return nil, refusal
	}
	return nil, because(errors.New("another call answered the approval, and has taken that back"))
}

// redeem stands in for asking. The input was decoded afresh, and must be the
// one approved: a default or a supplied value may have changed since.
func (k *Ticket) redeem(ctx context.Context, c *Call, next handler) answer.Outcome {
	if k.refusal != nil {
		return k.stillParked(k.refusal(ctx, c.Voice))
	}
	id, err := c.identify(ctx)
	switch {
	case err != nil:
		return k.stillParked(c.failed(ctx, err))
	case !k.call.matches(id.digest()):
		return c.Voice.ApprovalWrong()
	}
	// This look comes before the cache and the limits. The next comes after the key says that the
	// tool is starting, so either it sees a denial, or whoever denies learns that the tool may have run.
	heedDenial := func(ctx context.Context) (answer.Outcome, bool) { return k.heedDenial(ctx, c) }
	if stopped, ok := heedDenial(ctx); !ok {
		return k.stillParked(stopped)
	}
	var claim *store.Claim
	c.commits = append(c.commits, heedDenial, func(ctx context.Context) (stopped answer.Outcome, ok bool) {
		bounded, cancel := c.inTime(ctx)
		defer cancel()
		var refusal Refusal
		claim, refusal = k.answer(bounded, true)
		if refusal != nil {
			return refusal(ctx, c.Voice), false
		}
		return stopped, true
	})
	out := next(ctx, c)
	if c.isJob() { // the model reads this outcome, and nobody is there to take the approval back
		return out
	}
	if claim != nil && !out.Status.Ran() {
		claim.GiveBack(ctx, k.value())
	}
	if c.Batch != nil && out.IsUsedUp() { // its turn goes on without it, so no later resume may run it
		_, _ = k.answer(ctx, false)
	}
	return k.stillParked(out)
}
