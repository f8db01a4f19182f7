package extract

import (
	"regexp"
	"slices"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
)

// A wide gap after its number makes a heading look like a row of two cells.

var numberedTitle = regexp.MustCompile(`^(?:\d\d?|[A-Z])(?:\.\d\d?)*\.? \pL`)

// isNumberedHeading reports whether line y is a heading, rather than a row like the lines before it.
// It is then in larger letters than the table, or else is set apart and has no more of the table after it.
func isNumberedHeading(lines []pdfLine, y int) bool {
	line := lines[y]
	if len(line.phrases) != 2 || !numberedTitle.MatchString(line.text) {
		return false
	}
	title := line.phrases[1]
	if table.IsNumber(title.text()) { // an entry of a table of contents
		return false
	}
	var next pdfLine
	if y+1 < len(lines) {
		next = lines[y+1]
	}
	if y == 0 {
		return line.isLargerThan(next)
	}
	isCellNext := len(next.phrases) > 0 && next.phrases[0].left > title.left-slack
	tableGoesOn := isCellNext || len(next.phrases) >= leastColumns
	return line.isLargerThan(lines[y-1]) && line.isLargerThan(lines[0]) || !tableGoesOn && isSetApart(title, lines[:y])
}

// isLargerThan allows for the heights of different fonts at one size.
func (l pdfLine) isLargerThan(other pdfLine) bool {
	height := min(l.phrases[0].height(), l.phrases[len(l.phrases)-1].height())
	isAsLarge := func(p phrase) bool { return 1.15*p.height() > height }
	return len(other.phrases) > 0 && !slices.ContainsFunc(other.phrases, isAsLarge)
}

// isSetApart reports whether there is clearly more space above a phrase than between any of the rows before it.
func isSetApart(p phrase, rows []pdfLine) bool {
	widest := 0.0
	lowest := rows[0].phrases[0].bottom
	for _, row := range rows[1:] {
		widest = max(widest, lowest-row.phrases[0].top)
		lowest = min(lowest, row.phrases[0].bottom)
	}
	return len(rows) > 1 && lowest-p.top > widest+p.height()/2
}
