package temporal_test

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
)

var (
	discard = slog.New(slog.DiscardHandler)
	sdkLog  = sdklog.NewStructuredLogger(discard)
	address = os.Getenv("TOOLBELT_TEST_TEMPORAL")

	// On a busy machine, the SDK would hold heartbeats back until it is too late, and
	// take workflow code that waits a second for the processor to be deadlocked.
	workerOptions = worker.Options{
		MaxHeartbeatThrottleInterval: 200 * time.Millisecond,
		StickyScheduleToStartTimeout: time.Second,
		DeadlockDetectionTimeout:     time.Minute,
	}

	clientOptions = client.Options{
		HostPort: address, Logger: sdkLog,
		ConnectionOptions: client.ConnectionOptions{GetSystemInfoTimeout: time.Minute},
	}
)

func newTestEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(sdkLog)
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(workerOptions)
}

// outcome tells done how an update ended.
func outcome(done func(error)) *testsuite.TestUpdateCallback {
	return &testsuite.TestUpdateCallback{OnAccept: func() {}, OnReject: done, OnComplete: func(_ any, err error) { done(err) }}
}

func dial(t testing.TB) client.Client {
	if address == "" {
		t.Skip("it needs a server in TOOLBELT_TEST_TEMPORAL")
	}
	c, err := client.Dial(clientOptions)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func registry(t testing.TB, tools ...*toolbelt.Callable) *toolbelt.Registry {
	reg := toolbelt.NewRegistry(toolbelt.Logger(discard), toolbelt.Approver(temporal.Approver), ownStore())
	require.NoError(t, reg.Add(tools...))
	return reg
}

func ownStore() toolbelt.Option { return toolbelt.UseStore(toolbelt.NewMemoryStore(64 << 20)) }

func toolsOf(t testing.TB, reg *toolbelt.Registry, o temporal.Options) *temporal.Tools {
	o.EncryptedPayloads = true // they are not, so that tests can read them
	tools, err := temporal.New(reg, o)
	require.NoError(t, err)
	return tools
}

// A scene is one workflow. It plays on the server in TOOLBELT_TEST_TEMPORAL, or
// else in Temporal's test suite.
type scene struct {
	tools      *temporal.Tools
	activities *temporal.Tools // if the worker that runs them is of another release
	calls      []toolbelt.Call
	script     func(workflow.Context, *temporal.Session) []toolbelt.Result // in place of calls
	review     func(toolbelt.Approval) []temporal.Decision                 // is shown each pending approval once
	onBeat     func(send func())                                           // if set, it gets each heartbeat of the worker's

	failures string // the messages of activities' errors
	reviewed []toolbelt.Approval
	refused  int              // decisions that were not accepted
	recorded string           // what activities put in the history
	history  *history.History // on a server
	results  []toolbelt.Result
}

func (s *scene) workflow(ctx workflow.Context) ([]toolbelt.Result, error) {
	session, err := s.tools.Start(ctx)
	if err != nil {
		return nil, err
	}
	if ctx = temporal.WithCaller(ctx, "user-7"); s.script != nil {
		return s.script(ctx, session), nil
	}
	return session.CallAll(ctx, s.calls), nil
}

func (s *scene) decisions(pending []toolbelt.Approval) (all []temporal.Decision) {
	if s.review != nil && len(pending) > 0 && (s.reviewed == nil || s.reviewed[len(s.reviewed)-1].ID != pending[0].ID) {
		s.reviewed = append(s.reviewed, pending[0])
		return s.review(pending[0])
	}
	return nil
}

func (s *scene) count(err error) {
	if err != nil {
		s.refused++
	}
}

func (s *scene) play(t *testing.T) []toolbelt.Result {
	t.Helper()
	if s.activities == nil {
		s.activities = s.tools
	}
	if address == "" {
		s.playInSuite(t)
	} else {
		s.playOnServer(t)
	}
	return s.results
}

func (s *scene) workerOptions() worker.Options {
	options := workerOptions
	if s.onBeat != nil {
		options.Interceptors = []interceptor.WorkerInterceptor{&beatTap{onBeat: s.onBeat}}
	}
	return options
}

type (
	beatTap struct {
		interceptor.WorkerInterceptorBase
		onBeat func(send func())
	}
	beatTapIn struct {
		interceptor.ActivityInboundInterceptorBase
		tap *beatTap
	}
	beatTapOut struct {
		interceptor.ActivityOutboundInterceptorBase
		tap *beatTap
	}
)

func (b *beatTap) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &beatTapIn{interceptor.ActivityInboundInterceptorBase{Next: next}, b}
}

func (b *beatTapIn) Init(next interceptor.ActivityOutboundInterceptor) error {
	return b.Next.Init(&beatTapOut{interceptor.ActivityOutboundInterceptorBase{Next: next}, b.tap})
}

func (b *beatTapOut) RecordHeartbeat(ctx context.Context, details ...any) {
	b.tap.onBeat(func() { b.Next.RecordHeartbeat(ctx, details...) })
}

func (s *scene) playInSuite(t *testing.T) {
	env := newTestEnvironment().SetWorkerOptions(s.workerOptions())
	require.NoError(t, s.activities.Register(env))
	env.SetOnActivityCompletedListener(func(_ *activity.Info, result converter.EncodedValue, err error) {
		var raw converter.RawValue
		if result != nil && result.Get(&raw) == nil {
			s.recorded += string(raw.Payload().GetData())
		}
		for ; err != nil; err = errors.Unwrap(err) {
			s.recorded += err.Error()
			s.failures += err.Error()
		}
	})
	var poll func()
	poll = func() {
		var pending []toolbelt.Approval
		value, err := env.QueryWorkflow(temporal.PendingQuery)
		require.NoError(t, err)
		require.NoError(t, value.Get(&pending))
		for _, d := range s.decisions(pending) {
			env.UpdateWorkflow(temporal.DecideUpdate, rand.Text(), outcome(s.count), d)
		}
		env.RegisterDelayedCallback(poll, 100*time.Millisecond)
	}
	if s.review != nil {
		env.RegisterDelayedCallback(poll, 100*time.Millisecond)
	}
	env.ExecuteWorkflow(s.workflow)
	require.NoError(t, env.GetWorkflowResult(&s.results))
}

func (s *scene) playOnServer(t *testing.T) {
	c, id := dial(t), rand.Text()
	w := worker.New(c, id, s.workerOptions())
	require.NoError(t, s.activities.Register(w))
	w.RegisterWorkflowWithOptions(s.workflow, workflow.RegisterOptions{Name: "scene"})
	require.NoError(t, w.Start())
	defer w.Stop()

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: id, WorkflowTaskTimeout: time.Minute}, "scene")
	require.NoError(t, err)
	var reviewer sync.WaitGroup
	playing, stop := context.WithCancel(ctx)
	reviewer.Go(func() {
		for ; s.review != nil && playing.Err() == nil; time.Sleep(50 * time.Millisecond) {
			pending, _ := temporal.Pending(playing, c, id)
			for _, d := range s.decisions(pending) {
				s.count(temporal.Decide(ctx, c, id, d))
			}
		}
	})
	err = run.Get(ctx, &s.results)
	stop()
	reviewer.Wait()
	require.NoError(t, err)

	s.history = &history.History{}
	for events := c.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		s.history.Events = append(s.history.Events, event)
		s.failures += event.GetActivityTaskFailedEventAttributes().GetFailure().GetMessage()
		if event.GetActivityTaskScheduledEventAttributes() == nil { // which has the model's own arguments
			s.recorded += event.String()
		}
	}
	s.replay(t)
}

// replay runs the history under other options and a registry that has lost all its tools.
func (s *scene) replay(t *testing.T) {
	later := &scene{tools: toolsOf(t, registry(t), temporal.Options{MaxPayloadBytes: 1}), calls: s.calls, script: s.script}
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
	require.NoError(t, err)
	replayer.RegisterWorkflowWithOptions(later.workflow, workflow.RegisterOptions{Name: "scene"})
	require.NoError(t, replayer.ReplayWorkflowHistory(sdkLog, s.history))
}

// turnRunner returns a function that runs agent's workflow, on the server if there is one and else in the test suite.
func turnRunner(t testing.TB, agent Agent, register func(worker.ActivityRegistry)) func([]toolbelt.Call) ([]toolbelt.Result, error) {
	if address == "" {
		return func(turn []toolbelt.Call) (results []toolbelt.Result, err error) {
			env := newTestEnvironment()
			register(env)
			env.ExecuteWorkflow(agent.Turn, "", turn)
			err = env.GetWorkflowResult(&results)
			return results, err
		}
	}
	c := dial(t)
	queue := rand.Text()
	w := worker.New(c, queue, workerOptions)
	register(w)
	w.RegisterWorkflow(agent.Turn)
	require.NoError(t, w.Start())
	t.Cleanup(w.Stop)
	return func(turn []toolbelt.Call) (results []toolbelt.Result, err error) {
		started, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: queue}, agent.Turn, "", turn)
		if err != nil {
			return nil, err
		}
		err = started.Get(t.Context(), &results)
		return results, err
	}
}

func calls(names ...string) (all []toolbelt.Call) {
	for _, name := range names {
		all = append(all, toolbelt.Call{Name: name, Args: `{}`})
	}
	return all
}

func statuses(results []toolbelt.Result) string {
	var names []string
	for _, res := range results {
		names = append(names, res.Status.String())
	}
	return strings.Join(names, " ")
}

func tool(name string, run func(context.Context) (any, error), options ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func(name, "", func(ctx context.Context, _ struct{}) (any, error) { return run(ctx) }, options...)
}

func approve(a toolbelt.Approval) []temporal.Decision {
	return []temporal.Decision{{ID: a.ID, Approve: true}}
}
