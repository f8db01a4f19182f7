package typed

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/toolbelt/toolbelt/internal/args/dynamic"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// The methods through which invopop/jsonschema lets a type speak for itself.
type (
	schemaHook   interface{ JSONSchema() *jsonschema.Schema }
	aliasHook    interface{ JSONSchemaAlias() any }
	extendHook   interface{ JSONSchemaExtend(*jsonschema.Schema) }
	propertyHook interface{ JSONSchemaProperty(name string) any }
	docHook      interface{ GetFieldDocString(goName string) string }
)

// ownSchema returns the schema that an option or a method gives t, or nil.
func (c *compiler) ownSchema(t reflect.Type, site string) *jsonx.Value {
	var own jsonx.Value
	var err error
	text, isOverridden := c.Schemas[t]
	described, describes := reflect.New(t).Interface().(schemaHook)
	aliased, hasAlias := reflect.New(t).Interface().(aliasHook)
	switch {
	case isOverridden:
		own, err = schema.Parse(string(text))
	case describes && !inheritsSchema(t, described):
		own, err = jsonx.Marshal(described.JSONSchema())
	case hasAlias && !describes:
		own, err = c.schemaOfAlias(aliased.JSONSchemaAlias())
	default:
		return nil
	}
	if own.TrueAt() {
		own = jsonx.NewObject()
	}
	if err != nil || own.Kind != jsonx.Object {
		c.mistake(site, "the schema given for %s must be a JSON object: %v", t, cmp.Or[any](err, own.String()))
		own = jsonx.NewObject()
	}
	c.absorb(&own, t, site)
	return &own
}

func extendsItsSchema(t reflect.Type) bool {
	return gotype.Implements(t, reflect.TypeFor[extendHook]())
}

// inheritsSchema reports whether a struct's JSONSchema is only that of a field
// that it embeds, and so says nothing of its other fields.
func inheritsSchema(t reflect.Type, hook schemaHook) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 1 || gotype.Implements(t, gotype.Unmarshaler) {
		return false
	}
	for f := range t.Fields() {
		inner, hasHook := reflect.New(f.Type).Interface().(schemaHook)
		if hasHook && f.Anonymous && reflect.DeepEqual(inner.JSONSchema(), hook.JSONSchema()) {
			return true
		}
	}
	return false
}

func (c *compiler) schemaOfAlias(alias any) (jsonx.Value, error) {
	aliased, err := Compile(reflect.TypeOf(alias), Config{ArgName: "alias"})
	if err != nil {
		return jsonx.Value{}, err
	}
	whole, err := jsonx.Parse(aliased.schema, jsonx.MaxDepth)
	s := whole.Get("properties").Get("alias")
	if defs := whole.Get("$defs"); defs != nil {
		s.Set("$defs", *defs)
	}
	return *s, err
}

// adoptOwnSchema checks that a type can decode what its own schema shows. The
// schema of a plain enum becomes keywords, which are quicker to check.
func (c *compiler) adoptOwnSchema(n *node) {
	if n.own == nil {
		return
	}
	shown, natural := n.own.Get("type"), n.jsonType()
	differs := shown != nil && shown.Text != natural
	onlyNarrows := differs && shown.Text == "integer" && natural == "number"
	if n.kind < kindAny && differs && !onlyNarrows {
		c.mistake(n.site, "the schema given for %s has the type %s, but the Go type is decoded from a JSON %s; "+
			"make them agree, or give the type an UnmarshalJSON", n.typ, shown, natural)
		return
	}
	n.ownSaysRequired = n.kind == kindStruct
	isBeyondAnEnum := func(m jsonx.Value) bool { return m.Key != "type" && m.Key != "enum" && m.Key != "description" }
	if n.kind > kindBool || differs || slices.ContainsFunc(n.own.Items, isBeyondAnEnum) {
		return
	}
	if enum := n.own.Get("enum"); enum != nil {
		list, _ := enum.Any(jsonx.AsWritten).([]any)
		c.restrict(n, list)
	}
	if description := n.own.Get("description"); description != nil {
		n.keywords.Description = description.Text
	}
	n.own = nil
}

// applyHooks lets the struct that declares f describe it.
func (c *compiler) applyHooks(f *field) {
	owner, n := reflect.New(f.Owner).Interface(), f.node.target()
	if hook, ok := owner.(docHook); ok {
		n.keywords.Description = cmp.Or(hook.GetFieldDocString(f.GoName), n.keywords.Description)
	}
	if hook, ok := owner.(propertyHook); ok {
		if alias := hook.JSONSchemaProperty(f.Name); alias != nil {
			own, err := c.schemaOfAlias(alias)
			if err != nil {
				c.mistake(n.site, "JSONSchemaProperty: %v", err)
				return
			}
			c.absorb(&own, n.typ, n.site)
			n.own = &own
			c.adoptOwnSchema(n)
		}
	}
}

// extend applies a type's JSONSchemaExtend to the node.
func (c *compiler) extend(n *node) {
	if extendsItsSchema(n.typ) && n.kind < kindPointer && n.kind != kindQuoted {
		n.own = new(c.extended(n, c.inline(n)))
		n.ownSaysRequired = n.kind == kindStruct
	}
}

// extended returns the schema that n's type makes of the generated one.
func (c *compiler) extended(n *node, s jsonx.Value) jsonx.Value {
	hook, ok := reflect.New(n.typ).Interface().(extendHook)
	if !ok {
		return s
	}
	var model jsonschema.Schema
	err := json.Unmarshal(s.Append(nil), &model)
	if err == nil {
		hook.JSONSchemaExtend(&model)
		s, err = jsonx.Marshal(&model)
	}
	if err != nil {
		c.mistake(n.site, "JSONSchemaExtend of %s: %v", n.typ, err)
	}
	c.absorb(&s, n.typ, n.site)
	return s
}

// compileOwnCheck prepares the check of what the decoder has no code for.
func (c *compiler) compileOwnCheck(n *node) {
	isUntyped := kindAny <= n.kind && n.kind <= kindCustom
	hasKeywords := n.patterns != nil || !reflect.DeepEqual(n.keywords, jsonschema.Schema{Description: n.keywords.Description})
	hasFields := n.kind == kindStruct || n.kind == kindUnion
	countsFields := hasFields && (n.keywords.MinProperties != nil || n.keywords.MaxProperties != nil)
	var source jsonx.Value
	switch {
	case n.own != nil, isUntyped && hasKeywords, countsFields:
		source = c.inline(n)
		c.defs.attach(&source)
	case n.format != "":
		source = jsonx.Nest("format", jsonx.NewString(n.format))
	default:
		return
	}
	compiled, err := dynamic.Compile(new(source.Clone()))
	if err != nil {
		c.mistake(n.site, "the schema of %s is not valid: %v", n.typ, err)
		return
	}
	n.ownCheck = compiled
	c.checker.traits.MayHang = c.checker.traits.MayHang || compiled.Backtracks()
}
