package toolbelt

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Result is the one answer to a [Call].
type Result struct {
	CallID string
	Name   string // as the model sent it
	Origin string `json:",omitempty"` // from [Call.Origin]

	// Text is what the model reads. It is never empty, is valid UTF-8, fits
	// [MaxResultBytes] and holds no private error or secret.
	Text  string
	Media []Media // images and files for the model

	Value any   `json:"-"` // what Run returned, whole; of an [Output], its Value
	Err   error `json:"-"` // the cause of a failure, for the host only

	// Reference is set when Err is private. Text and the log both have it.
	Reference string

	Status    Status
	Truncated bool // Text leaves part of Value out
	Unshown   bool `json:",omitempty"` // the tool succeeded, but Value could not be made a Text, so Status is StatusInternal
	Final     bool // the tool marked this as the answer that ends the agent's loop
	Reused    bool // it came from the cache, or from an earlier call with the same idempotency key

	// Late is set only for an [Observer]. It is the end of a run whose call was
	// answered before, as a job or as interrupted.
	Late bool `json:",omitempty"`

	Repairs    []Repair      // the slips that were fixed in the call; at most 1,000 are listed
	RetryAfter time.Duration // how long to wait before trying again, when that is known
	Parked     *Approval     // set while the call waits for a decision; see [Registry.Resume]

	// Job is set while the call goes on in the [Background]. It is no error, and has not succeeded yet.
	Job string `json:",omitempty"`

	// Loaded has the tools that this call loaded, if it was a search in a view
	// from [Registry.OnDemand]. Package provider shows them to the model.
	Loaded []Spec `json:",omitempty"`
}

// fill is the one place that makes a Result. It sets each field of the zero r
// where it stands, since a copy of a Result is a twentieth of a small call.
func (r *Result) fill(c *Call, repairs []Repair, out *answer.Outcome) {
	r.CallID, r.Name, r.Origin = c.ID, c.Name, c.Origin
	r.Repairs = repairs
	r.Status = Status(out.Status)
	r.Text = out.Text
	r.Value = out.Value
	r.Truncated, r.Final, r.Reused = out.Truncated, out.Final, out.Reused
	r.Reference = out.Reference
	r.RetryAfter = out.RetryAfter
	r.Parked = (*Approval)(out.Parked)
	r.Job = out.Job
	if out.Err != nil {
		r.Err = publicError(out.Err)
		r.Unshown = out.Status != answer.OK && out.Succeeded()
	}
	for _, m := range out.Media {
		r.Media = append(r.Media, Media(m))
	}
	switch out.Value.(type) {
	case Output, *Output, searchResult, answer.Progress:
		r.unwrapValue()
	}
}

// unwrapValue puts what a host expects in the place of a value that only carries it.
func (r *Result) unwrapValue() {
	if found, isSearch := r.Value.(searchResult); isSearch && r.Status == StatusOK {
		r.Loaded = found.loaded
	}
	r.Value = publicValue(r.Value)
}

func newResult(c *Call, repairs []Repair, out *answer.Outcome) (res Result) {
	res.fill(c, repairs, out)
	return res
}

func publicValue(value any) any {
	switch v := value.(type) {
	case Output:
		return publicValue(v.Value)
	case *Output:
		if v != nil {
			return publicValue(v.Value)
		}
	case searchResult:
		return v.text
	case answer.Progress:
		return Progress(v)
	}
	return value
}

// outcome reverses fill, for a Result that comes back from the host.
func (r Result) outcome() answer.Outcome {
	if r.Loaded != nil {
		r.Value = searchResult{text: r.Text, loaded: r.Loaded}
	}
	return answer.Outcome{
		Text: r.Text, Media: internalMedia(r.Media), Value: r.Value, Err: internalError(r.Err), Reference: r.Reference,
		Status: answer.Status(r.Status), Truncated: r.Truncated, Unshown: r.Unshown, Final: r.Final, Reused: r.Reused,
		RetryAfter: r.RetryAfter, Parked: (*answer.Approval)(r.Parked), Job: r.Job,
	}
}

// IsError reports whether the call did anything but succeed or go on as a job.
func (r Result) IsError() bool { return r.Status != StatusOK || r.Err != nil }

// Retryable reports whether another attempt could end otherwise: after a private
// error, a timeout or [RetryAfter], and not after a panic, a refusal or any other
// error that the model may read. It is the rule that [Retry] follows. An attempt
// is safe only if the tool is idempotent or did not run.
func (r Result) Retryable() bool { return new(r.outcome()).Retryable() }

// A Repair is one slip that was fixed. Kind is one of the names listed in
// docs/arguments.md. Path reads like people[1].age, and is empty for the call
// as a whole.
type Repair = struct{ Kind, Path string }

// Status says how a call ended.
type Status uint8

// Under the first four statuses the tool may have run. Under the rest it did not.
const (
	StatusOK          Status = iota
	StatusFailed             // an error that the model may read
	StatusInternal           // a private error or a panic; Text has a reference to the log
	StatusInterrupted        // the deadline passed or the caller cancelled, so the outcome is unknown

	StatusUnknownTool
	StatusInvalid // the arguments were refused, or cut off
	StatusNeedsApproval
	StatusDenied
	StatusLimited
	StatusSkipped // it was cancelled first, or something that it depends on failed
)

// String returns a name such as "ok" or "needs_approval".
func (s Status) String() string {
	if int(s) < len(answer.StatusNames) {
		return answer.StatusNames[s]
	}
	return "status " + strconv.Itoa(int(s))
}

// MarshalText writes the status by its name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status by its name.
func (s *Status) UnmarshalText(name []byte) error {
	return (*answer.Status)(s).UnmarshalText(name)
}

// Ran reports whether the tool may have run.
func (s Status) Ran() bool { return answer.Status(s).Ran() }

// Media is an image or a file. Run can return a Media or a []Media, or put
// them in an [Output] beside a value.
type Media struct {
	MIMEType string // such as "image/png"; detected from Data when empty
	Name     string // a file name; optional
	Data     []byte
}

func internalMedia(media []Media) (converted []answer.Media) {
	for _, m := range media {
		converted = append(converted, answer.Media(m))
	}
	return converted
}

// Output is a value for Run to return when a plain one is not enough.
type Output struct {
	Value any
	Media []Media
	Final bool // sets [Result.Final]
}

// A Texter is a value that supplies its own [Result.Text] in place of JSON.
type Texter interface {
	ResultText() string
}

// unpack takes apart the values that are more than text.
func unpack(returned any) (value any, media []answer.Media, final bool) {
	switch v := returned.(type) {
	case Output:
		value, media, final = unpack(v.Value)
		return value, append(media, internalMedia(v.Media)...), final || v.Final
	case Media:
		return nil, []answer.Media{answer.Media(v)}, false
	case []Media:
		return nil, internalMedia(v), false
	case *Output:
		if v != nil {
			return unpack(*v)
		}
	case *Media:
		if v != nil {
			return unpack(*v)
		}
	}
	return returned, nil, false
}

// isPlainValue reports whether the text of a result of type t is about that very value.
func isPlainValue(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch reflect.Zero(t).Interface().(type) {
	case Output, Media, []Media, struct{}:
		return false
	}
	return true
}

// Errorf returns an error whose text the model may read. It formats as
// [fmt.Errorf] does, but the model reads neither the errors that wrap it nor a
// private error among its operands: of Errorf("lookup failed: %w", err) it gets
// "lookup failed". The error's own text, and [Result.Err], keep everything.
func Errorf(format string, a ...any) error {
	if false {
		_ = fmt.Errorf(format, a...) // has go vet check callers as it does for fmt.Errorf
	}
	return safetext.NewPublic(format, a...)
}

// ErrOutcomeUnknown, wrapped in an error from Run, says that the action may
// have happened, as when a connection is lost before the reply. The call ends
// with [StatusInterrupted], as it does for any error that is a timeout.
var ErrOutcomeUnknown = answer.ErrOutcomeUnknown

// ErrNotRun, wrapped in an error from Run, says that the action has certainly not
// happened, as when a connection is refused. The call ends with [StatusSkipped],
// and its idempotency key and approval can be used again. It counts only for the
// tool that returned it, and not for one that passes that call's [Result.Err] on.
var ErrNotRun = answer.ErrNotRun

// RetryAfter marks err as temporary: the call may succeed after wait, which may
// be 0. [Retry] honours the wait, and the model is told of it. A private err
// stays private, and a nil one stays nil.
func RetryAfter(err error, wait time.Duration) error {
	if err == nil {
		return nil
	}
	return &answer.RetryHint{Err: err, Wait: max(wait, 0)}
}

// An ArgumentError is the [Result.Err] of a call whose arguments were refused.
type ArgumentError struct {
	Problems []Problem
}

// A Problem is one reason to refuse a call. Path reads like people[1].age, and is
// empty for the call as a whole.
type Problem = struct{ Path, Message string }

func newArgumentError(problems []args.Problem) *ArgumentError {
	e := new(ArgumentError)
	for _, p := range problems {
		e.Problems = append(e.Problems, Problem{p.Path, p.Message})
	}
	return e
}

func (e *ArgumentError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = strings.TrimPrefix(p.Path+": "+p.Message, ": ")
	}
	return "invalid arguments: " + strings.Join(lines, "; ")
}

// list returns up to n of the problems.
func (e *ArgumentError) list(n int) (problems []args.Problem) {
	for _, p := range e.Problems[:min(n, len(e.Problems))] {
		problems = append(problems, args.Problem{Path: p.Path, Message: p.Message})
	}
	return problems
}

// A PanicError is the [Result.Err] of a call in which something panicked.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return (*deadline.Panic)(e).Error() }

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error { return (*deadline.Panic)(e).Unwrap() }

// publicError gives a panic or a refusal the type by which a host can find it.
func publicError(err error) error {
	switch cause := err.(type) { //nolint:errorlint // only the core's own, unwrapped, are converted
	case *deadline.Panic:
		return (*PanicError)(cause)
	case *answer.ArgumentError:
		if cause.Rejection != nil {
			return errors.Join(newArgumentError(cause.Problems), cause.Rejection)
		}
		return newArgumentError(cause.Problems)
	}
	if p := deadline.FindPanic(err); p != nil {
		return &causedByPanic{err, (*PanicError)(p)}
	}
	if errors.Is(err, ErrNotRun) {
		return &answer.Reported{Err: err}
	}
	return err
}

// internalError reverses publicError, as far as the core needs to tell.
func internalError(err error) error {
	switch cause := err.(type) { //nolint:errorlint // a wrapped panic has its twin beside it
	case *PanicError:
		return (*deadline.Panic)(cause)
	case *answer.Reported:
		return cause.Err
	}
	return err
}

// causedByPanic is an error that says in which step a panic happened.
type causedByPanic struct {
	error
	panic *PanicError
}

func (e *causedByPanic) Unwrap() []error { return []error{e.error, e.panic} }
