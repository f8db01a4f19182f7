package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

// format is the provider's way of writing tools, calls and results.
var format = provider.OpenAIChat

const maxTurns = 10

// runAgent lets the model call tools until it has an answer to the question.
func runAgent(ctx context.Context, reg *toolbelt.Registry, question string) (string, error) {
	tools, err := format.Request(reg, provider.Choice{})
	if err != nil {
		return "", err
	}
	messages := []any{map[string]string{"role": "user", "content": question}}

	for range maxTurns {
		// 1. Send the conversation and the tools.
		body := map[string]any{"model": os.Getenv("MODEL"), "messages": messages}
		maps.Copy(body, tools.Fields)
		response, err := post(ctx, body)
		if err != nil {
			return "", err
		}

		// 2. Read the reply. One without calls is the answer.
		turn, err := format.Turn(response)
		unfinished := errors.Is(err, provider.ErrAskAgain)
		if err != nil && !unfinished {
			return "", err
		}
		if len(turn.Calls) == 0 && !unfinished {
			if turn.CutOff {
				return "", fmt.Errorf("the answer was cut off (%s): %s", turn.StopReason, turn.Text)
			}
			return turn.Text, nil
		}

		// 3. Run the calls. Each gets a result, even one that fails.
		results := reg.CallAll(ctx, turn.Calls)
		for i, res := range results {
			fmt.Printf("[%s %s -> %s]\n", res.Name, turn.Calls[i].Args, res.Status)
		}

		// 4. Add the reply and the results to the conversation.
		answers, err := format.Messages(results)
		if err != nil {
			return "", err
		}
		messages, err = provider.Append(messages, nil, turn.Messages, answers)
		if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("no answer after %d turns", maxTurns)
}

// post sends a request to the model, and returns the body of the response.
func post(ctx context.Context, body map[string]any) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	url := os.Getenv("MODEL_URL")
	if url == "" {
		return standIn(data)
	}

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+os.Getenv("MODEL_KEY"))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	response, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", resp.Status, response)
	}
	return response, err
}
