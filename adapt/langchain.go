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

	users *langChainUsers // of the whole list
}

// langChainUsers says which of langchaingo's agents have a list of tools. They
// do not tell, so it is read from the call stack as they read the tools.
type langChainUsers struct {
	makesOneCall      atomic.Bool // the one-shot or the conversational agent
	makesSeveralCalls atomic.Bool // the functions agent
}

// mayHideFailures reports whether the call being made may follow another of its reply, unseen.
func (u *langChainUsers) mayHideFailures() bool {
	return u.makesSeveralCalls.Load() || !u.makesOneCall.Load() && isCalledBy("agents.(*Executor).doAction")
}

// isCalledBy reports whether this function of langchaingo's is on the call stack.
func isCalledBy(name string) bool {
	for function := range callers {
		if function == "github.com/tmc/langchaingo/"+name {
			return true
		}
	}
	return false
}

// LangChain returns the tools of reg for langchaingo's one-shot and conversational
// agents, which make one call in a reply. Those ignore the case of a
// name, so tools whose names differ only in case refuse every call.
func LangChain(reg *toolbelt.Registry) []LangChainTool {
	specs := reg.Specs()
	named := map[string]int{}
	for _, spec := range specs {
		named[strings.ToUpper(spec.PortableName())]++
	}
	var tools []LangChainTool
	users := new(langChainUsers)
	for _, spec := range specs {
		hasNamesake := named[strings.ToUpper(spec.PortableName())] > 1
		tools = append(tools, LangChainTool{tool{reg, spec}, hasNamesake, users})
	}
	return tools
}

// Name returns the tool's portable name.
func (t LangChainTool) Name() string {
	if !t.users.makesSeveralCalls.Load() && isCalledBy("agents.(*OpenAIFunctionsAgent).functions") {
		t.users.makesSeveralCalls.Store(true)
	}
	return t.spec.PortableName()
}

// Description includes the input schema, of which langchaingo's agents would
// otherwise tell the model nothing.
func (t LangChainTool) Description() string {
	if !t.users.makesOneCall.Load() && isCalledBy("agents.toolDescriptions") {
		t.users.makesOneCall.Store(true)
	}
	return t.spec.Description + "\nThe input is one JSON object that meets this schema: " + string(t.spec.InputSchema)
}

// Call answers one call. It returns an error only for a write in another kind
// of agent, where it cannot see whether an earlier call of the reply has failed.
func (t LangChainTool) Call(ctx context.Context, input string) (string, error) {
	if !t.spec.ReadOnly && t.users.mayHideFailures() {
		return "", fmt.Errorf("tool %q did not run: its agent may make several calls in a reply, and langchaingo's executor hides "+
			"whether an earlier one failed; use NewExecutor of github.com/toolbelt/toolbelt/contrib/langchaingo", t.spec.Name)
	}
	call := t.callWith(ctx, input)
	if t.hasNamesake {
		call.Problem = "this agent cannot tell apart tools whose names differ only in case; the host must rename one, so tell the user"
	}
	return Text(t.reg.Call(ctx, call)), nil
}
