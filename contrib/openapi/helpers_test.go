package openapi_test

import (
	"context"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi"
)

func init() {
	// Property tests are seeded, unless -rapid.seed says otherwise.
	_ = flag.Set("rapid.seed", "1")
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// A sent is a request as a server got it.
type sent struct {
	*http.Request
	body string
}

// A fixture is an imported document whose requests never leave the process.
type fixture struct {
	*toolbelt.Registry
	t   testing.TB
	api *openapi.API

	respond http.HandlerFunc // by default, 204

	mu       sync.Mutex
	requests []sent
}

func approveAll(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
	return toolbelt.Approve(), nil
}

func newRegistry(opts ...toolbelt.Option) *toolbelt.Registry {
	quiet := toolbelt.Logger(slog.New(slog.DiscardHandler))
	return toolbelt.NewRegistry(append([]toolbelt.Option{toolbelt.Approver(approveAll), quiet}, opts...)...)
}

// loadSome imports a document in which operations may be skipped.
func loadSome(t testing.TB, document string, opts openapi.Options) *fixture {
	t.Helper()
	f := &fixture{Registry: newRegistry(), t: t}
	if opts.Client == nil {
		opts.Client = &http.Client{Transport: f}
	}
	var err error
	f.api, err = openapi.Import(f.Registry, []byte(document), opts)
	require.NoError(t, err)
	return f
}

func load(t testing.TB, document string, opts openapi.Options) *fixture {
	t.Helper()
	f := loadSome(t, document, opts)
	require.Empty(t, f.api.Skipped())
	return f
}

const (
	v30 = "openapi: 3.0.3\nservers: [{url: 'https://api.test'}]\n"
	v31 = "openapi: 3.1.0\nservers: [{url: 'https://api.test'}]\n"
	v2  = "swagger: '2.0'\nhost: api.test\n"
)

// oneOperation returns the paths of a document whose only operation is named "op".
func oneOperation(method, path, members string) string {
	return "paths: {'" + path + "': {" + method + ": {operationId: op, " + members + "}}}\n"
}

// withBody returns the paths of a document whose only operation needs this body.
func withBody(mediaType, media string) string {
	return oneOperation("post", "/a", "requestBody: {required: true, content: {'"+mediaType+"': "+media+"}}")
}

func (f *fixture) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
	}
	f.mu.Lock()
	f.requests = append(f.requests, sent{req, string(body)})
	f.mu.Unlock()

	w := httptest.NewRecorder()
	if f.respond == nil {
		w.WriteHeader(http.StatusNoContent)
	} else {
		f.respond(w, req)
	}
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

// reply has every request answered with this status, body, and header names and values.
func (f *fixture) reply(status int, body string, header ...string) *fixture {
	f.respond = func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Add(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	return f
}

// call calls the tool named "op".
func (f *fixture) call(args string) toolbelt.Result {
	f.requests = nil
	return f.Call(f.t.Context(), toolbelt.Call{Name: "op", Args: args})
}

// send returns the one request that a successful call makes.
func (f *fixture) send(args string) sent {
	f.t.Helper()
	res := f.call(args)
	require.Equal(f.t, toolbelt.StatusOK, res.Status, res.Text)
	require.Len(f.t, f.requests, 1)
	return f.requests[0]
}

// refuse returns the refusal of a call, which must send nothing.
func (f *fixture) refuse(args string) string {
	f.t.Helper()
	res := f.call(args)
	require.Equal(f.t, toolbelt.StatusInvalid, res.Status, res.Text)
	require.Empty(f.t, f.requests)
	return res.Text
}

func (f *fixture) spec() toolbelt.Spec {
	f.t.Helper()
	spec, ok := f.Lookup(f.t.Context(), "op")
	require.True(f.t, ok)
	return spec
}

func (f *fixture) schema() string { return string(f.spec().InputSchema) }

func (f *fixture) names() []string {
	var names []string
	for _, spec := range f.Specs() {
		names = append(names, spec.Name)
	}
	return names
}
