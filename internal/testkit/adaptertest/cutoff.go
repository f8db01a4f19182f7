package adaptertest

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
)

// RunCutOff checks that of a reply that is cut off, all calls run but the last, and the model is told.
func RunCutOff(t *testing.T, play Play) {
	t.Helper()
	EachCutOff(t, func(t *testing.T, shop *Shop, reply Reply) {
		var whole []string
		for _, c := range reply.Calls[:len(reply.Calls)-1] {
			whole = append(whole, c.Name)
		}
		texts := play(t.Context(), t, shop.Registry, reply)
		assert.Equal(t, strings.Join(whole, " "), shop.Ran())
		require.Len(t, texts, len(reply.Calls))
		assert.Contains(t, texts[len(texts)-1], "did not run")
	})
}

// EachCutOff runs a subtest for each of several replies whose last call is cut off,
// with a shop whose tools would take any arguments. They include every such
// recording. A [Server] sends one as it is to a client of its own format and mode,
// and sends its calls to any other.
func EachCutOff(t *testing.T, test func(t *testing.T, shop *Shop, reply Reply)) {
	t.Helper()
	for name, args := range map[string]string{"before the arguments": "", "after the brace": "{", "within a value": `{"order":"A-`} {
		t.Run(name, func(t *testing.T) {
			reply := ReplyOf("read", `{"order":"A-1"}`, "ship", args)
			reply.CutOff = true
			test(t, NewShop(t), reply)
		})
	}
	t.Run("recorded", func(t *testing.T) {
		type entry struct {
			File, Wire string
			Stream     bool
			Features   []string
		}
		entries := shareddata.Lines[entry](t, "data/streams", "index.jsonl")
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !slices.Contains(e.Features, "truncated") })
		require.NotEmpty(t, entries)
		for _, e := range entries {
			t.Run(e.File, func(t *testing.T) {
				recording := &Recording{Wire: e.Wire, Stream: e.Stream, Body: readStreamFile(t, e.File)}
				reply := Reply{Calls: recordedCalls(t, e.File), CutOff: true, Recording: recording}
				test(t, shopFor(t, reply.Calls), reply)
			})
		}
	})
}

func readStreamFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile(shareddata.Path(t, "data/streams/"+name))
	require.NoError(t, err)
	return data
}

func recordedCalls(t *testing.T, file string) (calls []toolbelt.Call) {
	stem, _, _ := strings.Cut(file, ".")
	var expected []struct{ ID, Name, Raw string }
	require.NoError(t, json.Unmarshal(readStreamFile(t, stem+".expected.json"), &expected))
	for _, c := range expected {
		calls = append(calls, toolbelt.Call{ID: c.ID, Name: c.Name, Args: c.Raw})
	}
	return calls
}

// shopFor returns a shop that also has a tool for each of calls.
func shopFor(t *testing.T, calls []toolbelt.Call) *Shop {
	shop := NewShop(t)
	for _, c := range calls {
		run := func(context.Context, json.RawMessage) (any, error) {
			shop.note(&shop.ran, c.Name)
			return "ok", nil
		}
		require.NoError(t, shop.Add(toolbelt.Dynamic(c.Name, "Takes anything.", json.RawMessage(`{"type":"object"}`), run)))
	}
	return shop
}
