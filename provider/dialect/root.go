package dialect

import (
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// convertRoot converts the whole schema. The Result lacks its Schema and Size.
func (c *converter) convertRoot() (Result, value) {
	n := node{converter: c, at: place{isRoot: true}}
	n.in = n.flatten(c.source.document.Root())
	n.in.Items = append(c.memory.list(len(n.in.Items)+1), n.in.Items...) // so that they can be changed
	switch types := n.in.Get("type"); {
	case types == nil:
		n.in.Items = slices.Insert(n.in.Items, 0, jsonx.TextMember("type", "object"))
	case schema.Declared(types).Has(schema.Object):
		n.in.Set("type", jsonx.NewString("object"))
	case c.source.document.Root().Get("type") == nil:
		// The type was folded in, from a reference or allOf. A registry takes such
		// a tool and refuses its every call, so it must not void the other tools.
		n.move(*types)
		n.in.Set("type", jsonx.NewString("object"))
	default:
		c.err = errRoot
		return Result{}, value{}
	}
	c.closedRoot = isClosed(&n.in)
	result := Result{NoArguments: declaresNoProperties(&n.in) && len(n.moved) == 0}
	if result.NoArguments {
		n.in.Set("properties", jsonx.NewObject())
	}
	n.hoistUnion()
	n.convert(0)

	if definitions := c.keptDefinitions(); len(definitions) > 0 {
		n.out.Set("$defs", jsonx.NewObject(definitions...))
	}
	notes := n.movedText()
	if definitions := c.quotedDefinitions(); len(definitions) > 0 {
		all := jsonx.NewObject(definitions...)
		notes = append(notes, "$defs: "+all.String())
	}
	switch text := n.description(notes); {
	case text == "":
	case n.has("description"):
		n.out.Set("description", jsonx.NewText(text))
	default:
		result.Description = text
	}
	result.Changes = c.changes
	return result, n.out
}

// keptDefinitions converts the targets of the references that were kept. The list
// grows as it goes.
func (c *converter) keptDefinitions() []value {
	var definitions []value
	for i := 0; i < len(c.kept.targets); i++ {
		target := c.kept.targets[i]
		c.path = append(c.path[:0], "$defs."+target.Key...)
		at := place{pathLength: len(c.path), owner: target}
		definitions = append(definitions, c.convertSchema(target, at).As(target.Key))
	}
	return definitions
}

// quotedDefinitions returns the targets of the references that descriptions quote.
func (c *converter) quotedDefinitions() []value {
	var definitions []value
	for i := 0; i < len(c.quoted.targets); i++ {
		definitions = append(definitions, c.quote(c.quoted.targets[i]))
	}
	return definitions
}

// declaresNoProperties reports whether root says that it has none, rather than saying nothing.
func declaresNoProperties(root *value) bool {
	says := false
	for i := range root.Items {
		switch m := &root.Items[i]; {
		case m.Key == "properties" && len(m.Items) == 0, m.Key == "additionalProperties" && m.FalseAt():
			says = true
		case m.Key == "type", m.Key == "title", m.Key == "$comment", m.Key == "required" && len(m.Items) == 0:
		default:
			return false
		}
	}
	return says
}

// hoistUnion declares at the root the properties of a union's branches. Providers
// refuse the union there, so it becomes text, and a model that sees no
// properties tends to send none.
func (n *node) hoistUnion() {
	union := n.firstUnion()
	if union == nil || n.has(union.Key) || n.Typed || n.in.Get("additionalProperties") != nil {
		return
	}
	var order []string
	variants := map[string][]value{}
	inClosed := map[string]int{} // how many closed branches declare each property
	closed := 0
	for i := range union.Items {
		branch := n.peek(&union.Items[i])
		isShut := branch.FalseAt("additionalProperties") && branch.Get("patternProperties") == nil
		if isShut {
			closed++
		}
		for _, p := range branch.ItemsAt("properties") {
			if variants[p.Key] == nil {
				order = append(order, p.Key)
			}
			variants[p.Key] = append(variants[p.Key], p)
			if isShut {
				inClosed[p.Key]++
			}
		}
	}
	properties := slices.Clone(n.in.ItemsAt("properties"))
	own := keySet(properties)
	for _, name := range order {
		forbidding := closed - inClosed[name]
		switch {
		case own[name]:
		case len(variants[name])+forbidding == len(union.Items):
			properties = append(properties, anyOf(variants[name]).As(name))
		default: // an open branch that does not mention it allows any value
			properties = append(properties, jsonx.NewObject().As(name))
		}
	}
	n.in.Set("properties", jsonx.NewObject(properties...))
}

// peek flattens s to look at it. That costs budget, and leaves no other trace.
func (n *node) peek(s *value) value {
	copied := *n.converter
	probe := node{converter: &copied, at: n.at}
	flat := probe.flatten(s)
	n.budget = copied.budget
	n.folds = copied.folds
	n.err = copied.err
	return flat
}
