// Package textcall reads the tool calls that a model wrote into the text of its
// reply, in the forms that the open models' chat templates define.
//
// A call counts only where the reply ends in it. One that is quoted, followed by
// prose or inside reasoning is just text. The work is linear in the text.
//
// To add a form, write a function that reads it and list it in forms.
package textcall

import (
	"errors"
	"fmt"
	"strings"
)

// A Call is a call as the model wrote it.
type Call struct {
	ID   string // only in the forms where the model numbers its own calls
	Name string
	Args string // JSON text; a form without types gives every value as a string
}

// Found is the end of a reply that is calls, or an attempt at them.
type Found struct {
	Start int    // where the calls begin, with the white space before them
	Prose string // what the model said before them, without its reasoning
	Calls []Call
	Err   error // why the attempt cannot be read; there are then no Calls
}

// FindMarked reports whether text ends in calls that a template's markers enclose.
func FindMarked(text string) (Found, bool) {
	s := newSearch(text)
	return s.run()
}

// Find is [FindMarked], but also takes a reply that is nothing but calls in JSON or Python.
func Find(text string) (Found, bool) {
	s := newSearch(text)
	s.takesBare = true
	return s.run()
}

var (
	// errNoCall means that what looked like the start of a call is none.
	errNoCall    = errors.New("no call")
	errCutOff    = errors.New("it ends too soon")
	errMalformed = errors.New("it is malformed")
)

// A search reads a reply from left to right, and never goes back.
type search struct {
	cursor
	takesBare bool

	prose     []string // the pieces of the answer before proseFrom
	proseFrom int      // where the piece that is being read began
	// mayBeThinking is true until reasoning is seen. A template can open the
	// reasoning in the prompt, so that the reply has only its end.
	mayBeThinking bool
	unclosed      map[string]bool // the closers that the rest of the text lacks
}

func newSearch(text string) *search {
	s := &search{cursor: cursor{text: text}, mayBeThinking: true}
	s.take("\uFEFF")
	s.proseFrom = s.pos
	return s
}

func (s *search) run() (Found, bool) {
	if found, ok := s.bareCalls(); ok {
		return found, true
	}
	for s.skipToMarkup() {
		switch {
		case s.skipCode():
		case s.skipReasoning():
			if found, ok := s.bareCalls(); ok {
				return found, true
			}
		default:
			if found, ok := s.markedCalls(); ok {
				return found, true
			}
		}
	}
	return Found{}, false
}

// startsMarkup holds the bytes that code, reasoning or a call can start with.
var startsMarkup = [256]bool{'<': true, '[': true, '`': true, '~': true}

// skipToMarkup moves to the next place that may be more than prose, if there is one.
func (s *search) skipToMarkup() bool {
	for s.pos < len(s.text) {
		if startsMarkup[s.text[s.pos]] || s.pos == s.proseFrom && s.atRecipient() {
			return true
		}
		s.pos++
	}
	return false
}

// found returns the outcome for calls that begin at start and end the reply.
func (s *search) found(start int, calls []Call, err error) Found {
	if err != nil {
		return Found{Err: fmt.Errorf("the model wrote a tool call as text, but %w", err)}
	}
	prose := strings.Join(s.prose, "") + s.text[min(s.proseFrom, start):start]
	return Found{
		Start: len(strings.TrimRight(s.text[:start], space)),
		Prose: strings.Trim(prose, space),
		Calls: calls,
	}
}

// bareCalls reads an answer that is nothing but calls, if none of it has been read.
func (s *search) bareCalls() (Found, bool) {
	if !s.takesBare || len(s.prose) > 0 {
		return Found{}, false
	}
	c := s.cursor
	calls, err := c.bare()
	if errors.Is(err, errNoCall) {
		return Found{}, false
	}
	if err != nil && s.mayBeThinking && indexOfReasoningEnd(c.rest()) >= 0 { // it was a draft, in the model's reasoning
		return Found{}, false
	}
	return s.found(s.pos, calls, err), true
}

// markedCalls reads the calls that follow each other from here, and reports
// whether they end the reply. If not, it moves past them, or past one byte.
func (s *search) markedCalls() (Found, bool) {
	start := s.pos
	var calls []Call
	var firstErr error
	for {
		opened := s.pos
		f := formAt(s.rest())
		if f == nil {
			s.pos = max(s.pos, start+1)
			return Found{}, false
		}
		more, err := f.read(&s.cursor)
		if errors.Is(err, errNoCall) && opened == start {
			s.pos = max(s.pos, start+1)
			return Found{}, false
		}
		if err != nil && firstErr == nil {
			firstErr = err
			if errors.Is(err, errNoCall) {
				firstErr = errMalformed
			}
		}
		if err != nil && !s.skipBroken(f, opened, err) {
			s.pos = max(s.pos, opened+1)
			return Found{}, false
		}
		calls = append(calls, more...)
		if s.skipEndTokens() {
			return s.found(start, calls, firstErr), !s.isQuoted(start)
		}
	}
}

// skipBroken moves past a call that could not be read, and reports whether it is
// an attempt at one, rather than prose about a marker or a draft in reasoning.
func (s *search) skipBroken(f *form, opened int, err error) bool {
	if f.closer != "" && s.skipPast(f.closer) {
		return true
	}
	if s.skipToReasoningEnd(opened) {
		return false
	}
	if errors.Is(err, errCutOff) || s.startsLine(opened) {
		s.pos = len(s.text)
		return true
	}
	return false
}

// skipPast moves past the next closer, if there is one.
func (s *search) skipPast(closer string) bool {
	if s.unclosed[closer] {
		return false
	}
	_, ok := s.until(closer)
	if !ok {
		if s.unclosed == nil {
			s.unclosed = map[string]bool{}
		}
		s.unclosed[closer] = true
	}
	return ok
}
