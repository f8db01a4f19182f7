package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// A Location is the part of a request that holds a value.
type Location string

// The locations.
const (
	Path   Location = "path"
	Query  Location = "query"
	Header Location = "header"
	Cookie Location = "cookie"
	InBody Location = "body"
)

// SameName reports whether two names are one in this location.
func (l Location) SameName(a, b string) bool {
	return a == b || l == Header && strings.EqualFold(a, b)
}

// A Style is a way to write a value as text. OpenAPI's spaceDelimited and
// pipeDelimited are Form with another delimiter.
type Style string

// The styles.
const (
	Form       Style = "form"
	Simple     Style = "simple"
	Label      Style = "label"
	Matrix     Style = "matrix"
	DeepObject Style = "deepObject"
)

// An Encoding says how a parameter, or a field of a form, is written. With no
// Style it is written as its ContentType says, or else as suits the value.
type Encoding struct {
	Style         Style
	Explode       bool
	AllowReserved bool
	ContentType   string

	// Delimiters has what stands between the items of a list, then of a list
	// inside it, and so on. The default for the outermost is a comma.
	Delimiters []string
}

// A Parameter is a value outside the body.
type Parameter struct {
	Name         string
	In           Location
	Description  string
	Required     bool
	Deprecated   bool
	MultiSegment bool        // in a path, its slashes separate segments
	Schema       *tree.Value // nil if there is none
	Encoding
}

// A Body is what an operation may be sent. It has no Media if there is no body.
type Body struct {
	Description string
	Required    bool
	Media       []Media
}

// A Media is one of the forms of a body.
type Media struct {
	Type      string
	Schema    *tree.Value // nil if there is none
	Encodings map[string]Encoding
}

// declaredParameters returns the parameters of a path and of its operation,
// which replace those of the same name and location.
func (d *Document) declaredParameters(owners ...*tree.Value) ([]*tree.Value, error) {
	var parameters []*tree.Value
	positions := map[[2]string]int{}
	for _, owner := range owners {
		list, err := d.Follow(owner.Get("parameters"))
		if err != nil {
			return nil, err
		}
		if len(list.Entries()) > 0 || list.IsScalar() {
			return nil, errors.New("its parameters are not a list")
		}
		for _, raw := range list.List() {
			parameter, err := d.Follow(raw)
			if err != nil {
				return nil, err
			}
			name := parameter.Get("name").Scalar()
			in := locationOf(parameter)
			if name == "" && in != InBody {
				return nil, errors.New("a parameter has no name")
			}
			if in == Header {
				name = strings.ToLower(name)
			}
			key := [2]string{string(in), name}
			if i, ok := positions[key]; ok {
				parameters[i] = parameter
				continue
			}
			positions[key] = len(parameters)
			parameters = append(parameters, parameter)
		}
	}
	return parameters, nil
}

func locationOf(parameter *tree.Value) Location {
	return Location(strings.ToLower(parameter.Get("in").Scalar()))
}

// stylesIn has the styles that each location allows, with its default first.
var stylesIn = map[Location][]Style{
	Path:   {Simple, Label, Matrix},
	Query:  {Form, DeepObject},
	Header: {Simple},
	Cookie: {Form},
}

// newParameter reads what all versions say of a parameter in the same way.
func newParameter(raw *tree.Value) (Parameter, error) {
	p := Parameter{
		Name:        raw.Get("name").Scalar(),
		In:          locationOf(raw),
		Description: raw.Get("description").Scalar(),
		Deprecated:  raw.Get("deprecated").IsTrue(),
	}
	if stylesIn[p.In] == nil {
		return p, fmt.Errorf("the parameter %.64q is in %.20q, which is no part of a request", p.Name, p.In)
	}
	p.Required = p.In == Path || raw.Get("required").IsTrue()
	p.MultiSegment = raw.Get("x-multi-segment").IsTrue() || raw.Get("schema").Get("x-multi-segment").IsTrue() ||
		raw.Get("x-ms-skip-url-encoding").IsTrue() || raw.Get("allowReserved").IsTrue()
	return p, nil
}

func readParameter(raw *tree.Value) (Parameter, error) {
	p, err := newParameter(raw)
	if err != nil {
		return p, err
	}
	p.Schema = raw.Get("schema")
	p.Encoding = readStyle(raw, stylesIn[p.In][0])
	if content := raw.Get("content").Entries(); len(content) > 0 {
		p.Schema = content[0].Value.Get("schema")
		p.ContentType = content[0].Key
	}
	simpleForForm := p.Style == Simple && p.In == Query
	formForSimple := p.Style == Form && p.In != Query && p.In != Cookie
	if simpleForForm || formForSimple {
		p.Style = stylesIn[p.In][0] // a common mix-up, and both mean values with commas between
	}
	if !slices.Contains(stylesIn[p.In], p.Style) {
		return p, fmt.Errorf("the parameter %.64q has the style %.20q, which a %s cannot have", p.Name, p.Style, p.In)
	}
	return p, nil
}

func readStyle(raw *tree.Value, fallback Style) Encoding {
	e := Encoding{
		Style:         cmp.Or(Style(raw.Get("style").Scalar()), fallback),
		AllowReserved: raw.Get("allowReserved").IsTrue(),
	}
	e.Explode = e.Style == Form
	if explode := raw.Get("explode"); explode != nil {
		e.Explode = explode.IsTrue()
	}
	switch e.Style {
	case "spaceDelimited":
		e.Style = Form
		e.Delimiters = []string{" "}
	case "pipeDelimited":
		e.Style = Form
		e.Delimiters = []string{"|"}
	}
	return e
}

func (d *Document) readBody(raw *tree.Value) (Body, error) {
	raw, err := d.Follow(raw)
	if err != nil {
		return Body{}, err
	}
	body := Body{Description: raw.Get("description").Scalar(), Required: raw.Get("required").IsTrue()}
	for _, entry := range raw.Get("content").Entries() {
		media := Media{Type: entry.Key, Schema: entry.Value.Get("schema"), Encodings: map[string]Encoding{}}
		for _, field := range entry.Value.Get("encoding").Entries() {
			media.Encodings[field.Key] = readFieldEncoding(field.Value)
		}
		body.Media = append(body.Media, media)
	}
	return body, nil
}

// readFieldEncoding follows the rule that a field has a style only if one of
// the keywords about style is given, and that its content type then does not count.
func readFieldEncoding(raw *tree.Value) Encoding {
	if cmp.Or(raw.Get("style"), raw.Get("explode"), raw.Get("allowReserved")) != nil {
		return readStyle(raw, Form)
	}
	first, _, _ := strings.Cut(raw.Get("contentType").Scalar(), ",")
	return Encoding{ContentType: strings.TrimSpace(first)}
}
