// Package deadline ends work on time. A [Runner] is for work that runs the
// user's code, which may ignore its context: the caller leaves, and the work is
// counted until it ends. A [Meter] is for loops of our own, which can stop.
package deadline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A Runner does one kind of work, from an A to an R, on a goroutine of its own.
// It is safe for concurrent use.
type Runner[A, R any] struct {
	// Work fills in result, which starts as zero.
	Work func(ctx *Context, arg A, result *R)

	// Recover gives the result of work that panicked or called runtime.Goexit.
	Recover func(arg A, p *Panic) R

	jobs sync.Pool
}

// A Tally counts the work that goes on after its caller has left.
type Tally struct {
	Own   *atomic.Int64 // of one tool, wherever it is used
	Total *atomic.Int64 // of one registry
	Most  int           // for Own
}

// Full reports whether no more work should be started.
func (t *Tally) Full() bool { return t.Own.Load() >= int64(t.Most) }

// Add counts work that is left behind, or with -1 that has ended.
func (t *Tally) Add(delta int64) {
	t.Own.Add(delta)
	t.Total.Add(delta)
}

// Run does the work, and returns when ctx ends or by limit, which is above 0. If the work has not
// ended by then, it leaves result alone, and returns a Late that stands for it.
func (r *Runner[A, R]) Run(ctx context.Context, limit time.Duration, tally *Tally, arg A, result *R) (late *Late[R]) {
	now := time.Now()
	mayReuse := isRealTime(now)
	j := r.newJob(now, mayReuse)
	j.ctx = &Context{parent: ctx, deadline: now.Add(limit)}
	j.arg = arg
	j.tally = tally

	j.alarm.set(now, limit)
	go j.start()
	woken := j.wait(ctx)
	wokenByWork := j.alarm.clear() && woken

	if !wokenByWork {
		late = j.abandon()
	}
	if late == nil {
		*result = j.result
	}
	j.ctx.end()
	if wokenByWork && mayReuse { // nothing else will touch its use
		j.use = use[A, R]{}
		r.jobs.Put(j)
	} else {
		j.alarm.stop()
	}
	return late
}

// isRealTime reports whether now is not from the clock of testing/synctest, which has
// no monotonic reading. A channel or timer that is made there cannot be used elsewhere.
func isRealTime(now time.Time) bool {
	return now != now.Round(0) // Equal would ignore the very difference
}

// A job does pieces of work under a deadline, one after another.
type job[A, R any] struct {
	runner *Runner[A, R]
	wake   chan struct{}
	alarm  alarm
	start  func() // run, bound once to spare an allocation

	use[A, R]
}

// A use is one piece of work.
type use[A, R any] struct {
	ctx    *Context
	arg    A
	tally  *Tally
	result R

	// settled is set by whichever comes first: the work's end, or the caller's leaving.
	settled atomic.Bool
	late    *Late[R] // made before the caller sets settled
}

func (r *Runner[A, R]) newJob(now time.Time, mayReuse bool) *job[A, R] {
	if mayReuse {
		if j, ok := r.jobs.Get().(*job[A, R]); ok {
			return j
		}
	}
	j := &job[A, R]{runner: r, wake: make(chan struct{}, 1)}
	j.start = j.run
	j.alarm.ring = j.signal
	j.alarm.epoch = now
	return j
}

func (j *job[A, R]) signal() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// wait reports whether a signal came before ctx ended.
func (j *job[A, R]) wait(ctx context.Context) bool {
	cancelled := ctx.Done()
	if cancelled == nil { // a plain receive is quicker than a select
		<-j.wake
		return true
	}
	select {
	case <-j.wake:
		return true
	case <-cancelled:
		return false
	}
}

// abandon leaves the work running. It returns nil if the work has just ended.
func (j *job[A, R]) abandon() *Late[R] {
	j.late = new(Late[R])
	j.tally.Add(1)
	if !j.settled.CompareAndSwap(false, true) {
		j.tally.Add(-1)
		return nil
	}
	<-j.ctx.Done() // so that the work sees the deadline, and not the end of the call
	j.late.Why = j.ctx.Err()
	j.late.Cause = Cause(j.ctx)
	j.late.MainPartDone = j.ctx.mainPartDone.Load()
	return j.late
}

func (j *job[A, R]) run() {
	returned := false
	defer j.finish(&returned)
	j.runner.Work(j.ctx, j.arg, &j.result)
	returned = true
}

func (j *job[A, R]) finish(returned *bool) {
	if !*returned {
		j.result = j.runner.Recover(j.arg, NewPanic(recover()))
	}
	if j.settled.CompareAndSwap(false, true) {
		j.signal()
		return
	}
	j.tally.Add(-1)
	j.late.finish(j.result)
}

// A Late is work that goes on after its caller has left.
type Late[R any] struct {
	Why          error // context.DeadlineExceeded or context.Canceled
	Cause        error // it matches Why, and the cause of a cancellation too
	MainPartDone bool  // see [Context.MainPartDone]

	mu      sync.Mutex
	ended   bool
	result  R
	waiting []func(R)
}

// Then has do called with the result when the work ends, or at once if it has.
func (l *Late[R]) Then(do func(R)) {
	l.mu.Lock()
	ended := l.ended
	if !ended {
		l.waiting = append(l.waiting, do)
	}
	l.mu.Unlock()
	if ended {
		do(l.result)
	}
}

func (l *Late[R]) finish(result R) {
	l.mu.Lock()
	l.ended = true
	l.result = result
	l.mu.Unlock()
	for _, do := range l.waiting {
		do(result)
	}
}
