package grep

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// These have one bit set in each of eight bytes.
const ones, highBits = 0x0101010101010101, 0x8080808080808080

// A clue is a word that is found by way of its rarest byte, at the speed of [bytes.IndexByte].
type clue struct {
	word []byte
	rare int // an index into word
}

// byFrequency has the bytes that are common in code and logs, the most common last.
const byFrequency = `ZQJjzqYKXWHGVUBMFDkPLONCw{}RIAS9785E6T43y-:"v=/b2x_1()g.,hm0pufdclsoainrte` + "\t "

func newClue(word string) clue {
	commonness := func(c byte) int {
		if c >= 0xc0 { // the first byte of a character is shared by its whole script
			return len(byFrequency)
		}
		return strings.IndexByte(byFrequency, c)
	}
	c := clue{word: []byte(word)}
	for i := range c.word {
		if commonness(c.word[i]) < commonness(c.word[c.rare]) {
			c.rare = i
		}
	}
	return c
}

// index returns where the word next starts in block, at from or later, or else len(block).
func (c clue) index(block []byte, from int) int {
	// A false start costs as much as passing this many bytes by pairs.
	const falseStartBytes, freeStarts = 24, 16
	start := from
	for falseStarts := 0; from+len(c.word) <= len(block); falseStarts++ {
		if (falseStarts-freeStarts)*falseStartBytes > from-start {
			return c.indexByEnds(block, from)
		}
		skipped := bytes.IndexByte(block[from+c.rare:], c.word[c.rare])
		if skipped < 0 {
			break
		}
		from += skipped
		if block[from] == c.word[0] && bytes.HasPrefix(block[from:], c.word) {
			return from
		}
		from++
	}
	return len(block)
}

// indexByEnds is [clue.index] for a text in which even the rarest byte is common.
// It looks for the word's first and last bytes together, at eight places at a time.
func (c clue) indexByEnds(block []byte, from int) int {
	last := len(c.word) - 1
	firsts := ones * uint64(c.word[0])
	lasts := ones * uint64(c.word[last])
	for ; from+last+8 <= len(block); from += 8 {
		differs := (binary.LittleEndian.Uint64(block[from:]) ^ firsts) | (binary.LittleEndian.Uint64(block[from+last:]) ^ lasts)
		// This sets the high bit of each byte that is zero, and of a few others.
		for places := (differs - ones) &^ differs & highBits; places != 0; places &= places - 1 {
			at := from + bits.TrailingZeros64(places)/8
			if bytes.HasPrefix(block[at:], c.word) {
				return at
			}
		}
	}
	if at := bytes.Index(block[from:], c.word); at >= 0 {
		return from + at
	}
	return len(block)
}

// lowerASCII copies block into buffer with A to Z in lower case, eight bytes at a time.
func lowerASCII(buffer, block []byte) []byte {
	buffer = slices.Grow(buffer[:0], len(block)+8)
	buffer = append(buffer, block...)
	for rest := buffer[:len(block)+7]; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ highBits
		// Each sum sets a byte's high bit if the byte has reached that letter.
		isUpper := (low + ones*(0x80-'A')) &^ (low + ones*(0x80-'Z'-1)) &^ word & highBits
		binary.LittleEndian.PutUint64(rest, word|isUpper>>2)
	}
	return buffer
}
