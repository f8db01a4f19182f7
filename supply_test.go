package toolbelt_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

func TestSuppliedArguments(t *testing.T) {
	type input struct {
		Amount int    `json:"amount"`
		Tenant string `json:"tenant_id" toolbelt:"host" validate:"required"`
	}
	supply := toolbelt.Supply("tenant_id", tenantOf)
	typed := echo[input](supply)
	dynamic := echoRaw(`{"properties":{"amount":{},"tenant_id":{"type":"string"}},"required":["tenant_id"]}`, supply)
	ann := as(t, "ann", "t1")

	for name, tool := range map[string]*toolbelt.Callable{"typed": typed, "dynamic": dynamic} {
		t.Run("the model cannot see or send it: "+name, func(t *testing.T) {
			assert.NotContains(t, string(tool.Spec().InputSchema), "tenant")
			for _, args := range []string{
				`{"amount":1,"tenant_id":"x"}`,
				`{"amount":1,"TenantID":"x"}`,
				`{"amount":1,"tenant\u005fid":"x"}`,
				`{"amount":1,"tenant_id":null}`,
				`{"args":{"amount":1,"tenant-id":"x"}}`,
				`"{'amount':1,'tenant_id':'x'}"`,
			} {
				res := tool.Call(ann, args)
				assert.Equal(t, toolbelt.StatusInvalid, res.Status, args)
				assert.Nil(t, res.Value, args)
			}
			assert.NotContains(t, tool.Call(ann, `{"amount":{},"amount":1,"tenan_id":"x"}`).Text, "tenant")
		})
		t.Run("the call does not run without it: "+name, func(t *testing.T) {
			assert.Equal(t, toolbelt.StatusSkipped, tool.Call(t.Context(), `{"amount":1}`).Status)
		})
	}
	t.Run("the field's own rules hold", func(t *testing.T) {
		assert.Equal(t, toolbelt.StatusSkipped, typed.Call(as(t, "ann", ""), `{"amount":1}`).Status)
	})
	t.Run("a dynamic tool gets it among its arguments", func(t *testing.T) {
		assert.Equal(t, `{"amount":1,"tenant_id":"t1"}`, rawInput(dynamic.Call(ann, `{"amount":1}`)))
	})
	t.Run("it must fit a field", func(t *testing.T) {
		mistaken(t, echo[Paging](supply), `"tenant_id"`)
		mistaken(t, echo[Paging](toolbelt.Supply("page", tenantOf)), "gives string")
	})
}

func TestSuppliedValuesStayTheHosts(t *testing.T) {
	type input struct {
		Cart *[]string `json:"cart"`
		Ctx  any       `json:"ctx"`
	}
	add := func(_ context.Context, in input) (any, error) {
		*in.Cart = append(*in.Cart, "tea")
		return nil, in.Ctx.(context.Context).Err()
	}
	var cart []string
	tool := toolbelt.Func("add", "", add, toolbelt.Idempotent(), toolbelt.Retry(2, time.Millisecond),
		toolbelt.Supply("cart", func(context.Context) (*[]string, error) { return &cart, nil }),
		toolbelt.Supply("ctx", func(ctx context.Context) (any, error) { return ctx, nil }))
	assert.NoError(t, tool.Call(t.Context(), "{}").Err)
	assert.Equal(t, []string{"tea"}, cart)
}

func TestADynamicToolIsSuppliedAKeyThatItsSchemaLeavesOut(t *testing.T) {
	shop := toolbelt.Supply("shop", func(context.Context) (string, error) { return "s1", nil })
	assert.JSONEq(t, `{"shop":"s1"}`, string(accepted[json.RawMessage](t, echoRaw(`{"type":"object"}`, shop), `{}`)))
}

func TestASharedSupplyLeavesNoNestedKeyToTheModel(t *testing.T) {
	type body struct {
		Tenant string `json:"tenant_id"`
	}
	type twice struct {
		Tenant string `json:"tenant_id"`
		Body   body   `json:"body"`
	}
	const bodySchema = `{"properties":{"tenant_id":{"type":"string"}}}`
	defs := toolbelt.Definitions(json.RawMessage(`{"Body":` + bodySchema + `}`))
	for name, tool := range map[string]*toolbelt.Callable{
		"nested":                   echoRaw(`{"properties":{"body":` + bodySchema + `}}`),
		"nested, in a definition":  echoRaw(`{"properties":{"body":{"$ref":"#/$defs/Body"}}}`, defs),
		"behind the root's $ref":   echoRaw(`{"type":"object","$ref":"#/$defs/Body"}`, defs),
		"at the top and nested":    echoRaw(`{"properties":{"tenant_id":{},"body":` + bodySchema + `}}`),
		"the same in a typed tool": echo[twice](),
		"as an alias":              echoRaw(`{"properties":{"tenant":{}},"patternProperties":{"^tenant_id$":{}}}`),
	} {
		t.Run(name, func(t *testing.T) {
			tools := toolbelt.WithAll([]*toolbelt.Callable{tool}, toolbelt.Supply("tenant_id", tenantOf))
			mistaken(t, tools[0], `"tenant_id" stands below the top of the input`)
		})
	}
	t.Run("the only argument, in another spelling", func(t *testing.T) {
		tools := []*toolbelt.Callable{echo[body](), echo[string](toolbelt.Arg("tenantId", ""))}
		mistaken(t, toolbelt.WithAll(tools, toolbelt.Supply("tenant_id", tenantOf))[1], `no field with the JSON name "tenant_id"`)
	})
}
