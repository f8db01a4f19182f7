package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const uncertainColumns = "[Cells of a table on this page are too close to be told apart for sure. " +
	"A value may be under the wrong heading, and what reads as one number may be two.]"

var (
	onlyNumbers    = regexp.MustCompile(`^\d[-\d.,: ]*\d$`)
	wordWithNumber = regexp.MustCompile(`^\S*\d\d\S*$`)
	longNumber     = regexp.MustCompile(`^\d{9,}$`)
	sentence       = regexp.MustCompile(`(?:\pL{2}\S* +){2}\pL{2}`)
	// figures matches numbers with nothing between them, and the label that they may touch.
	figures = regexp.MustCompile(`^(?:\pL*\p{Ll})?[-+(\p{Sc}]*(?:\d[-+.,/%()\p{Sc}]*){2,}\d[%)\p{Sc}]?$`)
	// joinedAmounts matches two amounts with nothing between them, such as 1,234.505,678.90, which no one number looks like.
	joinedAmounts = regexp.MustCompile(`\d,\d{3}\.\d{3,5}(?:,\d{3})*\.\d\d|\d\.\d{3},\d{3,5}(?:\.\d{3})*,\d\d`)
	// joinedDate matches a date that runs on into a number.
	joinedDate = regexp.MustCompile(`^(?:19|20)\d\d-[01]\d-[0-3]\d\d`)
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
		mayBeTwoValues := t.drawsByLetter && hasParts && !isProse(line.text) && !isProse(row.text) || onlyNumbers.MatchString(p.text())
		return isNear && mayBeTwoValues
	})
}

// isProse reports whether a line has more words that start with a small letter than a tight table has room for.
func isProse(line string) bool {
	const leastWords = 7
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return !startsWith(word, unicode.IsLower) })
	return len(words) >= leastWords
}

// A placedLine is a line before its words are joined into phrases.
type placedLine struct {
	text  string
	words []placedWord
}

// A placedWord is a word as PDFium spells it, with the number of its first character.
type placedWord struct {
	phrase
	spelled string
	index   int
}

// mayJoinNumbers reports whether anything on the page hints that a number is two, of cells that touch.
func (t *pdfText) mayJoinNumbers(lines []pdfLine) bool {
	for y, line := range t.placed {
		if dotLeader.MatchString(line.text) {
			continue
		}
		isSentence := sentence.MatchString(line.text)
		for _, word := range line.words {
			isJoinedDate := joinedDate.MatchString(word.text())
			if !isJoinedDate && !figures.MatchString(word.text()) {
				continue
			}
			if _, isTagged := t.tags.cellAt(t.handle, word.index); isTagged {
				continue
			}
			bridges := func(row placedLine) bool { return word.bridges(row.words, isSentence) && !isProse(row.text) }
			isSpelledAsTwo := isJoinedDate || joinedAmounts.MatchString(word.text())
			if isSpelledAsTwo || t.hasGapInDigits(word) || slices.ContainsFunc(t.placed[max(y-1, 0):min(y+2, len(t.placed))], bridges) {
				return true
			}
		}
	}
	return t.tags.cells == 0 && slices.ContainsFunc(lines, hasSeamInDigits)
}

// hasGapInDigits reports whether some digits of a word stand apart, and others do not.
func (t *pdfText) hasGapInDigits(word placedWord) bool {
	hasGap, hasNone := false, false
	var before phrase // empty unless it is a digit
	index := word.index
	for _, r := range word.spelled {
		var box phrase
		if unicode.IsDigit(r) {
			box = t.box(index)
		}
		if before.height() > 0 && math.Abs(box.height()-before.height()) < slack {
			isApart := box.left-before.right > box.height()/20
			hasGap = hasGap || isApart
			hasNone = hasNone || !isApart
		}
		before = box
		index += utf16.RuneLen(r)
	}
	return hasGap && hasNone
}

// bridges reports whether a word lies across two words of the next line up or down, which stand apart as cells do.
// Beside a sentence, which has wide spaces of its own, that takes more. For a very long number it takes less.
func (word placedWord) bridges(row []placedWord, isInSentence bool) bool {
	leastGap := word.height() / 2
	switch {
	case isInSentence:
		leastGap = word.height()
	case longNumber.MatchString(word.text()):
		leastGap = 0.4 * word.height()
	}
	for x := 1; x < len(row); x++ {
		left, right := row[x-1], row[x]
		isNear := max(word.bottom-left.top, left.bottom-word.top) < word.height()
		reachesBoth := word.overlaps(left.band) && word.overlaps(right.band)
		coversOne := word.left-slack < left.left || right.right < word.right+slack // a cell is narrower than its value there
		if isNear && reachesBoth && coversOne && right.left-left.right > leastGap && !areTypedWords(left, right) {
			return true
		}
	}
	return false
}

// areTypedWords reports whether only a space of a typewriter's font, which is as wide as its letters, is between
// two words. Two numbers may be cells even so.
func areTypedWords(left, right placedWord) bool {
	gap := right.left - left.right
	hasPitch := func(word placedWord) bool { return math.Abs(word.letterWidth()-gap) < slack }
	return hasPitch(left) && hasPitch(right) && strings.ContainsFunc(left.text()+right.text(), unicode.IsLetter)
}

// hasSeamInDigits reports whether a number was drawn in two parts. In a sentence, that comes of how it was typed.
func hasSeamInDigits(line pdfLine) bool {
	return slices.ContainsFunc(seamsOf(line), func(s seam) bool {
		last, _ := utf8.DecodeLastRuneInString(s.before.text)
		isInDigits := s.after.isUnspaced && !s.isWide && unicode.IsDigit(last) && startsWith(s.after.text, unicode.IsDigit)
		return isInDigits && !sentence.MatchString(line.text)
	})
}
