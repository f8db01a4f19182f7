package answer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// The outcomes of calls whose tool did not run.

// Skipped answers a call that cannot run because something it depends on failed.
func (v *Voice) Skipped(ctx context.Context, cause error) Outcome {
	if ctx.Err() != nil {
		return v.Cancelled(ctx)
	}
	if text, ok := v.publicText(cause); ok {
		return v.didNotRun(Skipped, cause, text)
	}
	return v.Broken(cause)
}

// Broken is Skipped for a cause that is always private, such as a panic.
func (v *Voice) Broken(cause error) Outcome {
	return v.private(Skipped, cause, v.notRun()+", because of an internal error", "")
}

// Misconfigured answers a call to a tool or registry that has a mistake in its definition.
func Misconfigured(mistake error) Outcome {
	return Outcome{Status: Skipped, Err: mistake, Text: "The tool did not run, because it is not set up correctly."}
}

// Cancelled answers a call whose context ended before its tool started.
func (v *Voice) Cancelled(ctx context.Context) Outcome {
	return v.didNotRun(Skipped, deadline.Cause(ctx), "the call was cancelled.")
}

// CheckTookTooLong answers a call whose time was up before its arguments had passed.
func (v *Voice) CheckTookTooLong() Outcome {
	return v.didNotRun(Skipped, deadline.ErrOutOfTime, "checking its arguments took too long.")
}

// TooLateToStart answers a call whose time was up before its tool started.
func (v *Voice) TooLateToStart() Outcome {
	return v.didNotRun(Skipped, deadline.ErrOutOfTime, "the call timed out before it could start.")
}

// An ArgumentError is the cause of a refusal. In a Result, a toolbelt.ArgumentError takes its place.
type ArgumentError struct {
	Problems  []args.Problem // scrubbed
	Rejection error          // of the validator that found them, if one did
}

func (e *ArgumentError) Error() string { return "invalid arguments" }

// Refused answers a call whose arguments have problems. count includes the unlisted ones.
func (v *Voice) Refused(problems []args.Problem, count int) Outcome {
	cause := new(ArgumentError)
	for _, p := range problems {
		cause.Problems = append(cause.Problems, args.Problem{Path: v.Secrets.Scrub(p.Path), Message: v.Secrets.Scrub(p.Message)})
	}
	return v.say(Invalid, cause, args.Refusal(v.Tool, problems, count))
}

// RefusedWhole is Refused for one problem with the arguments as a whole.
func (v *Voice) RefusedWhole(message string) Outcome {
	return v.Refused([]args.Problem{{Message: message}}, 1)
}

// Rejected answers for the error of a validator, which is private like any other unless it is public or mapped.
func (v *Voice) Rejected(err error) Outcome {
	rejections, ok := errors.AsType[args.Rejections](err)
	if !ok {
		rejections = args.Rejections{{Err: err}}
	}
	var problems []args.Problem
	var unexplained []string
	for _, r := range rejections {
		text, isPublic := v.publicText(r.Err)
		switch {
		case isPublic:
			problems = append(problems, args.Problem{Path: r.Path, Message: text})
		case r.Shown:
			problems = append(problems, args.Problem{Path: r.Path, Message: r.Err.Error()})
		default:
			unexplained = append(unexplained, cmp.Or(r.Path, "these arguments"))
		}
	}
	if unexplained != nil {
		advice := " Check them against its description."
		for _, p := range problems {
			advice += "\n- " + p.Path + ": " + p.Message
		}
		return v.private(Invalid, err, " did not run: it rejected "+strings.Join(unexplained, ", "), advice)
	}
	out := v.Refused(problems, len(problems))
	out.Err.(*ArgumentError).Rejection = err //nolint:errorlint // it was made just now
	return out
}

// maxName bounds the echo of a name that the model sent.
const maxName = 128

var errUnknownTool = errors.New("unknown tool")

// Unavailable answers a call to a tool that its caller may not see.
func (v *Voice) Unavailable() Outcome {
	return v.say(UnknownTool, errUnknownTool, v.Tool+" is not available.")
}

// Unknown answers a call to a tool that is not among the visible ones.
func (v *Voice) Unknown(name string, visible []string) Outcome {
	quoted := jsonx.Quote(safetext.Excerpt(name, maxName, v.Secrets))
	beforeAnyTag, _, _ := strings.Cut(name, "<")
	forms := args.ToolNames(beforeAnyTag)
	var advice string
	switch near := names.Nearest(forms[len(forms)-1], visible, 3); {
	case len(near) > 0:
		advice = `Did you mean "` + strings.Join(near, `" or "`) + `"?`
	case len(visible) == 0:
		advice = "There are no tools."
	default:
		advice = "The tools are " + args.List(len(visible), func(i int) string { return visible[i] }) + "."
	}
	return v.say(UnknownTool, fmt.Errorf("%w %s", errUnknownTool, quoted), "Unknown tool "+quoted+"; it"+v.notRun()+". "+advice)
}

var (
	errLimited          = errors.New("a limit was reached")
	errUsedUp           = errors.New("the limit on uses was reached")
	errTooManyAbandoned = errors.New("too many earlier runs have outlived their calls")
)

func (v *Voice) limited(cause error, reason string, wait time.Duration) Outcome {
	out := v.didNotRun(Limited, cause, reason+tryAgain(wait))
	out.RetryAfter = wait
	return out
}

// RateLimited answers a call that is over a rate limit.
func (v *Voice) RateLimited(wait time.Duration) Outcome {
	return v.limited(errLimited, "its rate limit has been reached.", wait)
}

// Busy answers a call that found no free slot.
func (v *Voice) Busy() Outcome {
	return v.limited(errLimited, "too many calls to it are running at once.", time.Second)
}

// UsedUp answers a call after the last of n uses.
func (v *Voice) UsedUp(n int) Outcome {
	return v.limited(errUsedUp, "the limit of "+strconv.Itoa(n)+" on its uses in this task has been reached. Do not call it again; go on with what you have.", 0)
}

// IsUsedUp reports whether the outcome is from [Voice.UsedUp], so that no later try can end otherwise.
func (o *Outcome) IsUsedUp() bool { return errors.Is(o.Err, errUsedUp) }

// Hung answers a call to a tool with too many abandoned runs. There is no telling how long it will stay busy.
func (v *Voice) Hung() Outcome {
	return v.limited(errTooManyAbandoned, "it has not answered its earlier calls.", 30*time.Second)
}

var errKeyReused = errors.New("the idempotency key was used before with other arguments")

// KeyReused answers a call whose idempotency key belongs to other arguments.
func (v *Voice) KeyReused() Outcome {
	return v.didNotRun(Skipped, errKeyReused, "this request was made before with other arguments.")
}

// IsKeyReused reports whether the outcome is from [Voice.KeyReused], and not from a tool that passed on such an error with [ErrNotRun].
func (o *Outcome) IsKeyReused() bool {
	return o.Status == Skipped && errors.Is(o.Err, errKeyReused) && !errors.Is(o.Err, ErrNotRun)
}

// A Hold is why the rest of a turn may not go on.
type Hold uint8

// The holds, the weakest first.
const (
	NoHold      Hold = iota
	AfterCancel      // the job may have had its effect all the same
	AfterFailure
	AfterJob
	AfterUnknown
	AfterParked
	AfterWrongApproval // the turn may have been resumed as someone else
)

var errHeld = errors.New("an earlier call of the turn did not succeed")

// NotFinal answers a final answer that was given beside a call, to the tool named other, that has not succeeded.
func (v *Voice) NotFinal(other string) Outcome {
	other = safetext.Excerpt(other, maxName, v.Secrets)
	return v.notFinal("the call to " + other + " has not succeeded. Read its result, and then answer again.")
}

// NotFinalAfterCancel answers a final answer that was given before the model knew how a cancelled job had ended.
func (v *Voice) NotFinalAfterCancel() Outcome {
	return v.notFinal("the job that " + CancelJob + " was to stop may have had its effect. Read that result, and then answer again.")
}

func (v *Voice) notFinal(reason string) Outcome {
	return v.say(Skipped, errHeld, v.Tool+" was not taken as final, because "+reason)
}

// OneOfSeveral answers a final answer of a turn that has another, different one.
func (v *Voice) OneOfSeveral() Outcome {
	return v.notFinal("you gave several answers at once. Give just one.")
}

var errTurnDiffers = errors.New("the calls are not those of the turn that was paused")

// TurnDiffers answers a call of a turn that was resumed with other calls than it had.
func (v *Voice) TurnDiffers() Outcome {
	return v.say(Invalid, errTurnDiffers, "This call"+v.notRun()+": "+errTurnDiffers.Error()+".")
}

// IsHeld reports whether the call was held back by another of its turn.
func (o *Outcome) IsHeld() bool { return errors.Is(o.Err, errHeld) }

// ResumedBefore completes the outcome of a call that was stopped before it could
// learn what became of it when its turn was first resumed.
func (v *Voice) ResumedBefore(out *Outcome) {
	out.Text, _ = v.Safe("This turn was resumed before, and " + cmp.Or(v.Tool, "this call") +
		" may have run then, so check before you call it again. This time: " + out.Text)
}

// CalledBefore completes the outcome of a call that was stopped before it could
// be given the result of an earlier one with its idempotency key.
func (v *Voice) CalledBefore(out *Outcome) {
	out.Text, _ = v.Safe("This may be a repeat, and " + v.Tool +
		" may have run before, so check before you call it again. This time: " + out.Text)
}

// HeldBefore answers a call that was held back when its turn was first resumed, for a reason that has passed.
func (v *Voice) HeldBefore() Outcome {
	return v.say(Skipped, errHeld, v.Tool+" did not run, because an earlier call had not succeeded yet when its time came. Call it again if it should still run.")
}

// Held answers a call that an earlier one, to the tool named earlier, holds back.
func (v *Voice) Held(hold Hold, earlier string) Outcome {
	earlier = safetext.Excerpt(earlier, maxName, v.Secrets)
	var reason string
	switch hold {
	case AfterFailure:
		reason = "the earlier call to " + earlier + " did not succeed."
		if !v.unsureOfThePast {
			reason += " Call it again if it should run all the same."
		}
	case AfterCancel:
		reason = "the job that " + earlier + " was to stop may have had its effect. Read that result, and call it again if it should still run."
	case AfterJob:
		reason = "the earlier call to " + earlier + " is still running. Call it again once that has succeeded."
	case AfterUnknown:
		reason = "the outcome of the earlier call to " + earlier + " is unknown."
	case AfterParked:
		reason = "the earlier call to " + earlier + " is waiting for approval."
	case AfterWrongApproval:
		reason = "the earlier call to " + earlier + " is not the one that was approved."
	}
	return v.say(Skipped, errHeld, v.Tool+v.notRun()+", because "+reason)
}
