package toolbelt_test

import (
	"context"
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// BenchmarkCall is for profiling. The bench module has the comparisons.
func BenchmarkCall(b *testing.B) {
	for mode, opts := range map[string][]toolbelt.Option{"default": nil, "direct": with(toolbelt.Timeout(0))} {
		reg := registry(b, opts,
			toolbelt.Func("small", "", workload.Handle[workload.Small]), toolbelt.Func("medium", "", workload.Handle[workload.Medium]),
			toolbelt.Func("large", "", workload.Handle[workload.Large]), toolbelt.Func("text", "", workload.Handle[workload.Text]))
		run := func(name string, call toolbelt.Call) {
			b.Run(mode+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if res := reg.Call(context.Background(), call); res.IsError() {
						b.Fatal(res.Text)
					}
				}
			})
		}
		for _, w := range workload.All() {
			run(w.Name, callOf(w.Name, w.Args))
		}
		run("accented", callOf("small", workload.Seeded(1, workload.NonASCII)[0].Args))
		run("accented-text", callOf("text", workload.Seeded(1, workload.NonASCII)[3].Args))
		run("escaped", callOf("small", `{"query":"r\u00e9sum\u00e9 \u8acb\u6c42\u66f8 \u043e\u0442\u0447\u0451\u0442","limit":5,"kind":"company"}`))
		run("repaired", callOf("small", `{"query":"vendor contract update","limit":"5","kind":"company"}`))
	}
}
