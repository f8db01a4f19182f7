package toolbelt_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestExpressionTrees(t *testing.T) {
	var variants []string
	for op := range strings.FieldsSeq("add sub mul div min max") {
		variants = append(variants, `{"type":"object","required":["op"],"properties":{"op":{"const":"`+op+`"},"args":{"type":"array","items":{"$ref":"#/$defs/e"}}}}`)
	}
	c := echoRaw(`{"properties":{"e":{"$ref":"#/$defs/e"}},"$defs":{"e":{"oneOf":[` + strings.Join(variants, ",") + `,{"type":"number"}]}}}`)
	tree := func(leaf string) string {
		return `{"e":` + strings.Repeat(`{"op":"add","args":[`, 40) + leaf + strings.Repeat("]}", 40) + "}"
	}
	assert.Equal(t, tree("1"), rawInput(c.Call(t.Context(), tree("1"))))
	refused(t, c, tree(`{"op":"pow"}`), `args[0].op: must be one of "add", "sub"`)
}

func TestLargeValuesUnderUnusualSchemas(t *testing.T) {
	ones := strings.Repeat("1,", 11_000)
	c := echoRaw(`{"$dynamicAnchor":"n","oneOf":[{"required":["k"],"properties":{"k":{"const":"a"},"c":{"$dynamicRef":"#n"}}},` +
		`{"required":["k"],"properties":{"k":{"const":"b"},"l":{"items":{"type":"integer"}}}}]}`)
	assert.False(t, c.Call(t.Context(), `{"k":"a","c":{"k":"b","l":[`+ones+`1]}}`).IsError())
	refused(t, c, `{"k":"b","l":[`+ones+`true]}`, "l[11000]: must be an integer")
}

func TestARuleThatStopsHoldingAfterTheCheck(t *testing.T) {
	decodes, runs := 0, 0
	decode := func(json.RawMessage) ([]string, error) {
		decodes++
		if decodes > 1 {
			return nil, &toolbelt.ArgumentError{Problems: []toolbelt.Problem{{Path: "at", Message: "must be in the future"}}}
		}
		return []string{"soon"}, nil
	}
	run := func(context.Context, []string) (any, error) {
		runs++
		return nil, nil
	}
	var seen any
	look := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			seen = req.Input()
			return next(ctx, req)
		}
	})
	refused(t, toolbelt.Decoded("remind", "", json.RawMessage(`{}`), decode, run, look), `{}`, "at: must be in the future")
	assert.Equal(t, []string{"soon"}, seen)
	assert.Zero(t, runs)
}

// FuzzSchema checks that any schema is refused or gives a tool that answers every call.
func FuzzSchema(f *testing.F) {
	f.Add(`{"properties":{"a":{"anyOf":[{"$ref":"#"},{"type":"array","prefixItems":[{"const":1}],"items":false},{"enum":["x",null]}]}},"required":["a"]}`, `{"A":{"a":"[1]"}}`)
	f.Add(`{"oneOf":[{"properties":{"k":{"const":"a"}},"required":["k"]},{"propertyNames":{"maxLength":1}}],"dependencies":{"k":["b"]},"patternProperties":{"^x":true}}`, `{"k":"A","xx":1}`)
	f.Fuzz(func(t *testing.T, schema, args string) {
		if c := echoRaw(schema); c.Err() == nil {
			res := c.Call(t.Context(), args)
			checkSafe(t, res, 32_000)
			require.Contains(t, []toolbelt.Status{toolbelt.StatusOK, toolbelt.StatusInvalid}, res.Status, "%+v", res.Err)
		}
	})
}
