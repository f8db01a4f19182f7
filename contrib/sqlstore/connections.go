package sqlstore

import (
	"context"
	"database/sql"
	"time"
)

// A pool with default settings keeps two idle connections and closes any others
// that it is given back. A busy store would then spend most of its time logging
// in. So while it is busy, it passes connections from one statement to the next.

const (
	defaultIdleConnections = 2
	// maxHold is how soon a connection returns to the pool, whose own rules on age then apply.
	maxHold = time.Second
)

// A heldConn is a connection that has been taken from the pool.
type heldConn struct {
	conn  *sql.Conn
	since time.Time
}

func (h heldConn) isFresh() bool { return time.Since(h.since) < maxHold }

// withConn runs work on one connection.
func (s *Store) withConn(ctx context.Context, work func(*sql.Conn) error) error {
	held, err := s.takeConn(ctx)
	if err != nil {
		return err
	}
	worked := false
	defer func() {
		if !worked || !s.keepAsSpare(held) {
			_ = held.conn.Close()
		}
	}()
	err = work(held.conn)
	worked = err == nil
	return err
}

func (s *Store) takeConn(ctx context.Context) (heldConn, error) {
	select {
	case held := <-s.spares:
		if held.isFresh() {
			return held, nil
		}
		_ = held.conn.Close()
	default:
	}
	conn, err := s.db.Conn(ctx)
	return heldConn{conn: conn, since: time.Now()}, err
}

// keepAsSpare reports whether it kept held for another statement. It never does
// under a limit on open connections, where somebody may be waiting for that one.
func (s *Store) keepAsSpare(held heldConn) bool {
	isBusy := len(s.turns) > defaultIdleConnections
	if !isBusy || !held.isFresh() || s.db.Stats().MaxOpenConnections > 0 {
		return false
	}
	select {
	case s.spares <- held:
		s.releaseSparesIfIdle() // the other operations may have ended meanwhile
		return true
	default:
		return false
	}
}

// releaseSparesIfIdle gives the spares back once no operation is under way.
func (s *Store) releaseSparesIfIdle() {
	for len(s.turns) == 0 {
		select {
		case held := <-s.spares:
			_ = held.conn.Close()
		default:
			return
		}
	}
}
