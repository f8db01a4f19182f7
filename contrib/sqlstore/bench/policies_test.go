// Package bench times each policy on each store, in one run. It is a module of its
// own so that no store depends on another.
package bench

import (
	"context"
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

// Each pool is opened with its defaults, except where the name says otherwise.
var stores = []struct {
	name string
	open func(*testing.B) toolbelt.Store
}{
	{"memory", func(*testing.B) toolbelt.Store { return toolbelt.NewMemoryStore(1 << 30) }},
	{"redis", openRedis},
	{"postgres", openPostgres},
	{"mysql", func(b *testing.B) toolbelt.Store { return openMySQL(b, false) }},
	{"mysql-interpolated", func(b *testing.B) toolbelt.Store { return openMySQL(b, true) }},
	{"sqlite", func(b *testing.B) toolbelt.Store { return openSQLite(b, "") }},
	{"sqlite-wal", func(b *testing.B) toolbelt.Store { return openSQLite(b, "?_pragma=journal_mode(wal)") }},
}

func serverIn(b *testing.B, variable string) string {
	address := os.Getenv(variable)
	if address == "" {
		b.Skip("it needs " + variable)
	}
	return address
}

func newName() string { return "bench_" + strings.ToLower(rand.Text()[:12]) }

func openRedis(b *testing.B) toolbelt.Store {
	client := redis.NewClient(&redis.Options{Addr: serverIn(b, "TOOLBELT_TEST_REDIS")})
	b.Cleanup(func() { _ = client.Close() })
	return toolredis.NewStore(client, newName())
}

func connect(b *testing.B, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	require.NoError(b, err)
	b.Cleanup(func() { _ = db.Close() })
	return db
}

func run(b *testing.B, db *sql.DB, statement string) {
	_, err := db.ExecContext(context.WithoutCancel(b.Context()), statement)
	require.NoError(b, err)
}

func openPostgres(b *testing.B) toolbelt.Store {
	db := connect(b, "pgx", serverIn(b, "TOOLBELT_TEST_POSTGRES"))
	table := newName()
	store, err := sqlstore.Postgres(b.Context(), db, sqlstore.Options{Table: table})
	require.NoError(b, err)
	b.Cleanup(func() { run(b, db, "DROP TABLE "+table) })
	return store
}

func openMySQL(b *testing.B, interpolate bool) toolbelt.Store {
	config, err := mysql.ParseDSN(serverIn(b, "TOOLBELT_TEST_MYSQL"))
	require.NoError(b, err)
	admin := connect(b, "mysql", config.FormatDSN())
	config.DBName = newName()
	config.InterpolateParams = interpolate
	run(b, admin, "CREATE DATABASE "+config.DBName)
	b.Cleanup(func() { run(b, admin, "DROP DATABASE "+config.DBName) })
	store, err := sqlstore.MySQL(b.Context(), connect(b, "mysql", config.FormatDSN()), sqlstore.Options{})
	require.NoError(b, err)
	return store
}

func openSQLite(b *testing.B, parameters string) toolbelt.Store {
	db := connect(b, "sqlite", filepath.Join(b.TempDir(), "records.db")+parameters)
	store, err := sqlstore.SQLite(b.Context(), db, sqlstore.Options{})
	require.NoError(b, err)
	return store
}

type lookupArgs struct {
	ID int64 `json:"id"`
}

func park(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }

// A policy is a tool that uses the store in one way.
type policy struct {
	name        string
	options     []toolbelt.Option
	keyed       bool
	resultBytes int
}

var policies = []policy{
	{name: "rate", options: []toolbelt.Option{toolbelt.RateLimit(1e9, time.Hour, toolbelt.PerCaller)}},
	{name: "uses", options: []toolbelt.Option{toolbelt.MaxUses(1e9, toolbelt.PerCaller)}},
	{name: "concurrent", options: []toolbelt.Option{toolbelt.MaxConcurrent(50, toolbelt.PerCaller)}},
	{name: "key", keyed: true},
	{name: "approval", options: []toolbelt.Option{toolbelt.Destructive(), toolbelt.Approver(park)}},
	{name: "cache-miss", options: []toolbelt.Option{toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared)}},
	{name: "pages", resultBytes: 100_000},
}

// caller returns a function that makes a new call each time, and approves it if
// it is parked.
func (p policy) caller(b *testing.B, store toolbelt.Store) func(context.Context) {
	result := "found" + strings.Repeat(" row", p.resultBytes/4)
	lookup := func(context.Context, lookupArgs) (string, error) { return result, nil }
	reg := toolbelt.NewRegistry(toolbelt.UseStore(store), toolbelt.PageResults(time.Hour))
	require.NoError(b, reg.Add(toolbelt.Func("lookup", "Look up a record.", lookup, p.options...)))

	var calls atomic.Int64
	return func(ctx context.Context) {
		id := strconv.FormatInt(calls.Add(1), 10)
		call := toolbelt.Call{Name: "lookup", Args: `{"id":` + id + `}`}
		if p.keyed {
			call.IdempotencyKey = id
		}
		res := reg.Call(ctx, call)
		if res.Parked != nil {
			res = reg.Resume(ctx, *res.Parked, toolbelt.Approve())
		}
		if res.IsError() {
			b.Error(res.Err)
		}
	}
}

func newCaller(b *testing.B) context.Context {
	return toolbelt.WithRun(toolbelt.WithCaller(b.Context(), rand.Text()), "run")
}

func eachStore(b *testing.B, name string, bench func(*testing.B, toolbelt.Store)) {
	for _, store := range stores {
		b.Run(name+"/"+store.name, func(b *testing.B) { bench(b, store.open(b)) })
	}
}

// BenchmarkPolicy times whole calls, one after another.
func BenchmarkPolicy(b *testing.B) {
	for _, p := range policies {
		eachStore(b, p.name, func(b *testing.B, store toolbelt.Store) {
			call := p.caller(b, store)
			ctx := newCaller(b)
			for b.Loop() {
				call(ctx)
			}
		})
	}
}

// BenchmarkBusy has 32 callers for each processor make keyed calls at once.
func BenchmarkBusy(b *testing.B) {
	eachStore(b, "key", func(b *testing.B, store toolbelt.Store) {
		call := policy{keyed: true}.caller(b, store)
		b.SetParallelism(32)
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			ctx := newCaller(b)
			for pb.Next() {
				call(ctx)
			}
		})
	})
}

// BenchmarkLargeValue writes, reads and deletes one value.
func BenchmarkLargeValue(b *testing.B) {
	value := make([]byte, 32<<20)
	rand.Read(value)
	eachStore(b, "32MiB", func(b *testing.B, store toolbelt.Store) {
		for b.Loop() {
			_, err := store.CompareAndSwap(b.Context(), "large", nil, value, time.Hour)
			require.NoError(b, err)
			stored, err := store.Get(b.Context(), "large")
			require.NoError(b, err)
			deleted, err := store.CompareAndSwap(b.Context(), "large", stored, nil, time.Hour)
			require.NoError(b, err)
			require.True(b, deleted)
		}
	})
}
