package eino

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"

	"github.com/toolbelt/toolbelt"
)

// notesKey, in a reply's Extra, has its notes as JSON.
const notesKey = "toolbelt:turn"

// A note is about a call that bears on the others: it has not succeeded, or is final.
type note struct {
	Index    int             `json:"index"` // in the reply
	Tool     string          `json:"tool"`
	Status   toolbelt.Status `json:"status"`
	ReadOnly bool            `json:"readOnly,omitempty"`
	Job      string          `json:"job,omitempty"`
	Final    bool            `json:"final,omitempty"`
	Parked   bool            `json:"parked,omitempty"`
	Paused   bool            `json:"paused,omitempty"`   // it has interrupted the agent
	AnswerID string          `json:"answerID,omitempty"` // the call's id, if it is an accepted toolbelt.Answer
}

func (r reply) notes() (notes []note) {
	if text, ok := r.extra[notesKey].(string); ok {
		_ = json.Unmarshal([]byte(text), &notes) // record wrote it
	}
	return notes
}

// owns reports whether a note is about the call at this position, and not another with its id.
func (at *position) owns(n note) bool {
	return n.Index == at.first && (n.Paused || at.first == at.last)
}

// A place is where a call stands in its reply.
type place struct {
	call     callName
	inNode   bool // a tools node makes the call, and not the host itself
	found    bool // the reply is known
	ending   ending
	earlier  []note
	wasNoted bool                        // the call itself has a note, from before an interrupt
	endAgent func(context.Context) error // nil if the reply is not that of an agent
}

// locate returns the place of the call that ctx belongs to.
func locate(ctx context.Context) place {
	address := compose.GetCurrentAddress(ctx)
	if len(address) == 0 || address[len(address)-1].Type != compose.AddressSegmentTool {
		return place{}
	}
	p := place{call: callName{compose.GetToolCallID(ctx), address[len(address)-1].ID}, inNode: true, ending: unknownEnding}
	withReply(ctx, p.call, func(r reply, at position, state reflect.Value) {
		p.found = true
		p.ending = r.endingOf(at)
		for _, n := range r.notes() {
			switch {
			case at.owns(n):
				p.wasNoted = true
			case n.Index < at.last: // of calls with equal ids, all notes count
				p.earlier = append(p.earlier, n)
			}
		}

		// Each of these functions looks outward for a state of its own kind, and so could end an outer agent.
		switch state.Type().PkgPath() {
		case reflect.TypeFor[react.Agent]().PkgPath():
			p.endAgent = react.SetReturnDirectly
		case reflect.TypeFor[adk.Runner]().PkgPath():
			p.endAgent = adk.SetToolReturnDirectly
		}
	})
	return p
}

func (p place) followsPause() bool {
	return slices.ContainsFunc(p.earlier, func(n note) bool { return n.Paused })
}

// turn returns the turn as it stands before the call.
func (p place) turn() *toolbelt.Turn {
	turn := new(toolbelt.Turn)
	for _, n := range p.earlier {
		if n.Paused {
			continue
		}
		res := toolbelt.Result{Name: n.Tool, Status: n.Status, Job: n.Job}
		if n.Parked {
			res.Parked = new(toolbelt.Approval)
		}
		turn.Add(toolbelt.Spec{ReadOnly: n.ReadOnly}, res)
	}
	return turn
}

// record notes what became of the call, for those after it.
func (p place) record(ctx context.Context, spec toolbelt.Spec, res toolbelt.Result, paused bool) {
	matters := paused || res.IsError() || res.Job != "" || res.Final
	if !p.found || !matters && !p.wasNoted {
		return
	}
	withReply(ctx, p.call, func(r reply, at position, state reflect.Value) {
		notes := slices.DeleteFunc(r.notes(), at.owns)
		latest := note{
			Index: at.first, Tool: res.Name, Status: res.Status, ReadOnly: spec.ReadOnly,
			Job: res.Job, Final: res.Final, Parked: res.Parked != nil, Paused: paused,
		}
		if res.Final && spec.IsAnswer {
			latest.AnswerID = p.call.id
		}
		if matters && !slices.ContainsFunc(notes, latest.repeats) {
			notes = append(notes, latest)
		}
		text, _ := json.Marshal(notes)
		extra := map[string]any{}
		maps.Copy(extra, r.extra)
		extra[notesKey] = string(text)
		r.setExtra(extra)
		if p.endAgent != nil {
			withdrawAnswer(notes, state)
		}
	})
}

// repeats reports whether n is a failure that says nothing new after earlier.
// Leaving those out keeps the notes short, however many calls a reply has.
func (n note) repeats(earlier note) bool {
	isFailure := func(n note) bool { return !n.Final && !n.Paused && !n.Parked && n.Job == "" }
	return isFailure(n) && isFailure(earlier) && earlier.Index <= n.Index && earlier.Status == n.Status && earlier.ReadOnly == n.ReadOnly
}

// withdrawAnswer lets an agent go on that a [toolbelt.Answer] has asked to end, if
// another call has not succeeded. The model gave its answer without knowing that.
func withdrawAnswer(notes []note, state reflect.Value) {
	endsWith := state.FieldByName("ReturnDirectlyToolCallID") // Eino has a function to set it, but none to clear it
	isAnswer := func(n note) bool { return n.AnswerID == endsWith.String() }
	isUnsettled := func(n note) bool { return !n.Final && !n.Paused }
	if endsWith.CanSet() && slices.ContainsFunc(notes, isAnswer) && slices.ContainsFunc(notes, isUnsettled) {
		endsWith.SetString("")
	}
}
