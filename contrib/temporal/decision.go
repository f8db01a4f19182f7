package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"weak"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
)

// The handlers that [Tools.Start] sets, for clients in other languages and for tests.
const (
	PendingQuery = "toolbelt.pending" // returns a list of toolbelt.Approval
	DecideUpdate = "toolbelt.decide"  // takes a Decision
)

// A Decision answers an approval that a workflow waits for.
type Decision struct {
	ID      string `json:"id"` // of the approval
	Approve bool   `json:"approve"`
	Reason  string `json:"reason,omitempty"` // for a denial; the model reads it; at most 2,000 bytes
}

const maxReasonBytes = 2000

// Pending returns the approvals that a workflow waits for, oldest first. One that
// has ended, in whatever way, waits for none.
func Pending(ctx context.Context, c client.Client, workflowID string) ([]toolbelt.Approval, error) {
	response, err := c.QueryWorkflowWithOptions(ctx, &client.QueryWorkflowWithOptionsRequest{
		WorkflowID: workflowID, QueryType: PendingQuery, QueryRejectCondition: enums.QUERY_REJECT_CONDITION_NOT_OPEN,
	})
	if err != nil || response.QueryRejected != nil {
		return nil, err
	}
	var approvals []toolbelt.Approval
	err = response.QueryResult.Get(&approvals)
	return approvals, err
}

// Decide gives a workflow a decision. It fails if the approval has expired or
// was answered already. It waits for a worker, but not for the tool.
func Decide(ctx context.Context, c client.Client, workflowID string, d Decision) error {
	update, err := c.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: workflowID, UpdateName: DecideUpdate, Args: []any{d}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err != nil {
		return err
	}
	return update.Get(ctx, nil)
}

// A desk holds the approvals of one workflow that have no decision yet.
type desk struct{ cases []*openCase }

// desks has the desk of each workflow in this process, which all its sessions share,
// since a workflow has one handler of each name. A replay has an Info of its own.
var desks sync.Map // from weak.Pointer[workflow.Info] to *desk

func deskOf(ctx workflow.Context) *desk {
	info := workflow.GetInfo(ctx)
	key := weak.Make(info)
	d, known := desks.LoadOrStore(key, new(desk))
	if !known {
		runtime.AddCleanup(info, desks.Delete, any(key))
	}
	return d.(*desk)
}

type openCase struct {
	approval toolbelt.Approval
	decision *Decision
}

func (d *desk) open(ctx workflow.Context) error {
	validator := func(decision Decision) error {
		_, err := d.find(decision)
		return err
	}
	return errors.Join(
		workflow.SetQueryHandler(ctx, PendingQuery, d.pending),
		workflow.SetUpdateHandlerWithOptions(ctx, DecideUpdate, d.decide, workflow.UpdateHandlerOptions{Validator: validator}),
	)
}

func (d *desk) pending() ([]toolbelt.Approval, error) {
	approvals := []toolbelt.Approval{}
	for _, c := range d.cases {
		approvals = append(approvals, c.approval)
	}
	return approvals, nil
}

func (d *desk) find(decision Decision) (*openCase, error) {
	if len(decision.Reason) > maxReasonBytes {
		return nil, fmt.Errorf("the reason is longer than %d bytes", maxReasonBytes)
	}
	for _, c := range d.cases {
		if c.approval.ID == decision.ID {
			return c, nil
		}
	}
	return nil, errors.New("no approval with this id is pending: it may have expired or been answered already")
}

func (d *desk) decide(_ workflow.Context, decision Decision) error {
	c, err := d.find(decision)
	if err == nil {
		c.decision = &decision
		d.close(c)
	}
	return err
}

func (d *desk) close(c *openCase) {
	d.cases = slices.DeleteFunc(d.cases, func(other *openCase) bool { return other == c })
}

// await returns the grant for a question, or else the reply that ends its call.
func (s *Session) await(ctx workflow.Context, p plan, req *request, q *question) (*grant, reply, error) {
	g := grant{Terms: q.Terms, Input: q.Input, LastDenial: q.LastDenial, Expires: workflow.Now(ctx).Add(q.Lifetime).UTC()}
	c := &openCase{approval: toolbelt.Approval{
		Version: q.Version, ID: q.ID, Tool: q.Tool, CallID: string(req.ID), Caller: string(req.Caller),
		Label: q.Label, Args: json.RawMessage(q.Args), Expires: g.Expires,
	}}
	s.desk.cases = append(s.desk.cases, c)
	defer s.desk.close(c)
	if s.OnApproval != nil {
		shown := c.approval
		shown.Args = slices.Clone(shown.Args)
		if err := s.OnApproval(ctx, shown); err != nil {
			return nil, answer(toolbelt.StatusSkipped, q.Tool+" did not run: approval could not be asked for."), err
		}
	}
	var err error
	if left := g.Expires.Sub(workflow.Now(ctx)); left > 0 {
		timer, cancel := workflow.WithCancel(ctx)
		defer cancel()
		_, err = workflow.AwaitWithTimeout(timer, left, func() bool { return c.decision != nil })
	}
	s.desk.close(c) // a decision that came while a worker words the expiry would be lost
	switch {
	case err != nil:
		return nil, cancelled(q.Tool, req), err
	case c.decision == nil:
		return nil, s.deny(ctx, p, req, q.Tool+" did not run: nobody gave approval in time.", ""), nil
	case !c.decision.Approve:
		return nil, s.deny(ctx, p, req, q.Tool+" did not run: approval was denied.", c.decision.Reason), nil
	}
	return &g, reply{}, nil
}
