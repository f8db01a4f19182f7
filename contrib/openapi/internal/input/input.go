// Package input decides what the arguments of an operation are, and where each goes.
package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/request"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/schema"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// An Input is what one operation takes.
type Input struct {
	Schema *schema.Schema // of the arguments that a model sends
	Plan   *request.Plan
	Hosted []Hosted
}

// WithHostArguments returns the schema of the arguments, with those that the host supplies.
func (in *Input) WithHostArguments() *schema.Schema {
	supplied := schema.Group{Keyword: "properties"}
	for _, hosted := range in.Hosted {
		if hosted.Owner == Host {
			supplied.Entries = append(supplied.Entries, schema.Entry{Name: hosted.Field.Arg, Schema: &schema.Schema{}})
		}
	}
	whole := in.Schema.Clone()
	whole.Add(supplied)
	return whole
}

// An Owner is who gives a field its value.
type Owner uint8

// The owners.
const (
	Model      Owner = iota
	Host             // as an argument that the model does not see
	Credential       // the host, as a secret that is never an argument
)

// A Slot is a place in a request that takes a value.
type Slot struct {
	Name        string
	In          document.Location
	Description string
	InForm      bool // it is in the body, and that is a form
}

// Hosted is a field that the model does not fill.
type Hosted struct {
	Slot
	Field  *request.Field
	Owner  Owner
	Schema *schema.Schema
}

// Options are the host's choices for one operation.
type Options struct {
	ContentType string // of the body; by default the best that the operation takes
	OwnerOf     func(Slot) Owner
}

// An argument is a field on its way into an [Input].
type argument struct {
	slot     Slot
	field    request.Field
	schema   *schema.Schema
	owner    Owner
	required bool // of the model, whatever else it sends
}

// Read works out the input of an operation.
func Read(op *document.Operation, schemas *schema.Reader, opts Options) (*Input, error) {
	template, err := request.ParseTemplate(op.Path)
	if err != nil {
		return nil, err
	}
	arguments, err := readParameters(op, template, schemas)
	if err != nil {
		return nil, err
	}
	body, err := readBody(op.Body, schemas, opts.ContentType)
	if err != nil {
		return nil, fmt.Errorf("its body: %w", err)
	}
	arguments = append(arguments, body.arguments()...)
	for _, a := range arguments {
		if a != body.whole {
			a.owner = opts.OwnerOf(a.slot)
		}
	}
	assignNames(arguments)

	in := &Input{
		Schema: &schema.Schema{Types: []string{"object"}},
		Plan:   &request.Plan{Method: op.Method, Path: template, Body: body.Body},
	}
	properties := schema.Group{Keyword: "properties"}
	for _, a := range arguments {
		if a == body.whole {
			in.Plan.Body.Arg = a.field.Arg
		} else {
			in.Plan.Fields = append(in.Plan.Fields, a.field)
		}
		if a.owner != Model {
			field := a.field
			in.Hosted = append(in.Hosted, Hosted{Slot: a.slot, Field: &field, Owner: a.owner, Schema: a.schema})
			continue
		}
		properties.Entries = append(properties.Entries, schema.Entry{Name: a.field.Arg, Schema: a.schema})
		if a.required {
			in.Schema.Required = append(in.Schema.Required, a.field.Arg)
		}
	}
	in.Schema.Add(properties)
	in.Schema.Add(schema.NewGroup("additionalProperties", &schema.Schema{Never: true}))
	body.addConditions(in.Schema)
	return in, nil
}

// ownHeaders are set by the importer or by the transport, and never by an argument.
var ownHeaders = []string{
	"accept", "accept-encoding", "connection", "content-length", "content-type",
	"host", "te", "trailer", "transfer-encoding", "upgrade",
}

// readParameters returns those of the path, in its order, and then the others.
func readParameters(op *document.Operation, template request.Template, schemas *schema.Reader) ([]*argument, error) {
	var parameters []document.Parameter
	for _, variable := range template.Variables() {
		matches := func(p document.Parameter) bool {
			return p.In == document.Path && strings.Trim(p.Name, "+*") == variable.Name
		}
		if slices.ContainsFunc(parameters, matches) {
			continue
		}
		p := undeclaredVariable()
		if i := slices.IndexFunc(op.Parameters, matches); i >= 0 {
			p = op.Parameters[i]
		}
		p.Name = variable.Name
		p.MultiSegment = p.MultiSegment || variable.MultiSegment
		parameters = append(parameters, p)
	}
	for _, p := range op.Parameters {
		switch {
		case p.In == document.Path:
		case p.In == document.Query && template.Fixes(p.Name):
		case p.In == document.Header && slices.Contains(ownHeaders, strings.ToLower(p.Name)):
		case p.In == document.Header && !request.IsHeaderName(p.Name):
			return nil, fmt.Errorf("%.64q cannot be the name of a header", p.Name)
		default:
			parameters = append(parameters, p)
		}
	}

	var arguments []*argument
	for _, p := range parameters {
		a, err := readParameter(p, schemas)
		if err != nil {
			return nil, fmt.Errorf("the parameter %.64q: %w", p.Name, err)
		}
		arguments = append(arguments, a)
	}
	return arguments, nil
}

func undeclaredVariable() document.Parameter {
	return document.Parameter{
		In:       document.Path,
		Required: true,
		Schema:   tree.NewObject(tree.Member{Key: "type", Value: tree.NewString("string")}),
		Encoding: document.Encoding{Style: document.Simple},
	}
}

func readParameter(p document.Parameter, schemas *schema.Reader) (*argument, error) {
	s, err := schemas.Read(p.Schema)
	if err != nil {
		return nil, err
	}
	if document.IsJSON(p.ContentType) {
		s = s.Resolved().Clone()
	} else {
		s = s.WithoutNull()
	}
	s.Description = joinProse(p.Description, s.Description)
	if p.Deprecated {
		s.SetRule("deprecated", schema.True)
	}
	return &argument{
		slot: Slot{Name: p.Name, In: p.In, Description: s.Description},
		field: request.Field{
			Name: p.Name, In: p.In, Encoding: p.Encoding,
			Required: p.Required, MultiSegment: p.MultiSegment, Fraction: s.Is("number"),
		},
		schema:   s,
		required: p.Required,
	}, nil
}

// joinProse returns both texts, or just the one that holds the other.
func joinProse(first, second string) string {
	first = strings.TrimSpace(first)
	switch {
	case strings.Contains(first, second):
		return first
	case strings.Contains(second, first):
		return second
	default:
		return first + "\n\n" + second
	}
}

// assignNames gives each argument its field's name. Of those that share one,
// the first in the order path, query, header, cookie, body keeps it, and the
// others get their location before it.
func assignNames(arguments []*argument) {
	order := []document.Location{document.Path, document.Query, document.Header, document.Cookie, document.InBody}
	ranked := slices.Clone(arguments)
	slices.SortStableFunc(ranked, func(a, b *argument) int {
		return slices.Index(order, a.field.In) - slices.Index(order, b.field.In)
	})
	taken := map[string]bool{}
	var clashing []*argument
	for _, a := range ranked {
		switch {
		case a.owner == Credential:
		case taken[a.field.Name], a.field.Name == "", a.owner == Host && resemblesAnother(a, arguments):
			clashing = append(clashing, a)
		default:
			taken[a.field.Name] = true
			a.field.Arg = a.field.Name
		}
	}
	for _, a := range clashing {
		base := string(a.field.In) + "_" + a.field.Name
		a.field.Arg = base
		for n := 2; taken[a.field.Arg]; n++ {
			a.field.Arg = base + "_" + strconv.Itoa(n)
		}
		taken[a.field.Arg] = true
	}
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// resemblesAnother reports whether one of the model's arguments has the name of
// hosted in any spelling. The core keeps every spelling of a supplied name from the model.
func resemblesAnother(hosted *argument, all []*argument) bool {
	return slices.ContainsFunc(all, func(a *argument) bool {
		return a.owner == Model && strings.EqualFold(separators.Replace(a.field.Name), separators.Replace(hosted.field.Name))
	})
}
