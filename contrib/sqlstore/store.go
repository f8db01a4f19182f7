// Package sqlstore keeps a registry's records in one table of PostgreSQL, MySQL,
// MariaDB or SQLite, so that approvals, idempotency keys, limits, pages and the
// cache outlive a process and are shared by its replicas.
//
// Open a pool with your own driver, pass it to [Postgres], [MySQL] or [SQLite],
// and give the store to [toolbelt.UseStore]. The store creates its table and
// deletes expired rows by itself. Lifetimes and rates follow the database's clock.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt"
)

// Options configures a [Store]. The zero value is ready to use.
type Options struct {
	// Table is the table's name; the default is "toolbelt_records". Except on
	// SQLite, it may start with a schema, as in "agents.records". Registries
	// share records when they have the same table.
	Table string

	// ManualMigration stops the store from creating its table, which must then
	// exist. [PostgresDDL], [MySQLDDL] and [SQLiteDDL] give the statements.
	ManualMigration bool

	// Logger is told when a sweep in the background fails. The default is
	// [slog.Default].
	Logger *slog.Logger
}

// A Store is a [toolbelt.Store] in a table. It is safe for concurrent use, and
// needs no closing: the pool stays yours to close.
type Store struct {
	db      *sql.DB
	dialect *dialect
	sql     statements
	logger  *slog.Logger

	turns     chan struct{} // holds one element for each operation under way
	spares    chan heldConn // connections between two statements of a busy store
	nextSweep atomic.Pointer[time.Time]
}

var _ toolbelt.Store = (*Store)(nil)

// Postgres returns a store in a PostgreSQL database, and creates its table if
// that is missing. ctx covers only this set-up.
func Postgres(ctx context.Context, db *sql.DB, opts Options) (*Store, error) {
	return open(ctx, db, &postgres, opts)
}

// MySQL returns a store in a MySQL or MariaDB database, and creates its table if
// that is missing. ctx covers only this set-up.
func MySQL(ctx context.Context, db *sql.DB, opts Options) (*Store, error) {
	return open(ctx, db, &mysql, opts)
}

// SQLite returns a store in a SQLite database, and creates its table if that is
// missing. ctx covers only this set-up. Processes on one machine may share the file.
func SQLite(ctx context.Context, db *sql.DB, opts Options) (*Store, error) {
	return open(ctx, db, &sqlite, opts)
}

func open(ctx context.Context, db *sql.DB, d *dialect, opts Options) (*Store, error) {
	if db == nil {
		return nil, errors.New("sqlstore: the database is nil")
	}
	t, err := d.table(opts.Table)
	if err != nil {
		return nil, err
	}
	s := &Store{
		db:      db,
		dialect: d,
		sql:     d.statements(t),
		logger:  opts.Logger,
		turns:   make(chan struct{}, d.connections(db)),
	}
	s.spares = make(chan heldConn, cap(s.turns))
	_, err = operate(ctx, s, func() (struct{}, error) {
		return struct{}{}, s.setUp(ctx, t, opts)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Store) setUp(ctx context.Context, t table, opts Options) error {
	if err := s.dialect.checkPool(ctx, s.db); err != nil {
		return err
	}
	if err := s.ensureTable(ctx, t, opts); err != nil {
		return err
	}
	return s.firstSweep(ctx)
}

const maxKeyBytes = 255

// checkKey refuses a key that MySQL would cut short, and so confuse with another.
func checkKey(key string) error {
	if len(key) > maxKeyBytes {
		return fmt.Errorf("sqlstore: the key has %d bytes, and the limit is %d", len(key), maxKeyBytes)
	}
	return nil
}

// century is the longest lifetime or period. It keeps a time in nanoseconds
// within the 64 bits of its column.
const century = 100 * 365 * 24 * time.Hour
