package textcall

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

// This file reads the two forms whose values are literals of a language of their
// own: Python's, and Gemma's. They differ only in how strings and keys are written.

var errNotLiteral = errors.New("an argument is not a named, literal value")

// A syntax is a language of literals.
type syntax uint8

const (
	python syntax = iota
	gemma
)

// pythonCalls reads f(a=1), g(b=2), with or without brackets around them.
func (c *cursor) pythonCalls() ([]Call, error) {
	inList := c.next("[")
	var calls []Call
	for {
		c.skipSpace()
		name := c.takeWhile(isPythonNameByte)
		if name == "" || isDigit(name[0]) || !c.take("(") {
			if len(calls) == 0 {
				return nil, errNoCall
			}
			return nil, c.unexpected()
		}
		args, err := c.sequence(")", c.keywordArgument)
		if err != nil {
			return nil, err
		}
		calls = append(calls, callOf(name, args))

		hasSeparator := c.next(",") || c.next(";")
		switch {
		case inList && c.next("]"):
			return calls, nil
		case hasSeparator || c.seesPythonCall():
		case inList:
			return nil, c.unexpected()
		default:
			return calls, nil
		}
	}
}

func isPythonNameByte(b byte) bool {
	return names.IsAlphanumeric(rune(b)) || b == '_' || b == '.' || b == '-'
}

func (c *cursor) seesPythonCall() bool {
	ahead := *c
	return ahead.takeWhile(isPythonNameByte) != "" && ahead.take("(")
}

func (c *cursor) keywordArgument() (jsonx.Value, error) {
	key := c.takeWhile(func(b byte) bool { return isWordByte(b) || b == '-' })
	if key == "" || !c.next("=") {
		return jsonx.Value{}, c.notLiteral()
	}
	v, err := c.literal(python, jsonx.MaxDocumentDepth)
	return v.As(strings.ToValidUTF8(key, "\uFFFD")), err
}

// gemmaBody reads call:name{key:value}.
func (c *cursor) gemmaBody() ([]Call, error) {
	if !c.next("call:") {
		if strings.HasPrefix("call:", c.rest()) {
			return nil, c.cutOff()
		}
		return nil, errNoCall
	}
	name := c.name()
	if name == "" || !c.sees("{") {
		return nil, c.unexpected()
	}
	args, err := c.literal(gemma, jsonx.MaxDocumentDepth)
	return one(callOf(name, args.Items), err)
}

func (c *cursor) notLiteral() error {
	if c.atEnd() {
		return errCutOff
	}
	return errNotLiteral
}

// sequence reads items with commas between them, and then closer.
func (c *cursor) sequence(closer string, item func() (jsonx.Value, error)) ([]jsonx.Value, error) {
	var items []jsonx.Value
	for !c.next(closer) {
		v, err := item()
		if err != nil {
			return nil, err
		}
		items = append(items, v)
		if !c.next(",") && !c.sees(closer) {
			return nil, c.notLiteral()
		}
	}
	return items, nil
}

// literal reads a value that nests at most depth levels.
func (c *cursor) literal(language syntax, depth int) (jsonx.Value, error) {
	if depth == 0 {
		return jsonx.Value{}, errMalformed
	}
	item := func() (jsonx.Value, error) { return c.literal(language, depth-1) }
	switch {
	case c.next("["):
		items, err := c.sequence("]", item)
		return jsonx.NewArray(items...), err
	case c.take("{"):
		members, err := c.sequence("}", func() (jsonx.Value, error) { return c.member(language, depth-1) })
		return jsonx.NewObject(members...), err
	case language == python && c.take("("):
		items, err := c.sequence(")", item)
		// Parentheses around one value make a tuple only with a comma.
		if err == nil && len(items) == 1 && !strings.HasSuffix(strings.TrimRight(c.text[:c.pos-1], space), ",") {
			return items[0], nil
		}
		return jsonx.NewArray(items...), err
	}
	return c.scalar(language)
}

func (c *cursor) member(language syntax, depth int) (jsonx.Value, error) {
	var key jsonx.Value
	var err error
	if language == gemma && !c.sees("<") && !c.sees(`"`) {
		bare := c.takeWhile(func(b byte) bool { return !strings.ContainsRune(":,{}<\n", rune(b)) })
		key = jsonx.NewText(strings.Trim(bare, space))
	} else {
		key, err = c.scalar(language)
	}
	if err != nil {
		return key, err
	}
	if key.Kind == jsonx.Null || !c.next(":") {
		return key, c.notLiteral()
	}
	v, err := c.literal(language, depth)
	return v.As(key.Text), err
}

// gemmaQuotes stand on both sides of a string, in which nothing is escaped.
var gemmaQuotes = []string{`<|"|>`, "<escape>"}

func (c *cursor) scalar(language syntax) (jsonx.Value, error) {
	for _, quote := range gemmaQuotes {
		if language == gemma && c.take(quote) {
			text, ok := c.until(quote)
			if !ok {
				return jsonx.Value{}, c.cutOff()
			}
			return jsonx.NewText(text), nil
		}
	}
	word := c.takeWhile(func(b byte) bool { return isWordByte(b) || b == '.' || b == '-' || b == '+' })
	isQuote := strings.HasPrefix(c.rest(), `"`) || strings.HasPrefix(c.rest(), "'")
	switch {
	case isQuote && (word == "" || word == "r" || word == "R"):
		text, err := c.pythonString(word != "")
		return jsonx.NewText(text), err
	case word == "True" || word == "true":
		return jsonx.NewBool(true), nil
	case word == "False" || word == "false":
		return jsonx.NewBool(false), nil
	case word == "None" || word == "null":
		return jsonx.Value{Kind: jsonx.Null}, nil
	}
	if number := jsonNumber(word); jsonx.IsNumber(number) {
		return jsonx.Value{Kind: jsonx.Number, Text: number}, nil
	}
	return jsonx.Value{}, c.notLiteral()
}

// jsonNumber respells what Python allows in a number and JSON does not: +1, 1_000, 1. and .5.
func jsonNumber(word string) string {
	if jsonx.IsNumber(word) || !strings.ContainsAny(word, "0123456789") || strings.Trim(word, "_") != word {
		return word
	}
	digits, isNegative := strings.CutPrefix(word, "-")
	if !isNegative {
		digits = strings.TrimPrefix(digits, "+")
	}
	digits = strings.ReplaceAll(digits, "_", "")
	if whole, fraction, hasPoint := strings.Cut(digits, "."); hasPoint {
		switch {
		case whole == "":
			digits = "0" + digits
		case fraction == "" || !isDigit(fraction[0]):
			digits = whole + ".0" + fraction
		}
	}
	if isNegative {
		return "-" + digits
	}
	return digits
}

var errBackslash = errors.New("a string has backslashes that can be read in two ways")

// pythonString reads the string whose opening quote is here.
func (c *cursor) pythonString(isRaw bool) (string, error) {
	quote := c.rest()[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(c.rest(), triple) {
		quote = triple
	}
	c.pos += len(quote)

	var text strings.Builder
	// A backslash that starts no escape shows that the writer does not escape
	// them. In "D:\data\new", \n then may or may not be a line end.
	var sawKept, sawControl bool
	for {
		text.WriteString(c.takeWhile(func(b byte) bool { return b != quote[0] && b != '\\' }))
		switch rest := c.rest(); {
		case c.take(quote):
			if sawKept && sawControl {
				return "", errBackslash
			}
			return text.String(), nil
		case len(rest) < 2:
			return "", c.cutOff()
		case rest[0] != '\\': // one quote, within three
			text.WriteByte(rest[0])
			c.pos++
		case isRaw:
			text.WriteString(rest[:2])
			c.pos += 2
		case c.take("\\\n"): // the string goes on in the next line
		case !strings.ContainsRune(`\'"abfnrtvxuUN01234567`, rune(rest[1])):
			sawKept = true
			text.WriteByte('\\')
			c.pos++
		default:
			r, ok := c.pythonEscape()
			if !ok {
				return "", errBackslash
			}
			sawControl = sawControl || r < ' '
			text.WriteRune(r)
		}
	}
}

// pythonEscape reads the escape that is here.
func (c *cursor) pythonEscape() (rune, bool) {
	rest := c.rest()
	if rest[1] == '\'' || rest[1] == '"' {
		c.pos += 2
		return rune(rest[1]), true
	}
	// Models write a character beyond U+FFFF as JSON does, in two halves.
	if pair := rest[:min(len(rest), len(`\ud83d\ude42`))]; strings.HasPrefix(strings.ToLower(pair), `\ud`) {
		text, ok := (&jsonx.Scanner{Src: `"` + pair + `"`}).String()
		if r, size := utf8.DecodeRuneInString(text); ok && size == len(text) && r != utf8.RuneError {
			c.pos += len(pair)
			return r, true
		}
	}
	r, _, tail, err := strconv.UnquoteChar(rest, 0)
	if err != nil {
		return 0, false
	}
	c.pos = len(c.text) - len(tail)
	return r, true
}
