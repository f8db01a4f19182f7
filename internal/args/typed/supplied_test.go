package typed_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"math/big"
	"net/http"
	"sync"
	"testing"

	"github.com/go-playground/validator/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

type tenancy struct {
	Tenant string `validate:"required"`
}

type staffMember struct {
	tenancy
	Mail    string `binding:"omitempty,email"`
	Boss    *staffMember
	Team    []*staffMember
	Offices map[string]tenancy
	Former  tenancy `validate:"omitempty"`
	Draft   tenancy `validate:"-"`
	Client  *http.Client
	Phone   sql.NullString `validate:"omitempty,e164,max=16"`
	Spent   json.Number
	Budget  json.Number `validate:"omitempty,gtefield=Spent"`
}

type withUser[T any] struct {
	User T `json:"user" toolbelt:"host"`
}

func supplying[T any](value T, opts ...toolbelt.Option) *toolbelt.Callable {
	opts = append(opts, toolbelt.Supply("user", func(context.Context) (T, error) { return value, nil }))
	return toolbelt.Func("act", "Act.", func(context.Context, withUser[T]) (string, error) { return "ran", nil }, opts...)
}

func TestTheRulesInsideASuppliedValueHold(t *testing.T) {
	for broken, change := range map[string]func(*staffMember){
		`tenancy.Tenant breaks its rule "required"`: func(m *staffMember) { m.Tenant = "" },
		`Mail breaks its rule "email"`:              func(m *staffMember) { m.Mail = "ann" },
		`Phone breaks its rule "e164"`:              func(m *staffMember) { m.Phone.String = "ring me" },
		`Tenant breaks`:                             func(m *staffMember) { m.Boss.Team = append(m.Boss.Team, nil, new(staffMember)) },
		`Tenant breaks its`:                         func(m *staffMember) { m.Offices = map[string]tenancy{"a.b[": {}} },
		`Budget breaks`:                             func(m *staffMember) { m.Spent, m.Budget = "10", "9.5" },
	} {
		ann := &staffMember{tenancy: tenancy{"t1"}, Client: http.DefaultClient, Spent: "9.5", Budget: "10"}
		ann.Phone = sql.NullString{String: "+4712345678", Valid: true}
		ann.Boss = &staffMember{tenancy: tenancy{"t1"}, Team: []*staffMember{ann}}
		tool := supplying(ann)
		require.NoError(t, tool.Err())
		require.Equal(t, "ran", tool.Call(t.Context(), "{}").Text, "its links form a cycle")

		change(ann)
		res := tool.Call(t.Context(), "{}")
		assert.Equal(t, toolbelt.StatusSkipped, res.Status)
		assert.ErrorContains(t, res.Err, broken)
		assert.NotContains(t, res.Text, "breaks")
	}
}

func TestSuppliedValuesOfOtherShapes(t *testing.T) {
	statusOf := func(tool *toolbelt.Callable) string { return tool.Call(t.Context(), "{}").Status.String() }
	assert.Equal(t, "skipped", statusOf(supplying(tenancy{})))
	assert.Equal(t, "skipped", statusOf(supplying([1]tenancy{})))
	assert.Equal(t, "skipped", statusOf(supplying(tenancy{}, toolbelt.Validator(validator.New()))))
	assert.Equal(t, "skipped", statusOf(supplying(tenancy{"t"}, toolbelt.Tags[tenancy](map[string]string{"Tenant": `validate:"min=2"`}))))
	assert.Equal(t, "ok", statusOf(supplying((*tenancy)(nil))))

	type untagged struct{ Name string }
	own := validator.New()
	own.RegisterStructValidation(func(level validator.StructLevel) { level.ReportError("", "Name", "Name", "known", "") }, untagged{})
	assert.Equal(t, "skipped", statusOf(supplying(untagged{}, toolbelt.Validator(own))))
	assert.Equal(t, "ok", statusOf(supplying(http.DefaultClient, toolbelt.Validator(own))))
	assert.Equal(t, "ok", statusOf(supplying(tenancy{}, toolbelt.Tags[withUser[tenancy]](map[string]string{"User": `validate:"-"`}))))
}

type offices map[string]tenancy

func TestWhatASuppliedValueLeavesOutHasNoRules(t *testing.T) {
	type profile struct {
		offices
		Home    toolbelt.Nullable[tenancy]
		Work    sql.Null[tenancy]
		Spare   *tenancy         `validate:"omitempty"`
		Former  []tenancy        `validate:"dive,omitempty"`
		Mails   []sql.NullString `validate:"dive,omitempty,email"`
		Hobbies map[string]int   `validate:"dive,keys,oneof=swim dive,endkeys,min=1"`
	}
	valid := profile{
		offices: offices{"Oslo": {"t"}}, Former: []tenancy{{}}, Hobbies: map[string]int{"dive": 1},
		Mails: []sql.NullString{{}, {String: "ann@example.com", Valid: true}},
	}
	assert.Equal(t, "ran", supplying(valid).Call(t.Context(), "{}").Text)

	for name, change := range map[string]func(*profile){
		"an embedded map": func(p *profile) { p.offices = offices{"Oslo": {}} },
		"a Nullable":      func(p *profile) { p.Home.Present = true },
		"a sql.Null":      func(p *profile) { p.Work.Valid = true },
		"a pointer":       func(p *profile) { p.Spare = new(tenancy) },
		"a wrapped item":  func(p *profile) { p.Mails = []sql.NullString{{String: "ann", Valid: true}} },
	} {
		broken := valid
		change(&broken)
		assert.ErrorContains(t, supplying(broken).Call(t.Context(), "{}").Err, "breaks its rule", name)
	}
}

func TestRulesInASuppliedValueThatCannotRunAreMistakes(t *testing.T) {
	type session struct {
		sync.Mutex
		ID string `validate:"required"`
	}
	assert.ErrorContains(t, supplying(new(session)).Err(), "has rules and a lock")

	type booking struct {
		Day string `binding:"bookable"`
	}
	assert.ErrorContains(t, supplying(booking{}).Err(), `booking.Day: binding:"bookable": there is no rule`)

	type purse struct {
		Coins big.Int `validate:"gte=0"`
	}
	assert.ErrorContains(t, supplying(purse{}).Err(), "validator cannot use it here")

	type tally struct {
		Counts []big.Int `validate:"dive,gte=0"`
	}
	assert.ErrorContains(t, supplying(tally{}).Err(), "validator cannot use it here")

	type stay struct {
		To int `validate:"gtfield=Form"`
	}
	assert.ErrorContains(t, supplying(stay{}).Err(), "has no field Form")
}
