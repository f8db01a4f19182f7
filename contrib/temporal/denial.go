package temporal

import (
	"context"
	"errors"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
)

var errDenied = errors.New("approval was denied or has expired")

// deny has a worker answer a call that was not approved, so that the text is
// scrubbed, cut, logged and observed under the tool's options. If none can, the
// verdict stands without its reason.
func (s *Session) deny(ctx workflow.Context, p plan, req *request, verdict, reason string) (r reply) {
	text := verdict
	if strings.TrimSpace(reason) != "" {
		text += " The reason: " + reason
	}
	defer s.makeRoom(ctx, p, req)()
	err := workflow.ExecuteActivity(p.apply(ctx), activityType(p.Name, denyActivity), req, text).Get(ctx, &r)
	if err != nil || r.Status != toolbelt.StatusDenied {
		return answer(toolbelt.StatusDenied, verdict)
	}
	return r
}

// deny is the activity behind [Session.deny]. It cannot leave the denial to the
// approver: this worker's tool might need no approval, and so would run.
func (t *Tools) deny(ctx context.Context, req request, text string) (reply, error) {
	ctx = req.context(ctx)
	defer startHeart(ctx).stop()
	spec, _ := t.registry.Lookup(ctx, string(req.Name))
	tool, err := t.registry.For(ctx).Only(spec.Name)
	barred := toolbelt.NewRegistry(toolbelt.Use(func(toolbelt.Handler) toolbelt.Handler {
		return func(context.Context, *toolbelt.Request) toolbelt.Result {
			return toolbelt.Result{Status: toolbelt.StatusDenied, Text: text, Err: errDenied}
		}
	}))
	if err != nil || barred.Merge("", tool) != nil {
		return lacksTool(), nil //nolint:nilerr // another attempt would not help
	}
	return toReply(barred.Call(ctx, req.call())), nil
}

func lacksTool() reply { return answer(toolbelt.StatusUnknownTool, "This worker lacks the tool.") }
