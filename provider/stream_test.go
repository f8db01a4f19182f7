package provider_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

func TestFraming(t *testing.T) {
	body := string(providertest.Anthropic.Stream(twoCalls))
	for name, variant := range map[string]string{
		"CRLF":            strings.ReplaceAll(body, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(body, "\n", "\r"),
		"BOM":             "\uFEFF" + body,
		"no space":        strings.ReplaceAll(body, "data: ", "data:"),
		"comments":        strings.ReplaceAll(body, "event:", ": ping\nid: 1\nevent:"),
		"data over lines": strings.ReplaceAll(body, `,"type"`, ",\ndata: \"type\""),
		"no blank lines":  strings.ReplaceAll(body, "\n\n", "\n"),
		"no last newline": strings.TrimSpace(body[:strings.Index(body, "event: message_stop")]),
	} {
		for _, r := range []io.Reader{strings.NewReader(variant), iotest.OneByteReader(strings.NewReader(variant))} {
			calls, err := provider.Anthropic.StreamCalls(r)
			require.NoError(t, err, name)
			assert.Equal(t, twoCalls.Calls, calls, name)
		}
	}

	// Without alt=sse, Gemini streams a JSON array.
	array := "[" + string(providertest.Gemini.Response(twoCalls)) + ",\r\n{}]"
	calls, err := provider.Gemini.StreamCalls(strings.NewReader(array))
	require.NoError(t, err)
	assert.Equal(t, twoCalls.Calls, calls)

	damaged := providertest.Bedrock.Stream(twoCalls)
	damaged[bytes.LastIndex(damaged, []byte("2}"))] = '7'
	calls, err = provider.Bedrock.StreamCalls(bytes.NewReader(damaged))
	require.ErrorContains(t, err, "damaged")
	assert.True(t, calls[0].Incomplete)
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte(e), len(p)/len(e))), nil
}

func TestLimits(t *testing.T) {
	small := func(r *provider.Rules) { r.MaxResponseBytes = 1 << 16 }
	for _, body := range []endless{"x", "\n", ": ping\n\n", "{}\n", " "} {
		_, err := provider.OpenAIChat.With(small).StreamCalls(body)
		assert.ErrorContains(t, err, "larger than 65536 bytes", "%q", body)
	}
	_, err := provider.OpenAIChat.With(small).Calls(make([]byte, 1<<17))
	require.ErrorContains(t, err, "larger than")

	many := providertest.Reply{Calls: slices.Repeat(twoCalls.Calls[1:], 1025)}
	for _, f := range protocols {
		turn, err := f.StreamTurn(bytes.NewReader(f.fake.Stream(many)))
		require.ErrorContains(t, err, "more than 1024 tool calls", f)
		assert.True(t, turn.Calls[0].Incomplete)
		_, err = f.Turn(f.fake.Response(many))
		require.ErrorContains(t, err, "more than 1024 tool calls", f)
	}
}

func TestWatch(t *testing.T) {
	for _, f := range protocols {
		var text string
		var notes []string
		args := make([]string, 2)
		s := f.NewStream(func(d provider.Delta) {
			if text += d.Text; d.Call >= 0 {
				args[d.Call] += d.Fragment
				assert.Equal(t, "add", d.Name)
			}
			if note, ok := d.Args["note"].(string); ok {
				notes = append(notes, note)
			}
		})
		_, err := s.ReadFrom(bytes.NewReader(f.fake.Stream(twoCalls)))
		require.NoError(t, err)
		turn, err := s.Turn()
		require.NoError(t, err)
		assert.Equal(t, turn.Text, text, f)
		assert.Equal(t, []string{twoCalls.Calls[0].Args, twoCalls.Calls[1].Args}, args, f)
		assert.Equal(t, "the first of two", notes[len(notes)-1], f)
		if f.Wire != provider.Gemini && f.Wire != provider.Ollama { // these send whole calls
			assert.Contains(t, notes, "the fi", f)
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, p := range protocols {
		f.Add(uint8(i), p.fake.Stream(twoCalls))
		f.Add(uint8(i), p.fake.Response(twoCalls))
	}
	f.Add(uint8(3), []byte(`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","partialArgs":[{"jsonPath":"$.a[0]['b']","stringValue":"\ud83d"},{"jsonPath":"$.a[1]","numberValue":1}]}}]}}]}`))
	f.Add(uint8(4), []byte(`{"contentBlockDelta":{"contentBlockIndex":0,"delta":{"reasoningContent":{"text":"a","signature":"s"}}}}{"contentBlockStop":{"contentBlockIndex":0}}`))
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		w := protocols[int(which)%len(protocols)]
		s := w.NewStream(func(provider.Delta) {})
		_, _ = s.ReadFrom(bytes.NewReader(body))
		for _, read := range []func() (provider.Turn, error){s.Turn, func() (provider.Turn, error) { return w.Turn(body) }} {
			turn, err := read()
			decode(t, turn.Messages)
			for _, c := range turn.Calls {
				require.True(t, err == nil || c.Incomplete)
			}
		}
	})
}

func TestAWholeResponseInPlaceOfAStream(t *testing.T) {
	for _, f := range protocols {
		for _, before := range []string{"\uFEFF", strings.Repeat("\r\n", 3000)} {
			body := before + string(f.fake.Response(twoCalls))
			for _, r := range []io.Reader{strings.NewReader(body), iotest.OneByteReader(strings.NewReader(body))} {
				calls, err := f.StreamCalls(r)
				require.NoError(t, err, f)
				assert.Equal(t, twoCalls.Calls, calls, f)
			}
		}
	}
	calls, err := provider.Compatible.StreamCalls(sse(string(providertest.OpenAIChat.Response(twoCalls)), "[DONE]"))
	require.NoError(t, err)
	assert.Equal(t, twoCalls.Calls, calls)
}

// Events are parsed into memory that the next one reuses, even one of another stream.
func TestWhatAStreamKeepsOutlivesLaterEvents(t *testing.T) {
	const kept = `{"deep":[{"kept":1}]}`
	for name, c := range map[string]struct {
		wire   provider.Wire
		events []string
	}{
		"a block's start": {provider.Anthropic, []string{
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"a","extra":` + kept + `}}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		}},
		"an item of a list": {provider.Anthropic, []string{
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"a"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"citation":` + kept + `}}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		}},
		"a signature": {provider.Compatible, []string{
			`{"choices":[{"delta":{"content":"a","extra_content":` + kept + `}}]}`,
			`{"choices":[{"delta":{},"finish_reason":"stop"}]}`,
		}},
		"a later choice": {provider.Compatible, []string{
			`{"choices":[{"index":1,"delta":{"tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"},"extra_content":` + kept + `}]}}]}`,
			`{"choices":[{"index":1,"delta":{},"finish_reason":"tool_calls"}]}`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.wire.NewStream(nil)
			filler := []byte("[" + strings.Repeat("[0],", 400) + "0]")
			for _, event := range c.events {
				require.NoError(t, s.Add([]byte(event)))
				require.NoError(t, c.wire.NewStream(nil).Add(filler))
			}
			turn, err := s.Turn()
			require.NoError(t, err)
			assert.Contains(t, string(turn.Messages), kept)
		})
	}
}
