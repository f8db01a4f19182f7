package sqlstore_test

import (
	"database/sql"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

func TestReplicasMayStartAtOnce(t *testing.T) {
	each(t, append([]kind{libpqKind}, ordinaryKinds...), func(t *testing.T, d database) {
		var group sync.WaitGroup
		for range 8 {
			db := d.pool(t)
			group.Go(func() {
				_, err := d.open(t.Context(), db, sqlstore.Options{})
				assert.NoError(t, err)
			})
		}
		group.Wait()
	})
}

func TestManualMigration(t *testing.T) {
	each(t, ordinaryKinds, func(t *testing.T, d database) {
		db := d.pool(t)
		opts := sqlstore.Options{Table: "order", ManualMigration: true} // a reserved word
		_, err := d.open(t.Context(), db, opts)
		require.ErrorContains(t, err, "ManualMigration")

		ddl, err := d.ddl(opts)
		require.NoError(t, err)
		run(t, db, ddl)
		store, err := d.open(t.Context(), db, opts)
		require.NoError(t, err)
		mustSwap(t, store, "key", nil, []byte("value"), time.Hour)
		assert.Nil(t, mustGet(t, d.store(t), "key"), "another table has other records")
	})
}

func TestUserWhoMayNotCreateTablesCanUseOne(t *testing.T) {
	d := mysqlKind.newDatabase(t)
	d.store(t)
	config, err := mysql.ParseDSN(d.source)
	require.NoError(t, err)
	config.User = newName()
	config.Passwd = newName()
	admin := d.pool(t)
	run(t, admin, "CREATE USER "+config.User+" IDENTIFIED BY '"+config.Passwd+"'")
	defer run(t, admin, "DROP USER "+config.User)
	run(t, admin, "GRANT SELECT, INSERT, UPDATE, DELETE ON toolbelt_records TO "+config.User)

	store := database{d.kind, config.FormatDSN()}.store(t)
	mustSwap(t, store, "key", nil, ofParts('a', 2), time.Hour)
}

func TestTableInASchema(t *testing.T) {
	currentSchema := map[string]string{"postgres": "SELECT current_schema()", "mysql": "SELECT DATABASE()"}
	each(t, []kind{postgresKind, mysqlKind}, func(t *testing.T, d database) {
		var schema string
		require.NoError(t, d.pool(t).QueryRowContext(t.Context(), currentSchema[d.name]).Scan(&schema))
		elsewhere := d.newDatabase(t).pool(t)
		store, err := d.open(t.Context(), elsewhere, sqlstore.Options{Table: schema + ".toolbelt_records"})
		require.NoError(t, err)
		mustSwap(t, store, "key", nil, []byte("value"), time.Hour)
		assert.Equal(t, 1, countRows(t, d.pool(t)))
	})
}

func TestAnotherTableOfThatNameIsLeftAlone(t *testing.T) {
	each(t, ordinaryKinds, func(t *testing.T, d database) {
		db := d.pool(t)
		run(t, db, `CREATE TABLE toolbelt_records (id integer, expires_at bigint)`)
		run(t, db, `INSERT INTO toolbelt_records VALUES (1, 0)`)
		_, err := d.open(t.Context(), db, sqlstore.Options{})
		assert.ErrorContains(t, err, "record_key")
		assert.Equal(t, 1, countRows(t, db))
	})
}

func TestBadTableNamesAreRefused(t *testing.T) {
	db := sqliteKind.newDatabase(t).pool(t)
	for _, name := range []string{"a b", `a"b`, "a`b", "a;b", "a?", "a\n", "a.b.c", ".a", "main.a", "é", strings.Repeat("a", 57)} {
		opts := sqlstore.Options{Table: name}
		_, err := sqlstore.SQLite(t.Context(), db, opts)
		assert.ErrorContains(t, err, "Options.Table", name)
		_, err = sqlstore.SQLiteDDL(opts)
		assert.ErrorContains(t, err, "Options.Table", name)
	}
}

func TestPoolsThatWouldLoseRecordsAreRefused(t *testing.T) {
	t.Run("nil", func(t *testing.T) {
		_, err := sqlstore.Postgres(t.Context(), (*sql.DB)(nil), sqlstore.Options{})
		assert.ErrorContains(t, err, "nil")
	})
	t.Run("sqlite in memory", func(t *testing.T) {
		db := connect(t, "sqlite", ":memory:")
		_, err := sqlstore.SQLite(t.Context(), db, sqlstore.Options{})
		assert.ErrorContains(t, err, "SetMaxOpenConns(1)")
		db.SetMaxOpenConns(1)
		_, err = sqlstore.SQLite(t.Context(), db, sqlstore.Options{})
		assert.NoError(t, err)
	})
	t.Run("mysql without autocommit", func(t *testing.T) {
		d := mysqlKind.with("", "mysql", "autocommit=0").newDatabase(t)
		_, err := sqlstore.MySQL(t.Context(), d.pool(t), sqlstore.Options{})
		assert.ErrorContains(t, err, "autocommit=1")
	})
}

func TestVersion1OfTheTableOpens(t *testing.T) {
	fixture, err := os.ReadFile("testdata/table-v1.sql")
	require.NoError(t, err)
	d := sqliteKind.newDatabase(t)
	run(t, d.pool(t), string(fixture))

	store := d.store(t)
	assert.Equal(t, "head, tail", string(mustGet(t, store, "parts")))
	assert.Nil(t, mustGet(t, store, "expired"))
	mustSwap(t, store, "short", []byte("value"), []byte("next"), time.Hour)
	wait, err := store.Take(t.Context(), "empty bucket", 5, time.Hour)
	require.NoError(t, err)
	assert.Positive(t, wait)
}
