package deadline

import (
	"sync"
	"sync/atomic"
	"time"
)

// An alarm is a timer for many uses in a row, of which nearly all end long before
// they are due. Starting and stopping a real timer for each would cost more than
// the rest of a small call. So its timer is left running from one use to the next,
// and looks up what is due when it fires.
type alarm struct {
	ring  func()
	epoch time.Time // the times below count from it, and 0 is never

	due     atomic.Int64
	firesAt atomic.Int64
	isLong  atomic.Bool // the timer is set for longer than maxIdle, and must be stopped

	mu    sync.Mutex
	timer *time.Timer
}

// maxIdle is how long a timer may stay on with no use.
const maxIdle = time.Second

// set has ring called once limit has passed after now.
func (a *alarm) set(now time.Time, limit time.Duration) {
	elapsed := now.Sub(a.epoch)
	due := int64(elapsed + min(limit, maxLimit))
	a.due.Store(due)
	if at := a.firesAt.Load(); at == 0 || at > due {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.start(elapsed, min(limit, maxIdle))
	}
}

// maxLimit keeps a due time from overflowing.
const maxLimit = 100 * 365 * 24 * time.Hour

// start needs the lock.
func (a *alarm) start(elapsed, wait time.Duration) {
	a.firesAt.Store(int64(elapsed + wait))
	a.isLong.Store(wait > maxIdle)
	if a.timer == nil {
		a.timer = time.AfterFunc(wait, a.fire)
	} else {
		a.timer.Reset(wait)
	}
}

func (a *alarm) fire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.firesAt.Store(0) // before due is read, so that a set which comes between sees that it must start the timer
	due := a.due.Load()
	elapsed := time.Since(a.epoch)
	switch left := time.Duration(due) - elapsed; {
	case due == 0:
	case left > 0:
		a.start(elapsed, left)
	case a.due.CompareAndSwap(due, 0):
		a.ring()
	}
}

// clear ends a use, and reports whether it was in time: ring has not been called, and will not be.
func (a *alarm) clear() (inTime bool) {
	inTime = a.due.Swap(0) != 0
	if a.isLong.Load() {
		a.stop()
	}
	return inTime
}

// stop turns the timer off between uses.
func (a *alarm) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.timer.Stop()
	a.firesAt.Store(0)
	a.isLong.Store(false)
}
