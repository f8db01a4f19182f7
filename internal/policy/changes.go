package policy

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// Changes lets a caller read their own writes through a cache, on any replica.
//
// Each caller who writes has a record with a random version, which every write
// replaces when it ends. The version is part of that caller's cache keys, so
// nothing that was cached or begun before is found again. While a write is
// running, its caller bypasses the cache. The zero Changes is ready.
type Changes struct {
	watched atomic.Bool // the registry has a cache

	mu       sync.Mutex
	stores   []*store.Store // in which cached tools look
	lifetime time.Duration  // the longest of any cache

	// unrecorded counts each caller's writes whose end the store does not have yet.
	// It keeps this replica right while the store is down.
	unrecorded map[string]int
}

// maxFetch bounds how long after a run began its result may be cached or shared.
// A version must outlive every result that was begun before it.
const maxFetch = time.Hour

// A version is the record of one caller's writes, or of the times that the host dropped a tool's results.
type version struct {
	Version string           `json:"version"`
	Writing map[string]int64 `json:"writing,omitempty"` // when each running write must have ended, in Unix milliseconds
}

func (version) Empty() bool { return false }

func callerVersionKey(caller string) string { return store.Changes.Key("caller", caller) }

func toolVersionKey(tool string) string { return store.Changes.Key("tool", tool) }

// Watch has writes recorded for the cache of a tool, which has joined the registry.
func (ch *Changes) Watch(t *Tool) {
	if t.cached == nil {
		return
	}
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if !slices.ContainsFunc(ch.stores, t.Store.SameAs) {
		ch.stores = append(slices.Clip(ch.stores), t.Store)
	}
	ch.lifetime = max(ch.lifetime, t.Cache.Lifetime)
	ch.watched.Store(true)
}

// edit changes a caller's record in every store, and gives it a new version.
func (ch *Changes) edit(ctx context.Context, change func(writing map[string]int64)) error {
	ch.mu.Lock()
	stores, ttl := ch.stores, ch.lifetime+maxFetch
	ch.mu.Unlock()
	var failures []error
	for _, s := range stores {
		_, err := store.Edit(ctx, s, callerVersionKey(store.Caller(ctx)), ttl, func(v *version) bool {
			v.Version = newID()
			if v.Writing == nil {
				v.Writing = map[string]int64{}
			}
			now := time.Now().UnixMilli()
			maps.DeleteFunc(v.Writing, func(_ string, until int64) bool { return until <= now })
			change(v.Writing)
			return true
		})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (ch *Changes) countUnrecorded(caller string, delta int) int {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	count := ch.unrecorded[caller] + delta
	if count == 0 {
		delete(ch.unrecorded, caller)
		return 0
	}
	if ch.unrecorded == nil {
		ch.unrecorded = map[string]int{}
	}
	ch.unrecorded[caller] = count
	return count
}

// noteWrite records a write for the caches. The write runs whatever becomes of that.
func (t *Tool) noteWrite(ctx context.Context, c *Call, next handler) (out answer.Outcome) {
	if !t.Changes.watched.Load() {
		return next(ctx, c)
	}
	id := newID()
	t.Changes.countUnrecorded(store.Caller(ctx), 1)

	// If the process dies, this mark runs out, and that changes the version as its end would have.
	var ended atomic.Bool
	mark := func(writing map[string]int64) {
		if !ended.Load() {
			writing[id] = time.Now().Add(max(c.timeLeft(), 0) + leaseLength).UnixMilli()
		}
	}
	stopRenewing := store.Repeat(leaseRenewal, func() { _ = t.Changes.edit(context.WithoutCancel(ctx), mark) })
	defer func() {
		out.WhenStopped(func() {
			ended.Store(true)
			stopRenewing()
			t.Changes.recordEnd(ctx, id)
		})
	}()

	brief, cancel := context.WithTimeout(ctx, min(store.Grace, c.halfTimeLeft()))
	_ = t.Changes.edit(brief, mark)
	cancel()
	return next(ctx, c)
}

// halfTimeLeft is how long a step that the call can do without may take.
func (c *Call) halfTimeLeft() time.Duration {
	if c.Deadline.IsZero() {
		return store.Timeout
	}
	return c.timeLeft() / 2
}

// MayHaveMissed reports whether a run that began while the tool was [Tool.Idle] needs [Changes.CatchUp].
func (t *Tool) MayHaveMissed(out *answer.Outcome) bool {
	return !t.ReadOnly && (out.WhenRunEnds != nil || t.Changes.watched.Load())
}

// CatchUp records a write that began before there was a cache.
func (ch *Changes) CatchUp(ctx context.Context, out *answer.Outcome) {
	out.WhenStopped(func() {
		ch.countUnrecorded(store.Caller(ctx), 1)
		ch.recordEnd(ctx, "")
	})
}

// recordEnd records the end of a write that is counted as unrecorded.
func (ch *Changes) recordEnd(ctx context.Context, id string) {
	recorded := sync.OnceFunc(func() { ch.countUnrecorded(store.Caller(ctx), -1) })
	var giveUp *time.Timer
	store.Insist(ctx, func(ctx context.Context) bool {
		err := ch.edit(ctx, func(writing map[string]int64) { delete(writing, id) })
		switch {
		case err == nil:
			recorded()
		case giveUp == nil: // by then, all that it made out of date has expired
			ch.mu.Lock()
			giveUp = time.AfterFunc(ch.lifetime+maxFetch, recorded)
			ch.mu.Unlock()
		}
		return err == nil
	})
}

// versions returns what must be part of the caller's cache keys for a tool; nothing
// if there has been no change. It fails if the cache must be bypassed.
func (ch *Changes) versions(ctx context.Context, t *Tool) (parts []string, ok bool) {
	if ch.countUnrecorded(store.Caller(ctx), 0) > 0 {
		return nil, false
	}
	for _, key := range []string{callerVersionKey(store.Caller(ctx)), toolVersionKey(t.Name)} {
		v, err := t.loadVersion(ctx, key)
		if err != nil {
			return nil, false
		}
		if v == nil {
			continue
		}
		for _, until := range v.Writing {
			if until > time.Now().UnixMilli() {
				return nil, false
			}
		}
		parts = append(parts, v.Version+strings.Join(slices.Sorted(maps.Keys(v.Writing)), ""))
	}
	return parts, true
}

// loadVersion returns the version at key, or nil if there has been no change. A store
// that forgets cannot say that, so there a missing version is replaced by a new one.
func (t *Tool) loadVersion(ctx context.Context, key string) (*version, error) {
	v, _, err := store.Load[version](ctx, t.Store, key)
	if v != nil || err != nil || t.Store.KeepsRecords(ctx) {
		return v, err
	}
	v = &version{Version: newID()} // if another call stores its own first, this one only misses
	_, err = t.Store.Swap(ctx, key, nil, store.Encode(v), t.Cache.Lifetime+maxFetch)
	return v, err
}

// DropCached makes every result that the tool has cached or begun out of date, on every replica.
func (t *Tool) DropCached(ctx context.Context) error {
	if t.cached == nil {
		return nil
	}
	t.cached.clear()
	_, err := store.Edit(ctx, t.Store, toolVersionKey(t.Name), t.Cache.Lifetime+maxFetch, func(v *version) bool {
		v.Version = newID()
		return true
	})
	return err
}
