package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

// Bedrock is the Converse API.
type Bedrock struct{ plainList }

func (Bedrock) Define(t Tool) value {
	spec := t.heading()
	spec.Set("inputSchema", jsonx.Nest("json", t.Schema))
	if t.Strict {
		spec.Set("strict", jsonx.NewBool(true))
	}
	return jsonx.Nest("toolSpec", spec)
}

func (Bedrock) MarkCached(definitions []value, ttl string) []value {
	point := typed("default")
	if ttl != "" {
		point.Set("ttl", jsonx.NewString(ttl))
	}
	return append(slices.Clip(definitions), jsonx.Nest("cachePoint", point))
}

func (Bedrock) Fields(list value, c Choice) (value, error) {
	config := jsonx.Nest("tools", list)
	switch {
	case c.None:
		return value{}, errNone
	case c.Serial:
		return value{}, errSerial
	case c.forcesOne():
		config.Set("toolChoice", jsonx.Nest("tool", jsonx.Nest("name", jsonx.NewText(c.Names[0]))))
	case len(c.Names) > 0:
		return value{}, ErrSubset
	case c.Required:
		config.Set("toolChoice", jsonx.Nest("any", jsonx.NewObject()))
	}
	return jsonx.Nest("toolConfig", config), nil
}

// BedrockDocuments maps a MIME type to Converse's name for it.
var BedrockDocuments = map[string]string{
	"application/pdf": "pdf", "text/plain": "txt", "text/csv": "csv", "text/html": "html", "text/markdown": "md",
	"application/msword": "doc", "application/vnd.ms-excel": "xls",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":       "xlsx",
}

// Results puts a short turn of the assistant between the results and media that
// go after them. Several models take nothing beside a result in its message, and
// Converse joins messages of one role that follow each other.
func (Bedrock) Results(results []Result, place MediaPlace) []value {
	var parts, attached []value
	for _, r := range results {
		content := []value{bareText(r.Text)}
		switch {
		case len(r.Media) == 0:
		case place == InResults:
			content = append(content, bedrockMedia(r)...)
		default:
			attached = append(attached, bareText(r.mediaLabel()))
			attached = append(attached, bedrockMedia(r)...)
		}
		result := jsonx.NewObject(jsonx.TextMember("toolUseId", r.SureID), jsonx.NewArray(content...).As("content"))
		if r.Failed {
			result.Set("status", jsonx.NewString("error"))
		}
		parts = append(parts, jsonx.Nest("toolResult", result))
	}
	messages := message("user", "content", parts)
	if len(attached) == 0 {
		return messages
	}
	bridge := message("assistant", "content", []value{bareText("I will read the files that came with these results.")})
	return slices.Concat(messages, bridge, message("user", "content", attached))
}

func bedrockMedia(r Result) []value {
	var parts []value
	for i, m := range r.Media {
		source := jsonx.Nest("bytes", m.base64()).As("source")
		if format, isImage := strings.CutPrefix(m.MIMEType, "image/"); isImage {
			parts = append(parts, jsonx.Nest("image", jsonx.NewObject(jsonx.TextMember("format", format), source)))
			continue
		}
		format := cmp.Or(BedrockDocuments[m.MIMEType], "txt")
		// A name must be unique in the conversation, and has few allowed characters.
		name := "document-" + strconv.Itoa(i+1) + "-" + strings.Map(alphanumericOrHyphen, r.SureID)
		document := jsonx.NewObject(jsonx.TextMember("format", format), jsonx.TextMember("name", name), source)
		parts = append(parts, jsonx.Nest("document", document))
	}
	return parts
}

func alphanumericOrHyphen(r rune) rune {
	if names.IsAlphanumeric(r) {
		return r
	}
	return '-'
}
