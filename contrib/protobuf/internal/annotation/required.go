package annotation

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// A Requirement is what field_behavior = REQUIRED asks of one field: that it is
// "present (and set to a non-empty value)", in the words of google.aip.dev/203.
type Requirement struct {
	Present  bool
	NotEmpty bool // if it is present
}

// Requirement returns what f, the options of field, ask of it. isPartial says that
// field is in what an update with a mask holds, which needs only the fields that change.
func (f Field) Requirement(field protoreflect.FieldDescriptor, isPartial bool) Requirement {
	if !f.Required {
		return Requirement{}
	}
	if isPartial {
		// Many servers read an empty mask as "every field".
		return Requirement{NotEmpty: descriptor.NameOfHeld(field) == descriptor.FieldMask}
	}
	// In a oneof, REQUIRED is said of the group.
	oneof := field.ContainingOneof()
	return Requirement{Present: oneof == nil || oneof.IsSynthetic(), NotEmpty: true}
}

// IsUnspecified reports whether name is the value by which enum says that none was chosen.
func IsUnspecified(enum protoreflect.EnumDescriptor, name protoreflect.Name) bool {
	return name == enum.Values().Get(0).Name() && strings.HasSuffix(string(name), "UNSPECIFIED")
}
