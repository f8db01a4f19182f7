package api

import (
	"cmp"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func (Ollama) NewReader(r *Reply) Reader {
	r.mayRound = true // some of its parsers decode arguments into float64
	return &ollamaReader{Reply: r}
}

type ollamaReader struct {
	*Reply
	thinking strings.Builder
}

func (r *ollamaReader) Whole(v *value) bool {
	isCohere := v.Get("finish_reason") != nil
	if !v.Get("message").Is(jsonx.Object) || isCohere {
		return false
	}
	r.Event(v)
	r.ended = !v.FalseAt("done")
	return true
}

func (r *ollamaReader) Event(v *value) {
	m := v.At("message")
	r.say(m.TextAt("content"))
	r.thinking.WriteString(m.TextAt("thinking"))
	for _, item := range m.ItemsAt("tool_calls") {
		call := r.begin(&Call{ID: item.TextAt("id"), Name: item.TextAt("function", "name")})
		call.add(argText(item.At("function", "arguments")))
	}
	if reason := v.TextAt("done_reason"); reason != "" || v.TrueAt("done") {
		r.stop(cmp.Or(reason, "stop"))
	}
}

// adopt has nothing to do, since Replay reads the reply's own text and calls.
func (r *ollamaReader) adopt(string, []*Call) {}

func (r *ollamaReader) Replay() []value {
	var calls []value
	for _, c := range r.Calls() {
		function := jsonx.NewObject(jsonx.TextMember("name", c.replayName()), c.replayInput().As("arguments"))
		calls = append(calls, withID(c.ID, function.As("function")))
	}
	if len(calls) == 0 && r.text.Len() == 0 {
		return nil
	}
	m := jsonx.NewObject(jsonx.TextMember("role", "assistant"), jsonx.TextMember("content", r.Text()))
	if r.thinking.Len() > 0 {
		m.Set("thinking", jsonx.NewText(r.thinking.String()))
	}
	if len(calls) > 0 {
		m.Set("tool_calls", jsonx.NewArray(calls...))
	}
	return []value{m}
}
