package jsonx

import (
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	vectorutf8 "github.com/segmentio/asm/utf8"
)

// String consumes the string whose opening quote is at Pos, if it is valid
// UTF-8. A string without escapes shares its bytes with Src.
func (s *Scanner) String() (string, bool) {
	src, start := s.Src, s.Pos+1
	end := start
	var seen uint64
	for ; end <= len(src)-8; end += 8 {
		w := loadAt(addressOf(src), end)
		seen |= w
		stops := (suspects(w) | (w ^ lowBits*'<' - lowBits)) &^ w & highBits
		if stops == 0 {
			continue
		}
		end += bits.TrailingZeros64(stops) >> 3
		if src[end] != '"' {
			break
		}
		if seen&highBits != 0 && !isUTF8(src[start:end]) {
			return "", false
		}
		s.Pos = end + 1
		return src[start:end], true
	}
	return s.anyString(start, end)
}

// anyString reads a string whose content begins at start, and has no special byte before plain.
func (s *Scanner) anyString(start, plain int) (string, bool) {
	s.MayHaveReadTag = true
	end := plainEnd(s.Src, plain)
	if end == len(s.Src) || s.Src[end] != '"' {
		return s.unescape(start, end)
	}
	if !isUTF8(s.Src[start:end]) {
		return "", false
	}
	s.Pos = end + 1
	return s.Src[start:end], true
}

func isUTF8(s string) bool {
	if len(s) < 32 { // one vector
		return utf8.ValidString(s)
	}
	return vectorutf8.Valid(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// shortEscapes maps the letter after a backslash to the byte that it spells.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape reads a string whose content starts at i, and whose first special byte is at end.
func (s *Scanner) unescape(i, end int) (string, bool) {
	src := s.Src
	if cap(s.arena)-len(s.arena) < len(src)-i {
		s.arena = uncleared(len(src) - i) // text never grows when unescaped
	}
	out := s.arena[len(s.arena):cap(s.arena)]
	n := 0 // out[:n] is written
	for {
		if end > i {
			n += copy(out[n:], src[i:end])
		}
		if end == len(src) || src[end] != '\\' {
			break
		}
		var read, written int
		if len(src)-end > 2*blockSize {
			read, written = unescapeBlocks(out[n:], src[end:])
		}
		if read == 0 {
			read, written = unescapeRun(out[n:], src[end:])
		}
		if read == 0 {
			return "", false
		}
		i = end + read
		n += written
		end = plainEnd(src, i)
	}

	if end == len(src) || src[end] != '"' || !isUTF8(src[s.Pos:end]) {
		return "", false
	}
	s.Pos = end + 1
	s.arena = s.arena[:len(s.arena)+n]
	return unsafe.String(unsafe.SliceData(out), n), true // as strings.Builder does
}

// unescapeRun does the escapes with which in starts, and returns how many bytes it read and wrote.
func unescapeRun(out []byte, in string) (read, written int) {
	for read < len(in) && in[read] == '\\' {
		r, size := Unescape(in[read:])
		if size == 0 {
			break
		}
		read += size
		if r <= 0xFFFF && len(out)-written >= utf8.UTFMax {
			written += putRune((*[4]byte)(out[written:]), r)
		} else {
			written += utf8.EncodeRune(out[written:], r)
		}
	}
	return read, written
}

// uncleared is make([]byte, 0, n) without the clearing, which a Builder skips.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n + 1)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)[:0]
}

// blockSize is how many bytes one word has a bit for.
const blockSize = 64

// unescapeBlocks does the bulk of a string, and returns how many bytes it read and
// wrote. It stops near the end of in, and at any special byte but a common escape.
// in is longer than two blocks, and out is as long as in.
//
// It finds all the special bytes of a block first, so that the search for one
// does not wait for the one before.
func unescapeBlocks(out []byte, in string) (read, written int) {
	// to never gets ahead of from, and no access is more than a block past the present one.
	inStart, outStart := addressOf(in), unsafe.Pointer(unsafe.SliceData(out[:len(in)]))
	from, to := inStart, outStart
	for last := uintptr(inStart) + uintptr(len(in)-2*blockSize); uintptr(from) < last; {
		block := from
		for marks := specialsOfBlock(block); marks != 0; {
			offset := bits.TrailingZeros64(marks)
			marks &^= 3 << (offset & 63) // the next byte is an escape's letter, which may be special too
			escape := (*[6]byte)(unsafe.Add(block, offset))

			plain := distance(from, unsafe.Pointer(escape))
			copyHalfBlock(to, from)
			if plain > blockSize/2 {
				copyHalfBlock(unsafe.Add(to, blockSize/2), unsafe.Add(from, blockSize/2))
			}
			from, to = unsafe.Pointer(escape), unsafe.Add(to, plain)

			if spelled := shortEscapes[escape[1]]; spelled != 0 && escape[0] == '\\' {
				*(*byte)(to) = spelled
				from, to = unsafe.Add(from, len(`\n`)), unsafe.Add(to, 1)
				continue
			}
			r := hexRune(escape[2], escape[3], escape[4], escape[5])
			if escape[0] != '\\' || escape[1] != 'u' || r < 0 || utf16.IsSurrogate(r) {
				return distance(inStart, from), distance(outStart, to)
			}
			from, to = unsafe.Add(from, len(`\u00e9`)), unsafe.Add(to, putRune((*[4]byte)(to), r))
		}
		if plain := blockSize - distance(block, from); plain > 0 {
			copyHalfBlock(to, from)
			copyHalfBlock(unsafe.Add(to, blockSize/2), unsafe.Add(from, blockSize/2))
			from, to = unsafe.Add(block, blockSize), unsafe.Add(to, plain)
		}
	}
	return distance(inStart, from), distance(outStart, to)
}

func distance(from, to unsafe.Pointer) int { return int(uintptr(to) - uintptr(from)) }

// specialsOfBlock is [allSpecials] for the block at p.
func specialsOfBlock(p unsafe.Pointer) uint64 {
	return allSpecials(loadAt(p, 0)) | allSpecials(loadAt(p, 8))<<8 |
		allSpecials(loadAt(p, 16))<<16 | allSpecials(loadAt(p, 24))<<24 |
		allSpecials(loadAt(p, 32))<<32 | allSpecials(loadAt(p, 40))<<40 |
		allSpecials(loadAt(p, 48))<<48 | allSpecials(loadAt(p, 56))<<56
}

// copyHalfBlock needs no call, since its size is fixed. What it copies in excess is overwritten later.
func copyHalfBlock(to, from unsafe.Pointer) {
	target, source := (*[2][16]byte)(to), (*[2][16]byte)(from)
	target[0] = source[0]
	target[1] = source[1]
}

// putRune is utf8.EncodeRune for r below U+10000. A call would make its caller spill every register.
func putRune(dst *[4]byte, r rune) int {
	switch {
	case r < 0x80:
		dst[0] = byte(r)
		return 1
	case r < 0x800:
		dst[0], dst[1] = 0xC0|byte(r>>6), 0x80|byte(r)&0x3F
		return 2
	}
	dst[0], dst[1], dst[2] = 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F
	return 3
}

// Unescape decodes the JSON escape that s starts with; size is 0 if it is not
// one. Half a surrogate pair reads as U+FFFD, as in encoding/json.
func Unescape(s string) (r rune, size int) {
	if len(s) >= 2 && shortEscapes[s[1]] != 0 {
		return rune(shortEscapes[s[1]]), 2
	}
	r = codeUnit(s)
	if r < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	r = utf16.DecodeRune(r, codeUnit(s[6:]))
	if r != utf8.RuneError {
		return r, 12
	}
	return r, 6
}

// codeUnit reads \uXXXX at the start of s, or returns a negative number.
func codeUnit(s string) rune {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	return hexRune(s[2], s[3], s[4], s[5])
}

func hexRune(a, b, c, d byte) rune {
	return rune(hexDigits[a])<<12 | rune(hexDigits[b])<<8 | rune(hexDigits[c])<<4 | rune(hexDigits[d])
}

// hexDigits holds each hexadecimal digit's value, and -1 for other bytes.
var hexDigits = func() (t [256]int8) {
	for c := range t {
		switch lower := c | 0x20; {
		case '0' <= c && c <= '9':
			t[c] = int8(c - '0')
		case 'a' <= lower && lower <= 'f':
			t[c] = int8(lower - 'a' + 10)
		default:
			t[c] = -1
		}
	}
	return t
}()

func (s *Scanner) skipString() bool {
	for i := s.Pos + 1; ; {
		i = plainEnd(s.Src, i)
		if i == len(s.Src) || s.Src[i] < ' ' {
			return false
		}
		if s.Src[i] == '"' {
			s.Pos = i + 1
			return true
		}
		_, size := Unescape(s.Src[i:])
		if size == 0 {
			return false
		}
		i += size
	}
}

// Unquote returns the content of a string token that [Scanner.Skip] returned,
// with invalid UTF-8 replaced.
func Unquote(token string) string {
	s := Scanner{Src: token}
	text, isValid := s.String()
	if !isValid {
		s = Scanner{Src: strings.ToValidUTF8(token, "\uFFFD")}
		text, _ = s.String()
	}
	return text
}
