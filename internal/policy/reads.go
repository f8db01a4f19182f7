package policy

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// A Read is a read-only call of a turn.
type Read struct {
	Position int
	Role     Role
	Serve    func()
}

// usualWidth is how many reads of a turn commonly run side by side.
const usualWidth = 8

// ReadsInOrder reports whether the tool only reads, and its calls cannot simply run side by side.
func (t *Tool) ReadsInOrder() bool {
	most := t.mostAtOnce()
	return t.ReadOnly && (t.Approval.MayBeNeeded() || 0 < most && most < usualWidth)
}

// A ReadGroup is neighbouring reads, which wait to run side by side. The zero ReadGroup has none.
type ReadGroup struct {
	reads []Read
	most  int // the least MaxConcurrent among them, so that they do not refuse each other; 0 for none
}

// AreWaiting reports whether any read has been added and not run.
func (g *ReadGroup) AreWaiting() bool { return len(g.reads) > 0 }

// Add has a read of the tool t wait for [ReadGroup.Run].
func (g *ReadGroup) Add(read Read, t *Tool) {
	g.reads = append(g.reads, read)
	if most := t.mostAtOnce(); most > 0 && (g.most == 0 || most < g.most) {
		g.most = most
	}
}

// Run serves the reads, up to width at a time, empties the group, and returns them.
func (g *ReadGroup) Run(width int) []Read {
	reads := g.reads
	workers := min(width, len(reads), cmp.Or(g.most, width))
	*g = ReadGroup{}
	if workers == 0 {
		return nil
	}
	var taken atomic.Int64
	work := func() {
		for n := taken.Add(1); int(n) <= len(reads); n = taken.Add(1) {
			reads[n-1].Serve()
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return reads
}
