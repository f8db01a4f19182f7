package frame

import (
	"strconv"
	"strings"
)

// Pairs joins the halves of a surrogate pair that a server split between two
// events. Parsed apart, each half would become U+FFFD and change the arguments.
type Pairs struct {
	high string // the escape that ended a string of an earlier event
}

// The first half of a pair is in [highHalves, lowHalves), and the second in [lowHalves, halvesEnd).
const (
	highHalves = 0xD800
	lowHalves  = 0xDC00
	halvesEnd  = 0xE000
)

const escapeLength = len(`\uD800`)

// Mend returns event with a trailing first half held back, and the half held
// from before put in front of its partner.
func (p *Pairs) Mend(event string) string {
	if p.high != "" {
		if at := findEscape(event, lowHalves, halvesEnd, startsValue); at >= 0 {
			event = event[:at] + p.high + event[at:]
			p.high = ""
		}
	}
	if at := findEscape(event, highHalves, lowHalves, endsString); at >= 0 {
		p.high = event[at : at+escapeLength]
		event = event[:at] + event[at+escapeLength:]
	}
	return event
}

func startsValue(before, _ string) bool {
	before, startsString := strings.CutSuffix(before, `"`)
	return startsString && strings.HasSuffix(strings.TrimRight(before, " \t\r\n"), ":")
}

func endsString(_, after string) bool { return strings.HasPrefix(after, `"`) }

// findEscape returns the position of the first \u escape with a code in
// [from, to) that isPlaced accepts, given the text around it. It returns -1 for none.
func findEscape(event string, from, to uint64, isPlaced func(before, after string) bool) int {
	// Each step passes a backslash and the character that it escapes.
	for at := 0; at+escapeLength <= len(event); at += 2 {
		next := strings.IndexByte(event[at:], '\\')
		at += next
		if next < 0 || at+escapeLength > len(event) {
			break
		}
		if event[at+1] != 'u' || !isPlaced(event[:at], event[at+escapeLength:]) {
			continue
		}
		code, err := strconv.ParseUint(event[at+2:at+escapeLength], 16, 16)
		if err == nil && from <= code && code < to {
			return at
		}
	}
	return -1
}
