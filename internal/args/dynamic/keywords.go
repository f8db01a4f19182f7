package dynamic

import (
	"fmt"
	"math"
	"slices"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// This file turns each keyword into a rule of its node.

func (c *compiler) annotation(n *node, m *jsonx.Value) {
	isWriteOnly := m.Key == "writeOnly" && m.TrueAt()
	isPassword := m.Key == "format" && m.Text == "password"
	if c.findSecrets && (isWriteOnly || isPassword) {
		n.secret = true
	}
	if m.Key == "format" && (c.assertFormats || n.source.Get(assertsFormat).TrueAt()) {
		if check := formatCheck(m.Text); check != nil {
			n.needsLogic().external = append(n.needsLogic().external, check)
		}
	}
}

func (n *node) needsLogic() *logic {
	if n.logic == nil {
		n.logic = new(logic)
	}
	return n.logic
}

func (c *compiler) generalKeyword(n *node, m *jsonx.Value) {
	switch m.Key {
	case "type":
		n.types = schema.Declared(m)
	case "enum":
		n.restrict(m.Items)
	case "const":
		n.restrict([]jsonx.Value{*m})
	default:
		c.logicKeyword(n.needsLogic(), m)
	}
}

func (n *node) restrict(values []jsonx.Value) {
	if earlier := n.text.Enum; earlier != nil {
		values = slices.DeleteFunc(slices.Clone(values), func(v jsonx.Value) bool { return !earlier.Has(&v) })
	}
	n.text.Enum = args.NewEnum(values)
	n.hasOwn = true
}

func (c *compiler) logicKeyword(l *logic, m *jsonx.Value) {
	switch m.Key {
	case "$ref":
		if target := c.document.Target(m); target != nil {
			l.all = append(l.all, c.follow(target))
			return
		}
		check, err := metaschemaCheck(m.Text)
		c.fail(err)
		l.external = append(l.external, check)
	case "allOf":
		l.all = append(l.all, c.compileAll(m.Items)...)
	case "anyOf", "oneOf":
		l.unions = append(l.unions, &union{variants: c.compileAll(m.Items), onlyOne: m.Key == "oneOf"})
	case "not":
		l.not = c.compile(m)
	case "if":
		l.condition = c.compile(m)
	case "then":
		l.then = c.compile(m)
	case "else":
		l.els = c.compile(m)
	case "dependentSchemas":
		for i := range m.Items {
			l.dependents = append(l.dependents, prop{m.Items[i].Key, c.compile(&m.Items[i])})
		}
	case "unevaluatedProperties":
		l.restOfKeys = c.compile(m)
	case "unevaluatedItems":
		l.restOfItems = c.compile(m)
	}
}

func (c *compiler) scalarKeyword(n *node, m *jsonx.Value) {
	n.hasOwn = true
	switch m.Key {
	case "minLength":
		n.text.Length.Least = countOf(m)
	case "maxLength":
		n.text.Length.Most = countOf(m)
	case "pattern":
		n.text.Patterns = append(n.text.Patterns, c.pattern(n, m.Text))
	case "multipleOf":
		n.number.MultipleOf = m.Text
	default:
		n.number.Tighten(m.Key, m.Text)
	}
}

// countOf reads a count. One that no text could reach is as good as the largest.
func countOf(m *jsonx.Value) int {
	size, _, fits := jsonx.Integer(m.Text)
	if !fits {
		return math.MaxInt32
	}
	return int(min(size, math.MaxInt32))
}

// pattern returns a pattern for n, or nil if compiling has failed.
func (c *compiler) pattern(n *node, source string) *schema.Pattern {
	if c.patterns[source] == nil && c.err == nil {
		c.fail(c.addPattern(source))
	}
	if c.err != nil {
		return nil
	}
	p := c.patterns[source]
	n.reach.backtracks = n.reach.backtracks || p.Backtracks()
	return p
}

// maxPatternsSize bounds the memory of a schema's patterns. A few bytes of one can compile to a megabyte.
const maxPatternsSize = 500_000

func (c *compiler) addPattern(source string) error {
	p, err := schema.CompilePattern(source)
	if err != nil {
		return fmt.Errorf("the pattern %q is not valid: %w", source, err)
	}
	c.patternsSize += p.Size()
	if c.patternsSize > maxPatternsSize {
		return fmt.Errorf("with their repeats written out, its patterns have more than %d parts; bound lengths with maxLength", maxPatternsSize)
	}
	if c.patterns == nil {
		c.patterns = map[string]*schema.Pattern{}
	}
	c.patterns[source] = p
	return nil
}

func (c *compiler) listKeyword(n *node, m *jsonx.Value) {
	if n.list == noListRules {
		n.list = &listRules{count: args.AnyCount, matches: args.Count{Least: 1, Most: math.MaxInt}}
		n.hasOwn = true
	}
	switch l := n.list; m.Key {
	case "prefixItems":
		l.prefix = c.compileAll(m.Items)
	case "items":
		l.items = c.compile(m)
	case "minItems":
		l.count.Least = countOf(m)
	case "maxItems":
		l.count.Most = countOf(m)
	case "uniqueItems":
		l.unique = m.TrueAt()
	case "contains":
		l.contains = c.compile(m)
	case "minContains":
		l.matches.Least = countOf(m)
	case "maxContains":
		l.matches.Most = countOf(m)
	}
}

func (c *compiler) objectKeyword(n *node, m *jsonx.Value) {
	if n.object == noObjectRules {
		n.object = &objectRules{count: args.AnyCount, byName: map[string]int{}}
		n.hasOwn = true
	}
	switch o := n.object; m.Key {
	case "properties":
		for i := range m.Items {
			at := o.index(m.Items[i].Key)
			o.props[at].node = c.compile(&m.Items[i])
		}
	case "required":
		o.required = o.indexes(m.Items)
	case "dependentRequired":
		for _, names := range m.Items {
			o.needs = append(o.needs, dependency{o.index(names.Key), o.indexes(names.Items)})
		}
	case "patternProperties":
		for i := range m.Items {
			o.patterns = append(o.patterns, patternRule{c.pattern(n, m.Items[i].Key), c.compile(&m.Items[i])})
		}
	case "additionalProperties":
		o.others = c.compile(m)
	case "propertyNames":
		o.names = c.compile(m)
	case "minProperties":
		o.count.Least = countOf(m)
	case "maxProperties":
		o.count.Most = countOf(m)
	}
}

// index returns the position of a prop, and adds it if it is new.
func (o *objectRules) index(name string) int {
	i, known := o.byName[name]
	if !known {
		i = len(o.props)
		o.byName[name] = i
		o.props = append(o.props, prop{name: name})
	}
	return i
}

// indexes is index for a list of names, without repeats.
func (o *objectRules) indexes(names []jsonx.Value) (list []int) {
	var listed bitset
	for _, name := range names {
		if i := o.index(name.Text); !listed.has(i) {
			listed.add(i)
			list = append(list, i)
		}
	}
	return list
}

// maxTokens is the most props for which trying each in turn beats a map.
const maxTokens = 32

func (o *objectRules) prepare() {
	if len(o.props) > maxTokens {
		return
	}
	o.tokens = make([]jsonx.Token, len(o.props))
	for i, p := range o.props {
		o.tokens[i] = jsonx.NewToken(jsonx.Quote(p.name) + ":")
	}
}
