package gotype

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A type that wraps a time.Time has its notation only in its methods, so they are tried on a sample.

// SampleTime is the time in every example of a notation.
var SampleTime = time.Date(2027, 1, 31, 15, 4, 5, 0, time.UTC)

var usualLayouts = []string{time.DateOnly, time.RFC3339, time.DateTime, time.TimeOnly}

// ClockIn returns the time.Time that the variable v is, or that it only wraps.
func ClockIn(v reflect.Value) (*time.Time, bool) {
	for v.Kind() == reflect.Struct && v.NumField() == 1 {
		v = v.Field(0)
	}
	if v.Kind() != reflect.Struct || !v.Type().ConvertibleTo(Time) {
		return nil, false
	}
	return (*time.Time)(v.Addr().UnsafePointer()), true
}

// ClockExample returns a text that t reads, if t wraps a time.Time.
func ClockExample(t reflect.Type) (example string, ok bool) {
	example, _ = tryClock(t)
	return example, example != ""
}

// ClockLayout returns the layout that t reads, if t wraps a time.Time that is no
// secret, and has no method of its own that writes it. Otherwise it is nil.
func (x *Index) ClockLayout(t reflect.Type) *Layout {
	_, layout := tryClock(t)
	if layout == nil || x.Of(t).HoldsSecrets() {
		return nil
	}
	if depthOf(t, marshalJSON) == 0 || depthOf(t, marshalText) == 0 {
		return nil
	}
	return layout
}

// WritesClockAsText reports whether t wraps a time.Time that is no secret, and has a MarshalText
// of its own. encoding/json passes that over for the MarshalJSON of the time.Time, which t may not read.
func (x *Index) WritesClockAsText(t reflect.Type) bool {
	_, isClock := ClockIn(reflect.New(t).Elem())
	return isClock && depthOf(t, marshalText) < depthOf(t, marshalJSON) && !x.Of(t).HoldsSecrets()
}

// ReadsClockAsNumber reports whether t wraps a time.Time that it reads from a count, such as Unix seconds, and from no text.
func ReadsClockAsNumber(t reflect.Type) bool {
	_, isClock := ClockIn(reflect.New(t).Elem())
	if _, readsText := ClockExample(t); readsText || !isClock || !Implements(t, Unmarshaler) {
		return false
	}
	return succeeds(func() error { return reflect.New(t).Interface().(json.Unmarshaler).UnmarshalJSON([]byte("1700000000")) })
}

// tryClock has t read what it writes itself, and then the usual layouts. It returns the first text that it takes, and any layout of that.
func tryClock(t reflect.Type) (example string, layout *Layout) {
	if t.Kind() != reflect.Struct || !unmarshals(t) {
		return "", nil
	}
	sample := reflect.New(t)
	clock, ok := ClockIn(sample.Elem())
	if !ok {
		return "", nil
	}
	*clock = SampleTime
	var written jsonx.Value
	writes := succeeds(func() (err error) {
		written, err = jsonx.Marshal(sample.Interface())
		return err
	})
	if writes && written.Kind == jsonx.String && !readClock(t, written.Text).IsZero() {
		return written.Text, nil
	}
	for _, usual := range usualLayouts {
		text := SampleTime.Format(usual)
		if read := readClock(t, text); !read.IsZero() {
			return text, layoutThatGives(read, usual, text)
		}
	}
	return "", nil
}

// readClock returns the time that t makes of text. It is zero if t fails, whether or not t says so.
func readClock(t reflect.Type, text string) time.Time {
	variable := reflect.New(t)
	if !succeeds(func() error { return ReadText(variable.Interface(), PrefersJSON(t), text) }) {
		return time.Time{}
	}
	clock, _ := ClockIn(variable.Elem())
	return *clock
}

// layoutThatGives finds the zone in which text was read. Without one, only RFC 3339 is sure to say the right time.
func layoutThatGives(read time.Time, layout, text string) *Layout {
	for _, zone := range []*time.Location{read.Location(), time.UTC} {
		if inZone, _ := time.ParseInLocation(layout, text, zone); inZone.Equal(read) {
			return &Layout{layout, zone}
		}
	}
	return &Layout{time.RFC3339, time.UTC}
}

// succeeds reports whether a method of the user's neither fails nor panics.
func succeeds(try func() error) (ok bool) {
	defer func() { _ = recover() }()
	return try() == nil
}
