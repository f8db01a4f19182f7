// Package frame cuts a streamed response body into the JSON text of its events.
package frame

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"math"
	"unicode/utf8"
)

// Each calls emit for every event in body, until the body ends or emit fails.
// The first byte tells the framing: server-sent events, JSON objects one after
// another or in an array, or AWS's binary event stream. An event that the end
// of the body cuts short is dropped. The caller bounds the size of body, and
// emit must not keep its argument.
func Each(body io.Reader, emit func(event []byte) error) error {
	r := bufio.NewReaderSize(body, utf8.UTFMax) // only to look ahead: the scanner has a buffer of its own
	first, err := start(r)
	switch {
	case err != nil:
	case first == 0: // the high byte of a message's length
		err = eachMessage(r, emit)
	case first == '{' || first == '[':
		err = scan(r, new(objectSplitter).split, emit)
	default:
		err = eachServerEvent(r, emit)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// start skips white space and a byte order mark, and returns the next byte.
func start(r *bufio.Reader) (byte, error) {
	for {
		c, _, err := r.ReadRune()
		if err != nil {
			return 0, err
		}
		if c != '\uFEFF' && c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return byte(min(c, math.MaxUint8)), r.UnreadRune()
		}
	}
}

// Done is the event that ends a stream of chat completions.
const Done = "[DONE]"

// errorEvent wraps what the framing marks as an error in the usual envelope.
func errorEvent(kind string, payload []byte) []byte {
	var detail any = string(payload)
	if json.Valid(payload) {
		detail = json.RawMessage(payload)
	}
	event, _ := json.Marshal(map[string]any{"type": kind, "error": detail}) // cannot fail
	return event
}

// scan calls emit for each piece that split cuts from r.
func scan(r io.Reader, split bufio.SplitFunc, emit func([]byte) error) error {
	pieces := bufio.NewScanner(r)
	pieces.Buffer(nil, math.MaxInt) // it grows only with what arrives
	pieces.Split(split)
	for pieces.Scan() {
		if err := emit(pieces.Bytes()); err != nil {
			return err
		}
	}
	return pieces.Err()
}
