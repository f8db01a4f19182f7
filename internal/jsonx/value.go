package jsonx

import (
	"encoding/json"
	"slices"
	"strings"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of JSON value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// A Value is a JSON value that keeps the order of keys, repeated keys, and
// numbers as written. The zero Value is null.
type Value struct {
	Kind  Kind
	Slips Slip    // what the tolerant parser forgave here
	Pos   int32   // the offset at which it was parsed
	Key   string  // its name, when it is a member of an object
	Text  string  // a string's content, a number's digits, "true" or "false"
	Items []Value // an array's items or an object's members
}

// NewString returns a string.
func NewString(s string) Value { return Value{Kind: String, Text: s} }

// NewArray returns an array.
func NewArray(items ...Value) Value { return Value{Kind: Array, Items: items} }

// NewObject returns an object of members that were named with [Value.As].
func NewObject(members ...Value) Value { return Value{Kind: Object, Items: members} }

// As returns v as a member named key.
func (v Value) As(key string) Value {
	v.Key = key
	return v
}

// Get returns the first member of the object v that is named key, or nil.
// It may be called on nil.
func (v *Value) Get(key string) *Value {
	if v != nil && v.Kind == Object {
		for i := range v.Items {
			if v.Items[i].Key == key {
				return &v.Items[i]
			}
		}
	}
	return nil
}

// Set replaces or appends the member named key.
func (v *Value) Set(key string, member Value) {
	member.Key = key
	if old := v.Get(key); old != nil {
		*old = member
		return
	}
	v.Items = append(v.Items, member)
}

// Delete removes the members named key.
func (v *Value) Delete(key string) {
	v.Items = slices.DeleteFunc(v.Items, func(m Value) bool { return m.Key == key })
}

// Clone returns a copy that shares nothing that can be changed.
func (v *Value) Clone() Value {
	c := *v
	c.Items = slices.Clone(v.Items)
	for i := range c.Items {
		if len(c.Items[i].Items) > 0 {
			c.Items[i] = c.Items[i].Clone()
		}
	}
	return c
}

// Walk calls visit for v and then for everything in it.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for i := range v.Items {
		v.Items[i].Walk(visit)
	}
}

// SortKeys sorts the members of v, if it is an object.
func (v *Value) SortKeys() {
	if v.Kind == Object {
		slices.SortStableFunc(v.Items, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
	}
}

// Canonical returns text that is the same for equal values.
func (v *Value) Canonical() string { return Respell(v.String(), Normal) }

// Equal reports whether a and b are the same JSON value, whatever the order of
// their keys and the spelling of their numbers. It stops at the first difference.
func Equal(a, b *Value) bool {
	switch {
	case a.Kind != b.Kind || len(a.Items) != len(b.Items):
		return false
	case a.Kind == Number:
		return a.Text == b.Text || NormalNumber(a.Text) == NormalNumber(b.Text)
	case a.Kind == Object:
		a, b = new(a.ShallowCopy()), new(b.ShallowCopy())
		a.SortKeys()
		b.SortKeys()
	}
	for i := range a.Items {
		if a.Items[i].Key != b.Items[i].Key || !Equal(&a.Items[i], &b.Items[i]) {
			return false
		}
	}
	return a.Text == b.Text
}

// Any converts v as encoding/json does, but with number deciding what a
// number becomes.
func (v *Value) Any(number func(string) any) any {
	switch v.Kind {
	case Bool:
		return v.Text == "true"
	case Number:
		return number(v.Text)
	case String:
		return v.Text
	case Array:
		list := make([]any, len(v.Items))
		for i := range v.Items {
			list[i] = v.Items[i].Any(number)
		}
		return list
	case Object:
		object := make(map[string]any, len(v.Items))
		for i := range v.Items {
			object[v.Items[i].Key] = v.Items[i].Any(number)
		}
		return object
	}
	return nil
}

// AsWritten makes [Value.Any] keep numbers as [json.Number].
func AsWritten(text string) any { return json.Number(text) }

// String returns v as compact JSON.
func (v *Value) String() string { return string(v.Append(make([]byte, 0, 128))) }

// Append appends v as compact JSON, without HTML escaping.
func (v *Value) Append(b []byte) []byte {
	switch v.Kind {
	case Null:
		return append(b, "null"...)
	case String:
		return AppendString(b, v.Text)
	case Array, Object:
		opener, closer := v.Brackets()
		b = append(b, opener)
		for i := range v.Items {
			if i > 0 {
				b = append(b, ',')
			}
			if v.Kind == Object {
				b = append(AppendString(b, v.Items[i].Key), ':')
			}
			b = v.Items[i].Append(b)
		}
		return append(b, closer)
	}
	return append(b, v.Text...)
}

// Brackets returns the bytes that enclose an array or object.
func (v *Value) Brackets() (opener, closer byte) {
	if v.Kind == Object {
		return '{', '}'
	}
	return '[', ']'
}

// Quote returns s as a JSON string.
func Quote(s string) string { return string(AppendString(make([]byte, 0, 64), s)) }

// AppendString appends s, which must be valid UTF-8, as a JSON string.
func AppendString(b []byte, s string) []byte {
	return append(AppendEscaped(append(b, '"'), s), '"')
}

// AppendEscaped is [AppendString] without the quotes.
func AppendEscaped(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	for {
		i := plainEnd(s, 0)
		b = append(b, s[:i]...)
		if i == len(s) {
			return b
		}
		if c := s[i]; escapeLetters[c] != 0 {
			b = append(b, '\\', escapeLetters[c])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		s = s[i+1:]
	}
}

var escapeLetters = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// Marshal returns the Value of what encoding/json writes for v.
func Marshal(v any) (Value, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return Value{}, err
	}
	return Parse(string(text), MaxDepth)
}
