// Package reading lets a model read what it needs of a long result: a preview
// with its shape, the places that hold a text, one place, some fields, or page
// after page. Answers are slices of the result, so every value is exact, and
// the cost of one is linear in the result's length.
package reading

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/output"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// A Result is the whole text of a result, already safe for a model.
type Result struct {
	Text   string
	IsJSON bool // a list or an object, with no space between its tokens
	WasCut bool // the tool returned more than could be kept

	// Size bounds the preview and each page.
	Size int
}

// MinSize is the least [Result.Size] that leaves room for a note and something to read.
const MinSize = 500

// A Question is what a model asks about a result. The zero Question asks for all that the preview left out.
type Question struct {
	Find   string
	Path   string
	Fields []string
}

// IsZero reports whether q asks for everything.
func (q Question) IsZero() bool { return q.Find == "" && q.Path == "" && len(q.Fields) == 0 }

// headerRoom is kept free on each page for the line that says which it is.
const headerRoom = 90

// Answer returns the pages that answer q; at least one. A model may read its error.
func (r Result) Answer(q Question) ([]string, error) {
	p := &pager{size: r.Size - headerRoom}
	summary := ""
	switch {
	case r.IsJSON:
		at, fields, err := r.locate(q)
		if err != nil {
			return nil, err
		}
		if q.Find == "" && !q.IsZero() && len(at.text) <= p.size && fields == nil {
			return []string{at.plain()}, nil
		}
		summary = r.answerAt(p, at, fields, q)
	case q.Path != "" || len(q.Fields) > 0:
		return nil, safetext.NewPublic("The result is plain text, so it has no path or fields. Use find, or page.")
	case q.Find != "":
		summary = matchCount(p.addMatchingLines("", r.Text, newNeedle(q.Find)), countLines(r.Text), "lines")
	default:
		head, tail := r.previewLines()
		p.addText("", r.Text[len(head):len(r.Text)-len(tail)])
	}
	pages := p.end()
	for i, page := range pages {
		pages[i] = fmt.Sprintf("[%sPage %d of %d]", summary, i+1, len(pages))
		if page != "" {
			pages[i] += "\n" + page
		}
	}
	return pages, nil
}

func matchCount(matches, total int, what string) string {
	return fmt.Sprintf("%d of %d %s match. ", matches, total, what)
}

// answerAt pages the answer about one place in JSON, and returns what its headers say of it.
func (r Result) answerAt(p *pager, at place, fields output.Fields, q Question) (summary string) {
	if q.Find == "" {
		var shown map[int]bool
		if q.IsZero() {
			_, shown = r.previewJSON()
		}
		for piece := range at.pieces(fields, p.size) {
			if !shown[piece.pos] {
				p.add(piece)
			}
		}
		return ""
	}
	needle := newNeedle(q.Find)
	var items, others tally
	for piece := range at.pieces(fields, p.size) {
		count := &others
		if piece.index >= 0 && !piece.isText {
			count = &items
		}
		if piece.isText {
			count.matches += p.addMatchingLines(piece.label(), piece.shown, needle)
			count.total += countLines(piece.shown)
			continue
		}
		count.total++
		if needle.isInJSON(piece.text) || piece.index < 0 && needle.isIn(piece.key) {
			count.matches++
			p.add(piece)
		}
	}
	switch {
	case items.total == 0:
		return matchCount(others.matches, others.total, "lines or fields")
	case others.matches > 0:
		return fmt.Sprintf("%d of %d items match, and %d more places. ", items.matches, items.total, others.matches)
	}
	return matchCount(items.matches, items.total, "items")
}

type tally struct{ matches, total int }

// A needle is a text to find, in any letter case.
type needle struct {
	lower string

	// inJSON is how it may be spelled in compact JSON: inside a string, or as a key with its value.
	inJSON []string
}

func newNeedle(text string) needle {
	lower := strings.ToLower(text)
	escaped := string(jsonx.AppendEscaped(nil, lower))
	return needle{lower, slices.Compact([]string{escaped, lower, strings.ReplaceAll(lower, `": `, `":`)})}
}

func (n needle) isIn(text string) bool { return strings.Contains(strings.ToLower(text), n.lower) }

func (n needle) isInJSON(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(n.inJSON, func(spelling string) bool { return strings.Contains(text, spelling) })
}
