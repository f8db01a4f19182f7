package eino_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/cloudwego/eino-ext/components/model/openai"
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

// chatModel returns Eino's own OpenAI model, on a server that makes this reply.
func chatModel(t *testing.T, reply adaptertest.Reply) (*openai.ChatModel, *adaptertest.Server) {
	server := adaptertest.NewServer(t, reply)
	m, err := openai.NewChatModel(t.Context(), &openai.ChatModelConfig{BaseURL: server.URL, APIKey: "none", Model: "scripted"})
	require.NoError(t, err)
	return m, server
}

func newAgent[M adk.MessageType](t *testing.T, name string, m model.BaseModel[M], config compose.ToolsNodeConfig) adk.TypedAgent[M] {
	agent, err := adk.NewTypedChatModelAgent(t.Context(), &adk.TypedChatModelAgentConfig[M]{
		Name: name, Description: "Keeps the shop.", Model: m, ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: config},
	})
	require.NoError(t, err)
	return agent
}

// drain reads a run to its end, and returns the root causes of its interrupt.
func drain[M adk.MessageType](t *testing.T, events *adk.AsyncIterator[*adk.TypedAgentEvent[M]]) (interrupts []*adk.InterruptCtx) {
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		require.NoError(t, event.Err)
		if event.Action != nil && event.Action.Interrupted != nil {
			interrupts = event.Action.Interrupted.InterruptContexts
		}
	}
	return interrupts
}

// An agentKind runs one of Eino's types of agent to its end.
type agentKind func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool)

func runADK[M adk.MessageType](ctx context.Context, t *testing.T, m model.BaseModel[M], config compose.ToolsNodeConfig, streamed bool) {
	runner := adk.NewTypedRunner(adk.TypedRunnerConfig[M]{Agent: newAgent(t, "shop", m, config), EnableStreaming: streamed})
	require.Empty(t, drain(t, runner.Query(ctx, "Go.")))
}

var agentKinds = map[string]agentKind{
	"react": func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool) {
		agent, err := react.NewAgent(ctx, &react.AgentConfig{ToolCallingModel: m, ToolsConfig: config})
		require.NoError(t, err)
		question := []*schema.Message{schema.UserMessage("Go.")}
		if !streamed {
			_, err = agent.Generate(ctx, question)
			require.NoError(t, err)
			return
		}
		stream, err := agent.Stream(ctx, question)
		require.NoError(t, err)
		_, err = schema.ConcatMessageStream(stream)
		require.NoError(t, err)
	},
	"adk": func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool) {
		runADK[*schema.Message](ctx, t, m, config, streamed)
	},
	"agentic": agenticKind(asResponses),
}

func (kind agentKind) play(streamed bool) adaptertest.Play {
	return func(ctx context.Context, t *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply) []string {
		config, err := eino.Config(reg)
		require.NoError(t, err)
		m, server := chatModel(t, reply)
		kind(ctx, t, m, config, streamed)
		return server.Results()
	}
}

func eachAgent(t *testing.T, test func(t *testing.T, kind agentKind, streamed bool)) {
	for name, kind := range agentKinds {
		t.Run(name+"/whole", func(t *testing.T) { test(t, kind, false) })
		t.Run(name+"/streamed", func(t *testing.T) { test(t, kind, true) })
	}
}

func TestAgentsOnARealModelKeepTheContract(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		play := kind.play(streamed)
		adaptertest.Run(t, adaptertest.Adapter{HidesProvider: true, Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
			return func(ctx context.Context, name, args string) (string, bool) {
				return strings.CutPrefix(play(ctx, t, reg, adaptertest.ReplyOf(name, args))[0], "Error: ")
			}
		}})
		adaptertest.RunTurns(t, play)
		adaptertest.RunAnswers(t, adaptertest.Refused, play)
		adaptertest.RunCutOff(t, play)
	})
}

func TestFinalEndsItsOwnAgent(t *testing.T) {
	for innerName, inner := range agentKinds {
		for outerName, outer := range agentKinds {
			t.Run(innerName+" in "+outerName, func(t *testing.T) {
				innerModel, innerServer := chatModel(t, adaptertest.ReplyOf("finish", `{}`))
				innerTools := configOf(t, eino.Config, returning("finish", toolbelt.Output{Value: "found", Final: true}))
				delegate := toolbelt.Func("delegate", "Asks another agent.", func(ctx context.Context, _ struct{}) (string, error) {
					inner(ctx, t, innerModel, innerTools, false)
					return "delegated", nil
				})
				outerModel, outerServer := chatModel(t, adaptertest.ReplyOf("delegate", `{}`))
				outer(t.Context(), t, outerModel, configOf(t, eino.Config, delegate), false)
				assert.Empty(t, innerServer.Results(), "the inner model is not asked again")
				assert.Equal(t, []string{"delegated"}, outerServer.Results())
			})
		}
	}
}

func TestFinalInAnAgentToolEndsOnlyThatAgent(t *testing.T) {
	innerModel, innerServer := chatModel(t, adaptertest.ReplyOf("functions.finish", `{}`))
	innerTools := configOf(t, eino.Config, returning("finish", toolbelt.Output{Value: "found", Final: true}))
	inner := adk.NewAgentTool(t.Context(), newAgent[*schema.Message](t, "expert", innerModel, innerTools))

	for name, tools := range map[string]compose.ToolsNodeConfig{
		"beside the registry": {Tools: []tool.BaseTool{inner}},
		"imported":            configOf(t, eino.Config, eino.Import(t.Context(), inner)),
	} {
		t.Run(name, func(t *testing.T) {
			outerModel, outerServer := chatModel(t, adaptertest.ReplyOf("expert", `{"request":"Find it."}`))
			runADK[*schema.Message](t.Context(), t, outerModel, tools, false)
			assert.Empty(t, innerServer.Results(), "the inner model is not asked again")
			assert.Equal(t, []string{"found"}, outerServer.Results())
		})
	}
}

func TestASubAgentsApprovalReachesTheHost(t *testing.T) {
	shop := adaptertest.NewShop(t)
	innerTools, err := eino.Config(shop.Registry)
	require.NoError(t, err)
	innerModel, _ := chatModel(t, adaptertest.Calls("refund", "ship"))
	inner := adk.NewAgentTool(t.Context(), newAgent[*schema.Message](t, "expert", innerModel, innerTools))
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(eino.Import(t.Context(), inner)))

	outerModel, outerServer := chatModel(t, adaptertest.ReplyOf("expert", `{"request":"Refund it."}`))
	run := pausableOf[*schema.Message](t, outerModel, reg, false)
	assert.Empty(t, run.resume(decide(t, run.start(), toolbelt.Approve())))
	assert.Equal(t, "refund ship", shop.Ran())
	assert.Equal(t, []string{"done"}, outerServer.Results())
}

func TestAnUnforeseenSpellingGetsTheExactName(t *testing.T) {
	shop := adaptertest.NewShop(t)
	texts := agentKinds["adk"].play(false)(t.Context(), t, shop.Registry, adaptertest.Calls("DECLINE", "ship"))
	assert.Contains(t, texts[0], "exact name, here decline")
	assert.Empty(t, shop.Ran())
}

func TestAPrefixDoesNotGetPastTheHostsMiddleware(t *testing.T) {
	forbidShipping := compose.ToolMiddleware{Invokable: func(next compose.InvokableToolEndpoint) compose.InvokableToolEndpoint {
		return func(ctx context.Context, in *compose.ToolInput) (*compose.ToolOutput, error) {
			if in.Name == "ship" {
				return &compose.ToolOutput{Result: "forbidden"}, nil
			}
			return next(ctx, in)
		}
	}}
	for name, c := range map[string]struct {
		edit func(*compose.ToolsNodeConfig)
		want string
	}{
		"appended": {func(c *compose.ToolsNodeConfig) {
			c.ToolCallMiddlewares = append(c.ToolCallMiddlewares, forbidShipping)
		}, "forbidden"},
		"replaced": {func(c *compose.ToolsNodeConfig) { c.ToolCallMiddlewares = []compose.ToolMiddleware{forbidShipping} }, "exact name"},
		"removed":  {func(c *compose.ToolsNodeConfig) { c.Tools = c.Tools[:1] }, "did not run"},
	} {
		t.Run(name, func(t *testing.T) {
			eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
				shop := adaptertest.NewShop(t)
				config, err := eino.Config(shop.Registry)
				require.NoError(t, err)
				c.edit(&config)
				m, server := chatModel(t, adaptertest.Calls("functions.ship"))
				kind(t.Context(), t, m, config, streamed)
				assert.Contains(t, server.Results()[0], c.want)
				assert.Empty(t, shop.Ran())
			})
		})
	}
}

func TestANodeAloneNeedsTheReply(t *testing.T) {
	shop := adaptertest.NewShop(t)
	config, err := eino.Config(shop.Registry)
	require.NoError(t, err)
	node, err := compose.NewToolNode(t.Context(), &config)
	require.NoError(t, err)
	m, _ := chatModel(t, adaptertest.Calls("decline", "ship"))
	reply, err := m.Generate(t.Context(), []*schema.Message{schema.UserMessage("Go.")})
	require.NoError(t, err)

	_, err = node.Invoke(t.Context(), reply)
	require.ErrorContains(t, err, "WithReply")
	assert.Empty(t, shop.Ran())

	_, err = node.Invoke(eino.WithReply(t.Context(), reply), reply)
	require.NoError(t, err)
	assert.Equal(t, "decline", shop.Ran())
	assert.NotContains(t, reply.Extra, "toolbelt:turn", "the host's message is not changed")
}

func TestCallsWithEqualIDsKeepTheTurnRule(t *testing.T) {
	shop := adaptertest.NewShop(t)
	reply := adaptertest.ReplyOf("ship", `{"order":[1,2]}`, "ship", `{"order":"A-2"}`)
	reply.Calls[1].ID = reply.Calls[0].ID
	agentKinds["react"].play(false)(t.Context(), t, shop.Registry, reply)
	assert.Empty(t, shop.Ran())
}

// Eino would end the agent with the result of the first call that has the id.
func TestAnAnswerThatSharesItsIDIsRefused(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		reply := adaptertest.Calls("ship", "answer")
		reply.Calls[1].ID = reply.Calls[0].ID
		texts := kind.play(streamed)(t.Context(), t, shop.Registry, reply)
		require.Len(t, texts, 2)
		assert.Contains(t, texts[1], "send it alone")
	})
}

// replyWith returns a reply that calls each of the named tools.
func replyWith(names ...string) *schema.Message {
	var calls []schema.ToolCall
	for _, c := range adaptertest.Calls(names...).Calls {
		calls = append(calls, schema.ToolCall{ID: c.ID, Function: schema.FunctionCall{Name: c.Name, Arguments: c.Args}})
	}
	return schema.AssistantMessage("", calls)
}

func TestTheToolsInANodeOfTheHostsKeepWritesInOrder(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		t.Run("one at a time", func(t *testing.T) {
			shop := adaptertest.NewShop(t)
			config, err := eino.Config(shop.Registry)
			require.NoError(t, err)
			m, _ := chatModel(t, adaptertest.Calls("ship", "read", "decline", "ship", "read"))
			kind(t.Context(), t, m, compose.ToolsNodeConfig{Tools: config.Tools, ExecuteSequentially: true}, streamed)
			assert.Equal(t, "ship read decline read", shop.Ran())
		})
		t.Run("all at once", func(t *testing.T) {
			shipAnswered := make(chan struct{})
			shop := adaptertest.NewShop(t, toolbelt.Observe(func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
				return ctx, func(res toolbelt.Result) {
					if res.Name == "ship" {
						close(shipAnswered)
					}
				}
			}))
			require.NoError(t, shop.Add(toolbelt.Func("charge", "Charges.", func(context.Context, struct{}) (string, error) {
				<-shipAnswered
				return "charged", nil
			})))
			config, err := eino.Config(shop.Registry)
			require.NoError(t, err)
			m, server := chatModel(t, adaptertest.ReplyOf("charge", `{}`, "ship", `{}`))
			kind(t.Context(), t, m, compose.ToolsNodeConfig{Tools: config.Tools}, streamed)
			assert.Empty(t, shop.Ran())
			assert.Contains(t, server.Results()[1], "had not ended")
		})
	})
}

func TestALongReplyKeepsTheTurnRule(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		shop := adaptertest.NewShop(t)
		calls := strings.Fields(strings.Repeat("ship ", 20) + "decline " + strings.Repeat("ship read ", 20))
		reply := adaptertest.Calls(calls...)
		reply.CutOff = true
		kind.play(streamed)(t.Context(), t, shop.Registry, reply)
		assert.Equal(t, strings.Repeat("ship ", 20)+"decline"+strings.Repeat(" read", 19), shop.Ran())
	})
}

func TestAnAnswerBesideParallelReadsIsRefused(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		reads, err := shop.Only("read", "answer")
		require.NoError(t, err)
		texts := kind.play(streamed)(t.Context(), t, reads, adaptertest.Calls("read", "answer"))
		require.Len(t, texts, 2)
		assert.Contains(t, texts[1], "send it alone")
		assert.Empty(t, kind.play(streamed)(t.Context(), t, reads, adaptertest.Calls("answer")))
	})
}

func TestAnswersThatDifferAreNotFinal(t *testing.T) {
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		play := kind.play(streamed)
		texts := play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("answer", `{"order":"A-1"}`, "answer", `{"order":"B-2"}`))
		require.Len(t, texts, 2)
		assert.Contains(t, texts[0], "give just one")
		assert.Empty(t, play(t.Context(), t, shop.Registry, adaptertest.Calls("answer", "answer")), "equal answers end the agent")
	})
}

func TestWaitingForAJobKeepsTheTurnRule(t *testing.T) {
	shop := adaptertest.NewShop(t)
	answered := make(chan struct{})
	peek := func(context.Context, struct{}) (any, error) { return nil, toolbelt.Errorf("there is nothing to see") }
	open := func(context.Context, struct{}) (any, error) {
		<-answered
		return make(chan int), nil
	}
	require.NoError(t, shop.Add(
		toolbelt.Func("peek", "Fails.", peek, toolbelt.ReadOnly()),
		toolbelt.Func("open", "Has a result that cannot be shown.", open, toolbelt.Background(time.Millisecond))))
	job := shop.Call(t.Context(), toolbelt.Call{Name: "open", Args: `{}`}).Job
	close(answered)
	require.NoError(t, shop.Drain(t.Context()))
	play := agentKinds["adk"].play(false)

	play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("peek", `{}`, "functions.wait_for_job", `{"id":"gone"}`, "ship", `{}`))
	assert.Empty(t, shop.Ran(), "a job that is not found holds later writes")
	play(t.Context(), t, shop.Registry, adaptertest.ReplyOf("wait_for_job", `{"id":"`+job+`"}`, "ship", `{}`))
	assert.Equal(t, "ship", shop.Ran(), "one that has succeeded does not")
}

func TestOnDemandIsRefused(t *testing.T) {
	view, err := adaptertest.NewShop(t).OnDemand()
	require.NoError(t, err)
	_, err = eino.Config(view)
	assert.ErrorContains(t, err, "OnDemand")
}
