package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// convert reads one schema. It notes the definitions that it refers to, but
// reads them only where they have to be merged.
func (r *Reader) convert(raw *tree.Value) (*Schema, error) {
	switch {
	case raw == nil || raw.Is(tree.Null):
		return &Schema{}, nil
	case raw.Is(tree.Bool):
		return &Schema{Never: !raw.IsTrue()}, nil
	case !raw.Is(tree.Object):
		return nil, errors.New("a schema is not an object")
	}
	if raw.Get("$recursiveAnchor").IsTrue() {
		outer := r.anchor
		r.anchor = raw
		defer func() { r.anchor = outer }()
	}
	target, err := r.reference(raw)
	if err != nil {
		return nil, err
	}
	s := &Schema{Description: strings.TrimSpace(raw.Get("description").Scalar())}
	for _, m := range raw.Members {
		ignored := target != nil && r.doc.RefsStandAlone && !IsAnnotation(m.Key)
		repeated := raw.Get(m.Key) != m.Value
		if ignored || repeated {
			continue
		}
		if err := r.readKeyword(s, raw, m.Key, m.Value); err != nil {
			return nil, err
		}
	}
	mendEnum(s)
	mendFormat(s, raw)
	if target != nil {
		s.Add(NewGroup("allOf", target))
	}
	s = mergeAllOf(s)
	s.Required = tidyRequired(s)
	if raw.Get("nullable").IsTrue() || raw.Get("x-nullable").IsTrue() {
		s = orNull(s)
	}
	return s, nil
}

// reference returns the schema that raw refers to, or nil if it has no reference.
func (r *Reader) reference(raw *tree.Value) (*Schema, error) {
	if raw.Get("$recursiveRef") != nil && r.anchor != nil {
		return &Schema{Ref: r.definition("#Recursive", r.anchor)}, nil
	}
	ref := cmp.Or(raw.Get("$ref"), raw.Get("$dynamicRef"))
	if !ref.Is(tree.String) {
		return nil, nil
	}
	target, err := r.doc.Target(ref.Text)
	if err != nil {
		return nil, err
	}
	s := &Schema{Ref: r.definition(ref.Text, target)}
	if isPlainScalar(target) {
		return s.Resolved(), nil
	}
	return s, nil
}

// isPlainScalar reports whether a schema is so simple that a reference to it would save little.
func isPlainScalar(raw *tree.Value) bool {
	switch raw.Get("type").Scalar() {
	case "string", "integer", "number", "boolean":
		return cmp.Or(raw.Get("enum"), raw.Get("oneOf"), raw.Get("anyOf"), raw.Get("allOf"), raw.Get("$ref")) == nil
	}
	return false
}

func (r *Reader) readKeyword(s *Schema, raw *tree.Value, keyword string, value *tree.Value) error {
	if value.Is(tree.Null) && keyword != "const" {
		return nil
	}
	switch keyword {
	case "type":
		return readTypes(s, value)
	case "required":
		s.Required = append(s.Required, value.Scalars()...)
		return nil
	case "properties":
		return r.readProperties(s, value)
	case "items":
		if len(value.List()) > 1 {
			keyword = "prefixItems"
		} else if value.Is(tree.Array) { // a list of one is a slip for the schema of every item
			value = cmp.Or(append(slices.Clip(value.Items), tree.NewObject())...)
		}
	case "anyOf", "oneOf":
		return r.readUnion(s, keyword, value, raw.Get("discriminator"))
	}
	if layouts[keyword] != 0 {
		return r.readGroup(s, keyword, value)
	}
	return readRule(s, raw, keyword, value)
}

func readTypes(s *Schema, value *tree.Value) error {
	names := value.Items
	if !value.Is(tree.Array) {
		names = []*tree.Value{value}
	}
	for _, written := range names {
		name := strings.ToLower(written.Text)
		switch {
		case written.Is(tree.Null): // YAML's reading of an unquoted null
			name = "null"
		case name == "file":
			name = "string"
			s.SetRule("format", tree.NewString("binary"))
		case name == "any":
			s.Types = nil
			return nil
		case !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean", "null"}, name):
			return fmt.Errorf("a schema has the unknown type %.40s", written.JSON())
		}
		if !slices.Contains(s.Types, name) {
			s.Types = append(s.Types, name)
		}
	}
	return nil
}

func (r *Reader) readGroup(s *Schema, keyword string, value *tree.Value) error {
	members := []tree.Member{{Value: value}}
	switch layouts[keyword] {
	case named:
		members = value.Members
	case listed:
		if !value.Is(tree.Array) {
			return fmt.Errorf("a schema's %s is not a list", keyword)
		}
		members = nil
		for _, item := range value.Items {
			members = append(members, tree.Member{Value: item})
		}
	}
	group := Group{Keyword: keyword}
	for _, m := range members {
		child, err := r.convert(m.Value)
		if err != nil {
			return err
		}
		group.Entries = append(group.Entries, Entry{Name: m.Key, Schema: child})
	}
	if len(group.Entries) > 0 {
		s.Add(group)
	}
	return nil
}

func (r *Reader) readProperties(s *Schema, value *tree.Value) error {
	var properties []Entry
	positions := make(map[string]int, len(value.Members))
	for _, m := range value.Members {
		property := &Schema{Never: true}
		if !r.isReadOnly(m.Value) {
			var err error
			property, err = r.convert(m.Value)
			if err != nil {
				return fmt.Errorf("the property %.64q: %w", m.Key, err)
			}
		}
		if m.Value.Get("required").IsTrue() {
			s.Required = append(s.Required, m.Key)
		}
		if i, repeated := positions[m.Key]; repeated {
			properties[i].Schema = property
			continue
		}
		positions[m.Key] = len(properties)
		properties = append(properties, Entry{Name: m.Key, Schema: property})
	}
	if properties != nil {
		s.Groups = append(s.Groups, Group{Keyword: "properties", Entries: properties})
	}
	return nil
}

// isReadOnly reports whether a schema says so itself, or through $ref or allOf.
func (r *Reader) isReadOnly(raw *tree.Value) bool {
	if own := raw.Get("readOnly"); own != nil {
		return own.IsTrue()
	}
	ref := raw.Get("$ref")
	parts := raw.Get("allOf").List()
	if ref == nil && parts == nil {
		return false
	}
	if known, ok := r.readOnly[raw]; ok {
		return known
	}
	r.readOnly[raw] = false // ends a loop
	if ref != nil {
		target, _ := r.doc.Target(ref.Text) // convert reports a reference that leads nowhere
		parts = append(slices.Clip(parts), target)
	}
	r.readOnly[raw] = slices.ContainsFunc(parts, r.isReadOnly)
	return r.readOnly[raw]
}

// tidyRequired returns the required properties of s, each once, without those that cannot be sent.
func tidyRequired(s *Schema) []string {
	if len(s.Required) == 0 {
		return nil
	}
	skip := map[string]bool{}
	for _, property := range s.Group("properties") {
		if property.Schema.Never {
			skip[property.Name] = true
		}
	}
	var required []string
	for _, name := range s.Required {
		if !skip[name] {
			skip[name] = true
			required = append(required, name)
		}
	}
	return required
}
