package status

import (
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
)

// Name is the type of a status that a response holds, such as the error of an operation.
const Name protoreflect.FullName = "google.rpc.Status"

// HidesField reports whether field of status, a message of the type [Name], is private.
// The code never is, since it is how a model learns that something failed.
func HidesField(status protoreflect.Message, field protoreflect.FieldDescriptor) bool {
	codeField := status.Descriptor().Fields().ByName("code")
	_, isPublic := aboutRequest[code.Code(status.Get(codeField).Int())]
	return !isPublic && field.Number() != codeField.Number()
}

// PublicDetails returns those of a status's details that a model may read, if its code allows any.
func PublicDetails(details protoreflect.List) []protoreflect.Value {
	var public []protoreflect.Value
	for i := range details.Len() {
		detail := details.Get(i)
		if len(violations(descriptor.AsAny(detail.Message()))) > 0 {
			public = append(public, detail)
		}
	}
	return public
}
