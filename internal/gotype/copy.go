package gotype

import (
	"math"
	"math/big"
	"reflect"
	"strings"
	"unsafe"
)

// A Snapshot is a copy of a value that someone else may hold too.
type Snapshot struct {
	Value any
	Size  int // about how many bytes it keeps alive

	// SharesMemory is set if a part of the original was not copied, so that Size may be too low.
	SharesMemory bool
}

// TakeSnapshot copies v, with its types, cycles and shared pointers. It fails
// if v is nested too deeply, or takes more than maxSize bytes.
//
// Other goroutines may be writing what v keeps private, so that is never
// followed. An error, a [Facts.Guarded] struct, and a pointer to a struct that
// only its own marshaler can read, are not copied at all.
func TakeSnapshot(v any, maxSize int) (snapshot Snapshot, ok bool) {
	if v == nil {
		return snapshot, true
	}
	c := copier{depthLeft: maxSnapshotDepth, maxSize: maxSize}
	copied := c.boxed(reflect.ValueOf(v))
	return Snapshot{copied.Interface(), c.size, c.shares}, !c.tooLarge
}

// maxSnapshotDepth is well above the depth of any value that can be shown as JSON.
const maxSnapshotDepth = 5000

// CopyOwned copies v, which no other goroutine holds, so its private lists and
// maps are copied too. The struct fields that keep picks are not followed.
func CopyOwned(v any, keep func(owner reflect.Type, field int) bool) any {
	c := copier{owned: true, keep: keep, depthLeft: 1 << 20, maxSize: math.MaxInt}
	return c.boxed(reflect.ValueOf(v)).Interface()
}

type copier struct {
	owned bool
	keep  func(owner reflect.Type, field int) bool

	copies    map[address]reflect.Value
	depthLeft int
	tooLarge  bool
	size      int
	maxSize   int
	shares    bool
}

// An address is what a pointer, map or slice refers to.
type address struct {
	pointer unsafe.Pointer
	typ     reflect.Type
	length  int
}

func (c *copier) boxed(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	c.size += int(v.Type().Size())
	c.detach(copied)
	return copied
}

// detach gives the settable v its own copy of what it refers to.
func (c *copier) detach(v reflect.Value) {
	t := v.Type()
	if t.Kind() == reflect.String && !c.owned {
		v.SetString(strings.Clone(v.String())) // it may be a small part of a large text
		c.size += v.Len()
	}
	if IsScalar(t) || IsNilable(t) && v.IsNil() {
		return
	}
	c.tooLarge = c.tooLarge || c.depthLeft == 0 || c.size > c.maxSize
	if c.tooLarge || c.mustShare(t) {
		c.shares = true
		return
	}
	c.depthLeft--
	switch t.Kind() {
	case reflect.Interface:
		v.Set(c.boxed(v.Elem()))
	case reflect.Pointer:
		c.detachPointer(v)
	case reflect.Slice:
		c.detachSlice(v)
	case reflect.Array:
		c.detachItems(v)
	case reflect.Map:
		c.detachMap(v)
	case reflect.Struct:
		c.detachFields(v)
	}
	c.depthLeft++
}

func (c *copier) mustShare(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return Plain.Of(t.Elem()).Guarded
	case reflect.Pointer:
		target := Plain.Of(t.Elem())
		isOpaque := !c.owned && target.Marshals && hasPrivateFields(t.Elem()) && t.Elem() != Time && !isBigNumber(t.Elem())
		return target.Guarded || target.IsError || isOpaque // errors.Is compares pointers
	}
	return Plain.Of(t).Guarded
}

func hasPrivateFields(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if !f.IsExported() && !f.Anonymous {
				return true
			}
		}
	}
	return false
}

// isBigNumber reports whether t is a number of package math/big. Its digits are
// private, but no lock guards them, and callers change them in place.
func isBigNumber(t reflect.Type) bool { return t.PkgPath() == "math/big" }

// redirect points v at its copy. The first time, allocate makes the copy, and redirect returns true.
func (c *copier) redirect(v reflect.Value, length int, allocate func() reflect.Value) (isNew bool) {
	at := address{v.UnsafePointer(), v.Type(), length}
	copied, seen := c.copies[at]
	if !seen {
		copied = allocate()
	}
	v.Set(copied)
	mayRecur := v.Kind() == reflect.Pointer || !Plain.Of(v.Type().Elem()).Flat
	if !seen && mayRecur {
		if c.copies == nil {
			c.copies = map[address]reflect.Value{}
		}
		c.copies[at] = copied
	}
	return !seen
}

func (c *copier) detachPointer(v reflect.Value) {
	old := v.Elem()
	if c.redirect(v, 0, func() reflect.Value { return reflect.New(old.Type()) }) {
		c.size += int(old.Type().Size())
		v.Elem().Set(old)
		c.detach(v.Elem())
	}
}

func (c *copier) detachSlice(v reflect.Value) {
	old := v.Slice(0, v.Len())
	if c.redirect(v, old.Len(), func() reflect.Value { return reflect.MakeSlice(v.Type(), old.Len(), old.Len()) }) {
		c.size += reflect.Copy(v, old) * int(v.Type().Elem().Size())
		c.detachItems(v)
	}
}

func (c *copier) detachItems(v reflect.Value) {
	item := v.Type().Elem()
	pointsNowhere := IsScalar(item) && item.Kind() != reflect.String
	if pointsNowhere || c.owned && Plain.Of(item).Flat {
		return
	}
	for i := range v.Len() {
		c.detach(v.Index(i))
	}
}

func (c *copier) detachMap(v reflect.Value) {
	old := reflect.ValueOf(v.Interface())
	if !c.redirect(v, 0, func() reflect.Value { return reflect.MakeMapWithSize(v.Type(), old.Len()) }) {
		return
	}
	c.size += mapOverhead(old)
	for key, value := range old.Seq2() {
		if key.Kind() == reflect.String { // any other key that refers to memory is that very memory
			key = c.boxed(key)
		}
		v.SetMapIndex(key, c.boxed(value))
	}
}

func (c *copier) detachFields(v reflect.Value) {
	t := v.Type()
	for i := range t.NumField() {
		field := v.Field(i)
		switch {
		case c.keep != nil && c.keep(t, i):
		case field.CanSet():
			c.detach(field)
		case c.followsPrivate(t, field.Type()):
			c.detach(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		case t != Time && !field.IsZero():
			c.size += Footprint(field)
			c.shares = true
		}
	}
}

// followsPrivate reports whether a private field of the copier's own copy of a struct may be followed.
func (c *copier) followsPrivate(owner, field reflect.Type) bool {
	switch field.Kind() {
	case reflect.Slice, reflect.Map:
		return c.owned || isBigNumber(owner)
	case reflect.Pointer: // any other may be a handle, such as a time zone or a file
		return field == reflect.TypeFor[*big.Int]()
	}
	return field.Kind() != reflect.Interface
}

// Footprint estimates how many bytes v refers to. It reads no map, and follows
// pointers only a few levels, since they may lead to memory that others share.
func Footprint(v reflect.Value) int { return footprint(v, 4) }

func footprint(v reflect.Value, pointersLeft int) (size int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Map:
		return mapOverhead(v) + 2*v.Len()*int(v.Type().Key().Size()+v.Type().Elem().Size())
	case reflect.Slice:
		return v.Cap() * int(v.Type().Elem().Size())
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() || pointersLeft == 0 || Plain.Of(v.Elem().Type()).Guarded {
			return 0
		}
		return int(v.Elem().Type().Size()) + footprint(v.Elem(), pointersLeft-1)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type() != Time {
				size += footprint(v.Field(i), pointersLeft)
			}
		}
	}
	return size
}

// mapOverhead is about what a map takes beside its entries: it has room for eight at least.
func mapOverhead(m reflect.Value) int {
	if m.IsNil() {
		return 0
	}
	const header = 48
	return header + max(8, m.Len())*int(m.Type().Key().Size()+m.Type().Elem().Size())
}

// Addressable returns a new variable with the value of v. What v points to is shared.
func Addressable(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}
