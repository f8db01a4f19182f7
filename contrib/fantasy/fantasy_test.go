package fantasy_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"charm.land/fantasy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	tbfantasy "github.com/toolbelt/toolbelt/contrib/fantasy"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// scripted is a model that calls one tool once for each of args, and then repeats the first result.
type scripted struct {
	fantasy.LanguageModel
	name   string
	args   []string
	finish fantasy.FinishReason

	requests []fantasy.Call
}

func (*scripted) Provider() string { return "scripted" }

func (m *scripted) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	m.requests = append(m.requests, call)
	if last := call.Prompt[len(call.Prompt)-1]; last.Role == fantasy.MessageRoleTool {
		text, _ := read(last.Content[0].(fantasy.ToolResultPart).Output)
		return &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: text}}, FinishReason: fantasy.FinishReasonStop}, nil
	}
	response := &fantasy.Response{FinishReason: cmp.Or(m.finish, fantasy.FinishReasonToolCalls)}
	for i, args := range m.args {
		response.Content = append(response.Content, fantasy.ToolCallContent{ToolCallID: fmt.Sprint("call_", i), ToolName: m.name, Input: args})
	}
	return response, nil
}

func (m *scripted) Stream(ctx context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	response, err := m.Generate(ctx, call)
	var parts []fantasy.StreamPart
	for _, c := range response.Content.ToolCalls() {
		parts = append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeToolCall, ID: c.ToolCallID, ToolCallName: c.ToolName, ToolCallInput: c.Input})
	}
	parts = append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeFinish, FinishReason: response.FinishReason})
	return slices.Values(parts), err
}

func read(out fantasy.ToolResultOutputContent) (text string, isError bool) {
	switch out := out.(type) {
	case fantasy.ToolResultOutputContentError:
		return out.Error.Error(), true
	case fantasy.ToolResultOutputContentMedia:
		return out.MediaType + " " + out.Data + " " + out.Text, false
	}
	return out.(fantasy.ToolResultOutputContentText).Text, false
}

// run returns the results of the agent's first step.
func run(t testing.TB, agent fantasy.Agent, streaming bool) (texts []string, failed []bool) {
	var result *fantasy.AgentResult
	var err error
	if streaming {
		result, err = agent.Stream(t.Context(), fantasy.AgentStreamCall{Prompt: "Go."})
	} else {
		result, err = agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "Go."})
	}
	require.NoError(t, err)
	for _, r := range result.Steps[0].Content.ToolResults() {
		text, isError := read(r.Result)
		texts, failed = append(texts, text), append(failed, isError)
	}
	return texts, failed
}

func eachMode(t *testing.T, test func(t *testing.T, streaming bool)) {
	t.Run("generate", func(t *testing.T) { test(t, false) })
	t.Run("stream", func(t *testing.T) { test(t, true) })
}

func toolset(t *testing.T, tools ...*toolbelt.Callable) *tbfantasy.Toolset {
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(tools...))
	set, err := tbfantasy.New(reg)
	require.NoError(t, err)
	return set
}

type filter struct {
	Name string `json:"name,omitempty"`
}

var purge = toolbelt.Func("purge", "Purges.", func(ctx context.Context, _ filter) (string, error) { return toolbelt.CallID(ctx), nil })

func TestAgentKeepsTheContract(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
			set, err := tbfantasy.New(reg)
			require.NoError(t, err)
			return func(_ context.Context, name, args string) (string, bool) {
				texts, failed := run(t, set.Agent(&scripted{name: name, args: []string{args}}), streaming)
				return texts[0], failed[0]
			}
		}})
	})
}

// A provider writes {} for a call that was cut before its arguments began.
func TestTheLastCallOfACutReplyDoesNotRun(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		m := &scripted{name: "purge", args: []string{`{"name":"a"}`, `{}`}, finish: fantasy.FinishReasonLength}
		texts, failed := run(t, toolset(t, purge).Agent(m), streaming)
		assert.Equal(t, []bool{false, true}, failed)
		assert.Equal(t, "call_0", texts[0])
		assert.Contains(t, texts[1], "cut off")
	})
}

func TestDamagedArgumentsAreNeverMended(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		set, args := toolset(t, purge), []string{`{"name":"a`, "{'name':'a\xff'}", "{\"name\":\"a\xff\"}"}
		_, failed := run(t, set.Agent(&scripted{name: "purge", args: args}), streaming)
		assert.Equal(t, []bool{true, true, true}, failed)
	})
}

func TestAModelThatIsSwappedInMustBeWrapped(t *testing.T) {
	set := toolset(t, purge)
	swapTo := func(m fantasy.LanguageModel) fantasy.Agent {
		return set.Agent(&scripted{}, fantasy.WithPrepareStep(
			func(ctx context.Context, _ fantasy.PrepareStepFunctionOptions) (context.Context, fantasy.PrepareStepResult, error) {
				return ctx, fantasy.PrepareStepResult{Model: m}, nil
			}))
	}
	other := &scripted{name: "purge", args: []string{`{}`}}
	result, err := swapTo(other).Generate(t.Context(), fantasy.AgentCall{Prompt: "Go."})
	require.ErrorContains(t, err, "Toolset.Model")
	text, _ := read(result.Steps[0].Content.ToolResults()[0].Result)
	assert.Contains(t, text, "did not run")

	texts, _ := run(t, swapTo(set.Model(other)), false)
	assert.Equal(t, []string{"call_0"}, texts)
}

func TestTheModelSeesAWholeSchema(t *testing.T) {
	const source = `{"type":"object","properties":{"id":{"$ref":"#/$defs/id"},"tags":{"type":["array","null"],"items":{"type":"string"}}},` +
		`"required":["id"],"$defs":{"id":{"type":"integer","maximum":9007199254740993}}}`
	set := toolset(t, toolbelt.Dynamic("get.one", "Gets.", json.RawMessage(source), func(context.Context, json.RawMessage) (any, error) { return "ok", nil }))
	var agents sync.WaitGroup
	for range 2 { // agents share the schema, which Fantasy edits in place
		agents.Go(func() {
			m := &scripted{name: "get_one", args: []string{`{"ID":1}`}}
			texts, _ := run(t, set.Agent(m), false)
			assert.Equal(t, []string{"ok"}, texts)
			shown, err := json.Marshal(m.requests[0].Tools[0].(fantasy.FunctionTool).InputSchema)
			assert.NoError(t, err)
			assert.Equal(t, `{"properties":{"id":{"maximum":9007199254740993,"type":"integer"},`+
				`"tags":{"anyOf":[{"items":{"type":"string"},"type":"array"},{"type":"null"}]}},"required":["id"],"type":"object"}`, string(shown))
		})
	}
	agents.Wait()
}

func TestMediaAndAFinalResult(t *testing.T) {
	chart := toolbelt.Func("chart", "Draws.", func(context.Context, struct{}) (toolbelt.Output, error) {
		return toolbelt.Output{Value: "drawn", Final: true, Media: []toolbelt.Media{
			{MIMEType: "application/pdf", Data: []byte("pdf")}, {MIMEType: "image/png", Data: []byte("png")},
		}}, nil
	})
	m := &scripted{name: "chart", args: []string{`{}`}}
	texts, _ := run(t, toolset(t, chart).Agent(m), false)
	assert.Contains(t, texts[0], "image/png cG5n drawn\n[Not shown: 1 ")
	assert.Len(t, m.requests, 1)
}

func TestOtherToolsWorkBeside(t *testing.T) {
	own := fantasy.NewAgentTool("own", "Fantasy's own.", func(_ context.Context, in filter, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		return fantasy.NewTextResponse(in.Name), nil
	})
	m := &scripted{name: "own", args: []string{`{"name":"a"}`}}
	texts, _ := run(t, toolset(t, purge).Agent(m, fantasy.WithTools(own)), true)
	assert.Equal(t, []string{"a"}, texts)
	assert.Len(t, m.requests[0].Tools, 2)
}

func TestReadsOverlapOnlyWhereNoToolWrites(t *testing.T) {
	read := toolbelt.Func("read", "Reads.", func(context.Context, filter) (string, error) { return "", nil }, toolbelt.ReadOnly())
	parallel := func(set *tbfantasy.Toolset) (is bool) {
		look := fantasy.WithRepairToolCall(func(_ context.Context, o fantasy.ToolCallRepairOptions) (*fantasy.ToolCallContent, error) {
			is = o.AvailableTools[0].Info().Parallel
			return nil, o.ValidationError
		})
		run(t, set.Agent(&scripted{name: "unknown", args: []string{`{}`}}, look), false)
		return is
	}
	assert.True(t, parallel(toolset(t, read)))
	assert.False(t, parallel(toolset(t, read, purge)))
	assert.False(t, parallel(toolset(t, read.With(toolbelt.MaxConcurrent(1, toolbelt.Shared)))))
}

func TestATurnStopsAtAWriteWhoseOutcomeIsUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		var runs int
		pay := toolbelt.Func("pay", "Pays.", func(context.Context, filter) (any, error) { runs++; return nil, toolbelt.ErrOutcomeUnknown })
		twoTurns := fantasy.WithPrepareStep(func(ctx context.Context, o fantasy.PrepareStepFunctionOptions) (context.Context, fantasy.PrepareStepResult, error) {
			if o.StepNumber == 1 {
				return ctx, fantasy.PrepareStepResult{Messages: o.Messages[:1]}, nil
			}
			return ctx, fantasy.PrepareStepResult{}, nil
		})
		texts, _ := run(t, toolset(t, pay).Agent(&scripted{name: "pay", args: []string{`{}`, `{}`}}, twoTurns), streaming)
		assert.Contains(t, texts[1], "did not run")
		assert.Equal(t, 2, runs, "once in each turn")
	})
}
