package office

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetMarks are added to cells only as they are written, so that they do not sway how tables and headers are found.
type sheetMarks struct {
	addresses     map[[2]int]string // by column and row, counted from 1
	sharedLinks   map[string]string // the address for the cells that share a formula, by its index
	hiddenColumns map[int]bool      // counted from 1
}

func newSheetMarks() sheetMarks {
	return sheetMarks{addresses: map[[2]int]string{}, sharedLinks: map[string]string{}, hiddenColumns: map[int]bool{}}
}

// noteColumns takes the settings of a range of columns.
func (w *workbookReader) noteColumns(columns *element) {
	if !isTrue(columns.attr("hidden")) && columns.attr("width") != "0" {
		return
	}
	for x := max(columns.number("min"), 1); x <= min(columns.number("max"), excelize.MaxColumns) && w.spend(&w.bytesLeft, 1); x++ {
		w.marks.hiddenColumns[x] = true
	}
}

// linkRange gives an address to the cells of a range, such as A1 or A1:B5.
func (w *workbookReader) linkRange(g grid, ref, address string) {
	cells, ok := parseArea(ref)
	if !ok {
		return
	}
	for y := cells.top; y <= min(cells.bottom, len(g)) && w.spend(&w.cellsLeft, 1); y++ {
		for x := cells.left; x <= min(cells.right, len(g[y-1].cells)) && w.err == nil; x++ {
			w.linkCell(x, y, address)
		}
	}
}

func (w *workbookReader) linkCell(x, y int, address string) {
	if address != "" && w.spend(&w.elementsLeft, 1) && w.spend(&w.textLeft, len(address)) {
		w.marks.addresses[[2]int{x, y}] = address
	}
}

var literalLink = regexp.MustCompile(`(?i)^\s*HYPERLINK\(\s*"([^"]*)"\s*[,)]`)

// linkFormula gives a cell the address of its HYPERLINK formula. A file keeps only the label that the formula gave.
func (w *workbookReader) linkFormula(cell storedCell) {
	if cell.formula == "" {
		w.linkCell(cell.x, cell.y, w.marks.sharedLinks[cell.sharedIndex])
		return
	}
	if !strings.Contains(strings.ToUpper(cell.formula), "HYPERLINK(") {
		return
	}
	own := "address not calculated: =" + cell.formula
	shared := "address not calculated: formula filled from " + cell.attr("r")
	if match := literalLink.FindStringSubmatch(cell.formula); match != nil {
		own = match[1]
		shared = own
	}
	w.linkCell(cell.x, cell.y, own)
	if cell.sharedIndex != "" {
		w.marks.sharedLinks[cell.sharedIndex] = shared
	}
}

// An area is a range of cells. Its coordinates count from 1.
type area struct{ left, top, right, bottom int }

func parseArea(ref string) (area, bool) {
	first, last, isRange := strings.Cut(ref, ":")
	if !isRange {
		last = first
	}
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	return area{left, top, right, bottom}, firstErr == nil && lastErr == nil
}

// linked returns a cell of one of the strip's rows, with its link.
func (s strip) linked(row sheetRow, x int) string {
	if x >= len(row.cells) {
		return ""
	}
	return hyperlink(row.cells[x], s.marks.addresses[[2]int{s.first + x + 1, row.number}])
}

// columnMark returns what follows the name of one of the strip's columns.
func (s strip) columnMark(x int) string {
	if s.marks.hiddenColumns[s.first+x+1] {
		return " (hidden column)"
	}
	return ""
}

// letterMark names columns[i] as Excel does, unless it is A or follows the one before.
// Empty columns are left out, so counting would lead a formula or a comment to the wrong cell.
func (s strip) letterMark(columns []int, i int) string {
	if s.first+columns[i] == 0 || i > 0 && columns[i] == columns[i-1]+1 {
		return ""
	}
	return " (column " + s.columnLetter(columns[i]) + ")"
}

// placeMark returns what comes before a value that is in no table: the name of its cell, unless that is the first.
func (s strip) placeMark(row sheetRow, x int) string {
	cell := s.columnLetter(x) + strconv.Itoa(row.number)
	if cell == "A1" {
		return ""
	}
	return "[" + cell + "] "
}

func (s strip) columnLetter(x int) string {
	letter, _ := excelize.ColumnNumberToName(s.first + x + 1) // the column was read from a sheet
	return letter
}
