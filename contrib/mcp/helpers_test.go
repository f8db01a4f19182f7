package mcp_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

const (
	withSessions = "2025-11-25"
	sessionless  = "2026-07-28"
	patience     = 2 * time.Minute
)

var quiet = slog.New(slog.DiscardHandler)

// A link is a transport and a revision of the protocol.
type link struct {
	http    bool
	version string
}

var inMemory = link{version: sessionless}

func eachLink(t *testing.T, test func(*testing.T, link)) {
	for _, version := range []string{withSessions, sessionless} {
		t.Run("pipe/"+version, func(t *testing.T) { test(t, link{false, version}) })
		t.Run("http/"+version, func(t *testing.T) { test(t, link{true, version}) })
	}
}

// transport serves reg, and returns the way to it.
func (l link) transport(t testing.TB, reg *toolbelt.Registry) sdk.Transport {
	if l.http {
		return &sdk.StreamableClientTransport{Endpoint: serveHTTP(t, reg, mcp.HTTPOptions{})}
	}
	server := mcp.NewServer(reg, mcp.Info{})
	t.Cleanup(server.Close)
	return pipeTo(t, server.SDK())
}

func (l link) connect(t testing.TB, reg *toolbelt.Registry, opts *sdk.ClientOptions) *sdk.ClientSession {
	return dial(t, l.transport(t, reg), l.version, opts)
}

func pipeTo(t testing.TB, server *sdk.Server) sdk.Transport {
	near, far := sdk.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	require.NoError(t, err)
	return near
}

func serveHTTP(t testing.TB, reg *toolbelt.Registry, opts mcp.HTTPOptions) (url string) {
	server := mcp.NewServer(reg, mcp.Info{})
	web := httptest.NewServer(server.Handler(opts))
	t.Cleanup(func() { server.Close(); web.Close() })
	return web.URL
}

func dial(t testing.TB, transport sdk.Transport, version string, opts *sdk.ClientOptions) *sdk.ClientSession {
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, opts)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	require.Equal(t, version, session.InitializeResult().ProtocolVersion)
	return session
}

func registry(t testing.TB, tools ...*toolbelt.Callable) *toolbelt.Registry {
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(tools...))
	return reg
}

type none = struct{}

func returning[Out any](name string, out Out, opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func(name, "A test tool.", func(context.Context, none) (Out, error) { return out, nil }, opts...)
}

func call(t testing.TB, session *sdk.ClientSession, name, args string) *sdk.CallToolResult {
	t.Helper()
	res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	require.NoError(t, err)
	return res
}

func textOf(res *sdk.CallToolResult) string { return res.Content[0].(*sdk.TextContent).Text }

func listTools(t testing.TB, session *sdk.ClientSession) []*sdk.Tool {
	t.Helper()
	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	return list.Tools
}

func toolNames(t testing.TB, session *sdk.ClientSession) (names []string) {
	t.Helper()
	for _, tool := range listTools(t, session) {
		names = append(names, tool.Name)
	}
	return names
}

func jsonOf(t testing.TB, v any) string {
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data)
}

func receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func run(t testing.TB, reg *toolbelt.Registry, name, args string) toolbelt.Result {
	return reg.Call(t.Context(), toolbelt.Call{Name: name, Args: args})
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, 5*time.Millisecond)
}

var approveAll = toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
	return toolbelt.Approve(), nil
})
