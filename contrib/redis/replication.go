package redis

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Redis answers a write before its replicas have it, so a failover could forget a
// claim whose tool has run. A swap therefore counts only once a replica has it too.
// One is enough, since a failover prefers the replica that is furthest on.

var errNotReplicated = errors.New("no replica has confirmed the write, so a failover could forget it")

const (
	// replicaWait is the wait of one attempt. It is below a client's usual read timeout.
	replicaWait = 500 * time.Millisecond

	// censusLifetime is how long a node is taken to have replicas, or none, without being asked again.
	censusLifetime = time.Second
)

// awaitReplica returns once a replica has the write that left this receipt. It does
// not wait on a node that has none, or that will not tell.
func (s *store) awaitReplica(ctx context.Context, receipt string) error {
	node, err := s.nodeOf(ctx, receipt)
	if node == nil {
		return err
	}
	hasReplicas, err := s.hasReplicas(ctx, node)
	if !hasReplicas {
		return err
	}

	// WAIT covers what its own connection has written, so that first touches the receipt.
	pipe := node.Pipeline()
	touched := pipe.PExpire(ctx, receipt, receiptLifetime)
	confirmed := pipe.Do(ctx, "wait", 1, replicaWait.Milliseconds())
	_, err = pipe.Exec(ctx)
	switch {
	case touched.Err() == nil && !touched.Val(): // a failover has lost the write already
		return errNotReplicated
	case isUnsupported(err):
		return nil
	case err == nil && confirmed.Val() == int64(0):
		return errNotReplicated
	}
	return err
}

// isUnsupported reports whether a server or proxy lacks a command, or keeps it from this user.
func isUnsupported(err error) bool {
	if !isRefusal(err) {
		return false
	}
	text := strings.ToLower(err.Error())
	return strings.HasPrefix(text, "noperm") || strings.Contains(text, "unknown") || strings.Contains(text, "support")
}

// A census is what a node last said of its replicas.
type census struct {
	hasReplicas bool
	taken       time.Time
}

func (s *store) hasReplicas(ctx context.Context, node *redis.Client) (bool, error) {
	address := node.Options().Addr
	if latest, ok := s.censuses.Load(address); ok && time.Since(latest.(census).taken) < censusLifetime {
		return latest.(census).hasReplicas, nil
	}
	info, err := node.Info(ctx, "replication").Result()
	if err != nil && !isRefusal(err) {
		return false, err
	}
	has := strings.Contains(info, "state=online") // a replica that is still loading could not take over
	s.censuses.Store(address, census{hasReplicas: has, taken: time.Now()})
	return has, nil
}
