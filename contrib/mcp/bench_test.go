package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// rivals returns two servers with the same tool: ours, and the SDK's typed one.
func rivals[In any](b *testing.B, w workload.Workload) (ours, theirs *sdk.Server) {
	reg := registry(b, toolbelt.Func("run", "Runs.", workload.Handle[In]))
	theirs = sdk.NewServer(&sdk.Implementation{Name: "toolbelt", Version: "0"}, nil)
	sdk.AddTool(theirs, &sdk.Tool{Name: "run", InputSchema: json.RawMessage(w.Schema)},
		func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, workload.Reply, error) {
			out, err := workload.Handle(ctx, in)
			return nil, out, err
		})
	return mcp.NewServer(reg, mcp.Info{}).SDK(), theirs
}

func compare(b *testing.B, measure func(*testing.B, *sdk.Server, string)) {
	build := []func(*testing.B, workload.Workload) (ours, theirs *sdk.Server){
		rivals[workload.Small], rivals[workload.Medium], rivals[workload.Large], rivals[workload.Text],
	}
	for i, w := range workload.All() {
		ours, theirs := build[i](b, w)
		b.Run(w.Name+"/toolbelt", func(b *testing.B) { measure(b, ours, w.Args) })
		b.Run(w.Name+"/go-sdk", func(b *testing.B) { measure(b, theirs, w.Args) })
	}
}

// roundTrips times the SDK's client, JSON-RPC over a pipe, and the server.
func roundTrips(b *testing.B, server *sdk.Server, args string) {
	session := dial(b, pipeTo(b, server), sessionless, nil)
	first := call(b, session, "run", args)
	require.False(b, first.IsError, textOf(first))
	require.NotNil(b, first.StructuredContent)
	b.ReportAllocs()
	for b.Loop() {
		call(b, session, "run", args)
	}
}

// handler returns a function that repeats a client's call on the server's method handler alone.
func handler(b *testing.B, server *sdk.Server, name, args string) (again func() *sdk.CallToolResult) {
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if again == nil && method == "tools/call" {
				again = func() *sdk.CallToolResult {
					res, err := next(b.Context(), method, req)
					if err != nil {
						b.Fatal(err)
					}
					return res.(*sdk.CallToolResult)
				}
			}
			return next(ctx, method, req)
		}
	})
	require.False(b, call(b, dial(b, pipeTo(b, server), sessionless, nil), name, args).IsError)
	return again
}

func handlerCalls(b *testing.B, server *sdk.Server, args string) {
	again := handler(b, server, "run", args)
	b.ReportAllocs()
	for b.Loop() {
		again()
	}
}

func BenchmarkServed(b *testing.B)  { compare(b, roundTrips) }
func BenchmarkHandler(b *testing.B) { compare(b, handlerCalls) }

// BenchmarkImported times a call to one server, made through a registry and by
// the SDK's bare client. The server only replies, so most of the time is the clients'.
func BenchmarkImported(b *testing.B) {
	type exchange struct {
		name, schema, args string
		reply              *sdk.CallToolResult
	}
	text := func(s string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: s}} }
	var exchanges []exchange
	for _, w := range workload.All() {
		const reply = `{"ok":true,"count":3}`
		exchanges = append(exchanges, exchange{w.Name, w.Schema, w.Args, &sdk.CallToolResult{Content: text(reply), StructuredContent: json.RawMessage(reply)}})
	}
	file := strings.Repeat("A line of a \"file\".\n", 1500)
	rows := `[` + strings.Repeat(`{"id":12345,"name":"Ada","tags":["a","b"]},`, 400) + `{}]`
	var indented bytes.Buffer
	require.NoError(b, json.Indent(&indented, []byte(`{"rows":`+rows+`,"more":false}`), "", " "))
	exchanges = append(exchanges,
		exchange{"file_result", `{"type":"object"}`, `{}`, &sdk.CallToolResult{Content: text(file), StructuredContent: map[string]string{"content": file}}},
		exchange{"rows_result", `{"type":"object"}`, `{}`, &sdk.CallToolResult{Content: text(indented.String()), StructuredContent: json.RawMessage(indented.Bytes())}},
	)

	for _, e := range exchanges {
		server := sdk.NewServer(&sdk.Implementation{Name: "far"}, nil)
		server.AddTool(&sdk.Tool{Name: "run", InputSchema: json.RawMessage(e.schema)}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: e.reply.Content, StructuredContent: e.reply.StructuredContent}, nil
		})
		web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
		b.Cleanup(web.Close)
		for _, way := range []string{"pipe", "http"} {
			transport := func(b *testing.B) sdk.Transport {
				if way == "http" {
					return &sdk.StreamableClientTransport{Endpoint: web.URL}
				}
				return pipeTo(b, server)
			}
			b.Run(way+"/"+e.name+"/toolbelt", func(b *testing.B) {
				reg, _ := imported(b, transport(b), mcp.ImportOptions{})
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, run(b, reg, "run", e.args).Err)
				}
			})
			b.Run(way+"/"+e.name+"/go-sdk", func(b *testing.B) {
				session := dial(b, transport(b), sessionless, nil)
				listTools(b, session)
				b.ReportAllocs()
				for b.Loop() {
					call(b, session, "run", e.args)
				}
			})
		}
	}
}

func BenchmarkOverhead(b *testing.B) {
	adaptertest.Overhead(b, func(b *testing.B, reg *toolbelt.Registry, name, args string) func() string {
		again := handler(b, mcp.NewServer(reg, mcp.Info{}).SDK(), name, args)
		return func() string { return textOf(again()) }
	})
}

// catalogs returns two servers with the same tools: ours, and the SDK's.
func catalogs(b *testing.B, tools int) (ours, theirs *sdk.Server) {
	reg := toolbelt.NewRegistry()
	theirs = sdk.NewServer(&sdk.Implementation{Name: "far"}, nil)
	for i := range tools {
		name := fmt.Sprint("tool_", i)
		tool := toolbelt.Func(name, "Runs.", workload.Handle[workload.Medium])
		require.NoError(b, reg.Add(tool))
		listing := &sdk.Tool{Name: name, Description: "Runs.", InputSchema: tool.Spec().InputSchema}
		sdk.AddTool(theirs, listing, func(context.Context, *sdk.CallToolRequest, workload.Medium) (*sdk.CallToolResult, workload.Reply, error) {
			return nil, workload.Reply{}, nil
		})
	}
	return mcp.NewServer(reg, mcp.Info{}).SDK(), theirs
}

// BenchmarkListing times a client that connects and lists the tools. "served" has
// our server in place of the SDK's, and "imported" has Import in place of its client.
func BenchmarkListing(b *testing.B) {
	for _, tools := range []int{10, 1000} {
		ours, theirs := catalogs(b, tools)
		list := func(server *sdk.Server) func(*testing.B) {
			return func(b *testing.B) {
				listTools(b, dial(b, pipeTo(b, server), sessionless, nil)) // the SDK compiled its schemas in AddTool, and we do it here
				for b.Loop() {
					session := dial(b, pipeTo(b, server), sessionless, nil)
					require.Len(b, listTools(b, session), tools)
					require.NoError(b, session.Close())
				}
			}
		}
		b.Run(fmt.Sprint(tools, "/go-sdk"), list(theirs))
		b.Run(fmt.Sprint(tools, "/served"), list(ours))
		b.Run(fmt.Sprint(tools, "/imported"), func(b *testing.B) {
			for b.Loop() {
				reg, remote := imported(b, pipeTo(b, theirs), mcp.ImportOptions{})
				require.Len(b, reg.Specs(), tools)
				require.NoError(b, remote.Close())
			}
		})
	}
}
