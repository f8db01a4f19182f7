package langchaingo_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// A byHand is a tool as langchaingo's users write one, which only decodes its arguments.
type byHand[In any] struct{ name string }

func (h byHand[In]) Name() string { return h.name }

func (byHand[In]) Description() string { return "Written by hand." }

func (byHand[In]) Call(ctx context.Context, input string) (string, error) {
	var in In
	if err := json.Unmarshal([]byte(input), &in); err != nil {
		return "", err
	}
	reply, _ := workload.Handle(ctx, in)
	text, err := json.Marshal(reply)
	return string(text), err
}

func BenchmarkRun(b *testing.B) {
	adaptertest.BesidePeer(b, func(b *testing.B, reg *toolbelt.Registry, turn adaptertest.Turn) (adapter, peer func() string) {
		var pairs []string
		for _, args := range turn.Args {
			pairs = append(pairs, turn.Tool, args)
		}
		replies := []adaptertest.Reply{adaptertest.ReplyOf(pairs...)}
		model := new(scripted)
		runOf := func(executor chains.Chain) func() string {
			return func() string {
				model.left = replies
				answer, err := chains.Run(b.Context(), executor, "Go.")
				require.NoError(b, err)
				return answer
			}
		}
		written := []tools.Tool{byHand[workload.Small]{"search"}, byHand[workload.Large]{"import"}}
		return runOf(executorOf(b, reg, model)), runOf(agents.NewExecutor(agents.NewOpenAIFunctionsAgent(model, written)))
	})
}
