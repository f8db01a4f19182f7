package policy

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
)

// Retry repeats a run that failed. It is no step of the chain, since it works inside the deadline.
type Retry struct {
	Attempts int
	Backoff  time.Duration
}

const maxBackoff = 30 * time.Second

// Do calls attempt until its outcome is final, the attempts are used up, or ctx would end during the wait.
func (r Retry) Do(ctx context.Context, v *answer.Voice, attempt func() answer.Outcome) answer.Outcome {
	backoff := r.Backoff
	var out answer.Outcome
	mayBeDone := false // by an attempt so far
	for n := 1; ; n++ {
		latest := attempt()
		if mayBeDone && latest.Status == answer.Failed {
			v.AfterUnknownAttempt(&latest)
		}
		mayBeDone = mayBeDone || latest.Status == answer.Internal || latest.Status == answer.Interrupted
		if n == 1 || latest.Status.Ran() || !out.Status.Ran() { // "did not run" must be true of them all
			out = latest
		}
		if n >= r.Attempts || !out.Retryable() || ctx.Err() != nil {
			return out
		}
		wait := max(out.RetryAfter, backoff/2+rand.N(backoff/2+1))
		end, hasDeadline := ctx.Deadline()
		if hasDeadline && time.Until(end) <= wait || !deadline.Sleep(ctx, wait) {
			return out
		}
		backoff = max(backoff, min(2*backoff, maxBackoff))
	}
}
