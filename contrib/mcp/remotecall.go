package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/client"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/result"
)

const (
	maxSends  = 3  // of one request that certainly was not carried out
	maxRounds = 10 // of questions from the server in one call
)

// A remoteCall is one call to an imported tool. It may take several requests.
type remoteCall struct {
	remote *Remote
	tool   *definition // that the arguments were checked against
	params client.Params
	conn   *client.Conn // that the latest request went on
	begun  bool         // the server has taken up the call, so it is too late to say that it did not run
}

func (r *Remote) call(ctx context.Context, tool *definition, args json.RawMessage) (any, error) {
	c := &remoteCall{remote: r, tool: tool, params: client.Params{Name: tool.Name, Arguments: args}}
	var backoff client.Backoff
	for range maxRounds {
		data, err := c.send(ctx)
		if err != nil {
			return nil, err
		}
		c.begun = true
		res, err := result.Parse(data)
		switch {
		case err != nil:
			return nil, unreadable(err)
		case res.Type == "task":
			return c.awaitTask(ctx, data)
		case res.Type == "" && res.Task != nil && res.Content == nil:
			return c.awaitTask(ctx, res.Task)
		case res.Type != "input_required":
			return valueOf(ctx, res)
		}

		c.params.RequestState = res.RequestState
		c.params.InputResponses, err = c.answer(ctx, res.InputRequests)
		if err != nil {
			return nil, toolbelt.Errorf("the tool's server asked for input that could not be given: %w", err)
		}
		if len(c.params.InputResponses) == 0 { // the server is not ready yet
			if err := sleep(ctx, backoff.Next()); err != nil {
				return nil, err
			}
		}
	}
	return nil, toolbelt.Errorf("the call did not finish: the tool's server kept asking for input")
}

// send sends the request until it gets a result, or fails in a way that rules out another try.
func (c *remoteCall) send(ctx context.Context) (json.RawMessage, error) {
	for sends := 1; ; sends++ {
		request, err := c.prepare(ctx)
		if err != nil {
			return nil, err
		}
		data, failure := c.conn.Send(ctx, request)
		switch {
		case failure == nil:
			return data, nil
		case sends == maxSends || ctx.Err() != nil:
			return nil, c.explain(failure)
		case failure.Fate == client.Unsent, failure.Fate == client.Forgotten && sends == 1:
			continue
		case failure.HasCode(sdk.CodeHeaderMismatch) && c.followNewHeaders(ctx):
			continue
		}
		return nil, c.explain(failure)
	}
}

// prepare waits for a connection, and makes the request for it.
func (c *remoteCall) prepare(ctx context.Context) (client.Request, error) {
	conn, err := c.remote.link.await(ctx)
	if err != nil {
		return client.Request{}, c.unreachable(err)
	}
	c.conn = conn
	current := c.remote.catalog.now().offered[c.tool.Name]
	if !current.sameAs(c.tool) {
		return client.Request{}, c.notCarriedOut("its server has changed or withdrawn it", nil)
	}
	request := client.Request{Method: client.CallTool, Params: c.params, Header: current.headers.For(c.params.Arguments)}
	request.Progress = func(p *sdk.ProgressNotificationParams) {
		toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: p.Progress, Total: p.Total, Message: p.Message})
	}
	if current.needsTask() && !conn.Sessionless() { // in later revisions the server decides alone
		request.Params.Task = &struct{}{}
	}
	return request, nil
}

// followNewHeaders lists the tools again, and reports whether this one now
// wants other headers and may still be called.
func (c *remoteCall) followNewHeaders(ctx context.Context) bool {
	if c.remote.refresh(ctx, c.conn) != nil {
		return false
	}
	current := c.remote.catalog.now().offered[c.tool.Name]
	if current == nil || !current.hasEffectOf(c.tool) || current.headers.Equal(c.tool.headers) {
		return false
	}
	c.tool = current
	return true
}

// answer has the host's handlers answer the server's questions.
func (c *remoteCall) answer(ctx context.Context, questions json.RawMessage) (sdk.InputResponseMap, error) {
	if questions == nil {
		return nil, nil
	}
	var requests sdk.InputRequestMap
	if err := json.Unmarshal(questions, &requests); err != nil {
		return nil, err
	}
	return c.conn.Answer(ctx, requests)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unreadable is the error for an answer that does not say how the call went.
func unreadable(cause error) error {
	return toolbelt.Errorf("the answer of the tool's server could not be read: %w", errors.Join(cause, toolbelt.ErrOutcomeUnknown))
}

func unknownType(resultType string) error {
	return unreadable(fmt.Errorf("the result has the unknown type %.40q", resultType))
}
