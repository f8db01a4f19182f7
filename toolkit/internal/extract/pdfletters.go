package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// A browser draws each letter with a stroke of its own, so strokes do not show where its cells start.
// But it draws its spaces too, so any other gap may be between cells, however narrow it is.

// mayBeValues spares ordinary words the cost of placing each of their letters.
var mayBeValues = regexp.MustCompile(`\d|.\p{Lu}`)

// A letter is a character of a word, at its place on the page.
type letter struct {
	band
	r      rune
	offset int // within the word
}

// letters returns those of a word that starts at index.
func (t *pdfText) letters(word string, index int) []letter {
	var letters []letter
	for offset, r := range word {
		if string(r) != filler {
			letters = append(letters, letter{band: t.box(index).band, r: r, offset: offset})
		}
		index += utf16.RuneLen(r)
	}
	return letters
}

// placesExactly reports whether a file is Chromium's, which does not round the places of letters.
func placesExactly(reader pdfium.Pdfium, document references.FPDF_DOCUMENT) bool {
	producer, err := reader.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: document, Tag: "Producer"})
	return err == nil && strings.HasPrefix(producer.Value, "Skia/PDF")
}

// findDrawnSpaces corrects addedSpaces. PDFium drops a space that is drawn by itself, and then adds one of its own.
func (t *pdfText) findDrawnSpaces(page requests.Page) {
	blanks := readBlanks(t.reader, page, t.frame)
	for index := range t.addedSpaces {
		before := t.box(index - 1)
		if t.isAdded(index - 1) { // it stands for a line break, at a wide gap
			before = t.box(index - len(lineBreak))
		}
		after := t.box(index + 1)
		isDrawn := slices.ContainsFunc(blanks, func(blank structs.FPDF_FS_RECTF) bool {
			isLevel := before.bottom < float64(blank.Bottom) && float64(blank.Bottom) < before.top
			kerning := before.height() / 8
			return isLevel && before.right-kerning < float64(blank.Left) && float64(blank.Left) < after.left
		})
		if isDrawn {
			delete(t.addedSpaces, index)
		}
	}
}

// letterPieces cuts a word that starts at index wherever one cell may touch the next.
func (t *pdfText) letterPieces(word string, index int) []piece {
	if !mayBeValues.MatchString(word) {
		return []piece{{text: word}}
	}
	letters := t.letters(word, index)
	pieces := []piece{{text: word}}
	start := 0
	for i := 1; i < len(letters); i++ {
		isApart := letters[i].left-letters[i-1].right > 2*slack
		isAfterNumber := t.isExact && endsNumber(letters, i)
		if isApart || isAfterNumber || changesKind(letters[i-1].r, letters[i].r) {
			startsNumber := isAfterNumber && unicode.IsDigit(letters[i].r)
			at := letters[i].offset
			pieces[len(pieces)-1].text = word[start:at]
			pieces = append(pieces, piece{text: word[at:], isUnspaced: !startsNumber, isGuess: !isApart && !isAfterNumber})
			start = at
		}
	}
	return pieces
}

// changesKind reports whether two characters look like the end of one value and the start of another.
func changesKind(before, after rune) bool {
	switch {
	case unicode.IsDigit(before):
		return unicode.IsLetter(after)
	case unicode.IsDigit(after):
		return unicode.IsLetter(before)
	}
	return unicode.IsLower(before) && unicode.IsUpper(after)
}

// endsNumber reports whether a number ends before letters[i], though nothing seems to be between them.
// The digits of one number are evenly spaced, but a cell's width is rounded up, if only by a hair.
func endsNumber(letters []letter, i int) bool {
	const (
		hair  = 0.0005 // points
		reach = 4      // letters to each side
	)
	if !unicode.IsDigit(letters[i-1].r) {
		return false
	}
	gapBefore := func(x int) float64 { return letters[x].left - letters[x-1].right }
	isWider := false
	for x := max(i-reach, 1); x < min(i+reach, len(letters)); x++ {
		isAlike := unicode.IsDigit(letters[x-1].r) && math.Abs(letters[x-1].width()-letters[i-1].width()) < hair
		isKerned := gapBefore(x) < -0.02
		if x != i && isAlike && !isKerned {
			isWider = isWider || gapBefore(i) > gapBefore(x)+hair
		}
	}
	return isWider
}

// withoutJustification makes one phrase of a line whose spaces were all stretched alike, as in a narrow column of prose.
func withoutJustification(line pdfLine) pdfLine {
	words := line.phrases
	if len(words) < 2 {
		return line
	}
	isMonospaced := true // then the spaces may be tabs
	for i := 1; i < len(words); i++ {
		gap := words[i].left - words[i-1].right
		if !words[i].runs[0].isAfterSpace || math.Abs(gap-(words[1].left-words[0].right)) > words[i].height()/8 {
			return line
		}
		isMonospaced = isMonospaced && math.Abs(words[i].letterWidth()-words[0].letterWidth()) < 0.01
	}
	if isMonospaced {
		return line
	}
	whole := words[0]
	whole.right = words[len(words)-1].right
	whole.runs = []run{{band: whole.band, text: line.text}}
	return lineOf([]phrase{whole})
}
