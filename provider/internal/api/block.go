package api

import (
	"errors"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A block is a JSON object that a stream builds up, in linear time. It clones
// what it is given, and so outlives the event.
type block struct {
	members []value
	index   jsonx.KeyIndex
	growing map[int]*strings.Builder // the strings that arrive in pieces, by position in members
	call    *Call                    // if the block is a call
	open    bool                     // its closing event has not come
}

// newBlock returns a block with the members of start, which may be nil.
func newBlock(start *value) *block {
	b := new(block)
	b.reset(start)
	return b
}

// reset replaces all of the block's members with those of v.
func (b *block) reset(v *value) {
	b.members = nil
	b.index = jsonx.KeyIndex{}
	b.growing = nil
	if v.Is(jsonx.Object) {
		b.members = v.Clone().Items
	}
}

// position returns where key is in members, after adding it as null if need be.
func (b *block) position(key string) int {
	if i := b.index.Find(b.members, key); i >= 0 {
		return i
	}
	b.members = append(b.members, value{Key: key})
	return len(b.members) - 1
}

// get returns the member named key, or nil.
func (b *block) get(key string) *value {
	if i := b.index.Find(b.members, key); i >= 0 {
		return &b.members[i]
	}
	return nil
}

// text returns the string under key, or "".
func (b *block) text(key string) string { return b.get(key).TextAt() }

func (b *block) set(member value) {
	i := b.position(member.Key)
	b.members[i] = member.Clone()
	delete(b.growing, i)
}

// grow appends text to the string under key.
func (b *block) grow(key, text string) {
	i := b.position(key)
	if b.growing == nil {
		b.growing = map[int]*strings.Builder{}
	}
	whole := b.growing[i]
	if whole == nil {
		whole = new(strings.Builder)
		whole.WriteString(b.members[i].TextAt())
		b.growing[i] = whole
	}
	whole.WriteString(text)
	b.members[i] = jsonx.NewString(whole.String()).As(key)
}

// push appends items to the list under key.
func (b *block) push(key string, items ...value) {
	list := &b.members[b.position(key)]
	list.Kind = jsonx.Array
	for i := range items {
		list.Items = append(list.Items, items[i].Clone())
	}
}

// value returns the object so far. Changing its members leaves the block alone.
func (b *block) value() value { return jsonx.NewObject(slices.Clone(b.members)...) }

// close records the block's closing event.
func (b *block) close() {
	b.open = false
	if b.call != nil {
		b.call.open = false
	}
}

func valuesOf(list []*block) []value {
	out := make([]value, len(list))
	for i, b := range list {
		out[i] = b.value()
	}
	return out
}

// blocks holds a reply's blocks in order, and finds them by the stream's index.
type blocks struct {
	list    []*block
	byIndex map[string]*block
}

// start adds an open block. It takes over the index if that is in use.
func (s *blocks) start(index string, b *block) *block {
	if s.byIndex == nil {
		s.byIndex = map[string]*block{}
	}
	s.list = append(s.list, b)
	s.byIndex[index] = b
	b.open = true
	if b.call != nil {
		b.call.open = true
	}
	return b
}

// add adds a block that is whole already. call may be nil.
func (s *blocks) add(v value, call *Call) *block {
	b := newBlock(&v)
	b.call = call
	s.list = append(s.list, b)
	return b
}

// find returns the block at index, or nil. An event with no index is about the newest.
func (s *blocks) find(index string) *block {
	if index == "" && len(s.list) > 0 {
		return last(s.list)
	}
	return s.byIndex[index]
}

func (s *blocks) close(index string) {
	if b := s.find(index); b != nil {
		b.close()
	}
}

// removeType removes the blocks whose "type" is kind.
func (s *blocks) removeType(kind string) {
	s.list = slices.DeleteFunc(s.list, func(b *block) bool { return b.text("type") == kind })
}

// errStray fails a reply, because some call would run without part of its arguments.
var errStray = errors.New("the stream has arguments for a call that it never began")

// withoutBlankText returns Claude's content without the blank text that its
// servers refuse. Blank text between two signed blocks stays, because without it
// they would read as one, and their signatures fail. Empty text there becomes a space.
func withoutBlankText(content []value, isSigned func(part *value) bool) []value {
	lastSigned := -1
	for i := range content {
		if isSigned(&content[i]) {
			lastSigned = i
		}
	}
	var kept []value
	afterSigned := false
	for i := range content {
		part := &content[i]
		afterSigned = afterSigned || isSigned(part)
		text := part.Get("text")
		if text.Is(jsonx.String) && isBlank(text.Text) {
			if !afterSigned || i > lastSigned {
				continue
			}
			if text.Text == "" {
				text.Text = " "
			}
		}
		kept = append(kept, *part)
	}
	return kept
}
