package eino

import (
	"runtime"
	"sync"
	"weak"
)

type callName struct{ id, tool string }

// A position says where a call is among a reply's calls. Some providers give equal
// ids to several calls, so it may be any from first to last.
type position struct {
	first, last int
	endsReply   bool
}

// calls yields each of the reply's calls, with its index.
func (r reply) calls(yield func(int, callName) bool) {
	switch {
	case r.classic != nil:
		for i, c := range (*r.classic).ToolCalls {
			if !yield(i, callName{c.ID, c.Function.Name}) {
				return
			}
		}
	case r.agentic != nil:
		for i, block := range (*r.agentic).ContentBlocks {
			if isCall(block) && !yield(i, callName{block.FunctionToolCall.CallID, block.FunctionToolCall.Name}) {
				return
			}
		}
	}
}

// argumentsAt returns the arguments of the call with this index.
func (r reply) argumentsAt(i int) string {
	if r.classic != nil {
		return (*r.classic).ToolCalls[i].Function.Arguments
	}
	return (*r.agentic).ContentBlocks[i].FunctionToolCall.Arguments
}

// hasEqualIDs reports whether two calls share an id. Eino keeps results by id, so it would
// confuse theirs on resuming a checkpoint, and when one of them is to end the agent.
func (r reply) hasEqualIDs() bool {
	seen := map[string]bool{}
	for _, call := range r.calls {
		if seen[call.id] {
			return true
		}
		seen[call.id] = true
	}
	return false
}

type positions map[callName]position

// positions makes room for size calls.
func (r reply) positions(size int) positions {
	all := make(positions, size)
	var lastCall callName
	for i, call := range r.calls {
		at, isRepeated := all[call]
		if !isRepeated {
			at.first = i
		}
		at.last = i
		all[call] = at
		lastCall = call
	}
	if at, ok := all[lastCall]; ok {
		at.endsReply = true
		all[lastCall] = at
	}
	return all
}

// find returns the position of a call, if the reply has it.
func (r reply) find(call callName) (at position, found bool) {
	switch {
	case r.classic != nil:
		at, found = rememberedPositions(r, (*r.classic).ToolCalls)[call]
	case r.agentic != nil:
		at, found = rememberedPositions(r, (*r.agentic).ContentBlocks)[call]
	}
	if !found { // the reply is short, or its list was filled again after it was remembered
		at, found = r.positions(0)[call]
	}
	return at, found
}

// longReplies has the positions of each long reply, so that its calls need not each
// search it. The key is a weak pointer to the reply's list, which Eino's copies of a
// message share. An entry goes when its list does.
var longReplies sync.Map

// shortReply is the most items of a list that is quicker to search than to remember.
const shortReply = 4

// rememberedPositions returns nil for a short reply. list is that of r's calls or blocks.
func rememberedPositions[T any](r reply, list []T) positions {
	if len(list) <= shortReply {
		return nil
	}
	key := weak.Make(&list[0])
	known, ok := longReplies.Load(key)
	if !ok {
		known = r.positions(len(list))
		longReplies.Store(key, known)
		runtime.AddCleanup(&list[0], longReplies.Delete, any(key))
	}
	return known.(positions)
}
