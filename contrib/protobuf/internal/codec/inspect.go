package codec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// checkPacked enforces field_behavior and protovalidate's rules on the content of
// each Any in message. Neither the schema nor protovalidate looks inside an Any.
func (d *Decoder) checkPacked(message proto.Message) error {
	if !d.holdsAny {
		return nil
	}
	var found findings
	inspection{decoder: d, found: &found}.message(message.ProtoReflect())
	if found.err != nil || len(found.problems) == 0 {
		return found.err
	}
	slices.SortStableFunc(found.problems, func(a, b problem) int { return strings.Compare(a.Path, b.Path) })
	return &toolbelt.ArgumentError{Problems: found.problems}
}

type findings struct {
	problems []problem
	err      error // a failure that is not the model's, such as a rule that does not compile
}

// An inspection is the state of checkPacked at one place in a request. Outside
// an Any it visits only the fields that can lead to one, and inside it visits all.
type inspection struct {
	decoder *Decoder // of the input, or of the nearest packed message
	found   *findings
	path    string
	holder  protoreflect.MessageDescriptor // the message whose field this is; nil at the top

	isPacked     bool
	isSecret     bool // the path grows no longer, since it could name a secret key
	isPartial    bool // in what an update with a mask holds
	ignoresRules bool
}

type inspectedField struct {
	protoreflect.FieldDescriptor
	options annotation.Field
}

func (in inspection) report(message string) {
	if len(in.found.problems) < maxProblems {
		in.found.problems = append(in.found.problems, problem{in.path, message})
	}
}

// at returns the inspection of a place below this one.
func (in inspection) at(path string) inspection {
	if !in.isSecret {
		in.path = path
	}
	return in
}

func (in inspection) message(message protoreflect.Message) {
	name := message.Descriptor().FullName()
	if name == descriptor.Any {
		in.unpack(message)
		return
	}
	for _, field := range in.decoder.toInspect[name] {
		if in.isPacked {
			in.checkBehavior(message, field)
		}
		if field.Message() != nil && message.Has(field.FieldDescriptor) {
			in.enter(field).heldMessages(field, message.Get(field.FieldDescriptor))
		}
	}
}

// enter returns the inspection of what field holds.
func (in inspection) enter(field inspectedField) inspection {
	in = in.at(member(in.path, field.JSONName()))
	in.holder = field.ContainingMessage()
	in.isSecret = in.isSecret || field.options.Secret
	in.isPartial = in.isPartial || annotation.HasUpdateMask(in.holder)
	in.ignoresRules = in.ignoresRules || field.options.IgnoresHeldMessages()
	return in
}

func (in inspection) heldMessages(field inspectedField, value protoreflect.Value) {
	switch {
	case descriptor.NameOfHeld(field) == "": // a map of scalars
	case field.IsMap():
		for key, item := range value.Map().Range {
			in.at(member(in.path, key.String())).message(item.Message())
		}
	case field.IsList():
		for i := range value.List().Len() {
			in.at(fmt.Sprintf("%s[%d]", in.path, i)).message(value.List().Get(i).Message())
		}
	default:
		in.message(value.Message())
	}
}

// checkBehavior does for a field in an Any what the schema does for all others.
func (in inspection) checkBehavior(message protoreflect.Message, field inspectedField) {
	isSet := message.Has(field.FieldDescriptor)
	if in.decoder.setByServers[field.FullName()] {
		if isSet {
			in.enter(field).report("is set by the server; leave it out")
		}
		return
	}
	requirement := field.options.Requirement(field, in.isPartial)
	switch {
	case !isSet && field.HasPresence():
		if requirement.Present {
			in.enter(field).report("required")
		}
	case requirement.NotEmpty && isEmpty(field, message.Get(field.FieldDescriptor)):
		in.enter(field).report("is required, and must not be empty or unspecified")
	}
}

// isEmpty reports whether value is one that a schema refuses for a required field.
func isEmpty(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
	switch value := value.Interface().(type) {
	case string:
		return value == ""
	case []byte:
		return len(value) == 0
	case protoreflect.List:
		return value.Len() == 0
	case protoreflect.Map:
		return value.Len() == 0
	case protoreflect.EnumNumber:
		named := field.Enum().Values().ByNumber(value)
		return named != nil && annotation.IsUnspecified(field.Enum(), named.Name())
	case protoreflect.Message:
		if wrapped := descriptor.Wrapped(value.Descriptor()); wrapped != nil {
			return isEmpty(wrapped, value.Get(wrapped))
		}
		switch value.Descriptor().FullName() {
		case descriptor.Any, descriptor.FieldMask, descriptor.ListValue, descriptor.Struct:
			return proto.Size(value.Interface()) == 0
		}
	}
	return false
}

// unpack inspects the content of an Any.
func (in inspection) unpack(message protoreflect.Message) {
	packed := descriptor.AsAny(message)
	contentType, err := in.decoder.packable.FindMessageByURL(packed.GetTypeUrl())
	if err != nil { // it is empty, since protojson has found all other types
		return
	}
	content := contentType.New()
	err = proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(packed.GetValue(), content.Interface())
	if err != nil {
		in.found.err = err
		return
	}
	if !descriptor.IsPlain(contentType.Descriptor()) {
		in = in.at(member(in.path, "value"))
	}
	isHeldByUpdate := in.holder != nil && annotation.IsUpdate(in.holder)
	in.decoder = in.decoder.decoderOfPacked(contentType, isHeldByUpdate)
	in.isPacked = true
	in.message(content)
	if !in.ignoresRules {
		in.checkRules(content.Interface())
	}
}

func (in inspection) checkRules(content proto.Message) {
	err := in.decoder.validate(content)
	if refusal, ok := errors.AsType[*toolbelt.ArgumentError](err); ok {
		for _, p := range refusal.Problems {
			in.at(joinPaths(in.path, p.Path)).report(p.Message)
		}
	} else if err != nil {
		in.found.err = err
	}
}

func joinPaths(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

type packedKey struct {
	name           protoreflect.FullName
	isHeldByUpdate bool
}

// decoderOfPacked returns a decoder that checks one type of content. It is made
// on first use, since an Any can hold every type in the program.
func (d *Decoder) decoderOfPacked(content protoreflect.MessageType, isHeldByUpdate bool) *Decoder {
	key := packedKey{content.Descriptor().FullName(), isHeldByUpdate}
	if known, ok := d.forPacked.Load(key); ok {
		return known.(*Decoder)
	}
	inner := newDecoder(Config{
		Input: content, Types: d.types, Packed: d.packable, Validator: d.validator,
		SetByServers: annotation.SetByServersInPart(content.Descriptor(), isHeldByUpdate, d.types),
	})
	inner.toInspect = inner.listFields(func(protoreflect.FieldDescriptor) bool { return true })
	inner.forPacked = d.forPacked
	d.forPacked.Store(key, inner)
	return inner
}

// listFields returns the wanted fields of each message that the input can hold.
func (d *Decoder) listFields(isWanted func(protoreflect.FieldDescriptor) bool) map[protoreflect.FullName][]inspectedField {
	fields := map[protoreflect.FullName][]inspectedField{}
	for _, message := range descriptor.Reachable(d.input.Descriptor()) {
		name := message.FullName()
		for field := range descriptor.All(message.Fields()) {
			if isWanted(field) {
				fields[name] = append(fields[name], inspectedField{field, annotation.Of(field, d.types)})
			}
		}
	}
	return fields
}

// leadsToAny returns a test of whether a field below root can hold an Any, at any depth.
func leadsToAny(root protoreflect.MessageDescriptor) func(protoreflect.FieldDescriptor) bool {
	holders := map[protoreflect.FullName][]protoreflect.FullName{}
	for _, message := range descriptor.Reachable(root) {
		for field := range descriptor.All(message.Fields()) {
			held := descriptor.NameOfHeld(field)
			holders[held] = append(holders[held], message.FullName())
		}
	}
	leads := map[protoreflect.FullName]bool{}
	for pending := []protoreflect.FullName{descriptor.Any}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if !leads[name] {
			leads[name] = true
			pending = append(pending, holders[name]...)
		}
	}
	return func(field protoreflect.FieldDescriptor) bool { return leads[descriptor.NameOfHeld(field)] }
}
