package adapt_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// autocall stands in for the loop of Microsoft's framework, and has the names of that one's methods.
type autocall struct {
	tools    []adapt.AgentFrameworkTool
	isTraced bool
	between  func() // runs after each call, as another tool would
}

// Run makes the calls of each reply, and returns their results.
func (a *autocall) Run(ctx context.Context, replies ...adaptertest.Reply) (results []string) {
	for _, reply := range replies {
		for _, tool := range a.tools {
			tool.Name()
			tool.Description()
		}
		results = append(results, a.processFunctionCalls(ctx, reply.Calls)...)
	}
	return results
}

func (a *autocall) processFunctionCalls(ctx context.Context, calls []toolbelt.Call) (results []string) {
	for _, c := range calls {
		i := slices.IndexFunc(a.tools, func(tool adapt.AgentFrameworkTool) bool { return tool.Name() == c.Name })
		if a.isTraced {
			a.tools[i].Description()
		}
		result, _ := a.tools[i].Call(ctx, c.Args)
		results = append(results, result.(string))
		if a.between != nil {
			a.between()
		}
	}
	return results
}

func TestAgentFrameworkKeepsTheRulesOfATurn(t *testing.T) {
	for _, isTraced := range []bool{false, true} {
		t.Run(fmt.Sprint("traced=", isTraced), func(t *testing.T) {
			adaptertest.RunTurnsOfKnownTools(t, func(ctx context.Context, _ *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply) []string {
				agent := &autocall{tools: adapt.AgentFramework(reg), isTraced: isTraced}
				return agent.Run(ctx, reply)
			})
		})
	}
}

func TestTheNextReplyIsNotHeld(t *testing.T) {
	shop := adaptertest.NewShop(t)
	agent := &autocall{tools: adapt.AgentFramework(shop.Registry)}
	agent.Run(t.Context(), adaptertest.Calls("decline", "ship"), adaptertest.Calls("read", "ship"))
	assert.Equal(t, "decline read ship", shop.Ran())
}

func TestAgentsThatShareTheirToolsAreHeldApart(t *testing.T) {
	for name, run := range map[string]func(agent func()){
		"as a tool": func(agent func()) { agent() },
		"on another goroutine": func(agent func()) {
			var other sync.WaitGroup
			other.Go(agent)
			other.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			shop := adaptertest.NewShop(t)
			tools := adapt.AgentFramework(shop.Registry)
			other := sync.OnceFunc(func() {
				agent := &autocall{tools: tools}
				assert.Equal(t, []string{"ship is done"}, agent.Run(t.Context(), adaptertest.Calls("ship")))
			})
			agent := &autocall{tools: tools, between: func() { run(other) }}
			results := agent.Run(t.Context(), adaptertest.Calls("decline", "ship"))
			assert.Contains(t, results[1], "did not run")
			assert.Equal(t, "decline ship", shop.Ran())
		})
	}
}

func TestCallsFromOutsideALoopAreNotHeld(t *testing.T) {
	shop := adaptertest.NewShop(t)
	agent := &autocall{tools: adapt.AgentFramework(shop.Registry)}
	agent.Run(t.Context(), adaptertest.Calls("decline"))

	byName := map[string]adapt.AgentFrameworkTool{}
	for _, tool := range agent.tools {
		byName[tool.Name()] = tool
		tool.Description()
	}
	for _, name := range []string{"decline", "ship"} {
		_, err := byName[name].Call(t.Context(), "{}")
		assert.NoError(t, err)
	}
	assert.Equal(t, "decline decline ship", shop.Ran())
}
