package api

import (
	"cmp"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// Gemini is generateContent, on the Gemini API and on Vertex AI.
type Gemini struct{}

func (Gemini) Define(t Tool) value {
	t.Description = cmp.Or(t.Description, t.Name) // it is required
	definition := t.heading()
	switch {
	case t.NoArguments:
	case t.OpenAPI:
		definition.Set("parameters", t.Schema)
	default:
		definition.Set("parametersJsonSchema", t.Schema)
	}
	return definition
}

func (Gemini) List(definitions []value) value {
	if len(definitions) == 0 {
		return jsonx.NewArray()
	}
	return jsonx.NewArray(jsonx.Nest("functionDeclarations", jsonx.NewArray(definitions...)))
}

func (Gemini) Fields(list value, c Choice) (value, error) {
	fields := jsonx.Nest("tools", list)
	var mode string
	switch {
	case c.Serial:
		return value{}, errSerial
	case c.None:
		mode = "NONE"
	case c.Required:
		mode = "ANY"
	case c.Strict:
		mode = "VALIDATED"
	case len(c.Names) > 0:
		return value{}, ErrSubset
	default:
		return fields, nil
	}
	config := jsonx.NewObject(jsonx.TextMember("mode", mode))
	if len(c.Names) > 0 {
		config.Set("allowedFunctionNames", jsonx.NewStrings(c.Names))
	}
	fields.Set("toolConfig", jsonx.Nest("functionCallingConfig", config))
	return fields, nil
}

// Results sends the text as a string even when it is JSON. As an object its
// numbers would become doubles, and a "$ref" key would be read as a media reference.
//
// Media that go after the results get a turn of their own, because the turn that
// answers calls must have exactly one part for each.
func (Gemini) Results(results []Result, place MediaPlace) []value {
	var responses, attached []value
	for _, r := range results {
		key := "output"
		if r.Failed {
			key = "error"
		}
		response := withID(r.ID, jsonx.TextMember("name", r.Name), jsonx.Nest(key, jsonx.NewText(r.Text)).As("response"))
		switch {
		case len(r.Media) == 0:
		case place == InResults:
			response.Set("parts", jsonx.NewArray(geminiMedia(r.Media)...))
		default:
			attached = append(attached, bareText(r.mediaLabel()))
			attached = append(attached, geminiMedia(r.Media)...)
		}
		responses = append(responses, jsonx.Nest("functionResponse", response))
	}
	return append(message("user", "parts", responses), message("user", "parts", attached)...)
}

func geminiMedia(media []Media) []value {
	var parts []value
	for _, m := range media {
		blob := jsonx.NewObject(jsonx.TextMember("mimeType", m.MIMEType), m.base64().As("data"))
		parts = append(parts, jsonx.Nest("inlineData", blob))
	}
	return parts
}
