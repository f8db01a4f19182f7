// Package sdkbench times the reading of a stream beside each provider's own SDK.
package sdkbench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/bedrock"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

// A playback answers every request with one stream, and opens no connection.
type playback struct {
	stream      []byte
	contentType string
}

const playbackURL = "http://127.0.0.1"

func (p playback) RoundTrip(r *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {p.contentType}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(p.stream)), Request: r}, nil
}

// A reader reads one stream to its end.
type reader func(context.Context) error

// compare times three ways to read a short and a long reply: with the SDK alone,
// from the SDK's events, and from the body with no SDK.
func compare(b *testing.B, wire provider.Wire, fake providertest.Fake, connect func(*http.Client) (sdkAlone, fromEvents reader)) {
	for _, size := range []struct {
		name  string
		lines int
	}{{"short", 2}, {"long", 1000}} {
		args := fmt.Sprintf(`{"path":"notes.txt","text":%q}`, strings.Repeat("A line of the file.\n", size.lines))
		stream := fake.Stream(providertest.Reply{Text: "I will write the file.", Calls: []toolbelt.Call{{ID: "call_1", Name: "write", Args: args}}})
		sdkAlone, fromEvents := connect(&http.Client{Transport: playback{stream, fake.StreamType}})
		measure(b, size.name+"/sdk", sdkAlone)
		measure(b, size.name+"/events", fromEvents)
		measure(b, size.name+"/body", func(context.Context) error { return oneCall(wire.StreamTurn(bytes.NewReader(stream))) })
	}
}

func measure(b *testing.B, name string, read reader) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			require.NoError(b, read(b.Context()))
		}
	})
}

func oneCall(turn provider.Turn, err error) error {
	if err == nil && (len(turn.Calls) != 1 || turn.Calls[0].Incomplete) {
		return fmt.Errorf("the calls are %v", turn.Calls)
	}
	return err
}

func BenchmarkOpenAI(b *testing.B) {
	compare(b, provider.OpenAIChat, providertest.OpenAIChat, func(web *http.Client) (sdkAlone, fromEvents reader) {
		client := openai.NewClient(openaioption.WithHTTPClient(web), openaioption.WithBaseURL("https://127.0.0.1"), openaioption.WithAPIKey("none"))
		params := openai.ChatCompletionNewParams{Model: "m"}
		sdkAlone = func(ctx context.Context) error {
			var reply openai.ChatCompletionAccumulator
			events := client.Chat.Completions.NewStreaming(ctx, params)
			defer events.Close()
			for events.Next() {
				reply.AddChunk(events.Current())
			}
			return events.Err()
		}
		fromEvents = func(ctx context.Context) error {
			return oneCall(provider.ReadEvents(provider.OpenAIChat, client.Chat.Completions.NewStreaming(ctx, params), nil))
		}
		return sdkAlone, fromEvents
	})
}

func BenchmarkAnthropic(b *testing.B) {
	compare(b, provider.Anthropic, providertest.Anthropic, func(web *http.Client) (sdkAlone, fromEvents reader) {
		client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithHTTPClient(web),
			anthropicoption.WithBaseURL(playbackURL), anthropicoption.WithAPIKey("none"))
		params := anthropic.MessageNewParams{Model: "m", MaxTokens: 1024}
		sdkAlone = func(ctx context.Context) error {
			var reply anthropic.Message
			events := client.Messages.NewStreaming(ctx, params)
			defer events.Close()
			for events.Next() {
				if err := reply.Accumulate(events.Current()); err != nil {
					return err
				}
			}
			return events.Err()
		}
		fromEvents = func(ctx context.Context) error {
			return oneCall(provider.ReadEvents(provider.Anthropic, client.Messages.NewStreaming(ctx, params), nil))
		}
		return sdkAlone, fromEvents
	})
}

// Google's SDK has nothing that puts a reply together, so alone it only decodes the events.
func BenchmarkGemini(b *testing.B) {
	compare(b, provider.Gemini, providertest.Gemini, func(web *http.Client) (sdkAlone, fromEvents reader) {
		client, err := genai.NewClient(b.Context(), &genai.ClientConfig{
			APIKey: "none", Backend: genai.BackendGeminiAPI, HTTPClient: web, HTTPOptions: genai.HTTPOptions{BaseURL: playbackURL},
		})
		require.NoError(b, err)
		sdkAlone = func(ctx context.Context) error {
			for _, err := range client.Models.GenerateContentStream(ctx, "m", genai.Text("Write it."), nil) {
				if err != nil {
					return err
				}
			}
			return nil
		}
		fromEvents = func(ctx context.Context) error {
			return oneCall(provider.ReadSeq(provider.Gemini, client.Models.GenerateContentStream(ctx, "m", genai.Text("Write it."), nil), nil))
		}
		return sdkAlone, fromEvents
	})
}

// The AWS SDK has nothing that puts a reply together either.
func BenchmarkBedrock(b *testing.B) {
	compare(b, provider.Bedrock, providertest.Bedrock, func(web *http.Client) (sdkAlone, fromEvents reader) {
		client := bedrockruntime.New(bedrockruntime.Options{
			Region: "us-east-1", BaseEndpoint: aws.String(playbackURL), HTTPClient: web,
			Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
				return aws.Credentials{AccessKeyID: "none", SecretAccessKey: "none"}, nil
			}),
		})
		input := &bedrockruntime.ConverseStreamInput{ModelId: aws.String("m"), Messages: []types.Message{}}
		sdkAlone = func(ctx context.Context) error {
			out, err := client.ConverseStream(ctx, input)
			if err != nil {
				return err
			}
			for range out.GetStream().Events() {
				continue
			}
			return out.GetStream().Close()
		}
		fromEvents = func(ctx context.Context) error {
			out, err := client.ConverseStream(ctx, input)
			if err != nil {
				return err
			}
			turn, err := bedrock.Adapter{}.StreamTurn(out, nil)
			return oneCall(provider.Turn{Calls: turn.Calls}, err)
		}
		return sdkAlone, fromEvents
	})
}
