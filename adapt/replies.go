package adapt

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/store"
)

// replies finds the turn of a call in Microsoft's framework.
//
// That does not say which reply a call is in. But its loop reads the tools for each
// request to the model, so a reply is the calls between two such readings. It reads
// them with no context, so what the loop is doing is read from the call stack.
type replies struct {
	wasAsked atomic.Bool // some agent has read the tools for a request

	mu    sync.Mutex
	turns store.LRU[*toolbelt.Turn] // by [position.agent]
}

// maxAgents bounds how many agents are remembered, since nothing tells when one has stopped.
const maxAgents = 10_000

// noteReading notes that the name or description of a tool is being read.
func (r *replies) noteReading() {
	at := locate()
	if at.step != asking { // a trace may note a tool's description before each call
		return
	}
	agent := at.agent()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wasAsked.Store(true)
	r.turns.Remove(agent)
}

// turnOfCaller returns the turn of the call that is being made. A call from outside a loop has one of its own.
func (r *replies) turnOfCaller() *toolbelt.Turn {
	if !r.wasAsked.Load() {
		return new(toolbelt.Turn)
	}
	at := locate()
	if at.step != calling {
		return new(toolbelt.Turn)
	}
	agent := at.agent()
	r.mu.Lock()
	defer r.mu.Unlock()
	turn, isKnown := r.turns.Get(agent)
	if !isKnown {
		turn = new(toolbelt.Turn)
		r.turns.Put(agent, turn, 1)
		r.turns.Shrink(maxAgents)
	}
	return turn
}

// A step is what an agent's loop is doing when it uses a tool.
type step int

const (
	outside step = iota // no loop is using the tool
	asking              // a request to the model is being built
	calling             // the calls of a reply are being made
)

// stepOf returns the step that a function of the loop stands for.
func stepOf(function string) step {
	switch {
	case strings.Contains(function, ".(*autocall).Run"):
		return asking
	case strings.HasSuffix(function, ".(*autocall).processFunctionCalls"):
		return calling
	}
	return outside
}

// A position is the step of the innermost agent on the calling goroutine.
type position struct {
	step  step
	depth int // how many agents run that one as a tool
}

func locate() (at position) {
	for function := range callers {
		switch step := stepOf(function); {
		case at.step == outside:
			at.step = step
		case step == calling:
			at.depth++
		}
	}
	return at
}

// agent tells the agent at this position from all others that are running.
func (at position) agent() string {
	var start [64]byte
	trace := string(start[:runtime.Stack(start[:], false)]) // "goroutine 7 [running]:…"
	goroutine, _, _ := strings.Cut(trace, " [")
	return goroutine + "/" + strconv.Itoa(at.depth)
}

// callers yields the names of the functions on the call stack, the innermost first.
func callers(yield func(function string) bool) {
	const maxFrames = 256 // far more than lie between a tool and the loops that use it
	var counters [maxFrames]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters[:])])
	for {
		frame, more := frames.Next()
		if !yield(frame.Function) || !more {
			return
		}
	}
}
