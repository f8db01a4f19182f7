package reading

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A pager fills pages of at most size bytes, and breaks them between items or lines.
type pager struct {
	size  int
	pages []string
	page  strings.Builder

	// The neighbouring pieces that will stand together, under one label.
	group      []piece
	groupBytes int
}

// labelRoom is what a group takes beside its pieces.
func labelRoom(parent string) int {
	return 2*len(shorten(parent)) + len("[1234567] to [1234567]:\n[]\n")
}

func (p *pager) add(next piece) {
	if next.isText {
		p.addText(next.label(), next.shown)
		return
	}
	if last := len(p.group) - 1; last >= 0 && !next.follows(p.group[last]) {
		p.closeGroup()
	}
	if p.page.Len()+labelRoom(next.parent)+p.groupBytes+len(next.shown) > p.size {
		p.turn()
	}
	p.group = append(p.group, next)
	p.groupBytes += len(next.shown) + len(",")
}

func (p piece) follows(earlier piece) bool {
	return p.parent == earlier.parent && (p.index < 0 || p.index == earlier.index+1)
}

// closeGroup writes the group as a line that says where it is, and a line of JSON.
func (p *pager) closeGroup() {
	if len(p.group) == 0 {
		return
	}
	first, last := p.group[0], p.group[len(p.group)-1]
	label, opener, closer := first.label()+" to "+last.label(), "[", "]"
	switch {
	case first.index < 0:
		label, opener, closer = "In "+cmp.Or(shorten(first.parent), "the result"), "{", "}"
	case len(p.group) == 1:
		label, opener, closer = first.label(), "", ""
	}
	p.page.Grow(labelRoom(first.parent) + p.groupBytes)
	p.page.WriteString(label + ":\n" + opener)
	for i, piece := range p.group {
		if i > 0 {
			p.page.WriteByte(',')
		}
		p.page.WriteString(piece.shown)
	}
	p.page.WriteString(closer + "\n")
	p.group = p.group[:0]
	p.groupBytes = 0
}

// turn starts a new page, unless this one is empty.
func (p *pager) turn() {
	p.closeGroup()
	if p.page.Len() > 0 {
		p.pages = append(p.pages, p.page.String())
		p.page = strings.Builder{}
	}
}

func (p *pager) end() []string {
	p.turn()
	if p.pages == nil {
		return []string{""}
	}
	return p.pages
}

// addText gives a text pages of its own, each under the label if there is one.
func (p *pager) addText(label, text string) {
	if label != "" {
		label += ", as text:\n"
	}
	for text != "" {
		p.turn()
		part := safetext.WholePrefix(text, p.size-len(label))
		p.page.WriteString(label + part)
		text = text[len(part):]
	}
	p.turn()
}

// addLine adds a line that is shorter than a page.
func (p *pager) addLine(line string) {
	p.closeGroup()
	if p.page.Len()+len(line)+len("\n") > p.size {
		p.turn()
	}
	p.page.WriteString(line + "\n")
}

// How much is shown of a line that matches, and of one beside it.
const (
	maxMatchBytes   = 2000
	maxContextBytes = 200
)

// addMatchingLines adds the lines that hold the needle, as grep -n -C1 does, and returns their number.
func (p *pager) addMatchingLines(label, text string, n needle) (matches int) {
	add := func(number int, mark, line string) { p.addLine(strconv.Itoa(number) + mark + line) }
	number, lastAdded, lastMatch := 0, 0, -1
	previous := ""
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		switch {
		case n.isIn(line):
			if matches == 0 && label != "" {
				p.addLine(label + ", as text:")
			}
			if number-1 > lastAdded {
				add(number-1, "- ", excerpt(previous, 0, maxContextBytes))
			}
			add(number, ": ", excerpt(line, n.indexIn(line), min(maxMatchBytes, p.size-32)))
			matches++
			lastAdded, lastMatch = number, number
		case number == lastMatch+1:
			add(number, "- ", excerpt(line, 0, maxContextBytes))
			lastAdded = number
		}
		previous = line
	}
	return matches
}

// indexIn returns where the needle starts in a text that holds it.
func (n needle) indexIn(text string) int {
	lower := strings.ToLower(text)
	before := utf8.RuneCountInString(lower[:strings.Index(lower, n.lower)]) // a letter's length may change with its case
	for i := range text {
		if before == 0 {
			return i
		}
		before--
	}
	return 0
}

// excerpt returns about size bytes of a line, from a little before the position at.
func excerpt(line string, at, size int) string {
	if len(line) <= size {
		return line
	}
	before := safetext.WholeSuffix(line[:at], size/4)
	part := before + safetext.WholePrefix(line[at:], size-len(before))
	start := at - len(before)
	if start+len(part) < len(line) {
		part += "…"
	}
	if start > 0 {
		part = "…" + part
	}
	return part
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }
