package policy

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/store"
)

// CacheRules say which results of a tool are reused.
type CacheRules struct {
	Lifetime time.Duration // 0 for no cache
	Scope    Scope
	MaxBytes int                         // 0 for the default
	Keep     func(input, value any) bool // nil keeps every result
}

const defaultCacheBytes = 32 << 20

// A cache keeps results in this process, with their Go values.
type cache struct {
	mu      sync.Mutex
	entries store.LRU[*entry]
	flights map[string]*flight
}

// An entry is an outcome of which nobody else holds any part. Callers get copies.
type entry struct {
	outcome answer.Outcome
	size    int
	expires time.Time
}

// A cacheRecord is a result in the store, for other replicas.
type cacheRecord struct {
	Result  *storedResult `json:"result"`
	Expires time.Time     `json:"expires"`
}

// cache answers from an earlier or overlapping run with equal arguments.
func (t *Tool) cache(ctx context.Context, c *Call, next handler) answer.Outcome {
	key, sealingKey, isCacheable := t.cacheKey(ctx, c)
	if !isCacheable {
		return next(ctx, c)
	}
	for {
		if t.Abandoned.Full() && t.cached.fresh(key) == nil {
			return c.Voice.Hung()
		}
		e, f, isLeader := t.cached.find(key)
		if isLeader {
			return t.lead(ctx, c, key, f, func(ctx context.Context) (answer.Outcome, *entry) {
				return t.fetch(ctx, c, key, sealingKey, next)
			})
		}
		if f != nil {
			bounded, cancel := withDeadline(ctx, c.Deadline)
			ended := t.wait(bounded, c, key, f)
			why, cause := bounded.Err(), deadline.Cause(bounded)
			cancel()
			if !ended {
				return c.Voice.Interrupted(why, cause)
			}
			e = f.entry
		}
		if e != nil {
			return e.copy()
		}
	}
}

func withDeadline(ctx context.Context, end time.Time) (context.Context, context.CancelFunc) {
	if end.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, end)
}

// cacheKey tells apart all that the tool could. It fails if the call must not use the cache.
func (t *Tool) cacheKey(ctx context.Context, c *Call) (key, sealingKey string, ok bool) {
	caller := ""
	if t.Cache.Scope == PerCaller {
		caller = store.Caller(ctx)
	}
	isAnonymous := t.Cache.Scope == PerCaller && caller == ""
	if isAnonymous || c.Ticket != nil { // a resumed call uses its approval up by running
		return "", "", false
	}
	id, err := newIdentity(ctx, c, args.ToTellApart)
	if err != nil || id.host.Partial {
		return "", "", false
	}
	brief, cancel := t.briefly(ctx, c)
	defer cancel()
	versions, ok := t.Changes.versions(brief, t)
	if !ok {
		return "", "", false
	}
	parts := append([]string{t.Name, caller, id.text + id.host.Types, strconv.Itoa(c.Voice.MaxBytes)}, versions...)
	if t.Origin.Namespace != "" {
		parts = append(parts, "namespace", t.Origin.Namespace)
	}
	if t.sharesResults() {
		sealingKey = store.Digest(append(parts, "result")...)
	}
	return store.Cached.Key(parts...), sealingKey, true
}

// briefly returns a context for work on the store that the call can do without.
func (t *Tool) briefly(ctx context.Context, c *Call) (context.Context, context.CancelFunc) {
	if t.Store.IsPrivate() {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, min(store.Grace, c.halfTimeLeft()))
}

// sharesResults reports whether results go to the store. A view's tool may have a namesake on another replica.
func (t *Tool) sharesResults() bool {
	return !t.Store.IsPrivate() && (t.Origin.Tool == "" || t.Origin.Namespace != "")
}

func (m *cache) fresh(key string) *entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.freshLocked(key)
}

func (m *cache) freshLocked(key string) *entry {
	if e, found := m.entries.Get(key); found && time.Now().Before(e.expires) {
		return e
	}
	return nil
}

func (m *cache) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries.Shrink(0)
}

// fetch gets a result from the store or else from the tool, and keeps it. The
// entry is nil if the outcome holds only for this call.
func (t *Tool) fetch(ctx context.Context, c *Call, key, sealingKey string, next handler) (answer.Outcome, *entry) {
	began := time.Now()
	var old []byte
	usesStore := t.sharesResults()
	if usesStore {
		brief, cancel := t.briefly(ctx, c)
		record, stored, err := store.Load[cacheRecord](brief, t.Store, key)
		cancel()
		if record != nil && record.Result != nil && time.Now().Before(record.Expires) {
			out := t.fromStored(c, record.Result, sealingKey)
			e := t.newEntry(c, out, record.Expires)
			t.keep(key, e)
			return out, e
		}
		old = stored
		usesStore = err == nil
	}

	out := next(ctx, c)
	if !out.Status.Ran() || out.Status == answer.Interrupted || out.WhenRunEnds != nil { // its limit or its time is not another's
		return out, nil
	}
	e := t.newEntry(c, out, time.Now().Add(t.Cache.Lifetime))
	if out.Status != answer.OK || time.Since(began) >= maxFetch || !t.wantsToKeep(ctx, c, out.Value) {
		return out, e
	}
	if t.keep(key, e) && usesStore {
		brief, cancel := context.WithTimeout(ctx, store.Grace)
		defer cancel()
		record := cacheRecord{t.toStored(brief, c, out, sealingKey), e.expires.UTC()}
		_, _ = t.Store.Swap(brief, key, old, store.Encode(&record), t.Cache.Lifetime)
	}
	return out, e
}

// wantsToKeep asks the host's rule. One that panics must not spoil a good result.
func (t *Tool) wantsToKeep(ctx context.Context, c *Call, value any) bool {
	defer func() {
		if p := recover(); p != nil {
			c.Log(ctx, "tool cache rule failed", deadline.NewPanic(p))
		}
	}()
	return t.Cache.Keep == nil || t.Cache.Keep(c.Input(), value)
}

// keep reports whether e, which may be nil, was fit to be kept.
func (t *Tool) keep(key string, e *entry) bool {
	maxBytes := cmp.Or(t.Cache.MaxBytes, defaultCacheBytes)
	if e == nil || e.size > maxBytes {
		return false
	}
	t.cached.mu.Lock()
	defer t.cached.mu.Unlock()
	t.cached.entries.Put(key, e, e.size)
	t.cached.entries.Shrink(maxBytes)
	return true
}

// newEntry returns nil for an outcome that cannot be copied.
func (t *Tool) newEntry(c *Call, out answer.Outcome, expires time.Time) *entry {
	const overhead = 512
	value, ok := gotype.TakeSnapshot(out.Value, cmp.Or(t.Cache.MaxBytes, defaultCacheBytes))
	if !ok {
		return nil
	}
	e := &entry{outcome: out, expires: expires, size: overhead + len(out.Text) + value.Size}
	e.outcome.Text = strings.Clone(out.Text) // it may be a small part of a large text
	e.outcome.Value = value.Value
	e.outcome.Media = cloneMedia(out.Media)
	for _, m := range out.Media {
		e.size += len(m.Data)
	}
	if value.SharesMemory { // what was not copied may hold on to the arguments
		e.size += len(c.Args.Text)
	}
	return e
}

func (e *entry) copy() answer.Outcome {
	out := e.outcome
	value, _ := gotype.TakeSnapshot(out.Value, math.MaxInt)
	out.Value = value.Value
	out.Media = cloneMedia(out.Media)
	out.Reused = true
	return out
}

func cloneMedia(media []answer.Media) []answer.Media {
	media = slices.Clone(media)
	for i := range media {
		media[i].Name = strings.Clone(media[i].Name)
		media[i].Data = slices.Clone(media[i].Data)
	}
	return media
}
