package policy

import (
	"context"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
)

// A flight is one run that equal calls wait for. It has the context of the call
// that started it, and is cancelled when the last one leaves.
type flight struct {
	began   time.Time
	cancel  context.CancelFunc
	waiting int // under the cache's lock

	done    chan struct{}
	outcome answer.Outcome // for the call that started it
	entry   *entry         // for the others; nil if they must try for themselves
}

// find returns a fresh entry, or else a flight that the call now waits for. If it is new, the call must lead it.
func (m *cache) find(key string) (e *entry, f *flight, isLeader bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.freshLocked(key); e != nil {
		return e, nil, false
	}
	f = m.flights[key]
	isLeader = f == nil || time.Since(f.began) >= maxFetch
	if isLeader {
		f = &flight{began: time.Now(), done: make(chan struct{})}
		if m.flights == nil {
			m.flights = map[string]*flight{}
		}
		m.flights[key] = f
	}
	f.waiting++
	return nil, f, isLeader
}

// closeFlight lets no more calls join f. It needs the lock.
func (m *cache) closeFlight(key string, f *flight) {
	if m.flights[key] == f {
		delete(m.flights, key)
	}
}

// lead starts a flight on a goroutine of its own, so that this call can leave it to the others.
func (t *Tool) lead(ctx context.Context, c *Call, key string, f *flight, fetch func(context.Context) (answer.Outcome, *entry)) answer.Outcome {
	lasting, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), leaderKey{}, ctx))
	f.cancel = cancel
	go func() {
		returned := false
		defer func() {
			if !returned {
				f.outcome = c.Voice.Failure(deadline.NewPanic(recover()))
			}
			t.cached.mu.Lock()
			t.cached.closeFlight(key, f)
			t.cached.mu.Unlock()
			close(f.done)
		}()
		deadline.GrowStack()
		f.outcome, f.entry = fetch(lasting)
		returned = true
	}()
	if !t.wait(ctx, c, key, f) {
		return c.Voice.Interrupted(ctx.Err(), deadline.Cause(ctx))
	}
	return f.outcome
}

type leaderKey struct{}

// CallerHasLeft reports whether ctx is that of a run which goes on for others, after its own call has ended.
func CallerHasLeft(ctx context.Context) bool {
	leader, isShared := ctx.Value(leaderKey{}).(context.Context)
	return isShared && leader.Err() != nil
}

// wait reports whether the flight ended before ctx did.
func (t *Tool) wait(ctx context.Context, c *Call, key string, f *flight) (ended bool) {
	select {
	case <-f.done:
		ended = true
	case <-ctx.Done():
	}
	t.cached.mu.Lock()
	f.waiting--
	isLast := f.waiting == 0
	if isLast {
		t.cached.closeFlight(key, f)
	}
	t.cached.mu.Unlock()
	if !isLast {
		return ended
	}
	f.cancel()
	if !ended && c.Deadline.IsZero() { // otherwise the run's deadline counts it
		t.Abandoned.Add(1)
		go func() {
			<-f.done
			t.Abandoned.Add(-1)
		}()
	}
	return ended
}
