package fantasy

import (
	"testing"

	"charm.land/fantasy"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

type idleModel struct{ fantasy.LanguageModel }

func (idleModel) Provider() string { return "idle" }

// The adapter's part in a call is the wrapped model's look at the arguments, and Run.
func BenchmarkOverhead(b *testing.B) {
	adaptertest.Overhead(b, func(b *testing.B, reg *toolbelt.Registry, name, args string) func() string {
		set, err := New(reg)
		require.NoError(b, err)
		r, _, err := agent{set: set}.start(b.Context())
		require.NoError(b, err)
		request := fantasy.Call{Tools: []fantasy.Tool{fantasy.FunctionTool{Name: name}}}
		return func() string {
			_, input := r.newReply(idleModel{}, request).expect(b.Context(), toolbelt.Call{Name: name, Args: args}, whole)
			response, _ := r.tools[name].Run(b.Context(), fantasy.ToolCall{Name: name, Input: input})
			return response.Content
		}
	})
}
