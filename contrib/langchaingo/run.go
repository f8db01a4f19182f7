package langchaingo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/schema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A run is one Call of an executor. As the agent, it sees each reply. As the
// handler of callbacks, it learns of each call as that starts, whatever its tool.
type run struct {
	agents.Agent
	callbacks.Handler

	executor *executor
	hasTool  map[string]bool // by [keyOf] the names of the agent's tools

	mu      sync.Mutex // a wrapper of the host's may call a tool on another goroutine
	turn    *toolbelt.Turn
	waiting []*step // the reply's calls that have not started
	current *step
	final   *string // the text of a result that ends the run
}

// A step is one call of a reply.
type step struct {
	call    toolbelt.Call  // as the model wrote it
	spec    *toolbelt.Spec // nil if its tool is not the registry's
	isKnown bool           // the agent has its tool
	arrived bool           // at the registry
}

func (s *step) isAnswer() bool { return s.spec != nil && s.spec.IsAnswer }

func newRun(e *executor) *run {
	r := &run{Agent: e.Agent, Handler: e.CallbacksHandler, executor: e, hasTool: map[string]bool{}, turn: new(toolbelt.Turn)}
	if r.Handler == nil {
		r.Handler = callbacks.SimpleHandler{}
	}
	for _, t := range e.Agent.GetTools() {
		r.hasTool[keyOf(t.Name())] = true
	}
	return r
}

func (r *run) outputKey() string {
	if keys := r.GetOutputKeys(); len(keys) > 0 {
		return keys[0]
	}
	return "output"
}

// Plan asks the agent for its next reply, unless a final result has ended the run.
func (r *run) Plan(ctx context.Context, done []schema.AgentStep, inputs map[string]string, opts ...chains.ChainCallOption) ([]schema.AgentAction, *schema.AgentFinish, error) {
	if final := r.finalText(); final != nil {
		return nil, &schema.AgentFinish{ReturnValues: map[string]any{r.outputKey(): *final}}, nil
	}
	actions, finish, err := r.Agent.Plan(ctx, done, inputs, opts...)
	actions = slices.Clone(actions)
	steps := make([]*step, len(actions))
	for i := range actions {
		steps[i] = r.stepOf(ctx, &actions[i])
	}
	refuseEarlyAnswers(steps)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = new(toolbelt.Turn)
	r.waiting = steps
	r.current = nil
	return actions, finish, err
}

func (r *run) finalText() *string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.final
}

// stepOf returns the step of an action. If the registry can repair the name of its tool, the action gets the exact one.
func (r *run) stepOf(ctx context.Context, action *schema.AgentAction) *step {
	s := &step{call: toolbelt.Call{ID: action.ToolID, Name: action.Tool, Args: action.ToolInput}}
	if r.hasTool[keyOf(action.Tool)] {
		s.isKnown = true
		s.spec = r.executor.specs[keyOf(action.Tool)]
		if s.spec != nil {
			s.call.Name = s.spec.Name
		}
		return s
	}
	meant, isRepaired := r.executor.reg.Lookup(ctx, action.Tool)
	if isRepaired && r.hasTool[keyOf(meant.PortableName())] {
		action.Tool = meant.PortableName()
		s.isKnown = true
		s.spec = r.executor.specs[keyOf(action.Tool)]
	}
	return s
}

// refuseEarlyAnswers lets a final answer stand only after all other calls, and only if no other differs from it.
func refuseEarlyAnswers(steps []*step) {
	var last *step
	areSeveral := false
	followsAll := true
	for _, s := range slices.Backward(steps) {
		switch {
		case !s.isAnswer():
			followsAll = false
		case !followsAll:
			s.call.Problem = adapt.EarlyAnswerProblem
		default:
			last = cmp.Or(last, s)
			areSeveral = areSeveral || s.spec != last.spec || s.call.Args != last.call.Args
		}
	}
	for _, s := range steps {
		if areSeveral && s.isAnswer() {
			s.call.Problem = adapt.SeveralAnswersProblem
		}
	}
}

// HandleAgentAction starts the reply's next call.
func (r *run) HandleAgentAction(ctx context.Context, action schema.AgentAction) {
	r.Handler.HandleAgentAction(ctx, action)
	s, turn := r.advance()
	if !s.isKnown { // langchaingo tells the model; this is for the observers and the later calls
		s.call.Problem = "this agent does not have the tool"
		turn.Call(ctx, r.executor.reg, s.call)
	}
}

func (r *run) advance() (*step, *toolbelt.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.current; last != nil && last.spec != nil && !last.arrived { // the host has answered in the registry's place
		r.turn.Add(*last.spec, toolbelt.Result{Name: last.spec.Name, Status: toolbelt.StatusSkipped})
	}
	r.current = r.waiting[0]
	r.waiting = r.waiting[1:]
	return r.current, r.turn
}

// answer makes a call that has come to one of the registry's tools.
func (r *run) answer(ctx context.Context, spec *toolbelt.Spec, args string) toolbelt.Result {
	call, turn := r.arrive(spec, args)
	call.Problem = cmp.Or(call.Problem, adapt.RoundedProblem(args))
	call.IdempotencyKey = adapt.Key(ctx, *spec, call)
	res := turn.Call(ctx, r.executor.reg, call)
	if res.Final {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.final = cmp.Or(r.final, &res.Text)
	}
	return res
}

// arrive returns the current call with args, or a new one if a tool of the host's is using this one.
func (r *run) arrive(spec *toolbelt.Spec, args string) (toolbelt.Call, *toolbelt.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil || r.current.spec != spec {
		return toolbelt.Call{Name: spec.Name, Args: args}, r.turn
	}
	r.current.arrived = true
	call := r.current.call
	call.Args = args
	mayBeCutOff := len(r.waiting) == 0 && strings.TrimSpace(args) == "" // an agent does not say why a reply ended
	if mayBeCutOff {
		call.Problem = cmp.Or(call.Problem, adapt.EmptyProblem(*spec))
	}
	return call, r.turn
}
