package provider_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

func measure(b *testing.B, name string, size int, run func() error) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(size))
		for b.Loop() {
			if err := run(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// Compare each format with "encoding/json", which only decodes and encodes the schemas.
func BenchmarkFirstRender(b *testing.B) {
	specs := corpus(b)[:1000]
	measure(b, "encoding/json", 0, func() (err error) {
		for i := 0; i < len(specs) && err == nil; i++ {
			var v any
			if err = json.Unmarshal(specs[i].InputSchema, &v); err == nil {
				_, err = json.Marshal(v)
			}
		}
		return err
	})
	for _, f := range allFormats() {
		w := f.With(func(r *provider.Rules) { r.MaxTools = 0 })
		measure(b, w.String(), 0, func() error { _, err := w.Render(specs); return err })
	}
}

func BenchmarkRenderAgain(b *testing.B) {
	reg, w := toolbelt.NewRegistry(), provider.OpenAIResponses.Strict()
	for _, s := range corpus(b)[:1000] {
		require.NoError(b, reg.Add(toolbelt.Dynamic(s.Name, "Tool. "+s.Description, s.InputSchema, echo)))
	}
	specs := reg.Specs()
	measure(b, "first", 0, func() error { _, err := w.Render(specs); return err })
	measure(b, "Render", 0, func() error { _, err := reg.Render(w); return err })
	measure(b, "Request", 0, func() error { _, err := w.Request(reg, force); return err })
}

// decodeEvents is what reading a stream takes with encoding/json alone: it decodes
// each event, and puts nothing together.
func decodeEvents(stream []byte) error {
	for len(stream) > 0 {
		var event []byte
		if stream[0] == 0 { // AWS's framing
			size, headers := binary.BigEndian.Uint32(stream), binary.BigEndian.Uint32(stream[4:])
			event = stream[12+headers : size-4]
			stream = stream[size:]
		} else {
			event, stream, _ = bytes.Cut(stream, []byte("\n"))
			event = bytes.TrimPrefix(event, []byte("data: "))
		}
		if bytes.HasPrefix(event, []byte("{")) {
			if err := json.Unmarshal(event, new(any)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Compare each with the "encoding-json" before it. The cost for each byte should be the same at both sizes.
func BenchmarkRead(b *testing.B) {
	for _, f := range protocols {
		for _, scale := range []int{1, 10} {
			reply := providertest.Reply{Text: strings.Repeat("Words. ", 100*scale)}
			for i := range 10 * scale {
				reply.Calls = append(reply.Calls, toolbelt.Call{ID: fmt.Sprint("call_", i), Name: "add", Args: twoCalls.Calls[i%2].Args})
			}
			long := toolbelt.Call{ID: "long", Name: "write", Args: `{"text":"` + strings.Repeat("some words ", 1000*scale) + `"}`}
			reply.Calls = append(reply.Calls, long)
			whole, stream := f.fake.Response(reply), f.fake.Stream(reply)
			name := fmt.Sprintf("%s/%dx/", f, scale)
			measure(b, name+"whole/encoding-json", len(whole), func() error { return json.Unmarshal(whole, new(any)) })
			measure(b, name+"whole/Turn", len(whole), func() error { _, err := f.Turn(whole); return err })
			measure(b, name+"stream/encoding-json", len(stream), func() error { return decodeEvents(stream) })
			measure(b, name+"stream/watched", len(stream), func() error { return watch(f.Wire, stream) })
		}
	}
}

func watch(w provider.Wire, stream []byte) error {
	s := w.NewStream(func(provider.Delta) {})
	_, _ = s.ReadFrom(bytes.NewReader(stream))
	_, err := s.Turn()
	return err
}

func BenchmarkRecordedStreams(b *testing.B) {
	formats := provider.Formats()
	streams := slices.DeleteFunc(exchanges(b), func(e exchange) bool { return !e.Stream })
	var bodies [][]byte
	for _, e := range streams {
		bodies = append(bodies, []byte(e.Body))
	}
	measure(b, "encoding-json", 0, func() (err error) {
		for _, body := range bodies {
			err = cmp.Or(err, decodeEvents(body))
		}
		return err
	})
	measure(b, "StreamTurn", 0, func() error {
		for i, body := range bodies {
			if _, err := formats[streams[i].Format].StreamTurn(bytes.NewReader(body)); err != nil {
				return err
			}
		}
		return nil
	})
}

func BenchmarkTextCalls(b *testing.B) {
	var streams [][]byte
	for _, r := range shareddata.Lines[writtenReply](b, "data/text-calls", "calls.jsonl") {
		streams = append(streams, providertest.OpenAIChat.Stream(providertest.Reply{Text: r.Text}))
	}
	measure(b, "encoding-json", 0, func() (err error) {
		for _, stream := range streams {
			err = cmp.Or(err, decodeEvents(stream))
		}
		return err
	})
	measure(b, "watched", 0, func() error {
		for _, stream := range streams {
			_ = watch(provider.Compatible.TextCalls(), stream) // some are malformed
		}
		return nil
	})
}

// Servers written in Python escape everything beyond ASCII, and an emoji as a surrogate pair.
func BenchmarkEscapedText(b *testing.B) {
	event := `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"\u597d \ud83d\ude00"}}]}` + "\n\n"
	stream := []byte(strings.Repeat(event, 1000) + "data: [DONE]\n\n")
	measure(b, "encoding-json", len(stream), func() error { return decodeEvents(stream) })
	measure(b, "watched", len(stream), func() error { return watch(provider.Compatible, stream) })
}

// Compare each with "encoding-json", which encodes or splits the same messages.
func BenchmarkResults(b *testing.B) {
	type block struct {
		ID      string `json:"tool_use_id"`
		Content string `json:"content"`
		Image   []byte `json:"image,omitempty"`
	}
	picture := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 1<<20)...)
	for _, size := range []struct {
		name   string
		result toolbelt.Result
	}{
		{"short", toolbelt.Result{Text: `{"ok":true}`}},
		{"long", toolbelt.Result{Text: strings.Repeat("A line of a \"file\" in Tromsø.\n", 1000)}},
		{"image", toolbelt.Result{Text: "A chart.", Media: []toolbelt.Media{{MIMEType: "image/png", Data: picture}}}},
	} {
		var results []toolbelt.Result
		var blocks []block
		for i := range 3 {
			r := size.result
			r.CallID = fmt.Sprint("call_", i)
			r.Name = "read"
			r.Status = toolbelt.StatusOK
			results = append(results, r)
			blocks = append(blocks, block{ID: r.CallID, Content: r.Text})
			if r.Media != nil {
				blocks[i].Image = picture
			}
		}
		messages, err := provider.Anthropic.Messages(results)
		require.NoError(b, err)
		measure(b, size.name+"/Messages/encoding-json", len(messages), func() error { _, err := json.Marshal(blocks); return err })
		measure(b, size.name+"/Messages/toolbelt", len(messages), func() error { _, err := provider.Anthropic.Messages(results); return err })
		measure(b, size.name+"/Append/encoding-json", len(messages), func() error { return json.Unmarshal(messages, new([]json.RawMessage)) })
		measure(b, size.name+"/Append/toolbelt", len(messages), func() error {
			_, err := provider.Append(nil, func(item any) any { return item }, messages)
			return err
		})
	}
}
