package extract

import (
	"math"
	"strings"
	"unicode/utf16"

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

// withShifts marks raised and lowered digits after a number in a word that starts at index, or 10³ would read as 103.
func (t *pdfText) withShifts(word string, index int) string {
	first := strings.IndexAny(word, digits)
	if first == strings.LastIndexAny(word, digits) || strings.ContainsAny(word, hyphenMarks) {
		return word
	}
	if t.strokes(index, index+utf16Length(word)-1) < 2 { // a stroke has one size
		return word
	}
	var out strings.Builder
	for _, part := range t.shiftedParts(word[first:], index+utf16Length(word[:first])) {
		isAfterDigit := strings.TrimRight(out.String(), digits) != out.String()
		isPower := part.mark == "^" && strings.ContainsAny(part.text, digits)
		if isPower || part.mark == "_" && isAfterDigit {
			out.WriteString(part.mark + "(" + part.text + ")")
		} else {
			out.WriteString(part.text)
		}
	}
	return word[:first] + out.String()
}

// A shiftedPart is characters at one height. Its mark is ^ if they are raised, _ if they are lowered, and else empty.
type shiftedPart struct{ text, mark string }

// shiftedParts cuts a word that starts at index by how its characters stand to the first.
func (t *pdfText) shiftedParts(word string, index int) []shiftedPart {
	const maxLength = 200 // of what may be a formula
	base := t.box(index)
	baseSize := t.sizeAt(index)
	parts := []shiftedPart{{}}
	for at, r := range word {
		if at > maxLength {
			return append(parts, shiftedPart{text: word[at:]})
		}
		if string(r) != filler {
			mark := shiftMark(t.box(index), base)
			if mark != "" && baseSize > 0 && t.sizeAt(index) == baseSize { // fonts of one size differ in the height of their boxes
				mark = ""
			}
			if mark != parts[len(parts)-1].mark {
				parts = append(parts, shiftedPart{mark: mark})
			}
			parts[len(parts)-1].text += string(r)
		}
		index += utf16.RuneLen(r)
	}
	return parts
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

func shiftMark(box, base phrase) string {
	switch {
	case box.height() >= 0.9*base.height():
		return ""
	case box.bottom > base.bottom+base.height()/5:
		return "^"
	case box.top < base.top-base.height()/4 && box.bottom < base.bottom+base.height()/20:
		return "_"
	}
	return ""
}
