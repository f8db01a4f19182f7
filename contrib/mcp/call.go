package mcp

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/client"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/result"
)

type callKey struct{}

// A call is one tools/call request.
type call struct {
	id       string
	original *sdk.CallToolRequest  // as the client sent it
	routed   sdk.CallToolRequest   // addressed to the dispatcher
	params   sdk.CallToolParamsRaw // of routed

	conversation *conversation // set if the tool may outlive this request
	isJob        atomic.Bool   // it has been answered, and its tool goes on
	task         *servedTask   // if set, it is the answer: the SDK lets a tool's handler return only a tool's result
}

func (s *Server) newCall(req *sdk.CallToolRequest) *call {
	c := &call{id: s.idPrefix + strconv.FormatUint(s.calls.Add(1), 10), original: req, routed: *req, params: *req.Params}
	c.params.Name = dispatcher.Name
	c.routed.Params = &c.params
	return c
}

// callOf returns nil unless ctx belongs to a tool that a [Server] runs.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (c *call) name() string { return c.original.Params.Name }

func (c *call) isSessionless() bool { return c.original.ProtocolVersion() >= client.FirstSessionless }

// carrier returns the request on which the client now listens to the call, and
// the context in which to send it messages. ctx is the tool's.
func (c *call) carrier(ctx context.Context) (context.Context, *sdk.CallToolRequest) {
	if c.conversation == nil {
		return ctx, c.original
	}
	latest := c.conversation.latest.Load()
	return latest.ctx, latest.request
}

// call handles a request. For a client before 2026-07-28, the SDK calls it once
// more with the answer to an approval, so req is not always the original.
func (s *Server) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	c := callOf(ctx)
	if token, ok := strings.CutPrefix(req.Params.RequestState, waitingPrefix); ok {
		return s.rejoin(ctx, c, token)
	}
	run, err := s.prepare(c, req.Params)
	if err != nil {
		return nil, err
	}
	ctx = withProgress(ctx, c)
	if c.isSessionless() && mayAnswer(req) {
		return s.converse(ctx, c, run)
	}
	res := run(ctx)
	return s.finish(ctx, c, &res)
}

// prepare returns a function that makes the call, or resumes it if params answer an approval.
func (s *Server) prepare(c *call, params *sdk.CallToolParamsRaw) (func(context.Context) toolbelt.Result, error) {
	if params.RequestState != "" {
		approval, decision, err := readAnswer(c.name(), params)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context) toolbelt.Result { return s.reg.Resume(ctx, approval, decision) }, nil
	}
	args := string(params.Arguments)
	if args == "" { // MCP lets a client leave them out, so that is no slip
		args = "{}"
	}
	problem := ""
	if params.Meta[client.ExactNumbersKey] != true { // many clients pass numbers through a float64
		problem = adapt.RoundedProblem(args)
	}
	return func(ctx context.Context) toolbelt.Result {
		made := toolbelt.Call{ID: c.id, Name: c.name(), Args: args, Problem: problem}
		if tool := s.tool(ctx, c.name()); tool != nil {
			made.IdempotencyKey = adapt.Key(ctx, tool.spec, made)
		}
		res := s.reg.Call(ctx, made)
		if isElicited(&res) && c.lacks(&sdk.ElicitParams{}) != nil { // it was parked for a client that could ask
			res = s.reg.Call(adapt.AskAgain(ctx, made), made)
		}
		return res
	}, nil
}

// finish puts the registry's result in MCP's terms.
func (s *Server) finish(ctx context.Context, c *call, res *toolbelt.Result) (*sdk.CallToolResult, error) {
	switch {
	case res.Job != "":
		c.isJob.Store(true)
		latest := callOf(ctx) // after a question, c is an earlier request
		latest.task = s.taskFor(ctx, latest, res.Job)
	case res.Status == toolbelt.StatusUnknownTool:
		return nil, invalidParams(res.Text)
	case isElicited(res):
		return approvalQuestion(c.name(), res.Parked)
	}
	missing, ok := errors.AsType[*missingCapability](res.Err)
	if ok && missing.call == c.id && c.isSessionless() && s.changedNothing(ctx, c, res) {
		return nil, &jsonrpc.Error{Code: sdk.CodeMissingRequiredClientCapabilities, Message: res.Text, Data: missing.data()}
	}
	return s.toolResult(ctx, c.name(), res), nil
}

// toolResult returns what the named tool answered, in success or failure.
func (s *Server) toolResult(ctx context.Context, name string, res *toolbelt.Result) *sdk.CallToolResult {
	if res.Status == toolbelt.StatusOK {
		if tool := s.tool(ctx, name); tool != nil {
			return tool.success(res)
		}
		return &sdk.CallToolResult{Content: contentOf(res)} // it was removed while it ran
	}
	reply := &sdk.CallToolResult{Content: contentOf(res), IsError: true}
	if res.Status == toolbelt.StatusInterrupted {
		reply.Meta = sdk.Meta{result.OutcomeUnknownKey: true}
	}
	return reply
}

// changedNothing reports whether a failed call is sure to have had no effect,
// as a client assumes of one that is refused with an error.
func (s *Server) changedNothing(ctx context.Context, c *call, res *toolbelt.Result) bool {
	tool := s.tool(ctx, c.name())
	return !res.Status.Ran() || (tool != nil && tool.listing.Annotations.ReadOnlyHint)
}
