// Package packed knows which messages a model may put in an Any, and which of
// those have secrets.
//
// The core finds secrets by a tool's schema, so each type that can hold one is
// listed there, under its usual URL and any that the input's rules name. What
// the schema would miss is refused: another URL for such a type, a type that
// was registered after the tool was defined, and an extension.
package packed

import (
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// Prefix starts the usual URL of a type.
const Prefix = "type.googleapis.com/"

// Types are the messages that an Any in one tool's input can hold. They are
// protojson's resolver for that input, and are safe for concurrent use.
type Types struct {
	all *descriptor.Types

	known       map[protoreflect.FullName]bool // when the tool was defined
	withSecrets map[protoreflect.FullName]bool
	secretURLs  map[string]protoreflect.MessageDescriptor
}

// In returns those of types that can be packed in input, which are none if it has no Any.
func In(input protoreflect.MessageDescriptor, types *descriptor.Types) *Types {
	t := &Types{
		all:         types,
		known:       map[protoreflect.FullName]bool{},
		withSecrets: map[protoreflect.FullName]bool{},
		secretURLs:  map[string]protoreflect.MessageDescriptor{},
	}
	messages := descriptor.Reachable(input)
	if !slices.ContainsFunc(messages, isAny) {
		return t
	}
	t.survey()
	for _, message := range messages {
		for field := range descriptor.All(message.Fields()) {
			t.addURLsOfRules(field)
		}
	}
	return t
}

// addURLsOfRules accepts the URLs that protovalidate's any.in lists for field.
func (t *Types) addURLsOfRules(field protoreflect.FieldDescriptor) {
	rules := annotation.Of(field, t.all).Rules
	urls := slices.Concat(
		rules.GetAny().GetIn(),
		rules.GetRepeated().GetItems().GetAny().GetIn(),
		rules.GetMap().GetValues().GetAny().GetIn(),
	)
	for _, url := range urls {
		found, err := t.all.FindMessageByURL(url)
		if err == nil && t.HasSecrets(found.Descriptor()) {
			t.secretURLs[url] = found.Descriptor()
		}
	}
}

func isAny(message protoreflect.MessageDescriptor) bool { return message.FullName() == descriptor.Any }

// survey finds the types with a secret field, and then all that can hold those.
func (t *Types) survey() {
	var pending, anys []protoreflect.MessageDescriptor
	holders := map[protoreflect.FullName][]protoreflect.MessageDescriptor{}
	for _, message := range t.all.Messages() {
		t.known[message.FullName()] = true
		if isAny(message) {
			anys = append(anys, message)
		}
		for field := range descriptor.All(message.Fields()) {
			if annotation.Of(field, t.all).Secret {
				pending = append(pending, message)
			}
			if held := descriptor.Element(field).Message(); held != nil {
				holders[held.FullName()] = append(holders[held.FullName()], message)
			}
		}
	}
	if pending != nil {
		pending = append(pending, anys...)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		message := pending[0]
		if !t.HasSecrets(message) {
			t.withSecrets[message.FullName()] = true
			t.secretURLs[Prefix+string(message.FullName())] = message
			pending = append(pending, holders[message.FullName()]...)
		}
	}
}

// HasSecrets reports whether a packed message of this type can hold a secret, at any depth.
func (t *Types) HasSecrets(message protoreflect.MessageDescriptor) bool {
	return t.withSecrets[message.FullName()]
}

// SecretURLs returns, in order, each URL under which a type with secrets is accepted, and that type.
func (t *Types) SecretURLs() iter.Seq2[string, protoreflect.MessageDescriptor] {
	return func(yield func(string, protoreflect.MessageDescriptor) bool) {
		for _, url := range slices.Sorted(maps.Keys(t.secretURLs)) {
			if !yield(url, t.secretURLs[url]) {
				return
			}
		}
	}
}

// HoldSecrets reports whether any of the types has secrets.
func (t *Types) HoldSecrets() bool { return len(t.withSecrets) > 0 }

// FindMessageByURL implements [protoregistry.MessageTypeResolver].
func (t *Types) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	found, err := t.all.FindMessageByURL(url)
	if err != nil {
		return nil, err
	}
	message := found.Descriptor()
	if !t.known[message.FullName()] || t.HasSecrets(message) && t.secretURLs[url] == nil {
		return nil, protoregistry.NotFound
	}
	return found, nil
}

// FindMessageByName implements [protoregistry.MessageTypeResolver].
func (t *Types) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	return t.FindMessageByURL(Prefix + string(name))
}

// FindExtensionByName implements [protoregistry.ExtensionTypeResolver].
func (*Types) FindExtensionByName(protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return nil, protoregistry.NotFound
}

// FindExtensionByNumber implements [protoregistry.ExtensionTypeResolver].
func (*Types) FindExtensionByNumber(protoreflect.FullName, protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	return nil, protoregistry.NotFound
}
