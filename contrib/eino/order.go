package eino

import (
	"context"
	"reflect"
	"strconv"
)

// A host may put the tools in a node with settings of its own, which by default runs
// all calls at once. Such a node lacks the first middleware too. So where that is
// missing, each write is marked as it ends, and a call that would overtake one is refused.

// endedKey, in a reply's Extra, has the index of the latest write that has ended.
const endedKey = "toolbelt:ended"

const overtaking = "an earlier call of its turn had not ended; send it again"

// overtakes reports whether an earlier write to one of the node's tools has not ended.
func (n *node) overtakes(ctx context.Context) (overtakes bool) {
	own, inNode := callOf(ctx)
	if !inNode {
		return false
	}
	withReply(ctx, own, func(r reply, at position, _ reflect.Type) {
		ended := -1
		if text, ok := r.extra[endedKey].(string); ok {
			ended, _ = strconv.Atoi(text) // markEnded wrote it
		}
		for i, call := range r.calls {
			if i >= at.first || overtakes {
				return
			}
			spec := n.specs[call.tool]
			overtakes = i > ended && spec != nil && !spec.ReadOnly
		}
	})
	return overtakes
}

func (p place) markEnded(ctx context.Context) {
	withReply(ctx, p.call, func(r reply, at position, _ reflect.Type) { r.setExtra(endedKey, strconv.Itoa(at.last)) })
}
