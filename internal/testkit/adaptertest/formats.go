package adaptertest

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// A format is one provider's way to write replies and tool results.
type format struct {
	wire    string
	results func(request) []string
	whole   func(Reply) object
	stream  func(io.Writer, Reply)
}

func formatAt(path string) (format, bool) {
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return format{"openai-chat", chatResults, chatWhole, chatStream}, true
	case strings.HasSuffix(path, "/responses"):
		return format{"openai-responses", responsesResults, responsesWhole, responsesStream}, true
	case strings.HasSuffix(path, "/messages"):
		return format{"anthropic", anthropicResults, anthropicWhole, anthropicStream}, true
	case strings.HasSuffix(path, "enerateContent"):
		return format{"gemini", geminiResults, geminiWhole, geminiStream}, true
	}
	return format{}, false
}

// A request has the fields of every format in which tool results come.
type request struct {
	Stream   bool
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	Input    []struct{ Type, Output string }
	Contents []struct {
		Parts []struct {
			FunctionResponse *struct{ Response struct{ Result string } }
		}
	}
}

// ending picks a format's word for how the reply ended.
func (r Reply) ending(withText, withCalls, cutOff string) string {
	switch {
	case r.CutOff:
		return cutOff
	case r.Calls != nil:
		return withCalls
	}
	return withText
}

// OpenAI's Chat Completions

func chatResults(r request) (results []string) {
	for _, m := range r.Messages {
		if m.Role != "tool" {
			continue
		}
		var text string
		if json.Unmarshal(m.Content, &text) != nil {
			text = string(m.Content)
		}
		results = append(results, text)
	}
	return results
}

func chatWhole(r Reply) object {
	message := object{"role": "assistant", "content": "done"}
	if r.Calls != nil {
		var calls []object
		for _, c := range r.Calls {
			calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Args}})
		}
		message = object{"role": "assistant", "tool_calls": calls}
	}
	return completion(object{"message": message, "finish_reason": r.ending("stop", "tool_calls", "length")})
}

func chatStream(w io.Writer, r Reply) {
	sendCall := func(call object) {
		sendEvent(w, completion(object{"delta": object{"role": "assistant", "tool_calls": []object{call}}}))
	}
	if r.Calls == nil {
		sendEvent(w, completion(object{"delta": object{"role": "assistant", "content": "done"}}))
	}
	for i, c := range r.Calls {
		sendCall(object{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": ""}})
		if c.Args != "" {
			sendCall(object{"index": i, "function": object{"arguments": c.Args}})
		}
	}
	sendEvent(w, completion(object{"delta": object{}, "finish_reason": r.ending("stop", "tool_calls", "length")}))
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

func completion(choice object) object {
	choice["index"] = 0
	return object{"id": "chat_1", "model": "scripted", "choices": []object{choice}}
}

// OpenAI's Responses

func responsesResults(r request) (results []string) {
	for _, item := range r.Input {
		if item.Type == "function_call_output" {
			results = append(results, item.Output)
		}
	}
	return results
}

func responsesItem(c toolbelt.Call, args, status string) object {
	return object{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": args, "status": status}
}

func responsesOutput(r Reply) (items []object) {
	if r.Calls == nil {
		text := []object{{"type": "output_text", "text": "done"}}
		return []object{{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": text}}
	}
	for _, c := range r.Calls {
		items = append(items, responsesItem(c, c.Args, "completed"))
	}
	if r.CutOff {
		items[len(items)-1]["status"] = "incomplete"
	}
	return items
}

func responsesWhole(r Reply) object {
	response := object{"id": "resp_1", "status": r.ending("completed", "completed", "incomplete"), "output": responsesOutput(r)}
	if r.CutOff {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	return response
}

func responsesStream(w io.Writer, r Reply) {
	sendEvent(w, object{"type": "response.created", "response": object{"id": "resp_1", "status": "in_progress"}})
	for i, item := range responsesOutput(r) {
		if r.Calls == nil {
			sendEvent(w, object{"type": "response.output_item.added", "output_index": i, "item": item})
			sendEvent(w, object{"type": "response.output_text.delta", "output_index": i, "item_id": item["id"], "delta": "done"})
		} else {
			c := r.Calls[i]
			sendEvent(w, object{"type": "response.output_item.added", "output_index": i, "item": responsesItem(c, "", "in_progress")})
			sendEvent(w, object{"type": "response.function_call_arguments.delta", "output_index": i, "item_id": item["id"], "delta": c.Args})
		}
		sendEvent(w, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	sendEvent(w, object{"type": "response." + r.ending("completed", "completed", "incomplete"), "response": responsesWhole(r)})
}

// Anthropic's Messages

func anthropicResults(r request) (results []string) {
	for _, m := range r.Messages {
		var blocks []struct {
			Type    string
			Content []struct{ Text string }
		}
		_ = json.Unmarshal(m.Content, &blocks) // plain text has no results
		for _, block := range blocks {
			if block.Type == "tool_result" {
				results = append(results, block.Content[0].Text)
			}
		}
	}
	return results
}

func anthropicMessage(content []object, stopReason any) object {
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted",
		"content": content, "stop_reason": stopReason, "usage": object{},
	}
}

func anthropicWhole(r Reply) object {
	var content []object
	if r.Calls == nil {
		content = append(content, object{"type": "text", "text": "done"})
	}
	for _, c := range r.Calls {
		input := json.RawMessage(c.Args)
		if !json.Valid(input) { // the API sends no half of an object
			input = json.RawMessage("{}")
		}
		content = append(content, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": input})
	}
	return anthropicMessage(content, r.ending("end_turn", "tool_use", "max_tokens"))
}

func anthropicStream(w io.Writer, r Reply) {
	sendBlock := func(index int, start, delta object) {
		sendEvent(w, object{"type": "content_block_start", "index": index, "content_block": start})
		sendEvent(w, object{"type": "content_block_delta", "index": index, "delta": delta})
		sendEvent(w, object{"type": "content_block_stop", "index": index})
	}
	sendEvent(w, object{"type": "message_start", "message": anthropicMessage([]object{}, nil)})
	if r.Calls == nil {
		sendBlock(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"})
	}
	for i, c := range r.Calls {
		start := object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}
		sendBlock(i, start, object{"type": "input_json_delta", "partial_json": c.Args})
	}
	stop := object{"stop_reason": r.ending("end_turn", "tool_use", "max_tokens")}
	sendEvent(w, object{"type": "message_delta", "delta": stop, "usage": object{}})
	sendEvent(w, object{"type": "message_stop"})
}

// Gemini

func geminiResults(r request) (results []string) {
	for _, content := range r.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				results = append(results, part.FunctionResponse.Response.Result)
			}
		}
	}
	return results
}

func geminiWhole(r Reply) object {
	var parts []object
	if r.Calls == nil {
		parts = append(parts, object{"text": "done"})
	}
	for _, c := range r.Calls {
		call := object{"id": c.ID, "name": c.Name}
		if json.Valid([]byte(c.Args)) { // the API sends no half of an object
			call["args"] = json.RawMessage(c.Args)
		}
		parts = append(parts, object{"functionCall": call})
	}
	candidate := object{"content": object{"role": "model", "parts": parts}, "finishReason": r.ending("STOP", "STOP", "MAX_TOKENS")}
	return object{"candidates": []object{candidate}, "usageMetadata": object{"totalTokenCount": 2}}
}

func geminiStream(w io.Writer, r Reply) { sendEvent(w, geminiWhole(r)) }
