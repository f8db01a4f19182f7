package safetext

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

const escape = 0x1b

// printableEnd returns the index of the first byte in s[i:] that is not
// printable ASCII, or len(s).
func printableEnd(s string, i int) int {
	const low, high = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		if w := jsonx.Load(s, i); (w|(w+low)|(w-low*' '))&high != 0 {
			break
		}
	}
	for i < len(s) && s[i]-' ' <= '~'-' ' {
		i++
	}
	return i
}

// clean replaces invalid UTF-8, removes terminal codes and spells out the
// characters that a model reads but a person cannot see. It returns ordinary
// text as it is.
func clean(s string, use Use) string {
	var b strings.Builder
	done := 0 // s[:done] is in b
	for i := printableEnd(s, 0); i < len(s); i = printableEnd(s, i) {
		if c := s[i]; c == '\n' || c == '\t' || c == '\r' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		replacement := ""
		switch {
		case r == escape && terminalCode(s[i:]) > 0:
			size = terminalCode(s[i:])
		case r == utf8.RuneError && size == 1:
			replacement = "\uFFFD"
		case isInvisible(r) && (r >= ' ' || use == ForText):
			replacement = fmt.Sprintf("<U+%04X>", r)
		case r == blackFlag:
			i += size + flagTags(s[i+size:])
			continue
		default:
			i += size
			continue
		}
		b.WriteString(s[done:i])
		b.WriteString(replacement)
		i += size
		done = i
	}
	if done == 0 {
		return s
	}
	b.WriteString(s[done:])
	return b.String()
}

// isInvisible covers control, direction-changing and tag characters. Joiners,
// direction marks and variation selectors are part of ordinary writing.
func isInvisible(r rune) bool {
	switch {
	case r < 0x2000:
		return r < ' ' || 0x7f <= r && r <= 0x9f
	case 0x202a <= r && r <= 0x202e, // embeddings and overrides of direction
		0x2061 <= r && r <= 0x206f,   // invisible operators, and isolates of direction
		0xfff9 <= r && r <= 0xfffb,   // annotations between lines
		0xe0000 <= r && r <= 0xe007f: // tags
		return true
	}
	return false
}

const blackFlag = '\U0001F3F4'

// flagTags returns the length of the tag characters that turn a black flag into
// that of England, Scotland or Wales. No other emoji has any.
func flagTags(s string) int {
	for _, region := range [...]string{"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"} {
		if tags := strings.Map(func(r rune) rune { return r + 0xe0000 }, region); strings.HasPrefix(s, tags) {
			return len(tags)
		}
	}
	return 0
}

// terminalCode returns the length of the ECMA-48 sequence that s starts with, or 0.
func terminalCode(s string) int {
	if len(s) < 3 {
		return 0
	}
	switch s[1] {
	case '[': // colours and cursor movement
		end := len(s) - len(strings.TrimLeft(s[2:], "0123456789:;<=>?"))
		if end < len(s) && '@' <= s[end] && s[end] <= '~' {
			return end + 1
		}
	case ']': // titles and links
		end := 2 + strings.IndexAny(s[2:], "\a\x1b\n")
		switch {
		case end < 2:
		case s[end] == '\a':
			return end + 1
		case strings.HasPrefix(s[end:], "\x1b\\"):
			return end + 2
		}
	case '(': // the character set, which tput resets along with the colour
		if s[2] == 'B' || s[2] == '0' {
			return 3
		}
	}
	return 0
}
