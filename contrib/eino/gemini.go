package eino

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cloudwego/eino/compose"

	"github.com/toolbelt/toolbelt/adapt"
)

// geminiReasons are how Gemini ends a reply that can have calls. Eino's other models spell their reasons in lower case.
var geminiReasons = []string{
	"STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "LANGUAGE", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII",
	"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS",
}

func (r reply) isFromGemini() bool { return slices.Contains(geminiReasons, r.finish) }

// isInOtherTool reports whether the call is made by an agent that a tool of another one runs.
func isInOtherTool(ctx context.Context) bool {
	tools := 0
	for _, segment := range compose.GetCurrentAddress(ctx) {
		if segment.Type == compose.AddressSegmentTool {
			tools++
		}
	}
	return tools > 1
}

// keepNumbers returns a result's text for Eino's Gemini model. That decodes a JSON object,
// with each number as a float64, and passes any other text on as it is.
func keepNumbers(text string) string {
	isObject := strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
	if isObject && adapt.WouldRound(text) {
		return "JSON: " + text
	}
	return text
}
