package store

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/deadline"
)

// An Editable is a record that many calls change. An empty one is soon gone.
type Editable interface{ Empty() bool }

// Edit applies change to the record at key, which starts as the zero T, and
// returns what change did. After an error, the change may have been written.
//
// The edits that this process makes to one record at one time go to the store
// together, so their cost does not grow with contention. So change may run on
// another goroutine, and several times, also on a record that already has it.
func Edit[T Editable](ctx context.Context, s *Store, key string, ttl time.Duration, change func(*T) bool) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	mine := &edit[T]{change: change, ttl: ttl, done: make(chan bool, 1)}
	q := join(s, key, mine)
	defer q.leave(s, key, mine)

	select {
	case verdict := <-mine.done:
		return verdict, nil
	case <-ctx.Done():
		return false, ctx.Err()
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	}
	for conflicts := 1; len(mine.done) == 0; conflicts++ {
		start := time.Now()
		written, err := q.write(ctx, s, key)
		if err != nil {
			return false, err
		}
		// Another replica came first. A pause of a few round trips lets each have its turn.
		if !written && !deadline.Sleep(ctx, rand.N(1+time.Since(start)*time.Duration(min(conflicts, 8)))) {
			return false, fmt.Errorf("record %s changes too often to be updated: %w", key, ctx.Err())
		}
	}
	return <-mine.done, nil
}

type edit[T any] struct {
	change func(*T) bool
	ttl    time.Duration
	done   chan bool // gets the verdict of change, once it is written
}

// A queue is the edits that wait for one record. Whoever has the turn writes them all.
type queue[T Editable] struct {
	turn    chan struct{}
	waiting []*edit[T] // under the store's lock, like members
	members int
}

func join[T Editable](s *Store, key string, e *edit[T]) *queue[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	q, exists := s.queues[key].(*queue[T])
	if !exists {
		q = &queue[T]{turn: make(chan struct{}, 1)}
		if s.queues == nil {
			s.queues = map[string]any{}
		}
		s.queues[key] = q
	}
	q.waiting = append(q.waiting, e)
	q.members++
	return q
}

func (q *queue[T]) leave(s *Store, key string, e *edit[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(other *edit[T]) bool { return other == e })
	q.members--
	if q.members == 0 {
		delete(s.queues, key)
	}
}

// write makes one attempt at all the waiting edits.
func (q *queue[T]) write(ctx context.Context, s *Store, key string) (written bool, err error) {
	record, old, err := Load[T](ctx, s, key)
	if err != nil {
		return false, err
	}
	if record == nil {
		record = new(T)
	}
	s.mu.Lock()
	batch := slices.Clone(q.waiting)
	s.mu.Unlock()

	verdicts := make(map[*edit[T]]bool, len(batch))
	var ttl time.Duration
	for _, e := range batch {
		verdicts[e] = e.change(record)
		ttl = max(ttl, e.ttl)
	}
	encoded := Encode(record)
	isUnchanged := isStored(old, encoded) || old == nil && (*record).Empty()
	if !isUnchanged {
		value := s.edited(encoded, (*record).Empty(), ttl)
		written, err = s.Swap(ctx, key, old, value.Bytes, value.TTL)
		if !written {
			return false, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(e *edit[T]) bool {
		verdict, wasInBatch := verdicts[e]
		if wasInBatch {
			e.done <- verdict
		}
		return wasInBatch
	})
	return true, nil
}

// edited returns what to store for a record that has been changed.
//
// A write that was given up on may still arrive, with the edits of calls that have
// ended since. It must not find the value that it expects. So each value has a
// random stamp, and an empty record is kept for a while, unless it is in memory.
func (s *Store) edited(encoded []byte, isEmpty bool, ttl time.Duration) Value {
	if isEmpty {
		if _, isInMemory := s.backend.(*Memory); isInMemory {
			return Value{}
		}
		ttl = 2 * Timeout
	}
	return Value{Bytes: fmt.Appendf(withoutBrace(encoded), `,"stamp":%d}`, rand.Uint32()), TTL: ttl}
}

// isStored reports whether stored is the encoded record, with any stamp.
func isStored(stored, encoded []byte) bool { return bytes.HasPrefix(stored, withoutBrace(encoded)) }

func withoutBrace(object []byte) []byte {
	return object[:len(object)-1]
}
