package gotype

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"math/big"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A Conversion has a type stand in JSON as another, plain one.
type Conversion struct {
	Plain reflect.Type

	// FromPlain sets target, a zero variable of the type.
	FromPlain func(plain any, target reflect.Value) error

	// ToPlain returns the plain value, or nil for none.
	ToPlain func(v reflect.Value) (any, error)

	// Show, if it is set, takes the place of ToPlain in a result.
	Show func(v reflect.Value) any

	Optional     bool   // the zero value means that there is none
	IsBuiltIn    bool   // and so a schema of the type's own comes first
	Format       string // of a plain string, to show
	Words        string // complete "must be ..."
	CallsMethods bool   // it runs code that may hang or panic
}

func (x *Index) conversionOf(t reflect.Type) *Conversion {
	if given := x.rules.Conversions[t]; given != nil {
		return given
	}
	var c *Conversion
	switch {
	case t == reflect.TypeFor[url.URL]():
		c = urlConversion()
	case isPgxRange(t):
		c = rangeConversion(t)
	case isPgxArray(t):
		c = arrayConversion(t)
	case t.Kind() == reflect.Struct && t.ConvertibleTo(Time) && !marshals(t) && !unmarshals(t):
		c = timeConversion(t)
	case isExecResult(t):
		c = execConversion()
	case !isWrapper(t):
		return nil
	case holdsOneValue(t):
		c = fieldConversion(t)
	case Implements(t, reflect.TypeFor[driver.Valuer]()):
		c = driverConversion(t)
	default:
		return nil
	}
	c.IsBuiltIn = true
	return c
}

func urlConversion() *Conversion {
	urlOf := func(v reflect.Value) *url.URL { return new(v.Interface().(url.URL)) }
	return &Conversion{
		Plain: reflect.TypeFor[string](), Format: "uri-reference", Words: "a URL",
		FromPlain: func(plain any, target reflect.Value) error {
			return target.Addr().Interface().(*url.URL).UnmarshalBinary([]byte(plain.(string)))
		},
		ToPlain: func(v reflect.Value) (any, error) { return urlOf(v).String(), nil },
		Show:    func(v reflect.Value) any { return urlOf(v).Redacted() },
	}
}

// timeConversion is for a type that is declared as a time.Time, and so has none
// of its methods. If it is a column, as in pgx's zeronull, its zero stands for NULL.
func timeConversion(t reflect.Type) *Conversion {
	isColumn := Implements(t, reflect.TypeFor[scanner]())
	return &Conversion{
		Plain: Time, Optional: isColumn,
		FromPlain: func(plain any, target reflect.Value) error {
			target.Set(reflect.ValueOf(plain).Convert(t))
			return nil
		},
		ToPlain: func(v reflect.Value) (any, error) {
			if isColumn && v.IsZero() {
				return nil, nil
			}
			return v.Convert(Time).Interface(), nil
		},
	}
}

// A scanner is a sql.Scanner.
type scanner interface{ Scan(source any) error }

// isWrapper reports whether t is a nullable column, as database/sql, pgx, sqlc and their like declare one.
func isWrapper(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || !Implements(t, reflect.TypeFor[scanner]()) {
		return false
	}
	inner, _ := unwrapped(t)
	valid, ok := inner.FieldByName("Valid")
	return ok && len(valid.Index) == 1 && valid.Type.Kind() == reflect.Bool
}

// unwrapped goes down through the structs that only embed another.
func unwrapped(t reflect.Type) (inner reflect.Type, depth int) {
	for t.NumField() == 1 && t.Field(0).Anonymous && t.Field(0).Type.Kind() == reflect.Struct {
		t = t.Field(0).Type
		depth++
	}
	return t, depth
}

// valueFields returns the fields of a wrapper that do not just say whether it has a value.
func valueFields(t reflect.Type) (list []reflect.StructField) {
	for f := range t.Fields() {
		isFlag := f.Type.Kind() == reflect.Bool && (f.Name == "Valid" || f.Name == "Set")
		if !isFlag {
			list = append(list, f)
		}
	}
	return list
}

// holdsOneValue reports whether one field of a wrapper is its value as a person
// would write it, which the bytes of a UUID or a count of microseconds are not.
func holdsOneValue(t reflect.Type) bool {
	inner, _ := unwrapped(t)
	fields := valueFields(inner)
	if len(fields) != 1 {
		return false
	}
	f := fields[0]
	isRawBytes := f.Type.Kind() == reflect.Array && f.Type.Name() == ""
	return f.IsExported() && !isRawBytes && f.Name != "Microseconds"
}

func fieldConversion(t reflect.Type) *Conversion {
	inner, depth := unwrapped(t)
	field := valueFields(inner)[0]
	valid, _ := inner.FieldByName("Valid")
	descend := func(v reflect.Value) reflect.Value {
		for range depth {
			v = v.Field(0)
		}
		return v
	}
	return &Conversion{
		Plain: field.Type, Optional: true,
		FromPlain: func(plain any, target reflect.Value) error {
			for f, value := range descend(target).Fields() {
				if f.Name != field.Name {
					value.SetBool(true)
				} else if plain != nil {
					value.Set(reflect.ValueOf(plain))
				}
			}
			return nil
		},
		ToPlain: func(v reflect.Value) (any, error) {
			v = descend(v)
			if !v.Field(valid.Index[0]).Bool() {
				return nil, nil
			}
			return v.Field(field.Index[0]).Interface(), nil
		},
	}
}

// columnForms says how PostgreSQL writes the types that pgx has under these names.
// pgx's own readers trust a database, and would take "25:61:00" for a time.
var columnForms = map[string]struct{ format, words, pattern string }{
	"Date":     {"date", `a date such as "2027-01-31"`, `^\d{4}-\d\d-\d\d$`},
	"UUID":     {"uuid", "a UUID", `^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`},
	"Time":     {"", `a time of day such as "15:04:05"`, `^(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?|24:00:00(\.0{1,6})?)$`},
	"Interval": {"", `an interval such as "01:30:00" or "1 mon 2 day 00:00:00"`, `^([+-]?\d{1,8} years?( |$))?([+-]?\d{1,8} mons?( |$))?([+-]?\d{1,8} days?( |$))?([+-]?\d{1,9}:[0-5]\d:[0-5]\d(\.\d{1,6})?)?$`},
	"Bits":     {"", "a string of zeros and ones", `^[01]*$`},
	"Numeric":  {"", "a decimal number", ""},
}

// driverConversion reads and writes a wrapper as a database would, through its Scan and Value.
func driverConversion(t reflect.Type) *Conversion {
	inner, _ := unwrapped(t)
	name := inner.Name()
	c := &Conversion{
		Plain: reflect.TypeFor[string](), Optional: true, CallsMethods: true,
		Format: columnForms[name].format, Words: columnForms[name].words,
	}
	clock, hasClock := inner.FieldByName("Time")
	switch {
	case hasClock && clock.Type == Time && name != "Date":
		c.Plain = Time
	case name == "Numeric":
		c.Plain = Number
	}
	form := regexp.MustCompile("")
	if isFromPgx(inner) {
		form = regexp.MustCompile(columnForms[name].pattern)
	}
	c.FromPlain = func(plain any, target reflect.Value) error {
		switch value := plain.(type) {
		case string:
			if !form.MatchString(value) {
				return errors.New("it is not in the column's form")
			}
		case json.Number:
			plain = withoutExponent(value.String())
		case time.Time:
			plain = value.UTC() // a column without a zone would drop the offset
		}
		return target.Addr().Interface().(scanner).Scan(plain)
	}
	c.ToPlain = func(v reflect.Value) (any, error) {
		pointer := reflect.New(t)
		pointer.Elem().Set(v)
		plain, err := pointer.Interface().(driver.Valuer).Value()
		switch value := plain.(type) {
		case time.Time:
			if name == "Date" {
				plain = value.Format(time.DateOnly)
			}
		case string:
			if c.Plain == Number && !strings.ContainsAny(value, "Nn") { // not NaN or Infinity
				plain = json.Number(value)
			}
		}
		return plain, err
	}
	return c
}

// withoutExponent writes a number in the only form that pgx reads.
func withoutExponent(number string) string {
	if !strings.ContainsAny(number, "eE") || !jsonx.IsTame(number) {
		return number
	}
	exact, _ := new(big.Rat).SetString(number)
	digits, _ := exact.FloatPrec()
	return exact.FloatString(digits)
}

// Holds reports whether test is true of t, or of a type that its JSON is made from.
func (x *Index) Holds(t reflect.Type, test func(reflect.Type) bool) bool {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type) (holds, lookInside bool)
	visit = func(t reflect.Type) (holds, lookInside bool) {
		c := x.Of(t).Conversion
		return test(t) || c != nil && search(c.Plain, visit, seen), true
	}
	return search(t, visit, seen)
}
