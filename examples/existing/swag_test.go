package main

import (
	"encoding/json"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/swaggo/swag"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/existing/internal/swagged"
)

// swagSchema has swag's own parser read the source of package swagged, and returns its schema for an Order.
func swagSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	parser := swag.New(swag.SetDebugger(silent{}))
	require.NoError(t, parser.ParseAPI("internal/swagged", "swagged.go", 1))
	text, err := json.Marshal(map[string]any{
		"$ref":        "#/definitions/swagged.Order",
		"definitions": parser.GetSwagger().Definitions,
	})
	require.NoError(t, err)

	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("mem:swag", parseJSON(t, string(text))))
	schema, err := compiler.Compile("mem:swag")
	require.NoError(t, err)
	return schema
}

type silent struct{}

func (silent) Printf(string, ...any) {}

func parseJSON(t *testing.T, text string) (value any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

const validOrder = `{"name":"ab"}`

func TestSwagAgreesOnValues(t *testing.T) {
	theirs := swagSchema(t)
	tool := echo[swagged.Order](t, toolbelt.NoRepair())
	verdicts := map[bool]int{}
	for _, args := range append(variations(t, validOrder,
		`"name":"a"`, `"name":"éééé"`, `"name":"abcde"`,
		`"count":0`, `"count":1`, `"count":10`, `"count":11`,
		`"price":-0.5`, `"price":0`, `"price":0.3`, `"price":99.5`,
		`"unit":"c"`, `"unit":"kelvin"`, `"unit":""`,
		`"level":2`, `"level":4`, `"ratio":1.5`, `"ratio":2`,
		`"colours":["red","red"]`, `"colours":["red","pink"]`,
		`"scores":[1,5]`, `"scores":[0]`, `"scores":[6]`,
		`"codes":["ab"]`, `"codes":["abcd"]`, `"codes":[]`, `"codes":["a","a"]`, `"codes":["a","b","c"]`,
		`"email":"a@example.com"`, `"email":"a"`,
		`"keys":["123e4567-e89b-42d3-a456-426614174000"]`, `"keys":["1"]`,
		`"size":"extra large"`, `"size":"extra"`,
		`"note":"text"`, `"id":7`, `"line":{"sku":"a"}`, `"line":{}`, `"line":{"sku":"a","weight":-1}`,
	), `{}`) {
		isValid := theirs.Validate(parseJSON(t, args)) == nil
		verdicts[isValid]++
		res := tool.Call(t.Context(), args)
		assert.Equal(t, isValid, !res.IsError(), "%s\n%s", args, res.Text)
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 10)
}

func TestSwagAgreesOnWhatIsShown(t *testing.T) {
	theirs := swagSchema(t).Ref.Properties
	var ours struct {
		Properties map[string]struct {
			Title    string
			ReadOnly bool
			Default  any
		}
	}
	require.NoError(t, json.Unmarshal(echo[swagged.Order](t).Spec().InputSchema, &ours))

	require.Len(t, ours.Properties, len(theirs))
	assert.NotContains(t, ours.Properties, "role")
	for name, property := range theirs {
		require.Contains(t, ours.Properties, name)
		assert.Equal(t, property.Title, ours.Properties[name].Title, name)
		assert.Equal(t, property.ReadOnly, ours.Properties[name].ReadOnly, name)
		if property.Default != nil {
			assert.Equal(t, *property.Default, ours.Properties[name].Default, name)
		}
	}
}
