package safetext

import (
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// foldCase returns text in lower case. Unlike strings.ToLower it keeps every
// offset, so it leaves bad bytes, and the few letters whose size would change.
func foldCase(text string) string {
	var folded []byte // nil until a letter changes
	for at, r := range text {
		lower := r
		switch {
		case 'A' <= r && r <= 'Z':
			lower = r + 'a' - 'A'
		case r >= utf8.RuneSelf && r != utf8.RuneError:
			lower = unicode.ToLower(unicode.ToUpper(r)) // ς and σ have one capital
		}
		if lower == r || utf8.RuneLen(lower) != utf8.RuneLen(r) {
			continue
		}
		if folded == nil {
			folded = []byte(text)
		}
		utf8.EncodeRune(folded[at:], lower)
	}
	if folded == nil {
		return text
	}
	return unsafe.String(&folded[0], len(folded)) // nothing else has it
}
