package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/dev/toolset"
	"github.com/toolbelt/toolbelt/internal/schema"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
)

func probe(t *testing.T, config Config, tool *toolbelt.Callable) Report {
	t.Helper()
	reg, err := toolset.Registry(tool)
	require.NoError(t, err)
	if config.Timeout == 0 {
		config.Timeout = time.Minute
	}
	reports, err := Run(t.Context(), reg, config)
	require.NoError(t, err)
	require.Len(t, reports, 1)
	return reports[0]
}

// readOnlyTool makes a tool of fn. A value of fn that is an error is also the tool's error.
func readOnlyTool[In any](fn func(In) any, opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func("t", "", func(_ context.Context, in In) (any, error) {
		out := fn(in)
		err, _ := out.(error)
		return out, err
	}, append(opts, toolbelt.ReadOnly())...)
}

type (
	figure interface{}
	circle struct {
		R float64 `validate:"gt=0,lt=1"`
	}
	square struct{ Side int8 }
	tree   struct {
		Name string
		Kids []tree `json:",omitempty"`
	}
	page struct {
		Text   string
		N      int `validate:"min=0,max=3"`
		Size   int
		Tags   []string
		Filter *struct{ Owner string }
		Order  string `validate:"oneof=asc desc mixed"`
		Figure figure
	}
)

var figures = toolbelt.Union("kind", map[string]figure{"circle": circle{}, "square": square{}})

func wantOneFinding(t *testing.T, report Report, fault, input string) {
	t.Helper()
	require.Len(t, report.Findings, 1)
	assert.Contains(t, report.Findings[0].String(), fault)
	assert.Contains(t, report.Findings[0].String(), input)
	if stack := report.Findings[0].Stack; stack != "" {
		assert.Regexp(t, `^  at .*probe_test.go:\d+`, stack)
	}
}

func TestFaultsAreFound(t *testing.T) {
	for _, c := range []struct {
		fault, input string
		tool         func(page) any
	}{
		{`index out of range [0]`, `Text: ""`, func(p page) any { return p.Text[0] }},
		{`index out of range [3]`, `N: the maximum`, func(p page) any { return []int{1, 2, 3}[p.N] }},
		{`divide by zero`, `Size: 0`, func(p page) any { return 1 / p.Size }},
		{`index out of range [0]`, `Tags: []`, func(p page) any { return p.Tags[0] }},
		{`nil pointer`, `ordinary arguments`, func(p page) any { return len(p.Filter.Owner) }},
		{`interface conversion`, `another branch`, func(p page) any { return p.Figure.(circle) }},
		{`oversized result`, `Size: a large number`, func(p page) any { return strings.Repeat("x", max(0, p.Size)) }},
		{`slice bounds`, `Text: 100000 characters`, func(p page) any { return make([]byte, 1000)[:len(p.Text)] }},
		{`internal error`, `Order: a listed value`, func(p page) any { return map[string]any{"mixed": errors.New("db: no index")}[p.Order] }},
		{`makeslice`, `Size: a negative number`, func(p page) any { return len(make([]byte, min(p.Size, 9))) }},
	} {
		t.Run(c.fault+" for "+c.input, func(t *testing.T) {
			wantOneFinding(t, probe(t, Config{}, readOnlyTool(c.tool, figures)), c.fault, c.input)
		})
	}
}

func TestFaultsInsideMapsDurationsAndBranchesAreFound(t *testing.T) {
	type args struct {
		Late   map[string]int
		Rooms  map[int]string
		Every  time.Duration
		Figure figure
		Line   string
	}
	for _, c := range []struct {
		fault, input string
		tool         func(args) any
	}{
		{`divide by zero`, `Late.sample: 0`, func(a args) any {
			for _, days := range a.Late {
				return 1 / days
			}
			return 0
		}},
		{`index out of range`, `Late: an empty key`, func(a args) any {
			for key := range a.Late {
				return key[0]
			}
			return 0
		}},
		{`index out of range`, `Rooms.`, func(a args) any {
			for _, name := range a.Rooms {
				return name[0]
			}
			return 0
		}},
		{`divide by zero`, `Every: no time`, func(a args) any { return int(time.Hour / a.Every) }},
		{`divide by zero`, `Figure.Side: 0`, func(a args) any {
			if s, ok := a.Figure.(square); ok {
				return 1 / s.Side
			}
			return 0
		}},
		{`oversized result`, `Line: 1000 characters`, func(a args) any { return strings.Repeat(a.Line, 50) }},
	} {
		t.Run(c.fault+" for "+c.input, func(t *testing.T) {
			wantOneFinding(t, probe(t, Config{}, readOnlyTool(c.tool, figures)), c.fault, c.input)
		})
	}
}

func TestAReservedHostIsNeverCutToAnother(t *testing.T) {
	type args struct {
		URL string `validate:"url,min=18"`
	}
	report := probe(t, Config{}, readOnlyTool(func(a args) any {
		assert.Contains(t, a.URL, "example.invalid")
		return 0
	}))
	assert.Positive(t, report.Ran)
}

func TestASoundToolPasses(t *testing.T) {
	type everything struct {
		When     time.Time
		Wait     time.Duration `validate:"min=1s"`
		Data     []byte
		IP       netip.Addr
		Email    string         `validate:"email"`
		URL      string         `validate:"url"`
		ID       string         `validate:"uuid"`
		Day      string         `validate:"datetime=2006-01-02"`
		Code     string         `validate:"alphanum,len=4"`
		Badge    string         `jsonschema:"pattern=^E-[0-9]{4}$"`
		Country  string         `validate:"iso3166_1_alpha2"`
		Start    int            `validate:"min=2000"`
		End      int            `validate:"gtfield=Start"`
		Counts   map[string]int `validate:"min=1"`
		Tree     tree
		Note     toolbelt.Nullable[string] `json:",omitzero"`
		Figure   figure
		Any      any
		Set      []string `validate:"unique,min=2,dive,oneof=a b c"`
		Big      int64    `json:",string"`
		Fallback string   `validate:"required_without=Note"`
	}
	report := probe(t, Config{}, readOnlyTool(func(in everything) any { return in.Fallback }, figures))
	assert.Empty(t, report.Findings)
	assert.Greater(t, report.Ran, 50)
	assert.Greater(t, report.Inputs, report.Ran, "some inputs are invalid")
}

type checked struct{ Name string }

func (c checked) Validate() error {
	if c.Name[0] == '!' {
		return errors.New("reserved")
	}
	return nil
}

func TestWritersRunOnlyWhenAllowed(t *testing.T) {
	for name, effect := range map[string]toolbelt.Option{"writes": {}, "idempotent": toolbelt.Idempotent(), "destructive": toolbelt.Destructive()} {
		t.Run(name, func(t *testing.T) {
			runs := 0
			tool := toolbelt.Func("t", "", func(context.Context, checked) (int, error) {
				runs++
				return 0, nil
			}, effect)
			report := probe(t, Config{}, tool)
			assert.Zero(t, runs)
			assert.True(t, report.Withheld)
			require.Len(t, report.Findings, 1, "Validate panics")

			report = probe(t, Config{AllowWrites: true}, tool)
			assert.Positive(t, runs)
		})
	}
}

type ticket struct {
	Key  string
	Part int `validate:"min=0"`
}

func (k ticket) Validate() error {
	if k.Key != "T-77" {
		return errors.New("no such ticket")
	}
	return nil
}

func TestSeedsLeadPastWhatTheSchemaCannotTell(t *testing.T) {
	part := func(k ticket) any { return "ab"[k.Part] }
	assert.Contains(t, fmt.Sprint(probe(t, Config{}, readOnlyTool(part)).Findings), "no input derived from its schema was accepted")
	assert.Contains(t, fmt.Sprint(probe(t, Config{}, readOnlyTool(part, toolbelt.Examples(ticket{"T-77", 1}))).Findings), "index out of range")
	seeded := func(args string) string {
		return fmt.Sprint(probe(t, Config{Seeds: map[string][]string{"t": {args}}}, readOnlyTool(part)).Findings)
	}
	assert.Contains(t, seeded(`{"Key":"T-77","Part":0}`), "index out of range")
	assert.Contains(t, seeded(`{"Key":7}`), "its seed is not valid")
}

func TestCutsCanBeAllowed(t *testing.T) {
	tool := readOnlyTool(func(square) any { return strings.Repeat("x", 40_000) })
	assert.Len(t, probe(t, Config{}, tool).Findings, 1)
	assert.Empty(t, probe(t, Config{AllowTruncation: true}, tool).Findings)
}

func TestAHangEndsTheProbe(t *testing.T) { synctest.Test(t, checkThatAHangEndsTheProbe) }

func checkThatAHangEndsTheProbe(t *testing.T) {
	hangs := readOnlyTool(func(checked) any {
		<-t.Context().Done()
		return nil
	})
	report := probe(t, Config{Timeout: 200 * time.Millisecond}, hangs)
	assert.Contains(t, fmt.Sprint(report.Findings), "no answer in time")
	assert.Equal(t, 1, report.Inputs)
}

func TestALimitDoesNotPassForSuccess(t *testing.T) {
	report := probe(t, Config{}, readOnlyTool(func(square) any { return 1 }, toolbelt.RateLimit(1, time.Hour, toolbelt.Shared)))
	assert.Contains(t, fmt.Sprint(report.Findings), "a policy kept some inputs")
}

func TestRealSchemasAreReached(t *testing.T) {
	var tools, reached, inputs int
	for _, spec := range shareddata.Lines[toolbelt.Spec](t, "data/mcp-tools", "*.jsonl") {
		tool := toolbelt.Dynamic(spec.Name, "", spec.InputSchema, func(context.Context, json.RawMessage) (any, error) { return 1, nil },
			toolbelt.ReadOnly(), toolbelt.Timeout(0))
		if tool.Err() != nil {
			continue
		}
		report := probe(t, Config{}, tool)
		assert.Empty(t, report.Findings, spec.Name)
		tools++
		inputs += report.Inputs
		if report.Ran > 0 {
			reached++
		}
	}
	t.Logf("%d of %d tools reached, with %d inputs", reached, tools, inputs)
	assert.Equal(t, tools, reached)
}

func TestBoundsInOldFormsAreProbed(t *testing.T) {
	const text = `{"type":"object","required":["n"],"properties":{"n":{"$ref":"#count"}},
		"$defs":{"N":{"$anchor":"count","type":"integer","minimum":0,"maximum":7,"exclusiveMaximum":true}}}`
	root := schema.Outline([]byte(text))
	var maximums []string
	for _, v := range variations(root.Fields()[0].Node, literal("1")) {
		if v.name == "the maximum" {
			maximums = append(maximums, v.value.Text)
		}
	}
	assert.Equal(t, []string{"6"}, maximums)
}
