package request

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
)

// A Template is a path with variables in it.
type Template struct {
	segments [][]piece
	query    []string // constant name=value pairs, escaped
}

// A piece is escaped literal text, or a variable.
type piece struct {
	literal  string
	variable Variable
}

// A Variable is a name in braces.
type Variable struct {
	Name         string
	MultiSegment bool // it is spelled {+name}, {name+} or {name*}
}

// ParseTemplate reads a path of a document. Documents tell apart the operations
// of one path by a fragment, which is dropped, or by a query, which is kept.
func ParseTemplate(path string) (Template, error) {
	var t Template
	path, _, _ = strings.Cut(path, "#")
	path, query, _ := strings.Cut(path, "?")
	for part := range strings.SplitSeq(query, "&") {
		if part != "" && !strings.Contains(part, "{") { // one with a variable is a parameter of its own
			t.query = append(t.query, escapeExcept(part, "%=+,:/"))
		}
	}
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		pieces, err := parseSegment(segment)
		if err != nil {
			return t, err
		}
		t.segments = append(t.segments, pieces)
	}
	return t, nil
}

func parseSegment(segment string) ([]piece, error) {
	var pieces []piece
	for {
		literal, rest, opened := strings.Cut(segment, "{")
		name, after, closed := strings.Cut(rest, "}")
		isVariable := closed && name != "" && !strings.Contains(name, "{")
		if strings.Contains(literal, "}") || opened && !isVariable {
			return nil, errors.New("the braces in its path do not pair up")
		}
		pieces = append(pieces, piece{literal: escapeExcept(literal, "%!$&'()*+,;=:@")})
		if !opened {
			return pieces, nil
		}
		bare := strings.Trim(name, "+*")
		pieces = append(pieces, piece{variable: Variable{Name: bare, MultiSegment: bare != name}})
		segment = after
	}
}

// Variables returns the variables in order.
func (t Template) Variables() []Variable {
	var variables []Variable
	for _, segment := range t.segments {
		for _, p := range segment {
			if p.variable.Name != "" {
				variables = append(variables, p.variable)
			}
		}
	}
	return variables
}

// Fixes reports whether the template has a constant value for this query parameter.
func (t Template) Fixes(name string) bool {
	return slices.ContainsFunc(t.query, func(part string) bool {
		key, _, _ := strings.Cut(part, "=")
		return key == escapeAll(name)
	})
}

func (b *builder) writePath(values []Value) {
	texts := map[string]string{}
	for _, v := range values {
		text, err := pathText(v)
		b.report(v.Field, err)
		texts[v.Name] = text
	}
	var path strings.Builder
	for _, segment := range b.plan.Path.segments {
		path.WriteByte('/')
		for _, p := range segment {
			path.WriteString(p.literal + texts[p.variable.Name])
		}
	}
	b.message.Path = path.String()
}

// pathText writes a value for a path. No text that it returns is empty or only
// one or two dots, so none can make such a segment with its neighbours either.
func pathText(v Value) (string, error) {
	data := v.serialized()
	if isEmpty(data) || data.IsScalar() && data.Text == "" {
		return "", errors.New("must not be empty")
	}
	if data.IsScalar() {
		if err := checkSegments(data.Text, v.MultiSegment); err != nil {
			return "", err
		}
	}
	escape := escapeAll
	if v.MultiSegment && data.IsScalar() {
		escape = escapeSegments
	}
	write := simple
	switch v.Style {
	case document.Label:
		write = label
	case document.Matrix:
		write = matrix
	}
	text, err := write(v, escape)
	if err != nil || data.IsScalar() {
		return text, err
	}
	return text, checkSegments(strings.NewReplacer("%2F", "/", "%5C", `\`).Replace(text), false)
}

// checkSegments refuses text that would lead to another path. It refuses ".."
// even where the slashes around it are escaped, since some proxies decode first.
func checkSegments(text string, multiSegment bool) error {
	if text == "" {
		return errors.New("must not be empty")
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(text, `\`, "/"), "/") {
		isSegment := multiSegment || part == text
		if part == ".." || part == "." && isSegment {
			return fmt.Errorf("must not have %q as a segment of the path", part)
		}
	}
	if multiSegment && slices.Contains(strings.Split(text, "/"), "") {
		return errors.New(`must not start or end with "/", or have two in a row`)
	}
	return nil
}
