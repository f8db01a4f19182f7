package typed

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func (c *compiler) rootSchema() jsonx.Value {
	root := c.inline(c.checker.root.target())
	if root.Get("type") == nil {
		root.Items = slices.Insert(root.Items, 0, jsonx.NewString("object").As("type"))
	}
	c.defs.attach(&root)
	return root
}

// schemaOf returns the schema of n, as a reference where its type is recursive.
func (c *compiler) schemaOf(n *node) jsonx.Value {
	switch {
	case n.kind == kindNullable || n.takesNull:
		s := c.schemaOf(n.elem)
		outer := jsonx.NewObject()
		if description := s.Get("description"); description != nil {
			outer.Set("description", *description)
			s.Delete("description")
		}
		outer.Set("anyOf", jsonx.NewArray(s, jsonx.NewObject(jsonx.NewString("null").As("type"))))
		return outer
	case n.kind == kindPointer || n.kind == kindConverted:
		return c.schemaOf(n.elem)
	case n.kind == kindRef:
		return c.withKeywords(n, c.defs.ref(n.elem, n.typ, func() jsonx.Value {
			if n.elem.own != nil {
				return c.inline(n.elem)
			}
			return c.extended(n, c.inline(n.elem))
		}))
	case n.kind == kindStruct && n.object.recursive && n.own == nil:
		definition := func() jsonx.Value { return c.extended(n, c.objectSchema(n.object, nil)) }
		return c.withKeywords(n, c.defs.ref(n.object, n.typ, definition))
	}
	return c.inline(n)
}

func (c *compiler) inline(n *node) jsonx.Value {
	s := jsonx.NewObject()
	if n.kind < kindAny && n.kind != kindUnion {
		s.Set("type", jsonx.NewString(n.jsonType()))
	}
	switch {
	case n.own != nil:
		s = n.own.Clone()
	case n.kind == kindQuoted:
		return c.quotedSchema(n.elem)
	case n.kind == kindStruct:
		s = c.objectSchema(n.object, nil)
	case n.kind == kindUnion:
		s.Set("anyOf", c.variantSchemas(n.union))
	case n.isList():
		s.Set("items", c.schemaOf(n.elem))
	case n.kind == kindMap:
		if key := c.schemaOf(n.key); len(key.Items) > 1 {
			s.Set("propertyNames", key)
		}
		s.Set("additionalProperties", c.schemaOf(n.elem))
	}
	return c.withKeywords(n, s)
}

// variantSchemas writes each variant out with its discriminator. A recursive
// one is defined under that name, apart from its struct on its own.
func (c *compiler) variantSchemas(u *union) jsonx.Value {
	type variantID struct {
		object    *object
		tag, name string
	}
	list := jsonx.NewArray()
	for i, variant := range u.variants {
		o := variant.target().object
		build := func() jsonx.Value {
			tag := jsonx.NewObject(jsonx.NewString("string").As("type"), jsonx.NewArray(u.names[i]).As("enum")).As(u.tag)
			return c.objectSchema(o, &tag)
		}
		if o.recursive {
			list.Items = append(list.Items, c.defs.ref(variantID{o, u.tag, u.names[i].Text}, o.typ, build))
		} else {
			list.Items = append(list.Items, build())
		}
	}
	return list
}

func (c *compiler) objectSchema(o *object, tag *jsonx.Value) jsonx.Value {
	properties, required := jsonx.NewObject(), jsonx.NewArray()
	if tag != nil {
		properties.Items = append(properties.Items, *tag)
		required.Items = append(required.Items, jsonx.NewString(tag.Key))
	}
	for _, f := range o.fields {
		if tag != nil && f.Name == tag.Key {
			continue
		}
		s := c.schemaOf(f.node)
		if f.defaultValue != nil && !f.Secret {
			s.Set("default", *f.defaultValue)
		}
		properties.Items = append(properties.Items, s.As(f.Name))
		if f.required {
			required.Items = append(required.Items, jsonx.NewString(f.Name))
		}
	}
	s := jsonx.NewObject(jsonx.NewString("object").As("type"), properties.As("properties"))
	if len(required.Items) > 0 {
		s.Set("required", required)
	}
	for _, g := range o.groups {
		sets := jsonx.NewArray()
		for _, set := range g.sets {
			keys := jsonx.NewArray()
			for _, f := range set {
				keys.Items = append(keys.Items, jsonx.NewString(f.Name))
			}
			sets.Items = append(sets.Items, jsonx.NewObject(keys.As("required")))
		}
		s.Set(g.keyword, sets)
	}
	needs := jsonx.NewObject()
	for _, need := range o.dependencies {
		needs.Set(need.given.Name, jsonx.NewStrings(need.names))
	}
	if o.dependencies != nil {
		s.Set("dependentRequired", needs)
	}
	s.Set("additionalProperties", jsonx.Value{Kind: jsonx.Bool, Text: "false"})
	return s
}

var quotedPatterns = map[kind]string{
	kindInt:    `^-?(0|[1-9][0-9]*)$`,
	kindUint:   `^(0|[1-9][0-9]*)$`,
	kindFloat:  `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`,
	kindNumber: `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`,
	kindBool:   `^(true|false)$`,
	kindString: `^".*"$`,
}

// quotedSchema shows a value inside a string. Its keywords can only be said in words.
func (c *compiler) quotedSchema(inner *node) jsonx.Value {
	s := jsonx.NewObject(jsonx.NewString("string").As("type"))
	rest := c.inline(inner)
	for _, shown := range []string{"type", "description", "enum"} {
		rest.Delete(shown)
	}
	notes := slices.Clone(inner.notes)
	if len(rest.Items) > 0 && (inner.kind != kindUint || rest.String() != `{"minimum":0}`) {
		notes = append(notes, "the value in the string must meet "+rest.String())
	}
	if text := describe(inner.keywords.Description, notes); text != "" {
		s.Set("description", jsonx.NewString(text))
	}
	if inner.enum != nil {
		s.Set("enum", jsonx.NewArray(quotedEnum(inner.enum)...))
	} else {
		s.Set("pattern", jsonx.NewString(quotedPatterns[inner.kind]))
	}
	return s
}

func quotedEnum(enum []jsonx.Value) (quoted []jsonx.Value) {
	for _, v := range enum {
		quoted = append(quoted, jsonx.NewString(v.String()))
	}
	return quoted
}

var (
	annotations  = []string{"title", "description", "examples", "readOnly", "writeOnly", "deprecated"}
	leadingOrder = []string{"$ref", "type", "title", "description", "enum", "format", "minimum", "exclusiveMinimum", "minLength", "minItems"}
)

// withKeywords adds to s what tags put on n. A rule never replaces another: the
// second goes under allOf.
func (c *compiler) withKeywords(n *node, s jsonx.Value) jsonx.Value {
	model := n.keywords
	model.Description = ""
	extra := jsonx.NewObject()
	if !reflect.ValueOf(model).IsZero() {
		extra, _ = jsonx.Marshal(&model) // it holds only strings, numbers and booleans
	}
	for _, pattern := range n.patterns {
		extra.Items = append(extra.Items, jsonx.NewString(pattern).As("pattern"))
	}
	if n.excluded != nil {
		values, _ := jsonx.Marshal(n.excluded)
		extra.Set("not", jsonx.NewObject(values.As("enum")))
	}
	for _, k := range extra.Items {
		switch old := s.Get(k.Key); {
		case old == nil || slices.Contains(annotations, k.Key):
			s.Set(k.Key, k)
		case !jsonx.Equal(old, &k):
			all := cmp.Or(s.Get("allOf"), new(jsonx.NewArray()))
			s.Set("allOf", jsonx.NewArray(append(all.Items, jsonx.NewObject(k))...))
		}
	}
	description := n.keywords.Description
	if own := s.Get("description"); own != nil && (description == "" || strings.HasPrefix(own.Text, description)) {
		description = own.Text
	}
	if text := describe(description, n.notes); text != "" {
		s.Set("description", jsonx.NewString(text))
	}
	rank := func(m jsonx.Value) uint { return uint(slices.Index(leadingOrder, m.Key)) } // -1 sorts last
	slices.SortStableFunc(s.Items, func(a, b jsonx.Value) int { return cmp.Compare(rank(a), rank(b)) })
	return s
}

// describe appends each note to a description as a sentence.
func describe(description string, notes []string) string {
	for _, note := range notes {
		sentence := strings.ToUpper(note[:1]) + note[1:] + "."
		if strings.Contains(description, sentence) {
			continue
		}
		if trimmed := strings.TrimRightFunc(description, unicode.IsSpace); trimmed != "" {
			description = trimmed
			if !strings.ContainsAny(trimmed[len(trimmed)-1:], ".!?") && !strings.HasSuffix(trimmed, "。") {
				description += "."
			}
			description += " "
		}
		description += sentence
	}
	return description
}

// words says what a group demands.
func (g *group) words() string {
	amount := "at least"
	if g.keyword == "oneOf" {
		amount = "exactly"
	}
	return "needs " + amount + " one of these: " + args.List(len(g.sets), func(i int) string {
		var keys []string
		for _, f := range g.sets[i] {
			keys = append(keys, f.Name)
		}
		return strings.Join(keys, " and ")
	})
}
