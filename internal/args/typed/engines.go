package typed

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/gotype"
)

// An engine runs the rules of one tag. A validator reads one tag only, and a
// struct may have both validate and gin's binding.
type engine struct {
	tag       string
	validator *validator.Validate
	isUsers   bool
}

var ruleTags = []string{"validate", "binding"}

func newValidator(tag string) *validator.Validate {
	v := validator.New()
	v.SetTagName(tag)
	// swaggo's word for a field that may be left out is no rule of validator's.
	_ = v.RegisterValidation("optional", func(validator.FieldLevel) bool { return true }, true)
	return v
}

var builtinValidators = sync.OnceValue(func() map[string]*validator.Validate {
	return map[string]*validator.Validate{"validate": newValidator("validate"), "binding": newValidator("binding")}
})

func builtinValidator() *validator.Validate { return builtinValidators()["validate"] }

// enginesFor returns an engine for each of ruleTags. users, which may be nil,
// takes the one that it reads, or comes last if it reads another.
func enginesFor(users *validator.Validate) (engines []*engine) {
	for _, tag := range ruleTags {
		engines = append(engines, &engine{tag: tag, validator: builtinValidators()[tag]})
	}
	if users == nil {
		return engines
	}
	type witness struct {
		Validate string `validate:"required"`
		Binding  string `binding:"required"`
	}
	failures, _ := errors.AsType[validator.ValidationErrors](users.Struct(witness{}))
	if len(failures) == 0 {
		return append(engines, &engine{validator: users, isUsers: true})
	}
	e := engines[slices.Index(ruleTags, strings.ToLower(failures[0].StructField()))]
	e.validator = users
	e.isUsers = true
	return engines
}

// rulesIn returns the engine's rules in a field's tag, or "".
func (e *engine) rulesIn(tag reflect.StructTag) string {
	if rules := tag.Get(e.tag); rules != "-" {
		return rules
	}
	return ""
}

func hasValidatorRules(tag reflect.StructTag) bool {
	return slices.ContainsFunc(ruleTags, func(key string) bool { return tag.Get(key) != "" && tag.Get(key) != "-" })
}

// probe returns what is wrong with rules whatever the value, or "".
func (e *engine) probe(rules string) string { return probe(e.validator, nil, "omitempty,"+rules) }

// structRulesOf returns the structRules of an engine for the struct that declares f.
func (o *object) structRulesOf(e *engine, f gotype.Field) *structRules {
	index := f.Index[:len(f.Index)-1]
	at := slices.IndexFunc(o.structRules, func(h *structRules) bool { return h.engine == e && slices.Equal(h.index, index) })
	if at >= 0 {
		return o.structRules[at]
	}
	h := &structRules{engine: e, typ: f.Owner, index: index, fields: map[string]*field{}}
	if name := f.Owner.Name(); name != "" {
		h.prefix = len(name) + 1
	}
	h.skip = func(namespace []byte) bool { return h.fields[string(namespace[h.prefix:])] == nil }
	o.structRules = append(o.structRules, h)
	return h
}

// connectValidators tells the validators what they cannot see in the source:
// the rules that the option Tags added, and the plain values of converted types.
func (c *compiler) connectValidators() {
	for _, o := range slices.Concat(c.order, c.suppliedStructs) {
		for _, h := range o.structRules {
			added := c.addedRules(h)
			if h.engine.isUsers {
				c.checkAddedRules(h, added)
				continue
			}
			if len(added) > 0 {
				h.engine.own().RegisterStructValidationMapRules(added, reflect.Zero(h.typ).Interface())
			}
			for _, f := range o.fields {
				h.engine.connectConversions(f.node)
			}
		}
	}
}

// own returns a validator that serves this tool alone, and so may be changed.
func (e *engine) own() *validator.Validate {
	if e.validator == builtinValidators()[e.tag] {
		e.validator = newValidator(e.tag)
	}
	return e.validator
}

func (e *engine) connectConversions(n *node) {
	for n != nil && n.kind != kindConverted && n.kind != kindRef {
		n = n.elem
	}
	if n != nil && n.kind != kindRef {
		e.connect(n.typ, n.conversion)
	}
}

// connect has the engine's rules see the plain value of a t.
func (e *engine) connect(t reflect.Type, conversion *gotype.Conversion) {
	asPointer := func(v reflect.Value) any { // so that a zero which was given is not "empty"
		plain, _ := conversion.ToPlain(v)
		switch {
		case !conversion.Optional:
			return plain
		case plain == nil:
			return reflect.Zero(reflect.PointerTo(conversion.Plain)).Interface()
		}
		return gotype.Addressable(reflect.ValueOf(plain)).Addr().Interface()
	}
	e.own().RegisterCustomTypeFunc(asPointer, reflect.Zero(t).Interface())
}

// addedRules returns the rules that the option Tags gave the struct of h, by Go name.
func (c *compiler) addedRules(h *structRules) map[string]string {
	rules := map[string]string{}
	for name, extra := range c.Tags[h.typ] {
		if tag, ok := reflect.StructTag(extra).Lookup(h.engine.tag); ok {
			rules[name] = tag
		}
	}
	return rules
}

// checkAddedRules refuses the added rules that only the user's validator could run.
func (c *compiler) checkAddedRules(h *structRules, added map[string]string) {
	for name, tag := range added {
		f := h.fields[name]
		needsUsers := func(one string) bool {
			return one != "keys" && one != "endkeys" && (c.looksAtOthers(f.node, one) || isUsersRule(one))
		}
		if f == nil || tag == "" || tag == "-" {
			continue
		}
		isSupplied := f.node == nil // so nothing else runs its rules
		if isSupplied || slices.ContainsFunc(strings.Split(tag, ","), needsUsers) {
			c.mistake("Tags", "your validator cannot see %s:%q on %s.%s; register it there with RegisterStructValidationMapRules", h.engine.tag, tag, h.typ, name)
		}
	}
}

// isUsersRule reports whether a rule is none of validator's own.
func isUsersRule(tag string) bool { return probe(builtinValidator(), nil, "omitempty,"+tag) != "" }
