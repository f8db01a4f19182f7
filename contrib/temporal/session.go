package temporal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A Session makes the tool calls of one workflow. Use it only in that workflow's code.
type Session struct {
	// OnApproval, if set, is called when a call starts to wait. It is workflow
	// code, and may run an activity that tells a reviewer. If it fails, the
	// call does not run.
	OnApproval func(workflow.Context, toolbelt.Approval) error

	tools    *Tools
	desk     *desk
	bytesOut int // of the arguments of running activities
}

// Start returns a session for a workflow, and sets the handlers behind [Pending]
// and [Decide]. A workflow that uses several registries starts one session for each.
func (t *Tools) Start(ctx workflow.Context) (*Session, error) {
	s := &Session{tools: t, desk: deskOf(ctx)}
	if err := s.desk.open(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

type callerKey struct{}

// WithCaller is [toolbelt.WithCaller] for the calls that a workflow makes under ctx.
func WithCaller(ctx workflow.Context, caller string) workflow.Context {
	return workflow.WithValue(ctx, callerKey{}, caller)
}

func caller(ctx workflow.Context) string {
	caller, _ := ctx.Value(callerKey{}).(string)
	return caller
}

// Call answers one call. If the call is parked for approval, Call waits until it
// is decided or expires. [toolbelt.MaxUses] counts over the workflow, with the
// runs that continue it. The counts are in the registry's [toolbelt.Store].
//
// Only a [toolbelt.Answer] has a Value, which is a [encoding/json.RawMessage]. A
// result's Err is Temporal's error or else repeats Text; the worker's log has a
// private cause under Reference. Cancellation is a result too, so check ctx.Err
// before you go on.
func (s *Session) Call(ctx workflow.Context, c toolbelt.Call) toolbelt.Result {
	return s.call(ctx, s.tools.plan(ctx, c.Name), c, nil)
}

// maxParallel is part of the order of a history, so it cannot change.
const maxParallel = 8

// CallAll answers the calls of one turn as [toolbelt.Registry.CallAll] does: up to
// eight neighbouring read-only calls run side by side, any other runs alone, and a
// [toolbelt.Answer] last. After a write that did not succeed, the registry holds
// back the same calls.
func (s *Session) CallAll(ctx workflow.Context, calls []toolbelt.Call) []toolbelt.Result {
	results := make([]toolbelt.Result, len(calls))
	plans := make([]plan, len(calls))
	var earlier unsettledCalls
	var answers []int // the positions of the calls to an Answer, which wait for the end
	reading := 0
	// Reads end by themselves when ctx is cancelled, and each must leave its result.
	patient, _ := workflow.NewDisconnectedContext(ctx)
	awaitReads := func(most int) { _ = workflow.Await(patient, func() bool { return reading <= most }) }
	for i, c := range calls {
		p := s.tools.plan(ctx, c.Name)
		plans[i] = p
		switch {
		case !p.LookedUp && earlier.hasInterruptedWrite(): // such a history has no activity here
			r := answer(toolbelt.StatusSkipped, p.Tool+" did not run, because the outcome of an earlier call is unknown.")
			results[i] = r.result(c)
		case p.IsAnswer:
			answers = append(answers, i)
		case p.ReadOnly && !p.ReadsInOrder:
			awaitReads(maxParallel - 1)
			reading++
			workflow.Go(ctx, func(ctx workflow.Context) {
				results[i] = s.call(ctx, p, c, earlier)
				earlier.note(p, results[i])
				reading--
			})
		default:
			awaitReads(0)
			results[i] = s.call(ctx, p, c, earlier)
			earlier.note(p, results[i])
		}
	}
	awaitReads(0)

	differsFromFirst := func(i int) bool {
		first := calls[answers[0]]
		return calls[i].Name != first.Name || calls[i].Args != first.Args
	}
	areSeveral := slices.ContainsFunc(answers, differsFromFirst)
	for _, i := range answers {
		c := calls[i]
		if areSeveral {
			c.Problem = adapt.SeveralAnswersProblem
		}
		results[i] = s.call(ctx, plans[i], c, earlier)
		earlier.note(plans[i], results[i])
	}
	return results
}

// unsettledCalls are the calls of a turn that have not succeeded: the first of each
// kind. They go with each later call, and the worker's registry decides what they hold back.
type unsettledCalls []unsettled

func (u *unsettledCalls) note(p plan, res toolbelt.Result) {
	if isJobTool(p.Tool) {
		res.Name = p.Tool // however the model spelled it
	}
	succeeded := !res.IsError() && res.Job == "" || res.Unshown
	if succeeded && res.Name != cancelJob { // the job may have had its effect
		return
	}
	isAlike := func(other unsettled) bool {
		return other.Status == res.Status && other.ReadOnly == p.ReadOnly && (other.Job == "") == (res.Job == "") &&
			isJobTool(other.Tool) == isJobTool(res.Name)
	}
	if !slices.ContainsFunc(*u, isAlike) {
		*u = append(*u, unsettled{Tool: fmt.Sprintf("%.200s", res.Name), ReadOnly: p.ReadOnly, Status: res.Status, Job: res.Job})
	}
}

const cancelJob = "cancel_job"

// isJobTool reports whether a tool answers for a job, which a turn's rules treat apart.
func isJobTool(name string) bool { return name == "wait_for_job" || name == cancelJob }

func (u *unsettledCalls) hasInterruptedWrite() bool {
	return slices.ContainsFunc(*u, func(call unsettled) bool { return call.Status == toolbelt.StatusInterrupted && !call.ReadOnly })
}

func (s *Session) call(ctx workflow.Context, p plan, c toolbelt.Call, after []unsettled) toolbelt.Result {
	info := workflow.GetInfo(ctx)
	r, err := s.settle(ctx, p, &request{
		ID: exact(c.ID), Name: exact(c.Name), Args: exact(c.Args), IdempotencyKey: exact(c.IdempotencyKey),
		Incomplete: c.Incomplete || c.Problem != "", Problem: exact(c.Problem), After: after,
		Caller: exact(caller(ctx)), Run: info.WorkflowExecution.ID + "/" + cmp.Or(info.FirstRunID, info.WorkflowExecution.RunID),
	})
	res := r.result(c)
	res.Err = cmp.Or(err, res.Err)
	return res
}

// maxBytesAtOnce bounds the arguments of the activities that run together. All that a
// workflow starts in one step goes in one message, and a server ends a workflow
// whose message passes 4 MiB. It is part of the order of a history, so it cannot change.
const maxBytesAtOnce = 2_000_000

// makeRoom waits until a request can be sent beside those that are running.
func (s *Session) makeRoom(ctx workflow.Context, p plan, req *request) (done func()) {
	if !p.LookedUp {
		return func() {}
	}
	encoded, _ := req.Args.MarshalJSON()
	size := len(encoded)
	_ = workflow.Await(ctx, func() bool { return s.bytesOut == 0 || s.bytesOut+size <= maxBytesAtOnce }) // callers see a cancellation
	s.bytesOut += size
	return func() { s.bytesOut -= size }
}

// settle takes a request through approval to its last reply. The error, if any, is that reply's cause.
func (s *Session) settle(ctx workflow.Context, p plan, req *request) (reply, error) {
	for pause := time.Second; ; p = s.tools.plan(ctx, string(req.Name)) {
		r, err := s.execute(ctx, p, req)
		wait := max(pause, r.RetryAfter)
		switch {
		case r.Question != nil:
			req.Approved, r, err = s.await(ctx, p, req, r.Question)
			if req.Approved == nil {
				return r, err
			}
		case req.Approved != nil && r.Status == toolbelt.StatusLimited && r.RetryAfter > 0 && workflow.Now(ctx).Add(wait).Before(req.Approved.Expires):
			_ = workflow.Sleep(ctx, wait) // an approval is not lost to a limit; execute sees a cancellation
			pause *= 2
		default:
			return r, err
		}
	}
}

// execute runs the activity of a call once there is room for it.
func (s *Session) execute(ctx workflow.Context, p plan, req *request) (reply, error) {
	if p.Exposes {
		return answer(toolbelt.StatusSkipped, p.Tool+" did not run: it is not set up for use here."), errSecrets
	}
	if p.LookedUp && len(req.After) > 0 {
		p.Activity = activityType(p.Name, afterActivity)
	}
	defer s.makeRoom(ctx, p, req)()
	return p.execute(ctx, req)
}

// execute runs the activity, and words Temporal's own failures for the model.
func (p plan) execute(ctx workflow.Context, req *request) (r reply, err error) {
	req.Registry = p.Registry
	req.ReadOnly = p.ReadOnly
	req.Retried = p.Attempts > 1
	switch {
	case ctx.Err() != nil:
		return cancelled(p.Tool, req), ctx.Err()
	case !fits(req, p.MaxPayloadBytes):
		return tooLarge(p.Tool), nil
	}
	err = workflow.ExecuteActivity(p.apply(ctx), p.Activity, req).Get(ctx, &r)
	if err == nil {
		return r, nil
	}
	// Look no deeper than the last attempt: an earlier one's error is its cause.
	switch last := errors.Unwrap(err).(type) { //nolint:errorlint // see above
	case *temporal.ApplicationError:
		if last.Type() == passingFailure && last.Details(&r) == nil {
			return r, nil
		}
		if last.Type() != notRegistered {
			break
		}
		// The worker is of another release.
		if p.Activity == activityType(p.Name, afterActivity) && (p.Attempts == 1 || p.ReadOnly) {
			return answer(toolbelt.StatusSkipped, p.Tool+" did not run, because an earlier call did not succeed."), err
		}
		if strings.HasPrefix(p.Activity, activityType(p.Name, toolActivity)) {
			p.Activity = activityType(p.Name, sharedActivity)
			return p.execute(ctx, req)
		}
	case *temporal.TimeoutError:
		if last.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START && p.Attempts == 1 {
			return answer(toolbelt.StatusSkipped, p.Tool+" did not run: no worker took the call in time."), err
		}
	}
	return interrupted(p.Tool, p.ReadOnly), err
}

func cancelled(tool string, req *request) reply {
	if req.IdempotencyKey != "" { // a workflow cannot read the key
		return answer(toolbelt.StatusSkipped, tool+" did not run now: the call was cancelled. It may be a repeat of one that ran, so check before you call it again.")
	}
	return answer(toolbelt.StatusSkipped, tool+" did not run: the call was cancelled.")
}

func tooLarge(tool string) reply {
	return answer(toolbelt.StatusInvalid, tool+" did not run: the arguments are too large; send less, or split the work over several calls.")
}

func interrupted(tool string, readOnly bool) reply {
	text := tool + " was interrupted before it reported back."
	if !readOnly {
		text += " The outcome is unknown: the action may have happened, so check before you try it again."
	}
	return answer(toolbelt.StatusInterrupted, text)
}
