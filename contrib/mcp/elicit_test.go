package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

type wipe struct {
	ID       int64  `json:"id"`
	Password string `json:"password" toolbelt:"secret"`
}

const wipeArgs = `{"id":"9007199254740993","password":"hunter2-s3cr3t"}`

var yes = &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}

func wipeTool(runs *atomic.Int32, opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func("wipe", "Wipes a disk.", func(_ context.Context, in wipe) (int64, error) {
		runs.Add(1)
		return in.ID, nil
	}, append([]toolbelt.Option{toolbelt.Destructive(), toolbelt.Approver(mcp.Elicit)}, opts...)...)
}

func answering(answer *sdk.ElicitResult, err error) (*sdk.ClientOptions, chan string) {
	asked := make(chan string, 10)
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		asked <- req.Params.Message
		return answer, err
	}}, asked
}

func TestElicitApproves(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		var runs atomic.Int32
		opts, asked := answering(yes, nil)
		res := call(t, l.connect(t, registry(t, wipeTool(&runs)), opts), "wipe", wipeArgs)
		assert.Equal(t, "9007199254740993", textOf(res))
		assert.NotNil(t, res.StructuredContent)
		assert.EqualValues(t, 1, runs.Load())
		question := receive(t, asked)
		assert.Contains(t, question, `"id":9007199254740993`)
		assert.NotContains(t, question, "hunter2")
	})
}

// serveWithKeys gives all calls to one tool the same idempotency key.
func serveWithKeys(t *testing.T, reg *toolbelt.Registry) (url string) {
	byTicket := func(_ context.Context, c toolbelt.Call) string { return "ticket-42/" + c.Name }
	return serveHTTP(t, reg, mcp.HTTPOptions{Authenticate: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(w, r.WithContext(adapt.WithKeys(r.Context(), byTicket)))
		})
	}})
}

func TestAKeyedCallIsApprovedAndRunsOnce(t *testing.T) {
	var runs atomic.Int32
	url := serveWithKeys(t, registry(t, wipeTool(&runs)))
	opts, asked := answering(yes, nil)
	for _, version := range []string{withSessions, sessionless} {
		session := dial(t, &sdk.StreamableClientTransport{Endpoint: url}, version, opts)
		assert.Equal(t, "9007199254740993", textOf(call(t, session, "wipe", wipeArgs)))
	}
	assert.EqualValues(t, 1, runs.Load())
	assert.Len(t, asked, 1)
}

func TestARepeatFromAClientThatCannotAskIsToldSo(t *testing.T) {
	var runs atomic.Int32
	url := serveWithKeys(t, registry(t, wipeTool(&runs)))
	broken, _ := answering(nil, errors.New("no display"))
	first := dial(t, &sdk.StreamableClientTransport{Endpoint: url}, withSessions, broken)
	_, err := first.CallTool(t.Context(), &sdk.CallToolParams{Name: "wipe", Arguments: json.RawMessage(wipeArgs)})
	require.ErrorContains(t, err, "no display")

	second := dial(t, &sdk.StreamableClientTransport{Endpoint: url}, withSessions, nil)
	assert.Contains(t, textOf(call(t, second, "wipe", wipeArgs)), "no way to ask")
	assert.Zero(t, runs.Load())
}

func TestElicitRunsNothingWithoutAYes(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		var runs atomic.Int32
		reg := registry(t, wipeTool(&runs))
		for _, answer := range []*sdk.ElicitResult{
			{Action: "decline", Content: yes.Content}, {Action: "cancel"}, {Action: "accept"},
			{Action: "accept", Content: map[string]any{"approve": false}},
		} {
			opts, _ := answering(answer, nil)
			res := call(t, l.connect(t, reg, opts), "wipe", wipeArgs)
			assert.True(t, res.IsError)
			assert.Contains(t, textOf(res), "denied")
		}

		linksOnly, _ := answering(yes, nil)
		linksOnly.Capabilities = &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}}
		for _, opts := range []*sdk.ClientOptions{nil, linksOnly} {
			res, err := l.connect(t, reg, opts).CallTool(t.Context(), &sdk.CallToolParams{Name: "wipe", Arguments: json.RawMessage(wipeArgs)})
			if l.version == withSessions {
				require.NoError(t, err)
				assert.Contains(t, textOf(res), "no way to ask")
				continue
			}
			refusal, ok := errors.AsType[*jsonrpc.Error](err)
			require.True(t, ok, err)
			assert.EqualValues(t, -32021, refusal.Code)
			assert.Contains(t, refusal.Message, "no way to ask")
			assert.JSONEq(t, `{"requiredCapabilities":{"elicitation":{"form":{}}}}`, string(refusal.Data))
		}

		broken, _ := answering(nil, errors.New("no display"))
		_, err := l.connect(t, reg, broken).CallTool(t.Context(), &sdk.CallToolParams{Name: "wipe", Arguments: json.RawMessage(wipeArgs)})
		assert.ErrorContains(t, err, "no display")
		assert.Contains(t, reg.Call(t.Context(), toolbelt.Call{Name: "wipe", Args: wipeArgs}).Text, "no way to ask")
		assert.Zero(t, runs.Load())
	})
}

func TestAnAnswerWorksOnceOnAnyReplica(t *testing.T) {
	var runs atomic.Int32
	store := toolbelt.UseStore(toolbelt.NewMemoryStore(1 << 20))
	replica := func() *sdk.ClientSession {
		opts, _ := answering(yes, nil)
		opts.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
		return link{true, sessionless}.connect(t, registry(t, wipeTool(&runs, store), returning("other", "")), opts)
	}
	first, second := replica(), replica()
	question := call(t, first, "wipe", wipeArgs)
	require.True(t, question.NeedsInput())
	assert.NotContains(t, question.RequestState, "hunter2")

	answer := func(name, state string) (*sdk.CallToolResult, error) {
		return second.CallTool(t.Context(), &sdk.CallToolParams{
			Name: name, Arguments: json.RawMessage(wipeArgs), RequestState: state, InputResponses: sdk.InputResponseMap{"approval": yes},
		})
	}
	_, err := answer("other", question.RequestState)
	assert.ErrorContains(t, err, "requestState")
	_, err = answer("wipe", "garbled")
	assert.ErrorContains(t, err, "requestState")
	for _, step := range []struct{ state, want string }{
		{strings.Replace(question.RequestState, "9007199254740993", "1", 1), "not for this tool"},
		{question.RequestState, "9007199254740993"},
		{question.RequestState, "answered already"},
	} {
		res, err := answer("wipe", step.state)
		require.NoError(t, err)
		assert.Contains(t, textOf(res), step.want)
	}
	assert.EqualValues(t, 1, runs.Load())
}

func TestTheClientIsNotAskedAboutOtherApprovals(t *testing.T) {
	var runs atomic.Int32
	park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
	inner := wipeTool(&runs)
	outer := toolbelt.Func("outer", "Calls another tool.", func(ctx context.Context, _ none) (string, error) {
		return inner.Call(ctx, wipeArgs).Text, nil
	})
	opts, asked := answering(yes, nil)
	session := inMemory.connect(t, registry(t, wipeTool(&runs, park), outer), opts)

	res := call(t, session, "wipe", wipeArgs)
	assert.Contains(t, textOf(res), "needs approval")
	assert.Empty(t, res.RequestState)
	assert.Contains(t, textOf(call(t, session, "outer", `{}`)), "no way to ask")
	assert.Empty(t, asked)
	assert.Zero(t, runs.Load())
}

func TestTheClientCannotAnswerOtherApprovals(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		var runs atomic.Int32
		park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
		reg := registry(t, wipeTool(&runs, park))
		parked := *reg.Call(t.Context(), toolbelt.Call{Name: "wipe", Args: wipeArgs}).Parked
		session := l.connect(t, reg, nil)
		answer := func(a toolbelt.Approval) (*sdk.CallToolResult, error) {
			return session.CallTool(t.Context(), &sdk.CallToolParams{
				Name: "wipe", RequestState: jsonOf(t, map[string]any{"name": "wipe", "approval": a}), InputResponses: sdk.InputResponseMap{"approval": yes},
			})
		}
		_, err := answer(parked)
		assert.ErrorContains(t, err, "requestState")

		relabelled := parked
		relabelled.Label = "mcp-elicitation"
		res, err := answer(relabelled)
		require.NoError(t, err)
		assert.Contains(t, textOf(res), "did not run")
		assert.Zero(t, runs.Load())
		assert.NoError(t, reg.Resume(t.Context(), parked, toolbelt.Approve()).Err, "the host can still answer it")
	})
}
