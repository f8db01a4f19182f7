package simulation

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A scenario is the tools of each replica, and what callers do with them. Each
// play also has every answer checked against what ran; see [world.finish].
type scenario struct {
	name          string
	tools         func(*world) []*toolbelt.Callable
	play          func(*world)
	sharesResults bool // one caller may be given another's result
}

var scenarios = []scenario{
	{name: "a key", tools: payTool(), play: repeatAKey},
	{name: "a key under limits", tools: payTool(everyLimit...), play: repeatAKey},
	{name: "an approval", tools: payTool(toolbelt.Destructive()), play: approveTwice(callTo("pay"))},
	{name: "an approval with a key under limits", tools: payTool(append(everyLimit, toolbelt.Destructive())...), play: approveTwice(keyed("pay"))},
	{name: "a denial against an approval", tools: payTool(toolbelt.Destructive()), play: denyAndApprove},
	{name: "a key that is parked in two turns", tools: payTool(toolbelt.Destructive()), play: denyOneOfTwo},
	{name: "slots and uses", tools: payTool(toolbelt.MaxConcurrent(slots, toolbelt.Shared), toolbelt.MaxUses(uses, toolbelt.Shared)), play: crowdTheLimits},
	{name: "a rate", tools: payTool(toolbelt.RateLimit(2, day, toolbelt.Shared)), play: crowdTheRate},
	{name: "a cache for each caller", tools: stockTools(toolbelt.PerCaller), play: readOwnWrites},
	{name: "a shared cache", tools: stockTools(toolbelt.Shared), play: readOwnWrites, sharesResults: true},
	{name: "a turn with retries and pages", tools: turnTools, play: repeatATurn},
	{name: "a paused turn", tools: pausingTools, play: resumeTwice(callTo("pay"), callTo("ship"))},
	{name: "a paused turn with keys", tools: pausingTools, play: resumeTwice(keyed("pay"), keyed("ship"))},
	{name: "a job", tools: payTool(toolbelt.Background(workTime / 10)), play: waitForAJob},
}

const (
	day   = 24 * time.Hour // no token comes back in a play, by either clock
	slots = 2
	uses  = 7
)

var everyLimit = []toolbelt.Option{
	toolbelt.MaxConcurrent(2, toolbelt.Shared), toolbelt.MaxUses(5, toolbelt.PerCaller), toolbelt.RateLimit(20, day, toolbelt.Shared),
}

func payTool(opts ...toolbelt.Option) func(*world) []*toolbelt.Callable {
	return func(w *world) []*toolbelt.Callable { return []*toolbelt.Callable{w.tool("pay", opts...)} }
}

func callTo(tool string) toolbelt.Call { return toolbelt.Call{Name: tool, Args: "{}"} }

func keyed(tool string) toolbelt.Call {
	return toolbelt.Call{Name: tool, Args: "{}", IdempotencyKey: "key"}
}

// repeatAKey has two callers use one key, and one of them on two replicas at once.
func repeatAKey(w *world) {
	together(
		func() { w.call(0, "ann", keyed("pay")) },
		func() { w.call(1, "ann", keyed("pay")) },
		func() { w.call(1, "bob", keyed("pay")) },
	)
	w.heal()
	for _, caller := range []string{"ann", "bob"} {
		last := w.call(2, caller, keyed("pay")).result()
		w.expectOneRun("pay", caller)
		if !w.diedCommitted(caller) {
			assert.Equal(w.t, toolbelt.StatusOK, last.Status, last.Text)
		}
	}
}

// park makes a turn for ann until its first call is parked.
func (w *world) park(number int, calls ...toolbelt.Call) *visit {
	for attempt := 0; ; attempt++ {
		if v := w.call(number, "ann", calls...); v.result().Parked != nil {
			return v
		}
		require.Less(w.t, attempt, 30, "the call is never parked")
		time.Sleep(lateness + workTime)
	}
}

// approveTwice parks a call, and then resumes it on two replicas at once, and as another caller.
func approveTwice(call toolbelt.Call) func(*world) {
	return func(w *world) {
		approval := *w.park(0, call).result().Parked
		if call.IdempotencyKey != "" {
			assert.Equal(w.t, approval.ID, w.park(1, call).result().Parked.ID, "one key has two approvals")
		}
		together(
			func() { w.resume(0, "ann", approval, toolbelt.Approve()) },
			func() { w.resume(1, "ann", approval, toolbelt.Approve()) },
			func() { w.resume(2, "bob", approval, toolbelt.Approve()) },
		)
		w.heal()
		w.resume(2, "ann", approval, toolbelt.Approve())

		// The approver may answer what it was asked, though the call was then told that it had failed.
		for _, v := range w.visits {
			if v.asked != nil && !v.wasLost() && v.result().Parked == nil {
				w.resume(2, "ann", *v.asked, toolbelt.Approve())
			}
		}
		w.expectOneRun("pay", "ann")
		assert.Zero(w.t, w.runsOf("pay", "bob"))
	}
}

// denyAndApprove has two people answer one approval at once. Only one answer counts.
func denyAndApprove(w *world) {
	const reason = "It is too much."
	approval := *w.park(0, callTo("pay")).result().Parked
	var denial *visit
	together(
		func() { denial = w.resume(1, "ann", approval, toolbelt.Deny(reason)) },
		func() { w.resume(2, "ann", approval, toolbelt.Approve()) },
	)
	w.heal()
	w.resume(0, "ann", approval, toolbelt.Approve())
	switch {
	case strings.Contains(denial.result().Text, reason):
		assert.Zero(w.t, w.runsOf("pay", "ann"), "it ran though it was denied")
	case denial.wasLost():
		assert.LessOrEqual(w.t, w.runsOf("pay", "ann"), 1)
	default:
		w.expectOneRun("pay", "ann")
	}
}

// denyOneOfTwo parks one key in two turns. One approval is denied while the other is approved.
func denyOneOfTwo(w *world) {
	const reason = "It is too much."
	parkAs := func(id string) toolbelt.Approval {
		call := keyed("pay")
		call.ID = id
		return *w.park(0, call).result().Parked
	}
	first, second := parkAs("first"), parkAs("second")
	var denial *visit
	together(
		func() { denial = w.resume(1, "ann", first, toolbelt.Deny(reason)) },
		func() { w.resume(2, "ann", second, toolbelt.Approve()) },
	)
	w.heal()
	ranBefore := w.runsOf("pay", "ann")
	w.resume(0, "ann", second, toolbelt.Approve())
	assert.LessOrEqual(w.t, w.runsOf("pay", "ann"), 1)
	if text := denial.result().Text; strings.Contains(text, reason) {
		assert.Equal(w.t, ranBefore, w.runsOf("pay", "ann"), "it ran after it was denied")
		assert.True(w.t, ranBefore == 0 || strings.Contains(text, "may have run"), "it ran, and the denial says: %s", text)
	}
}

// crowdTheLimits makes more calls than there are slots, and then sees what is left.
func crowdTheLimits(w *world) {
	pay := func(number int) func() { return func() { w.call(number, "ann", callTo("pay")) } }
	together(pay(0), pay(0), pay(1), pay(2))
	w.heal()

	before := w.runsOf("pay", "ann")
	together(pay(1), pay(1))
	require.Equal(w.t, slots, w.runsOf("pay", "ann")-before, "a slot was lost")
	for range uses {
		if w.call(0, "ann", callTo("pay")).result().IsError() {
			break
		}
	}
	lost := 0 // a call that died may have had a use
	for _, v := range w.visits {
		if v.wasLost() {
			lost++
		}
	}
	assert.LessOrEqual(w.t, w.peak, slots)
	assert.LessOrEqual(w.t, w.runsOf("pay", "ann"), uses)
	assert.GreaterOrEqual(w.t, w.runsOf("pay", "ann"), uses-lost, "a use was lost")
}

// crowdTheRate makes more calls than there are tokens. A fault may cost one, since none is given back.
func crowdTheRate(w *world) {
	pay := func(number int) func() { return func() { w.call(number, "ann", callTo("pay")) } }
	together(pay(0), pay(1), pay(2))
	w.heal()
	together(pay(0), pay(1))
	assert.Contains(w.t, []int{1, 2}, w.runsOf("pay", "ann"))
}

// stockTools are a write, and a cached read of how many writes there have been.
func stockTools(scope toolbelt.Scope) func(*world) []*toolbelt.Callable {
	return func(w *world) []*toolbelt.Callable {
		count := func(ctx context.Context, _ struct{}) (string, error) {
			stock := w.runsOf("restock", "ann")
			text, err := w.work(ctx, "count")
			return text + " Stock: " + strconv.Itoa(stock), err
		}
		return []*toolbelt.Callable{w.tool("restock"), toolbelt.Func("count", "", count, toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, scope))}
	}
}

// readOwnWrites fills the caches, writes on one replica, and reads on the others.
func readOwnWrites(w *world) {
	expectFresh := func(number int) toolbelt.Result {
		stock := w.runsOf("restock", "ann")
		v := w.call(number, "ann", callTo("count"))
		if stock > 0 && !v.result().IsError() {
			assert.Contains(w.t, v.result().Text, "Stock: 1", "the read is older than the caller's write")
		}
		return v.result()
	}
	expectFresh(0)
	together(
		func() { w.call(1, "ann", callTo("restock")) },
		func() { w.call(2, "ann", callTo("count")) },
		func() { w.call(2, "bob", callTo("count")) },
	)
	if !w.net.met(outage) { // a replica that is cut off cannot tell the others of its write
		expectFresh(0)
		expectFresh(2)
	}
	expectFresh(1)
	w.heal()
	for number := range w.replicas {
		assert.False(w.t, expectFresh(number).IsError())
	}
	assert.True(w.t, expectFresh(0).Reused, "the cache is still bypassed")
}

// turnTools are a write, a write that needs a second attempt, and a read with a long result.
func turnTools(w *world) []*toolbelt.Callable {
	ship := func(ctx context.Context, _ struct{}) (string, error) {
		if !visitOf(ctx).hasTried.Swap(true) {
			return "", toolbelt.RetryAfter(fmt.Errorf("the carrier is busy: %w", toolbelt.ErrNotRun), workTime)
		}
		return w.work(ctx, "ship")
	}
	report := func(ctx context.Context, _ struct{}) (string, error) {
		text, err := w.work(ctx, "report")
		return text + strings.Repeat("\nA line for "+toolbelt.Caller(ctx), 100), err
	}
	passOn := func(next toolbelt.Handler) toolbelt.Handler { return next }
	return []*toolbelt.Callable{
		w.tool("pay", toolbelt.Use(passOn), toolbelt.MaxUses(2, toolbelt.PerCaller)),
		toolbelt.Func("ship", "", ship, toolbelt.Idempotent(), toolbelt.Retry(2, workTime)),
		toolbelt.Func("report", "", report, toolbelt.ReadOnly()),
	}
}

var pagesID = regexp.MustCompile(`read_more.*?([[:alnum:]]{16,})`)

// repeatATurn makes a turn whose writes have keys, and makes it again on another replica.
func repeatATurn(w *world) {
	turn := []toolbelt.Call{keyed("pay"), keyed("ship"), callTo("report")}
	first := w.call(0, "ann", turn...)
	w.heal()
	assert.LessOrEqual(w.t, w.runsOf("ship", "ann"), w.runsOf("pay", "ann"), "it was shipped and not paid for")
	w.call(1, "ann", turn...)
	w.expectOneRun("pay", "ann")
	w.expectOneRun("ship", "ann")

	if first.wasLost() {
		return
	}
	if id := pagesID.FindStringSubmatch(first.results[2].Text); id != nil {
		read := toolbelt.Call{Name: "read_more", Args: `{"id":"` + id[1] + `","page":2}`}
		assert.Contains(w.t, w.call(2, "ann", read).result().Text, "A line for ann")
		assert.NotContains(w.t, w.call(2, "bob", read).result().Text, "A line for ann")
	} else {
		assert.True(w.t, w.net.injected(), "there are no pages, and there was no fault")
	}
}

func pausingTools(w *world) []*toolbelt.Callable {
	return []*toolbelt.Callable{w.tool("pay", toolbelt.Destructive()), w.tool("ship")}
}

func resumeTwice(turn ...toolbelt.Call) func(*world) {
	return func(w *world) { w.resumeTwice(turn) }
}

// resumeTwice resumes a turn on two replicas at once, and then once more.
func (w *world) resumeTwice(turn []toolbelt.Call) {
	paused := w.park(0, turn...)
	approve := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
	resume := func(number int) *visit {
		return w.visit(number, "ann", func(ctx context.Context, r *replica) []toolbelt.Result {
			return r.ResumeAll(ctx, turn, paused.results, approve)
		})
	}
	together(func() { resume(1) }, func() { resume(2) })
	w.heal()
	last := resume(0)
	w.expectOneRun("pay", "ann")
	if ship := last.results[1]; ship.Status == toolbelt.StatusSkipped && ship.Reused { // an earlier resume has said so
		assert.True(w.t, w.net.injected(), "it was not shipped, and there was no fault")
		assert.Zero(w.t, w.runsOf("ship", "ann"))
	} else {
		w.expectOneRun("ship", "ann")
	}
	assert.LessOrEqual(w.t, w.runsOf("ship", "ann"), w.runsOf("pay", "ann"), "it was shipped and not paid for")
}

// waitForAJob starts a job with a key, repeats the call, and asks for the result on another replica.
func waitForAJob(w *world) {
	job := w.call(0, "ann", keyed("pay")).result().Job
	w.call(1, "ann", keyed("pay"))
	w.heal()
	w.call(1, "ann", keyed("pay"))
	time.Sleep(time.Second)
	w.expectOneRun("pay", "ann")
	if job == "" {
		return
	}
	wait := toolbelt.Call{Name: "wait_for_job", Args: `{"id":"` + job + `"}`}
	text := w.call(2, "ann", wait).result().Text
	if !w.net.met(crash) || !strings.Contains(text, "unknown") {
		assert.Contains(w.t, text, "of pay for ann")
	}
	assert.True(w.t, w.call(2, "bob", wait).result().IsError(), "another caller can see the job")
}
