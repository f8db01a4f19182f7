package policy

import (
	"context"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// Qualify keeps the outcome of a write from denying what an earlier call with its key has done.
// It is for a call that a check, middleware or its turn stopped before the key was read. b may be nil.
func (t *Tool) Qualify(ctx context.Context, key string, b *Batch, v *answer.Voice, out *answer.Outcome) {
	switch {
	case out.Succeeded() || out.MayHaveRunBefore():
	case b != nil && b.isRepeat: // the key's record may have expired
		if !out.IsHeld() { // all who resume a turn agree on that
			v.ResumedBefore(out)
			b.inDoubt.Store(true)
		}
	case !out.Status.Ran() && t.mayHaveRun(ctx, key):
		v.CalledBefore(out)
	}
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
