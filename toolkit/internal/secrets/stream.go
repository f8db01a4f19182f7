package secrets

import (
	"io"
	"slices"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A Stream is a [text.Stream] that can mask the private keys in its blocks.
// Masking is a step of its own, so that a block which nobody will see costs next to nothing.
type Stream struct {
	text.Stream

	// ShowKeys turns masking off.
	ShowKeys bool

	startsInKey bool // the window of the current block does
	masked      []byte
}

// Reset starts on a new source.
func (s *Stream) Reset(source io.Reader) error {
	s.startsInKey = false
	return s.Stream.Reset(source)
}

// Jump goes on at another place, which for all that is known is within a key.
func (s *Stream) Jump(source io.Reader) {
	s.startsInKey = true
	s.Stream.Jump(source)
}

// JumpBetweenKeys goes on at a place for which [IsBetweenKeys] holds.
func (s *Stream) JumpBetweenKeys(source io.Reader) {
	s.startsInKey = false
	s.Stream.Jump(source)
}

// IsBetweenKeys reports whether a text can be cut in the middle of around, which has [text.BehindBytes] on each side, and no key with it.
func IsBetweenKeys(around []byte) bool {
	return !hasFullLinesThroughout(around[:text.BehindBytes]) && len(findKeys(around, false)) == 0
}

// Next returns the next block as it is stored. What is shown or matched must come from [Stream.Masked].
func (s *Stream) Next() ([]byte, error) {
	window, _, end := s.Window()
	if nextStart := end - text.BehindBytes; nextStart > 0 && !s.Done() && !s.ShowKeys {
		s.startsInKey = s.isInKey(window, nextStart)
	}
	return s.Stream.Next()
}

func (s *Stream) isInKey(window []byte, offset int) bool {
	// Only a key that goes on from offset to the next block matters.
	if !hasFullLinesThroughout(window[offset : offset+text.BehindBytes]) {
		return false
	}
	return slices.ContainsFunc(findKeys(window, s.startsInKey), func(k key) bool { return k.start < offset && offset < k.end() })
}

// hasFullLinesThroughout reports whether part could lie within one large key.
func hasFullLinesThroughout(part []byte) bool {
	const step = 2 * maxPreambleBytes
	for at := 0; at+2*step <= len(part); at += step {
		if nextRun(part[at:at+step], 0, mayBeInToken, fullLine) == step {
			return false
		}
	}
	return true
}

// Masked returns the block that Next returned, with its keys blotted out, and whether it had any.
func (s *Stream) Masked() (block []byte, hasKey bool) {
	window, start, end := s.Window()
	if s.ShowKeys {
		return window[start:end], false
	}
	keys := slices.DeleteFunc(findKeys(window, s.startsInKey), func(k key) bool { return len(k.tokens) == 0 })
	if len(keys) == 0 {
		return window[start:end], false
	}
	s.masked = append(s.masked[:0], window...)
	blot(s.masked, keys)
	return s.masked[start:end], true
}
