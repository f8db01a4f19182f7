package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/client"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
)

// To a client with the extension for tasks, a job is a task with the same id.
// The server keeps nothing about it, so any replica of the registry can answer.

// A client is asked to poll after a tenth of the task's age, within these bounds.
const (
	youngTaskPoll = 250 * time.Millisecond
	oldTaskPoll   = 5 * time.Second
)

// A servedTask answers the call that became it, and tasks/get.
type servedTask struct {
	sdk.ResultBase
	ResultType     string    `json:"resultType"`
	ID             string    `json:"taskId"`
	Status         string    `json:"status"`
	Message        string    `json:"statusMessage,omitempty"`
	CreatedAt      time.Time `json:"createdAt"`
	LastUpdatedAt  time.Time `json:"lastUpdatedAt"`
	TTLMs          int64     `json:"ttlMs"` // from its creation
	PollIntervalMs int64     `json:"pollIntervalMs"`

	InputRequests map[string]json.RawMessage `json:"inputRequests,omitempty"`
	Result        json.RawMessage            `json:"result,omitempty"`
	Error         *jsonrpc.Error             `json:"error,omitempty"`
}

// taskAck answers tasks/update and tasks/cancel.
type taskAck struct {
	sdk.ResultBase
	ResultType string `json:"resultType"`
}

type taskParams struct {
	sdk.ParamsBase
	ID             string                     `json:"taskId"`
	InputResponses map[string]json.RawMessage `json:"inputResponses"`
}

func (s *Server) addTaskMethods() {
	// The SDK refuses only the names of its own methods, and it has none for tasks.
	_ = sdk.AddReceivingCustomMethod(s.sdk, client.GetTask, s.getTask)
	_ = sdk.AddReceivingCustomMethod(s.sdk, client.UpdateTask, s.updateTask)
	_ = sdk.AddReceivingCustomMethod(s.sdk, client.CancelTask, s.cancelTask)
}

// hasTasks reports whether the client declares the extension in this request.
func hasTasks[P sdk.Params](req *sdk.ServerRequest[P]) bool {
	declared := req.ClientCapabilities()
	return req.ProtocolVersion() >= client.FirstSessionless && declared != nil && declared.Extensions[client.TasksExtension] != nil
}

func checkTaskRequest(method string, req *sdk.ServerRequest[*taskParams]) error {
	switch {
	case req.ProtocolVersion() < client.FirstSessionless:
		return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: method + " needs revision " + client.FirstSessionless}
	case !hasTasks(req):
		missing := &missingCapability{required: `{"extensions":{"` + client.TasksExtension + `":{}}}`}
		return &jsonrpc.Error{Code: sdk.CodeMissingRequiredClientCapabilities, Message: missing.Error(), Data: missing.data()}
	case req.Params == nil || req.Params.ID == "":
		return invalidParams("taskId is missing")
	}
	return nil
}

// taskFor returns the task that answers a call, or nil if the client is to read of the job instead.
func (s *Server) taskFor(ctx context.Context, c *call, job string) *servedTask {
	if !hasTasks(c.original) {
		return nil
	}
	state, err := s.reg.JobState(ctx, job)
	tool := s.tool(ctx, c.name())
	// The results of wait_for_job and cancel_job name a job too, but another tool's.
	if err != nil || tool == nil || tool.spec.Name != state.Result.Name {
		return nil
	}
	return workingTask("task", job, &state)
}

func workingTask(resultType, id string, job *toolbelt.JobState) *servedTask {
	poll := min(max(time.Since(job.Started)/10, youngTaskPoll), oldTaskPoll)
	t := &servedTask{
		ResultType: resultType, ID: id, Status: "working", CreatedAt: job.Started, LastUpdatedAt: job.Updated,
		TTLMs: job.Expires.Sub(job.Started).Milliseconds(), PollIntervalMs: poll.Milliseconds(),
	}
	if progress, ok := job.Result.Value.(toolbelt.Progress); ok && job.Result.Job != "" {
		t.Message = statusMessage(progress)
	}
	return t
}

// statusMessage words progress for a person, as a task has no field for its numbers.
func statusMessage(p toolbelt.Progress) string {
	switch {
	case p.Total > 0:
		return strings.TrimSpace(fmt.Sprintf("%s (%.0f%%)", p.Message, 100*p.Done/p.Total))
	case p.Message == "" && p.Done > 0:
		return fmt.Sprintf("%.0f done", p.Done)
	}
	return p.Message
}

func (s *Server) getTask(ctx context.Context, _ *sdk.ServerSession, params *taskParams) (*servedTask, error) {
	job, err := s.reg.JobState(ctx, params.ID)
	if err != nil {
		return nil, s.taskError(ctx, err)
	}
	t := workingTask("complete", params.ID, &job)
	switch res := &job.Result; {
	case len(job.Questions) > 0:
		t.Status = "input_required"
		t.InputRequests = job.Questions
	case res.Job != "":
	case job.Cancelled:
		t.Status = "cancelled"
		t.Message = res.Text
	case res.Status == toolbelt.StatusInternal:
		t.Status = "failed"
		t.Message = res.Text
		t.Error = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: res.Text}
	default:
		t.Status = "completed"
		t.Result = s.taskResult(ctx, res)
	}
	return t, nil
}

func (s *Server) taskResult(ctx context.Context, res *toolbelt.Result) json.RawMessage {
	members, _ := object.Parse(marshal(s.toolResult(ctx, res.Name, res)))
	members.Set("resultType", json.RawMessage(`"complete"`))
	return members.JSON()
}

func (s *Server) updateTask(ctx context.Context, _ *sdk.ServerSession, params *taskParams) (*taskAck, error) {
	job, err := s.reg.JobState(ctx, params.ID)
	if err != nil {
		return nil, s.taskError(ctx, err)
	}
	answers := map[string]json.RawMessage{}
	for key, question := range job.Questions {
		response, isGiven := params.InputResponses[key]
		if !isGiven {
			continue
		}
		if !isAnswerTo(question, response) {
			return nil, invalidParams("the response to " + key + " is not of the kind that was asked for")
		}
		answers[key] = response
	}
	if err := s.reg.AnswerJob(ctx, params.ID, answers); err != nil {
		return nil, s.taskError(ctx, err)
	}
	return &taskAck{ResultType: "complete"}, nil
}

func isAnswerTo(question, response json.RawMessage) bool {
	var requests sdk.InputRequestMap
	var responses sdk.InputResponseMap
	return json.Unmarshal(under("one", question), &requests) == nil &&
		json.Unmarshal(under("one", response), &responses) == nil && answersAll(responses, requests)
}

func (s *Server) cancelTask(ctx context.Context, _ *sdk.ServerSession, params *taskParams) (*taskAck, error) {
	if res := s.reg.CancelJob(ctx, params.ID); res.IsError() {
		return nil, s.taskError(ctx, res.Err)
	}
	return &taskAck{ResultType: "complete"}, nil
}

// taskError keeps the words of a store's failure from the client.
func (s *Server) taskError(ctx context.Context, err error) error {
	if errors.Is(err, toolbelt.ErrNoJob) {
		return invalidParams("there is no task with that id, or it has expired")
	}
	cmp.Or(s.opts.Logger, slog.Default()).ErrorContext(ctx, "a request about an MCP task failed", "error", err)
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the task cannot be reached just now; try again"}
}

// askThroughTask asks for a tool whose call has been answered already.
func (v *conversation) askThroughTask(ctx context.Context, requests sdk.InputRequestMap) (sdk.InputResponseMap, error) {
	if v.result.Job == "" || !hasTasks(v.latest.Load().request) {
		return nil, ErrCannotAsk
	}
	var questions map[string]json.RawMessage
	if err := convert(requests, &questions); err != nil {
		return nil, err
	}
	answers, err := v.reg.AskJobCaller(toolbelt.WithCaller(ctx, v.caller), v.result.Job, questions)
	if err != nil {
		return nil, err
	}
	var responses sdk.InputResponseMap
	if err := convert(answers, &responses); err != nil {
		return nil, err
	}
	if !answersAll(responses, requests) { // the host can answer a job too
		return nil, errors.New("the job was given an answer of another kind than it asked for")
	}
	return responses, nil
}

// convert copies a value to one of another type that has the same JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
