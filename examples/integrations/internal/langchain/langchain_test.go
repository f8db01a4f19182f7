// Package langchain tests package adapt in langchaingo's own agents, which the core does not import.
package langchain

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/tools"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func toolsOf(reg *toolbelt.Registry) (list []tools.Tool) {
	for _, tool := range adapt.LangChain(reg) {
		list = append(list, tool)
	}
	return list
}

// serve returns the real OpenAI client, for a loopback server that gives this reply.
func serve(t *testing.T, reply adaptertest.Reply) (*adaptertest.Server, llms.Model) {
	server := adaptertest.NewServer(t, reply)
	model, err := openai.New(openai.WithBaseURL(server.URL), openai.WithToken("none"))
	require.NoError(t, err)
	return server, model
}

// runFunctionsAgent returns the results that the model reads after its reply.
func runFunctionsAgent(ctx context.Context, t *testing.T, list []tools.Tool, reply adaptertest.Reply, opts ...agents.Option) []string {
	server, model := serve(t, reply)
	agent := agents.NewOpenAIFunctionsAgent(model, list, opts...)
	_, err := chains.Run(ctx, agents.NewExecutor(agent), "Go ahead.")
	assert.NoError(t, err)
	return server.Results()
}

func TestTheFunctionsAgentKeepsTheContract(t *testing.T) {
	for mode, opts := range map[string][]agents.Option{
		"whole":    nil,
		"streamed": {agents.WithCallbacksHandler(callbacks.SimpleHandler{})},
	} {
		t.Run(mode, func(t *testing.T) {
			play := func(ctx context.Context, t *testing.T, reg *toolbelt.Registry, reply adaptertest.Reply) []string {
				return runFunctionsAgent(ctx, t, toolsOf(reg), reply, opts...)
			}
			adaptertest.RunTurnsOfKnownTools(t, play)
			adaptertest.RunCutOff(t, play)
			adaptertest.Run(t, adaptertest.Adapter{
				HidesProvider: true,
				NoErrorFlag:   true,
				Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
					return func(ctx context.Context, name, args string) (string, bool) {
						return play(ctx, t, reg, adaptertest.ReplyOf(name, args))[0], false
					}
				},
			})
		})
	}
}

// A scripted is a model that gives each reply in turn. Then it answers with the last result.
type scripted struct {
	llms.Model
	left []adaptertest.Reply
}

func (s *scripted) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	last, _ := messages[len(messages)-1].Parts[0].(llms.ToolCallResponse)
	choice := &llms.ContentChoice{Content: last.Content}
	if len(s.left) > 0 {
		for _, c := range s.left[0].Calls {
			call := &llms.FunctionCall{Name: c.Name, Arguments: c.Args}
			choice.ToolCalls = append(choice.ToolCalls, llms.ToolCall{ID: c.ID, FunctionCall: call})
		}
		s.left = s.left[1:]
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

func TestTheNextReplyIsNotHeld(t *testing.T) {
	shop := adaptertest.NewShop(t)
	model := &scripted{left: []adaptertest.Reply{adaptertest.Calls("decline", "ship"), adaptertest.Calls("read", "ship")}}
	agent := agents.NewOpenAIFunctionsAgent(model, toolsOf(shop.Registry))
	_, err := chains.Run(t.Context(), agents.NewExecutor(agent), "Go ahead.")
	require.NoError(t, err)
	assert.Equal(t, "decline read ship", shop.Ran())
}

func TestAnAgentThatMakesOneCallInAReplyIsNotHeld(t *testing.T) {
	action := func(tool string) string { return "Action: " + tool + "\nAction Input: {}" }
	for name, newAgent := range map[string]func(list []tools.Tool) agents.Agent{
		"one-shot": func(list []tools.Tool) agents.Agent {
			return agents.NewOneShotAgent(fake.NewFakeLLM([]string{action("decline"), action("ship"), "Final Answer: done"}), list)
		},
		"conversational": func(list []tools.Tool) agents.Agent {
			return agents.NewConversationalAgent(fake.NewFakeLLM([]string{action("decline"), action("ship"), "AI: done"}), list)
		},
	} {
		for _, isShared := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", shared=", isShared), func(t *testing.T) {
				shop := adaptertest.NewShop(t)
				list := toolsOf(shop.Registry)
				if isShared {
					runFunctionsAgent(t.Context(), t, list, adaptertest.Reply{})
				}
				_, err := chains.Run(t.Context(), agents.NewExecutor(newAgent(list)), "Go ahead.")
				require.NoError(t, err)
				assert.Equal(t, "decline ship", shop.Ran())
			})
		}
	}
}

// A logged is a host's wrapper, which reads its tool's name and description for each call.
type logged struct {
	tools.Tool
	log *strings.Builder
}

func (l logged) Call(ctx context.Context, input string) (string, error) {
	fmt.Fprintln(l.log, l.Name(), l.Description())
	return l.Tool.Call(ctx, input)
}

func TestAWrapperThatReadsItsToolDoesNotEndTheReply(t *testing.T) {
	shop := adaptertest.NewShop(t)
	list := toolsOf(shop.Registry)
	for i, tool := range list {
		list[i] = logged{Tool: tool, log: new(strings.Builder)}
	}
	runFunctionsAgent(t.Context(), t, list, adaptertest.Calls("decline", "ship"))
	assert.Equal(t, "decline", shop.Ran())
}

func TestAgentsThatShareTheirToolsAreHeldApart(t *testing.T) {
	list := toolsOf(adaptertest.NewShop(t).Registry)
	var running sync.WaitGroup
	for range 20 {
		running.Go(func() {
			results := runFunctionsAgent(t.Context(), t, list, adaptertest.Calls("decline", "ship"))
			assert.Contains(t, results[1], "did not run")
		})
		running.Go(func() {
			results := runFunctionsAgent(t.Context(), t, list, adaptertest.Calls("read", "ship"))
			assert.Equal(t, "ship is done", results[1])
		})
	}
	running.Wait()
}
