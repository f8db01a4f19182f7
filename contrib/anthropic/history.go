package anthropic

import (
	"encoding/json"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/toolbelt/toolbelt"
)

// paramsOf returns a runner's tools and conversation, or nil for a runner that is not the SDK's.
func paramsOf(runner any) *anthropic.BetaToolRunnerParams {
	switch r := runner.(type) {
	case *anthropic.BetaToolRunner:
		return &r.Params
	case *anthropic.BetaToolRunnerStreaming:
		return &r.Params
	}
	return nil
}

// droppedCalls returns the calls of the paused replies that lead up to the latest
// one, except those that it makes again. The runner resumes a pause_turn without
// making its calls, so a later write would overtake them.
func droppedCalls(params *anthropic.BetaToolRunnerParams, latest []*anthropic.BetaContentBlockUnion) (calls []toolbelt.Call) {
	replies := latestReplies(params)
	if len(replies) < 2 {
		return nil
	}
	madeAgain := map[startedAs]bool{}
	for _, block := range latest {
		input, _ := rewritten(block.Input)
		madeAgain[startedAs{block.Name, input}] = true
	}
	for _, reply := range replies[:len(replies)-1] {
		for _, block := range reply.OfAssistant.Content {
			use := block.OfToolUse
			if use == nil {
				continue
			}
			input, _ := json.Marshal(use.Input)
			if !madeAgain[startedAs{use.Name, string(input)}] {
				calls = append(calls, toolbelt.Call{ID: use.ID, Name: use.Name})
			}
		}
	}
	return calls
}

// latestReplies returns the conversation's last run of assistant messages.
func latestReplies(params *anthropic.BetaToolRunnerParams) []anthropic.BetaMessageParam {
	if params == nil {
		return nil
	}
	end := len(params.Messages)
	for end > 0 && params.Messages[end-1].OfAssistant == nil {
		end--
	}
	start := end
	for start > 0 && params.Messages[start-1].OfAssistant != nil {
		start--
	}
	return params.Messages[start:end]
}

// keepExact puts a call's own arguments into the conversation, where the SDK has rounded
// a number. The model would read the wrong id, and use it in its next call.
func keepExact(params *anthropic.BetaToolRunnerParams, call *anthropic.BetaContentBlockUnion) {
	replies := latestReplies(params)
	if len(replies) == 0 {
		return
	}
	for _, block := range replies[len(replies)-1].OfAssistant.Content {
		if block.OfToolUse != nil && block.OfToolUse.ID == call.ID {
			block.OfToolUse.Input = call.Input
		}
	}
}

// hasRoundedCall reports whether a call before the latest reply has a number that the SDK may
// have rounded, as it does when it decodes a stored conversation. The model may copy that.
func hasRoundedCall(params *anthropic.BetaToolRunnerParams) bool {
	if params == nil {
		return false
	}
	isRounded := func(block anthropic.BetaContentBlockParamUnion) bool {
		return block.OfToolUse != nil && hasLargeNumber(block.OfToolUse.Input)
	}
	isEarlier := false
	for _, message := range slices.Backward(params.Messages) {
		if message.OfAssistant == nil {
			continue
		}
		if isEarlier && slices.ContainsFunc(message.OfAssistant.Content, isRounded) {
			return true
		}
		isEarlier = true
	}
	return false
}

// offeredBy returns the names of the tools that a runner offers the model now.
func offeredBy(params *anthropic.BetaToolRunnerParams) map[string]bool {
	if params == nil {
		return nil
	}
	offered := map[string]bool{}
	for _, definition := range params.Tools {
		offered[nameOf(definition)] = true
	}
	for _, message := range params.Messages {
		if message.OfSystem == nil {
			continue
		}
		for _, change := range message.OfSystem.Content {
			added, removed := change.OfToolAddition, change.OfToolRemoval
			switch {
			case added != nil && added.Tool.OfToolReference != nil:
				offered[added.Tool.OfToolReference.Name] = true
			case added != nil && added.Tool.OfToolDefinition != nil:
				offered[nameOf(added.Tool.OfToolDefinition.Definition)] = true
			case removed != nil && removed.Tool.OfToolReference != nil:
				delete(offered, removed.Tool.OfToolReference.Name)
			}
		}
	}
	return offered
}

// nameOf also reads the name of a tool that Anthropic defines, which appears only in its JSON.
func nameOf(definition anthropic.BetaToolUnionParam) string {
	if name := definition.GetName(); name != nil && *name != "" {
		return *name
	}
	var wire struct{ Name string }
	data, _ := json.Marshal(definition)
	_ = json.Unmarshal(data, &wire)
	return wire.Name
}
