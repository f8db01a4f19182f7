package eino

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
)

// Eino passes a tool only its arguments. The rest of the model's reply is in the
// field Messages of an agent's state, whose type is private. What became of the
// reply's calls is noted in its Extra, so that a checkpoint keeps it.

type givenKey struct{}

// givenState stands in for the state of a graph.
type givenState struct {
	mu       sync.Mutex
	Messages any
}

// WithReply tells the tools which reply they are answering. Use it when you
// invoke a tools node yourself, with a new context for each reply. Agents, and
// graphs whose state has a field Messages that ends with the reply, do not need it.
func WithReply[M *schema.Message | *schema.AgenticMessage](ctx context.Context, reply M) context.Context {
	return context.WithValue(ctx, givenKey{}, &givenState{Messages: []M{reply}})
}

// A reply is a message of either of Eino's types.
type reply struct {
	finish string // "" if it is not known
	extra  map[string]any

	// One of these is set. It points into the state's list of messages.
	classic **schema.Message
	agentic **schema.AgenticMessage
}

// setExtra puts a copy of the message in its place, since the host may be reading the original.
func (r reply) setExtra(key, value string) {
	extra := map[string]any{}
	maps.Copy(extra, r.extra)
	extra[key] = value
	if r.classic != nil {
		copied := **r.classic
		copied.Extra = extra
		*r.classic = &copied
	} else {
		copied := **r.agentic
		copied.Extra = extra
		*r.agentic = &copied
	}
}

// lastReply returns the latest of messages that has calls.
func lastReply(messages any) reply {
	switch list := messages.(type) {
	case []*schema.Message:
		for i, m := range slices.Backward(list) {
			if m != nil && len(m.ToolCalls) > 0 {
				return classicReply(&list[i])
			}
		}
	case []*schema.AgenticMessage:
		for i, m := range slices.Backward(list) {
			if m != nil && slices.ContainsFunc(m.ContentBlocks, isCall) {
				return agenticReply(&list[i])
			}
		}
	}
	return reply{}
}

func classicReply(slot **schema.Message) reply {
	m := *slot
	r := reply{extra: m.Extra, classic: slot}
	if m.ResponseMeta != nil {
		r.finish = m.ResponseMeta.FinishReason
	}
	return r
}

func isCall(block *schema.ContentBlock) bool { return block != nil && block.FunctionToolCall != nil }

func agenticReply(slot **schema.AgenticMessage) reply {
	m := *slot
	r := reply{extra: m.Extra, agentic: slot}
	switch meta := m.ResponseMeta; {
	case meta == nil:
	case meta.OpenAIExtension != nil:
		r.finish = string(meta.OpenAIExtension.Status)
	case meta.ClaudeExtension != nil:
		r.finish = meta.ClaudeExtension.StopReason
	case meta.GeminiExtension != nil:
		r.finish = meta.GeminiExtension.FinishReason
	}
	return r
}

// withReply calls use with the reply that made a call, under the lock of the state
// that holds it. If there is no such reply, use is not called.
func withReply(ctx context.Context, call callName, use func(r reply, at position, state reflect.Type)) {
	found := false
	search := func(_ context.Context, state any) error {
		v := reflect.Indirect(reflect.ValueOf(state))
		if v.Kind() != reflect.Struct {
			return nil
		}
		field := v.FieldByName("Messages")
		if !field.IsValid() || !field.CanInterface() {
			return nil
		}
		r := lastReply(field.Interface())
		if at, ok := r.find(call); ok {
			found = true
			use(r, at, v.Type())
		}
		return nil
	}
	_ = compose.ProcessState(ctx, search) // it fails if there is no state
	if found {
		return
	}
	if given, ok := ctx.Value(givenKey{}).(*givenState); ok {
		given.mu.Lock()
		defer given.mu.Unlock()
		_ = search(ctx, given)
	}
}

// An ending says whether the model finished writing a call.
type ending int

const (
	whole ending = iota
	cutOff
	unknownEnding
)

// Eino passes on each provider's own word for how a reply ended.
var (
	wholeReasons = []string{"tool_calls", "tool_use", "function_call", "stop", "end_turn", "completed"}
	cutReasons   = []string{
		"length", "max_tokens", "model_length", "model_context_window_exceeded", "content_filter", "refusal", "safety",
		"error", "incomplete", "failed", "cancelled",
		"in_progress", // the latest status of a stream of Responses that broke off
	}
)

func (r reply) endingOf(at position) ending {
	finish := strings.ToLower(r.finish)
	switch {
	case !at.endsReply || slices.Contains(wholeReasons, finish):
		return whole
	case slices.Contains(cutReasons, finish):
		return cutOff
	}
	return unknownEnding
}
