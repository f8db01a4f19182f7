package api

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// NoteSource reads who wrote a response, or an event of one. Gemini and Ollama
// round numbers also when they answer in another provider's format.
func (r *Reply) NoteSource(v *value) {
	if r.knowsSource {
		return
	}
	model := cmp.Or(v.TextAt("model"), v.Get("response").TextAt("model"), v.Get("message").TextAt("model"))
	r.knowsSource = model != ""
	if strings.Contains(strings.ToLower(model), "gemini") || v.TextAt("system_fingerprint") == "fp_ollama" {
		r.mayRound = true
	}
}

// Damage says, in words for the model, how the provider may have changed the
// call's arguments. It reports false if they are as the model wrote them.
func (c *Call) Damage() (problem string, damaged bool) {
	if !c.reply.RoundsNumbers && !c.reply.mayRound {
		return "", false
	}
	args := asObject(c.args.String())
	var rounded []string
	for i := range args.Items {
		if c.reply.holdsRounded(&args.Items[i]) && len(rounded) < maxNamed {
			rounded = append(rounded, fmt.Sprintf("%.64q", args.Items[i].Key))
		}
	}
	if rounded == nil {
		return "", false
	}
	return "a number in " + strings.Join(rounded, ", ") + " is too large to arrive exactly, and may have been rounded; " +
		"send each number of 16 or more digits as a string, in quotes, copied from its source", true
}

// maxNamed is how many arguments one problem names.
const maxNamed = 10

func (r *Reply) holdsRounded(v *value) (holds bool) {
	v.Walk(func(v *value) {
		if v.Kind == jsonx.Number && mayBeRounded(v.Text) {
			holds = holds || r.RoundsNumbers || looksLikeADouble(v.Text)
		}
	})
	return holds
}

// looksLikeADouble reports whether a double could have been written as number.
// None is written 9007199254740993, so that integer has not passed through one.
func looksLikeADouble(number string) bool {
	if strings.ContainsAny(number, ".eE") {
		return true
	}
	f, _ := strconv.ParseFloat(number, 64) // an overflow gives infinity
	shortest := strconv.FormatFloat(f, 'f', -1, 64)
	whole := strconv.FormatFloat(f, 'f', 0, 64)
	return number == shortest || number == whole
}

// mayBeRounded reports whether a double may have stood in for another integer.
// From 2^53 on it can. Past 64 bits, where ids end, a number with few digits
// such as 6.022e23 is taken for the measurement that it looks like.
func mayBeRounded(number string) bool {
	const measurementDigits = 12
	f, _ := strconv.ParseFloat(number, 64) // an overflow gives infinity
	size := math.Abs(f)
	if size <= 1<<64 {
		return size >= 1<<53
	}
	digits, _, _ := strings.Cut(strconv.FormatFloat(size, 'e', -1, 64), "e")
	return len(strings.Replace(digits, ".", "", 1)) > measurementDigits
}
