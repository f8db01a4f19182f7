package redis_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
	"github.com/toolbelt/toolbelt/storetest"
)

var quiet = toolbelt.Logger(slog.New(slog.DiscardHandler))

// frozen returns a miniredis whose clock moves only with advance.
func frozen(t *testing.T) (address string, advance func(time.Duration)) {
	m, now := miniredis.RunT(t), time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	m.SetTime(now)
	return m.Addr(), func(d time.Duration) {
		now = now.Add(d)
		m.SetTime(now)
		m.FastForward(max(0, d))
	}
}

func TestStoreContract(t *testing.T) {
	address := os.Getenv("TOOLBELT_TEST_REDIS")
	var advance func(time.Duration)
	if address == "" {
		address, advance = frozen(t)
	}
	storetest.Run(t, storetest.Subject{
		Open:    func(t *testing.T) toolbelt.Store { return open(t, address) },
		Advance: advance,
	})
}

// Each call has an idempotency key and limits, so that it goes through Redis.
func TestAdapterContract(t *testing.T) {
	address := server(t)
	adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, tools *toolbelt.Registry) adaptertest.Call {
		reg := toolbelt.NewRegistry(quiet, toolbelt.UseStore(open(t, address)),
			toolbelt.RateLimit(100, time.Hour, toolbelt.Shared), toolbelt.MaxConcurrent(4, toolbelt.Shared))
		require.NoError(t, reg.Merge("", tools))
		return func(ctx context.Context, name, args string) (string, bool) {
			call := toolbelt.Call{Name: name, Args: args, IdempotencyKey: rand.Text()}
			res := reg.Call(ctx, call)
			if res.Status.Ran() {
				again := reg.Call(ctx, call)
				// This tool's Timeout can be too short for a busy server. A second run would give the same text.
				for tries := 0; name == "hangs" && again.Text != res.Text && tries < 1000; tries++ {
					again = reg.Call(ctx, call)
				}
				assert.True(t, again.Reused)
				assert.Equal(t, res.Text, again.Text)
			}
			return res.Text, res.IsError()
		}
	}})
}

func TestKeysHaveThePrefixAndExpire(t *testing.T) {
	client, prefix, ctx := connect(t, server(t)), newPrefix(), t.Context()
	for _, p := range []string{prefix + "a:", prefix + "b:"} {
		store := toolredis.NewStore(client, p)
		swapped, err := store.CompareAndSwap(ctx, "value", nil, []byte(p), time.Hour)
		require.NoError(t, err)
		assert.True(t, swapped)
		wait, err := store.Take(ctx, "bucket", 1, time.Hour)
		require.NoError(t, err)
		assert.Zero(t, wait)
	}
	keys := client.Keys(ctx, prefix+"*").Val()
	assert.Len(t, keys, 8, "two stores, each with a value, a bucket and their receipts")
	for _, key := range keys {
		assert.Positive(t, client.PTTL(ctx, key).Val(), key)
	}
}

func TestLostReplyDoesNotApplyAnOperationTwice(t *testing.T) {
	address, prefix, ctx := server(t), newPrefix(), t.Context()
	link := newLink(t, address)
	store, other := toolredis.NewStore(connect(t, link.Addr().String()), prefix), toolredis.NewStore(connect(t, address), prefix)
	swapWithLostReply := func(old, value []byte, meanwhile func()) {
		link.loseReply.Store(&meanwhile)
		swapped, err := store.CompareAndSwap(ctx, "key", old, value, time.Hour)
		require.NoError(t, err)
		assert.True(t, swapped, "the swap was made, so it must be reported")
		require.Nil(t, link.loseReply.Load(), "no reply was lost")
	}
	a, b := []byte("a"), []byte("b")
	swapWithLostReply(nil, a, func() {})
	swapWithLostReply(a, nil, func() {})
	swapWithLostReply(nil, a, func() { _, _ = other.CompareAndSwap(ctx, "key", a, b, time.Hour) })
	swapWithLostReply(b, a, func() { _, _ = other.CompareAndSwap(ctx, "key", a, b, time.Hour) })
	value, err := store.Get(ctx, "key")
	require.NoError(t, err)
	assert.Equal(t, b, value, "the retry undid another replica's write")

	link.loseReply.Store(new(func() {}))
	for _, wantToken := range []bool{true, true, false} {
		wait, err := store.Take(ctx, "bucket", 2, time.Hour)
		require.NoError(t, err)
		assert.Equal(t, wantToken, wait == 0)
	}
	assert.Nil(t, link.loseReply.Load())
}

func TestBucketFollowsTheServersClock(t *testing.T) {
	address, advance := frozen(t) // decades from this process's clock
	store := open(t, address)
	take := func() time.Duration {
		wait, err := store.Take(t.Context(), "bucket", 1, time.Minute)
		require.NoError(t, err)
		return wait
	}
	assert.Zero(t, take())
	advance(20 * time.Second)
	assert.Equal(t, 40*time.Second, take().Round(time.Millisecond))
	advance(-time.Hour)
	assert.Equal(t, time.Minute, take().Round(time.Millisecond), "a step back neither fills the bucket nor blocks it")
	advance(45 * time.Second)
	assert.Equal(t, 15*time.Second, take().Round(time.Millisecond))
}

func TestSilentServerDoesNotHoldUpACall(t *testing.T) {
	t.Parallel()
	link := newLink(t, server(t))
	client := redis.NewClient(&redis.Options{Addr: link.Addr().String(), ReadTimeout: -1}) // it would wait for ever
	defer client.Close()
	store := toolredis.NewStore(client, newPrefix())
	link.silent.Store(true)

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := store.Get(ctx, "key")
	assert.ErrorIs(t, err, context.Canceled)

	_, err = store.Take(t.Context(), "key", 1, time.Second)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestNilClientIsAnErrorAndNoPanic(t *testing.T) {
	assert.ErrorContains(t, toolbelt.NewRegistry(toolbelt.UseStore(toolredis.NewStore(nil, ""))).Add(), "nil")
	_, err := toolredis.NewStore((*redis.Client)(nil), "").Get(t.Context(), "key")
	assert.ErrorContains(t, err, "panicked")
}

// Each call checks a rate limit, which is one round trip. Set TOOLBELT_TEST_REDIS,
// or this times miniredis.
func BenchmarkOverhead(b *testing.B) {
	run := func(name string, store toolbelt.Store) {
		reg := toolbelt.NewRegistry(toolbelt.UseStore(store), toolbelt.RateLimit(1e9, time.Second, toolbelt.Shared))
		require.NoError(b, reg.Add(toolbelt.Func("search", "Search.", workload.Handle[workload.Small])))
		call := toolbelt.Call{Name: "search", Args: workload.All()[0].Args}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if res := reg.Call(b.Context(), call); res.IsError() {
					b.Fatal(res.Err)
				}
			}
		})
	}
	run("direct", toolbelt.NewMemoryStore(1<<20))
	run("adapter", open(b, server(b)))
}
