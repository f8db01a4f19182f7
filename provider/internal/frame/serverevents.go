package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// A serverEvent gathers the lines of one server-sent event.
type serverEvent struct {
	emit      func([]byte) error
	data      []byte
	dataLines int
	isError   bool // its name is "error"
	unframed  bool // it is JSON without "data:", as Gemini sends an error
}

func eachServerEvent(r io.Reader, emit func([]byte) error) error {
	event := serverEvent{emit: emit}
	err := scan(r, new(lineSplitter).split, event.addLine)
	// The body may end, or be cut, before the blank line of its last event.
	if (err == nil || errors.Is(err, io.ErrUnexpectedEOF)) && event.looksWhole() {
		return event.flush()
	}
	return err
}

// mayHaveEnded reports whether the event needs no more lines.
func (e *serverEvent) mayHaveEnded() bool { return e.unframed || e.dataLines == 1 && e.looksWhole() }

func (e *serverEvent) addLine(line []byte) error {
	if len(line) == 0 {
		return e.flush()
	}
	field, rest, _ := bytes.Cut(line, []byte(":"))
	isData := string(field) == "data"
	isName := string(field) == "event"
	// Some servers leave out the blank line between events.
	if (isData || isName) && e.mayHaveEnded() {
		if err := e.flush(); err != nil {
			return err
		}
	}
	switch {
	case e.unframed || e.dataLines == 0 && line[0] == '{':
		e.unframed = true
		e.addData(line)
	case isData:
		e.dataLines++
		e.addData(bytes.TrimPrefix(rest, []byte(" ")))
	case isName:
		e.isError = string(bytes.TrimSpace(rest)) == "error"
	case string(field) == "error": // llama.cpp
		return e.emit(errorEvent("", bytes.TrimSpace(rest)))
	}
	return nil
}

func (e *serverEvent) addData(line []byte) {
	e.data = append(e.data, line...)
	e.data = append(e.data, '\n')
}

// looksWhole reports whether this is an event although no blank line has said so.
func (e *serverEvent) looksWhole() bool {
	return e.isError || json.Valid(e.data) || string(bytes.TrimSpace(e.data)) == Done
}

// flush emits the event, if it has any data, and starts the next.
func (e *serverEvent) flush() error {
	data := bytes.TrimSpace(e.data)
	isError := e.isError
	*e = serverEvent{emit: e.emit, data: e.data[:0]}
	switch {
	case len(data) == 0:
		return nil
	case isError:
		return e.emit(errorEvent("", data))
	}
	return e.emit(data)
}

// A lineSplitter ends a line at LF, CRLF or CR. It does not search a byte again
// however small the reads are, and never waits for the byte after a CR.
type lineSplitter struct {
	searched int  // the bytes of the pending line that hold no line end
	afterCR  bool // the last line ended in CR, so an LF may still belong to it
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	end := lineEnd(data, max(s.searched, start))
	s.searched = 0
	switch {
	case end < len(data):
		s.afterCR = data[end] == '\r'
		return end + 1, data[start:end], nil
	case atEOF && len(data) > 0:
		return len(data), data[start:], nil
	}
	s.searched = len(data)
	return 0, nil, nil
}

// lineEnd returns the position of the first LF or CR from start on, or else len(data).
// It looks at a window at a time, so that a stream with only one of the two is not
// searched to its end for the other.
func lineEnd(data []byte, start int) int {
	const windowSize = 512
	for ; start < len(data); start += windowSize {
		window := data[start:min(start+windowSize, len(data))]
		line, _, hasLF := bytes.Cut(window, []byte("\n"))
		line, _, hasCR := bytes.Cut(line, []byte("\r"))
		if hasLF || hasCR {
			return start + len(line)
		}
	}
	return len(data)
}
