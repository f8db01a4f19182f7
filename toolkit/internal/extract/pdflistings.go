package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A listing may spread the letters of each word evenly over as many columns of one width, as LaTeX does.
// PDFium takes many of those gaps for spaces. A true space takes a whole column.

var (
	// looseLetters spares most pages the cost of placing each of their letters.
	looseLetters = regexp.MustCompile(` \pL \pL `)
	lineNumber   = regexp.MustCompile(`^\d+[\x00 ]* `)
)

// listingPitch returns the width of a column in the page's listings, or 0 if it has none with spread letters.
func (t *pdfText) listingPitch(content string) float64 {
	const leastWords = 2
	if !looseLetters.MatchString(content) {
		return 0
	}
	var pitches []float64
	index := 0
	for line := range strings.SplitSeq(content, lineBreak) {
		pitches = append(pitches, spreadPitches(t.drawnLetters(line, index))...)
		index += utf16Length(line + lineBreak)
	}
	pitch := median(pitches)
	alike := slices.DeleteFunc(pitches, func(other float64) bool { return math.Abs(other-pitch) > hairline })
	if len(alike) < leastWords {
		return 0
	}
	return pitch
}

// drawnLetters leaves out the spaces that PDFium added to a line that starts at index.
func (t *pdfText) drawnLetters(line string, index int) []letter {
	return slices.DeleteFunc(t.letters(line, index), func(l letter) bool { return l.r == ' ' && l.width() < hairline })
}

// spreadPitches returns the room for each letter in those words whose letters are all equally far apart,
// and closer than words are.
func spreadPitches(letters []letter) []float64 {
	const leastLetters = 4
	var pitches []float64
	for start := 0; start+1 < len(letters); {
		gap := letters[start+1].left - letters[start].right
		end := start + 1
		for end < len(letters) && math.Abs(letters[end].left-letters[end-1].right-gap) < hairline {
			end++
		}
		word := letters[start:end]
		pitch := (spanOf(word) + 2*gap) / float64(len(word))
		isWord := len(word) >= leastLetters && !slices.ContainsFunc(word, func(l letter) bool { return !unicode.IsLetter(l.r) })
		if isWord && hairline < gap && gap < pitch/3 {
			pitches = append(pitches, pitch)
		}
		start = max(end-1, start+1)
	}
	return pitches
}

func spanOf(letters []letter) float64 { return letters[len(letters)-1].right - letters[0].left }

// listingLine returns a line that starts at index with only its true spaces, if it is spread over columns of that pitch.
// A line of signs alone, such as a closing bracket, goes with the line before.
func (t *pdfText) listingLine(line string, index int, pitch float64, followsListing bool) (code string, isListing bool) {
	if pitch == 0 {
		return "", false
	}
	number := lineNumber.FindString(line) // it stands outside the columns
	letters := t.drawnLetters(line[len(number):], index+len(number))
	var out strings.Builder
	out.WriteString(number)
	lead := 0 // of the letters that are spread over those that touch
	start := 0
	for i, l := range letters {
		out.WriteRune(l.r)
		if i+1 < len(letters) && !hasColumnBetween(l, letters[i+1], pitch) {
			if math.Abs(letters[i+1].left-l.right) < hairline {
				lead--
			} else {
				lead++
			}
			continue
		}
		if !fillsColumns(letters[start:i+1], pitch) {
			return "", false
		}
		out.WriteString(" ")
		start = i + 1
	}
	isOnlySigns := !slices.ContainsFunc(letters, func(l letter) bool { return unicode.In(l.r, unicode.Letter, unicode.Digit) })
	return strings.TrimSpace(out.String()), lead > 0 || isOnlySigns && followsListing
}

// hasColumnBetween allows for wide letters, which jut into the empty column.
func hasColumnBetween(before, after letter, pitch float64) bool {
	gap := after.left - before.right
	betweenMiddles := gap + (before.width()+after.width())/2
	return gap > 0.8*pitch || gap > 0.4*pitch && betweenMiddles > 1.6*pitch
}

// fillsColumns reports whether a word takes a column for each letter. A narrow letter at its end leaves some room, and a wide one juts out.
func fillsColumns(word []letter, pitch float64) bool {
	spareColumns := float64(len(word)) - spanOf(word)/pitch
	return -0.5 < spareColumns && spareColumns < 0.9
}
