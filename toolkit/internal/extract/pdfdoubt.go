package extract

import (
	"regexp"
	"slices"
)

const uncertainColumns = "[Cells of a table on this page are too close to be told apart for sure. " +
	"A value may be under the wrong heading, and what reads as one number may be two.]"

var (
	onlyNumbers    = regexp.MustCompile(`^\d[-\d.,: ]*\d$`)
	wordWithNumber = regexp.MustCompile(`^\S*\d\d\S*$`)
)

// hasUncertainColumns reports whether a line seems to have cells that were not told apart, going by a row next to it.
func (t *pdfText) hasUncertainColumns(lines []pdfLine) bool {
	if t.tags.cells > 0 {
		return false
	}
	for y := 1; y < len(lines); y++ {
		if t.joinsCells(lines[y], lines[y-1]) || t.joinsCells(lines[y-1], lines[y]) {
			return true
		}
	}
	return false
}

// joinsCells reports whether a phrase of line lies across two cells of row, and looks like several values.
func (t *pdfText) joinsCells(line, row pdfLine) bool {
	if len(row.phrases) < leastColumns && !t.drawsByLetter || dotLeader.MatchString(line.text) {
		return false
	}
	return slices.ContainsFunc(line.phrases, func(p phrase) bool {
		first := slices.IndexFunc(row.phrases, func(cell phrase) bool { return cell.overlaps(p.band) })
		if first < 0 || first+1 == len(row.phrases) || !row.phrases[first+1].overlaps(p.band) {
			return false
		}
		cell := row.phrases[first]
		isNear := max(p.bottom-cell.top, cell.bottom-p.top) < p.height()
		hasParts := len(p.runs) > 1 && len(row.phrases) >= leastColumns || wordWithNumber.MatchString(p.text())
		return isNear && (t.drawsByLetter && hasParts || onlyNumbers.MatchString(p.text()))
	})
}
