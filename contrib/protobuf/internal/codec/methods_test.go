package codec

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

// fault and faults have the methods of protoc-gen-validate's errors.
type (
	fault struct {
		field, reason string
		cause         error
	}
	faults []error
)

func (f fault) Error() string  { return f.reason }
func (f fault) Field() string  { return f.field }
func (f fault) Reason() string { return f.reason }
func (f fault) Cause() error   { return f.cause }

func (faults) Error() string        { return "several" }
func (f faults) AllErrors() []error { return f }

type checkedOrder struct {
	*shoppb.Order
	verdict error
}

func (o checkedOrder) Validate() error { return o.verdict }

func TestAMessagesOwnCheck(t *testing.T) {
	input := new(shoppb.Order).ProtoReflect().Type()
	types := descriptor.NewTypes(input.Descriptor().ParentFile())
	decoder := NewDecoder(Config{Input: input, Types: types, SetByServers: annotation.SetByServers(input.Descriptor(), types)})
	refusal := func(problems ...problem) error { return &toolbelt.ArgumentError{Problems: problems} }
	handWritten := errors.New("the shop is closed")

	for name, c := range map[string]struct{ verdict, want error }{
		"no fault":                   {},
		"an error of the user's own": {handWritten, handWritten},
		"a field":                    {fault{field: "CustomerEmail", reason: "bad"}, refusal(problem{"customerEmail", "bad"})},
		"a oneof":                    {fault{field: "Payment"}, refusal(problem{"", "needs exactly one of card, voucher"})},
		"a map's key":                {fault{field: "Labels[team]", reason: "bad"}, refusal(problem{"labels.team", "bad"})},
		"a field that servers set":   {faults{fault{field: "OrderId", reason: "bad"}}, nil},
		"several in a list's item": {
			faults{fault{field: "Lines[1]", cause: faults{fault{field: "Sku", reason: "short"}, fault{field: "Quantity", reason: "low"}}}},
			refusal(problem{"lines[1].sku", "short"}, problem{"lines[1].quantity", "low"}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, decoder.validateByMethod(checkedOrder{verdict: c.verdict}))
		})
	}
}
