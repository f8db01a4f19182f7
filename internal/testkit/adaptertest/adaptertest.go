// Package adaptertest is the contract that every adapter must keep: a call made
// through it is as safe as one made with Registry.Call.
package adaptertest

import (
	"context"
	"log/slog"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A Call sends one call through an adapter, with args as the model wrote them,
// and returns what the model would read. If the transport or the framework's
// loop fails, it should fail the test.
type Call func(ctx context.Context, name, args string) (text string, isError bool)

// An Adapter is the subject of [Run].
type Adapter struct {
	// Connect puts the adapter in front of reg, which already has all its
	// tools. It is called once for each case.
	Connect func(t *testing.T, reg *toolbelt.Registry) Call

	// OnlyJSON says that the transport cannot carry arguments other than a
	// valid JSON object. Cases that need such text are skipped.
	OnlyJSON bool

	// Decodes says that arguments pass through a map[string]any. A repeated key
	// cannot be seen then, and an integer too large for a float64 must be refused.
	Decodes bool

	// HidesProvider says that the call may come from a provider that rounds numbers.
	HidesProvider bool

	// NoErrorFlag says that a result is text alone, so isError is not checked.
	NoErrorFlag bool
}

// Run checks the adapter against the contract, with a subtest for each rule.
func Run(t *testing.T, a Adapter) {
	t.Helper()
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			if rule.notJSON && a.OnlyJSON {
				t.Skip("the transport carries only JSON objects")
			}
			s := &session{t: t, adapter: a, tools: newTools(t)}
			reg := toolbelt.NewRegistry(append(rule.options, toolbelt.Logger(slog.New(slog.DiscardHandler)))...)
			require.NoError(t, reg.Add(s.tools.all()...))
			if rule.only != nil {
				var err error
				reg, err = reg.Only(rule.only...)
				require.NoError(t, err)
			}
			s.call = a.Connect(t, reg)
			rule.check(s)
		})
	}
}

// A session is one rule's connection to fresh tools.
type session struct {
	t       *testing.T
	adapter Adapter
	tools   *tools
	call    Call
}

func (s *session) send(name, args string, wantError bool) string {
	s.t.Helper()
	text, isError := s.call(s.t.Context(), name, args)
	assert.NotEmpty(s.t, text)
	assert.True(s.t, utf8.ValidString(text), "the text must be valid UTF-8")
	if !s.adapter.NoErrorFlag {
		assert.Equal(s.t, wantError, isError, "the error flag of %.200q", text)
	}
	return text
}

func (s *session) succeeds(name, args string) string {
	s.t.Helper()
	return s.send(name, args, false)
}

func (s *session) fails(name, args string) string {
	s.t.Helper()
	return s.send(name, args, true)
}

// refused is fails, for a call that must not reach any tool.
func (s *session) refused(name, args string) string {
	s.t.Helper()
	before := s.tools.runs.Load()
	text := s.fails(name, args)
	assert.Equal(s.t, before, s.tools.runs.Load(), "%s ran on %s", name, args)
	return text
}

func (s *session) has(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		assert.Contains(s.t, text, part)
	}
}

func (s *session) lacks(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		assert.NotContains(s.t, text, part)
	}
}
