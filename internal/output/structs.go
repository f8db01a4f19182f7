package output

import (
	"reflect"
	"strconv"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A member is one field of a struct, ready to be written.
type member struct {
	prefix string // a comma, the quoted key and its colon
	index  []int
	find   func(reflect.Value) reflect.Value
	write  writer

	// A field of one of the commonest kinds is read at its offset, without reflect.
	direct reflect.Kind
	offset uintptr
	short  [16]byte // prefix, if it fits, since a copy of fixed size needs no call
}

func isCommon(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Bool:
		return true
	case reflect.Int, reflect.Int64:
		return t.Bits() == 64
	}
	return false
}

// hasOwnForm reports whether something other than its kind decides how a value of t is written.
func (r *Renderer) hasOwnForm(t reflect.Type) bool {
	facts := r.types.Of(t)
	return marshals(t) || facts.IsError || facts.IsProtobuf || t == gotype.Number || r.inPlainForm(t) != nil
}

// newMember prepares the field f of the struct t.
func (r *Renderer) newMember(t reflect.Type, f gotype.Field) member {
	m := member{prefix: "," + jsonx.Quote(f.Name) + ":", index: f.Index, find: finder(f), write: r.writerFor(f.Type)}
	isPlain := isCommon(f.Type) && !f.Quoted && !r.hasOwnForm(f.Type)
	if isPlain && m.find == nil && len(m.prefix) <= len(m.short) {
		copy(m.short[:], m.prefix)
		m.direct = f.Type.Kind()
		m.offset = t.Field(f.Index[0]).Offset
	}
	if layout, err := r.types.LayoutOf(f); layout != nil && err == nil {
		m.write = inLayout(layout, m.write)
	}
	if f.Quoted {
		m.write = quoted(m.write)
	}
	return m
}

func (r *Renderer) object(t reflect.Type) writer {
	var members []member
	for _, f := range r.shownFields(t) {
		members = append(members, r.newMember(t, f))
	}
	boxed := t.Size() > unsafe.Sizeof(uintptr(0)) // so an interface holds its address
	typeID := gotype.TypeID(reflect.Zero(t).Interface())
	return func(e *encoder, v reflect.Value) {
		if !e.enter() {
			return
		}
		start := len(e.buf)
		if e.discriminator != nil {
			e.buf = append(e.buf, ',')
			e.buf = append(e.buf, e.discriminator.member...)
			e.discriminator = nil
		}
		var base unsafe.Pointer
		if v.CanAddr() {
			base = unsafe.Pointer(v.UnsafeAddr())
		} else if boxed && e.depth == 1 && gotype.TypeID(e.root) == typeID {
			base = gotype.DataOf(e.root)
		}
		for i := 0; i < len(members); i++ {
			if base != nil && members[i].direct != reflect.Invalid && e.secrets == nil {
				i += e.directMembers(members[i:], base)
			}
			if i < len(members) {
				e.member(&members[i], v, start)
			}
		}
		if len(e.buf) == start {
			e.buf = append(e.buf, ',')
		}
		e.buf[start] = '{' // in place of the first comma
		e.buf = append(e.buf, '}')
		e.depth--
	}
}

// directMembers writes the first members of the struct at base, for as long as
// that is simple, and returns how many it wrote.
func (e *encoder) directMembers(members []member, base unsafe.Pointer) int {
	const room = len(member{}.short) + len("-9223372036854775808")
	for i := range members {
		m, buf := &members[i], e.buf
		if m.direct == reflect.Invalid || len(buf) > e.budget || cap(buf)-len(buf) < room {
			return i
		}
		*(*[16]byte)(buf[len(buf):cap(buf)]) = m.short
		buf = buf[:len(buf)+len(m.prefix)]
		switch p := unsafe.Add(base, m.offset); m.direct {
		case reflect.String:
			s, isPlain := *(*string)(p), false
			if len(s) <= e.budget {
				buf, isPlain = jsonx.AppendPlain(buf, s)
			}
			if !isPlain {
				return i
			}
		case reflect.Bool:
			buf = strconv.AppendBool(buf, *(*bool)(p))
		default:
			buf = strconv.AppendInt(buf, *(*int64)(p), 10)
		}
		e.buf = e.buf[:len(buf)] // it has not moved, so the collector need not be told
	}
	return len(members)
}

// member writes one member of the struct v, whose text began at start.
func (e *encoder) member(m *member, v reflect.Value, start int) {
	field := v.Field(m.index[0])
	if m.find != nil {
		field = m.find(v)
	}
	switch {
	case !field.IsValid():
	case e.over(start, objectBudgets):
		e.leaveOut(start, gap{count: e.gaps[start].count + 1})
	default:
		e.buf = append(e.buf, m.prefix...)
		m.write(e, field)
	}
}

// finder returns how to get a field that may be left out, or nil if it is always there.
func finder(f gotype.Field) func(reflect.Value) reflect.Value {
	if len(f.Index) == 1 && !f.OmitEmpty && !f.OmitZero {
		return nil
	}
	return func(v reflect.Value) reflect.Value {
		field, err := v.FieldByIndexErr(f.Index)
		switch {
		case err != nil, f.OmitEmpty && isEmpty(field), f.OmitZero && isZero(field):
			return reflect.Value{}
		}
		return field
	}
}

func isQuoted(f gotype.Field) bool {
	t := f.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return f.Quoted && !marshals(t)
}

// quoted puts a scalar in a string, as the option ",string" does, unless the scalar's own method writes it.
func quoted(w writer) writer {
	return func(e *encoder, v reflect.Value) {
		start := len(e.buf)
		w(e, v)
		scalar := reflect.Indirect(v)
		if _, cut := e.gaps[start]; cut || !scalar.IsValid() || usesMarshaler(scalar) {
			return
		}
		if e.verbatim || e.inPlainForm(scalar.Type()) == nil {
			e.buf = jsonx.AppendString(e.buf[:start], string(e.buf[start:]))
		}
	}
}

// usesMarshaler reports whether v is written by a method. One on the pointer counts only if v has an address.
func usesMarshaler(v reflect.Value) bool {
	t := v.Type()
	return marshals(t) && (v.CanAddr() || t.Implements(gotype.Marshaler) || t.Implements(gotype.TextMarshaler))
}

type zeroer interface{ IsZero() bool }

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil():
		return true
	case v.Type().Implements(gotype.Zeroer):
		return v.Interface().(zeroer).IsZero()
	case gotype.Implements(v.Type(), gotype.Zeroer):
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		return addressable.Interface().(zeroer).IsZero()
	}
	return v.IsZero()
}
