package openapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi"
	"github.com/toolbelt/toolbelt/provider"
)

func withSchema(t *testing.T, version, schema, components string) *fixture {
	document := version + withBody("application/json", "{schema: "+schema+"}") + "components: {schemas: {" + components + "}}"
	return load(t, strings.ReplaceAll(document, "@", "#/components/schemas/"), openapi.Options{})
}

func TestArguments_AreFlatAndClosed(t *testing.T) {
	f := load(t, v30+`
paths:
  /pets/{id}:
    parameters:
      - {name: id, in: path, schema: {type: string}}
      - {name: mode, in: query, schema: {type: integer}}
    put:
      operationId: op
      parameters:
        - {name: id, in: query, schema: {type: integer}}
        - {name: mode, in: query, description: How., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [id, created]
              properties:
                id: {type: boolean}
                body_id: {type: number}
                created: {type: string, readOnly: true}
`, openapi.Options{})

	assert.Equal(t, `{"type":"object","properties":{"id":{"type":"string"},"mode":{"type":"string","description":"How."},`+
		`"query_id":{"type":"integer"},"body_id_2":{"type":"boolean"},"body_id":{"type":"number"}},`+
		`"required":["id","body_id_2"],"additionalProperties":false}`, f.schema())
	r := f.send(`{"id":"a","query_id":1,"body_id_2":true,"body_id":2}`)
	assert.Equal(t, "/pets/a?id=1", r.URL.RequestURI())
	assert.Equal(t, `{"id":true,"body_id":2}`, r.body)
	assert.Contains(t, f.refuse(`{}`), "id: required")
	assert.Contains(t, f.refuse(`{"id":"a","body_id_2":true,"created":"now"}`), "created: unknown field")
}

func TestArguments_SchemasAreEnforced(t *testing.T) {
	const pets = `Cat: {properties: {kind: {type: string}, lives: {type: integer}}}, Dog: {properties: {kind: {type: string}}}`
	for name, c := range map[string]struct {
		version, schema, components string
		valid, invalid              []string
	}{
		"nullable with an enum": {
			version: v30, schema: `{type: string, enum: [a], nullable: true}`,
			valid: []string{`null`, `"a"`}, invalid: []string{`"b"`},
		},
		"nullable beside a reference": {
			version: v30, schema: `{allOf: [{$ref: '@A'}], nullable: true}`, components: `A: {type: object, required: [x]}`,
			valid: []string{`null`, `{"x":1}`}, invalid: []string{`{}`},
		},
		"a null variant": {
			version: v30, schema: `{anyOf: [{type: boolean}, {nullable: true}]}`,
			valid: []string{`null`, `true`}, invalid: []string{`{}`},
		},
		"a list of types": {version: v31, schema: `{type: [integer, null]}`, valid: []string{`null`, `1`}, invalid: []string{`{}`}},
		"an exclusive bound": {
			version: v30, schema: `{type: number, minimum: 0, exclusiveMinimum: true, maximum: 0x10, exclusiveMaximum: false}`,
			valid: []string{`0.1`, `16`}, invalid: []string{`0`, `17`},
		},
		"a timestamp": {
			version: v30, schema: `{type: string, format: date-time, nullable: true}`,
			valid: []string{`"2027-01-02T03:04:05+02:00"`, `null`}, invalid: []string{`"tomorrow"`, `"2027-02-30T03:04:05Z"`},
		},
		"a format behind a reference": {
			version: v30, schema: `{$ref: '@A'}`, components: `A: {type: array, items: {type: string, format: uuid}}`,
			valid: []string{`["123e4567-e89b-42d3-a456-426614174000"]`}, invalid: []string{`["123"]`},
		},
		"variants that differ only in format": {
			version: v30, schema: `{oneOf: [{type: string, format: date}, {type: string, format: email}]}`,
			valid: []string{`"2027-01-02"`, `"a@example.com"`}, invalid: []string{`"a"`},
		},
		"a format that its example contradicts": {
			version: v30, schema: `{type: string, format: uri, example: a/b}`, valid: []string{`"c/d"`},
		},
		"a format beside a pattern": {
			version: v30, schema: `{type: string, format: uuid, pattern: '^[0-9a-f]+$'}`, valid: []string{`"12ab"`}, invalid: []string{`"x"`},
		},
		"a format with several notations": {version: v30, schema: `{type: string, format: duration}`, valid: []string{`"30s"`, `"PT30S"`}},
		"an empty enum":                   {version: v31, schema: `{type: string, enum: []}`, valid: []string{`"a"`}, invalid: []string{`{}`}},
		"an unquoted one":                 {version: v30, schema: `{type: string, enum: [2020-01-01, 1.10, no]}`, valid: []string{`"2020-01-01"`, `"1.10"`, `"no"`}},
		"an enum on the list": {
			version: v30, schema: `{type: array, items: {type: string}, enum: [a]}`,
			valid: []string{`["a"]`}, invalid: []string{`["b"]`},
		},
		"classes of Java's": {
			version: v30, schema: `{type: string, pattern: '^\p{XDigit}{2}[\p{Upper}\]]$'}`,
			valid: []string{`"f0Z"`, `"f0]"`}, invalid: []string{`"g0Z"`, `"f0z"`},
		},
		"readOnly inside": {
			version: v30, schema: `{allOf: [{$ref: '@A'}, {required: [id, x]}]}`,
			components: `A: {properties: {id: {$ref: '@ID'}}}, ID: {type: string, readOnly: true}`,
			valid:      []string{`{"x":1}`}, invalid: []string{`{}`, `{"x":1,"id":"a"}`},
		},
		"parts that constrain one property": {
			version: v30, schema: `{allOf: [{properties: {a: {minimum: 1}}}, {properties: {a: {minimum: 2, maximum: 3}}}]}`,
			valid: []string{`{"a":2}`}, invalid: []string{`{"a":1}`, `{"a":4}`},
		},
		"a closed part that is extended": {
			version: v30, schema: `{allOf: [{properties: {a: {}}, additionalProperties: false}, {properties: {b: {}}}]}`,
			valid: []string{`{"a":1,"b":1}`}, invalid: []string{`{"c":1}`},
		},
		"a discriminator": {
			version: v30, components: pets,
			schema: `{oneOf: [{$ref: '@Cat'}, {$ref: '@Dog'}], discriminator: {propertyName: kind, mapping: {cat: '@Cat'}}}`,
			valid:  []string{`{"kind":"cat","lives":9}`, `{"kind":"Dog"}`}, invalid: []string{`{}`, `{"kind":"cat","lives":{}}`},
		},
		"recursion": {
			version: v30, schema: `{$ref: '@N'}`, components: `N: {type: object, properties: {n: {type: integer}, next: {allOf: [{$ref: '@N'}, {required: [n]}]}}}`,
			valid: []string{`{"next":{"n":1,"next":{"n":2}}}`}, invalid: []string{`{"next":{"n":1,"next":{"n":{}}}}`, `{"next":{"n":1,"next":{}}}`},
		},
		"$recursiveRef": {
			version: v31, schema: `{$ref: '@N'}`, components: `N: {$recursiveAnchor: true, type: array, items: {$recursiveRef: '#'}}`,
			valid: []string{`[[[]]]`}, invalid: []string{`[[{}]]`},
		},
		"an anchor": {
			version: v31, schema: `{$ref: '#small'}`, components: `A: {$anchor: small, maximum: 3}`,
			valid: []string{`3`}, invalid: []string{`4`},
		},
		"a rule beside a reference in 3.1": {
			version: v31, schema: `{$ref: '@A', maximum: 3}`, components: `A: {minimum: 1}`,
			valid: []string{`3`}, invalid: []string{`0`, `4`},
		},
		"a rule beside a reference in 3.0": {version: v30, schema: `{$ref: '@A', maximum: 3}`, components: `A: {minimum: 1}`, valid: []string{`4`}},
		"properties named like keywords": {
			version: v30, schema: `{properties: {$ref: {type: integer}, nullable: {type: integer}, readOnly: {type: integer}}}`,
			valid: []string{`{"$ref":1,"nullable":1,"readOnly":1}`}, invalid: []string{`{"$ref":{}}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := withSchema(t, c.version, "{required: [v], properties: {v: "+c.schema+"}}", c.components)
			for _, value := range c.valid {
				assert.Equal(t, `{"v":`+value+`}`, f.send(`{"v":`+value+`}`).body)
			}
			for _, value := range c.invalid {
				f.refuse(`{"v":` + value + `}`)
			}
		})
	}
}

func TestArguments_ConditionsOnTheBodyStillHold(t *testing.T) {
	for name, c := range map[string]struct{ condition, valid, invalid string }{
		"one of two":   {`oneOf: [{required: [id]}, {required: [b]}]`, `"body_id":1`, `"body_id":1,"b":1`},
		"at least one": {`minProperties: 1`, `"b":1`, `"q":1`},
		"a variant's own property": {
			`anyOf: [{required: [b]}, {required: [c], properties: {c: {type: integer}}}]`, `"c":1`, `"c":{}`,
		},
		"a closed variant": {`anyOf: [{properties: {b: {}}, additionalProperties: false}]`, `"b":1,"q":1`, `"body_id":1`},
		"a dependency":     {`dependentRequired: {b: [id]}`, `"b":1,"body_id":1`, `"b":1`},
	} {
		t.Run(name, func(t *testing.T) {
			f := load(t, v31+oneOperation("post", "/{id}", `parameters: [{name: q, in: query}], requestBody: {required: true,
				content: {application/json: {schema: {properties: {id: {}, b: {}}, `+c.condition+`}}}}`), openapi.Options{})
			f.send(`{"id":"a",` + c.valid + `}`)
			f.refuse(`{"id":"a",` + c.invalid + `}`)
		})
	}
}

func TestArguments_UnionOfBodiesIsOneArgument(t *testing.T) {
	f := withSchema(t, v30, `{oneOf: [{type: array}, {type: object, required: [a]}]}`, "")
	assert.Equal(t, `{"a":1}`, f.send(`{"body":{"a":1}}`).body)
	f.refuse(`{"body":{}}`)
}

func TestArguments_FormatsAreShownPlainlyAndNamedInRefusals(t *testing.T) {
	f := withSchema(t, v30, `{properties: {due: {type: string, format: date}}}`, "")
	assert.Contains(t, f.schema(), `"due":{"type":"string","format":"date"}`)
	assert.Contains(t, f.refuse(`{"due":"31 January"}`), "due: must be in the date format")
}

func TestDefinitions_ShowAUnionOfConstantsAsAnEnum(t *testing.T) {
	f := withSchema(t, v31, `{properties: {all: {$ref: '@Kind'}, some: {enum: [2], allOf: [{$ref: '@Kind'}]}}}`,
		`Kind: {type: integer, oneOf: [{const: 1, title: ROW}, {const: 2, description: A button.}, {const: 3}]}`)
	assert.Contains(t, f.schema(), `"all":{"type":"integer","description":"1: ROW\n2: A button.","enum":[1,2,3]}`)
	assert.Contains(t, f.schema(), `"some":{"type":"integer","description":"2: A button.","enum":[2]}`)
	f.send(`{"all":3,"some":2}`)
	f.refuse(`{"some":1}`)
}

// definitionSize returns the most bytes that spec takes in any format.
func definitionSize(t *testing.T, spec toolbelt.Spec) int {
	encoded, err := json.Marshal(spec)
	require.NoError(t, err)
	size := len(encoded)
	for name, format := range provider.Formats() {
		rendered, err := format.Render([]toolbelt.Spec{spec})
		require.NoError(t, err, name)
		size = max(size, len(rendered))
	}
	return size
}

// chain returns definitions L0, L1 and so on, each with wordy properties and two references to the next.
func chain(levels, width int) string {
	var all strings.Builder
	for level := range levels {
		fmt.Fprintf(&all, "L%d: {type: object, properties: {left: {$ref: '@L%d'}, right: {$ref: '@L%[2]d'}", level, level+1)
		for i := range width {
			fmt.Fprintf(&all, ", p%d: {type: integer, maximum: 9, description: 'Level %d. %s'}", i, level, strings.Repeat("<Words> ", 20))
		}
		all.WriteString("}}, ")
	}
	return fmt.Sprintf("%sL%d: {type: boolean}", all.String(), levels)
}

func TestDefinitions_LoseTheDeepestDetailFirstAndStillEnforceIt(t *testing.T) {
	f := withSchema(t, v30, `{$ref: '@L0'}`, chain(40, 10))
	assert.LessOrEqual(t, definitionSize(t, f.spec()), 16_000)
	assert.Contains(t, f.spec().Description, "leaves out some detail")
	assert.Equal(t, 10, strings.Count(f.schema(), "Level 0. "+strings.TrimSpace(strings.Repeat("<Words> ", 20))))
	assert.NotContains(t, f.schema(), "Level 20")
	assert.Contains(t, f.schema(), "It has the form called L1.")

	deep := func(value string) string {
		return strings.Repeat(`{"right":`, 30) + `{"p0":` + value + `}` + strings.Repeat("}", 30)
	}
	f.send(deep("9"))
	assert.Contains(t, f.refuse(deep("10")), "p0: must be at most 9")
}

func TestDefinitions_OrdinaryOnesAreWhole(t *testing.T) {
	prose := strings.Repeat("A sentence. ", 800) + "The end."
	f := load(t, v30+oneOperation("get", "/", "summary: Short, description: "+prose+
		", parameters: [{name: a, in: query, description: First. Second., schema: {description: Third.}}]"), openapi.Options{})
	assert.Equal(t, "Short\n\n"+prose, f.spec().Description)
	assert.Contains(t, f.schema(), `First. Second.\n\nThird.`)
}

func TestDefinitions_FitAnyBudget(t *testing.T) {
	var wide, open, values []string
	for i := range 3000 {
		wide = append(wide, fmt.Sprintf("p%d: {type: string}", i))
		open = append(open, fmt.Sprintf("p%d: {}", i))
		values = append(values, fmt.Sprint("value", i))
	}
	for name, c := range map[string]struct{ description, schema string }{
		"long prose":     {strings.Repeat("é<> ", 20_000), "{properties: {need: {}}}"},
		"many arguments": {"Wide", "{required: [need], properties: {" + strings.Join(wide, ", ") + ", need: {}}}"},
		"open arguments": {"Open", "{required: [need], properties: {" + strings.Join(open, ", ") + ", need: {}}}"},
		"a long enum":    {"Enum", "{properties: {need: {enum: [" + strings.Join(values, ", ") + "]}}}"},
	} {
		for _, budget := range []int{1_000, 4_321, 16_000} {
			t.Run(fmt.Sprint(name, " in ", budget), func(t *testing.T) {
				f := load(t, v30+oneOperation("post", "/", "description: "+c.description+
					", requestBody: {required: true, content: {application/json: {schema: "+c.schema+"}}}"), openapi.Options{MaxDefinitionBytes: budget})
				assert.LessOrEqual(t, definitionSize(t, f.spec()), budget)
				assert.Contains(t, f.schema(), `"need":`)
			})
		}
	}
}

func TestDefinitions_CutVariantsMayOverlap(t *testing.T) {
	variant := func(tag string) string {
		return "{type: object, properties: {" + strings.Repeat(tag, 2000) + ": {}}, required: [" + tag + "]}"
	}
	document := v30 + withBody("application/json", "{schema: {oneOf: ["+variant("a")+", "+variant("b")+"]}}")
	f := load(t, strings.ReplaceAll(document, "properties: {", "properties: {? "), openapi.Options{MaxDefinitionBytes: 1000})
	assert.Contains(t, f.schema(), `"anyOf":[{"type":"object"},{"type":"object"}]`)
	f.refuse(`{"body":{"a":1,"b":1}}`)
}

func TestDefinitions_ChainOfExtensionsDoesNotExplode(t *testing.T) {
	components := "E0: {type: object}"
	for i := 1; i <= 40; i++ {
		extension := fmt.Sprintf("{allOf: [{$ref: '@E%d'}, {minProperties: 0}]}", i-1)
		components += fmt.Sprintf(", E%d: {properties: {a: %s, b: %[2]s}}", i, extension)
	}
	withSchema(t, v30, `{$ref: '@E40'}`, components).send(`{"a":{"b":{}}}`)
}
