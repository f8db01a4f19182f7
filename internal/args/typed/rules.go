package typed

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A validate rule is enforced in one of three ways: as a keyword that the
// decoder checks, as a [rule] on one value, or with the whole struct through a
// [structRules], when it looks at other fields or is the user's own.

// A rule is one of validator's own rules on one value.
type rule struct {
	engine       *engine
	tag          string
	onPointer    bool // it is about whether a pointer is set
	words        string
	aboutSize    bool // so an echo of the value would not help
	skipsZero    bool
	surelyPasses func(string) bool // accepts common values without asking validator
}

// A ruleSite is where in a field's tag the reading has got to.
type ruleSite struct {
	engine     *engine
	o          *object
	f          *field
	n          *node // with any pointer around it
	skipsZero  bool
	skipsEmpty bool // a list or map with no items is let through
}

func (c *compiler) applyValidateTag(e *engine, o *object, f *field) {
	if e.isUsers && f.node.kind != kindConverted {
		o.structRulesOf(e, f.Field).fields[f.GoName] = f // it may give any rule a meaning of its own
	}
	tag := e.rulesIn(f.Tag)
	if tag == "" {
		return
	}
	if mistake := e.probe(tag); mistake != "" {
		c.mistake(f.node.site, "%s:%q: %s", e.tag, tag, mistake)
		return
	}
	c.tag = e.tag
	before := len(c.mistakes)
	tags := strings.Split(tag, ",")
	if slices.Contains(tags, "optional") && !e.isUsers {
		c.claimRequired(f, false)
		tags = slices.DeleteFunc(tags, func(one string) bool { return one == "optional" })
	}
	c.applyRules(ruleSite{engine: e, o: o, f: f, n: f.node}, tags)

	dive := slices.Index(append(slices.Clip(tags), "dive"), "dive")
	if slices.Contains(tags[:dive], "required") && !isOmission(tags[0]) {
		c.claimRequired(f, true)
	}
	if dive < len(tags) && f.Type.Kind() != reflect.Array { // a zero array has items
		tags = tags[:dive+1]
	}
	f.conditional = f.conditional || slices.ContainsFunc(tags, isConditional)
	tags = slices.DeleteFunc(tags, isConditional)
	switch {
	case len(tags) == 0 || len(c.mistakes) > before:
	case isOmission(tags[0]) && (tags[0] != "omitnil" || gotype.IsNilable(f.Type)):
		f.mayBeAbsent = true
		f.skipsZero = !f.zeroBreaks
	case c.breaksZero(e, f, tags):
		f.zeroBreaks = true
		f.skipsZero = false
	}
}

func isOmission(tag string) bool { return tag == "omitempty" || tag == "omitzero" || tag == "omitnil" }

func isConditional(tag string) bool {
	return strings.HasPrefix(tag, "required_") || strings.HasPrefix(tag, "excluded_") || strings.HasPrefix(tag, "skip_unless")
}

// breaksZero reports whether validator refuses the field's zero value whatever the other fields hold.
func (c *compiler) breaksZero(e *engine, f *field, tags []string) bool {
	t := f.Type
	if f.node.kind == kindConverted {
		t = f.node.elem.typ
	}
	switch {
	case f.node.kind == kindNullable || tags[0] == "isdefault":
		return false
	case f.node.isIndirect() || t.Kind() == reflect.Interface:
		return true
	case isOpaqueStruct(t):
		return false
	}
	tags = slices.DeleteFunc(tags, func(tag string) bool { return c.looksAtOthers(f.node, tag) })
	if last := len(tags) - 1; last >= 0 && tags[last] == "dive" {
		tags = tags[:last]
	}
	if len(tags) == 0 {
		return false
	}
	zero, owner := reflect.Zero(t).Interface(), reflect.New(f.Owner).Interface()
	return !passes(e.validator, zero, owner, strings.Join(tags, ","))
}

// isOpaqueStruct reports whether validator would walk into t rather than apply a rule to it.
func isOpaqueStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !t.ConvertibleTo(gotype.Time)
}

func (c *compiler) applyRules(at ruleSite, tags []string) {
	n := at.n.target()

	for i, tag := range tags {
		switch {
		case isOmission(tag):
			if tag == "omitzero" || tag == "omitempty" && !at.n.isIndirect() {
				at.skipsZero = true
			}
			if tag == "omitzero" && n.isCollection() {
				at.skipsEmpty = true
			}
		case tag == "dive":
			c.dive(at, n, tags[i+1:])
			return
		case tag == "structonly" || tag == "nostructlevel":
		case tag == "required":
			c.applyRequired(at, n)
		default:
			c.applyRule(at, n, tag)
		}
	}
}

func (c *compiler) dive(at ruleSite, n *node, tags []string) {
	if !n.isList() && n.kind != kindMap {
		c.mistake(n.site, "dive needs a list or map that does not hold itself, and this is %s", n.typ)
		return
	}
	if len(tags) > 0 && tags[0] == "keys" {
		end := slices.Index(tags, "endkeys")
		if n.kind != kindMap || end < 0 {
			c.mistake(n.site, "keys needs a map, and an endkeys after its rules")
			return
		}
		c.applyRules(ruleSite{engine: at.engine, o: at.o, f: at.f, n: n.key}, tags[1:end])
		tags = tags[end+1:]
	}
	if len(tags) > 0 && !isOmission(tags[0]) { // validator fails a missing value on its first rule
		n.elem.takesNull = false
	}
	c.applyRules(ruleSite{engine: at.engine, o: at.o, f: at.f, n: n.elem}, tags)
}

// applyRequired gives "required" validator's meaning, which is "not zero".
func (c *compiler) applyRequired(at ruleSite, n *node) {
	switch {
	case at.n.kind == kindNullable:
		c.mistake(n.site, `validate:"required" would refuse null; use jsonschema:"required" to demand the key, or drop the Nullable`)
	case n.kind == kindAny:
		n.excluded, n.nonZero = append(n.excluded, nil), true
	case n.kind == kindText && !at.n.isIndirect() && (gotype.IsNilable(n.typ) || isOpaqueStruct(n.typ)):
		n.boundCount("string", true, 1)
	case at.n.isIndirect() || gotype.IsNilable(n.typ) || isOpaqueStruct(n.typ):
	case n.kind == kindBool && at.engine.tag == "binding": // the struct is not ours to correct
		c.restrict(n, []any{true})
	case n.kind == kindBool:
		c.mistake(n.site, `validate:"required" on a bool allows only true; drop it (a bool without omitempty must be given), `+
			`use a *bool, or write validate:"eq=true" if you mean that`)
	case n.kind == kindString:
		n.boundCount("string", true, 1)
	case n.isPlainScalar():
		n.nonZero = true
	default:
		c.addRule(at, n, rule{tag: "required", words: "must not be zero"}, false)
	}
}

func (c *compiler) addRule(at ruleSite, n *node, r rule, shown bool) {
	r.engine = at.engine
	r.skipsZero = at.skipsZero && !shown
	if !shown {
		n.notes = append(n.notes, r.words)
	}
	if at.engine.isUsers || n.kind != kindString {
		r.surelyPasses = nil
	}
	n.rules = append(n.rules, r)
}

var unescapeParam = strings.NewReplacer("0x2C", ",", "0x7C", "|")

func splitRule(tag string) (name, param string) {
	name, param, _ = strings.Cut(tag, "=")
	return name, unescapeParam.Replace(param)
}

func (c *compiler) applyRule(at ruleSite, n *node, tag string) {
	// validator has no meaning for a bound on a decimal column, so it has the plain one.
	name, param := splitRule(tag)
	isDecimal := n.kind == kindNumber && at.n.kind == kindConverted
	if keyword := boundKeywords[name]; isDecimal && keyword != "" && jsonx.IsNumber(param) {
		c.claim(n, keyword, param)
		n.bound(keyword, json.Number(param))
		return
	}
	speaker := ruleSpeaker{n: n, owner: at.f.Owner, types: c.types}
	words := speaker.sayTag(tag)
	mistake := speaker.mistake
	r := rule{tag: tag, words: words, aboutSize: speaker.aboutSize}
	isOwn := isUsersRule(tag)
	if mistake == "" && !isOwn {
		mistake = c.misfit(at.engine, n, at.f.Owner, tag)
	}
	if mistake == "" {
		mistake = at.prepareComparisons(n, tag)
	}
	switch {
	case mistake != "":
		c.mistake(n.site, "%s rule %q: %s", at.engine.tag, tag, mistake)
	case isOwn || c.looksAtOthers(n, tag) || isOpaqueStruct(n.typ):
		n.notes = append(n.notes, words)
		at.o.structRulesOf(at.engine, at.f.Field).fields[at.f.GoName] = at.f
	case tag == "isdefault" && at.n.isIndirect():
		c.addRule(at, n, rule{tag: tag, words: "must be left out", onPointer: true}, false)
	case at.skipsEmpty && !passes(builtinValidator(), reflect.Zero(n.typ).Interface(), nil, tag):
		c.addRule(at, n, rule{tag: "omitzero," + tag, words: "unless it is empty, " + words, aboutSize: true}, false)
	case strings.Contains(tag, "|") || !c.applyKeywordRule(at, n, r):
		c.addRule(at, n, r, false)
	}
}

func (c *compiler) looksAtOthers(n *node, tag string) bool {
	return slices.ContainsFunc(strings.Split(tag, "|"), func(one string) bool {
		name, param := splitRule(one)
		differsFromAField := name == "unique" && param != "" && !n.target().isCollection()
		return isConditional(name) || strings.Contains(name, "field") || differsFromAField
	})
}

var boundKeywords = map[string]string{
	"min": "minimum", "gte": "minimum", "gt": "exclusiveMinimum",
	"max": "maximum", "lte": "maximum", "lt": "exclusiveMaximum",
}

// applyKeywordRule turns a rule into keywords, if JSON Schema has any for it.
func (c *compiler) applyKeywordRule(at ruleSite, n *node, r rule) bool {
	name, param := splitRule(r.tag)
	hasLength := n.kind == kindString || n.isCollection()
	boundsLength := boundKeywords[name] != "" || name == "len"
	switch {
	case hasLength && boundsLength, n.isCollection() && name == "eq":
		return c.applyCount(n, name, param)
	case name == "unique" && param == "" && n.isList():
		// Two structs can differ in JSON and be equal once defaults are in.
		n.keywords.UniqueItems = true
		if n.elem.target().kind == kindStruct && isHashable(n.elem.target().typ) {
			c.addRule(at, n, r, true)
		}
		return true
	case !n.isPlainScalar():
		return false
	case boundKeywords[name] != "" && n.kind != kindBool:
		c.claim(n, boundKeywords[name], string(n.parameter(param).(json.Number)))
		n.bound(boundKeywords[name], n.parameter(param).(json.Number))
	case name == "eq" || name == "len":
		c.restrict(n, []any{n.parameter(param)})
	case name == "ne":
		n.excluded = append(n.excluded, n.parameter(param))
		c.addRule(at, n, r, true)
	case name == "oneof":
		var enum []any
		for _, word := range gotype.ListedWords(param) {
			word = strings.ReplaceAll(word, "'", "")
			if n.kind != kindString && jsonx.IsNumber(word) {
				enum = append(enum, json.Number(word))
			} else {
				enum = append(enum, word)
			}
		}
		c.claimEnum(n, enum)
		c.restrict(n, enum)
		if enum == nil {
			c.mistake(n.site, "oneof needs values with spaces between them")
		}
	default:
		return n.kind == kindString && c.applyTextRule(at, n, r)
	}
	return true
}

// isHashable reports whether every value of t can be a map's key.
func isHashable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface:
		return false
	case reflect.Array:
		return isHashable(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isHashable(f.Type) {
				return false
			}
		}
	}
	return t.Comparable()
}

func (c *compiler) applyCount(n *node, name, param string) bool {
	count, _ := strconv.ParseInt(param, 0, 64) // validator has read it already
	switch name {
	case "gt":
		count++
	case "lt":
		count--
	}
	keyword := strings.ToLower(boundKeywords[name])
	if !strings.HasSuffix(keyword, "maximum") {
		c.claim(n, "the least size", strconv.FormatInt(count, 10))
		n.boundCount(n.jsonType(), true, uint64(max(count, 0)))
	}
	if !strings.HasSuffix(keyword, "minimum") {
		if count < 0 {
			c.mistake(n.site, "no value can meet %s=%s", name, param)
		}
		c.claim(n, "the greatest size", strconv.FormatInt(count, 10))
		n.boundCount(n.jsonType(), false, uint64(max(count, 0)))
	}
	return true
}

// parameter reads a rule's parameter as validator does for the node's type.
func (n *node) parameter(param string) any {
	switch n.kind {
	case kindString:
		return param
	case kindBool:
		b, _ := strconv.ParseBool(param)
		return b
	case kindInt:
		i, _ := strconv.ParseInt(param, 0, 64)
		return json.Number(strconv.FormatInt(i, 10))
	case kindUint:
		u, _ := strconv.ParseUint(param, 0, 64)
		return json.Number(strconv.FormatUint(u, 10))
	}
	f, _ := strconv.ParseFloat(param, 64)
	return json.Number(jsonx.AppendFloat(nil, f, 64))
}

var layoutFormats = map[string]string{time.RFC3339: "date-time", time.RFC3339Nano: "date-time", time.DateOnly: "date"}

// applyTextRule shows a rule as a format or pattern. Validator still decides it.
func (c *compiler) applyTextRule(at ruleSite, n *node, r rule) bool {
	name, param := splitRule(r.tag)
	known := textRules[name]
	switch quoted := regexp.QuoteMeta(param); name {
	case "datetime":
		known.format = layoutFormats[param]
	case "startswith":
		known.pattern = "^" + quoted
	case "endswith":
		known.pattern = quoted + "$"
	case "contains":
		known.pattern = quoted
	}
	switch {
	case known.pattern != "":
		n.patterns = append(n.patterns, known.pattern)
	case known.format != "" && (n.keywords.Format == "" || n.keywords.Format == known.format):
		n.keywords.Format = known.format
		n.format = ""
		if known.narrower {
			n.notes = append(n.notes, r.words)
		}
	default:
		return false
	}
	r.surelyPasses = known.surelyPasses
	c.addRule(at, n, r, true)
	return true
}
