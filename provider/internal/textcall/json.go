package textcall

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// bare reads an answer that is nothing but calls, in JSON or in Python.
func (c *cursor) bare() ([]Call, error) {
	c.skipSpace()
	answer := c.rest()
	var calls []Call
	var err error
	if c.seesJSON() {
		calls, err = c.jsonCalls(needsArguments)
	} else {
		calls, err = c.pythonCalls()
	}
	switch {
	case err == nil && c.skipEndTokens():
		return calls, nil
	case err == nil && !strings.Contains("]}),;", c.rest()[:1]): // prose follows
		return nil, errNoCall
	case !errors.Is(err, errNoCall) && looksLikeAttempt(answer, err):
		return nil, cmp.Or(err, errMalformed)
	}
	return nil, errNoCall
}

var attemptStart = regexp.MustCompile(
	`^(\[\s*)?(\{\s*"name"\s*:\s*"[^"]*"\s*,\s*"(arguments|parameters)"|[\w.]+\(\s*\w+\s*=)|^\[\s*[\w.]+\(\s*["']`)

// looksLikeAttempt reports whether an answer that could not be read starts as a
// call does, and ends as one does or not at all.
func looksLikeAttempt(answer string, err error) bool {
	answer = strings.TrimRight(answer, space)
	return attemptStart.MatchString(answer) && (errors.Is(err, errCutOff) || strings.Contains("]})", answer[len(answer)-1:]))
}

// seesJSON reports whether an object or a list of objects comes next.
func (c *cursor) seesJSON() bool {
	ahead := *c
	ahead.next("[")
	return ahead.sees("{")
}

// A strictness says how much it takes for a JSON object to be a call.
type strictness bool

const (
	needsName      strictness = false // markers have said that it is one
	needsArguments strictness = true  // it has nothing else to tell it from an answer in JSON
)

// markedJSON reads JSON where markers say that calls stand.
func (c *cursor) markedJSON() ([]Call, error) {
	calls, err := c.jsonCalls(needsName)
	if errors.Is(err, errNoCall) {
		return nil, errMalformed
	}
	return calls, err
}

// jsonCalls reads calls such as {"name":"f","arguments":{}}: a list of them, or
// some that follow each other.
func (c *cursor) jsonCalls(needs strictness) ([]Call, error) {
	inList := c.next("[")
	var calls []Call
	for {
		call, err := c.jsonCall(needs)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
		hasSeparator := c.next(",") || c.next(";")
		if !c.sees("{") {
			if hasSeparator && c.atEnd() {
				return nil, errCutOff
			}
			break
		}
	}
	if inList {
		return calls, c.expect("]")
	}
	return calls, nil
}

func (c *cursor) jsonCall(needs strictness) (Call, error) {
	text, err := c.jsonObject()
	if err != nil {
		return Call{}, err
	}
	v, ok := parseTolerantly(text)
	if !ok {
		return Call{}, errMalformed
	}
	object := &v
	if inner := v.Get("function"); inner.Is(jsonx.Object) && v.Get("name") == nil { // OpenAI's own shape
		object = inner
	}
	var name, args *jsonx.Value
	repeats := false
	for i := range object.Items {
		switch m := &object.Items[i]; m.Key {
		case "name":
			repeats = repeats || name != nil
			name = m
		case "arguments", "parameters":
			repeats = repeats || args != nil
			args = m
		case "id", "type":
		default:
			return Call{}, errNoCall
		}
	}
	if repeats { // two calls have run together, and reading either would lose the other
		return Call{}, errMalformed
	}
	if !name.Is(jsonx.String) || name.Text == "" {
		return Call{}, errNoCall
	}
	if needs == needsArguments && strings.ContainsAny(name.Text, space) {
		return Call{}, errNoCall
	}
	call := Call{Name: name.Text, Args: "{}"}
	switch {
	case args.Is(jsonx.Object): // as written, so that the registry sees and judges any slips
		call.Args, err = (&cursor{text: text, pos: int(args.Pos)}).jsonObject()
	case args.Is(jsonx.String) && strings.HasPrefix(strings.TrimLeft(args.Text, space), "{"):
		call.Args = args.Text
	case needs == needsArguments || args.At() != nil:
		err = errNoCall
	}
	return call, err
}

// jsonArguments reads an object of arguments, as written.
func (c *cursor) jsonArguments() (string, error) {
	text, err := c.jsonObject()
	if err != nil {
		return "", err
	}
	if _, ok := parseTolerantly(text); !ok {
		return "", errMalformed
	}
	return text, nil
}

// jsonObject returns the text of the object that comes next. It only matches
// brackets, so that a parser can then be given no more than the object.
func (c *cursor) jsonObject() (string, error) {
	if !c.sees("{") {
		return "", c.unexpected()
	}
	depth := 0
	var quote byte // that of the string which is open, or 0
	for i := c.pos; i < len(c.text); i++ {
		switch b := c.text[i]; {
		case quote != 0 && b == '\\':
			i++
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == '"' || b == '\'':
			quote = b
		case b == '<': // a marker, so the object was never closed
			c.pos = i
			return "", errMalformed
		case b == '{':
			depth++
		case b == '}':
			depth--
			if depth == 0 {
				text := c.text[c.pos : i+1]
				c.pos = i + 1
				return text, nil
			}
		}
	}
	return "", c.cutOff()
}

func parseTolerantly(text string) (jsonx.Value, bool) {
	p := jsonx.Parser{Scanner: jsonx.Scanner{Src: text}, Tolerant: true}
	v, ok := p.Value(jsonx.MaxDocumentDepth)
	return v, ok && p.Done() && p.Err() == nil
}
