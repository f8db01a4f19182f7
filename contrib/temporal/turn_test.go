package temporal_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/temporal"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func TestATurnFollowsTheCoresRule(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		option        toolbelt.Option
		calls         []string
		statuses, ran string
	}{
		"a failed write":                {calls: []string{"decline", "ship", "read"}, statuses: "failed skipped ok", ran: "decline read"},
		"a denied write":                {calls: []string{"refund", "ship"}, statuses: "denied skipped"},
		"an unknown outcome":            {calls: []string{"lose", "ship", "read"}, statuses: "interrupted skipped skipped", ran: "lose"},
		"a failed read":                 {calls: []string{"peek", "ship"}, statuses: "failed ok", ran: "ship"},
		"a result that cannot be shown": {calls: []string{"open", "ship"}, statuses: "internal ok", ran: "ship"},
		"an unknown tool":               {calls: []string{"charge", "ship"}, statuses: "unknown_tool skipped"},
		"independent calls":             {toolbelt.IndependentCalls(), []string{"decline", "lose", "ship"}, "failed interrupted ok", "decline lose ship"},
	} {
		t.Run(name, func(t *testing.T) {
			var observed atomic.Int32
			shop := adaptertest.NewShop(t, c.option, toolbelt.Observe(func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
				return ctx, func(res toolbelt.Result) {
					if res.Status == toolbelt.StatusSkipped {
						observed.Add(1)
					}
				}
			}))
			peek := func(context.Context) (any, error) { return nil, toolbelt.Errorf("there is nothing to see") }
			require.NoError(t, shop.Add(tool("peek", peek, toolbelt.ReadOnly())))
			require.NoError(t, shop.Add(tool("open", func(context.Context) (any, error) { return make(chan int), nil })))
			s := sceneOf(t, shop.Registry, c.calls...)
			s.review = func(a toolbelt.Approval) []temporal.Decision { return []temporal.Decision{{ID: a.ID}} }
			assert.Equal(t, c.statuses, statuses(s.play(t)))
			assert.Equal(t, c.ran, shop.Ran())
			assert.EqualValues(t, strings.Count(c.statuses, "skipped"), observed.Load())
		})
	}
}

func TestTheReadsOfATurnDoNotRefuseEachOther(t *testing.T) {
	t.Parallel()
	slow := func(context.Context) (any, error) {
		time.Sleep(50 * time.Millisecond)
		return "read", nil
	}
	reg := registry(t, tool("scarce", slow, toolbelt.ReadOnly(), toolbelt.MaxConcurrent(1, toolbelt.Shared)))
	assert.Equal(t, "ok ok ok", statuses(sceneOf(t, reg, "scarce", "scarce", "scarce").play(t)))
}

func TestADamagedCallDoesNotRun(t *testing.T) {
	t.Parallel()
	shop := adaptertest.NewShop(t)
	s := sceneOf(t, shop.Registry)
	s.calls = []toolbelt.Call{{Name: "ship", Args: `{}`, Problem: "a number was rounded", Origin: "code"}}
	res := s.play(t)[0]
	assert.Contains(t, res.Text, "a number was rounded")
	assert.Equal(t, "code", res.Origin)
	assert.Empty(t, shop.Ran())
}

// The history has two reads, an approval, a denial, a write, an unknown outcome and two skipped calls.
func TestAReleasedHistoryReplays(t *testing.T) {
	t.Parallel()
	file, err := os.Open("testdata/history-f49424a.json")
	require.NoError(t, err)
	defer file.Close()
	s := &scene{calls: calls("read", "read", "pay", "pay", "write", "lose", "write", "read")}
	s.history, err = client.HistoryFromJSON(file, client.HistoryJSONOptions{})
	require.NoError(t, err)
	var replayed string
	s.script = func(ctx workflow.Context, session *temporal.Session) []toolbelt.Result {
		results := session.CallAll(ctx, s.calls)
		replayed = statuses(results)
		return results
	}
	s.replay(t)
	assert.Equal(t, "ok ok ok denied ok interrupted skipped skipped", replayed)
}

func TestManyLargeCallsInOneTurn(t *testing.T) {
	t.Parallel()
	dial(t)
	size := toolbelt.Func("size", "", func(_ context.Context, in RefundArgs) (int, error) { return len(in.Order), nil }, toolbelt.ReadOnly())
	s := sceneOf(t, registry(t, size))
	for range 8 {
		s.calls = append(s.calls, toolbelt.Call{Name: "size", Args: `{"order":"` + strings.Repeat("x", 600_000) + `"}`})
	}
	assert.Equal(t, "ok ok ok ok ok ok ok ok", statuses(s.play(t)))
}

// An activity may block, but in workflow code a slow rule would count as a deadlock.
func TestAVisibilityRuleRunsInAnActivity(t *testing.T) {
	t.Parallel()
	inActivity := toolbelt.VisibleIf(func(ctx context.Context) bool {
		return assert.True(t, activity.IsActivity(ctx), "the rule runs in workflow code")
	})
	s := sceneOf(t, registry(t, tool("mine", func(context.Context) (any, error) { return "ok", nil }, inActivity)), "mine")
	assert.Equal(t, "ok", statuses(s.play(t)))
}

func TestAnApproversErrorIsNotAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		failures int32
		status   string
	}{"it recovers and parks": {1, "ok"}, "it stays down": {9, "skipped"}} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Int32
			approver := toolbelt.Approver(func(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
				if asked.Add(1) <= c.failures {
					return toolbelt.Decision{}, errors.New("the directory is down")
				}
				return temporal.Approver(ctx, a)
			})
			_, s := newBank(t, toolbelt.Idempotent(), approver)
			s.review = approve
			assert.Equal(t, c.status, statuses(s.play(t)))
			assert.NotContains(t, s.results[0].Text, "may have happened")
		})
	}
}

func TestTwoRegistriesShareAWorker(t *testing.T) {
	t.Parallel()
	c, queue := dial(t), rand.Text()
	w := worker.New(c, queue, workerOptions)
	for _, name := range []string{"", "billing"} {
		tools := toolsOf(t, registry(t, tool("who", func(context.Context) (any, error) { return "in " + name, nil })), temporal.Options{Name: name})
		require.NoError(t, tools.Register(w))
		w.RegisterWorkflowWithOptions(Agent{tools}.Turn, workflow.RegisterOptions{Name: "turn " + name})
	}
	require.NoError(t, w.Start())
	defer w.Stop()
	for _, name := range []string{"", "billing"} {
		run, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: queue}, "turn "+name, "", calls("who"))
		require.NoError(t, err)
		var results []toolbelt.Result
		require.NoError(t, run.Get(t.Context(), &results))
		assert.Equal(t, "in "+name, results[0].Text)
	}
}

func TestUnnamedRegistriesShareAWorker(t *testing.T) {
	t.Parallel()
	toolsIn := func(place string, names ...string) *temporal.Tools {
		reg := registry(t)
		for _, name := range names {
			require.NoError(t, reg.Add(tool(name, func(context.Context) (any, error) { return "in " + place, nil })))
		}
		return toolsOf(t, reg, temporal.Options{})
	}
	shop := toolsIn("shop", "who", "ship")
	bank := toolsIn("bank", "who", "pay")
	otherBank := toolsIn("another bank", "who", "pay")

	for name, c := range map[string]struct {
		onWorker []*temporal.Tools
		caller   *temporal.Tools
		call     string
		want     string
		refused  bool // by Register
	}{
		"the first":            {onWorker: []*temporal.Tools{shop, bank}, caller: shop, call: "who", want: "in shop"},
		"the second":           {onWorker: []*temporal.Tools{shop, bank}, caller: bank, call: "who", want: "in bank"},
		"one registered twice": {onWorker: []*temporal.Tools{bank, bank}, caller: bank, call: "pay", want: "in bank"},
		"the other's tool":     {onWorker: []*temporal.Tools{shop, bank}, caller: bank, call: "ship", want: "Unknown tool"},
		"another release":      {onWorker: []*temporal.Tools{shop, bank}, caller: toolsIn("old", "who"), call: "who", want: "did not run"},
		"twins":                {onWorker: []*temporal.Tools{bank, otherBank}, caller: otherBank, call: "pay", want: "did not run", refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			register := func(w worker.ActivityRegistry) {
				require.NoError(t, c.onWorker[0].Register(w))
				runtime.GC() // only the worker holds what the first has left for the second
				assert.Equal(t, c.refused, c.onWorker[1].Register(w) != nil)
			}
			results, err := turnRunner(t, Agent{c.caller}, register)(calls(c.call))
			require.NoError(t, err)
			assert.Contains(t, results[0].Text, c.want)
		})
	}
}

func TestATerminatedWorkflowHasNothingPending(t *testing.T) {
	t.Parallel()
	c, id := dial(t), rand.Text()
	tools := toolsOf(t, adaptertest.NewShop(t).Registry, temporal.Options{})
	w := worker.New(c, id, workerOptions)
	require.NoError(t, tools.Register(w))
	w.RegisterWorkflow(Agent{tools}.Turn)
	require.NoError(t, w.Start())
	defer w.Stop()
	_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: id}, "Turn", "", calls("refund"))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		pending, _ := temporal.Pending(t.Context(), c, id)
		return len(pending) == 1
	}, time.Minute, 50*time.Millisecond)

	require.NoError(t, c.TerminateWorkflow(t.Context(), id, "", "it is no longer needed"))
	pending, err := temporal.Pending(t.Context(), c, id)
	require.NoError(t, err)
	assert.Empty(t, pending)
}

func TestJobsAndAnswers(t *testing.T) {
	t.Parallel()
	for names, want := range map[string]string{
		"export ship":    "ok skipped",
		"answer ship":    "ok ok",
		"answer decline": "skipped failed",
		"export answer":  "ok skipped",
		"scan ship":      "ok skipped",
	} {
		t.Run(names, func(t *testing.T) {
			shop := adaptertest.NewShop(t)
			shop.AddExport(t)
			shop.AddAnswer(t)
			scan := func(context.Context) (any, error) { <-t.Context().Done(); return "scanned", nil }
			require.NoError(t, shop.Add(tool("scan", scan, toolbelt.ReadOnly(), toolbelt.Background(time.Millisecond))))
			results := sceneOf(t, shop.Registry, strings.Fields(names)...).play(t)
			assert.Equal(t, want, statuses(results))
			assert.Equal(t, names == "answer ship", results[0].Final)
			assert.Equal(t, results[0].Name == "export" || results[0].Name == "scan", results[0].Job != "")
		})
	}
}

func TestAnswersThatDifferAreNotFinal(t *testing.T) {
	t.Parallel()
	for second, isFinal := range map[string]bool{`{"order":"A-1"}`: true, `{"order":"B-2"}`: false} {
		shop := adaptertest.NewShop(t)
		shop.AddAnswer(t)
		s := sceneOf(t, shop.Registry)
		s.calls = adaptertest.ReplyOf("answer", `{"order":"A-1"}`, "answer", second).Calls
		for _, res := range s.play(t) {
			assert.Equal(t, isFinal, res.Final, res.Text)
		}
	}
}

func TestARespelledJobToolHoldsLaterWrites(t *testing.T) {
	t.Parallel()
	shop := adaptertest.NewShop(t)
	shop.AddExport(t)
	peek := func(context.Context) (any, error) { return nil, toolbelt.Errorf("there is nothing to see") }
	require.NoError(t, shop.Add(tool("peek", peek, toolbelt.ReadOnly())))
	job := sceneOf(t, shop.Registry, "export").play(t)[0].Job

	for want, reply := range map[string]adaptertest.Reply{
		"ok skipped":            adaptertest.ReplyOf("functions.cancel_job", `{"id":"`+job+`"}`, "ship", `{}`),
		"failed failed skipped": adaptertest.ReplyOf("peek", `{}`, "functions.wait_for_job", `{"id":"gone"}`, "ship", `{}`),
	} {
		s := sceneOf(t, shop.Registry)
		s.calls = reply.Calls
		assert.Equal(t, want, statuses(s.play(t)))
	}
}

func TestAWorkflowGetsAnAnswerWhole(t *testing.T) {
	t.Parallel()
	type report struct {
		ID   int64  `json:"id"`
		Body string `json:"body"`
	}
	body := strings.Repeat("x", 100_000)
	s := sceneOf(t, registry(t, toolbelt.Answer[report]("report", "")))
	s.script = func(ctx workflow.Context, session *temporal.Session) []toolbelt.Result {
		res := session.Call(ctx, toolbelt.Call{Name: "report", Args: `{"id":"9007199254740993","body":"` + body + `"}`})
		value, _ := res.Value.(json.RawMessage)
		return []toolbelt.Result{res, {Text: string(value)}}
	}
	results := s.play(t)
	assert.True(t, results[0].Final && results[0].Truncated)
	assert.Equal(t, `{"id":9007199254740993,"body":"`+body+`"}`, results[1].Text)
}
