package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func TestServerKeepsTheContract(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		adaptertest.Run(t, adaptertest.Adapter{OnlyJSON: true, HidesProvider: true, Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
			session := l.connect(t, reg, nil)
			return func(ctx context.Context, name, args string) (string, bool) {
				res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
				if unknown, ok := errors.AsType[*jsonrpc.Error](err); ok && unknown.Code == jsonrpc.CodeInvalidParams {
					return unknown.Message, true
				}
				require.NoError(t, err)
				assert.NotContains(t, jsonOf(t, res), "hunter2", "structured content must keep secrets too")
				return textOf(res), res.IsError
			}
		}})
	})
}

func TestListing(t *testing.T) {
	session := inMemory.connect(t, registry(t,
		returning("write", ""),
		returning("read", "", toolbelt.ReadOnly()),
		returning("put", "", toolbelt.Idempotent()),
		returning("Drop table", "", toolbelt.Destructive()),
	), nil)
	var got []string
	for _, tool := range listTools(t, session) {
		got = append(got, tool.Name+"|"+tool.Title+"|"+jsonOf(t, tool.Annotations))
	}
	assert.Equal(t, []string{
		`write||{"idempotentHint":false,"readOnlyHint":false}`,
		`read||{"destructiveHint":false,"idempotentHint":true,"readOnlyHint":true}`,
		`put||{"idempotentHint":true,"readOnlyHint":false}`,
		`Drop_table|Drop table|{"destructiveHint":true,"idempotentHint":false,"readOnlyHint":false}`,
	}, got)
	assert.Contains(t, textOf(call(t, session, "Drop_table", `{}`)), "needs approval")

	_, err := session.ListTools(t.Context(), &sdk.ListToolsParams{Cursor: "2"})
	assert.ErrorContains(t, err, "cursor")
	for _, name := range []string{"reed", "toolbelt"} {
		_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: name})
		assert.ErrorContains(t, err, `Unknown tool "`+name)
	}
}

func TestDynamicSchemasSuitOlderClients(t *testing.T) {
	tool := toolbelt.Dynamic("any", "Takes anything.", json.RawMessage(`{"properties":{"a":true}}`),
		func(context.Context, json.RawMessage) (any, error) { return nil, nil })
	listed := listTools(t, inMemory.connect(t, registry(t, tool), nil))
	assert.JSONEq(t, `{"type":"object","properties":{"a":{}}}`, jsonOf(t, listed[0].InputSchema))
}

func TestSchemasAreServedAsTheyAre(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		listed := listTools(t, l.connect(t, registry(t, schemaTools()...), nil))
		assert.JSONEq(t, richSchema, jsonOf(t, listed[0].InputSchema))
		assert.JSONEq(t, regionSchema, jsonOf(t, listed[1].InputSchema))
		assert.Equal(t, "Echoes its arguments.", listed[0].Description)
	})
}

func TestTheSDKsOptionsApply(t *testing.T) {
	server := mcp.NewServer(registry(t, returning("a", "")), mcp.Info{Options: &sdk.ServerOptions{
		Instructions: "Be brief.",
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.TTLMs = 5000 },
		CompletionHandler: func(context.Context, *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
			return &sdk.CompleteResult{}, nil
		},
	}})
	t.Cleanup(server.Close)
	session := dial(t, pipeTo(t, server.SDK()), sessionless, nil)
	assert.Equal(t, "Be brief.", session.InitializeResult().Instructions)
	assert.NotNil(t, session.InitializeResult().Capabilities.Completions)
	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, sdk.Cacheable{TTLMs: 5000, CacheScope: "private"}, list.Cacheable)
}

type reading struct {
	Value float64   `json:"value"`
	Token string    `json:"token" toolbelt:"secret"`
	Note  string    `json:"note,omitempty"`
	Parts []reading `json:"parts,omitempty"`
}

// answeringWith is a tool whose text may differ from what its output schema says.
func answeringWith(name, text string) *toolbelt.Callable {
	const schema = `{"type":"object","properties":{"value":{"type":"number"},"note":{"type":"string"}}}`
	answer := func(context.Context, json.RawMessage) (any, error) { return text, nil }
	return toolbelt.Dynamic(name, "A test tool.", json.RawMessage(`{}`), answer, toolbelt.OutputSchema(json.RawMessage(schema)))
}

// A stored has a field whose zero is not among the values that it lists.
type stored struct {
	Class    string   `json:"enum" validate:"oneof=standard cold"`
	Versions []stored `json:"versions,omitempty"`
}

func TestAResultsEnumsAreServedAsExamples(t *testing.T) {
	listed := listTools(t, inMemory.connect(t, registry(t, returning("stat", stored{})), nil))[0]
	assert.Contains(t, jsonOf(t, listed.OutputSchema), `"enum":{"examples":["standard","cold"],"type":"string"}`)
}

func TestStructuredContentMeetsTheDeclaredSchema(t *testing.T) {
	small := toolbelt.MaxResultBytes(200)
	replace := toolbelt.Use(func(toolbelt.Handler) toolbelt.Handler {
		return func(context.Context, *toolbelt.Request) toolbelt.Result { return toolbelt.Result{Value: []int{1}} }
	})
	cases := []struct {
		tool *toolbelt.Callable
		want string // the start of the structured content
	}{
		{returning("object", reading{Value: 1, Token: "hunter2", Parts: []reading{{Value: 2}}}), `{"parts":[{"value":2}],"value":1}`},
		{returning("list", []reading{{Value: 1, Parts: []reading{{}}}}), `{"result":[{"parts":[{"value":0}],"value":1}]}`},
		{returning("unlisted", stored{Versions: []stored{{Class: "new"}}}), `{"enum":"","versions":[{"enum":"new"}]}`},
		{returning("unlisted_in_list", []*stored{{}}), `{"result":[{"enum":""}]}`},
		{returning("nil_list", []int(nil)), `{"result":[]}`},
		{returning("nil_map", map[string]int(nil)), `{}`},
		{returning("number", 7), `{"result":7}`},
		{returning("redacted", reading{Note: "key-12345678"}, toolbelt.Redact("key-12345678")), `{"note":"[`},
		{returning("empty", (*reading)(nil)), `{"unstructured":"empty succeeded`},
		{returning("nan", reading{Value: math.NaN()}), `{"unstructured":{"value":"NaN"}}`},
		{returning("cut_list", make([]int, 1000), small), `{"unstructured":[0,0,`},
		{returning("cut_string", reading{Note: strings.Repeat("x", 1000)}, small), `{"unstructured":{"note":"xx`},
		{answeringWith("null_field", `{"value":1,"note":null}`), `{"unstructured":{`},
		{answeringWith("quoted_number", `{"value":"1"}`), `{"unstructured":{`},
		{answeringWith("not_json", `{value: 1}`), `{"unstructured":"{value`},
		{returning("replaced", reading{}, replace), `{"unstructured":[1]}`},
	}
	for _, c := range cases {
		t.Run(c.tool.Spec().Name, func(t *testing.T) {
			session := inMemory.connect(t, registry(t, c.tool), nil)
			res := call(t, session, c.tool.Spec().Name, `{}`) // a client need not list first
			require.False(t, res.IsError)
			got := jsonOf(t, res.StructuredContent)
			assert.True(t, strings.HasPrefix(got, c.want), got)
			assert.Less(t, len(got), 220)

			var schema jsonschema.Schema
			require.NoError(t, json.Unmarshal([]byte(jsonOf(t, listTools(t, session)[0].OutputSchema)), &schema))
			assert.Equal(t, "object", schema.Type)
			resolved, err := schema.Resolve(nil)
			require.NoError(t, err)
			var value any
			require.NoError(t, json.Unmarshal([]byte(got), &value))
			assert.NoError(t, resolved.Validate(value))
		})
	}
}

func TestTextAndErrorsHaveNoStructuredContent(t *testing.T) {
	session := inMemory.connect(t, registry(t, returning("text", `{"a": 1}`), returning("typed", reading{})), nil)
	assert.Nil(t, listTools(t, session)[0].OutputSchema)
	res := call(t, session, "text", `{}`)
	assert.Equal(t, `{"a": 1}`, textOf(res))
	assert.Nil(t, res.StructuredContent)
	assert.Nil(t, call(t, session, "typed", `{"x":1}`).StructuredContent)
}

var attachments = []toolbelt.Media{
	{MIMEType: "image/png", Data: []byte{1}},
	{MIMEType: "audio/wav", Data: []byte{2}},
	{MIMEType: "application/pdf", Name: "a b?.pdf", Data: []byte{3}},
}

func TestMedia(t *testing.T) {
	session := inMemory.connect(t, registry(t, returning("files", toolbelt.Output{Value: "three", Media: attachments})), nil)
	assert.Equal(t, []sdk.Content{
		&sdk.TextContent{Text: "three"},
		&sdk.ImageContent{MIMEType: "image/png", Data: []byte{1}},
		&sdk.AudioContent{MIMEType: "audio/wav", Data: []byte{2}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "attachment:///a%20b%3F.pdf", MIMEType: "application/pdf", Blob: []byte{3}}},
	}, call(t, session, "files", `{}`).Content)
}

// slowTool reports progress, and then waits to be cancelled.
func slowTool(reports ...toolbelt.Progress) (tool *toolbelt.Callable, cancelled <-chan none) {
	done := make(chan none)
	return toolbelt.Func("slow", "Waits.", func(ctx context.Context, _ none) (any, error) {
		for _, p := range reports {
			toolbelt.ReportProgress(ctx, p)
		}
		<-ctx.Done()
		close(done)
		return nil, ctx.Err()
	}), done
}

func TestProgressAndCancellation(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		tool, cancelled := slowTool(
			toolbelt.Progress{Done: 1, Total: 3, Message: "a"}, toolbelt.Progress{Done: 0}, toolbelt.Progress{Done: math.NaN()},
			toolbelt.Progress{Done: 1, Total: 3, Message: "b"}, toolbelt.Progress{Done: 2, Total: 3, Message: "c"},
		)
		reports := make(chan *sdk.ProgressNotificationParams, 10)
		session := l.connect(t, registry(t, tool), &sdk.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) { reports <- req.Params },
		})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			_, _ = session.CallTool(ctx, &sdk.CallToolParams{Name: "slow", Meta: sdk.Meta{"progressToken": "p"}})
		}()
		last := 0.0
		for _, message := range []string{"a", "b", "c"} {
			p := receive(t, reports)
			assert.Equal(t, []any{"p", message, 3.0}, []any{p.ProgressToken, p.Message, p.Total})
			assert.Greater(t, p.Progress, last)
			last = p.Progress
		}
		cancel()
		receive(t, cancelled)
	})
}

func TestListChanges(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		reg := registry(t, returning("old", 1))
		changed := make(chan none, 1000)
		session := l.connect(t, reg, &sdk.ClientOptions{
			ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed <- none{} },
		})
		assert.Equal(t, `{"result":1}`, jsonOf(t, call(t, session, "old", `{}`).StructuredContent))
		// The client subscribes in the background, so the first changes may go unheard.
		require.Eventually(t, func() bool {
			return assert.NoError(t, errors.Join(reg.Remove("old"), reg.Add(returning("old", reading{})))) && len(changed) > 0
		}, patience, 30*time.Millisecond)

		require.NoError(t, reg.Add(returning("new", 2)))
		assert.Equal(t, []string{"old", "new"}, toolNames(t, session))
		assert.Equal(t, `{"value":0}`, jsonOf(t, call(t, session, "old", `{}`).StructuredContent))
	})
}

func TestMaxUsesNeedsARunFromTheHost(t *testing.T) {
	reg := registry(t, returning("once", "done", toolbelt.MaxUses(1, toolbelt.Shared)))
	connect := func(opts mcp.HTTPOptions) *sdk.ClientSession {
		return dial(t, &sdk.StreamableClientTransport{Endpoint: serveHTTP(t, reg, opts)}, sessionless, nil)
	}
	assert.True(t, call(t, connect(mcp.HTTPOptions{}), "once", `{}`).IsError, "without a run, the limit must not be void")

	session := connect(mcp.HTTPOptions{Authenticate: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(w, r.WithContext(toolbelt.WithRun(r.Context(), "run-1")))
		})
	}})
	assert.False(t, call(t, session, "once", `{}`).IsError)
	assert.True(t, call(t, session, "once", `{}`).IsError)
}
