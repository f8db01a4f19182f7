package policy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
)

// A Turn is the rule for the calls of one turn. A model writes them all before it
// has seen any result, so each may rely on the writes before it. The zero Turn
// has had no call.
type Turn struct {
	hold    answer.Hold
	earlier string // the tool whose call holds the rest back

	// wasNotTried is set if that call was skipped, so that going through the turn again may get past it.
	wasNotTried bool

	holdsCancellations bool // a call that was not about a job has failed

	unsettled string // the first tool whose call, a read too, has not succeeded

	// mayHaveRun is set if the turn may be a repeat, and what ran the first time is not known.
	mayHaveRun bool
}

// Note takes in the outcome of the turn's next call.
func (t *Turn) Note(tool string, readOnly bool, out *answer.Outcome) {
	if !out.Succeeded() && t.unsettled == "" {
		t.unsettled = cmp.Or(tool, "a tool")
	}
	if out.MayHaveRunBefore() {
		t.DoubtThePast(tool)
	}
	hold := answer.NoHold
	switch {
	case out.Parked != nil:
		hold = answer.AfterParked
	case out.IsApprovalWrong():
		hold = answer.AfterWrongApproval
	case out.Job != "":
		hold = answer.AfterJob
	case out.Succeeded() && !readOnly && means(tool, answer.CancelJob):
		hold = answer.AfterCancel
	case out.Succeeded() || readOnly && !means(tool, answer.WaitForJob): // its outcome is its job's, which may be a write
	case out.Status == answer.Interrupted:
		hold = answer.AfterUnknown
	default:
		hold = answer.AfterFailure
	}
	if hold != answer.NoHold && !isAboutAJob(tool, out) {
		t.holdsCancellations = true
	}
	if hold > t.hold {
		t.wasNotTried = out.Status == answer.Skipped
		t.hold = hold
		t.earlier = tool
	}
}

func isAboutAJob(tool string, out *answer.Outcome) bool {
	return out.Job != "" || means(tool, answer.WaitForJob) || means(tool, answer.CancelJob)
}

// means reports whether a model means the built-in tool by name.
func means(name, builtIn string) bool {
	if !strings.Contains(strings.ToLower(name), builtIn) {
		return false
	}
	return slices.ContainsFunc(args.ToolNames(name), func(form string) bool { return strings.EqualFold(form, builtIn) })
}

// LetsJobsBeCancelled reports whether cancel_job may run. A job, or a question about one, is no reason to leave another running.
func (t *Turn) LetsJobsBeCancelled() bool {
	return !t.holdsCancellations && t.hold < answer.AfterParked
}

// DoubtThePast holds later writes back, in words which allow that they ran when the turn was first made.
func (t *Turn) DoubtThePast(tool string) {
	t.mayHaveRun = true
	if t.hold == answer.NoHold { // after a read too, or the writes behind it could run twice
		t.hold = answer.AfterFailure
		t.earlier = tool
	}
}

// Unsettled returns a tool whose call failed, is parked or is still running, or "". A final answer cannot stand on that.
func (t *Turn) Unsettled() string { return t.unsettled }

// HoldsBack returns the refusal for the next call, or nil if it may run. After a
// failure a read goes on, since the model may need it to see what went wrong.
func (t *Turn) HoldsBack(readOnly bool) Refusal {
	if t.hold == answer.NoHold || readOnly && t.hold <= answer.AfterJob {
		return nil
	}
	hold, earlier := t.hold, t.earlier
	held := func(_ context.Context, v *answer.Voice) answer.Outcome { return v.Held(hold, earlier) }
	if t.mayHaveRun && !readOnly {
		return UnsureOfThePast(held)
	}
	return held
}
