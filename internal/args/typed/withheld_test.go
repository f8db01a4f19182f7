package typed_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// Tenancy is embedded by the inputs below.
type Tenancy struct {
	Tenant string `json:"tenant"`
}

func assertNotSettable(t *testing.T, tool *toolbelt.Callable, args string) {
	t.Helper()
	require.NoError(t, tool.Err())
	assert.Contains(t, answer(t, tool, args), "unknown field")
}

func TestTheTagsOfAnEmbeddedStructCoverItsFields(t *testing.T) {
	type hosted struct {
		Tenancy `toolbelt:"host"`
	}
	assert.ErrorContains(t, mirror[hosted]().Err(), `Supply("tenant"`)
	supplied := mirror[hosted](toolbelt.Supply("tenant", func(context.Context) (string, error) { return "acme", nil }))
	assertNotSettable(t, supplied, `{"tenant":"other"}`)
	assert.Equal(t, `{"tenant":"acme"}`, answer(t, supplied, `{}`))

	type ignored struct {
		Tenancy `swaggerignore:"true" form:"-"`
	}
	assertNotSettable(t, mirror[ignored](), `{"tenant":"other"}`)

	type inTheBody struct {
		Tenancy `form:"-"`
	}
	assert.Equal(t, `{"tenant":"acme"}`, answer(t, mirror[inTheBody](), `{"tenant":"acme"}`))

	type mistyped struct {
		Tenancy `toolbelt:"secrt"`
	}
	assert.ErrorContains(t, mirror[mistyped]().Err(), `unknown toolbelt option "secrt"`)
}

func TestAFieldThatNoRequestFillsIsNotSettable(t *testing.T) {
	type query struct {
		Admin bool `form:"-"`
		ID    int  `form:"-" uri:"id"`
	}
	assertNotSettable(t, mirror[query](), `{"ID":1,"Admin":true}`)
	assert.Equal(t, `{"Admin":false,"ID":1}`, answer(t, mirror[query](), `{"ID":1}`))
}

type storedUser struct {
	Password string `json:"-" binding:"required,min=8"`
	Manager  *storedUser
}

func TestASuppliedModelCanBeTakenAsItIs(t *testing.T) {
	type order struct {
		User *storedUser `json:"user" validate:"required,structonly"`
	}
	own := new(storedUser)
	own.Manager = own
	for user, want := range map[*storedUser]toolbelt.Status{own: toolbelt.StatusOK, nil: toolbelt.StatusSkipped} {
		supply := toolbelt.Supply("user", func(context.Context) (*storedUser, error) { return user, nil })
		tool := toolbelt.Func("order", "", func(context.Context, order) (string, error) { return "ok", nil }, supply)
		assert.Equal(t, want, tool.Call(t.Context(), `{}`).Status)
	}
}

func TestCredentialHeadersAreSecrets(t *testing.T) {
	type exchange struct {
		Authorization string `header:"Authorization"`
		Session       string `cookie:"session"`
		Language      string `header:"Accept-Language"`
	}
	assert.Equal(t, `{"Language":"de"}`, answer(t, mirror[exchange](), `{"Authorization":"a","Session":"b","Language":"de"}`))
}

type transferInACall struct {
	To string `json:"to"`
}

func (in transferInACall) Validate(ctx context.Context) error {
	if in.To == toolbelt.Caller(ctx) {
		return toolbelt.Errorf("it cannot go to yourself")
	}
	return nil
}

func TestAValidateMethodMayTakeTheContext(t *testing.T) {
	ctx := toolbelt.WithCaller(t.Context(), "ann")
	assert.Contains(t, mirror[transferInACall]().Call(ctx, `{"to":"ann"}`).Text, "it cannot go to yourself")
	assert.Equal(t, toolbelt.StatusOK, mirror[transferInACall]().Call(ctx, `{"to":"bob"}`).Status)
}
