package schema

import (
	"fmt"
	"slices"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// readRule reads a keyword that holds no schema. It passes over those that are
// of no use to a model or a check, such as examples and extensions.
func readRule(s *Schema, raw *tree.Value, keyword string, value *tree.Value) error {
	switch keyword {
	case "minimum", "maximum":
		exclusive := "exclusiveM" + keyword[1:]
		if raw.Get(exclusive).IsTrue() { // the spelling before OpenAPI 3.1
			keyword = exclusive
		}
		return readNumber(s, keyword, value)
	case "exclusiveMinimum", "exclusiveMaximum":
		if !value.Is(tree.Bool) {
			return readNumber(s, keyword, value)
		}
	case "multipleOf", "minLength", "maxLength", "minItems", "maxItems",
		"minProperties", "maxProperties", "minContains", "maxContains":
		return readNumber(s, keyword, value)
	case "uniqueItems":
		declared := raw.Get("type").Scalar()
		if value.IsTrue() && (declared == "" || declared == "array") { // Kubernetes puts it on every parameter
			s.SetRule(keyword, True)
		}
	case "deprecated", "writeOnly":
		if value.IsTrue() {
			s.SetRule(keyword, True)
		}
	case "title":
		if value.Is(tree.String) && s.Description == "" && raw.Get("properties") == nil {
			s.SetRule(keyword, value)
		}
	case "pattern":
		if value.Scalar() != "" {
			s.SetRule(keyword, tree.NewString(withoutJavaClasses(value.Text)))
		}
	case "format", "contentEncoding", "contentMediaType":
		if value.Scalar() != "" {
			s.SetRule(keyword, tree.NewString(value.Text))
		}
	case "enum":
		if len(value.Items) > 0 { // an empty one is a generator's word for "not known"
			s.SetRule(keyword, value)
		}
	case "const", "default", "dependentRequired":
		s.SetRule(keyword, value)
	}
	return nil
}

// True is the JSON value true.
var True = &tree.Value{Kind: tree.Bool, Text: "true"}

func readNumber(s *Schema, keyword string, value *tree.Value) error {
	if !tree.IsNumber(value.Text) {
		return fmt.Errorf("a schema's %s is %.40s, which is not a number", keyword, value.JSON())
	}
	s.SetRule(keyword, &tree.Value{Kind: tree.Number, Text: value.Text})
	return nil
}

// mendEnum corrects two slips that would leave a schema with no valid value:
// an enum on a list in place of its items, and quotes that disagree with the type.
func mendEnum(s *Schema) {
	enum := s.Rule("enum")
	if enum == nil {
		return
	}
	if items := s.Group("items"); s.Is("array") && items != nil && enum.Items[0].IsScalar() {
		s.dropRule("enum")
		item := items[0].Schema.Resolved().Clone()
		if item.Ref == nil && item.Rule("enum") == nil {
			item.SetRule("enum", enum)
			items[0].Schema = item
		}
		return
	}
	mended := &tree.Value{Kind: tree.Array, Items: slices.Clone(enum.Items)}
	for i, value := range enum.Items {
		switch {
		case s.Is("string") && (value.Is(tree.Number) || value.Is(tree.Bool)):
			mended.Items[i] = tree.NewString(value.Text)
		case value.Is(tree.String) && (s.Is("integer") || s.Is("number")) && tree.IsNumber(value.Text):
			mended.Items[i] = &tree.Value{Kind: tree.Number, Text: value.Text}
		case value.Is(tree.String) && s.Is("boolean") && (value.Text == "true" || value.Text == "false"):
			mended.Items[i] = &tree.Value{Kind: tree.Bool, Text: value.Text}
		}
	}
	s.SetRule("enum", mended)
}
