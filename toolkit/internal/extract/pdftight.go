package extract

import (
	"math"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Two cells can stand as close as two words do, or touch. So can two parts of a sentence that differ in font.
// What tells cells apart is that the rows around them leave the same stretch free.

const (
	// rowReach is how many lines away a row may be, to show where a column ends.
	rowReach = 25
	// slack is by how many points two edges may differ and still be the same.
	slack = 0.3
)

// dotLeader joins a title to its page in a table of contents, which reads better as lines.
var dotLeader = regexp.MustCompile(`\. \. \. \.|\.{8}`)

// A run is a part of a phrase that is surely within one cell, going by how it was drawn.
type run struct {
	band
	text         string
	isUnspaced   bool // no space is between it and the run before
	isGuess      bool // only its spelling sets it apart from that run
	isAfterSpace bool // one that the file has
}

// spaced returns the text as it follows that of the run before.
func (r run) spaced() string {
	if r.isUnspaced {
		return r.text
	}
	return " " + r.text
}

// A seam is where two runs of a line meet, however far apart.
type seam struct {
	before, after run
	isWide        bool // they are in different phrases
}

func (s seam) gap() band { return band{s.before.right - slack, s.after.left + slack} }

// isOpen is false if the runs follow each other as the letters of a word do.
func (s seam) isOpen() bool { return !s.after.isUnspaced || s.after.left-s.before.right > 2*slack }

// isAtSign is for a hyphen, a currency or the like, which is often drawn by itself.
func (s seam) isAtSign() bool {
	last, _ := utf8.DecodeLastRuneInString(s.before.text)
	return isSign(last) || startsWith(s.after.text, isSign)
}

func isSign(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

func seamsOf(line pdfLine) []seam {
	var seams []seam
	for i, p := range line.phrases {
		if i > 0 {
			runs := line.phrases[i-1].runs
			seams = append(seams, seam{before: runs[len(runs)-1], after: p.runs[0], isWide: true})
		}
		for x := 1; x < len(p.runs); x++ {
			seams = append(seams, seam{before: p.runs[x-1], after: p.runs[x]})
		}
	}
	return seams
}

// seamsBetween returns the seam between two lines if the second starts the next cell, which is taller or set higher.
func seamsBetween(line, next pdfLine) []seam {
	if len(line.phrases) == 0 || len(next.phrases) == 0 {
		return nil
	}
	before, after := line.phrases[len(line.phrases)-1], next.phrases[0]
	isBeside := before.right < after.left+slack && before.bottom < after.bottom && after.bottom < before.top+maxWrappedLines*before.height()
	if !isBeside {
		return nil
	}
	return []seam{{before: before.runs[len(before.runs)-1], after: after.runs[0], isWide: true}}
}

// cutTightCells returns lines in which each phrase that holds several cells is cut into them.
// Unless the way that the page is drawn lets it trust the runs, only a row with wide gaps is taken to show columns.
func cutTightCells(lines []pdfLine, trustsRuns bool) []pdfLine {
	seams := make([][]seam, len(lines))
	for y, line := range lines {
		found := seamsOf(line)
		if y+1 < len(lines) {
			found = append(found, seamsBetween(line, lines[y+1])...)
		}
		if !trustsRuns {
			found = slices.DeleteFunc(found, func(s seam) bool { return !s.isWide || len(line.phrases) < leastColumns })
		}
		seams[y] = found[:min(len(found), maxColumns)]
	}
	cut := slices.Clone(lines)
	for y, line := range lines {
		own := seamsOf(line)
		if len(own) > maxColumns || dotLeader.MatchString(line.text) {
			continue
		}
		// Lines with no gap at all may be code in several colours, however well they line up.
		hasGap := slices.ContainsFunc(own, seam.isOpen)
		cutBy := func(showsCells func(s, like seam) bool) []phrase {
			return cutPhrases(line.phrases, func(s seam) bool {
				return hasAround(s, y, lines, seams, func(like seam) bool {
					areGuesses := s.after.isGuess && like.after.isGuess // as with AB1234 in every row
					isShown := like.isOpen() || hasGap && !areGuesses
					return isShown && s.isSameGap(like, own) && showsCells(s, like)
				})
			})
		}
		cells := cutBy(seam.liesLike)
		if len(cells) < leastColumns { // a caption also lies across columns, but does not fall into as many parts
			cells = cutBy(seam.isAlignedLike)
		}
		if len(cells) > len(line.phrases) {
			cut[y] = lineOf(cells)
		}
	}
	return cut
}

// cutPhrases cuts phrases at each seam that is between two cells.
func cutPhrases(phrases []phrase, isBetweenCells func(seam) bool) []phrase {
	var cut []phrase
	for _, p := range phrases {
		start := 0
		for x := 1; x < len(p.runs); x++ {
			if isBetweenCells(seam{before: p.runs[x-1], after: p.runs[x]}) {
				cut = append(cut, p.part(start, x))
				start = x
			}
		}
		cut = append(cut, p.part(start, len(p.runs)))
	}
	return cut
}

// hasAround reports whether a row of the same table as line y has a wanted seam. The table ends where lines cross s.
func hasAround(s seam, y int, lines []pdfLine, seams [][]seam, isWanted func(seam) bool) bool {
	for _, step := range []int{-1, 1} {
		crossings := 0 // one is a heading within the table, and two are prose
		for other := y + step; 0 <= other && other < len(lines) && step*(other-y) <= rowReach && crossings < 2; other += step {
			if crosses(lines[other], s) {
				crossings++
				continue
			}
			if slices.ContainsFunc(seams[other], isWanted) {
				return true
			}
		}
	}
	return false
}

// crosses reports whether a run of the line reaches over all of a seam.
func crosses(line pdfLine, s seam) bool {
	gap := s.gap()
	return slices.ContainsFunc(line.phrases, func(p phrase) bool {
		return p.overlaps(gap) && slices.ContainsFunc(p.runs, func(r run) bool { return r.left < gap.left && gap.right < r.right })
	})
}

// isSameGap reports whether like, of another line, is at the same place as s. Own has the seams of the line of s.
func (s seam) isSameGap(like seam, own []seam) bool {
	isRepeat := !like.isWide && like.before.text == s.before.text && like.after.text == s.after.text
	if isRepeat || !s.isOpen() && s.isAtSign() {
		return false
	}
	// A cell may be drawn in two parts. Then its own line has a wider gap for the column.
	isWider := func(other seam) bool {
		return other.gap().overlaps(like.gap()) && other.gap().width() > s.gap().width()
	}
	startsAlike := math.Abs(s.after.left-like.after.left) < slack
	return like.gap().overlaps(s.gap()) && (startsAlike || !slices.ContainsFunc(own, isWider))
}

// isAlignedLike is the strong sign that two seams are between the same columns: what follows them lines up.
func (s seam) isAlignedLike(like seam) bool {
	if !s.isOpen() && !like.isOpen() && !s.before.isAlignedWith(like.before.band) {
		return false
	}
	return s.after.isAlignedWith(like.after.band)
}

// liesLike also takes the weaker sign, for a heading that is not set as its values are.
func (s seam) liesLike(like seam) bool {
	isBeforeAlike := s.before.isAlignedWith(like.before.band) || like.isWide && s.before.overlaps(like.before.band)
	hasAlikeSides := isBeforeAlike && s.after.overlaps(like.after.band)
	return s.isAlignedLike(like) || s.isOpen() && hasAlikeSides
}

// isAlignedWith reports whether two bands share their left edge, their right edge or their middle.
func (b band) isAlignedWith(other band) bool {
	left := b.left - other.left
	right := b.right - other.right
	return math.Abs(left) < slack || math.Abs(right) < slack || math.Abs(left+right) < 2*slack
}

// part returns a phrase of the runs from start up to end.
func (p phrase) part(start, end int) phrase {
	if end-start < len(p.runs) {
		p.runs = p.runs[start:end]
		p.band = band{p.runs[0].left, p.runs[len(p.runs)-1].right}
	}
	return p
}
