// Package store keeps the records of the policies: their format, the ways to
// change one safely when a reply may be lost, and the store that is in memory.
package store

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

// A Backend has the methods of toolbelt.Store.
type Backend interface {
	Get(ctx context.Context, key string) ([]byte, error)
	CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error)
	Take(ctx context.Context, key string, n int, period time.Duration) (time.Duration, error)
}

const (
	// Timeout bounds each operation.
	Timeout = 5 * time.Second

	// Grace is how long a call is held up by work on the store that it can do without.
	Grace = time.Second
)

// A Store is a backend whose operations end in time and do not panic. It is
// safe for concurrent use.
type Store struct {
	backend Backend
	private bool
	trial   atomic.Pointer[trial] // the latest

	mu     sync.Mutex
	queues map[string]any // of the records that are being edited; see [Edit]
}

// New returns the store over a backend of the user's.
func New(backend Backend) *Store { return &Store{backend: backend} }

// privateBytes is the size of the store that a registry has of its own.
const privateBytes = 512 << 20

// NewPrivate returns a store in memory, for one registry.
func NewPrivate() *Store { return &Store{backend: NewMemory(privateBytes), private: true} }

// IsPrivate reports whether only one registry in this process can see s.
func (s *Store) IsPrivate() bool { return s.private }

// SameAs reports whether s and other are known to have one backend.
func (s *Store) SameAs(other *Store) bool {
	return s == other || reflect.ValueOf(s.backend).Comparable() && s.backend == other.backend
}

// A trial is what [Store.KeepsRecords] found.
type trial struct {
	passed bool
	until  time.Time
}

// KeepsRecords reports whether a record that is missing was never written or has expired.
// A backend that may evict refuses the records that must be kept, so it is offered one now and then.
func (s *Store) KeepsRecords(ctx context.Context) bool {
	if _, isInMemory := s.backend.(*Memory); isInMemory {
		return true
	}
	if latest := s.trial.Load(); latest != nil && time.Now().Before(latest.until) {
		return latest.passed
	}
	const interval = time.Minute
	_, err := s.Swap(ctx, Trial.Key(), nil, Encode(&struct{}{}), Timeout)
	if ctx.Err() == nil {
		s.trial.Store(&trial{passed: err == nil, until: time.Now().Add(interval)})
	}
	return err == nil
}

func guard[T any](ctx context.Context, s *Store, op func(context.Context) (T, error)) (result T, err error) {
	if s.private { // it neither waits nor panics
		return op(ctx)
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the store panicked: %v", p)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return op(ctx)
}

// Get is the backend's Get.
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	return guard(ctx, s, func(ctx context.Context) ([]byte, error) { return s.backend.Get(ctx, key) })
}

// Swap is the backend's CompareAndSwap. After an error, the write may have happened.
func (s *Store) Swap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	swapped, err := guard(ctx, s, func(ctx context.Context) (bool, error) {
		return s.backend.CompareAndSwap(ctx, key, old, value, max(ttl, time.Millisecond))
	})
	return swapped && err == nil, err
}

// Take is the backend's Take.
func (s *Store) Take(ctx context.Context, key string, n int, period time.Duration) (time.Duration, error) {
	return guard(ctx, s, func(ctx context.Context) (time.Duration, error) { return s.backend.Take(ctx, key, n, period) })
}

// Briefly returns a context with the values of ctx that lasts for [Grace],
// whether or not ctx has ended.
func Briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Grace)
}

// retryPauses are the waits between the attempts of [Insist].
var retryPauses = [...]time.Duration{time.Second, 5 * time.Second, 20 * time.Second, time.Minute, 5 * time.Minute}

// Insist does clean-up that must not be lost with the call's context, or to a
// store that is down for a moment. The first attempt is made at once, within
// [Grace]. Until attempt reports that it is done, more follow in the background.
func Insist(ctx context.Context, attempt func(context.Context) (done bool)) {
	first, cancel := Briefly(ctx)
	defer cancel()
	if !attempt(first) {
		Later(ctx, attempt)
	}
}

// Later is [Insist] without the first attempt, for work that has just failed.
func Later(ctx context.Context, attempt func(context.Context) (done bool)) {
	retry(context.WithoutCancel(ctx), attempt, retryPauses[:])
}

// Undo takes back a write that failed, and so may or may not have happened, with
// [Insist]. takeBack reports whether it found the write.
func Undo(ctx context.Context, takeBack func(context.Context) (found bool, err error)) {
	looks := 0
	Insist(ctx, func(ctx context.Context) bool {
		found, err := takeBack(ctx)
		looks++
		return found || err == nil && looks > 1 // a write that is still on its way can land after the first look
	})
}

func retry(ctx context.Context, attempt func(context.Context) bool, pauses []time.Duration) {
	if len(pauses) == 0 {
		return
	}
	time.AfterFunc(pauses[0], func() {
		if !attempt(ctx) {
			retry(ctx, attempt, pauses[1:])
		}
	})
}

// Repeat calls renew at every interval until stop is called. stop does not wait for a call that is under way.
func Repeat(interval time.Duration, renew func()) (stop func()) {
	var mu sync.Mutex
	var timer *time.Timer
	stopped := false

	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(interval, func() {
		renew()
		mu.Lock()
		defer mu.Unlock()
		if !stopped {
			timer.Reset(interval)
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

type callerKey struct{}

// WithCaller says on whose behalf calls are made. [Memory] gives each caller a share.
func WithCaller(ctx context.Context, caller string) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Caller returns what [WithCaller] set, or "".
func Caller(ctx context.Context) string {
	caller, _ := ctx.Value(callerKey{}).(string)
	return caller
}
