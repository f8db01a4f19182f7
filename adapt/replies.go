package adapt

import (
	"context"
	"maps"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/toolbelt/toolbelt"
)

// replies holds a write back if an earlier one of the model's reply did not succeed.
//
// These frameworks do not say which reply a call is in. But an agent that can make several
// calls in a reply reads the tools' descriptions for each request to the model, on the
// goroutine that then makes the calls. So a reply is the calls between two such readings.
type replies struct {
	mu sync.Mutex

	// described has the tools whose descriptions were read for a request. See [replies.noteLookUp].
	described map[string]bool

	areKnown bool                // a call has come after such a reading
	failed   map[string]*failure // by goroutine
}

// A failure is a reply, not yet ended, in which a call has not succeeded.
type failure struct {
	turn toolbelt.Turn
	held map[toolbelt.Call]int // how often each later call was held back
	at   time.Time
}

// failureLifetime bounds how long a failure is kept whose agent has stopped.
const failureLifetime = time.Hour

// mostHolds is how often one call is held back. A model that makes it yet again has
// read the refusal, so its host does not read the descriptions for each request.
const mostHolds = 2

func newReplies() *replies {
	return &replies{described: map[string]bool{}, failed: map[string]*failure{}}
}

// noteDescription notes that the model is about to be asked, which ends its last reply.
func (r *replies) noteDescription(tool string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.described[tool] = true
	if len(r.failed) > 0 {
		delete(r.failed, goroutine())
		maps.DeleteFunc(r.failed, func(_ string, f *failure) bool { return time.Since(f.at) > failureLifetime })
	}
}

// noteLookUp notes that a tool's name was read, as langchaingo does for each tool when a run starts.
// A description that was read before went into the prompt of an agent that makes one call in a reply.
func (r *replies) noteLookUp(tool string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.described, tool)
}

// call is [toolbelt.Registry.Call] for the next call of a reply.
func (r *replies) call(ctx context.Context, reg *toolbelt.Registry, spec toolbelt.Spec, c toolbelt.Call) toolbelt.Result {
	earlier, isInReply := r.failureBefore(c)
	if earlier != nil {
		res := earlier.turn.Call(ctx, reg, c)
		if res.Status == toolbelt.StatusSkipped {
			earlier.held[withoutKey(c)]++
		}
		return res
	}
	res := reg.Call(ctx, c)
	hasSucceeded := !res.IsError() && res.Job == ""
	if isInReply && !hasSucceeded {
		r.noteFailure(spec, res)
	}
	return res
}

// failureBefore returns the failure that c comes behind, or nil.
func (r *replies) failureBefore(c toolbelt.Call) (earlier *failure, isInReply bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.areKnown = r.areKnown || len(r.described) > 0
	if len(r.failed) > 0 {
		earlier = r.failed[goroutine()]
	}
	if earlier != nil && earlier.held[withoutKey(c)] >= mostHolds {
		delete(r.failed, goroutine())
		clear(r.described)
		r.areKnown = false
		return nil, false
	}
	return earlier, r.areKnown
}

func (r *replies) noteFailure(spec toolbelt.Spec, res toolbelt.Result) {
	f := &failure{held: map[toolbelt.Call]int{}, at: time.Now()}
	f.turn.Add(spec, res)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed[goroutine()] = f
}

func withoutKey(c toolbelt.Call) toolbelt.Call { return toolbelt.Call{Name: c.Name, Args: c.Args} }

// goroutine names the calling goroutine. Description gets no context, so nothing
// else tells apart the agents that share one list of tools.
func goroutine() string {
	var start [64]byte
	trace := string(start[:runtime.Stack(start[:], false)]) // "goroutine 7 [running]:…"
	name, _, _ := strings.Cut(trace, " [")
	return name
}
