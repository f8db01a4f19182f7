package secrets

import (
	"bytes"
	"regexp"
)

// A terminal, a mail program or a person may break a line anywhere: within a secret, or within the name before it.

// joint matches such a break, with the margin of the next line, or with the code that joins two string constants.
var joint = regexp.MustCompile(`^(?:` +
	`["'][ )+.&_;\\]*\r?\n\s*(?:[+.&] *|[\w$]+ *[+.]= *|\w*\.[Aa]ppend\()?b?["']` +
	`|(?:[ \t]*\\?\r?\n|\\+[rn])(?:[ \t#*]|>+ |// |\\ )*` +
	`)+`)

const jointStarts = "\"' \t\r\n\\="

var (
	mayStartJoint = byteSet(jointStarts)
	// beforeBreak has what a joint can have before its line break.
	beforeBreak = byteSet("\"' \t\r\\)+.&_;")
)

// skipJoint returns where the text goes on after the joint at an offset, or that offset if there is none.
func skipJoint(text []byte, at int) int {
	if !mayBeJoint(text, at) {
		return at
	}
	if isSoftBreak(text, at) {
		at++
	}
	return at + len(joint.Find(text[at:min(at+maxJointBytes, len(text))]))
}

// mayBeJoint settles most places without the regular expression, which is slow.
func mayBeJoint(text []byte, at int) bool {
	if at == len(text) || mayStartJoint[text[at]] == 0 {
		return false
	}
	lineEnd := skip(text[:min(at+maxJointBytes, len(text))], at, beforeBreak)
	return hasAt(text, lineEnd, "\n") || text[at] == '\\' || isSoftBreak(text, at)
}

// isSoftBreak reports whether an offset has the = that ends a full line of a mail in quoted-printable form.
func isSoftBreak(text []byte, at int) bool {
	const leastWidth, mostWidth = 72, 76
	if !hasAt(text, at, "=\n") && !hasAt(text, at, "=\r\n") {
		return false
	}
	line := text[max(at-mostWidth, 0) : at+1]
	width := len(line) - bytes.LastIndexByte(line, '\n') - 1
	return leastWidth <= width && width <= mostWidth
}

// unwrap appends the text from an offset on to joined, without its joints, until joined is full. It returns where it stopped.
func unwrap(joined, text []byte, from int) (filled []byte, end int) {
	for len(joined) < cap(joined) {
		next := skipJoint(text, from)
		if next == len(text) {
			break
		}
		joined = append(joined, text[next])
		from = next + 1
	}
	return joined, from
}

// afterWord returns where a word ends that stands at an offset, with or without joints among its letters.
func afterWord(text []byte, at int, word string) (end int, found bool) {
	for i := range len(word) {
		if i > 0 {
			at = skipJoint(text, at)
		}
		if at == len(text) || text[at] != word[i] {
			return 0, false
		}
		at++
	}
	return at, true
}

func hasWordAt(text []byte, at int, word string) bool {
	_, found := afterWord(text, at, word)
	return found
}

// A value is a run of symbols, in as many pieces as it has lines.
type value struct {
	pieces  []token
	symbols []byte
}

func (v *value) end() int { return v.pieces[len(v.pieces)-1].end }

// readValue returns the value at an offset. GoesOn is asked about the piece after each joint, given the symbols before it.
func readValue(text []byte, at int, pieceAt func(text []byte, at int) token, goesOn func(symbols []byte, next token) bool) value {
	var v value
	for {
		t := pieceAt(text, at)
		if isSoftBreak(text, t.end-1) && len(t.symbols) > 0 {
			t.end--
			t.symbols = t.symbols[:len(t.symbols)-1]
		}
		if len(t.symbols) == 0 || len(v.pieces) > 0 && !goesOn(v.symbols, t) {
			return v
		}
		v.pieces = append(v.pieces, t)
		v.symbols = append(v.symbols, t.symbols...)
		at = skipJoint(text, t.end)
		if at == t.end || isPadded(t) {
			return v
		}
	}
}

// tokenAt returns the token that starts at an offset, or an empty one.
func tokenAt(text []byte, at int) token {
	if at == len(text) {
		return token{}
	}
	if symbol, _ := symbolAt(text[at:]); symbol == 0 || symbol == '=' {
		return token{}
	}
	t, _ := nextToken(text, at)
	return t
}

func isPadded(t token) bool { return bytes.HasSuffix(t.symbols, []byte("=")) }

var (
	// afterName follows the name of a field, a variable or a function.
	afterName = regexp.MustCompile(`^(?:[\\"']*[ \t]*[:=]|\()`)
	// afterCommand follows the first word of most other lines, and now and then the end of a value.
	afterCommand = regexp.MustCompile(`^(?:[.\[]|[ \t]+[\w{-])`)
	// afterEquals follows an = that is no padding.
	afterEquals = regexp.MustCompile(`^["']?[\w$/(\[{]`)
)

// after returns a little of the text after t.
func after(text []byte, t token) []byte { return text[t.end:min(t.end+maxMarkerBytes, len(text))] }

// isName reports whether t, which starts a line, is a name and so no piece of a value.
func isName(text []byte, t token) bool {
	rest := after(text, t)
	if isPadded(t) {
		return afterEquals.Match(rest) && !hasAt(rest, 0, "3D") // a mail writes padding as =3D
	}
	found := afterName.Find(rest)
	return found != nil && !isSoftBreak(text, t.end+len(found)-1)
}

// isRestOfValue tells one more piece of a value, which is long enough without it, from the first word of the next line.
func isRestOfValue(text, symbols []byte, t token) bool {
	rest := after(text, t)
	switch {
	case isName(text, t), isHexadecimal(leadOf(symbols)) && !isHexadecimal(t.symbols):
		return false
	case isPadded(t):
		needsPadding := (len(symbols)+len(bytes.TrimRight(t.symbols, "=")))%4 >= 2
		return needsPadding || isRandomPiece(t)
	case afterCommand.Match(rest):
		return looksRandom(t.symbols)
	}
	isClosed := len(rest) > 0 && bytes.ContainsAny(rest[:1], "\\\"'`<&")
	return isClosed || !isOneCase(t.symbols) || isRandomPiece(tokenAt(text, skipJoint(text, t.end)))
}

// leadOf returns as much of a value as tells its kind.
func leadOf(symbols []byte) []byte { return symbols[:min(len(symbols), fullLine)] }

// isOneCase is true of a word such as EOF or end.
func isOneCase(symbols []byte) bool {
	return !hasBothCases(symbols) && !bytes.ContainsAny(symbols, digits)
}

func hasBothCases(symbols []byte) bool {
	return bytes.ContainsAny(symbols, letters[:26]) && bytes.ContainsAny(symbols, letters[26:])
}

// isRandomPiece is [looksRandom] for a piece of something that is already known to be a secret.
func isRandomPiece(t token) bool {
	const leastSymbols = 12
	isMixed := hasBothCases(t.symbols) && bytes.ContainsAny(t.symbols, digits)
	return len(t.symbols) >= leastSymbols && (isMixed || hasRandomCases(t.symbols))
}
