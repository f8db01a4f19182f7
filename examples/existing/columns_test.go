package main

import (
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

func TestColumnsRefuseWhatPgxWouldMisread(t *testing.T) {
	type row struct {
		Time     pgtype.Time     `json:"time"`
		Bits     pgtype.Bits     `json:"bits"`
		Interval pgtype.Interval `json:"interval"`
		Date     pgtype.Date     `json:"date"`
		Amount   pgtype.Numeric  `json:"amount" binding:"omitempty,gt=0,lte=500"`
	}
	tool := echo[row](t)
	for _, args := range []string{
		`{"time":"25:61:00"}`, `{"time":"-1:00:00"}`, `{"bits":"1x"}`, `{"interval":"99999999999 day"}`,
		`{"interval":"1 days 2 days"}`, `{"date":"infinity"}`, `{"amount":0}`, `{"amount":500.0000000000000000001}`,
	} {
		assert.Equal(t, toolbelt.StatusInvalid, tool.Call(t.Context(), args).Status, args)
	}
	for _, args := range []string{
		`{"time":"24:00:00"}`, `{"bits":"101"}`, `{"interval":"1 year 2 mons -3 days 04:05:06.5"}`, `{"interval":"2 day"}`, `{"amount":0.01}`,
	} {
		first := tool.Call(t.Context(), args)
		assert.Equal(t, toolbelt.StatusOK, first.Status, first.Text)
		assert.Equal(t, first.Text, tool.Call(t.Context(), first.Text).Text, "what it returns, it accepts")
	}
}
