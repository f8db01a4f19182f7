package adapt

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/toolbelt/toolbelt"
)

// A LangChainTool is a tools.Tool of github.com/tmc/langchaingo.
type LangChainTool struct {
	tool

	hasNamesake bool // langchaingo takes another tool's name for this one's

	// isPlannedWith is set for the whole list once an agent has read it for a request to its model.
	// Such an agent can make several calls in a reply. The others have their tools in their prompt.
	isPlannedWith *atomic.Bool
}

// LangChain returns the tools of reg for langchaingo's agents that make one call in a
// reply, such as the one-shot and conversational ones. Those ignore the case of a
// name, so tools whose names differ only in case refuse every call.
func LangChain(reg *toolbelt.Registry) []LangChainTool {
	specs := reg.Specs()
	named := map[string]int{}
	for _, spec := range specs {
		named[strings.ToUpper(spec.PortableName())]++
	}
	var tools []LangChainTool
	isPlannedWith := new(atomic.Bool)
	for _, spec := range specs {
		hasNamesake := named[strings.ToUpper(spec.PortableName())] > 1
		tools = append(tools, LangChainTool{tool{reg, spec}, hasNamesake, isPlannedWith})
	}
	return tools
}

// Name returns the tool's portable name.
func (t LangChainTool) Name() string {
	if !t.isPlannedWith.Load() && isPlanning() {
		t.isPlannedWith.Store(true)
	}
	return t.spec.PortableName()
}

// isPlanning reports whether an agent on this goroutine is building a request. The Plan
// of an agent further out does not count, nor does a tool that is run from there.
func isPlanning() bool {
	for function := range callers {
		switch {
		case strings.HasSuffix(function, ".Plan"):
			return true
		case strings.Contains(function, "agents.(*Executor)."):
			return false
		}
	}
	return false
}

// Description includes the input schema, of which langchaingo's agents would
// otherwise tell the model nothing.
func (t LangChainTool) Description() string {
	return t.spec.Description + "\nThe input is one JSON object that meets this schema: " + string(t.spec.InputSchema)
}

// Call answers one call. It returns an error only for a write in an agent that can make
// several calls in a reply, since it cannot see whether an earlier one has failed.
func (t LangChainTool) Call(ctx context.Context, input string) (string, error) {
	if !t.spec.ReadOnly && t.isPlannedWith.Load() {
		return "", fmt.Errorf("tool %q did not run: its agent can make several calls in a reply, and langchaingo's executor hides "+
			"whether an earlier one failed; use NewExecutor of github.com/toolbelt/toolbelt/contrib/langchaingo", t.spec.Name)
	}
	call := t.callWith(ctx, input)
	if t.hasNamesake {
		call.Problem = "this agent cannot tell apart tools whose names differ only in case; the host must rename one, so tell the user"
	}
	return Text(t.reg.Call(ctx, call)), nil
}
