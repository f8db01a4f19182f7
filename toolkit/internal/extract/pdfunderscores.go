package extract

import (
	"math"
	"strings"

	"github.com/klippa-app/go-pdfium/structs"
)

// Outside code, TeX draws an underscore as a short rule. PDFium sees only a gap there, so uint8_t would read as two words.

// noSpace cancels the space after it. Unicode sets it aside for such use.
const noSpace = "\ufdd4"

// findUnderscores notes the short rules that stand on a line of text, just before or after a character.
func (t *pdfText) findUnderscores(lines []structs.FPDF_FS_RECTF) {
	t.prefixes = map[int]string{}
	t.suffixes = map[int]string{}
	for len(lines) > 0 {
		count := 1
		for count < len(lines) && continuesRule(lines[count], lines[count-1]) {
			count++
		}
		t.placeUnderscores(lines[0], lines[count-1], count)
		lines = lines[count:]
	}
}

func continuesRule(next, rule structs.FPDF_FS_RECTF) bool {
	const widestGap = 2 // points
	return next.Bottom == rule.Bottom && math.Abs(float64(next.Left-rule.Right)) < widestGap
}

// placeUnderscores takes the first and the last of some rules in a row.
func (t *pdfText) placeUnderscores(first, last structs.FPDF_FS_RECTF, count int) {
	const (
		mostInARow = 3
		widest     = 8 // points
	)
	if count > mostInARow || first.Right-first.Left > widest {
		return
	}
	before, followsText := t.characterBeside(first, first.Left, func(box phrase) float64 { return box.right })
	after, leadsText := t.characterBeside(last, last.Right, func(box phrase) float64 { return box.left })
	underscores := strings.Repeat("_", count)
	switch {
	case followsText && leadsText:
		t.suffixes[before] = underscores + noSpace
	case followsText:
		t.suffixes[before] = underscores
	case leadsText:
		t.prefixes[after] = underscores
	}
}

// characterBeside finds one that stands on the same line as a rule, with a side that is less than a space from that end of it.
func (t *pdfText) characterBeside(rule structs.FPDF_FS_RECTF, end float32, side func(box phrase) float64) (index int, found bool) {
	const rise = 2 // points, to within the small letters
	middle := (rule.Bottom + rule.Top) / 2
	shown := t.frame.shown(structs.FPDF_FS_RECTF{Left: end, Right: end, Bottom: middle, Top: middle})
	rule.Bottom += rise
	rule.Top += rise
	near := t.characterAt(end, middle, rule) // it goes by ink, so it may miss a narrow letter
	for index := max(near-2, 0); near >= 0 && index <= near+2; index++ {
		box := t.box(index)
		isNear := math.Abs(side(box)-float64(shown.Left)) < box.height()/6
		if isNear && math.Abs(float64(shown.Bottom)-t.baselineAt(index)) < box.height()/16 && !t.isAdded(index) {
			return index, true
		}
	}
	return 0, false
}
