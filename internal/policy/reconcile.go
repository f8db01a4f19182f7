package policy

import (
	"context"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// Reconcile is for a write that a check, middleware or its turn stopped before its key
// was read. It keeps the outcome from denying what an earlier call with the key has done.
// In a resumed turn it also records the outcome, so that no later resume runs the call.
func (t *Tool) Reconcile(ctx context.Context, c *Call, out *answer.Outcome) {
	if out.Succeeded() || out.MayHaveRunBefore() {
		return
	}
	t.noteDenialByMiddleware(ctx, c, out)
	isRepeat := c.Batch != nil && c.Batch.isRepeat
	if isRepeat && out.IsHeld() { // all who resume a turn agree on that
		return
	}
	mayHaveRun := !isRepeat && !out.Status.Ran() && t.mayHaveRun(ctx, c.Key)
	switch {
	case isRepeat: // the key's record may have expired
		c.Voice.ResumedBefore(out)
		c.Batch.inDoubt.Store(true)
	case mayHaveRun:
		c.Voice.CalledBefore(out)
	}
	isInResumedTurn := c.TurnKey != "" && t.Store != nil
	if !isInResumedTurn || out.IsHeld() || !c.standsForItsTurn(ctx, out) {
		return
	}
	isStoppedForAll := t.recordStop(ctx, c, out)
	if !isStoppedForAll && !isRepeat && !mayHaveRun {
		c.Voice.CalledBefore(out)
	}
}

// recordStop makes out the answer for the call's place in its turn, unless another who resumes the turn has got there first.
func (t *Tool) recordStop(ctx context.Context, c *Call, out *answer.Outcome) (isStoppedForAll bool) {
	ctx, cancel := store.Briefly(ctx)
	defer cancel()
	key, _ := t.keys(ctx, store.Attempt, c.TurnKey)
	record := attempt{Origin: &t.Origin, Stopped: true, Result: &storedResult{Status: out.Status, Text: out.Text}}
	isFirst, err := t.Store.Swap(ctx, key, nil, store.Encode(&record), c.Batch.retain(t.Retention))
	if isFirst && err == nil {
		return true
	}
	first, _, _ := store.Load[attempt](ctx, t.Store, key)
	return first != nil && first.Result != nil && !first.Result.Status.Ran()
}

// mayHaveRun reports whether an earlier call with the idempotency key may have started the tool.
func (t *Tool) mayHaveRun(ctx context.Context, key string) bool {
	if t.Store == nil { // there is no such tool
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, store.Grace)
	defer cancel()
	firstPlace, secondPlace := t.keys(ctx, store.Attempt, key)
	for _, place := range []string{firstPlace, secondPlace} {
		earlier, _, err := store.Load[attempt](ctx, t.Store, place)
		if err != nil {
			return true
		}
		if earlier != nil && t.Origin.owns(earlier.Origin) {
			return earlier.mayHaveRun()
		}
	}
	return false
}

func (a *attempt) mayHaveRun() bool {
	if a.Result != nil {
		return a.Result.Status.Ran()
	}
	return !a.Waiting
}
