package answer

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/output"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Voice words the outcomes of one tool's calls. All their text passes through
// [Voice.Safe] or the renderer, which scrub it and then cut it.
type Voice struct {
	Tool          string
	ReadOnly      bool
	MaxBytes      int
	MaxMediaBytes int
	Secrets       *safetext.Secrets
	Printer       *output.Printer

	// MaxWholeBytes, if it is above MaxBytes, bounds a successful result in its
	// place. Such a result is made shorter later, when middleware has seen all of it.
	MaxWholeBytes int

	// MapError returns what the model may read of a private error, or "".
	MapError func(error) string

	// Unpack takes apart a result that is more than a value.
	Unpack func(returned any) (value any, media []Media, final bool)

	unsureOfThePast bool
}

// UnsureOfThePast returns the voice for a call that may be a repeat, when what
// became of its first attempt cannot be learned. It never says that nothing ran.
func (v *Voice) UnsureOfThePast() *Voice {
	unsure := *v
	unsure.unsureOfThePast = true
	return &unsure
}

// WithoutItsKey returns the voice for a call that is stopped before it has its
// idempotency key. An earlier call with that key may have run, which matters for a write.
func (v *Voice) WithoutItsKey() *Voice {
	if v.ReadOnly {
		return v
	}
	return v.UnsureOfThePast()
}

// notRun follows the tool's name in every sentence which says that it did not run.
func (v *Voice) notRun() string {
	if v.unsureOfThePast {
		return " did not run now"
	}
	return " did not run"
}

// Safe makes any text fit for the model.
func (v *Voice) Safe(text string) (safe string, cut bool) {
	return safetext.Fit(text, v.MaxBytes, v.Secrets)
}

func (v *Voice) maxResultBytes() int { return max(v.MaxBytes, v.MaxWholeBytes) }

// SafeFor is Safe for the text of an outcome with this status.
func (v *Voice) SafeFor(status Status, text string) (safe string, cut bool) {
	if status != OK {
		return v.Safe(text)
	}
	return safetext.Fit(text, v.maxResultBytes(), v.Secrets)
}

// say returns an outcome with this text.
func (v *Voice) say(status Status, cause error, text string) Outcome {
	if v.unsureOfThePast {
		cause = &unknownPast{cause}
		text += " If this is a repeat, it may have run before, so check before you call it again."
	}
	out := Outcome{Status: status, Err: cause}
	out.Text, out.Truncated = v.Safe(text)
	return out
}

// didNotRun returns an outcome that gives the reason why the tool did not run.
func (v *Voice) didNotRun(status Status, cause error, reason string) Outcome {
	return v.say(status, cause, v.Tool+v.notRun()+": "+reason)
}

// private answers for a cause that the model may not read. The log has it under the reference.
func (v *Voice) private(status Status, cause error, words, advice string) Outcome {
	reference := strings.ToLower(rand.Text()[:10])
	out := v.say(status, cause, v.Tool+words+" (reference "+reference+")."+advice)
	out.Reference = reference
	return out
}

// SecretsIn returns the call's secrets, and those in the values that err prints.
func (v *Voice) SecretsIn(err error) *safetext.Secrets {
	var found []string
	safetext.EachPublic(err, func(p *safetext.Public) {
		for _, operand := range p.Values {
			found = append(found, v.Printer.SecretsIn(operand)...)
		}
	})
	if p, ok := errors.AsType[*deadline.Panic](err); ok {
		found = append(found, v.Printer.SecretsIn(p.Value)...)
	}
	return v.Secrets.With(found...)
}

// publicText returns what the model may read of err.
func (v *Voice) publicText(err error) (text string, ok bool) {
	if deadline.IsPanic(err) {
		return "", false
	}
	text, ok = safetext.PublicText(err, v.MapError)
	if secrets := v.SecretsIn(err); secrets != v.Secrets {
		text, _ = safetext.Fit(text, v.MaxBytes, secrets)
	}
	return text, ok && !safetext.IsBlank(text)
}

// mayHaveHappened is the advice after a run whose end is not known.
func (v *Voice) mayHaveHappened() string {
	if v.ReadOnly {
		return ""
	}
	return " The outcome is unknown: the action may have happened, so check before you try it again."
}

func tryAgain(wait time.Duration) string {
	if wait <= 0 {
		return ""
	}
	return " Try again in " + (wait + time.Second - 1).Truncate(time.Second).String() + "."
}
