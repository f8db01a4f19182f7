package mcp_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

// stdioServer is the test binary as a server on stdio.
func stdioServer(kind string) {
	input := bufio.NewReader(os.Stdin)
	switch kind {
	case "broken":
		log.Fatal("API_KEY is not set")
	case "chatty":
		fmt.Print("[dotenv] injecting env\r\n\n{\"level\":30,\"msg\":\"ready\"}\n")
	case "old":
		if first, _ := input.Peek(60); bytes.Contains(first, []byte("server/discover")) {
			log.Fatal("unknown method")
		}
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		defer time.Sleep(time.Minute)
	}
	reg := toolbelt.NewRegistry()
	err := reg.Add(
		returning("pid", os.Getpid()),
		returning("args", os.Args[1:]),
		toolbelt.Func("getenv", "Reads a variable.", func(_ context.Context, name string) (string, error) {
			return "[" + os.Getenv(name) + "]", nil
		}, toolbelt.Arg("name", "")),
		textTool("crash", func(context.Context) (string, error) {
			log.Fatal("out of memory")
			return "", nil
		}),
	)
	if err != nil {
		log.Fatal(err)
	}
	_ = mcp.NewServer(reg, mcp.Info{}).SDK().Run(context.Background(), &sdk.IOTransport{Reader: io.NopCloser(input), Writer: os.Stdout})
}

func command(kind string) sdk.Transport {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), role+"="+kind)
	return &sdk.CommandTransport{Command: cmd}
}

func awaitState(t *testing.T, remote *mcp.Remote, want mcp.State) (cause error) {
	t.Helper()
	eventually(t, func() bool {
		var state mcp.State
		state, cause = remote.State()
		return state == want
	})
	return cause
}

func TestAServerThatFailsToStartLeavesItsLastWords(t *testing.T) {
	_, err := mcp.Import(t.Context(), toolbelt.NewRegistry(), command("broken"), mcp.ImportOptions{})
	assert.ErrorContains(t, err, "API_KEY is not set")
	assert.ErrorContains(t, err, "exit status 1")
}

func TestOutputThatIsNoMessageIsPassedOver(t *testing.T) {
	reg, _ := imported(t, command("chatty"), mcp.ImportOptions{})
	assert.NoError(t, run(t, reg, "pid", `{}`).Err)
}

func TestAServerThatDiesOfTheNewestRevision(t *testing.T) {
	_, err := mcp.Import(t.Context(), toolbelt.NewRegistry(), command("old"), mcp.ImportOptions{})
	assert.ErrorContains(t, err, "did not answer server/discover")
	for _, opts := range []mcp.ImportOptions{{Revision: withSessions}, {Reconnect: func() sdk.Transport { return command("old") }}} {
		reg, _ := imported(t, command("old"), opts)
		assert.NoError(t, run(t, reg, "pid", `{}`).Err)
	}
}

func TestCloseEndsAServerThatWillNot(t *testing.T) {
	transport := command("stubborn").(*sdk.CommandTransport)
	transport.TerminateDuration = 50 * time.Millisecond
	_, remote := imported(t, transport, mcp.ImportOptions{})
	require.NoError(t, remote.Close())
	assert.NotNil(t, transport.Command.ProcessState)
}

func TestAMessageOverTheLimitEndsTheConnection(t *testing.T) {
	transport := command("server").(*sdk.CommandTransport)
	transport.MaxLineLength = 50
	_, err := mcp.Import(t.Context(), toolbelt.NewRegistry(), transport, mcp.ImportOptions{})
	assert.ErrorContains(t, err, "over the limit of 50 bytes")
}

func TestACommandIsNotRestartedUnasked(t *testing.T) {
	reg, remote := imported(t, command("server"), mcp.ImportOptions{})
	assert.Contains(t, run(t, reg, "crash", `{}`).Text, mayHaveRun)
	assert.ErrorContains(t, awaitState(t, remote, mcp.Disconnected), "out of memory")
	assert.Equal(t, "pid did not run: the connection to its server has ended", run(t, reg, "pid", `{}`).Text)

	require.NoError(t, remote.Close())
	require.NoError(t, remote.Close())
	assert.NoError(t, awaitState(t, remote, mcp.Closed))
}

func TestACommandIsRestarted(t *testing.T) {
	var starts atomic.Int32
	start := func() sdk.Transport {
		if starts.Add(1) == 2 { // it fails at once, as a call waits through failed attempts only for some seconds
			return &sdk.CommandTransport{Command: exec.Command(filepath.Join(t.TempDir(), "missing"))}
		}
		return command("server")
	}
	reg, _ := imported(t, start(), mcp.ImportOptions{Reconnect: start})
	var changes atomic.Int32
	defer reg.Watch(func() { changes.Add(1) })()

	first := run(t, reg, "pid", `{}`)
	assert.Contains(t, run(t, reg, "crash", `{}`).Text, mayHaveRun)
	second := run(t, reg, "pid", `{}`)
	require.NoError(t, second.Err)
	assert.NotEqual(t, first.Text, second.Text)
	assert.EqualValues(t, 3, starts.Load(), "the call that crashed it was not sent again")
	assert.Zero(t, changes.Load(), "the tools keep their place")
}

// A restartable server keeps its port on loopback while it is stopped.
type restartable struct {
	t       *testing.T
	version string
	reg     *toolbelt.Registry
	web     *httptest.Server
	running atomic.Pointer[http.Handler]
	down    atomic.Bool
}

func newRestartable(t *testing.T, version string, tools ...*toolbelt.Callable) *restartable {
	s := &restartable{t: t, version: version, reg: registry(t, tools...)}
	s.forgetSessions()
	s.web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() { // the connection was being opened when the server stopped
			panic(http.ErrAbortHandler)
		}
		(*s.running.Load()).ServeHTTP(w, r)
	}))
	t.Cleanup(func() { s.stop(); s.web.Close() })
	return s
}

func (s *restartable) forgetSessions() {
	server := mcp.NewServer(s.reg, mcp.Info{Options: &sdk.ServerOptions{SupportedProtocolVersions: []string{s.version}}})
	s.t.Cleanup(server.Close)
	s.running.Store(new(server.Handler(mcp.HTTPOptions{})))
}

func (s *restartable) stop() {
	s.down.Store(true)
	s.web.CloseClientConnections()
}

func (s *restartable) start() {
	s.forgetSessions()
	s.down.Store(false)
}

func (s *restartable) transport() *sdk.StreamableClientTransport {
	dial := func(ctx context.Context, network, addr string) (net.Conn, error) {
		if s.down.Load() {
			return nil, &net.OpError{Op: "dial", Err: fmt.Errorf("connection refused")}
		}
		return new(net.Dialer).DialContext(ctx, network, addr)
	}
	client := &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	return &sdk.StreamableClientTransport{Endpoint: s.web.URL, HTTPClient: client}
}

func counting(name string, runs *atomic.Int32) *toolbelt.Callable {
	return toolbelt.Func(name, "Counts its runs.", func(context.Context, none) (int32, error) { return runs.Add(1), nil })
}

func TestACallOnAnExpiredSessionRunsOnce(t *testing.T) {
	var runs atomic.Int32
	server := newRestartable(t, withSessions, counting("pay", &runs))
	reg, remote := imported(t, server.transport(), mcp.ImportOptions{})
	for want := 1; want <= 3; want++ {
		expired := remote.Session().ID()
		server.forgetSessions()
		assert.Equal(t, strconv.Itoa(want), run(t, reg, "pay", `{}`).Text)
		assert.NotEqual(t, expired, remote.Session().ID())
	}
}

func TestImportOutlivesARestart(t *testing.T) {
	eachRevision(t, func(t *testing.T, version string) {
		var runs atomic.Int32
		server := newRestartable(t, version, counting("pay", &runs), returning("old", ""))
		reg, remote := imported(t, server.transport(), mcp.ImportOptions{})
		require.NoError(t, reg.Add(returning("own", "")))

		server.stop()
		assert.Error(t, awaitState(t, remote, mcp.Reconnecting), "it is noticed with no call")
		assert.Equal(t, []string{"pay", "old", "own"}, specNames(reg))

		paid := make(chan toolbelt.Result)
		go func() { paid <- run(t, reg, "pay", `{}`) }()
		require.NoError(t, server.reg.Remove("old"))
		require.NoError(t, server.reg.Add(returning("new", "")))
		server.start()
		assert.Equal(t, "1", receive(t, paid).Text)
		assert.NoError(t, awaitState(t, remote, mcp.Connected))
		assert.Equal(t, []string{"pay", "own", "new"}, specNames(reg))
	})
}

func TestChangesAreFollowedAfterADroppedSubscription(t *testing.T) {
	eachRevision(t, func(t *testing.T, version string) {
		server := newRestartable(t, version, returning("a", ""))
		reg, _ := imported(t, server.transport(), mcp.ImportOptions{})
		server.web.CloseClientConnections()
		for _, name := range []string{"during", "after"} {
			require.NoError(t, server.reg.Add(returning(name, "")))
			eventually(t, func() bool { return slices.Contains(specNames(reg), name) })
		}
	})
}

func TestAFailedListingIsShownAndTriedAgain(t *testing.T) {
	var failing atomic.Bool
	far := registry(t, returning("a", ""))
	server := mcp.NewServer(far, mcp.Info{})
	t.Cleanup(server.Close)
	server.SDK().AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if method == "tools/list" && failing.Load() {
				return nil, fmt.Errorf("disk full")
			}
			return next(ctx, method, req)
		}
	})
	reg, remote := imported(t, pipeTo(t, server.SDK()), mcp.ImportOptions{})
	failing.Store(true)
	require.NoError(t, far.Add(returning("b", "")))
	eventually(t, func() bool {
		state, err := remote.State()
		return state == mcp.Connected && err != nil && strings.Contains(err.Error(), "disk full")
	})
	failing.Store(false)
	eventually(t, func() bool { return len(reg.Specs()) == 2 })
}

// Whatever the moment of a restart, no write runs twice, and the model reads the truth.
func TestWritesUnderRestarts(t *testing.T) {
	eachRevision(t, func(t *testing.T, version string) {
		const workers, callsEach = 8, 60
		var runs [workers * callsEach]atomic.Int32
		pay := toolbelt.Func("pay", "Pays.", func(_ context.Context, n int) (int, error) {
			runs[n].Add(1)
			time.Sleep(time.Millisecond)
			return n, nil
		}, toolbelt.Arg("n", ""))
		server := newRestartable(t, version, pay)
		reg, _ := imported(t, server.transport(), mcp.ImportOptions{})

		var results [len(runs)]toolbelt.Result
		var answered atomic.Int32
		var calls sync.WaitGroup
		for worker := range workers {
			calls.Go(func() {
				for n := worker * callsEach; n < (worker+1)*callsEach; n++ {
					results[n] = run(t, reg, "pay", fmt.Sprintf(`{"n":%d}`, n))
					answered.Add(1)
				}
			})
		}
		random := rand.New(rand.NewPCG(1, 2))
		for restart := range int32(5) {
			eventually(t, func() bool { return answered.Load() > restart*70 })
			server.stop()
			time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond)
			server.start()
		}
		calls.Wait()

		succeeded := 0
		for n, res := range results {
			switch {
			case res.Err == nil:
				succeeded++
				assert.Equal(t, strconv.Itoa(n), res.Text)
				assert.EqualValues(t, 1, runs[n].Load())
			case res.Status == toolbelt.StatusInterrupted:
				assert.LessOrEqual(t, runs[n].Load(), int32(1))
			default:
				assert.Contains(t, res.Text, "did not run")
				assert.Zero(t, runs[n].Load())
			}
		}
		assert.Greater(t, succeeded, len(results)/2)
	})
}
