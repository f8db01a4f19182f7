// Package calltest calls tools in tests as a model would: through a registry, with JSON.
package calltest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// Args are the arguments of a call.
type Args = map[string]any

// Tools is a registry under test.
type Tools struct{ *toolbelt.Registry }

// New registers tools, and approves every call that needs it.
func New(t testing.TB, tools ...*toolbelt.Callable) Tools {
	t.Helper()
	registry := toolbelt.NewRegistry(toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
		return toolbelt.Approve(), nil
	}))
	require.NoError(t, registry.Add(tools...))
	return Tools{registry}
}

// Result makes a call, whatever its outcome.
func (r Tools) Result(t testing.TB, name string, args Args) toolbelt.Result {
	t.Helper()
	text, err := json.Marshal(args)
	require.NoError(t, err)
	return r.Call(t.Context(), toolbelt.Call{Name: name, Args: string(text)})
}

// OK returns the text of a call that must succeed within the result budget.
func (r Tools) OK(t testing.TB, name string, args Args) string {
	t.Helper()
	result := r.Result(t, name, args)
	require.False(t, result.IsError(), "%s (%v)", result.Text, result.Err)
	require.False(t, result.Truncated, "the tool left its own budget to the core")
	return result.Text
}

// Fails returns the text of a call that must fail with an error meant for the model.
func (r Tools) Fails(t testing.TB, name string, args Args) string {
	t.Helper()
	result := r.Result(t, name, args)
	require.Contains(t, []toolbelt.Status{toolbelt.StatusFailed, toolbelt.StatusInvalid}, result.Status,
		"%v: %s (%v)", args, result.Text, result.Err)
	return result.Text
}

// Folder returns a temporary folder that holds the given content under each path.
func Folder(t testing.TB, tree map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range tree {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	return dir
}

// TimedOut is for a call that must get to some point before its timeout ends it. How long that takes depends on the
// machine, so the call is made with longer and longer timeouts, until its text has want. It returns the last result.
func TimedOut(t testing.TB, want string, call func(timeout time.Duration) toolbelt.Result) toolbelt.Result {
	t.Helper()
	for timeout := 250 * time.Millisecond; ; timeout *= 4 {
		result := call(timeout)
		if strings.Contains(result.Text, want) || timeout > time.Minute {
			require.Contains(t, result.Text, want)
			return result
		}
	}
}
