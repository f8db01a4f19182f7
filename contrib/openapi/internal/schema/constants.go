package schema

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// withConstantsAsEnum returns s with a union of constants, which is how OpenAPI 3.1
// documents an enum's values, as an enum and a legend. That is a fraction of the
// size, and every provider has it. It returns s itself if s has no such union.
func (s *Schema) withConstantsAsEnum() *Schema {
	for _, keyword := range []string{"oneOf", "anyOf"} {
		variants := s.Group(keyword)
		if len(variants) == 0 || slices.ContainsFunc(variants, func(e Entry) bool { return !e.Schema.isConstant() }) {
			continue
		}
		enum := &tree.Value{Kind: tree.Array}
		var legend []string
		for _, variant := range variants {
			value := variant.Schema.Rule("const")
			if !s.lists(value) {
				continue
			}
			enum.Items = append(enum.Items, value)
			if meaning := variant.Schema.meaning(); meaning != "" {
				legend = append(legend, value.Text+": "+meaning)
			}
		}
		if enum.Items == nil {
			continue
		}
		folded := s.Clone()
		folded.take(keyword)
		folded.SetRule("enum", enum)
		if legend != nil {
			folded.Description = strings.TrimSpace(s.Description + "\n\n" + strings.Join(legend, "\n"))
		}
		return folded
	}
	return s
}

// isConstant reports whether s allows one string, number or boolean, and says no more than that.
func (s *Schema) isConstant() bool {
	saysMore := func(rule tree.Member) bool { return rule.Key != "const" && rule.Key != "title" }
	return s.Rule("const").IsScalar() && len(s.Groups) == 0 && !slices.ContainsFunc(s.Rules, saysMore)
}

// lists reports whether the enum of s, if it has one, has this scalar.
func (s *Schema) lists(value *tree.Value) bool {
	enum := s.Rule("enum")
	return enum == nil || slices.ContainsFunc(enum.Items, func(item *tree.Value) bool {
		return item.Kind == value.Kind && item.Text == value.Text
	})
}

// meaning returns what a constant's schema says of it beyond its value.
func (s *Schema) meaning() string {
	title := s.Rule("title").Scalar()
	if s.Description != "" || strings.EqualFold(title, s.Rule("const").Text) {
		return s.Description
	}
	return title
}
