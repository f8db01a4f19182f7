package typed

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// This file reads what is particular to the tags of other frameworks. Those
// that only spell a keyword in another way go through gotype.Keywords.

// swaggerType returns the JSON type that swaggo's tag gives a field, or "".
func swaggerType(tag reflect.StructTag) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(tag.Get("swaggertype"), "primitive,"), ",")
	if schema.Named(name) == 0 {
		return ""
	}
	return name
}

// optionsOf returns what follows the name in a tag such as json or form.
func optionsOf(tag reflect.StructTag, key string) []string {
	return strings.Split(tag.Get(key), ",")[1:]
}

// applyParameterTags reads the tags with which a struct is bound to a URL's query or a form.
func (c *compiler) applyParameterTags(f *field) {
	if f.Tag.Get("url") == "-" && f.Tag.Get("json") == "" { // an option that its client puts in the request by hand
		f.mayBeAbsent = true
	}
	for _, key := range []string{"url", "form", "query"} {
		for _, option := range optionsOf(f.Tag, key) {
			f.mayBeAbsent = f.mayBeAbsent || option == "omitempty"
			value, isDefault := strings.CutPrefix(option, "default=")
			if !isDefault || key != "form" {
				continue
			}
			if f.node.target().isList() { // gin puts semicolons between the items
				value = strings.ReplaceAll(value, ";", ",")
			}
			c.setDefault(f, key, c.literal(f.node.target(), value))
		}
	}
	f.mayBeAbsent = f.mayBeAbsent || slices.Contains(optionsOf(f.Tag, "json"), "optional")
}

// applyTimeLayout has a time read in the layout that a tag gives.
func (c *compiler) applyTimeLayout(f *field) {
	n := f.node.target().innermost()
	if n.kind != kindTime {
		return
	}
	layout, err := c.types.LayoutOf(f.Field)
	if err != nil {
		c.mistake(n.site, "%v", err)
	} else if layout != nil {
		n.layout = layout
		n.keywords.Format = ""
		n.showNotation(gotype.SampleTime.Format(layout.Text))
	}
}

// unsupportedRuleTags hold rules in a language that is not read here, by the library that reads them.
var unsupportedRuleTags = [][2]string{{"valid", "govalidator"}, {"vd", "go-tagexpr"}, {"v", "GoFrame"}}

// refuseUnsupportedRules keeps a rule from being lost in silence.
func (c *compiler) refuseUnsupportedRules(site string, tag reflect.StructTag) {
	for _, known := range unsupportedRuleTags {
		key, library := known[0], known[1]
		if rules := tag.Get(key); rules != "" && rules != "-" && rules != "optional" {
			c.mistake(site, `%s:%q is for %s, and would not be enforced; say it in a validate tag, and turn it off with %s:"-" (the option Tags can do both)`,
				key, rules, library, key)
		}
	}
	for _, option := range optionsOf(tag, "json") {
		if strings.HasPrefix(option, "range=") || strings.HasPrefix(option, "options=") || strings.HasPrefix(option, "default=") {
			c.mistake(site, "the json option %q is for go-zero, and would not count; say it in a validate or default tag", option)
		}
	}
}

// refuseForeignMethods keeps the rules in a method that only its framework can call from being lost in silence.
func (c *compiler) refuseForeignMethods(n *node) {
	pointer := reflect.PointerTo(n.typ)
	validate, _ := pointer.MethodByName("Validate")
	resolve, _ := pointer.MethodByName("Resolve")
	isCheckedByHand := hasValidate(n.typ) || hasValidate(c.root)
	for _, m := range []reflect.Method{validate, resolve} {
		if framework := frameworkOf(m); framework != "" && !isCheckedByHand {
			c.mistake(n.site, "the method %s of %s is for %s, and would not run; make those checks in a method Validate() error "+
				"on the input, which can be a struct of yours that embeds it", m.Name, n.typ, framework)
		}
	}

	describe, _ := pointer.MethodByName("Schema")
	transform, _ := pointer.MethodByName("TransformSchema")
	isDescribedByHand := n.own != nil || c.types.ValuesOf(n.typ) != nil || extendsItsSchema(n.typ)
	for _, m := range []reflect.Method{describe, transform} {
		if framework := frameworkOf(m); framework != "" && !isDescribedByHand {
			c.mistake(n.site, "the method %s of %s is for %s, and its rules would not be enforced; say them with the option SchemaFor or Enum",
				m.Name, n.typ, framework)
		}
	}
}

// frameworkOf names the framework whose type is the first parameter of m, which may be zero.
func frameworkOf(m reflect.Method) string {
	if m.Type == nil || m.Type.NumIn() < 2 {
		return ""
	}
	switch path := m.Type.In(1).PkgPath(); {
	case strings.Contains(path, "danielgtaylor/huma"):
		return "huma"
	case strings.Contains(path, "go-openapi/strfmt"):
		return "go-swagger"
	}
	return ""
}

// hasRules reports whether a tag says anything that would be enforced.
func hasRules(tag reflect.StructTag) bool {
	isRule := func(k gotype.Keyword) bool {
		return keywordTypes[k.Name] != "" || k.Name == "enum" || k.Name == "const"
	}
	return hasValidatorRules(tag) || slices.ContainsFunc(gotype.Keywords(tag), isRule)
}

// A claim is what one tag says of a keyword.
type claim struct{ tag, value string }

// claim records that the tag being read gives a keyword this value. validate
// and jsonschema may each tighten the other. Any other two tags are written for
// two readers, and must agree.
func (c *compiler) claim(n *node, keyword, value string) {
	earlier, isClaimed := n.claims[keyword]
	isOurs := func(tag string) bool {
		return tag == "validate" || tag == "default" || strings.HasPrefix(tag, "jsonschema")
	}
	if jsonx.IsNumber(value) && jsonx.IsTame(value) {
		value = jsonx.NormalNumber(value)
	}
	haveOneReader := earlier.tag == c.tag || isOurs(earlier.tag) && isOurs(c.tag)
	if isClaimed && earlier.value != value && !haveOneReader {
		c.mistake(n.site, "its tags disagree: %s says that %s is %s, and %s says %s", earlier.tag, keyword, earlier.value, c.tag, value)
	}
	if n.claims == nil {
		n.claims = map[string]claim{}
	}
	n.claims[keyword] = claim{c.tag, value}
}

// claimEnum is claim for a list of values, in any order.
func (c *compiler) claimEnum(n *node, enum []any) {
	var texts []string
	for _, item := range enum {
		v, _ := jsonx.Marshal(item)
		texts = append(texts, v.Canonical())
	}
	slices.Sort(texts)
	c.claim(n, "the enum", strings.Join(slices.Compact(texts), ","))
}

// claimRequired settles whether a field must be given.
func (c *compiler) claimRequired(f *field, required bool) {
	c.claim(f.node, "required", strconv.FormatBool(required))
	f.forced = f.forced || required
	f.mayBeAbsent = f.mayBeAbsent || !required
}

// applyAnnotation applies a foreign keyword that only describes, and reports whether
// k is one. Other libraries use the same tags, so one that does not fit is passed over.
func (c *compiler) applyAnnotation(f *field, k gotype.Keyword) bool {
	n := f.node.target()
	isSet, _ := strconv.ParseBool(k.Value)
	switch k.Name {
	case "nullable":
		f.mayBeAbsent = f.mayBeAbsent || isSet
	case "readOnly":
		n.keywords.ReadOnly = isSet
		f.mayBeAbsent = f.mayBeAbsent || isSet
	case "writeOnly":
		n.keywords.WriteOnly = isSet
	case "deprecated":
		n.keywords.Deprecated = isSet
	case "patternDescription":
		n.innermost().notes = append(n.innermost().notes, "must be "+k.Value)
	case "example":
		if !f.Secret {
			n.examples = append(n.examples, c.literal(n, k.Value))
		}
	case "format":
		at := n.innermost()
		if at.kind == kindString && at.keywords.Format == "" {
			at.keywords.Format = k.Value
			at.format = enforcedFormat(k.Value)
		}
	default:
		return false
	}
	return true
}

// keepFittingExamples shows those of a foreign tag's examples that the node accepts.
func (c *compiler) keepFittingExamples(n *node) {
	for _, example := range n.examples {
		if c.checker.accepts(n, &example) {
			n.keywords.Examples = append(n.keywords.Examples, example.Any(jsonx.AsWritten))
		}
	}
}

// A dependency is huma's dependentRequired: when one field is given, the named ones must be.
type dependency struct {
	given *field
	names []string
}

func (c *compiler) checkDependencies(o *object) {
	for _, need := range o.dependencies {
		for _, name := range need.names {
			if o.byName[name] == nil {
				c.mistake(need.given.node.site, "dependentRequired: %s has no field with the JSON name %q", o.typ, name)
			}
		}
	}
}

// resolveReferences applies invopop's oneof_ref and anyof_ref, which name other
// types of the input. A name that is none of those can only be told to the model.
func (c *compiler) resolveReferences(n *node) {
	k := n.references
	if k.Name == "" {
		return
	}
	variants := jsonx.NewArray()
	var typeNames []string
	for ref := range strings.SplitSeq(k.Value, ";") {
		name := ref[strings.LastIndex(ref, "/")+1:]
		typeNames = append(typeNames, name)
		at := slices.IndexFunc(c.nodes, func(other *node) bool { return other.typ.Name() == name && other != n })
		if at >= 0 {
			variants.Items = append(variants.Items, c.schemaOf(c.nodes[at]))
		}
	}
	if len(variants.Items) < len(typeNames) || n.kind < kindAny || n.own != nil {
		n.notes = append(n.notes, "must be one of these kinds: "+strings.Join(typeNames, ", "))
		return
	}
	n.own = new(jsonx.NewObject(variants.As(k.Name[:3] + "Of")))
}
