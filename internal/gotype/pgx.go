package gotype

import (
	"errors"
	"reflect"
	"strings"
)

// The containers of pgx have no Scan or Value, so they are known by their names and fields.

func isFromPgx(t reflect.Type) bool { return strings.HasSuffix(t.PkgPath(), "/pgtype") }

func isPgxGeneric(t reflect.Type, name string, fields ...string) bool {
	if t.Kind() != reflect.Struct || !isFromPgx(t) || !strings.HasPrefix(t.Name(), name+"[") {
		return false
	}
	for _, field := range fields {
		if _, exists := t.FieldByName(field); !exists {
			return false
		}
	}
	return true
}

func isPgxRange(t reflect.Type) bool {
	return isPgxGeneric(t, "Range", "Lower", "Upper", "LowerType", "UpperType", "Valid")
}

func isPgxArray(t reflect.Type) bool { return isPgxGeneric(t, "Array", "Elements", "Dims", "Valid") }

// The values of pgtype.BoundType.
const (
	inclusive = 'i'
	exclusive = 'e'
	unbounded = 'U'
	noBound   = 'E' // both ends of an empty range
)

const emptyRange = "empty"

// rangeEnds has the field of each end of a range, and its two marks in PostgreSQL's notation.
var rangeEnds = [2]struct {
	field        string
	closed, open byte
}{{"Lower", '[', '('}, {"Upper", ']', ')'}}

// rangeConversion has a range stand as the arguments of PostgreSQL's constructor for it.
func rangeConversion(t reflect.Type) *Conversion {
	lower, _ := t.FieldByName("Lower")
	end := reflect.PointerTo(lower.Type)
	plain := reflect.StructOf([]reflect.StructField{
		{Name: "Lower", Type: end, Tag: `json:"lower,omitempty" description:"Absent if there is no limit."`},
		{Name: "Upper", Type: end, Tag: `json:"upper,omitempty" description:"Absent if there is no limit."`},
		{
			Name: "Bounds", Type: reflect.TypeFor[string](),
			Tag: `json:"bounds" enum:"[),[],(],(),empty" default:"[)" description:"A square bracket includes its end."`,
		},
	})
	return &Conversion{
		Plain: plain, Optional: true,
		FromPlain: func(value any, target reflect.Value) error { return setRange(target, reflect.ValueOf(value)) },
		ToPlain:   func(v reflect.Value) (any, error) { return plainRange(v, plain), nil },
	}
}

func setRange(target, plain reflect.Value) error {
	bounds := plain.FieldByName("Bounds").String()
	for i, end := range rangeEnds {
		value := plain.FieldByName(end.field)
		var kind uint64
		switch {
		case bounds == emptyRange && !value.IsNil():
			return errors.New("an empty range has no ends")
		case bounds == emptyRange:
			kind = noBound
		case value.IsNil():
			kind = unbounded
		case bounds[i] == end.closed:
			kind = inclusive
		default:
			kind = exclusive
		}
		target.FieldByName(end.field + "Type").SetUint(kind)
		if !value.IsNil() {
			target.FieldByName(end.field).Set(value.Elem())
		}
	}
	target.FieldByName("Valid").SetBool(true)
	return nil
}

func plainRange(v reflect.Value, plainType reflect.Type) any {
	if !v.FieldByName("Valid").Bool() {
		return nil
	}
	plain := reflect.New(plainType).Elem()
	var bounds []byte
	for _, end := range rangeEnds {
		kind := v.FieldByName(end.field + "Type").Uint()
		if kind == inclusive {
			bounds = append(bounds, end.closed)
		} else {
			bounds = append(bounds, end.open)
		}
		if kind == inclusive || kind == exclusive {
			value := reflect.New(v.FieldByName(end.field).Type())
			value.Elem().Set(v.FieldByName(end.field))
			plain.FieldByName(end.field).Set(value)
		}
	}
	if v.FieldByName("LowerType").Uint() == noBound {
		bounds = []byte(emptyRange)
	}
	plain.FieldByName("Bounds").SetString(string(bounds))
	return plain.Interface()
}

// arrayConversion has an array stand as a list. In a result, one with several dimensions is a list of lists.
func arrayConversion(t reflect.Type) *Conversion {
	elements, _ := t.FieldByName("Elements")
	return &Conversion{
		Plain: elements.Type, Optional: true,
		FromPlain: func(plain any, target reflect.Value) error {
			items := reflect.ValueOf(plain)
			target.FieldByName("Elements").Set(items)
			target.FieldByName("Valid").SetBool(true)

			// pgx takes nil dimensions for NULL, and none for an empty array.
			dims := target.FieldByName("Dims")
			count := min(items.Len(), 1)
			dims.Set(reflect.MakeSlice(dims.Type(), count, count))
			for _, dim := range dims.Seq2() {
				dim.FieldByName("Length").SetInt(int64(items.Len()))
				dim.FieldByName("LowerBound").SetInt(1)
			}
			return nil
		},
		ToPlain: func(v reflect.Value) (any, error) {
			if !v.FieldByName("Valid").Bool() {
				return nil, nil
			}
			return nest(v.FieldByName("Elements"), v.FieldByName("Dims")), nil
		},
	}
}

// nest divides the elements of an array into a list for each of its dimensions.
func nest(elements, dims reflect.Value) any {
	if elements.Len() == 0 {
		return reflect.MakeSlice(elements.Type(), 0, 0).Interface()
	}
	if dims.Len() <= 1 {
		return elements.Interface()
	}
	rowCount := max(1, int(dims.Index(0).FieldByName("Length").Int()))
	width := max(1, elements.Len()/rowCount)
	var rows []any
	for start := 0; start < elements.Len(); start += width {
		row := elements.Slice(start, min(start+width, elements.Len()))
		rows = append(rows, nest(row, dims.Slice(1, dims.Len())))
	}
	return rows
}
