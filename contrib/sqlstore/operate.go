package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// errRaced says that an attempt changed no record because another operation got
// in between its statements. It is tried again.
var errRaced = errors.New("the record keeps changing")

// operate waits for a turn at the pool, and runs attempt again after a temporary error.
//
// It returns when ctx ends, even if the driver does not: some wait for a silent
// server whatever the context says. So attempt runs on another goroutine, and must
// not use memory that belongs to the store's caller.
func operate[T any](ctx context.Context, s *Store, attempt func() (T, error)) (T, error) {
	var none T
	select {
	case s.turns <- struct{}{}:
		defer func() {
			<-s.turns
			s.releaseSparesIfIdle()
		}()
	case <-ctx.Done():
		return none, fmt.Errorf("sqlstore: waiting for a connection: %w", ctx.Err())
	}

	var lastErr error
	giveUp := time.Now().Add(maxRetryTime)
	for pause := minPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		result, err := detach(ctx, attempt)
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			break
		}
		if !s.isTemporary(err) || time.Now().After(giveUp) {
			return none, fmt.Errorf("sqlstore: %w", err)
		}
		lastErr = err
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
		}
	}
	return none, fmt.Errorf("sqlstore: %w", errors.Join(ctx.Err(), lastErr))
}

const (
	minPause     = 500 * time.Microsecond
	maxPause     = 20 * time.Millisecond
	maxRetryTime = time.Minute // for a context with no deadline
)

// isTemporary reports whether an attempt met another operation, or a connection
// that had died in the pool.
func (s *Store) isTemporary(err error) bool {
	return errors.Is(err, errRaced) || errors.Is(err, driver.ErrBadConn) || s.dialect.isConflict(err)
}

// detach runs work on another goroutine, and waits for it until ctx ends.
func detach[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil { // the registry cannot catch it on this goroutine
				done <- outcome{err: fmt.Errorf("the driver panicked: %v", p)}
			}
		}()
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// exec sends a statement once, and returns how many rows it affected.
//
// It holds a connection, since the pool would send the statement again, unseen,
// after [driver.ErrBadConn]. lib/pq also returns that when only the reply was lost.
func (s *Store) exec(ctx context.Context, statement string, args ...any) (affected int64, err error) {
	err = s.withConn(ctx, func(conn *sql.Conn) error {
		affected, err = rowsAffected(conn.ExecContext(ctx, statement, args...))
		return err
	})
	return affected, err
}

func rowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// transact commits what work did, unless it fails.
func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: s.dialect.isolation})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// remaining returns how long the record at key has left. That is zero or less if
// it has expired or does not exist.
func (s *Store) remaining(ctx context.Context, key string) (left time.Duration, found bool, err error) {
	err = s.db.QueryRowContext(ctx, s.sql.remaining, key).Scan(&left)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, nil
	}
	return left, err == nil, err
}
