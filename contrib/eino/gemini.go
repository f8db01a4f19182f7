package eino

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// geminiReasons are how Gemini ends a reply that can have calls. Eino's other models spell their reasons in lower case.
var geminiReasons = []string{
	"STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "LANGUAGE", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII",
	"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS",
}

func (r reply) isFromGemini() bool { return slices.Contains(geminiReasons, r.finish) }

// keepNumbers returns a result's text for Eino's Gemini model. That decodes a JSON object,
// with each number as a float64, and passes any other text on as it is.
func keepNumbers(text string) string {
	isObject := strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
	if isObject && hasInexactNumber(text) {
		return "JSON: " + text
	}
	return text
}

func hasInexactNumber(document string) bool {
	tokens := json.NewDecoder(strings.NewReader(document))
	tokens.UseNumber()
	for {
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		if number, ok := token.(json.Number); ok && isInexact(string(number)) {
			return true
		}
	}
}

// isInexact reports whether a number has another value once it is read as a float64 and written again.
func isInexact(number string) bool {
	f, err := strconv.ParseFloat(number, 64)
	return err != nil || significantDigits(number) != significantDigits(strconv.FormatFloat(f, 'e', -1, 64))
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	digits := strings.Replace(mantissa, ".", "", 1)
	return strings.Trim(digits, "-0")
}
