package adapt_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// callable is the frameworks' method set, in which only Call's result differs.
type callable[Out any] interface {
	Name() string
	Description() string
	Call(ctx context.Context, args string) (Out, error)
}

var _ interface {
	callable[any]
	Schema() any
	ReturnSchema() any
} = adapt.AgentFrameworkTool{}

// checkContract runs the rules of all adapters on one framework's tools.
func checkContract[Out any, T callable[Out]](t *testing.T, toolsOf func(*toolbelt.Registry) []T) {
	adaptertest.Run(t, adaptertest.Adapter{HidesProvider: true, Connect: func(t *testing.T, reg *toolbelt.Registry) adaptertest.Call {
		return func(ctx context.Context, name, args string) (string, bool) {
			for _, tool := range toolsOf(reg) {
				if tool.Name() == name {
					out, err := tool.Call(ctx, args)
					require.NoError(t, err)
					return strings.CutPrefix(any(out).(string), "Error: ")
				}
			}
			return "no such tool", true
		}
	}})
}

func TestLangChainKeepsTheContract(t *testing.T)      { checkContract[string](t, adapt.LangChain) }
func TestAgentFrameworkKeepsTheContract(t *testing.T) { checkContract[any](t, adapt.AgentFramework) }

func TestNamesSchemasAndMedia(t *testing.T) {
	reg := toolbelt.NewRegistry()
	draw := func(context.Context, string) (toolbelt.Output, error) {
		return toolbelt.Output{Value: "drawn", Media: []toolbelt.Media{{MIMEType: "image/png", Data: []byte{1}}}}, nil
	}
	require.NoError(t, reg.Add(toolbelt.Func("draw chart", "Draws.", draw, toolbelt.Arg("title", ""))))
	tool := adapt.AgentFramework(reg)[0]
	assert.Equal(t, "draw_chart", tool.Name())
	assert.Equal(t, "Draws.", tool.Description())
	schema, err := json.Marshal(tool.Schema())
	require.NoError(t, err)
	assert.Equal(t, string(reg.Specs()[0].InputSchema), string(schema))
	assert.Contains(t, adapt.LangChain(reg)[0].Description(), string(schema))

	out, err := tool.Call(t.Context(), `{"title":"Sales"}`)
	require.NoError(t, err)
	assert.Contains(t, out, "drawn\n[Not shown: 1 ")
}

func BenchmarkOverhead(b *testing.B) {
	adaptertest.Overhead(b, func(b *testing.B, reg *toolbelt.Registry, _, args string) func() string {
		tool := adapt.LangChain(reg)[0]
		return func() string {
			text, _ := tool.Call(b.Context(), args)
			return text
		}
	})
}

func TestACallWithoutArgumentsMayHaveBeenCutOff(t *testing.T) {
	shop := adaptertest.NewShop(t)
	text, err := adapt.LangChain(shop.Registry)[1].Call(t.Context(), "")
	require.NoError(t, err)
	assert.Contains(t, text, "cut off")
	assert.Empty(t, shop.Ran())
}

func TestASearchDoesNotPromiseToolsThatCannotBeCalled(t *testing.T) {
	view, err := adaptertest.NewShop(t).OnDemand()
	require.NoError(t, err)
	text, err := adapt.LangChain(view)[0].Call(t.Context(), `{"query":"ship"}`)
	require.NoError(t, err)
	assert.Contains(t, text, "cannot load tools")
}

func TestLangChainRunsNoToolThatItMayHaveMistaken(t *testing.T) {
	shop := adaptertest.NewShop(t)
	require.NoError(t, shop.Add(toolbelt.Func("Ship", "Finds a vessel.", func(context.Context, struct{}) (string, error) { return "found", nil })))
	for _, tool := range adapt.LangChain(shop.Registry) {
		text, err := tool.Call(t.Context(), `{}`)
		require.NoError(t, err)
		assert.Equal(t, strings.EqualFold(tool.Name(), "ship"), strings.Contains(text, "differ only in case"), tool.Name())
	}
	assert.Equal(t, "read decline lose", shop.Ran())
}
