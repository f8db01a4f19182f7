package providertest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/dialect"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

// acme is the format of a made-up provider that does not stream.
type acme struct{}

type acmeResponse struct {
	State string // "done", "cut" or an error's text
	Calls []toolbelt.Call
}

func (acme) Render(specs []toolbelt.Spec) (json.RawMessage, error) {
	var tools []toolbelt.Spec
	for _, s := range specs {
		schema, err := dialect.Gemini().Convert(s.InputSchema)
		if err != nil {
			return nil, fmt.Errorf("tool %q: %w", s.Name, err)
		}
		tools = append(tools, toolbelt.Spec{Name: s.PortableName(), Description: s.Description, InputSchema: schema.Schema})
	}
	return json.Marshal(tools)
}

func (acme) Calls(response []byte) ([]toolbelt.Call, error) {
	var r acmeResponse
	if err := json.Unmarshal(response, &r); err != nil || r.State != "done" && r.State != "cut" {
		return nil, fmt.Errorf("acme answered %s", response)
	}
	for i := range r.Calls {
		r.Calls[i].Incomplete = r.State == "cut"
	}
	return r.Calls, nil
}

func (acme) StreamCalls(io.Reader) ([]toolbelt.Call, error) { return nil, errors.ErrUnsupported }

func (acme) Messages(results []toolbelt.Result) (json.RawMessage, error) {
	messages := []any{}
	for _, r := range results {
		messages = append(messages, map[string]any{"id": r.CallID, "text": r.Text, "failed": r.IsError(), "files": r.Media})
	}
	return json.Marshal(messages)
}

func TestAFormatOfOurOwn(t *testing.T) {
	write := func(state string, calls []toolbelt.Call) []byte {
		body, _ := json.Marshal(acmeResponse{state, calls})
		return body
	}
	providertest.Run(t, acme{}, providertest.Fake{
		Definitions: func(tools json.RawMessage) (specs []toolbelt.Spec, err error) {
			err = json.Unmarshal(tools, &specs)
			return specs, err
		},
		Response: func(r providertest.Reply) []byte {
			if r.CutOff {
				return write("cut", r.Calls)
			}
			return write("done", r.Calls)
		},
		Error: func(message string) []byte { return write(message, nil) },
	})
}

func ExampleFake() {
	body := providertest.Gemini.Response(providertest.Reply{Calls: []toolbelt.Call{{Name: "now", Args: "{}"}}, CutOff: true})
	calls, err := provider.Gemini.Calls(body)
	fmt.Println(calls[0].Name, calls[0].Incomplete, err)
	// Output: now true <nil>
}

// t stands for the *testing.T of your test.
var t *testing.T

// This is the body of a test, for a server that copies Chat Completions.
func ExampleRun() {
	myServer := provider.Compatible.With(func(r *provider.Rules) { r.MaxTools = 64 })
	providertest.Run(t, myServer, providertest.OpenAIChat)
}

func TestExampleRun(test *testing.T) {
	t = test
	ExampleRun()
}
