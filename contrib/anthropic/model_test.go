package anthropic_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// scripted plays the API in process. It calls one tool once for each of args,
// and then repeats the first result.
type scripted struct {
	name  string
	names map[int]string // other tools, by the position of the call
	args  []string
	stop  string // the first reply's stop reason, if not tool_use

	paused []string // the arguments of the calls in a reply that comes first, with the stop reason pause_turn

	requests []string
	tools    json.RawMessage
	results  []toolResult
}

type toolResult struct {
	Type    string
	IsError bool `json:"is_error"`
	Content []struct {
		Type, Text string
		Source     struct{ Data string }
	}
}

func question() anthropic.BetaToolRunnerParams {
	return anthropic.BetaToolRunnerParams{BetaMessageNewParams: anthropic.BetaMessageNewParams{
		Model: "scripted", MaxTokens: 100,
		Messages: []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Go."))},
	}}
}

func (m *scripted) client() anthropic.Client {
	return anthropic.NewClient(option.WithAPIKey("none"), option.WithBaseURL("http://127.0.0.1"),
		option.WithHTTPClient(&http.Client{Transport: m}), option.WithMaxRetries(0))
}

// loopback returns a client that reaches m through a real server, and retries as it does by default.
func (m *scripted) loopback(t *testing.T) anthropic.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response, err := m.RoundTrip(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		defer response.Body.Close()
		maps.Copy(w.Header(), response.Header)
		_, _ = io.Copy(w, response.Body)
	}))
	t.Cleanup(server.Close)
	return anthropic.NewClient(option.WithAPIKey("none"), option.WithBaseURL(server.URL))
}

func (m *scripted) RoundTrip(r *http.Request) (*http.Response, error) {
	var req struct {
		Stream   bool
		Tools    json.RawMessage
		Messages []struct{ Content []toolResult }
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	m.requests = append(m.requests, string(body))
	if err := json.Unmarshal(body, &req); err != nil {
		return nil, err
	}
	var blocks, inputs []string
	stop := "end_turn"
	var last []toolResult
	if len(req.Messages) > 0 { // a thread sends none to resume a paused turn
		last = req.Messages[len(req.Messages)-1].Content
	}
	if len(last) > 0 && last[0].Type == "tool_result" {
		m.results = last
		blocks = []string{`{"type":"text","text":` + quote(last[0].Content[0].Text) + `}`}
	} else {
		m.tools = req.Tools
		stop = cmp.Or(m.stop, "tool_use")
		inputs = m.args
		id := "call"
		if m.paused != nil {
			stop = "pause_turn"
			inputs = m.paused
			id = "paused"
			m.paused = nil
		}
		for i, args := range inputs {
			if req.Stream {
				args = "{}"
			}
			blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"%s_%d","name":%q,"input":%s}`, id, i, cmp.Or(m.names[i], m.name), args))
		}
	}

	w := httptest.NewRecorder()
	const message = `{"id":"msg_1","type":"message","role":"assistant","model":"scripted","content":[%s],"stop_reason":%s,"usage":{}}`
	if req.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		event(w, "message_start", `,"message":`+message, "", "null")
		for i, block := range blocks {
			event(w, "content_block_start", `,"index":%d,"content_block":%s`, i, block)
			if inputs != nil {
				event(w, "content_block_delta", `,"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, i, quote(inputs[i]))
			}
			event(w, "content_block_stop", `,"index":%d`, i)
		}
		event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{}`, stop)
		event(w, "message_stop", "")
	} else {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, message, strings.Join(blocks, ","), quote(stop))
	}
	response := w.Result()
	response.Request = r
	return response, nil
}

func event(w io.Writer, kind, format string, a ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(format, a...))
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}
