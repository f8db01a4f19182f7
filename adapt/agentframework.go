package adapt

import (
	"context"
	"slices"

	"github.com/toolbelt/toolbelt"
)

// An AgentFrameworkTool is a tool.FuncTool of github.com/microsoft/agent-framework-go.
type AgentFrameworkTool struct {
	tool

	replies *replies // of the whole list
}

// AgentFramework returns the tools of reg for Microsoft's agent framework. After
// a write that did not succeed, later writes of the reply do not run.
func AgentFramework(reg *toolbelt.Registry) []AgentFrameworkTool {
	var tools []AgentFrameworkTool
	shared := new(replies)
	for _, spec := range reg.Specs() {
		tools = append(tools, AgentFrameworkTool{tool{reg, spec}, shared})
	}
	return tools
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
	return Text(t.replies.turnOfCaller().Call(ctx, t.reg, t.callWith(ctx, args))), nil
}
