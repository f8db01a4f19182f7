// Package anthropic gives a registry's tools to the tool runner of Anthropic's SDK.
//
// [NewRunner] builds the runner. Every call then goes through the registry, in
// the order of the model's reply and with the arguments as the model wrote them.
// A call that needs approval stops the runner, and [Continue] takes the run up again.
//
// A loop of your own needs only [provider.Anthropic], and not this module.
package anthropic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/provider"
)

// NewRunner returns a runner with the tools that reg lists now. build is the
// SDK's constructor, client.Beta.Messages.NewToolRunner or NewToolRunnerStreaming,
// or a function that passes its arguments on to one, with more tools.
//
// The calls of a turn run as in [toolbelt.Registry.CallAll], with the arguments
// as the model wrote them. The tools work with this runner only.
//
// When a call is parked, the runner's next step fails with an [*adapt.Paused]
// and sends nothing; see [Continue].
//
// A final result, such as that of a [toolbelt.Answer], ends the run without another
// request. The runner's last message has the result's text. The API has not seen
// that message, so fork a message thread of your own before you go on with it.
func NewRunner[R interface{ LastMessage() *anthropic.BetaMessage }](
	reg *toolbelt.Registry,
	build func([]anthropic.BetaTool, anthropic.BetaToolRunnerParams, ...option.RequestOption) R,
	params anthropic.BetaToolRunnerParams,
	opts ...option.RequestOption,
) (runner R, err error) {
	specs, err := adapt.FixedSpecs(reg)
	if err != nil {
		return runner, err
	}
	rendered, err := reg.Render(provider.Anthropic)
	if err != nil {
		return runner, err
	}
	var definitions []definition
	if err := json.Unmarshal(rendered, &definitions); err != nil {
		return runner, err
	}
	d := &dispatcher{reg: reg, specs: map[string]toolbelt.Spec{}}
	for _, spec := range specs {
		d.specs[spec.PortableName()] = spec
	}
	var tools []anthropic.BetaTool
	for _, definition := range definitions {
		tools = append(tools, &tool{definition, d})
	}
	runner = build(tools, params, append(slices.Clip(opts), option.WithMiddleware(d.intercept))...)
	d.runner = runner
	return runner, nil
}

// Continue returns the messages with which a new runner takes up a paused run.
// messages are the paused runner's. results take the place of those with the same
// call ids in its last turn.
func Continue(messages []anthropic.BetaMessageParam, results ...toolbelt.Result) ([]anthropic.BetaMessageParam, error) {
	messages = slices.Clone(messages)
	for _, res := range results {
		if err := replaceResult(messages, res); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func replaceResult(messages []anthropic.BetaMessageParam, res toolbelt.Result) error {
	block, err := blockOf(res)
	if err != nil {
		return err
	}
	for i, message := range slices.Backward(messages) {
		if message.OfAssistant != nil {
			break
		}
		if message.OfUser == nil {
			continue
		}
		user := *message.OfUser
		user.Content = slices.Clone(user.Content)
		for j, content := range user.Content {
			if content.OfToolResult != nil && content.OfToolResult.ToolUseID == res.CallID {
				user.Content[j].OfToolResult = &block
				messages[i].OfUser = &user
				return nil
			}
		}
	}
	if res.Status == toolbelt.StatusInvalid || res.Status == toolbelt.StatusUnknownTool {
		return nil // such as a call that the runner dropped with a paused reply
	}
	return fmt.Errorf("the last turn has no result with the call id %q", res.CallID)
}

type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type tool struct {
	definition definition
	dispatcher *dispatcher
}

func (t *tool) Name() string        { return t.definition.Name }
func (t *tool) Description() string { return t.definition.Description }

func (t *tool) InputSchema() anthropic.BetaToolInputSchemaParam {
	return param.Override[anthropic.BetaToolInputSchemaParam](t.definition.InputSchema)
}

// Execute returns a failure as an error with only the text that the model may
// read, since that is the runner's one way to set is_error.
func (t *tool) Execute(ctx context.Context, input json.RawMessage) ([]anthropic.BetaToolResultBlockParamContentUnion, error) {
	res := t.dispatcher.answer(ctx, t.Name(), input)
	switch {
	case res.IsError():
		return nil, errors.New(res.Text)
	case len(res.Media) == 0:
		return []anthropic.BetaToolResultBlockParamContentUnion{{OfText: &anthropic.BetaTextBlockParam{Text: res.Text}}}, nil
	}
	block, err := blockOf(res)
	return block.Content, err
}

// blockOf has package provider write a result, as it knows which media the API takes.
func blockOf(res toolbelt.Result) (anthropic.BetaToolResultBlockParam, error) {
	var messages [1]struct {
		Content [1]anthropic.BetaToolResultBlockParam
	}
	written, err := provider.Anthropic.Messages([]toolbelt.Result{res})
	if err == nil {
		err = json.Unmarshal(written, &messages)
	}
	return messages[0].Content[0], err
}
