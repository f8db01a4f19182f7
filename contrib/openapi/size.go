package openapi

import (
	"bytes"
	"sort"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/schema"
	"github.com/toolbelt/toolbelt/provider"
)

const (
	cutNote = "\n\nThe schema leaves out some detail, which is still checked."

	// envelopeBytes is kept free for what a provider's format puts around a definition.
	envelopeBytes = 200
)

// fitDefinition returns the description and schema to show, which take at most
// limit bytes in any provider's format.
func fitDefinition(tool Tool, arguments *schema.Schema, limit int) (description string, shown []byte) {
	fitsWith := func(budget int) bool {
		description, shown = fitAsWritten(tool, arguments, budget)
		written := schema.TextSize(tool.Name) + schema.TextSize(description) + len(shown)
		return written+envelopeBytes+maxGrowth(shown) <= limit ||
			renderedSize(toolbelt.Spec{Name: tool.Name, Description: description, InputSchema: shown}) <= limit
	}
	if fitsWith(limit) {
		return description, shown
	}
	const steps = 32
	budgetAfter := func(cuts int) int { return limit - limit*(cuts+1)/steps }
	cuts := sort.Search(steps-1, func(cuts int) bool { return fitsWith(budgetAfter(cuts)) })
	return fitAsWritten(tool, arguments, budgetAfter(cuts))
}

// maxGrowth bounds the bytes that a format adds to a schema. The worst is an
// empty schema, "{}", for which llama.cpp's lists every type.
func maxGrowth(shown []byte) int {
	const perSchema = 120
	return perSchema * bytes.Count(shown, []byte("{"))
}

// renderedSize returns the size of a definition in the formats that add the most:
// llama.cpp's spells out what is open, and Ollama's says each keyword in words.
func renderedSize(spec toolbelt.Spec) (size int) {
	for _, format := range []provider.Wire{provider.LlamaCpp, provider.Ollama} {
		rendered, _ := format.Render([]toolbelt.Spec{spec}) // the host gets any error from its own Render
		size = max(size, len(rendered))
	}
	return size
}

// fitAsWritten fits a description and schema into budget. If they do not both
// fit, the description keeps a quarter of it and all that the schema leaves.
func fitAsWritten(tool Tool, arguments *schema.Schema, budget int) (description string, shown []byte) {
	budget -= envelopeBytes + schema.TextSize(tool.Name) + schema.TextSize(cutNote)
	reserved := min(schema.TextSize(tool.Description), budget/4)
	shown, whole := schema.Fit(arguments, budget-reserved)
	description = clip(tool.Description, budget-schema.EncodedSize(shown))
	if !whole {
		description += cutNote
	}
	return description, shown
}

// clip cuts text to take at most size bytes as JSON.
func clip(text string, size int) string {
	if schema.TextSize(text) <= size {
		return text
	}
	head := func(n int) string { return strings.ToValidUTF8(text[:n], "") + " …" }
	tooLong := sort.Search(min(len(text), max(size, 0)), func(n int) bool { return schema.TextSize(head(n)) > size })
	end := max(tooLong-1, 0)
	if space := strings.LastIndexAny(text[:end], " \n"); space > end/2 {
		end = space
	}
	return head(end)
}
