package typed

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

var fixedKinds = map[reflect.Type]kind{
	gotype.Time: kindTime, gotype.Duration: kindDuration, gotype.Raw: kindRaw, gotype.Number: kindNumber,
}

const durationWords = `a duration with a unit, such as "90s" or "1h30m"`

func (c *compiler) newNode(k kind, t reflect.Type, site string) *node {
	n := &node{kind: k, typ: t, site: site}
	c.nodes = append(c.nodes, n)
	return n
}

// compile returns a fresh node for t. After a mistake the node is a placeholder.
func (c *compiler) compile(t reflect.Type, site string) *node {
	if c.open[t] {
		if c.refs[t] == nil {
			c.refs[t] = &node{}
			c.describe(c.refs[t], t, site)
		}
		n := c.newNode(kindRef, t, site)
		n.elem = c.refs[t]
		return n
	}
	if t.Name() != "" && t.Kind() != reflect.Struct {
		c.open[t] = true
		defer delete(c.open, t)
	}
	n := &node{}
	c.describe(n, t, site)
	return n
}

// compileItem is compile for what a list or map holds.
func (c *compiler) compileItem(t reflect.Type, site string) *node {
	n := c.compile(t, site)
	n.takesNull = n.kind == kindConverted && n.conversion.Optional
	return n
}

func (c *compiler) describe(n *node, t reflect.Type, site string) {
	n.typ, n.site = t, site
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Interface {
		n.own = c.ownSchema(t, site)
	}
	fixed, isFixed := fixedKinds[t]
	facts := c.types.Of(t)
	isText := gotype.Implements(t, gotype.TextUnmarshaler)
	isCustom := gotype.Implements(t, gotype.Unmarshaler)
	if isCustom && !isText {
		_, isText = gotype.ClockExample(t)
	}
	isText = isText && !gotype.ReadsClockAsNumber(t)
	switch {
	case facts.Conversion != nil && (n.own == nil || !facts.Conversion.IsBuiltIn):
		c.describeConverted(n, facts.Conversion)
		return
	case facts.IsProtobuf && !facts.Unmarshals:
		n.kind = kindAny
		c.mistake(site, "%s %s", t, gotype.ProtobufAdvice)
	case isFixed:
		n.kind = fixed
	case gotype.IsNullable(t):
		n.kind, n.elem = kindNullable, c.compile(t.Field(gotype.NullableValue).Type, site)
	case isCustom && (n.own != nil || !isText):
		n.kind = kindCustom
		if n.own == nil {
			c.mistake(site, "%s has its own UnmarshalJSON, so its JSON is unknown; give it a JSONSchema method, or use the option SchemaFor", t)
		}
	case isText:
		n.kind = kindText
	default:
		c.describeKind(n)
	}
	switch n.kind {
	case kindTime:
		n.keywords.Format = "date-time"
	case kindDuration:
		n.notes = append(n.notes, "must be "+durationWords)
	case kindBytes:
		n.keywords.ContentEncoding = "base64"
	case kindText, kindCustom:
		c.describeSelfDecoding(n)
	}
	c.refuseForeignMethods(n)
	c.adoptOwnSchema(n)
	c.listValues(n)
	c.nodes = append(c.nodes, n)
}

// describeConverted has n stand for its plain type, which takes the schema and the tags.
func (c *compiler) describeConverted(n *node, conversion *gotype.Conversion) {
	n.kind = kindConverted
	n.conversion = conversion
	n.elem = c.compile(conversion.Plain, n.site)
	c.checker.traits.MayHang = c.checker.traits.MayHang || conversion.CallsMethods
	c.nodes = append(c.nodes, n)
	losesSecrets := c.types.Of(n.typ).HoldsSecrets() && !c.types.Of(conversion.Plain).HoldsSecrets()
	if losesSecrets && !c.inSecret {
		c.mistake(n.site, "%s is converted from %s, so its secret fields cannot be found in the arguments; "+
			"tag the field that holds it as secret", n.typ, conversion.Plain)
	}

	plain := n.target()
	if _, isGiven := c.Schemas[n.typ]; isGiven {
		plain.own = n.own
		c.adoptOwnSchema(plain)
	}
	n.own = nil
	plain.words = cmp.Or(conversion.Words, plain.words)
	plain.keywords.Format = cmp.Or(conversion.Format, plain.keywords.Format)
	if conversion.Words != "" && conversion.Format == "" && plain.kind == kindString {
		plain.notes = append(plain.notes, "must be "+conversion.Words)
	}
}

func (c *compiler) describeKind(n *node) {
	t := n.typ
	switch k := t.Kind(); {
	case k == reflect.String:
		n.kind = kindString
	case k == reflect.Bool:
		n.kind = kindBool
	case reflect.Int <= k && k <= reflect.Int64:
		n.kind = kindInt
		if t.Bits() <= 16 { // a wider range is never in a model's way
			n.bound("minimum", number(-1<<(t.Bits()-1)))
			n.bound("maximum", number(1<<(t.Bits()-1)-1))
		}
	case reflect.Uint <= k && k <= reflect.Uintptr:
		n.kind = kindUint
		n.bound("minimum", "0")
		if t.Bits() <= 16 {
			n.bound("maximum", number(1<<t.Bits()-1))
		}
	case k == reflect.Float32 || k == reflect.Float64:
		n.kind = kindFloat
	case k == reflect.Pointer && t.Name() != "":
		n.kind = kindAny
		c.mistake(n.site, "%s is a named pointer type; use a plain pointer", t)
	case k == reflect.Pointer:
		n.kind, n.elem = kindPointer, c.compile(t.Elem(), n.site)
		if n.elem.kind == kindNullable {
			c.mistake(n.site, "a Nullable already tells absent from null; remove the pointer")
		}
	case k == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && c.isPlainByte(t.Elem()):
		n.kind = kindBytes
	case k == reflect.Slice:
		n.kind, n.elem = kindSlice, c.compileItem(t.Elem(), n.site)
	case k == reflect.Array:
		n.kind = kindArray
		n.keywords.MinItems = new(uint64(t.Len()))
		n.keywords.MaxItems = new(uint64(t.Len()))
		n.elem = c.compileItem(t.Elem(), n.site)
	case k == reflect.Map:
		n.kind = kindMap
		n.key, n.elem = c.mapKey(t.Key(), n.site), c.compileItem(t.Elem(), n.site)
	case k == reflect.Struct:
		n.kind = kindStruct
		n.object = c.compileObject(t, n.site)
	case k == reflect.Interface:
		c.describeInterface(n)
	default:
		n.kind = kindAny
		c.mistake(n.site, `%s has no JSON form; use another type, or tag the field json:"-"`, t)
	}
}

func number(i int) json.Number { return json.Number(strconv.Itoa(i)) }

func (c *compiler) isPlainByte(t reflect.Type) bool {
	return !gotype.Implements(t, gotype.Unmarshaler) && !gotype.Implements(t, gotype.TextUnmarshaler) && c.types.ValuesOf(t) == nil
}

func (c *compiler) mapKey(t reflect.Type, site string) *node {
	key := c.compile(t, site)
	switch {
	case key.kind == kindInt || key.kind == kindUint:
		return c.quote(key)
	case key.kind > kindText:
		c.mistake(site, "a map's key must be a string, an integer or an encoding.TextUnmarshaler, not %s", t)
	}
	return key
}

// quote puts n inside a JSON string, unless it has a text of its own.
func (c *compiler) quote(n *node) *node {
	if n.kind == kindPointer {
		n.elem = c.quote(n.elem)
		return n
	}
	if !n.isPlainScalar() && n.kind != kindNumber {
		return n
	}
	quoted := c.newNode(kindQuoted, n.typ, n.site)
	quoted.elem = n
	return quoted
}

func (c *compiler) describeInterface(n *node) {
	spec, ok := c.Unions[n.typ]
	if !ok {
		n.kind = kindAny
		if n.typ.NumMethod() > 0 {
			c.mistake(n.site, "%s is an interface, so its JSON is unknown; list its variants with the option Union", n.typ)
		}
		return
	}
	n.kind, n.union = kindUnion, &union{tag: spec.Tag}
	for _, name := range slices.Sorted(maps.Keys(spec.Variants)) {
		t := spec.Variants[name]
		variant := c.compile(t, n.site)
		isConverted := variant.kind == kindConverted || variant.kind == kindPointer && variant.elem.kind == kindConverted
		target := variant.target()
		describesItself := target.own != nil || extendsItsSchema(target.typ)
		if isConverted || target.kind != kindStruct || describesItself {
			c.mistake(n.site, "variant %q of %s is %s; it must be a struct with no schema method, or a pointer to one", name, n.typ, t)
			continue
		}
		for _, f := range c.types.Of(variant.target().typ).Fields {
			if f.Name == spec.Tag && f.Type.Kind() != reflect.String {
				c.mistake(n.site, "%s.%s has the discriminator's name, so it must be a string", t, f.GoName)
			}
		}
		n.union.names = append(n.union.names, jsonx.NewString(name))
		n.union.variants = append(n.union.variants, variant)
	}
}

func (c *compiler) listValues(n *node) {
	values := c.types.ValuesOf(n.typ)
	if values == nil {
		return
	}
	if n.kind > kindBool && n.kind != kindCustom || len(values) == 0 {
		c.mistake(n.site, "the enum %s must be a string, number or text type with at least one value", n.typ)
		return
	}
	var enum []any
	for _, v := range values {
		if !v.IsValid() {
			continue
		}
		encoded, err := c.checker.encode(n, v, 0)
		if err != nil {
			c.mistake(n.site, "a value of the enum %s cannot be written: %v", n.typ, err)
			return
		}
		enum = append(enum, encoded.Any(jsonx.AsWritten))
	}
	c.restrict(n, enum)
}
