package eino_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/eino"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

func BenchmarkOverhead(b *testing.B) {
	adaptertest.Overhead(b, func(b *testing.B, reg *toolbelt.Registry, _, args string) func() string {
		config, err := eino.Config(reg)
		require.NoError(b, err)
		invokable := config.Tools[0].(tool.InvokableTool)
		return func() string {
			text, _ := invokable.InvokableRun(b.Context(), args)
			return text
		}
	})
}

// turnModel makes the calls of a turn, and then repeats the last result.
type turnModel struct {
	model.ToolCallingChatModel
	turn adaptertest.Turn
}

func (m turnModel) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) { return m, nil }

func (m turnModel) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	if last := input[len(input)-1]; last.Role == schema.Tool {
		return schema.AssistantMessage(last.Content, nil), nil
	}
	var calls []schema.ToolCall
	for i, args := range m.turn.Args {
		calls = append(calls, schema.ToolCall{ID: fmt.Sprint("call_", i), Function: schema.FunctionCall{Name: m.turn.Tool, Arguments: args}})
	}
	return schema.AssistantMessage("", calls), nil
}

func BenchmarkRun(b *testing.B) {
	adaptertest.BesidePeer(b, func(b *testing.B, reg *toolbelt.Registry, turn adaptertest.Turn) (adapter, peer func() string) {
		runOf := func(config compose.ToolsNodeConfig) func() string {
			agent, err := react.NewAgent(b.Context(), &react.AgentConfig{ToolCallingModel: turnModel{turn: turn}, ToolsConfig: config})
			require.NoError(b, err)
			return func() string {
				last, err := agent.Generate(b.Context(), []*schema.Message{schema.UserMessage("Go.")})
				require.NoError(b, err)
				return last.Content
			}
		}
		ours, err := eino.Config(reg)
		require.NoError(b, err)
		small, err := utils.InferTool("search", "Eino's own.", workload.Handle[workload.Small])
		require.NoError(b, err)
		large, err := utils.InferTool("import", "Eino's own.", workload.Handle[workload.Large])
		require.NoError(b, err)
		return runOf(ours), runOf(compose.ToolsNodeConfig{Tools: []tool.BaseTool{small, large}, ExecuteSequentially: true})
	})
}
