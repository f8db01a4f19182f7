package adaptertest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// Overhead times the small workload as two sub-benchmarks: "direct", through
// Registry.Call, and "adapter", through the function that prepare returns. That
// function makes the call once and returns the result's text.
func Overhead(b *testing.B, prepare func(b *testing.B, reg *toolbelt.Registry, name, args string) func() string) {
	c := toolbelt.Call{Name: "search", Args: workload.All()[0].Args}
	reg := toolbelt.NewRegistry()
	require.NoError(b, reg.Add(toolbelt.Func(c.Name, "Searches.", workload.Handle[workload.Small])))
	want := reg.Call(b.Context(), c)
	require.NoError(b, want.Err)

	measure := func(b *testing.B, call func() string) {
		require.Equal(b, want.Text, call())
		b.ReportAllocs()
		for b.Loop() {
			call()
		}
	}
	b.Run("direct", func(b *testing.B) { measure(b, func() string { return reg.Call(b.Context(), c).Text }) })
	b.Run("adapter", func(b *testing.B) { measure(b, prepare(b, reg, c.Name, c.Args)) })
}

// A Turn is a reply that calls one tool once for each of Args.
type Turn struct {
	Tool string // "search" takes a workload.Small, and "import" a workload.Large
	Args []string
}

// BesidePeer times whole runs of an agent, for turns of several sizes: "adapter"
// with reg's tools, and "peer" with the framework's own. Each function that prepare
// returns makes one run, and returns the text of its first result.
func BesidePeer(b *testing.B, prepare func(b *testing.B, reg *toolbelt.Registry, turn Turn) (adapter, peer func() string)) {
	reg := toolbelt.NewRegistry()
	require.NoError(b, reg.Add(
		toolbelt.Func("search", "Searches.", workload.Handle[workload.Small]),
		toolbelt.Func("import", "Imports.", workload.Handle[workload.Large]),
	))
	var searches []string
	for i := range 200 {
		searches = append(searches, fmt.Sprintf(`{"query":"résumé %d","limit":5,"kind":"any"}`, i))
	}
	for _, c := range []struct {
		name string
		turn Turn
	}{
		{"one", Turn{"search", searches[:1]}},
		{"many", Turn{"search", searches}},
		{"large", Turn{"import", []string{workload.Batch(700)}}},
	} {
		adapter, peer := prepare(b, reg, c.turn)
		measure := func(name string, run func() string) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				require.Contains(b, run(), "stored")
				b.ReportAllocs()
				for b.Loop() {
					run()
				}
			})
		}
		measure("adapter", adapter)
		measure("peer", peer)
	}
}
