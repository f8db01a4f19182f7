package toolbelt_test

import (
	"context"
	"encoding/json"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/invopop/jsonschema"
	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

// Day has the UnmarshalText of time.Time, and an UnmarshalJSON of its own.
type Day struct{ time.Time }

func (d *Day) UnmarshalJSON(data []byte) (err error) {
	d.Time, err = time.Parse(`"2006-01-02"`, string(data))
	return err
}

// Date is the opposite of Day: its UnmarshalJSON is that of time.Time.
type Date struct{ time.Time }

func (d *Date) UnmarshalText(text []byte) (err error) {
	d.Time, err = time.Parse(time.DateOnly, string(text))
	return err
}

type SelfDecoding struct {
	Count int    `json:"count" validate:"min=1"`
	Key   string `json:"key" toolbelt:"secret"`
}

func (s *SelfDecoding) UnmarshalJSON(data []byte) error {
	type plain SelfDecoding
	return json.Unmarshal(data, (*plain)(s))
}

func (SelfDecoding) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

func TestTypesThatDecodeThemselves(t *testing.T) {
	assert.Equal(t, 2, value[Day](t, "", `"2027-01-02"`).Day())
	refused(t, arg[Day](""), `{"v":"2027-01-02T00:00:00Z"}`)
	refused(t, arg[*big.Int](""), `{"v":"010"}`)
	refused(t, arg[netip.Addr](""), `{"v":""}`, "empty")
	refused(t, arg[[]netip.Addr](`validate:"unique"`), `{"v":["::1","0::1"]}`, "repeat")

	mistaken(t, arg[SelfDecoding](""), "tag the field that holds it as secret")
	refused(t, arg[SelfDecoding](`toolbelt:"secret"`), `{"v":{"count":0}}`, "must be at least 1")
}

type Branches map[string]Branches

func (Branches) JSONSchemaExtend(s *jsonschema.Schema) { s.MaxProperties = new(uint64(1)) }

func TestATypesOwnMethodsDecide(t *testing.T) {
	assert.Equal(t, 2, value[Date](t, "", `"2027-01-02"`).Day())
	refused(t, arg[struct{ big.Int }](""), `{"v":"010"}`)
	refused(t, arg[Branches](""), `{"v":{"a":{"b":{"c":{},"d":{}}}}}`, "v.a.b: must have at most 1 key")
	assert.Nil(t, accepted[*string](t, arg[*string](`validate:"omitnil,required"`), `{}`))
}

type Chain struct {
	Next  *Chain `json:"next"`
	Count int    `json:"count,omitempty"`
}

func (Chain) JSONSchemaExtend(s *jsonschema.Schema) { s.Properties.Value("count").Maximum = "3" }

func TestHooksWithRecursionAndEmbedding(t *testing.T) {
	deep := strings.Repeat(`{"next":`, 5) + `{"count":4}` + strings.Repeat("}", 5)
	refused(t, echo[Chain](), deep, "next.next.next.next.next.count: must be at most 3")
	assert.False(t, compileIndependently(t, echo[Chain]().Spec().InputSchema)(deep))

	type outer struct {
		Reflected
		Name string `json:"name"`
	}
	assert.Equal(t, "n", accepted[outer](t, echo[outer](), `{"paging":{},"name":"n"}`).Name)
}

// PlainDay is declared as a time, and so has no method but its own.
type PlainDay time.Time

func (d *PlainDay) UnmarshalJSON(data []byte) error {
	parsed, err := time.Parse(`"2006-01-02"`, string(data))
	*d = PlainDay(parsed)
	return err
}

type UnixTime struct{ time.Time }

func (u *UnixTime) UnmarshalJSON(data []byte) error {
	seconds, err := strconv.ParseInt(string(data), 10, 64)
	u.Time = time.Unix(seconds, 0)
	return err
}

func TestADateTypeIsWrittenAsItIsRead(t *testing.T) {
	type days struct {
		A Day
		B Date
		C *PlainDay
	}
	tool := toolbelt.Func("same", "", func(_ context.Context, in days) (days, error) { return in, nil })
	const args = `{"A":"2027-01-02","B":"2027-01-03","C":"2027-01-04"}`
	assert.Equal(t, args, tool.Call(t.Context(), args).Text)

	mistaken(t, arg[UnixTime](""), "SchemaFor")
}

// localTime reads a time on the clocks of Shanghai.
type localTime struct{ time.Time }

func (l *localTime) UnmarshalJSON(data []byte) (err error) {
	l.Time, err = time.ParseInLocation(`"2006-01-02 15:04:05"`, string(data), time.FixedZone("CST", 8*3600))
	return err
}

// lenientTime takes what it cannot read as the zero time.
type lenientTime time.Time

func (l *lenientTime) UnmarshalJSON(data []byte) error {
	parsed, _ := time.Parse(`"2006-01-02 15:04:05"`, string(data))
	*l = lenientTime(parsed)
	return nil
}

// endOfDay reads a date as its last second.
type endOfDay time.Time

func (e *endOfDay) UnmarshalJSON(data []byte) error {
	parsed, err := time.Parse(`"2006-01-02"`, string(data))
	*e = endOfDay(parsed.Add(24*time.Hour - time.Second))
	return err
}

func TestADateTypeIsWrittenAsTheTimeThatItHolds(t *testing.T) {
	type times struct {
		Local   localTime
		Lenient lenientTime
		End     endOfDay
	}
	tool := toolbelt.Func("same", "", func(_ context.Context, in times) (times, error) { return in, nil })
	res := tool.Call(t.Context(), `{"Local":"2027-01-02 03:00:00","Lenient":"2027-01-02 04:00:00","End":"2027-01-02"}`)
	assert.Equal(t, `{"Local":"2027-01-02 03:00:00","Lenient":"2027-01-02 04:00:00","End":"2027-01-02T23:59:59Z"}`, res.Text)
	assert.Contains(t, property(t, tool, "Lenient"), "2027-01-31 15:04:05")
}

type maskedDay struct{ time.Time }

func (d *maskedDay) UnmarshalJSON(data []byte) error { return (*PlainDay)(&d.Time).UnmarshalJSON(data) }

func (d maskedDay) MarshalJSON() ([]byte, error) { return []byte(d.Format(`"2006-**-**"`)), nil }

type secretDay struct {
	Day time.Time `toolbelt:"secret"`
}

func (d *secretDay) UnmarshalJSON(data []byte) error { return (*PlainDay)(&d.Day).UnmarshalJSON(data) }

func TestADateTypeShowsNoMoreThanItMeansTo(t *testing.T) {
	born := time.Date(1980, 3, 4, 0, 0, 0, 0, time.UTC)
	res := returning(constant([]any{maskedDay{born}, secretDay{born}})).Call(t.Context(), "{}")
	assert.Equal(t, `["1980-**-**",{}]`, res.Text)
}

type (
	figure interface{ isFigure() }
	circle struct{ Radius int }
	point  struct{}
)

func (circle) isFigure() {}
func (*point) isFigure() {}

func TestAUnionIsWrittenWithItsDiscriminator(t *testing.T) {
	type drawing struct {
		Figures []figure
		Frame   circle
	}
	union := toolbelt.Union("kind", map[string]figure{"circle": circle{}, "point": &point{}})
	tool := toolbelt.Func("same", "", func(_ context.Context, in drawing) (drawing, error) { return in, nil }, union)
	const args = `{"Figures":[{"kind":"circle","Radius":2},{"kind":"point"}],"Frame":{"Radius":9}}`
	assert.Equal(t, args, tool.Call(t.Context(), args).Text)

	pick := func(context.Context, none) (figure, error) { return circle{2}, nil }
	res := toolbelt.Func("pick", "", pick, union).Call(t.Context(), "{}")
	assert.Equal(t, `{"kind":"circle","Radius":2}`, res.Text)
	assert.Equal(t, circle{2}, res.Value)

	twoNames := toolbelt.Union("kind", map[string]figure{"disc": circle{}, "ring": circle{}})
	assert.Equal(t, `{"Radius":2}`, toolbelt.Func("pick", "", pick, twoNames).Call(t.Context(), "{}").Text)
}

// A plainDay reads and writes a date as text, and so inherits the MarshalJSON of its time.
type plainDay struct{ time.Time }

func (d plainDay) MarshalText() ([]byte, error) { return []byte(d.Format(time.DateOnly)), nil }

func (d *plainDay) UnmarshalText(text []byte) (err error) {
	d.Time, err = time.Parse(time.DateOnly, string(text))
	return err
}

// An easternTime reads the clock of a zone behind UTC.
type easternTime struct{ time.Time }

func (e *easternTime) UnmarshalJSON(text []byte) (err error) {
	e.Time, err = time.ParseInLocation(`"`+time.DateTime+`"`, string(text), time.FixedZone("", -5*3600))
	return err
}

func TestATypeAroundATimeIsWrittenAsItIsRead(t *testing.T) {
	type dates struct {
		Day   plainDay    `json:"day"`
		Unset easternTime `json:"unset,omitempty"`
	}
	echo := toolbelt.Func("echo", "Echo.", func(_ context.Context, in dates) (dates, error) { return in, nil })
	assert.Equal(t, `{"day":"2027-03-04","unset":"0001-01-01 00:00:00"}`, echo.Call(t.Context(), `{"day":"2027-03-04"}`).Text)
}

type (
	drawing interface{ isDrawing() }

	marshaledDrawing struct{ text string }
	labelledDrawing  struct {
		Kind string `json:"kind"`
	}
	drawingList   []labelledDrawing
	lockedDrawing struct {
		mu   sync.Mutex
		Kind string `json:"kind"`
	}
)

func (marshaledDrawing) isDrawing() {}
func (labelledDrawing) isDrawing()  {}
func (drawingList) isDrawing()      {}

func (f marshaledDrawing) MarshalJSON() ([]byte, error) { return []byte(f.text), nil }

func (*lockedDrawing) isDrawing() {}

func (d *lockedDrawing) MarshalJSON() ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return []byte(`{"kind":"locked"}`), nil
}

func TestAVariantThatHoldsALockIsNotCopied(t *testing.T) {
	draw := func(context.Context, struct{}) (drawing, error) {
		d := new(lockedDrawing)
		d.mu.Lock()
		time.AfterFunc(10*time.Millisecond, d.mu.Unlock)
		return d, nil
	}
	tool := toolbelt.Func("draw", "Draw.", draw, toolbelt.Union("kind", map[string]drawing{"locked": new(lockedDrawing)}))
	assert.Equal(t, `{"kind":"locked"}`, tool.Call(t.Context(), "{}").Text)
}

func TestEveryVariantInAResultIsNamed(t *testing.T) {
	returning := func(value drawing, variants map[string]drawing) *toolbelt.Callable {
		return toolbelt.Func("draw", "Draw.", func(context.Context, struct{}) (drawing, error) { return value, nil }, toolbelt.Union("kind", variants))
	}
	shared := new(labelledDrawing)
	for name, c := range map[string]struct {
		value drawing
		want  string
	}{
		"one that writes itself":     {marshaledDrawing{` { "n": 1 }`}, `{"kind":"own","n":1}`},
		"and has no member":          {marshaledDrawing{`{ }`}, `{"kind":"own"}`},
		"and has its name":           {marshaledDrawing{`{"n":1,"kind":"mine"}`}, `{"n":1,"kind":"mine"}`},
		"one whose field is not set": {labelledDrawing{}, `{"kind":"labelled"}`},
		"behind a pointer":           {shared, `{"kind":"labelled"}`},
		"one whose field is set":     {labelledDrawing{"mine"}, `{"kind":"mine"}`},
	} {
		tool := returning(c.value, map[string]drawing{"own": marshaledDrawing{}, "labelled": labelledDrawing{}})
		assert.Equal(t, c.want, tool.Call(t.Context(), "{}").Text, name)
	}
	assert.Empty(t, shared.Kind)
	assert.ErrorContains(t, returning(nil, map[string]drawing{"list": drawingList{}}).Err(), "must be a struct")
	assert.ErrorContains(t, returning(nil, map[string]drawing{"none": nil}).Err(), "is nil")
}
