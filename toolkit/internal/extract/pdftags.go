package extract

import (
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// Word and browsers tag what they draw, and list which tags make up each paragraph and cell.

// maxTagSteps bounds the walk of one page's tags, which may be nested or shared without end.
const maxTagSteps = 50_000

// pdfTags knows which of a page's tags are in which cell.
type pdfTags struct {
	reader pdfium.Pdfium
	cellOf map[int]int // counted from 1; 0 for a tag outside of tables
	cells  int
	steps  int
}

// readTags takes a page whose tags cannot be read for one that has none.
func readTags(reader pdfium.Pdfium, page requests.Page) pdfTags {
	tags := pdfTags{reader: reader, cellOf: map[int]int{}}
	tree, err := reader.FPDF_StructTree_GetForPage(&requests.FPDF_StructTree_GetForPage{Page: page})
	if err != nil {
		return tags
	}
	defer func() {
		_, _ = reader.FPDF_StructTree_Close(&requests.FPDF_StructTree_Close{StructTree: tree.StructTree})
	}()
	count, err := reader.FPDF_StructTree_CountChildren(&requests.FPDF_StructTree_CountChildren{StructTree: tree.StructTree})
	if err != nil {
		return tags
	}
	for i := range min(count.Count, maxTagSteps) {
		if child, err := reader.FPDF_StructTree_GetChildAtIndex(&requests.FPDF_StructTree_GetChildAtIndex{StructTree: tree.StructTree, Index: i}); err == nil {
			tags.add(child.StructElement, 0)
		}
	}
	if tags.steps > maxTagSteps {
		return pdfTags{}
	}
	return tags
}

// add records the tags under an element, which is within a cell unless that is 0.
func (t *pdfTags) add(element references.FPDF_STRUCTELEMENT, cell int) {
	kind, err := t.reader.FPDF_StructElement_GetType(&requests.FPDF_StructElement_GetType{StructElement: element})
	if err == nil && (kind.Type == "TD" || kind.Type == "TH") {
		t.cells++
		cell = t.cells
	}
	count, err := t.reader.FPDF_StructElement_CountChildren(&requests.FPDF_StructElement_CountChildren{StructElement: element})
	if err != nil {
		return
	}
	for i := 0; i < count.Count && t.steps <= maxTagSteps; i++ {
		t.steps++
		if child, err := t.reader.FPDF_StructElement_GetChildAtIndex(&requests.FPDF_StructElement_GetChildAtIndex{StructElement: element, Index: i}); err == nil {
			t.add(child.StructElement, cell)
			continue
		}
		tag, err := t.reader.FPDF_StructElement_GetChildMarkedContentID(&requests.FPDF_StructElement_GetChildMarkedContentID{StructElement: element, Index: i})
		if err == nil && tag.ChildMarkedContentID >= 0 {
			t.cellOf[tag.ChildMarkedContentID] = cell
		}
	}
}

// cellAt returns the cell of a character, or 0 outside of tables. A character need not be tagged, even where others are.
func (t *pdfTags) cellAt(text references.FPDF_TEXTPAGE, index int) (cell int, isTagged bool) {
	if len(t.cellOf) == 0 {
		return 0, false
	}
	object, err := t.reader.FPDFText_GetTextObject(&requests.FPDFText_GetTextObject{TextPage: text, Index: index})
	if err != nil {
		return 0, false
	}
	tag, err := t.reader.FPDFPageObj_GetMarkedContentID(&requests.FPDFPageObj_GetMarkedContentID{PageObject: object.TextObject})
	if err != nil {
		return 0, false
	}
	cell, isTagged = t.cellOf[tag.MarkedContentID]
	return cell, isTagged
}
