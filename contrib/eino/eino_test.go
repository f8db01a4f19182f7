package eino_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/eino"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// scripted is a model that makes one call, and then repeats the result.
type scripted struct {
	name, args string
	twice      bool   // it makes the call again in the same reply
	finish     string // the reply's finish reason
	tools      []*schema.ToolInfo
	result     *schema.Message
}

func (m *scripted) WithTools(tools []*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	m.tools = tools
	return m, nil
}

func (m *scripted) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	if last := input[len(input)-1]; last.Role == schema.Tool {
		m.result = last
		return schema.AssistantMessage(last.Content, nil), nil
	}
	reply := schema.AssistantMessage("", []schema.ToolCall{{ID: "call_1", Function: schema.FunctionCall{Name: m.name, Arguments: m.args}}})
	if m.twice {
		reply.ToolCalls = append(reply.ToolCalls, schema.ToolCall{ID: "call_2", Function: reply.ToolCalls[0].Function})
	}
	reply.ResponseMeta = &schema.ResponseMeta{FinishReason: m.finish}
	return reply, nil
}

func (m *scripted) Stream(ctx context.Context, input []*schema.Message, _ ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	message, err := m.Generate(ctx, input)
	return schema.StreamReaderFromArray([]*schema.Message{message}), err
}

func run(t *testing.T, config compose.ToolsNodeConfig, m *scripted, streaming bool) (answer *schema.Message) {
	agent, err := react.NewAgent(t.Context(), &react.AgentConfig{ToolCallingModel: m, ToolsConfig: config})
	require.NoError(t, err)
	question := []*schema.Message{schema.UserMessage("Go.")}
	if streaming {
		stream, streamErr := agent.Stream(t.Context(), question)
		require.NoError(t, streamErr)
		answer, err = schema.ConcatMessageStream(stream)
	} else {
		answer, err = agent.Generate(t.Context(), question)
	}
	require.NoError(t, err)
	return answer
}

type configure = func(*toolbelt.Registry) (compose.ToolsNodeConfig, error)

func configOf(t *testing.T, build configure, tools ...*toolbelt.Callable) compose.ToolsNodeConfig {
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(tools...))
	config, err := build(reg)
	require.NoError(t, err)
	return config
}

func returning(name string, out any, opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func(name, "A test tool.", func(context.Context, struct{}) (any, error) { return out, nil }, opts...)
}

func TestAgentKeepsTheContract(t *testing.T) {
	for name, build := range map[string]configure{"text": eino.Config, "streaming": eino.Config, "multimodal": eino.MultimodalConfig} {
		t.Run(name, func(t *testing.T) {
			adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
				config, err := build(reg)
				require.NoError(t, err)
				return func(_ context.Context, tool, args string) (string, bool) {
					m := &scripted{name: tool, args: args}
					text := run(t, config, m, name == "streaming").Content
					if parts := m.result.UserInputMultiContent; parts != nil {
						text = parts[0].Text
					}
					return strings.CutPrefix(text, "Error: ")
				}
			}})
		})
	}
}

func TestTheModelSeesTheSchemaAsItIs(t *testing.T) {
	const source = `{"type":"object","properties":{"z":{"enum":[9007199254740993],"default":9007199254740993},` +
		`"any":{},"none":{"const":null},"list":{"type":["array","null"],"items":{"$ref":"#/$defs/node"}}},"required":["z"],` +
		`"additionalProperties":false,"$defs":{"node":{"anyOf":[{"const":9007199254740993},{"type":"array","items":{"$ref":"#/$defs/node"}}]}}}`
	m := &scripted{name: "math_pick", args: `{"z":9007199254740993}`}
	answer := run(t, configOf(t, eino.Config, toolbelt.Dynamic("math.pick", "Picks.", json.RawMessage(source),
		func(ctx context.Context, _ json.RawMessage) (any, error) { return toolbelt.CallID(ctx), nil })), m, false)
	assert.Equal(t, "call_1", answer.Content)

	assert.Equal(t, "math_pick", m.tools[0].Name)
	params, err := m.tools[0].ToJSONSchema()
	require.NoError(t, err)
	shown, err := json.Marshal(params)
	require.NoError(t, err)
	assert.JSONEq(t, source, string(shown))
	assert.Equal(t, 3, strings.Count(string(shown), "9007199254740993"))
	assert.Equal(t, "z", params.Properties.Oldest().Key)
}

func TestAMultimodalToolTakesAPrefixedName(t *testing.T) {
	m := &scripted{name: "functions.math.pick", args: `{}`}
	run(t, configOf(t, eino.MultimodalConfig, returning("math.pick", "picked")), m, true)
	assert.Equal(t, "picked", m.result.UserInputMultiContent[0].Text)
}

func TestMedia(t *testing.T) {
	chart := returning("chart", toolbelt.Output{Value: "drawn", Media: []toolbelt.Media{
		{MIMEType: "image/png", Data: []byte("png")}, {MIMEType: "application/pdf", Data: []byte("pdf")},
	}})
	m := &scripted{name: "chart", args: `{}`}
	assert.Contains(t, run(t, configOf(t, eino.Config, chart), m, false).Content, "drawn\n[Not shown: 2 ")

	run(t, configOf(t, eino.MultimodalConfig, chart), m, false)
	parts := m.result.UserInputMultiContent
	require.Len(t, parts, 3)
	assert.Equal(t, []string{"drawn", "cG5n", "application/pdf"}, []string{parts[0].Text, *parts[1].Image.Base64Data, parts[2].File.MIMEType})
}

func TestAFinalResultEndsTheLoop(t *testing.T) {
	m := &scripted{name: "finish", args: `{}`}
	config := configOf(t, eino.Config, returning("finish", toolbelt.Output{Value: "done", Final: true}))
	assert.Equal(t, "done", run(t, config, m, false).Content)
	assert.Nil(t, m.result)

	text, err := config.Tools[0].(tool.InvokableTool).InvokableRun(t.Context(), `{}`)
	require.NoError(t, err)
	assert.Equal(t, "done", text)
}

func TestWritesRunInOrderAndRemovedToolsNotAtAll(t *testing.T) {
	read := returning("read", "", toolbelt.ReadOnly())
	assert.False(t, configOf(t, eino.Config, read).ExecuteSequentially)
	scarce := read.With(toolbelt.MaxConcurrent(1, toolbelt.Shared))
	assert.True(t, configOf(t, eino.Config, scarce).ExecuteSequentially)
	config := configOf(t, eino.Config, read, returning("write", "written"))
	assert.True(t, config.ExecuteSequentially)

	config.Tools = config.Tools[:1]
	assert.Contains(t, run(t, config, &scripted{name: "write", args: `{}`}, false).Content, "does not have the tool")
}

func TestATurnStopsAtACutOffCallOrAnUnknownOutcome(t *testing.T) {
	for _, c := range []struct {
		finish string
		err    error
		want   string
	}{{"length", nil, "cut off"}, {"MAX_TOKENS", nil, "cut off"}, {"tool_calls", toolbelt.ErrOutcomeUnknown, "earlier call to purge"}} {
		var runs int
		config := configOf(t, eino.Config, toolbelt.Func("purge", "Purges.", func(context.Context, struct{}) (any, error) { runs++; return nil, c.err }))
		m := &scripted{name: "purge", twice: true, finish: c.finish}
		assert.Contains(t, run(t, config, m, false).Content, c.want)
		assert.Contains(t, run(t, config, m, true).Content, c.want)

		agent, err := adk.NewChatModelAgent(t.Context(), &adk.ChatModelAgentConfig{
			Name: "agent", Description: "Purges.", Model: m, ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: config},
		})
		require.NoError(t, err)
		m.result = nil
		events := adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: agent}).Query(t.Context(), "Go.")
		for event, ok := events.Next(); ok; event, ok = events.Next() {
			require.NoError(t, event.Err)
		}
		assert.Contains(t, m.result.Content, c.want)
		assert.Equal(t, 3, runs, "only the first call of each reply")
	}
}
