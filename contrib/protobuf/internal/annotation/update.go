package annotation

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// identifiers are the fields by which an update says what it changes.
var identifiers = []protoreflect.Name{"name", "id", "etag"}

// SetByServers returns the fields, at any depth of request, that a model cannot set.
//
// They are those marked OUTPUT_ONLY, but for the identifiers of what an update
// holds. Many APIs mark those too, and yet cannot update without them.
func SetByServers(request protoreflect.MessageDescriptor, types protoregistry.ExtensionTypeResolver) map[protoreflect.FullName]bool {
	return SetByServersInPart(request, false, types)
}

// SetByServersInPart is [SetByServers] for one message of a request, which an update may hold.
func SetByServersInPart(part protoreflect.MessageDescriptor, isHeldByUpdate bool, types protoregistry.ExtensionTypeResolver) map[protoreflect.FullName]bool {
	messages := descriptor.Reachable(part)
	isUpdated := map[protoreflect.FullName]bool{part.FullName(): isHeldByUpdate}
	for _, message := range messages {
		for field := range descriptor.All(message.Fields()) {
			if field.Message() != nil && IsUpdate(message) {
				isUpdated[field.Message().FullName()] = true
			}
		}
	}

	fields := map[protoreflect.FullName]bool{}
	for _, message := range messages {
		for field := range descriptor.All(message.Fields()) {
			identifies := isUpdated[message.FullName()] && slices.Contains(identifiers, field.Name())
			if !identifies && Of(field, types).OutputOnly {
				fields[field.FullName()] = true
			}
		}
	}
	return fields
}

// IsUpdate reports whether message is a request that changes what it holds.
func IsUpdate(message protoreflect.MessageDescriptor) bool {
	return HasUpdateMask(message) || strings.HasPrefix(string(message.Name()), "Update")
}

// HasUpdateMask reports whether message is a request that names the fields which it changes.
func HasUpdateMask(message protoreflect.MessageDescriptor) bool {
	mask := message.Fields().ByName("update_mask")
	return mask != nil && mask.Message() != nil && mask.Message().FullName() == descriptor.FieldMask
}
