package reading

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/output"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A place is one value in a JSON result.
type place struct {
	parent string // the path of what holds it
	key    string
	index  int // -1 for a member, or for the root
	isRoot bool

	text string
	pos  int // in the result
}

func (r Result) root() place { return place{index: -1, isRoot: true, text: r.Text} }

var plainKey = regexp.MustCompile(`^[\pL\pN_$-]+$`)

const maxPathBytes = 100

// path writes the place as a refusal would.
func (p place) path() string {
	switch {
	case p.isRoot:
		return ""
	case p.index >= 0:
		return p.parent + "[" + strconv.Itoa(p.index) + "]"
	case !plainKey.MatchString(p.key):
		return p.parent + "[" + jsonx.Quote(p.key) + "]"
	case p.parent == "":
		return p.key
	}
	return p.parent + "." + p.key
}

// label is the path, short enough to stand above a part of a page.
func (p place) label() string { return shorten(p.path()) }

func shorten(path string) string {
	if len(path) > maxPathBytes {
		return "…" + safetext.Suffix(path, maxPathBytes)
	}
	return path
}

func (p place) name() string { return cmp.Or(p.label(), "The result") }

func (p place) isList() bool   { return p.text[0] == '[' }
func (p place) isObject() bool { return p.text[0] == '{' }

// plain returns the value, and of a string that says something, its content.
func (p place) plain() string {
	if p.text[0] == '"' && !safetext.IsBlank(jsonx.Unquote(p.text)) {
		return jsonx.Unquote(p.text)
	}
	return p.text
}

func (p place) children() iter.Seq[place] {
	return func(yield func(place) bool) {
		parent := p.path()
		for c := range jsonx.Children(p.text) {
			if !yield(place{parent: parent, key: c.Key, index: c.Index, text: c.Text, pos: p.pos + c.Pos}) {
				return
			}
		}
	}
}

const (
	// smallBytes is the most that a member can take and be no more than a detail beside the main part.
	smallBytes = 256

	// maxLevels bounds how often a text is read again, once for each level that is taken apart.
	maxLevels = 8
)

// isMostOf reports whether p is the main part of the object that holds it.
func (p place) isMostOf(parent place) bool {
	return parent.isObject() && len(p.text) > smallBytes && 2*len(p.text) > len(parent.text)
}

// main goes down through the objects that only wrap something, as {"total":2,"items":[...]} does.
func (p place) main() place {
	for level := 1; level < maxLevels && p.isObject(); level++ {
		wrapper := p
		for child := range wrapper.children() {
			if child.isMostOf(wrapper) {
				p = child
			}
		}
		if p == wrapper {
			break
		}
	}
	return p
}

// A piece is a place that is shown whole or, if it is too long for that, as lines of text.
type piece struct {
	place
	shown  string
	isText bool
}

// pieces takes p apart, with only these fields, into pieces that fit a page of size bytes.
func (p place) pieces(fields output.Fields, size int) iter.Seq[piece] {
	return func(yield func(piece) bool) { p.split(fields, size, 1, yield) }
}

func (p place) split(fields output.Fields, size, level int, yield func(piece) bool) (goOn bool) {
	if !p.isList() && !p.isObject() || level > maxLevels {
		p.text = fields.Keep(p.text)
		return yield(piece{p, p.plain(), true})
	}
	for child := range p.children() {
		inner := fields
		if p.isObject() && fields != nil {
			var isKept bool
			inner, isKept = fields[child.key]
			if !isKept {
				continue
			}
		}
		shown := inner.Keep(child.text)
		if p.isObject() {
			shown = jsonx.Quote(child.key) + ":" + shown
		}
		isLongList := p.isObject() && child.isList() && len(child.text) > smallBytes
		holdsItems := isLongList || child.isObject() && child.isMostOf(p)
		if len(shown)+labelRoom(child.parent) <= size && !holdsItems {
			goOn = yield(piece{child, shown, false})
		} else {
			goOn = child.split(inner, size, level+1, yield)
		}
		if !goOn {
			return false
		}
	}
	return true
}

// locate returns the place that q is about, and the fields to keep of it.
func (r Result) locate(q Question) (at place, fields output.Fields, err error) {
	at = r.root()
	paths := q.Fields
	steps := jsonx.SplitPath(q.Path)
	for i, step := range steps {
		child, found := at.child(step)
		_, notAnIndex := strconv.Atoi(step)
		switch {
		case found:
			at = child
			continue
		case at.isRoot && (step == "$" || step == "result"): // the preview stands under that key
			continue
		case at.isList() && notAnIndex != nil:
			paths = under(steps[i:], paths)
		default:
			return at, nil, safetext.NewPublic("There is no %s in that place. %s", jsonx.Quote(safetext.Clip(step, 64)), at.describe(r.Size/2))
		}
		break
	}
	fields = output.ParseFields(paths)
	err = at.checkFields(fields, r.Size/2)
	if err != nil && at.main() != at { // they may be those of the list that it wraps
		at = at.main()
		err = at.checkFields(fields, r.Size/2)
	}
	return at, fields, err
}

// under returns paths as they read from further up, or with no paths the steps themselves.
func under(steps, paths []string) (longer []string) {
	prefix := ""
	for _, step := range steps {
		prefix += "[" + jsonx.Quote(step) + "]"
	}
	for _, path := range paths {
		longer = append(longer, prefix+"."+path)
	}
	if longer == nil {
		return []string{prefix}
	}
	return longer
}

func (p place) child(step string) (place, bool) {
	for c := range p.children() {
		name := c.key
		if c.index >= 0 {
			name = strconv.Itoa(c.index)
		}
		if name == step {
			return c, true
		}
	}
	return p, false
}

// A survey is the keys that a value has, or that the items of a list have between them.
type survey struct {
	keys  []string
	inner map[string]*survey // for every key; filled in only on the way to a field
}

func (s *survey) read(scanner *jsonx.Scanner, fields output.Fields) {
	switch scanner.Peek() {
	case '[':
		for more := scanner.Open(']'); more; more, _ = scanner.Next(']') {
			s.read(scanner, fields)
		}
	case '{':
		for more := scanner.Open('}'); more; more, _ = scanner.Next('}') {
			key, _ := scanner.Key()
			s.note(key)
			if fields[key] != nil {
				s.inner[key].read(scanner, fields[key])
			} else {
				scanner.Skip(jsonx.MaxDepth)
			}
		}
	default:
		scanner.Skip(0)
	}
}

func (s *survey) note(key string) {
	if s.inner == nil {
		s.inner = map[string]*survey{}
	}
	if s.inner[key] == nil {
		s.keys = append(s.keys, key)
		s.inner[key] = new(survey)
	}
}

func (p place) survey(fields output.Fields) *survey {
	s := new(survey)
	s.read(&jsonx.Scanner{Src: p.text}, fields)
	return s
}

// checkFields returns an error, of about room bytes, if no item of p has one of the fields.
func (p place) checkFields(fields output.Fields, room int) error {
	if fields == nil {
		return nil
	}
	return p.survey(fields).check(fields, "", room)
}

func (s *survey) check(fields output.Fields, path string, room int) error {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if s.inner[key] == nil {
			return safetext.NewPublic("There is no field %s. The fields there are: %s.", jsonx.Quote(safetext.Clip(path+key, 100)), listKeys(s.keys, room))
		}
		if err := s.inner[key].check(fields[key], path+key+".", room); err != nil {
			return err
		}
	}
	return nil
}

// describe says what p is, in a sentence of about room bytes.
func (p place) describe(room int) string {
	keys := p.survey(nil).keys
	count := 0
	for range p.children() {
		count++
	}
	switch {
	case p.isList() && keys != nil:
		return p.name() + " is a list of " + strconv.Itoa(count) + " items, with the fields: " + listKeys(keys, room) + "."
	case p.isList():
		return p.name() + " is a list of " + strconv.Itoa(count) + " items."
	case p.isObject():
		return p.name() + " has the fields: " + listKeys(keys, room) + "."
	}
	return p.name() + " is a text of " + strconv.Itoa(countLines(p.plain())) + " lines."
}

func listKeys(keys []string, room int) string {
	var list []string
	for i, key := range keys {
		if !plainKey.MatchString(key) {
			key = jsonx.Quote(key)
		}
		room -= len(key) + len(", ")
		if room < 0 {
			list = append(list, strconv.Itoa(len(keys)-i)+" more")
			break
		}
		list = append(list, key)
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}
