package adapt

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// RoundedProblem is for adapters whose framework hides which provider made a call.
// Some, such as Gemini and Ollama, pass numbers through a float64. It returns the
// [toolbelt.Call.Problem] of arguments with a large id that shows signs of that, or "".
func RoundedProblem(args string) string {
	if !mayHoldRounded(args) {
		return ""
	}
	tokens := json.NewDecoder(strings.NewReader(args))
	tokens.UseNumber()
	for {
		token, err := tokens.Token()
		if err != nil { // also for broken JSON, which no provider has decoded
			return ""
		}
		if number, ok := token.(json.Number); ok && looksRounded(string(number)) {
			return "the number " + string(number) + " may have been rounded on its way here; " +
				"send it as a string, in quotes, copied from its source"
		}
	}
}

// mayHoldRounded is a quick look, which does not tell a number from digits in a string.
func mayHoldRounded(args string) bool {
	const shortest = 16 // the length of 2^53, so steps of this size cannot miss a number
	for i := shortest - 1; i < len(args); i += shortest {
		if !isInNumber[args[i]] {
			continue
		}
		start := i
		for start > 0 && isInNumber[args[start-1]] {
			start--
		}
		for i < len(args) && isInNumber[args[i]] {
			i++
		}
		if i-start >= shortest && looksRounded(args[start:i]) {
			return true
		}
	}
	return false
}

var isInNumber = [256]bool{
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'.': true, 'e': true, 'E': true, '+': true,
}

// looksRounded reports whether number is what a float64 prints for an id that it cannot
// hold. A number with few digits, or past 64 bits, is taken for the amount that it looks like.
func looksRounded(number string) bool {
	const idDigits = 14
	f, _ := strconv.ParseFloat(number, 64)
	size := math.Abs(f)
	if size < 1<<53 || size > 1<<64 {
		return false
	}
	digits := significantDigits(number)
	return len(digits) >= idDigits && digits == significantDigits(strconv.FormatFloat(size, 'e', -1, 64))
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
