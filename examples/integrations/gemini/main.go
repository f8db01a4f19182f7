// Gemini runs an agent loop with google.golang.org/genai. It talks to a scripted
// server on the loopback interface, or to the Gemini API if GEMINI_API_KEY is set.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"google.golang.org/genai"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

var (
	wire  = provider.Gemini.Strict()
	model = flag.String("model", "gemini-3-flash-preview", "the model to ask")
)

func main() {
	stream := flag.Bool("stream", false, "stream the replies")
	flag.Parse()

	config := &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: os.Getenv("GEMINI_API_KEY")}
	if config.APIKey == "" {
		server := demo.Serve(providertest.Gemini)
		defer server.Close()
		config = scripted(server.URL)
	}
	client, err := genai.NewClient(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	demo.Report(run(context.Background(), client, demo.Tools(), *stream))
}

func scripted(url string) *genai.ClientConfig {
	return &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: "none", HTTPOptions: genai.HTTPOptions{BaseURL: url}}
}

func run(ctx context.Context, client *genai.Client, reg *toolbelt.Registry, stream bool) (string, error) {
	contents := genai.Text(demo.Question)
	for range demo.MaxTurns {
		req, err := wire.Request(reg, provider.Choice{})
		if err != nil {
			return "", err
		}
		// ExtraBody is sent as it is. The numbers in config.Tools would pass through float64.
		config := &genai.GenerateContentConfig{HTTPOptions: &genai.HTTPOptions{ExtraBody: req.Fields}}

		turn, err := ask(ctx, client, contents, config, stream)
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
		contents, err = provider.Append(contents, nil, turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", demo.ErrTurns
}

func ask(ctx context.Context, client *genai.Client, contents []*genai.Content, config *genai.GenerateContentConfig, stream bool) (provider.Turn, error) {
	if stream {
		return provider.ReadSeq(wire, client.Models.GenerateContentStream(ctx, *model, contents, config), demo.Watch)
	}
	response, err := client.Models.GenerateContent(ctx, *model, contents, config)
	if err != nil {
		return provider.Turn{}, err
	}
	body, err := json.Marshal(response)
	if err != nil {
		return provider.Turn{}, err
	}
	return wire.Turn(body)
}
