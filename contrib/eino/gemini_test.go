package eino_test

import (
	"context"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/eino"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

const largeID = `{"id":9007199254740993}`

func TestOnlyAnObjectThatGeminiWouldRoundBecomesText(t *testing.T) {
	for text, prefix := range map[string]string{
		largeID: "JSON: ",
		` {"rows":[{"id":-9223372036854775808}]}`:        "JSON: ",
		`{"amount":0.12345678901234567890}`:              "JSON: ",
		`{"tiny":1e-400}`:                                "JSON: ",
		`{"id":9007199254740992}`:                        "",
		`{"id":"9007199254740993"}`:                      "",
		`{"all":[0,-0.0,0.1,1.50,1E+21,100,-0.00025e3]}`: "",
		`[9007199254740993]`:                             "",
		largeID + " is the order":                        "",
	} {
		get := returning("get", text)
		m := &scripted{name: "get", args: `{}`, finish: "STOP"}
		assert.Equal(t, prefix+text, run(t, configOf(t, eino.Config, get), m, false).Content)
		run(t, configOf(t, eino.MultimodalConfig, get), m, true)
		assert.Equal(t, prefix+text, m.result.UserInputMultiContent[0].Text)
	}
}

func TestALargeNumberIsLeftAloneForOtherReaders(t *testing.T) {
	for _, finish := range []string{"", "stop", "tool_calls", "tool_use"} {
		m := &scripted{name: "get", args: `{}`, finish: finish}
		assert.Equal(t, largeID, run(t, configOf(t, eino.Config, returning("get", largeID)), m, false).Content)
	}
	final := returning("get", toolbelt.Output{Value: largeID, Final: true})
	m := &scripted{name: "get", args: `{}`, finish: "STOP"}
	assert.Equal(t, largeID, run(t, configOf(t, eino.Config, final), m, false).Content)
}

func TestAnAgenticGeminiGetsALargeNumberAsText(t *testing.T) {
	reg := toolbelt.NewRegistry()
	assert.NoError(t, reg.Add(returning("get", largeID)))
	for name, want := range map[string]string{"Gemini": "JSON: " + largeID, "Claude": largeID} {
		texts := agenticKind(metas[name]).play(true)(t.Context(), t, reg, adaptertest.ReplyOf("get", `{}`))
		assert.Equal(t, []string{want}, texts)
	}
}

func TestASubAgentsFinalResultReachesAnyModelExactly(t *testing.T) {
	final := returning("get", toolbelt.Output{Value: largeID, Final: true})
	innerModel, _ := chatModel(t, adaptertest.ReplyOf("get", `{}`))
	inner := adk.NewAgentTool(t.Context(), newAgent[*schema.Message](t, "expert", innerModel, configOf(t, eino.Config, final)))
	ask := utils.NewTool(&schema.ToolInfo{Name: "ask"}, func(ctx context.Context, _ any) (string, error) {
		return inner.(tool.InvokableTool).InvokableRun(ctx, `{"request":"Get it."}`)
	})
	for name, config := range map[string]compose.ToolsNodeConfig{
		"within another": {Tools: []tool.BaseTool{ask}},
		"the host's own": {Tools: []tool.BaseTool{inner}},
		"imported":       configOf(t, eino.Config, eino.Import(t.Context(), inner)),
	} {
		info, err := config.Tools[0].Info(t.Context())
		require.NoError(t, err)
		outerModel, server := chatModel(t, adaptertest.ReplyOf(info.Name, `{"request":"Get it."}`))
		runner := adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: newAgent[*schema.Message](t, "outer", outerModel, config)})
		drain(t, runner.Query(t.Context(), "Go."))
		assert.Equal(t, []string{"JSON: " + largeID}, server.Results(), name)
	}
}

func TestALargeNumberBecomesTextWhereTheModelIsNotKnown(t *testing.T) {
	config := configOf(t, eino.Config, returning("get", largeID, toolbelt.ReadOnly()))
	node, err := compose.NewToolNode(t.Context(), &config)
	require.NoError(t, err)
	reply := replyWith("get")
	reply.ToolCalls[0].Function.Arguments = `{}`
	for ctx, want := range map[context.Context]string{t.Context(): "JSON: " + largeID, eino.WithReply(t.Context(), reply): largeID} {
		results, err := node.Invoke(ctx, reply)
		require.NoError(t, err)
		assert.Equal(t, want, results[0].Content)
	}
}
