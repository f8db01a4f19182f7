package api

import (
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// Anthropic is the Messages API.
type Anthropic struct {
	plainList
	deferLoading
}

func (Anthropic) Define(t Tool) value {
	definition := t.heading()
	definition.Set("input_schema", t.Schema)
	if t.Strict {
		definition.Set("strict", jsonx.NewBool(true))
	}
	if len(t.Examples) > 0 {
		definition.Set("input_examples", jsonx.NewArray(t.Examples...))
	}
	return definition
}

func (Anthropic) MarkCached(definitions []value, ttl string) []value {
	control := typed("ephemeral")
	if ttl != "" {
		control.Set("ttl", jsonx.NewString(ttl))
	}
	end := len(definitions) - 1
	marked := definitions[end].ShallowCopy()
	marked.Set("cache_control", control)
	return append(slices.Clip(definitions[:end]), marked)
}

func (Anthropic) Fields(list value, c Choice) (value, error) {
	choice := typed("auto")
	switch {
	case c.None:
		choice = typed("none")
	case c.forcesOne():
		choice = typed("tool", jsonx.TextMember("name", c.Names[0]))
	case len(c.Names) > 0:
		return value{}, ErrSubset
	case c.Required:
		choice = typed("any")
	}
	if c.Serial {
		choice.Set("disable_parallel_tool_use", jsonx.NewBool(true))
	}
	fields := jsonx.Nest("tools", list)
	if c.None || c.Required || c.Serial {
		fields.Set("tool_choice", choice)
	}
	return fields, nil
}

func (Anthropic) Results(results []Result, _ MediaPlace) []value {
	var parts []value
	for _, r := range results {
		content := jsonx.NewText(r.Text)
		if len(r.Media) > 0 {
			content = jsonx.NewArray(textPart(r.Text))
			for _, m := range r.Media {
				content.Items = append(content.Items, anthropicMedia(m))
			}
		}
		if len(r.Loaded) > 0 { // references are refused beside any other content
			content = jsonx.NewArray()
			for _, tool := range r.Loaded {
				content.Items = append(content.Items, typed("tool_reference", jsonx.TextMember("tool_name", tool.TextAt("name"))))
			}
		}
		part := typed("tool_result", jsonx.TextMember("tool_use_id", r.SureID), content.As("content"))
		if r.Failed {
			part.Set("is_error", jsonx.NewBool(true))
		}
		parts = append(parts, part)
	}
	return message("user", "content", parts)
}

func anthropicMedia(m Media) value {
	mediaType := jsonx.TextMember("media_type", m.MIMEType)
	var source value
	if m.MIMEType == "text/plain" {
		source = typed("text", mediaType, jsonx.TextMember("data", string(m.Data)))
	} else {
		source = typed("base64", mediaType, m.base64().As("data"))
	}
	if m.isImage() {
		return typed("image", source.As("source"))
	}
	return typed("document", source.As("source"), jsonx.TextMember("title", m.Name))
}
