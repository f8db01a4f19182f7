package typed

import (
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// textWords says what well-known text types look like. Their own errors speak Go.
var textWords = map[string]string{
	reflect.TypeFor[netip.Addr]().String():     "an IP address",
	reflect.TypeFor[net.IP]().String():         "an IP address",
	reflect.TypeFor[netip.Prefix]().String():   `an IP range such as "10.0.0.0/8"`,
	reflect.TypeFor[netip.AddrPort]().String(): "an IP address and port",
	"big.Int":         "an integer written as a string",
	"big.Float":       "a number written as a string",
	"big.Rat":         "a number or fraction written as a string",
	"decimal.Decimal": "a decimal number written as a string",
	"uuid.UUID":       "a UUID",
}

var (
	bigIntType    = reflect.TypeFor[big.Int]()
	decimalInt, _ = schema.CompilePattern(quotedPatterns[kindInt]) // big.Int would read 010 as 8
)

// isNumeral reports whether t reads a number of any size.
func isNumeral(t reflect.Type) bool { return t.PkgPath() == "math/big" || t.Name() == "Decimal" }

// describeSelfDecoding looks into a type whose fields the decoder never sees.
func (c *compiler) describeSelfDecoding(n *node) {
	c.checker.traits.MayHang = true
	n.words = textWords[n.typ.String()]
	n.viaJSON = n.kind == kindText && gotype.PrefersJSON(n.typ)
	if n.words != "" && n.own == nil {
		n.notes = append(n.notes, "must be "+n.words)
		n.keywords.MinLength = new(uint64(1)) // some read "" as their zero
	}
	if n.typ.Kind() != reflect.Struct {
		return
	}
	if n.kind == kindText && n.own == nil {
		n.describeClock()
	}
	if c.types.Of(n.typ).HoldsSecrets() && !c.inSecret {
		c.mistake(n.site, "%s decodes itself, so its secret fields cannot be found in the arguments; tag the field that holds it as secret", n.typ)
	}
	usesEmbeddedText := n.kind == kindText && !n.viaJSON && gotype.PromotesText(n.typ)
	n.isNumeral = isNumeral(n.typ)
	isBigInt := n.kind == kindText && n.typ == bigIntType
	for f := range n.typ.Fields() {
		if f.Anonymous && usesEmbeddedText {
			isBigInt = isBigInt || f.Type == bigIntType
			n.isNumeral = n.isNumeral || isNumeral(f.Type)
			if f.Type.Kind() == reflect.Pointer && f.Type.Implements(gotype.TextUnmarshaler) {
				c.mistake(n.site, "the UnmarshalText of %s needs its embedded pointer set; embed %s by value", n.typ, f.Type.Elem())
			}
		}
		c.noteOwnRules(n, f)
	}
	if isBigInt {
		n.text.Patterns = append(n.text.Patterns, decimalInt)
	}
}

// noteOwnRules has validator's tags on f run once the struct has decoded itself.
func (c *compiler) noteOwnRules(n *node, f reflect.StructField) {
	for _, e := range c.engines {
		tag := e.rulesIn(f.Tag)
		if tag == "" {
			continue
		}
		if mistake := e.probe(tag); mistake != "" {
			c.mistake(n.site, "%s.%s: %s", n.typ, f.Name, mistake)
		}
		if !slices.Contains(n.ownEngines, e) {
			n.ownEngines = append(n.ownEngines, e)
		}
	}
}

// describeClock shows the notation of a type that wraps a time.Time. Its own method still decides.
func (n *node) describeClock() {
	if example, ok := gotype.ClockExample(n.typ); ok {
		n.showNotation(example)
	}
}

// showNotation shows how a time is written, given gotype.SampleTime in that notation.
func (n *node) showNotation(example string) {
	switch {
	case example == gotype.SampleTime.Format(time.RFC3339):
		n.keywords.Format = "date-time"
		n.words = args.Timestamp
	case example == gotype.SampleTime.Format(time.DateOnly):
		n.keywords.Format = "date"
		n.words = "a date such as " + jsonx.Quote(example)
	default:
		n.words = "written like " + jsonx.Quote(example)
		n.notes = append(n.notes, "must be "+n.words)
	}
}
