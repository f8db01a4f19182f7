// Package schema turns the schemas of an API's requests into JSON Schema
// 2020-12: in full, to be enforced, and cut to a budget, to be shown.
package schema

import (
	"slices"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// A Schema is a JSON Schema. The zero Schema allows any value. Schemas are
// shared once they are built, so change only a [Schema.Clone].
type Schema struct {
	Never bool        // it allows no value; a readOnly property is such a schema
	Ref   *Definition // if set, all else in the schema is an annotation

	Types       []string
	Description string
	Rules       []tree.Member // the other keywords that hold no schema
	Required    []string
	Groups      []Group

	// Condition marks a rule on which properties go together. The properties
	// that it forbids are shown, unlike readOnly ones.
	Condition bool

	nodes int // caches [Schema.size]
}

// A Group is a keyword that holds schemas.
type Group struct {
	Keyword string
	Entries []Entry
}

// An Entry is a schema in a [Group]. It has a name only under a keyword such as "properties".
type Entry struct {
	Name   string
	Schema *Schema
}

// A layout is the way that a keyword holds its schemas.
type layout uint8

const (
	single layout = iota + 1
	listed
	named
)

var layouts = map[string]layout{
	"items": single, "contains": single, "unevaluatedItems": single,
	"additionalProperties": single, "propertyNames": single, "unevaluatedProperties": single,
	"not": single, "if": single, "then": single, "else": single,
	"allOf": listed, "anyOf": listed, "oneOf": listed, "prefixItems": listed,
	"properties": named, "patternProperties": named, "dependentSchemas": named,
}

// NewGroup returns a group of schemas without names.
func NewGroup(keyword string, schemas ...*Schema) Group {
	group := Group{Keyword: keyword}
	for _, s := range schemas {
		group.Entries = append(group.Entries, Entry{Schema: s})
	}
	return group
}

// Clone returns a copy whose own lists can be changed. The schemas in it are still shared.
func (s *Schema) Clone() *Schema {
	clone := *s
	clone.nodes = 0
	clone.Types = slices.Clone(s.Types)
	clone.Rules = slices.Clone(s.Rules)
	clone.Required = slices.Clone(s.Required)
	clone.Groups = slices.Clone(s.Groups)
	for i := range clone.Groups {
		clone.Groups[i].Entries = slices.Clone(s.Groups[i].Entries)
	}
	return &clone
}

// Rule returns the value of a keyword in Rules, or nil.
func (s *Schema) Rule(keyword string) *tree.Value {
	for _, rule := range s.Rules {
		if rule.Key == keyword {
			return rule.Value
		}
	}
	return nil
}

// SetRule adds a keyword to Rules, or replaces its value.
func (s *Schema) SetRule(keyword string, value *tree.Value) {
	for i := range s.Rules {
		if s.Rules[i].Key == keyword {
			s.Rules[i].Value = value
			return
		}
	}
	s.Rules = append(s.Rules, tree.Member{Key: keyword, Value: value})
}

func (s *Schema) dropRule(keyword string) {
	s.Rules = slices.DeleteFunc(s.Rules, func(rule tree.Member) bool { return rule.Key == keyword })
}

// Group returns the schemas under a keyword.
func (s *Schema) Group(keyword string) []Entry {
	for _, group := range s.Groups {
		if group.Keyword == keyword {
			return group.Entries
		}
	}
	return nil
}

// Add puts more schemas under a keyword.
func (s *Schema) Add(more Group) {
	for i := range s.Groups {
		if s.Groups[i].Keyword == more.Keyword {
			s.Groups[i].Entries = append(s.Groups[i].Entries, more.Entries...)
			return
		}
	}
	s.Groups = append(s.Groups, Group{Keyword: more.Keyword, Entries: slices.Clone(more.Entries)})
}

// take removes a keyword, and returns the schemas that were under it.
func (s *Schema) take(keyword string) []Entry {
	entries := s.Group(keyword)
	s.Groups = slices.DeleteFunc(s.Groups, func(g Group) bool { return g.Keyword == keyword })
	return entries
}

// Is reports whether name is the only type that s declares, null aside.
func (s *Schema) Is(name string) bool {
	other := func(t string) bool { return t != name && t != "null" }
	return slices.Contains(s.Types, name) && !slices.ContainsFunc(s.Types, other)
}

// IsClosed reports whether s allows only the properties that it names.
func (s *Schema) IsClosed() bool {
	for _, keyword := range []string{"additionalProperties", "unevaluatedProperties"} {
		if rest := s.Group(keyword); rest != nil && rest[0].Schema.Never {
			return true
		}
	}
	return false
}

// IsBinary reports whether s describes the bytes of a file.
func (s *Schema) IsBinary() bool {
	if len(s.Types) > 0 && !s.Is("string") {
		return false
	}
	encoding := s.Rule("contentEncoding").Scalar()
	isRawMedia := encoding == "" && s.Rule("contentMediaType") != nil
	return s.Rule("format").Scalar() == "binary" || encoding == "binary" || isRawMedia
}

// IsAnnotation reports whether a keyword of Rules describes values, so that
// a schema's own replaces that of one which it extends.
func IsAnnotation(keyword string) bool {
	switch keyword {
	case "title", "default", "deprecated", "writeOnly", "format", "contentEncoding", "contentMediaType":
		return true
	}
	return false
}

// AllowsAll reports whether s has nothing but annotations.
func (s *Schema) AllowsAll() bool {
	constrains := func(rule tree.Member) bool { return !IsAnnotation(rule.Key) }
	return !s.Never && s.Ref == nil && len(s.Types)+len(s.Required)+len(s.Groups) == 0 && !slices.ContainsFunc(s.Rules, constrains)
}

// annotate gives s the description and annotations of from, in place of its own.
func (s *Schema) annotate(from *Schema) {
	if from.Description != "" {
		s.Description = from.Description
	}
	for _, rule := range from.Rules {
		if IsAnnotation(rule.Key) {
			s.SetRule(rule.Key, rule.Value)
		}
	}
}

// Resolved returns s with its reference replaced by the target. It returns s
// itself if the target is faulty, or is still being read.
func (s *Schema) Resolved() *Schema {
	const maxChain = 64
	resolved := s
	for range maxChain {
		if resolved.Ref == nil {
			return resolved
		}
		target := resolved.Ref.schema()
		if target == nil {
			break
		}
		target = target.Clone()
		target.annotate(resolved)
		resolved = target
	}
	return s
}

// size counts the schemas that are written out with s.
func (s *Schema) size() int {
	if s.nodes == 0 {
		s.nodes = 1
		for _, group := range s.Groups {
			for _, entry := range group.Entries {
				s.nodes += entry.Schema.size()
			}
		}
	}
	return s.nodes
}

// JSON returns s in full. It refers to definitions as "#/$defs/NAME".
func (s *Schema) JSON() []byte { return s.value().JSON() }

func (s *Schema) value() *tree.Value {
	if s.Never {
		return &tree.Value{Kind: tree.Bool, Text: "false"}
	}
	out := tree.NewObject()
	if s.Ref != nil {
		out.Add("$ref", tree.NewString("#/$defs/"+s.Ref.name))
	}
	addTypes(out, s.Types)
	if s.Description != "" {
		out.Add("description", tree.NewString(s.Description))
	}
	out.Members = append(out.Members, s.Rules...)
	if s.assertsFormat() {
		out.Add("x-assert-format", True)
	}
	for _, group := range s.Groups {
		members := make([]tree.Member, len(group.Entries))
		for i, entry := range group.Entries {
			members[i] = tree.Member{Key: entry.Name, Value: entry.Schema.value()}
		}
		out.Add(group.Keyword, layOut(group.Keyword, members))
	}
	if len(s.Required) > 0 {
		out.Add("required", tree.NewStrings(s.Required))
	}
	return out
}

func addTypes(out *tree.Value, types []string) {
	if len(types) == 1 {
		out.Add("type", tree.NewString(types[0]))
	} else if len(types) > 1 {
		out.Add("type", tree.NewStrings(types))
	}
}

// layOut returns the value of a keyword that holds these schemas.
func layOut(keyword string, schemas []tree.Member) *tree.Value {
	switch layouts[keyword] {
	case named:
		return tree.NewObject(schemas...)
	case listed:
		list := &tree.Value{Kind: tree.Array}
		for _, s := range schemas {
			list.Items = append(list.Items, s.Value)
		}
		return list
	default:
		return schemas[0].Value
	}
}
