// Package tooltest tests tools without a model.
//
//	func TestTools(t *testing.T) {
//		tooltest.Call(t, search, `{"query":"Acme"}`).WantOK("Acme Ltd")
//		tooltest.Lint(t, reg)
//		tooltest.Probe(t, reg)
//		tooltest.Snapshot(t, reg, "testdata/tools.json")
//	}
//
// [Call] makes one call as a model would, and [Play] makes those of a whole
// conversation. The other three need no cases from you. [Lint] finds definitions
// that would mislead a model, [Probe] finds inputs that crash a tool, and
// [Snapshot] finds changes that break a tool's callers.
//
// A failed expectation marks the test as failed and lets it go on. A mistake in
// the test itself, or in a tool's definition, stops it.
package tooltest

import (
	"context"
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/dev/toolset"
)

// Tools is a registry, one tool or a list of tools.
type Tools interface {
	*toolbelt.Registry | *toolbelt.Callable | []*toolbelt.Callable
}

// WithContext returns t with ctx as its context, which this package's calls
// then use. It is for tools that need a caller or a value from the host.
func WithContext(ctx context.Context, t testing.TB) testing.TB { return withContext{t, ctx} }

type withContext struct {
	testing.TB
	ctx context.Context
}

func (t withContext) Context() context.Context { return t.ctx }

func registryOf(t testing.TB, tools any) *toolbelt.Registry {
	t.Helper()
	reg, err := toolset.Registry(tools)
	must(t, err)
	return reg
}

// specsOf returns the tools that t's context may see. A check of none would pass for nothing.
func specsOf(t testing.TB, reg *toolbelt.Registry) []toolbelt.Spec {
	t.Helper()
	specs := reg.For(t.Context()).Specs()
	if len(specs) == 0 {
		t.Fatalf("tooltest: there are no tools to check")
	}
	return specs
}

// must stops the test for a mistake in the test itself.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("tooltest: %v", err)
	}
}
