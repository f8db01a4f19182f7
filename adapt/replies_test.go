package adapt_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A checkout is an agent's tools, and the calls to them that ran.
type checkout struct {
	ask   func() // does what the framework does before a request to the model
	call  func(ctx context.Context, tool, args string) string
	ran   []string
	while func() // runs inside the tool look
}

func (c *checkout) registry(t *testing.T, opts ...toolbelt.Option) *toolbelt.Registry {
	type order struct {
		Card string `json:"card,omitempty"`
	}
	tool := func(name string, opts ...toolbelt.Option) *toolbelt.Callable {
		return toolbelt.Func(name, "Do it.", func(_ context.Context, in order) (string, error) {
			if in.Card == "expired" {
				return "", toolbelt.Errorf("declined")
			}
			if name == "look" && c.while != nil {
				c.while()
			}
			c.ran = append(c.ran, name)
			return "done", nil
		}, opts...)
	}
	reg := toolbelt.NewRegistry(opts...)
	require.NoError(t, reg.Add(tool("charge"), tool("ship"), tool("look", toolbelt.ReadOnly()), tool("refund", toolbelt.Destructive())))
	return reg
}

func connect[Out any, T callable[Out]](c *checkout, tools []T) {
	c.ask = func() {
		for _, tool := range tools {
			tool.Description()
		}
	}
	c.call = func(ctx context.Context, name, args string) string {
		for _, tool := range tools {
			if tool.Name() == name {
				out, _ := tool.Call(ctx, args)
				return any(out).(string)
			}
		}
		return "no such tool"
	}
}

func inBothFrameworks(t *testing.T, test func(*testing.T, *checkout), opts ...toolbelt.Option) {
	t.Run("langchaingo", func(t *testing.T) {
		c := new(checkout)
		connect[string](c, adapt.LangChain(c.registry(t, opts...)))
		test(t, c)
	})
	t.Run("Microsoft", func(t *testing.T) {
		c := new(checkout)
		connect[any](c, adapt.AgentFramework(c.registry(t, opts...)))
		test(t, c)
	})
}

const expired = `{"card":"expired"}`

func TestAWriteIsHeldBehindOneOfItsReplyThatFailed(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		for _, first := range [][2]string{{"charge", expired}, {"charge", `{"cart":[]}`}, {"refund", "{}"}} {
			c.ran = nil
			c.ask()
			c.call(t.Context(), first[0], first[1])
			assert.Contains(t, c.call(t.Context(), "ship", "{}"), "the earlier call to "+first[0]+" did not succeed")
			c.call(t.Context(), "look", "{}")
			c.call(t.Context(), "charge", "{}")
			assert.Equal(t, []string{"look"}, c.ran)

			c.ask()
			c.call(t.Context(), "charge", "{}")
			c.call(t.Context(), "ship", "{}")
			assert.Equal(t, "look charge ship", strings.Join(c.ran, " "))
		}
	})
}

func TestAnAgentThatDescribesItsToolsOnceIsHeldOnce(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", expired)
		assert.Contains(t, c.call(t.Context(), "charge", `{"card":"new"}`), "Call it again")
		assert.Equal(t, "done", c.call(t.Context(), "charge", `{ "card": "new" }`))

		c.call(t.Context(), "charge", expired)
		assert.Equal(t, "done", c.call(t.Context(), "charge", "{}"))
	})
}

func TestAFailureHoldsBackOnlyItsOwnRun(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", expired)
		assert.Equal(t, "done", c.call(toolbelt.WithCaller(t.Context(), "bob"), "ship", "{}"))
		assert.Equal(t, "done", c.call(toolbelt.WithRun(t.Context(), "other"), "ship", "{}"))

		c.while = c.ask // another agent goes on to its next request
		c.call(t.Context(), "look", "{}")
		assert.Contains(t, c.call(t.Context(), "ship", "{}"), "did not run")
	})
}

func TestCallsThatNeedNoOrderAreNotHeld(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.call(t.Context(), "charge", expired)
		assert.Equal(t, "done", c.call(t.Context(), "ship", "{}"), "no model was shown the tools")
	})
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", expired)
		assert.Equal(t, "done", c.call(t.Context(), "ship", "{}"))
	}, toolbelt.IndependentCalls())
}
