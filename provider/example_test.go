package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

func weatherTools() *toolbelt.Registry {
	type forecast struct {
		City string `json:"city"`
		Days int    `json:"days" default:"1" validate:"max=7"`
	}
	type report struct {
		Readings map[string]float64 `json:"readings"`
	}
	reg := toolbelt.NewRegistry()
	err := reg.Add(
		toolbelt.Func("forecast", "Get the weather.", func(_ context.Context, in forecast) (string, error) {
			return "Sunny in " + in.City, nil
		}),
		toolbelt.Func("report", "Report readings.", func(_ context.Context, in report) (int, error) {
			return len(in.Readings), nil
		}),
	)
	if err != nil {
		log.Fatal(err)
	}
	return reg
}

// post stands in for a request to Anthropic. Its model asks for a forecast, and then answers.
func post(body map[string]any) []byte {
	reply := providertest.Reply{Text: "Take sunglasses."}
	if len(body["messages"].([]any)) == 1 {
		reply = providertest.Reply{Calls: []toolbelt.Call{{ID: "t1", Name: "forecast", Args: `{"city":"Oslo"}`}}}
	}
	return providertest.Anthropic.Response(reply)
}

// This is a whole agent loop, with no SDK.
func Example() {
	ctx := context.Background()
	reg := weatherTools()

	wire := provider.Anthropic
	messages := []any{map[string]string{"role": "user", "content": "What should I pack for Oslo?"}}
	for range 10 {
		req, err := wire.Request(reg, provider.Choice{})
		if err != nil {
			log.Fatal(err)
		}
		body := map[string]any{"model": "claude-sonnet-4-6", "max_tokens": 1024, "messages": messages}
		maps.Copy(body, req.Fields)

		turn, err := wire.Turn(post(body))
		if err != nil && !errors.Is(err, provider.ErrAskAgain) {
			log.Fatal(err)
		}
		if err == nil && len(turn.Calls) == 0 {
			if turn.CutOff {
				log.Fatal("the answer was cut off: ", turn.StopReason)
			}
			fmt.Println(turn.Text)
			break
		}

		answers, err := wire.Messages(reg.CallAll(ctx, turn.Calls))
		if err != nil {
			log.Fatal(err)
		}
		messages, err = provider.Append(messages, nil, turn.Messages, answers)
		if err != nil {
			log.Fatal(err)
		}
	}
	// Output: Take sunglasses.
}

func ExampleWire_Turn() {
	body := []byte(`{"stop_reason":"tool_use","content":[{"type":"tool_use","id":"t1","name":"forecast","input":{"city":"Oslo"}}]}`)

	turn, err := provider.Anthropic.Turn(body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(turn.Calls[0].Name, turn.Calls[0].Args)
	fmt.Printf("%s\n", turn.Messages)
	// Output:
	// forecast {"city":"Oslo"}
	// [{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"forecast","input":{"city":"Oslo"}}]}]
}

// A call that the stream left unfinished is marked, and a registry does not run it.
func ExampleWire_StreamTurn() {
	body := strings.NewReader(`data: {"choices":[{"delta":{"tool_calls":[{"id":"c1","function":{"name":"forecast","arguments":"{\"city\":\"Os"}}]}}]}`)

	turn, err := provider.OpenAIChat.StreamTurn(body)
	if err != nil {
		log.Fatal(err)
	}
	results := weatherTools().CallAll(context.Background(), turn.Calls)
	fmt.Println(turn.Calls[0].Incomplete, results[0].Status.Ran())
	// Output: true false
}

func ExampleWire_Messages() {
	calls := []toolbelt.Call{{ID: "c1", Name: "forecast", Args: `{"city":"Oslo"}`}}
	results := weatherTools().CallAll(context.Background(), calls)

	answers, err := provider.OpenAIChat.Messages(results)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", answers)
	// Output: [{"role":"tool","tool_call_id":"c1","content":"Sunny in Oslo"}]
}

func ExampleAppend() {
	type message struct{ Role, Content string }
	conversation := []message{{"user", "Hello"}}

	conversation, err := provider.Append(conversation, nil, []byte(`[{"role":"assistant","content":"Hi"}]`))
	fmt.Println(conversation, err)
	// Output: [{user Hello} {assistant Hi}] <nil>
}

func ExampleFormats() {
	wire, ok := provider.Formats()["openai-chat"]
	fmt.Println(wire, ok)
	// Output: OpenAI Chat true
}

// OpenAI's strict mode has no optional properties, so days becomes required and nullable.
func ExampleWire_Strict() {
	tools, err := weatherTools().Render(provider.OpenAIResponses.Strict())
	if err != nil {
		log.Fatal(err)
	}
	var sent []struct {
		Name       string
		Strict     bool
		Parameters struct{ Required []string }
	}
	if err := json.Unmarshal(tools, &sent); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sent[0].Name, sent[0].Strict, sent[0].Parameters.Required)
	// Output: forecast true [city days]
}

func ExampleWire_Request() {
	reg := weatherTools()

	req, err := provider.Anthropic.Strict().Request(reg, provider.Choice{Mode: provider.Required})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", req.Fields["tool_choice"])
	for _, note := range req.Notes {
		fmt.Println(note)
	}
	// Output:
	// {"type":"any"}
	// forecast: moved: maximum of days
	// report: not strict: readings is a map, or an object that may have any keys
}

func ExampleWire_NewStream() {
	body := strings.NewReader(`
data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c1","function":{"name":"forecast","arguments":"{\"city\":\"Os"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"lo\"}"}}]},"finish_reason":"tool_calls"}]}
`)

	s := provider.OpenAIChat.NewStream(func(d provider.Delta) {
		if d.Fragment != "" {
			fmt.Println(d.Name, d.Args["city"])
		}
	})
	if _, err := s.ReadFrom(body); err != nil {
		log.Fatal(err)
	}
	turn, err := s.Turn()
	fmt.Println(turn.Calls[0].Args, err)
	// Output:
	// forecast Os
	// forecast Oslo
	// {"city":"Oslo"} <nil>
}

func ExampleWire_TextCalls() {
	body := []byte(`{"choices":[{"finish_reason":"stop","message":{"content":"[forecast(city='Oslo')]"}}]}`)

	turn, err := provider.Compatible.TextCalls().Turn(body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(turn.Calls[0].Name, turn.Calls[0].Args)
	// Output: forecast {"city":"Oslo"}
}

func ExampleWire_Cached() {
	tools, err := weatherTools().Render(provider.Anthropic.Cached(time.Hour))
	fmt.Println(strings.HasSuffix(string(tools), `"cache_control":{"type":"ephemeral","ttl":"1h"}}]`), err)
	// Output: true <nil>
}

var myServer = provider.Compatible.With(func(r *provider.Rules) {
	r.Name = "My server"
	r.MaxTools = 64
	r.Media = []string{"image/png"}
	r.Plain.Keywords = slices.DeleteFunc(r.Plain.Keywords, func(k string) bool { return k == "maximum" })
})

func TestMyServer(t *testing.T) {
	providertest.Run(t, myServer, providertest.OpenAIChat)
}

func ExampleWire_With() {
	req, err := myServer.Request(weatherTools(), provider.Choice{})
	fmt.Println(req.Notes, err)
	// Output: [forecast: moved: maximum of days] <nil>
}

func ExampleLoading() {
	wire := provider.Anthropic.With(func(r *provider.Rules) { r.Loading = provider.Indirect })

	view, _ := weatherTools().OnDemand()
	before, _ := view.Render(wire)
	res := view.Call(context.Background(), toolbelt.Call{Name: "search_tools", Args: `{"query":"forecast"}`})
	after, _ := view.Render(wire)
	fmt.Println(res.Loaded[0].Name, string(before) == string(after))
	// Output: forecast true
}

// Google's SDK yields events like these, each of which marshals to Gemini's JSON.
func ExampleReadSeq() {
	events := func(yield func(json.RawMessage, error) bool) {
		if yield([]byte(`{"candidates":[{"content":{"parts":[{"text":"Sunny"}]}}]}`), nil) {
			yield([]byte(`{"candidates":[{"content":{"parts":[{"text":" today."}]},"finishReason":"STOP"}]}`), nil)
		}
	}

	turn, err := provider.ReadSeq(provider.Gemini, events, nil)
	fmt.Println(turn.Text, err)
	// Output: Sunny today. <nil>
}

// sdkStream stands in for what NewStreaming returns in OpenAI's SDK.
type sdkStream struct {
	events []sdkEvent
	read   int
}

type sdkEvent string

func (e sdkEvent) RawJSON() string { return string(e) }

func (s *sdkStream) Current() sdkEvent { return s.events[s.read-1] }
func (s *sdkStream) Err() error        { return nil }
func (s *sdkStream) Close() error      { return nil }

func (s *sdkStream) Next() bool {
	s.read++
	return s.read <= len(s.events)
}

func ExampleReadEvents() {
	stream := &sdkStream{events: []sdkEvent{ // with the SDK: client.Chat.Completions.NewStreaming(ctx, params)
		`{"choices":[{"delta":{"content":"Sunny"}}]}`,
		`{"choices":[{"delta":{"content":" today."},"finish_reason":"stop"}]}`,
	}}
	show := func(d provider.Delta) { fmt.Printf("%q\n", d.Text) }

	turn, err := provider.ReadEvents(provider.OpenAIChat, stream, show)
	fmt.Println(turn.Text, err)
	// Output:
	// "Sunny"
	// " today."
	// Sunny today. <nil>
}

func ExampleChoice() {
	force := provider.Choice{Mode: provider.Required, Tools: []string{"forecast"}}
	req, err := provider.Anthropic.Request(weatherTools(), force)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", req.Fields["tool_choice"])
	// Output: {"type":"tool","name":"forecast"}
}
