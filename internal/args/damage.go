package args

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

// Many open models write a call in the tags of their chat template, and the
// server turns that into JSON. When its parser slips, one value swallows the
// next, or keeps the template's quotes. The JSON is then valid and wrong.

// shortestDamaged is the length of the shortest string that can show damage.
const shortestDamaged = len(`</a><b>`)

// NoteText must be called with every string value that a checker reads, and that may hold a "<".
func (r *Report) NoteText(s string) {
	if len(s) >= shortestDamaged && (s[0] == '<' || len(r.Path) <= 2) {
		r.lookForDamage(s)
	}
}

func (r *Report) lookForDamage(s string) {
	if len(r.Path) == 0 || strings.IndexByte(s, '<') < 0 || r.mayBeDamaged {
		return
	}
	anyName := func(string) bool { return true }
	r.mayBeDamaged = isWrapped(s) || r.isWholeArgument() && swallowed(s, r.Path[0].Key, anyName) != ""
}

// isWholeArgument reports whether the walk is at a top-level value, or in a list that repair may have made of one.
func (r *Report) isWholeArgument() bool {
	return len(r.Path) == 1 || len(r.Path) == 2 && r.Path[1].Index == 0
}

var templateQuotes = [][2]string{{`<|"|>`, `<|"|>`}, {"<escape>", "<escape>"}, {"<|begin_of_box|>", "<|end_of_box|>"}}

func isWrapped(s string) bool {
	return slices.ContainsFunc(templateQuotes, func(quotes [2]string) bool {
		inner, opens := strings.CutPrefix(s, quotes[0])
		return opens && strings.HasSuffix(inner, quotes[1])
	})
}

var (
	// namingTag matches the tags with which templates start an argument.
	namingTag = regexp.MustCompile(`^<(?:[^<>\s]{0,24}parameter(?:=|\s+name=)["']?([^"'<>\s]+)|arg_key>\s*([^<>\s]+))`)
	plainTag  = regexp.MustCompile(`^<([\w.-]+)>`)
)

// swallowed returns the name of an argument that wanted accepts and that has run
// into s, the value of key. The sign is a closing tag that was never opened,
// followed by a tag that starts that argument.
func swallowed(s, key string, wanted func(name string) bool) string {
	var opened map[string]bool // for each closing tag, whether it was open when it first stood before an argument
	for at := 0; ; {
		i := strings.Index(s[at:], "</")
		if i < 0 {
			return ""
		}
		start := at + i
		at = start + len("</")
		closed, after, _ := strings.Cut(s[at:min(len(s), at+256)], ">")
		name := argumentStartedBy(strings.TrimLeft(after, space), closed == key || isValueTag(closed))
		if name == "" {
			continue
		}
		if opened == nil {
			opened = map[string]bool{}
		}
		// Looking back costs the length of s, so it is done once for each tag, and for few tags.
		wasOpened, isKnown := opened[closed]
		if !isKnown && len(opened) < maxClosingTags {
			wasOpened = opens(s[:start], closed)
			opened[closed] = wasOpened
			isKnown = true
		}
		if isKnown && !wasOpened && wanted(name) {
			return name
		}
	}
}

const maxClosingTags = 16

func isValueTag(tag string) bool { return strings.HasSuffix(tag, "parameter") || tag == "arg_value" }

// argumentStartedBy returns the name in the tag at the start of s, or "". A plain
// tag such as <draft> counts only after one that ends a value.
func argumentStartedBy(s string, followsValue bool) string {
	head := s[:min(len(s), 40)]
	if strings.Contains(head, "parameter") || strings.HasPrefix(head, "<arg_key>") {
		if m := namingTag.FindStringSubmatch(s); m != nil {
			return m[1] + m[2]
		}
	}
	if !followsValue {
		return ""
	}
	if m := plainTag.FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}

// opens reports whether text has an opening tag of this name.
func opens(text, tag string) bool {
	for _, end := range []string{">", " ", "=", "\n", "\t", "\r"} {
		if strings.Contains(text, "<"+tag+end) {
			return true
		}
	}
	return false
}

// reportDamage adds a problem for each damaged value in text, which has passed the checker.
func reportDamage(text string, root *Shape, r *Report) {
	absent := map[string]string{} // the declared names, by their folded form
	for _, s := range append([]*Shape{root}, root.Variants...) {
		for _, p := range s.Props {
			absent[names.Fold(p.Name)] = p.Name
		}
	}
	for _, fix := range r.Fixes {
		if fix.Kind == NullAsAbsent { // it was sent, so it was not swallowed
			delete(absent, names.Fold(fix.Path))
		}
	}
	s := jsonx.Scanner{Src: text}
	s.Peek()
	for more := s.Open('}'); more; more, _ = s.Next('}') {
		key, _ := s.Key()
		delete(absent, names.Fold(key))
		s.Skip(jsonx.MaxDepth)
	}
	r.Path = r.Path[:0]
	reportDamagedValue(&jsonx.Scanner{Src: text}, absent, r)
}

func reportDamagedValue(s *jsonx.Scanner, absent map[string]string, r *Report) {
	switch s.Peek() {
	case '{':
		for more := s.Open('}'); more; more, _ = s.Next('}') {
			key, _ := s.Key()
			r.Push(key)
			reportDamagedValue(s, absent, r)
			r.Pop()
		}
	case '[':
		for i, more := 0, s.Open(']'); more; i++ {
			r.PushIndex(i)
			reportDamagedValue(s, absent, r)
			r.Pop()
			more, _ = s.Next(']')
		}
	case '"':
		text, _ := s.String()
		reportDamagedText(text, absent, r)
	default:
		s.Skip(0)
	}
}

func reportDamagedText(text string, absent map[string]string, r *Report) {
	if isWrapped(text) {
		r.Add(func() string {
			return "is wrapped in a chat template's tokens; send it without them or, if they are meant, add a space after the last"
		})
		return
	}
	if !r.isWholeArgument() {
		return
	}
	isAbsent := func(name string) bool { return absent[names.Fold(name)] != "" }
	if found := swallowed(text, r.Path[0].Key, isAbsent); found != "" {
		name := absent[names.Fold(found)]
		r.Add(func() string {
			return "seems to have run together with the argument " + name + "; send that as an argument of its own. " +
				"If the tags are meant as text, send the same value and " + name + " too"
		})
	}
}
