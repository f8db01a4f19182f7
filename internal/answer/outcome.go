// Package answer has every sentence that a model reads about a call, but for the
// problems with its arguments, which are in package args. Each method of [Voice]
// is one way in which a call can end, so a sentence and its status are set together.
package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/deadline"
)

// An Outcome is how a call ended. Package toolbelt makes its Result of it, and has the contract of most fields.
type Outcome struct {
	Status    Status
	Truncated bool
	Final     bool
	Reused    bool
	Unshown   bool

	// Unworded is set while a run has returned its Value, and [Voice.Present] has not yet given it a Text.
	Unworded bool

	// IsCompactJSON is set if Text is known to be JSON as the printer wrote it.
	IsCompactJSON bool

	Text       string
	Media      []Media
	Value      any
	Err        error
	Reference  string
	RetryAfter time.Duration
	Parked     *Approval
	Job        string

	// WhenRunEnds is set if the run goes on after its call. It has a function
	// called with the run's own outcome, on the run's goroutine.
	WhenRunEnds func(func(Outcome))
}

// A Status is a toolbelt.Status.
type Status uint8

// The statuses, in the order of package toolbelt.
const (
	OK Status = iota
	Failed
	Internal
	Interrupted

	UnknownTool
	Invalid
	NeedsApproval
	Denied
	Limited
	Skipped
)

// StatusNames holds each status's name. Stored records use them.
var StatusNames = [...]string{
	"ok", "failed", "internal", "interrupted",
	"unknown_tool", "invalid", "needs_approval", "denied", "limited", "skipped",
}

// MarshalText writes the status by its name.
func (s Status) MarshalText() ([]byte, error) { return []byte(StatusNames[s]), nil }

// UnmarshalText reads a status by its name.
func (s *Status) UnmarshalText(name []byte) error {
	i := slices.Index(StatusNames[:], string(name))
	if i < 0 {
		return fmt.Errorf("unknown status %q", name)
	}
	*s = Status(i)
	return nil
}

// Ran reports whether the tool may have run.
func (s Status) Ran() bool { return s <= Interrupted }

// Media is a toolbelt.Media.
type Media struct {
	MIMEType string `json:"mimeType"`
	Name     string `json:"name,omitempty"`
	Data     []byte `json:"data"`
}

// An Approval is a toolbelt.Approval.
type Approval struct {
	Version int
	ID      string
	Tool    string
	CallID  string
	Caller  string
	Label   string
	Args    json.RawMessage
	Expires time.Time
	Trace   string
	Digest  string `json:"-"`

	LastDenial string `json:"-"`
}

// Succeeded reports whether the tool did its work, even if its result cannot be shown.
func (o *Outcome) Succeeded() bool {
	if o.Status == OK {
		return o.Job == ""
	}
	return o.Status == Internal && o.Unshown
}

// Retryable reports whether another attempt at the call could end otherwise. It
// is the one rule for that; whether an attempt is safe depends on the tool.
func (o *Outcome) Retryable() bool {
	_, isHinted := errors.AsType[*RetryHint](o.Err)
	switch {
	case o.Succeeded() || o.Reused || deadline.IsPanic(o.Err):
		return false
	case o.Status == Failed:
		return isHinted || o.RetryAfter > 0
	case o.Status == Skipped: // only if something that it depends on failed, such as the store
		return isHinted || o.Reference != ""
	}
	return o.Status == Internal || o.Status == Interrupted
}

// MayHaveRunBefore reports whether the outcome is from [Voice.UnsureOfThePast].
func (o *Outcome) MayHaveRunBefore() bool {
	_, isUnknown := errors.AsType[*unknownPast](o.Err)
	return isUnknown
}

// WhenStopped calls do once the run has really stopped: now, or later if it outlives its call.
func (o *Outcome) WhenStopped(do func()) {
	if o.WhenRunEnds == nil {
		do()
		return
	}
	o.WhenRunEnds(func(Outcome) { do() })
}

// A RetryHint is an error from toolbelt.RetryAfter.
type RetryHint struct {
	Err  error
	Wait time.Duration
}

func (e *RetryHint) Error() string { return e.Err.Error() }

// Unwrap returns the error that was marked.
func (e *RetryHint) Unwrap() error { return e.Err }

// ErrOutcomeUnknown is toolbelt.ErrOutcomeUnknown.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// ErrNotRun is toolbelt.ErrNotRun.
var ErrNotRun = errors.New("the action was not carried out")

// ErrWaits is adapt.ErrWaits.
var ErrWaits = errors.New("the call waits for its host")

// A Reported is an error with [ErrNotRun] in it, as a call's Result has it. A tool
// that returns it as its own has said nothing of what it did itself.
type Reported struct{ Err error }

func (e *Reported) Error() string { return e.Err.Error() }

// Unwrap returns the error of the call.
func (e *Reported) Unwrap() error { return e.Err }

// saysNotRun reports whether a tool's error vouches that it did nothing.
func saysNotRun(err error) bool {
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk over the tree
	case *Reported, *deadline.Panic:
		return false
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(wrapper.Unwrap(), saysNotRun)
	case interface{ Unwrap() error }:
		if inner := wrapper.Unwrap(); errors.Is(inner, ErrNotRun) {
			return saysNotRun(inner)
		}
	}
	return errors.Is(err, ErrNotRun)
}

// unknownPast is the cause of a call that did not run now, and may have run before.
type unknownPast struct{ error }

func (e *unknownPast) Unwrap() error { return e.error }
