// Package bedrock joins a toolbelt registry to the Converse API of the AWS SDK.
//
// The SDK's types are unions that encoding/json cannot fill, so this package
// converts between them and the JSON of [provider.Bedrock]. Schemas keep their
// key order, and no number is rounded.
//
// Each turn of a conversation takes three steps of an [Adapter]:
//
//  1. [Adapter.ToolConfig] gives the request's tools.
//  2. [Adapter.Turn] or [Adapter.StreamTurn] reads the calls in the reply.
//  3. [Adapter.Messages] turns their results into messages, which follow the turn's own.
package bedrock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

// An Adapter speaks one variant of the Bedrock format. The zero Adapter is
// ready, and safe for concurrent use.
type Adapter struct {
	// Wire is [provider.Bedrock], or what one of its methods, such as Strict or Cached, returned.
	Wire provider.Wire
}

func (a Adapter) wire() provider.Wire {
	if a.Wire == (provider.Wire{}) {
		return provider.Bedrock
	}
	return a.Wire
}

// A Turn is a [provider.Turn] with its messages as the SDK takes them.
type Turn struct {
	Calls      []toolbelt.Call
	Text       string
	Messages   []types.Message // to append to the conversation before the results
	StopReason types.StopReason
	CutOff     bool
}

// toTurn converts turn, and passes on the error that came with it.
func toTurn(turn provider.Turn, err error, original []types.ContentBlock) (Turn, error) {
	messages, convertErr := toMessages(turn.Messages, original)
	return Turn{turn.Calls, turn.Text, messages, types.StopReason(turn.StopReason), turn.CutOff}, cmp.Or(err, convertErr)
}

// ToolConfig returns a request's ToolConfig, which is nil for an empty registry.
// [provider.Wire.Request] has the notes on what was moved or sent non-strict.
func (a Adapter) ToolConfig(reg *toolbelt.Registry, choice provider.Choice) (*types.ToolConfiguration, error) {
	req, err := a.wire().Request(reg, choice)
	if err != nil || len(req.Fields) == 0 {
		return nil, err
	}
	raw, _ := req.Fields["toolConfig"].(json.RawMessage)
	var config toolConfig
	if err := json.Unmarshal(raw, &config); err != nil || len(config.Tools) == 0 {
		return nil, fmt.Errorf("bedrock: %s is not a Bedrock format", a.Wire)
	}
	return config.toSDK(), nil
}

// Messages returns the messages that answer a turn's calls; see [provider.Wire.Messages].
func (a Adapter) Messages(results []toolbelt.Result) ([]types.Message, error) {
	raw, err := a.wire().Messages(results)
	if err != nil {
		return nil, err
	}
	return toMessages(raw, nil)
}

var errNoOutput = errors.New("bedrock: the output holds no reply")

// Turn reads the output of Converse; see [provider.Wire.Turn].
func (a Adapter) Turn(out *bedrockruntime.ConverseOutput) (Turn, error) {
	if out == nil {
		return Turn{}, errNoOutput
	}
	message, ok := out.Output.(*types.ConverseOutputMemberMessage)
	if !ok {
		return Turn{}, errNoOutput
	}
	content, err := fromContent(message.Value.Content)
	if err != nil {
		return Turn{}, err
	}
	body, err := json.Marshal(object{"output": object{"message": object{"content": content}}, "stopReason": out.StopReason})
	if err != nil {
		return Turn{}, err
	}
	turn, err := a.wire().Turn(body)
	return toTurn(turn, err, message.Value.Content)
}

// StreamTurn reads the output of ConverseStream to its end and closes it; see
// [provider.Stream.Turn]. If watch is not nil, it gets each step at once.
func (a Adapter) StreamTurn(out *bedrockruntime.ConverseStreamOutput, watch func(provider.Delta)) (Turn, error) {
	if out == nil || out.GetStream() == nil {
		return Turn{}, errNoOutput
	}
	events := out.GetStream()
	defer events.Close()
	s := a.wire().NewStream(watch)
	for event := range events.Events() {
		data, err := fromEvent(event)
		s.Fail(err)
		if s.Add(data) != nil {
			break
		}
	}
	s.Fail(events.Err())
	turn, err := s.Turn()
	return toTurn(turn, err, nil)
}
