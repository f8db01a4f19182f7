package api

import "github.com/toolbelt/toolbelt/internal/jsonx"

// Responses is OpenAI's Responses API.
type Responses struct {
	plainList
	deferLoading
}

// searchOrigin is the Origin of a tool_search_call, whose result is an item of another type.
const searchOrigin = "tool_search"

// Define always says whether the tool is strict: left out, the server decides.
func (Responses) Define(t Tool) value {
	definition := t.heading(jsonx.TextMember("type", "function"))
	definition.Set("parameters", t.Schema)
	definition.Set("strict", jsonx.NewBool(t.Strict))
	return definition
}

func (Responses) AsSearch(definition value) value {
	return typed("tool_search", jsonx.TextMember("execution", "client"),
		jsonx.TextMember("description", definition.TextAt("description")), *definition.Get("parameters"))
}

func (Responses) Fields(list value, c Choice) (value, error) {
	point := func(name string) value { return typed("function", jsonx.TextMember("name", name)) }
	allow := func(members ...value) value { return typed("allowed_tools", members...) }
	return openAIFields(list, c, point, allow), nil
}

func (p Responses) Results(results []Result, _ MediaPlace) []value {
	var items, after []value
	for _, r := range results {
		if r.Origin == searchOrigin {
			items = append(items, p.searchOutput(r))
			if r.IsError { // the output has no place for text
				after = append(after, message("user", "content", []value{inputText(r.mediaLabel()), inputText(r.Text)})...)
			}
			continue
		}
		if len(r.Loaded) > 0 { // the search was called as a function
			after = append(after, typed("additional_tools", jsonx.TextMember("role", "developer"), jsonx.NewArray(r.Loaded...).As("tools")))
		}
		output := jsonx.NewText(r.Text)
		if len(r.Media) > 0 {
			output = jsonx.NewArray(inputText(r.Text))
			for _, m := range r.Media {
				output.Items = append(output.Items, responsesMedia(m))
			}
		}
		item := typed("function_call_output", jsonx.TextMember("call_id", r.SureID), output.As("output"))
		if caller, err := jsonx.ParseDocument(r.Origin); err == nil && caller.Kind == jsonx.Object {
			item.Set("caller", caller)
		}
		items = append(items, item)
	}
	return append(items, after...)
}

func (p Responses) searchOutput(r Result) value {
	tools := jsonx.NewArray()
	for _, definition := range r.Loaded {
		tools.Items = append(tools.Items, p.Defer(definition))
	}
	return typed("tool_search_output", jsonx.TextMember("call_id", r.SureID),
		jsonx.TextMember("execution", "client"), jsonx.TextMember("status", "completed"), tools.As("tools"))
}

func inputText(text string) value { return typed("input_text", jsonx.TextMember("text", text)) }

func responsesMedia(m Media) value {
	if m.isImage() {
		return typed("input_image", m.dataURL().As("image_url"), jsonx.TextMember("detail", "auto"))
	}
	return typed("input_file", jsonx.TextMember("filename", m.Name), m.dataURL().As("file_data"))
}
