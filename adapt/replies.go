package adapt

import (
	"context"
	"sync"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/policy"
)

// replies holds a write back if an earlier one of the model's reply did not succeed.
//
// These frameworks do not say which reply a call is in. But an agent that can make
// several calls in a reply reads the tools' descriptions for each request to the model.
// So a reply's calls are those that come between two such readings.
type replies struct {
	mu sync.Mutex

	// areKnown is set by a reading. Without one, the calls are not from a model's reply.
	areKnown bool
	failures map[agentRun]*failure
}

// An agentRun tells apart the agents that share one list of tools, as far as the host has named them.
type agentRun struct{ caller, id string }

// A failure is a write that did not succeed, in a reply that has not ended.
type failure struct {
	result   toolbelt.Result
	lastHeld toolbelt.Call
	running  int // the calls behind it that have not returned
}

// begin notes that the model is about to be asked.
func (r *replies) begin() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.areKnown = true
	for run, f := range r.failures {
		if f.running == 0 { // or else it is another agent that asks
			delete(r.failures, run)
		}
	}
}

// call is [toolbelt.Registry.Call] for the next call of a reply.
func (r *replies) call(ctx context.Context, reg *toolbelt.Registry, spec toolbelt.Spec, c toolbelt.Call) toolbelt.Result {
	run := agentRun{toolbelt.Caller(ctx), policy.RunOf(ctx)}
	earlier := r.enter(run, spec, c)
	if earlier == nil {
		res := reg.Call(ctx, c)
		r.note(run, spec, res)
		return res
	}
	defer r.leave(earlier)
	var turn toolbelt.Turn
	turn.Add(toolbelt.Spec{}, earlier.result)
	return turn.Call(ctx, reg, c)
}

// enter returns the failure that c comes behind, or nil.
func (r *replies) enter(run agentRun, spec toolbelt.Spec, c toolbelt.Call) *failure {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := r.failures[run]
	if f == nil {
		return nil
	}
	// The model has made a held call again, as it was told to, and yet no reading came
	// first. So this agent describes its tools once, and such a one makes one call in a reply.
	if isRepeat(f.lastHeld, c) {
		r.areKnown = false
		delete(r.failures, run)
		return nil
	}
	if !spec.ReadOnly {
		f.lastHeld = c
	}
	f.running++
	return f
}

func (r *replies) leave(f *failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.running--
}

// note keeps a result that holds later writes back.
func (r *replies) note(run agentRun, spec toolbelt.Spec, res toolbelt.Result) {
	hasFailed := !spec.ReadOnly && res.IsError() && !res.Unshown
	if !hasFailed && res.Parked == nil && res.Job == "" {
		return
	}
	// Whatever its cause, it counts as a plain failure, after which the model is told to call again.
	f := &failure{result: toolbelt.Result{Name: res.Name, Status: toolbelt.StatusFailed}}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.areKnown {
		r.failures[run] = f
	}
}

func isRepeat(first, second toolbelt.Call) bool {
	return first.Name == second.Name && canonical(first.Args) == canonical(second.Args)
}

func canonical(args string) string {
	value, err := jsonx.Parse(args, jsonx.MaxDepth)
	if err != nil {
		return args
	}
	return value.Canonical()
}
