package typed

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/args/dynamic"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A decoder reads strict JSON into a Go value and checks it in the same pass.
// Its methods return false when the walk must end: the text is not strict JSON,
// repeats a key or is too deep, or the report wants no more problems.
//
// It reaches variables through pointers and offsets, because a small call is too
// short to afford reflection on every field.
type decoder struct {
	jsonx.Scanner
	*args.Report
	checker    *Checker
	ctx        context.Context
	supplied   []any        // for the root's hidden fields
	isTrial    bool         // there is no call: a default or a candidate for repair is being tried
	memoryLeft int          // about how many more bytes the value may take
	checked    reflect.Type // its own check has passed the enclosing value of this type, and so all inside it
	copies     []byte       // of short strings; see detach
	err        error        // the host's fault, not the model's
}

// memoryFor bounds the value that text decodes to, since {} may stand for a large struct.
func memoryFor(text string) int { return max(160<<20, 20*len(text)) }

// afford counts one step that takes size more bytes, and reports whether the walk may go on.
func (d *decoder) afford(size int) bool {
	d.memoryLeft -= size
	if d.memoryLeft < 0 {
		d.Meter.Stop(args.ErrTooMuchMemory)
	}
	return d.Meter.Step(1)
}

// detach returns s for the input, where a tool may keep it for long. A string shares
// memory with the whole text, so one that is a small part of a long text is copied.
func (d *decoder) detach(s string) string {
	if len(d.Src) < longText {
		return s
	}
	return d.copyIfSmall(s)
}

const (
	longText   = 4 << 10
	copiesSize = 1 << 10 // short strings share a block, which spares an allocation for each
)

func (d *decoder) copyIfSmall(s string) string {
	switch {
	case s == "":
		return ""
	case len(s) > len(d.Src)/16:
		return s
	case len(s) > copiesSize/4:
		return strings.Clone(s)
	case len(s) > cap(d.copies)-len(d.copies):
		d.copies = make([]byte, 0, copiesSize)
	}
	start := len(d.copies)
	d.copies = append(d.copies, s...)
	return unsafe.String(&d.copies[start], len(s)) // those bytes are never written again
}

// at returns the variable of the node's type at p.
func (n *node) at(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.typ, p).Elem() }

// value decodes into the zero value of the node's type at p. Each case writes
// only a type with the same layout as the one that the node's kind stands for.
func (d *decoder) value(n *node, p unsafe.Pointer) bool {
	c := d.Peek()
	if n.ownCheck != nil && n.typ != d.checked {
		return d.checkThenDecode(n, p)
	}
	switch n.kind {
	case kindString, kindTime, kindDuration, kindBytes, kindText, kindQuoted:
		if c == '"' {
			return d.string(n, p)
		}
	case kindInt, kindUint, kindFloat, kindNumber:
		if jsonx.StartsNumber(c) {
			return d.number(n, p)
		}
	case kindBool:
		if c == 't' || c == 'f' {
			return d.boolean(n, p, c == 't')
		}
	case kindStruct:
		if c == '{' {
			return d.object(n, p, nil)
		}
	case kindMap:
		if c == '{' {
			return d.dictionary(n, p)
		}
	case kindUnion:
		if c == '{' {
			return d.variant(n, n.at(p))
		}
	case kindSlice, kindArray:
		if c == '[' {
			return d.list(n, p)
		}
	case kindPointer:
		target := n.elem.allocate()
		*(*unsafe.Pointer)(p) = target
		return d.afford(max(8, int(n.elem.size))) && d.value(n.elem, target)
	case kindNullable:
		return d.nullable(n, n.at(p))
	case kindConverted:
		return d.converted(n, p)
	case kindRef:
		before := d.Count
		return d.value(n.elem, p) && (d.Count > before || d.runRules(n, p, nil))
	case kindAny:
		return d.anything(n, p)
	default:
		return d.verbatim(n, p)
	}
	raw, ok := d.skip()
	return ok && d.mismatch(n, raw)
}

func (n *node) allocate() unsafe.Pointer {
	switch {
	case n.kind == kindString:
		return unsafe.Pointer(new(string))
	case n.isPlainScalar():
		return unsafe.Pointer(new(uint64))
	}
	return reflect.New(n.typ).UnsafePointer()
}

func (d *decoder) nullable(n *node, v reflect.Value) bool {
	v.Field(gotype.NullablePresent).SetBool(true)
	if d.Word("null") {
		v.Field(gotype.NullableNull).SetBool(true)
		return true
	}
	return d.value(n.elem, v.Field(gotype.NullableValue).Addr().UnsafePointer())
}

// converted decodes the plain value, and makes the node's type of it.
func (d *decoder) converted(n *node, p unsafe.Pointer) bool {
	if n.takesNull && d.Word("null") {
		return true
	}
	start, before := d.Pos, d.Count
	plain := reflect.New(n.elem.typ)
	ok := d.afford(int(n.elem.size)) && d.value(n.elem, plain.UnsafePointer())
	if !ok || d.Count > before {
		return ok
	}
	if err := n.conversion.FromPlain(plain.Elem().Interface(), n.at(p)); err != nil {
		return d.rejected(n.target(), err, jsonx.Glance(d.Src[start:d.Pos]))
	}
	return !n.conversion.CallsMethods || d.afford(gotype.Footprint(n.at(p)))
}

// skip passes over a value that has a problem. If only a verdict is wanted, it ends the walk.
func (d *decoder) skip() (string, bool) {
	if d.MaxListed == 0 {
		return "", d.Add(nil)
	}
	return d.Skip(d.Room())
}

func (d *decoder) mismatch(n *node, raw string) bool {
	return d.Add(func() string {
		if n.kind == kindDuration {
			return "must be " + durationWords + d.GotMisplaced(jsonx.Glance(raw))
		}
		return n.shape.Mismatch(d.Report, jsonx.Glance(raw))
	})
}

// checkThenDecode checks a value against a schema of the user's, and then decodes it.
func (d *decoder) checkThenDecode(n *node, p unsafe.Pointer) bool {
	start, before := d.Pos, d.Count
	raw, ok := d.Skip(d.Room())
	if !ok || !n.ownCheck.Check(raw, d.Report) {
		return false
	}
	if d.Count > before {
		return true
	}
	outer := d.checked
	d.Pos = start
	d.checked = n.typ
	ok = d.value(n, p)
	d.checked = outer
	return ok
}

// verbatim hands the text of any value to a json.RawMessage or a json.Unmarshaler.
func (d *decoder) verbatim(n *node, p unsafe.Pointer) bool {
	raw, ok := d.Skip(d.Room())
	if !ok || !dynamic.CheckSyntax(raw, d.Report) {
		return false
	}
	v := n.at(p)
	if n.kind == kindRaw {
		v.SetBytes([]byte(raw))
		return d.afford(len(raw)) && (n.rules == nil || d.runRules(n, p, new(jsonx.Glance(raw))))
	}
	if err := v.Addr().Interface().(json.Unmarshaler).UnmarshalJSON([]byte(raw)); err != nil {
		return d.rejected(n, err, jsonx.Glance(raw))
	}
	size := gotype.Footprint(v)
	if gotype.Plain.Of(n.typ).HoldsInterfaces() { // Footprint does not see into the maps of an any
		size += 16 * len(raw)
	}
	return d.afford(size) && d.runOwnRules(n, p) && d.runRules(n, p, new(jsonx.Glance(raw)))
}

// rejected reports a value that its type's own method refused. The method's
// error speaks Go, and is shown only if it was written for the model.
func (d *decoder) rejected(n *node, err error, got jsonx.Value) bool {
	return d.Add(func() string {
		if text, ok := safetext.PublicText(err, nil); ok && d.SecretAt == 0 {
			return text
		}
		if n.words != "" {
			return "must be " + n.words + d.Got(got)
		}
		if description := n.keywords.Description; description != "" {
			return "is not a valid value (" + safetext.Clip(description, 120) + ")" + d.Got(got)
		}
		return "is not a valid value" + d.Got(got)
	})
}

// stepsPerRule is about what a call to validator costs.
const stepsPerRule = 8

// runRules has validator check a decoded value. got is nil for a list or object.
func (d *decoder) runRules(n *node, p unsafe.Pointer, got *jsonx.Value) bool {
	for i := range n.rules {
		r := &n.rules[i]
		if r.surelyPasses != nil && r.surelyPasses(*(*string)(p)) {
			continue
		}
		if !d.Meter.Step(stepsPerRule) {
			return false
		}
		v := n.at(p)
		if r.onPointer {
			v = v.Addr()
		}
		if r.skipsZero && v.IsZero() || passes(r.engine.validator, v.Interface(), nil, r.tag) {
			continue
		}
		return d.Add(func() string {
			if got == nil || r.aboutSize {
				return r.words
			}
			return r.words + d.Got(*got)
		})
	}
	return true
}
