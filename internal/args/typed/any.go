package typed

import (
	"reflect"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// About how many bytes the parts of an any take.
const (
	boxBytes      = 16
	itemBytes     = 20
	smallMapBytes = 288 // a map with any entry has room for eight
	entryBytes    = 72
)

// anything decodes any JSON into an empty interface.
func (d *decoder) anything(n *node, p unsafe.Pointer) bool {
	start := d.Pos
	value, ok := d.plain()
	switch {
	case !ok:
		return false
	case value == nil && n.nonZero:
		return d.Add(func() string { return "must not be null" })
	case value == nil:
		return true
	}
	n.at(p).Set(reflect.ValueOf(value))
	return n.rules == nil || d.runRules(n, p, new(jsonx.Glance(d.Src[start:d.Pos])))
}

// plain reads a value as encoding/json would, but rounds no integer.
func (d *decoder) plain() (any, bool) {
	switch c := d.Peek(); {
	case c == '"':
		s, ok := d.String()
		d.NoteText(s)
		return d.detach(s), ok && d.afford(boxBytes)
	case c == '[':
		return d.plainList()
	case c == '{':
		return d.plainObject()
	case jsonx.StartsNumber(c):
		text, ok := d.Number()
		if !ok {
			return nil, false
		}
		return jsonx.Unrounded(d.detach(text)), d.afford(boxBytes / 2)
	case d.Word("true"):
		return true, true
	case d.Word("false"):
		return false, true
	}
	return nil, d.Word("null")
}

func (d *decoder) plainList() (any, bool) {
	level := len(d.Path)
	if level >= d.MaxDepth {
		return nil, false
	}
	list := []any{}
	d.PushIndex(0)
	for more := d.Open(']'); more; {
		d.Path[level].Index = len(list)
		item, ok := d.plain()
		if ok {
			more, ok = d.Next(']')
		}
		if !ok || !d.afford(itemBytes) {
			return nil, false
		}
		list = append(list, item)
	}
	d.Pop()
	return list, d.afford(2 * boxBytes)
}

func (d *decoder) plainObject() (any, bool) {
	level := len(d.Path)
	if level >= d.MaxDepth {
		return nil, false
	}
	object := map[string]any{}
	d.Push("")
	for count, more := 1, d.Open('}'); more; count++ {
		key, ok := d.Key()
		d.Path[level].Key = key
		if ok {
			object[d.detach(key)], ok = d.plain()
		}
		if ok {
			more, ok = d.Next('}')
		}
		repeatsKey := len(object) < count
		if !ok || repeatsKey || !d.afford(mapGrowth(count, smallMapBytes, entryBytes)) {
			return nil, false
		}
	}
	d.Pop()
	return object, d.afford(3 * boxBytes)
}

// mapGrowth is about how many bytes a map grows by at its count-th entry.
func mapGrowth(count, smallMap, entry int) int {
	switch {
	case count == 1:
		return smallMap
	case count <= 8:
		return 0
	}
	return entry
}
