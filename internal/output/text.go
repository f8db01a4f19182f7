// Package output turns what a tool returned into text that is safe in a model's
// context, and describes that text's JSON with a schema. Its time and memory
// follow the budget, not the size of the value.
package output

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Renderer writes values as encoding/json does, except that it escapes no
// HTML, leaves out secret fields, keeps errors private, shows NaN and the
// infinities as strings, and stops reading a value that is far over budget. It
// is safe for concurrent use.
type Renderer struct {
	types   *gotype.Index
	writers sync.Map // reflect.Type to writer
	forms   sync.Map // reflect.Type to *form
}

var plainRenderer = &Renderer{types: gotype.Plain}

// Types returns the index of types under the renderer's rules.
func (r *Renderer) Types() *gotype.Index { return r.types }

// For returns a renderer that honours a tool's rules.
func For(rules gotype.Rules) *Renderer {
	rules.Tags = rules.Tags.ForResults()
	types := gotype.NewIndex(rules)
	if types == gotype.Plain {
		return plainRenderer
	}
	return &Renderer{types: types}
}

// A texter is a toolbelt.Texter.
type texter interface{ ResultText() string }

var (
	texterType = reflect.TypeFor[texter]()
	readerType = reflect.TypeFor[io.Reader]()
)

// A Text is a value as a model reads it.
type Text struct {
	Content string // blank for an empty result
	IsJSON  bool
	Cut     bool
}

// IsContainer reports whether the text was written as a JSON list or object.
func (t Text) IsContainer() bool {
	return t.IsJSON && t.Content != "" && (t.Content[0] == '[' || t.Content[0] == '{')
}

// Text writes value in at most budget bytes. It gives up when ctx ends.
func (r *Renderer) Text(ctx context.Context, value any, budget int, secrets *safetext.Secrets) (Text, error) {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return Text{}, nil
	}
	var plain string
	switch value := value.(type) {
	case nil, struct{}:
		return Text{}, nil
	case texter:
		plain = value.ResultText()
		own, err := r.types.SecretsPrinted(v, plain)
		if err != nil {
			return Text{}, err
		}
		secrets = secrets.With(own...)
	case io.Reader:
		return Text{}, errReader(v.Type())
	default:
		v = reflect.Indirect(v)
		if v.Kind() != reflect.String || !r.isPlainText(v.Type()) {
			content, cut, err := r.JSON(ctx, value, budget, secrets)
			if content == "null" {
				content = emptyJSON(v)
			}
			return Text{content, true, cut}, err
		}
		plain = v.String()
	}
	content, cut := safetext.Fit(plain, budget, secrets)
	return Text{content, false, cut}, nil
}

// errReader explains why a reader is refused: as JSON it would be {}, and reading it would empty Result.Value.
func errReader(t reflect.Type) error {
	return fmt.Errorf("the result is a %s; read it in the tool, and return its text", t)
}

// standIn returns what a model reads in place of a value of t that would be written
// as {} though it holds something, such as the body of a download. For others it is "".
func (r *Renderer) standIn(t reflect.Type) string {
	switch {
	case !r.isOpaque(t):
		return ""
	case gotype.Implements(t, readerType):
		return "(a stream, which was not read)"
	}
	return "(a value that cannot be shown)"
}

// isOpaque reports whether t is a struct that keeps all that it holds private.
func (r *Renderer) isOpaque(t reflect.Type) bool {
	facts := r.types.Of(t)
	hasFields := len(facts.Fields)+len(facts.Clashing) > 0
	hasOwnForm := facts.Marshals || facts.IsError || facts.IsProtobuf || facts.Conversion != nil
	if t.Kind() != reflect.Struct || hasFields || hasOwnForm || r.types.ClockLayout(t) != nil {
		return false
	}
	if gotype.Implements(t, readerType) {
		return true
	}
	for _, f := range reflect.VisibleFields(t) {
		if f.IsExported() && !f.Anonymous { // its tag leaves it out on purpose
			return false
		}
	}
	return t.Size() > 0
}

func (r *Renderer) isPlainText(t reflect.Type) bool {
	if t.PkgPath() == "" {
		return true
	}
	facts := r.types.Of(t)
	return t != reflect.TypeFor[json.Number]() && !facts.Marshals && !facts.IsError && facts.Conversion == nil
}

// emptyJSON is what stands for a result that marshals as null.
func emptyJSON(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Map:
		return "{}"
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		return "[]"
	}
	return ""
}

func isTexter(t reflect.Type) bool {
	return t.Implements(texterType) || gotype.Implements(t, texterType)
}

// SurvivesJSON reports whether a value of type t comes back whole from [Renderer.Verbatim].
func (r *Renderer) SurvivesJSON(t reflect.Type) bool { return r.types.Of(t).SurvivesJSON() }

// SecretsIn returns the values of the secret fields in v.
func (r *Renderer) SecretsIn(v any) []string {
	if v == nil || !r.types.Of(reflect.TypeOf(v)).MayHoldSecrets() {
		return nil
	}
	return r.types.Secrets(reflect.ValueOf(v))
}

// shownFields returns the fields of t that a model may read; none if t is no struct.
// Those that encoding/json would drop for sharing a name go by their path in Go, such as "User.ID".
func (r *Renderer) shownFields(t reflect.Type) (shown []gotype.Field) {
	fields := slices.Clone(r.types.Of(t).Fields)
	for _, f := range r.types.Of(t).Clashing {
		var path []string
		for depth := range f.Index {
			path = append(path, t.FieldByIndex(f.Index[:depth+1]).Name)
		}
		if len(path) == 1 { // or it could be another field's name
			path = slices.Insert(path, 0, t.Name())
		}
		f.Name = strings.Join(path, ".")
		fields = append(fields, f)
	}
	for _, f := range fields {
		isPlumbing := f.Type.PkgPath() == "github.com/aws/smithy-go/middleware" // every result of the AWS SDK has one
		if !f.Secret && !f.ViaError && !isPlumbing {
			shown = append(shown, f)
		}
	}
	return shown
}

func marshals(t reflect.Type) bool { return gotype.Plain.Of(t).Marshals }
