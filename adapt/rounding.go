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
	number := findNumber(args, looksRounded)
	if number == "" {
		return ""
	}
	return "the number " + number + " may have been rounded on its way here; send it as a string, in quotes, copied from its source"
}

// WouldRound is for adapters whose framework decodes a result. It reports whether
// a JSON document has a number that a float64 would change, such as an id above 2^53.
func WouldRound(document string) bool { return findNumber(document, isInexact) != "" }

// findNumber returns the first number of a JSON document that passes test, or "".
func findNumber(document string, test func(number string) bool) string {
	tokens := json.NewDecoder(strings.NewReader(document))
	tokens.UseNumber()
	for {
		token, err := tokens.Token()
		if err != nil { // also for broken JSON, which nothing decodes
			return ""
		}
		if number, ok := token.(json.Number); ok && test(string(number)) {
			return string(number)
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
	return len(significantDigits(number)) >= idDigits && !isInexact(number)
}

// isInexact reports whether a number has other digits once it is read as a float64 and written again.
func isInexact(number string) bool {
	f, err := strconv.ParseFloat(number, 64)
	return err != nil || significantDigits(number) != significantDigits(strconv.FormatFloat(f, 'e', -1, 64))
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
