package args

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// The kinds of fix. docs/arguments.md lists them, and [slipKinds] has the rest.
const (
	ToolName     = "tool_name"
	NullAsAbsent = "null_as_absent"

	emptyArguments  = "empty_arguments"
	byteOrderMark   = "byte_order_mark"
	codeFence       = "code_fence"
	templateToken   = "template_token"
	emptyObject     = "leading_empty_object"
	repeatedObject  = "repeated_object"
	jsonInString    = "json_in_string"
	wrapperKey      = "wrapper_key"
	keySpelling     = "key_spelling"
	repeatedKey     = "repeated_key"
	numberInString  = "number_in_string"
	booleanInString = "boolean_in_string"
	numberForString = "number_for_string"
	oneForList      = "one_value_for_list"
	enumCase        = "enum_case"
	emptyAsAbsent   = "placeholder_as_absent"
	timestampSpace  = "timestamp_space"
)

// slipKinds names the bits of a [jsonx.Slip], lowest first.
var slipKinds = [...]string{"python_literal", "bare_key", "trailing_comma", "comment", "raw_control_character", "kept_backslash"}

// maxValues bounds the values that repair holds in memory, at 64 bytes each.
const maxValues = 1 << 20

// A repairOutcome says what the text is that repair returned.
type repairOutcome uint8

const (
	repaired   repairOutcome = iota // strict JSON, fitted to the shape as far as that is safe
	tooLarge                        // the text as it was sent
	unreadable                      // none; the report says why
)

// repair fixes the slips in text that have exactly one reading. Fixes, and the
// problems that the JSON no longer shows, go to report.
//
// With repairs turned off it only drops nulls that stand for absent, which is
// how providers' strict modes spell it.
func repair(text string, s *Shape, report *Report) (string, repairOutcome) {
	r := repairer{Report: report, enabled: report.gate.Repairs, shared: &repairState{fuel: 64*len(text) + 1<<16}}
	root, err := r.document(text, false)
	for r.enabled && err == nil && root.Kind == jsonx.String && r.spend(len(root.Text)) && opensObject(root.Text) {
		r.slips(&root)
		r.Fixed(jsonInString)
		root, err = r.document(root.Text, true)
	}
	switch {
	case err != nil:
		r.Add(func() string { return explain(err, report.MaxDepth) })
		return "", unreadable
	case root.Kind != jsonx.Object:
		r.Add(func() string { return "the arguments must be a JSON object" + r.GotMisplaced(root) })
		return "", unreadable
	case r.shared.values > maxValues:
		r.Fixes = nil
		return text, tooLarge
	}
	r.value(&root, s)
	return string(root.Append(make([]byte, 0, len(text)+16))), repaired
}

func opensObject(s string) bool {
	s = strings.TrimLeft(s, "\uFEFF"+space)
	return s != "" && strings.Contains("{\"`", s[:1])
}

func explain(err error, maxDepth int) string {
	syntax, _ := errors.AsType[*jsonx.SyntaxError](err)
	switch {
	case syntax.CutOff:
		return CutOff + " (" + syntax.Reason + ")"
	case syntax.TooDeep:
		return "the arguments are nested more than " + strconv.Itoa(maxDepth) + " levels deep"
	}
	return "the arguments are not valid JSON at " + syntax.Error()
}

const space = " \t\r\n"

// parser returns a parser for the call's text, or for JSON that stood in one of its strings.
func (r *repairer) parser(text string, inString bool) jsonx.Parser {
	return jsonx.Parser{
		Scanner: jsonx.Scanner{Src: text}, Tolerant: r.enabled, InString: inString,
		Earlier: r.shared.backslashes, MaxValues: max(1, maxValues-r.shared.values),
	}
}

// learn keeps what a parser has shown for the parsers after it.
func (r *repairer) learn(p *jsonx.Parser) {
	r.shared.values += p.Values()
	r.shared.backslashes = p.Backslashes()
}

// document reads the one value in text, and what may stand around it.
func (r *repairer) document(text string, inString bool) (jsonx.Value, error) {
	p := r.parser(text, inString)
	root := r.enclosed(&p)
	if !p.Done() {
		p.Fail("expected nothing after the object; send the arguments alone, with no other text")
	}
	r.learn(&p)
	r.shared.backslashes.Escaped = false // escapes at this level are needed to write any backslash at the next
	return root, p.Err()
}

var (
	openingFence = regexp.MustCompile("^(`{3,}|~{3,})[ \t]*[A-Za-z0-9_]*")
	closingFence = regexp.MustCompile("^`{3,}")
)

const expectedObject = "expected an object; send {} when there are no arguments"

func (r *repairer) enclosed(p *jsonx.Parser) jsonx.Value {
	if !r.enabled {
		if p.Done() {
			p.FailAt(0, expectedObject)
		}
		root, _ := p.Value(r.Room())
		return root
	}
	if p.Word("\uFEFF") {
		r.Fixed(byteOrderMark)
	}
	if p.Done() {
		r.Fixed(emptyArguments)
		return jsonx.NewObject()
	}
	fence := r.openFence(p)

	// Around nothing, a fence or a token shows that there were arguments, and that they were lost.
	rest := p.Src[p.Pos:]
	closesFence := fence != "" && strings.HasPrefix(rest, fence)
	isToken := p.Peek() == '<' && leakedToken.MatchString(rest)
	if closesFence || isToken {
		p.FailAt(p.Pos, expectedObject)
	}
	root, ok := r.objects(p)
	if !ok {
		return root
	}
	if root.Kind == jsonx.Null {
		root.Kind = jsonx.Object
		r.Fixed(emptyArguments)
	}
	r.skipTokens(p)
	r.closeFence(p, fence)
	r.skipTokens(p)
	return root
}

// openFence consumes the start of a code fence and the space after it, and returns its marks.
func (r *repairer) openFence(p *jsonx.Parser) (fence string) {
	if c := p.Peek(); c != '`' && c != '~' {
		return ""
	}
	m := openingFence.FindStringSubmatch(p.Src[p.Pos:])
	if m == nil {
		return ""
	}
	p.Pos += len(m[0])
	p.Peek()
	r.Fixed(codeFence)
	return m[1]
}

// closeFence consumes the end of a fence. Its start may have been the template's, which a server has taken off.
func (r *repairer) closeFence(p *jsonx.Parser, fence string) {
	switch {
	case fence != "" && !p.Word(fence):
		p.Fail("expected the end of the code fence")
	case fence == "" && p.Peek() == '`':
		p.Pos += len(closingFence.FindString(p.Src[p.Pos:]))
		r.Fixed(codeFence)
	}
}

// objects reads a value, and the copies of it that a stream may have added.
func (r *repairer) objects(p *jsonx.Parser) (jsonx.Value, bool) {
	if c := p.Token(); c != '{' && c != '[' && c != '"' && c != '\'' && !startsScalar(p.Src[p.Pos:]) {
		return jsonx.Value{}, p.Fail(`expected "{"; send one JSON object, with no text before it`)
	}
	root, ok := p.Value(r.Room())
	var spelled string // of root, once there is a second object to compare
	for ok && p.Token() == '{' && root.Kind == jsonx.Object {
		start := p.Pos
		var next jsonx.Value
		next, ok = p.Value(r.Room())
		switch {
		case !ok, p.Values() > p.MaxValues: // the values are no longer whole, and the call will be refused
		case len(root.Items) == 0:
			root = next
			r.Fixed(emptyObject)
		default:
			if spelled == "" {
				spelled = spelling(&root)
			}
			if spelling(&next) != spelled {
				return root, p.FailAt(start, "a second, different object starts here; send one object for each call")
			}
			r.Fixed(repeatedObject)
		}
	}
	root.Slips |= p.Forgiven()
	return root, ok
}

// spelling evens out the order of keys but not numbers: for a string, 1.10 is not 1.1.
func spelling(v *jsonx.Value) string {
	return jsonx.Respell(strings.ToValidUTF8(v.String(), "\uFFFD"), jsonx.Spelling{SortKeys: true})
}

func startsScalar(s string) bool {
	if strings.HasPrefix(s, "None") {
		return true
	}
	_, ok := (&jsonx.Scanner{Src: s}).Skip(0)
	return ok
}

func (r *repairer) skipTokens(p *jsonx.Parser) {
	for p.Peek() == '<' {
		token := leakedToken.FindString(p.Src[p.Pos:min(len(p.Src), p.Pos+256)])
		if token == "" || !r.Meter.Step(len(token)) {
			return
		}
		p.Pos += len(token)
		r.Fixed(templateToken)
	}
}
