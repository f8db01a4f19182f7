package jsonx

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The functions here look at eight bytes at once, as one word. A mark is the high bit of a byte.

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// Load returns the eight bytes at s[i:] as one word, the first byte lowest.
func Load(s string, i int) uint64 {
	s = s[i : i+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// loadAt is [Load] with no bounds check, for loops whose time that would double.
func loadAt(p unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:])
}

func addressOf(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

// specials marks the first byte of w that is a quote, a backslash or a control
// character. The marks above that one mean nothing.
func specials(w uint64) uint64 { return suspects(w) &^ w & highBits }

// suspects has the marks of [specials], and may mark any byte outside ASCII.
func suspects(w uint64) uint64 {
	// Flipping bit 1 moves the quote to 0x20, next to the control characters.
	return (w ^ lowBits*2 - lowBits*0x21) | (w ^ lowBits*'\\' - lowBits)
}

// allSpecials returns a bit for each byte of w, which is set if [specials] would mark it as the first.
func allSpecials(w uint64) uint64 {
	ascii := w &^ highBits // so that no sum carries into the next byte
	isPlain := ((ascii^lowBits*2)+lowBits*(0x80-0x21))&((ascii^lowBits*'\\')+lowBits*0x7f) | w
	return (highBits &^ isPlain) * 0x0002040810204081 >> 56 // the product has the eight marks side by side
}

// plainEnd returns the index of the first quote, backslash or control
// character in s[i:], or len(s).
func plainEnd(s string, i int) int {
	for ; i <= len(s)-8; i += 8 {
		if marks := specials(loadAt(addressOf(s), i)); marks != 0 {
			return i + bits.TrailingZeros64(marks)>>3
		}
	}
	if left := len(s) - i; len(s) >= 8 { // the last word, less what was seen
		return i + min(left, bits.TrailingZeros64(specials(Load(s, len(s)-8)>>(64-8*left)))>>3)
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// AppendPlain appends s in quotes if it is printable ASCII that needs no escape.
// If it is not, or b has no room for it, it returns b as it was.
func AppendPlain(b []byte, s string) (_ []byte, ok bool) {
	size := len(s)
	if cap(b)-len(b) < size+len(`""`) {
		return b, false
	}
	quoted := b[len(b) : len(b)+size+len(`""`)]
	from, to := addressOf(s), unsafe.Pointer(&quoted[1])
	var marks uint64
	switch {
	case size >= 8:
		for i := 0; ; i = min(i+8, size-8) { // the last word overlaps the one before
			w := loadAt(from, i)
			marks |= unprintable(w)
			binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(to, i))[:], w)
			if i == size-8 || marks != 0 {
				break
			}
		}
	case size >= 4:
		first, last := *(*[4]byte)(from), *(*[4]byte)(unsafe.Add(from, size-4))
		marks = unprintable(uint64(binary.LittleEndian.Uint32(first[:])) | uint64(binary.LittleEndian.Uint32(last[:]))<<32)
		*(*[4]byte)(to) = first
		*(*[4]byte)(unsafe.Add(to, size-4)) = last
	default:
		for i := range size {
			marks |= unprintable(lowBits * uint64(s[i]))
			quoted[1+i] = s[i]
		}
	}
	if marks != 0 {
		return b, false
	}
	quoted[0] = '"'
	quoted[size+1] = '"'
	return b[:len(b)+len(quoted)], true
}

// unprintable is not 0 if w has a special byte, a DEL or a byte outside ASCII.
func unprintable(w uint64) uint64 { return (suspects(w) | w | (w + lowBits)) & highBits }
