package toolbelt

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/policy"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// Background lets a call outlast its request. One that is still running after
// patience, which starts after any approval, is answered with an id in
// [Result.Job]. It then goes on to its [Timeout], which must be longer, whatever
// becomes of the request.
//
// The registry gains the tools wait_for_job and cancel_job, which any replica
// with the same [Store] can answer, and only to the job's caller.
//
// A job whose process dies is reported as an unknown outcome within a minute, and
// is never started again. Work that must survive its process is for Temporal.
//
// It goes on a tool, and counts only in a registry.
func Background(patience time.Duration) Option {
	if patience <= 0 {
		return mistaken("Background", errNotPositive)
	}
	return declare("Background", func(d *definition) { d.patience = patience })
}

// checkPatience reports a tool whose calls would time out before they became jobs.
func (b *binding) checkPatience() error {
	if b.timeout > 0 && b.patience >= b.timeout {
		return fmt.Errorf("Background(%s) needs a longer Timeout than %s, or no call can become a job", b.patience, b.timeout)
	}
	return nil
}

// WaitForJob is the tool wait_for_job, for the caller in ctx. It waits for as long
// as the job's patience. While the job runs, the Result has Job set, and its Value
// is the latest [Progress], if there is any. After that it is the job's own.
func (r *Registry) WaitForJob(ctx context.Context, id string) Result {
	r.init()
	return r.askAboutJob(ctx, answer.WaitForJob, id, r.base.shared.jobs.Wait)
}

// CancelJob is the tool cancel_job, for the caller in ctx. It ends the job's context.
func (r *Registry) CancelJob(ctx context.Context, id string) Result {
	r.init()
	return r.askAboutJob(ctx, answer.CancelJob, id, r.base.shared.jobs.Cancel)
}

// ErrNoJob means that an id names no job of the caller's, or one that has expired.
var ErrNoJob = answer.ErrNoJob

// A JobState is a [Background] job at one moment, for a host that shows jobs in its own way.
type JobState struct {
	// Result is what [Registry.WaitForJob] gives, but its Name is that of the job's tool.
	Result Result

	Started time.Time
	Updated time.Time // when its process last wrote to the store
	Expires time.Time // it is kept at least until then

	Cancelled bool // it was asked to stop, and has ended without success

	// Questions are those from [Registry.AskJobCaller] that wait for an answer.
	// A job never uses a key twice.
	Questions map[string]json.RawMessage
}

// JobState reads a job of the caller in ctx, on any replica, and does not wait
// for it. The error is [ErrNoJob], or the store's.
func (r *Registry) JobState(ctx context.Context, id string) (JobState, error) {
	r.init()
	state, err := r.base.shared.jobs.State(ctx, id, r.base.common.voice)
	if err != nil {
		return JobState{}, err
	}
	return JobState{
		Result:  newResult(&Call{Name: state.Tool}, nil, &state.Outcome),
		Started: state.Started, Updated: state.Updated, Expires: state.Expires,
		Cancelled: state.Cancelled, Questions: state.Questions,
	}, nil
}

// AskJobCaller puts questions in the [JobState] of a running job of the caller in
// ctx, and returns their answers under the same names. It waits until
// [Registry.AnswerJob] has given them all, ctx ends or a day has passed. The
// model is not shown them: what their JSON means is up to the host.
func (r *Registry) AskJobCaller(ctx context.Context, id string, questions map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	r.init()
	return r.base.shared.jobs.Ask(ctx, id, questions)
}

// AnswerJob answers some of [JobState.Questions], by their keys, on any replica.
// The first answer to a question counts, and a key that is not open is ignored.
func (r *Registry) AnswerJob(ctx context.Context, id string, answers map[string]json.RawMessage) error {
	r.init()
	return r.base.shared.jobs.Answer(ctx, id, answers)
}

// Drain returns once this process runs no call to a [Background] tool. Call it at
// shutdown, when no more requests arrive. If ctx ends first, it cancels them,
// records that in the store, and returns the cause of ctx.
func (r *Registry) Drain(ctx context.Context) error {
	r.init()
	return r.base.shared.jobs.Drain(ctx)
}

type jobQuestion func(ctx context.Context, id string, v answer.Voice) (answer.Outcome, error)

func (r *Registry) askAboutJob(ctx context.Context, name, id string, ask jobQuestion) Result {
	voice := r.base.common.voice
	voice.Tool, voice.ReadOnly = name, true
	out, err := ask(ctx, id, voice)
	if err != nil {
		out = voice.Failure(err)
	}
	return newResult(&Call{Name: name}, nil, &out)
}

// jobTools returns the tools for jobs, unless r has them.
func (r *Registry) jobTools() (tools []*binding, err error) {
	if present := r.tools.Snapshot().Exactly(answer.WaitForJob); present != nil && present.Pinned {
		return nil, nil
	}
	jobs := &r.base.shared.jobs
	for _, tool := range []*Callable{
		r.jobTool(answer.WaitForJob, answer.WaitForJobDescription, jobs.Wait, ReadOnly(), inRole(policy.WaitsForJob)),
		r.jobTool(answer.CancelJob, answer.CancelJobDescription, jobs.Cancel, Idempotent(), inRole(policy.CancelsJob)),
	} {
		b, err := r.bind(tool, tool.spec.Name, nil)
		if err != nil {
			return nil, err
		}
		b.entry.Pinned = true
		tools = append(tools, b)
	}
	return tools, nil
}

func (r *Registry) jobTool(name, description string, ask jobQuestion, effect, role Option) *Callable {
	run := func(ctx context.Context, in policy.JobArgs) (any, error) {
		out, err := ask(ctx, in.ID, *ctx.Value(requestKey).(*Request).voice())
		if err != nil {
			return nil, err
		}
		return &answer.Relayed{Outcome: out}, nil
	}
	return Func(name, description, run, effect, role, builtIn(), Timeout(0)) // the patience bounds it
}

// handleInBackground is handle on a goroutine of its own, which may become a job.
func (r *Request) handleInBackground(ctx context.Context) answer.Outcome {
	job := r.tool.policies.NewJob(&r.own().voice, r.logFailure)
	r.rare.job = job
	listen, _ := ctx.Value(progressKey).(func(context.Context, Progress))
	ctx = WithProgress(ctx, func(ctx context.Context, p Progress) {
		message := safetext.Prefix(p.Message, answer.MaxProgressBytes)
		kept := answer.Progress{Done: finite(p.Done), Total: finite(p.Total), Message: message}
		if job.Report(kept) && listen != nil {
			listen(ctx, p)
		}
	})
	rest := func(ctx context.Context) (out answer.Outcome) {
		defer func() {
			if p := recover(); p != nil {
				out = r.hookPanicked(deadline.NewPanic(p))
			}
		}()
		r.handle(ctx, &out)
		r.shortenLateResult(ctx, &out)
		return out
	}
	return job.Run(ctx, rest, r.reportLate)
}

// shortenLateResult pages the result of a run that outlasts out, since its job keeps that too.
func (r *Request) shortenLateResult(ctx context.Context, out *answer.Outcome) {
	whenRunEnds := out.WhenRunEnds
	if whenRunEnds == nil || r.voice().MaxWholeBytes == 0 {
		return
	}
	out.WhenRunEnds = func(do func(answer.Outcome)) {
		whenRunEnds(func(late answer.Outcome) {
			r.shorten(context.WithoutCancel(ctx), &late)
			do(late)
		})
	}
}

// finite returns f, or 0 if JSON has no form for it.
func finite(f float64) float64 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0
	}
	return f
}
