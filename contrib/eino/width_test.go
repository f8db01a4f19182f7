package eino_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func TestAWideReplyDoesNotPassMaxConcurrent(t *testing.T) {
	const most, calls = 8, 9
	eachAgent(t, func(t *testing.T, kind agentKind, streamed bool) {
		var started atomic.Int32
		isFull := make(chan struct{})
		get := func(ctx context.Context, _ struct{}) (string, error) {
			if started.Add(1) == most { // the pause lets a call too many come to the limit
				time.AfterFunc(20*time.Millisecond, func() { close(isFull) })
			}
			select {
			case <-isFull:
				return "got", nil
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
		reg := toolbelt.NewRegistry()
		require.NoError(t, reg.Add(toolbelt.Func("get", "Gets.", get, toolbelt.ReadOnly(), toolbelt.MaxConcurrent(most, toolbelt.Shared))))
		reply := adaptertest.ReplyOf(slices.Repeat([]string{"get", `{}`}, calls)...)
		assert.Equal(t, slices.Repeat([]string{"got"}, calls), kind.play(streamed)(t.Context(), t, reg, reply))
	})
}
