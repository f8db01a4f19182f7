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
	at, found = r.remembered().positions[call]
	if !found { // the reply is short, or its list was filled again after it was remembered
		at, found = r.positions(0)[call]
	}
	return at, found
}

// A longReply is what the calls of a long reply share in one process.
type longReply struct {
	positions positions // so that each call need not search the reply
	running   slots
}

// longReplies has each longReply. The key is a weak pointer to the reply's list, which
// Eino's copies of a message share. An entry goes when its list does.
var longReplies sync.Map

// shortReply is the most items of a list that is quicker to search than to remember. It is less than maxParallel.
const shortReply = 4

// remembered returns the zero longReply for a short reply.
func (r reply) remembered() longReply {
	switch {
	case r.classic != nil:
		return remember(r, (*r.classic).ToolCalls)
	case r.agentic != nil:
		return remember(r, (*r.agentic).ContentBlocks)
	}
	return longReply{}
}

// remember is [reply.remembered], given the list of r's calls or blocks.
func remember[T any](r reply, list []T) longReply {
	if len(list) <= shortReply {
		return longReply{}
	}
	key := weak.Make(&list[0])
	if known, ok := longReplies.Load(key); ok {
		return known.(longReply)
	}
	known, wasStored := longReplies.LoadOrStore(key, longReply{r.positions(len(list)), make(slots, maxParallel)})
	if !wasStored {
		runtime.AddCleanup(&list[0], longReplies.Delete, any(key))
	}
	return known.(longReply)
}
