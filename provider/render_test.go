package provider_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

func TestLimitsNameTheTool(t *testing.T) {
	var specs []toolbelt.Spec
	for i := range 130 {
		specs = append(specs, spec(fmt.Sprint("t", i+1), oneString))
	}
	_, err := provider.OpenAIChat.Render(specs)
	require.ErrorContains(t, err, `at most 128 tools, and "t129" is number 129 of 130`)
	assert.Len(t, render(t, provider.OpenAIChat.With(func(r *provider.Rules) { r.MaxTools = 0 }), specs...), 130)

	_, err = provider.Cohere.Render([]toolbelt.Spec{spec("a-b", oneString), spec("a_b", oneString)})
	assert.ErrorContains(t, err, `"a-b" and "a_b" would both be named`)
}

func TestALongDescriptionSpills(t *testing.T) {
	s := toolbelt.Spec{Name: "f", Description: strings.Repeat("Très longue phrase. ", 100)}
	function := at(render(t, provider.OpenAIChat, s), 0, "function")
	head := at(function, "description").(string)
	assert.LessOrEqual(t, len(head), 1024)
	assert.Equal(t, s.Description, head+at(function, "parameters", "description").(string))
}

func TestExamplesMeetTheSchemaAsSent(t *testing.T) {
	s := spec("f", `{"type":"object","properties":{"n":{"type":"integer"}}}`)
	s.Examples = []json.RawMessage{[]byte(`{"n":9007199254740993}`), []byte(`{"other":1}`)}
	assert.Equal(t, `[{"n":9007199254740993},{"other":1}]`, encode(t, at(render(t, provider.Anthropic, s), 0, "input_examples")))
	assert.Equal(t, `[{"n":9007199254740993}]`, encode(t, at(render(t, provider.Anthropic.Strict(), s), 0, "input_examples")))
}

func TestGeminiOpenAPIFallsBackForOneTool(t *testing.T) {
	fields, notes := request(t, provider.GeminiOpenAPI, registry(t, spec("a", oneString), spec("b", aMap)), provider.Choice{})
	declarations := at(fields, "tools", 0, "functionDeclarations")
	assert.Equal(t, "STRING", at(declarations, 0, "parameters", "properties", "q", "type"))
	assert.Equal(t, "object", at(declarations, 1, "parametersJsonSchema", "properties", "m", "type"))
	assert.Equal(t, provider.NotOpenAPI, notes[len(notes)-1].Kind)
}

func TestCachedDefinitions(t *testing.T) {
	reg := threeTools(t)
	for name, c := range map[string]struct {
		wire   provider.Wire
		choice provider.Choice
		end    string
	}{
		"Anthropic":             {provider.Anthropic.Cached(5 * time.Minute), provider.Choice{}, `,"cache_control":{"type":"ephemeral"}}]`},
		"Anthropic for an hour": {provider.Anthropic.Cached(time.Hour).Strict(), force, `"strict":true,"cache_control":{"type":"ephemeral","ttl":"1h"}}]`},
		"the last of a subset":  {provider.Anthropic.Cached(time.Hour), provider.Choice{Tools: []string{"b"}}, `"ttl":"1h"}}]`},
		"Bedrock":               {provider.Bedrock.Cached(5 * time.Minute), provider.Choice{}, `},{"cachePoint":{"type":"default"}}]}`},
		"Bedrock for an hour":   {provider.Bedrock.Cached(time.Hour), provider.Choice{}, `{"cachePoint":{"type":"default","ttl":"1h"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 { // marking must leave the kept plan alone
				req, err := c.wire.Request(reg, c.choice)
				require.NoError(t, err)
				sent := fmt.Sprintf("%s", cmp.Or(req.Fields["tools"], req.Fields["toolConfig"]))
				assert.True(t, strings.HasSuffix(sent, c.end), sent)
				assert.Equal(t, 1, strings.Count(sent, `"cache`))
			}
			assert.Empty(t, render(t, c.wire), "no tools, no mark")
		})
	}
}

func TestACacheThatCannotBeAskedFor(t *testing.T) {
	_, err := provider.OpenAIChat.Cached(time.Hour).Render(nil)
	require.ErrorContains(t, err, "Cached is for Anthropic and Bedrock")
	_, err = provider.Anthropic.Cached(time.Minute).Render(nil)
	assert.ErrorContains(t, err, "five minutes or an hour")
}

func TestAToolThatNoCallCanMeetLeavesTheOthers(t *testing.T) {
	for _, schema := range []string{
		`{"allOf":[{"type":"number"}]}`,
		`{"allOf":[false]}`,
		`{"type":"object","allOf":[{"type":"number"}]}`,
		`{"$ref":"#/$defs/n","$defs":{"n":{"type":"array","items":{"type":"string"}}}}`,
		`{"anyOf":[{"type":"number"},{"type":"string"}]}`,
		`{"enum":[1,2]}`,
		`{"not":{}}`,
	} {
		reg := registry(t, spec("odd", schema), spec("usual", oneString))
		for _, f := range allFormats() {
			tools, err := reg.Render(f)
			require.NoError(t, err, "%s: %s", f, schema)
			assert.Contains(t, string(tools), `"usual"`)
		}
	}
}
