package input

import (
	"slices"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/request"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/schema"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// A body may have conditions on its properties together, such as "a title or an
// issue". When the properties become arguments, the conditions are lifted to the
// arguments' schema, where they must use the arguments' names and ignore the parameters.

// appliesInPlace reports whether a keyword's schemas judge the same value as their parent.
func appliesInPlace(keyword string) bool {
	return isCombination(keyword) || keyword == "not" || keyword == "if" || keyword == "then" || keyword == "else"
}

// canLift reports whether all that s says of a body can be said of the arguments.
func canLift(s *schema.Schema, depth int) bool {
	s = s.Resolved()
	mayBeObject := len(s.Types) == 0 || slices.Contains(s.Types, "object")
	if depth > maxNesting || s.Ref != nil || !mayBeObject {
		return false
	}
	for _, rule := range s.Rules {
		atLeastOne := rule.Key == "minProperties" && (rule.Value.Text == "0" || rule.Value.Text == "1")
		if !schema.IsAnnotation(rule.Key) && !atLeastOne && rule.Key != "dependentRequired" {
			return false
		}
	}
	for _, group := range s.Groups {
		for _, entry := range group.Entries {
			switch {
			case group.Keyword == "properties":
			case group.Keyword == "additionalProperties" && (entry.Schema.Never || entry.Schema.AllowsAll()):
			case group.Keyword == "unevaluatedProperties" && depth == 0 && entry.Schema.Never:
			case appliesInPlace(group.Keyword) && canLift(entry.Schema, depth+1):
			default:
				return false
			}
		}
	}
	return true
}

// allProperties returns the properties of a body that can be sent: its own, and
// those that only its conditions name.
func allProperties(s *schema.Schema) []schema.Entry {
	properties := slices.Clone(s.Group("properties"))
	seen := map[string]bool{}
	for _, property := range properties {
		seen[property.Name] = true
	}
	var visit func(*schema.Schema)
	visit = func(condition *schema.Schema) {
		var names []string
		for _, property := range condition.Group("properties") {
			if !property.Schema.Never {
				names = append(names, property.Name)
			}
		}
		for _, name := range append(names, condition.Required...) {
			if !seen[name] {
				seen[name] = true
				properties = append(properties, schema.Entry{Name: name, Schema: &schema.Schema{}})
			}
		}
		for _, group := range condition.Groups {
			for _, entry := range group.Entries {
				if appliesInPlace(group.Keyword) {
					visit(entry.Schema.Resolved())
				}
			}
		}
	}
	visit(s)
	for i := len(s.Group("properties")); i < len(properties); i++ {
		properties[i].Schema = inVariants(s, properties[i].Name)
	}
	return slices.DeleteFunc(properties, func(property schema.Entry) bool { return property.Schema.Never })
}

// inVariants returns the union of what the variants of s say of a property.
func inVariants(s *schema.Schema, name string) *schema.Schema {
	var found []*schema.Schema
	for _, variant := range slices.Concat(s.Group("allOf"), s.Group("anyOf"), s.Group("oneOf")) {
		for _, property := range variant.Schema.Resolved().Group("properties") {
			if property.Name == name && !property.Schema.Never {
				found = append(found, property.Schema)
			}
		}
	}
	switch len(found) {
	case 0:
		return &schema.Schema{}
	case 1:
		return found[0]
	default:
		return &schema.Schema{Groups: []schema.Group{schema.NewGroup("anyOf", found...)}}
	}
}

// addConditions adds the body's conditions to the schema of the arguments.
func (b *body) addConditions(root *schema.Schema) {
	if len(b.fields) == 0 {
		return
	}
	own := b.schema.Clone()
	own.Required = nil
	own.Groups = slices.DeleteFunc(own.Groups, func(g schema.Group) bool { return !appliesInPlace(g.Keyword) })
	conditions := b.lift(own)

	sent := b.modelArgs()
	alwaysSent := b.Required || len(sent) < len(b.fields)
	required := b.argsNamed(b.schema.Required)
	if alwaysSent && !b.Required {
		root.Required = append(root.Required, required...)
	}
	if alwaysSent {
		root.Rules = conditions.Rules
		root.Groups = append(root.Groups, conditions.Groups...)
		return
	}

	// An optional body has requirements only if it is sent, which any of its arguments brings about.
	dependencies := tree.NewObject()
	for _, arg := range sent {
		others := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return name == arg })
		if len(others) > 0 {
			dependencies.Add(arg, tree.NewStrings(others))
		}
	}
	if dependencies.Members != nil {
		root.SetRule("dependentRequired", dependencies)
	}
	if !conditions.AllowsAll() {
		root.Add(schema.NewGroup("anyOf", conditions, forbidding(sent)))
	}
}

// lift returns a condition on the body as one on the arguments.
func (b *body) lift(condition *schema.Schema) *schema.Schema {
	condition = condition.Resolved()
	lifted := &schema.Schema{Never: condition.Never, Condition: true, Required: b.argsNamed(condition.Required)}
	unnamed := b.modelArgs()
	for _, group := range condition.Groups {
		for _, entry := range group.Entries {
			if appliesInPlace(group.Keyword) {
				lifted.Add(schema.NewGroup(group.Keyword, b.lift(entry.Schema)))
			} else if args := b.argsNamed([]string{entry.Name}); group.Keyword == "properties" && args != nil {
				property := entry.Schema
				if replaced, isFile := withFiles(property, 0); isFile && b.Format == request.Multipart {
					property = replaced
				}
				lifted.Add(schema.Group{Keyword: "properties", Entries: []schema.Entry{{Name: args[0], Schema: property}}})
				unnamed = slices.DeleteFunc(unnamed, func(arg string) bool { return arg == args[0] })
			}
		}
	}
	if condition.IsClosed() && len(unnamed) > 0 {
		lifted.Add(forbidding(unnamed).Groups[0])
	}
	if dependencies := condition.Rule("dependentRequired"); dependencies != nil {
		renamed := tree.NewObject()
		for _, m := range dependencies.Members {
			for _, arg := range b.argsNamed([]string{m.Key}) {
				renamed.Add(arg, tree.NewStrings(b.argsNamed(m.Value.Scalars())))
			}
		}
		lifted.SetRule("dependentRequired", renamed)
	}
	if sent := b.modelArgs(); condition.Rule("minProperties").Scalar() == "1" && len(sent) == len(b.fields) {
		some := &schema.Schema{}
		for _, arg := range sent {
			some.Add(schema.NewGroup("anyOf", &schema.Schema{Required: []string{arg}}))
		}
		if lifted.Group("anyOf") == nil {
			lifted.Groups = append(lifted.Groups, some.Groups...)
		} else {
			lifted.Add(schema.NewGroup("allOf", some))
		}
	}
	return lifted
}

// forbidding returns the condition that none of these arguments is sent.
func forbidding(args []string) *schema.Schema {
	properties := schema.Group{Keyword: "properties"}
	for _, arg := range args {
		properties.Entries = append(properties.Entries, schema.Entry{Name: arg, Schema: &schema.Schema{Never: true}})
	}
	return &schema.Schema{Condition: true, Groups: []schema.Group{properties}}
}

// modelArgs returns the names of the body's arguments that the model sends.
func (b *body) modelArgs() []string {
	var args []string
	for _, a := range b.fields {
		if a.owner == Model {
			args = append(args, a.field.Arg)
		}
	}
	return args
}

// argsNamed returns the model's arguments for these properties of the body.
func (b *body) argsNamed(properties []string) []string {
	var args []string
	for _, a := range b.fields {
		if a.owner == Model && slices.Contains(properties, a.field.Name) {
			args = append(args, a.field.Arg)
		}
	}
	return args
}
