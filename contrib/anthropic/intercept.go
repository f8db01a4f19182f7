package anthropic

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

// intercept sees each of the runner's requests. The runner has no other hook
// with which to stop it, or to change a reply before it looks up the tools.
func (d *dispatcher) intercept(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	if d.paused != nil {
		// The SDK would try again after an error with no response.
		return &http.Response{Header: http.Header{"X-Should-Retry": {"false"}}, Body: http.NoBody, Request: req}, d.paused
	}
	if d.final != nil {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, err
		}
		if !gjson.GetBytes(body, "compaction").Exists() { // the host's wish for a summary goes first
			text := d.final.Text
			d.final = nil
			return closingReply(req, gjson.ParseBytes(body), text), nil
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
	}

	resp, err := next(req)
	if err != nil || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	d.stream.Reset()
	d.spellings = map[string]string{}
	contentType := resp.Header.Get("Content-Type")
	d.streamIsFramed = strings.HasPrefix(contentType, "application/vnd.amazon.eventstream")
	switch {
	case d.streamIsFramed: // it has checksums, so a name in it is left as it is
		resp.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(resp.Body, &d.stream), resp.Body}
	case strings.HasPrefix(contentType, "text/event-stream"):
		lines := bufio.NewReader(io.TeeReader(resp.Body, &d.stream))
		respell := func(event []byte) []byte { return d.respell(req.Context(), event, "content_block") }
		resp.Body = &eventEditor{Closer: resp.Body, lines: lines, edit: respell}
	default:
		resp.Body = io.NopCloser(d.respellWhole(req.Context(), resp.Body))
	}
	return resp, nil
}

// respellWhole reads and closes the body of a reply that is not streamed.
func (d *dispatcher) respellWhole(ctx context.Context, body io.ReadCloser) io.Reader {
	defer body.Close()
	message, err := io.ReadAll(body)
	if err != nil {
		return failedReader{err} // for the SDK to handle as any failed read
	}
	for i, block := range gjson.GetBytes(message, "content").Array() {
		if d.isMisspelled(block) {
			message = d.respell(ctx, message, fmt.Sprint("content.", i))
		}
	}
	return bytes.NewReader(message)
}

// bedrockChunk finds an event, in base64, among the binary frames of Bedrock's stream.
var bedrockChunk = regexp.MustCompile(`"bytes":\s*"([^"]*)"`)

// readStream returns the calls of the latest streamed reply, or as many as can be read.
func (d *dispatcher) readStream() []toolbelt.Call {
	if !d.streamIsFramed {
		calls, _ := provider.Anthropic.StreamCalls(bytes.NewReader(d.stream.Bytes()))
		return calls
	}
	stream := provider.Anthropic.NewStream(nil)
	for _, chunk := range bedrockChunk.FindAllSubmatch(d.stream.Bytes(), -1) {
		event, err := base64.StdEncoding.AppendDecode(nil, chunk[1])
		if err != nil || stream.Add(event) != nil {
			return nil
		}
	}
	turn, _ := stream.Turn()
	return turn.Calls
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// isMisspelled reports whether a block is a call whose name is not exactly that of a tool of the registry.
func (d *dispatcher) isMisspelled(block gjson.Result) bool {
	if block.Get("type").Str != "tool_use" {
		return false
	}
	_, exact := d.specs[block.Get("name").Str]
	return !exact
}

// respell gives the call at path, in the JSON text data, the exact name of the
// tool that the registry takes it for. The runner accepts no other spelling.
func (d *dispatcher) respell(ctx context.Context, data []byte, path string) []byte {
	block := gjson.GetBytes(data, path)
	if !d.isMisspelled(block) {
		return data
	}
	name := block.Get("name").Str
	offered := offeredBy(paramsOf(d.runner))
	spec, known := d.reg.Lookup(ctx, name)
	_, ours := d.specs[spec.PortableName()]
	if !known || !ours || offered[name] || !offered[spec.PortableName()] {
		return data
	}
	respelled, err := sjson.SetBytes(data, path+".name", spec.PortableName())
	if err != nil {
		return data
	}
	d.spellings[block.Get("id").Str] = name
	return respelled
}

// An eventEditor passes on server-sent events as they come, with edit applied to the data of each.
type eventEditor struct {
	io.Closer
	lines *bufio.Reader
	edit  func(data []byte) []byte

	unread []byte
	err    error // it follows unread
}

func (e *eventEditor) Read(p []byte) (int, error) {
	if len(e.unread) == 0 && e.err == nil {
		e.unread, e.err = e.lines.ReadBytes('\n')
		data, isData := bytes.CutPrefix(e.unread, []byte("data:"))
		if isData && bytes.Contains(data, []byte(`"content_block_start"`)) {
			e.unread = fmt.Appendf(nil, "data: %s\n", e.edit(bytes.TrimSpace(data)))
		}
	}
	if len(e.unread) == 0 {
		return 0, e.err
	}
	n := copy(p, e.unread)
	e.unread = e.unread[n:]
	return n, nil
}

// closingReply answers a request in the model's place, with text and the end of the turn.
func closingReply(req *http.Request, body gjson.Result, text string) *http.Response {
	type object = map[string]any
	usage := object{"input_tokens": 0, "output_tokens": 0}
	message := object{"id": "msg_toolbelt_final", "type": "message", "role": "assistant", "model": body.Get("model").Str, "usage": usage}

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	resp := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(&out), Request: req}
	isBedrockStream := strings.HasSuffix(req.URL.Path, "/invoke-with-response-stream")
	if !body.Get("stream").Bool() && !isBedrockStream {
		resp.Header.Set("Content-Type", "application/json")
		message["content"] = []object{{"type": "text", "text": text}}
		message["stop_reason"] = "end_turn"
		_ = encoder.Encode(message) // plain data, to memory
		return resp
	}

	resp.Header.Set("Content-Type", "text/event-stream")
	message["content"] = []object{}
	for _, event := range []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}},
		{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": text}},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": "end_turn"}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(&out, "event: %s\ndata: ", event["type"])
		_ = encoder.Encode(event)
		out.WriteByte('\n')
	}
	return resp
}
