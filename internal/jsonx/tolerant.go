package jsonx

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Slip is a set of departures from JSON that have exactly one reading.
type Slip uint8

// The slips that a tolerant [Parser] forgives.
const (
	PythonLiteral Slip = 1 << iota
	BareKey
	TrailingComma
	Comment
	RawControl    // a newline or tab inside a string
	KeptBackslash // a backslash that starts no escape
)

func (p *Parser) forgive(s Slip) {
	p.slips |= s
	p.allSlips |= s
}

func (p *Parser) bareKey() (string, bool) {
	rest := p.Src[p.Pos:]
	after := strings.TrimLeftFunc(rest, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '_' || r == '$' || r == '-'
	})
	key := rest[:len(rest)-len(after)]
	if key == "" || !p.Tolerant {
		return "", p.Fail("expected a key in double quotes")
	}
	p.Pos += len(key)
	p.forgive(BareKey)
	return key, true
}

// Token is [Scanner.Peek], but a tolerant parser skips comments too. At a
// comment that may hold or stand for data, it fails and returns 0.
func (p *Parser) Token() byte {
	for {
		c := p.Peek()
		if !p.Tolerant || c != '/' && c != '#' {
			return c
		}
		start := p.Pos
		text, isComment := p.comment()
		if !isComment {
			return c
		}
		p.comments += p.Pos - start
		if p.comments > maxComments || p.mayBeData(start, text) {
			p.FailAt(start, "this comment may hold or stand for data; send every value in full, and no comment")
			p.Pos = len(p.Src)
		}
		p.forgive(Comment)
	}
}

// maxComments is more bytes than remarks on one call take. It bounds the time spent on judging them.
const maxComments = 16 << 10

// comment consumes the comment at Pos, if there is one, and returns what it says.
func (p *Parser) comment() (text string, isComment bool) {
	switch {
	case p.Word("/*"):
		text, _, closed := strings.Cut(p.Src[p.Pos:], "*/")
		p.Pos += len(text)
		if !closed {
			p.Fail("expected the end of the comment")
		}
		p.Word("*/")
		return text, true
	case p.Word("//"), p.Word("#"):
		text = p.Src[p.Pos:]
		if end := strings.IndexAny(text, "\n\r"); end >= 0 {
			text = text[:end]
		}
		p.Pos += len(text)
		return text, true
	}
	return "", false
}

var (
	// dataInComment matches a member, a value, an operand, or a sign that something was left out.
	dataInComment = regexp.MustCompile(`(?i)["\[\]{}=…]|\.\.\.|(^|\W)'|:\s*(true|false|null|none|[-\d])|,\s*\w+\s*:|^\s*\w+:|^\s*[-+(.\d]|` +
		`^\s*[x*×]\s*\d|\+\s*$|\w (true|false)\s*$|^\s*(thousand|million|billion)s?\s*$|` +
		`\b(more|rest|same|others?|etc|unchanged|remaining|omitted|previous|before|above|existing|so on|truncated|todo)\b`)
	// divisor matches one word, or an expression.
	divisor = regexp.MustCompile(`^\s*\S+\s*$|[+*/%_]|\w\(| - `)
)

// mayBeData reports whether the comment at start, which ends at Pos, could be more than a remark.
func (p *Parser) mayBeData(start int, text string) bool {
	before := strings.TrimRight(p.Src[:start], " \t\r\n")
	after := strings.TrimLeft(p.Src[p.Pos:], " \t\r\n")
	followsOpening := strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",")
	followsNumber := before != "" && before[len(before)-1]-'0' <= 9
	switch {
	case p.inList: // it may be an item, or stand for several
		return true
	case followsOpening && strings.HasPrefix(after, "}"): // it stands where a member would
		return true
	case p.Src[start] == '#' && !strings.HasPrefix(text, " "): // a tag, a channel or a colour
		return true
	case followsNumber && strings.HasPrefix(p.Src[start:], "//") && divisor.MatchString(text): // Python's division
		return true
	}
	return dataInComment.MatchString(text)
}

// Backslashes is what a text shows of whether its writer escapes backslashes.
type Backslashes struct {
	Kept    bool // one starts no escape, so they do not
	Escaped bool // one starts an escape other than \"
}

// escapeEvidence holds the places that bear on that question. Each is 0 until one is seen.
type escapeEvidence struct {
	kept         int // a backslash that was kept
	keptInPython int // one that would start an escape in Python
	escaped      int // an escape other than \"
	afterDrive   int // an escape that may be the first backslash of a path, as in C:\temp
	doubtful     int // an escape that may be meant as it is written, as in src\new

	// surelyEscaped is set by an escape that nobody would mean as a backslash.
	surelyEscaped bool
}

func noteFirst(place *int, pos int) {
	if *place == 0 {
		*place = pos
	}
}

// Backslashes returns what this text and the earlier ones have shown.
func (p *Parser) Backslashes() Backslashes {
	return Backslashes{Kept: p.Earlier.Kept || p.kept > 0, Escaped: p.Earlier.Escaped || p.escaped > 0}
}

// text reads a string. The scanner takes the strict ones; the rest of this
// function is for those that it rejects or whose escapes are evidence.
func (p *Parser) text() (string, bool) {
	start := p.Pos
	quote := p.Src[start]
	if quote == '\'' {
		p.forgive(PythonLiteral)
	} else if s, ok := p.String(); ok {
		hasEscapes := len(s)+2 != p.Pos-start
		if !p.Tolerant || !hasEscapes {
			return s, true
		}
	}
	var out []byte
	for p.Pos = start + 1; p.Pos < len(p.Src); {
		switch c := p.Src[p.Pos]; {
		case c == quote:
			p.Pos++
			return string(out), true
		case c == '\\':
			r, ok := p.backslash(start)
			if !ok {
				return "", false
			}
			out = utf8.AppendRune(out, r)
			continue
		case c < ' ' && (!p.Tolerant || !isBreakOrTab(rune(c))):
			return "", p.Fail(`a control character in a string must be escaped, such as \n or \u0000`)
		case c < ' ':
			p.forgive(RawControl)
			if p.InString { // it was an escape in the string around this text
				p.noteEscape(start, rune(c), 1)
			}
		}
		out = append(out, p.Src[p.Pos])
		p.Pos++
	}
	return "", p.Fail("expected the closing quote")
}

const doubleBackslash = `write a literal backslash as \\`

var (
	unfinishedEscape = regexp.MustCompile(`^\\(u[0-9a-fA-F]{0,3})?$`)
	// A writer who sends one of these may have meant a character by it.
	characterEscape = regexp.MustCompile(`^\\(x[[:xdigit:]]{2}|U[[:xdigit:]]{8}|u[0-9{]|[Nx]\{|0[0-7]{2}|['\r\n])`)
)

// backslash reads the escape at Pos, in the string at start, or keeps a backslash that starts none.
func (p *Parser) backslash(start int) (rune, bool) {
	rest := p.Src[p.Pos:]
	isPython := p.Src[start] == '\''
	if isPython && p.Word(`\'`) {
		return '\'', true
	}
	r, size := Unescape(rest)
	if size > 0 && (!isPython || rest[1] != '/') { // Python keeps the backslash of \/; JSON drops it
		p.noteEscape(start, r, size)
		p.Pos += size
		return r, true
	}
	if len(rest) < 6 && unfinishedEscape.MatchString(rest) {
		p.Pos = len(p.Src)
		return 0, p.Fail("expected the rest of the escape")
	}
	next := rest[1:2]
	isForeignEscape := strings.Contains("xUuN0'\r\n", next) && characterEscape.MatchString(rest[:min(len(rest), 10)])
	if !p.Tolerant || size > 0 || isForeignEscape {
		return 0, p.Fail("this backslash starts no JSON escape; write the character itself, or " + doubleBackslash)
	}
	noteFirst(&p.kept, p.Pos)
	if strings.Contains("av01234567", next) {
		noteFirst(&p.keptInPython, p.Pos)
	}
	p.forgive(KeptBackslash)
	p.Pos++
	return '\\', true
}

// noteEscape weighs the escape for r that takes size bytes at Pos, in the string at start.
func (p *Parser) noteEscape(start int, r rune, size int) {
	before := p.Src[start+1 : p.Pos]
	written := p.Src[p.Pos : p.Pos+size]
	after := p.Src[p.Pos+size:]
	if written != `\"` {
		noteFirst(&p.escaped, p.Pos)
	}
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case written == `\\` && before == "" && next != '\\': // it may start a share, as in \\server\team
	case written == `\"` || written == `\\`:
		p.surelyEscaped = true
	case len(before) == len("C:") && before[1] == ':':
		noteFirst(&p.afterDrive, p.Pos)
	case size >= len(`\u1234`) && strings.ContainsAny(written, "abcdefABCDEF"):
		p.surelyEscaped = true
	case size >= len(`\u1234`):
		if r > unicode.MaxLatin1 { // u1234 could be a folder's name
			noteFirst(&p.doubtful, p.Pos)
		}
	case r == '\n' && endsALine(before, after):
		p.surelyEscaped = true
	case !isSpaceInProse(r, before, next):
		noteFirst(&p.doubtful, p.Pos)
	}
}

// endsALine reports whether the text around a \n shows that it is a newline:
// an indent follows it, or a blank line after a sentence or a block.
func endsALine(before, after string) bool {
	followsSentence := before != "" && strings.ContainsAny(before[len(before)-1:], ".,;:!?}") && before != "." && before != ".."
	isBlankLine := strings.HasPrefix(after, "\n") || strings.HasPrefix(after, `\n`)
	return strings.HasPrefix(after, " ") || isBlankLine && followsSentence
}

// isSpaceInProse reports whether r is white space that follows words and starts none.
func isSpaceInProse(r rune, before string, next rune) bool {
	const lookBack = 80
	startsName := unicode.IsLetter(next) || unicode.IsDigit(next) || next == '_' || next == '.'
	followsWords := strings.Contains(before[max(0, len(before)-lookBack):], " ")
	return isBreakOrTab(r) && followsWords && !startsName
}

func isBreakOrTab(r rune) bool { return r == '\n' || r == '\r' || r == '\t' }

// checkEscapes refuses a backslash that has a second reading. In "D:\data\new",
// \d shows that the writer does not escape backslashes, so \n may or may not be
// a newline. In JSON inside a string, they may have escaped for one level only.
func (p *Parser) checkEscapes() {
	const pathOrEscape = "this may be an escape or a literal backslash; send plain JSON, and " + doubleBackslash
	seen := p.Backslashes()
	switch {
	case p.err != nil:
	case seen.Kept && seen.Escaped && p.kept+p.escaped > 0:
		p.FailAt(p.kept, "this backslash starts no JSON escape, so the other backslashes are ambiguous; "+doubleBackslash)
	case p.keptInPython > 0 && p.allSlips&PythonLiteral != 0:
		p.FailAt(p.keptInPython, "this backslash starts an escape that only Python has; send JSON, and "+doubleBackslash)
	case p.afterDrive > 0 && (p.InString || p.allSlips != 0):
		p.FailAt(p.afterDrive, pathOrEscape)
	case p.doubtful > 0 && p.InString && !p.surelyEscaped:
		p.FailAt(p.doubtful, pathOrEscape)
	}
}
