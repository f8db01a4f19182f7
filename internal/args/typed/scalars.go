package typed

import (
	"encoding/base64"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// string decodes the string at Pos.
func (d *decoder) string(n *node, p unsafe.Pointer) bool {
	s, ok := d.String()
	if d.MayHaveReadTag {
		d.NoteText(s)
	}
	surelyPasses := n.minBytes <= len(s) && len(s) <= n.text.Length.Most && !n.uncommon
	if surelyPasses && n.kind == kindString && n.text.Enum.HasText(s) {
		*(*string)(p) = d.detach(s)
		return ok
	}
	return ok && d.text(n, p, s)
}

// text checks and stores a value that came as the string s.
func (d *decoder) text(n *node, p unsafe.Pointer, s string) bool {
	if n.kind == kindString {
		*(*string)(p) = d.detach(s)
	}
	if !n.text.Check(d.Report, s) {
		return !d.Full()
	}
	if n.kind != kindString {
		before := d.Count
		if ok := d.convert(n, p, s); !ok || d.Count > before {
			return ok
		}
	}
	return n.rules == nil || d.runRules(n, p, &jsonx.Value{Kind: jsonx.String, Text: s})
}

// convert stores a value that has a notation of its own.
func (d *decoder) convert(n *node, p unsafe.Pointer, s string) bool {
	want := ""
	switch n.kind {
	case kindTime:
		if n.layout != nil {
			parsed, err := n.layout.Parse(s)
			*(*time.Time)(p) = parsed
			if err != nil {
				want = n.words
			}
		} else if !parseTime(s, (*time.Time)(p)) {
			want = args.Timestamp
		}
	case kindDuration:
		duration, err := time.ParseDuration(s)
		*(*time.Duration)(p) = duration
		if err != nil || strings.TrimLeft(s, "+-") == "0" {
			want = durationWords
		}
	case kindBytes:
		data, err := base64.StdEncoding.DecodeString(s)
		*(*[]byte)(p) = data
		if err != nil {
			want = "standard base64, with padding"
		}
	case kindQuoted:
		return d.quoted(n.elem, p, s)
	default:
		return d.selfDecoded(n, p, s)
	}
	return want == "" || d.Add(func() string { return "must be " + want + d.GotText(s) })
}

// A number such as 1e999999 takes minutes and megabytes to write out.
var hugeExponent = regexp.MustCompile(`[eEpP][+-]?[0_]*[1-9][0-9_]{3}`)

const maxNumeralBytes = 10_000

// selfDecoded hands s to the type's own method.
func (d *decoder) selfDecoded(n *node, p unsafe.Pointer, s string) bool {
	if n.isNumeral && (len(s) > maxNumeralBytes || hugeExponent.MatchString(s)) {
		return d.Add(func() string { return args.Untamed })
	}
	if err := gotype.ReadText(reflect.NewAt(n.typ, p).Interface(), n.viaJSON, s); err != nil {
		return d.rejected(n, err, jsonx.NewString(s))
	}
	return d.afford(gotype.Footprint(n.at(p))) && d.runOwnRules(n, p)
}

// parseTime reads exactly RFC 3339. Package time wants upper case, and allows
// a one-digit hour, a comma, and offsets of 24 hours or 60 minutes.
func parseTime(s string, t *time.Time) bool {
	const seconds = len("2027-01-02T15:04:05")
	if len(s) <= seconds || s[13] != ':' || s[seconds] == ',' {
		return false
	}
	last := s[len(s)-1]
	if s[10] == 't' || last == 'z' {
		s = strings.ToUpper(s)
	}
	parsed, err := time.Parse(time.RFC3339, s)
	*t = parsed
	if err != nil {
		return false
	}
	if last == 'Z' || last == 'z' {
		return true
	}
	offset := s[len(s)-len("01:00"):]
	return offset[:2] < "24" && offset[3:] < "60"
}

// quoted decodes the JSON scalar inside a string.
func (d *decoder) quoted(inner *node, p unsafe.Pointer, s string) bool {
	scalar, err := jsonx.Parse(s, 0)
	isInteger := inner.kind == kindInt || inner.kind == kindUint
	isPlain := strings.TrimSpace(s) == s && (!isInteger || !strings.ContainsAny(s, ".eE"))
	hasWrongSign := inner.kind == kindUint && strings.HasPrefix(s, "-")
	if err != nil || !isPlain || hasWrongSign || !inner.admits(&scalar) {
		return d.Add(func() string { return "must be a string that holds " + inner.shape.Types.Phrase() + d.GotText(s) })
	}
	outer := d.Scanner
	d.Scanner = jsonx.Scanner{Src: s}
	ok := d.value(inner, p)
	d.Scanner = outer
	return ok
}

func (d *decoder) boolean(n *node, p unsafe.Pointer, value bool) bool {
	*(*bool)(p) = value
	word := strconv.FormatBool(value)
	return d.Word(word) && (!n.uncommon || d.checkUncommon(n, p, jsonx.Bool, word))
}

func (d *decoder) number(n *node, p unsafe.Pointer) bool {
	start := d.Pos
	if n.kind == kindInt && !n.uncommon {
		if i, ok := d.Natural(); ok && n.minInt <= i && i <= n.maxInt {
			n.storeInteger(p, uint64(i))
			return true
		}
		d.Pos = start
	}
	text, ok := d.Number()
	if !ok {
		return false
	}
	if n.kind <= kindUint && args.ShowsRounding(text) {
		return d.Add(func() string { return args.Rounded })
	}
	if n.kind == kindNumber { // the tool gets every digit, so every digit counts
		*(*string)(p) = d.detach(text)
		ok = n.number.Has(text)
	} else {
		ok = n.store(p, text)
	}
	if !ok {
		return d.outOfRange(n, text)
	}
	return !n.uncommon || d.checkUncommon(n, p, jsonx.Number, text)
}

// store writes a number, and reports whether it is in range as the Go type holds it.
func (n *node) store(p unsafe.Pointer, text string) bool {
	if n.kind == kindFloat {
		f, isFinite := jsonx.Float(text, n.floatBits())
		if n.size == 4 {
			*(*float32)(p) = float32(f)
		} else {
			*(*float64)(p) = f
		}
		return isFinite && n.minFloat <= f && f <= n.maxFloat
	}
	size, negative, exact := jsonx.Integer(text)
	if n.kind == kindUint {
		n.storeInteger(p, size)
		return exact && !negative && n.minUint <= size && size <= n.maxUint
	}
	i := int64(size)
	if negative {
		i = -i
	}
	n.storeInteger(p, uint64(i))
	return exact && (i < 0) == negative && n.minInt <= i && i <= n.maxInt
}

// storeInteger writes the low bytes of bits, which serves signed types too.
func (n *node) storeInteger(p unsafe.Pointer, bits uint64) {
	switch n.size {
	case 8:
		*(*uint64)(p) = bits
	case 4:
		*(*uint32)(p) = uint32(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	default:
		*(*uint8)(p) = uint8(bits)
	}
}

func (d *decoder) outOfRange(n *node, text string) bool {
	if n.enum != nil || n.kind <= kindUint && !jsonx.IsInteger(text) {
		return d.mismatch(n, text)
	}
	return d.Add(func() string {
		bounds := n.number.Range
		if onlyTheTypeRefuses := bounds.Has(text); onlyTheTypeRefuses {
			bounds = n.rangeOfType()
		}
		return "must be " + bounds.String() + d.GotNumber(text)
	})
}

// isZeroNumber reports whether text is 0, or so small that the float at p is.
func isZeroNumber(n *node, p unsafe.Pointer, text string) bool {
	return jsonx.IsZero(text) || n.kind == kindFloat && n.at(p).Float() == 0
}

// checkUncommon checks a number or boolean against what few fields have.
func (d *decoder) checkUncommon(n *node, p unsafe.Pointer, kind jsonx.Kind, text string) bool {
	switch {
	case !n.text.Enum.Check(d.Report, text):
		return !d.Full()
	case n.nonZero && isZeroNumber(n, p, text):
		return d.Add(func() string { return "must not be 0" })
	case n.number.MultipleOf != "" && !n.number.CheckMultiple(d.Report, text):
		return !d.Full()
	}
	return d.runRules(n, p, &jsonx.Value{Kind: kind, Text: text})
}
