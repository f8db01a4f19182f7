package args_test

import (
	"context"
	"fmt"
	"math/big"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A watchedContext counts how often it is asked whether it has ended. Checking
// asks once in a fixed number of steps, so the count measures its work.
type watchedContext struct {
	context.Context
	looks     atomic.Int64
	endsAfter int64 // looks; 0 for never
}

func (c *watchedContext) Err() error {
	looks := c.looks.Add(1)
	if c.endsAfter > 0 && looks > c.endsAfter {
		return context.Canceled
	}
	return nil
}

// allocated returns how many bytes do allocates.
func allocated(do func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// numbered joins n copies of item, with the number of each in place of "#".
func numbered(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(100_000+i))
	}
	return strings.Join(items, ",")
}

// listOf returns arguments whose list v has n items.
func listOf(item string) func(n int) string {
	return func(n int) string { return `{"v":[` + numbered(n, item) + `]}` }
}

type apiKey struct {
	Label string `json:"label"`
	Key   string `json:"key" toolbelt:"secret"`
}

func approveAll() toolbelt.Option {
	return toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Approve(), nil })
}

type costlyCall struct {
	name string
	tool *toolbelt.Callable
	args func(n int) string
	want toolbelt.Status
}

// costlyCalls are those that a plain implementation would take quadratic time over.
func costlyCalls() []costlyCall {
	const ok, invalid = toolbelt.StatusOK, toolbelt.StatusInvalid
	const union = `{"items":{"oneOf":[{"type":"integer"},{"type":"array","items":{"type":"boolean"}}]}}`
	return []costlyCall{
		{"a long value, then its key again and again", arg[any](""), func(n int) string {
			return `{"v":{"a":[` + numbered(n, "#") + `]},` + numbered(n, `"v":{"a":0}`) + `}`
		}, invalid},
		{"one key in two spellings", arg[int](""), func(n int) string { return `{` + numbered(n, `"v":1,"V":"1"`) + `}` }, ok},
		{"many keys, each twice", arg[map[string]int](""), func(n int) string { return `{"v":{` + numbered(n, `"#":1,"#":1`) + `}}` }, ok},
		{"unique objects", rawArg(`{"uniqueItems":true}`), listOf(`{"a":[[]],"b":#}`), ok},
		{"unique strings", arg[[]string](`validate:"unique"`), listOf(`"#"`), ok},
		{"a union in each item", rawArg(union), listOf(`"#"`), ok},
		{"JSON in each item", arg[[]Person](""), listOf(`"{'email':'#@example.com'}"`), ok},
		{"many secrets", arg[[]apiKey](""), listOf(`{"label":"l#","key":"k#"}`), ok},
		{"many secrets, shown to an approver", arg[[]apiKey]("", toolbelt.Destructive(), approveAll()), listOf(`{"label":"l#","key":"k#"}`), ok},
		{"many secrets, and many problems", arg[[]apiKey](""), listOf(`{"name":"l#","key":"k#"}`), invalid},
	}
}

func TestWorkGrowsWithTheInput(t *testing.T) {
	for _, c := range costlyCalls() {
		t.Run(c.name, func(t *testing.T) {
			cost := func(n int) (looks, bytes int) {
				ctx := &watchedContext{Context: t.Context()}
				args := c.args(n)
				bytes = allocated(func() {
					res := c.tool.Call(ctx, args)
					require.Equal(t, c.want, res.Status, res.Text)
				})
				return int(ctx.looks.Load()), bytes
			}
			fewLooks, fewBytes := cost(5_000)
			looks, bytes := cost(50_000)
			// Buffers grow in steps, so 10 is not exact. Quadratic work would give 100.
			assert.LessOrEqual(t, looks, 20*fewLooks)
			assert.LessOrEqual(t, bytes, 20*fewBytes)
		})
	}
}

func TestCheckingNoticesCancellation(t *testing.T) {
	for _, c := range costlyCalls() {
		t.Run(c.name, func(t *testing.T) {
			ctx := &watchedContext{Context: t.Context(), endsAfter: 3}
			res := c.tool.Call(ctx, c.args(50_000))
			assert.Equal(t, toolbelt.StatusSkipped, res.Status)
			assert.Contains(t, res.Text, "did not run: the call was cancelled")
			assert.Less(t, ctx.looks.Load(), int64(12), "it went on after it had seen the end")
		})
	}
}

type slowInput struct {
	Seconds int `json:"seconds"`
}

func (in slowInput) Validate() error {
	time.Sleep(time.Duration(in.Seconds) * time.Second)
	return nil
}

func TestCheckingAndRunningShareOneDeadline(t *testing.T) {
	for _, c := range []struct {
		name    string
		seconds int
		want    toolbelt.Status
	}{
		{"checking takes a part of it", 7, toolbelt.StatusInterrupted},
		{"checking takes all of it", 30, toolbelt.StatusSkipped},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				defer time.Sleep(time.Minute) // for the abandoned check to end
				wait := func(ctx context.Context, _ slowInput) (string, error) {
					<-ctx.Done()
					return "", ctx.Err()
				}
				start := time.Now()
				res := toolbelt.Func("wait", "Wait.", wait, toolbelt.Timeout(10*time.Second)).Call(t.Context(), fmt.Sprintf(`{"seconds":%d}`, c.seconds))
				assert.Equal(t, c.want, res.Status)
				assert.Equal(t, 10*time.Second, time.Since(start))
			})
		})
	}
}

func TestSmallTextCannotTakeMuchMemory(t *testing.T) {
	type fat struct {
		Padding [100]int64 `json:"-"`
	}
	type fatDefault struct {
		Weights []int64 `json:"weights" default:"[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32]"`
	}
	for _, c := range []struct {
		name string
		tool *toolbelt.Callable
		args string
	}{
		{"large structs", arg[[]fat](""), listOf("{}")(500_000)},
		{"pointers to them", arg[[]*fat](""), listOf("{}")(500_000)},
		{"a map of them", arg[map[string]fat](""), `{"v":{` + numbered(250_000, `"#":{}`) + `}}`},
		{"large defaults", arg[[]fatDefault](""), listOf("{}")(700_000)},
		{"large exponents", arg[[]*big.Rat](""), listOf(`"7e-888888"`)(2_000)},
		{"large exponents in binary", arg[[]*big.Rat](""), listOf(`"0x1p9999999"`)(2_000)},
	} {
		t.Run(c.name, func(t *testing.T) {
			bytes := allocated(func() { refused(t, c.tool.With(toolbelt.Timeout(0)), c.args) }) // a slow machine must not run out of time first
			assert.Less(t, bytes, 512<<20)
		})
	}
}

func TestManyProblemsTakeLittleMemory(t *testing.T) {
	booleans := echoRaw(`{"required":["w"],"properties":{"v":{"anyOf":[{"type":"null"},{"type":"array","items":{"type":"boolean"}}]}}}`)
	refused(t, booleans, listOf("1")(101), "w: required", "v[18]", "boolean")
	flood := listOf("1")(500_000)
	assert.Less(t, allocated(func() { refused(t, booleans, flood, "v[18]", "boolean") }), 512<<20)
}

func TestShowingDefaultsTakesLittleMemory(t *testing.T) {
	type row struct {
		Greeting string `json:"greeting" default:"Dear customer, thank you very much for your order, which will be with you soon."`
	}
	tool := arg[[]row]("", toolbelt.Destructive(), approveAll())
	args := listOf("{}")(100_000)
	assert.Less(t, allocated(func() { accepted[[]row](t, tool, args) }), 128<<20)
}

func TestRepairHoldsOnlySoManyValues(t *testing.T) {
	const values = 1 << 20
	ones := strings.Repeat("1,", values)
	assert.Len(t, accepted[[]int8](t, arg[[]int8](""), `{"v":[`+ones+`1]}`), values+1, "a valid call needs no repair")
	refused(t, arg[[]int8](""), `{"v":[`+ones+`]}`, "too many values to be mended")
	refused(t, arg[int](""), strings.Repeat(`{"v":1}`, values/2+1), "too many values to be mended")

	type batch struct {
		IDs []int8 `json:"ids"`
	}
	wrapped := `{"args":"{\"ids\":[` + ones[:values/2] + `1]}"}`
	refused(t, arg[[]batch](""), listOf(wrapped)(5), "v[4].args")
}
