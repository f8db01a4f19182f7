package dynamic

import (
	"cmp"
	"slices"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// Shape returns what n declares. A valid call seldom needs it, so it is built on first use.
func (n *node) Shape() *args.Shape {
	if s := n.shape.Load(); s != nil {
		return s
	}
	n.lock.Lock()
	defer n.lock.Unlock()
	b := shapeBuilder{}
	s := b.shapeOf(n)
	for built, shape := range b { // only now are they all whole
		built.shape.Store(shape)
	}
	return s
}

type shapeBuilder map[*node]*args.Shape

func (b shapeBuilder) shapeOf(n *node) *args.Shape {
	if n == nil {
		return args.Anything
	}
	if s := cmp.Or(n.shape.Load(), b[n]); s != nil {
		return s
	}
	s := &args.Shape{Types: n.possible, Accepts: n.accepts}
	b[n] = s
	parts := n.parts()
	for _, part := range parts {
		b.merge(s, part)
	}
	if props := b.props(parts); props != nil {
		s.SetProps(props)
	}
	return s
}

func (n *node) accepts(v *jsonx.Value, r *args.Report) bool {
	before := r.BeginTrial()
	defer r.EndTrial(before)
	return n.check(v.String(), r)
}

// merge adds to s what part declares, apart from properties.
func (b shapeBuilder) merge(s *args.Shape, part *node) {
	s.Description = cmp.Or(s.Description, part.source.TextAt("description"))
	s.Detail = cmp.Or(s.Detail, part.number.String())
	if s.Enum == nil {
		s.Enum = part.text.Enum.List()
	}
	for _, p := range part.object.patterns {
		s.Patterns = append(s.Patterns, args.Pattern{Match: p.matchesKey, Shape: b.shapeOf(p.node)})
	}
	b.mergeOthers(s, part.object.others)
	for _, item := range part.list.prefix[min(len(part.list.prefix), len(s.Prefix)):] {
		s.Prefix = append(s.Prefix, b.shapeOf(item))
	}
	if part.list.items != nil && s.Items == nil {
		s.Items = b.shapeOf(part.list.items)
	}
	if part.logic == nil {
		return
	}
	b.mergeOthers(s, part.logic.restOfKeys)
	s.Timestamp = s.Timestamp || part.logic.external != nil && part.source.TextAt("format") == "date-time"
	for _, u := range part.logic.unions {
		// Variants that only say which keys are required guide no repair.
		if s.Variants == nil && slices.ContainsFunc(u.variants, (*node).declaresValues) {
			for _, variant := range u.variants {
				s.Variants = append(s.Variants, b.shapeOf(variant))
			}
		}
	}
}

const maxMatchedKey = 1024

// matchesKey serves a shape, which only guides, so it spares itself a key that would take long.
func (p patternRule) matchesKey(key string) bool {
	return len(key) <= maxMatchedKey && args.Matches(p.pattern, key, new(deadline.Meter))
}

func (b shapeBuilder) mergeOthers(s *args.Shape, others *node) {
	switch {
	case others == nil:
	case others.source.FalseAt():
		s.Others = args.Closed
	case s.Others == args.Unsaid:
		s.Others = args.Welcome
		s.Rest = b.shapeOf(others)
	}
}

func (n *node) declaresValues() bool {
	declaresProps := func(part *node) bool {
		return slices.ContainsFunc(part.object.props, func(p prop) bool { return p.node != nil })
	}
	return n.possible != schema.Any || slices.ContainsFunc(n.parts(), declaresProps)
}

// props lists the keys that parts declare, the required ones first.
func (b shapeBuilder) props(parts []*node) (props []args.Prop) {
	var merged objectRules
	merged.byName = map[string]int{}
	for _, part := range parts {
		for _, at := range part.object.required {
			merged.index(part.object.props[at].name)
		}
	}
	required := len(merged.props)
	for _, part := range parts {
		for _, p := range part.object.props {
			at := merged.index(p.name)
			if old := merged.props[at].node; p.node != nil && (old == nil || old.possible == schema.Any) {
				merged.props[at].node = p.node
			}
		}
	}
	for _, part := range parts { // a key that only a condition declares has no sure type, but has its spelling
		part.conditionals(func(conditional *node) {
			for _, p := range conditional.object.props {
				merged.index(p.name)
			}
		})
	}
	for i, p := range merged.props {
		prop := args.Prop{Name: p.name, Shape: b.shapeOf(p.node), Required: i < required}
		if p.node != nil {
			prop.Secret = p.node.reach.secrets && slices.ContainsFunc(p.node.parts(), func(part *node) bool { return part.secret })
			prop.NullMatters = p.node.possible.Has(schema.Null) && !p.node.source.Get("default").Is(jsonx.Null)
		}
		props = append(props, prop)
	}
	return props
}

func (n *node) conditionals(visit func(*node)) {
	if n.logic == nil {
		return
	}
	visitEach(visit, n.logic.then, n.logic.els)
	for _, dependent := range n.logic.dependents {
		visit(dependent.node)
	}
}

// secrets returns a shape that leads to every value that n may mark as secret,
// and nowhere else. It needs the lock.
func (n *node) secrets() *args.Shape {
	if n == nil || !n.reach.secrets {
		return args.Anything
	}
	if n.secretShape != nil {
		return n.secretShape
	}
	s := &args.Shape{Secret: n.secret}
	n.secretShape = s
	var props []args.Prop
	for at, p := range n.object.props {
		prop := args.Prop{Name: p.name, Shape: p.node.secrets(), Required: slices.Contains(n.object.required, at)}
		if prop.Shape == args.Anything && p.node.enum() != nil { // it may be the tag that rules this variant out
			prop.Shape = &args.Shape{Enum: p.node.enum().Values}
		}
		props = append(props, prop)
	}
	s.SetProps(props)
	for _, p := range n.object.patterns {
		mayMatch := func(key string) bool { return len(key) > maxMatchedKey || p.matchesKey(key) }
		pattern := args.Pattern{Match: mayMatch, Shape: p.node.secrets()}
		s.Patterns = append(s.Patterns, pattern)
		if p.node.reach.secrets { // it also applies to a key that a property or an earlier pattern has taken
			s.Variants = append(s.Variants, &args.Shape{Patterns: []args.Pattern{pattern}})
		}
	}
	for _, item := range n.list.prefix {
		s.Prefix = append(s.Prefix, item.secrets())
	}
	if contained := n.list.contains.secrets(); contained != args.Anything {
		s.Variants = append(s.Variants, &args.Shape{Items: contained})
	}
	s.Rest = n.object.others.secrets()
	s.Items = n.list.items.secrets()
	if n.logic != nil {
		s.Rest = cmp.Or(n.object.others, n.logic.restOfKeys).secrets()
		s.Items = cmp.Or(n.list.items, n.logic.restOfItems).secrets()
	}
	n.inPlace(func(part *node) {
		if part.reach.secrets {
			s.Variants = append(s.Variants, part.secrets())
		}
	})
	s.IndexVariants()
	return s
}
