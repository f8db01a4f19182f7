package dynamic

import (
	"slices"
	"sync"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A checker reads strict JSON and checks it against nodes. Its methods consume
// one value, and return false when the walk must end: the text is not strict
// JSON, repeats a key or is too deep, or the report wants no more problems.
//
// Their parameter seen, unless it is nil, collects the positions of the members
// or items that a schema applied to. Only the keywords unevaluated* ask for that.
type checker struct {
	jsonx.Scanner
	*args.Report

	// keys holds the hashes of the undeclared keys of every open object.
	keys []uint64

	reread int     // how many bytes it has gone back over
	memory *memory // nil until reread is out of proportion to the text

	anyNumber bool // even one that is not [jsonx.IsTame]
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// check reports whether the walk over text, a value at the report's place, came to its end.
func (n *node) check(text string, r *args.Report) bool {
	c := checkers.Get().(*checker)
	c.Scanner, c.Report = jsonx.Scanner{Src: text}, r
	ok := c.value(n, nil) && c.Done()
	if cap(c.keys) <= 1<<12 {
		*c = checker{keys: c.keys[:0]}
		checkers.Put(c)
	}
	return ok
}

func (c *checker) value(n *node, seen *bitset) bool {
	if n.forward != nil {
		n = n.forward
	}
	if c.memory != nil && seen == nil {
		return c.recall(n)
	}
	if n.logic != nil || n.secret {
		return c.compound(n, seen)
	}
	return c.own(n, seen)
}

// own checks the rules of n itself.
func (c *checker) own(n *node, seen *bitset) bool {
	first := c.Peek()
	start, before := c.Pos, c.Count
	var ok bool
	switch {
	case !n.types.Has(typesStartingWith[first]):
		return c.mismatch(n)
	case first == '"':
		return c.string(n)
	case first == '{':
		ok = c.object(n, seen)
	case first == '[':
		ok = c.list(n, seen)
	case jsonx.StartsNumber(first):
		ok = c.number(n)
	default:
		_, ok = c.Skip(0)
	}
	if !ok || n.text.Enum == nil || c.Count > before {
		return ok
	}
	text := c.Src[start:c.Pos]
	return c.Meter.Step(len(text)/8) && (n.text.Enum.Check(c.Report, text) || !c.Full())
}

var typesStartingWith = [256]schema.Types{
	'"': schema.String, '{': schema.Object, '[': schema.Array, 't': schema.Bool, 'f': schema.Bool, 'n': schema.Null,
	'-': schema.Number, '0': schema.Number, '1': schema.Number, '2': schema.Number, '3': schema.Number, '4': schema.Number,
	'5': schema.Number, '6': schema.Number, '7': schema.Number, '8': schema.Number, '9': schema.Number,
}

// refuse passes over a value that has the problem that message words.
func (c *checker) refuse(message func(got jsonx.Value) string) bool {
	if c.MaxListed == 0 {
		return c.Add(nil)
	}
	text, ok := c.Skip(c.Room())
	return ok && c.Add(func() string { return message(jsonx.Glance(text)) })
}

func (c *checker) mismatch(n *node) bool {
	return c.refuse(func(got jsonx.Value) string { return n.Shape().Mismatch(c.Report, got) })
}

func (c *checker) string(n *node) bool {
	s, ok := c.String()
	if !ok {
		return false
	}
	if c.MayHaveReadTag {
		c.NoteText(s)
	}
	return !n.hasOwn || n.text.Check(c.Report, s) || !c.Full()
}

func (c *checker) number(n *node) bool {
	start := c.Pos
	_, isNatural := c.Natural()
	if !isNatural {
		text, ok := c.Number()
		switch {
		case !ok:
			return false
		case !c.anyNumber && !jsonx.IsTame(text): // the tool's own arithmetic could choke on it
			return c.Add(func() string { return args.Untamed })
		case !n.types.Has(schema.Fraction) && !jsonx.IsInteger(text):
			c.Pos = start
			return c.mismatch(n)
		}
	}
	return n.number.Check(c.Report, c.Src[start:c.Pos]) || !c.Full()
}

func (c *checker) list(n *node, seen *bitset) bool {
	rules := n.list
	start, before, level := c.Pos, c.Count, len(c.Path)
	if level >= c.MaxDepth {
		return false
	}
	count, matches := 0, 0
	c.PushIndex(0)
	for more := c.Open(']'); more; count++ {
		c.Path[level].Index = count
		item := rules.items
		if count < len(rules.prefix) {
			item = rules.prefix[count]
		}
		isMatch := rules.contains != nil && c.glance(rules.contains)
		if isMatch {
			matches++
		}
		if seen != nil && (item != nil || isMatch) {
			seen.add(count)
		}
		if item == nil {
			item = anything
		}
		ok := c.Meter.Step(1) && c.value(item, nil)
		if ok {
			more, ok = c.Next(']')
		}
		if !ok {
			return false
		}
	}
	c.Pop()
	passed := rules.count.Check(c.Report, count, "item")
	if passed && rules.contains != nil {
		passed = rules.matches.Check(c.Report, matches, `"contains" item`)
	}
	if passed && rules.unique && count > 1 && c.Count == before {
		passed = args.CheckUnique(c.Report, c.Src[start:c.Pos])
	}
	return passed || !c.Full()
}

func (c *checker) object(n *node, seen *bitset) bool {
	rules := n.object
	level, keysBase := len(c.Path), len(c.keys)
	if level >= c.MaxDepth {
		return false
	}
	var given bitset
	count, next := 0, 0
	c.Push("")
	for more := c.Open('}'); more; count++ {
		key, at, ok := c.key(rules, next)
		switch {
		case !ok || at >= 0 && given.has(at):
			return false
		case at >= 0:
			given.add(at)
			next = at + 1
		default:
			c.keys = append(c.keys, jsonx.HashText(key))
		}
		c.Path[level].Key = key
		applied := true
		if at >= 0 && rules.props[at].node != nil && rules.patterns == nil && rules.names == nil {
			ok = c.value(rules.props[at].node, nil)
		} else {
			applied, ok = c.member(n, key, at)
		}
		if seen != nil && applied {
			seen.add(count)
		}
		if ok {
			more, ok = c.Next('}')
		}
		if !ok || !c.Meter.Step(1) {
			return false
		}
	}
	c.Pop()
	return !c.repeatsKey(keysBase) && c.requirements(n, &given) && (rules.count.Check(c.Report, count, "key") || !c.Full())
}

// key consumes a key and its colon. at is the position of its prop, or -1.
func (c *checker) key(rules *objectRules, likely int) (key string, at int, ok bool) {
	if at := c.Match(rules.tokens, likely); at >= 0 { // keys mostly come in the order declared
		return rules.props[at].name, at, true
	}
	key, ok = c.Key()
	at, declared := rules.byName[key]
	if !declared {
		at = -1
	}
	return key, at, ok
}

// repeatsKey pops the hashes from base on, and reports whether two are equal.
func (c *checker) repeatsKey(base int) bool {
	hashes := c.keys[base:]
	c.keys = c.keys[:base]
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(hashes)
}

// member checks the value of a key that is not simply a property. applied says whether any schema applied to it.
func (c *checker) member(n *node, key string, at int) (applied, ok bool) {
	rules := n.object
	if rules.names != nil {
		listed := len(c.Problems)
		ok = rules.names.check(jsonx.Quote(key), c.Report)
		c.AboutKey(listed)
		if !ok {
			return false, false
		}
	}
	start := c.Mark()
	if at >= 0 && rules.props[at].node != nil {
		applied = true
		if !c.value(rules.props[at].node, nil) {
			return true, false
		}
	}
	for _, p := range rules.patterns {
		if args.Matches(p.pattern, key, c.Meter) {
			applied = true
			if !c.again(start) || !c.value(p.node, nil) {
				return true, false
			}
		}
	}
	switch {
	case applied:
		return true, true
	case rules.others != nil:
		return true, c.undeclared(n, rules.others)
	case len(rules.props) > 0:
		c.NoteUndeclared(key, n.Shape())
	}
	return false, c.value(anything, nil)
}

// undeclared checks the value of a key that n does not declare against the schema for such keys.
func (c *checker) undeclared(n, rule *node) bool {
	if !rule.source.FalseAt() {
		return c.value(rule, nil)
	}
	if !c.AddUnknown(n.Shape) {
		return false
	}
	_, ok := c.Skip(c.Room())
	return ok
}

// requirements adds a problem for each key that is missing.
func (c *checker) requirements(n *node, given *bitset) bool {
	props := n.object.props
	for _, at := range n.object.required {
		name := props[at].name
		if !given.has(at) && !c.AddAt(name, args.Missing, func() string { return n.Shape().Member(name).Missing() }) {
			return false
		}
	}
	for _, need := range n.object.needs {
		for _, at := range need.required {
			message := func() string { return "required when " + props[need.given].name + " is given" }
			if given.has(need.given) && !given.has(at) && !c.AddAt(props[at].name, args.Missing, message) {
				return false
			}
		}
	}
	return true
}

// A bitset is a set of small numbers. The first 64 need no allocation.
type bitset struct {
	first uint64
	rest  []uint64
}

func (b *bitset) has(i int) bool {
	if i < 64 {
		return b.first>>i&1 != 0
	}
	return i/64 <= len(b.rest) && b.rest[i/64-1]>>(i%64)&1 != 0
}

func (b *bitset) add(i int) {
	if i < 64 {
		b.first |= 1 << i
		return
	}
	b.grow(i / 64)
	b.rest[i/64-1] |= 1 << (i % 64)
}

func (b *bitset) grow(words int) {
	for len(b.rest) < words {
		b.rest = append(b.rest, 0)
	}
}

func (b *bitset) addAll(other *bitset) {
	b.first |= other.first
	b.grow(len(other.rest))
	for i, word := range other.rest {
		b.rest[i] |= word
	}
}
