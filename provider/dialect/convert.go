package dialect

import (
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A converter holds the state of one pass over one schema.
type converter struct {
	*Dialect
	source *source
	memory *scratch
	err    error

	expands bool // references and unions are written out where the dialect needs that
	budget  int  // roughly the bytes that a pass which expands may still write
	folds   int  // the references and allOf members that were folded in

	closedRoot bool   // so what the author left open is meant to be open
	path       []byte // to the node in hand; each place knows its own length of it
	changes    []Change
	// widenings counts the places where the output may accept more than the
	// source. Under "not" and its kin that would turn into accepting less.
	widenings int

	kept, quoted targetList          // written under $defs, and in a description
	unguarded    map[*value][]*value // the references that a value cannot avoid, by definition
}

// A place is where a schema stands.
type place struct {
	pathLength int
	name       string // of the property
	isRoot     bool
	inlining   []*value // the targets that are being inlined
	owner      *value   // the definition that it is part of
	guarded    bool     // a value of owner need not have it
}

// A node is one schema on its way into the dialect.
type node struct {
	*converter
	at    place
	in    value        // the source, flattened
	types schema.Types // those that in names, if it has a "type"
	out   value
	moved []value // the members that go into the description
}

// below returns the place of a schema under n, whose path goes on with steps.
// It is valid until the next call.
func (n *node) below(optional bool, steps ...string) place {
	n.path = n.path[:n.at.pathLength]
	for _, step := range steps {
		n.path = append(n.path, step...)
	}
	return place{pathLength: len(n.path), inlining: n.at.inlining, owner: n.at.owner, guarded: n.at.guarded || optional}
}

func (c *converter) pathOf(at place) string { return string(c.path[:at.pathLength]) }

// convertSchema converts a schema below the root.
func (c *converter) convertSchema(s *value, at place) value {
	if c.err != nil {
		return jsonx.NewObject()
	}
	widenings := c.widenings
	n := node{converter: c, at: at}
	n.in = n.flatten(s)
	n.convert(widenings)
	if len(n.moved) > 0 && n.has("description") {
		n.out.Set("description", jsonx.NewText(n.description(n.movedText())))
	}
	return n.out
}

// convert fills n.out. widenings is their count from before n was flattened.
func (n *node) convert(widenings int) {
	n.prepareTypes()
	n.out = jsonx.NewObject(n.memory.list(len(n.in.Items) + 2)...) // with room for what is often added
	var deferred []*value                                          // these depend on what becomes of the others
	for i := range n.in.Items {
		m := &n.in.Items[i]
		k := keyword(m.Key)
		switch {
		case isMisshapen(m, k), (n.Typed || n.at.isRoot) && !appliesTo(k, n.types):
			n.move(*m)
		case m.Key == "$ref", m.Key == "additionalProperties", m.Key == "unevaluatedProperties", m.Key == "unevaluatedItems":
			deferred = append(deferred, m)
		default:
			n.convertMember(m)
		}
	}
	for _, m := range deferred {
		switch {
		case m.Key == "$ref":
			n.keepRef(m)
		case m.Key == "additionalProperties":
			n.additionalProperties(m)
		case n.widenings == widenings && n.in.Get("$ref") == nil:
			n.keepExactly(m)
		default: // it would also refuse what a moved keyword had evaluated
			n.move(*m)
		}
	}
	if n.types.Has(schema.Object) {
		n.finishObject()
	}
	if n.types.Has(schema.Array) {
		n.finishArray()
	}
	if n.BareRefs {
		n.isolateRef()
	}
	if n.spellsAny {
		n.spellAny()
	}
}

// convertMember keeps, rewrites or moves one member of the source.
func (n *node) convertMember(m *value) {
	switch m.Key {
	case "$comment":
	case "type":
		n.writeType(m)
	case "description":
		if m.Text != "" && n.has(m.Key) {
			n.keep(*m)
		}
	case "title":
		if n.has(m.Key) || names.Fold(m.Text) != names.Fold(n.at.name) {
			n.keepIf(true, m)
		}
	case "properties":
		n.properties(m)
	case "required":
		n.required(m)
	case "items":
		n.items(m)
	case "prefixItems":
		n.prefixItems(m)
	case "anyOf", "oneOf":
		n.union(m)
	case "enum", "const":
		n.enum(m)
	case "format":
		suits := !n.Typed || formatSuits(m.Text, n.types)
		n.keepIf(suits && (n.Formats == nil || slices.Contains(n.Formats, m.Text)), m)
	case "pattern":
		n.pattern(m)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		n.keepIf(!n.smallBounds || n.hasSmallBounds(), m)
	case "minLength", "maxLength":
		n.keepIf(!n.smallBounds || n.isSmallCount(m, "minLength", "maxLength"), m)
	case "minItems", "maxItems":
		isRefused := m.Key == "minItems" && n.SmallMinItems && m.Text != "0" && m.Text != "1"
		n.keepIf(!isRefused && (!n.smallBounds || n.isSmallCount(m, "minItems", "maxItems")), m)
	case "default":
		n.keepIf(!n.plainKeys || !holdsRefKey(m), m)
	case "not":
		n.keepExactly(m)
	case "if", "contains":
		n.keepExactly(n.group(m.Key)...)
	case "then", "else", "minContains", "maxContains": // they go with their leader, if it is there
		if leader, _ := groupOf(m.Key); n.in.Get(leader) == nil {
			n.move(*m)
		}
	case "patternProperties":
		isRefused := func(p value) bool { return n.Pattern != nil && !n.Pattern(p.Key) }
		n.keepIf(!slices.ContainsFunc(m.Items, isRefused), m)
	default:
		n.keepIf(true, m)
	}
}

func (n *node) group(leader string) []*value {
	var members []*value
	for i := range n.in.Items {
		if m := &n.in.Items[i]; isInGroup(m.Key, leader) {
			members = append(members, m)
		}
	}
	return members
}

// has reports whether the dialect has the keyword at this place.
func (n *node) has(name string) bool {
	if n.at.isRoot && n.RootKeywords != nil && !slices.Contains(n.RootKeywords, name) {
		return false
	}
	return slices.Contains(n.Keywords, name)
}

func (n *node) keep(m value) { n.out.Items = append(n.out.Items, m) }

// keepIf keeps m if ok and if the dialect has its keyword, and otherwise moves it.
func (n *node) keepIf(ok bool, m *value) {
	if ok && n.has(m.Key) {
		n.keep(n.converted(m))
	} else {
		n.move(*m)
	}
}

// converted returns the member m with the schemas under it converted.
func (n *node) converted(m *value) value {
	switch keyword(m.Key).Form {
	case schema.OneSchema:
		if m.Kind == jsonx.Object {
			return n.convertSchema(m, n.below(false)).As(m.Key)
		}
	case schema.SchemaList, schema.SchemaMap:
		out := m.ShallowCopy()
		for i := range out.Items {
			out.Items[i] = n.convertSchema(&m.Items[i], n.below(false)).As(m.Items[i].Key)
		}
		return out
	}
	return *m
}

// keepExactly keeps members if the dialect can say all of them with their meaning
// unchanged, and otherwise moves them all.
func (n *node) keepExactly(members ...*value) {
	changesBefore := len(n.changes)
	keptBefore := len(n.out.Items)
	wideningsBefore := n.widenings
	if !slices.ContainsFunc(members, func(m *value) bool { return !n.has(m.Key) }) {
		for _, m := range members {
			n.keep(n.converted(m))
		}
		if n.widenings == wideningsBefore {
			return
		}
	}
	n.changes = n.changes[:changesBefore]
	n.out.Items = n.out.Items[:keptBefore]
	for _, m := range members {
		n.move(*m)
	}
}

// narrow records a keyword that the source left unsaid. Under a closed root that
// was no oversight, so the schema does not fit, for the given reason.
func (n *node) narrow(keyword, reason string) {
	if n.closedRoot {
		n.unfit(reason)
	}
	n.changes = append(n.changes, Change{Path: n.pathOf(n.at), Keyword: keyword, Narrowed: true})
}

func (n *node) unfit(reason string) { n.unfitAt(n.at, reason) }

func (c *converter) unfitAt(at place, reason string) {
	if c.err == nil {
		c.err = &unfitError{path: c.pathOf(at), reason: reason}
	}
}

// unfitIfTyped fails a Typed dialect, which has no way to leave a value open.
func (n *node) unfitIfTyped(reason string) {
	if n.Typed {
		n.unfit(reason)
	}
}

// spend charges the budget for the member m, without the schemas under it.
func (c *converter) spend(m *value) {
	if !c.expands {
		return
	}
	const punctuation = 4
	charge := func(v *value) { c.budget -= punctuation + len(v.Key) + len(v.Text) }
	switch {
	case len(m.Items) == 0:
		charge(m)
	case holdsSchemas(keyword(m.Key).Form):
		charge(m)
		for i := range m.Items {
			charge(&m.Items[i])
		}
	default:
		m.Walk(charge)
	}
	if c.budget < 0 && c.err == nil {
		c.err = errTooLarge
	}
}

func holdsSchemas(form schema.Form) bool {
	return form == schema.OneSchema || form == schema.SchemaList || form == schema.SchemaMap
}
