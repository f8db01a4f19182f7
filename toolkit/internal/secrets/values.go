package secrets

import (
	"bytes"
	"regexp"
)

// A value is a run of symbols, in as many pieces as it has lines.
type value struct {
	pieces  []token
	symbols []byte
}

func (v *value) end() int { return v.pieces[len(v.pieces)-1].end }

// An extent is how much of a secret some symbols are.
type extent int

const (
	tooShort    extent = iota
	usualLength        // so only a random piece goes on from them
	longEnough
	finished // nothing more can belong to them
)

// A form is what is known of one kind of secret.
type form struct {
	pieceAt func(text []byte, at int) token
	measure func(symbols []byte) extent
}

// read returns the secret that starts at an offset, over as many lines as it needs or as look like more of it.
// Its pieces start before limit.
func (f form) read(text []byte, at, limit int) value {
	var v value
	for t := f.piece(text, at); len(t.symbols) > 0 && t.start < limit; t = f.nextPiece(text, v) {
		v.pieces = append(v.pieces, t)
		v.symbols = append(v.symbols, t.symbols...)
	}
	isListOfWords := len(v.pieces) > 1 && len(v.symbols) >= longToken && isWord(v.pieces[0]) && !bytes.ContainsAny(v.symbols, digits+"+/=")
	if isListOfWords {
		return value{}
	}
	return v
}

func (f form) piece(text []byte, at int) token {
	t := f.pieceAt(text, at)
	if len(t.symbols) > 0 && isSoftBreak(text, t.end-1) {
		t.end--
		t.symbols = t.symbols[:len(t.symbols)-1]
	}
	return t
}

// nextPiece returns the piece that goes on from v, or an empty token.
func (f form) nextPiece(text []byte, v value) token {
	at := skipJoint(text, v.end())
	if at == v.end() || isPadded(v.pieces[len(v.pieces)-1]) {
		return token{}
	}
	first := f.piece(text, at)
	later := first // past the words of a margin that are not repeated
	for isWord(later) && hasAt(text, later.end, " ") && later.end < at+maxJointBytes {
		later = f.piece(text, skip(text, later.end, isBlank))
	}
	isKnownToWrap := len(v.pieces) > 1 || f.measure(v.symbols) == tooShort
	switch {
	case isKnownToWrap && !isWord(later) && f.goesOn(text, v, later):
		return later
	case f.goesOn(text, v, first):
		return first
	}
	return token{}
}

// goesOn tells one more piece of v from the first word of another line. In doubt, it is a piece.
func (f form) goesOn(text []byte, v value, next token) bool {
	isHex := len(v.symbols) >= longToken && isHexadecimal(v.symbols[:longToken])
	if len(next.symbols) == 0 || isName(text, next) || isHex && !isHexadecimal(next.symbols) {
		return false
	}
	afterJoint := skipJoint(text, next.end)
	hasJoint := afterJoint > next.end
	isWrapped := len(v.pieces) > 1
	soFar := f.measure(v.symbols)
	switch {
	case soFar == finished:
		return false
	case soFar == tooShort:
		return hasJoint || f.measure(append(v.symbols, next.symbols...)) != tooShort
	case isRandomPiece(next) || isHex && len(next.symbols) >= leastRandomPiece:
		return true
	case soFar == usualLength && !isWrapped:
		return hasJoint && hasBothCases(next.symbols) && !isWord(next)
	case isPadded(next):
		needsPadding := (len(v.symbols)+len(bytes.TrimRight(next.symbols, "=")))%4 >= 2
		return needsPadding || isWrapped && hasBothCases(next.symbols)
	case !isWord(next):
		return isWrapped || hasJoint || !afterCommand.Match(after(text, next))
	}
	isClosed := next.end < len(text) && closesValue[text[next.end]] == 1
	return isClosed || hasJoint && (isWrapped && v.endsFullLine() || isRandomPiece(f.piece(text, afterJoint)))
}

// endsFullLine reports whether the last of several pieces is as long as the one before it.
func (v *value) endsFullLine() bool {
	last := len(v.pieces) - 1
	return len(v.pieces[last].symbols) >= len(v.pieces[last-1].symbols)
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
	// ordinaryWord is what people write, such as EOF, done or HikariPool1.
	ordinaryWord = regexp.MustCompile(`^(?:[A-Z]+|[A-Z]?[a-z]+|(?:[A-Z]?[a-z]{3,}[-_./]?)+\d*|-)$`)
)

var closesValue = byteSet("\\\"'`<&")

func isWord(t token) bool { return ordinaryWord.Match(t.symbols) }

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

func hasBothCases(symbols []byte) bool {
	return bytes.ContainsAny(symbols, letters[:26]) && bytes.ContainsAny(symbols, letters[26:])
}

const leastRandomPiece = 12

// isRandomPiece is [looksRandom] for a piece of something that is already known to be a secret.
func isRandomPiece(t token) bool {
	isMixed := hasBothCases(t.symbols) && bytes.ContainsAny(t.symbols, digits)
	return len(t.symbols) >= leastRandomPiece && (isMixed || hasRandomCases(t.symbols))
}
