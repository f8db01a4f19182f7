// Package fantasy gives a registry's tools to the agents of Charm's Fantasy.
//
// [New] takes the registry, and [Toolset.Agent] builds the agent. Every call then
// goes through the registry. One that needs approval stops the agent, and
// [Continue] takes the conversation up again. [Import] goes the other way, and adds
// one of Fantasy's tools to a registry.
package fantasy

import (
	"context"
	"fmt"
	"slices"

	"charm.land/fantasy"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A Toolset holds the tools of a registry.
type Toolset struct {
	reg       *toolbelt.Registry
	described map[string]description // the tools that it listed at first, by name
}

// A description is a spec in Fantasy's terms.
type description struct {
	spec toolbelt.Spec
	info fantasy.ToolInfo
}

// New returns the tools of reg. Each run of an agent has those that reg lists
// for the caller in its context.
func New(reg *toolbelt.Registry) (*Toolset, error) {
	specs, err := adapt.Specs(reg)
	if err != nil {
		return nil, err
	}
	s := &Toolset{reg: reg, described: map[string]description{}}
	for _, spec := range specs {
		info, err := s.infoOf(spec)
		if err != nil {
			return nil, err
		}
		s.described[spec.Name] = description{spec, info}
	}
	return s, nil
}

func (s *Toolset) infoOf(spec toolbelt.Spec) (fantasy.ToolInfo, error) {
	known, ok := s.described[spec.Name]
	if ok && known.spec.Description == spec.Description && slices.Equal(known.spec.InputSchema, spec.InputSchema) {
		return known.info, nil
	}
	info, err := describe(spec)
	if err != nil {
		return info, fmt.Errorf("tool %q: Fantasy cannot hold its schema: %w", spec.Name, err)
	}
	return info, nil
}

// Agent is [fantasy.NewAgent] with these tools, and any that opts add. It turns
// off Fantasy's own repair of JSON, which would complete a cut-off call and run it.
//
// When a call is parked, the agent stops. It returns its result so far, and an
// [*adapt.Paused] as the error; see [Continue].
func (s *Toolset) Agent(model fantasy.LanguageModel, opts ...fantasy.AgentOption) fantasy.Agent {
	return agent{s, s.Model(model), slices.Clone(opts)}
}

func noRepair(_ context.Context, o fantasy.ToolCallRepairOptions) (*fantasy.ToolCallContent, error) {
	return nil, o.ValidationError
}

type agent struct {
	set   *Toolset
	model fantasy.LanguageModel
	opts  []fantasy.AgentOption
}

// start returns a new run, and Fantasy's agent for it.
func (a agent) start(ctx context.Context) (*run, fantasy.Agent, error) {
	r := &run{reg: a.set.reg, tools: map[string]*tool{}}
	specs := r.reg.For(ctx).Specs()
	// Fantasy lets a parallel call overlap any other, so a read could miss the write before it or see the one after.
	parallel := !slices.ContainsFunc(specs, func(spec toolbelt.Spec) bool { return !spec.ReadOnly || spec.ReadsInOrder })
	var tools []fantasy.AgentTool
	for _, spec := range specs {
		info, err := a.set.infoOf(spec)
		if err != nil {
			return nil, nil, err
		}
		// Fantasy would refuse a call that lacks a required key before it could
		// be repaired, so only the model is told of them; see withRequired.
		t := &tool{run: r, spec: spec, info: info, required: info.Required}
		t.info.Required = []string{}
		t.info.Parallel = parallel
		r.tools[info.Name] = t
		tools = append(tools, t)
	}
	own := []fantasy.AgentOption{fantasy.WithTools(tools...), fantasy.WithRepairToolCall(noRepair)}
	return r, fantasy.NewAgent(a.model, append(own, a.opts...)...), nil
}

func (a agent) Generate(ctx context.Context, call fantasy.AgentCall) (*fantasy.AgentResult, error) {
	r, inner, err := a.start(ctx)
	if err != nil {
		return nil, err
	}
	call.ModelProvider = a.wrapProvider(call.ModelProvider)
	return r.finish(inner.Generate(withRun(ctx, r), call))
}

// Stream sets the hook on the call, because here Fantasy ignores the agent's.
func (a agent) Stream(ctx context.Context, call fantasy.AgentStreamCall) (*fantasy.AgentResult, error) {
	r, inner, err := a.start(ctx)
	if err != nil {
		return nil, err
	}
	if call.RepairToolCall == nil {
		call.RepairToolCall = noRepair
	}
	call.ModelProvider = a.wrapProvider(call.ModelProvider)
	return r.finish(inner.Stream(withRun(ctx, r), call))
}

func (a agent) wrapProvider(provide func() fantasy.LanguageModel) func() fantasy.LanguageModel {
	if provide == nil {
		return nil
	}
	return func() fantasy.LanguageModel { return a.set.Model(provide()) }
}
