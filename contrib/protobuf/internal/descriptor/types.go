package descriptor

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Types finds message and extension types: first among the generated types that
// are linked into the program, and then in some files that need not be.
type Types struct {
	files   *protoregistry.Files
	dynamic *dynamicpb.Types
}

// NewTypes returns the linked types, and those of file and all that it imports.
func NewTypes(file protoreflect.FileDescriptor) *Types {
	files := new(protoregistry.Files)
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if _, err := files.FindFileByPath(file.Path()); err == nil {
			return
		}
		_ = files.RegisterFile(file) // of two files that declare one name, the first counts
		for imported := range All(file.Imports()) {
			add(imported.FileDescriptor)
		}
	}
	add(file)
	return &Types{files: files, dynamic: dynamicpb.NewTypes(files)}
}

// Comment returns the comment on a declaration. For one from generated code,
// which has none, it is the comment on the same name in the files.
func (t *Types) Comment(declaration protoreflect.Descriptor) string {
	if inFiles, err := t.files.FindDescriptorByName(declaration.FullName()); err == nil {
		declaration = inFiles
	}
	return Comment(declaration)
}

// Of returns the generated type with the name of message, or else a dynamic one.
func (t *Types) Of(message protoreflect.MessageDescriptor) protoreflect.MessageType {
	if linked, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName()); err == nil {
		return linked
	}
	return dynamicpb.NewMessageType(message)
}

// Messages returns every message type that t finds.
func (t *Types) Messages() []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	isListed := map[protoreflect.FullName]bool{}
	add := func(message protoreflect.MessageDescriptor) {
		if !isListed[message.FullName()] && !message.IsMapEntry() {
			isListed[message.FullName()] = true
			all = append(all, message)
		}
	}
	for linked := range protoregistry.GlobalTypes.RangeMessages {
		add(linked.Descriptor())
	}
	var addDeclared func(protoreflect.MessageDescriptors)
	addDeclared = func(messages protoreflect.MessageDescriptors) {
		for message := range All(messages) {
			add(message)
			addDeclared(message.Messages())
		}
	}
	for file := range t.files.RangeFiles {
		addDeclared(file.Messages())
	}
	return all
}

// FindMessageByName implements [protoregistry.MessageTypeResolver].
func (t *Types) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	if linked, err := protoregistry.GlobalTypes.FindMessageByName(name); err == nil {
		return linked, nil
	}
	return t.dynamic.FindMessageByName(name)
}

// FindMessageByURL implements [protoregistry.MessageTypeResolver].
func (t *Types) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if linked, err := protoregistry.GlobalTypes.FindMessageByURL(url); err == nil {
		return linked, nil
	}
	return t.dynamic.FindMessageByURL(url)
}

// FindExtensionByName implements [protoregistry.ExtensionTypeResolver].
func (t *Types) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	if linked, err := protoregistry.GlobalTypes.FindExtensionByName(name); err == nil {
		return linked, nil
	}
	return t.dynamic.FindExtensionByName(name)
}

// FindExtensionByNumber implements [protoregistry.ExtensionTypeResolver].
func (t *Types) FindExtensionByNumber(message protoreflect.FullName, number protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	if linked, err := protoregistry.GlobalTypes.FindExtensionByNumber(message, number); err == nil {
		return linked, nil
	}
	return t.dynamic.FindExtensionByNumber(message, number)
}
