package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
)

var chatWire = provider.OpenAIChat.Strict()

func runChat(ctx context.Context, client *openai.Client, reg *toolbelt.Registry, stream bool) (string, error) {
	params := openai.ChatCompletionNewParams{
		Model:    *model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(demo.Question)},
	}

	for range demo.MaxTurns {
		req, err := chatWire.Request(reg, provider.Choice{})
		if err != nil {
			return "", err
		}
		params.SetExtraFields(req.Fields)

		turn, err := askChat(ctx, client, params, stream)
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
		answers, err := chatWire.Messages(results)
		if err != nil {
			return "", err
		}
		params.Messages, err = provider.Append(params.Messages,
			param.Override[openai.ChatCompletionMessageParamUnion], turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", demo.ErrTurns
}

func askChat(ctx context.Context, client *openai.Client, params openai.ChatCompletionNewParams, stream bool) (provider.Turn, error) {
	if stream {
		return provider.ReadEvents(chatWire, client.Chat.Completions.NewStreaming(ctx, params), demo.Watch)
	}
	response, err := client.Chat.Completions.New(ctx, params)
	if err != nil {
		return provider.Turn{}, err
	}
	return chatWire.Turn([]byte(response.RawJSON()))
}
