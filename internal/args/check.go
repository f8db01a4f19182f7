// Package args decides whether a call's arguments may reach a tool. It checks
// them as they were sent, repairs them only if that fails, and checks the
// result again. What typed and dynamic tools each do in their own way is behind
// [Checker]; the bounds, the repairs and the words of refusals are shared.
// docs/arguments.md has the rules.
package args

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Checker knows one tool's input. It is safe for concurrent use.
type Checker interface {
	// InputSchema returns the schema that a model is shown.
	InputSchema() string

	// Shape returns what the schema declares, to guide repair.
	Shape() *Shape

	// SecretShapes returns shapes that lead to every secret in the arguments.
	SecretShapes() []*Shape

	Traits() Traits

	// Decode checks text and stores it in input, a pointer to a zero value of the
	// input type. It fails if text is not strict JSON, repeats a key, or has a
	// problem, which it adds to the report. An error is the fault of supplied, the
	// host's values in the order in which they were declared.
	Decode(ctx context.Context, text string, supplied []any, input any, report *Report) (ok bool, err error)

	// Secrets returns the values of the secret fields as they print in a decoded input.
	Secrets(input any) []string

	// CopyInput copies a decoded input. What the host supplied stays the host's.
	CopyInput(input any) any

	// Rewrite returns arguments that have passed as the tool gets them, with
	// defaults and supplied values. If the meter stops, it fails.
	Rewrite(text string, supplied []any, purpose Purpose, meter *deadline.Meter) (string, error)

	// Encode turns a value of the input type into arguments.
	Encode(in any) (jsonx.Value, error)
}

// Traits says what a checker's calls need beyond the usual.
type Traits struct {
	HasSecrets bool

	// EncodesSupplied is set if the host's values become JSON in the input.
	EncodesSupplied bool

	// MayHang is set if decoding runs the user's code or a pattern that
	// backtracks. A meter can stop neither.
	MayHang bool
}

// A Purpose is what arguments are rewritten for.
type Purpose uint8

const (
	// ToCompare gives the same text for arguments that are equal as JSON. Stored
	// records hold digests of it, so it must not change.
	ToCompare Purpose = iota

	// ToTellApart gives other text wherever the tool could see a difference.
	ToTellApart

	// ToShow is for a person to read. Secret values of the host's are masked.
	ToShow
)

// A Gate is one tool's checker, with the rules under which its calls are checked.
type Gate struct {
	Checker Checker
	Traits  Traits
	Types   *gotype.Index // with the tool's rules, which may mark secrets in a supplied value

	Suppliers  []func(context.Context) (any, error)
	Validators []Validator // they run last

	Names       [2]string // of the tool, as declared and as providers see it
	ReadOnly    bool
	Repairs     bool
	MaxDepth    int
	MaxProblems int
	Timeout     time.Duration // 0 for none
	Secrets     *safetext.Secrets
}

// A Validator is a check of the user's on input, which was decoded from text.
type Validator func(ctx context.Context, text string, input any) error

// MayHang reports whether checking can outlast the Timeout.
func (g *Gate) MayHang() bool { return g.Traits.MayHang || g.Suppliers != nil || g.Validators != nil }

// A Verdict is what came of checking a call.
type Verdict struct {
	Text    string // the arguments that passed, after any repair
	Details *Details
}

// Passed reports whether the tool may run.
func (v Verdict) Passed() bool { return v.Details == nil || v.Details.Ending == Passed }

// Details is the part of a [Verdict] that a short, valid call to a plain tool does not have.
type Details struct {
	Ending   Ending
	Problems []Problem // if they were Refused
	Count    int       // of problems, including those that are not listed
	Err      error     // if they were Rejected, or checking Failed

	Fixes    []Fix
	Supplied []any
	Secrets  *safetext.Secrets // the gate's, and the call's own
	Spent    time.Duration
}

// An Ending is how checking ended.
type Ending uint8

// The ways in which checking can end.
const (
	Passed    Ending = iota
	Refused          // the arguments have problems
	Rejected         // a validator returned an error
	Failed           // a supplier failed, or something panicked
	OutOfTime        // the deadline passed, or the call was cancelled
)

// A check is the state of checking one call.
type check struct {
	gate    *Gate
	report  Report
	meter   deadline.Meter
	details Details
}

var checks = sync.Pool{New: func() any { return new(check) }}

// Check checks text and, if it passes, leaves it decoded in input.
func (g *Gate) Check(ctx context.Context, text string, input any) Verdict {
	c := checks.Get().(*check)
	c.gate = g
	c.details.Secrets = g.Secrets
	c.meter.Start(ctx, g.Timeout)
	if g.MayHang() || g.Traits.HasSecrets {
		return c.runGuarded(ctx, text, input)
	}

	// The first pass only gives a verdict, so that a valid call pays for nothing else.
	c.startReport(0)
	ok, err := c.decode(ctx, text, input)
	if ok && c.report.Fixes == nil && c.meter.Spent() == 0 {
		c.release()
		return Verdict{Text: text}
	}
	return c.verdict(c.conclude(ctx, text, input, ok, err))
}

// runGuarded is the check of a tool whose own code may panic, or whose secrets must be known first.
func (c *check) runGuarded(ctx context.Context, text string, input any) (verdict Verdict) {
	passed := ""
	defer func() {
		if p := recover(); p != nil {
			c.end(Failed, deadline.NewPanic(p))
		}
		verdict = c.verdict(passed)
	}()
	if c.prepare(ctx, text) {
		c.startReport(0)
		ok, err := c.decode(ctx, text, input)
		passed = c.conclude(ctx, text, input, ok, err)
	}
	return verdict
}

// verdict ends the check. text is what has passed, if anything has.
func (c *check) verdict(text string) Verdict {
	verdict := Verdict{Text: text}
	d := &c.details
	d.Spent = c.meter.Spent()
	if d.Ending != Passed || d.Fixes != nil || d.Supplied != nil || d.Secrets != c.gate.Secrets || d.Spent > 0 {
		verdict.Details = new(*d)
		*d = Details{}
	}
	c.release()
	return verdict
}

func (c *check) release() {
	c.meter.Release() // the pool must not keep the call's context alive
	checks.Put(c)
}

func (c *check) end(ending Ending, err error) {
	c.details.Ending = ending
	c.details.Err = err
}

// conclude is all that follows the first pass, which gave ok and err. It returns the text that passed.
func (c *check) conclude(ctx context.Context, text string, input any, ok bool, err error) string {
	g := c.gate
	if !ok && err == nil && c.meter.Err() == nil {
		c.startReport(g.MaxProblems)
		text, ok, err = c.repairAndDecode(ctx, text, input)
	}
	if g.Traits.HasSecrets {
		c.details.Secrets = c.details.Secrets.With(g.Checker.Secrets(input)...)
	}

	switch {
	case err != nil:
		c.end(Failed, err)
	case !ok:
		c.refuse()
	default:
		c.validate(ctx, text, input)
	}
	if ok && g.Repairs {
		c.details.Fixes = c.report.Fixes
	}
	return text
}

// prepare gets the host's values and the call's secrets, and reports whether checking can go on.
func (c *check) prepare(ctx context.Context, text string) bool {
	if c.gate.MayHang() {
		c.meter.Look() // so that the time in the user's code counts
	}
	for _, supply := range c.gate.Suppliers {
		value, err := supply(ctx)
		if err != nil {
			c.end(Failed, err)
			return false
		}
		c.details.Supplied = append(c.details.Supplied, value)
		if c.gate.isWorthAWalk(value) {
			c.details.Secrets = c.details.Secrets.With(c.gate.secretsIn(value)...)
		}
	}
	c.noteSecrets(text)
	return true
}

// noteSecrets learns the secrets in text before anything can echo or panic with one.
func (c *check) noteSecrets(text string) {
	if !c.gate.Traits.HasSecrets {
		return
	}
	c.meter.Allow(0)
	sent := SentSecrets(text, c.gate.Checker.SecretShapes(), c.gate.MaxDepth, &c.meter)
	c.details.Secrets = c.details.Secrets.With(sent...)
	c.report.secrets = c.details.Secrets
}

func (c *check) startReport(maxListed int) {
	r := &c.report
	r.Reset(c.gate.MaxDepth, maxListed)
	r.Meter = &c.meter
	r.gate = c.gate
	r.secrets = c.details.Secrets
}

// StepsFor bounds the work on one text. Only a schema that multiplies the work at each level needs more.
func StepsFor(text string) int { return 100_000 + 64*len(text) }

// decode is one pass of the checker, and a closer look at whatever that found suspect.
func (c *check) decode(ctx context.Context, text string, input any) (ok bool, err error) {
	r := &c.report
	checker := c.gate.Checker
	c.meter.Allow(StepsFor(text))
	ok, err = checker.Decode(ctx, text, c.details.Supplied, input, r)
	if !ok && r.MaxListed == 0 {
		return false, err
	}
	if r.mayBeDisguised {
		reportDisguises(text, checker.Shape(), r)
	}
	if r.mayBeDamaged && ok {
		reportDamage(text, checker.Shape(), r)
	}
	return ok && r.Count == 0 && c.meter.Err() == nil, err
}

// repairAndDecode repairs arguments that failed, and checks them again to name every problem.
func (c *check) repairAndDecode(ctx context.Context, sent string, input any) (text string, ok bool, err error) {
	r := &c.report
	c.meter.Allow(4 * StepsFor(sent))
	text, outcome := repair(sent, c.gate.Checker.Shape(), r)
	if outcome == unreadable {
		return "", false, nil
	}
	c.noteSecrets(text)
	reflect.ValueOf(input).Elem().SetZero()
	ok, err = c.decode(ctx, text, input)
	if ok || err != nil || r.Count > 0 {
		return text, ok, err
	}
	r.Path = r.Path[:0]
	if outcome == tooLarge {
		r.Add(func() string { return tooManyValues })
	} else {
		r.Add(func() string { return "the arguments are nested too deeply" }) // a repair added a level
	}
	return text, false, nil
}

func (c *check) refuse() {
	d := &c.details
	switch err := c.meter.Err(); {
	case errors.Is(err, deadline.ErrTooManySteps):
		c.refuseWhole(tooHard)
	case errors.Is(err, ErrTooMuchMemory):
		c.refuseWhole(tooManyItems)
	case err != nil:
		c.end(OutOfTime, err)
	default:
		d.Ending = Refused
		d.Problems = sorted(c.report.Problems)
		d.Count = c.report.Count
	}
}

// ErrTooMuchMemory is the reason with which a checker stops its meter when the decoded input grows too large.
var ErrTooMuchMemory = errors.New("the input takes too much memory")

func (c *check) refuseWhole(message string) {
	c.details.Ending = Refused
	c.details.Problems = []Problem{{Message: message}}
	c.details.Count = 1
}

func (c *check) validate(ctx context.Context, text string, input any) {
	for _, validator := range c.gate.Validators {
		err := validator(ctx, text, input)
		if ctx.Err() != nil {
			c.end(OutOfTime, ctx.Err())
			return
		}
		if err != nil {
			c.end(Rejected, err)
			return
		}
	}
}
