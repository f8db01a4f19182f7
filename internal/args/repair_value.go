package args

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A repairer walks a value beside its shape and changes the value in place.
type repairer struct {
	*Report
	enabled bool
	shared  *repairState
}

// repairState is what all the trials of one repair share.
type repairState struct {
	// fuel bounds the work that revisits text (strings parsed again, variants
	// tried) to a multiple of the input. Without fuel, values stay as they are.
	fuel        int
	values      int // in memory
	backslashes jsonx.Backslashes
}

func (r *repairer) spend(n int) bool {
	r.shared.fuel = max(0, r.shared.fuel-n-1)
	return r.Meter.Step(1+n/8) && r.shared.fuel > 0
}

// slips records what the parser forgave at v.
func (r *repairer) slips(v *jsonx.Value) {
	for bit := 0; v.Slips>>bit != 0; bit++ {
		if v.Slips>>bit&1 != 0 {
			r.Fixed(slipKinds[bit])
		}
	}
	v.Slips = 0
}

func (r *repairer) value(v *jsonx.Value, s *Shape) {
	if !r.Meter.Step(1) {
		return
	}
	r.slips(v)
	if len(s.Variants) > 0 {
		r.choose(v, s)
		if !s.declaresContents() {
			return
		}
	}
	if r.enabled && !s.Types.Has(schema.TypeOf(v)) {
		r.convert(v, s)
	}
	switch {
	case v.Kind == jsonx.Object:
		r.object(v, s)
	case v.Kind == jsonx.Array:
		for i := range v.Items {
			r.PushIndex(i)
			r.value(&v.Items[i], s.Item(i))
			r.Pop()
		}
	case v.Kind == jsonx.String && r.enabled:
		r.enumCase(v, s)
		r.timestamp(v, s)
	}
}

// convert gives v a type that s allows, if it spells a value of exactly one.
func (r *repairer) convert(v *jsonx.Value, s *Shape) {
	if v.Kind == jsonx.Number && s.Types.Has(schema.Number) {
		return // 1.5 for an integer or a string was meant as a number
	}
	takesList := s.Types.Has(schema.Array)
	if converted, kind := scalarFor(v, s); kind != "" {
		couldBeItem := takesList && s.Item(0).Types.Has(schema.TypeOf(v))
		if !couldBeItem {
			v.Kind = converted.Kind
			v.Text = converted.Text
			r.Fixed(kind)
		}
		return
	}
	if v.Kind == jsonx.String && s.Types.Has(schema.Array|schema.Object) && opensContainer(v.Text) {
		if !r.unquote(v, s) || s.Types.Has(schema.TypeOf(v)) {
			return
		}
	}
	if takesList {
		r.makeList(v, s.Item(0))
	}
}

// scalarFor returns the scalar of a type in s that v spells, and the kind of fix.
func scalarFor(v *jsonx.Value, s *Shape) (jsonx.Value, string) {
	switch {
	case v.Kind == jsonx.Number && s.Types.Has(schema.String) && !s.Encoded && !mayBeRounded(v.Text):
		return jsonx.NewString(v.Text), numberForString
	case v.Kind != jsonx.String:
	case s.Types.Has(schema.Fraction) && jsonx.IsNumber(v.Text) && !thousands.MatchString(v.Text):
		return jsonx.Value{Kind: jsonx.Number, Text: v.Text}, numberInString
	case s.Types.Has(schema.Integer) && plainInteger.MatchString(v.Text):
		digits, _, _ := strings.Cut(v.Text, ".") // many a server refuses 5.0 for an integer
		return jsonx.Value{Kind: jsonx.Number, Text: digits}, numberInString
	case s.Types.Has(schema.Bool) && len(v.Text) <= len("false"):
		if word := strings.ToLower(v.Text); word == "true" || word == "false" {
			return jsonx.NewBool(word == "true"), booleanInString
		}
	}
	return jsonx.Value{}, ""
}

// plainInteger leaves out "25.000", which is 25,000 in much of the world, and "12e3", which may be an id.
var plainInteger = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.00?)?$`)

// thousands matches "1.500", but not "3.142": no float prints with a zero at its end.
var thousands = regexp.MustCompile(`^-?[1-9][0-9]{0,2}\.[0-9]{2}0$`)

// mayBeRounded reports whether a number looks as a float prints a longer one.
func mayBeRounded(number string) bool {
	if strings.ContainsAny(number, "eE") {
		return true
	}
	f, _ := jsonx.Float(number, 64)
	if math.Abs(f) <= 1<<53 || !strings.HasSuffix(number, "0") {
		return false
	}
	return strconv.FormatFloat(f, 'f', -1, 64) == strings.TrimSuffix(number, ".0")
}

// Rounded is the problem with an integer for which [ShowsRounding] holds.
const Rounded = "looks as if it was rounded; send every digit, with no exponent"

// ShowsRounding reports whether an integer is written as a float that had no room for all its digits.
func ShowsRounding(number string) bool {
	const fullFloat = len("1.23456789012345")
	if strings.IndexAny(number, "eE") < fullFloat {
		return false
	}
	f, _ := jsonx.Float(number, 64)
	return math.Abs(f) > 1<<53
}

func opensContainer(s string) bool {
	s = strings.TrimLeft(s, space)
	return s != "" && (s[0] == '[' || s[0] == '{' || s[0] == '(')
}

// unquote replaces the string v by the list or object that it spells, if s has
// a use for one.
func (r *repairer) unquote(v *jsonx.Value, s *Shape) bool {
	inner, ok := r.parseString(v.Text, r.Room())
	if !ok {
		return false
	}
	// As the one item of a list of strings, it could as well be meant as text.
	isItem := s.Types.Has(schema.Array) && !s.Item(0).Types.Has(schema.String) && r.isOneItem(&inner, s.Item(0))
	if !s.Types.Has(schema.TypeOf(&inner)) && !isItem {
		return false
	}
	*v = inner.As(v.Key)
	r.Fixed(jsonInString)
	r.slips(v)
	return true
}

// parseString is the [stringParser] of repair, which holds all of a call's strings to one bound and one reading of backslashes.
func (r *repairer) parseString(text string, depth int) (jsonx.Value, bool) {
	if !r.spend(len(text)) {
		return jsonx.Value{}, false
	}
	p := r.parser(text, true)
	v, ok := wholeValue(&p, depth)
	if ok {
		r.learn(&p)
	}
	return v, ok
}

// wholeValue reads the one value that is all of p's text.
func wholeValue(p *jsonx.Parser, depth int) (jsonx.Value, bool) {
	v, ok := p.Value(depth)
	return v, ok && p.Token() == 0 && p.Done() && p.Err() == nil && p.Values() <= p.MaxValues
}

// makeList turns v into the list that it can only stand for.
func (r *repairer) makeList(v *jsonx.Value, item *Shape) {
	// A list that was written in XML comes as {"item": ...}.
	if len(v.Items) == 1 && v.Items[0].Key == "item" && !item.Types.Has(schema.Object) {
		inner := v.Items[0]
		if inner.Kind == jsonx.Array && !item.Types.Has(schema.Array) || r.isOneItem(&inner, item) {
			*v = inner.As(v.Key)
			r.Fixed(wrapperKey)
			r.slips(v)
		}
	}
	if v.Kind != jsonx.Array && r.isOneItem(v, item) {
		*v = jsonx.NewArray(v.As("")).As(v.Key)
		r.Fixed(oneForList)
	}
}

// nothingWords are what models write for an empty list, or for no value.
var nothingWords = map[string]bool{"": true, "none": true, "null": true, "nil": true, "n/a": true, "undefined": true}

// isOneItem reports whether v can only be read as the sole item of a list.
func (r *repairer) isOneItem(v *jsonx.Value, item *Shape) bool {
	// For a list of lists, [1,2] could be [[1,2]] or [[1],[2]].
	if len(r.Path) == 0 || r.Path[len(r.Path)-1].Index >= 0 || r.Room() < 1 {
		return false
	}
	switch v.Kind {
	case jsonx.Null:
		return false
	case jsonx.Object:
		if len(v.Items) == 0 || echoesSchema(v, item) {
			return false
		}
	case jsonx.String:
		meansNothing := nothingWords[strings.ToLower(strings.TrimSpace(v.Text))]
		if inEnum(item, v.Text) && !meansNothing {
			return true
		}
		if meansNothing || r.maySeparateItems(v.Text) {
			return false
		}
	}
	_, kind := scalarFor(v, item)
	return item.Types.Has(schema.TypeOf(v)) || kind != ""
}

// maySeparateItems reports whether text could be several items, as "a, b" could.
// A wrong read costs little, so only a tool that writes doubts "a b" too.
func (r *repairer) maySeparateItems(text string) bool {
	unquoted := strings.TrimLeft(text, space+`"'\`)
	isEncodedAgain := opensContainer(unquoted) || strings.ContainsAny(text[:len(text)-len(unquoted)], `"'`)
	hasSeparator := strings.ContainsAny(text, ",;，；、،؛\n") || strings.Contains(text, "</item>")
	hasConjunction := strings.Contains(text, " and ") || strings.Contains(text, " or ")
	if isEncodedAgain || hasSeparator || hasConjunction {
		return true
	}
	return !r.gate.ReadOnly && (strings.ContainsAny(text, "|｜&＆") || strings.ContainsFunc(text, unicode.IsSpace))
}

// echoesSchema reports whether the object v looks like a list's schema, or a
// wrapper around the list, rather than an item.
func echoesSchema(v *jsonx.Value, item *Shape) bool {
	sole := &v.Items[0]
	wrapsAList := len(v.Items) == 1 && sole.Kind == jsonx.Array && !item.Declares(sole.Key)
	return v.TextAt("type") == "array" || wrapsAList
}

func inEnum(s *Shape, text string) bool {
	return slices.ContainsFunc(s.Enum, func(v jsonx.Value) bool { return v.Kind == jsonx.String && v.Text == text })
}

// unit matches the values whose letter case is part of their meaning: 1m is a minute, and 1M a month or a million.
var unit = regexp.MustCompile(`(?i)^(\d+(\.\d+)? ?[a-z]{1,2}|m|[kmgt]i?b(ps|/s)?|m(w|wh|hz|v|pa))$`)

func (r *repairer) enumCase(v *jsonx.Value, s *Shape) {
	if len(s.Enum) == 0 || !r.Meter.Step(len(s.Enum)/16) || inEnum(s, v.Text) {
		return
	}
	var matches []string
	for _, allowed := range s.Enum {
		if allowed.Kind == jsonx.String && strings.EqualFold(allowed.Text, v.Text) {
			matches = append(matches, allowed.Text)
		}
	}
	if len(matches) == 1 && !unit.MatchString(v.Text) {
		v.Text = matches[0]
		r.Fixed(enumCase)
	}
}

func (r *repairer) timestamp(v *jsonx.Value, s *Shape) {
	const date = len("2027-01-02")
	if !s.Timestamp || len(v.Text) <= date || v.Text[date] != ' ' {
		return
	}
	fixed := v.Text[:date] + "T" + v.Text[date+1:]
	if _, err := time.Parse(time.RFC3339, strings.ToUpper(fixed)); err == nil {
		v.Text = fixed
		r.Fixed(timestampSpace)
	}
}
