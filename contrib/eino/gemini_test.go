package eino_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/eino"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

const largeID = `{"id":9007199254740993}`

func TestOnlyAnObjectThatGeminiWouldRoundBecomesText(t *testing.T) {
	for text, prefix := range map[string]string{
		largeID: "JSON: ",
		` {"rows":[{"id":-9223372036854775808}]}`:        "JSON: ",
		`{"amount":0.12345678901234567890}`:              "JSON: ",
		`{"tiny":1e-400}`:                                "JSON: ",
		`{"id":9007199254740992}`:                        "",
		`{"id":"9007199254740993"}`:                      "",
		`{"all":[0,-0.0,0.1,1.50,1E+21,100,-0.00025e3]}`: "",
		`[9007199254740993]`:                             "",
		largeID + " is the order":                        "",
	} {
		get := returning("get", text)
		m := &scripted{name: "get", args: `{}`, finish: "STOP"}
		assert.Equal(t, prefix+text, run(t, configOf(t, eino.Config, get), m, false).Content)
		run(t, configOf(t, eino.MultimodalConfig, get), m, true)
		assert.Equal(t, prefix+text, m.result.UserInputMultiContent[0].Text)
	}
}

func TestALargeNumberIsLeftAloneForOtherReaders(t *testing.T) {
	for _, finish := range []string{"", "stop", "tool_calls", "tool_use"} {
		m := &scripted{name: "get", args: `{}`, finish: finish}
		assert.Equal(t, largeID, run(t, configOf(t, eino.Config, returning("get", largeID)), m, false).Content)
	}
	final := returning("get", toolbelt.Output{Value: largeID, Final: true})
	m := &scripted{name: "get", args: `{}`, finish: "STOP"}
	assert.Equal(t, largeID, run(t, configOf(t, eino.Config, final), m, false).Content)
}

func TestAnAgenticGeminiGetsALargeNumberAsText(t *testing.T) {
	reg := toolbelt.NewRegistry()
	assert.NoError(t, reg.Add(returning("get", largeID)))
	for name, want := range map[string]string{"Gemini": "JSON: " + largeID, "Claude": largeID} {
		texts := agenticKind(metas[name]).play(true)(t.Context(), t, reg, adaptertest.ReplyOf("get", `{}`))
		assert.Equal(t, []string{want}, texts)
	}
}
