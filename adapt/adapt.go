// Package adapt fits a registry's tools to the frameworks whose interfaces can
// be met without importing them: langchaingo and Microsoft's agent framework.
//
// [LangChain] and [AgentFramework] take the tools that the registry lists now. A
// failed call is returned as text, since an error would end the run or hide the reason.
// After a write that did not succeed, later writes of the reply do not run.
//
// Three names serve every adapter, those in contrib too. [WithKeys] keeps a run that
// is started again from repeating a write. [Paused] is how a loop stops for approval,
// and [WithoutPause] lets it go on instead.
//
// The other functions are for writing an adapter.
package adapt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// Text returns a result for a framework that carries nothing but text. It marks
// a failure with "Error: ", and names the media that the model will not get.
func Text(res toolbelt.Result) string {
	text := res.Text
	if res.IsError() && !strings.HasPrefix(text, "Error") {
		text = "Error: " + text
	}
	if len(res.Media) > 0 {
		text += fmt.Sprintf("\n[Not shown: %d of the result's images and files, which cannot be sent here.]", len(res.Media))
	}
	return text
}

// A tool is what both frameworks' tools have in common.
type tool struct {
	reg     *toolbelt.Registry
	spec    toolbelt.Spec
	replies *replies // of the whole list

	hasNamesake bool // the framework takes another tool's name for this one's
}

// wrapAll returns the tools that reg lists now, each as one framework's type.
func wrapAll[T ~struct{ tool }](reg *toolbelt.Registry, steps stepOf) []T {
	var tools []T
	shared := &replies{stepOf: steps}
	for _, spec := range reg.Specs() {
		tools = append(tools, T{tool{reg: reg, spec: spec, replies: shared}})
	}
	return tools
}

func (t tool) call(ctx context.Context, args string) string {
	call := toolbelt.Call{Name: t.spec.Name, Args: args}
	switch {
	case t.spec.Deferred != nil: // the model would be told of tools that the framework never gets
		call.Problem = "this agent cannot load tools on demand"
	case t.hasNamesake:
		call.Problem = "this agent cannot tell apart tools whose names differ only in case; the host must rename one, so tell the user"
	case strings.TrimSpace(args) == "": // neither framework says why the reply ended
		call.Problem = EmptyProblem(t.spec)
	default:
		call.Problem = RoundedProblem(args)
	}
	call.IdempotencyKey = Key(ctx, t.spec, call)
	return Text(t.replies.call(ctx, t.reg, call))
}

// A LangChainTool is a tools.Tool of github.com/tmc/langchaingo.
type LangChainTool struct{ tool }

// LangChain returns the tools of reg for langchaingo's agents. Those ignore the case
// of a name, so tools whose names differ only in case refuse every call.
func LangChain(reg *toolbelt.Registry) []LangChainTool {
	tools := wrapAll[LangChainTool](reg, langChainStep)
	named := map[string]int{}
	for _, t := range tools {
		named[strings.ToUpper(t.spec.PortableName())]++
	}
	for i, t := range tools {
		tools[i].hasNamesake = named[strings.ToUpper(t.spec.PortableName())] > 1
	}
	return tools
}

// Name returns the tool's portable name.
func (t LangChainTool) Name() string {
	t.replies.noteReading()
	return t.spec.PortableName()
}

// Description includes the input schema, of which langchaingo's agents would
// otherwise tell the model nothing.
func (t LangChainTool) Description() string {
	t.replies.noteReading()
	return t.spec.Description + "\nThe input is one JSON object that meets this schema: " + string(t.spec.InputSchema)
}

// Call answers one call. The error is always nil.
func (t LangChainTool) Call(ctx context.Context, input string) (string, error) {
	return t.call(ctx, input), nil
}

// An AgentFrameworkTool is a tool.FuncTool of github.com/microsoft/agent-framework-go.
type AgentFrameworkTool struct{ tool }

// AgentFramework returns the tools of reg for Microsoft's agent framework.
func AgentFramework(reg *toolbelt.Registry) []AgentFrameworkTool {
	return wrapAll[AgentFrameworkTool](reg, agentFrameworkStep)
}

// Name returns the tool's portable name.
func (t AgentFrameworkTool) Name() string {
	t.replies.noteReading()
	return t.spec.PortableName()
}

// Description returns the tool's description.
func (t AgentFrameworkTool) Description() string {
	t.replies.noteReading()
	return t.spec.Description
}

// Schema returns the input schema, as a [encoding/json.RawMessage] that the caller may change.
func (t AgentFrameworkTool) Schema() any { return slices.Clone(t.spec.InputSchema) }

// ReturnSchema returns nil, since Call returns text, which may be a refusal.
func (t AgentFrameworkTool) ReturnSchema() any { return nil }

// Call answers one call with a string. The error is always nil.
func (t AgentFrameworkTool) Call(ctx context.Context, args string) (any, error) {
	return t.call(ctx, args), nil
}
