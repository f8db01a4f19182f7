package extract

import (
	"math"
	"slices"
	"strings"
)

// Two cells can stand as close as two words do, as when a spreadsheet sets a number to the right and the next
// cell's text to the left. They are told apart by the rows around them, in which the gap between those columns is wide.

const (
	// alignedReach is how many lines away a cell may be, to show where its column starts.
	alignedReach = 25
	// spannedReach is the same for the weaker sign, that a phrase lies across two columns.
	spannedReach = 3

	// dotLeader joins a title to its page in a table of contents, which reads better as lines.
	dotLeader = ". . . ."
)

// A pdfWord is a part of a phrase.
type pdfWord struct {
	band
	text  string
	index int // of its first character, in the page's text
}

// cutTightCells returns lines in which each phrase that holds several cells is cut into them.
// IsDrawnApart reports whether a word was drawn separately from the one before, as a cell always is.
func cutTightCells(lines []pdfLine, isDrawnApart func(before, word pdfWord) bool) []pdfLine {
	cut := slices.Clone(lines)
	for y, line := range lines {
		if strings.Contains(line.text, dotLeader) {
			continue
		}
		aligned := func(p phrase, x int) bool {
			return isAligned(linesAround(lines, y, alignedReach), p.words[x]) && isDrawnApart(p.words[x-1], p.words[x])
		}
		spanned := func(p phrase, x int) bool {
			return isSpanned(linesAround(lines, y, spannedReach), p, x) && isDrawnApart(p.words[x-1], p.words[x])
		}
		cut[y].phrases = cutPhrases(line.phrases, aligned)
		// A caption also lies across columns, but does not fall into as many parts.
		if cells := cutPhrases(cut[y].phrases, spanned); len(cells) >= leastColumns {
			cut[y].phrases = cells
		}
	}
	return cut
}

func linesAround(lines []pdfLine, y, reach int) []pdfLine {
	return lines[max(y-reach, 0):min(y+reach+1, len(lines))]
}

// cutPhrases cuts each phrase before every word x that starts a cell.
func cutPhrases(phrases []phrase, startsCell func(p phrase, x int) bool) []phrase {
	var cut []phrase
	for _, p := range phrases {
		start := 0
		for x := 1; x < len(p.words); x++ {
			if startsCell(p, x) {
				cut = append(cut, p.part(start, x))
				start = x
			}
		}
		cut = append(cut, p.part(start, len(p.words)))
	}
	return cut
}

// isAligned reports whether word starts just where a cell of one of the rows does, other than its first.
func isAligned(rows []pdfLine, word pdfWord) bool {
	const slack = 0.3 // points
	for _, row := range rows {
		for i := 1; i < min(len(row.phrases), maxColumns); i++ {
			if math.Abs(word.left-row.phrases[i].left) < slack {
				return true
			}
		}
	}
	return false
}

// isSpanned reports whether p lies across two cells of one of the rows, with the gap before its word x between them.
func isSpanned(rows []pdfLine, p phrase, x int) bool {
	for _, row := range rows {
		if len(row.phrases) < leastColumns {
			continue
		}
		for i := 1; i < min(len(row.phrases), maxColumns); i++ {
			left, right := row.phrases[i-1].band, row.phrases[i].band
			isBetween := p.words[x].left > left.right && p.words[x-1].right < right.left
			if isBetween && p.overlaps(left) && p.overlaps(right) {
				return true
			}
		}
	}
	return false
}

// part returns a phrase of the words from start up to end.
func (p phrase) part(start, end int) phrase {
	if end-start == len(p.words) {
		return p
	}
	p.words = p.words[start:end]
	p.band = band{p.words[0].left, p.words[len(p.words)-1].right}
	var texts []string
	for _, word := range p.words {
		texts = append(texts, word.text)
	}
	p.text = strings.Join(texts, " ")
	return p
}
