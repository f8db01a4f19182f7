package extract

import (
	"slices"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// pdfRules are the upright lines of a page, such as the borders of cells.
type pdfRules []structs.FPDF_FS_RECTF

// readRules skips what cannot be read, and gives up on a page that is mostly a drawing.
func readRules(reader pdfium.Pdfium, page requests.Page, frame pdfFrame) pdfRules {
	const (
		maxObjects = 20_000
		maxRules   = 2000
		maxWidth   = 3 // points
		minHeight  = 6
	)
	count, err := reader.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || count.Count > maxObjects {
		return nil
	}
	var rules pdfRules
	for i := 0; i < count.Count && len(rules) < maxRules; i++ {
		object, err := reader.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			continue
		}
		kind, err := reader.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_PATH {
			continue
		}
		drawn, err := reader.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if err != nil {
			continue
		}
		box := frame.shown(structs.FPDF_FS_RECTF{Left: drawn.Left, Right: drawn.Right, Bottom: drawn.Bottom, Top: drawn.Top})
		if box.Right-box.Left <= maxWidth && box.Top-box.Bottom >= minHeight {
			rules = append(rules, box)
		}
	}
	return rules
}

// divide reports whether a rule runs through the gap between two characters of a line.
func (rules pdfRules) divide(before, after phrase) bool {
	gap := band{before.right, after.left}
	middle := float32(before.bottom+before.top) / 2
	return gap.width() > slack && slices.ContainsFunc(rules, func(rule structs.FPDF_FS_RECTF) bool {
		return rule.Bottom < middle && middle < rule.Top && gap.left < float64(rule.Right) && float64(rule.Left) < gap.right
	})
}
