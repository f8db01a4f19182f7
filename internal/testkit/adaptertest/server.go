package adaptertest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/toolbelt/toolbelt"
)

// A Reply is what a scripted model answers to the user. Without calls, it is the text "done".
type Reply struct {
	Calls  []toolbelt.Call
	CutOff bool // it ends at the token limit, within its last call

	// Recording, if set, is sent in place of the above to a request of its own format and mode.
	Recording *Recording
}

// A Recording is a real server's response.
type Recording struct {
	Wire   string // "openai-chat", "openai-responses", "anthropic" or "gemini"
	Stream bool
	Body   []byte
}

// ReplyOf returns a reply with a call for each pair of name and arguments. Their ids are call_0, call_1 and so on.
func ReplyOf(pairs ...string) Reply {
	var r Reply
	for i := 0; i < len(pairs); i += 2 {
		r.Calls = append(r.Calls, toolbelt.Call{ID: fmt.Sprint("call_", i/2), Name: pairs[i], Args: pairs[i+1]})
	}
	return r
}

// A Server plays a model on loopback, in the format that a request's path asks
// for. It answers the user with its reply, and tool results with the text "done".
type Server struct {
	URL string

	reply   Reply
	mu      sync.Mutex
	results []string
}

// NewServer starts a server, which stops with the test.
func NewServer(t testing.TB, reply Reply) *Server {
	s := &Server{reply: reply}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Results returns the tool results in the latest request.
func (s *Server) Results() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.results
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	format, known := formatAt(r.URL.Path)
	if !known {
		http.NotFound(w, r)
		return
	}
	var body request
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	results := format.results(body)
	s.mu.Lock()
	s.results = results
	s.mu.Unlock()

	reply := s.reply
	if results != nil {
		reply = Reply{}
	}
	streamed := body.Stream || strings.HasSuffix(r.URL.Path, ":streamGenerateContent")
	w.Header().Set("Content-Type", "application/json")
	if streamed {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	switch recording := reply.Recording; {
	case recording != nil && recording.Wire == format.wire && recording.Stream == streamed:
		_, _ = w.Write(recording.Body)
	case streamed:
		format.stream(w, reply)
	default:
		_ = json.NewEncoder(w).Encode(format.whole(reply))
	}
}

type object = map[string]any

// sendEvent writes a server-sent event, which is named if its data has a type.
func sendEvent(w io.Writer, data object) {
	if kind, ok := data["type"]; ok {
		_, _ = fmt.Fprintf(w, "event: %s\n", kind)
	}
	text, _ := json.Marshal(data)
	_, _ = fmt.Fprintf(w, "data: %s\n\n", text)
}
