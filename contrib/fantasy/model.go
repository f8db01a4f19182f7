package fantasy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"charm.land/fantasy"

	"github.com/toolbelt/toolbelt"
)

// Model wraps a model so that its calls to these tools reach the registry as
// they were written, and marked if they were cut off. [Toolset.Agent] does this
// itself; use it for a model that a PrepareStep function swaps in.
func (s *Toolset) Model(m fantasy.LanguageModel) fantasy.LanguageModel {
	if _, wrapped := m.(model); wrapped {
		return m
	}
	return model{m}
}

type model struct{ fantasy.LanguageModel }

func (m model) Generate(ctx context.Context, request fantasy.Call) (*fantasy.Response, error) {
	r := runOf(ctx)
	if r == nil {
		return m.LanguageModel.Generate(ctx, request)
	}
	reply := r.newReply(m.LanguageModel, request)
	response, err := m.LanguageModel.Generate(ctx, r.withRequired(request))
	if err != nil {
		return response, err
	}
	packed := *response
	packed.Content = slices.Clone(response.Content)
	var positions []int
	for i, content := range packed.Content {
		if c, ok := fantasy.AsContentType[fantasy.ToolCallContent](content); ok && !c.ProviderExecuted {
			positions = append(positions, i)
		}
	}
	for n, i := range positions {
		c, _ := fantasy.AsContentType[fantasy.ToolCallContent](packed.Content[i])
		end := whole
		if n == len(positions)-1 {
			end = reply.endingOf(response.FinishReason, response.Usage)
		}
		c.ToolName, c.Input = reply.expect(ctx, toolbelt.Call{ID: c.ToolCallID, Name: c.ToolName, Args: c.Input}, end)
		packed.Content[i] = c
	}
	return &packed, nil
}

func (m model) Stream(ctx context.Context, request fantasy.Call) (fantasy.StreamResponse, error) {
	r := runOf(ctx)
	if r == nil {
		return m.LanguageModel.Stream(ctx, request)
	}
	reply := r.newReply(m.LanguageModel, request)
	parts, err := m.LanguageModel.Stream(ctx, r.withRequired(request))
	if err != nil {
		return parts, err
	}
	return func(yield func(fantasy.StreamPart) bool) {
		s := &stream{reply: reply, yield: yield, written: map[string]*strings.Builder{}}
		for part := range parts {
			if !s.pass(ctx, part) {
				return
			}
		}
		s.release(ctx, cutOff)
	}, nil
}

// A stream passes on the parts of a reply. Its methods report whether the reader wants more.
type stream struct {
	reply   *reply
	yield   func(fantasy.StreamPart) bool
	held    *fantasy.StreamPart         // the latest call, until what follows tells whether it is whole
	written map[string]*strings.Builder // the arguments so far, by call id
}

func (s *stream) pass(ctx context.Context, part fantasy.StreamPart) bool {
	goOn := true
	switch part.Type {
	case fantasy.StreamPartTypeFinish:
		goOn = s.release(ctx, s.reply.endingOf(part.FinishReason, part.Usage))
	case fantasy.StreamPartTypeToolInputStart:
		goOn = s.release(ctx, whole)
		s.written[part.ID] = new(strings.Builder)
	case fantasy.StreamPartTypeToolInputDelta:
		if args := s.written[part.ID]; args != nil {
			args.WriteString(cmp.Or(part.Delta, part.ToolCallInput)) // providers differ in the field that they use
		}
	case fantasy.StreamPartTypeToolCall, fantasy.StreamPartTypeTextStart, fantasy.StreamPartTypeReasoningStart:
		goOn = s.release(ctx, whole)
	}
	if !goOn {
		return false
	}
	if part.Type == fantasy.StreamPartTypeToolCall && !part.ProviderExecuted {
		s.held = new(part)
		return true
	}
	return s.yield(part)
}

// release passes on the call that is held, if there is one.
func (s *stream) release(ctx context.Context, end ending) bool {
	if s.held == nil {
		return true
	}
	part := *s.held
	s.held = nil
	call := toolbelt.Call{ID: part.ID, Name: part.ToolCallName, Args: part.ToolCallInput}
	// A provider writes {} for arguments that never came, and Anthropic's also for those that are not JSON.
	if args := s.written[part.ID]; args != nil && call.Args == "{}" {
		call.Args = args.String()
	}
	part.ToolCallName, part.ToolCallInput = s.reply.expect(ctx, call, end)
	return s.yield(part)
}

// withRequired tells the model which arguments are required.
func (r *run) withRequired(request fantasy.Call) fantasy.Call {
	request.Tools = slices.Clone(request.Tools)
	for i, t := range request.Tools {
		if f, ok := t.(fantasy.FunctionTool); ok && r.tools[f.Name] != nil {
			f.InputSchema = maps.Clone(f.InputSchema)
			f.InputSchema["required"] = slices.Clone(r.tools[f.Name].required)
			request.Tools[i] = f
		}
	}
	return request
}
