package adapt

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/store"
)

// replies makes the calls of a model's reply follow the rules of a turn.
//
// These frameworks do not say which reply a call is in. But an agent that can make several
// calls in a reply reads its tools for each request to the model. So a reply is the calls
// between two such readings.
type replies struct {
	stepOf   stepOf
	wasAsked atomic.Bool // some agent has read the tools for a request

	// turns has each agent's reply, by [position.agent]. It is nil for an agent that has begun a
	// run with no such reading, since that one has its tools in its prompt and makes one call in a reply.
	turns store.LRU[*toolbelt.Turn]
	mu    sync.Mutex
}

// maxAgents bounds how many agents are remembered, since nothing tells when one has stopped.
const maxAgents = 10_000

// noteReading notes that the name or description of a tool is being read.
func (r *replies) noteReading() {
	at := r.stepOf.locate()
	if at.step != starting && at.step != asking { // a trace may note a tool's description before each call
		return
	}
	agent := at.agent()
	r.mu.Lock()
	defer r.mu.Unlock()
	if at.step == starting {
		r.remember(agent, nil)
		return
	}
	r.wasAsked.Store(true)
	r.turns.Remove(agent)
}

// call is [toolbelt.Registry.Call] for the next call of a reply.
func (r *replies) call(ctx context.Context, reg *toolbelt.Registry, c toolbelt.Call) toolbelt.Result {
	if turn := r.turnOfCaller(); turn != nil {
		return turn.Call(ctx, reg, c)
	}
	return reg.Call(ctx, c)
}

// turnOfCaller returns the reply whose call is being made, or nil if the call stands alone.
func (r *replies) turnOfCaller() *toolbelt.Turn {
	if !r.wasAsked.Load() {
		return nil
	}
	at := r.stepOf.locate()
	if at.step != calling {
		return nil
	}
	agent := at.agent()
	r.mu.Lock()
	defer r.mu.Unlock()
	turn, isKnown := r.turns.Get(agent)
	if !isKnown {
		turn = new(toolbelt.Turn)
		r.remember(agent, turn)
	}
	return turn
}

func (r *replies) remember(agent string, turn *toolbelt.Turn) {
	r.turns.Put(agent, turn, 1)
	r.turns.Shrink(maxAgents)
}
