package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// On Windows, programs append to one log in different encodings: PowerShell 5's >> writes UTF-16, and most others do not.
// Here UTF-16LE is called wide, and UTF-8 or a code page narrow.

const (
	wideLF   = "\n\x00"
	wideCRLF = "\r\x00\n\x00"
	wideBOM  = "\xff\xfe"

	// stretchBytes is about how much is decoded at a time. As much again is looked at.
	stretchBytes = 32 << 10
	// longBytes is how much wide text hardly ever passes for ASCII.
	longBytes = 24
)

// A mixedReader turns the wide lines of its source into UTF-8, and passes on the narrow ones.
type mixedReader struct {
	source  *bufio.Reader
	decoded []byte // and not yet read
	isWide  bool   // the source is, where it goes on
	isMixed bool   // it has changed from one to the other
}

func newMixedReader(source io.Reader, startsWide bool) *mixedReader {
	return &mixedReader{source: bufio.NewReaderSize(source, 4*stretchBytes), isWide: startsWide}
}

func (r *mixedReader) Read(p []byte) (int, error) {
	for len(r.decoded) == 0 {
		data, err := r.source.Peek(2 * stretchBytes)
		if len(data) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if _, err := r.source.Discard(r.decodeStretch(data)); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.decoded)
	r.decoded = r.decoded[n:]
	return n, nil
}

// decodeStretch decodes the start of data, which is in one encoding, and returns its length.
func (r *mixedReader) decodeStretch(data []byte) int {
	var length int
	var changes bool
	if r.isWide {
		length, changes = wideLength(data)
		// The decoder replaces what is not valid, and does not fail.
		r.decoded, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data[:length])
	} else {
		length, changes = narrowLength(data)
		r.decoded = data[:length]
	}
	if !changes {
		return length
	}
	r.isWide = !r.isWide
	r.isMixed = true
	if bytes.HasPrefix(data[length:], []byte(wideBOM)) {
		return length + len(wideBOM)
	}
	return length
}

// narrowLength returns how much of data to take as narrow, and whether wide text follows that.
func narrowLength(data []byte) (length int, changes bool) {
	if start := wideStart(data); start >= 0 {
		return start, true
	}
	if len(data) <= stretchBytes {
		return len(data), false
	}
	if end := bytes.LastIndexByte(data[:stretchBytes], '\n'); end >= 0 {
		return end + 1, false
	}
	return stretchBytes, false
}

// wideStart returns where wide text starts, or -1. It is known by its first line end.
func wideStart(data []byte) int {
	before, _, found := bytes.Cut(data, []byte(wideCRLF))
	if !found {
		return -1
	}
	end := len(before)
	start := 0
	for _, neverWide := range []string{"\r\n", "\x00\x00\x00"} {
		if at := bytes.LastIndex(before, []byte(neverWide)); at >= 0 {
			start = max(start, at+len(neverWide))
		}
	}
	firstNUL := start + bytes.IndexByte(data[start:], 0)
	withNUL := firstNUL - (firstNUL+end)%2 // where that character starts
	if withNUL < start {                   // it is big-endian
		return -1
	}
	return withNUL - wideLead(data[start:withNUL], data[withNUL:end], bytes.HasSuffix(data[:start], []byte("\r\n")))
}

// wideLead returns how many of the bytes before the first NUL of a wide line are letters of it, as in Russian.
// Else they are narrow text with no last line end.
func wideLead(before, restOfLine []byte, followsCRLF bool) int {
	lead := before[bytes.LastIndexByte(before, '\n')+1:]
	hasHalfLetter := len(lead)%2 == 1 || !isPrintable(before[:len(before)-len(lead)]) // that \n is one
	if followsCRLF && hasHalfLetter {
		lead = before
	}
	isLatin := len(restOfLine) > 0 && 2*bytes.Count(restOfLine, []byte{0}) == len(restOfLine)
	if len(lead)%2 == 1 || isPrintable(lead) && (isLatin || len(lead) >= longBytes) {
		return 0
	}
	return len(lead)
}

// wideLength returns how much of data to take as wide, and whether narrow text follows that.
func wideLength(data []byte) (length int, changes bool) {
	for length+2 <= len(data) {
		unit := data[length : length+2]
		length += 2
		isLineEnd := string(unit) == wideLF
		if isLineEnd && startsNarrow(data[length:]) {
			return length, true
		}
		isHalfOfPair := unit[1]&0xfc == 0xd8
		if length >= stretchBytes && !isHalfOfPair {
			return length, false
		}
	}
	return length, length < len(data)
}

// startsNarrow judges what follows a wide line. Letters of Asian scripts are made of
// the same bytes as ASCII, so it takes a line end that they cannot explain, or a long text.
func startsNarrow(data []byte) bool {
	stretch, _, hasNUL := bytes.Cut(data, []byte{0})
	if hasNUL && len(stretch) > 0 && !isInStep(data[len(stretch):]) { // the NUL ends a character
		stretch = stretch[:len(stretch)-1]
	}
	lines := stretch[:bytes.LastIndexByte(stretch, '\n')+1]
	switch {
	case bytes.Contains(lines, []byte("\r\n")):
		return true
	case isGurmukhi(lines):
		return false
	case len(lines) > 0 && (len(lines) == len(data) || len(lines) > stretchBytes/2 || isInStep(data[len(lines):])):
		return isPrintable(lines)
	}
	isKana := 4*bytes.Count(stretch, []byte("0")) >= len(stretch) // each of those letters ends in that byte
	return !hasNUL && len(data) >= longBytes && !isKana && isPrintable(data)
}

// isGurmukhi reports whether data is wide letters of that script or of Gujarati, which all end in the byte of \n.
func isGurmukhi(data []byte) bool {
	for i := 1; i < len(data); i += 2 {
		if data[i] != '\n' {
			return false
		}
	}
	return len(bytes.Trim(data, "\n")) > 0
}

// isInStep reports whether data, if read as wide from its start, comes to a line end.
func isInStep(data []byte) bool { return bytes.Index(data, []byte(wideLF))%2 == 0 }

// isPrintable reports whether data is UTF-8 with no control character that a log would not have.
func isPrintable(data []byte) bool {
	isOdd := func(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' && c != '\x1b' }
	return !slices.ContainsFunc(data, isOdd) && countBytes(string(data)).strays == 0
}
