package api

import (
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// chatCalls puts together the items of tool_calls from their fragments. Servers
// omit, reuse and skip indexes, and omit, repeat and renew ids.
type chatCalls struct {
	reply   *Reply
	entries []*chatEntry
	byIndex map[chatIndex]*chatEntry
	byID    map[string]*chatEntry
}

// A chatIndex is where a server says that a call stands. call may be empty.
type chatIndex struct{ choice, call string }

// A chatEntry is one item of tool_calls.
type chatEntry struct {
	call       *Call
	index      chatIndex // of its first fragment
	signatures block
}

// A chatFragment is what one event says of a call.
type chatFragment struct {
	index          chatIndex
	id, name, args string
	owner          Owner
}

func readFragment(v *value, choice string) chatFragment {
	f := chatFragment{index: chatIndex{choice, v.TextAt("index")}, id: v.TextAt("id")}
	if f.id == "null" { // Mistral's default
		f.id = ""
	}
	f.name = v.TextAt("function", "name")
	f.args = argText(v.At("function", "arguments"))
	// Some servers write an empty "custom" beside every function.
	if custom := v.At("custom"); f.name == "" && f.args == "" && (v.TextAt("type") == "custom" || custom.TextAt("input") != "") {
		f.owner = FreeText
		f.name = custom.TextAt("name")
		f.args = custom.TextAt("input")
	}
	return f
}

// read takes an item of tool_calls, which in a stream is only a fragment.
func (s *chatCalls) read(v *value, choice string, whole bool) {
	f := readFragment(v, choice)
	var e *chatEntry
	if !whole {
		e = s.entryOf(f)
	}
	if e == nil {
		if f.id == "" && f.name == "" && f.args == "" {
			return
		}
		e = &chatEntry{index: f.index, call: s.reply.begin(&Call{ID: f.id, Name: f.name, Owner: f.owner})}
		s.entries = append(s.entries, e)
	}
	if s.byIndex == nil {
		s.byIndex = map[chatIndex]*chatEntry{}
		s.byID = map[string]*chatEntry{}
	}
	s.byIndex[f.index] = e
	if f.id != "" && (e.call.ID == "" || e.call.ID == f.id) {
		e.call.ID = f.id
		s.byID[f.id] = e
	}
	e.addName(f.name)
	e.call.add(f.args)
	for _, key := range [...]string{"extra_content", "thought_signature", "provider_specific_fields"} {
		if signature := v.At(key); signature != nil {
			e.signatures.set(*signature)
		}
	}
	if fields := v.At("function", "provider_specific_fields"); fields != nil && v.At(fields.Key) == nil {
		e.signatures.set(*fields) // LiteLLM reads it from either place
	}
}

// maxName stops a name that arrives in pieces from growing for ever.
const maxName = 1024

// addName takes the name in a fragment, which may be late, repeated or a piece.
func (e *chatEntry) addName(name string) {
	c := e.call
	switch {
	case name == "" || name == c.Name:
	case c.args.Len() == 0 && len(c.Name) < maxName:
		c.Name += name
		c.notify("")
	case c.Name == "":
		c.Name = name
	}
}

// entryOf returns the entry that f belongs to, or nil if it starts one.
func (s *chatCalls) entryOf(f chatFragment) *chatEntry {
	e := s.likelyEntry(f)
	if e == nil || startsAnother(f, e.call) {
		return nil
	}
	return e
}

// likelyEntry goes by f's id, then by its index, and then takes the newest entry.
func (s *chatCalls) likelyEntry(f chatFragment) *chatEntry {
	atIndex := s.byIndex[f.index]
	withID := s.byID[f.id]
	switch {
	case atIndex != nil && atIndex.call.ID == f.id:
		return atIndex
	case withID != nil && (withID.index == f.index || f.name == ""):
		return withID
	case atIndex != nil || len(s.entries) == 0:
		return atIndex
	}
	newest := last(s.entries)
	isHeadless := f.id == "" && f.name == ""
	if f.index.call == "" || isHeadless && newest.call.brackets.open() {
		return newest
	}
	return nil
}

// startsAnother reports whether f, which stands where c does, is a new call.
func startsAnother(f chatFragment, c *Call) bool {
	if f.name == "" || c.Name == "" {
		return false
	}
	opensObject := strings.HasPrefix(strings.TrimSpace(f.args), "{")
	switch {
	case f.id != "" && c.ID != "" && f.id != c.ID:
		// One server sends a fresh id, and the name again, with every fragment.
		goesOn := f.name == c.Name && c.brackets.open() && f.args != "" && !opensObject
		return !goesOn
	case f.name != c.Name:
		return c.args.Len() > 0 || c.ID == "" // or else it is a piece of the name
	}
	// The same tool again, from a server that sends no ids.
	isNameAlone := f.args == "" && c.ID == ""
	return c.brackets.closed() && f.id == "" && (opensObject || isNameAlone)
}

func (s *chatCalls) replay() []value {
	var calls []value
	for _, e := range s.entries {
		if !e.call.discarded {
			call := chatCall(e.call)
			calls = append(calls, jsonx.NewObject(append(call.Items, e.signatures.members...)...))
		}
	}
	return calls
}
