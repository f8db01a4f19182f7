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
		secrets = secrets.With(r.SecretsIn(value)...)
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
	if t.Kind() != reflect.Struct || len(facts.Fields) > 0 || facts.Marshals || facts.IsError || facts.IsProtobuf || facts.Conversion != nil {
		return false
	}
	if gotype.Implements(t, readerType) {
		return true
	}
	for _, f := range reflect.VisibleFields(t) {
		if f.IsExported() { // its tag leaves it out on purpose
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

// CheckType returns an error if no result of type t that holds anything could be shown.
func (r *Renderer) CheckType(t reflect.Type) error {
	switch {
	case t.Implements(texterType) || r.conversion(t) != nil:
		return nil
	case t.Implements(readerType):
		return errReader(t)
	case t.Kind() == reflect.Pointer:
		t = t.Elem()
	}
	if item := innermost(t); r.isOpaque(item) {
		return fmt.Errorf("in the result, %s has no exported field for a model to read; "+
			"export its fields, give the result a method ResultText, or use the option Convert", item)
	}
	if found := r.protobufIn(t, map[reflect.Type]bool{}); found != nil {
		return errProtobuf(found)
	}
	return r.checkType(t, "the result", map[reflect.Type]bool{})
}

// innermost returns the type of the items in a plain list or map, or else t.
func innermost(t reflect.Type) reflect.Type {
	kind := t.Kind()
	if t.Name() == "" && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map) {
		return innermost(t.Elem())
	}
	return t
}

func errProtobuf(t reflect.Type) error {
	return fmt.Errorf("in the result, %s %s", t, gotype.ProtobufAdvice)
}

// protobufIn returns a protobuf type that a result of type t would show by its Go fields, or nil.
func (r *Renderer) protobufIn(t reflect.Type, seen map[reflect.Type]bool) reflect.Type {
	facts := r.types.Of(t)
	if seen[t] || facts.Marshals || facts.IsError || facts.Conversion != nil {
		return nil
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case facts.IsProtobuf:
		return t
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return r.protobufIn(t.Elem(), seen)
	}
	for _, f := range r.shownFields(t) {
		if found := r.protobufIn(f.Type, seen); found != nil {
			return found
		}
	}
	return nil
}

func (r *Renderer) checkType(t reflect.Type, place string, seen map[reflect.Type]bool) error {
	facts := r.types.Of(t)
	if seen[t] || facts.Marshals || facts.IsError || facts.Conversion != nil {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf(`%s is %s, which has no JSON form; use another type, or tag the field json:"-"`, place, t)
	case reflect.Slice, reflect.Array, reflect.Map:
		if t.Kind() == reflect.Map && !isKey(t.Key()) {
			return fmt.Errorf("%s is %s, whose keys have no JSON form; use strings or integers", place, t)
		}
		item := t.Elem()
		if item.Kind() == reflect.Pointer {
			item = item.Elem()
		}
		return r.checkType(item, "an item of "+place, seen)
	}
	for _, f := range r.shownFields(t) {
		mayBeLeftOut := f.OmitEmpty || f.OmitZero || f.ViaPointer
		if mayBeLeftOut {
			continue
		}
		if err := r.checkType(f.Type, "the result's field "+f.Owner.Name()+"."+f.GoName, seen); err != nil {
			return err
		}
	}
	return nil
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
		f.Name = strings.Join(path, ".")
		fields = append(fields, f)
	}
	for _, f := range fields {
		if !f.Secret && !f.ViaError {
			shown = append(shown, f)
		}
	}
	return shown
}

func marshals(t reflect.Type) bool { return gotype.Plain.Of(t).Marshals }
