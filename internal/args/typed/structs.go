package typed

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

func (c *compiler) compileObject(t reflect.Type, site string) *object {
	if o := c.objects[t]; o != nil {
		o.recursive = o.recursive || o.building
		return o
	}
	o := &object{typ: t, byName: map[string]*field{}, building: true}
	c.objects[t] = o
	c.order = append(c.order, o)
	// Recursion through this struct is cut here, so no list or map needs a reference for it.
	outer := c.open
	c.open = map[reflect.Type]bool{}
	defer func() {
		c.open = outer
		o.building = false
	}()

	facts := c.types.Of(t)
	c.checkStruct(t, site, facts.Clashing)
	pointedTo := map[reflect.Type]bool{}
	for _, declared := range facts.Fields {
		if declared.ViaPointer && !pointedTo[declared.Owner] {
			pointedTo[declared.Owner] = true
			o.pointedSize += int(declared.Owner.Size())
		}
		c.compileField(o, &field{Field: declared, position: len(o.fields)}, site)
	}
	for _, e := range c.engines {
		if !e.isUsers {
			continue
		}
		// It may have a struct-level rule for t, or for a struct that t embeds.
		for _, declared := range facts.Fields {
			o.structRulesOf(e, declared)
		}
		o.structRulesOf(e, gotype.Field{Owner: t, Index: []int{0}})
	}
	if t == c.root {
		slices.SortStableFunc(o.hidden, func(a, b *field) int { return c.suppliedAt(a.Name) - c.suppliedAt(b.Name) })
	}
	return o
}

func (c *compiler) suppliedAt(name string) int {
	return slices.IndexFunc(c.Supplied, func(s Supplied) bool { return s.Name == name })
}

// checkStruct finds the fields that encoding/json would drop in silence.
func (c *compiler) checkStruct(t reflect.Type, site string, clashing []gotype.Field) {
	for i, f := range clashing {
		for _, other := range clashing[:i] {
			switch {
			case f.Name != other.Name:
			case len(f.Index) == 1:
				c.mistake(siteOf(f, site), "it has the same JSON name %q as %s; rename one", f.Name, other.GoName)
			default:
				c.mistake(siteOf(f, site), `in %s it has the same JSON name %q as %s.%s, so neither could be set; `+
					`rename one, or hide it with json:"-" (the option Tags can do either)`, t, f.Name, other.Owner.Name(), other.GoName)
			}
		}
	}
	c.checkEmbedded(t, site, nil)
	usable, private := 0, ""
	for f := range t.Fields() {
		name, _, _ := strings.Cut(c.types.Tag(t, f).Get("json"), ",")
		at := siteOf(gotype.Field{Owner: t, GoName: f.Name}, site)
		switch {
		case f.IsExported() || name == "-" || f.Name == "_":
			usable++
		case f.Anonymous && f.Type.Kind() == reflect.Pointer && f.Type.Elem().Kind() == reflect.Struct:
			c.mistake(at, "an embedded pointer to an unexported struct cannot be set; embed it by value, or export it")
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			usable++
		case name != "":
			c.mistake(at, "it has a json tag but is unexported, so it cannot be set; export it")
		case hasRules(f.Tag):
			c.mistake(at, "it has a rule but is unexported, so it can be neither set nor checked; export it")
		default:
			private = f.Name
		}
	}
	if usable == 0 && private != "" {
		c.mistake(site, "%s has no exported field, so nothing in it can be set; export %s or, if the type is not yours, use the option Convert", t, private)
	}
}

// checkEmbedded checks the tags on the structs that t embeds, which are no fields in JSON.
func (c *compiler) checkEmbedded(t reflect.Type, site string, outer []reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return
	}
	for f := range t.Fields() {
		tag := c.types.Tag(t, f)
		if !f.Anonymous || tag.Get("json") == "-" {
			continue
		}
		at := siteOf(gotype.Field{Owner: t, GoName: f.Name}, site)
		c.checkTag(at, tag)
		c.refuseUnsupportedRules(at, tag)
		c.checkEmbedded(f.Type, site, append(outer, t))
	}
}

func siteOf(f gotype.Field, outer string) string {
	if f.Owner.Name() == "" {
		return "field " + strings.TrimPrefix(trimInputSite(outer)+"."+f.GoName, ".")
	}
	name, _, _ := strings.Cut(f.Owner.Name(), "[")
	return "field " + name + "." + f.GoName
}

func trimInputSite(site string) string {
	if name, ok := strings.CutPrefix(site, "field "); ok {
		return name
	}
	return ""
}

func (c *compiler) compileField(o *object, f *field, outer string) {
	site := siteOf(f.Field, outer)

	for i := range f.Index {
		f.offset += o.typ.FieldByIndex(f.Index[:i+1]).Offset
	}
	c.checkTag(site, f.Tag)
	at := c.suppliedAt(f.Name)
	isSupplied := at >= 0 && o.typ == c.root
	if gotype.IsHidden(f.Tag) && !isSupplied {
		c.compileUnshown(o, f, site)
		return
	}
	c.checker.traits.HasSecrets = c.checker.traits.HasSecrets || f.Secret
	if isSupplied {
		c.hide(o, f, c.Supplied[at].Type, site)
		return
	}
	c.refuseUnsupportedRules(site, f.Tag)
	if gotype.Has(f.Tag, "host") {
		c.mistake(site, `it is tagged toolbelt:"host", so it must be at the top of the input and the tool needs the option Supply(%q, ...)`, f.Name)
	}
	o.fields = append(o.fields, f)
	o.byName[f.Name] = f
	o.tokens = append(o.tokens, jsonx.NewToken(jsonx.Quote(f.Name)+":"))
	c.compileValue(o, f, site)
}

// compileUnshown keeps the default and the rules of a field that a model cannot set.
func (c *compiler) compileUnshown(o *object, f *field, site string) {
	isForeign := f.Tag.Get("jsonschema") != "-" // and so its own framework fills and checks it
	if isForeign && c.hasDefaultsOrRules(f.Field) {
		unshown := &object{typ: o.typ, structRules: o.structRules} // it can be in no group of the fields that are given
		c.compileValue(unshown, f, site)
		c.checker.traits.HasSecrets = c.checker.traits.HasSecrets || f.Secret
		o.structRules = unshown.structRules
		o.unshown = append(o.unshown, f)
	}
}

// hasDefaultsOrRules reports whether the tags of f, or of the fields of a struct that it is, count when it is not given.
func (c *compiler) hasDefaultsOrRules(f gotype.Field) bool {
	_, hasDefault := f.Tag.Lookup("default")
	if hasDefault || hasValidatorRules(f.Tag) {
		return true
	}
	isSwitchedOff := f.Tag.Get("validate") == "-" || f.Tag.Get("binding") == "-"
	return !isSwitchedOff && slices.ContainsFunc(c.types.Of(f.Type).Fields, func(inner gotype.Field) bool {
		return !inner.ViaPointer && c.hasDefaultsOrRules(inner)
	})
}

// compileValue gives f its node, with all that its tags say.
func (c *compiler) compileValue(o *object, f *field, site string) {
	outside := c.inSecret
	c.inSecret = outside || f.Secret
	f.node = c.compile(f.Type, site)
	c.inSecret = outside
	if f.Quoted {
		f.node = c.quote(f.node)
	}

	target := f.node.target()
	c.applyTimeLayout(f)
	c.applyHooks(f)
	c.applySchemaTag(o, f)
	target.keywords.Description = cmp.Or(f.Description, target.keywords.Description)
	if text, ok := f.Tag.Lookup("default"); ok {
		c.setDefault(f, "default", c.literal(target, text))
	}
	c.applyParameterTags(f)
	for _, e := range c.engines {
		c.applyValidateTag(e, o, f)
	}
}

// setDefault gives f the default that the tag with this key has.
func (c *compiler) setDefault(f *field, key string, value jsonx.Value) {
	c.tag = key
	c.claim(f.node, "the default", value.Canonical())
	if f.node.kind == kindNullable {
		c.mistake(f.node.site, "a default would hide that this Nullable is absent; remove one of them")
	}
	for n := f.node; n.elem != nil && n != f.node.target(); n = n.elem {
		if n.kind == kindQuoted {
			value = jsonx.NewString(value.String())
		}
	}
	f.defaultValue = &value
	f.defaultText = value.String()
}

// literal reads text from a tag as a value for n: as JSON unless n is a string,
// and for a list also as items between commas. Text that is neither stays a
// string, which the check of the value then refuses with the usual words.
func (c *compiler) literal(n *node, text string) jsonx.Value {
	v, err := jsonx.Parse(text, jsonx.MaxDepth)
	switch {
	case n.jsonType() == "string":
	case n.isList() && !strings.HasPrefix(strings.TrimSpace(text), "["):
		v = jsonx.NewArray()
		for item := range strings.SplitSeq(text, ",") {
			if text != "" {
				v.Items = append(v.Items, c.literal(n.elem.target(), strings.TrimSpace(item)))
			}
		}
		return v
	case err == nil:
		return v
	}
	return jsonx.NewString(text)
}

var (
	tagPair     = regexp.MustCompile(`^\s*([^\s:"]+):("(?:[^"\\]|\\.)*")`)
	tagKeys     = []string{"description", "default", "validate", "jsonschema", "jsonschema_description", "toolbelt"}
	jsonOptions = []string{"omitempty", "omitzero", "string"}
)

// checkTag finds the slips that would make package reflect ignore a tag.
func (c *compiler) checkTag(site string, tag reflect.StructTag) {
	for rest := string(tag); strings.TrimSpace(rest) != ""; {
		m := tagPair.FindStringSubmatch(rest)
		if m == nil || strings.ContainsAny(m[0][:strings.Index(m[0], m[1])], "\t\r\n") || m[1][0] == ',' {
			c.mistake(site, `its tag is malformed at %q; write key:"value" pairs with one space between them`, rest)
			return
		}
		if _, err := strconv.Unquote(m[2]); err != nil {
			c.mistake(site, `the %s tag is not a valid Go string; write each backslash as \\`, m[1])
		}
		near := names.Nearest(m[1], tagKeys, 1)
		if near != nil && !slices.Contains(tagKeys, m[1]) && max(len(near[0])-len(m[1]), len(m[1])-len(near[0])) <= 1 {
			c.mistake(site, "unknown tag %q; did you mean %q?", m[1], near[0])
		}
		rest = rest[len(m[0]):]
	}
	options := strings.Split(tag.Get("json"), ",")
	if options[0] != "" && !gotype.ValidName(options[0]) {
		c.mistake(site, "encoding/json ignores the name %q; use letters, digits and underscores", options[0])
	}
	for _, option := range options[1:] {
		if near := names.Suggest(option, jsonOptions); near != "" && !slices.Contains(jsonOptions, option) {
			c.mistake(site, "unknown json option %q%s", option, near)
		}
	}
	if err := gotype.CheckOwnTag(tag); err != nil {
		c.mistake(site, "%v", err)
	}
}
