package gotype

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// A Layout is how the tags of gin, huma or swaggo have a field's time.Time written.
type Layout struct {
	Text string         // as package time takes it
	Zone *time.Location // of a time that does not give its own
}

// LayoutOf returns the layout of the times in f, or nil if they are RFC 3339.
func (x *Index) LayoutOf(f Field) (*Layout, error) {
	fromGin, fromHuma := f.Tag.Get("time_format"), f.Tag.Get("timeFormat")
	text := cmp.Or(fromGin, fromHuma)
	if text == "" && f.Tag.Get("format") == "date" {
		text = time.DateOnly
	}
	isCount := strings.HasPrefix(strings.ToLower(text), "unix") // any time has one, and models get them wrong
	switch {
	case text == "" || !x.isTimeOrTimes(f.Type):
		return nil, nil
	case fromHuma != "" && fromHuma != text:
		return nil, fmt.Errorf("its tags disagree: time_format says %q, and timeFormat says %q", fromGin, fromHuma)
	case isCount || text == time.RFC3339 || text == time.RFC3339Nano:
		return nil, nil
	case time.Unix(0, 0).Format(text) == text:
		return nil, fmt.Errorf("%q is not a layout of package time, such as %q", text, time.DateOnly)
	case fromGin == "":
		return &Layout{text, time.UTC}, nil
	}
	zone, err := zoneInGin(f.Tag)
	return &Layout{text, zone}, err
}

func zoneInGin(tag reflect.StructTag) (*time.Location, error) {
	if name := tag.Get("time_location"); name != "" {
		return time.LoadLocation(name)
	}
	if isUTC, _ := strconv.ParseBool(tag.Get("time_utc")); isUTC {
		return time.UTC, nil
	}
	return time.Local, nil
}

func (x *Index) isTimeOrTimes(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case x.Of(t).Conversion != nil:
		return x.Of(t).Conversion.Plain == Time
	case IsNullable(t):
		return t.Field(NullableValue).Type == Time
	case t.Name() == "" && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array):
		return x.isTimeOrTimes(t.Elem())
	}
	return t == Time
}

// Parse reads a time.
func (l *Layout) Parse(text string) (time.Time, error) {
	return time.ParseInLocation(l.Text, text, l.Zone)
}

// Format writes t in the layout, or as RFC 3339 if that would lose a part of it.
// Midnight is a date in any zone, since a database driver gives it in UTC.
func (l *Layout) Format(t time.Time) string {
	for _, zone := range []*time.Location{l.Zone, t.Location()} {
		text := t.In(zone).Format(l.Text)
		back, err := time.ParseInLocation(l.Text, text, zone)
		isDate := l.Text == time.DateOnly
		if err == nil && back.Equal(t) && (zone == l.Zone || isDate) {
			return text
		}
	}
	return t.Format(time.RFC3339Nano)
}
