package dialect

import (
	"sync"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A scratch is the memory for one conversion's input and output, which are garbage
// as soon as it is written as text. Reusing it takes a good part off the first render.
type scratch struct {
	input  jsonx.Arena
	source *source // the last one read into input; a schema that one dialect cannot hold goes to another next
	values [512]value
	used   int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// list returns an empty list with room for n values, which is valid until release.
func (s *scratch) list(n int) []value {
	if n > len(s.values)-s.used {
		return make([]value, 0, n)
	}
	start := s.used
	s.used += n
	return s.values[start:start:s.used]
}

func (s *scratch) release() {
	clear(s.values[:s.used])
	s.used = 0
	scratches.Put(s)
}
