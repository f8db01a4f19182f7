package secrets

import (
	"bytes"
	"encoding/hex"
	"html"
	"regexp"
)

// colourStart opens a terminal's colour code, whose end would else pass for the start of the token after it.
const colourStart = "\x1b["

var colourCode = regexp.MustCompile(`^\x1b\[[\d;]*m`)

// longToken is the fewest symbols that are taken for a line of a key.
const longToken = 32

// fullLine is the fewest symbols on a line of a key that nobody has wrapped anew.
const fullLine = 60

// A token is a run of base64 symbols in a text.
type token struct {
	start, end int
	symbols    []byte // with escapes undone
}

func (t token) isLong() bool { return len(t.symbols) >= longToken }

const (
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
	signs   = "+/-_="
	// marks are the signs that a diff or a comment puts before a line.
	marks = "+-/"
)

var (
	isAlphanumeric = byteSet(letters + digits)
	isUpper        = byteSet(letters[:26])
	isLower        = byteSet(letters[26:])
	isDigit        = byteSet(digits)
	isHexDigit     = byteSet(digits + "abcdefABCDEF")
	isSymbol       = byteSet(letters + digits + signs)
	// mayBeInToken adds what escapes are written with.
	mayBeInToken = byteSet(letters + digits + signs + `\%&#;`)
)

// byteSet has 1 for each member, so that several bytes can be tested without a branch.
func byteSet(members string) *[256]uint8 {
	var set [256]uint8
	for _, member := range []byte(members) {
		set[member] = 1
	}
	return &set
}

// startsWord reports whether no letter or digit comes before an offset, other than the last of an escape such as \n.
func startsWord(text []byte, at int) bool {
	if at == 0 || isAlphanumeric[text[at-1]] == 0 {
		return true
	}
	switch text[at-1] {
	case 'm', 'K':
		if bytes.HasSuffix(bytes.TrimRight(text[:at-1], digits+";"), []byte("[")) { // a colour code
			return true
		}
	case 'D':
		if hasAt(text, at-len("=3D"), "=3D") { // the = of a mail
			return true
		}
	}
	return hasAt(text, at-2, `\`) || hasAt(text, at-len("%00"), "%") || hasAt(text, at-len(`\u0000`), `\u`)
}

// nextLongToken returns the first long token in text[from:].
func nextLongToken(text []byte, from int) (token, bool) {
	for {
		start := nextRun(text, from, mayBeInToken, longToken)
		if bytes.HasSuffix(text[from:start], []byte(colourStart)) {
			start -= len(colourStart)
		}
		t, found := nextToken(text, start)
		if !found || t.isLong() {
			return t, found
		}
		from = t.end
	}
}

// nextRun returns the start of the first stretch in text[from:] of length bytes that are all in a set, or len(text).
// All text that is shown passes through here, so it looks only at samples, of which each such stretch holds a whole one.
func nextRun(text []byte, from int, in *[256]uint8, length int) int {
	const sampleBytes = 12
	for i := from; i+sampleBytes <= len(text); i += length - sampleBytes {
		s := (*[sampleBytes]byte)(text[i:])
		if in[s[0]]&in[s[1]]&in[s[2]]&in[s[3]]&in[s[4]]&in[s[5]]&in[s[6]]&in[s[7]]&in[s[8]]&in[s[9]]&in[s[10]]&in[s[11]] == 0 {
			continue
		}
		start := i
		end := i + sampleBytes
		for start > from && in[text[start-1]] == 1 {
			start--
		}
		for end < min(len(text), start+length) && in[text[end]] == 1 {
			end++
		}
		if end-start >= length {
			return start
		}
	}
	return len(text)
}

// nextToken returns the first token in text[from:]. It ends after its padding, and before the dashes of a marker.
func nextToken(text []byte, from int) (token, bool) {
	t := token{start: from, end: from}
	var last byte
	hasEscape := false
	for t.end < len(text) {
		if last != 0 && last != '=' && isAlphanumeric[text[t.end]] == 1 { // as nearly every byte is
			t.end++
			continue
		}
		symbol, size := symbolAt(text[t.end:])
		if last == 0 && (symbol == 0 || symbol == '=') {
			t.start += size
		} else if symbol == 0 || last == '=' && symbol != '=' {
			break
		} else {
			last = symbol
			hasEscape = hasEscape || size > 1
		}
		t.end += size
	}
	t.symbols = text[t.start:t.end]
	if hasEscape {
		t.symbols = withoutEscapes(t.symbols)
	}
	return t, last != 0
}

func withoutEscapes(spelled []byte) []byte {
	var symbols []byte
	for len(spelled) > 0 {
		symbol, size := symbolAt(spelled)
		symbols = append(symbols, symbol)
		spelled = spelled[size:]
	}
	return symbols
}

// symbolAt returns the base64 symbol that text starts with, or 0 for anything else, and how many bytes spell it.
func symbolAt(text []byte) (symbol byte, size int) {
	symbol, size = text[0], 1
	switch symbol {
	case '-':
		if dashes := len(text) - len(bytes.TrimLeft(text, "-")); dashes >= len("----") {
			return 0, dashes
		}
	case '\\':
		symbol, size = backslashEscape(text)
	case '\x1b':
		return 0, max(len(colourCode.Find(text[:min(len(text), maxMarkerBytes)])), 1)
	case '%':
		if code, isEscape := hexByte(text[1:]); isEscape {
			symbol, size = code, len("%00")
		}
	case '&':
		if name, _, isEntity := bytes.Cut(text[:min(len(text), len("&#x00000;"))], []byte(";")); isEntity {
			if character := html.UnescapeString(string(name) + ";"); len(character) == 1 {
				symbol, size = character[0], len(name)+1
			}
		}
	}
	// No writer escapes a letter or a digit.
	if isSymbol[symbol] == 0 || size > 1 && isAlphanumeric[symbol] == 1 {
		return 0, size
	}
	return symbol, size
}

// backslashEscape reads an escape of a string constant, which has more backslashes for each string that it is nested in.
func backslashEscape(text []byte) (character byte, size int) {
	rest := bytes.TrimLeft(text, `\`)
	size = len(text) - len(rest)
	for _, prefix := range []string{"u00", "x"} {
		if digits, hasPrefix := bytes.CutPrefix(rest, []byte(prefix)); hasPrefix {
			if code, isEscape := hexByte(digits); isEscape {
				return code, size + len(prefix) + 2
			}
		}
	}
	if len(rest) > 0 && bytes.IndexByte([]byte("nrt"+signs), rest[0]) >= 0 {
		return rest[0], size + 1
	}
	return 0, size
}

func hexByte(text []byte) (code byte, ok bool) {
	if len(text) < 2 || isHexDigit[text[0]]&isHexDigit[text[1]] == 0 {
		return 0, false
	}
	var decoded [1]byte
	_, _ = hex.Decode(decoded[:], text[:2]) // the digits were checked
	return decoded[0], true
}
