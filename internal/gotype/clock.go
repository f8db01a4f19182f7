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

// ClockLayout returns the layout that t reads, if t wraps a time.Time and has no
// method of its own that writes it. Otherwise it is nil.
func ClockLayout(t reflect.Type) *Layout {
	_, layout := tryClock(t)
	if layout == "" || depthOf(t, marshalJSON) == 0 || depthOf(t, marshalText) == 0 {
		return nil
	}
	return &Layout{layout, time.UTC}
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
func tryClock(t reflect.Type) (example, layout string) {
	if t.Kind() != reflect.Struct || !unmarshals(t) {
		return "", ""
	}
	sample := reflect.New(t)
	clock, ok := ClockIn(sample.Elem())
	if !ok {
		return "", ""
	}
	*clock = SampleTime
	reads := func(text string) bool {
		return succeeds(func() error { return ReadText(reflect.New(t).Interface(), PrefersJSON(t), text) })
	}
	var written jsonx.Value
	writes := succeeds(func() (err error) {
		written, err = jsonx.Marshal(sample.Interface())
		return err
	})
	if writes && written.Kind == jsonx.String && reads(written.Text) {
		return written.Text, ""
	}
	for _, layout := range usualLayouts {
		if reads(SampleTime.Format(layout)) {
			return SampleTime.Format(layout), layout
		}
	}
	return "", ""
}

// succeeds reports whether a method of the user's neither fails nor panics.
func succeeds(try func() error) (ok bool) {
	defer func() { _ = recover() }()
	return try() == nil
}
