package policy

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Reads are neighbouring read-only calls of a turn, which wait to run side by side. The zero Reads has none.
type Reads struct {
	positions []int
	calls     []func()
	most      int // the least MaxConcurrent among them, so that they do not refuse each other; 0 for none
}

// AreWaiting reports whether any call has been added and not run.
func (r *Reads) AreWaiting() bool { return len(r.calls) > 0 }

// Add has the call to t at a position in the turn wait for [Reads.Run].
func (r *Reads) Add(position int, t *Tool, call func()) {
	r.positions = append(r.positions, position)
	r.calls = append(r.calls, call)
	if most := t.mostAtOnce(); most > 0 && (r.most == 0 || most < r.most) {
		r.most = most
	}
}

// Run makes the calls, up to width at a time, empties the group, and returns their positions.
func (r *Reads) Run(width int) []int {
	positions, calls := r.positions, r.calls
	workers := min(width, len(calls), cmp.Or(r.most, width))
	*r = Reads{}
	if workers == 0 {
		return nil
	}
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); int(i) <= len(calls); i = next.Add(1) {
			calls[i-1]()
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return positions
}
