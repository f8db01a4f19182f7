package typed

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// invopop's own reader of the jsonschema tag drops what it does not understand,
// so the tag is read here, with the same keywords.

// keywordTypes gives the JSON type that each keyword needs; "" is any.
var keywordTypes = map[string]string{
	"title": "", "description": "", "type": "", "default": "", "example": "", "enum": "", "const": "",
	"required": "", "nullable": "", "readOnly": "", "writeOnly": "", "deprecated": "",
	"oneof_required": "", "anyof_required": "", "oneof_type": "", "anyof_type": "", "oneof_ref": "", "anyof_ref": "", "anchor": "",
	"minLength": "string", "maxLength": "string", "pattern": "string", "format": "string",
	"minimum": "number", "maximum": "number", "exclusiveMinimum": "number", "exclusiveMaximum": "number", "multipleOf": "number",
	"minItems": "array", "maxItems": "array", "uniqueItems": "array",
	"minProperties": "object", "maxProperties": "object",
}

var knownFormats = []string{
	"date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uri-reference",
	"iri", "iri-reference", "uri-template", "uuid", "regex", "json-pointer", "relative-json-pointer", "semver", "period",
}

// enforcedFormat returns format if it can be checked, or else "".
func enforcedFormat(format string) string {
	if slices.Contains(knownFormats, format) {
		return format
	}
	return ""
}

// applySchemaTag applies the keywords of the jsonschema tags, and those that other frameworks' tags stand for.
func (c *compiler) applySchemaTag(o *object, f *field) {
	n := f.node.target()
	list := gotype.Keywords(f.Tag)
	if declared := swaggerType(f.Tag); declared != "" && (n.kind == kindAny || n.kind == kindRaw) {
		list = append(list, gotype.Keyword{Name: "type", Value: declared, Tag: "swaggertype"})
	}
	defaultItems := jsonx.NewArray()
	for _, k := range list {
		c.tag = k.Tag
		_, isKnown := keywordTypes[k.Name]
		switch {
		case k.IsForeign() && c.applyAnnotation(f, k):
		case k.Tag == "jsonschema_extras" && !isKnown:
			n.addExtra(k)
		case k.Name == "required":
			c.claimRequired(f, c.flag(n, k))
		case k.Name == "nullable":
			f.mayBeAbsent = f.mayBeAbsent || c.flag(n, k)
		case k.Name == "oneof_required" || k.Name == "anyof_required":
			f.conditional = true
			o.addToGroup(k.Name[:3]+"Of", k.Value, f)
		case k.Name == "oneof_ref" || k.Name == "anyof_ref":
			n.innermost().references = k
		case k.Name == "dependentRequired":
			o.dependencies = append(o.dependencies, dependency{f, strings.Split(strings.ReplaceAll(k.Value, " ", ""), ",")})
		case k.Name == "default" && n.isList() && !strings.HasPrefix(k.Value, "["):
			defaultItems.Items = append(defaultItems.Items, c.literal(n.elem.target(), k.Value))
			c.setDefault(f, k.Tag, defaultItems)
		case k.Name == "default":
			c.setDefault(f, k.Tag, c.literal(n, k.Value))
		case k.Name == "anchor", isListing(k):
		default:
			c.applyKeyword(n, k)
		}
	}
	c.applyListings(n.innermost(), slices.DeleteFunc(list, func(k gotype.Keyword) bool { return !isListing(k) }))
}

func isListing(k gotype.Keyword) bool { return k.Name == "enum" || k.Name == "const" }

// applyListings restricts n to the values that each tag lists.
func (c *compiler) applyListings(n *node, listings []gotype.Keyword) {
	var enum []any
	for i, k := range listings {
		value := c.literal(n, k.Value)
		enum = append(enum, value.Any(jsonx.AsWritten))
		if i+1 < len(listings) && listings[i+1].Tag == k.Tag {
			continue
		}
		c.tag = k.Tag
		c.claimEnum(n, enum)
		c.restrict(n, enum)
		enum = nil
	}
}

// addExtra shows an extension. Any other unknown keyword would be refused by some provider.
func (n *node) addExtra(k gotype.Keyword) {
	if !strings.HasPrefix(k.Name, "x-") {
		return
	}
	if n.keywords.Extras == nil {
		n.keywords.Extras = map[string]any{}
	}
	n.keywords.Extras[k.Name] = k.Value
}

// innermost returns the items of a list, which its tag's other keywords are about.
func (n *node) innermost() *node {
	for n.isList() {
		n = n.elem.target()
	}
	return n
}

func (o *object) addToGroup(keyword, name string, f *field) {
	at := slices.IndexFunc(o.groups, func(g group) bool { return g.keyword == keyword })
	if at < 0 {
		at = len(o.groups)
		o.groups = append(o.groups, group{keyword: keyword})
	}
	g := &o.groups[at]
	set := slices.Index(g.names, name)
	if set < 0 {
		set = len(g.names)
		g.names = append(g.names, name)
		g.sets = append(g.sets, nil)
	}
	g.sets[set] = append(g.sets[set], f)
}

// placeOf returns the node that a keyword on n is about, which for a list may be
// its items. After a mistake it returns nil.
func (c *compiler) placeOf(n *node, k gotype.Keyword) *node {
	needs, known := keywordTypes[k.Name]
	if !known {
		fix := names.Suggest(k.Name, slices.Sorted(maps.Keys(keywordTypes)))
		if fix == "" {
			fix = `; put prose in a description tag, repeat enum= for each value, and write a comma in a value as \\,`
		}
		c.mistake(n.site, "unknown jsonschema keyword %q%s", k.Name, fix)
		return nil
	}
	isNotForLists := needs != "" && needs != "array"
	showsOneItem := k.Name == "example" && !strings.HasPrefix(k.Value, "[")
	if isNotForLists || showsOneItem {
		n = n.innermost()
	}
	has := strings.Replace(n.jsonType(), "integer", "number", 1)
	isOfOtherType := n.kind < kindAny && has != needs
	if needs != "" && (isOfOtherType || n.kind == kindRef) {
		c.mistake(n.site, "the keyword %s is for a JSON %s, and cannot be put on this %s", k.Name, needs, n.typ)
		return nil
	}
	return n
}

func (c *compiler) applyKeyword(n *node, k gotype.Keyword) {
	n = c.placeOf(n, k)
	if n == nil {
		return
	}
	s := &n.keywords
	switch k.Name {
	case "title":
		s.Title = k.Value
	case "description":
		s.Description = k.Value
	case "example":
		example := c.literal(n, k.Value)
		s.Examples = append(s.Examples, example.Any(jsonx.AsWritten))
	case "readOnly":
		s.ReadOnly = c.flag(n, k)
	case "writeOnly":
		s.WriteOnly = c.flag(n, k)
	case "deprecated":
		s.Deprecated = c.flag(n, k)
	case "uniqueItems":
		s.UniqueItems = c.flag(n, k)
	case "type", "oneof_type", "anyof_type":
		c.applyType(n, k)
	case "pattern":
		c.applyPattern(n, k.Value)
	case "format":
		c.applyFormat(n, k.Value)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		c.applyNumberKeyword(n, k)
	default:
		c.applySizeKeyword(n, k)
	}
}

func (c *compiler) applyPattern(n *node, source string) {
	pattern, err := schema.CompilePattern(source)
	if err != nil {
		c.mistake(n.site, "bad pattern: %v", err)
		return
	}
	c.checker.traits.MayHang = c.checker.traits.MayHang || pattern.Backtracks()
	n.patterns = append(n.patterns, source)
	n.text.Patterns = append(n.text.Patterns, pattern)
}

func (c *compiler) applyNumberKeyword(n *node, k gotype.Keyword) {
	isNumber := jsonx.IsNumber(k.Value) && jsonx.IsTame(k.Value)
	if !isNumber || k.Name == "multipleOf" && jsonx.Compare(k.Value, "0") <= 0 {
		c.mistake(n.site, "%s=%s: it needs a number, which for multipleOf is above 0", k.Name, k.Value)
		return
	}
	c.claim(n, k.Name, k.Value)
	n.bound(k.Name, json.Number(k.Value))
}

// applySizeKeyword applies minLength, maxItems and their like.
func (c *compiler) applySizeKeyword(n *node, k gotype.Keyword) {
	count, err := strconv.ParseUint(k.Value, 10, 31)
	if err != nil {
		c.mistake(n.site, "%s=%s: it needs a whole number that is not negative", k.Name, k.Value)
		return
	}
	isLeast := strings.HasPrefix(k.Name, "min")
	if isLeast {
		c.claim(n, "the least size", k.Value)
	} else {
		c.claim(n, "the greatest size", k.Value)
	}
	n.boundCount(keywordTypes[k.Name], isLeast, count)
}

func (c *compiler) flag(n *node, k gotype.Keyword) bool {
	if k.Value != "" && k.Value != "true" && k.Value != "false" {
		c.mistake(n.site, "%s=%s: it needs true or false", k.Name, k.Value)
	}
	return k.Value != "false"
}

func (c *compiler) applyFormat(n *node, format string) {
	if format == n.keywords.Format {
		return
	}
	if n.kind == kindTime || n.kind == kindDuration {
		c.mistake(n.site, "%s has a notation of its own, which format=%s would contradict; use a string", n.typ, format)
	}
	n.keywords.Format = format
	n.format = enforcedFormat(format)
	if near := names.Suggest(format, knownFormats); near != "" && n.format == "" {
		c.mistake(n.site, "unknown format %q%s", format, near)
	}
}

// applyType narrows a field that takes any JSON. Other fields have one type already.
func (c *compiler) applyType(n *node, k gotype.Keyword) {
	if k.Name == "type" && k.Value == n.jsonType() {
		return
	}
	if n.kind < kindAny || n.own != nil {
		c.mistake(n.site, "%s=%s does not fit %s; change the field's type, or use the option SchemaFor", k.Name, k.Value, n.typ)
		return
	}
	types := jsonx.NewArray()
	for name := range strings.SplitSeq(k.Value, ";") {
		types.Items = append(types.Items, jsonx.NewObject(jsonx.NewString(name).As("type")))
	}
	n.own = &types.Items[0]
	if len(types.Items) > 1 {
		n.own = new(jsonx.NewObject(types.As("anyOf")))
	}
}
