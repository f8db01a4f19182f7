package office

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxCells bounds a workbook's grids, empty cells included.
const maxCells = 8_000_000

type workbookReader struct {
	*archive
	book      *excelize.File
	numbers   map[int]numberStyle // by style
	isStruck  map[int]bool        // by style, once it has been looked up
	richTexts map[string]string   // by their index among the shared strings
	marks     sheetMarks          // of the sheet that is being read
	cellsLeft int
}

func readWorkbook(file *archive, data []byte, main string, root *element) []string {
	defer func() {
		if recover() != nil { // excelize trusts the indexes in a file
			file.fail(errDamaged)
		}
	}()
	// With both limits the same, nothing is written to temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxExpandedBytes, UnzipXMLSizeLimit: maxExpandedBytes})
	if err != nil {
		file.fail(errDamaged)
		return nil
	}
	defer book.Close()
	w := workbookReader{archive: file, book: book, numbers: useExactFormats(book), isStruck: map[int]bool{}, cellsLeft: maxCells}
	w.richTexts = file.richTexts(file.ifPresent(file.links(main).ofType("sharedStrings")))
	linked := file.links(main).byID()
	var sheets []string
	for _, entry := range root.child("sheets").all("sheet") {
		name := entry.attr("name")
		heading := "# Sheet: " + name
		if state := entry.attr("state"); state != "" && state != "visible" {
			heading += " (hidden)"
		}
		blocks := []string{heading}
		if part := linked[entry.linkID("id")]; part.kind == "worksheet" {
			blocks = append(blocks, w.sheet(name, part.target)...)
		} else if part.kind == "chartsheet" {
			blocks = append(blocks, w.drawings(part.target)...)
		}
		if len(blocks) == 1 {
			blocks = append(blocks, "[No cell has a value.]")
		}
		sheets = append(sheets, strings.Join(blocks, "\n\n"))
	}
	if len(sheets) == 0 {
		file.fail(errDamaged)
	}
	return sheets
}

func (w *workbookReader) sheet(name, part string) []string {
	grid := w.values(name)
	w.marks = newSheetMarks()
	margins := w.complete(grid, part)
	rows := grid.filledRows()
	var blocks []string
	if len(rows) > 0 && w.spend(&w.cellsLeft, len(rows)*len(usedColumns(rows))) {
		blocks = layOut(strip{rows: rows, marks: w.marks}, w.declaredEdges(part), maxNesting)
	}
	blocks = append(blocks, w.drawings(part)...)
	for _, comment := range w.parse(w.links(part).ofType("comments")).all("comment") {
		blocks = append(blocks, "Comment on "+comment.attr("ref")+": "+strings.TrimSpace(comment.joined("t", "")))
	}
	return append(blocks, margins...)
}

func (w *workbookReader) values(sheet string) grid {
	rows, err := w.book.Rows(sheet)
	if err != nil {
		w.fail(errDamaged)
		return nil
	}
	var all grid
	for rows.Next() {
		cells, err := rows.Columns()
		if err != nil {
			w.fail(errDamaged)
		}
		for _, cell := range cells {
			w.textLeft -= len(cell)
		}
		if !w.spend(&w.cellsLeft, 1+len(cells)) || !w.spend(&w.textLeft, 0) {
			break
		}
		all = append(all, sheetRow{number: len(all) + 1, cells: cells, hidden: len(cells) > 0 && rows.GetRowOpts().Hidden})
	}
	if rows.Close() != nil {
		w.fail(errDamaged)
	}
	return all
}

// A storedCell is what a sheet's XML says of a cell.
type storedCell struct {
	element
	x, y                 int
	formula, value       string
	sharedIndex          string // of a formula that several cells share
	hasFormula, hasValue bool
}

// complete adds units, and fills what would wrongly read as empty: the rest of a merged range,
// and a formula that was saved with no result. Excelize tells of these only by
// loading the whole sheet, and takes broken XML for the sheet's end. It also fills w.marks,
// and returns the text of the page's headers and footers.
func (w *workbookReader) complete(g grid, part string) (margins []string) {
	decoder := xml.NewDecoder(bytes.NewReader(w.read(part)))
	linked := w.links(part).byID()
	var cell storedCell
	var inside string
	for w.err == nil {
		token, err := decoder.RawToken()
		if err != nil {
			w.fail(errDamaged)
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := element{name: token.Name.Local, attrs: token.Attr}
			inside = e.name
			switch e.name {
			case "row": // a row or cell that does not give its place follows the last
				cell = storedCell{y: cmp.Or(e.number("r"), cell.y+1)}
			case "c":
				cell = storedCell{element: e, x: cell.x + 1, y: cell.y}
				if x, _, err := excelize.CellNameToCoordinates(e.attr("r")); err == nil {
					cell.x = x
				}
			case "f":
				cell.hasFormula = true
				cell.sharedIndex = e.attr("si")
			case "v":
				cell.hasValue = cell.attr("t") == "str" // for which an empty result is a result
			case "col":
				w.noteColumns(&e)
			case "hyperlink":
				w.linkRange(g, e.attr("ref"), withFragment(linked[e.attr("id")].address(), e.attr("location")))
			case "mergeCell":
				w.merge(g, e.attr("ref"))
			}
		case xml.CharData:
			if inside == "f" {
				cell.formula = string(token)
			}
			if inside == "v" {
				cell.hasValue = true
				cell.value = string(token)
			}
			if label := marginLabels[inside]; label != "" {
				margins = addMargin(margins, label, string(token))
			}
		case xml.EndElement:
			inside = ""
			switch token.Name.Local {
			case "c":
				w.completeCell(g, cell)
			case "worksheet":
				return margins
			}
		}
	}
	return nil
}

func (w *workbookReader) completeCell(g grid, cell storedCell) {
	style := w.numbers[cell.number("s")]
	isNumber := cell.attr("t") == "" || cell.attr("t") == "n"
	if cell.hasFormula && cell.hasValue {
		w.linkFormula(cell)
	}
	switch {
	case cell.hasFormula && !cell.hasValue && cell.formula == "": // it shares that of another cell
		w.set(g, cell.x, cell.y, "[not calculated]")
	case cell.hasFormula && !cell.hasValue:
		w.set(g, cell.x, cell.y, "[not calculated: ="+cell.formula+"]")
	case isNumber && style.showsPlain(cell.value) && g.at(cell.x, cell.y) != "" && cell.value != "": // excelize may round it to ten digits
		w.set(g, cell.x, cell.y, withUnit(cell.value, style.unit))
	case cell.attr("t") == "s" && w.richTexts[cell.value] != "":
		w.set(g, cell.x, cell.y, w.richTexts[cell.value])
		return // its parts have formats of their own
	}
	if shown := g.at(cell.x, cell.y); shown != "" && w.strikes(cell.number("s")) {
		w.set(g, cell.x, cell.y, "~~"+shown+"~~")
	}
}

func (w *workbookReader) merge(g grid, ref string) {
	cells, ok := parseArea(ref)
	value := g.at(cells.left, cells.top)
	if !ok || value == "" {
		return
	}
	if cells.right > cells.left {
		g[cells.top-1].groups++
	}
	repeat := repeated(value)
	for y := cells.top; y <= min(cells.bottom, len(g)) && w.err == nil; y++ {
		for x := cells.left; x <= cells.right; x++ {
			if x != cells.left || y != cells.top {
				w.set(g, x, y, repeat)
			}
		}
	}
}

// set takes coordinates that count from 1.
func (w *workbookReader) set(g grid, x, y int, value string) {
	if x < 1 || y < 1 || y > len(g) {
		return
	}
	row := &g[y-1]
	missing := max(x-len(row.cells), 0)
	if w.spend(&w.cellsLeft, missing) && w.spend(&w.textLeft, len(value)) {
		row.cells = append(row.cells, make([]string, missing)...)
		row.cells[x-1] = value
	}
}
