package jsonx

import "strings"

// An Arena reads one document after another into the same memory, which saves
// most of the cost of a small one. The zero Arena is ready to use.
type Arena struct {
	stack []Value // for the parser's open containers
	items []Value // those of the current document, and room for more
}

// maxArenaItems bounds the memory that an Arena keeps between documents.
const maxArenaItems = 1024

// Parse is [ParseDocument], but the lists in the value are valid only until the
// next Parse. Its strings stay valid, and so does a [Value.Clone] of any part.
func (a *Arena) Parse(text string) (Value, error) {
	a.items = a.items[:0]
	p := Parser{Scanner: Scanner{Src: strings.TrimPrefix(text, "\uFEFF")}, stack: a.stack[:0], lists: a}
	v, err := p.onlyValue(MaxDocumentDepth)
	a.stack = nil
	if cap(p.stack) <= maxArenaItems {
		a.stack = p.stack
	}
	return v, err
}

// copyOf returns a copy of list in the arena. It has no room to spare, so that
// appending to it cannot overwrite the next list.
func (a *Arena) copyOf(list []Value) []Value {
	if len(list) > cap(a.items)-len(a.items) {
		size := max(16, len(list), min(2*cap(a.items), maxArenaItems))
		a.items = make([]Value, 0, size)
	}
	start := len(a.items)
	a.items = append(a.items, list...)
	return a.items[start:len(a.items):len(a.items)]
}
