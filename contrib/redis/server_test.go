package redis_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
)

// server returns the address in TOOLBELT_TEST_REDIS, or else that of a new miniredis.
func server(t testing.TB) string {
	if address := os.Getenv("TOOLBELT_TEST_REDIS"); address != "" {
		return address
	}
	m := miniredis.RunT(t)
	m.ClockTTL(true)
	return m.Addr()
}

func connect(t testing.TB, address string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: address, ReadTimeout: 5 * time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func newPrefix() string { return "toolbelt-test:" + rand.Text() + ":" }

func open(t testing.TB, address string) toolbelt.Store {
	return toolredis.NewStore(connect(t, address), newPrefix(), toolredis.Patient())
}

// startServer starts a real server that the test may reconfigure.
func startServer(t *testing.T, args ...string) *redis.Client {
	if _, err := exec.LookPath("redis-server"); err != nil || os.Getenv("TOOLBELT_TEST_REDIS") == "" {
		t.Skip("it needs TOOLBELT_TEST_REDIS, and redis-server on PATH")
	}
	// Another process may take a free port before the server does.
	var log string
	for range 5 {
		port := freePort(t)
		all := append([]string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir()}, args...)
		if slices.Contains(args, "--cluster-enabled") {
			all = append(all, "--cluster-port", freePort(t))
		}
		var isReady bool
		log, isReady = launch(t, all)
		if isReady {
			return connect(t, "127.0.0.1:"+port)
		}
	}
	require.FailNow(t, "the server does not start", log)
	return nil
}

// launch runs a server until the test ends. It returns once that listens or has given up.
func launch(t *testing.T, args []string) (log string, isReady bool) {
	node := exec.CommandContext(t.Context(), "redis-server", args...)
	output, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		log += lines.Text() + "\n"
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return log, true
		}
	}
	return log, false
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// A link is a network between clients and the server, which a test can break.
type link struct {
	net.Listener
	alive context.Context
	cut   context.CancelFunc // closes every connection and refuses new ones

	loseReply atomic.Pointer[func()] // closes a connection in place of its next integer reply, after calling this
	silent    atomic.Bool            // drops all replies
}

func newLink(t *testing.T, address string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{Listener: listener}
	var open sync.WaitGroup
	alive, cancel := context.WithCancel(t.Context())
	l.alive, l.cut = alive, func() {
		cancel()
		_ = listener.Close()
		open.Wait()
	}
	t.Cleanup(l.cut)
	open.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			open.Go(func() { l.carry(client, address) })
		}
	})
	return l
}

func (l *link) carry(client net.Conn, address string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer upstream.Close()
	defer context.AfterFunc(l.alive, func() { _ = upstream.Close() })()
	go func() { _, _ = io.Copy(upstream, client) }()
	for buffer := make([]byte, 1<<16); ; {
		n, err := upstream.Read(buffer)
		if err != nil {
			return
		}
		if bytes.HasPrefix(buffer[:n], []byte(":")) {
			if meanwhile := l.loseReply.Swap(nil); meanwhile != nil {
				(*meanwhile)()
				return
			}
		}
		if !l.silent.Load() {
			_, _ = client.Write(buffer[:n])
		}
	}
}
