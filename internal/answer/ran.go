package answer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// The outcomes of calls whose tool may have run.

// Present gives out the text and media of its Value. It may run the value's own methods.
func (v *Voice) Present(ctx context.Context, out *Outcome) {
	if relayed, ok := out.Value.(*Relayed); ok {
		*out = relayed.Outcome
		return
	}
	value, media, final := v.Unpack(out.Value)
	text, err := v.Printer.Print(ctx, value, v.maxResultBytes(), v.Secrets)
	out.Text = text.Content
	out.Truncated = text.Cut
	out.IsCompactJSON = text.IsJSON
	out.Unworded = false
	if final {
		out.Final = true
	}
	if err == nil && (media != nil || out.Media != nil) {
		out.Media, err = v.attach(slices.Concat(media, out.Media))
	}
	switch {
	case err != nil:
		*out = v.Unshowable(out.Value, err)
	case safetext.IsBlank(out.Text):
		out.Text, _ = v.Safe(v.Tool + describeMedia(out.Media))
		out.IsCompactJSON = false
	}
}

func describeMedia(media []Media) string {
	if len(media) == 0 {
		return " succeeded, and its result is empty."
	}
	parts := make([]string, len(media))
	for i, m := range media {
		parts[i] = strings.TrimSpace(fmt.Sprintf("%s (%s, %d bytes)", m.Name, m.MIMEType, len(m.Data)))
	}
	return " returned " + strings.Join(parts, ", ") + "."
}

// attach readies media for a provider, which would refuse an empty or untyped part.
func (v *Voice) attach(media []Media) (parts []Media, err error) {
	const maxLabel = 255
	size := 0
	for _, m := range media {
		size += len(m.Data)
		if size > v.MaxMediaBytes {
			return nil, safetext.NewPublic("its images and files are over the limit of %d bytes", v.MaxMediaBytes)
		}
		if len(m.Data) == 0 {
			continue
		}
		if m.MIMEType == "" {
			m.MIMEType = mimetype.Detect(m.Data).String()
		}
		m.MIMEType, _ = safetext.Fit(m.MIMEType, maxLabel, v.Secrets)
		m.MIMEType, _, _ = strings.Cut(strings.ToLower(m.MIMEType), ";")
		m.MIMEType = strings.TrimSpace(m.MIMEType)
		m.Name, _ = safetext.Fit(m.Name, maxLabel, v.Secrets)
		if v.Secrets != nil && utf8.Valid(m.Data) { // a model reads a text file as it reads the text
			m.Data = []byte(v.Secrets.Scrub(string(m.Data)))
		}
		parts = append(parts, m)
	}
	return parts, nil
}

// Unshowable answers for a run that succeeded, and whose value has no text.
func (v *Voice) Unshowable(value any, err error) Outcome {
	words := " did run, but its result cannot be shown"
	if text, ok := v.publicText(err); ok {
		words += ": " + text
	}
	out := v.private(Internal, err, words, " Do not repeat the call just to get it.")
	out.Value = value
	out.Unshown = true
	return out
}

// RunFailed answers for an error that a run under ctx returned, or a panic.
func (v *Voice) RunFailed(ctx context.Context, err error) Outcome {
	ended := ctx.Err()
	if ended == nil || deadline.IsPanic(err) || saysNotRun(err) {
		return v.Failure(err)
	}
	blamesTheEnd := errors.Is(err, ended) || errors.Is(err, context.Cause(ctx))
	if blamesTheEnd || !v.ReadOnly { // a write may have been cut short anywhere, whatever its error says
		return v.Interrupted(ended, errors.Join(deadline.Cause(ctx), err))
	}
	return v.Failure(err)
}

// Interrupted answers for a run whose context ended for the reason why.
func (v *Voice) Interrupted(why, cause error) Outcome {
	words := " was cancelled before it finished."
	if errors.Is(why, context.DeadlineExceeded) {
		words = " timed out before it finished."
	}
	return v.say(Interrupted, cause, v.Tool+words+v.mayHaveHappened())
}

// Failure answers for an error from a tool.
func (v *Voice) Failure(err error) Outcome {
	var wait time.Duration
	if hint, ok := errors.AsType[*RetryHint](err); ok {
		wait = hint.Wait
	}
	status, words := Internal, " failed with an internal error"
	switch {
	case isTimeout(err): // whatever it was waiting for may have been done
		status, words = Interrupted, " timed out"
	case errors.Is(err, ErrOutcomeUnknown), !v.ReadOnly && isLostReply(err):
		status, words = Interrupted, " got no answer"
	}

	var out Outcome
	switch text, isPublic := v.publicText(err); {
	case saysNotRun(err) && !deadline.IsPanic(err) && !errors.Is(err, ErrOutcomeUnknown):
		out = v.private(Skipped, err, " did not run, because of an internal error", tryAgain(wait))
		if isPublic {
			out = v.sayFailure(Skipped, err, v.Tool+" did not run: "+text, tryAgain(wait))
		}
	case !isPublic: // nobody has said how far it got
		out = v.private(status, err, words, v.mayHaveHappened()+tryAgain(wait))
	case status == Interrupted && !v.ReadOnly:
		out = v.sayFailure(Interrupted, err, text, v.mayHaveHappened()+tryAgain(wait))
	default:
		out = v.sayFailure(Failed, err, text, tryAgain(wait))
	}
	out.RetryAfter = wait
	return out
}

func (v *Voice) sayFailure(status Status, err error, text, advice string) Outcome {
	if advice != "" && !strings.ContainsAny(text[len(text)-1:], ".!?") {
		text += "."
	}
	out := v.say(status, err, text+advice)
	if safetext.IsBlank(out.Text) { // it was all terminal codes
		return v.say(status, err, v.Tool+" failed.")
	}
	return out
}

func isTimeout(err error) bool {
	if deadline.IsPanic(err) {
		return false
	}
	var network interface{ Timeout() bool }
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &network) && network.Timeout()
}

// isLostReply reports whether a connection ended after a request may have gone out on it.
func isLostReply(err error) bool {
	if deadline.IsPanic(err) {
		return false
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op == "read" || failed.Op == "write"
	}
	_, isFromHTTP := errors.AsType[*url.Error](err)
	return isFromHTTP && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF))
}

// AfterUnknownAttempt completes the failure of a write that was tried again, after an attempt that may have done it.
func (v *Voice) AfterUnknownAttempt(out *Outcome) {
	if !v.ReadOnly {
		out.Text, _ = v.Safe("An earlier attempt did not end clearly, so the action may have happened. The last attempt: " + out.Text)
	}
}

var errUnrecorded = fmt.Errorf("the first call with this idempotency key has not recorded a result: %w", ErrOutcomeUnknown)

// Unrecorded answers a repeat of a call that has started and has not reported back.
func (v *Voice) Unrecorded() Outcome {
	out := v.say(Interrupted, errUnrecorded, v.Tool+" was not run again: an earlier, equal call has not reported back."+v.mayHaveHappened())
	out.Reused = true
	return out
}

// Forgotten is the text for a repeat of a call whose result has made way for others.
func (v *Voice) Forgotten(status Status) string {
	switch status {
	case OK:
		return v.Tool + " ran before and was not run again. Its result is no longer kept."
	case Failed:
		return v.Tool + " failed before and was not run again. Its result is no longer kept."
	}
	return v.Tool + " was started before and was not run again. Its result is no longer kept." + v.mayHaveHappened()
}

// Adopt holds an outcome that the host's middleware made to the same promises
// as any other. started says whether the tool may have run inside it.
func (v *Voice) Adopt(ctx context.Context, out Outcome, started bool) Outcome {
	if out.Err != nil && out.Status == OK {
		out.Status = Failed
	}
	text, cut := v.SafeFor(out.Status, out.Text)
	out.Text = text
	out.Truncated = out.Truncated || cut
	if safetext.IsBlank(text) {
		out = v.wordForMiddleware(ctx, out, started)
	} else if media, err := v.attach(out.Media); err == nil {
		out.Media = media
	} else if out.Status == OK {
		out = v.Unshowable(out.Value, err)
	} else {
		out.Media = nil
	}
	if started && !out.Status.Ran() {
		out.Status = Failed
		out.Text, _ = v.Safe(v.Tool + " was started, so it may have had its effect. After that: " + out.Text)
	}
	return out
}

func (v *Voice) wordForMiddleware(ctx context.Context, out Outcome, started bool) Outcome {
	if out.Status == OK {
		v.Present(ctx, &out)
		return out
	}
	if out.Err == nil {
		out.Err = errors.New("middleware ended the call with the status " + StatusNames[min(out.Status, Skipped)])
	}
	_, isPublic := v.publicText(out.Err)
	saysUnknown := out.Status == Interrupted || errors.Is(out.Err, ErrOutcomeUnknown)
	answersForTheTool := out.Status.Ran() && (isPublic || saysUnknown)
	if started || answersForTheTool {
		return v.Failure(out.Err)
	}
	worded := v.Skipped(ctx, out.Err)
	worded.RetryAfter = out.RetryAfter
	if !out.Status.Ran() {
		worded.Status = out.Status
	}
	return worded
}
