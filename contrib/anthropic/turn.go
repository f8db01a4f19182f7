package anthropic

import (
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A turn holds the calls that one reply makes, but for those to the host's other tools.
type turn struct {
	message *anthropic.BetaMessage
	slots   []*slot
	missing int               // the slots that are still expected
	full    chan struct{}     // closed when there are none
	results []toolbelt.Result // one for each slot, once the turn has run

	// The slots that the runner starts, by the name and the arguments that it starts them with.
	byInput map[startedAs][]*slot
}

type startedAs struct{ tool, input string }

type slot struct {
	call      toolbelt.Call // as the model wrote it
	tool      string        // the name that the runner sees
	position  int
	expected  bool // the runner is yet to start it
	isRounded bool // in the arguments that the runner passes on
}

// newTurn returns a turn without calls for a reply whose calls the runner does not make.
func (d *dispatcher) newTurn(message *anthropic.BetaMessage) *turn {
	t := &turn{message: message, full: make(chan struct{}), byInput: map[startedAs][]*slot{}}
	if message == nil || message.StopReason != anthropic.BetaStopReasonToolUse {
		return t
	}
	params := paramsOf(d.runner)
	blocks := callsOf(message)
	for _, c := range droppedCalls(params, blocks) {
		c.Problem = notResumed
		t.add(c, c.Name)
	}
	streamed := d.streamedCalls(blocks)
	offered := offeredBy(params)
	readsRounded := sync.OnceValue(func() bool { return hasRoundedCall(params) })
	for _, block := range blocks {
		_, ours := d.specs[block.Name]
		switch {
		case params != nil && !offered[block.Name]: // the runner answers it, but it holds later writes back
			t.add(toolbelt.Call{ID: block.ID, Name: block.Name, Problem: notOffered}, block.Name)
		case ours:
			s := t.add(d.asWritten(block, streamed), block.Name)
			t.expect(s, block.Input)
			if s.isRounded {
				keepExact(params, block)
			}
			if s.isRounded && readsRounded() {
				s.call.Problem = adapt.RoundedProblem(s.call.Args)
			}
		}
	}
	d.markAmbiguous(t)
	return t
}

// callsOf returns the calls of a reply that the runner answers.
func callsOf(message *anthropic.BetaMessage) (blocks []*anthropic.BetaContentBlockUnion) {
	for i := range message.Content {
		switch block := &message.Content[i]; block.Type {
		case "fallback": // another model took over, and the runner drops the calls so far
			blocks = nil
		case "tool_use":
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (t *turn) add(call toolbelt.Call, tool string) *slot {
	s := &slot{call: call, tool: tool, position: len(t.slots)}
	t.slots = append(t.slots, s)
	return s
}

func (t *turn) expect(s *slot, input json.RawMessage) {
	text, isRounded := rewritten(input)
	s.isRounded = isRounded
	key := startedAs{s.tool, text}
	t.byInput[key] = append(t.byInput[key], s)
	s.expected = true
	t.missing++
}

func (t *turn) stopExpecting(s *slot) {
	s.expected = false
	t.missing--
	if t.missing == 0 {
		close(t.full)
	}
}

// rewritten returns arguments as the runner passes them on, and whether a number may have changed on the way.
func rewritten(input json.RawMessage) (text string, isRounded bool) {
	var decoded any
	_ = json.Unmarshal(input, &decoded) // the SDK leaves only valid JSON in a reply
	data, _ := json.Marshal(decoded)
	return string(data), hasLargeNumber(decoded)
}

// hasLargeNumber reports whether decoded JSON has a number past the integers that a float64 holds exactly.
func hasLargeNumber(value any) bool {
	switch value := value.(type) {
	case float64:
		return math.Abs(value) >= 1<<53
	case []any:
		return slices.ContainsFunc(value, hasLargeNumber)
	case map[string]any:
		for _, member := range value {
			if hasLargeNumber(member) {
				return true
			}
		}
	}
	return false
}

// arrive finds the slot of a call that the runner has started. If there is none, problem says why it must not run.
func (t *turn) arrive(name string, input json.RawMessage) (_ *slot, problem string) {
	key := startedAs{name, string(input)}
	if alike := t.byInput[key]; alike != nil {
		i := slices.IndexFunc(alike, func(s *slot) bool { return s.expected })
		if i < 0 { // resumed after a failed request, the runner starts the turn's calls again
			return alike[0], ""
		}
		t.stopExpecting(alike[i])
		return alike[i], ""
	}

	// A wrapper of the host's has changed the arguments.
	var named []*slot
	for _, s := range t.slots {
		if s.tool == name && s.call.Problem != notResumed {
			named = append(named, s)
		}
	}
	switch {
	case len(named) == 0:
		return nil, notInReply
	case len(named) > 1 || !named[0].expected:
		return nil, ambiguous
	}
	s := named[0]
	if s.isRounded {
		s.call.Problem = rounded
	}
	if json.Valid([]byte(s.call.Args)) { // or else the wrapper was given {} in their place
		s.call.Args = key.input
	}
	t.byInput[key] = named
	t.stopExpecting(s)
	return s, ""
}

// markAmbiguous refuses the calls that look the same to the runner, unless they
// are the same, and no write from the first to the last can change the answer.
func (d *dispatcher) markAmbiguous(t *turn) {
	writes := func(s *slot) bool { return !d.specs[s.tool].ReadOnly }
	for _, alike := range t.byInput {
		first := alike[0]
		last := alike[len(alike)-1]
		differ := slices.ContainsFunc(alike, func(s *slot) bool { return s.call.Args != first.call.Args })
		if differ || slices.ContainsFunc(t.slots[first.position:last.position], writes) {
			for _, s := range alike {
				s.call.Problem = ambiguous
			}
		}
	}
}

// mayBeEmptied reports whether the SDK may have put {} in place of streamed arguments that are not JSON.
func mayBeEmptied(block *anthropic.BetaContentBlockUnion) bool { return string(block.Input) == "{}" }

// streamedCalls reads the stream again, if one of blocks needs that. It returns the calls by id, or nil.
func (d *dispatcher) streamedCalls(blocks []*anthropic.BetaContentBlockUnion) map[string]toolbelt.Call {
	if d.stream.Len() == 0 || !slices.ContainsFunc(blocks, mayBeEmptied) {
		return nil
	}
	byID := map[string]toolbelt.Call{}
	for _, c := range d.readStream() { // a call that is missing counts as cut off
		byID[c.ID] = c
	}
	return byID
}

func (d *dispatcher) asWritten(block *anthropic.BetaContentBlockUnion, streamed map[string]toolbelt.Call) toolbelt.Call {
	call := toolbelt.Call{ID: block.ID, Name: block.Name, Args: string(block.Input)}
	if name, ok := d.spellings[block.ID]; ok {
		call.Name = name // for the registry to record the repair
	}
	if streamed == nil || !mayBeEmptied(block) {
		return call
	}
	if original, ok := streamed[block.ID]; ok {
		return original
	}
	call.Incomplete = true
	return call
}
