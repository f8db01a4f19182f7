// Package status decides what a model may know of a gRPC or Connect status,
// whether a call fails with it or a response holds it.
package status

import (
	"errors"
	"fmt"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/toolbelt/toolbelt"
)

// ErrLocal marks a status that the client library made up, and that so says
// nothing about the request, whatever its code.
var ErrLocal = errors.New("the call failed in the client")

// aboutRequest has the codes by which a service turns a request down, with the
// words that go before its message. gRPC itself produces none of them, so their
// messages are written for callers.
var aboutRequest = map[code.Code]string{
	code.Code_INVALID_ARGUMENT:    "Invalid argument",
	code.Code_NOT_FOUND:           "Not found",
	code.Code_ALREADY_EXISTS:      "Already exists",
	code.Code_FAILED_PRECONDITION: "Failed precondition",
	code.Code_ABORTED:             "Aborted",
	code.Code_OUT_OF_RANGE:        "Out of range",
}

// Text returns what a model may read of err, or "" if it is private.
func Text(err error) string {
	status := find(err)
	if status == nil || isLocal(err) {
		return ""
	}
	// Its message tends to name accounts and roles, and may come from a proxy.
	if code.Code(status.GetCode()) == code.Code_PERMISSION_DENIED {
		return "Permission denied."
	}
	heading, isPublic := aboutRequest[code.Code(status.GetCode())]
	if !isPublic {
		return ""
	}
	lines := []string{labelled(heading, status.GetMessage())}
	for _, detail := range status.GetDetails() {
		lines = append(lines, violations(detail)...)
	}
	return strings.Join(lines, "\n- ")
}

// isLocal reports whether err was marked, or is a failure to parse a response.
func isLocal(err error) bool {
	return errors.Is(err, ErrLocal) || errors.Is(err, proto.Error)
}

// Annotate adds to a status error what the core needs in order to answer it:
// whether a write may have happened, and how long the server asks to wait.
func Annotate(err error, writes bool) error {
	status := find(err)
	if status == nil {
		return err
	}
	if writes && Text(err) == "" {
		err = fmt.Errorf("%w: %w", toolbelt.ErrOutcomeUnknown, err)
	}
	for _, detail := range status.GetDetails() {
		var retry errdetails.RetryInfo
		if detail.UnmarshalTo(&retry) == nil {
			return toolbelt.RetryAfter(err, retry.GetRetryDelay().AsDuration())
		}
	}
	return err
}

// violations returns a line for each fault that a detail finds in the request.
// All other details, such as DebugInfo, stay private.
func violations(packed *anypb.Any) []string {
	var lines []string
	detail, _ := packed.UnmarshalNew()
	switch detail := detail.(type) {
	case *errdetails.BadRequest:
		for _, v := range detail.GetFieldViolations() {
			lines = append(lines, labelled(v.GetField(), v.GetDescription()))
		}
	case *errdetails.PreconditionFailure:
		for _, v := range detail.GetViolations() {
			lines = append(lines, labelled(v.GetSubject(), v.GetDescription()))
		}
	case *validate.Violations:
		for _, v := range detail.GetViolations() {
			lines = append(lines, labelled(protovalidate.FieldPathString(v.GetField()), v.GetMessage()))
		}
	}
	return lines
}

func labelled(label, text string) string {
	if label == "" || text == "" {
		return label + text
	}
	return label + ": " + text
}
