package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/provider/internal/api"
)

// A Turn is one reply of the model. Of several choices or candidates it is the
// first, with the calls of a later choice if the first has none.
type Turn struct {
	// Calls are the ones for the registry to answer, without those that the
	// provider runs itself. A missing or repeated ID is replaced by a random one,
	// but for Gemini and Ollama, which need none.
	Calls []toolbelt.Call
	// Foreign are the calls to other systems' tools that the host has added to
	// the request. The host answers them.
	Foreign []ForeignCall
	// Text is what the model said, a refusal included, without its reasoning.
	Text string
	// Messages is a JSON array to append to the conversation before the results.
	// It holds the reply with its reasoning and signatures. Ids, names and
	// arguments that the provider would refuse in a request are made valid.
	Messages json.RawMessage

	StopReason string // in the provider's words; empty if it gave none
	CutOff     bool   // a limit, a filter or a broken stream ended the reply
	Refused    bool   // the provider says that the model declined to answer
}

// A ForeignCall is a call to a tool that is not the registry's, whatever its name.
type ForeignCall struct {
	Namespace string // OpenAI's namespace, or Anthropic's toolset_name
	Call      toolbelt.Call
}

// Turn reads a whole response. A call that was cut off is returned as
// Incomplete, not as an error. An error body gives an [*Error], and a reply that
// is neither calls nor an answer gives [ErrAskAgain].
func (w Wire) Turn(response []byte) (Turn, error) {
	return w.readWhole(response).Turn()
}

// Calls returns the calls in a whole response; see [Wire.Turn].
func (w Wire) Calls(response []byte) ([]toolbelt.Call, error) {
	turn, err := w.readWhole(response).finish()
	return turn.Calls, err
}

// StreamTurn reads a streamed response to its end; see [Stream.ReadFrom] and [Stream.Turn].
func (w Wire) StreamTurn(body io.Reader) (Turn, error) {
	return w.readStream(body).Turn()
}

// StreamCalls returns the calls in a streamed response; see [Wire.StreamTurn].
func (w Wire) StreamCalls(body io.Reader) ([]toolbelt.Call, error) {
	turn, err := w.readStream(body).finish()
	return turn.Calls, err
}

func (w Wire) readStream(body io.Reader) *Stream {
	s := w.NewStream(nil)
	_, _ = s.ReadFrom(body) // the stream keeps its error
	return s
}

// streamed matches server-sent events and JSON lines.
var streamed = regexp.MustCompile(`(?m)^(data|event):|\}\r?\n\{`)

func (w Wire) readWhole(response []byte) *Stream {
	s := w.NewStream(nil)
	if !s.charge(len(response)) {
		return s
	}
	v, err := jsonx.ParseDocument(string(response))
	text := bytes.Trim(response, padding)
	switch {
	case len(text) == 0:
		s.Fail(errors.New("the response is empty"))
	case err != nil && streamed.Match(text[:min(len(text), 1<<16)]):
		s.Fail(errors.New("the response is a stream: read it with StreamCalls or StreamTurn"))
	case err != nil:
		s.Fail(fmt.Errorf("the response is not JSON (%w): %s", err, excerpt(string(text))))
	case api.FailureIn(&v) != nil:
		s.Fail(api.FailureIn(&v))
	case !s.reader.Whole(&v):
		s.Fail(fmt.Errorf("the response is not in this format: %s", excerpt(string(text))))
	default:
		s.reply.NoteSource(&v)
	}
	return s
}
