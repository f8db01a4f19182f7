// Package adapt fits a registry's tools to the frameworks whose interfaces can
// be met without importing them: langchaingo and Microsoft's agent framework.
//
// [LangChain] and [AgentFramework] take the tools that the registry lists now. A
// failed call is returned as text, since an error would end the run or hide the reason.
// For langchaingo's agents that make several calls in a reply, use contrib/langchaingo.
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
	reg  *toolbelt.Registry
	spec toolbelt.Spec
}

// callWith returns the tool's call with these arguments.
func (t tool) callWith(ctx context.Context, args string) toolbelt.Call {
	call := toolbelt.Call{Name: t.spec.Name, Args: args}
	switch {
	case t.spec.Deferred != nil: // the model would be told of tools that the framework never gets
		call.Problem = "this agent cannot load tools on demand"
	case strings.TrimSpace(args) == "": // neither framework says why the reply ended
		call.Problem = EmptyProblem(t.spec)
	default:
		call.Problem = RoundedProblem(args)
	}
	call.IdempotencyKey = Key(ctx, t.spec, call)
	return call
}
