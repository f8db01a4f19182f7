package dialect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A source is the schema to convert, restated as plain 2020-12, with what has
// been found out about the targets of its references. Nothing may change it.
type source struct {
	text      string
	document  *schema.Document
	recursive map[*value]bool
	nullable  map[*value]bool
}

// readSource returns a source that is valid until memory is released.
func readSource(text []byte, memory *scratch) (*source, error) {
	if last := memory.source; last != nil && last.text == string(text) {
		return last, nil
	}
	memory.source = nil
	src := &source{text: string(text)}
	root, err := memory.input.Parse(src.text)
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	if root.Kind != jsonx.Object {
		return nil, errRoot
	}
	if root.RepeatsKey() {
		return nil, errors.New("the schema is not valid: an object in it repeats a key")
	}
	src.document, err = schema.Read(&root, nil)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	memory.source = src
	return src, nil
}

// target returns where the member m leads, if it is a reference within the schema.
func (s *source) target(m *value) *value {
	if m.Key != "$ref" {
		return nil
	}
	return s.document.Target(m)
}

// isRoot reports whether target is the copy of the root that a reference to "#" leads to.
func (s *source) isRoot(target *value) bool { return target.Pos == s.document.Root().Pos }

// reach calls visit for each member of from, and of every schema that it holds or
// refers to. It goes below a member only if visit returns true. It adds the
// targets that it comes to to seen, and skips those that are there.
func (s *source) reach(from *value, seen map[*value]bool, visit func(m *value) bool) {
	for i := range from.Items {
		m := &from.Items[i]
		if !visit(m) {
			continue
		}
		if target := s.target(m); target != nil && !seen[target] {
			seen[target] = true
			s.reach(target, seen, visit)
		}
		schema.Subschemas(m, func(sub *value) { s.reach(sub, seen, visit) })
	}
}

// isRecursive reports whether target refers to itself, however indirectly.
func (s *source) isRecursive(target *value) bool {
	if answer, known := s.recursive[target]; known {
		return answer
	}
	if s.recursive == nil {
		s.recursive = map[*value]bool{}
	}
	seen := map[*value]bool{}
	s.reach(target, seen, func(*value) bool { return !seen[target] })
	s.recursive[target] = seen[target]
	return seen[target]
}

// acceptsNull reports whether null is valid under the schema v.
func (s *source) acceptsNull(v *value) bool {
	if v.Kind != jsonx.Object {
		return !v.FalseAt()
	}
	for i := range v.Items {
		if !s.memberAcceptsNull(v, &v.Items[i]) {
			return false
		}
	}
	return true
}

func (s *source) memberAcceptsNull(owner, m *value) bool {
	switch m.Key {
	case "$ref":
		target := s.target(m)
		return target == nil || s.targetAcceptsNull(target)
	case "type":
		return schema.Declared(m).Has(schema.Null)
	case "const":
		return m.Kind == jsonx.Null
	case "enum":
		return slices.ContainsFunc(m.Items, func(v value) bool { return v.Kind == jsonx.Null })
	case "not":
		return !s.acceptsNull(m)
	case "if":
		branch := owner.Get("else")
		if s.acceptsNull(m) {
			branch = owner.Get("then")
		}
		return branch == nil || s.acceptsNull(branch)
	case "allOf":
		return s.countAcceptingNull(m) == len(m.Items)
	case "anyOf":
		return s.countAcceptingNull(m) > 0
	case "oneOf":
		return s.countAcceptingNull(m) == 1
	}
	return true
}

func (s *source) countAcceptingNull(list *value) int {
	count := 0
	for i := range list.Items {
		if s.acceptsNull(&list.Items[i]) {
			count++
		}
	}
	return count
}

func (s *source) targetAcceptsNull(target *value) bool {
	if answer, known := s.nullable[target]; known {
		return answer
	}
	if s.nullable == nil {
		s.nullable = map[*value]bool{}
	}
	s.nullable[target] = false // the answer for a loop that comes back here
	answer := s.acceptsNull(target)
	s.nullable[target] = answer
	return answer
}
