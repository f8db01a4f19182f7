package toolbelt_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

func TestWhatTheModelReadsOfAnError(t *testing.T) {
	private := errors.New("postgres://admin:hunter2@db")
	inURL := &url.Error{Op: "Get", URL: "https://example.com/?key=hunter2", Err: private}
	for _, c := range []struct {
		name string
		err  error
		want string
	}{
		{"public", toolbelt.Errorf("no order %d", 7), "no order 7"},
		{"wrapped", fmt.Errorf("handler hunter2: %w", toolbelt.Errorf("no order")), "no order"},
		{"a private cause", toolbelt.Errorf("lookup failed: %w", private), "lookup failed"},
		{"a cause in parentheses", toolbelt.Errorf("lookup failed (%+v); try later", private), "lookup failed; try later"},
		{"a cause first", toolbelt.Errorf("%q: lookup failed", private), "lookup failed"},
		{"a list of causes", toolbelt.Errorf("failed: %v", []error{private}), "failed: []"},
		{"a map of causes", toolbelt.Errorf("failed: %v", map[string]error{"a": inURL}), "failed"},
		{"causes as a map's keys", toolbelt.Errorf("failed: %v", map[error]int{private: 2}), "failed"},
		{"a cause in a struct", toolbelt.Errorf("failed: %v", &struct{ Err error }{inURL}), "failed"},
		{"a cause by value", toolbelt.Errorf("failed: %v", *inURL), "failed"},
		{"a public cause", toolbelt.Errorf("order: %w", fmt.Errorf("hunter2: %w", toolbelt.Errorf("closed"))), "order: closed"},
		{"joined", errors.Join(toolbelt.Errorf("one"), private, toolbelt.Errorf("two")), "one\ntwo"},
		{"mapped", fmt.Errorf("SELECT hunter2: %w", sql.ErrNoRows), "not found"},
		{"a mapped cause", toolbelt.Errorf("order 7: %w", sql.ErrNoRows), "order 7: not found"},
	} {
		t.Run(c.name, func(t *testing.T) {
			res := returning(failing(c.err), toolbelt.MapError(sql.ErrNoRows, "not found")).Call(t.Context(), "{}")
			assert.Equal(t, c.want, res.Text)
			assert.Equal(t, toolbelt.StatusFailed, res.Status)
			assert.Equal(t, c.err, res.Err)
		})
	}
	assert.ErrorIs(t, toolbelt.Errorf("failed: %w", private), private)
	assert.EqualError(t, toolbelt.Errorf("failed: %w", private), "failed: "+private.Error())
}

// A chattyError would write its detail as JSON.
type chattyError struct{ Detail string }

func (e chattyError) Error() string { return e.Detail }

func (e chattyError) MarshalJSON() ([]byte, error) { return json.Marshal(e.Detail) }

func TestErrorsInsideValuesStayPrivate(t *testing.T) {
	lookup := &net.DNSError{Name: "hunter2.internal"}
	type field struct{ Err *net.DNSError }
	type twoEmbedded struct { // their Error methods clash, so it is no error itself
		ID int
		*net.DNSError
		*fs.PathError
	}
	for _, c := range []struct {
		name  string
		value any
		want  string
	}{
		{"in an any", map[string]any{"a": lookup, "b": toolbelt.Errorf("closed")}, `{"a":"internal error","b":"closed"}`},
		{"in a field of its own type", field{lookup}, `{"Err":"internal error"}`},
		{"nil", field{}, `{"Err":null}`},
		{"by value", struct{ Err net.DNSError }{*lookup}, `{"Err":"internal error"}`},
		{"behind two pointers", []**net.DNSError{&lookup}, `["internal error"]`},
		{"in an array", [1]*os.LinkError{{Old: "hunter2"}}, `["internal error"]`},
		{"a string type", struct{ Err net.UnknownNetworkError }{"hunter2"}, `{"Err":"internal error"}`},
		{"as a key", map[net.UnknownNetworkError]int{"hunter2": 1}, `{"internal error":1}`},
		{"one that writes its own JSON", []chattyError{{"hunter2"}}, `["internal error"]`},
		{"embedded", twoEmbedded{ID: 1, DNSError: lookup}, `{"ID":1}`},
		{"in an Output", toolbelt.Output{Value: field{lookup}}, `{"Err":"internal error"}`},
		{"as the result", lookup, `"internal error"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, resultOf(t, c.value).Text)
		})
	}
}

func logTo(b *bytes.Buffer) toolbelt.Option {
	return toolbelt.Logger(slog.New(slog.NewJSONHandler(b, nil)))
}

func TestPrivateErrorsAndPanics(t *testing.T) {
	private := errors.New("hunter2")
	for _, run := range []func(context.Context) (any, error){
		failing(private),
		failing(toolbelt.Errorf("%w", private)),
		func(context.Context) (any, error) { panic(private) },
		func(context.Context) (any, error) { panic(toolbelt.Errorf("hunter2: %w", private)) },
	} {
		for _, timeout := range []time.Duration{0, time.Minute} {
			var log bytes.Buffer
			res := returning(run, toolbelt.ReadOnly(), logTo(&log), toolbelt.Timeout(timeout)).Call(t.Context(), "{}")
			assert.Equal(t, "job failed with an internal error (reference "+res.Reference+").", res.Text)
			assert.Equal(t, toolbelt.StatusInternal, res.Status)
			assert.ErrorIs(t, res.Err, private)
			assert.Regexp(t, `^[^\n]*"reference":"`+res.Reference+`"[^\n]*hunter2[^\n]*\n$`, log.String())
		}
	}
	for _, run := range []func(context.Context) (any, error){
		func(context.Context) (any, error) { runtime.Goexit(); return nil, nil },
		failing((*url.Error)(nil)),
	} {
		assert.Equal(t, toolbelt.StatusInternal, returning(run).Call(t.Context(), "{}").Status)
	}
}

func TestPrivateErrorsReachTheDefaultLog(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	resultOf(t, "fine")
	assert.Empty(t, log.String())
	res := returning(failing(errors.New("the cause"))).Call(t.Context(), "{}")
	assert.Regexp(t, res.Reference+".*the cause", log.String())
}

func TestErrorfShowsNoPasswordOfAURL(t *testing.T) {
	address := &url.URL{Scheme: "https", User: url.UserPassword("ann", "hunter2"), Host: "example.com", Path: "/a"}
	for _, operand := range []any{address, *address, address.User, []*url.URL{address}, map[string]any{"at": address}} {
		res := returning(failing(toolbelt.Errorf("%v is gone", operand))).Call(t.Context(), `{}`)
		assert.Contains(t, res.Text, "ann:[redacted]")
	}

	longer := &url.URL{Scheme: "https", User: url.UserPassword("ann", "hunter2-replica"), Host: "example.com"}
	assert.NotContains(t, returning(failing(toolbelt.Errorf("%v and %v are gone", address, longer))).Call(t.Context(), `{}`).Text, "replica")
}
