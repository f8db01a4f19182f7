package bedrock

import (
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
)

type object = map[string]any

// fromContent returns the JSON of a reply's blocks, as far as reading calls and
// text needs it. Each block holds its position, by which it is replayed as it came.
func fromContent(blocks []types.ContentBlock) ([]object, error) {
	var content []object
	for i, b := range blocks {
		part := object{"position": i}
		switch b := b.(type) {
		case *types.ContentBlockMemberText:
			part["text"] = b.Value
		case *types.ContentBlockMemberReasoningContent: // blank text between two of these is kept
			part["reasoningContent"] = object{}
		case *types.ContentBlockMemberCitationsContent:
			var texts []object
			for _, c := range b.Value.Content {
				if text, ok := c.(*types.CitationGeneratedContentMemberText); ok {
					texts = append(texts, object{"text": text.Value})
				}
			}
			part["citationsContent"] = object{"content": texts}
		case *types.ContentBlockMemberToolUse:
			input, err := fromDocument(b.Value.Input)
			if err != nil {
				return nil, err
			}
			part["toolUse"] = object{"toolUseId": b.Value.ToolUseId, "name": b.Value.Name, "type": b.Value.Type, "input": input}
		case *types.UnknownUnionMember: // the SDK could not send it back
			continue
		}
		content = append(content, part)
	}
	return content, nil
}

func fromDocument(d document.Interface) (json.RawMessage, error) {
	if d == nil {
		return nil, nil
	}
	data, err := d.MarshalSmithyDocument()
	if err != nil {
		return nil, fmt.Errorf("bedrock: reading a document: %w", err)
	}
	return data, nil
}

// fromEvent returns an event's JSON, or nothing if it does not bear on the turn.
func fromEvent(event types.ConverseStreamOutput) ([]byte, error) {
	const index = "contentBlockIndex"
	switch e := event.(type) {
	case *types.ConverseStreamOutputMemberContentBlockStart:
		return json.Marshal(object{"contentBlockStart": object{index: e.Value.ContentBlockIndex, "start": fromStart(e.Value.Start)}})
	case *types.ConverseStreamOutputMemberContentBlockDelta:
		change, err := fromDelta(e.Value.Delta)
		if err != nil {
			return nil, err
		}
		var out deltaEvent
		out.Body.Index = e.Value.ContentBlockIndex
		out.Body.Delta = change
		return json.Marshal(&out)
	case *types.ConverseStreamOutputMemberContentBlockStop:
		return json.Marshal(object{"contentBlockStop": object{index: e.Value.ContentBlockIndex}})
	case *types.ConverseStreamOutputMemberMessageStop:
		return json.Marshal(object{"messageStop": object{"stopReason": e.Value.StopReason}})
	}
	return nil, nil
}

func fromStart(start types.ContentBlockStart) object {
	switch s := start.(type) {
	case *types.ContentBlockStartMemberToolUse:
		return object{"toolUse": object{"toolUseId": s.Value.ToolUseId, "name": s.Value.Name, "type": s.Value.Type}}
	case *types.ContentBlockStartMemberToolResult: // of a tool that Bedrock ran
		return object{"toolResult": object{"toolUseId": s.Value.ToolUseId, "status": s.Value.Status, "type": s.Value.Type}}
	}
	return nil
}

// A deltaEvent is a struct because nearly every event is one, and a struct
// marshals several times faster than maps.
type deltaEvent struct {
	Body struct {
		Index *int32 `json:"contentBlockIndex"`
		Delta delta  `json:"delta"`
	} `json:"contentBlockDelta"`
}

// A delta has at most one member set.
type delta struct {
	Text       *string    `json:"text,omitempty"`
	ToolUse    *toolInput `json:"toolUse,omitempty"`
	Reasoning  object     `json:"reasoningContent,omitempty"`
	ToolResult []object   `json:"toolResult,omitempty"`
}

type toolInput struct {
	Input *string `json:"input"`
}

func fromDelta(member types.ContentBlockDelta) (delta, error) {
	switch d := member.(type) {
	case *types.ContentBlockDeltaMemberText:
		return delta{Text: &d.Value}, nil
	case *types.ContentBlockDeltaMemberToolUse:
		return delta{ToolUse: &toolInput{d.Value.Input}}, nil
	case *types.ContentBlockDeltaMemberReasoningContent:
		return delta{Reasoning: fromReasoning(d.Value)}, nil
	case *types.ContentBlockDeltaMemberToolResult:
		var parts []object
		for _, part := range d.Value {
			switch p := part.(type) {
			case *types.ToolResultBlockDeltaMemberText:
				parts = append(parts, object{"text": p.Value})
			case *types.ToolResultBlockDeltaMemberJson:
				data, err := fromDocument(p.Value)
				if err != nil {
					return delta{}, err
				}
				parts = append(parts, object{"json": data})
			}
		}
		return delta{ToolResult: parts}, nil
	}
	return delta{}, nil
}

func fromReasoning(member types.ReasoningContentBlockDelta) object {
	switch d := member.(type) {
	case *types.ReasoningContentBlockDeltaMemberText:
		return object{"text": d.Value}
	case *types.ReasoningContentBlockDeltaMemberSignature:
		return object{"signature": d.Value}
	case *types.ReasoningContentBlockDeltaMemberRedactedContent:
		return object{"redactedContent": d.Value}
	}
	return nil
}
