package fantasy

import (
	"context"
	"errors"
	"slices"
	"sync"

	"charm.land/fantasy"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A run is one Generate or Stream of an agent.
type run struct {
	reg   *toolbelt.Registry
	tools map[string]*tool // by portable name

	mu     sync.Mutex
	reply  *reply  // the model's latest
	steps  []*step // its calls
	turn   *toolbelt.Turn
	paused bool
	err    error // a mistake of the host's, which ends the run
}

// A step is one call of a reply.
type step struct {
	call    toolbelt.Call // as the model wrote it
	tool    *tool         // nil if there is no such tool
	claimed bool
	result  *toolbelt.Result
}

type runKey struct{}

func withRun(ctx context.Context, r *run) context.Context { return context.WithValue(ctx, runKey{}, r) }

// runOf returns nil outside a run of one of this package's agents.
func runOf(ctx context.Context) *run {
	r, _ := ctx.Value(runKey{}).(*run)
	return r
}

func (r *run) startTurn(latest *reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reply = latest
	r.steps = nil
	r.turn = new(toolbelt.Turn)
}

func (r *run) add(s *step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps = append(r.steps, s)
}

var errUnseenCall = errors.New("a call came from a model that the toolset does not wrap, so it is not known whether it was cut off; " +
	"pass a model that PrepareStep swaps in through Toolset.Model")

// claim returns the step of a call that Fantasy has started, or nil if the wrapped model did not make it.
func (r *run) claim(t *tool, id string) *step {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.steps, func(s *step) bool { return !s.claimed && s.call.ID == id && s.tool == t })
	if i < 0 { // the host's repair function may have given an unknown tool this one's name
		i = slices.IndexFunc(r.steps, func(s *step) bool { return !s.claimed && s.call.ID == id })
	}
	if i < 0 {
		r.err = errUnseenCall
		return nil
	}
	for _, earlier := range r.steps[:i] {
		if earlier.tool == nil && !earlier.claimed {
			earlier.claimed = true
			r.turn.Add(toolbelt.Spec{}, *earlier.result)
		}
	}
	r.steps[i].claimed = true
	return r.steps[i]
}

// answer makes a call. stop says that the agent must not go on to another step.
func (r *run) answer(ctx context.Context, t *tool, c fantasy.ToolCall) (res toolbelt.Result, stop bool) {
	s := r.claim(t, c.ID)
	if s == nil {
		return r.reg.Call(ctx, toolbelt.Call{ID: c.ID, Name: c.Name, Problem: "the call may have been cut off"}), true
	}
	call := s.call
	if s.tool == nil && !r.reply.offers(t.info.Name) { // Fantasy also starts a tool that ActiveTools leaves out
		r.turn.Add(t.spec, *s.result)
		return *s.result, false
	}
	if s.tool == nil {
		call = toolbelt.Call{ID: c.ID, Name: c.Name, Args: c.Input, Incomplete: call.Incomplete}
	}
	call.IdempotencyKey = adapt.Key(ctx, t.spec, call)
	res = r.turn.Call(withRun(ctx, nil), r.reg, call) // a model that the tool uses is no part of this run

	r.mu.Lock()
	defer r.mu.Unlock()
	s.call, s.tool, s.result = call, t, &res
	r.paused = r.paused || adapt.Pauses(ctx, res)
	return res, r.paused || res.Final && !t.spec.ReadOnly || r.isAnswered()
}

// isAnswered reports whether the turn is over, with a final result. That of a
// read-only tool, such as a [toolbelt.Answer], stands only if every call has
// succeeded, since the model gave it before it knew.
func (r *run) isAnswered() bool {
	final := false
	for _, s := range r.steps {
		if s.result == nil || s.result.IsError() || s.result.Job != "" {
			return false
		}
		final = final || s.result.Final
	}
	return final
}

// finish adds to what Fantasy's agent returned why it was stopped.
func (r *run) finish(result *fantasy.AgentResult, err error) (*fantasy.AgentResult, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.paused:
		paused := new(adapt.Paused)
		for _, s := range r.steps {
			if s.tool != nil && s.result != nil {
				paused.Calls = append(paused.Calls, s.call)
				paused.Results = append(paused.Results, *s.result)
			}
		}
		return result, errors.Join(err, paused)
	case err != nil:
		return result, err
	}
	return result, r.err
}
