package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"reflect"
	"slices"
	"strconv"
	"strings"

	invopop "github.com/invopop/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
	"github.com/toolbelt/toolbelt/provider"
)

var noDeadline = toolbelt.Timeout(0)

// calling returns a timed call, once it has seen it end with the status.
func calling(reg *toolbelt.Registry, args string, status toolbelt.Status) func() {
	call := toolbelt.Call{ID: "call_1", Name: "work", Args: args}
	if res := reg.Call(ctx, call); res.Status != status {
		log.Fatalf("got %s, not %s: %.300s", res.Status, status, res.Text)
	}
	return func() { reg.Call(ctx, call) }
}

func returning(value any) func() {
	return calling(registry(toolbelt.Func("work", "Do the work.", func(context.Context, struct{}) (any, error) { return value, nil }, noDeadline)), "{}", toolbelt.StatusOK)
}

func dynamicTool(name, schema string) *toolbelt.Callable {
	return toolbelt.Dynamic(name, "Do the work of "+name+".", json.RawMessage(schema), func(ctx context.Context, args json.RawMessage) (any, error) {
		return workload.Handle(ctx, args)
	}, noDeadline)
}

func prose(size int) string {
	const line = "2027-01-02T10:00:00Z INFO façade worker=7 msg=\"request served\" took=12ms\n"
	return strings.Repeat(line, size/len(line)+1)
}

func rows(size int) []workload.Item {
	var batch workload.Large
	check(json.Unmarshal([]byte(workload.Batch(max(1, min(size/130, 1000)))), &batch))
	for len(batch.Items) < size/130 {
		batch.Items = append(batch.Items, batch.Items[:1000]...)
	}
	return batch.Items
}

func manyTools(n int) (tools []*toolbelt.Callable) {
	w := workload.English
	for i := range n {
		name := fmt.Sprintf("%s_%s_%d", w[i%len(w)], w[i/len(w)%len(w)], i)
		tools = append(tools, toolbelt.Func(name, "Work on "+strings.ReplaceAll(name, "_", " ")+".", workload.Handle[workload.Medium]))
	}
	return tools
}

// A comparison is one of our interfaces beside a baseline that does the same job.
type comparison struct {
	name, baseline string
	ops            func() (ours, theirs func())
}

func printInterfaces() {
	table("Each interface beside a baseline (µs / allocations; above 1x we are faster)", "", "toolbelt", "baseline", "", "ratio")
	for _, c := range slices.Concat(comparisons(), longResults(), turns()) {
		if wanted(c.name) {
			costs := measure(c.ops())
			row(c.name, costs[0].String(), c.baseline, costs[1].String(), ratio(costs[1].nanos, costs[0].nanos))
		}
	}
}

func comparisons() []comparison {
	loads := workload.Seeded(7, workload.English)
	small, large := loads[0], loads[2]
	smallTool, largeTool := registry(handler[workload.Small](noDeadline)), registry(handler[workload.Large](noDeadline))
	list := []comparison{
		{"define a typed tool, first time", "invopop + santhosh-tekuri compile", func() (func(), func()) {
			uncached := toolbelt.ShowValidateErrors() // a type with any option is compiled afresh
			return func() { check(handler[workload.Medium](uncached).Err()) }, func() {
				compileSchema(string(must(json.Marshal(new(invopop.Reflector).ReflectFromType(reflect.TypeFor[workload.Medium]())))))
			}
		}},
		{"define a typed tool, type seen before", "go-sdk `AddTool` with its schema cache", func() (func(), func()) {
			s := mcp.NewServer(&mcp.Implementation{Name: "bench", Version: "1"}, &mcp.ServerOptions{SchemaCache: mcp.NewSchemaCache()})
			return func() { check(handler[workload.Medium]().Err()) }, func() {
				mcp.AddTool(s, &mcp.Tool{Name: "work"}, func(context.Context, *mcp.CallToolRequest, workload.Medium) (_ *mcp.CallToolResult, _ workload.Reply, _ error) {
					return
				})
			}
		}},
		{"repaired small call, `\"5\"` for 5", "our valid call", func() (func(), func()) {
			return calling(smallTool, `{"query":"vendor contract update","limit":"5","kind":"company"}`, toolbelt.StatusOK), calling(smallTool, small.Args, toolbelt.StatusOK)
		}},
		{"repaired small call, fenced Python", "our valid call", func() (func(), func()) {
			return calling(smallTool, "```json\n{'query': 'vendor contract update', 'limit': 5, 'kind': 'company'}\n```", toolbelt.StatusOK), calling(smallTool, small.Args, toolbelt.StatusOK)
		}},
		{"repaired large call", "santhosh-tekuri + encoding/json, valid", func() (func(), func()) {
			return calling(largeTool, strings.ReplaceAll(large.Args, `"open"`, `"OPEN"`), toolbelt.StatusOK), plainTypes[2](large.Schema)[schemaValidator].op(large.Args)
		}},
		{"refused small call", "santhosh-tekuri's error text", func() (func(), func()) {
			const args = `{"limit":500,"knd":"company"}`
			return calling(smallTool, args, toolbelt.StatusInvalid), checking(small.Schema, args)
		}},
		{"refused large call", "santhosh-tekuri's error text", func() (func(), func()) {
			args := strings.ReplaceAll(large.Args, `"open"`, `"opened"`)
			return calling(largeTool, args, toolbelt.StatusInvalid), checking(large.Schema, args)
		}},
	}
	list = append(list, comparison{"`CallAll`, 8 read-only small calls", "8 calls through sonic + validator, a goroutine each", func() (func(), func()) {
		one := plainTypes[0](small.Schema)[sonicValidator].op(small.Args)
		return callingAll(8, small.Args), func() { inParallel(8, one) }
	}})
	for _, size := range []struct {
		name  string
		bytes int
	}{{"100 B", 100}, {"10 KB", 1e4}, {"1 MB", 1e6}, {"100 MB", 1e8}} {
		list = append(list, comparison{"text result, " + size.name, "encoding/json: arguments in, string out", func() (func(), func()) {
			text := prose(size.bytes)
			return returning(text), func() { viaJSON(text) }
		}}, comparison{"JSON result, " + size.name, "encoding/json: arguments in, value out", func() (func(), func()) {
			value := rows(size.bytes)
			return returning(value), func() { viaJSON(value) }
		}})
	}
	return append(list, comparison{"first render, 1,000 tools", "encoding/json, decode and encode the schemas", func() (func(), func()) {
		specs := registry(manyTools(1000)...).Specs()
		return func() { must(provider.Anthropic.Render(specs)) }, func() { recode(specs) }
	}}, comparison{"render again, 1,000 tools", "the first render", func() (func(), func()) {
		reg := registry(manyTools(1000)...)
		specs := reg.Specs()
		return func() { must(reg.Render(provider.Anthropic)) }, func() { must(provider.Anthropic.Render(specs)) }
	}}, comparison{"reading a stream, 1,000 chunks", "bufio and encoding/json on each event", func() (func(), func()) {
		body := stream(1000)
		return streaming(1000), func() { joinEvents(body) }
	}}, comparison{"search, 10,000 tools", "substring scan of their text", func() (func(), func()) {
		return searching(10_000)
	}})
}

func viaJSON(value any) string {
	check(json.Unmarshal([]byte("{}"), &struct{}{}))
	return string(must(json.Marshal(value)))
}

func checking(schema, args string) func() {
	compiled := compileSchema(schema)
	return func() {
		if err := compiled.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(args)))); err != nil {
			_ = err.Error()
		} else {
			reply(args)
		}
	}
}

func callingAll(n int, args string) func() {
	reg := registry(handler[workload.Small](noDeadline, toolbelt.ReadOnly()))
	var calls []toolbelt.Call
	for i := range n {
		calls = append(calls, toolbelt.Call{ID: strconv.Itoa(i), Name: "work", Args: args})
	}
	return func() { check(reg.CallAll(ctx, calls)[n-1].Err) }
}

func inParallel(n int, op func()) {
	done := make(chan struct{}, n)
	for range n {
		go func() {
			op()
			done <- struct{}{}
		}()
	}
	for range n {
		<-done
	}
}

// joinEvents is the least that reads one call from a Chat stream.
func joinEvents(body string) string {
	var args strings.Builder
	for lines := bufio.NewScanner(strings.NewReader(body)); lines.Scan(); {
		var event struct {
			Choices []struct {
				Delta struct {
					Calls []struct {
						Function struct{ Name, Arguments string }
					} `json:"tool_calls"`
				}
			}
		}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && json.Unmarshal(data, &event) == nil {
			for _, call := range event.Choices[0].Delta.Calls {
				args.WriteString(call.Function.Arguments)
			}
		}
	}
	return args.String()
}

func recode(specs []toolbelt.Spec) {
	for _, s := range specs {
		var schema any
		check(json.Unmarshal(s.InputSchema, &schema))
		must(json.Marshal(schema))
	}
}

func searching(n int) (indexed, scan func()) {
	const query = "renew the vendor contract"
	reg := registry(manyTools(n)...)
	var texts []string
	for _, s := range reg.Specs() {
		texts = append(texts, strings.ToLower(s.Name+" "+s.Description+" "+string(s.InputSchema)))
	}
	return func() { _ = reg.Search(query, 5)[0] }, func() {
		matches := 0
		for _, text := range texts {
			for word := range strings.FieldsSeq(query) {
				if strings.Contains(text, word) {
					matches++
				}
			}
		}
		_ = texts[min(matches, 1)]
	}
}
