package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
)

// Elicit is a [toolbelt.Approver] that has the MCP client ask its user. Use it
// only if whoever may call a tool may also approve the call. When the client
// cannot ask, or the call did not come from a [Server], the call does not run.
//
// The call is parked in the registry's store while the user thinks, so with a
// shared store the answer may reach any replica. It works once.
func Elicit(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
	const cannotAsk = "it needs approval, and this client has no way to ask for it. Tell the user."
	c := callOf(ctx)
	// A call that a served tool makes in turn has the same context, but another id.
	if c == nil || c.id != a.CallID {
		return toolbelt.Decision{}, toolbelt.Errorf(cannotAsk)
	}
	if missing := c.lacks(&sdk.ElicitParams{}); missing != nil {
		return toolbelt.Decision{}, toolbelt.Errorf(cannotAsk+"%w", missing)
	}
	return toolbelt.ParkWith(elicited), nil
}

// elicited labels the approvals that a client may answer. A caller may be shown
// others, which wait for someone else, and cannot relabel them.
const elicited = "mcp-elicitation"

// isElicited reports whether res waits for the client's user.
func isElicited(res *toolbelt.Result) bool {
	return res.Status == toolbelt.StatusNeedsApproval && res.Parked != nil && res.Parked.Label == elicited
}

// The form has a field, since some clients accept an empty one without showing it.
const (
	approvalID   = "approval"
	approvalForm = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve","default":false}},"required":["approve"]}`
)

// requestState travels to the client and back. It needs no signature: the
// registry resumes only an approval that is unchanged in every part.
type requestState struct {
	Name     string            `json:"name"` // as the client spelled it
	Approval toolbelt.Approval `json:"approval"`
}

// approvalQuestion answers a parked call. A client of 2026-07-28 or later asks its user
// and calls again. For an earlier one, the SDK sends the question as a request
// of its own, and then calls the handler again in the same way.
func approvalQuestion(name string, a *toolbelt.Approval) (*sdk.CallToolResult, error) {
	state, err := json.Marshal(requestState{name, *a})
	if err != nil {
		return nil, err
	}
	return &sdk.CallToolResult{
		RequestState: string(state),
		InputRequests: sdk.InputRequestMap{approvalID: &sdk.ElicitParams{
			Message:         fmt.Sprintf("Run %s with these arguments?\n%s", a.Tool, a.Args),
			RequestedSchema: json.RawMessage(approvalForm),
		}},
	}, nil
}

// readAnswer reads the call that follows a question.
func readAnswer(name string, params *sdk.CallToolParamsRaw) (toolbelt.Approval, toolbelt.Decision, error) {
	var state requestState
	if json.Unmarshal([]byte(params.RequestState), &state) != nil || state.Name != name || state.Approval.Label != elicited {
		return toolbelt.Approval{}, toolbelt.Decision{}, invalidParams("requestState is not one that was issued for this tool")
	}
	decision := toolbelt.Deny("the user declined")
	switch answer, _ := params.InputResponses[approvalID].(*sdk.ElicitResult); {
	case answer == nil || answer.Action == "cancel":
		decision = toolbelt.Deny("the user did not answer")
	case answer.Action == "accept" && answer.Content["approve"] == true:
		decision = toolbelt.Approve()
	}
	return state.Approval, decision, nil
}
