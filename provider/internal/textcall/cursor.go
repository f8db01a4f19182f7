package textcall

import (
	"strings"

	"github.com/toolbelt/toolbelt/internal/names"
)

const space = " \t\r\n"

// A cursor is a place in a reply. Each form's reader is a method of it, and
// leaves it after the call, or at the point where the call went wrong.
type cursor struct {
	text string
	pos  int
}

func (c *cursor) rest() string { return c.text[c.pos:] }

// take moves past word, if that stands here.
func (c *cursor) take(word string) bool {
	if !strings.HasPrefix(c.rest(), word) {
		return false
	}
	c.pos += len(word)
	return true
}

func (c *cursor) takeAny(words []string) bool {
	for _, word := range words {
		if c.take(word) {
			return true
		}
	}
	return false
}

func (c *cursor) takeWhile(belongs func(byte) bool) string {
	start := c.pos
	for c.pos < len(c.text) && belongs(c.text[c.pos]) {
		c.pos++
	}
	return c.text[start:c.pos]
}

func (c *cursor) skipSpace() {
	c.takeWhile(func(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' })
}

// next skips white space and then moves past word, if that stands there.
func (c *cursor) next(word string) bool {
	c.skipSpace()
	return c.take(word)
}

// sees skips white space and reports whether word stands there.
func (c *cursor) sees(word string) bool {
	c.skipSpace()
	return strings.HasPrefix(c.rest(), word)
}

// atEnd skips white space and reports whether that was all that was left.
func (c *cursor) atEnd() bool {
	c.skipSpace()
	return c.pos == len(c.text)
}

// expect moves past each of words in turn, with any white space before them.
func (c *cursor) expect(words ...string) error {
	for _, word := range words {
		if c.next(word) {
			continue
		}
		if strings.HasPrefix(word, c.rest()) {
			return c.cutOff()
		}
		return errMalformed
	}
	return nil
}

// until returns the text before the next closer, and moves past both. It stays
// where it is if there is no closer.
func (c *cursor) until(closer string) (string, bool) {
	before, _, ok := strings.Cut(c.rest(), closer)
	if ok {
		c.pos += len(before) + len(closer)
	}
	return before, ok
}

// cutOff moves to the end of the text, which a reader has met too soon.
func (c *cursor) cutOff() error {
	c.pos = len(c.text)
	return errCutOff
}

// unexpected returns the error for what stands here, which has no place in the call.
func (c *cursor) unexpected() error {
	if c.atEnd() {
		return errCutOff
	}
	return errMalformed
}

// name reads the name of a tool, which may be empty.
func (c *cursor) name() string {
	return c.takeWhile(func(b byte) bool { return isWordByte(b) || b == '.' || b == '-' || b == ':' || b == '/' })
}

// isWordByte reports whether b can be in an identifier. Any byte beyond ASCII can.
func isWordByte(b byte) bool {
	return names.IsAlphanumeric(rune(b)) || b == '_' || b >= 0x80
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// endTokens are what templates end a turn with, and servers leak.
var endTokens = []string{
	"<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>", "</s>", "<eos>",
	"<end_of_turn>", "<turn|>", "<|tool_response>", "<start_function_response>", "<|observation|>",
	"<｜end▁of▁sentence｜>", "<|close|>message<|sep|>", "<|end_of_msg|>",
}

// skipEndTokens moves past end tokens, and reports whether the text ends there.
func (c *cursor) skipEndTokens() bool {
	for !c.atEnd() {
		if !c.takeAny(endTokens) {
			return false
		}
	}
	return true
}
