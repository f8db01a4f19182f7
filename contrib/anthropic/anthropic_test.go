package anthropic_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	tbanthropic "github.com/toolbelt/toolbelt/contrib/anthropic"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/provider"
)

// run drives the SDK's loop to its end, and returns the results that the model got.
func run(t *testing.T, reg *toolbelt.Registry, m *scripted, streaming bool) []toolResult {
	_, err := drive(t.Context(), t, reg, m, streaming, question())
	require.NoError(t, err)
	return m.results
}

// drive returns the runner's messages, and the error that stopped it.
func drive(ctx context.Context, t *testing.T, reg *toolbelt.Registry, m *scripted, streaming bool, params anthropic.BetaToolRunnerParams) ([]anthropic.BetaMessageParam, error) {
	return driveWith(ctx, t, reg, m.loopback(t), streaming, params)
}

func driveWith(ctx context.Context, t *testing.T, reg *toolbelt.Registry, client anthropic.Client, streaming bool, params anthropic.BetaToolRunnerParams) ([]anthropic.BetaMessageParam, error) {
	if streaming {
		runner, err := tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunnerStreaming, params)
		require.NoError(t, err)
		for events, err := range runner.AllStreaming(ctx) {
			require.NoError(t, err)
			for _, err := range events {
				if err != nil {
					return runner.Messages(), err
				}
			}
		}
		return runner.Messages(), nil
	}
	runner, err := tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunner, params)
	require.NoError(t, err)
	_, err = runner.RunToCompletion(ctx)
	return runner.Messages(), err
}

func eachMode(t *testing.T, test func(t *testing.T, streaming bool)) {
	t.Run("whole", func(t *testing.T) { test(t, false) })
	t.Run("streaming", func(t *testing.T) { test(t, true) })
}

func registry(t *testing.T, tools ...*toolbelt.Callable) *toolbelt.Registry {
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(tools...))
	return reg
}

func TestRunnerKeepsTheContract(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		adaptertest.Run(t, adaptertest.Adapter{OnlyJSON: !streaming, Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
			return func(_ context.Context, name, args string) (string, bool) {
				res := run(t, reg, &scripted{name: name, args: []string{args}}, streaming)[0]
				return strings.TrimPrefix(res.Content[0].Text, "Error: "), res.IsError
			}
		}})
	})
}

type node struct {
	ID   int64  `json:"id,omitempty" validate:"max=9007199254740999"`
	Kids []node `json:"kids,omitempty"`
}

var get = toolbelt.Func("tree.get", "Gets.", func(ctx context.Context, in node) (string, error) {
	return fmt.Sprint(toolbelt.CallID(ctx), "=", in.ID), nil
}, toolbelt.ReadOnly())

func TestEachCallOfATurnGetsItsOwnArguments(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		m := &scripted{name: "tree_get", args: []string{
			`{"id": 9007199254740997}`, `{"id":1}`, `{"id":2}`, `{"id":2}`,
			`{"id":9007199254740992}`, `{"id":9007199254740993}`, // one float64
		}}
		var texts []string
		for _, res := range run(t, registry(t, get), m, streaming) {
			texts = append(texts, res.Content[0].Text)
		}
		assert.Equal(t, []string{"call_0=9007199254740997", "call_1=1"}, texts[:2])
		assert.ElementsMatch(t, []string{"call_2=2", "call_3=2"}, texts[2:4])
		assert.Contains(t, texts[4], "one at a time")
		assert.Contains(t, texts[5], "one at a time")
	})
}

func TestACutOffCallDoesNotRun(t *testing.T) {
	ran := false
	purge := toolbelt.Func("purge", "Purges.", func(context.Context, node) (bool, error) { ran = true; return ran, nil })
	run(t, registry(t, purge), &scripted{name: "purge", args: []string{`{"id":1`}, stop: "max_tokens"}, true)
	assert.False(t, ran)
	results := run(t, registry(t, purge), &scripted{name: "purge", args: []string{`{"id":1`}}, true)
	assert.False(t, ran, "the SDK turns these arguments into {}")
	assert.True(t, results[0].IsError)
}

// ledger returns a tool that writes ids down, and loses its connection at 0.
func ledger(ids *[]int64) *toolbelt.Callable {
	return toolbelt.Func("enter", "Enters.", func(_ context.Context, in node) (int64, error) {
		if *ids = append(*ids, in.ID); in.ID == 0 {
			return 0, toolbelt.ErrOutcomeUnknown
		}
		return in.ID, nil
	})
}

func TestWritesRunInOrderUntilAnOutcomeIsUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, streaming bool) {
		var ids []int64
		m := &scripted{name: "enter", args: []string{`{"id":1}`, `{"id":2}`, `{"id":3}`, `{"id":4}`, `{}`, `{"id":5}`}}
		results := run(t, registry(t, ledger(&ids)), m, streaming)
		assert.Equal(t, []int64{1, 2, 3, 4, 0}, ids)
		assert.Equal(t, "3", results[2].Content[0].Text)
		assert.Contains(t, results[5].Content[0].Text, "did not run")
	})
}

func TestEqualReadsAroundAWriteAreNotMixedUp(t *testing.T) {
	var ids []int64
	m := &scripted{name: "tree_get", names: map[int]string{1: "enter"}, args: []string{`{}`, `{"id":1}`, `{}`}}
	results := run(t, registry(t, get, ledger(&ids)), m, false)
	assert.Equal(t, []bool{true, false, true}, []bool{results[0].IsError, results[1].IsError, results[2].IsError})
}

func TestAToolTakenFromTheRunnerDoesNotRun(t *testing.T) {
	var ids []int64
	m := &scripted{name: "tree_get", names: map[int]string{0: "enter"}, args: []string{`{"id":1}`, `{"id":2}`}}
	client := m.client()
	runner, err := tbanthropic.NewRunner(registry(t, get, ledger(&ids)), func(tools []anthropic.BetaTool, params anthropic.BetaToolRunnerParams, opts ...option.RequestOption) *anthropic.BetaToolRunner {
		return client.Beta.Messages.NewToolRunner(tools[:1], params, opts...)
	}, question())
	require.NoError(t, err)
	_, err = runner.RunToCompletion(t.Context())
	require.NoError(t, err)
	assert.Empty(t, ids)
	assert.Equal(t, "call_1=2", m.results[1].Content[0].Text)
}

func TestTheModelSeesWhatPackageProviderWrites(t *testing.T) {
	reg, m := registry(t, get), &scripted{name: "tree_get", args: []string{`{}`}}
	run(t, reg, m, false)
	want, err := reg.Render(provider.Anthropic)
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(m.tools))
	assert.Contains(t, string(m.tools), "9007199254740999")
}

func TestMedia(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	content := map[string][]byte{"image/png": picture.Bytes(), "application/pdf": []byte("%PDF-1.7"), "audio/wav": {1}}
	files := toolbelt.Func("files", "Fetches.", func(_ context.Context, types []string) (toolbelt.Output, error) {
		out := toolbelt.Output{Value: "here"}
		for _, kind := range types {
			out.Media = append(out.Media, toolbelt.Media{MIMEType: kind, Data: content[kind]})
		}
		return out, nil
	}, toolbelt.Arg("types", ""))
	m := &scripted{name: "files", args: []string{`{"types":["image/png","application/pdf"]}`, `{"types":["audio/wav"]}`}}
	results := run(t, registry(t, files), m, false)
	blocks := results[0].Content
	require.Len(t, blocks, 3)
	assert.Equal(t, []string{"here", "image", base64.StdEncoding.EncodeToString(picture.Bytes()), "document"}, []string{blocks[0].Text, blocks[1].Type, blocks[1].Source.Data, blocks[2].Type})
	assert.Contains(t, results[1].Content[0].Text, "here\n[Not shown: audio/wav")
}

func TestResumingAfterAFailedRequestRepeatsNoWrite(t *testing.T) {
	var ids []int64
	m := &scripted{name: "enter", args: []string{`{"id":1}`}}
	client, requests := m.client(), 0
	failSecond := option.WithMiddleware(func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if requests++; requests == 2 {
			return nil, errors.New("overloaded")
		}
		return next(req)
	})
	runner, err := tbanthropic.NewRunner(registry(t, ledger(&ids)), client.Beta.Messages.NewToolRunner, question(), failSecond)
	require.NoError(t, err)
	_, err = runner.RunToCompletion(t.Context())
	require.ErrorContains(t, err, "overloaded")
	_, err = runner.RunToCompletion(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int64{1}, ids)
}
