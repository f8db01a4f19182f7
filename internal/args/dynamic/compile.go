package dynamic

import (
	"errors"
	"fmt"
	"sync"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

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
