package redis_test

import (
	"context"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
	"github.com/toolbelt/toolbelt/storetest"
)

// A cluster is two real servers, each with half of the slots.
type cluster struct {
	nodes  [2]*redis.Client
	client *redis.ClusterClient
}

func startCluster(t *testing.T) *cluster {
	const half = 8192
	ctx := t.Context()
	c := new(cluster)
	for i := range c.nodes {
		c.nodes[i] = startServer(t, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1")
		require.NoError(t, c.nodes[i].Do(ctx, "cluster", "addslotsrange", i*half, (i+1)*half-1).Err())
		require.NoError(t, c.nodes[i].Do(ctx, "cluster", "set-config-epoch", i+1).Err())
	}
	host, port := hostAndPort(c.nodes[1])
	busPort := c.nodes[1].ConfigGet(ctx, "cluster-port").Val()["cluster-port"]
	require.NoError(t, c.nodes[0].Do(ctx, "cluster", "meet", host, port, busPort).Err())
	for _, node := range c.nodes {
		require.Eventually(t, func() bool {
			return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok")
		}, time.Minute, 100*time.Millisecond)
	}
	c.client = redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{c.nodes[0].Options().Addr}, ReadTimeout: 5 * time.Minute})
	t.Cleanup(func() { _ = c.client.Close() })
	return c
}

func hostAndPort(node *redis.Client) (host, port string) {
	host, port, _ = net.SplitHostPort(node.Options().Addr)
	return host, port
}

// moveSlot takes the steps of "redis-cli --cluster reshard", with a pause before
// and after the keys move.
func moveSlot(t *testing.T, slot int, from, to *redis.Client, pause time.Duration) {
	ctx := t.Context()
	fromID := from.ClusterMyID(ctx).Val()
	toID := to.ClusterMyID(ctx).Val()
	require.NoError(t, to.Do(ctx, "cluster", "setslot", slot, "importing", fromID).Err())
	require.NoError(t, from.Do(ctx, "cluster", "setslot", slot, "migrating", toID).Err())
	time.Sleep(pause)

	host, port := hostAndPort(to)
	migrate := []any{"migrate", host, port, "", 0, 60_000, "keys"}
	for _, key := range from.ClusterGetKeysInSlot(ctx, slot, 1e6).Val() {
		migrate = append(migrate, key)
	}
	require.NoError(t, from.Do(ctx, migrate...).Err())
	time.Sleep(pause)

	require.NoError(t, to.Do(ctx, "cluster", "setslot", slot, "node", toID).Err())
	require.NoError(t, from.Do(ctx, "cluster", "setslot", slot, "node", toID).Err())

	// A move back before both nodes know the new epoch could be undone by their gossip.
	epochOf := func(node *redis.Client) string { return currentEpoch.FindString(node.ClusterInfo(ctx).Val()) }
	require.Eventually(t, func() bool { return epochOf(from) == epochOf(to) }, time.Minute, 5*time.Millisecond)
}

var currentEpoch = regexp.MustCompile(`cluster_current_epoch:\d+`)

// A real server in cluster mode refuses a script whose keys are in two slots.
func TestStoreContractOnACluster(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	store := toolredis.NewStore(c.client, "app:", toolredis.Patient())
	storetest.Run(t, storetest.Subject{Open: func(*testing.T) toolbelt.Store { return store }})
}

// Workers count up, each at its own key, while the slot of all the keys moves to
// and fro. Each swap must succeed, and happen once.
func TestReshardingRefusesNothing(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	const prefix = "{b}" // slot 3300, on the first node
	slot := int(c.client.ClusterKeySlot(t.Context(), prefix).Val())
	store := toolredis.NewStore(c.client, prefix, toolredis.Patient())
	_, err := store.Take(t.Context(), "first", 1, time.Hour) // so the slot is never empty
	require.NoError(t, err)

	var done atomic.Bool
	var workers sync.WaitGroup
	defer workers.Wait()
	defer done.Store(true)
	for worker := range 4 {
		workers.Go(func() {
			key := "count:" + strconv.Itoa(worker)
			var old []byte
			for count := 0; !done.Load() && !t.Failed(); count++ {
				value := []byte(strconv.Itoa(count))
				swapped, err := store.CompareAndSwap(t.Context(), key, old, value, time.Hour)
				assert.NoError(t, err)
				assert.True(t, swapped)
				old, err = store.Get(t.Context(), key)
				assert.NoError(t, err)
				assert.Equal(t, value, old)
				time.Sleep(time.Millisecond)
			}
		})
	}
	for move, pause := range []time.Duration{300 * time.Millisecond, 0, 10 * time.Millisecond, 300 * time.Millisecond} {
		time.Sleep(100 * time.Millisecond)
		moveSlot(t, slot, c.nodes[move%2], c.nodes[(move+1)%2], pause)
	}
}

func TestMoveThatNeverEndsIsAnError(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	slot := c.client.ClusterKeySlot(t.Context(), "b").Val()
	require.NoError(t, c.nodes[1].Do(t.Context(), "cluster", "setslot", slot, "importing", c.nodes[0].ClusterMyID(t.Context()).Val()).Err())
	require.NoError(t, c.nodes[0].Do(t.Context(), "cluster", "setslot", slot, "migrating", c.nodes[1].ClusterMyID(t.Context()).Val()).Err())

	_, err := toolredis.NewStore(c.client, "").Take(t.Context(), "b", 1, time.Hour)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "TRYAGAIN")
}
