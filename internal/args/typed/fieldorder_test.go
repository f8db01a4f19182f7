package typed_test

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

type wrappedTime struct{ time.Time }

type wrappedInt struct{ big.Int }

// A score tells validator what to compare.
type score struct {
	Points int `json:"points"`
}

func (s score) ValidatorValue() any { return s.Points }

// A hexID is an array that is read from text, as a UUID is.
type hexID [2]byte

func (id *hexID) UnmarshalText(text []byte) error {
	_, err := hex.Decode(id[:], text[:min(4, len(text))])
	return err
}

type span[T any] struct {
	From T   `json:"from"`
	To   T   `json:"to" binding:"gtfield=From"`
	Min  int `json:"min,omitempty"`
	Max  int `json:"max,omitempty" binding:"gtefield=Min"`
}

func comparing[In any]() *toolbelt.Callable {
	return toolbelt.Func("compare", "Compare.", func(context.Context, In) (string, error) { return "ran", nil })
}

func TestFieldsAreComparedByValue(t *testing.T) {
	for name, c := range map[string]struct {
		tool      *toolbelt.Callable
		low, high string
	}{
		"a type around a time":   {comparing[span[wrappedTime]](), `"2027-03-01T12:00:00+09:00"`, `"2027-03-01T09:00:00Z"`},
		"a type around a number": {comparing[span[wrappedInt]](), `10`, `99`},
		"a json.Number":          {comparing[span[json.Number]](), `9.5`, `10`},
		"a validator.Valuer":     {comparing[span[score]](), `{"points":1}`, `{"points":2}`},
		"a type with a Cmp":      {comparing[span[*big.Int]](), `10`, `99`},
		"a type with a Compare":  {comparing[span[netip.Addr]](), `"192.0.2.9"`, `"192.0.2.10"`},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, c.tool.Err())
			call := func(from, to, rest string) string {
				return c.tool.Call(t.Context(), `{"from":`+from+`,"to":`+to+rest+`}`).Text
			}
			assert.Equal(t, "ran", call(c.low, c.high, `,"min":1,"max":1`))
			assert.Regexp(t, "to: must be (after|greater than) from", call(c.high, c.low, ""))
			assert.Regexp(t, "to: must be (after|greater than) from", call(c.low, c.low, ""))
			assert.Contains(t, call(c.low, c.high, `,"min":2,"max":1`), "max: must be at least min")
		})
	}
}

func TestOtherFieldsAreComparedAsValidatorDoes(t *testing.T) {
	tool := comparing[struct {
		Low   json.Number `json:"low"`
		High  json.Number `json:"high" validate:"gtfield=Low"`
		First string      `json:"first"`
		Last  string      `json:"last" validate:"gtcsfield=First"`
	}]()
	assert.Equal(t, "ran", tool.Call(t.Context(), `{"low":1,"high":2,"first":"aa","last":"b"}`).Text)
	assert.Contains(t, tool.Call(t.Context(), `{"low":1,"high":2,"first":"b","last":"aa"}`).Text, "last: must be greater than first")
}

func TestValuesWithNoOrderAreOnlyEqualOrNot(t *testing.T) {
	transfer := comparing[struct {
		From hexID `json:"from"`
		To   hexID `json:"to" validate:"nefield=From"`
	}]()
	assert.Equal(t, "ran", transfer.Call(t.Context(), `{"from":"00aa","to":"00bb"}`).Text)
	assert.Contains(t, transfer.Call(t.Context(), `{"from":"00aa","to":"00AA"}`).Text, "must not equal from")
	assert.ErrorContains(t, comparing[span[hexID]]().Err(), "compare the fields in a Validate method")
}

func TestTheUsersValidatorMustKnowWhatItCompares(t *testing.T) {
	ran := func(context.Context, span[wrappedTime]) (string, error) { return "ran", nil }
	v := validator.New()
	v.SetTagName("binding")
	assert.ErrorContains(t, toolbelt.Func("compare", "Compare.", ran, toolbelt.Validator(v)).Err(), "RegisterCustomTypeFunc")

	v.RegisterCustomTypeFunc(func(field reflect.Value) any { return field.Interface().(wrappedTime).String() }, wrappedTime{})
	assert.Error(t, toolbelt.Func("compare", "Compare.", ran, toolbelt.Validator(v)).Err(), "texts have another order")

	v.RegisterCustomTypeFunc(func(field reflect.Value) any { return field.Interface().(wrappedTime).Time }, wrappedTime{})
	tool := toolbelt.Func("compare", "Compare.", ran, toolbelt.Validator(v))
	require.NoError(t, tool.Err())
	assert.Equal(t, "ran", tool.Call(t.Context(), `{"from":"2027-03-01T00:00:00Z","to":"2027-03-02T00:00:00Z"}`).Text)
	assert.Contains(t, tool.Call(t.Context(), `{"from":"2027-03-02T00:00:00Z","to":"2027-03-01T00:00:00Z"}`).Text, "to: must be")

	transfer := func(context.Context, struct {
		From hexID `json:"from"`
		To   hexID `json:"to" binding:"nefield=From"`
	}) (string, error) {
		return "ran", nil
	}
	assert.ErrorContains(t, toolbelt.Func("transfer", "Transfer.", transfer, toolbelt.Validator(v)).Err(), "cannot compare")
}
