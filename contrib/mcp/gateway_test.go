package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
)

const (
	fileSchema = `{"type":"object","properties":{"content":{"type":"string"}},"required":["content"],"additionalProperties":false}`
	userSchema = `{"type":"object","properties":{"id":{"type":"integer"},"note":{"type":"string"}},"required":["id","note"]}`
)

// gatewayTo imports a tool that always gives one result, and serves it again.
func gatewayTo(t *testing.T, outputSchema, result string, opts ...toolbelt.Option) *sdk.ClientSession {
	definition := `{"name":"t","title":"The tool","inputSchema":{},"outputSchema":` + outputSchema + `}`
	reg, _ := imported(t, withTool(t, sessionless, definition, always(`"result":`+result)), mcp.ImportOptions{
		Options: func(string) []toolbelt.Option { return opts },
	})
	return inMemory.connect(t, reg, nil)
}

func bothWays(t *testing.T, text, structured string) string {
	return `{"content":[{"type":"text","text":` + jsonOf(t, text) + `}],"structuredContent":` + structured + `}`
}

func TestAGatewayPassesOnWhatItsServersSay(t *testing.T) {
	const content = `[{"type":"text","text":"Found.","annotations":{"priority":1}},{"type":"resource_link","uri":"file:///a","name":"a"}]`
	const structured = `{"id":9007199254740993,"note":"x"}`
	session := gatewayTo(t, userSchema, `{"content":`+content+`,"structuredContent":`+structured+`}`,
		toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared))
	listed := listTools(t, session)[0]
	assert.Equal(t, "The tool", listed.Title)
	assert.JSONEq(t, userSchema, jsonOf(t, listed.OutputSchema))
	for range 2 { // the second comes from the cache
		res := call(t, session, "t", `{}`)
		assert.JSONEq(t, content, jsonOf(t, res.Content))
		assert.Equal(t, structured, jsonOf(t, res.StructuredContent))
	}
}

func TestAGatewayPassesOnAStoredResultUnchanged(t *testing.T) {
	for name, c := range map[string]struct{ schema, result string }{
		"a text that is JSON":      {"null", `{"content":[{"type":"text","text":"1"}]}`},
		"blocks alone":             {"null", `{"content":[{"type":"text","text":"Found."},{"type":"resource_link","uri":"file:///a","name":"a"}]}`},
		"structured content alone": {fileSchema, `{"content":[],"structuredContent":{"content": "a"}}`},
		"a file that is JSON":      {fileSchema, bothWays(t, `{"a":1}`, `{"content":"{\"a\":1}"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			store := toolbelt.UseStore(toolbelt.NewMemoryStore(1 << 20))
			askNewReplica := func() string {
				session := gatewayTo(t, c.schema, c.result, store, toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared))
				return jsonOf(t, call(t, session, "t", `{}`))
			}
			first := askNewReplica()
			assert.JSONEq(t, first, askNewReplica())
		})
	}
}

func TestAnImportedToolHasItsOutputSchema(t *testing.T) {
	definitions := `{"name":"a","inputSchema":{},"outputSchema":` + userSchema + `},` +
		`{"name":"b","inputSchema":{},"outputSchema":7},` +
		`{"name":"c","inputSchema":{},"outputSchema":{"type":"array","items":{"$ref":"#"}}}`
	reg, remote := imported(t, withTool(t, sessionless, definitions, nil), mcp.ImportOptions{})
	require.Empty(t, remote.Skipped())
	assert.JSONEq(t, userSchema, string(reg.Specs()[0].OutputSchema))
	assert.Nil(t, reg.Specs()[1].OutputSchema)
	assert.Nil(t, listTools(t, inMemory.connect(t, reg, nil))[2].OutputSchema, "wrapped in an object, it would mean something else")
}

func TestAGatewayKnowsAMergedTool(t *testing.T) {
	kit, _ := imported(t, withTool(t, sessionless, `{"name":"t","title":"The tool","inputSchema":{}}`, nil), mcp.ImportOptions{})
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Merge("kit_", kit))
	assert.Equal(t, "The tool", listTools(t, inMemory.connect(t, reg, nil))[0].Title)
}

func TestAGatewayKeepsTheRegistrysRules(t *testing.T) {
	const secret = "key-12345678"
	redact, small := toolbelt.Redact(secret), toolbelt.MaxResultBytes(300)
	censor := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			res := next(ctx, req)
			res.Text = strings.ReplaceAll(res.Text, secret, "censored")
			return res
		}
	})
	long := strings.Repeat("x", 5000)
	user := func(note string) string { return `{"id":1,"note":"` + note + `"}` }
	for _, c := range []struct {
		name, schema, result string
		option               toolbelt.Option
		structured           string // its start
		isError              bool
	}{
		{"a redacted file", fileSchema, bothWays(t, "is "+secret, `{"content":"is `+secret+`"}`), redact, `{"content":"is [`, false},
		{"a filtered file", fileSchema, bothWays(t, secret, `{"content":"`+secret+`"}`), censor, `{"content":"censored"}`, false},
		{"a cut file", fileSchema, bothWays(t, long, `{"content":"`+long+`"}`), small, `{"content":"xxx`, false},
		{"a redacted object", userSchema, bothWays(t, user(secret), user(secret)), redact, `{"id":1,"note":"[`, false},
		{"a secret beside a summary", userSchema, bothWays(t, "Found.", user(secret)), redact, `{"id":1,"note":"[`, false},
		{"a cut object", userSchema, bothWays(t, user(long), user(long)), small, "null", true},
		{"a secret in an address", "null", `{"content":[{"type":"resource","resource":{"uri":"x:` + secret + `","text":"a"}}]}`, redact, "null", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			res := call(t, gatewayTo(t, c.schema, c.result, c.option), "t", `{}`)
			assert.NotContains(t, jsonOf(t, res), secret)
			assert.Less(t, len(jsonOf(t, res)), 1000)
			assert.True(t, strings.HasPrefix(jsonOf(t, res.StructuredContent), c.structured), jsonOf(t, res))
			assert.Equal(t, c.isError, res.IsError)
			assert.Equal(t, c.isError, strings.Contains(jsonOf(t, res.Content), "The call succeeded"))
		})
	}
}

func TestAGatewayRelaysOnlyTheMediaThatTheRegistryLetsThrough(t *testing.T) {
	const sent = `{"content":[{"type":"image","mimeType":"image/png","data":"aW1hZ2U="},{"type":"text","text":"A map."}],"structuredContent":{"id":1}}`
	res := call(t, gatewayTo(t, "null", sent, toolbelt.MaxResultBytes(1000)), "t", `{}`)
	assert.IsType(t, &sdk.ImageContent{}, res.Content[0])
	assert.JSONEq(t, `{"id":1}`, jsonOf(t, res.StructuredContent))

	dropMedia := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			res := next(ctx, req)
			res.Media = nil
			return res
		}
	})
	assert.NotContains(t, jsonOf(t, call(t, gatewayTo(t, "null", sent, dropMedia), "t", `{}`)), "aW1hZ2U=")
}

func TestAGatewayServesAPreviewOfAPagedResult(t *testing.T) {
	file := strings.Repeat("a line of the file\n", 10_000)
	definition := `{"name":"t","inputSchema":{},"outputSchema":` + fileSchema + `}`
	origin := withTool(t, sessionless, definition, always(`"result":`+bothWays(t, file, `{"content":`+jsonOf(t, file)+`}`)))
	reg := toolbelt.NewRegistry(toolbelt.PageResults(time.Hour))
	remote, err := mcp.Import(t.Context(), reg, origin, mcp.ImportOptions{})
	require.NoError(t, err)
	defer remote.Close()

	res := call(t, inMemory.connect(t, reg, nil), "t", `{}`)
	assert.False(t, res.IsError)
	assert.Contains(t, textOf(res), "read_more")
	assert.Less(t, len(textOf(res)), len(file)/4)
	assert.JSONEq(t, `{"content":`+jsonOf(t, textOf(res))+`}`, jsonOf(t, res.StructuredContent))
}

// One malformed tool makes some clients refuse the whole list.
func TestRealDefinitionsComeOutAsMCPRequires(t *testing.T) {
	var definitions []string
	sound := 0
	for i, tool := range shareddata.Lines[map[string]json.RawMessage](t, "data/mcp-tools", "*.jsonl") {
		tool["name"] = json.RawMessage(fmt.Sprintf(`"tool%d"`, i))
		definitions = append(definitions, jsonOf(t, tool))
		if tool["schema_error"] == nil {
			sound++
		}
	}
	reg, remote := imported(t, withTool(t, sessionless, strings.Join(definitions, ","), nil), mcp.ImportOptions{})
	listed := listTools(t, link{version: withSessions}.connect(t, reg, nil))
	assert.GreaterOrEqual(t, len(listed), sound, remote.Skipped())
	t.Logf("%d of %d tools are served", len(listed), len(definitions))

	text, err := os.ReadFile(shareddata.Path(t, "specs/mcp-2025-11-25.schema.json"))
	require.NoError(t, err)
	var spec jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &spec))
	spec.Ref = "#/$defs/Tool"
	toolSchema, err := spec.Resolve(nil)
	require.NoError(t, err)
	for _, tool := range listed {
		var value any
		require.NoError(t, json.Unmarshal([]byte(jsonOf(t, tool)), &value))
		assert.NoError(t, toolSchema.Validate(value), tool.Name)
	}
}
