// Package table writes tables as Markdown, and finds the header that a row belongs under.
package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A Cell may cover several columns and rows. A span under 1 counts as 1.
type Cell struct {
	Text         string
	Across, Down int
}

// maxRepeatBytes is how much of a cell is repeated in the other places that it covers.
const maxRepeatBytes = 100

// Write returns rows as Markdown, or false if their spans are out of proportion to the cells.
// HeaderRows is how many rows the source marks as the header, or 0. Titles above the header become paragraphs.
func Write(rows [][]Cell, headerRows int) (string, bool) {
	grid := spread(rows)
	if grid == nil {
		return "", false
	}
	var blocks []string
	for len(rows) > 2 && isTitle(rows[0], grid[1]) {
		blocks = append(blocks, compact(rows[0][0].Text))
		rows = rows[1:]
		grid = grid[1:]
		headerRows--
	}
	if headerRows <= 0 && len(rows) > 0 {
		headerRows = 1
		if len(rows) > 2 && slices.ContainsFunc(rows[0], groupsColumns) && !slices.ContainsFunc(grid[1], IsNumber) {
			headerRows = 2
		}
	}
	blocks = append(blocks, Markdown(grid, min(max(headerRows, 0), len(grid))))
	return strings.Join(blocks, "\n\n"), true
}

// isTitle reports whether a row is one cell across all the columns below it.
func isTitle(row []Cell, below []string) bool {
	return len(row) == 1 && row[0].Down <= 1 && len(below) > 1 && row[0].Across >= len(below)
}

func groupsColumns(cell Cell) bool { return cell.Across > 1 && cell.Text != "" }

// IsNumber reports whether a cell holds a number, amount or date rather than a name.
func IsNumber(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && !strings.ContainsFunc(cell, unicode.IsLetter)
}

// IsYear reports whether a cell may hold a year, which unlike other numbers often names a column.
func IsYear(cell string) bool {
	return len(cell) == 4 && (strings.HasPrefix(cell, "19") || strings.HasPrefix(cell, "20"))
}

// spread puts cells on a grid as HTML does, and repeats each in all the places
// that it covers. It returns nil if the grid would be out of proportion to the cells.
func spread(rows [][]Cell) [][]string {
	room := 1000
	for _, row := range rows {
		room += 10 * len(row)
	}
	maxWidth := room / max(len(rows), 1)
	grid := make([][]string, len(rows))
	var takenUntil []int // for each column, the first row in which it is free
	for y, row := range rows {
		x := 0
		for _, cell := range row {
			for x < len(takenUntil) && takenUntil[x] > y {
				x++
			}
			across := max(cell.Across, 1)
			if across > maxWidth-x {
				return nil
			}
			bottom := y + min(max(cell.Down, 1), len(rows)-y)
			takenUntil = grown(takenUntil, x+across)
			repeat := text.Clip(cell.Text, maxRepeatBytes)
			for column := x; column < x+across; column++ {
				for covered := max(y, takenUntil[column]); covered < bottom; covered++ {
					grid[covered] = grown(grid[covered], column+1)
					grid[covered][column] = repeat
				}
				takenUntil[column] = max(takenUntil[column], bottom)
			}
			grid[y][x] = cell.Text
			x += across
		}
	}
	return grid
}

func grown[T any](items []T, length int) []T {
	return append(items, make([]T, max(length-len(items), 0))...)
}

var cellEscaper = strings.NewReplacer("|", `\|`, "\n", "<br>")

// Markdown writes a grid, of which the first headerRows rows together name the columns.
func Markdown(grid [][]string, headerRows int) string {
	width := 0
	for _, row := range grid {
		width = max(width, len(row))
	}
	if width == 0 {
		return ""
	}
	var out strings.Builder
	writeRow := func(row []string) {
		for _, cell := range grown(row, width) {
			out.WriteString("| ")
			out.WriteString(cellEscaper.Replace(compact(cell)))
			out.WriteString(" ")
		}
		out.WriteString("|\n")
	}
	writeRow(JoinHeader(grid[:headerRows], width))
	out.WriteString(strings.Repeat("|---", width) + "|\n")
	for _, row := range grid[headerRows:] {
		writeRow(row)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// compact drops the blank lines of a cell.
func compact(cell string) string {
	if !strings.ContainsAny(cell, "\r\n") {
		return strings.TrimSpace(cell)
	}
	var lines []string
	for line := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return strings.Join(lines, "\n")
}

// JoinHeader returns one name for each column, from the rows that name them together.
func JoinHeader(rows [][]string, width int) []string {
	header := make([]string, width)
	for x := range header {
		var names []string
		for _, row := range rows {
			if x < len(row) && row[x] != "" {
				names = append(names, row[x])
			}
		}
		header[x] = strings.Join(slices.Compact(names), " / ")
	}
	return header
}
