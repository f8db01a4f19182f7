package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

// A taskClient speaks the extension for tasks over HTTP, as one caller.
type taskClient struct {
	t           *testing.T
	url, caller string
}

type taskReply struct {
	ResultType, TaskID, Status, StatusMessage, RequestState string

	InputRequests map[string]json.RawMessage
	Result        json.RawMessage
	Error         *jsonrpc.Error
}

type params = map[string]any

var jsonLine = regexp.MustCompile(`\{.*\}`)

func (c taskClient) send(method, name string, p params) (taskReply, *jsonrpc.Error) {
	p["_meta"] = params{
		sdk.MetaKeyProtocolVersion:    sessionless,
		sdk.MetaKeyClientCapabilities: params{"elicitation": params{}, "extensions": params{"io.modelcontextprotocol/tasks": params{}}},
	}
	body := jsonOf(c.t, params{"jsonrpc": "2.0", "id": 1, "method": method, "params": p})
	req, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.url, strings.NewReader(body))
	require.NoError(c.t, err)
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "User": {c.caller},
		"Mcp-Protocol-Version": {sessionless}, "Mcp-Method": {method}, "Mcp-Name": {name},
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(c.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	require.NoError(c.t, err)
	var reply struct {
		Result taskReply
		Error  *jsonrpc.Error
	}
	require.NoError(c.t, json.Unmarshal(jsonLine.Find(data), &reply), "%s", data)
	return reply.Result, reply.Error
}

func (c taskClient) call(name string, p params) taskReply {
	p["name"] = name
	reply, refusal := c.send("tools/call", name, p)
	require.Nil(c.t, refusal)
	return reply
}

// about sends a request about a task, and returns the code of its error, or 0.
func (c taskClient) about(method, id string, responses params) int64 {
	if _, refusal := c.send(method, id, params{"taskId": id, "inputResponses": responses}); refusal != nil {
		return refusal.Code
	}
	return 0
}

func (c taskClient) await(id, status string) taskReply {
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		task, refusal := c.send("tasks/get", id, params{"taskId": id})
		require.Nil(c.t, refusal)
		if task.Status == status {
			return task
		}
		require.Less(c.t, time.Since(start), patience, "%+v", task)
	}
}

// taskReplica serves a tool from a registry of its own, and returns Ada's client.
func taskReplica(t *testing.T, store toolbelt.Store, tool *toolbelt.Callable) taskClient {
	reg := toolbelt.NewRegistry(toolbelt.UseStore(store), toolbelt.Approver(mcp.Elicit))
	require.NoError(t, reg.Add(tool))
	t.Cleanup(func() { _ = reg.Drain(t.Context()) })
	url := serveHTTP(t, reg, mcp.HTTPOptions{Authenticate: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(w, r.WithContext(toolbelt.WithCaller(r.Context(), r.Header.Get("User"))))
		})
	}})
	return taskClient{t, url, "ada"}
}

// held returns a background tool that does nothing until release is closed.
func held[Out any](then func(context.Context) (Out, error), opts ...toolbelt.Option) (tool *toolbelt.Callable, release chan none) {
	release = make(chan none)
	run := func(ctx context.Context, _ none) (out Out, err error) {
		toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: 1, Total: 2, Message: "waiting"})
		select {
		case <-release:
			return then(ctx)
		case <-ctx.Done():
			return out, ctx.Err()
		}
	}
	return toolbelt.Func("slow", "Takes its time.", run, append(opts, toolbelt.Background(time.Millisecond))...), release
}

func pickSeat(ctx context.Context) (seat, error) { return mcp.Ask[seat](ctx, "Where?") }

func rowAnswer(task taskReply, row int) params {
	return params{slices.Collect(maps.Keys(task.InputRequests))[0]: filled(params{"row": row})}
}

func TestAnyReplicaAnswersATasksCallerAlone(t *testing.T) {
	store := toolbelt.NewMemoryStore(1 << 20)
	tool, release := held(pickSeat)
	here, there := taskReplica(t, store, tool), taskReplica(t, store, tool)
	created := here.call("slow", params{})
	require.Equal(t, "task", created.ResultType)
	id := created.TaskID
	eventually(t, func() bool { return there.await(id, "working").StatusMessage == "waiting (50%)" })
	assert.Equal(t, "complete", there.call("wait_for_job", params{"arguments": params{"id": id}}).ResultType)

	close(release)
	first := there.await(id, "input_required")
	stranger := taskClient{t, there.url, "bob"}
	for _, method := range []string{"tasks/get", "tasks/update", "tasks/cancel"} {
		assert.EqualValues(t, jsonrpc.CodeInvalidParams, stranger.about(method, id, rowAnswer(first, 1)), method)
	}
	for key := range first.InputRequests {
		assert.EqualValues(t, jsonrpc.CodeInvalidParams, there.about("tasks/update", id, params{key: params{"roots": []int{}}}))
	}
	require.Zero(t, there.about("tasks/update", id, rowAnswer(first, 99)))

	second := there.await(id, "input_required")
	require.Zero(t, there.about("tasks/update", id, rowAnswer(first, 2)), "a late answer is ignored")
	require.Zero(t, there.about("tasks/update", id, rowAnswer(second, 7)))
	assert.JSONEq(t, `{"resultType":"complete","content":[{"type":"text","text":"{\"row\":7,\"meal\":\"none\"}"}],
		"structuredContent":{"row":7,"meal":"none"}}`, string(there.await(id, "completed").Result))
}

func TestATaskIsCancelledOnAnotherReplica(t *testing.T) {
	store := toolbelt.NewMemoryStore(1 << 20)
	tool, release := held(pickSeat)
	here, there := taskReplica(t, store, tool), taskReplica(t, store, tool)
	id := here.call("slow", params{}).TaskID
	close(release)
	there.await(id, "input_required")
	require.Zero(t, there.about("tasks/cancel", id, nil))
	task := there.await(id, "cancelled")
	assert.Contains(t, task.StatusMessage, "The outcome is unknown")
	assert.Empty(t, task.InputRequests)
}

func TestAnApprovedCallBecomesATask(t *testing.T) {
	tool, release := held(func(context.Context) (string, error) { return "deleted", nil }, toolbelt.Destructive())
	c := taskReplica(t, toolbelt.NewMemoryStore(1<<20), tool)
	asked := c.call("slow", params{})
	require.Equal(t, "input_required", asked.ResultType)
	id := c.call("slow", params{"requestState": asked.RequestState, "inputResponses": params{"approval": filled(params{"approve": true})}}).TaskID
	close(release)
	assert.Contains(t, string(c.await(id, "completed").Result), "deleted")
}

type failingStore struct {
	toolbelt.Store
	isDown atomic.Bool
}

func (s *failingStore) Get(ctx context.Context, key string) ([]byte, error) {
	if s.isDown.Load() {
		return nil, errors.New("password hunter2 was refused")
	}
	return s.Store.Get(ctx, key)
}

func TestATaskKeepsPrivateErrorsPrivate(t *testing.T) {
	store := &failingStore{Store: toolbelt.NewMemoryStore(1 << 20)}
	tool, release := held(func(context.Context) (string, error) { return "", errors.New("hunter2") })
	c := taskReplica(t, store, tool)
	id := c.call("slow", params{}).TaskID

	store.isDown.Store(true)
	for _, method := range []string{"tasks/get", "tasks/update", "tasks/cancel"} {
		_, refusal := c.send(method, id, params{"taskId": id})
		require.NotNil(t, refusal, method)
		assert.EqualValues(t, jsonrpc.CodeInternalError, refusal.Code, "the task is not unknown")
		assert.NotContains(t, refusal.Message, "hunter2")
	}
	store.isDown.Store(false)

	close(release)
	task := c.await(id, "failed")
	assert.Contains(t, task.Error.Message, "internal error")
	assert.NotContains(t, jsonOf(t, task), "hunter2")
}

var jobID = regexp.MustCompile(`as job (\w+)`)

func TestAClientWithoutTasksGetsAJob(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		tool, release := held(pickSeat)
		opts, _ := inTurn(filled(params{"row": 7}))
		session := l.connect(t, registry(t, tool), opts)
		started := call(t, session, "slow", `{}`)
		require.False(t, started.IsError)
		args := `{"id":"` + jobID.FindStringSubmatch(textOf(started))[1] + `"}`
		close(release)

		res := started
		for jobID.MatchString(textOf(res)) { // the tool's Timeout ends this
			res = call(t, session, "wait_for_job", args)
		}
		if l.version == sessionless { // no request is left to carry the question
			assert.Contains(t, textOf(res), mcp.ErrCannotAsk.Error())
		} else {
			assert.JSONEq(t, `{"row":7,"meal":"none"}`, textOf(res))
		}
	})
}

func TestAnImportFollowsAServedTask(t *testing.T) {
	for name, l := range map[string]link{"pipe": {false, sessionless}, "http": {true, sessionless}} {
		t.Run(name, func(t *testing.T) {
			tool, release := held(pickSeat)
			opts, _ := inTurn(filled(params{"row": 7}))
			reg, _ := imported(t, l.transport(t, registry(t, tool)), mcp.ImportOptions{Client: *opts})
			var isReleased atomic.Bool
			ctx := toolbelt.WithProgress(t.Context(), func(_ context.Context, p toolbelt.Progress) {
				if p.Message == "waiting (50%)" && !isReleased.Swap(true) { // only a task words it so
					close(release)
				}
			})
			assert.JSONEq(t, `{"row":7,"meal":"none"}`, reg.Call(ctx, toolbelt.Call{Name: "slow", Args: "{}"}).Text)
		})
	}
}

func TestAGatewayServesASlowImportAsATask(t *testing.T) {
	release := make(chan none)
	origin := sdk.NewServer(&sdk.Implementation{Name: "origin"}, nil)
	origin.AddTool(&sdk.Tool{Name: "read", InputSchema: json.RawMessage(`{"type":"object"}`), OutputSchema: json.RawMessage(fileSchema)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			<-release
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: `{"a":1}`}}, StructuredContent: params{"content": `{"a":1}`}}, nil
		})
	reg, _ := imported(t, pipeTo(t, origin), mcp.ImportOptions{
		Options: func(string) []toolbelt.Option { return []toolbelt.Option{toolbelt.Background(time.Millisecond)} },
	})
	c := taskClient{t: t, url: serveHTTP(t, reg, mcp.HTTPOptions{})}
	id := c.call("read", params{}).TaskID
	job := call(t, inMemory.connect(t, reg, nil), "read", `{}`)
	close(release)
	assert.Contains(t, string(c.await(id, "completed").Result), `"structuredContent":{"content":"{\"a\":1}"}`)
	assert.Regexp(t, jobID, textOf(job))
	assert.Nil(t, job.StructuredContent, "the job's notice is not the file")
}

func TestQuestionsAroundTheEndOfPatienceAreAskedOnce(t *testing.T) {
	const calls = 100
	var runs, asked atomic.Int32
	twice := func(ctx context.Context, _ none) (seat, error) {
		time.Sleep(time.Duration(runs.Add(1)) * 40 * time.Microsecond)
		if _, err := pickSeat(ctx); err != nil {
			return seat{}, err
		}
		return pickSeat(ctx)
	}
	served := registry(t, toolbelt.Func("twice", "Asks twice.", twice, toolbelt.Background(2*time.Millisecond)))
	reg, _ := imported(t, link{true, sessionless}.transport(t, served), mcp.ImportOptions{Client: sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			asked.Add(1)
			return filled(params{"row": 7}), nil
		},
	}})
	var all sync.WaitGroup
	for range calls {
		all.Go(func() { assert.JSONEq(t, `{"row":7,"meal":"none"}`, run(t, reg, "twice", `{}`).Text) })
	}
	all.Wait()
	assert.EqualValues(t, calls, runs.Load())
	assert.EqualValues(t, 2*calls, asked.Load())
}

func TestClosingAServerFreesAJobWhoseQuestionWaits(t *testing.T) {
	ended := make(chan error, 1)
	ask := func(ctx context.Context, _ none) (seat, error) {
		s, err := pickSeat(ctx)
		ended <- err
		return s, err
	}
	reg := registry(t, toolbelt.Func("ask", "Asks.", ask, toolbelt.Background(time.Second), toolbelt.Timeout(time.Hour)))
	server := mcp.NewServer(reg, mcp.Info{})
	web := httptest.NewServer(server.Handler(mcp.HTTPOptions{}))
	defer web.Close()
	client := taskClient{t: t, url: web.URL}
	reply := client.call("ask", params{})
	for reply.ResultType == "task" { // its patience was over before it could ask
		client.await(reply.TaskID, "input_required")
		require.Zero(t, client.about("tasks/cancel", reply.TaskID, nil))
		require.Error(t, receive(t, ended))
		reply = client.call("ask", params{})
	}
	require.Equal(t, "input_required", reply.ResultType)
	time.Sleep(1500 * time.Millisecond) // if it is no job by then, closing cancels it as any call
	server.Close()
	assert.Error(t, receive(t, ended))
}
