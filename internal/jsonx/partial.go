package jsonx

import (
	"strings"
	"unicode/utf8"
)

// A Partial reads a JSON object that arrives in fragments. It looks at each
// byte a bounded number of times and updates one value in place, so the cost of
// a stream is linear however often the value is read.
type Partial struct {
	root    map[string]any
	open    []container
	expect  expectation
	token   strings.Builder // the string, number or literal in progress
	carry   string          // the start of an escape or character that a fragment split
	pending bool            // the innermost container holds an unfinished string
}

type container struct {
	object map[string]any // nil for a list
	key    string
	list   []any
}

type expectation uint8

const (
	wantObject expectation = iota
	wantKey
	inKey
	wantColon
	wantValue
	inString
	inLiteral
	wantComma
	stopped // the object ended, or the text is not JSON
)

// Fields returns the members read so far. Later calls to Add change it.
func (p *Partial) Fields() map[string]any { return p.root }

// Add reads one more fragment. It stops for good at an error, or past depth levels.
func (p *Partial) Add(fragment string, depth int) {
	s := Scanner{Src: p.carry + fragment}
	p.carry = ""
	for s.Pos < len(s.Src) && p.expect != stopped {
		switch p.expect {
		case inKey, inString:
			p.readString(&s)
		case inLiteral:
			p.readLiteral(&s)
		default:
			if !s.Done() {
				p.readToken(&s, depth)
			}
		}
	}
}

func (p *Partial) readToken(s *Scanner, depth int) {
	c := s.Src[s.Pos]
	was := p.expect
	s.Pos++
	inObject := len(p.open) > 0 && p.open[len(p.open)-1].object != nil
	isOpener := c == '{' || c == '['
	switch {
	case was == wantObject && c != '{': // such as a code fence
	case isOpener && (was == wantObject || was == wantValue) && len(p.open) < depth:
		p.push(c)
	case inObject && c == '}' && (was == wantKey || was == wantComma),
		!inObject && c == ']' && (was == wantValue || was == wantComma):
		p.open = p.open[:len(p.open)-1]
		p.expect = wantComma
		if len(p.open) == 0 {
			p.expect = wantObject // a leading {} is a placeholder
			if len(p.root) > 0 {
				p.expect = stopped
			}
		}
	case was == wantKey && c == '"':
		p.expect = inKey
	case was == wantColon && c == ':', was == wantComma && c == ',' && !inObject:
		p.expect = wantValue
	case was == wantComma && c == ',':
		p.expect = wantKey
	case was == wantValue && c == '"':
		p.expect = inString
		p.put("")
		p.pending = true
	case was == wantValue && c != '{' && c != '[':
		p.expect = inLiteral
		s.Pos--
	default:
		p.expect = stopped
	}
}

func (p *Partial) push(bracket byte) {
	if bracket == '[' {
		p.put([]any{})
		p.open = append(p.open, container{})
		p.expect = wantValue
		return
	}
	object := map[string]any{}
	if len(p.open) == 0 {
		p.root = object
	} else {
		p.put(object)
	}
	p.open = append(p.open, container{object: object})
	p.expect = wantKey
}

// put adds v to the innermost container, or replaces its unfinished string.
func (p *Partial) put(v any) {
	last := len(p.open) - 1
	if c := &p.open[last]; c.object == nil && !p.pending {
		c.list = append(c.list, v)
		p.open[last-1].replaceLast(c.list) // the root is an object, so a list has a parent
	} else {
		c.replaceLast(v)
	}
}

func (c *container) replaceLast(v any) {
	if c.object != nil {
		c.object[c.key] = v
	} else {
		c.list[len(c.list)-1] = v
	}
}

func (p *Partial) readString(s *Scanner) {
	closed := p.readText(s)
	if p.expect == inString {
		p.put(p.token.String())
	}
	if !closed {
		return
	}
	if p.expect == inKey {
		p.open[len(p.open)-1].key = p.token.String()
		p.expect = wantColon
	} else {
		p.pending = false
		p.expect = wantComma
	}
	p.token.Reset()
}

// readText adds to token up to the closing quote or the end of the fragment.
func (p *Partial) readText(s *Scanner) (closed bool) {
	for s.Pos < len(s.Src) {
		end := plainEnd(s.Src, s.Pos)
		if end == len(s.Src) {
			for i := end - 1; i >= max(s.Pos, len(s.Src)-utf8.UTFMax+1); i-- {
				if !utf8.FullRuneInString(s.Src[i:]) {
					end = i
				}
			}
		}
		p.token.WriteString(strings.ToValidUTF8(s.Src[s.Pos:end], "\uFFFD"))
		rest := s.Src[end:]
		switch {
		case rest == "", rest[0] >= utf8.RuneSelf, rest[0] == '\\' && escapeMayGoOn(rest): // the next fragment has more
			p.carry = rest
			s.Pos = len(s.Src)
		case rest[0] == '"':
			s.Pos = end + 1
			return true
		default:
			r, size := rune(rest[0]), 1 // a raw newline or a stray backslash shows as itself
			if decoded, n := Unescape(rest); r == '\\' && n > 0 {
				r, size = decoded, n
			}
			p.token.WriteRune(r)
			s.Pos = end + size
		}
	}
	return false
}

// escapeMayGoOn reports whether more text could change the escape that s starts with.
func escapeMayGoOn(s string) bool {
	if unit := codeUnit(s); 0xD800 <= unit && unit < 0xDC00 {
		s = s[6:]
	}
	return s == "" || len(s) < 6 && unfinishedEscape.MatchString(s)
}

// readLiteral shows a number or word only once it has ended: 12 may be the start of 1200.
func (p *Partial) readLiteral(s *Scanner) {
	rest := s.Src[s.Pos:]
	end := strings.IndexAny(rest, ",]} \t\r\n")
	if end < 0 {
		p.token.WriteString(rest)
		s.Pos = len(s.Src)
		return
	}
	p.token.WriteString(rest[:end])
	s.Pos += end
	p.expect = stopped
	if v, err := Parse(p.token.String(), 0); err == nil {
		p.put(v.Any(Unrounded))
		p.expect = wantComma
	}
	p.token.Reset()
}
