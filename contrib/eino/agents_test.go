package eino_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	openaischema "github.com/cloudwego/eino/schema/openai"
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

// agentic gives a chat model the other type of message.
type agentic struct {
	chat      model.BaseChatModel
	hasStatus bool // it says how a reply ended, as OpenAI's Responses do
}

func (a agentic) Generate(ctx context.Context, input []*schema.AgenticMessage, _ ...model.Option) (*schema.AgenticMessage, error) {
	m, err := a.chat.Generate(ctx, toClassic(input))
	if err != nil {
		return nil, err
	}
	return a.toAgentic(m), nil
}

func (a agentic) Stream(ctx context.Context, input []*schema.AgenticMessage, _ ...model.Option) (*schema.StreamReader[*schema.AgenticMessage], error) {
	stream, err := a.chat.Stream(ctx, toClassic(input))
	if err != nil {
		return nil, err
	}
	m, err := schema.ConcatMessageStream(stream)
	if err != nil {
		return nil, err
	}
	return schema.StreamReaderFromArray([]*schema.AgenticMessage{a.toAgentic(m)}), nil
}

func toClassic(input []*schema.AgenticMessage) []*schema.Message {
	messages := []*schema.Message{schema.UserMessage("Go.")}
	for _, m := range input {
		for _, block := range m.ContentBlocks {
			if r := block.FunctionToolResult; r != nil {
				messages = append(messages, schema.ToolMessage(r.Content[0].Text.Text, r.CallID))
			}
		}
	}
	return messages
}

func (a agentic) toAgentic(m *schema.Message) *schema.AgenticMessage {
	out := &schema.AgenticMessage{Role: schema.AgenticRoleTypeAssistant}
	out.ContentBlocks = append(out.ContentBlocks, schema.NewContentBlock(&schema.AssistantGenText{Text: m.Content}))
	for _, c := range m.ToolCalls {
		call := &schema.FunctionToolCall{CallID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments}
		out.ContentBlocks = append(out.ContentBlocks, schema.NewContentBlock(call))
	}
	if a.hasStatus {
		status := openaischema.ResponseStatus("completed")
		if m.ResponseMeta.FinishReason == "length" {
			status = "incomplete"
		}
		out.ResponseMeta = &schema.AgenticResponseMeta{OpenAIExtension: &openaischema.ResponseMetaExtension{Status: status}}
	}
	return out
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
	"agentic": func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool) {
		runADK[*schema.AgenticMessage](ctx, t, agentic{m, true}, config, streamed)
	},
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
		adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
			return func(ctx context.Context, name, args string) (string, bool) {
				return strings.CutPrefix(play(ctx, t, reg, adaptertest.ReplyOf(name, args))[0], "Error: ")
			}
		}})
		adaptertest.RunTurns(t, play)
		adaptertest.RunAnswers(t, play)
		adaptertest.RunCutOff(t, play)
	})
}

func TestAModelThatHidesTheEndingRunsNoCutCall(t *testing.T) {
	var kind agentKind = func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool) {
		runADK[*schema.AgenticMessage](ctx, t, agentic{m, false}, config, streamed)
	}
	adaptertest.RunCutOff(t, kind.play(false))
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

func TestOnDemandIsRefused(t *testing.T) {
	view, err := adaptertest.NewShop(t).OnDemand()
	require.NoError(t, err)
	_, err = eino.Config(view)
	assert.ErrorContains(t, err, "OnDemand")
}

type checkpoints map[string][]byte

func (c checkpoints) Get(_ context.Context, id string) ([]byte, bool, error) {
	return c[id], c[id] != nil, nil
}

func (c checkpoints) Set(_ context.Context, id string, data []byte) error {
	c[id] = slices.Clone(data)
	return nil
}

// A pausable is a run that builds a new agent for each of its steps.
type pausable struct {
	store  checkpoints
	server *adaptertest.Server
	start  func() []*adk.InterruptCtx
	resume func(targets map[string]any) []*adk.InterruptCtx
}

func pausableOf[M adk.MessageType](t *testing.T, m model.BaseModel[M], reg *toolbelt.Registry, streamed bool) pausable {
	store := checkpoints{}
	runner := func() *adk.TypedRunner[M] {
		config, err := eino.Config(reg)
		require.NoError(t, err)
		return adk.NewTypedRunner(adk.TypedRunnerConfig[M]{Agent: newAgent(t, "shop", m, config), EnableStreaming: streamed, CheckPointStore: store})
	}
	return pausable{
		store: store,
		start: func() []*adk.InterruptCtx {
			return drain(t, runner().Query(t.Context(), "Go.", adk.WithCheckPointID("run")))
		},
		resume: func(targets map[string]any) []*adk.InterruptCtx {
			events, err := runner().ResumeWithParams(t.Context(), "run", &adk.ResumeParams{Targets: targets})
			require.NoError(t, err)
			return drain(t, events)
		},
	}
}

type newPausable func(*toolbelt.Registry, adaptertest.Reply) pausable

func eachPausable(t *testing.T, test func(*testing.T, newPausable)) {
	for name, c := range map[string]struct{ agentic, streamed bool }{
		"whole": {}, "streamed": {streamed: true}, "agentic whole": {agentic: true}, "agentic streamed": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(reg *toolbelt.Registry, reply adaptertest.Reply) pausable {
				m, server := chatModel(t, reply)
				p := pausableOf[*schema.Message](t, m, reg, c.streamed)
				if c.agentic {
					p = pausableOf[*schema.AgenticMessage](t, agentic{m, true}, reg, c.streamed)
				}
				p.server = server
				return p
			})
		})
	}
}

// decide answers the one approval among interrupts.
func decide(t *testing.T, interrupts []*adk.InterruptCtx, d toolbelt.Decision) map[string]any {
	targets := map[string]any{}
	for _, interrupt := range interrupts {
		if _, ok := interrupt.Info.(toolbelt.Approval); ok {
			targets[interrupt.ID] = d
		}
	}
	require.Len(t, targets, 1)
	return targets
}

func TestApprovalInterruptsTheAgent(t *testing.T) {
	eachPausable(t, func(t *testing.T, newRun newPausable) {
		shop := adaptertest.NewShop(t)
		run := newRun(shop.Registry, adaptertest.Calls("ship", "refund", "read", "refund", "ship"))
		run.start()
		interrupts := run.resume(nil)
		assert.Equal(t, "ship", shop.Ran(), "nothing is decided yet")

		interrupts = run.resume(decide(t, interrupts, toolbelt.Approve()))
		assert.Equal(t, "ship refund read", shop.Ran())
		assert.Empty(t, run.server.Results())

		denial := decide(t, interrupts, toolbelt.Deny("once is enough"))
		assert.Empty(t, run.resume(denial))
		assert.Equal(t, "ship refund read", shop.Ran())
		texts := run.server.Results()
		require.Len(t, texts, 5)
		assert.Contains(t, texts[3], "once is enough")
		assert.Contains(t, texts[4], "the earlier call to refund did not succeed")
	})
}

func TestACheckpointThatIsResumedTwiceRepeatsNothing(t *testing.T) {
	eachPausable(t, func(t *testing.T, newRun newPausable) {
		shop := adaptertest.NewShop(t)
		run := newRun(shop.Registry, adaptertest.Calls("functions.refund", "ship"))
		approval := decide(t, run.start(), toolbelt.Approve())
		run.resume(approval)
		run.resume(approval)
		assert.Equal(t, "refund ship", shop.Ran())
	})
}

// The file is of a run that paused at the second of its calls to read, refund and ship. It is never rewritten.
func TestAStoredCheckpointOpens(t *testing.T) {
	shop := adaptertest.NewShop(t)
	m, server := chatModel(t, adaptertest.Calls("read", "refund", "ship"))
	run := pausableOf[*schema.Message](t, m, shop.Registry, false)
	var err error
	run.store["run"], err = os.ReadFile("testdata/checkpoint-v1.gob")
	require.NoError(t, err)

	interrupts := run.resume(nil)
	assert.Empty(t, run.resume(decide(t, interrupts, toolbelt.Approve())))
	assert.Empty(t, shop.Ran(), "this store does not have the approval")
	texts := server.Results()
	require.Len(t, texts, 3)
	assert.Equal(t, "read is done", texts[0])
	assert.Contains(t, texts[2], "refund")
}

// askColour is one of Eino's tools, which interrupts to ask the user.
type askColour struct{}

func (askColour) Info(context.Context) (*schema.ToolInfo, error) {
	return &schema.ToolInfo{Name: "paint", Desc: "Paints.", ParamsOneOf: schema.NewParamsOneOfByParams(map[string]*schema.ParameterInfo{
		"coats": {Type: schema.Integer, Required: true},
	})}, nil
}

func (askColour) InvokableRun(ctx context.Context, args string, _ ...tool.Option) (string, error) {
	wasInterrupted, _, saved := tool.GetInterruptState[string](ctx)
	if !wasInterrupted {
		return "", tool.StatefulInterrupt(ctx, "Which colour?", args)
	}
	_, _, colour := tool.GetResumeContext[string](ctx)
	return colour + " " + saved, nil
}

func TestAnImportedToolKeepsItsInterrupt(t *testing.T) {
	eachPausable(t, func(t *testing.T, newRun newPausable) {
		for _, needsApproval := range []bool{false, true} {
			var effect toolbelt.Option
			if needsApproval {
				effect = toolbelt.Destructive()
			}
			shop := adaptertest.NewShop(t)
			require.NoError(t, shop.Add(eino.Import(t.Context(), askColour{}, effect)))
			run := newRun(shop.Registry, adaptertest.ReplyOf("paint", `{"coats":"2"}`, "ship", `{}`))
			interrupts := run.start()
			if needsApproval {
				interrupts = run.resume(decide(t, interrupts, toolbelt.Approve()))
			}
			i := slices.IndexFunc(interrupts, func(c *adk.InterruptCtx) bool { return c.Info == "Which colour?" })
			require.GreaterOrEqual(t, i, 0)
			assert.Empty(t, shop.Ran())
			assert.Empty(t, run.resume(map[string]any{interrupts[i].ID: "red"}))
			assert.Equal(t, []string{`red {"coats":2}`, "ship is done"}, run.server.Results())
		}
	})
}
