package output

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Printer writes the results of one tool. It is safe for concurrent use.
type Printer struct {
	*Renderer
	Fields Fields // what is kept of a result; nil for all

	rootUnion reflect.Type // the type of the results, if that is a union

	// latest spares a lookup, since most tools return only one type.
	latest atomic.Pointer[form]
}

// A form is what is known of the results of one type.
type form struct {
	typeID  unsafe.Pointer
	isInert bool
	write   writer // set for a struct that is JSON and nothing else, as most results are
}

func (p *Printer) formOf(value any) *form {
	if f := p.latest.Load(); f != nil && f.typeID == gotype.TypeID(value) {
		return f
	}
	return p.lookUpForm(value)
}

func (p *Printer) lookUpForm(value any) *form {
	t := reflect.TypeOf(value)
	known, isKnown := p.forms.Load(t)
	if !isKnown {
		known = p.newForm(value)
		p.forms.Store(t, known)
	}
	f := known.(*form)
	p.latest.Store(f)
	return f
}

func (r *Renderer) newForm(value any) *form {
	t := reflect.TypeOf(value)
	if t == nil {
		return &form{isInert: true}
	}
	f := &form{typeID: gotype.TypeID(value), isInert: !isTexter(t) && r.types.Of(t).IsInert()}
	target := t
	if t.Kind() == reflect.Pointer {
		target = t.Elem()
	}
	if f.isInert && target.Kind() == reflect.Struct && target.NumField() > 0 && !t.Implements(readerType) {
		f.write = r.writerFor(t)
	}
	return f
}

// IsInert reports whether printing value can neither hang nor panic.
func (p *Printer) IsInert(value any) bool { return p.formOf(value).isInert }

// Print is [Renderer.Text] with only the printer's fields.
func (p *Printer) Print(ctx context.Context, value any, budget int, secrets *safetext.Secrets) (Text, error) {
	if p.rootUnion != nil {
		value = p.inRootUnion(value)
	}
	write := p.formOf(value).write
	if write == nil || p.Fields != nil {
		return p.narrowed(ctx, value, budget, secrets)
	}
	content, cut, err := p.fit(ctx, write, value, budget, secrets)
	if content == "null" {
		content = ""
	}
	return Text{content, true, cut}, err
}

// maxUnnarrowedBytes is how much of a value is read to find its fields.
const maxUnnarrowedBytes = 128 << 20

// whole returns the text from which fields are taken. Raw JSON is made safe only after that.
func (p *Printer) whole(ctx context.Context, value any, secrets *safetext.Secrets) (Text, error) {
	raw, isRaw := value.(json.RawMessage)
	if body, isBytes := value.([]byte); isBytes { // as an HTTP client gives it
		raw, isRaw = body, true
	}
	if isRaw && len(raw) <= maxUnnarrowedBytes && utf8.Valid(raw) {
		if text := strings.TrimSpace(string(raw)); jsonx.IsContainer(text) {
			return Text{Content: text, IsJSON: true}, nil
		}
	}
	return p.Text(ctx, value, maxUnnarrowedBytes, secrets)
}

// narrowed keeps the fields of a value that is JSON, or of a text that holds JSON.
func (p *Printer) narrowed(ctx context.Context, value any, budget int, secrets *safetext.Secrets) (Text, error) {
	if p.Fields == nil {
		return p.Text(ctx, value, budget, secrets)
	}
	whole, err := p.whole(ctx, value, secrets)
	text := strings.TrimPrefix(whole.Content, "\uFEFF")
	switch {
	case err != nil:
		return Text{}, err
	case whole.Cut && !whole.IsJSON:
		return Text{}, safetext.NewPublic("it is too large")
	case whole.IsJSON && !whole.IsContainer():
		return p.Text(ctx, value, budget, secrets)
	case !whole.IsJSON && !jsonx.IsContainer(text):
		if kept, isRun := p.Fields.keepInEach(text); isRun {
			value = kept
		}
		return p.Text(ctx, value, budget, secrets)
	}
	kept := p.Fields.Keep(text)
	isStruct := reflect.Indirect(reflect.ValueOf(value)).Kind() == reflect.Struct // whose fields were checked at start-up
	if kept == "{}" && !isStruct && strings.Contains(text, ":") {
		return p.Text(ctx, "The result has none of the expected fields: "+p.Fields.topNames()+".", budget, secrets)
	}
	content, cut, err := p.JSON(ctx, json.RawMessage(kept), budget, secrets)
	return Text{content, true, cut || whole.Cut}, err
}
