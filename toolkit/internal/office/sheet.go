package office

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

type sheetRow struct {
	number int
	cells  []string
	hidden bool
	groups int // how many of its cells are merged across
}

// A grid is all the rows of a sheet, from the first.
type grid []sheetRow

// at takes coordinates that count from 1.
func (g grid) at(x, y int) string {
	if x < 1 || y < 1 || y > len(g) || x > len(g[y-1].cells) {
		return ""
	}
	return g[y-1].cells[x-1]
}

// sameCell stands for a merged number, which if repeated would be counted twice.
const sameCell = "[merged]"

// repeated returns what stands in the rest of a merged range.
func repeated(value string) string {
	isDate := strings.Count(value, "-") == 2
	if table.IsNumber(value) && !table.IsYear(value) && !isDate {
		return sameCell
	}
	return text.Clip(value, 100)
}

// filledRows returns the rows that have a value.
func (g grid) filledRows() []sheetRow {
	return slices.DeleteFunc(g, func(row sheetRow) bool { return !slices.ContainsFunc(row.cells, isFilled) })
}

// values returns the cells that are not empty, and a merged range once.
func (r sheetRow) values() []string {
	var values []string
	for _, x := range r.valueColumns() {
		values = append(values, r.cells[x])
	}
	return values
}

// valueColumns returns where the row's values start.
func (r sheetRow) valueColumns() []int {
	var columns []int
	for x, cell := range r.cells {
		if isFilled(cell) {
			columns = append(columns, x)
		}
	}
	if r.groups > 0 {
		columns = slices.CompactFunc(columns, func(a, b int) bool { return repeated(r.cells[a]) == repeated(r.cells[b]) })
	}
	return columns
}

func (r sheetRow) hasNumber() bool { return slices.ContainsFunc(r.cells, table.IsNumber) }

// maxNesting is how many times tables are told apart across, and then again downwards.
const maxNesting = 3

// layOut returns the titles and tables in s. Edges are for [strip.sideBySide].
func layOut(s strip, edges []int, nesting int) []string {
	if nesting == 0 {
		return writeTable(s)
	}
	var blocks []string
	for _, rows := range stacked(s.rows) {
		s.rows = rows
		parts := s.sideBySide(edges)
		if len(parts) == 1 {
			blocks = append(blocks, writeTable(s)...)
			continue
		}
		for _, part := range parts {
			blocks = append(blocks, part.name())
			blocks = append(blocks, layOut(part, edges, nesting-1)...)
		}
	}
	return blocks
}

// stacked cuts rows where a table starts under another.
func stacked(rows []sheetRow) [][]sheetRow {
	var tables [][]sheetRow
	start := 0
	for i := 1; i < len(rows); i++ {
		isAfterGap := rows[i].number > rows[i-1].number+1
		if isAfterGap && startsTable(rows[i:]) {
			tables = append(tables, rows[start:i])
			start = i
			for len(rows[i].values()) == 1 { // its titles
				i++
			}
		}
	}
	return append(tables, rows[start:])
}

// startsTable reports whether rows start with a row of names above one that has numbers, perhaps under titles.
func startsTable(rows []sheetRow) bool {
	const maxTitles = 3
	for i := 0; i <= maxTitles && i+1 < len(rows); i++ {
		if len(rows[i].values()) > 1 {
			return namesColumns(rows[i], rows[i+1])
		}
	}
	return false
}

// namesColumns reports whether row has only names, and one of them stands above a number.
func namesColumns(row, below sheetRow) bool {
	if row.hasNumber() || below.number != row.number+1 {
		return false
	}
	for x, cell := range below.cells {
		if table.IsNumber(cell) && x < len(row.cells) && row.cells[x] != "" {
			return true
		}
	}
	return false
}

// writeTable returns the titles above a table, and the table with Excel's row numbers as its first column.
func writeTable(s strip) []string {
	rows := s.rows
	var sample [][]string
	for _, row := range rows[:min(len(rows), table.SampleRows)] {
		sample = append(sample, row.cells)
	}
	header := table.HeaderRow(sample)
	headerRows := 1
	if header+2 < len(rows) && rows[header].groups > 0 && !rows[header+1].hasNumber() {
		headerRows = 2
	} else if header > 0 && namesGroups(rows[header-1], rows[header]) {
		header--
		headerRows = 2
	}
	if len(rows) == 1 {
		header = 1
	}
	var blocks []string
	for _, title := range rows[:header] {
		blocks = append(blocks, s.line(title))
	}
	rows = rows[header:]
	if len(rows) == 0 {
		return blocks
	}

	columns := usedColumns(rows)
	cells := make([][]string, len(rows))
	for y, row := range rows {
		label := strconv.Itoa(row.number)
		if y < headerRows {
			label = "Row"
		}
		if row.hidden {
			label += " (hidden)"
		}
		cells[y] = append(make([]string, 0, 1+len(columns)), label)
		for _, x := range columns {
			cells[y] = append(cells[y], s.linked(row, x))
		}
	}
	names := table.JoinHeader(cells[:headerRows], 1+len(columns))
	for i, x := range columns {
		names[1+i] += s.letterMark(columns, i) + s.columnMark(x)
	}
	cells = cells[headerRows-1:]
	cells[0] = names
	return append(blocks, table.Markdown(cells, 1))
}

// line writes a row that is in no table.
func (s strip) line(row sheetRow) string {
	var values []string
	for _, x := range row.valueColumns() {
		values = append(values, s.placeMark(row, x)+s.linked(row, x)+s.columnMark(x))
	}
	line := strings.Join(values, "\t")
	if row.hidden {
		line += " (hidden row)"
	}
	return line
}

// namesGroups reports whether row is the upper part of header, rather than a title.
func namesGroups(row, header sheetRow) bool {
	sharesName := slices.ContainsFunc(row.values(), func(name string) bool { return slices.Contains(header.cells, name) }) // by a merge downwards
	hasGroups := row.groups > 1 || row.groups == 1 && sharesName
	tellsRepeatsApart := len(row.values()) > 1 && hasRepeats(header.values())
	return row.number == header.number-1 && (hasGroups || tellsRepeatsApart)
}

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

func usedColumns(rows []sheetRow) []int {
	used := map[int]bool{}
	var columns []int
	for _, row := range rows {
		for x, cell := range row.cells {
			if cell != "" && !used[x] {
				used[x] = true
				columns = append(columns, x)
			}
		}
	}
	slices.Sort(columns)
	return columns
}
