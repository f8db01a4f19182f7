package office

import (
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
)

// Tables that stand side by side share their row numbers and nothing else. But an empty
// column may also be a spacer within one table, so it takes a further sign to part them.

// A strip is some columns of a run of rows. The cells of its rows count from its first column.
type strip struct {
	rows  []sheetRow
	first int // counted from 0
	marks sheetMarks
}

// name gives the strip's columns as Excel names them.
func (s strip) name() string {
	columns := s.tableColumns()
	if len(columns) == 0 {
		columns = usedColumns(s.rows)
	}
	return "[In columns " + s.columnLetter(columns[0]) + " to " + s.columnLetter(columns[len(columns)-1]) + "]"
}

// tableColumns returns the columns that have a value, other than a title that is merged across them.
func (s strip) tableColumns() []int {
	return usedColumns(slices.DeleteFunc(slices.Clone(s.rows), sheetRow.isMergedTitle))
}

// part returns the rows that have a value in the columns from start up to end.
// A title that is merged across goes with the part that it starts in.
func (s strip) part(start, end int) strip {
	part := strip{first: s.first + start, marks: s.marks}
	for _, row := range s.rows {
		if row.isMergedTitle() && slices.IndexFunc(row.cells, isFilled) < start {
			continue
		}
		row.cells = row.cells[min(start, len(row.cells)):min(end, len(row.cells))]
		if slices.ContainsFunc(row.cells, isFilled) {
			part.rows = append(part.rows, row)
		}
	}
	return part
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r sheetRow) isMergedTitle() bool { return r.groups > 0 && len(r.values()) == 1 }

// sideBySide cuts s between its tables. Edges are the columns at which the file says that one starts beside another.
func (s strip) sideBySide(edges []int) []strip {
	const maxTried = 50
	columns := s.tableColumns()
	var starts []int
	for i := 1; i < len(columns) && len(starts) < maxTried; i++ {
		if columns[i] > columns[i-1]+1 || slices.Contains(edges, s.first+columns[i]) {
			starts = append(starts, columns[i])
		}
	}
	starts = append(starts, excelize.MaxColumns)
	var parts []strip
	from := 0
	for i, start := range starts[:len(starts)-1] {
		left := s.part(from, start)
		right := s.part(start, starts[i+1])
		isDeclared := slices.Contains(edges, s.first+start) && len(left.rows) > 0
		if isDeclared || areTwoTables(left.wideRows(), right.wideRows(), left.rows) {
			parts = append(parts, left)
			from = start
		}
	}
	if from == 0 {
		return []strip{s}
	}
	if last := s.part(from, excelize.MaxColumns); len(last.rows) > 0 {
		parts = append(parts, last)
	}
	return parts
}

// wideRows leaves out titles and notes.
func (s strip) wideRows() []sheetRow {
	return slices.DeleteFunc(slices.Clone(s.rows), func(row sheetRow) bool { return len(row.values()) < 2 })
}

// areTwoTables judges the wide rows on each side of an empty column.
func areTwoTables(left, right, allLeft []sheetRow) bool {
	if len(left) < 2 || len(right) < 2 {
		return false
	}
	end := func(rows []sheetRow) int { return rows[len(rows)-1].number }
	const slack = 1 // for a row of totals, or a second row of names
	hasHeader := !right[0].hasNumber()
	switch {
	case hasHeader && slices.Equal(left[0].values(), right[0].values()):
		return true
	case end(right) > end(allLeft)+slack:
		return true
	case hasHeader && (end(left) > end(right)+slack || right[0].number > left[0].number+slack):
		return true
	}
	return hasOwnLabels(right[1:]) && (hasOwnLabels(left[1:]) || end(left) != end(right))
}

// hasOwnLabels reports whether each row is a name and then has numbers.
func hasOwnLabels(rows []sheetRow) bool {
	return !slices.ContainsFunc(rows, func(row sheetRow) bool { return table.IsNumber(row.values()[0]) || !row.hasNumber() })
}

// declaredEdges returns the first column, counted from 0, of each of a sheet's declared tables that has another on its left.
func (w *workbookReader) declaredEdges(part string) []int {
	const maxTables = 200
	var areas []area
	for _, l := range w.links(part) {
		if l.kind != "table" && l.kind != "pivotTable" || len(areas) == maxTables {
			continue
		}
		definition := w.parse(l.target)
		if cells, ok := parseArea(definition.attr("ref") + definition.child("location").attr("ref")); ok {
			areas = append(areas, cells)
		}
	}
	var edges []int
	for _, a := range areas {
		isOnLeft := func(other area) bool { return other.right < a.left && other.top <= a.bottom && a.top <= other.bottom }
		isCut := func(other area) bool { return other.left < a.left && a.left <= other.right }
		if slices.ContainsFunc(areas, isOnLeft) && !slices.ContainsFunc(areas, isCut) {
			edges = append(edges, a.left-1)
		}
	}
	return edges
}
