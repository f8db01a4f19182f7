// Package langchaingo gives a registry's tools to the agents of langchaingo.
//
// langchaingo's own executor shows a tool one call at a time. The one from
// [NewExecutor] sees the model's whole reply, so its calls follow the rules of
// a turn: after a write that did not succeed, or a call to an unknown tool,
// later writes do not run.
package langchaingo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// NewExecutor is [agents.NewExecutor] for the agent that newAgent builds from the
// tools that reg lists now. newAgent may wrap those and add its own. They work
// only in this executor.
//
// A failed call is answered in text, because an error would end the run. A final
// result, such as that of a [toolbelt.Answer], ends the run and is its output.
func NewExecutor(reg *toolbelt.Registry, newAgent func([]tools.Tool) agents.Agent, opts ...agents.Option) (chains.Chain, error) {
	specs, err := adapt.FixedSpecs(reg)
	if err != nil {
		return nil, err
	}
	e := &executor{reg: reg, specs: map[string]*toolbelt.Spec{}}
	descriptions := map[string]string{} // with the schemas, which the agents would not show
	for _, t := range adapt.LangChain(reg) {
		descriptions[t.Name()] = t.Description()
	}
	var list []tools.Tool
	for _, spec := range specs {
		key := keyOf(spec.PortableName())
		if other := e.specs[key]; other != nil {
			return nil, fmt.Errorf("langchaingo ignores the case of a name, so it cannot tell tool %q from %q; rename one", spec.Name, other.Name)
		}
		e.specs[key] = &spec
		list = append(list, tool{e, &spec, descriptions[spec.PortableName()]})
	}
	e.Executor = agents.NewExecutor(newAgent(list), opts...)
	return e, nil
}

// keyOf returns what langchaingo looks a tool up by.
func keyOf(name string) string { return strings.ToUpper(name) }

type executor struct {
	*agents.Executor
	reg   *toolbelt.Registry
	specs map[string]*toolbelt.Spec // by [keyOf] their portable names
}

type runKey struct{ executor *executor }

// Call makes one run. It uses a copy of langchaingo's executor, since runs may overlap.
func (e *executor) Call(ctx context.Context, inputs map[string]any, opts ...chains.ChainCallOption) (map[string]any, error) {
	r := newRun(e)
	own := *e.Executor
	own.Agent = r
	own.CallbacksHandler = r
	outputs, err := own.Call(context.WithValue(ctx, runKey{e}, r), inputs, opts...)
	if final := r.finalText(); final != nil && errors.Is(err, agents.ErrNotFinished) { // it came in the last reply that is allowed
		outputs[r.outputKey()] = *final
		return outputs, nil
	}
	return outputs, err
}

type tool struct {
	executor    *executor
	spec        *toolbelt.Spec
	description string
}

func (t tool) Name() string { return t.spec.PortableName() }

func (t tool) Description() string { return t.description }

func (t tool) Call(ctx context.Context, input string) (string, error) {
	r, ok := ctx.Value(runKey{t.executor}).(*run)
	if !ok {
		return "", fmt.Errorf("tool %q works only in the executor that NewExecutor made it for", t.spec.Name)
	}
	return adapt.Text(r.answer(ctx, t.spec, input)), nil
}
