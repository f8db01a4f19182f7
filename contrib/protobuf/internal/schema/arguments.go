package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// addArguments gives object the fields of message that a model may set.
func (b *builder) addArguments(object *node, message protoreflect.MessageDescriptor) {
	object.AdditionalProperties = false
	var messageRules *validate.MessageRules
	var needed map[protoreflect.FieldNumber]bool
	if !b.ignoresRules {
		messageRules, _ = protovalidate.ResolveMessageRules(message)
		needed = b.fieldsThatRulesNeed(message)
	}
	for _, rule := range customRules(messageRules) {
		object.say("%s", rule)
	}
	spellings := countSpellings(message)

	for _, field := range b.visibleFields(message) {
		schema, required := b.argument(field, messageRules)
		required = required || needed[field.Number()]
		object.Properties = append(object.Properties, property{field.JSONName(), schema})

		spelling := fold(field.TextName())
		isRepairable := spelling == fold(field.JSONName()) && spellings[spelling] == 1
		needsAlias := !isRepairable && message.Fields().ByJSONName(field.TextName()) == nil
		b.needsAliases = b.needsAliases || needsAlias
		switch {
		case needsAlias && b.isEnforced:
			b.addAlias(object, field, schema, required)
		case required:
			object.Required = append(object.Required, field.JSONName())
		}
	}
}

// addAlias accepts field under its name in the .proto file too. It is a pattern
// and no property, so that Supply and refusals know only the name that is shown.
func (b *builder) addAlias(object *node, field protoreflect.FieldDescriptor, schema *node, required bool) {
	object.PatternProperties = append(object.PatternProperties, property{"^" + field.TextName() + "$", schema})
	switch {
	case required && object == b.top:
		b.requiredByEitherName = append(b.requiredByEitherName, field)
	case required:
		either := []*node{{Required: []string{field.JSONName()}}, {Required: []string{field.TextName()}}}
		object.AllOf = append(object.AllOf, &node{AnyOf: either})
	}
}

// fold drops the differences that repair takes for spelling.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func countSpellings(message protoreflect.MessageDescriptor) map[string]int {
	counts := map[string]int{}
	for field := range descriptor.All(message.Fields()) {
		counts[fold(field.JSONName())]++
	}
	return counts
}

// fieldsThatRulesNeed returns the fields that protovalidate refuses to find
// unset, such as a string with a min_len. It asks protovalidate about an empty
// message, which also brings out the rules that do not compile.
func (b *builder) fieldsThatRulesNeed(message protoreflect.MessageDescriptor) map[protoreflect.FieldNumber]bool {
	needed := map[protoreflect.FieldNumber]bool{}
	empty := dynamicpb.NewMessage(message)
	// One part is checked at a time, since a rule that cannot be evaluated on
	// an empty message would hide all the later ones.
	check := func(part protoreflect.Descriptor) (refused bool) {
		only := func(_ protoreflect.Message, d protoreflect.Descriptor) bool { return d == part }
		err := b.Validator.Validate(empty, protovalidate.WithFilter(protovalidate.FilterFunc(only)))
		if _, ok := errors.AsType[*protovalidate.CompilationError](err); ok {
			b.mistakes = append(b.mistakes, fmt.Errorf("the rules of %s: %w", part.FullName(), err))
		}
		_, refused = errors.AsType[*protovalidate.ValidationError](err)
		return refused
	}
	check(message)
	for field := range descriptor.All(message.Fields()) {
		if rules, _ := protovalidate.ResolveFieldRules(field); rules != nil {
			needed[field.Number()] = check(field)
		}
	}
	return needed
}

// argument describes one field of an input, and says whether its declaration
// or its field_behavior requires it.
func (b *builder) argument(field protoreflect.FieldDescriptor, messageRules *validate.MessageRules) (schema *node, required bool) {
	options := annotation.Of(field, b.Types)
	var rules *validate.FieldRules
	if !b.ignoresRules {
		rules = effectiveRules(field, options.Rules, messageRules)
	}
	isPartial := annotation.HasUpdateMask(b.root) && field.ContainingMessage() != b.root
	requirement := options.Requirement(field, isPartial)
	required = requirement.Present || field.Cardinality() == protoreflect.Required

	wasIgnoring := b.ignoresRules
	b.ignoresRules = wasIgnoring || options.IgnoresHeldMessages()
	schema = b.field(field, rules)
	b.ignoresRules = wasIgnoring

	if rules.GetRequired() && !field.HasPresence() {
		forbidZero(schema, field)
	} else if requirement.NotEmpty {
		forbidEmpty(schema, field)
	}
	schema.Description = sentences(b.Types.Comment(field), schema.Description)
	sayOneofs(schema, field, messageRules)
	if options.Immutable {
		schema.say("Cannot be changed after creation.")
	}
	if field.HasDefault() {
		schema.Default = defaultOf(field)
	}
	schema.WriteOnly = options.Secret
	schema.Deprecated = options.Deprecated
	return schema, required
}

// effectiveRules edits rules into those that protovalidate applies to field, or
// returns nil. They then ignore the zero value only if that is the same as unset.
func effectiveRules(field protoreflect.FieldDescriptor, rules *validate.FieldRules, messageRules *validate.MessageRules) *validate.FieldRules {
	if rules == nil || rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS {
		return nil
	}
	if field.HasPresence() || rules.GetRequired() {
		rules.ClearIgnore()
	} else if !rules.HasIgnore() && len(groupsOf(field, messageRules)) > 0 {
		rules.SetIgnore(validate.Ignore_IGNORE_IF_ZERO_VALUE)
	}
	return rules
}

// groupsOf returns the message's oneof rules that name field.
func groupsOf(field protoreflect.FieldDescriptor, messageRules *validate.MessageRules) []*validate.MessageOneofRule {
	return slices.DeleteFunc(slices.Clone(messageRules.GetOneof()), func(group *validate.MessageOneofRule) bool {
		return !slices.Contains(group.GetFields(), string(field.Name()))
	})
}

// sayOneofs names the fields that exclude this one. It does so in words, since
// most providers drop or refuse a oneOf over an object's keys.
func sayOneofs(schema *node, field protoreflect.FieldDescriptor, messageRules *validate.MessageRules) {
	say := func(names []string, required bool) {
		if required {
			schema.say("Set exactly one of %s.", strings.Join(names, ", "))
		} else if len(names) > 1 {
			schema.say("Set at most one of %s.", strings.Join(names, ", "))
		}
	}
	if oneof := field.ContainingOneof(); oneof != nil {
		rules, _ := protovalidate.ResolveOneofRules(oneof)
		say(descriptor.JSONNames(oneof), rules.GetRequired())
	}
	for _, group := range groupsOf(field, messageRules) {
		var names []string
		for _, name := range group.GetFields() {
			if member := field.ContainingMessage().Fields().ByName(protoreflect.Name(name)); member != nil {
				names = append(names, member.JSONName())
			}
		}
		say(names, group.GetRequired())
	}
}

// forbidEmpty refuses the values that mean nothing by themselves. The number 0
// and false do mean something, and so does a message with no field set.
func forbidEmpty(schema *node, field protoreflect.FieldDescriptor) {
	held := descriptor.NameOfHeld(field)
	switch {
	case field.IsMap():
		schema.MinProperties = max(schema.MinProperties, 1)
	case field.IsList(), held == descriptor.ListValue:
		schema.MinItems = max(schema.MinItems, 1)
	case held == descriptor.Struct:
		schema.MinProperties = 1
	case held == descriptor.Any:
		schema.Required = []string{"@type"}
	case held == descriptor.FieldMask:
		schema.MinLength = 1
		schema.Pattern = "[A-Za-z]" // protojson reads a blank string as an empty mask
	case held == descriptor.Timestamp, held == descriptor.Duration: // neither has an empty spelling
	case field.Enum() != nil:
		schema.Enum = slices.DeleteFunc(schema.Enum, func(name any) bool {
			return annotation.IsUnspecified(field.Enum(), protoreflect.Name(fmt.Sprint(name)))
		})
	case schema.Type == "string":
		schema.MinLength = max(schema.MinLength, 1)
	}
}

// forbidZero shows protovalidate's required rule on a field without presence.
func forbidZero(schema *node, field protoreflect.FieldDescriptor) {
	switch {
	case field.IsMap(), field.IsList(), schema.Type == "string" && field.Enum() == nil:
		forbidEmpty(schema, field)
	case field.Enum() != nil:
		schema.Enum = slices.DeleteFunc(schema.Enum, func(name any) bool { return name == zeroOf(field) })
	default:
		schema.say("Must not be %s.", spell(zeroOf(field)))
	}
}
