package redis

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// operate runs attempt, and again for as long as a cluster is moving its key or a
// replica lags. It ends with ctx or after timeout.
func operate[T any](ctx context.Context, timeout time.Duration, attempt func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var none T
	var lastErr error
	for pause := minPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		result, err := detach(ctx, attempt)
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			break
		}
		if !isResharding(err) && !errors.Is(err, errNotReplicated) {
			return none, fmt.Errorf("redis: %w", err)
		}
		lastErr = err
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return none, fmt.Errorf("redis: %w", errors.Join(ctx.Err(), lastErr))
}

const (
	minPause = 2 * time.Millisecond
	maxPause = 100 * time.Millisecond
)

// isResharding reports whether a node turned a command away, without running it,
// because its slot is moving or has moved. The client follows such replies only a
// few times, and a write is refused until all of its slot has moved.
func isResharding(err error) bool {
	return redis.HasErrorPrefix(err, "TRYAGAIN ") || redis.HasErrorPrefix(err, "MOVED ") || redis.HasErrorPrefix(err, "ASK ")
}

// detach runs work on another goroutine, because a client that waits for a reply
// ignores cancellation and, by default, deadlines too.
func detach[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil { // from a hook, and out of the registry's reach
				done <- outcome{err: fmt.Errorf("the client panicked: %v", p)}
			}
		}()
		result, err := work(ctx)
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
