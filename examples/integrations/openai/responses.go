package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
)

var responsesWire = provider.OpenAIResponses.Strict()

func runResponses(ctx context.Context, client *openai.Client, reg *toolbelt.Registry, stream bool) (string, error) {
	params := responses.ResponseNewParams{Model: *model}
	params.Input.OfInputItemList = responses.ResponseInputParam{
		responses.ResponseInputItemParamOfMessage(demo.Question, responses.EasyInputMessageRoleUser),
	}

	for range demo.MaxTurns {
		req, err := responsesWire.Request(reg, provider.Choice{})
		if err != nil {
			return "", err
		}
		params.SetExtraFields(req.Fields)

		turn, err := askResponses(ctx, client, params, stream)
		switch {
		case errors.Is(err, provider.ErrAskAgain):
			log.Println(err)
		case err != nil:
			return turn.Text, err
		case len(turn.Calls) == 0 && turn.CutOff:
			return turn.Text, fmt.Errorf("the answer was cut off: %s", turn.StopReason)
		case len(turn.Calls) == 0:
			return turn.Text, nil
		}
		results := reg.CallAll(ctx, turn.Calls)
		for slices.ContainsFunc(results, demo.AwaitsDecision) {
			results = reg.ResumeAll(ctx, turn.Calls, results, demo.Decide)
		}
		for _, res := range results {
			if res.Final {
				return res.Value.(demo.Reply).Text, nil
			}
		}
		answers, err := responsesWire.Messages(results)
		if err != nil {
			return "", err
		}
		params.Input.OfInputItemList, err = provider.Append(params.Input.OfInputItemList,
			param.Override[responses.ResponseInputItemUnionParam], turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", demo.ErrTurns
}

func askResponses(ctx context.Context, client *openai.Client, params responses.ResponseNewParams, stream bool) (provider.Turn, error) {
	if stream {
		return provider.ReadEvents(responsesWire, client.Responses.NewStreaming(ctx, params), demo.Watch)
	}
	response, err := client.Responses.New(ctx, params)
	if err != nil {
		return provider.Turn{}, err
	}
	return responsesWire.Turn([]byte(response.RawJSON()))
}
