package toolbelt

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/policy"
)

// This file is the one way through a call, from top to bottom:
//
//	serve → check → middleware → policies → deadline → retry → Run → text
//
// A stage that the tool does not use is passed over. The stages fill in one
// answer.Outcome, and serve makes the Result of it. They pass it by pointer,
// because copies of it would be a third of the cost of a small call.

// A Call is a model's request to run a tool.
type Call struct {
	ID   string
	Name string
	Args string // JSON text, exactly as the model sent it

	// Incomplete marks a call that the provider cut off. It is never run.
	Incomplete bool

	// Problem, if not empty, says how the arguments were damaged on their way,
	// as when a provider rounded a number. The call is never run, and the model
	// reads Problem.
	Problem string

	// Origin is what a provider wants back with the result, to tell who made the
	// call. Package provider sets and reads it; a registry copies it to the Result.
	Origin string

	// IdempotencyKey, if the host sets it, makes a repeat of this call by the
	// same caller return the first result instead of running again.
	IdempotencyKey string
}

// An arrival is how a call came to its tool, if not simply by its name.
type arrival struct {
	nameRepaired bool
	ticket       *policy.Ticket // it is being resumed
	batch        *policy.Batch  // its turn may pause, or did
	turnKey      string         // its turn was resumed
	isInTurn     bool           // it may be parked as one of a turn's calls
	refusal      policy.Refusal // it is answered without a look at its arguments
}

// serve answers one call in res, which is zero. how may be nil.
func (b *binding) serve(ctx context.Context, c *Call, how *arrival, res *Result) {
	req := b.newRequest()
	ctx = req.start(ctx, b, c, how)

	var out answer.Outcome
	var watchers *watchers
	defer func() {
		// Run's panics are caught where it runs, so this one is from the host's hooks.
		if p := recover(); p != nil {
			out = req.hookPanicked(deadline.NewPanic(p))
		}
		if req.rare.ticket != nil && how.refusal == nil {
			keyWasRead := req.rare.key != "" && req.rare.keyWasRead.Load()
			out = req.rare.ticket.Conclude(ctx, how.batch, keyWasRead, req.voice(), out)
		}
		if req.rare.key != "" {
			req.reconcile(ctx, &out)
		}
		res.fill(c, req.rare.repairs, &out)
		if watchers != nil || res.Reference != "" {
			req.report(watchers, res)
		}
	}()
	if b.logger != nil || b.observers != nil {
		watchers = newWatchers(ctx)
		ctx = watchers.start(req)
	}

	switch {
	case how != nil && how.refusal != nil:
		out = how.refusal(ctx, req.voice())
	case !req.check(ctx, c, &out): // out has the refusal
	case b.policies.Patience > 0:
		out = req.handleInBackground(ctx)
	default:
		req.handle(ctx, &out)
	}
	if b.role == policy.Answers && out.Status == answer.OK {
		req.makeFinal(&out)
	}
}

// refuse answers a call without reading its arguments.
func (b *binding) refuse(ctx context.Context, c *Call, refusal policy.Refusal) (res Result) {
	b.serve(ctx, c, &arrival{refusal: refusal}, &res)
	return res
}

// reconcile is [policy.Tool.Reconcile], for a call that has a key and may not have come to read it.
func (r *Request) reconcile(ctx context.Context, out *answer.Outcome) {
	mayWrite := !r.tool.readOnly || r.rare.ticket != nil
	if !mayWrite || r.rare.keyWasRead.Load() {
		return
	}
	if r.tool.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.tool.timeout-r.rare.spent)
		defer cancel()
	}
	c := &policy.Call{Key: r.rare.key, TurnKey: r.rare.turnKey, Ticket: r.rare.ticket, Batch: r.rare.batch, Voice: r.voice()}
	r.tool.policies.Reconcile(ctx, c, out)
}

func (r *Request) hookPanicked(p *deadline.Panic) answer.Outcome {
	if r.passed && (r.rare.passage == nil || r.rare.passage.runs.Load() > 0) {
		return r.voice().Failure(p)
	}
	return r.voice().Broken(p)
}

// check reports whether the arguments pass, and leaves them in r. If they do not, it sets refusal.
func (r *Request) check(ctx context.Context, c *Call, refusal *answer.Outcome) bool {
	b := r.tool
	switch {
	case ctx.Err() != nil:
		*refusal = r.cancelledOnArrival(ctx)
	case c.Incomplete:
		*refusal = r.voice().RefusedWhole(args.CutOff)
	case c.Problem != "":
		*refusal = r.voice().RefusedWhole(c.Problem)
	case len(c.Args) > b.maxArgBytes:
		*refusal = r.voice().RefusedWhole(args.TooLarge(len(c.Args), b.maxArgBytes))
	case b.timeout == 0 || !b.gate.MayHang():
		verdict := b.gate.Check(ctx, c.Args, r.input)
		if verdict.Details == nil { // it has passed, and there is nothing more to note
			return r.pass(verdict.Text)
		}
		return r.accept(ctx, verdict, refusal)
	case b.abandoned.Full():
		*refusal = r.voice().Hung()
	default:
		// The check gets the call's own context, since what a supplier returns may be bound to it.
		var verdict args.Verdict
		late := checks.Run(ctx, b.timeout, &b.abandoned, checkJob{ctx, b, c.Args, r.input}, &verdict)
		if late != nil {
			verdict.Details = &args.Details{Ending: args.OutOfTime, Secrets: b.secrets}
		}
		return r.accept(ctx, verdict, refusal)
	}
	return false
}

func (r *Request) cancelledOnArrival(ctx context.Context) answer.Outcome {
	if r.rare.key != "" {
		return r.voice().WithoutItsKey().Cancelled(ctx)
	}
	return r.voice().Cancelled(ctx)
}

type checkJob struct {
	ctx   context.Context
	tool  *binding
	text  string
	input any
}

// checks does the checks that run the user's code, which may never return.
var checks = deadline.Runner[checkJob, args.Verdict]{
	Work: func(_ *deadline.Context, j checkJob, v *args.Verdict) {
		j.tool.prepareStack()
		*v = j.tool.gate.Check(j.ctx, j.text, j.input)
	},
	Recover: func(j checkJob, p *deadline.Panic) args.Verdict {
		return args.Verdict{Details: &args.Details{Ending: args.Failed, Err: p, Secrets: j.tool.secrets}}
	},
}

// prepareStack readies a new goroutine for a [Decoded] tool, whose library's calls go deep.
func (b *binding) prepareStack() {
	if b.decode != nil {
		deadline.GrowStack()
	}
}

// accept takes a verdict into r, and words it if it is a refusal.
func (r *Request) accept(ctx context.Context, verdict args.Verdict, refusal *answer.Outcome) bool {
	d := verdict.Details
	if d != nil && (d.Ending != args.OutOfTime || d.Secrets != r.voice().Secrets) { // a check that is still running reads r
		own := r.own()
		own.voice.Secrets = d.Secrets
		own.supplied = d.Supplied
		own.repairs = slices.Concat(own.repairs, d.Fixes)
		own.spent = d.Spent
	}
	if verdict.Passed() {
		return r.pass(verdict.Text)
	}

	switch v := r.voice(); {
	case d.Ending == args.Refused:
		*refusal = v.Refused(d.Problems, d.Count)
	case d.Ending == args.Rejected:
		*refusal = r.rejected(d.Err)
	case d.Ending == args.OutOfTime && ctx.Err() == nil:
		*refusal = v.CheckTookTooLong()
	default:
		*refusal = v.Skipped(ctx, d.Err)
	}
	return false
}

func (r *Request) pass(args string) bool {
	r.args = args
	r.passed = true
	return true
}

// rejected words the error of a Validate method or a decode function.
func (r *Request) rejected(err error) answer.Outcome {
	problems, areProblems := errors.AsType[*ArgumentError](err)
	switch {
	case !areProblems || r.tool.decode == nil:
		return r.voice().Rejected(err)
	case slices.ContainsFunc(problems.Problems, r.tool.isAboutSupplied): // the model can neither see nor mend it
		return r.voice().Broken(errors.New("a supplied argument was refused: " + problems.Error()))
	}
	return r.voice().Refused(problems.list(r.tool.maxProblems), len(problems.Problems))
}

// makeFinal completes the outcome of an [Answer].
func (r *Request) makeFinal(out *answer.Outcome) {
	out.Final = true
	if out.Reused || out.Value == nil { // a stored value may have lost its type, and middleware may have dropped it
		out.Value = r.Input()
	}
}

// handle answers a call whose arguments have passed.
func (r *Request) handle(ctx context.Context, out *answer.Outcome) {
	if r.tool.handler != nil {
		r.applyMiddleware(ctx, out)
	} else {
		r.applyPolicies(ctx, out)
	}
	if r.voice().MaxWholeBytes > 0 {
		r.shorten(ctx, out)
	}
}

// shorten makes a long result a preview, and keeps the whole for read_more.
func (r *Request) shorten(ctx context.Context, out *answer.Outcome) {
	if passage := r.rare.passage; passage != nil && passage.caller.Load() != nil {
		ctx = WithCaller(ctx, *passage.caller.Load()) // read_more will come through the same middleware
	}
	var err error
	*out, err = r.tool.shared.pages.Shorten(ctx, r.voice(), *out)
	if err != nil && ctx.Err() == nil { // the plain cut text is still a good answer
		r.logFailure(ctx, "tool result was not kept for read_more", err)
	}
}

// applyMiddleware takes the call through the host's middleware, which ends in applyPolicies.
func (r *Request) applyMiddleware(ctx context.Context, out *answer.Outcome) {
	r.own().passage = new(passage)
	*out = r.tool.handler(ctx, r).outcome()
	if inner := r.rare.passage.interrupted.Load(); inner != nil {
		out.WhenRunEnds = r.behindMiddleware(inner, *out)
	}
}

// behindMiddleware returns the WhenRunEnds of a call that middleware has answered while its run, inner, goes on.
func (r *Request) behindMiddleware(inner *answer.Outcome, answered answer.Outcome) func(func(answer.Outcome)) {
	return func(do func(answer.Outcome)) {
		inner.WhenRunEnds(func(late answer.Outcome) {
			if answered.Succeeded() { // by another attempt, perhaps
				do(answered)
			} else {
				do(r.voice().EndedUnseen(late))
			}
		})
	}
}

// chain returns middleware around the policies, or nil if there is none.
func chain(middleware []Middleware) Handler {
	if len(middleware) == 0 {
		return nil
	}
	handler := func(ctx context.Context, req *Request) Result {
		passage := req.rare.passage
		passage.runs.Add(1)
		if req.voice().MaxWholeBytes > 0 {
			passage.caller.Store(new(Caller(ctx)))
		}
		var out answer.Outcome
		req.applyPolicies(ctx, &out)
		if !out.Status.Ran() {
			passage.runs.Add(-1)
		}
		if out.WhenRunEnds != nil {
			passage.interrupted.Store(new(out))
		}
		return newResult(&Call{}, nil, &out)
	}
	for _, wrap := range slices.Backward(middleware) {
		wrapped := wrap(handler)
		handler = func(ctx context.Context, req *Request) Result { // what it returns must keep the promises too
			out := req.voice().Adopt(ctx, wrapped(ctx, req).outcome(), req.rare.passage.runs.Load() > 0)
			return newResult(&Call{}, nil, &out)
		}
	}
	return handler
}

// applyPolicies takes the call through the policies, which end in run. They
// share the call's time with checking and Run; the host's middleware does not.
func (r *Request) applyPolicies(ctx context.Context, out *answer.Outcome) {
	b := r.tool
	timeLeft := b.timeout - r.rare.spent
	if b.policies.Idle() && r.rare.key == "" && r.rare.ticket == nil {
		r.run(ctx, timeLeft, out)
		if b.policies.MayHaveMissed(out) {
			b.shared.changes.CatchUp(ctx, out)
		}
		return
	}
	r.applyChain(ctx, timeLeft, out)
}

func (r *Request) applyChain(ctx context.Context, timeLeft time.Duration, out *answer.Outcome) {
	b := r.tool
	run := func(ctx context.Context, timeLeft time.Duration) (out answer.Outcome) {
		r.run(ctx, timeLeft, &out)
		return out
	}
	c := &policy.Call{
		ID: r.CallID, Key: r.rare.key, MadeBy: r.rare.origin, Job: r.rare.job,
		Ticket: r.rare.ticket, Batch: r.rare.batch, TurnKey: r.rare.turnKey, InTurn: r.rare.isInTurn,
		Args: r.checked(), Voice: r.voice(), KeyWasRead: r.rare.keyWasRead, Input: r.Input, Run: run, Log: r.logFailure,
	}
	if b.timeout > 0 {
		c.Deadline = time.Now().Add(timeLeft)
	}
	*out = b.policies.Apply(ctx, c)
}

// run runs the tool, and returns within timeLeft even if the tool does not.
func (r *Request) run(ctx context.Context, timeLeft time.Duration, out *answer.Outcome) {
	b := r.tool
	switch {
	case b.timeout == 0:
		r.try(ctx, nil, out)
	case ctx.Err() != nil:
		*out = r.voice().Cancelled(ctx)
	case timeLeft <= 0:
		*out = r.voice().TooLateToStart()
	case b.abandoned.Full():
		*out = r.voice().Hung()
	default:
		if late := runs.Run(ctx, timeLeft, &b.abandoned, r, out); late != nil {
			*out = r.leave(late)
		}
		if out.Unworded {
			r.voice().Present(ctx, out)
		}
	}
}

var runs = deadline.Runner[*Request, answer.Outcome]{
	Work: func(ctx *deadline.Context, r *Request, out *answer.Outcome) {
		r.tool.prepareStack()
		r.try(ctx, ctx, out)
	},
	Recover: func(r *Request, p *deadline.Panic) answer.Outcome { return r.voice().Failure(p) },
}

// leave answers for a run that goes on without its call.
func (r *Request) leave(late *deadline.Late[answer.Outcome]) answer.Outcome {
	out := r.voice().Interrupted(late.Why, late.Cause)
	if late.MainPartDone {
		out = r.voice().Unshowable(nil, late.Cause)
	}
	out.WhenRunEnds = func(do func(answer.Outcome)) {
		late.Then(func(ended answer.Outcome) {
			if ended.Unworded {
				r.voice().Present(context.Background(), &ended)
			}
			do(ended)
		})
	}
	out.WhenRunEnds(func(ended answer.Outcome) {
		if ended.Status != answer.Interrupted { // that much the call's own answer has said
			r.reportLate(ended)
		}
	})
	return out
}

// try makes as many attempts as the tool allows. job is nil if there is no deadline.
func (r *Request) try(ctx context.Context, job *deadline.Context, out *answer.Outcome) {
	if r.tool.retry.Attempts > 1 {
		r.retry(ctx, job, out)
	} else {
		r.attempt(ctx, job, out)
	}
}

func (r *Request) retry(ctx context.Context, job *deadline.Context, out *answer.Outcome) {
	*out = r.tool.retry.Do(ctx, r.voice(), func() (out answer.Outcome) {
		r.attempt(ctx, job, &out)
		return out
	})
}

// attempt calls the tool's function once, and words what came of it.
func (r *Request) attempt(ctx context.Context, job *deadline.Context, out *answer.Outcome) {
	b := r.tool
	returned := false
	defer func() {
		if p := recover(); p != nil {
			r.attemptPanicked(deadline.NewPanic(p), returned, out)
		}
	}()
	input := r.input
	if b.runsOnCopy {
		var err error
		input, err = b.copyOf(input)
		if err != nil {
			*out = r.rejected(err)
			return
		}
	}

	value, err := b.run(ctx, input)
	out.Value = value
	if err != nil {
		r.attemptFailed(ctx, err, out)
		return
	}
	returned = true

	// A value that can neither hang nor panic is worded on the caller's goroutine,
	// because this new one would have to grow its stack for it.
	if job != nil && r.voice().Printer.IsInert(value) {
		out.Unworded = true
		return
	}
	if job != nil {
		job.MainPartDone()
	}
	r.voice().Present(ctx, out)
}

func (r *Request) attemptFailed(ctx context.Context, err error, out *answer.Outcome) {
	value := out.Value
	*out = r.voice().RunFailed(ctx, err)
	out.Value = value
}

func (r *Request) attemptPanicked(p *deadline.Panic, hadReturned bool, out *answer.Outcome) {
	if hadReturned {
		*out = r.voice().Unshowable(out.Value, p)
	} else {
		*out = r.voice().Failure(p)
	}
}
