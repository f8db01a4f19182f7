package redis_test

import (
	"context"
	"crypto/rand"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
)

func TestEvictedKeyDoesNotRunAWriteTwice(t *testing.T) {
	admin, ctx := startServer(t, "--maxmemory", "64mb", "--user", "app", "on", ">pw", "~*", "+@all", "-config"), t.Context()
	client := redis.NewClient(&redis.Options{Addr: admin.Options().Addr, Username: "app", Password: "pw"})
	defer client.Close()
	runs := 0
	count := func(context.Context, RefundArgs) (string, error) { runs++; return strings.Repeat("done ", 200), nil }
	call := func(name, key string) toolbelt.Result { // on a new replica each time
		reg := toolbelt.NewRegistry(quiet, toolbelt.UseStore(toolredis.NewStore(client, "")), toolbelt.PageResults(time.Hour))
		require.NoError(t, reg.Add(
			toolbelt.Func("send", "", count),
			toolbelt.Func("rated", "", count, toolbelt.RateLimit(1, time.Hour, toolbelt.Shared)),
			toolbelt.Func("long", "", count, toolbelt.MaxResultBytes(600)),
			toolbelt.Func("cached", "", count, toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared))))
		return reg.Call(toolbelt.WithCaller(ctx, "user-7"), calls(1, name, key).Call)
	}
	set := func(name, value string) { require.NoError(t, admin.ConfigSet(ctx, name, value).Err()) }

	require.NoError(t, call("send", "key").Err)
	require.NoError(t, call("rated", "").Err)
	set("maxmemory-policy", "volatile-lru")
	assert.True(t, call("send", "key").Reused, "a record that is still there counts")
	set("maxmemory", "1")
	require.Eventually(t, func() bool { return admin.DBSize(ctx).Val() == 0 }, time.Minute, 10*time.Millisecond)
	set("maxmemory", "64mb")
	assert.ErrorContains(t, call("send", "key").Err, "noeviction")
	assert.ErrorContains(t, call("rated", "").Err, "noeviction")
	assert.Equal(t, 2, runs)

	// These two go on without a store that is slow.
	require.NoError(t, call("cached", "").Err)
	assert.Eventually(t, func() bool { return call("cached", "").Reused }, time.Minute, time.Millisecond)
	assert.Eventually(t, func() bool { return strings.Contains(call("long", "").Text, "read_more") }, time.Minute, time.Millisecond)

	set("maxmemory", "0") // the policy is idle without a limit
	assert.NoError(t, call("send", "second").Err)
	require.NoError(t, admin.Do(ctx, "acl", "setuser", "app", "-info").Err())
	assert.ErrorContains(t, call("send", "third").Err, "allow this user the INFO command")
}

func TestAnEvictedVersionBringsBackNoOldResult(t *testing.T) {
	admin := startServer(t, "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru")
	text := "old"
	call := func(name string) toolbelt.Result { // on a new replica each time
		reg := toolbelt.NewRegistry(quiet, toolbelt.UseStore(toolredis.NewStore(admin, "")))
		read := func(context.Context, RefundArgs) (string, error) { return text, nil }
		edit := func(context.Context, RefundArgs) (string, error) { text = "new"; return "edited", nil }
		require.NoError(t, reg.Add(
			toolbelt.Func("read", "", read, toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared)),
			toolbelt.Func("edit", "", edit)))
		return reg.Call(toolbelt.WithCaller(t.Context(), "user-7"), calls(1, name, "").Call)
	}
	require.Eventually(t, func() bool { return call("read").Reused }, time.Minute, time.Millisecond)
	require.NoError(t, call("edit").Err)

	versions := admin.Keys(t.Context(), "{cache:changes*").Val()
	require.NotEmpty(t, versions)
	require.NoError(t, admin.Del(t.Context(), versions...).Err())
	assert.Equal(t, "new", call("read").Text)
}

// create writes a new record that must not be forgotten.
func create(t *testing.T, store toolbelt.Store) error {
	_, err := store.CompareAndSwap(t.Context(), "once:"+rand.Text(), nil, []byte("claim"), time.Hour)
	return err
}

// Types of a host's own, around a client.
type (
	onlyScripts struct{ redis.Scripter }
	wrapper     struct{ redis.UniversalClient }
)

func TestWrappedClientIsTrustedLikeItsServer(t *testing.T) {
	client := connect(t, server(t))
	assert.NoError(t, create(t, toolredis.NewStore(onlyScripts{client}, newPrefix())))
	assert.NoError(t, create(t, toolredis.NewStore(wrapper{client}, newPrefix())))
}

// An infoHook edits the replies to INFO, as a hosted server's proxy does.
type infoHook func(*redis.StringCmd) error

func (infoHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (infoHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (edit infoHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if info, ok := cmd.(*redis.StringCmd); ok && cmd.Name() == "info" {
			return edit(info)
		}
		return err
	}
}

func TestWhatTheServerSaysAboutEviction(t *testing.T) {
	const evicts, unknown = "set maxmemory-policy to noeviction", "AssumeNoEviction"
	cases := []struct {
		name, info        string
		want, wantVouched string // in the error, or empty for none
	}{
		{"it never evicts", "maxmemory:100\r\nmaxmemory_policy:noeviction", "", ""},
		{"it never evicts and hides its limit", "maxmemory_policy:noeviction", "", ""},
		{"it has no limit", "maxmemory:0\r\nmaxmemory_policy:allkeys-lru", "", ""},
		{"it evicts", "maxmemory:100\r\nmaxmemory_policy:volatile-lru", evicts, evicts},
		{"it evicts and hides its limit", "maxmemory_policy:volatile-lru", evicts, evicts},
		{"it hides its policy", "maxmemory:100", unknown, ""},
		{"it hides both", "used_memory:5", unknown, ""},
		{"it says nothing", "", unknown, ""},
	}
	address := server(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			client := connect(t, address)
			client.AddHook(infoHook(func(cmd *redis.StringCmd) error {
				cmd.SetVal(c.info + "\r\n")
				return nil
			}))
			check := func(want string, options ...toolredis.Option) {
				store := toolredis.NewStore(client, newPrefix(), options...)
				_, takeErr := store.Take(t.Context(), "rate:1", 1, time.Hour)
				for _, err := range []error{create(t, store), takeErr} {
					if want == "" {
						assert.NoError(t, err)
					} else {
						assert.ErrorContains(t, err, want)
					}
				}
			}
			check(c.want)
			check(c.wantVouched, toolredis.AssumeNoEviction())
		})
	}
}

func TestVouchingCoversARefusalButNotALostReply(t *testing.T) {
	client := startServer(t, "--rename-command", "INFO", "")
	vouched := toolredis.NewStore(client, "", toolredis.AssumeNoEviction())
	assert.ErrorContains(t, create(t, toolredis.NewStore(client, "")), "AssumeNoEviction")
	assert.NoError(t, create(t, vouched))

	client.AddHook(infoHook(func(*redis.StringCmd) error { return io.EOF }))
	assert.ErrorIs(t, create(t, vouched), io.EOF)
}

// Redis Cloud and Enterprise refuse INFO in a script. Here only the client knows
// the command's new name, so no script can call it either.
func TestGuardHoldsWhereScriptsMayNotCallInfo(t *testing.T) {
	admin := startServer(t, "--rename-command", "INFO", "OUTSIDEINFO", "--maxmemory", "64mb")
	require.Error(t, admin.Eval(t.Context(), `return redis.call('INFO')`, nil).Err())
	client := connect(t, admin.Options().Addr)
	client.AddHook(infoHook(func(cmd *redis.StringCmd) error {
		info, err := admin.Do(t.Context(), "OUTSIDEINFO", "memory").Text()
		cmd.SetVal(info)
		return err
	}))
	store := toolredis.NewStore(client, "")
	wrapped := toolredis.NewStore(wrapper{client}, "")
	assert.NoError(t, create(t, store))
	assert.NoError(t, create(t, wrapped))
	require.NoError(t, admin.ConfigSet(t.Context(), "maxmemory-policy", "volatile-lru").Err())
	assert.ErrorContains(t, create(t, store), "noeviction")
	assert.ErrorContains(t, create(t, wrapped), "noeviction")
}

func TestGuardAsksTheKeysOwnNode(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	ring := redis.NewRing(&redis.RingOptions{Addrs: map[string]string{
		"keeps":  startServer(t).Options().Addr,
		"evicts": startServer(t, "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru").Options().Addr,
	}})
	defer ring.Close()
	require.NoError(t, c.nodes[1].Do(t.Context(), "config", "set", "maxmemory", "64mb", "maxmemory-policy", "allkeys-lru").Err())

	inCluster := func(name string) (*redis.Client, error) { return c.client.MasterForKey(t.Context(), name) }
	cases := []struct {
		name   string
		client redis.Scripter
		nodeOf func(name string) (*redis.Client, error)
	}{
		{"a cluster", c.client, inCluster},
		{"a ring", ring, ring.GetShardClientForKey},
		{"a client that has only scripts", onlyScripts{c.client}, inCluster},
		{"a wrapped cluster", wrapper{c.client}, inCluster},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for range 40 {
				key := "once:" + rand.Text()
				node, err := c.nodeOf("{" + key + "}")
				require.NoError(t, err)
				policy := node.ConfigGet(t.Context(), "maxmemory-policy").Val()["maxmemory-policy"]
				swapped, err := toolredis.NewStore(c.client, "").CompareAndSwap(t.Context(), key, nil, []byte("claim"), time.Hour)
				assert.Equal(t, policy == "noeviction", swapped, "%s: %v", policy, err)
			}
		})
	}
}
