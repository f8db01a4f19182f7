package policy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A call to a background tool goes its whole way, through middleware and the other
// policies, on a goroutine of its own. So they hold for as long as it runs, and
// see only its real result. If its patience ends first, it is written to the store
// as a job, and its caller is answered with the id.

// A jobRecord is a job in the store.
type jobRecord struct {
	Owner    string        `json:"owner"`
	Tool     string        `json:"tool"`
	ReadOnly bool          `json:"readOnly,omitempty"`
	Patience time.Duration `json:"patience"`

	// Until is the end of the lease. After it, no result means that the process has died.
	Until time.Time `json:"until"`

	jobHistory

	Progress *answer.Progress `json:"progress,omitempty"`
	Result   *storedResult    `json:"result,omitempty"`
}

func jobKey(ctx context.Context, id string) string { return store.Job.Key(store.Caller(ctx), id) }

// cancelKey names the record that asks a job to stop.
func cancelKey(ctx context.Context, id string) string {
	return store.Job.Key(store.Caller(ctx), id, "cancel")
}

// jobTick is how often a job looks for a request to stop, and writes new progress.
const jobTick = time.Second

// A Job is one call to a background tool, before and after it gets its record.
type Job struct {
	id    string
	tool  *Tool
	voice *answer.Voice
	log   func(ctx context.Context, message string, err error)

	started time.Time
	own     context.Context // the call's, which cancel ends

	claim    *store.Claim
	cancel   context.CancelCauseFunc
	progress atomic.Pointer[answer.Progress]
	results  atomic.Int32 // a late one must not be overwritten by a retry of the first

	approval sync.Once
	approved chan struct{} // its patience has started
	caller   string        // set by then, since middleware may say who it is
	stored   chan struct{} // it has its record
	ended    chan answer.Outcome
	done     chan struct{} // the call has ended, and its outcome is written
	stopped  chan struct{} // the tool's function has returned too
}

// NewJob returns a job that has not started.
func (t *Tool) NewJob(voice *answer.Voice, log func(context.Context, string, error)) *Job {
	return &Job{
		id: strings.ToLower(rand.Text()[:20]), tool: t, voice: voice, log: log,
		approved: make(chan struct{}), stored: make(chan struct{}), ended: make(chan answer.Outcome, 1),
		done: make(chan struct{}), stopped: make(chan struct{}),
	}
}

// startPatience is the step after approval.
func startPatience(ctx context.Context, c *Call, next handler) answer.Outcome {
	if j := c.Job; j != nil {
		j.approval.Do(func() {
			j.caller = store.Caller(ctx)
			close(j.approved)
		})
	}
	return next(ctx, c)
}

// Report notes the tool's latest progress, and reports whether its caller is still waiting.
func (j *Job) Report(p answer.Progress) (isAwaited bool) {
	j.progress.Store(&p)
	return !j.hasRecord()
}

func (j *Job) hasRecord() bool {
	select {
	case <-j.stored:
		return true
	default:
		return false
	}
}

var errExited = errors.New("the goroutine of the call exited")

// Run does the rest of a call, and returns its outcome or, once the patience has
// ended, the job's id. Then late gets the outcome. Until then, ctx cancels the call.
func (j *Job) Run(ctx context.Context, rest func(context.Context) answer.Outcome, late func(answer.Outcome)) answer.Outcome {
	lasting := context.WithoutCancel(ctx)
	var own context.Context
	own, j.cancel = context.WithCancelCause(lasting)
	j.own = own
	j.started = time.Now()
	j.tool.Jobs.add(j)
	go func() {
		var out answer.Outcome
		returned := false
		defer func() {
			if !returned {
				out = j.voice.Failure(errExited)
			}
			j.ended <- out
		}()
		deadline.GrowStack()
		out = rest(own)
		returned = true
	}()

	out, hasEnded := j.await(ctx)
	if hasEnded {
		j.finish(&out)
		return out
	}
	close(j.stored)
	go func() {
		out := j.attend(store.WithCaller(lasting, j.caller))
		defer j.finish(&out)
		late(out)
	}()
	return j.voice.Running(j.id, j.progress.Load())
}

func (j *Job) finish(out *answer.Outcome) {
	j.cancel(nil)
	close(j.done)
	out.WhenStopped(func() {
		j.tool.Jobs.remove(j)
		close(j.stopped)
	})
}

// await returns when the call has ended, or has its record. While the store refuses that, it stays an ordinary call.
func (j *Job) await(ctx context.Context) (out answer.Outcome, hasEnded bool) {
	approved := j.approved
	var patience <-chan time.Time
	for {
		select {
		case out = <-j.ended:
			return out, true
		case <-ctx.Done():
			j.cancel(context.Cause(ctx))
			return <-j.ended, true
		case <-approved:
			approved = nil
			ctx = store.WithCaller(ctx, j.caller)
			patience = time.After(j.tool.Patience)
		case <-patience:
			j.claim = store.NewClaim(j.tool.Store, jobKey(ctx, j.id))
			won, err := j.claim.Take(ctx, store.Value{}, j.record(nil))
			if won {
				return out, false
			}
			j.log(ctx, "tool call could not become a job", err)
			patience = time.After(store.Timeout)
		}
	}
}

// record returns the job's record, with a fresh lease.
func (j *Job) record(result *storedResult) store.Value {
	t := j.tool
	r := jobRecord{
		Owner: j.claim.Token, Tool: t.Name, ReadOnly: t.ReadOnly, Patience: t.Patience,
		Until: time.Now().Add(leaseLength).UTC().Truncate(time.Second), Progress: j.progress.Load(), Result: result,
	}
	r.jobHistory = j.history(result)
	return store.Value{Bytes: store.Encode(&r), TTL: t.Retention + leaseLength}
}

var errJobCancelled = errors.New("the job was cancelled")

// attend keeps the record up to date until the call ends, and then writes its result.
func (j *Job) attend(ctx context.Context) answer.Outcome {
	ticks := time.NewTicker(jobTick)
	defer ticks.Stop()
	renewedAt := time.Now()
	var written *answer.Progress
	for {
		select {
		case out := <-j.ended:
			j.writeResult(ctx, out)
			if out.WhenRunEnds != nil {
				out.WhenRunEnds(func(late answer.Outcome) { j.writeLateResult(ctx, late) })
			}
			return out
		case <-ticks.C:
		}
		if request, _ := j.tool.Store.Get(ctx, cancelKey(ctx, j.id)); request != nil {
			j.cancel(errJobCancelled)
		}
		latest := j.progress.Load()
		if latest == written && time.Since(renewedAt) < leaseRenewal {
			continue
		}
		if _, err := j.claim.Replace(ctx, j.record(nil)); err == nil {
			written = latest
			renewedAt = time.Now()
		}
	}
}

// writeLateResult replaces "the outcome is unknown" with what became of a run that outlasted its context.
func (j *Job) writeLateResult(ctx context.Context, late answer.Outcome) {
	if late.Status != answer.Interrupted {
		j.writeResult(ctx, late)
	}
}

func (j *Job) writeResult(ctx context.Context, out answer.Outcome) {
	number := j.results.Add(1)
	voice := *j.voice
	voice.Secrets = j.tool.Secrets // whoever waits for the job does not know those in its arguments
	result := j.tool.toStored(ctx, &Call{Voice: &voice}, out, j.id)
	result.Reference = out.Reference
	result = keepApart(ctx, j.tool.Store, j.claim.Token, result, j.tool.Retention+leaseLength)
	write := func(ctx context.Context) error {
		_, err := j.claim.Update(ctx, func() (store.Value, bool) { return j.record(result), j.results.Load() == number })
		return err
	}
	if err := write(ctx); err != nil {
		j.log(ctx, "job result was not recorded", fmt.Errorf("job %s: %w", j.id, err))
		store.Later(ctx, func(ctx context.Context) bool { return write(ctx) == nil })
	}
}

// Jobs is the background tools of a registry, and the calls to them that this
// process is running. The zero Jobs has none. It is safe for concurrent use.
type Jobs struct {
	mu      sync.Mutex
	tools   map[string]*Tool
	running map[string]*Job // by id
}

// Register makes t a background tool, unless patience is 0. It must come before the tool's first call.
func (js *Jobs) Register(t *Tool, patience time.Duration) {
	if patience == 0 {
		return
	}
	t.Patience = patience
	t.Jobs = js
	t.Prepare()
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.tools == nil {
		js.tools = map[string]*Tool{}
	}
	js.tools[t.Name] = t
}

func (js *Jobs) add(j *Job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.running == nil {
		js.running = map[string]*Job{}
	}
	js.running[j.id] = j
}

func (js *Jobs) remove(j *Job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	delete(js.running, j.id)
}

// local returns the job with this id if it runs here, or nil.
func (js *Jobs) local(id string) *Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.running[id]
}

func (js *Jobs) all() []*Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.Collect(maps.Values(js.running))
}

var errDrained = errors.New("the process is shutting down")

// Drain waits until this process runs no job. If ctx ends first, it cancels them, and gives them a moment to say so in the store.
func (js *Jobs) Drain(ctx context.Context) error {
	if js.awaitAll(ctx) {
		return nil
	}
	for _, j := range js.all() {
		j.cancel(errDrained)
	}
	brief, cancel := store.Briefly(ctx)
	defer cancel()
	js.awaitAll(brief)
	return deadline.Cause(ctx)
}

func (js *Jobs) awaitAll(ctx context.Context) (ended bool) {
	for jobs := js.all(); len(jobs) > 0; jobs = js.all() {
		select {
		case <-jobs[0].stopped:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
