package dialect

import (
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// flatten returns s as an object, with its $ref and allOf folded in where the
// dialect or the root needs that. What cannot be folded is moved. The result may
// share its list of members with s.
func (n *node) flatten(s *value) value {
	if s.FalseAt() {
		return jsonx.Nest("not", jsonx.NewObject())
	}
	for i := range s.Items {
		n.spend(&s.Items[i])
	}
	ref := n.toFold(s, "$ref")
	all := n.toFold(s, "allOf")
	if ref == nil && all == nil {
		return jsonx.NewObject(slices.Clip(s.Items)...)
	}

	flat := jsonx.NewObject(slices.Clone(s.Items)...)
	var parts []*value
	if ref != nil {
		flat.Delete("$ref")
		if target := n.source.target(ref); n.startInlining(target) {
			parts = append(parts, target)
		} else {
			n.cutRef(&flat, ref)
		}
	}
	if all != nil {
		flat.Delete("allOf")
		if n.mayFold(len(all.Items)) {
			for i := range all.Items {
				parts = append(parts, &all.Items[i])
			}
		} else {
			n.move(*all)
		}
	}
	for _, part := range parts {
		if n.err != nil {
			break
		}
		other := n.flatten(part)
		if rest := n.merge(&flat, &other); len(rest) > 0 {
			n.move(jsonx.NewArray(jsonx.NewObject(rest...)).As("allOf"))
		}
	}
	return flat
}

// toFold returns the member of s that is named key, unless it can stay as it is.
func (n *node) toFold(s *value, key string) *value {
	if m := s.Get(key); m != nil && (n.at.isRoot || !n.has(key)) {
		return m
	}
	return nil
}

const (
	maxInlined   = 100 // references that are open at once
	maxRootFolds = 16  // in a pass that does not expand
)

// startInlining reports whether target can be inlined here, and if so records that it is.
func (n *node) startInlining(target *value) bool {
	if target == nil || n.source.isRoot(target) {
		return false
	}
	loops := slices.Contains(n.at.inlining, target) && n.source.isRecursive(target)
	if loops || len(n.at.inlining) >= maxInlined || !n.mayFold(1) {
		return false
	}
	n.at.inlining = append(slices.Clip(n.at.inlining), target)
	return true
}

// mayFold reports whether this many more schemas may be folded into the node. A
// pass that does not expand folds only a few, at the root, to keep its properties in view.
func (n *node) mayFold(schemas int) bool {
	n.folds += schemas
	return n.expands || n.at.isRoot && n.folds <= maxRootFolds
}

// merge adds the keywords of other to s, so that s accepts at least the values
// that both did. It returns the keywords that found no place.
func (n *node) merge(s, other *value) (rest []value) {
	if shrinksBeside(s, other) || shrinksBeside(other, s) {
		n.changes = append(n.changes, Change{Path: n.pathOf(n.at), Keyword: "allOf"})
		n.widenings++
	}
	ownGroups := map[string]bool{}
	for i := range s.Items {
		n.spend(&s.Items[i])
		if leader, ok := groupOf(s.Items[i].Key); ok {
			ownGroups[leader] = true
		}
	}
	for _, m := range other.Items {
		own := s.Get(m.Key)
		leader, isGrouped := groupOf(m.Key)
		switch {
		case isGrouped && ownGroups[leader]:
			if !haveSameGroup(s, other, leader) {
				rest = append(rest, m)
			}
		case own == nil:
			s.Items = append(s.Items, m)
		case m.Key == "description" && own.Kind == jsonx.String && own.Text != m.Text:
			own.Text = paragraphs(own.Text, m.Text)
		case !keyword(m.Key).Asserts:
		case m.Key == "type" && schema.Declared(own).Has(schema.Declared(&m)):
			*own = typeMember(schema.Declared(own) & schema.Declared(&m))
		case m.Key == "required":
			own.Items = slices.Concat(own.Items, m.Items)
		case m.Key == "properties":
			own.Items = mergeProperties(own.Items, m.Items)
		case !jsonx.Equal(own, &m):
			rest = append(rest, m)
		}
	}
	return rest
}

// shrinksBeside reports whether a has a rule for leftover members or items that
// would cover fewer of them beside the keywords of b.
func shrinksBeside(a, b *value) bool {
	losesMembers := hasAny(a, "additionalProperties", "unevaluatedProperties") && hasAny(b, "properties", "patternProperties")
	losesItems := hasAny(a, "unevaluatedItems") && hasAny(b, "items", "prefixItems", "contains")
	return losesMembers || losesItems
}

func hasAny(s *value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s.Get(key) != nil })
}

func haveSameGroup(a, b *value, leader string) bool {
	pick := func(s *value) *value {
		picked := s.ShallowCopy()
		picked.Items = slices.DeleteFunc(picked.Items, func(m value) bool { return !isInGroup(m.Key, leader) })
		return &picked
	}
	return jsonx.Equal(pick(a), pick(b))
}

func mergeProperties(own, others []value) []value {
	merged := slices.Clone(own)
	var index jsonx.KeyIndex
	for _, p := range others {
		if i := index.Find(merged, p.Key); i < 0 {
			merged = append(merged, p)
		} else {
			merged[i] = both(merged[i], p).As(p.Key)
		}
	}
	return merged
}

func both(a, b value) value { return jsonx.Nest("allOf", jsonx.NewArray(a, b)) }
