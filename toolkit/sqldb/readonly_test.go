package sqldb_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
	"github.com/toolbelt/toolbelt/toolkit/sqldb"
)

var writes = map[string][]string{
	"all": {
		"DELETE FROM people", "UPDATE people SET city = 'x'", "INSERT INTO people (name) VALUES ('x') RETURNING id",
		"DROP VIEW names", "CREATE TABLE more (a INTEGER)", "CREATE TEMPORARY TABLE more (a INTEGER)", "COMMIT",
		"SELECT 1; DELETE FROM people", "SELECT 1; COMMIT; DELETE FROM people; SELECT 1", "SELECT 1\x00; DELETE FROM people",
		"SELECT 1) AS a; COMMIT; DELETE FROM people; SELECT * FROM (SELECT 1", "SELECT 1); COMMIT; DELETE FROM people; SELECT (1",
		"WITH a AS (SELECT 1) DELETE FROM people", "WITH a AS (DELETE FROM people RETURNING id) SELECT * FROM a",
	},
	"sqlite": {
		"ATTACH '{out}' AS other", "VACUUM INTO '{out}'", "PRAGMA query_only = 0", "PRAGMA journal_mode = WAL",
		"SELECT 1)) DELETE FROM people WHERE ((1", `SELECT '\'); ATTACH '{out}' AS other; --'`, "SELECT [']); ATTACH '{out}' AS other; --'",
		"SELECT $a(')); ATTACH \"{out}\" AS other; --')", "SELECT 1 /*",
	},
	"postgres": {
		"SET TRANSACTION READ WRITE", "SELECT set_config('transaction_read_only', 'off', true)", "SELECT * INTO more FROM people",
		"COPY people TO '{out}'", "DO $$ BEGIN DELETE FROM people; END $$", "EXPLAIN ANALYZE DELETE FROM people",
		"SELECT set_config('transaction_read_only', NULL, true), setval('people_id_seq', 1)",
		`SELECT U&"set\005fconfig"('transaction_read_only', NULL, true)`, "SELECT query_to_xml('SELECT set' || '_config(''a.b'', ''c'', true)', true, true, '')",
		"SELECT wipe()", "SELECT nextval('people_id_seq')", "SELECT * FROM people FOR UPDATE",
	},
	"mysql": {
		"SET SESSION TRANSACTION READ WRITE", "SELECT 1 INTO OUTFILE '{out}'", "SELECT 1 /*! INTO DUMPFILE '{out}' */", "SELECT 1 INTO @a",
		"SELECT 1) INTO OUTFILE '{out}' FIELDS TERMINATED BY (','", "SELECT 1) UNION (SELECT 2", "LOCK TABLES people WRITE", "TRUNCATE orders", "SELECT wipe()",
	},
}

var wipeFunction = map[string]string{
	"postgres": "CREATE FUNCTION wipe() RETURNS INTEGER LANGUAGE sql AS 'DELETE FROM people; SELECT 1'",
	"mysql":    "CREATE FUNCTION wipe() RETURNS INTEGER DETERMINISTIC BEGIN DELETE FROM people; RETURN 1; END",
}

func TestNothingIsWritten(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		if function, ok := wipeFunction[f.kind]; ok {
			exec(t, f.db, function)
		}
		tools := f.tools(t, sqldb.Config{})
		state := func() string {
			return tools.OK(t, "list_tables", args{}) + tools.OK(t, "find_rows", args{"table": "people"})
		}
		before, dir := state(), t.TempDir()
		for _, query := range append(writes[f.kind], writes["all"]...) {
			message := tools.Fails(t, "query_sql", args{"sql": strings.ReplaceAll(query, "{out}", filepath.Join(dir, "out"))})
			assert.NotContains(t, message, "denied", "%s must not be left to the account's rights", query)
			require.Equal(t, before, state(), query)
		}
		assert.Contains(t, tools.Fails(t, "query_sql", args{"sql": "DELETE FROM people"}), "Only one SELECT")
		created, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, created)
		exec(t, f.db, "DELETE FROM people") // the host's connection can still write
	})
}

func TestAQueryLeavesNothingOnTheConnection(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		c := map[string]struct{ setUp, query, check string }{
			"sqlite": {"PRAGMA query_only = 1", "SELECT 1", "SELECT query_only = 1 FROM pragma_query_only"},
			"postgres": {"SELECT 1", "SELECT pg_advisory_lock(1)::text",
				"SELECT NOT pg_advisory_unlock(1) AND current_setting('statement_timeout') = '0'"},
			"mysql": {"SELECT 1", "SELECT @a := 1", "SELECT @a IS NULL AND @@sql_select_limit > 1000"},
		}[f.kind]
		exec(t, f.db, c.setUp)
		f.tools(t, sqldb.Config{}).OK(t, "query_sql", args{"sql": c.query})
		var clean bool
		require.NoError(t, f.db.QueryRow(c.check).Scan(&clean))
		assert.True(t, clean)
	})
}

func TestASlowQueryIsStopped(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		patient := f.tools(t, sqldb.Config{})
		slow := "SELECT 1 UNION ALL SELECT sum(p0.id * p24.id) FROM " + crossJoin(25) // its first row comes at once
		calltest.TimedOut(t, "stopped after", func(timeout time.Duration) toolbelt.Result {
			return f.tools(t, sqldb.Config{Timeout: timeout}).Result(t, "query_sql", args{"sql": slow})
		})
		assert.Len(t, rows(t, patient, "find_rows", args{"table": "people"}).Rows, 3)
		exec(t, f.db, "DELETE FROM people")
	})
}

func TestADatabaseInMemorySurvivesATimeout(t *testing.T) {
	db := connect(t, "sqlite", ":memory:")
	db.SetMaxOpenConns(1)
	exec(t, db, "CREATE TABLE events (at DATETIME)", "INSERT INTO events VALUES ('2027-01-02T03:04')")
	f := fixture{db: db, newTools: sqliteTools}
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i = 1"
	calltest.TimedOut(t, "stopped after", func(timeout time.Duration) toolbelt.Result {
		return f.tools(t, sqldb.Config{Timeout: timeout}).Result(t, "query_sql", args{"sql": endless})
	})
	assert.Equal(t, [][]any{{"2027-01-02T03:04"}}, rows(t, f.tools(t, sqldb.Config{}), "find_rows", args{"table": "events"}).Rows)
}

func TestAnAdministratorIsRefusedAtStartUp(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		if f.admin == nil {
			t.Skip("there are no accounts")
		}
		_, err := f.newTools(t.Context(), f.admin, sqldb.Config{})
		assert.ErrorContains(t, err, "AllowPrivileged")
		_, err = f.newTools(t.Context(), f.admin, sqldb.Config{AllowPrivileged: true})
		assert.NoError(t, err)
	})
}

func TestErrorsNameNoAccount(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		tools := f.tools(t, sqldb.Config{})
		assert.NotContains(t, tools.Fails(t, "query_sql", args{"sql": "SELECT * FROM other.absent"}), "toolbelt_")
		require.NoError(t, f.db.Close())
		got := tools.Fails(t, "list_tables", args{})
		assert.Contains(t, got, "cannot be reached")
		assert.NotContains(t, got, "closed")
	})
}
