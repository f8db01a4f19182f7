package fantasy_test

import (
	"context"
	"errors"
	"testing"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/adapt"
	tbfantasy "github.com/toolbelt/toolbelt/contrib/fantasy"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func TestAPauseThatCouldNotBeContinuedIsAPlainError(t *testing.T) {
	ownTool := func(name string, err error) fantasy.AgentTool {
		return fantasy.NewAgentTool(name, "Fantasy's own.", func(context.Context, struct{}, fantasy.ToolCall) (fantasy.ToolResponse, error) {
			return fantasy.NewTextResponse("done"), err
		})
	}
	own := fantasy.WithTools(ownTool("own", nil), ownTool("broken", errors.New("the disk is full")))
	sharedID := adaptertest.Calls("own", "refund")
	sharedID.Calls[1].ID = sharedID.Calls[0].ID

	for name, c := range map[string]struct {
		reply  adaptertest.Reply
		pauses bool
	}{
		"beside a tool that works": {adaptertest.Calls("refund", "own"), true},
		"beside a tool that fails": {adaptertest.Calls("refund", "broken"), false},
		"with another tool's id":   {sharedID, false},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, streaming bool) {
				provider, err := openai.New(openai.WithBaseURL(adaptertest.NewServer(t, c.reply).URL), openai.WithAPIKey("none"))
				require.NoError(t, err)
				model, err := provider.LanguageModel(t.Context(), "scripted")
				require.NoError(t, err)
				shop := adaptertest.NewShop(t)
				set, err := tbfantasy.New(shop.Registry)
				require.NoError(t, err)

				if streaming {
					_, err = set.Agent(model, own).Stream(t.Context(), fantasy.AgentStreamCall{Prompt: "Go."})
				} else {
					_, err = set.Agent(model, own).Generate(t.Context(), fantasy.AgentCall{Prompt: "Go."})
				}
				require.Error(t, err)
				_, isPaused := errors.AsType[*adapt.Paused](err)
				assert.Equal(t, c.pauses, isPaused, err)
				assert.Empty(t, shop.Ran())
			})
		})
	}
}
