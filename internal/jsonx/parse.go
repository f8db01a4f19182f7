package jsonx

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A SyntaxError says where text stopped being readable, and why. It quotes
// none of the text.
type SyntaxError struct {
	Line, Column int
	Reason       string
	CutOff       bool // the text ended in the middle of a value
	TooDeep      bool
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

// MaxDepth is the deepest nesting that any limit may allow, as in encoding/json.
const MaxDepth = 10_000

// Parse reads src as one strict JSON value that nests at most depth levels.
// Repeated keys are kept. The error is a [*SyntaxError].
func Parse(src string, depth int) (Value, error) {
	p := Parser{Scanner: Scanner{Src: src}}
	return p.onlyValue(depth)
}

// onlyValue reads a value that must be the whole of the text.
func (p *Parser) onlyValue(depth int) (Value, error) {
	v, ok := p.Value(depth)
	if ok && !p.Done() {
		p.Fail("expected nothing after the value")
	}
	return v, p.Err()
}

// A Parser builds values from a [Scanner].
type Parser struct {
	Scanner

	// Tolerant also admits the slips that have one reading, and records them
	// in [Value.Slips].
	Tolerant bool

	// InString says that Src was the content of a string, and Earlier is what
	// other parts of the same call have shown. Both bear on what a backslash means.
	InString bool
	Earlier  Backslashes

	// MaxValues, if not 0, bounds the memory of the values, which can be 32 times
	// the text. Past it the text is still read, and [Parser.Values] still counts,
	// but items are dropped.
	MaxValues int

	err      *SyntaxError
	stack    []Value // the items of every container that is open
	lists    *Arena  // if not nil, it takes the items of short containers
	values   int
	inList   bool // the innermost open container is a list
	slips    Slip // forgiven since the last value ended
	allSlips Slip
	comments int // bytes
	escapeEvidence
}

// Values returns how many values were read.
func (p *Parser) Values() int { return p.values }

// Fail records an error at Pos, unless there is one already. It returns false.
func (p *Parser) Fail(reason string) bool {
	if p.err == nil {
		before := p.Src[:p.Pos]
		p.err = &SyntaxError{
			Line:   strings.Count(before, "\n") + 1,
			Column: utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
			Reason: reason,
			CutOff: p.Pos == len(p.Src),
		}
	}
	return false
}

// FailAt is Fail for an earlier place, which the end of the text is not to blame for.
func (p *Parser) FailAt(pos int, reason string) bool {
	if p.err == nil {
		p.Pos = pos
		p.Fail(reason)
		p.err.CutOff = false
	}
	return false
}

// Forgiven returns the slips that were read after the last value.
func (p *Parser) Forgiven() Slip { return p.slips }

// Err returns the first error, after the checks that need the whole text.
func (p *Parser) Err() error {
	if p.err == nil || !p.err.CutOff {
		p.checkEncoding()
		p.checkEscapes()
	}
	if p.err == nil {
		return nil
	}
	return p.err
}

// NotUTF8 is the problem with a text that is in another encoding.
const NotUTF8 = "the text is not valid UTF-8"

// checkEncoding replaces any other error, since a wrong encoding explains it.
func (p *Parser) checkEncoding() {
	if len(p.Src) > 1 && (p.Src[0] == 0) != (p.Src[1] == 0) {
		p.err = nil
		p.FailAt(0, "the text looks like UTF-16; send UTF-8")
	}
	if utf8.ValidString(p.Src) {
		return
	}
	for p.Pos = 0; ; {
		r, size := utf8.DecodeRuneInString(p.Src[p.Pos:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		p.Pos += size
	}
	p.err = nil
	p.Fail(NotUTF8)
}

// Value reads the next value, which may nest depth levels.
func (p *Parser) Value(depth int) (Value, bool) {
	var v Value
	ok := p.value(&v, depth)
	return v, ok
}

func (p *Parser) value(v *Value, depth int) (ok bool) {
	c := p.Token()
	v.Pos = int32(p.Pos)
	p.values++
	switch {
	case c == '"' || c == '\'' && p.Tolerant:
		v.Kind = String
		v.Text, ok = p.text()
	case c == '{':
		v.Kind = Object
		ok = p.items(v, '}', depth)
	case c == '[':
		v.Kind = Array
		ok = p.items(v, ']', depth)
	case c == '(' && p.Tolerant:
		v.Kind = Array
		ok = p.items(v, ')', depth)
		p.forgive(PythonLiteral)
	case StartsNumber(c):
		v.Kind = Number
		v.Text, ok = p.number()
	default:
		ok = p.literal(v)
	}
	v.Slips |= p.slips
	p.slips = 0
	return ok
}

func (p *Parser) number() (string, bool) {
	text, ok := p.Number()
	if ok {
		return text, true
	}
	rest := p.Src[p.Pos:]
	if isCutOff := IsNumber(rest+"0") && !IsNumber(rest); isCutOff {
		p.Pos = len(p.Src)
	}
	return "", p.Fail("expected a number, with digits on both sides of any point and no leading zero")
}

var literals = []struct {
	word  string
	value Value
}{
	{"true", Value{Kind: Bool, Text: "true"}},
	{"false", Value{Kind: Bool, Text: "false"}},
	{"null", Value{}},
	{"True", Value{Kind: Bool, Text: "true", Slips: PythonLiteral}},
	{"False", Value{Kind: Bool, Text: "false", Slips: PythonLiteral}},
	{"None", Value{Slips: PythonLiteral}},
}

func (p *Parser) literal(v *Value) bool {
	for i := range literals {
		l := &literals[i]
		if l.value.Slips != 0 && !p.Tolerant {
			break
		}
		if p.Word(l.word) {
			v.Kind = l.value.Kind
			v.Text = l.value.Text
			p.forgive(l.value.Slips)
			return true
		}
		if isCutOff := strings.HasPrefix(l.word, p.Src[p.Pos:]); isCutOff {
			p.Pos = len(p.Src)
		}
	}
	return p.Fail("expected a value: a quoted string, a finite number, true, false, null, a list or an object")
}

// items reads the container at Pos into v.
func (p *Parser) items(v *Value, closer byte, depth int) bool {
	if depth <= 0 {
		p.Fail("nested too deeply")
		p.err.TooDeep = true
		return false
	}
	p.Pos++
	v.Slips = p.slips
	p.slips = 0
	wasInList := p.inList
	p.inList = v.Kind == Array

	base := len(p.stack)
	var item Value // in the loop, it would be allocated for each item
	for count, more := 1, p.Token() != closer; more; count++ {
		item = Value{}
		if v.Kind == Object && !p.key(&item) || !p.value(&item, depth-1) {
			return false
		}
		p.push(&item)
		switch c := p.Token(); {
		case c == ',':
			p.Pos++
			if p.Tolerant && p.Token() == closer {
				p.forgive(TrailingComma)
				more = false
			}
		case c != closer:
			return p.Fail(fmt.Sprintf(`expected "," or "%c" after the value`, closer))
		case closer == ')' && count == 1:
			return p.Fail("expected a value, not an expression in parentheses")
		default:
			more = false
		}
	}
	p.Pos++
	p.inList = wasInList
	v.Items = p.pop(base)
	return true
}

func (p *Parser) push(item *Value) {
	if p.MaxValues > 0 && p.values > p.MaxValues {
		return
	}
	if len(p.stack) == cap(p.stack) { // append grows a long list too slowly, and past MaxValues
		size := max(8, 2*len(p.stack))
		if p.MaxValues > 0 {
			size = min(size, p.MaxValues)
		}
		p.stack = append(make([]Value, 0, size), p.stack...)
	}
	p.stack = append(p.stack, *item)
}

// pop takes the items from base on off the stack.
func (p *Parser) pop(base int) (items []Value) {
	switch {
	case len(p.stack) == base:
	case p.lists != nil && len(p.stack)-base <= maxArenaItems:
		items = p.lists.copyOf(p.stack[base:])
		p.stack = p.stack[:base]
	case base == 0 && len(p.stack) > cap(p.stack)/4: // the stack itself wastes little
		items = p.stack
		p.stack = nil
	default:
		items = slices.Clone(p.stack[base:])
		p.stack = p.stack[:base]
	}
	return items
}

func (p *Parser) key(member *Value) (ok bool) {
	c := p.Token()
	start := p.Pos
	if c == '"' || c == '\'' && p.Tolerant {
		member.Key, ok = p.text()
	} else {
		member.Key, ok = p.bareKey()
	}
	switch {
	case !ok:
		return false
	case p.slips&KeptBackslash != 0: // Markdown writes dry\_run for dry_run
		return p.FailAt(start, "this key has a backslash that starts no JSON escape; remove it, or "+doubleBackslash)
	case p.Token() != ':':
		return p.Fail(`expected ":" after the key`)
	}
	p.Pos++
	return true
}

// RepeatsKey reports whether any object in v has a key twice.
func (v *Value) RepeatsKey() bool {
	var index KeyIndex
	for i := range v.Items {
		if v.Kind == Object && index.Find(v.Items[:i], v.Items[i].Key) >= 0 || v.Items[i].RepeatsKey() {
			return true
		}
	}
	return false
}

// A KeyIndex finds keys in a list of members that only grows, in constant time
// once the list is long.
type KeyIndex struct {
	at      map[string]int
	indexed int
}

// Find returns the position of key in members, or -1.
func (x *KeyIndex) Find(members []Value, key string) int {
	if len(members) <= 16 {
		for i := range members {
			if members[i].Key == key {
				return i
			}
		}
		return -1
	}
	if x.at == nil {
		x.at = make(map[string]int, cap(members))
	}
	for ; x.indexed < len(members); x.indexed++ {
		x.at[members[x.indexed].Key] = x.indexed
	}
	if i, ok := x.at[key]; ok {
		return i
	}
	return -1
}
