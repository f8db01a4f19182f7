//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/big"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

const (
	largestCall = 8 << 20 // the default of MaxArgBytes
	maxGrowth   = 12      // for ten times the input
	maxPeakMiB  = 512
)

// BenchmarkWorstCases gives each stage of a call the input that costs it most,
// at the largest size that a call may have and at a tenth of that:
//
//	go -C bench test -run '^$' -bench WorstCases -benchtime 3x
//
// It fails if memory passes its bounds. Time is only reported, since it depends
// on what else the machine is doing.
func BenchmarkWorstCases(b *testing.B) {
	for i, c := range worstCases() {
		b.Run(c.name, func(b *testing.B) {
			c := worstCases()[i] // a new tool, whose cache is gone by the next case
			require.NoError(b, c.tool.Err())
			small, large := c.call(b, largestCall/10), c.call(b, largestCall)
			peak := peakMiB(large)

			// With the collector on, ten small calls reuse one tenth of the memory, and the
			// large call waits for the system to hand it fresh pages. That is the machine's
			// cost and not the call's, so both get the same: warm memory, used once.
			defer debug.SetGCPercent(debug.SetGCPercent(-1))
			large()

			var smallCost, largeCost cost
			for b.Loop() {
				smallCost = faster(smallCost, processorCost(small, 10))
				largeCost = faster(largeCost, processorCost(large, 1))
			}
			memoryGrowth := largeCost.bytes / smallCost.bytes
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(largeCost.nanos/1e6, "cpu-ms")
			b.ReportMetric(largeCost.nanos/smallCost.nanos, "x-time")
			b.ReportMetric(memoryGrowth, "x-memory")
			b.ReportMetric(peak, "peak-MiB")
			if memoryGrowth > maxGrowth || peak > maxPeakMiB {
				b.Errorf("ten times the input allocates %.1f times as much, and peaks at %.0f MiB", memoryGrowth, peak)
			}
		})
	}
}

// processorCost is repeat with the processor's time in place of the clock's, which leaves out waiting for other programs.
func processorCost(op func(), n int) cost {
	var used time.Duration
	c := repeat(func() {
		start := processorTime()
		for range n {
			op()
		}
		used = processorTime() - start
	}, 1)
	return cost{nanos: float64(used) / float64(n), bytes: c.bytes / float64(n)}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func faster(best, next cost) cost {
	if best.nanos == 0 || next.nanos < best.nanos {
		return next
	}
	return best
}

// peakMiB returns the most memory that the process holds while op runs: the
// input, stacks, and garbage that has not been collected yet.
func peakMiB(op func()) float64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() {
		defer close(done)
		op()
	}()
	var peak uint64
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(time.Millisecond):
		}
		metrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
	}
	return float64(peak) / (1 << 20)
}

// A worstCase is a tool and a way to write arguments for it.
type worstCase struct {
	name string
	tool *toolbelt.Callable
	args filler
	want toolbelt.Status

	// mayOverflow is set if the largest call may be refused for holding too much.
	mayOverflow bool
}

func (c worstCase) call(b *testing.B, size int) func() {
	args := c.args(size)
	calls := 0
	return func() {
		calls++
		ctx := toolbelt.WithCaller(context.Background(), fmt.Sprint(size, "-", calls)) // so that the cache misses
		res := c.tool.Call(ctx, args)
		overflowed := c.mayOverflow && res.Status == toolbelt.StatusInvalid && size == largestCall
		if res.Status != c.want && !overflowed {
			b.Errorf("%d bytes: %s: %.300s", size, res.Status, res.Text)
		}
	}
}

// A filler writes arguments of nearly size bytes.
type filler func(size int) string

// filled repeats item between head and tail. In item, "#" counts up in seven digits.
func filled(head, item, tail string) filler {
	return func(size int) string {
		var text strings.Builder
		text.WriteString(head)
		for i := 1_000_000; ; i++ {
			next := item
			if strings.Contains(item, "#") {
				next = strings.ReplaceAll(item, "#", strconv.Itoa(i))
			}
			if text.Len()+len(next)+len(tail) > size {
				return text.String() + tail
			}
			text.WriteString(next)
		}
	}
}

// listOf fills the list v with item.
func listOf(item string) filler {
	return filled(`{"v":[`, item+",", strings.ReplaceAll(item, "#", "7")+"]}")
}

type (
	holder[T any] struct {
		V T `json:"v"`
	}
	withDefaults struct {
		Count int    `default:"1"`
		Mode  string `default:"fast"`
		Dry   bool   `default:"true"`
	}
	credential struct {
		User     string `json:"u,omitempty"`
		Password string `json:"p" toolbelt:"secret"`
	}
	secretAndText struct {
		Keys []string `json:"keys" toolbelt:"secret"`
		Text string   `json:"text"`
	}
	uniqueTree struct {
		Kids   []uniqueTree `json:"k,omitempty" jsonschema:"uniqueItems=true"`
		Leaves []int        `json:"v,omitempty"`
	}
	draftPost struct {
		Text  string `json:"text"`
		Draft bool   `json:"draft,omitempty"`
	}
)

// taking returns a tool that ignores its input.
func taking[In any](opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func("work", "Work.", func(context.Context, In) (string, error) { return "ok", nil }, opts...)
}

// echoing returns a tool whose result is its input.
func echoing[In any](opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func("work", "Work.", func(_ context.Context, in In) (In, error) { return in, nil }, opts...)
}

// takingSchema returns a Dynamic tool whose argument v has this schema.
func takingSchema(schema string, opts ...toolbelt.Option) *toolbelt.Callable {
	run := func(context.Context, json.RawMessage) (any, error) { return "ok", nil }
	return toolbelt.Dynamic("work", "Work.", json.RawMessage(`{"properties":{"v":`+schema+`}}`), run, opts...)
}

func worstCases() []worstCase {
	const ok, invalid = toolbelt.StatusOK, toolbelt.StatusInvalid
	approve := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Approve(), nil }
	approved := []toolbelt.Option{toolbelt.Destructive(), toolbelt.Approver(approve)}
	cached := []toolbelt.Option{toolbelt.ReadOnly(), toolbelt.Cache(time.Minute, toolbelt.PerCaller)}
	failing := toolbelt.Func("work", "Work.", func(_ context.Context, in secretAndText) (string, error) {
		return "", errors.New(in.Text)
	}, toolbelt.Logger(slog.New(slog.NewTextHandler(io.Discard, nil))))

	const twoShapes = `{"type":"array","items":{"anyOf":[{"type":"integer"},{"type":"array","items":{"type":"integer"}}]}}`
	const twoLists = `{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"array","items":{"type":"boolean"}}]}`
	const openRows = `{"type":"array","items":{"properties":{"ids":{"type":"array","items":{"type":"integer"}}}}}`
	manyKeys := `{"keys":["` + strings.Repeat("a", 63) + `b"` + manyWords(40) + `],"text":"`

	return []worstCase{
		{"check/integers", taking[holder[[]int]](), listOf("1"), ok, false},
		{"check/tiny objects in any", taking[holder[any]](), listOf(`{"":0}`), ok, true},
		{"check/empty rows with defaults", taking[holder[[]withDefaults]](), listOf("{}"), ok, true},
		{"check/keys of a map", taking[holder[map[string]int]](), filled(`{"v":{`, `"#":1,`, `"":1}}`), ok, false},
		{"check/huge exponents", taking[holder[[]*big.Rat]](), listOf(`"1e400"`), ok, true},
		{"check/unique items", takingSchema(`{"uniqueItems":true}`), listOf("#"), ok, false},
		{"check/unique items 60 deep", taking[uniqueTree](), filled(strings.Repeat(`{"k":[`, 60)+`{"v":[`, "1,", "1]}"+strings.Repeat("]}", 60)), ok, false},
		{"check/template tags", taking[draftPost](), filled(`{"text":"<parameter=a>`, "</parameter><parameter=draft>", `"}`), ok, false},

		{"repair/numbers in strings", taking[holder[[]int]](), listOf(`"123456"`), ok, false},
		{"repair/past its limit", taking[holder[[]int]](), filled(`{"v":[`, "1,", "]}"), ok, true},
		{"repair/one key repeated", taking[holder[[]int]](), filled(`{`, `"v":[1234567890],`, "}"), ok, false},
		{"repair/one object repeated", taking[holder[int]](), filled("", `{"v":1}`, ""), ok, true},
		{"repair/lists in strings", taking[holder[[][]int]](), listOf(`"[123456789012,123456789012,123456789012]"`), ok, false},
		{"repair/wrappers in strings", takingSchema(openRows), listOf(`{"args":"{ids:[` + strings.Repeat("1,", 999) + `]}"}`), ok, true},
		{"repair/a union in each item", takingSchema(twoShapes), listOf(`"123456"`), ok, false},
		{"repair/a union of long lists", takingSchema(twoLists), listOf(`"1234567890"`), ok, false},
		{"repair/backslashes", taking[holder[string]](), filled(`{"v":"`, `\d`, `"}`), ok, false},
		{"repair/end tokens", taking[holder[int]](), filled(`{"v":1}`, "</s>", ""), ok, false},

		{"refuse/every item", taking[holder[[]bool]](), listOf("12345678"), invalid, false},
		{"refuse/unknown keys", taking[holder[int]](), filled(`{`, `"#":1,`, `"v":1}`), invalid, false},
		{"refuse/a long comment", taking[holder[int]](), filled(`{/*`, " note", `*/"v":1}`), invalid, false},

		{"secrets/many", taking[holder[[]credential]](), listOf(`{"p":"#"}`), ok, false},
		{"secrets/many and short", taking[secretAndText](), filled(`{"text":"","keys":[`, `"a b",`, `"a"]}`), ok, false},
		{"secrets/many and escaped", taking[secretAndText](), filled(`{"text":"","keys":[`, `"%41 #",`, `"a"]}`), ok, false},
		{"secrets/many and repaired", taking[holder[[]credential]](), listOf(`{p:'pw %41 #'}`), ok, true},
		{"secrets/many and echoed", echoing[holder[[]credential]](), listOf(`{"u":"u#","p":"p#"}`), ok, false},
		{"secrets/one long and escaped", echoing[credential](), filled(`{"u":"ann","p":"`, "%252541 ", `"}`), ok, false},
		{"secrets/in a logged error", failing, filled(manyKeys, "%2541aaa", `"}`), toolbelt.StatusInternal, false},

		{"approval/empty rows with defaults", taking[holder[[]withDefaults]](approved...), listOf("{}"), ok, true},
		{"approval/many secrets", taking[holder[[]credential]](approved...), listOf(`{"u":"u#","p":"p#"}`), ok, false},
		{"approval/near misses of a secret", taking[secretAndText](approved...), filled(manyKeys, "a", `"}`), ok, false},
		{"approval/escapes beside a secret", taking[secretAndText](approved...), filled(manyKeys, "%252541", `"}`), ok, false},
		{"approval/invisible characters", taking[holder[string]](approved...), filled(`{"v":"`, "\u200b", `"}`), ok, false},
		{"approval/keys out of order 100 deep", taking[holder[any]](approved...), filled(`{"v":`+strings.Repeat(`{"b":`, 100)+"[", "1234567,", "1]"+strings.Repeat(`,"a":1}`, 100)+"}"), ok, false},
		{"approval/long numbers", takingSchema(`{}`, approved...), listOf("1e30"), ok, false},

		{"cache/empty rows with defaults", echoing[holder[[]withDefaults]](cached...), listOf("{}"), ok, true},
		{"cache/keys of a map", echoing[holder[map[string]int]](cached...), filled(`{"v":{`, `"#":1,`, `"":1}}`), ok, false},
		{"cache/tiny lists in any", echoing[holder[any]](cached...), listOf("[1]"), ok, true},

		{"result/a map", echoing[holder[map[string]int]](), filled(`{"v":{`, `"#":1,`, `"":1}}`), ok, false},
		{"result/raw JSON", echoing[holder[json.RawMessage]](), listOf("[[1]]"), ok, false},
		{"result/control characters", echoing[holder[[]string]](), listOf(`"\u001b[1m\u202e"`), ok, false},
	}
}

// manyWords returns n more items for a list of strings.
func manyWords(n int) string {
	var words strings.Builder
	for i := range n {
		fmt.Fprintf(&words, `,"word-%d"`, i)
	}
	return words.String()
}
