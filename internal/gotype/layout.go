package gotype

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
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
	case !isLayout(text):
		return nil, fmt.Errorf("%q is not a layout of package time, such as %q", text, time.DateOnly)
	case fromGin == "":
		return &Layout{text, time.UTC}, nil
	}
	zone, err := zoneInGin(f.Tag)
	return &Layout{text, zone}, err
}

// isLayout reports whether text says anything of a time, and reads back what it writes.
func isLayout(text string) bool {
	written := time.Date(2027, 11, 28, 21, 37, 48, 0, time.UTC).Format(text)
	_, err := time.Parse(text, written)
	return written != text && err == nil && !anotherYear.MatchString(text)
}

var anotherYear = regexp.MustCompile(`\b20(0[^6]|[1-9]\d)`)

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
	case kind == reflect.Slice && t.Elem() == Time:
		return true
	case t.Name() == "" && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array):
		return x.isTimeOrTimes(t.Elem())
	}
	return t == Time
}

var errNoSuchTime = errors.New("there is no such time")

// Parse reads a time. It refuses what package time would take for another: a zone's name
// that it does not know, an hour that the clocks skip, or a weekday that does not fit.
func (l *Layout) Parse(text string) (time.Time, error) {
	t, err := time.ParseInLocation(l.Text, text, l.Zone)
	if err != nil {
		return t, err
	}
	onTheWall, _ := time.ParseInLocation(l.Text, text, time.UTC)
	isSkipped := t.Format(time.DateTime) != onTheWall.Format(time.DateTime)
	switch {
	case isSkipped && !l.isDate(), l.hasUnknownZone(t), l.hasWrongWeekday(t, text):
		return t, errNoSuchTime
	case isSkipped && t.Day() != onTheWall.Day(): // that day begins after midnight
		_, start := t.ZoneBounds()
		return start, nil
	}
	return t, nil
}

func (l *Layout) isDate() bool {
	var midnight time.Time
	return midnight.Format(l.Text) == midnight.Add(time.Hour).Format(l.Text)
}

// hasUnknownZone reports whether t was read with a zone's name for which package time made up an offset.
func (l *Layout) hasUnknownZone(t time.Time) bool {
	name, _ := t.Zone()
	hasOffset := strings.Contains(l.Text, "-07") || strings.Contains(l.Text, "Z07")
	return !hasOffset && t.Location() != l.Zone && name != "UTC" && name != "GMT"
}

func (l *Layout) hasWrongWeekday(t time.Time, text string) bool {
	canTell := strings.Contains(l.Text, "Mon") && t.Year() != 0
	return canTell && !strings.Contains(strings.ToLower(text), strings.ToLower(t.Format("Mon")))
}

// Format writes t in the layout, or as RFC 3339 if that would lose a part of it.
// Midnight is a date in any zone, since a database driver gives it in UTC.
func (l *Layout) Format(t time.Time) string {
	if t.IsZero() { // in another zone it would look like a time that was set
		return t.UTC().Format(l.Text)
	}
	for _, zone := range []*time.Location{l.Zone, t.Location()} {
		text := t.In(zone).Format(l.Text)
		back, err := (&Layout{l.Text, zone}).Parse(text)
		if err == nil && back.Equal(t) && (zone == l.Zone || l.isDate()) {
			return text
		}
	}
	return t.Format(time.RFC3339Nano)
}
