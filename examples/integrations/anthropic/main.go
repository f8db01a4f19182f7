// Anthropic runs an agent loop with anthropic-sdk-go. It talks to a scripted
// server on the loopback interface, or to Anthropic if ANTHROPIC_API_KEY is set.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

var (
	wire  = provider.Anthropic.Strict()
	model = flag.String("model", "claude-sonnet-4-6", "the model to ask")
)

func main() {
	stream := flag.Bool("stream", false, "stream the replies")
	flag.Parse()

	var client anthropic.Client
	if os.Getenv("ANTHROPIC_API_KEY") != "" {
		client = anthropic.NewClient()
	} else {
		server := demo.Serve(providertest.Anthropic)
		defer server.Close()
		client = scripted(server.URL)
	}
	demo.Report(run(context.Background(), &client, demo.Tools(), *stream))
}

func scripted(url string) anthropic.Client {
	return anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey("none"))
}

func run(ctx context.Context, client *anthropic.Client, reg *toolbelt.Registry, stream bool) (string, error) {
	params := anthropic.MessageNewParams{
		Model:     *model,
		MaxTokens: 1024,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(demo.Question))},
	}

	for range demo.MaxTurns {
		req, err := wire.Request(reg, provider.Choice{})
		if err != nil {
			return "", err
		}
		params.SetExtraFields(req.Fields)

		turn, err := ask(ctx, client, params, stream)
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
		answers, err := wire.Messages(results)
		if err != nil {
			return "", err
		}
		params.Messages, err = provider.Append(params.Messages, param.Override[anthropic.MessageParam], turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", demo.ErrTurns
}

func ask(ctx context.Context, client *anthropic.Client, params anthropic.MessageNewParams, stream bool) (provider.Turn, error) {
	if stream {
		return provider.ReadEvents(wire, client.Messages.NewStreaming(ctx, params), demo.Watch)
	}
	message, err := client.Messages.New(ctx, params)
	if err != nil {
		return provider.Turn{}, err
	}
	return wire.Turn([]byte(message.RawJSON()))
}
