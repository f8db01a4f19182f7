package policy_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A document has a version, which one replica edits and another reads through a shared cache.
type document struct {
	version        atomic.Int32
	link           *spyStore // the writer's, to the store
	writer, reader *toolbelt.Registry
}

// newDocument returns one whose edits take effect after a delay, and end a little later with err. A read takes a second.
func newDocument(t *testing.T, delay time.Duration, err error) *document {
	store := newSpyStore()
	d := &document{link: &spyStore{Store: store}}
	read := func(context.Context) (any, error) {
		defer time.Sleep(time.Second)
		return d.version.Load(), nil
	}
	edit := func(context.Context) (any, error) {
		time.Sleep(delay)
		d.version.Add(1)
		time.Sleep(delay / 10)
		return nil, err
	}
	tools := []*toolbelt.Callable{named("read", read, cached(toolbelt.Shared)...), named("edit", edit)}
	d.writer = registry(t, with(toolbelt.UseStore(d.link)), tools...)
	d.reader = registry(t, with(toolbelt.UseStore(store)), tools...)
	return d
}

func (d *document) read(ctx context.Context) string { return d.reader.Call(ctx, callTo("read")).Text }

func (d *document) edit(ctx context.Context) toolbelt.Status {
	return d.writer.Call(ctx, callTo("edit")).Status
}

func TestACallerReadsTheirOwnWrites(t *testing.T) {
	for name, c := range map[string]struct {
		caller string
		err    error
	}{
		"on another replica":             {caller: "ann"},
		"with no caller":                 {},
		"after a write that failed":      {"ann", toolbelt.Errorf("half done")},
		"after one whose end is unknown": {"ann", toolbelt.ErrOutcomeUnknown},
	} {
		runCase(t, name, func(t *testing.T) {
			d := newDocument(t, 0, c.err)
			ctx := as(t, c.caller)
			d.read(ctx)
			d.edit(ctx)
			assert.Equal(t, "1", d.read(ctx))
			assert.True(t, d.reader.Call(ctx, callTo("read")).Reused, "the cache works again")
			assert.Equal(t, "0", d.read(as(t, "bob")), "other callers keep their results")
		})
	}
	runCase(t, "when a read began before the write", func(t *testing.T) {
		d := newDocument(t, 0, nil)
		go d.read(as(t, "ann"))
		synctest.Wait()
		d.edit(as(t, "ann"))
		assert.Equal(t, "1", d.read(as(t, "ann")))
	})
	runCase(t, "when the write outlives its call", func(t *testing.T) {
		d := newDocument(t, 10*time.Minute, nil)
		require.Equal(t, toolbelt.StatusInterrupted, d.edit(as(t, "ann")))
		assert.Equal(t, "0", d.read(as(t, "ann")))
		time.Sleep(10 * time.Minute)
		assert.Equal(t, "1", d.read(as(t, "ann")))
	})
	runCase(t, "when its replica dies after a long write", func(t *testing.T) {
		d := newDocument(t, 10*time.Minute, nil)
		go d.edit(as(t, "ann"))
		time.Sleep(9 * time.Minute)
		assert.Equal(t, "0", d.read(as(t, "ann")))
		time.Sleep(time.Minute)
		d.link.down.Store(true)
		time.Sleep(2 * time.Minute)
		assert.Equal(t, "1", d.read(as(t, "ann")))
	})
	runCase(t, "when the store is down for the write", func(t *testing.T) {
		d := newDocument(t, 0, nil)
		d.writer.Call(as(t, "ann"), callTo("read"))
		d.link.down.Store(true)
		assert.Equal(t, toolbelt.StatusOK, d.edit(as(t, "ann")))
		d.link.down.Store(false)
		assert.Equal(t, "1", d.writer.Call(as(t, "ann"), callTo("read")).Text)
		time.Sleep(time.Second)
		assert.Equal(t, "1", d.read(as(t, "ann")), "the other replica learns of it soon")
	})
}

func TestTheHostDropsCachedResults(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		d := newDocument(t, 0, nil)
		d.read(as(t, "ann"))
		d.version.Store(7)
		require.NoError(t, d.writer.DropCached(t.Context(), "read"))
		assert.Equal(t, "7", d.read(as(t, "ann")))
		assert.Error(t, d.writer.DropCached(t.Context(), "nope"))
	})
}

func TestWithoutACacheAWriteCostsNothing(t *testing.T) {
	store := newSpyStore()
	reg := registry(t, with(toolbelt.UseStore(store)), named("edit", constant(1)))
	assert.Equal(t, toolbelt.StatusOK, reg.Call(as(t, "ann"), callTo("edit")).Status)
	assert.Zero(t, store.operations.Load())
}

// An evictingStore takes only the records that may be forgotten, as a Redis that evicts does.
type evictingStore struct{ *spyStore }

func (s evictingStore) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	if !strings.HasPrefix(key, "cache:") {
		return false, errors.New("the server may evict keys")
	}
	return s.spyStore.CompareAndSwap(ctx, key, old, value, ttl)
}

func (s evictingStore) evict(t *testing.T, prefix string) {
	for key, value := range s.records() {
		if strings.HasPrefix(key, prefix) {
			_, err := s.Store.CompareAndSwap(t.Context(), key, []byte(value), nil, time.Second)
			require.NoError(t, err)
		}
	}
}

func TestAnEvictionBringsBackNoOlderResult(t *testing.T) {
	for name, change := range map[string]func(context.Context, *toolbelt.Registry){
		"after a write":    func(ctx context.Context, reg *toolbelt.Registry) { reg.Call(ctx, callTo("edit")) },
		"after DropCached": func(ctx context.Context, reg *toolbelt.Registry) { _ = reg.DropCached(ctx) },
	} {
		runCase(t, name, func(t *testing.T) {
			store := evictingStore{newSpyStore()}
			tools := []*toolbelt.Callable{named("read", new(counter).run, cached(toolbelt.Shared)...), named("edit", constant("done"))}
			writer := registry(t, with(toolbelt.UseStore(store)), tools...)
			reader := registry(t, with(toolbelt.UseStore(store)), tools...)
			ctx := as(t, "ann")
			require.Equal(t, "[1]", reader.Call(ctx, callTo("read")).Text)
			require.Equal(t, "[1]", writer.Call(ctx, callTo("read")).Text, "the cache works on such a store")

			change(ctx, writer)
			store.evict(t, "cache:changes:")
			assert.Equal(t, "[2]", reader.Call(ctx, callTo("read")).Text)
		})
	}
}
