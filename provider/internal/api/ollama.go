package api

import "github.com/toolbelt/toolbelt/internal/jsonx"

// Ollama is Ollama's own /api/chat.
type Ollama struct{ plainList }

func (Ollama) Define(t Tool) value {
	t.Strict = false
	return Chat{}.Define(t)
}

// Fields has no tool choice to write, so it forbids calls by sending no tools.
func (Ollama) Fields(list value, c Choice) (value, error) {
	switch {
	case c.None:
		return jsonx.NewObject(), nil
	case c.Required:
		return value{}, errRequired
	case c.Serial:
		return value{}, errSerial
	case len(c.Names) > 0:
		return value{}, ErrSubset
	}
	return jsonx.Nest("tools", list), nil
}

func (Ollama) Results(results []Result, _ MediaPlace) []value {
	var messages []value
	for _, r := range results {
		m := jsonx.NewObject(
			jsonx.TextMember("role", "tool"), jsonx.TextMember("content", r.Text), jsonx.TextMember("tool_name", r.Name))
		if r.ID != "" {
			m.Set("tool_call_id", jsonx.NewText(r.ID))
		}
		var images []value
		for _, image := range r.Media {
			images = append(images, image.base64())
		}
		if len(images) > 0 {
			m.Set("images", jsonx.NewArray(images...))
		}
		messages = append(messages, m)
	}
	return messages
}

// withID returns an object of members, after an "id" unless that is empty.
// Ollama and Gemini pair calls and results by position where they have no ids.
func withID(id string, members ...value) value {
	if id != "" {
		members = append([]value{jsonx.TextMember("id", id)}, members...)
	}
	return jsonx.NewObject(members...)
}
