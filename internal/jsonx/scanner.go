// Package jsonx reads and writes JSON held in strings. One scanner serves the
// typed decoder, the tolerant parser and the reader of partial arguments.
package jsonx

import (
	"encoding/binary"
	"strings"
)

// A Scanner reads strict JSON tokens from Src. It only says whether a token is
// there; [Parse] explains what is wrong. Only String checks UTF-8.
type Scanner struct {
	Src string
	Pos int

	// MayHaveReadTag is set by String, at the latest once it has returned text with a "<" in it.
	MayHaveReadTag bool

	// arena backs every unescaped string. Only Rewind lets its bytes be used again.
	arena []byte
}

// A Mark is a place to which a [Scanner] can go back.
type Mark struct {
	Pos   int
	arena []byte
}

// Mark returns the present place.
func (s *Scanner) Mark() Mark { return Mark{s.Pos, s.arena} }

// Rewind goes back to a mark. The strings that were read since must no longer be in use.
func (s *Scanner) Rewind(m Mark) {
	s.Pos = m.Pos
	if cap(s.arena) == cap(m.arena) {
		s.arena = s.arena[:len(m.arena)]
	} else { // it was made since, and making it again for each value would be quadratic
		s.arena = s.arena[:0]
	}
}

// StartsNumber reports whether c is the first byte of a number.
func StartsNumber(c byte) bool { return c == '-' || c-'0' <= 9 }

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; uint(s.Pos) < uint(len(s.Src)); s.Pos++ {
		if c := s.Src[s.Pos]; c > ' ' || spaces>>c&1 == 0 {
			return c
		}
	}
	return 0
}

// spaces has a bit for each byte that is white space.
const spaces uint64 = 1<<' ' | 1<<'\n' | 1<<'\t' | 1<<'\r'

// Done reports whether only white space is left.
func (s *Scanner) Done() bool { return s.Peek() == 0 && s.Pos == len(s.Src) }

// Byte consumes c if it is the next token.
func (s *Scanner) Byte(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.Pos++
	return true
}

// Word consumes w if it stands at Pos.
func (s *Scanner) Word(w string) bool {
	if end := s.Pos + len(w); end <= len(s.Src) && s.Src[s.Pos:end] == w {
		s.Pos = end
		return true
	}
	return false
}

// Open consumes the bracket at Pos and reports whether an item follows it. If
// none does, it consumes closer too.
func (s *Scanner) Open(closer byte) bool {
	s.Pos++
	return !s.Byte(closer)
}

// Next consumes the comma or closer that follows an item.
func (s *Scanner) Next(closer byte) (more, ok bool) {
	c := s.Peek()
	ok = c == ',' || c == closer
	if ok {
		s.Pos++
	}
	return c == ',', ok
}

// A Token is fixed text, ready for quick comparison.
type Token struct {
	text        string
	words, mask [2]uint64 // its first 16 bytes
}

// NewToken prepares text for [Scanner.Match].
func NewToken(text string) Token {
	t := Token{text: text}
	for i := range min(len(text), 16) {
		t.words[i/8] |= uint64(text[i]) << (i % 8 * 8)
		t.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	return t
}

// Match consumes the first of tokens that comes next, trying them in turn
// from start on. It returns its index, or -1.
func (s *Scanner) Match(tokens []Token, start int) int {
	if s.Pos <= len(s.Src)-16 && start < len(tokens) {
		t := &tokens[start]
		first, second := loadAt(addressOf(s.Src), s.Pos), loadAt(addressOf(s.Src), s.Pos+8)
		if t.startsWith(first, second) && len(t.text) <= 16 {
			s.Pos += len(t.text)
			return start
		}
	}
	return s.matchAny(tokens, start)
}

// startsWith reports whether t agrees with these 16 bytes, as far as both go.
func (t *Token) startsWith(first, second uint64) bool {
	return first&t.mask[0] == t.words[0] && second&t.mask[1] == t.words[1]
}

func (s *Scanner) matchAny(tokens []Token, start int) int {
	s.Peek()
	rest := s.Src[s.Pos:]
	var first, second uint64
	if len(rest) >= 16 {
		first, second = Load(rest, 0), Load(rest, 8)
	} else {
		var padded [16]byte
		copy(padded[:], rest)
		first, second = binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
	}
	for i, left := start, len(tokens); left > 0; i, left = i+1, left-1 {
		if uint(i) >= uint(len(tokens)) {
			i = 0
		}
		t := &tokens[i]
		if t.startsWith(first, second) && (len(t.text) <= 16 || strings.HasPrefix(rest, t.text)) {
			s.Pos += len(t.text)
			return i
		}
	}
	return -1
}

// Key consumes an object key and its colon.
func (s *Scanner) Key() (string, bool) {
	if s.Peek() != '"' {
		return "", false
	}
	key, ok := s.String()
	return key, ok && s.Byte(':')
}

// Natural consumes the number at Pos if it is plain digits, at most 18 of them, as most are.
func (s *Scanner) Natural() (n int64, ok bool) {
	rest := s.Src[s.Pos:]
	i := 0
	for ; i < len(rest) && rest[i]-'0' <= 9; i++ {
		n = n*10 + int64(rest[i]-'0')
	}
	if i == 0 || i > 18 || i == len(rest) {
		return 0, false
	}
	if rest[i] == '.' || rest[i]|0x20 == 'e' { // it goes on
		return 0, false
	}
	if rest[0] == '0' && i > 1 { // JSON has no leading zeros
		return 0, false
	}
	s.Pos += i
	return n, true
}

// Number consumes the number at Pos and returns it as written.
func (s *Scanner) Number() (string, bool) {
	src, i := s.Src, s.Pos
	if i < len(src) && src[i] == '-' {
		i++
	}
	end := skipDigits(src, i)
	if end == i || src[i] == '0' && end > i+1 {
		return "", false
	}
	if end < len(src) && src[end] == '.' {
		i = end + 1
		end = skipDigits(src, i)
		if end == i {
			return "", false
		}
	}
	if end < len(src) && src[end]|0x20 == 'e' {
		i = end + 1
		if i < len(src) && (src[i] == '+' || src[i] == '-') {
			i++
		}
		end = skipDigits(src, i)
		if end == i {
			return "", false
		}
	}
	text := src[s.Pos:end]
	s.Pos = end
	return text, true
}

func skipDigits(s string, i int) int {
	for uint(i) < uint(len(s)) && s[i]-'0' <= 9 {
		i++
	}
	return i
}

// Skip consumes one value that nests at most depth levels, and returns its
// text. It allocates nothing, and so does not notice a repeated key.
func (s *Scanner) Skip(depth int) (string, bool) {
	c := s.Peek()
	start := s.Pos
	ok := false
	switch c {
	case '"':
		ok = s.skipString()
	case '{', '[':
		ok = depth > 0 && s.skipItems(c+2, depth-1) // '{'+2 is '}', and '['+2 is ']'
	case 't', 'f', 'n':
		ok = s.Word("true") || s.Word("false") || s.Word("null")
	default:
		_, ok = s.Number()
	}
	return s.Src[start:s.Pos], ok
}

func (s *Scanner) skipItems(closer byte, depth int) bool {
	for more := s.Open(closer); more; {
		if closer == '}' && (s.Peek() != '"' || !s.skipString() || !s.Byte(':')) {
			return false
		}
		_, ok := s.Skip(depth)
		if ok {
			more, ok = s.Next(closer)
		}
		if !ok {
			return false
		}
	}
	return true
}
