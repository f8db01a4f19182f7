package toolbelt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/policy"
	"github.com/toolbelt/toolbelt/internal/safetext"
	"github.com/toolbelt/toolbelt/internal/store"
)

// An Option configures a tool or a registry, and each says where it may go. On a
// registry it is the default for every tool, and a tool's own value wins. An
// option in the wrong place, or with a bad argument, is a definition error. The
// zero Option does nothing.
type Option struct {
	name   string
	scope  optionScope
	define func(*definition) error // what it says of the tool that it is given to
	set    func(*settings)         // what it says of how calls run
	err    error

	// misfit says why a tool lacks the type or argument that the option is about, or returns nil.
	misfit func(*definition) error

	// mayMisfit is set if a tool that is given the option directly need not have that part.
	mayMisfit bool
}

type optionScope uint8

const (
	toolOrRegistry optionScope = iota
	toolOnly
	registryOnly
)

// settings is how calls are run: a registry's defaults, and then a tool's own.
type settings struct {
	timeout        time.Duration
	maxResultBytes int
	maxMediaBytes  int
	maxArgBytes    int
	maxArgDepth    int
	maxProblems    int
	maxAbandoned   int
	noRepair       bool

	maxParallel      int
	independentCalls bool
	rankTools        ranker

	errorMaps  []func(error) string
	secrets    *safetext.Secrets
	logger     *slog.Logger
	observers  []Observer
	middleware []Middleware
	visibility []func(context.Context) bool

	store            *store.Store // nil for the registry's own
	namespace        string
	approver         func(context.Context, answer.Approval) (policy.Decision, error)
	approvalLifetime time.Duration
	retention        time.Duration
	pageLifetime     time.Duration
	retry            policy.Retry
	limits           []policy.Limit
}

var defaults = settings{
	timeout:          2 * time.Minute,
	maxResultBytes:   32_000,
	maxMediaBytes:    20 << 20,
	maxArgBytes:      8 << 20,
	maxArgDepth:      args.DefaultMaxDepth,
	maxProblems:      20,
	maxAbandoned:     1000,
	maxParallel:      8,
	approvalLifetime: 24 * time.Hour,
	retention:        24 * time.Hour,
}

func settingsOf(opts []Option) settings {
	s := defaults
	for _, o := range opts {
		if o.set != nil {
			o.set(&s)
		}
	}
	return s
}

// describe returns an option that describes one tool.
func describe(name string, define func(*definition) error) Option {
	return Option{name: name, scope: toolOnly, define: define}
}

// declare is describe for an option that cannot be mistaken.
func declare(name string, define func(*definition)) Option {
	return describe(name, func(d *definition) error {
		define(d)
		return nil
	})
}

// setting returns an option for a tool or a registry.
func setting(name string, set func(*settings)) Option { return Option{name: name, set: set} }

// positive is setting for an option whose argument must be above zero.
func positive[N int | time.Duration](name string, n N, set func(*settings)) Option {
	if n <= 0 {
		return mistaken(name, errNotPositive)
	}
	return setting(name, set)
}

// mistaken returns an option that is a definition error wherever it goes.
func mistaken(name string, err error) Option { return Option{name: name, err: err} }

// about has the option name a part of a tool, which a tool may lack.
func (o Option) about(misfit func(*definition) error) Option {
	o.misfit = misfit
	return o
}

// sharedWhere is about, for WithAll alone.
func (o Option) sharedWhere(misfit func(*definition) error) Option {
	o.mayMisfit = true
	return o.about(misfit)
}

// checkFit is for a definition to which all its options have been applied.
func (o Option) checkFit(d *definition) error {
	if o.misfit == nil {
		return nil
	}
	return o.wrap(o.misfit(d))
}

func (o Option) forRegistry() Option {
	o.scope = registryOnly
	return o
}

var (
	errNil         = errors.New("its argument is nil")
	errNotPositive = errors.New("it must be above zero")
)

func (o Option) defineTool(d *definition) error {
	switch {
	case o.scope == registryOnly:
		return o.wrap(errors.New("it is about a whole registry; pass it to NewRegistry"))
	case o.define != nil:
		return o.wrap(o.define(d))
	}
	return o.wrap(o.err)
}

func (o Option) checkAsDefault() error {
	if o.scope == toolOnly {
		return o.wrap(errors.New("it describes one tool, so it cannot be a registry's default; pass it to that tool"))
	}
	return o.wrap(o.err)
}

func (o Option) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("option %s: %w", o.name, err)
}

// Timeout bounds each call; the default is 2 minutes. Checking, the policies, Run
// and writing the result all share it. The time in an [Approver] or in your own
// middleware does not count. At the deadline, or when the caller cancels, the
// call returns even if Run ignores its context. With 0 there is no deadline, and
// Run stays on the caller's goroutine.
//
// It goes on a tool or a registry.
func Timeout(d time.Duration) Option {
	if d < 0 {
		return mistaken("Timeout", errors.New("it must not be negative"))
	}
	return setting("Timeout", func(s *settings) { s.timeout = d })
}

// maxTextBudget keeps arithmetic on budgets clear of overflow.
const maxTextBudget = math.MaxInt32 / 16

// MaxResultBytes bounds [Result.Text], errors included; the default is 32,000.
//
// It goes on a tool or a registry.
func MaxResultBytes(n int) Option {
	return positive("MaxResultBytes", n, func(s *settings) { s.maxResultBytes = min(n, maxTextBudget) })
}

// MaxMediaBytes bounds the images and files of one result together; the default is 20 MiB.
//
// It goes on a tool or a registry.
func MaxMediaBytes(n int) Option {
	return positive("MaxMediaBytes", n, func(s *settings) { s.maxMediaBytes = n })
}

// MaxArgBytes bounds a call's argument text; the default is 8 MiB.
//
// It goes on a tool or a registry.
func MaxArgBytes(n int) Option {
	return positive("MaxArgBytes", n, func(s *settings) { s.maxArgBytes = n })
}

// MaxArgDepth bounds the nesting of arguments; the default is 128 levels, and
// the most is 10,000.
//
// It goes on a tool or a registry.
func MaxArgDepth(n int) Option {
	return positive("MaxArgDepth", n, func(s *settings) { s.maxArgDepth = min(n, jsonx.MaxDepth) })
}

// MaxProblems bounds the problems that a refusal lists; the default is 20.
//
// It goes on a tool or a registry.
func MaxProblems(n int) Option {
	return positive("MaxProblems", n, func(s *settings) { s.maxProblems = n })
}

// MaxAbandoned bounds a tool's runs that go on after their call has returned,
// because they ignore their context. Past it, new calls are refused until some
// end. The default is 1,000.
//
// It goes on a tool or a registry.
func MaxAbandoned(n int) Option {
	return positive("MaxAbandoned", n, func(s *settings) { s.maxAbandoned = n })
}

// MaxParallel bounds the read-only calls that one [Registry.CallAll] runs at
// once; the default is 8.
//
// It goes on a registry.
func MaxParallel(n int) Option {
	return positive("MaxParallel", n, func(s *settings) { s.maxParallel = n }).forRegistry()
}

// IndependentCalls says that no call of a turn relies on an earlier one. So
// [Registry.CallAll] and a [Turn] run each, whatever became of those before it.
//
// It goes on a registry.
func IndependentCalls() Option {
	return setting("IndependentCalls", func(s *settings) { s.independentCalls = true }).forRegistry()
}

// NoRepair refuses every slip in a call instead of fixing it. A null in an
// optional field still means absent, since providers' strict modes rely on that.
//
// It goes on a tool or a registry.
func NoRepair() Option { return setting("NoRepair", func(s *settings) { s.noRepair = true }) }

// Redact scrubs known secrets, such as API keys, from every result text, log
// record and approval prompt. They are found in any letter case, under URL, JSON, Go
// and HTML escapes, and in base64 from eight bytes on. One of under four bytes is
// matched only exactly, and as a whole word.
//
// It goes on a tool or a registry, and both count.
func Redact(secrets ...string) Option {
	return setting("Redact", func(s *settings) { s.secrets = s.secrets.With(secrets...) })
}

// MapError lets the model read text in place of any error that matches target
// by [errors.Is].
//
// It goes on a tool or a registry, and both count.
func MapError(target error, text string) Option {
	if target == nil || text == "" {
		return mistaken("MapError", errors.New("it needs an error and a text"))
	}
	return MapErrors(func(err error) string {
		if errors.Is(err, target) {
			return text
		}
		return ""
	})
}

// MapErrors lets the model read what text returns for a private error. An error
// for which it returns "" stays private. Later mappings are tried first.
//
// It goes on a tool or a registry, and both count.
func MapErrors(text func(error) string) Option {
	if text == nil {
		return mistaken("MapErrors", errNil)
	}
	return setting("MapErrors", func(s *settings) { s.errorMaps = append(s.errorMaps, text) })
}

func (s *settings) mapError(err error) string {
	for _, text := range slices.Backward(s.errorMaps) {
		if mapped := text(err); mapped != "" {
			return mapped
		}
	}
	return ""
}

// VisibleIf makes a tool exist only for the contexts that allow accepts. It is
// listed only by a view from [Registry.For], and to others it is an unknown tool.
//
// It goes on a tool or a registry, and both count.
func VisibleIf(allow func(context.Context) bool) Option {
	if allow == nil {
		return mistaken("VisibleIf", errNil)
	}
	return setting("VisibleIf", func(s *settings) { s.visibility = append(s.visibility, allow) })
}
