// Package dynamic checks JSON against a schema that was not derived from a Go
// type. A schema is compiled once into a graph of nodes, and a value is checked
// as its text is read, with no tree. Where several schemas apply to one value,
// as under allOf, the text of that value is read once for each.
package dynamic

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A node is one compiled schema. It does not change once its compiler has finished.
type node struct {
	source *jsonx.Value

	// The rules of its own, which one reading of a value checks.
	types  schema.Types
	text   args.TextLimits // its Enum is for values of every type
	number args.NumberLimits
	object *objectRules
	list   *listRules
	hasOwn bool // it has any beside types

	logic   *logic
	forward *node // the one schema that it stands for, if it says nothing else
	secret  bool

	// These are derived from the nodes that it leads to.
	possible schema.Types // the types that a valid value can have
	width    int          // how many schemas may apply to one value, here
	reach    reach

	shape       atomic.Pointer[args.Shape]
	secretShape *args.Shape
	lock        *sync.Mutex // held while shapes are built
}

// reach is what is true of a node or of any that it leads to.
type reach struct {
	secrets, backtracks bool
	widest              int
}

type objectRules struct {
	props    []prop
	byName   map[string]int
	tokens   []jsonx.Token // each prop's quoted key and its colon, if there are few
	required []int
	patterns []patternRule
	others   *node // nil if the schema does not say
	names    *node
	count    args.Count
	needs    []dependency
}

// A prop is a key that a schema declares or only requires. In that case it has no node.
type prop struct {
	name string
	node *node
}

type patternRule struct {
	pattern *schema.Pattern
	node    *node
}

// A dependency says that when one prop is given, others are required.
type dependency struct {
	given    int
	required []int
}

type listRules struct {
	prefix   []*node
	items    *node // nil if the schema does not say
	count    args.Count
	unique   bool
	contains *node
	matches  args.Count // of contains
}

// logic is the keywords that need another reading of a value.
type logic struct {
	all                  []*node // of allOf and $ref
	unions               []*union
	not                  *node
	condition, then, els *node
	dependents           []prop // the schemas that apply when a key is given

	restOfKeys, restOfItems *node // of unevaluatedProperties and unevaluatedItems
	external                []external
}

type union struct {
	variants []*node
	onlyOne  bool

	// Most unions of objects have a key whose value says which variant is meant.
	// tags holds the values that each variant allows there, or nil.
	tagKey string
	tags   []*args.Enum

	// asEnum stands for a union whose variants only list values, as is done to give each a title.
	asEnum *node
}

var (
	noObjectRules = &objectRules{count: args.AnyCount}
	noListRules   = &listRules{count: args.AnyCount}
	anything      = newNode(new(jsonx.NewObject()), new(sync.Mutex))
)

func newNode(source *jsonx.Value, lock *sync.Mutex) *node {
	return &node{
		source: source, lock: lock, types: schema.Any, possible: schema.Any,
		text: args.TextLimits{Length: args.AnyCount}, object: noObjectRules, list: noListRules,
	}
}

// Definitions are named schemas that many tools refer to. Each is compiled when
// a tool first reaches it. They are safe for concurrent use.
type Definitions struct {
	document *schema.Document

	mu    sync.Mutex
	nodes map[*jsonx.Value]*node
}

// maxDefinitionsBytes bounds the text of shared definitions.
const maxDefinitionsBytes = 64 << 20

// NewDefinitions reads a JSON object of named schemas.
func NewDefinitions(text string) (*Definitions, error) {
	if len(text) > maxDefinitionsBytes {
		return nil, fmt.Errorf("they have %d bytes, and the limit is %d", len(text), maxDefinitionsBytes)
	}
	defs, err := schema.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case defs.Kind != jsonx.Object:
		return nil, errors.New("they must be a JSON object that holds schemas by name")
	}
	return &Definitions{document: schema.ReadDefinitions(&defs), nodes: map[*jsonx.Value]*node{}}, nil
}

// A compiler compiles one restated document.
type compiler struct {
	document      *schema.Document
	shared        *Definitions // nil if there are none
	assertFormats bool
	findSecrets   bool

	lock    *sync.Mutex
	targets map[*jsonx.Value]*node
	added   []*node // each after those that it holds
	depth   int     // how many nodes are being filled
	err     error

	patterns     map[string]*schema.Pattern
	patternsSize int
}

// run compiles root. It must hold the lock.
func (c *compiler) run(root *jsonx.Value) (*node, error) {
	n := c.compile(root)
	if c.err == nil {
		c.err = finish(c.added, c.targets != nil)
	}
	if c.err != nil {
		return nil, c.err
	}
	for target, compiled := range c.targets {
		if c.shared != nil && c.document.IsShared(target) {
			c.shared.nodes[target] = compiled
		}
	}
	return n, nil
}

func (c *compiler) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *compiler) compile(source *jsonx.Value) *node { return c.fill(newNode(source, c.lock)) }

func (c *compiler) compileAll(sources []jsonx.Value) []*node {
	nodes := make([]*node, len(sources))
	for i := range sources {
		nodes[i] = c.compile(&sources[i])
	}
	return nodes
}

// follow returns the node for the target of a reference.
func (c *compiler) follow(target *jsonx.Value) *node {
	if c.shared != nil && c.shared.nodes[target] != nil {
		return c.shared.nodes[target]
	}
	if c.targets == nil {
		c.targets = map[*jsonx.Value]*node{}
	}
	if c.targets[target] == nil {
		c.targets[target] = newNode(target, c.lock) // a reference inside it finds it here
		c.fill(c.targets[target])
	}
	return c.targets[target]
}

// maxChain bounds how deep schemas lead into each other, and so the compiler's stack.
const maxChain = 100_000

func (c *compiler) fill(n *node) *node {
	if c.depth >= maxChain {
		c.fail(fmt.Errorf("its references lead through more than %d schemas in a row", maxChain))
		return n
	}
	c.depth++
	defer func() { c.depth-- }()

	if n.source.FalseAt() {
		n.types = 0
	}
	for i := range n.source.Items {
		m := &n.source.Items[i]
		switch keyword, _ := schema.Lookup(m.Key); {
		case !keyword.Asserts:
			c.annotation(n, m)
		case keyword.About == schema.Any || m.Key == "dependentSchemas" || m.Key == "unevaluatedProperties" || m.Key == "unevaluatedItems":
			c.generalKeyword(n, m)
		case keyword.About == schema.Object:
			c.objectKeyword(n, m)
		case keyword.About == schema.Array:
			c.listKeyword(n, m)
		default:
			c.scalarKeyword(n, m)
		}
	}
	n.number.Prepare()
	if n.object != noObjectRules {
		n.object.prepare()
	}
	if list := n.list; list.items != nil && list.items.source.FalseAt() { // it reads better as a bound
		list.count.Most = min(list.count.Most, len(list.prefix))
		list.items = nil
	}
	c.added = append(c.added, n)
	return n
}

func (c *compiler) annotation(n *node, m *jsonx.Value) {
	isSecret := m.Key == "writeOnly" && m.TrueAt() || m.Key == "format" && m.Text == "password"
	n.secret = n.secret || isSecret && c.findSecrets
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
