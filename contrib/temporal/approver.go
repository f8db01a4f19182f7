package temporal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// The record of a parked call is its workflow's history, not the registry's
// store, which may die with the worker. Once approved, the call is sent again
// with a grant, and runs if it would show the approver the very same thing.

type grantKey struct{}

// Approver is the function for [toolbelt.Approver] that leaves decisions to the
// call's workflow. Outside a workflow it parks the call.
//
// An approver of your own should end by calling it. One that returns
// [toolbelt.Park] or [toolbelt.ParkWith] works too, but is asked again about an
// approved call.
func Approver(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
	if g, _ := ctx.Value(grantKey{}).(*grant); g.covers(&a) {
		return g.decide(&a), nil
	}
	return toolbelt.Park(), nil
}

func (t *Tools) callApproved(ctx context.Context, req *request) toolbelt.Result {
	granted := context.WithValue(ctx, grantKey{}, req.Approved)
	if req.Approved != nil { // the host's approver may have changed its mind
		granted = adapt.AskAgain(granted, req.call())
	}
	res := req.turn().Call(granted, t.registry, req.call())
	if res.Parked != nil && req.Approved.covers(res.Parked) {
		repairs := res.Repairs
		ctx = toolbelt.WithCaller(ctx, res.Parked.Caller) // middleware may have named another
		res = t.registry.Resume(ctx, *res.Parked, req.Approved.decide(res.Parked))
		res.Repairs, res.Parked = repairs, nil // the grant stays with the workflow
	}
	return res
}

func (g *grant) covers(a *toolbelt.Approval) bool {
	if g == nil {
		return false
	}
	wasDeniedSince := a.LastDenial != "" && a.LastDenial != g.LastDenial // in another workflow
	return time.Now().Before(g.Expires) && g.Terms == terms(a) && !wasDeniedSince
}

// decide voids a grant if the input has changed where the reviewer cannot see
// it. Asking again would show them the very same thing.
func (g *grant) decide(a *toolbelt.Approval) toolbelt.Decision {
	if g.Input != "" && g.Input != a.Digest {
		return toolbelt.Deny("a value that the host supplies has changed since the call was approved.")
	}
	return toolbelt.Approve()
}

// terms is a digest of all that an approver is shown.
func terms(a *toolbelt.Approval) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %x %x %x %x", a.Tool, a.CallID, a.Caller, a.Label, []byte(a.Args))))
}

// ask has an id of its own. With the registry's, a reader of the history could
// run the call a second time through [toolbelt.Registry.Resume].
func ask(a *toolbelt.Approval) *question {
	return &question{
		ID: rand.Text(), Version: a.Version, Tool: a.Tool, Label: a.Label, Args: string(a.Args),
		Terms: terms(a), Input: a.Digest, LastDenial: a.LastDenial, Lifetime: time.Until(a.Expires),
	}
}
