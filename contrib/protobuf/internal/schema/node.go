package schema

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A node is one JSON Schema.
type node struct {
	Ref         string `json:"$ref,omitempty"`
	Type        any    `json:"type,omitempty"` // a name, or a list of names
	Description string `json:"description,omitempty"`

	Const           string `json:"const,omitempty"`
	Enum            []any  `json:"enum,omitzero"`
	Format          string `json:"format,omitempty"`
	ContentEncoding string `json:"contentEncoding,omitempty"`
	Pattern         string `json:"pattern,omitempty"`

	MinLength uint64  `json:"minLength,omitempty"`
	MaxLength *uint64 `json:"maxLength,omitempty"`

	Minimum          json.Number `json:"minimum,omitempty"`
	ExclusiveMinimum json.Number `json:"exclusiveMinimum,omitempty"`
	Maximum          json.Number `json:"maximum,omitempty"`
	ExclusiveMaximum json.Number `json:"exclusiveMaximum,omitempty"`

	Items       *node   `json:"items,omitempty"`
	MinItems    uint64  `json:"minItems,omitempty"`
	MaxItems    *uint64 `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`

	Properties           properties `json:"properties,omitzero"`
	PatternProperties    properties `json:"patternProperties,omitzero"`
	Required             []string   `json:"required,omitempty"`
	PropertyNames        *node      `json:"propertyNames,omitempty"`
	AdditionalProperties any        `json:"additionalProperties,omitempty"` // false, or a *node
	MinProperties        uint64     `json:"minProperties,omitempty"`
	MaxProperties        *uint64    `json:"maxProperties,omitempty"`

	AnyOf []*node `json:"anyOf,omitempty"`
	AllOf []*node `json:"allOf,omitempty"`

	Default    any   `json:"default,omitempty"`
	Examples   []any `json:"examples,omitempty"`
	WriteOnly  bool  `json:"writeOnly,omitempty"`
	Deprecated bool  `json:"deprecated,omitempty"`

	Defs map[string]*node `json:"$defs,omitempty"`
}

// say adds a sentence to the description.
func (n *node) say(format string, a ...any) {
	n.Description = sentences(n.Description, fmt.Sprintf(format, a...))
}

// sentences joins two texts, either of which may be empty.
func sentences(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	if !strings.ContainsAny(first[len(first)-1:], ".!?:") {
		first += "."
	}
	return first + " " + second
}

// properties are the members of an object, in the order of their declaration.
type properties []property

type property struct {
	name   string
	schema *node
}

func (p properties) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, member := range p {
		schema, err := json.Marshal(member.schema)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "%s:%s", spell(member.name), schema)
	}
	return append(text, '}'), nil
}

// spell writes values as JSON, separated by commas.
func spell(values ...any) string {
	spelled := make([]string, len(values))
	for i, value := range values {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // all values here come from jsonValue, or are strings
		spelled[i] = strings.TrimSpace(text.String())
	}
	return strings.Join(spelled, ", ")
}
