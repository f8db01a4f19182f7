package extract

import (
	"slices"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// A pdfDrawing is what a page has besides text that bears on how the text is read.
type pdfDrawing struct {
	rules     pdfRules
	level     []structs.FPDF_FS_RECTF // lines that may strike text out, where they were drawn
	isPicture bool                    // one picture covers most of the page
}

// pdfRules are the upright lines of a page where they are shown, such as the borders of cells.
type pdfRules []structs.FPDF_FS_RECTF

// maxObjects is how many parts of a page are looked at.
const maxObjects = 20_000

// readDrawing skips what cannot be read, and the rest of a page that has very many parts.
func readDrawing(reader pdfium.Pdfium, page requests.Page, frame pdfFrame) pdfDrawing {
	const (
		maxLines = 4000
		thin     = 3 // points
	)
	var drawing pdfDrawing
	count, err := reader.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return drawing
	}
	for i := 0; i < min(count.Count, maxObjects) && len(drawing.rules)+len(drawing.level) < maxLines; i++ {
		kind, drawn := graphicAt(reader, page, i)
		box := frame.shown(drawn)
		width := box.Right - box.Left
		height := box.Top - box.Bottom
		switch {
		case kind == enums.FPDF_PAGEOBJ_IMAGE && 2*width*height > frame.width*frame.height:
			drawing.isPicture = true
		case kind == enums.FPDF_PAGEOBJ_PATH && width <= thin && height > 2*thin:
			drawing.rules = append(drawing.rules, box)
		case kind == enums.FPDF_PAGEOBJ_PATH && height <= thin && width > thin:
			drawing.level = append(drawing.level, drawn)
		}
	}
	return drawing
}

// readBlanks returns the places of the strokes that leave no mark, as a space does.
func readBlanks(reader pdfium.Pdfium, page requests.Page, frame pdfFrame) []structs.FPDF_FS_RECTF {
	count, err := reader.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return nil
	}
	var blanks []structs.FPDF_FS_RECTF
	for i := range min(count.Count, maxObjects) {
		object, err := reader.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			continue
		}
		if box := boundsOf(reader, object.PageObject); box.Left == box.Right {
			blanks = append(blanks, frame.shown(box))
		}
	}
	return blanks
}

// graphicAt returns zero values for text.
func graphicAt(reader pdfium.Pdfium, page requests.Page, index int) (kind enums.FPDF_PAGEOBJ, box structs.FPDF_FS_RECTF) {
	object, err := reader.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
	if err != nil {
		return 0, box
	}
	found, err := reader.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
	if err != nil || found.Type == enums.FPDF_PAGEOBJ_TEXT {
		return 0, box
	}
	return found.Type, boundsOf(reader, object.PageObject)
}

func boundsOf(reader pdfium.Pdfium, object references.FPDF_PAGEOBJECT) structs.FPDF_FS_RECTF {
	bounds, err := reader.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object})
	if err != nil {
		return structs.FPDF_FS_RECTF{}
	}
	return structs.FPDF_FS_RECTF{Left: bounds.Left, Right: bounds.Right, Bottom: bounds.Bottom, Top: bounds.Top}
}

// divide reports whether a rule runs through the gap between two characters of a line.
func (rules pdfRules) divide(before, after phrase) bool {
	gap := band{before.right, after.left}
	return gap.width() > slack && rules.runThrough(gap, before)
}

// runThrough reports whether a rule runs through a gap, however narrow, at the height of a word.
func (rules pdfRules) runThrough(gap band, word phrase) bool {
	middle := float32(word.bottom+word.top) / 2
	return slices.ContainsFunc(rules, func(rule structs.FPDF_FS_RECTF) bool {
		return rule.Bottom < middle && middle < rule.Top && gap.left < float64(rule.Right) && float64(rule.Left) < gap.right
	})
}
