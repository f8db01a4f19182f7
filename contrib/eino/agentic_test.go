package eino_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/cloudwego/eino/schema/claude"
	"github.com/cloudwego/eino/schema/gemini"
	openaischema "github.com/cloudwego/eino/schema/openai"

	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// agentic gives a chat model the other type of message. A stream is passed on
// piece by piece, as Eino's agentic models do, so that Eino itself joins the calls.
type agentic struct {
	chat model.BaseChatModel
	meta metaOf
}

// A metaOf says in one provider's way how a reply ended. finish is the chat model's reason, or "" at the start.
type metaOf func(finish string) *schema.AgenticResponseMeta

func asResponses(finish string) *schema.AgenticResponseMeta {
	statuses := map[string]openaischema.ResponseStatus{"": "in_progress", "length": "incomplete", "tool_calls": "completed", "stop": "completed"}
	return &schema.AgenticResponseMeta{OpenAIExtension: &openaischema.ResponseMetaExtension{Status: statuses[finish]}}
}

var metas = map[string]metaOf{
	"Claude": func(finish string) *schema.AgenticResponseMeta {
		reasons := map[string]string{"length": "max_tokens", "tool_calls": "tool_use", "stop": "end_turn"}
		return &schema.AgenticResponseMeta{ClaudeExtension: &claude.ResponseMetaExtension{StopReason: reasons[finish]}}
	},
	"Gemini": func(finish string) *schema.AgenticResponseMeta {
		reasons := map[string]string{"length": "MAX_TOKENS", "tool_calls": "STOP", "stop": "STOP"}
		return &schema.AgenticResponseMeta{GeminiExtension: &gemini.ResponseMetaExtension{FinishReason: reasons[finish]}}
	},
	"hidden": func(string) *schema.AgenticResponseMeta { return nil },
}

func (a agentic) Generate(ctx context.Context, input []*schema.AgenticMessage, _ ...model.Option) (*schema.AgenticMessage, error) {
	m, err := a.chat.Generate(ctx, toClassic(input))
	if err != nil {
		return nil, err
	}
	return a.toAgentic(m, false), nil
}

func (a agentic) Stream(ctx context.Context, input []*schema.AgenticMessage, _ ...model.Option) (*schema.StreamReader[*schema.AgenticMessage], error) {
	stream, err := a.chat.Stream(ctx, toClassic(input))
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	chunks := []*schema.AgenticMessage{{Role: schema.AgenticRoleTypeAssistant, ResponseMeta: a.meta("")}}
	for {
		m, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return schema.StreamReaderFromArray(chunks), nil
		}
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, a.toAgentic(m, true))
	}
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

func (a agentic) toAgentic(m *schema.Message, isChunk bool) *schema.AgenticMessage {
	out := &schema.AgenticMessage{Role: schema.AgenticRoleTypeAssistant}
	text := schema.NewContentBlock(&schema.AssistantGenText{Text: m.Content})
	if isChunk {
		text.StreamingMeta = &schema.StreamingMeta{Index: 0}
	}
	out.ContentBlocks = append(out.ContentBlocks, text)
	for _, c := range m.ToolCalls {
		call := schema.NewContentBlock(&schema.FunctionToolCall{CallID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
		if isChunk {
			call.StreamingMeta = &schema.StreamingMeta{Index: 1 + *c.Index}
		}
		out.ContentBlocks = append(out.ContentBlocks, call)
	}
	if m.ResponseMeta != nil && m.ResponseMeta.FinishReason != "" {
		out.ResponseMeta = a.meta(m.ResponseMeta.FinishReason)
	}
	return out
}

func agenticKind(meta metaOf) agentKind {
	return func(ctx context.Context, t *testing.T, m *openai.ChatModel, config compose.ToolsNodeConfig, streamed bool) {
		runADK[*schema.AgenticMessage](ctx, t, agentic{m, meta}, config, streamed)
	}
}

func TestAnAgenticModelOfAnyProviderRunsNoCutCall(t *testing.T) {
	for name, meta := range metas {
		t.Run(name+"/whole", func(t *testing.T) { adaptertest.RunCutOff(t, agenticKind(meta).play(false)) })
		t.Run(name+"/streamed", func(t *testing.T) { adaptertest.RunCutOff(t, agenticKind(meta).play(true)) })
	}
}

func TestAnAgenticStreamThatBreaksOffRunsNoCutCall(t *testing.T) {
	neverEnds := func(string) *schema.AgenticResponseMeta { return asResponses("") }
	adaptertest.RunCutOff(t, agenticKind(neverEnds).play(true))
}
