package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

// leftOut matches the server scenarios that need not pass. README.md says why.
var leftOut = regexp.MustCompile(`^(resources-|prompts-|completion-complete|sep-2164-resource-not-found|` +
	`input-required-result-non-tool-request|server-sse-polling|tasks-required-task-error|tasks-status-notifications)`)

func TestServerConformance(t *testing.T) {
	for version, count := range map[string]int{withSessions: 20, sessionless: 36} {
		t.Run(version, func(t *testing.T) {
			server := conformanceServer(t)
			web := httptest.NewServer(server.Handler(mcp.HTTPOptions{}))
			t.Cleanup(func() { server.Close(); web.Close() })

			ran := 0
			for scenario, checks := range runSuite(t, "server", "--url", web.URL, "--requirements", version) {
				if !leftOut.MatchString(scenario) {
					ran++
					t.Run(scenario, func(t *testing.T) { assertPassed(t, checks) })
				}
			}
			assert.Equal(t, count, ran, "scenarios")
		})
	}
}

func TestClientConformance(t *testing.T) {
	for version, scenarios := range map[string][]string{
		withSessions: {"initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry", "json-schema-2020-12-preservation"},
		sessionless: {
			"tools_call", "request-metadata", "sep-2322-client-request-state", "http-standard-headers", "http-custom-headers",
			"http-invalid-tool-headers", "json-schema-ref-no-deref", "json-schema-2020-12-preservation",
		},
	} {
		for _, scenario := range scenarios {
			t.Run(version+"/"+scenario, func(t *testing.T) {
				results := runSuite(t, "client", "--command", os.Args[0], "--scenario", scenario, "--spec-version", version)
				checks := results[scenario]
				if scenario == "sse-retry" {
					checks = withoutLateness(checks)
				}
				assertPassed(t, checks)
			})
		}
	}
}

type check struct{ ID, Status, ErrorMessage string }

// withoutLateness drops the warning for a retry that came late, as it does on a loaded machine.
func withoutLateness(checks []check) (rest []check) {
	for _, c := range checks {
		if c.ID != "client-sse-retry-timing" || c.Status != "WARNING" {
			rest = append(rest, c)
		}
	}
	return rest
}

var resultFolder = regexp.MustCompile(`^(?:server-)?(.+)-\d{4}-\d\d-\d\dT`)

// runSuite runs the official conformance suite, and returns the checks of each scenario.
func runSuite(t *testing.T, args ...string) map[string][]check {
	dir := t.TempDir()
	cmd := node(t, "conformance", append(args, "--output-dir", dir, "--timeout", "120000")...)
	cmd.Env = append(os.Environ(), role+"=conformance-client")
	output, err := cmd.CombinedOutput()
	if args[0] == "client" { // as a server's run has scenarios that are left out, its status says nothing
		assert.NoError(t, err, "%s", output)
	}

	files, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "%s", output)
	results := map[string][]check{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		var checks []check
		require.NoError(t, json.Unmarshal(data, &checks))
		results[resultFolder.FindStringSubmatch(filepath.Base(filepath.Dir(file)))[1]] = checks
	}
	return results
}

func assertPassed(t *testing.T, checks []check) {
	successes := 0
	for _, c := range checks {
		switch c.Status {
		case "SUCCESS":
			successes++
		case "FAILURE", "WARNING":
			t.Errorf("%s %s: %s", c.Status, c.ID, c.ErrorMessage)
		}
	}
	assert.Positive(t, successes)
}

// conformanceClient imports the suite's server, and calls its tools through a registry.
func conformanceClient() {
	ctx := context.Background()
	opts := mcp.ImportOptions{Client: sdk.ClientOptions{ElicitationHandler: acceptDefaults}}
	reg := toolbelt.NewRegistry()
	remote, err := mcp.Import(ctx, reg, &sdk.StreamableClientTransport{Endpoint: os.Args[len(os.Args)-1]}, opts)
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Close()
	for _, call := range conformanceCalls(reg) {
		if res := reg.Call(ctx, call); res.IsError() {
			log.Fatalf("%s: %s: %v", call.Name, res.Text, res.Err)
		}
	}
}

func acceptDefaults(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	content := map[string]any{}
	if strings.Contains(fmt.Sprint(req.Params.RequestedSchema), "confirmed") {
		content["confirmed"] = true
	}
	return &sdk.ElicitResult{Action: "accept", Content: content}, nil
}

// conformanceCalls returns the calls that the scenario names, or else one to each tool.
func conformanceCalls(reg *toolbelt.Registry) (calls []toolbelt.Call) {
	var given struct {
		ToolCalls []struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // most scenarios have none
	for _, call := range given.ToolCalls {
		calls = append(calls, toolbelt.Call{Name: call.Name, Args: string(call.Arguments)})
	}
	if calls != nil {
		return calls
	}
	if spec, ok := reg.Lookup(context.Background(), "json_schema_2020_12_tool"); ok {
		return []toolbelt.Call{{Name: "json_schema_echo", Args: `{"schema":` + string(spec.InputSchema) + `}`}}
	}
	args := map[string]string{"add_numbers": `{"a":5,"b":3}`, "valid_tool": `{"region":"us-west1"}`}
	for _, spec := range reg.Specs() {
		calls = append(calls, toolbelt.Call{Name: spec.Name, Args: args[spec.Name]})
	}
	return calls
}
