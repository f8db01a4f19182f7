package eino

import "context"

// maxParallel is how many calls of a reply run side by side. Eino would start them all,
// and they would refuse each other under a MaxConcurrent. A tool whose limit is below
// this number has [toolbelt.Spec.ReadsInOrder].
const maxParallel = 8

// slots has an item for each running call of a reply. Nil slots have no limit.
type slots chan struct{}

// take waits for a free slot. It gives up when ctx ends, and the registry then starts no tool.
func (s slots) take(ctx context.Context) (giveBack func()) {
	if s == nil {
		return func() {}
	}
	select {
	case s <- struct{}{}:
		return func() { <-s }
	case <-ctx.Done():
		return func() {}
	}
}
