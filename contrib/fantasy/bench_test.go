package fantasy_test

import (
	"context"
	"encoding/json"
	"testing"

	"charm.land/fantasy"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	tbfantasy "github.com/toolbelt/toolbelt/contrib/fantasy"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

func fantasyTool[In any](name string) fantasy.AgentTool {
	return fantasy.NewAgentTool(name, "Fantasy's own.", func(ctx context.Context, in In, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		reply, _ := workload.Handle(ctx, in)
		text, err := json.Marshal(reply)
		return fantasy.NewTextResponse(string(text)), err
	})
}

func BenchmarkRun(b *testing.B) {
	adaptertest.BesidePeer(b, func(b *testing.B, reg *toolbelt.Registry, turn adaptertest.Turn) (adapter, peer func() string) {
		m := &scripted{name: turn.Tool, args: turn.Args}
		runOf := func(agent fantasy.Agent) func() string {
			return func() string {
				m.requests = nil
				result, err := agent.Generate(b.Context(), fantasy.AgentCall{Prompt: "Go."})
				require.NoError(b, err)
				return result.Response.Content.Text()
			}
		}
		set, err := tbfantasy.New(reg)
		require.NoError(b, err)
		theirs := fantasy.WithTools(fantasyTool[workload.Small]("search"), fantasyTool[workload.Large]("import"))
		return runOf(set.Agent(m)), runOf(fantasy.NewAgent(m, theirs))
	})
}
