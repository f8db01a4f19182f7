package toolbelt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/policy"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A Store keeps the records behind approvals, idempotency keys, limits, pages
// and the cache. Replicas that share a store share all of those. It must be safe
// for concurrent use; package storetest has the full contract as a test.
//
// Each operation gets five seconds at most. When one fails, the cache is bypassed,
// and calls that need anything else from the store do not run. A write that fails
// may or may not have happened. No key is used both for a value and for a bucket.
//
// A store that may evict must refuse every new key, but for those that start with
// "cache:", "page:" or "result:".
type Store interface {
	// Get returns the value at key, or nil if there is none or it has expired.
	Get(ctx context.Context, key string) ([]byte, error)

	// CompareAndSwap atomically replaces the value at key, if it is still old,
	// with one that lasts for ttl. A nil old stands for no value, and a nil
	// value deletes the key. Values are never empty, and ttl is above zero.
	CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (swapped bool, err error)

	// Take takes a token from the bucket at key, which starts with n tokens and
	// regains n in each period. If it is empty, Take takes nothing and returns
	// how long it will be until there is one.
	Take(ctx context.Context, key string, n int, period time.Duration) (wait time.Duration, err error)
}

// NewMemoryStore returns a store for one process that holds about maxBytes. Each
// kind of record has a share, and so has each caller. Past its share a write
// fails, since forgetting a key could run a call twice; only cached results and
// pages make way. Without [UseStore], each registry has one of 512 MiB.
func NewMemoryStore(maxBytes int) Store { return store.NewMemory(maxBytes) }

// UseStore keeps records in s.
//
// It goes on a tool or a registry.
func UseStore(s Store) Option {
	if s == nil {
		return mistaken("UseStore", errNil)
	}
	guarded := store.New(s)
	return setting("UseStore", func(set *settings) { set.store = guarded })
}

// Namespace says which tools of one name are the same tool, for idempotency keys,
// approvals and the cache: those with the same namespace are, and no others.
//
// Use it for a tool that you define anew for each request, or for each tenant.
// Without it, tools that were defined apart and added to views of one registry
// are different, and across registries that share a store the name alone decides.
//
// It goes on a tool or a registry.
func Namespace(name string) Option {
	if name == "" {
		return mistaken("Namespace", errors.New("the name is empty"))
	}
	return setting("Namespace", func(s *settings) { s.namespace = name })
}

// Retention sets how long idempotency keys and the counts of [MaxUses] are
// remembered; the default is 24 hours.
//
// It goes on a tool or a registry.
func Retention(d time.Duration) Option {
	return positive("Retention", d, func(s *settings) { s.retention = d })
}

// An Approval is a call that waits for a decision. It marshals to JSON, so a
// parked one can be kept and answered later, in any process with the same [Store].
type Approval struct {
	Version int    `json:"version"` // of this format
	ID      string `json:"id"`      // random; whoever holds it can resume the call
	Tool    string `json:"tool"`
	CallID  string `json:"callId,omitempty"`
	Caller  string `json:"caller,omitempty"`
	Label   string `json:"label,omitempty"` // from [ParkWith]

	// Args is what the tool will get, as [Request.Args] shows it.
	Args    json.RawMessage `json:"args"`
	Expires time.Time       `json:"expires"`

	// Trace is the W3C traceparent of the call that was parked. An [Observer] may
	// set it on [Result.Parked]. The approval works with or without it.
	Trace string `json:"trace,omitempty"`

	// Digest is the same, in any process, just for calls with the same arguments, secrets
	// and supplied values included. It is for an [Approver] that keeps approvals by
	// itself. Whoever reads it can test guesses at those secrets.
	Digest string `json:"-"`

	// LastDenial is for such an approver too. It names the latest denial of a call with the
	// same idempotency key, or is empty. A new name voids what was approved under an older one.
	LastDenial string `json:"-"`
}

// A Decision answers an [Approval]. The zero Decision denies it.
type Decision struct{ decision policy.Decision }

// Approve lets the call run.
func Approve() Decision { return Decision{policy.Decision{Verdict: policy.Approve}} }

// Deny stops the call. The model reads the reason.
func Deny(reason string) Decision {
	return Decision{policy.Decision{Verdict: policy.Deny, Text: reason}}
}

// Park puts the decision off. The call is answered "needs approval", and
// [Result.Parked] holds what [Registry.Resume] needs.
func Park() Decision { return ParkWith("") }

// ParkWith is [Park] with an [Approval.Label], which cannot be altered. Where
// calls are parked for different people, it says who may answer this one.
func ParkWith(label string) Decision {
	return Decision{policy.Decision{Verdict: policy.Park, Text: label}}
}

// Approver sets who decides on calls that need approval. If decide fails, the
// call does not run. The time that it takes does not count against [Timeout].
//
// It goes on a tool or a registry.
func Approver(decide func(context.Context, Approval) (Decision, error)) Option {
	if decide == nil {
		return mistaken("Approver", errNil)
	}
	return setting("Approver", func(s *settings) {
		s.approver = func(ctx context.Context, a answer.Approval) (policy.Decision, error) {
			d, err := decide(ctx, Approval(a))
			return d.decision, err
		}
	})
}

// ApprovalLifetime sets how long an approval can be answered; the default is 24 hours.
//
// It goes on a tool or a registry.
func ApprovalLifetime(d time.Duration) Option {
	return positive("ApprovalLifetime", d, func(s *settings) { s.approvalLifetime = d })
}

// NeedsApprovalIf makes a call need approval when rule holds for its input. In
// is the tool's input type: json.RawMessage for a [Dynamic] tool.
//
// It goes on a tool.
func NeedsApprovalIf[In any](rule func(In) bool) Option {
	return describe("NeedsApprovalIf", func(d *definition) error {
		if rule == nil {
			return errNil
		}
		d.approvalRules = append(d.approvalRules, func(input any) bool {
			in, _ := input.(In) // fails only for a nil interface
			return rule(in)
		})
		return d.checkInput(reflect.TypeFor[In]())
	})
}

func (d *definition) checkInput(in reflect.Type) error {
	if in != d.in {
		return fmt.Errorf("it takes %s, but the tool's input is %s", in, d.in)
	}
	return nil
}

// A Scope says whose calls share a limit or a cache: [Shared] or [PerCaller]. For
// a limit, add [AcrossTools] with |.
type Scope uint8

// The scopes.
const (
	Shared      Scope = 1 << iota // all callers together
	PerCaller                     // each caller from [WithCaller] apart
	AcrossTools                   // all the tools that have the limit together, rather than each apart
)

var errScope = errors.New("its scope must be Shared or PerCaller")

// Cache reuses the results of a [ReadOnly] tool for equal arguments, and runs
// equal calls that overlap only once. Errors are not kept. Each caller gets its
// own copy of [Result.Value], but for what the value keeps private.
//
// A caller reads their own writes: after their call to any tool of the registry
// that writes, they get nothing that was cached before it ended. For data that
// changes in other ways there is [Registry.DropCached].
//
// With [PerCaller], callers never share a result, and a call without
// [WithCaller] is not cached. Use [Shared] only if the result does not depend on
// who asks. With [UseStore], other replicas get the results too. The shared run
// has a goroutine of its own even under Timeout(0), so that one caller can leave
// it to the others.
//
// It goes on a tool.
func Cache(lifetime time.Duration, scope Scope) Option {
	return describe("Cache", func(d *definition) error {
		d.cache.Lifetime = lifetime
		d.cache.Scope = policy.Scope(scope)
		switch {
		case lifetime <= 0:
			return errNotPositive
		case scope != Shared && scope != PerCaller:
			return errScope
		}
		return nil
	})
}

// CacheIf keeps only the results for which keep holds.
//
// It goes on a tool that has [Cache].
func CacheIf[In, Out any](keep func(In, Out) bool) Option {
	return describe("CacheIf", func(d *definition) error {
		if keep == nil {
			return errNil
		}
		d.cache.Keep = func(input, value any) bool {
			in, _ := input.(In)
			out, ok := value.(Out)
			return (ok || value == nil) && keep(in, out)
		}
		if out := reflect.TypeFor[Out](); d.out.Kind() != reflect.Interface && !d.out.AssignableTo(out) {
			return fmt.Errorf("it takes the result as %s, but the tool returns %s", out, d.out)
		}
		return d.checkInput(reflect.TypeFor[In]())
	})
}

// CacheBytes bounds the memory of the tool's cache; the default is 32 MiB.
//
// It goes on a tool that has [Cache].
func CacheBytes(n int) Option {
	return describe("CacheBytes", func(d *definition) error {
		if n <= 0 {
			return errNotPositive
		}
		d.cache.MaxBytes = n
		return nil
	})
}

// Retry runs a call up to attempts times, all within its [Timeout], while its
// result is [Result.Retryable]. The wait starts at about backoff and doubles.
//
// It goes on a tool that is [ReadOnly] or [Idempotent], or on a registry, where it
// passes the other tools by.
func Retry(attempts int, backoff time.Duration) Option {
	if attempts <= 0 || backoff <= 0 {
		return mistaken("Retry", errNotPositive)
	}
	o := setting("Retry", func(s *settings) { s.retry = policy.Retry{Attempts: attempts, Backoff: backoff} })
	o.define = func(d *definition) error {
		d.retries = attempts > 1
		return nil
	}
	return o
}

// RateLimit allows a burst of n calls, and from then on n in each period.
//
// It goes on a tool or a registry. Limits with different scopes or periods all apply.
func RateLimit(n int, period time.Duration, scope Scope) Option {
	if period <= 0 {
		return mistaken("RateLimit", errNotPositive)
	}
	return limit("RateLimit", policy.Limit{Kind: policy.Rate, N: n, Period: period}, scope)
}

// MaxConcurrent allows n runs at a time. A run that outlives its call still counts.
//
// It goes on a tool or a registry. Limits with different scopes all apply.
func MaxConcurrent(n int, scope Scope) Option {
	return limit("MaxConcurrent", policy.Limit{Kind: policy.Concurrency, N: n}, scope)
}

// MaxUses allows n calls in each run of an agent. A call whose context has no
// [WithRun] cannot be counted, and does not run.
//
// It goes on a tool or a registry. Limits with different scopes all apply.
func MaxUses(n int, scope Scope) Option {
	return limit("MaxUses", policy.Limit{Kind: policy.Uses, N: n}, scope)
}

func limit(name string, l policy.Limit, scope Scope) Option {
	if whose := scope &^ AcrossTools; whose != Shared && whose != PerCaller {
		return mistaken(name, errScope)
	}
	l.Scope = policy.Scope(scope)
	return positive(name, l.N, func(s *settings) { s.limits = policy.AddLimit(s.limits, l) })
}

// PageResults answers a result that is too long with a short preview, and keeps
// up to 16 MiB of it for a tool named read_more, which the registry and all its
// views then have. With that a model can find a text, or read one place, some
// fields or every page. The results belong to the caller, and last for lifetime.
//
// Middleware then sees the whole [Result.Text], and only what it leaves is kept.
// A tool whose [MaxResultBytes] is under 500 is just cut.
//
// It goes on a registry.
func PageResults(lifetime time.Duration) Option {
	return positive("PageResults", lifetime, func(s *settings) { s.pageLifetime = lifetime }).forRegistry()
}
