package args_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
)

type argumentCase struct {
	Kind, Args string
	Want       json.RawMessage
	Refuse     []string
}

func argumentCases(t testing.TB) (cases []argumentCase) {
	data, err := os.ReadFile("testdata/arguments.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var c argumentCase
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		cases = append(cases, c)
	}
	return cases
}

func TestArgumentCases(t *testing.T) {
	for _, c := range argumentCases(t) {
		t.Run(c.Kind, func(t *testing.T) {
			if c.Want == nil {
				refused(t, echo[Probe](toolbelt.ReadOnly()), c.Args, c.Refuse...)
			} else {
				checkProbe(t, c.Args, string(c.Want))
			}
		})
	}
}

type definedTool struct {
	Name   string
	Schema json.RawMessage
}

type modelCall struct {
	Tool definedTool
	Raw  string
	Want json.RawMessage
}

// callRecorded returns the arguments with which a recorded call runs, or "".
func callRecorded(t *testing.T, tool definedTool, args string) (got string, res toolbelt.Result) {
	c := echoRaw(string(tool.Schema), toolbelt.ReadOnly())
	require.NoError(t, c.Err(), "%s", tool.Schema)
	res = c.Call(t.Context(), args)
	return rawInput(res), res
}

func TestValidModelCallsArriveUnchanged(t *testing.T) {
	calls := shareddata.Lines[modelCall](t, "data/model-outputs", "valid-*.jsonl")
	unchanged := 0
	for _, c := range calls {
		got, res := callRecorded(t, c.Tool, c.Raw)
		if got == c.Raw && res.Repairs == nil {
			unchanged++
			continue
		}
		// A schema accepts a repeated key, and often a respelled key or a wrapper. We do not.
		t.Logf("%s %.200s: %v %s", c.Tool.Name, c.Raw, res.Repairs, res.Text)
		kinds := marshal(t, res.Repairs) + res.Text
		assert.Regexp(t, "repeated_key|more than once|key_spelling|wrapper_key", kinds)
	}
	t.Logf("%d of %d valid calls arrived byte for byte", unchanged, len(calls))
	assert.GreaterOrEqual(t, unchanged, len(calls)-10)
}

func TestBenchmarkCallsArriveUnchanged(t *testing.T) {
	type question struct {
		Tools []definedTool
		Calls []struct {
			Name      string
			Arguments json.RawMessage
			Valid     bool
		}
	}
	count := 0
	for _, q := range shareddata.Lines[question](t, "data/bfcl", "*.jsonl") {
		for _, c := range q.Calls {
			for _, tool := range q.Tools {
				if tool.Name == c.Name && c.Valid {
					got, res := callRecorded(t, tool, string(c.Arguments))
					assert.Equal(t, string(c.Arguments), got, res.Text)
					count++
				}
			}
		}
	}
	t.Logf("%d calls", count)
	assert.Positive(t, count)
}

// TestRepairFigures prints the figures in bench/accuracy.md.
func TestRepairFigures(t *testing.T) {
	var recoverable, recovered, otherValues, refusedRightly, mislabelled int
	calls := shareddata.Lines[modelCall](t, "data/model-outputs", "invalid.jsonl")
	for i, c := range calls {
		got, res := callRecorded(t, c.Tool, c.Raw)
		labelled := string(c.Want) != "null"
		if labelled {
			recoverable++
		}
		isWholeCallFixed := len(res.Repairs) == 1 && res.Repairs[0].Path == ""
		switch {
		case res.IsError() && !labelled:
			refusedRightly++
		case res.IsError():
			t.Logf("line %d refused: %.300s\n%s", i+1, c.Raw, res.Text)
		case labelled && canonical(t, got) == canonical(t, string(c.Want)):
			recovered++
			assert.NotEmpty(t, res.Repairs)
		case !labelled && isWholeCallFixed && (c.Raw == "null" && got == "{}" || encodes(t, c.Raw, got)):
			// The labels refuse these, but null and a whole object in a string are both in the list of fixes.
			mislabelled++
			t.Logf("line %d is labelled as refused, and is fixed by %s", i+1, res.Repairs[0].Kind)
		default:
			otherValues++
			t.Errorf("line %d: %.300s\nran with %.300s\nwant %.300s", i+1, c.Raw, got, c.Want)
		}
	}
	t.Logf("%d invalid calls: %d of %d recoverable ones recovered, %d of %d others refused (%d mislabelled), %d ran with other values",
		len(calls), recovered, recoverable, refusedRightly, len(calls)-recoverable, mislabelled, otherValues)
	assert.GreaterOrEqual(t, recovered, 1570)
}

// encodes reports whether raw is a JSON string that holds the object args.
func encodes(t *testing.T, raw, args string) bool {
	var inner string
	return json.Unmarshal([]byte(raw), &inner) == nil && canonical(t, inner) == canonical(t, args)
}

func TestRealToolDefinitionsCompile(t *testing.T) {
	type tool struct {
		Name        string
		InputSchema json.RawMessage
		SchemaError string `json:"schema_error"`
	}
	for _, tool := range shareddata.Lines[tool](t, "data/mcp-tools", "*.jsonl") {
		if tool.SchemaError == "" {
			assert.NoError(t, echoRaw(string(tool.InputSchema)).Err(), tool.Name)
		}
	}
}
