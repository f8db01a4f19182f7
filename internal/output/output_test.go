package output

import (
	"encoding/json"
	"flag"
	"math/big"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20270102")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

type Left struct {
	Clash  int
	Tagged int `json:"Wins"`
}

type Right struct{ Clash, Wins, Only int }

type Sample struct {
	Left
	*Right
	Small   int8
	Large   uint64  `json:"large,omitempty"`
	Narrow  float32 `json:",string"`
	Wide    float64 `json:"wide,omitzero"`
	Flag    *bool   `json:"flag,string"`
	Bytes   []byte
	Fixed   [2]uint8
	ByInt   map[int16][]bool `json:"by_int,omitempty"`
	Skipped int              `json:"-"`
	Empty   struct{}         `json:",omitempty"`
}

type mixed struct {
	Sample
	When   time.Time `json:"when,omitzero"`
	Big    *big.Int
	ByAddr map[netip.Addr]json.Number
	Raw    json.RawMessage
	Any    any
	Text   string `json:",string"`
	Next   *mixed `json:"next,omitempty"`
}

// clashingMember matches the fields that encoding/json drops, and a result has.
var clashingMember = regexp.MustCompile(`,"(Sample\.)?(Left|Right)\.Clash":-?\d+`)

func TestJSONMatchesEncodingJSONAndItsSchema(t *testing.T) {
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(For(gotype.Rules{}).Schema(reflect.TypeFor[mixed]())))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("tool:///s", doc))
	schema := compiler.MustCompile("tool:///s")
	rapid.Check(t, func(t *rapid.T) {
		v := mixed{Sample: rapid.Make[Sample]().Draw(t, "sample")}
		if rapid.Bool().Draw(t, "full") {
			text := rapid.StringMatching(`[a-z"\\\n\t\x00é日😀]*`).Draw(t, "text")
			v.Next = &mixed{
				When: time.Unix(rapid.Int64Range(0, 1e10).Draw(t, "time"), 5e8).UTC(), Big: big.NewInt(-7), Text: text,
				ByAddr: map[netip.Addr]json.Number{netip.IPv6Loopback(): "1.50", {}: ""}, Raw: []byte(`{"a":[1e2,null]}`), Any: map[string]any{text: v.Sample, "": nil},
			}
		}
		want, err := json.Marshal(v)
		require.NoError(t, err)
		got, cut, err := For(gotype.Rules{}).JSON(t.Context(), v, 1<<20, nil)
		require.NoError(t, err)
		require.False(t, cut)
		require.Equal(t, string(want), clashingMember.ReplaceAllString(got, ""))
		instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(got))
		require.NoError(t, schema.Validate(instance))
	})
}

func drawValue(t *rapid.T, depth int) any {
	text := func() string {
		return strings.Repeat(rapid.SampledFrom([]string{"a", "日", `"`, "\x00", "😀\n"}).Draw(t, "unit"), rapid.SampledFrom([]int{0, 3, 40, 700, 9000}).Draw(t, "length"))
	}
	switch kind := rapid.IntRange(0, 3+min(depth, 2)).Draw(t, "kind"); kind {
	case 0:
		return rapid.Int().Draw(t, "int")
	case 1:
		return text()
	case 2:
		return []byte(text())
	case 3:
		return json.Number("1" + strings.Repeat("0", rapid.IntRange(0, 300).Draw(t, "digits")))
	default:
		item, list, object := drawValue(t, depth-1), []any{drawValue(t, depth-1)}, map[string]any{text(): drawValue(t, depth-1)}
		for i := range rapid.SampledFrom([]int{0, 2, 30}).Draw(t, "count") {
			list, object[strings.Repeat("k", i)] = append(list, item), item
		}
		return map[int]any{4: list, 5: object}[kind]
	}
}

func TestCutJSONIsValidAndWithinBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, budget := drawValue(t, 2), rapid.IntRange(minShare, 3000).Draw(t, "budget")
		whole, _, err := For(gotype.Rules{}).JSON(t.Context(), v, 1<<26, nil)
		require.NoError(t, err)
		for _, value := range []any{v, json.RawMessage(whole)} {
			text, cut, err := For(gotype.Rules{}).JSON(t.Context(), value, budget, nil)
			require.NoError(t, err)
			require.LessOrEqual(t, len(text), budget)
			require.True(t, json.Valid([]byte(text)) && utf8.ValidString(text), text)
			require.Equal(t, len(whole) > budget, cut)
			require.Equal(t, cut, strings.Contains(text, " omitted"), text)
		}
	})
}

// FuzzRawJSON checks any text that a value may give as its JSON against the promises on a result.
func FuzzRawJSON(f *testing.F) {
	f.Add(`["a\u001b[31m\u0000", {"日本語": 1e5}]`, uint8(40))
	f.Add(strings.Repeat("[1,", 200), uint8(50))
	f.Fuzz(func(t *testing.T, s string, size uint8) {
		budget := int(size) + 1
		got, cut, err := For(gotype.Rules{}).JSON(t.Context(), json.RawMessage(s), budget+minShare, nil)
		if _, invalid := jsonx.Parse(s, maxDepth); s != "" && utf8.ValidString(s) {
			require.Equal(t, invalid != nil, err != nil)
		}
		require.True(t, err != nil || json.Valid([]byte(got)) && len(got) <= budget+minShare, "%q %v", got, cut)
	})
}

func TestCuttingTakesMemoryByTheBudget(t *testing.T) {
	huge := strings.Repeat("a \x1b[1mline\x1b[0m of \"text\"\n", 1<<21)
	raw, rows := json.RawMessage("["+strings.Repeat(`{"a":"b"},`, 1<<21)+"1]"), make([]Left, 1<<21)
	for name, render := range map[string]func(){
		"text": func() {
			_, _ = For(gotype.Rules{}).Text(t.Context(), huge, 32_000, (*safetext.Secrets)(nil).With("secret"))
		},
		"string": func() { _, _, _ = For(gotype.Rules{}).JSON(t.Context(), []string{huge}, 32_000, nil) },
		"raw":    func() { _, _, _ = For(gotype.Rules{}).JSON(t.Context(), raw, 32_000, nil) },
		"list":   func() { _, _, _ = For(gotype.Rules{}).JSON(t.Context(), rows, 32_000, nil) },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		render()
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20), name)
	}
}
