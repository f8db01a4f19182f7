package output

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// maxDepth bounds nesting, and so ends a cycle.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("the value has a cycle or is more than %d levels deep", maxDepth)

// An encoder is the state of one rendering.
type encoder struct {
	*Renderer
	ctx      context.Context
	buf      []byte
	budget   int
	secrets  *safetext.Secrets
	verbatim bool           // strings are not cleaned
	layout   *gotype.Layout // of the times in the field that is being written
	gaps     map[int]gap
	depth    int
	open     []container // the lists and maps that are being written
	err      error
	root     any // the whole value

	discriminator *discriminator // the member with which the next struct opens; see [Renderer.union]

	lastType   reflect.Type // spares a lookup for a run of values of one type
	lastWriter writer
	lastOwner  *Renderer
}

// A container is the identity of a list or map.
type container struct {
	address uintptr
	length  int
}

var encoders = sync.Pool{New: func() any { return &encoder{buf: make([]byte, 0, 1024)} }}

// JSON returns v as compact JSON of at most budget bytes. Only a budget too
// small for any note of a cut yields text that is not JSON.
func (r *Renderer) JSON(ctx context.Context, v any, budget int, secrets *safetext.Secrets) (text string, cut bool, err error) {
	return r.fit(ctx, (*encoder).dynamic, v, budget, secrets)
}

// fit is JSON with a writer that suits v.
func (r *Renderer) fit(ctx context.Context, write writer, v any, budget int, secrets *safetext.Secrets) (text string, cut bool, err error) {
	e := r.newEncoder(ctx, v, budget, secrets)
	write(e, reflect.ValueOf(v))
	text, gaps, err := e.finish()
	if err != nil || len(text) <= budget && gaps == nil {
		return text, false, err
	}
	return shorten(text, gaps, budget)
}

// Verbatim returns the JSON of v with its strings as they are, for the host and
// not for a model. It fails if that takes more than limit bytes.
func (r *Renderer) Verbatim(ctx context.Context, v any, limit int) (string, bool) {
	e := r.newEncoder(ctx, v, limit, nil)
	e.verbatim = true
	e.dynamic(reflect.ValueOf(v))
	text, gaps, err := e.finish()
	return text, err == nil && gaps == nil && len(text) <= limit
}

// newEncoder returns an encoder that writes a few budgets of root.
func (r *Renderer) newEncoder(ctx context.Context, root any, budget int, secrets *safetext.Secrets) *encoder {
	e := encoders.Get().(*encoder)
	e.Renderer = r
	e.ctx = ctx
	e.root = root
	e.budget = budget
	e.secrets = secrets
	e.verbatim = false
	e.buf = e.buf[:0]
	return e
}

// finish returns what was written, and where the rest was left out.
func (e *encoder) finish() (text string, gaps map[int]gap, err error) {
	text, gaps, err = string(e.buf), e.gaps, e.err
	if err == nil && cap(e.buf) <= 1<<20 {
		e.ctx, e.root, e.secrets, e.gaps = nil, nil, nil, nil // the pool must not keep them alive
		encoders.Put(e)
	}
	return text, gaps, err
}

func shorten(text string, gaps map[int]gap, budget int) (string, bool, error) {
	tree, err := jsonx.Parse(text, jsonx.MaxDepth)
	if err != nil {
		return "", false, err
	}
	f := fitter{gaps: gaps, sizes: map[int32]int{}, out: make([]byte, 0, min(budget, len(text)))}
	f.fit(&tree, budget)
	if len(f.out) > budget {
		text, _ = safetext.Fit(string(f.out), budget, nil)
		return text, true, nil
	}
	return string(f.out), true, nil
}

// dynamic writes a value whose type is known only now.
func (e *encoder) dynamic(v reflect.Value) {
	if !v.IsValid() {
		e.null()
		return
	}
	if t := v.Type(); t != e.lastType || e.Renderer != e.lastOwner {
		e.lastType = t
		e.lastOwner = e.Renderer
		e.lastWriter = e.writerFor(t)
	}
	e.lastWriter(e, v)
}

// writeError holds an error inside a result to the rule for errors. Its fields
// may be a URL with a key in it.
func writeError(e *encoder, v reflect.Value) {
	if v.IsZero() && v.Type().Size() > 0 { // as a nil one, it is no error
		e.null()
		return
	}
	e.string(e.errorText(v))
}

func (e *encoder) errorText(v reflect.Value) string {
	const private = "internal error"
	if v.CanAddr() && !v.Type().Implements(gotype.Error) {
		v = v.Addr()
	}
	if !v.CanInterface() {
		return private
	}
	err, _ := reflect.TypeAssert[error](v)
	text, isPublic := safetext.PublicText(err, nil)
	if !isPublic {
		return private
	}
	var inOperands []string
	safetext.EachPublic(err, func(p *safetext.Public) {
		for _, operand := range p.Values {
			inOperands = append(inOperands, e.SecretsIn(operand)...)
		}
	})
	if inOperands == nil {
		return text
	}
	return e.secrets.With(inOperands...).Scrub(text)
}

func (e *encoder) null() { e.buf = append(e.buf, "null"...) }

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// enter goes one level down. Each call that returns true needs a depth--.
func (e *encoder) enter() bool {
	if e.depth >= maxDepth {
		e.fail(errTooDeep)
	}
	if e.err != nil {
		return false
	}
	e.depth++
	return true
}

// enterContainer is enter for a list or map, which finds a cycle before it has
// been written a thousand times. Each call that returns true needs a leaveContainer.
func (e *encoder) enterContainer(v reflect.Value) bool {
	var at container
	if v.Kind() != reflect.Array && v.Len() > 0 {
		at = container{v.Pointer(), v.Len()}
	}
	// A list can start where the list in its first item does, so one repeat proves nothing.
	if first := slices.Index(e.open, at); at.address != 0 && first >= 0 && slices.Contains(e.open[first+1:], at) {
		e.fail(errTooDeep)
	}
	e.open = append(e.open, at)
	return e.enter()
}

func (e *encoder) leaveContainer(closer byte) {
	e.open = e.open[:len(e.open)-1]
	e.end(closer)
}

// How many budgets of a container are written before the rest is only counted.
// Objects get more, because a small field after a huge one is worth keeping.
const (
	listBudgets   = 4
	objectBudgets = 16
)

// maxSurplus bounds what is written past the budget, whatever the nesting. It all has to be parsed again to be cut.
const maxSurplus = 2 << 20

// over reports whether the container at start has used up its budgets.
func (e *encoder) over(start, budgets int) bool {
	if e.err != nil {
		return true
	}
	surplus := len(e.buf) - e.budget
	return surplus > 0 && (len(e.buf)-start > budgets*e.budget || surplus > maxSurplus)
}

func (e *encoder) leaveOut(start int, g gap) {
	if e.gaps == nil {
		e.gaps = map[int]gap{}
	}
	e.gaps[start] = g
}

// end closes a container whose items were each followed by a comma.
func (e *encoder) end(closer byte) {
	if last := len(e.buf) - 1; e.buf[last] == ',' {
		e.buf[last] = closer
	} else {
		e.buf = append(e.buf, closer)
	}
	e.depth--
}

// reserve doubles a buffer that is nearly full. Left to append, a long one would be copied five times over.
func (e *encoder) reserve() {
	if cap(e.buf)-len(e.buf) < 512 {
		e.buf = slices.Grow(e.buf, len(e.buf))
	}
}

func (e *encoder) string(s string) {
	if !e.plainString(s) {
		e.anyString(s)
	}
}

// plainString writes s, if it needs no escape, cleaning or cut.
func (e *encoder) plainString(s string) (written bool) {
	if len(s) > e.budget || e.secrets != nil {
		return false
	}
	buf, isPlain := jsonx.AppendPlain(e.buf, s)
	e.buf = e.buf[:len(buf)]
	return isPlain
}

func (e *encoder) anyString(s string) {
	if e.verbatim && len(s) <= e.budget && e.secrets == nil {
		e.buf = jsonx.AppendString(e.buf, strings.ToValidUTF8(s, "\uFFFD"))
		return
	}
	head, tail, omitted := safetext.Ends(s, e.budget, e.secrets, safetext.ForJSON)
	if omitted > 0 {
		e.leaveOut(len(e.buf), gap{omitted, len(head)})
	}
	e.buf = append(jsonx.AppendEscaped(jsonx.AppendEscaped(append(e.buf, '"'), head), tail), '"')
}

// key writes a key that comes from data. One too long to show takes the rest of
// its object with it when the text is fitted.
func (e *encoder) key(s string) {
	e.string(s)
	e.buf = append(e.buf, ':')
}

// number finishes the number at buf[start:], which may itself be a secret.
func (e *encoder) number(start int) {
	if e.secrets != nil {
		e.scrubNumber(start)
	}
}

func (e *encoder) scrubNumber(start int) {
	if e.secrets.Has(string(e.buf[start:])) {
		e.buf = jsonx.AppendString(e.buf[:start], safetext.Redacted)
	}
}

func (e *encoder) integer(i int64) {
	start := len(e.buf)
	e.buf = strconv.AppendInt(e.buf, i, 10)
	e.number(start)
}

func (e *encoder) float(f float64, bitSize int) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		e.buf = jsonx.AppendString(e.buf, strconv.FormatFloat(f, 'g', -1, 64))
		return
	}
	start := len(e.buf)
	e.buf = jsonx.AppendFloat(e.buf, f, bitSize)
	e.number(start)
}

var errNotJSON = errors.New("the value holds text that is not valid JSON")

// raw writes JSON that a value produced itself, under the same rules.
func (e *encoder) raw(text string) {
	s := jsonx.Scanner{Src: text}
	if !e.rawValue(&s) || !s.Done() {
		e.fail(errNotJSON)
	}
}

func (e *encoder) rawValue(s *jsonx.Scanner) bool {
	c := s.Peek()
	if c == '[' || c == '{' {
		return e.rawContainer(s, c)
	}
	text, ok := s.Skip(0)
	switch start := len(e.buf); {
	case !ok:
	case c == '"':
		e.rawString(text)
	case jsonx.StartsNumber(c):
		e.buf = append(e.buf, text...)
		e.number(start)
	default:
		e.buf = append(e.buf, text...)
	}
	return ok
}

// rawString writes a string token, whose content is itself unless it has an escape.
func (e *encoder) rawString(token string) {
	if !e.plainString(token[1 : len(token)-1]) {
		e.anyString(jsonx.Unquote(token))
	}
}

func (e *encoder) rawContainer(s *jsonx.Scanner, opener byte) bool {
	closer, budgets := byte(']'), listBudgets
	if opener == '{' {
		closer, budgets = '}', objectBudgets
	}
	if !e.enter() {
		return false
	}
	defer e.end(closer)
	start := len(e.buf)
	skipped := 0
	e.buf = append(e.buf, opener)
	for more := s.Open(closer); more; {
		var key string
		var ok bool
		if opener == '{' {
			key, ok = s.Skip(0)
			if !ok || key[0] != '"' || !s.Byte(':') {
				return false
			}
		}
		e.reserve()
		if e.over(start, budgets) {
			_, ok = s.Skip(jsonx.MaxDepth)
			skipped++
		} else {
			if key != "" {
				e.rawString(key)
				e.buf = append(e.buf, ':')
			}
			ok = e.rawValue(s)
			e.buf = append(e.buf, ',')
		}
		if ok {
			more, ok = s.Next(closer)
		}
		if !ok {
			return false
		}
	}
	if skipped > 0 {
		e.leaveOut(start, gap{count: skipped})
	}
	return true
}
