package api

import (
	"cmp"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A Failure is an error that the provider reported.
type Failure struct {
	Type, Message string
}

func (f *Failure) Error() string { return f.Type + ": " + f.Message }

// FailureIn returns the error that a body or an event reports, or nil. The
// providers' envelopes are told apart by shape, because gateways mix them.
func FailureIn(v *value) *Failure {
	if v.Kind == jsonx.Array && len(v.Items) > 0 {
		v = &v.Items[0]
	}
	switch inner := v.At("error"); {
	case hasContent(inner):
		f := cmp.Or(FailureIn(inner), failureFrom(inner))
		f.Type = cmp.Or(f.Type, failureType(v))
		return f
	case v.TextAt("type") == "error", v.TextAt("object") == "error", v.At("detail") != nil,
		v.TextAt("message") != "", v.TextAt("Message") != "":
		return failureFrom(v)
	case len(v.Items) == 1 && strings.HasSuffix(v.Items[0].Key, "Exception"): // an event of Bedrock
		exception := &v.Items[0]
		return &Failure{Type: exception.Key, Message: failureFrom(exception).Message}
	}
	return nil
}

// hasContent is false for the blank errors that structs without omitempty leave behind.
func hasContent(v *value) (has bool) {
	if v == nil {
		return false
	}
	v.Walk(func(v *value) {
		switch {
		case v.Kind == jsonx.String && v.Text != "", v.Kind == jsonx.Number && v.Text != "0":
			has = true
		}
	})
	return has
}

// failureFrom reads v, which is known to be an error.
func failureFrom(v *value) *Failure {
	words := cmp.Or(v.At("message"), v.At("Message"), v.At("detail"), v)
	return &Failure{Type: failureType(v), Message: argText(words)}
}

// failureType returns the most telling name that v has for its error, or else its number.
func failureType(v *value) string {
	for _, key := range [...]string{"status", "code", "type", "__type"} {
		if name := v.At(key); name.Is(jsonx.String) && name.Text != "" && name.Text != "error" {
			return name.Text
		}
	}
	return v.TextAt("code")
}
