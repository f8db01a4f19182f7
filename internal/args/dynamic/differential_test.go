package dynamic_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/args/dynamic"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

var firstSeed = flag.Uint64("seed", 20270102, "the seed of the tests against santhosh-tekuri/jsonschema")

// newLibrary returns santhosh-tekuri/jsonschema, set to read a schema as a tool
// does: formats are annotations, and patterns are ECMAScript's.
func newLibrary() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // it has no scheme, and so loads nothing
	c.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		p, err := schema.CompilePattern(source)
		return libraryPattern{p}, err
	})
	for _, name := range strings.Fields(`date date-time time duration period email hostname ipv4 ipv6 uri iri uri-reference
		iri-reference uri-template uuid json-pointer relative-json-pointer semver`) {
		c.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	return c
}

type libraryPattern struct{ *schema.Pattern }

func (p libraryPattern) MatchString(s string) bool {
	matches, _ := p.Match(s, func(int) bool { return true })
	return matches
}

func addToLibrary(c *jsonschema.Compiler, address, text string) error {
	tree, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return c.AddResource(address, tree)
}

func compileWithLibrary(text string) (*jsonschema.Schema, error) {
	const address = "tool:///schema"
	c := newLibrary()
	if err := addToLibrary(c, address, text); err != nil {
		return nil, err
	}
	return c.Compile(address)
}

// A pair is one schema as the library and as we have compiled it.
type pair struct {
	text     string
	library  *jsonschema.Schema
	checker  *dynamic.Checker
	tool     *toolbelt.Callable
	document *schema.Document
}

func newPair(t testing.TB, text string, library *jsonschema.Schema) pair {
	checker, err := dynamic.NewChecker(dynamic.Config{Schema: text})
	require.NoError(t, err, text)
	document, err := schema.Read(new(parse(t, text)), nil)
	require.NoError(t, err, text)
	return pair{text, library, checker, echo(text, toolbelt.Timeout(0)), document}
}

func (p pair) libraryError(t testing.TB, args string) error {
	tree, err := jsonschema.UnmarshalJSON(strings.NewReader(args))
	require.NoError(t, err, args)
	return p.library.Validate(tree)
}

// compare checks all that must hold for one object, and returns whether it is valid.
func (p pair) compare(t testing.TB, args string) bool {
	libraryErr := p.libraryError(t, args)
	valid := libraryErr == nil
	const about = "schema: %.3000s\narguments: %.3000s\nthe library: %v\nwe: %v"
	for _, maxListed := range []int{0, 20} {
		passed, report := check(t, p.checker, args, maxListed)
		require.NoError(t, report.Meter.Err(), about, p.text, args, libraryErr, report.Problems)
		require.Equal(t, valid, passed, about, p.text, args, libraryErr, report.Problems)
		require.Equal(t, valid, report.Count == 0, about, p.text, args, libraryErr, report.Problems)
	}

	res := p.tool.Call(t.Context(), args)
	if ran, didRun := res.Value.(received); didRun {
		require.NoError(t, p.libraryError(t, ran.args), "repaired to %s\n"+about, ran.args, p.text, args, libraryErr, res.Repairs)
	} else {
		require.Equal(t, toolbelt.StatusInvalid, res.Status, about, p.text, args, libraryErr, res.Err)
	}
	return valid
}

// verdicts counts the arguments that were compared.
type verdicts struct{ valid, invalid int }

// explore compares made-up arguments, and mutations of them.
func (v *verdicts) explore(t testing.TB, g *generator, p pair, rounds int) {
	g.document = p.document
	for range rounds {
		if args := g.instance(p.document.Root(), 4); args.Kind == jsonx.Object {
			v.mutations(t, g, p, args)
		}
	}
}

func (v *verdicts) mutations(t testing.TB, g *generator, p pair, args jsonx.Value) {
	for range 3 {
		if p.compare(t, g.spell(&args)) {
			v.valid++
		} else {
			v.invalid++
		}
		g.mutate(&args)
	}
}

// requireBoth fails a test that has seen too few of either verdict to mean anything.
func (v *verdicts) requireBoth(t *testing.T) {
	t.Logf("%d valid, %d invalid", v.valid, v.invalid)
	require.Greater(t, min(v.valid, v.invalid), (v.valid+v.invalid)/10)
}

// madeUpPair compiles a made-up schema, unless it repeats a keyword or an enum's value.
func madeUpPair(t testing.TB, text string) (p pair, ok bool) {
	library, err := compileWithLibrary(text)
	if err != nil || new(parse(t, text)).RepeatsKey() {
		return p, false
	}
	return newPair(t, text, library), true
}

func TestAgreesWithTheLibraryOnMadeUpSchemas(t *testing.T) {
	g := newGenerator(*firstSeed)
	var seen verdicts
	for range 400 {
		if p, ok := madeUpPair(t, g.toolSchema()); ok {
			seen.explore(t, g, p, 6)
		}
	}
	seen.requireBoth(t)
}

// exploreTangled compares calls that make the checker use its memory.
func (v *verdicts) exploreTangled(t testing.TB, g *generator) {
	if p, ok := madeUpPair(t, g.tangledSchema()); ok {
		v.mutations(t, g, p, g.chain(7))
	}
}

func TestAgreesWithTheLibraryOnTangledSchemas(t *testing.T) {
	g := newGenerator(*firstSeed)
	var seen verdicts
	for range 200 {
		seen.exploreTangled(t, g)
	}
	seen.requireBoth(t)
}

func TestAgreesWithTheLibraryOnTheWorkloads(t *testing.T) {
	g := newGenerator(*firstSeed)
	var seen verdicts
	for _, w := range workload.All()[:2] {
		library, err := compileWithLibrary(w.Schema)
		require.NoError(t, err)
		p := newPair(t, w.Schema, library)
		for range 200 {
			seen.mutations(t, g, p, parse(t, w.Args))
		}
	}
	seen.requireBoth(t)
}

func TestAgreesWithTheLibraryOnMCPTools(t *testing.T) {
	g := newGenerator(*firstSeed)
	var seen verdicts
	for _, tool := range shareddata.Lines[struct{ InputSchema json.RawMessage }](t, "data/mcp-tools", "*.jsonl") {
		text := string(tool.InputSchema)
		require.NoError(t, echo(text).Err(), text)
		if library, err := compileWithLibrary(text); err == nil {
			seen.explore(t, g, newPair(t, text, library), 4)
		}
	}
	seen.requireBoth(t)
}

func TestAgreesWithTheLibraryOnModelCalls(t *testing.T) {
	type call struct {
		Tool struct{ Schema json.RawMessage }
		Raw  string
	}
	g := newGenerator(*firstSeed)
	var seen verdicts
	pairs := map[string]pair{}
	for _, c := range shareddata.Lines[call](t, "data/model-outputs", "*.jsonl") {
		text := string(c.Tool.Schema)
		if _, known := pairs[text]; !known {
			library, err := compileWithLibrary(text)
			require.NoError(t, err, text)
			pairs[text] = newPair(t, text, library)
		}
		if args, ok := plainObject(c.Raw); ok {
			seen.mutations(t, g, pairs[text], args)
		}
	}
	seen.requireBoth(t)
}

// plainObject parses text if it is an object that is within a tool's limits, and that has one reading.
func plainObject(text string) (jsonx.Value, bool) {
	v, err := jsonx.Parse(text, 32)
	isPlain := err == nil && v.Kind == jsonx.Object && !v.RepeatsKey()
	v.Walk(func(v *jsonx.Value) { isPlain = isPlain && (v.Kind != jsonx.Number || jsonx.IsTame(v.Text)) })
	return v, isPlain
}

// components returns the named schemas of an OpenAPI document, with their references in the form that Definitions have.
func components(t testing.TB, name string) jsonx.Value {
	file, err := os.Open(filepath.Join(shareddata.Path(t, "data/openapi"), name+".json.gz"))
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	var document struct {
		Definitions json.RawMessage
		Components  struct{ Schemas json.RawMessage }
	}
	text, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &document))
	toDefs := strings.NewReplacer(`"#/components/schemas/`, `"#/$defs/`, `"#/definitions/`, `"#/$defs/`)
	return parse(t, toDefs.Replace(string(document.Definitions)+string(document.Components.Schemas)))
}

// The library does not know OpenAPI's own forms, so it is given the restated
// definitions. The suite and the other tests check restating itself.
func TestAgreesWithTheLibraryOnOpenAPIComponents(t *testing.T) {
	for _, name := range []string{"box", "discord", "github", "kubernetes", "openai", "qdrant", "slack"} {
		t.Run(name, func(t *testing.T) {
			all := components(t, name)
			public := toolbelt.Definitions(json.RawMessage(all.String()))
			private, err := dynamic.NewDefinitions(all.String())
			require.NoError(t, err)
			shared := schema.ReadDefinitions(&all)

			g := newGenerator(*firstSeed)
			var seen verdicts
			for i, component := range all.Items {
				p := pair{text: `{"required":["v"],"properties":{"v":{"$ref":"#/$defs/` + component.Key + `"}}}`}
				p.checker, err = dynamic.NewChecker(dynamic.Config{Schema: p.text, Definitions: private})
				if !assert.NoError(t, err, component.Key) || i%(1+len(all.Items)/60) != 0 { // the library is slow to compile
					continue
				}
				p.tool = echo(p.text, public, toolbelt.Timeout(0))
				p.document, err = schema.Read(new(parse(t, p.text)), shared)
				require.NoError(t, err)
				p.library, err = compileWithLibrary(withoutAnnotations(p.document.Whole()))
				require.NoError(t, err, component.Key)
				seen.explore(t, g, p, 10)
			}
			seen.requireBoth(t)
		})
	}
}

// withoutAnnotations drops what has no effect on a verdict, since the library refuses any that is malformed.
func withoutAnnotations(s jsonx.Value) string {
	s = s.Clone()
	schema.Walk(&s, func(s *jsonx.Value) {
		s.Items = slices.DeleteFunc(s.Items, func(m jsonx.Value) bool {
			keyword, _ := schema.Lookup(m.Key)
			return !keyword.Asserts && m.Key != "$defs"
		})
	})
	return s.String()
}

// FuzzAgainstTheLibrary makes up a schema from the seed, and tries args on it beside made-up arguments.
func FuzzAgainstTheLibrary(f *testing.F) {
	f.Add(uint64(1), `{"a":[1,2.5,"a",null],"b":{"kind":"a","a":{}}}`)
	f.Add(uint64(2), `{"\u0061":{"a":[[],[true]]}, "c":1e1}`)
	f.Fuzz(func(t *testing.T, seed uint64, args string) {
		g := newGenerator(seed)
		if g.oneIn(8) {
			new(verdicts).exploreTangled(t, g)
		}
		p, ok := madeUpPair(t, g.toolSchema())
		if !ok {
			return
		}
		new(verdicts).explore(t, g, p, 6)
		if _, isPlain := plainObject(args); isPlain {
			p.compare(t, args)
		} else if passed, _ := check(t, p.checker, args, 0); passed {
			v, err := jsonx.Parse(args, jsonx.MaxDepth)
			require.True(t, err == nil && json.Valid([]byte(args)) && !v.RepeatsKey(), "%s passed\n%s", args, p.text)
		}
	})
}

// FuzzSchemaText checks that any text is either a clear mistake or a tool that answers its calls.
func FuzzSchemaText(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(newGenerator(seed).toolSchema(), seed)
	}
	f.Add(`{"$schema":"`+draft4+`","id":"a","properties":{"a":{"$ref":"#b"},"b":{"id":"#b","nullable":true,"required":true,"items":[{}]}}}`, uint64(0))
	f.Add(`{"$dynamicAnchor":"a","properties":{"a":{"$id":"b","$dynamicRef":"#a","writeOnly":true,"pattern":"(?!a)\\s"}}}`, uint64(0))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		tool := echo(text, toolbelt.Timeout(0))
		if err := tool.Err(); err != nil {
			require.NotContains(t, err.Error(), "runtime error")
			return
		}
		shown := echo(string(tool.Spec().InputSchema), toolbelt.Timeout(0))
		g := newGenerator(seed)
		for range 10 {
			args := g.spell(new(g.anyValue(schema.Object, 4)))
			status := tool.Call(t.Context(), args).Status
			require.Contains(t, []toolbelt.Status{toolbelt.StatusOK, toolbelt.StatusInvalid}, status, args)
			require.Equal(t, status, shown.Call(t.Context(), args).Status, "the shown schema must mean the same: %s", args)
		}
	})
}
