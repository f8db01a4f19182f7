package args

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Problem is one reason to refuse a call.
type Problem struct {
	Path, Message string
	Kind          Kind
}

// A Kind sorts problems: missing fields come first, and unknown ones last.
type Kind int8

// The kinds of problem.
const (
	Missing Kind = iota - 1
	Wrong
	Unknown
)

func sorted(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return int(a.Kind - b.Kind) })
	return problems
}

// A Fix is one slip that was repaired.
type Fix = struct{ Kind, Path string }

const (
	maxFixes    = 1000
	maxUnlisted = 1000 // how many problems are counted past the listed ones
)

// A Step is a key, or an index when Index is not negative.
type Step struct {
	Key   string
	Index int
}

// A Report gathers problems and fixes during a walk over arguments.
type Report struct {
	MaxListed int // 0 asks only for a verdict, and the walk ends at the first problem
	MaxDepth  int
	Meter     *deadline.Meter

	Path     []Step // where the walk is
	SecretAt int    // the length of Path at the secret field that the walk is in, or 0

	Problems []Problem
	Count    int // includes the problems past MaxListed
	Fixes    []Fix

	gate    *Gate
	secrets *safetext.Secrets

	// These ask for a closer look once the walk has ended.
	mayBeDisguised, mayBeDamaged bool
}

// DefaultMaxDepth is the nesting that arguments may have, unless an option says otherwise.
const DefaultMaxDepth = 128

// NewReport returns a report for a walk outside any call.
func NewReport(maxListed int) *Report {
	r := &Report{MaxListed: maxListed, MaxDepth: DefaultMaxDepth, Meter: new(deadline.Meter), gate: new(Gate)}
	r.Meter.Allow(1 << 26)
	return r
}

// Reset readies r for a new walk. Problems and Fixes stay with whoever took them.
func (r *Report) Reset(maxDepth, maxListed int) {
	r.MaxListed = maxListed
	r.MaxDepth = maxDepth
	r.Path = r.Path[:0]
	r.SecretAt = 0
	r.Count = 0
	r.Problems = nil
	r.Fixes = nil
	r.mayBeDisguised = false
	r.mayBeDamaged = false
}

// Fork returns an empty report at the same place, for a walk that may lead nowhere.
func (r *Report) Fork(maxListed int) *Report {
	return &Report{
		MaxListed: maxListed, MaxDepth: r.MaxDepth, Meter: r.Meter,
		Path: r.Path, SecretAt: r.SecretAt, gate: r.gate, secrets: r.secrets,
	}
}

// Adopt adds what a fork has found.
func (r *Report) Adopt(fork *Report) {
	r.Problems = append(r.Problems, fork.Problems[:min(len(fork.Problems), max(0, r.MaxListed-len(r.Problems)))]...)
	r.Fixes = append(r.Fixes, fork.Fixes[:min(len(fork.Fixes), maxFixes-len(r.Fixes))]...)
	r.Count += fork.Count
}

// A Trial is the state of a report before [Report.BeginTrial].
type Trial struct{ maxListed, count, depth, secretAt int }

// BeginTrial is [Report.Fork] for only a verdict, in place and with no allocation.
func (r *Report) BeginTrial() Trial {
	before := Trial{r.MaxListed, r.Count, len(r.Path), r.SecretAt}
	r.MaxListed = 0
	r.Count = 0
	return before
}

// EndTrial forgets the problems since BeginTrial.
func (r *Report) EndTrial(before Trial) {
	r.MaxListed = before.maxListed
	r.Count = before.count
	r.SecretAt = before.secretAt
	r.Path = r.Path[:before.depth]
}

// Push moves the walk down to a key.
func (r *Report) Push(key string) { r.Path = append(r.Path, Step{key, -1}) }

// PushIndex moves the walk down to a list item.
func (r *Report) PushIndex(i int) { r.Path = append(r.Path, Step{Index: i}) }

// Pop moves the walk up.
func (r *Report) Pop() { r.Path = r.Path[:len(r.Path)-1] }

// Room returns how many more levels a value may nest here.
func (r *Report) Room() int { return r.MaxDepth - len(r.Path) }

// Add records a problem at Path, calling message only if it will be listed. It
// reports whether the walk should go on.
func (r *Report) Add(message func() string) bool { return r.AddKind(Wrong, message) }

// AddKind is Add for a problem of any kind.
func (r *Report) AddKind(kind Kind, message func() string) bool {
	r.Count++
	last := len(r.Problems) - 1
	switch {
	case len(r.Problems) < r.MaxListed:
		r.Problems = append(r.Problems, Problem{r.where(), message(), kind})
	case kind == Missing && last >= 0 && r.Problems[last].Kind != Missing: // it is found last, but matters most
		r.Problems = slices.Insert(r.Problems[:last], 0, Problem{r.where(), message(), kind})
	}
	return !r.Full()
}

// AddAt is AddKind for a key below Path.
func (r *Report) AddAt(key string, kind Kind, message func() string) bool {
	r.Push(key)
	goOn := r.AddKind(kind, message)
	r.Pop()
	return goOn
}

// AddUnknown records that the key at Path is none of a shape's fields.
func (r *Report) AddUnknown(shape func() *Shape) bool {
	return r.AddKind(Unknown, func() string { return unknownField(r.Path[len(r.Path)-1].Key, shape().Names()) })
}

// AboutKey rewords the problems from index first on, which a key has and not its value.
func (r *Report) AboutKey(first int) {
	for i := first; i < len(r.Problems); i++ {
		r.Problems[i].Message = "this key " + r.Problems[i].Message
	}
}

// Full reports whether it is no use to look for more problems.
func (r *Report) Full() bool {
	hasEnough := r.Count > 0 && (r.MaxListed == 0 || r.Count-r.MaxListed >= maxUnlisted)
	return hasEnough || r.Meter.Err() != nil
}

// Fixed records a fix at Path.
func (r *Report) Fixed(kind string) {
	if len(r.Fixes) < maxFixes {
		r.Fixes = append(r.Fixes, Fix{kind, r.secrets.Scrub(r.where())})
	}
}

// hasSecretFields reports whether a value in the wrong place could be a secret that is not known as one.
func (r *Report) hasSecretFields() bool { return r.gate.Traits.HasSecrets }

// where writes Path as people[1].age. Keys inside a secret are left out.
func (r *Report) where() string {
	path := r.Path
	if r.SecretAt > 0 {
		path = path[:r.SecretAt]
	}
	b := make([]byte, 0, 64)
	for i, step := range path {
		switch {
		case step.Index >= 0:
			b = append(strconv.AppendInt(append(b, '['), int64(step.Index), 10), ']')
		case !isPlain(step.Key):
			b = append(jsonx.AppendString(append(b, '['), r.shortKey(step.Key)), ']')
		case i > 0:
			b = append(append(b, '.'), step.Key...)
		default:
			b = append(b, step.Key...)
		}
	}
	return string(b)
}

const maxKey = 64

func (r *Report) shortKey(key string) string {
	if len(key) > maxKey && r.hasSecretFields() { // repair meets keys before all the secrets are known
		return "…"
	}
	return safetext.Excerpt(key, maxKey, r.secrets)
}

func isPlain(key string) bool {
	return key != "" && len(key) <= maxKey && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && r != '$'
	})
}

const maxEcho = 40 // characters of a value

var kindNames = [...]string{"null", "a boolean", "a number", "a string", "a list", "an object"}

// Got returns "; got" and a short echo of v, or "" where v is secret. Lists and
// objects are only named, since a model copies the shapes that it reads.
func (r *Report) Got(v jsonx.Value) string {
	switch {
	case r.SecretAt > 0:
		return ""
	case v.Kind == jsonx.String:
		return "; got " + jsonx.Quote(safetext.Excerpt(v.Text, maxEcho, r.secrets))
	case v.Kind == jsonx.Number || v.Kind == jsonx.Bool:
		return "; got " + safetext.Excerpt(v.Text, maxEcho, r.secrets)
	}
	return "; got " + kindNames[v.Kind]
}

// GotText is Got for a string.
func (r *Report) GotText(s string) string { return r.Got(jsonx.NewString(s)) }

// GotNumber is Got for a number.
func (r *Report) GotNumber(text string) string {
	return r.Got(jsonx.Value{Kind: jsonx.Number, Text: text})
}

// GotMisplaced is Got for a value of the wrong type.
func (r *Report) GotMisplaced(v jsonx.Value) string {
	looksNested := v.Kind == jsonx.String && (strings.HasPrefix(v.Text, "[") || strings.HasPrefix(v.Text, "{"))
	if r.hasSecretFields() || looksNested {
		return "; got " + kindNames[v.Kind]
	}
	return r.Got(v)
}
