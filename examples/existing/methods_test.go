package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

type resolvedPayment struct {
	Amount int `json:"amount"`
}

func (p *resolvedPayment) Resolve(huma.Context) []error {
	if p.Amount <= 0 {
		return []error{errors.New("the amount must be positive")}
	}
	return nil
}

type checkedPayment struct{ resolvedPayment }

func (p *checkedPayment) Validate() error { return errors.Join(p.Resolve(nil)...) }

type role string

func (role) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: "string", Enum: []any{"user"}}
}

func TestRulesInHumasMethodsAreNotLost(t *testing.T) {
	assert.ErrorContains(t, mirror[resolvedPayment]().Err(), "Resolve of main.resolvedPayment is for huma")
	assert.Equal(t, toolbelt.StatusInvalid, echo[checkedPayment](t).Call(t.Context(), `{"amount":-5}`).Status)

	type member struct {
		Role role `json:"role"`
	}
	assert.ErrorContains(t, mirror[member]().Err(), "Schema of main.role is for huma")
	listed := echo[member](t, toolbelt.Enum[role]("user"))
	assert.Equal(t, toolbelt.StatusInvalid, listed.Call(t.Context(), `{"role":"admin"}`).Status)
}

// lockedResult is laid out as the sql.Result of database/sql is.
type lockedResult struct {
	sync.Locker
	id int64
}

func (r lockedResult) LastInsertId() (int64, error) { return r.id, nil }
func (r lockedResult) RowsAffected() (int64, error) { return driver.RowsAffected(1).RowsAffected() }

func TestWhatAStatementDidIsShown(t *testing.T) {
	insert := toolbelt.Func("insert", "", func(context.Context, struct{}) (sql.Result, error) { return lockedResult{new(sync.Mutex), 7}, nil })
	assert.Equal(t, `{"last_insert_id":7,"rows_affected":1}`, insert.Call(t.Context(), `{}`).Text)

	update := toolbelt.Func("update", "", func(context.Context, struct{}) (pgconn.CommandTag, error) {
		return pgconn.NewCommandTag("UPDATE 3"), nil
	})
	assert.Equal(t, `{"rows_affected":3}`, update.Call(t.Context(), `{}`).Text)
}
