package eino

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

func init() {
	schema.RegisterName[toolbelt.Approval]("toolbelt_approval") // a checkpoint holds each interrupt's Info
	schema.RegisterName[savedPause]("toolbelt_pause")
}

// A node answers the calls of one tools node.
type node struct {
	reg     *toolbelt.Registry
	specs   map[string]*toolbelt.Spec // by portable name and by alias
	inOrder bool                      // its calls run one at a time
}

func newNode(reg *toolbelt.Registry, specs []toolbelt.Spec) *node {
	n := &node{reg: reg, specs: map[string]*toolbelt.Spec{}}
	for _, spec := range specs {
		n.inOrder = n.inOrder || !spec.ReadOnly || spec.ReadsInOrder
		for _, name := range append(aliasesOf(spec), spec.PortableName()) {
			n.specs[name] = &spec
		}
	}
	return n
}

// Why a final answer is refused.
const (
	// Eino cannot be made to run it last, and it stands only if the other calls succeed.
	earlyAnswer  = "a final answer must wait for the results of the other calls; read those, and then send it alone"
	oneOfSeveral = "you gave several final answers at once; give just one"
)

const cannotPause = " did not run: it must wait for an answer from the host, and cannot while calls of its turn share an id. Send it again, alone."

var errNoReply = errors.New("the reply that made this call cannot be found, so it is not known whether the call was cut off " +
	"or follows a write that failed; keep the conversation in a field Messages of the graph's state, or use WithReply")

// call answers one call. The error is an interrupt, or a mistake of the host's.
func (n *node) call(ctx context.Context, spec toolbelt.Spec, args string) (toolbelt.Result, error) {
	call := toolbelt.Call{ID: compose.GetToolCallID(ctx), Name: spec.Name, Args: args}
	wasFollowed := n.arrive(ctx, call.ID)
	mayBeUnordered := n.inOrder && !wasFollowed
	overtakes := mayBeUnordered && n.overtakes(ctx)
	place := n.locate(ctx) // only now, so that it has the note of each write that was found to have ended
	byAlias := isOwnAlias(spec, place.call.tool)
	switch {
	case byAlias && !wasFollowed:
		call.Problem = exactName(spec)
	case place.inNode && !place.found && !spec.ReadOnly:
		return toolbelt.Result{}, fmt.Errorf("tool %q: %w", spec.Name, errNoReply)
	case place.followsPause():
		// Eino goes on after an interrupt. This call gets its turn once the earlier one is
		// answered, and keeps what a wrapper of the host's has saved for it.
		_, _, saved := tool.GetInterruptState[any](ctx)
		return toolbelt.Result{}, tool.StatefulInterrupt(ctx, spec.Name+" waits for an earlier call.", saved)
	case place.ending == cutOff:
		call.Incomplete = true
	case overtakes:
		call.Problem = overtaking
	case place.problem != "":
		call.Problem = place.problem
	case place.ending == unknownEnding && strings.TrimSpace(args) == "":
		call.Problem = adapt.EmptyProblem(spec)
	default:
		call.Problem = adapt.RoundedProblem(args)
	}
	if byAlias {
		call.Name = place.call.tool // for the registry to record the repair
	}
	call.IdempotencyKey = adapt.Key(ctx, spec, call)
	if call.IdempotencyKey == "" && !spec.ReadOnly {
		call.IdempotencyKey = place.key
	}

	res, err := n.answer(ctx, place.turn(), call)
	switch {
	case isInterrupt(err) && place.hasEqualIDs(ctx):
		res = toolbelt.Result{Name: spec.Name, Status: toolbelt.StatusSkipped, Text: spec.Name + cannotPause}
	case err != nil:
		place.recordPause(ctx)
		return res, err
	}
	place.record(ctx, spec, res)
	if place.found && mayBeUnordered && !overtakes && !spec.ReadOnly {
		place.markEnded(ctx)
	}
	if res.Final {
		return res, place.endAgent(ctx)
	}
	return res, nil
}

// pauseVersion is that of what a checkpoint keeps for this package: each pause, and the notes on its reply.
const pauseVersion = 1

// A pause is what a checkpoint keeps of an interrupted call, as JSON.
type pause struct {
	Version  int                `json:"v"`
	Approval *toolbelt.Approval `json:"approval,omitempty"`
	Approved bool               `json:"approved,omitempty"` // and then an imported tool interrupted
}

// A savedPause has a type of its own, since a wrapper of the host's that interrupts saves its state in the same place.
type savedPause struct{ JSON string }

// answer makes the call, or takes it up where it was interrupted.
func (n *node) answer(ctx context.Context, turn *toolbelt.Turn, call toolbelt.Call) (toolbelt.Result, error) {
	p, err := pauseOf(ctx)
	if err != nil {
		return toolbelt.Result{}, fmt.Errorf("tool %q: reading its checkpoint: %w", call.Name, err)
	}
	_, decided, decision := tool.GetResumeContext[toolbelt.Decision](ctx)

	var res toolbelt.Result
	switch {
	case p.Approval == nil:
		res = turn.Call(ctx, n.reg, call)
	case p.Approval.Caller != toolbelt.Caller(ctx): // the calls behind it must not run for someone else
		return res, p.interrupt(ctx, *p.Approval)
	case decided:
		res = n.reg.Resume(ctx, *p.Approval, decision)
	case p.Approved:
		res = n.reg.Resume(ctx, *p.Approval, toolbelt.Approve())
	default: // the host is answering some other interrupt
		return res, p.interrupt(ctx, *p.Approval)
	}

	if own, ok := errors.AsType[*importedInterrupt](res.Err); ok {
		p.Approved = p.Approval != nil
		return res, p.interrupt(ctx, nil, own.signal)
	}
	if adapt.Pauses(ctx, res) {
		return res, pause{Approval: res.Parked}.interrupt(ctx, *res.Parked)
	}
	return res, nil
}

// pauseOf returns the zero pause for a call that this package has not interrupted.
func pauseOf(ctx context.Context) (pause, error) {
	_, hasState, saved := tool.GetInterruptState[savedPause](ctx)
	if !hasState {
		return pause{}, nil
	}
	var p pause
	if err := json.Unmarshal([]byte(saved.JSON), &p); err != nil {
		return pause{}, err
	}
	if p.Version != pauseVersion {
		return pause{}, fmt.Errorf("it has version %d, which this release cannot read", p.Version)
	}
	return p, nil
}

func (p pause) interrupt(ctx context.Context, info any, causes ...error) error {
	p.Version = pauseVersion
	state, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tool.CompositeInterrupt(ctx, info, savedPause{string(state)}, causes...)
}

// unknown answers for a name that the node lacks. It runs nothing, even if the
// registry knows the name: the host may have taken the tool out of the node, and
// Eino takes this path around the host's middleware.
func (n *node) unknown(ctx context.Context, name, args string) (string, error) {
	call := toolbelt.Call{ID: compose.GetToolCallID(ctx), Name: name, Args: args, Problem: "this agent does not have the tool"}
	spec, known := n.reg.Lookup(ctx, name)
	if known && name != spec.PortableName() {
		call.Problem = exactName(spec)
	}
	res := n.reg.Call(ctx, call)
	n.locate(ctx).record(ctx, spec, res)
	return adapt.Text(res), nil
}
