package answer

import (
	"errors"

	"github.com/toolbelt/toolbelt/internal/safetext"
)

// The outcomes of calls that approval has stopped.

var (
	errNoApprover    = errors.New("the call needs approval, and there is no Approver")
	errParked        = errors.New("the call is parked for approval")
	errDenied        = errors.New("approval was denied")
	errApprovalGone  = errors.New("the approval has expired or was answered already")
	errApprovalWrong = errors.New("the approval is not for this tool, these arguments and this caller")
)

// NoApprover answers a call that needs approval where nobody can give it.
func (v *Voice) NoApprover() Outcome {
	return v.didNotRun(NeedsApproval, errNoApprover, "it needs approval, and nobody here can give it. Tell the user.")
}

// HidesArguments answers a call that an approver could not see whole.
func (v *Voice) HidesArguments() Outcome {
	return v.RefusedWhole("the value of a secret field also appears in another argument, " +
		"which would hide that one from the approver; send it in its own field only")
}

// Waiting answers a call that is parked.
func (v *Voice) Waiting(a *Approval) Outcome {
	out := v.say(NeedsApproval, errParked, v.Tool+" did not run yet: it needs approval, which has been asked for. Do not call it again.")
	out.Parked = a
	return out
}

// Denied answers a call that was denied, for a reason that may be blank.
func (v *Voice) Denied(reason string) Outcome {
	if safetext.IsBlank(reason) {
		return v.didNotRun(Denied, errDenied, "approval was denied.")
	}
	return v.didNotRun(Denied, errDenied, "approval was denied. The reason: "+reason)
}

// DeniedElsewhere answers an approved call that has been denied under another approval.
func (v *Voice) DeniedElsewhere() Outcome {
	return v.didNotRun(Denied, errDenied, "approval for the same call was asked for more than once, and was denied.")
}

// NotApprovedInTime answers a call whose approver took longer than the approval lasts.
func (v *Voice) NotApprovedInTime() Outcome {
	return v.didNotRun(Denied, errApprovalGone, "nobody approved it in time.")
}

// ApprovalWrong answers a resumed call that is not the one that was parked.
func (v *Voice) ApprovalWrong() Outcome {
	return v.didNotRun(Denied, errApprovalWrong, errApprovalWrong.Error()+".")
}

// IsApprovalWrong reports whether the outcome is from [Voice.ApprovalWrong]. The approval is then as it was.
func (o *Outcome) IsApprovalWrong() bool { return errors.Is(o.Err, errApprovalWrong) }

// ApprovalGone answers a resumed call of whose approval nothing is known any more.
func (v *Voice) ApprovalGone() Outcome {
	return v.say(Denied, &unknownPast{errApprovalGone}, v.Tool+" did not run now: "+errApprovalGone.Error()+". If it was approved, it may have run then.")
}

// ApprovalAnswered answers a resumed call whose approval has had its answer.
func (v *Voice) ApprovalAnswered(approved bool) Outcome {
	if !approved {
		return v.didNotRun(Denied, errApprovalGone, "its approval was answered already, and was denied.")
	}
	return v.say(Denied, &unknownPast{errApprovalGone}, v.Tool+" did not run now: its approval was answered already. It was approved, so it may have run then.")
}
