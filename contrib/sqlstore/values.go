package sqlstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"
)

// partBytes is the most content in one row. It keeps each statement far below
// MySQL's max_allowed_packet, which is 16 MiB by default on MariaDB.
const partBytes = 1 << 20

// Get implements [toolbelt.Store].
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	s.sweepIfDue()
	return operate(ctx, s, func() (value []byte, err error) {
		err = s.withConn(ctx, func(conn *sql.Conn) error {
			value, err = s.read(ctx, conn, key)
			return err
		})
		return value, err
	})
}

// read gets all the parts in one statement, so they are from one moment.
func (s *Store) read(ctx context.Context, conn *sql.Conn, key string) ([]byte, error) {
	rows, err := conn.QueryContext(ctx, s.sql.read, key)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var headDigest []byte
	var parts [][]byte
	for rows.Next() {
		var part int
		var digest, content []byte
		if err := rows.Scan(&part, &digest, &content); err != nil {
			return nil, err
		}
		if part == 0 {
			headDigest = digest
		}
		// A part with another digest is left over from a value that expired.
		if bytes.Equal(digest, headDigest) {
			parts = append(parts, content)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if headDigest == nil {
		return nil, nil
	}
	value := bytes.Join(parts, nil)
	if !bytes.Equal(digestOf(value), headDigest) {
		return nil, fmt.Errorf("record %s is damaged: its content does not match its digest", key)
	}
	return value, nil
}

// digestOf stands for a value in comparisons, so a swap need not send the old
// one. It is nil for no value.
func digestOf(value []byte) []byte {
	if len(value) == 0 {
		return nil
	}
	sum := sha256.Sum256(value)
	return sum[:]
}

// A swap is the arguments of CompareAndSwap, in memory of its own.
type swap struct {
	key       string
	oldDigest []byte   // nil if there must be no value
	digest    []byte   // nil to delete the value
	parts     [][]byte // of the new value
	lifetime  int64    // in nanoseconds
	headOnly  bool     // neither value has more than one part
}

// CompareAndSwap implements [toolbelt.Store]. A ttl over 100 years counts as 100 years.
func (s *Store) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	if err := checkKey(key); err != nil {
		return false, err
	}
	s.sweepIfDue()
	w := &swap{
		key:       key,
		oldDigest: digestOf(old),
		digest:    digestOf(value),
		parts:     slices.Collect(slices.Chunk(bytes.Clone(value), partBytes)),
		lifetime:  int64(min(ttl, century)),
		headOnly:  len(old) <= partBytes && len(value) <= partBytes,
	}
	connectionBroke := false
	return operate(ctx, s, func() (bool, error) {
		swapped, err := s.trySwap(ctx, w)
		if errors.Is(err, driver.ErrBadConn) {
			connectionBroke = true
		}
		if connectionBroke && !swapped && err == nil {
			return false, errOutcomeUnknown // it may have lost to its own earlier attempt
		}
		return swapped, err
	})
}

var errOutcomeUnknown = errors.New("the connection broke, and the write may have been made")

func (s *Store) trySwap(ctx context.Context, w *swap) (bool, error) {
	switch {
	case w.oldDigest == nil && w.digest == nil:
		left, _, err := s.remaining(ctx, w.key)
		return left <= 0 && err == nil, err
	case w.oldDigest == nil:
		return s.create(ctx, w)
	case w.digest == nil:
		return s.write(ctx, w, s.sql.deleteHead, w.key, w.oldDigest)
	default:
		return s.write(ctx, w, s.sql.replaceHead, w.lifetime, w.digest, w.parts[0], w.key, w.oldDigest)
	}
}

// create writes a value where there is none, or only one that has expired.
func (s *Store) create(ctx context.Context, w *swap) (bool, error) {
	created, err := s.write(ctx, w, s.sql.insertHead, w.key, 0, w.lifetime, w.digest, w.parts[0])
	if created || err != nil {
		return created, err
	}
	left, _, err := s.remaining(ctx, w.key)
	if left > 0 || err != nil {
		return false, err
	}
	if _, err := s.exec(ctx, s.sql.deleteExpired, w.key); err != nil {
		return false, err
	}
	return false, errRaced
}

// write runs a statement on the head and, if that affected it, replaces the other
// parts. The lock on the head keeps other writers away from them until the commit.
func (s *Store) write(ctx context.Context, w *swap, statement string, args ...any) (bool, error) {
	if w.headOnly {
		heads, err := s.exec(ctx, statement, args...)
		return heads > 0, err
	}
	swapped := false
	err := s.transact(ctx, func(tx *sql.Tx) error {
		heads, err := rowsAffected(tx.ExecContext(ctx, statement, args...))
		if heads == 0 || err != nil {
			return err
		}
		swapped = true
		return s.replaceParts(ctx, tx, w)
	})
	return swapped && err == nil, err
}

// replaceParts writes the parts after the head. Their lifetimes start later than
// the head's, so none expires before it.
func (s *Store) replaceParts(ctx context.Context, tx *sql.Tx, w *swap) error {
	if _, err := tx.ExecContext(ctx, s.sql.deleteParts, w.key); err != nil {
		return err
	}
	for part := 1; part < len(w.parts); part++ {
		if _, err := tx.ExecContext(ctx, s.sql.insertPart, w.key, part, w.lifetime, w.digest, w.parts[part]); err != nil {
			return err
		}
	}
	return nil
}
