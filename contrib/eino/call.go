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
}

// A node answers the calls of one tools node.
type node struct {
	reg     *toolbelt.Registry
	inOrder bool // its calls run one at a time
}

var errNoReply = errors.New("the reply that made this call cannot be found, so it is not known whether the call was cut off " +
	"or follows a write that failed; keep the conversation in a field Messages of the graph's state, or use WithReply")

// call answers one call. The error is an interrupt, or a mistake of the host's.
func (n *node) call(ctx context.Context, spec toolbelt.Spec, args string) (toolbelt.Result, error) {
	call := toolbelt.Call{ID: compose.GetToolCallID(ctx), Name: spec.Name, Args: args}
	place := locate(ctx)
	switch {
	case isOwnAlias(spec, place.call.tool) && !wasRenamed(ctx, call.ID):
		call.Problem = exactName(spec)
	case place.inNode && !place.found && !spec.ReadOnly:
		return toolbelt.Result{}, fmt.Errorf("tool %q: %w", spec.Name, errNoReply)
	case n.inOrder && place.followsPause():
		// Eino goes on after an interrupt. This call gets its turn once the earlier one is answered.
		return toolbelt.Result{}, tool.Interrupt(ctx, spec.Name+" waits for an earlier call.")
	case place.ending == cutOff:
		call.Incomplete = true
	case place.ending == unknownEnding && strings.TrimSpace(args) == "":
		call.Problem = adapt.EmptyProblem(spec)
	}
	if isOwnAlias(spec, place.call.tool) {
		call.Name = place.call.tool // for the registry to record the repair
	}
	call.IdempotencyKey = adapt.Key(ctx, spec, call)

	res, err := n.answer(ctx, place.turn(), call)
	paused := err != nil
	if !paused && res.Final && place.endAgent != nil {
		err = place.endAgent(ctx)
	}
	place.record(ctx, spec, res, paused)
	return res, err
}

// pauseVersion is that of what a checkpoint keeps for this package: each pause, and the notes on its reply.
const pauseVersion = 1

// A pause is what a checkpoint keeps of an interrupted call, as JSON.
type pause struct {
	Version  int                `json:"v"`
	Approval *toolbelt.Approval `json:"approval,omitempty"`
	Approved bool               `json:"approved,omitempty"` // and then an imported tool interrupted
}

// answer makes the call, or takes it up where it was interrupted.
func (n *node) answer(ctx context.Context, turn *toolbelt.Turn, call toolbelt.Call) (toolbelt.Result, error) {
	var p pause
	if _, hasState, state := tool.GetInterruptState[string](ctx); hasState {
		if err := json.Unmarshal([]byte(state), &p); err != nil {
			return toolbelt.Result{}, fmt.Errorf("tool %q: reading its checkpoint: %w", call.Name, err)
		}
		if p.Version != pauseVersion {
			return toolbelt.Result{}, fmt.Errorf("tool %q: its checkpoint has version %d, which this release cannot read", call.Name, p.Version)
		}
	}
	_, decided, decision := tool.GetResumeContext[toolbelt.Decision](ctx)

	var res toolbelt.Result
	switch {
	case p.Approval == nil:
		res = turn.Call(ctx, n.reg, call)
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

func (p pause) interrupt(ctx context.Context, info any, causes ...error) error {
	p.Version = pauseVersion
	state, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tool.CompositeInterrupt(ctx, info, string(state), causes...)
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
	locate(ctx).record(ctx, spec, res, false)
	return adapt.Text(res), nil
}
