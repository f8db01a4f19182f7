package typed

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// limits is a node's keywords in the form in which the decoder checks them.
type limits struct {
	text    args.TextLimits // its Enum is for every kind, and its Length counts items and keys too
	number  args.NumberLimits
	enum    []jsonx.Value
	nonZero bool
	unique  bool

	// The range as the Go type holds it, within the type's own.
	minInt, maxInt     int64
	minUint, maxUint   uint64
	minFloat, maxFloat float64

	minBytes int  // from which a string surely has enough characters
	uncommon bool // there is more to check than a count, a range or a string's enum
}

func rat(number string) *big.Rat {
	r, _ := new(big.Rat).SetString(number)
	return r
}

// bound adds a numeric keyword, keeping the tighter of two.
func (n *node) bound(keyword string, value json.Number) {
	s := &n.keywords
	if keyword == "multipleOf" {
		s.MultipleOf = value
		n.number.MultipleOf = string(value)
		return
	}
	n.number.Tighten(keyword, string(value))
	s.Minimum, s.ExclusiveMinimum = closedOrOpen(n.number.Min, n.number.AboveMin)
	s.Maximum, s.ExclusiveMaximum = closedOrOpen(n.number.Max, n.number.BelowMax)
}

func closedOrOpen(bound string, isOpen bool) (closed, open json.Number) {
	if isOpen {
		return "", json.Number(bound)
	}
	return json.Number(bound), ""
}

// counts returns the keywords that bound the size of a value of a JSON type.
func (n *node) counts(jsonType string) (least, most **uint64) {
	switch s := &n.keywords; jsonType {
	case "array":
		return &s.MinItems, &s.MaxItems
	case "object":
		return &s.MinProperties, &s.MaxProperties
	default:
		return &s.MinLength, &s.MaxLength
	}
}

// boundCount adds a least or a greatest size, keeping the tighter of two.
func (n *node) boundCount(jsonType string, isLeast bool, count uint64) {
	switch least, most := n.counts(jsonType); {
	case isLeast && count > 0 && (*least == nil || count > **least):
		*least = &count
	case !isLeast && (*most == nil || count < **most):
		*most = &count
	}
}

// restrict narrows a node to the listed values: strings, booleans and json.Numbers.
func (c *compiler) restrict(n *node, enum []any) {
	var kept []any
	var values []jsonx.Value
	for _, item := range enum {
		v, err := jsonx.Marshal(item)
		switch {
		case err != nil || !n.admits(&v):
			c.mistake(n.site, "the listed value %v is not a valid %s", item, n.typ)
		case n.enum != nil && !listed(n.enum, &v):
			c.mistake(n.site, "the listed value %s is not %s, as its type or another tag demands", &v, args.Choices(n.enum))
		case !listed(values, &v):
			kept = append(kept, item)
			values = append(values, v)
		}
	}
	n.keywords.Enum = kept
	n.enum = values
}

func (n *node) admits(v *jsonx.Value) bool {
	switch n.jsonType() {
	case "string":
		return v.Kind == jsonx.String
	case "integer":
		return v.Kind == jsonx.Number && jsonx.IsInteger(v.Text)
	case "number":
		return v.Kind == jsonx.Number
	case "boolean":
		return v.Kind == jsonx.Bool
	}
	return n.kind >= kindAny && n.kind <= kindCustom
}

func listed(enum []jsonx.Value, v *jsonx.Value) bool {
	return slices.ContainsFunc(enum, func(allowed jsonx.Value) bool { return jsonx.Equal(&allowed, v) })
}

func (c *compiler) compileLimits(n *node) {
	n.size = n.typ.Size()
	n.unique = n.keywords.UniqueItems
	if n.enum != nil {
		n.text.Enum = args.NewEnum(n.enum)
	}

	length := args.AnyCount
	least, most := n.counts(n.jsonType())
	if *least != nil {
		length.Least = int(**least)
	}
	if *most != nil {
		length.Most = int(**most)
	}
	if length.Least > length.Most {
		c.mistake(n.site, "no value can meet its rules: the least size is %d and the greatest %d", length.Least, length.Most)
	}
	n.text.Length = length
	n.minBytes = length.Least
	if length.Least > 1 { // a character has one to four bytes
		n.minBytes = min(length.Least, math.MaxInt/utf8.UTFMax) * utf8.UTFMax
	}

	if n.isNumeric() && !n.compileRange() {
		c.mistake(n.site, "no %s can meet its rules: it must be %s", n.typ, n.number.Range)
	}
	n.number.Prepare()
	listsOtherThanText := n.enum != nil && n.kind != kindString
	n.uncommon = listsOtherThanText || n.text.Patterns != nil || n.number.MultipleOf != "" || n.nonZero || n.rules != nil
}

// compileRange reports whether any value is in range.
func (n *node) compileRange() bool {
	if n.nonZero && n.number.Min != "" && !n.number.AboveMin && jsonx.IsZero(n.number.Min) {
		if n.kind == kindFloat {
			n.bound("exclusiveMinimum", "0")
		} else {
			n.bound("minimum", "1")
		}
	}
	low, high := n.number.Min, n.number.Max
	var holdsZero, satisfiable bool
	if n.kind == kindInt || n.kind == kindUint {
		lowest, highest := n.integerRange(low, high)
		n.minInt, n.maxInt = lowest.Int64(), highest.Int64()
		n.minUint, n.maxUint = lowest.Uint64(), highest.Uint64()
		holdsZero = lowest.Sign() <= 0 && highest.Sign() >= 0
		satisfiable = lowest.Cmp(highest) <= 0
	} else {
		n.minFloat = n.floatBound(low, n.number.AboveMin, 1)
		n.maxFloat = n.floatBound(high, n.number.BelowMax, -1)
		holdsZero = n.minFloat <= 0 && n.maxFloat >= 0
		satisfiable = n.minFloat <= n.maxFloat
	}
	n.nonZero = n.nonZero && holdsZero
	if n.nonZero && n.text.Enum.HasJSON("0") {
		n.excluded = append(n.excluded, 0)
	}
	return satisfiable
}

// integerRange returns the inclusive bounds, within those of the Go type.
func (n *node) integerRange(low, high string) (lowest, highest *big.Int) {
	one := big.NewInt(1)
	lowest, highest = new(big.Int), new(big.Int).Lsh(one, uint(n.typ.Bits()))
	if n.kind == kindInt {
		lowest.Neg(highest.Rsh(highest, 1))
	}
	highest.Sub(highest, one)
	floor := func(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }
	if low != "" {
		bound := floor(rat(low))
		if n.number.AboveMin || !rat(low).IsInt() {
			bound.Add(bound, one)
		}
		if bound.Cmp(lowest) > 0 {
			lowest = bound
		}
	}
	if high != "" {
		bound := floor(rat(high))
		if n.number.BelowMax && rat(high).IsInt() {
			bound.Sub(bound, one)
		}
		if bound.Cmp(highest) < 0 {
			highest = bound
		}
	}
	return lowest, highest
}

func (n *node) floatBits() int {
	if n.kind == kindNumber {
		return 64
	}
	return int(n.size) * 8
}

// floatBound returns the inclusive bound. inward is 1 for a lower bound and -1 for an upper.
func (n *node) floatBound(text string, exclusive bool, inward int) float64 {
	if text == "" {
		return math.Inf(-inward)
	}
	bound, _ := strconv.ParseFloat(text, n.floatBits())
	switch {
	case !exclusive:
		return bound
	case n.floatBits() == 32:
		return float64(math.Nextafter32(float32(bound), float32(math.Inf(inward))))
	}
	return math.Nextafter(bound, math.Inf(inward))
}

// rangeOfType returns the bounds, with those of the Go type where none is shown.
func (n *node) rangeOfType() args.Range {
	switch n.kind {
	case kindInt:
		return args.Range{Min: strconv.FormatInt(n.minInt, 10), Max: strconv.FormatInt(n.maxInt, 10)}
	case kindUint:
		return args.Range{Min: strconv.FormatUint(n.minUint, 10), Max: strconv.FormatUint(n.maxUint, 10)}
	}
	span := n.number.Range
	largest := "1.79e308"
	if n.floatBits() == 32 {
		largest = "3.4e38"
	}
	span.Min, span.Max = cmp.Or(span.Min, "-"+largest), cmp.Or(span.Max, largest)
	return span
}
