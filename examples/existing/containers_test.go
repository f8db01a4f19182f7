package main

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// asSent returns the text that pgx would send to PostgreSQL for a value.
func asSent(t *testing.T, oid uint32, value any) string {
	t.Helper()
	text, err := pgtype.NewMap().Encode(oid, pgtype.TextFormatCode, value, []byte{})
	require.NoError(t, err)
	if text == nil {
		return "NULL"
	}
	return string(text)
}

func TestARangeIsItsEnds(t *testing.T) {
	type row struct {
		Seats pgtype.Range[pgtype.Int4] `json:"seats"`
	}
	tool := echo[row](t)
	for args, want := range map[string]string{
		`{"seats":{"lower":1,"upper":5}}`:               "[1,5)",
		`{"seats":{"lower":0,"upper":5,"bounds":"(]"}}`: "(0,5]",
		`{"seats":{"upper":5}}`:                         "(,5)",
		`{"seats":{"bounds":"empty"}}`:                  "empty",
		`{}`:                                            "NULL",
	} {
		res := tool.Call(t.Context(), args)
		require.Equal(t, toolbelt.StatusOK, res.Status, res.Text)
		assert.Equal(t, want, asSent(t, pgtype.Int4rangeOID, res.Value.(row).Seats))
		assert.Equal(t, res.Value, tool.Call(t.Context(), res.Text).Value, "what it returns, it accepts")
	}
	assert.Equal(t, toolbelt.StatusInvalid, tool.Call(t.Context(), `{"seats":{"lower":1,"bounds":"empty"}}`).Status)
}

func TestAnArrayIsAList(t *testing.T) {
	type row struct {
		Tags pgtype.Array[pgtype.Text] `json:"tags" binding:"omitempty,max=2"`
	}
	tool := echo[row](t)
	for args, want := range map[string]string{`{"tags":["a",null]}`: "{a,NULL}", `{"tags":[]}`: "{}", `{"tags":null}`: "NULL"} {
		res := tool.Call(t.Context(), args)
		require.Equal(t, args, res.Text)
		assert.Equal(t, want, asSent(t, pgtype.TextArrayOID, res.Value.(row).Tags))
	}
	assert.Equal(t, toolbelt.StatusInvalid, tool.Call(t.Context(), `{"tags":["a","b","c"]}`).Status)

	grid := toolbelt.Func("grid", "", func(context.Context, struct{}) (cells pgtype.Array[int32], err error) {
		err = pgtype.NewMap().Scan(pgtype.Int4ArrayOID, pgtype.TextFormatCode, []byte("{{1,2,3},{4,5,6}}"), &cells)
		return cells, err
	})
	assert.Equal(t, "[[1,2,3],[4,5,6]]", grid.Call(t.Context(), `{}`).Text)
}

func TestAColumnThatIsDeclaredAsATimeIsOne(t *testing.T) {
	type row struct {
		Seen zeronull.Timestamptz `json:"seen"`
	}
	tool := echo[row](t)
	for _, args := range []string{`{"seen":"2027-01-02T10:00:00Z"}`, `{"seen":null}`} {
		assert.Equal(t, args, tool.Call(t.Context(), args).Text)
	}
}
