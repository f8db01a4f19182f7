package extract

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// Text that is raised, lowered or struck out means something else, so it is marked as it is in Office files.

const digits = "0123456789"

// findStruck notes the characters that lines run through. A line that goes on beyond the text, as a chart's does, strikes nothing.
func (t *pdfText) findStruck(lines []structs.FPDF_FS_RECTF) {
	const (
		inset         = 2 // points from an end of the line, which is within its first or last letter
		maxCharacters = 300
	)
	t.struck = map[int]bool{}
	for _, drawn := range lines {
		ends := []int{t.characterAt(drawn.Left+inset, drawn.Bottom+inset, drawn), t.characterAt(drawn.Right-inset, drawn.Top-inset, drawn)}
		first := min(ends[0], ends[1])
		last := max(ends[0], ends[1])
		if first < 0 || last-first > maxCharacters {
			continue
		}
		line := t.frame.shown(drawn)
		for index := first; index <= last; index++ {
			box := t.box(index)
			share := (float64(line.Bottom+line.Top)/2 - box.bottom) / box.height()
			middle := float32(box.left+box.right) / 2
			if 0.35 < share && share < 0.65 && line.Left < middle && middle < line.Right {
				t.struck[index] = true
			}
		}
	}
}

// characterAt returns the character nearest to a point of a line, or -1. Across the line, the point is its middle.
func (t *pdfText) characterAt(x, y float32, line structs.FPDF_FS_RECTF) int {
	if line.Right-line.Left > line.Top-line.Bottom {
		y = (line.Bottom + line.Top) / 2
	} else {
		x = (line.Left + line.Right) / 2
	}
	const reach = 8 // points, half to each side
	found, err := t.reader.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{
		TextPage: t.handle, X: float64(x), Y: float64(y), XTolerance: reach, YTolerance: reach,
	})
	if err != nil {
		return -1
	}
	return found.CharIndex
}

// marked returns a word that starts at index, with its marks.
func (t *pdfText) marked(word string, index int) string {
	if len(t.struck) == 0 {
		return t.withShifts(word, index)
	}
	var out strings.Builder
	isStruck := false
	at := index
	for _, r := range word {
		if string(r) != filler && t.struck[at] != isStruck {
			isStruck = !isStruck
			out.WriteString("~~")
		}
		out.WriteRune(r)
		at += utf16.RuneLen(r)
	}
	switch {
	case isStruck:
		return out.String() + "~~"
	case out.Len() > len(word):
		return out.String()
	}
	return t.withShifts(word, index)
}

// ordinalEnding is raised only for its looks.
var ordinalEnding = regexp.MustCompile(`^(?:st|nd|rd|th|er|re|[eoa])$`)

// withShifts marks what is raised in a word that starts at index, and what is lowered after a digit.
// Else 10³ would read as 103, and the mark of a footnote as a part of its word.
func (t *pdfText) withShifts(word string, index int) string {
	const maxBytes = 200                                    // of what may be a formula
	if at := strings.IndexAny(word, hyphenMarks); at >= 0 { // each half has its own line
		_, size := utf8.DecodeRuneInString(word[at:])
		end := at + size
		return t.withShifts(word[:at], index) + word[at:end] + t.withShifts(word[end:], index+utf16Length(word[:end]))
	}
	if len(word) < 2 || len(word) > maxBytes || t.strokes(index, index+utf16Length(word)-1) < 2 { // a stroke has one size
		return word
	}
	parts := t.shiftedParts(word, index)
	if len(parts) < 2 {
		return word
	}
	var out strings.Builder
	for i, part := range parts {
		if needsMark(parts, i) {
			out.WriteString(part.mark + "(" + part.text + ")")
		} else {
			out.WriteString(part.text)
		}
	}
	return out.String()
}

// A shiftedPart is characters at one height.
type shiftedPart struct {
	text   string
	mark   string // ^ if they are raised, _ if they are lowered, and else empty
	isTiny bool   // beside the word's largest character, as text is beside a drop capital
}

// needsMark reports whether parts[i] would be misread without its mark.
func needsMark(parts []shiftedPart, i int) bool {
	part := parts[i]
	isAfterDigit := i > 0 && strings.TrimRight(parts[i-1].text, digits) != parts[i-1].text
	switch {
	case part.mark != "^":
		return part.mark == "_" && isAfterDigit
	case strings.ContainsAny(part.text, digits):
		return true
	case part.isTiny, isAfterDigit && ordinalEnding.MatchString(part.text):
		return false
	}
	isWithinName := i > 0 && i+1 < len(parts) && startsWith(parts[i+1].text, unicode.IsUpper) // as in the logo of LaTeX
	return strings.ContainsFunc(part.text, unicode.IsLetter) && !isWithinName
}

// A glyph is a character with its size and the height of the line that it stands on, in points.
type glyph struct {
	r              rune
	size, baseline float64
}

// isSign is true of what may hang from above its line, as a large bracket does.
func (g glyph) isSign() bool { return !unicode.In(g.r, unicode.Letter, unicode.Digit) }

// shiftedParts cuts a word that starts at index by how its characters stand to the largest. It returns nil if all are alike.
func (t *pdfText) shiftedParts(word string, index int) []shiftedPart {
	if t.hasOneHeight(word, index) {
		return nil
	}
	var glyphs []glyph
	var base glyph
	for _, r := range word {
		if string(r) != filler {
			g := glyph{r: r, size: t.sizeAt(index), baseline: t.baselineAt(index)}
			glyphs = append(glyphs, g)
			if g.size > base.size || g.size == base.size && base.isSign() {
				base = g
			}
		}
		index += utf16.RuneLen(r)
	}
	var parts []shiftedPart
	for _, g := range glyphs {
		if g.size == base.size && !g.isSign() { // a formula may have several lines
			base = g
		}
		mark := shiftMark(g, base)
		if len(parts) == 0 || mark != parts[len(parts)-1].mark {
			parts = append(parts, shiftedPart{mark: mark, isTiny: 2*g.size < base.size})
		}
		parts[len(parts)-1].text += string(g.r)
	}
	return parts
}

// hasOneHeight reports whether all the characters of a word that starts at index reach equally high.
func (t *pdfText) hasOneHeight(word string, index int) bool {
	first := t.box(index)
	for next := index + 1; next < index+utf16Length(word); next++ {
		box := t.box(next)
		if math.Abs(box.top-first.top) > hairline || math.Abs(box.bottom-first.bottom) > hairline {
			return false
		}
	}
	return true
}

func (t *pdfText) baselineAt(index int) float64 {
	found, err := t.reader.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: t.handle, Index: index})
	if err != nil {
		return 0
	}
	x := float32(found.X)
	y := float32(found.Y)
	return float64(t.frame.shown(structs.FPDF_FS_RECTF{Left: x, Right: x, Bottom: y, Top: y}).Bottom)
}

// sizeAt returns the size in points that a character is drawn at, or 0 if that is not known.
func (t *pdfText) sizeAt(index int) float64 {
	font, err := t.reader.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: t.handle, Index: index})
	if err != nil {
		return 0
	}
	placed, err := t.reader.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.handle, Index: index})
	if err != nil {
		return 0
	}
	return font.FontSize * math.Hypot(float64(placed.Matrix.C), float64(placed.Matrix.D))
}

func shiftMark(g, base glyph) string {
	switch {
	case g.size >= 0.9*base.size:
		return ""
	case g.baseline > base.baseline+base.size/6:
		return "^"
	case g.baseline < base.baseline-base.size/20:
		return "_"
	}
	return ""
}
