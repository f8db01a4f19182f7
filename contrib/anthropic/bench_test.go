package anthropic_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	tbanthropic "github.com/toolbelt/toolbelt/contrib/anthropic"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// alternating is a runner for which each call is a new turn.
type alternating struct{ latest, other *anthropic.BetaMessage }

func (r *alternating) LastMessage() *anthropic.BetaMessage {
	r.latest, r.other = r.other, r.latest
	return r.latest
}

func BenchmarkOverhead(b *testing.B) {
	adaptertest.Overhead(b, func(b *testing.B, reg *toolbelt.Registry, name, args string) func() string {
		client := (&scripted{name: name, args: []string{args}}).client()
		reply, err := client.Beta.Messages.New(b.Context(), question().BetaMessageNewParams)
		require.NoError(b, err)
		var tool anthropic.BetaTool
		_, err = tbanthropic.NewRunner(reg, func(tools []anthropic.BetaTool, _ anthropic.BetaToolRunnerParams, _ ...option.RequestOption) *alternating {
			tool = tools[0]
			return &alternating{reply, new(*reply)}
		}, question())
		require.NoError(b, err)
		input, err := json.Marshal(reply.Content[0].AsToolUse().Input)
		require.NoError(b, err)
		return func() string {
			blocks, _ := tool.Execute(b.Context(), input)
			return blocks[0].OfText.Text
		}
	})
}

func sdkTool[In any](b *testing.B, name string) anthropic.BetaTool {
	tool, err := toolrunner.NewBetaToolFromJSONSchema(name, "The SDK's own.",
		func(ctx context.Context, in In) (anthropic.BetaToolResultBlockParamContentUnion, error) {
			reply, _ := workload.Handle(ctx, in)
			text, err := json.Marshal(reply)
			return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: string(text)}}, err
		})
	require.NoError(b, err)
	return tool
}

func BenchmarkRun(b *testing.B) {
	adaptertest.BesidePeer(b, func(b *testing.B, reg *toolbelt.Registry, turn adaptertest.Turn) (adapter, peer func() string) {
		m := &scripted{name: turn.Tool, args: turn.Args}
		client := m.client()
		finish := func(runner *anthropic.BetaToolRunner) string {
			m.requests = nil
			last, err := runner.RunToCompletion(b.Context())
			require.NoError(b, err)
			return last.Content[0].Text
		}
		adapter = func() string {
			runner, err := tbanthropic.NewRunner(reg, client.Beta.Messages.NewToolRunner, question())
			require.NoError(b, err)
			return finish(runner)
		}
		theirs := []anthropic.BetaTool{sdkTool[workload.Small](b, "search"), sdkTool[workload.Large](b, "import")}
		return adapter, func() string { return finish(client.Beta.Messages.NewToolRunner(theirs, question())) }
	})
}
