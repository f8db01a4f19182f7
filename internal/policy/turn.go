package policy

import (
	"cmp"
	"context"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A Turn is the rule for the calls of one turn. A model writes them all before it
// has seen any result, so each may rely on the writes before it. The zero Turn
// has had no call.
type Turn struct {
	hold    answer.Hold
	earlier string // the tool whose call holds the rest back

	// wasNotTried is set if that call was skipped.
	wasNotTried bool

	holdsCancellations bool // a call that was not about a job has failed

	unsettled string // the first tool whose call, a read too, has not succeeded

	// mayHaveRun is set if the turn may be a repeat, and what ran the first time is not known.
	mayHaveRun bool
}

// A Role is what a tool is to the rule of a turn.
type Role uint8

// The roles.
const (
	Writes Role = iota
	Reads
	Answers     // it takes the model's final answer
	WaitsForJob // its outcome is its job's, which may be a write
	CancelsJob
)

// IsReadOnly reports whether a tool in this role changes nothing itself.
func (r Role) IsReadOnly() bool { return r != Writes && r != CancelsJob }

// IsAboutJobs reports whether the role is that of one of the registry's own tools for jobs.
func (r Role) IsAboutJobs() bool { return r == WaitsForJob || r == CancelsJob }

// Note takes in the outcome of the turn's next call.
func (t *Turn) Note(tool string, role Role, out *answer.Outcome) {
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
	case out.Succeeded() && role == CancelsJob:
		hold = answer.AfterCancel
	case out.Succeeded() || role == Reads || role == Answers:
	case out.Status == answer.Interrupted:
		hold = answer.AfterUnknown
	default:
		hold = answer.AfterFailure
	}
	isAboutAJob := out.Job != "" || role.IsAboutJobs()
	if hold != answer.NoHold && !isAboutAJob {
		t.holdsCancellations = true
	}
	if hold > t.hold {
		t.wasNotTried = out.Status == answer.Skipped
		t.hold = hold
		t.earlier = tool
	}
}

// IsPaused reports whether a call of the turn waits for approval.
func (t *Turn) IsPaused() bool { return t.hold >= answer.AfterParked }

// DoubtThePast holds later writes back, in words which allow that they ran when the turn was first made.
func (t *Turn) DoubtThePast(tool string) {
	t.mayHaveRun = true
	if t.hold == answer.NoHold { // after a read too, or the writes behind it could run twice
		t.hold = answer.AfterFailure
		t.earlier = tool
	}
}

// HoldsBackAnswer returns the refusal for a final answer, or nil if the model could foresee how the other calls ended.
func (t *Turn) HoldsBackAnswer() Refusal {
	switch other := t.unsettled; {
	case other != "":
		return func(_ context.Context, v *answer.Voice) answer.Outcome { return v.NotFinal(other) }
	case t.hold == answer.AfterCancel:
		return func(_ context.Context, v *answer.Voice) answer.Outcome { return v.NotFinalAfterCancel() }
	}
	return nil
}

// OneOfSeveral is the refusal for a final answer of a turn that has a different one too.
func OneOfSeveral(_ context.Context, v *answer.Voice) answer.Outcome { return v.OneOfSeveral() }

// NotUTF8 is the refusal for a call whose arguments are not text.
func NotUTF8(_ context.Context, v *answer.Voice) answer.Outcome {
	return v.RefusedWhole(jsonx.NotUTF8)
}

// HoldsBack returns the refusal for the next call, or nil if it may run.
func (t *Turn) HoldsBack(role Role) Refusal {
	switch {
	case t.hold == answer.NoHold:
		return nil
	case role.IsReadOnly() && t.hold <= answer.AfterJob: // the model may need it to see what went wrong
		return nil
	case role == CancelsJob && !t.holdsCancellations && !t.IsPaused(): // one job is no reason to leave another running
		return nil
	}
	hold, earlier := t.hold, t.earlier
	held := func(_ context.Context, v *answer.Voice) answer.Outcome { return v.Held(hold, earlier) }
	if t.mayHaveRun && !role.IsReadOnly() {
		return UnsureOfThePast(held)
	}
	return held
}
