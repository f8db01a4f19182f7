package api

import "github.com/toolbelt/toolbelt/internal/jsonx"

// Chat is OpenAI's Chat Completions, and the many protocols copied from it.
type Chat struct {
	plainList
	OmitEmptySchema bool // a tool without arguments has no parameters
	NamedChoice     bool // tool_choice can name one tool
	AllowedTools    bool // and several
}

func (c Chat) Define(t Tool) value {
	function := t.heading()
	if !c.OmitEmptySchema || !t.NoArguments || t.Strict {
		function.Set("parameters", t.Schema)
	}
	if t.Strict {
		function.Set("strict", jsonx.NewBool(true))
	}
	return typed("function", function.As("function"))
}

func (c Chat) Fields(list value, choice Choice) (value, error) {
	canName := c.AllowedTools || c.NamedChoice && choice.forcesOne()
	if len(choice.Names) > 0 && !canName {
		return value{}, ErrSubset
	}
	point := func(name string) value {
		return typed("function", jsonx.Nest("name", jsonx.NewText(name)).As("function"))
	}
	allow := func(members ...value) value {
		return typed("allowed_tools", jsonx.NewObject(members...).As("allowed_tools"))
	}
	return openAIFields(list, choice, point, allow), nil
}

// openAIFields serves Chat and Responses, which differ in how they point at a
// tool and wrap a list of allowed ones.
func openAIFields(list value, c Choice, point func(name string) value, allow func(...value) value) value {
	mode := "auto"
	switch {
	case c.None:
		mode = "none"
	case c.Required:
		mode = "required"
	}
	fields := jsonx.Nest("tools", list)
	switch {
	case c.forcesOne():
		fields.Set("tool_choice", point(c.Names[0]))
	case len(c.Names) > 0:
		var tools []value
		for _, name := range c.Names {
			tools = append(tools, point(name))
		}
		fields.Set("tool_choice", allow(jsonx.TextMember("mode", mode), jsonx.NewArray(tools...).As("tools")))
	case c.None || c.Required:
		fields.Set("tool_choice", jsonx.NewString(mode))
	}
	if c.Serial {
		fields.Set("parallel_tool_calls", jsonx.NewBool(false))
	}
	return fields
}

// Results puts media that go after the results into one user message, because
// nothing may come between the tool messages.
func (Chat) Results(results []Result, place MediaPlace) []value {
	var messages, attached []value
	for _, r := range results {
		content := jsonx.NewText(r.Text)
		switch {
		case len(r.Media) == 0:
		case place == InResults:
			content = jsonx.NewArray(chatParts(r.Text, r.Media)...)
		default:
			attached = append(attached, chatParts(r.mediaLabel(), r.Media)...)
		}
		messages = append(messages, jsonx.NewObject(
			jsonx.TextMember("role", "tool"), jsonx.TextMember("tool_call_id", r.SureID), content.As("content")))
	}
	return append(messages, message("user", "content", attached)...)
}

func chatParts(text string, media []Media) []value {
	parts := []value{textPart(text)}
	for _, m := range media {
		url := m.dataURL()
		if m.isImage() {
			parts = append(parts, typed("image_url", jsonx.Nest("url", url).As("image_url")))
			continue
		}
		file := jsonx.NewObject(jsonx.TextMember("filename", m.Name), url.As("file_data"))
		parts = append(parts, typed("file", file.As("file")))
	}
	return parts
}

// chatCall returns a call as Chat and Cohere replay it.
func chatCall(c *Call) value {
	name := jsonx.TextMember("name", c.replayName())
	kind := "function"
	var body value
	if c.Owner == FreeText {
		kind = "custom"
		body = jsonx.NewObject(name, jsonx.TextMember("input", c.args.String()))
	} else {
		body = jsonx.NewObject(name, jsonx.TextMember("arguments", c.replayText()))
	}
	return jsonx.NewObject(jsonx.TextMember("id", c.ID), jsonx.TextMember("type", kind), body.As(kind))
}
