package schema

import (
	"bytes"
	"slices"
)

// maxMergedSize bounds the definition that is copied into a schema that extends
// it. Without a bound, a chain of extensions could double in size at each link.
const maxMergedSize = 2000

// mergeAllOf folds the parts of an allOf into s, which it may change. One plain
// object is easier on a model, and its properties can become arguments. A part
// that cannot be folded in stays under allOf.
func mergeAllOf(s *Schema) *Schema {
	parts := s.take("allOf")
	if parts == nil {
		return s
	}
	var constraints []*Schema
	annotations := &Schema{}
	for _, part := range parts {
		if part.Schema.AllowsAll() {
			annotations.annotate(part.Schema)
		} else {
			constraints = append(constraints, part.Schema)
		}
	}
	annotations.annotate(s)

	if len(constraints) == 1 && s.AllowsAll() { // a reference can stay one
		s = constraints[0].Clone()
		s.annotate(annotations)
		return s
	}
	for _, part := range constraints {
		resolved := part.Resolved()
		tooLarge := part.Ref != nil && resolved.size() > maxMergedSize
		if !tooLarge && canAbsorb(s, resolved) {
			absorb(s, resolved)
		} else {
			s.Add(NewGroup("allOf", part))
		}
	}
	s.annotate(annotations)
	return s
}

// canAbsorb reports whether one schema can say all that s and part do.
func canAbsorb(s, part *Schema) bool {
	if s.Never || part.Never || s.Ref != nil || part.Ref != nil {
		return false
	}
	if len(s.Types) > 0 && len(part.Types) > 0 && commonTypes(s.Types, part.Types) == nil {
		return false
	}
	for _, rule := range part.Rules {
		own := s.Rule(rule.Key)
		if own != nil && !IsAnnotation(rule.Key) && !bytes.Equal(own.JSON(), rule.Value.JSON()) {
			return false
		}
	}
	for _, group := range part.Groups {
		if s.Group(group.Keyword) != nil && group.Keyword != "properties" && group.Keyword != "allOf" && !sameRest(s, group) {
			return false
		}
	}
	return !constrainsRest(s, part) && !constrainsRest(part, s)
}

// sameRest reports whether s and group both allow all other properties, or both none.
func sameRest(s *Schema, group Group) bool {
	if group.Keyword != "additionalProperties" {
		return false
	}
	own := s.Group(group.Keyword)[0].Schema
	other := group.Entries[0].Schema
	areClosed := own.Never && other.Never
	areOpen := own.AllowsAll() && other.AllowsAll()
	return areClosed || areOpen
}

// constrainsRest reports whether the additionalProperties of s would apply to the
// properties of other. A closed s does not count: read to the letter it would forbid
// all that other adds, which no author means.
func constrainsRest(s, other *Schema) bool {
	rest := s.Group("additionalProperties")
	return rest != nil && !rest[0].Schema.Never && !rest[0].Schema.AllowsAll() && other.Group("properties") != nil
}

func absorb(s, part *Schema) {
	s.annotate(part)
	if len(s.Types) == 0 {
		s.Types = slices.Clone(part.Types)
	} else if len(part.Types) > 0 {
		s.Types = commonTypes(s.Types, part.Types)
	}
	for _, rule := range part.Rules {
		s.SetRule(rule.Key, rule.Value)
	}
	for _, group := range part.Groups {
		if group.Keyword == "properties" {
			absorbProperties(s, group.Entries)
		} else if group.Keyword == "allOf" || s.Group(group.Keyword) == nil {
			s.Add(group)
		}
	}
	s.Required = append(s.Required, part.Required...)
	s.Required = tidyRequired(s)
}

func absorbProperties(s *Schema, more []Entry) {
	own := s.Group("properties")
	positions := make(map[string]int, len(own))
	for i, property := range own {
		positions[property.Name] = i
	}
	added := Group{Keyword: "properties"}
	for _, property := range more {
		if i, ok := positions[property.Name]; ok {
			own[i].Schema = both(own[i].Schema, property.Schema)
		} else {
			added.Entries = append(added.Entries, property)
		}
	}
	s.Add(added)
}

// both returns the schema of the values that a and b allow. It follows no
// reference, since two recursive schemas would never end.
func both(a, b *Schema) *Schema {
	switch {
	case a == b || a.Never:
		return a
	case b.Never:
		return b
	case b.AllowsAll() || a.Ref != nil && a.Ref == b.Ref:
		a = a.Clone()
		a.annotate(b)
		return a
	case a.AllowsAll():
		return both(b, a)
	case canAbsorb(a, b):
		a = a.Clone()
		absorb(a, b)
		return a
	}
	return &Schema{Groups: []Group{NewGroup("allOf", a, b)}}
}

func commonTypes(a, b []string) []string {
	var common []string
	for _, name := range a {
		switch {
		case slices.Contains(b, name):
			common = append(common, name)
		case name == "integer" && slices.Contains(b, "number"), name == "number" && slices.Contains(b, "integer"):
			common = append(common, "integer")
		}
	}
	return slices.Compact(common)
}
