package client

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The methods that [Conn.Send] can send.
const (
	ListTools  = "tools/list"
	CallTool   = "tools/call"
	GetTask    = "tasks/get"
	TaskResult = "tasks/result"
	UpdateTask = "tasks/update"
	CancelTask = "tasks/cancel"
)

// The SDK decodes the result of a standard method into its own types, which
// round large integers, reorder schemas, know no tasks, and lose a whole page to
// one malformed field. It leaves a custom method's result to the caller, but
// refuses a standard name for one. So each method is registered with this
// prefix, which the transport takes off again.
const aliasPrefix = "toolbelt:"

func registerMethods(client *sdk.Client) error {
	for _, method := range []string{ListTools, CallTool, GetTask, TaskResult, UpdateTask, CancelTask} {
		if err := sdk.AddSendingCustomMethod[*Params, *rawResult](client, aliasPrefix+method); err != nil {
			return err
		}
	}
	return nil
}

// ExactNumbersKey, in a call's _meta, says that the client has rounded no number in its arguments.
const ExactNumbersKey = "toolbelt/exactNumbers"

// Params has the parameters of all the methods.
type Params struct {
	sdk.ParamsBase
	Cursor         *string              `json:"cursor,omitempty"`
	Name           string               `json:"name,omitempty"`
	Arguments      json.RawMessage      `json:"arguments,omitempty"`
	InputResponses sdk.InputResponseMap `json:"inputResponses,omitempty"`
	RequestState   *string              `json:"requestState,omitempty"`
	Task           *struct{}            `json:"task,omitempty"` // asks for a task, in revision 2025-11-25
	TaskID         string               `json:"taskId,omitempty"`
}

type rawResult struct {
	sdk.ResultBase
	data json.RawMessage
}

func (r *rawResult) UnmarshalJSON(data []byte) error {
	r.data = bytes.Clone(data)
	return nil
}

// A Request is one message for the server.
type Request struct {
	Method string
	Params Params
	Header http.Header // the arguments that the tool wants as headers too

	// Progress, if set, gets what the server reports while it works.
	Progress func(*sdk.ProgressNotificationParams)
}

// Send sends a request once, and returns its result as the server wrote it.
// If the failure shows that the connection is of no more use, it is marked as lost.
func (c *Conn) Send(ctx context.Context, req Request) (json.RawMessage, *Failure) {
	req.Params.Meta = sdk.Meta{}
	if req.Method == CallTool {
		req.Params.Meta[ExactNumbersKey] = true
	}
	if req.Progress != nil {
		token, stop := c.listen(req.Progress)
		defer stop()
		req.Params.Meta["progressToken"] = token
	}
	trip := &trip{request: &req}
	tripContext := context.WithValue(ctx, tripKey{}, trip)
	result, err := sdk.CallCustomMethod[*Params, *rawResult](tripContext, c.session, aliasPrefix+req.Method, &req.Params)
	if err == nil {
		return result.data, nil
	}
	failure := newFailure(unaliased{err}, trip.get())
	if ctx.Err() == nil && (failure.Fate == Unsent || failure.Fate == Forgotten) {
		c.lose(failure.Err)
	}
	return nil, failure
}

// unaliased is an error of the SDK, with methods under their real names.
type unaliased struct{ error }

func (e unaliased) Error() string { return strings.ReplaceAll(e.error.Error(), `"`+aliasPrefix, `"`) }
func (e unaliased) Unwrap() error { return e.error }

type tripKey struct{}

// A trip travels in a request's context, so that the transport can say what
// became of the request.
type trip struct {
	request *Request

	mu       sync.Mutex
	delivery delivery
}

// A delivery is what the transport saw. The zero value means that nothing left.
type delivery struct {
	sent       bool // some of the request may have reached the server
	status     int  // of the HTTP response, if there was one
	retryAfter time.Duration
}

func tripOf(ctx context.Context) *trip {
	t, _ := ctx.Value(tripKey{}).(*trip)
	return t
}

func (t *trip) set(d delivery) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delivery = d
}

func (t *trip) get() delivery {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.delivery
}
