package adapt_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A checkout is an agent's tools, and the calls to them that ran.
type checkout struct {
	start func() // does what the framework does at the start of a run
	ask   func() // and before a request to the model
	call  func(ctx context.Context, tool, args string) string
	ran   []string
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
			if in.Card == "slow" {
				return "", toolbelt.ErrOutcomeUnknown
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
	byName := map[string]T{}
	c.start = func() {
		for _, tool := range tools {
			byName[tool.Name()] = tool
		}
	}
	c.ask = func() {
		for _, tool := range tools {
			tool.Name()
			tool.Description()
		}
	}
	c.call = func(ctx context.Context, name, args string) string {
		out, _ := byName[name].Call(ctx, args)
		return any(out).(string)
	}
	c.start()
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
			c.call(t.Context(), "ship", "{}")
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

func TestNothingRunsBehindAnUnknownOutcome(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", `{"card":"slow"}`)
		assert.Contains(t, c.call(t.Context(), "look", "{}"), "the outcome of the earlier call to charge is unknown")
	})
}

func TestAnAgentWithItsToolsInThePromptIsNotHeld(t *testing.T) {
	c := new(checkout)
	connect[string](c, adapt.LangChain(c.registry(t)))
	c.ask()
	c.start()
	c.call(t.Context(), "charge", expired)
	assert.Equal(t, "done", c.call(t.Context(), "charge", "{}"))
}

func TestALoopThatDescribesItsToolsOnceIsNotHeldForGood(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", expired)
		for range 2 {
			assert.Contains(t, c.call(t.Context(), "charge", "{}"), "Call it again")
		}
		assert.Equal(t, "done", c.call(t.Context(), "charge", "{}"))

		c.call(t.Context(), "charge", expired)
		assert.Equal(t, "done", c.call(t.Context(), "ship", "{}"))
	})
}

func TestAgentsThatShareTheirToolsAreHeldApart(t *testing.T) {
	inBothFrameworks(t, func(t *testing.T, c *checkout) {
		c.ask()
		c.call(t.Context(), "charge", expired)
		var other sync.WaitGroup
		other.Go(func() {
			c.start()
			c.ask()
			assert.Equal(t, "done", c.call(t.Context(), "ship", "{}"))
		})
		other.Wait()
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
