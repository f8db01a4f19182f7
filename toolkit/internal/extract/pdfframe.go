package extract

import (
	"math"
	"slices"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// A pdfFrame is a page as it is held to be read. A wide table is often drawn sideways.
type pdfFrame struct {
	width, height float32
	rotation      enums.FPDF_PAGE_ROTATION
}

// shown returns where a box that was drawn on the page is seen.
func (f pdfFrame) shown(box structs.FPDF_FS_RECTF) structs.FPDF_FS_RECTF {
	switch f.rotation {
	case enums.FPDF_PAGE_ROTATION_90_CW:
		return structs.FPDF_FS_RECTF{Left: box.Bottom, Right: box.Top, Bottom: f.height - box.Right, Top: f.height - box.Left}
	case enums.FPDF_PAGE_ROTATION_180_CW:
		return structs.FPDF_FS_RECTF{Left: f.width - box.Right, Right: f.width - box.Left, Bottom: f.height - box.Top, Top: f.height - box.Bottom}
	case enums.FPDF_PAGE_ROTATION_270_CW:
		return structs.FPDF_FS_RECTF{Left: f.width - box.Top, Right: f.width - box.Bottom, Bottom: box.Left, Top: box.Right}
	}
	return box
}

// loadText turns a page so that its text is upright, whichever way the file has it turned. The caller closes the text.
func loadText(reader pdfium.Pdfium, page requests.Page) (*pdfText, error) {
	t := &pdfText{reader: reader}
	if err := t.load(page); err != nil {
		return nil, err
	}
	turned, err := reader.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})
	if err != nil {
		return nil, err
	}
	rotation := t.uprightRotation()
	if rotation != turned.PageRotation { // PDFium has put the text in the wrong order
		t.close()
		if _, err := reader.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: page, Rotate: rotation}); err != nil {
			return nil, err
		}
		if err := t.load(page); err != nil {
			return nil, err
		}
	}
	size, err := reader.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return nil, err
	}
	t.frame = pdfFrame{width: float32(size.Width), height: float32(size.Height), rotation: rotation}
	return t, nil
}

func (t *pdfText) load(page requests.Page) error {
	loaded, err := t.reader.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return err
	}
	t.handle = loaded.TextPage
	count, err := t.reader.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil {
		return err
	}
	t.count = count.Count
	return nil
}

func (t *pdfText) close() {
	_, _ = t.reader.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle})
}

// uprightRotation goes by most of a sample of the page's characters.
func (t *pdfText) uprightRotation() enums.FPDF_PAGE_ROTATION {
	const samples = 15
	votes := make([]int, 4) // by quarter turns
	for index := 0; index < t.count; index += t.count/samples + 1 {
		found, err := t.reader.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.handle, Index: index})
		if err == nil && !t.isAdded(index) {
			angle := math.Atan2(float64(found.Matrix.B), float64(found.Matrix.A))
			votes[int(math.Round(angle/(math.Pi/2)))&3]++
		}
	}
	return enums.FPDF_PAGE_ROTATION(slices.Index(votes, slices.Max(votes)))
}
