package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// builders make the stacks for each workload, in the order of workload.All.
type builders [4]func(schema string) []stack

var plainTypes = builders{stacks[workload.Small], stacks[workload.Medium], stacks[workload.Large], stacks[workload.Text]}

// op returns the timed operation, once it has seen the stack give the handler's reply.
func (s stack) op(args string) func() {
	call := s.prepare(args)
	if text, err := call(); err != nil || !strings.Contains(text, `"req_8f14e45f"`) {
		log.Fatalf("%s answered %q, %v", s.name, text, err)
	}
	return func() { _, _ = call() }
}

// measureStacks times each stack on all the calls, one after another.
func measureStacks(list []stack, calls ...string) []cost {
	var ops []func()
	for _, s := range list {
		var each []func()
		for _, args := range calls {
			each = append(each, s.op(args))
		}
		ops = append(ops, inOrder(each))
	}
	return measure(ops...)
}

func inOrder(ops []func()) func() {
	if len(ops) == 1 {
		return ops[0]
	}
	return func() {
		for _, op := range ops {
			op()
		}
	}
}

func againstMCP(c []cost) string   { return ratio(min(c[mcpGo].nanos, c[goSDK].nanos), c[ours].nanos) }
func againstSonic(c []cost) string { return ratio(c[sonicValidator].nanos, c[oursNoDeadline].nanos) }
func againstEino(c []cost) string  { return ratio(c[eino].nanos, c[oursNoDeadline].nanos) }

func printCalls() {
	columns := []string{"", "validates"}
	var list []stack
	var costs [][]cost
	for i, w := range workload.All() {
		if wanted(w.Name) {
			list = plainTypes[i](w.Schema)
			columns, costs = append(columns, fmt.Sprintf("%s, %d B", w.Name, len(w.Args))), append(costs, measureStacks(list, w.Args))
		}
	}
	table("One call, arguments in and text out (µs / allocations)", columns...)
	line := func(name, validates string, cell func([]cost) string) {
		cells := []string{name, validates}
		for _, c := range costs {
			cells = append(cells, cell(c))
		}
		row(cells...)
	}
	for i, s := range list {
		validates := "no"
		if s.validates {
			validates = "yes"
		}
		line(s.name, validates, func(c []cost) string { return c[i].String() })
	}
	line("**default settings against the faster MCP library**", "", againstMCP)
	line("**`Timeout(0)` against sonic + validator**", "", againstSonic)
	line("`Timeout(0)` against eino", "", againstEino)
}

func printShapes() {
	table("Other shapes: default settings against the faster MCP library; `Timeout(0)` against sonic + validator",
		"", "small", "medium", "large", "text")
	same := func(args string) string { return args }
	for i, shape := range []struct {
		name    string
		words   []string
		respell func(string) string
		types   builders
	}{
		{"other values", workload.English, same, plainTypes},
		{"spaced JSON", workload.English, spaced, plainTypes},
		{"keys in any order", workload.English, shuffled, plainTypes},
		{"non-ASCII text", workload.NonASCII, same, plainTypes},
		{"non-ASCII text, `\\u` escaped", workload.NonASCII, escaped, plainTypes},
		{"pointers", workload.English, same, builders{stacks[smallPointers], stacks[mediumPointers], stacks[largePointers], stacks[textPointers]}},
	} {
		if !wanted(shape.name) {
			continue
		}
		cells := []string{shape.name}
		for j, w := range workload.All() {
			var calls []string
			for seed := range callsInTurn {
				calls = append(calls, shape.respell(workload.Seeded(uint64(100*(i+1)+seed), shape.words)[j].Args))
			}
			c := measureStacks(shape.types[j](w.Schema)[:goSDK+1], calls...)
			cells = append(cells, againstMCP(c)+"; "+againstSonic(c))
		}
		row(cells...)
	}
	if wanted("real source files") {
		c := measureStacks(plainTypes[3](workload.All()[3].Schema)[:goSDK+1], sourceFiles()...)
		row("real source files", "", "", "", againstMCP(c)+"; "+againstSonic(c))
	}
}

// callsInTurn is how many different calls a shape has. A processor learns the branches of one that is only repeated.
const callsInTurn = 16

// sourceFiles returns calls that each write one of the longer files of Go's package net/http.
func sourceFiles() (calls []string) {
	root := strings.TrimSpace(string(must(exec.CommandContext(ctx, "go", "env", "GOROOT").Output())))
	for _, path := range must(filepath.Glob(filepath.Join(root, "src", "net", "http", "*.go"))) {
		text := string(must(os.ReadFile(path)))
		if len(text) > 10_000 && len(text) < 100_000 {
			calls = append(calls, `{"path":"a.go","content":`+jsonx.Quote(text)+"}")
		}
	}
	return calls
}

func spaced(args string) string {
	var b bytes.Buffer
	check(json.Indent(&b, []byte(args), "", "  "))
	return b.String()
}

func shuffled(args string) string {
	v, random := must(jsonx.Parse(args, jsonx.MaxDepth)), rand.New(rand.NewPCG(3, 0))
	v.Walk(func(v *jsonx.Value) {
		if n := len(v.Items); v.Kind == jsonx.Object {
			for i := n - 1; i > 0; i-- { // Sattolo's shuffle, which moves every key
				j := random.IntN(i)
				v.Items[i], v.Items[j] = v.Items[j], v.Items[i]
			}
		}
	})
	return v.String()
}

func escaped(args string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(args)) {
		if unit < 0x80 {
			b.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

type smallPointers struct {
	Query *string `json:"query" validate:"required,min=1,max=200"`
	Limit *int    `json:"limit" validate:"omitempty,min=1,max=100"`
	Kind  *string `json:"kind" validate:"required,oneof=company contact any"`
}

type mediumPointers struct {
	Customer *workload.Customer `json:"customer" validate:"required"`
	Lines    []*struct {
		SKU      string   `json:"sku" validate:"required,max=32"`
		Quantity *int     `json:"quantity" validate:"omitempty,min=1,max=1000"`
		Price    *float64 `json:"price" validate:"omitempty,gte=0"`
		Unit     *string  `json:"unit" validate:"omitempty,oneof=each box kg"`
	} `json:"lines" validate:"min=1,max=50,dive"`
	Deliver  *time.Time        `json:"deliver_by"`
	Shipping *string           `json:"shipping" validate:"omitempty,oneof=standard express pickup"`
	Metadata map[string]string `json:"metadata"`
}

type largePointers struct {
	Items []*struct {
		ID     int64    `json:"id" validate:"min=1"`
		Title  *string  `json:"title" validate:"required,min=1,max=200"`
		Status *string  `json:"status" validate:"omitempty,oneof=open closed blocked"`
		Score  *float64 `json:"score" validate:"omitempty,gte=0,lte=100"`
		Tags   []string `json:"tags" validate:"max=10,dive,min=1,max=20"`
	} `json:"items" validate:"min=1,dive"`
}

type textPointers struct {
	Path    *string `json:"path" validate:"required,min=1,max=4096"`
	Content *string `json:"content"`
}
