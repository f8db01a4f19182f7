package sqldb_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
	"github.com/toolbelt/toolbelt/toolkit/sqldb"
)

func TestListAndDescribe(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{})
		describe := func(table string) string { return tools.OK(t, "describe_table", args{"table": table}) }
		assert.Equal(t, describe("names")+"\n\n"+describe("orders")+"\n\n"+describe("people"), tools.OK(t, "list_tables", args{}))
		assert.Equal(t, describe("orders"), tools.OK(t, "list_tables", args{"contains": "ORD"}))
		assert.Regexp(t, `(?i)\n.name. (varchar|character varying)\(40\) NOT NULL\n.city. .* DEFAULT '?Oslo(?s:.*)PRIMARY KEY \(.id.\)$`,
			tools.OK(t, "describe_table", args{"table": "People"}))
		assert.Contains(t, tools.OK(t, "describe_table", args{"table": "orders"}), "FOREIGN KEY (person) REFERENCES people(id)")
		assert.Equal(t, `there is no table "person"; the tables are: names, orders, people`, tools.Fails(t, "describe_table", args{"table": "person"}))

		if f.kind == "postgres" {
			exec(t, f.db, "CREATE SCHEMA old", "CREATE TABLE old.people (gone INTEGER)")
			assert.Equal(t, []string{"gone"}, rows(t, tools, "find_rows", args{"table": "old.people"}).Columns)
			assert.Len(t, rows(t, tools, "find_rows", args{"table": "public.people"}).Rows, 3)
		}
	})
}

func TestALargeSchemaIsListedByName(t *testing.T) {
	f := newSQLite(t)
	for i := range 41 {
		exec(t, f.db, fmt.Sprintf("CREATE TABLE t%02d (id INTEGER)", i))
	}
	tools := f.tools(t, sqldb.Config{})
	assert.Contains(t, tools.OK(t, "list_tables", args{}), "t39 (table)\nt40 (table)\n[Describe a table")
	assert.Equal(t, "t40 (table)\n`id` INTEGER", tools.OK(t, "list_tables", args{"contains": "40"}))
}

func TestAllowedValuesAreListed(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		const checked = "size VARCHAR(9) CHECK (size IN ('small', 'large'))"
		exec(t, f.db, map[string][]string{
			"sqlite": {"CREATE TABLE tickets (state TEXT, " + checked + ", CHECK(state IN ('open', 'on hold')))"},
			"mysql":  {"CREATE TABLE tickets (state ENUM('open', 'on hold'), " + checked + ")"},
			"postgres": {
				"CREATE TYPE state AS ENUM ('open', 'on hold')", "CREATE DOMAIN colour AS TEXT CHECK (VALUE IN ('red', 'green'))",
				"CREATE TABLE tickets (state state, " + checked + ", history state[], colour colour)",
			},
		}[f.kind]...)
		got := f.tools(t, sqldb.Config{}).OK(t, "describe_table", args{"table": "tickets"})
		assert.Regexp(t, `state.*'open', ?'on hold'`, got)
		assert.Regexp(t, `size.*'small.*'large`, got)
		if f.kind == "postgres" {
			assert.Regexp(t, `history.*'open', 'on hold'.*\n.*colour.*'red'`, got)
		}
	})
}

func TestAQueryKeepsItsOrderAndLimit(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{})
		const ordered = "SELECT name FROM people ORDER BY name DESC"
		cases := map[string][]any{
			ordered + " LIMIT 2":                   {"Cy 100%", "Bo"},
			ordered + " LIMIT 1000 OFFSET 1":       {"Bo", "Ada"},
			ordered + " LIMIT 2 -- not LIMIT 1000": {"Cy 100%", "Bo"},
			"WITH p AS (" + ordered + " LIMIT 2) SELECT name FROM p ORDER BY name LIMIT 1 /* one */":                  {"Bo"},
			"SELECT name FROM people WHERE id IN (SELECT id FROM (SELECT id FROM people LIMIT 9) p) ORDER BY id DESC": {"Cy 100%", "Bo", "Ada"},
		}
		if f.kind != "sqlite" {
			cases["("+ordered+" LIMIT 2)"] = []any{"Cy 100%", "Bo"}
			cases["("+ordered+")"] = []any{"Cy 100%", "Bo", "Ada"}
			cases["("+ordered+" LIMIT 1) UNION (SELECT name FROM people ORDER BY name LIMIT 1) ORDER BY name"] = []any{"Ada", "Cy 100%"}
		}
		if f.kind == "mysql" {
			cases[ordered+" LIMIT 1, 1000"] = []any{"Bo", "Ada"}
		}
		for query, want := range cases {
			got := rows(t, tools, "query_sql", args{"sql": query})
			assert.Equal(t, want, firstColumn(got), query)
			assert.Equal(t, []string{"name"}, got.Columns, query)
		}
		const sameNames = "SELECT a.name, b.name, -a.id AS n FROM people a, people b WHERE a.id = b.id AND a.id > $1 ORDER BY n"
		for _, query := range []string{sameNames, sameNames + " LIMIT 2 -- two", "WITH unused AS (SELECT 1) " + sameNames + " LIMIT 2"} {
			got := rows(t, tools, "query_sql", args{"sql": f.sql(query), "params": []any{1}})
			assert.Equal(t, [][]any{{"Cy 100%", "Cy 100%", int64(-3)}, {"Bo", "Bo", int64(-2)}}, got.Rows, query)
		}
		assert.Equal(t, [][]any{{"Bo", "Bo", int64(-2)}}, rows(t, tools, "query_sql", args{"sql": f.sql(sameNames + " LIMIT $2 OFFSET 1"), "params": []any{0, 1}}).Rows)
	})
}

func TestQuery(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{})
		for want, call := range map[string]args{
			`[["Cy 100%"],["Bo"],["Ada"]]`: {"sql": "SELECT name FROM people ORDER BY name DESC;\r\n-- done"},
			`[["Cy 100%"]]`:                {"sql": f.sql("SELECT name FROM people WHERE id > $1 AND active = $2"), "params": []any{1, true}},
			`[["Ada"]]`:                    {"sql": f.sql("SELECT name FROM people ORDER BY id LIMIT $1 -- one"), "params": []any{1}},
			`[]`:                           {"sql": f.sql("SELECT name FROM people WHERE name = $1"), "params": []any{"' OR ''='"}},
			`[["drop; -- table"]]`:         {"sql": "/* ; */ select 'drop; -- table'"},
			`[[3]]`:                        {"sql": "\ufeffWITH n AS (SELECT count(*) AS c FROM people) SELECT c FROM n"},
			`[[1,2]]`:                      {"sql": "SELECT a.id, b.id FROM people a JOIN people b ON b.id = a.id + 1 WHERE a.id = 1"},
			`[[2],[1]]`:                    {"sql": "SELECT 1 AS n UNION SELECT 2 ORDER BY n DESC"},
		} {
			assert.Contains(t, tools.OK(t, "query_sql", call), `"rows":`+want+"}")
		}
		assert.Contains(t, tools.Fails(t, "query_sql", args{"sql": "SELECT nope FROM people"}), "nope")
		assert.Contains(t, tools.Fails(t, "query_sql", args{"sql": f.sql("SELECT name FROM people WHERE id = $1")}), "argument")
		assert.Contains(t, tools.Fails(t, "query_sql", args{"sql": f.sql("SELECT $1"), "params": []any{args{}}}), "params[0]")
	})
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		_, err := f.db.Exec(f.sql("INSERT INTO orders VALUES (9007199254740993, NULL, 12.5, '2027-01-02', $1, $2), (9007199254740992, 1, 0, NULL, '', NULL)"),
			strings.Repeat("é", 5000), []byte("ab"))
		require.NoError(t, err)
		got := rows(t, f.tools(t, sqldb.Config{}), "find_rows", args{"table": "orders", "where": []args{{"column": "id", "value": 9007199254740993}}})
		var total any = "12.50"
		if f.kind == "sqlite" {
			total = 12.5
		}
		assert.Equal(t, [][]any{{int64(9007199254740993), nil, total, "2027-01-02", strings.Repeat("é", 2000) + "… [10000 bytes]", "0x6162"}}, got.Rows)
		assert.Contains(t, got.Notes[0], "substr")
	})
}

func TestTheRowLimitSaysWhenItWasHit(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{MaxRows: 2})
		for query, more := range map[string]bool{"SELECT id FROM people": true, "SELECT id FROM people LIMIT 99": true, "SELECT id FROM people LIMIT 2": false} {
			got := rows(t, tools, "query_sql", args{"sql": query})
			assert.Len(t, got.Rows, 2)
			assert.Equal(t, more, got.More, query)
			assert.Equal(t, more, len(got.Notes) == 1, query)
		}
		assert.Contains(t, tools.OK(t, "find_rows", args{"table": "people", "limit": 99}), "Continue with offset=2")
		assert.Equal(t, []any{int64(3)}, firstColumn(rows(t, tools, "find_rows", args{"table": "people", "offset": 2})))

		wide := rows(t, f.tools(t, sqldb.Config{}), "query_sql", args{"sql": "SELECT '" + strings.Repeat("x", 3500) + "' AS x FROM " + crossJoin(20) + " LIMIT 1000000000"})
		assert.Len(t, wide.Rows, 6)
		assert.True(t, wide.More)
	})
}

// crossJoin has 3^n rows.
func crossJoin(n int) string {
	tables := make([]string, n)
	for i := range tables {
		tables[i] = fmt.Sprintf("people p%d", i)
	}
	return strings.Join(tables, " CROSS JOIN ")
}

func TestFindRows(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{})
		for _, c := range []struct {
			where []args
			want  []any
		}{
			{[]args{{"column": "NAME", "value": "Bo"}}, []any{"Bo"}},
			{[]args{{"column": "name", "value": 0}}, nil},
			{[]args{{"column": "name", "value": "x' OR '1'='1"}}, nil},
			{[]args{{"column": "active", "value": false}}, []any{"Bo"}},
			{[]args{{"column": "id", "op": "gt", "value": "1"}, {"column": "id", "op": "le", "value": 2}}, []any{"Bo"}},
			{[]args{{"column": "id", "op": "in", "value": []int{3, 1}}}, []any{"Ada", "Cy 100%"}},
			{[]args{{"column": "city", "op": "ne", "value": "Oslo"}}, []any{"Bo", "Cy 100%"}},
			{[]args{{"column": "city", "op": "is_null"}}, []any{"Bo"}},
			{[]args{{"column": "name", "op": "contains", "value": "%"}}, []any{"Cy 100%"}},
			{[]args{{"column": "name", "op": "contains", "value": "_"}}, nil},
			{[]args{{"column": "city", "op": "starts_with", "value": "zü"}}, []any{"Cy 100%"}},
		} {
			assert.Equal(t, c.want, firstColumn(rows(t, tools, "find_rows", args{"table": "people", "columns": []string{"name"}, "where": c.where})), c.where)
		}
		assert.Equal(t, []any{"Cy 100%", "Bo"}, firstColumn(rows(t, tools, "find_rows", args{"table": "names", "order_by": "name", "descending": true, "limit": 2})))
		for want, call := range map[string]args{
			"no table":    {"table": "people WHERE 1=1"},
			"no column":   {"table": "people", "columns": []string{"count(*)"}},
			"columns are": {"table": "people", "order_by": "id; DROP TABLE people"},
			`"1=1 OR id"`: {"table": "people", "where": []args{{"column": "1=1 OR id", "value": 1}}},
			"use is_null": {"table": "people", "where": []args{{"column": "city", "value": nil}}},
			"a list":      {"table": "people", "where": []args{{"column": "id", "op": "in", "value": 1}}},
		} {
			assert.Contains(t, tools.Fails(t, "find_rows", call), want)
		}
	})
}

func TestAnOddNameStaysAName(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		const table, column = "a\"b`; --", "it's ? $9"
		exec(t, f.db, f.sql("CREATE TABLE \"a\"\"b`; --\" (\"it's ? $9\" INTEGER)"))
		tools := f.tools(t, sqldb.Config{Insert: []string{table}})
		tools.OK(t, "insert_row", args{"table": table, "values": args{column: 7}})
		got := rows(t, tools, "find_rows", args{"table": table, "where": []args{{"column": column, "value": 7}}})
		assert.Equal(t, sqldb.Rows{Columns: []string{column}, Rows: [][]any{{int64(7)}}}, got)
	})
}

func TestInsert(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, spec := range f.tools(t, sqldb.Config{}).Specs() {
			assert.True(t, spec.ReadOnly, spec.Name)
		}
		_, err := f.newTools(t.Context(), f.db, sqldb.Config{Insert: []string{"absent"}})
		assert.ErrorContains(t, err, `no table "absent"`)

		tools := f.tools(t, sqldb.Config{Insert: []string{"PEOPLE"}})
		call := args{"table": "people", "values": args{"name": "D'); --", "active": true}}
		assert.JSONEq(t, `{"inserted_into":"people","key":{"id":4}}`, tools.OK(t, "insert_row", call))
		assert.Equal(t, [][]any{{"D'); --", "Oslo"}}, rows(t, tools, "query_sql", args{"sql": "SELECT name, city FROM people WHERE id = 4 AND active"}).Rows)
		tools.OK(t, "insert_row", args{"table": "people", "values": args{"name": "Di", "city": nil}})
		assert.Equal(t, [][]any{{nil}}, rows(t, tools, "query_sql", args{"sql": "SELECT city FROM people WHERE name = 'Di'"}).Rows)
		for want, call := range map[string]args{
			"No row was added": call,
			"only to: people":  {"table": "orders", "values": args{"id": 1}},
			"no column":        {"table": "people", "values": args{"title": "E"}},
			"named twice":      {"table": "people", "values": args{"name": "E", "NAME": "F"}},
		} {
			assert.Contains(t, tools.Fails(t, "insert_row", call), want)
		}
	})
}

func TestSQLiteIgnoresTheCaseOfAnyLetter(t *testing.T) {
	f := newSQLite(t)
	exec(t, f.db, "CREATE TABLE words (word TEXT)", "INSERT INTO words VALUES ('Zürich'), ('Москва'), ('a*[b]?^'), ('axbc^')")
	tools := f.tools(t, sqldb.Config{})
	for part, want := range map[string]string{"ÜR": "Zürich", "мОСК": "Москва", "A*[B]?^": "a*[b]?^"} {
		found := rows(t, tools, "find_rows", args{"table": "words", "where": []args{{"column": "word", "op": "contains", "value": part}}})
		assert.Equal(t, []any{want}, firstColumn(found), part)
	}
}

func TestAnUnconfirmedInsertHasAnUnknownOutcome(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		const trigger = "CREATE TRIGGER stop AFTER INSERT ON people FOR EACH ROW "
		exec(t, f.db, map[string][]string{
			"sqlite": {trigger + "BEGIN SELECT sum(p0.id * p24.id) FROM " + crossJoin(25) + "; END"},
			"postgres": {
				"CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END'",
				trigger + "EXECUTE FUNCTION stop()",
			},
			"mysql": {trigger + "KILL CONNECTION_ID()"},
		}[f.kind]...)
		result := calltest.TimedOut(t, "did not confirm the row. The outcome is unknown", func(timeout time.Duration) toolbelt.Result {
			tools := f.tools(t, sqldb.Config{Insert: []string{"people"}, Timeout: timeout})
			return tools.Result(t, "insert_row", args{"table": "people", "values": args{"name": "Di"}})
		})
		assert.Equal(t, toolbelt.StatusInterrupted, result.Status, result.Text)
		assert.ErrorIs(t, result.Err, toolbelt.ErrOutcomeUnknown)
	})
}

func TestStrictInsertTakesAList(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{Insert: []string{"people"}, StrictInsert: true})
		values := []args{{"column": "name", "value": "Di"}, {"column": "city", "value": nil}}
		assert.JSONEq(t, `{"inserted_into":"people","key":{"id":4}}`, tools.OK(t, "insert_row", args{"table": "people", "values": values}))
		assert.Equal(t, [][]any{{"Di", nil}}, rows(t, tools, "query_sql", args{"sql": "SELECT name, city FROM people WHERE id = 4"}).Rows)
	})
}
