// Local runs an agent loop against llama.cpp or Ollama, with net/http and no SDK.
//
//	go run ./local -llama http://localhost:8080
//	go run ./local -ollama http://localhost:11434 -model qwen3
//
// With neither flag it talks to a scripted server on the loopback interface.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

var model = flag.String("model", "qwen3", "the model to ask; llama.cpp ignores it if it serves only one")

// A server is where to send requests, and in which format.
type server struct {
	url  string
	wire provider.Wire
}

// Open models often leave a call in their text, so both formats read those too.
func llamaCpp(base string) server {
	return server{strings.TrimSuffix(base, "/") + "/v1/chat/completions", provider.LlamaCpp.TextCalls()}
}

func ollama(base string) server {
	return server{strings.TrimSuffix(base, "/") + "/api/chat", provider.Ollama.TextCalls()}
}

func main() {
	llamaURL := flag.String("llama", "", "the address of llama-server")
	ollamaURL := flag.String("ollama", "", "the address of Ollama")
	stream := flag.Bool("stream", false, "stream the replies")
	flag.Parse()

	var s server
	switch {
	case *llamaURL != "":
		s = llamaCpp(*llamaURL)
	case *ollamaURL != "":
		s = ollama(*ollamaURL)
	default:
		scripted := demo.Serve(providertest.OpenAIChat)
		defer scripted.Close()
		s = llamaCpp(scripted.URL)
	}
	demo.Report(run(context.Background(), s, demo.Tools(), *stream))
}

func run(ctx context.Context, s server, reg *toolbelt.Registry, stream bool) (string, error) {
	messages := []any{map[string]string{"role": "user", "content": demo.Question}}
	for range demo.MaxTurns {
		req, err := s.wire.Request(reg, provider.Choice{})
		if err != nil {
			return "", err
		}
		body := map[string]any{"model": *model, "messages": messages, "stream": stream}
		maps.Copy(body, req.Fields)
		turn, err := ask(ctx, s, body)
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
		answers, err := s.wire.Messages(results)
		if err != nil {
			return "", err
		}
		messages, err = provider.Append(messages, nil, turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", demo.ErrTurns
}

func ask(ctx context.Context, s server, body map[string]any) (provider.Turn, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return provider.Turn{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(data))
	if err != nil {
		return provider.Turn{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Close = true // llama.cpp may have closed a kept connection, and a POST is not retried
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return provider.Turn{}, err
	}
	defer resp.Body.Close()

	// A Stream also reads a whole response, and an error body.
	reply := s.wire.NewStream(demo.Watch)
	_, _ = reply.ReadFrom(resp.Body) // Turn repeats the error
	turn, err := reply.Turn()
	if err != nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %w", resp.Status, err)
	}
	return turn, err
}
