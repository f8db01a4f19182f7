package dialect

import (
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A targetList holds the targets of references, each once, in order of first use.
// A target's Key is its name.
type targetList struct {
	targets []*value
	has     map[*value]bool
}

func (l *targetList) add(target *value) {
	if l.has == nil {
		l.has = map[*value]bool{}
	}
	if !l.has[target] {
		l.has[target] = true
		l.targets = append(l.targets, target)
	}
}

// keepRef keeps a reference, in a dialect that has them.
func (n *node) keepRef(m *value) {
	target := n.source.target(m)
	mustNotLoop := n.GuardedLoops && !n.at.guarded
	if target == nil || mustNotLoop && n.closesLoop(target) {
		n.cutRef(&n.out, m)
		return
	}
	n.widenings++ // for all we know, since the target is converted later
	n.kept.add(target)
	n.keep(*m)
}

// cutRef turns a reference into text, and leaves in s the type that it led to.
func (n *node) cutRef(s, ref *value) {
	target := n.source.target(ref)
	switch {
	case target == nil:
		n.unfitIfTyped("refers to a schema outside the tool")
	case n.source.isRecursive(target):
		n.unfitIfTyped("is recursive")
	default:
		n.unfitIfTyped("nests references too deeply")
	}
	n.move(*ref)
	if types := target.Get("type"); types != nil && s.Get("type") == nil {
		s.Items = append(s.Items, *types)
	}
}

// closesLoop reports whether an unguarded reference to target leads back here
// through unguarded references alone. If not, it records the reference.
func (n *node) closesLoop(target *value) bool {
	seen := map[*value]bool{}
	var leadsBack func(*value) bool
	leadsBack = func(from *value) bool {
		if seen[from] {
			return false
		}
		seen[from] = true
		return from == n.at.owner || slices.ContainsFunc(n.unguarded[from], leadsBack)
	}
	if leadsBack(target) {
		return true
	}
	if n.unguarded == nil {
		n.unguarded = map[*value][]*value{}
	}
	n.unguarded[n.at.owner] = append(n.unguarded[n.at.owner], target)
	return false
}

// isolateRef puts a reference that has siblings into a union of one.
func (n *node) isolateRef() {
	if n.out.Get("$ref") == nil || len(n.out.Items) == 1 && len(n.moved) == 0 {
		return
	}
	ref := *n.out.Get("$ref")
	n.out.Delete("$ref")
	if n.out.Get("anyOf") != nil {
		n.move(ref)
		return
	}
	n.keep(jsonx.NewArray(jsonx.NewObject(ref)).As("anyOf"))
}
