package main

import (
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demotest"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

func TestOnDemand(t *testing.T) {
	demotest.OnDemand{
		Fake: providertest.OpenAIResponses, ToolsField: "tools", SearchTool: "tool_search",
		Run: func(url string, view *toolbelt.Registry, stream bool) (string, error) {
			client := scripted(url)
			return runResponses(t.Context(), &client, view, stream)
		},
		Sent: []string{
			`"tools":[{"type":"function","name":"reply",`,
			`},{"type":"tool_search","execution":"client","description":`,
			`"arguments":{"query":"my order"}`,
			`{"type":"tool_search_output","call_id":"search_1","execution":"client","status":"completed","tools":[]}`,
			`"call_id":"search_3","execution":"client","status":"completed","tools":[{"type":"function","name":"check_stock"`,
			`"strict":true,"defer_loading":true}`,
		},
	}.Check(t)
}
