package policy

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// One idempotency key can be parked in several turns, and then has an approval in
// each. They all ask the same question, so a denial of one voids those that are
// open. An approval that is asked for later notes that denial, and is not bound by it.

// A denialRecord has the denials of an idempotency key, oldest first: the last one of each tool of that name.
type denialRecord struct {
	Denials []denial `json:"denials"`
}

type denial struct {
	ID     string `json:"id"`
	Origin Origin `json:"origin"`
}

func (r denialRecord) Empty() bool { return len(r.Denials) == 0 }

func (t *Tool) denialKey(ctx context.Context, key string) string {
	return store.Denial.Key(t.Name, store.Caller(ctx), key, t.Origin.Namespace)
}

// recordDenial notes that a call with this key is denied, under an approval that ends at expires.
// It must come before that is used up, or a crash between the two would leave the others open.
func (t *Tool) recordDenial(ctx context.Context, key string, expires time.Time) error {
	if key == "" {
		return nil
	}
	own := denial{ID: rand.Text(), Origin: t.Origin}
	lifetime := max(t.Approval.Lifetime, t.Retention, time.Until(expires))
	_, err := store.Edit(ctx, t.Store, t.denialKey(ctx, key), lifetime, func(r *denialRecord) bool {
		r.Denials = slices.DeleteFunc(r.Denials, func(d denial) bool { return d.Origin == own.Origin })
		r.Denials = append(r.Denials, own)
		return true
	})
	if err != nil {
		return fmt.Errorf("recording the denial: %w", err)
	}
	return nil
}

// denyOthers records the denial of a call that has no approval in the store, if its key has had one.
func (t *Tool) denyOthers(ctx context.Context, c *Call, q *question) {
	if q.stored != nil {
		store.Insist(ctx, func(ctx context.Context) bool { return t.recordDenial(ctx, c.Key, time.Now()) == nil })
	}
}

// noteDenialByMiddleware records out if it denies a keyed call before the approver could be asked.
func (t *Tool) noteDenialByMiddleware(ctx context.Context, c *Call, out *answer.Outcome) {
	isResumed := c.Ticket != nil // and may have been stopped for who resumes it
	if out.Status != answer.Denied || isResumed || !t.Approval.MayBeNeeded() {
		return
	}
	store.Insist(ctx, func(ctx context.Context) bool {
		var q question
		_, err := q.load(ctx, t, c)
		t.denyOthers(ctx, c, &q)
		return err == nil
	})
}

// deny records the denial of the ticket's call, unless an earlier one has voided it.
func (k *Ticket) deny(ctx context.Context) error {
	last, err := k.tool.lastDenial(ctx, k.Key())
	if err != nil || k.call.isVoidedBy(last) {
		return err
	}
	return k.tool.recordDenial(ctx, k.Key(), k.Approval.Expires)
}

// lastDenial returns the id of the last denial of the tool's calls with this key, or "".
func (t *Tool) lastDenial(ctx context.Context, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	record, _, err := store.Load[denialRecord](ctx, t.Store, t.denialKey(ctx, key))
	if record == nil {
		return "", err
	}
	for _, d := range slices.Backward(record.Denials) {
		if t.Origin.owns(&d.Origin) {
			return d.ID, nil
		}
	}
	return "", nil
}

// isVoidedBy reports whether last, from [Tool.lastDenial], came after the call's approval was asked for.
func (p *parkedCall) isVoidedBy(last string) bool { return last != "" && last != p.AfterDenial }

// heedDenial uses the approval up, as denied, if another with its key has been denied. It is a commit.
func (k *Ticket) heedDenial(ctx context.Context, c *Call) (stopped answer.Outcome, ok bool) {
	bounded, cancel := c.inTime(ctx)
	defer cancel()
	last, err := k.tool.lastDenial(bounded, k.Key())
	switch {
	case err != nil:
		return c.failed(ctx, fmt.Errorf("looking for a denial: %w", err)), false
	case !k.call.isVoidedBy(last):
		return stopped, true
	}
	if _, refusal := k.answer(bounded, false); refusal != nil {
		return refusal(ctx, c.Voice), false
	}
	return c.Voice.DeniedElsewhere(), false
}
