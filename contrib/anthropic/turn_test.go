package anthropic_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	tbanthropic "github.com/toolbelt/toolbelt/contrib/anthropic"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func scriptOf(reply adaptertest.Reply) *scripted {
	m := &scripted{names: map[int]string{}}
	for i, c := range reply.Calls {
		m.names[i] = c.Name
		m.args = append(m.args, c.Args)
	}
	return m
}

func textsOf(results []toolResult) (texts []string) {
	for _, res := range results {
		texts = append(texts, res.Content[0].Text)
	}
	return texts
}

func playIn(streaming bool) adaptertest.Play {
	return func(ctx context.Context, t *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply) []string {
		m := scriptOf(reply)
		_, err := drive(ctx, t, reg, m, streaming, question())
		require.NoError(t, err)
		return textsOf(m.results)
	}
}

func TestRunnerKeepsTheRulesOfATurn(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) { adaptertest.RunTurns(t, playIn(streaming)) })
}

func TestRunnerEndsWithAnAnswer(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		adaptertest.RunAnswers(t, adaptertest.AnsweredLast, playIn(streaming))
	})
}

func TestAnswersThatDifferAreNotFinal(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		play := playIn(streaming)
		texts := play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("answer", `{"order":"A-1"}`, "answer", `{"order":"B-2"}`))
		require.Len(t, texts, 2)
		assert.Contains(t, texts[0], "Give just one")
		assert.Empty(t, play(t.Context(), t, shop.Registry, adaptertest.Calls("answer", "answer")), "equal answers end the run")
	})
}

func TestAFinalResultIsTheLastMessage(t *testing.T) {
	finish := toolbelt.Func("finish", "Finishes.", func(context.Context, node) (toolbelt.Output, error) {
		return toolbelt.Output{Value: "all \"done\"\n<now>", Final: true}, nil
	})
	eachMode(t, func(t *testing.T, streaming bool) {
		for _, noThread := range []bool{false, true} {
			m := &scripted{name: "finish", args: []string{`{}`}}
			params := question()
			params.DisableThread = noThread
			messages, err := drive(t.Context(), t, registry(t, finish), m, streaming, params)
			require.NoError(t, err)
			assert.Len(t, m.requests, 1)
			require.Len(t, messages, 4)
			assert.Equal(t, "call_0", messages[2].OfUser.Content[0].OfToolResult.ToolUseID)
			assert.Equal(t, "all \"done\"\n<now>", messages[3].OfAssistant.Content[0].OfText.Text)
		}
	})
}

func TestAFinalResultWaitsForASummaryThatWasAskedFor(t *testing.T) {
	shop := adaptertest.NewShop(t)
	shop.AddAnswer(t)
	m := scriptOf(adaptertest.Calls("answer"))
	client := m.client()
	runner, err := tbanthropic.NewRunner(shop.Registry, client.Beta.Messages.NewToolRunner, question())
	require.NoError(t, err)
	_, err = runner.NextMessage(t.Context())
	require.NoError(t, err)
	runner.CompactBeforeNextTurn(anthropic.BetaCompactionConfigUnionParam{})
	_, err = runner.RunToCompletion(t.Context())
	require.NoError(t, err)
	require.Len(t, m.requests, 2)
	assert.Contains(t, m.requests[1], `"compaction"`)
}

func TestACutOffReplyRunsNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		adaptertest.EachCutOff(t, func(t *testing.T, shop *adaptertest.Shop, reply adaptertest.Reply) {
			client := anthropic.NewClient(option.WithAPIKey("none"), option.WithBaseURL(adaptertest.NewServer(t, reply).URL))
			messages, err := driveWith(t.Context(), t, shop.Registry, client, streaming, question())
			require.NoError(t, err)
			assert.Len(t, messages, 2)
			assert.Empty(t, shop.Ran())
		})
	})
}

func TestARespelledNameDoesNotReachAnotherTool(t *testing.T) {
	var ids []int64
	m := &scripted{name: "Enter", names: map[int]string{1: "functions.enter"}, args: []string{`{"id":1}`, `{"id":2}`}}
	client := m.client()
	params := question()
	params.Tools = []anthropic.BetaToolUnionParam{{OfTool: &anthropic.BetaToolParam{Name: "Enter"}}}
	runner, err := tbanthropic.NewRunner(registry(t, ledger(&ids)), client.Beta.Messages.NewToolRunner, params)
	require.NoError(t, err)
	reply, err := runner.NextMessage(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "Enter", reply.Content[0].Name, "the host has a tool of that name")
	assert.Equal(t, "enter", reply.Content[1].Name)

	runner.RemoveToolsByNames("enter")
	_, err = runner.RunToCompletion(t.Context())
	require.NoError(t, err)
	assert.Empty(t, ids)
}

func TestAResumedTurnKeepsOrderAndValues(t *testing.T) {
	calls := []string{`{"id":3}`, `{"id":9007199254740993}`, `{"id":1}`}
	for name, c := range map[string]struct {
		paused []string
		want   []int64
	}{
		"the paused reply has no calls":       {[]string{}, []int64{3, 9007199254740993, 1}},
		"its calls are made again":            {calls, []int64{3, 9007199254740993, 1}},
		"a dropped write holds back the rest": {[]string{`{"id":7}`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, streaming bool) {
				var ids []int64
				run(t, registry(t, ledger(&ids)), &scripted{name: "enter", args: calls, paused: c.paused}, streaming)
				assert.Equal(t, c.want, ids)
			})
		})
	}
}

// A host that stops at a pause_turn may resume it in a second runner. The tools cannot see that one's
// replies, so they would get its calls in any order, and with rounded numbers.
func TestToolsInAnotherRunnerDoNotRun(t *testing.T) {
	calls := []string{`{"id":3}`, `{"id":9007199254740993}`, `{"id":1}`}
	for name, paused := range map[string][]string{"never started": nil, "paused": {}, "paused with the same calls": calls} {
		t.Run(name, func(t *testing.T) {
			var ids []int64
			var tools []anthropic.BetaTool
			m := &scripted{name: "enter", args: calls, paused: paused}
			client := m.client()
			build := func(ours []anthropic.BetaTool, params anthropic.BetaToolRunnerParams, opts ...option.RequestOption) *anthropic.BetaToolRunner {
				tools = ours
				return client.Beta.Messages.NewToolRunner(ours, params, opts...)
			}
			first, err := tbanthropic.NewRunner(registry(t, ledger(&ids)), build, question())
			require.NoError(t, err)
			if paused != nil {
				_, err = first.NextMessage(t.Context())
				require.NoError(t, err)
			}

			_, err = client.Beta.Messages.NewToolRunner(tools, question()).RunToCompletion(t.Context())
			require.NoError(t, err)
			assert.Empty(t, ids)
			assert.Contains(t, textsOf(m.results)[0], "did not run")
		})
	}
}

func TestTheModelReadsItsOwnIDExactly(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		m := &scripted{name: "enter", args: []string{`{"id":9007199254740993}`}}
		params := question()
		params.DisableThread = true
		_, err := drive(t.Context(), t, registry(t, ledger(new([]int64))), m, streaming, params)
		require.NoError(t, err)
		assert.Contains(t, m.requests[1], `"input":{"id":9007199254740993}`)
	})
}

// A wrapper is the host's own code around a tool.
type wrapper struct {
	anthropic.BetaTool
	before func(input json.RawMessage) json.RawMessage
}

func (w wrapper) Execute(ctx context.Context, input json.RawMessage) ([]anthropic.BetaToolResultBlockParamContentUnion, error) {
	return w.BetaTool.Execute(ctx, w.before(input))
}

func TestAnIDThatAStoredConversationHasRoundedIsRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		var entered []int64
		reg := registry(t, ledger(&entered))
		messages, err := drive(t.Context(), t, reg, &scripted{name: "enter", args: []string{`{"id":9007199254740993}`}}, streaming, question())
		require.NoError(t, err)
		stored, err := json.Marshal(append(messages, question().Messages...))
		require.NoError(t, err)
		params := question()
		params.Messages = nil
		require.NoError(t, json.Unmarshal(stored, &params.Messages))

		m := &scripted{name: "enter", args: []string{`{"id":9007199254740992}`}}
		_, err = drive(t.Context(), t, reg, m, streaming, params)
		require.NoError(t, err)
		assert.Contains(t, m.requests[0], `"input":{"id":9007199254740992}`)
		assert.Contains(t, textsOf(m.results)[0], "may have been rounded")
		assert.Equal(t, []int64{9007199254740993}, entered)

		run(t, reg, &scripted{name: "enter", args: []string{`{"id":9007199254740992}`, `{"id":9007199254740994}`}}, streaming)
		assert.Len(t, entered, 3, "in a conversation with nothing rounded, such ids are exact")
	})
}

func TestAWrapperChangesNeitherOrderNorValues(t *testing.T) {
	delayFirst := func(d time.Duration) func(json.RawMessage) json.RawMessage {
		return func(input json.RawMessage) json.RawMessage {
			if string(input) == `{"id":1}` {
				time.Sleep(d)
			}
			return input
		}
	}
	edit := func(input json.RawMessage) json.RawMessage {
		return bytes.Replace(input, []byte(":1}"), []byte(":7}"), 1)
	}
	indent := func(input json.RawMessage) json.RawMessage { return append([]byte(" "), input...) }
	for name, c := range map[string]struct {
		before func(json.RawMessage) json.RawMessage
		args   []string
		want   []int64
	}{
		"a slow one is waited for":           {delayFirst(5 * time.Second), []string{`{"id":1}`, `{"id":2}`}, []int64{1, 2}},
		"one that is too slow stops both":    {delayFirst(time.Hour), []string{`{"id":1}`, `{"id":2}`}, nil},
		"it may edit a call":                 {edit, []string{`{"id":1}`}, []int64{7}},
		"an edit of a rounded id never runs": {indent, []string{`{"id":9007199254740993}`}, nil},
		"edits that hide the order":          {indent, []string{`{"id":1}`, `{"id":2}`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var ids []int64
				client := (&scripted{name: "enter", args: c.args}).client()
				build := func(tools []anthropic.BetaTool, params anthropic.BetaToolRunnerParams, opts ...option.RequestOption) *anthropic.BetaToolRunner {
					return client.Beta.Messages.NewToolRunner([]anthropic.BetaTool{wrapper{tools[0], c.before}}, params, opts...)
				}
				runner, err := tbanthropic.NewRunner(registry(t, ledger(&ids)), build, question())
				require.NoError(t, err)
				_, err = runner.RunToCompletion(t.Context())
				require.NoError(t, err)
				assert.Equal(t, c.want, ids)
			})
		})
	}
}

func TestApprovalStopsTheRunner(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		shop := adaptertest.NewShop(t)
		m := scriptOf(adaptertest.Calls("read", "refund", "ship"))
		messages, err := drive(t.Context(), t, shop.Registry, m, streaming, question())
		paused, ok := errors.AsType[*adapt.Paused](err)
		require.True(t, ok, err)
		assert.Empty(t, m.results, "the model is not asked again")

		stored, err := json.Marshal(messages)
		require.NoError(t, err)
		var loaded []anthropic.BetaMessageParam
		require.NoError(t, json.Unmarshal(stored, &loaded))

		params := question()
		ctx := t.Context()
		decide := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
		results := shop.ResumeAll(ctx, paused.Calls, paused.Results, decide)
		params.Messages, err = tbanthropic.Continue(loaded, results...)
		require.NoError(t, err)
		_, err = drive(t.Context(), t, shop.Registry, m, streaming, params)
		require.NoError(t, err)
		assert.Equal(t, "read refund ship", shop.Ran())
		assert.Equal(t, []string{"read is done", "refund is done", "ship is done"}, textsOf(m.results))
		assert.False(t, m.results[1].IsError)

		_, err = tbanthropic.Continue(loaded, toolbelt.Result{CallID: "other", Text: "ok"})
		assert.ErrorContains(t, err, "other")
	})
}

func TestOnDemandIsRefused(t *testing.T) {
	view, err := adaptertest.NewShop(t).OnDemand()
	require.NoError(t, err)
	client := new(scripted).client()
	_, err = tbanthropic.NewRunner(view, client.Beta.Messages.NewToolRunner, question())
	assert.ErrorContains(t, err, "OnDemand")
}

func TestACallThatIsNotInTheReplyDoesNotRun(t *testing.T) {
	var ids []int64
	var enter anthropic.BetaTool
	client := (&scripted{name: "tree_get", args: []string{`{}`}}).client()
	build := func(tools []anthropic.BetaTool, params anthropic.BetaToolRunnerParams, opts ...option.RequestOption) *anthropic.BetaToolRunner {
		enter = tools[0]
		return client.Beta.Messages.NewToolRunner(tools, params, opts...)
	}
	runner, err := tbanthropic.NewRunner(registry(t, ledger(&ids), get), build, question())
	require.NoError(t, err)
	_, err = runner.NextMessage(t.Context())
	require.NoError(t, err)
	_, err = enter.Execute(t.Context(), json.RawMessage(`{"id":1}`))
	require.ErrorContains(t, err, "not in the latest reply")
	assert.Empty(t, ids)
}
