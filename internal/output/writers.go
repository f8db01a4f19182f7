package output

import (
	"cmp"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A writer appends one value of the type that it was built for.
type writer func(e *encoder, v reflect.Value)

func (r *Renderer) writerFor(t reflect.Type) writer {
	if w, ok := r.writers.Load(t); ok {
		return w.(writer)
	}
	// A recursive type finds this stand-in while its own writer is being built.
	built := sync.OnceValue(func() writer { return r.build(t) })
	standIn := writer(func(e *encoder, v reflect.Value) { built()(e, v) })
	w, loaded := r.writers.LoadOrStore(t, standIn)
	if loaded {
		return w.(writer)
	}
	r.writers.Store(t, built())
	return built()
}

func (r *Renderer) build(t reflect.Type) writer {
	asDeclared := r.asDeclared(t)
	shown := r.inPlainForm(t)
	if shown == nil {
		return asDeclared
	}
	isReadBack := r.types.Of(t).SurvivesJSON() // by encoding/json, from a verbatim value
	return func(e *encoder, v reflect.Value) {
		if e.verbatim && isReadBack || !v.CanInterface() {
			asDeclared(e, v)
		} else {
			shown(e, v)
		}
	}
}

// inPlainForm returns the writer of a type that a model reads in another form than encoding/json's, or nil.
func (r *Renderer) inPlainForm(t reflect.Type) writer {
	c := r.conversion(t)
	switch {
	case c != nil:
		return r.converted(t, c)
	case t == gotype.Duration:
		return func(e *encoder, v reflect.Value) { e.string(time.Duration(v.Int()).String()) }
	case r.types.WritesClockAsText(t):
		return func(e *encoder, v reflect.Value) { e.string(e.marshalText(gotype.Addressable(v).Addr())) }
	case r.types.ClockLayout(t) != nil:
		return wrappedClock(t, r.types.ClockLayout(t))
	case r.standIn(t) != "":
		text := r.standIn(t)
		return func(e *encoder, _ reflect.Value) { e.string(text) }
	}
	return nil
}

// conversion returns how t is converted in a result, or nil. A wrapper that writes
// itself is left to, but for pgx's, which write a time that is not RFC 3339.
func (r *Renderer) conversion(t reflect.Type) *gotype.Conversion {
	facts := r.types.Of(t)
	c := facts.Conversion
	if c != nil && c.IsBuiltIn && facts.Marshals && !strings.HasSuffix(t.PkgPath(), "/pgtype") {
		return nil
	}
	return c
}

func (r *Renderer) converted(t reflect.Type, c *gotype.Conversion) writer {
	holdsSecrets := r.types.Of(t).MayHoldSecrets()
	return func(e *encoder, v reflect.Value) {
		plain, err := c.ToPlain(v)
		if c.Show != nil {
			plain = c.Show(v)
		}
		if err != nil {
			e.fail(err)
		}
		if !e.enter() {
			return
		}
		known := e.secrets
		if holdsSecrets && !c.IsBuiltIn { // the conversion knows nothing of our tags
			e.secrets = known.With(r.types.Secrets(v)...)
		}
		e.dynamic(reflect.ValueOf(plain))
		e.secrets = known
		e.depth--
	}
}

func (r *Renderer) asDeclared(t reflect.Type) writer {
	switch {
	case r.types.Of(t).IsProtobuf && !marshals(t):
		return func(e *encoder, _ reflect.Value) { e.fail(errProtobuf(t)) }
	case t == gotype.Time:
		return writeTime
	case t == gotype.Number:
		return func(e *encoder, v reflect.Value) { e.raw(cmp.Or(v.String(), "0")) }
	case gotype.IsNullable(t):
		return r.nullable(t)
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface:
		return r.byKind(t)
	case r.types.Of(t).IsError:
		return writeError
	}
	w := r.byKind(t)
	w = r.viaMethod(t, method{gotype.TextMarshaler, (*encoder).marshalText, (*encoder).string}, w)
	return r.viaMethod(t, method{gotype.Marshaler, (*encoder).marshalJSON, (*encoder).marshaled}, w)
}

// A method is one by which a type makes its own text.
type method struct {
	iface reflect.Type
	call  func(*encoder, reflect.Value) string
	write func(*encoder, string)
}

// viaMethod prefers a type's own method to fallback. As in encoding/json, a
// method on the pointer counts only for a value that has an address.
func (r *Renderer) viaMethod(t reflect.Type, m method, fallback writer) writer {
	if !gotype.Implements(t, m.iface) {
		return fallback
	}
	onValue := t.Implements(m.iface)
	holdsSecrets := r.types.Of(t).MayHoldSecrets()
	opaque := t.Kind() == reflect.Struct && len(r.types.Of(t).Fields) == 0 // such as big.Int, which encoding/json would write as {}
	return func(e *encoder, v reflect.Value) {
		if opaque && !onValue && !v.CanAddr() && v.CanInterface() {
			v = gotype.Addressable(v)
		}
		if !v.CanInterface() || !onValue && !v.CanAddr() {
			fallback(e, v)
			return
		}
		receiver := v
		if v.CanAddr() {
			receiver = v.Addr()
		}
		text := m.call(e, receiver)
		known := e.secrets
		if holdsSecrets { // the method knows nothing of our tags
			e.secrets = e.withSecretsOf(v, text)
		}
		m.write(e, text)
		e.secrets = known
	}
}

// withSecretsOf returns the known secrets and those of v, whose own method has made text.
func (e *encoder) withSecretsOf(v reflect.Value, text string) *safetext.Secrets {
	e.fail(e.ctx.Err()) // values that point to each other are each walked whole
	found, err := e.types.SecretsPrinted(v, text)
	e.fail(err)
	return e.secrets.With(found...)
}

func (e *encoder) marshalJSON(v reflect.Value) string {
	text, err := v.Interface().(json.Marshaler).MarshalJSON()
	e.fail(err)
	return unsafe.String(unsafe.SliceData(text), len(text)) // only read, and a copy could be 100 MB
}

// marshaled writes what [encoder.marshalJSON] returned.
func (e *encoder) marshaled(text string) {
	if e.err != nil {
		return
	}
	if e.discriminator != nil {
		text = e.discriminator.addTo(text)
	}
	e.raw(text)
}

func (e *encoder) marshalText(v reflect.Value) string {
	text, err := v.Interface().(encoding.TextMarshaler).MarshalText()
	if err != nil {
		e.fail(err)
	}
	return string(text)
}

func writeTime(e *encoder, v reflect.Value) {
	t, _ := reflect.TypeAssert[time.Time](v)
	if e.layout != nil && !e.verbatim {
		e.string(e.layout.Format(t))
		return
	}
	e.buf = append(t.AppendFormat(append(e.buf, '"'), time.RFC3339Nano), '"')
}

// wrappedClock writes a type around a time.Time in the layout that it reads.
func wrappedClock(t reflect.Type, layout *gotype.Layout) writer {
	return func(e *encoder, v reflect.Value) {
		variable := reflect.New(t).Elem()
		variable.Set(v)
		clock, _ := gotype.ClockIn(variable)
		e.string(layout.Format(*clock))
	}
}

// inLayout has w write its times as a field's tags say.
func inLayout(layout *gotype.Layout, w writer) writer {
	return func(e *encoder, v reflect.Value) {
		e.layout = layout
		w(e, v)
		e.layout = nil
	}
}

func (r *Renderer) nullable(t reflect.Type) writer {
	value := r.writerFor(t.Field(gotype.NullableValue).Type)
	return func(e *encoder, v reflect.Value) {
		if gotype.HasValue(v) {
			value(e, v.Field(gotype.NullableValue))
		} else {
			e.null()
		}
	}
}

func (r *Renderer) byKind(t reflect.Type) writer {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return func(e *encoder, v reflect.Value) { e.buf = strconv.AppendBool(e.buf, v.Bool()) }
	case reflect.Int <= kind && kind <= reflect.Int64:
		return func(e *encoder, v reflect.Value) { e.integer(v.Int()) }
	case reflect.Uint <= kind && kind <= reflect.Uintptr:
		return func(e *encoder, v reflect.Value) {
			start := len(e.buf)
			e.buf = strconv.AppendUint(e.buf, v.Uint(), 10)
			e.number(start)
		}
	case kind == reflect.Float32 || kind == reflect.Float64:
		bitSize := t.Bits()
		return func(e *encoder, v reflect.Value) { e.float(v.Float(), bitSize) }
	case kind == reflect.String:
		return func(e *encoder, v reflect.Value) { e.string(v.String()) }
	case kind == reflect.Interface:
		if u, isListed := r.types.UnionOf(t); isListed {
			return r.union(u)
		}
		return func(e *encoder, v reflect.Value) { e.dynamic(v.Elem()) }
	case kind == reflect.Pointer:
		elem := r.writerFor(t.Elem())
		return orNull(func(e *encoder, v reflect.Value) {
			if e.enter() {
				elem(e, v.Elem())
				e.depth--
			}
		})
	case isBytes(t):
		return orNull(writeBytes)
	case kind == reflect.Slice:
		return orNull(r.list(t))
	case kind == reflect.Array:
		return r.list(t)
	case kind == reflect.Map && isKey(t.Key()):
		return orNull(r.dictionary(t))
	case kind == reflect.Struct:
		return r.object(t)
	}
	return func(e *encoder, _ reflect.Value) { e.fail(fmt.Errorf("type %s has no JSON form", t)) }
}

func orNull(w writer) writer {
	return func(e *encoder, v reflect.Value) {
		if v.IsNil() {
			e.null()
		} else {
			w(e, v)
		}
	}
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !marshals(t.Elem())
}

func writeBytes(e *encoder, v reflect.Value) {
	data := unsafe.String(unsafe.SliceData(v.Bytes()), v.Len()) // only read, and a copy could be 100 MB
	encode := func(from, to int) string {                       // a model reads base64 well enough to find a secret in it
		return base64.StdEncoding.EncodeToString([]byte(e.secrets.ScrubBinary(data, from, to)))
	}
	keep := (e.budget/3 + 1) * 3 // whole base64 groups
	if len(data)/3 <= keep {
		e.string(encode(0, len(data)))
		return
	}
	tailStart := (len(data) - keep) / 3 * 3
	head := e.secrets.Scrub(encode(0, keep))
	tail := e.secrets.Scrub(encode(tailStart, len(data)))
	e.leaveOut(len(e.buf), gap{base64.StdEncoding.EncodedLen(tailStart - keep), len(head)})
	e.buf = jsonx.AppendString(e.buf, head+tail)
}

func (r *Renderer) list(t reflect.Type) writer {
	item := r.writerFor(t.Elem())
	return func(e *encoder, v reflect.Value) {
		if !e.enterContainer(v) {
			return
		}
		start := len(e.buf)
		e.buf = append(e.buf, '[')
		for i := range v.Len() {
			if e.over(start, listBudgets) {
				e.leaveOut(start, gap{count: v.Len() - i})
				break
			}
			e.reserve()
			item(e, v.Index(i))
			e.buf = append(e.buf, ',')
		}
		e.leaveContainer(']')
	}
}

func isKey(t reflect.Type) bool {
	isInteger := reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr
	return t.Kind() == reflect.String || isInteger || t.Implements(gotype.TextMarshaler)
}

func (e *encoder) keyText(k reflect.Value) string {
	switch {
	case k.Type().Implements(gotype.Error):
		return e.errorText(k)
	case k.Kind() == reflect.String:
		return k.String()
	case k.Type() == gotype.Duration && !e.verbatim:
		return time.Duration(k.Int()).String()
	case k.Type().Implements(gotype.TextMarshaler):
		return e.marshaledKey(k)
	case k.CanInt():
		return strconv.FormatInt(k.Int(), 10)
	}
	return strconv.FormatUint(k.Uint(), 10)
}

// marshaledKey returns the text that a key makes of itself, without its secret fields.
func (e *encoder) marshaledKey(k reflect.Value) string {
	text := e.marshalText(k)
	if !e.types.Of(k.Type()).MayHoldSecrets() {
		return text
	}
	return e.withSecretsOf(k, text).Scrub(text)
}

type entry struct {
	key   string
	value reflect.Value
}

// firstEntries returns the entries of a map in key order, leaving out those
// that could never fit, so that memory follows the budget and not the map.
func (e *encoder) firstEntries(m reflect.Value) []entry {
	most := e.budget/len(`"":0,`) + 1
	entries := make([]entry, 0, min(m.Len(), 2*most))
	trim := func() {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		entries = entries[:min(len(entries), most)]
	}
	trimmed := false
	k := reflect.New(m.Type().Key()).Elem()
	for read, it := 1, m.MapRange(); it.Next() && e.err == nil; read++ {
		if read%4096 == 0 {
			e.fail(e.ctx.Err())
		}
		k.SetIterKey(it)
		key := e.keyText(k)
		if trimmed && key >= entries[most-1].key {
			continue
		}
		entries = append(entries, entry{key, it.Value()})
		if len(entries) == 2*most {
			trim()
			trimmed = true
		}
	}
	trim()
	return entries
}

func (r *Renderer) dictionary(t reflect.Type) writer {
	value := r.writerFor(t.Elem())
	return func(e *encoder, v reflect.Value) {
		if !e.enterContainer(v) {
			return
		}
		start := len(e.buf)
		left := v.Len()
		e.buf = append(e.buf, '{')
		for _, entry := range e.firstEntries(v) {
			if e.over(start, objectBudgets) {
				break
			}
			e.key(entry.key)
			value(e, entry.value)
			e.buf = append(e.buf, ',')
			left--
		}
		if left > 0 {
			e.leaveOut(start, gap{count: left})
		}
		e.leaveContainer('}')
	}
}
