package dynamic

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

// CheckSupplied refuses a supplied type that a decode function would not get whole.
// encoding/json misspells a protobuf message, and writes one of the Opaque API as {}.
func CheckSupplied(t reflect.Type) error {
	if !holdsMessage(t, map[reflect.Type]bool{}) {
		return nil
	}
	return fmt.Errorf("%s holds a protobuf message; supply a plain value such as a time.Time, or protojson's output as a json.RawMessage", t)
}

// holdsMessage reports whether encoding/json would come to a protobuf message in t.
func holdsMessage(t reflect.Type, seen map[reflect.Type]bool) bool {
	facts := gotype.Plain.Of(t)
	if facts.Marshals || seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsMessage(t.Elem(), seen)
	case reflect.Struct:
		return facts.IsProtobuf || slices.ContainsFunc(facts.Fields, func(f gotype.Field) bool { return holdsMessage(f.Type, seen) })
	}
	return false
}

// refuseSupplied adds a problem for each key that is the host's to give, in any spelling.
func (c *Checker) refuseSupplied(text string, r *args.Report) {
	s := jsonx.Scanner{Src: text}
	for more := s.Byte('{'); more && r.Meter.Step(1); more = s.Byte(',') {
		key, ok := s.Key()
		if !ok {
			return
		}
		if slices.ContainsFunc(c.supplied, func(name string) bool { return names.Fold(name) == names.Fold(key) }) {
			r.Push(key)
			r.AddUnknown(c.Shape)
			r.Pop()
		}
		s.Skip(r.Room())
	}
}

func (c *Checker) withSupplied(text string, supplied []any) (string, error) {
	if len(supplied) == 0 {
		return text, nil
	}
	whole := []byte(text)
	for i, value := range supplied {
		member, err := c.encodeSupplied(value)
		if err != nil {
			return "", fmt.Errorf("supplied argument %s: %w", c.supplied[i], err)
		}
		whole = jsonx.AddMember(whole, member.As(c.supplied[i]))
	}
	return string(whole), nil
}

func (c *Checker) encodeSupplied(value any) (jsonx.Value, error) {
	if c.isDecoded && value != nil { // its declared type may be an interface
		if err := CheckSupplied(reflect.TypeOf(value)); err != nil {
			return jsonx.Value{}, err
		}
	}
	return jsonx.Marshal(value)
}
