package fantasy_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"charm.land/fantasy/providers/openai"
	"charm.land/fantasy/providers/openaicompat"
	"charm.land/fantasy/providers/vercel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	tbfantasy "github.com/toolbelt/toolbelt/contrib/fantasy"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// A setup is one of Fantasy's own providers, whole or streamed.
type setup struct {
	provider string
	streamed bool
}

var providers = map[string]func(url string) (fantasy.Provider, error){
	"openai": func(url string) (fantasy.Provider, error) {
		return openai.New(openai.WithBaseURL(url), openai.WithAPIKey("none"))
	},
	"responses": func(url string) (fantasy.Provider, error) {
		always := func(string) bool { return true }
		return openai.New(openai.WithBaseURL(url), openai.WithAPIKey("none"), openai.WithUseResponsesAPI(), openai.WithResponsesAPIFunc(always))
	},
	"openaicompat": func(url string) (fantasy.Provider, error) {
		return openaicompat.New(openaicompat.WithBaseURL(url), openaicompat.WithAPIKey("none"))
	},
	"vercel": func(url string) (fantasy.Provider, error) {
		return vercel.New(vercel.WithBaseURL(url), vercel.WithAPIKey("none"))
	},
	"anthropic": func(url string) (fantasy.Provider, error) {
		return anthropic.New(anthropic.WithBaseURL(url), anthropic.WithAPIKey("none"))
	},
	"google": func(url string) (fantasy.Provider, error) {
		return google.New(google.WithBaseURL(url), google.WithGeminiAPIKey("none"))
	},
}

func eachSetup(t *testing.T, test func(*testing.T, setup)) {
	for name := range providers {
		t.Run(name+" whole", func(t *testing.T) { test(t, setup{name, false}) })
		t.Run(name+" streamed", func(t *testing.T) { test(t, setup{name, true}) })
	}
}

// carriesOnlyJSON reports whether the format has arguments as an object, and not as text.
func (s setup) carriesOnlyJSON() bool {
	return s.provider == "google" || s.provider == "anthropic" && !s.streamed
}

func (s setup) agent(t *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply, opts ...fantasy.AgentOption) (fantasy.Agent, *adaptertest.Server) {
	server := adaptertest.NewServer(t, reply)
	provider, err := providers[s.provider](server.URL)
	require.NoError(t, err)
	model, err := provider.LanguageModel(t.Context(), "scripted")
	require.NoError(t, err)
	set, err := tbfantasy.New(reg)
	require.NoError(t, err)
	return set.Agent(model, opts...), server
}

func (s setup) run(ctx context.Context, agent fantasy.Agent, messages []fantasy.Message) (*fantasy.AgentResult, error) {
	if s.streamed {
		return agent.Stream(ctx, fantasy.AgentStreamCall{Messages: messages})
	}
	return agent.Generate(ctx, fantasy.AgentCall{Messages: messages})
}

func question() []fantasy.Message { return []fantasy.Message{fantasy.NewUserMessage("Go.")} }

func (s setup) play(ctx context.Context, t *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply) []string {
	agent, server := s.agent(t, reg, reply)
	result, err := s.run(ctx, agent, question())
	require.NoError(t, err)
	if result.Steps[0].FinishReason != fantasy.FinishReasonLength {
		return server.Results()
	}
	var texts []string // the agent has stopped, and they wait in the conversation
	for _, res := range result.Steps[0].Content.ToolResults() {
		text, _ := read(res.Result)
		texts = append(texts, text)
	}
	return texts
}

func TestRealProvidersKeepTheContract(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		adaptertest.Run(t, adaptertest.Adapter{
			NoErrorFlag: true, OnlyJSON: s.carriesOnlyJSON(), Decodes: s.provider == "google", HidesProvider: true,
			Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
				return func(ctx context.Context, name, args string) (string, bool) {
					return s.play(ctx, t, reg, adaptertest.ReplyOf(name, args))[0], false
				}
			},
		})
		adaptertest.RunTurns(t, s.play)
		adaptertest.RunAnswers(t, adaptertest.AnsweredLast, s.play)
		adaptertest.RunCutOff(t, s.play)
	})
}

func TestAnEmptyObjectAndARespelledNameRun(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		shop := adaptertest.NewShop(t)
		s.play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("functions.read", "", "ship", "{}"))
		assert.Equal(t, "read ship", shop.Ran())
	})
}

func TestAnInactiveToolHoldsBackLaterWrites(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		shop := adaptertest.NewShop(t)
		agent, _ := s.agent(t, shop.Registry, adaptertest.Calls("decline", "ship"))
		active := []string{"ship"}
		var err error
		if s.streamed {
			_, err = agent.Stream(t.Context(), fantasy.AgentStreamCall{Prompt: "Go.", ActiveTools: active})
		} else {
			_, err = agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "Go.", ActiveTools: active})
		}
		require.NoError(t, err)
		assert.Empty(t, shop.Ran())
	})
}

func TestAnAnswerIsJudgedAfterTheOtherCalls(t *testing.T) {
	own := fantasy.NewAgentTool("own", "Fantasy's own.", func(context.Context, struct{}, fantasy.ToolCall) (fantasy.ToolResponse, error) {
		return fantasy.NewTextResponse("ok"), nil
	})
	for calls, want := range map[string]string{"answer decline": "decline", "answer own ship": "must come after"} {
		t.Run(calls, func(t *testing.T) {
			eachSetup(t, func(t *testing.T, s setup) {
				shop := adaptertest.NewShop(t)
				shop.AddAnswer(t)
				agent, server := s.agent(t, shop.Registry, adaptertest.Calls(strings.Fields(calls)...), fantasy.WithTools(own))
				_, err := s.run(t.Context(), agent, question())
				require.NoError(t, err)
				assert.Contains(t, server.Results()[0], want)
				assert.Len(t, strings.Fields(shop.Ran()), 1, "the call after the answer runs once")
			})
		})
	}
}

func TestAnswersThatDifferAreNotFinal(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		texts := s.play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("answer", `{"order":"A-1"}`, "answer", `{"order":"B-2"}`))
		require.Len(t, texts, 2)
		assert.Contains(t, texts[0], "give just one")
		assert.Empty(t, s.play(t.Context(), t, shop.Registry, adaptertest.Calls("answer", "answer")), "equal answers end the agent")
	})
}

func TestANumberThatNoFloatHoldsIsAnsweredByTheRegistry(t *testing.T) {
	shop := adaptertest.NewShop(t)
	texts := setup{provider: "openai"}.play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("ship", `{"order":[1e999,2]}`, "ship", `{}`))
	assert.Contains(t, texts[0], "did not run")
	assert.Empty(t, shop.Ran())
}

func TestEachRunHasItsCallersTools(t *testing.T) {
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(purge, toolbelt.Func("audit", "Audits.", func(context.Context, filter) (string, error) { return "clean", nil },
		toolbelt.VisibleIf(func(ctx context.Context) bool { return toolbelt.Caller(ctx) == "admin" }))))
	set, err := tbfantasy.New(reg)
	require.NoError(t, err)
	m := &scripted{name: "audit", args: []string{`{}`}}
	agent := set.Agent(m)
	for caller, tools := range map[string]int{"admin": 2, "guest": 1} {
		result, err := agent.Generate(toolbelt.WithCaller(t.Context(), caller), fantasy.AgentCall{Prompt: "Go."})
		require.NoError(t, err)
		assert.Len(t, m.requests[len(m.requests)-1].Tools, tools)
		assert.Equal(t, caller == "admin", result.Response.Content.Text() == "clean")
	}
}

func TestOnDemandIsRefused(t *testing.T) {
	view, err := adaptertest.NewShop(t).OnDemand()
	require.NoError(t, err)
	_, err = tbfantasy.New(view)
	assert.ErrorContains(t, err, "OnDemand")
}

func TestApprovalStopsTheAgent(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		shop := adaptertest.NewShop(t)
		agent, server := s.agent(t, shop.Registry, adaptertest.Calls("read", "refund", "ship"))
		result, err := s.run(t.Context(), agent, question())
		paused, ok := errors.AsType[*adapt.Paused](err)
		require.True(t, ok, err)
		assert.Empty(t, server.Results(), "the model is not asked again")

		type record struct {
			Paused   *adapt.Paused
			Messages []fantasy.Message
		}
		stored, err := json.Marshal(record{paused, append(question(), result.Steps[0].Messages...)})
		require.NoError(t, err)
		var loaded record
		require.NoError(t, json.Unmarshal(stored, &loaded))
		require.Len(t, loaded.Paused.Calls, 3)

		ctx := t.Context()
		decide := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
		results := shop.ResumeAll(ctx, loaded.Paused.Calls, loaded.Paused.Results, decide)
		messages, err := tbfantasy.Continue(loaded.Messages, results...)
		require.NoError(t, err)
		_, err = s.run(t.Context(), agent, messages)
		require.NoError(t, err)
		assert.Equal(t, "read refund ship", shop.Ran())
		assert.Equal(t, []string{"read is done", "refund is done", "ship is done"}, server.Results())

		_, err = tbfantasy.Continue(loaded.Messages, toolbelt.Result{CallID: "other"})
		assert.ErrorContains(t, err, "other")
		_, err = tbfantasy.Continue(question(), results...)
		assert.ErrorContains(t, err, "do not end")
	})
}

func TestImport(t *testing.T) {
	type count struct {
		N int `json:"n"`
	}
	theirs := fantasy.NewAgentTool("count", "Counts.", func(_ context.Context, in count, c fantasy.ToolCall) (fantasy.ToolResponse, error) {
		switch in.N {
		case 1:
			return fantasy.NewTextResponse(c.ID + " " + c.Input), nil
		case 2:
			return fantasy.ToolResponse{}, errors.New("dial db://secret")
		}
		return fantasy.ToolResponse{Content: "enough", IsError: in.N == 3, StopTurn: true}, nil
	})
	for name, c := range map[string]struct {
		args, want string
		steps      int
	}{
		"arguments are repaired":   {`{"n":"1"}`, `call_0 {"n":1}`, 2},
		"arguments are checked":    {`{"n":"many"}`, "did not run", 2},
		"an error is private":      {`{"n":2}`, "internal error", 2},
		"a failure stops the turn": {`{"n":3}`, "enough", 1},
		"a success stops the turn": {`{"n":4}`, "enough", 1},
	} {
		t.Run(name, func(t *testing.T) {
			m := &scripted{name: "count", args: []string{c.args}}
			texts, _ := run(t, toolset(t, tbfantasy.Import(theirs)).Agent(m), false)
			assert.Contains(t, texts[0], c.want)
			assert.NotRegexp(t, "secret|stopped the turn", texts[0])
			assert.Len(t, m.requests, c.steps)
		})
	}
}
