package table

import (
	"encoding/csv"
	"path"
	"regexp"
	"slices"
	"strings"
)

// SampleRows is how far down a header is looked for.
const SampleRows = 30

// HeaderRow returns the index of the row that names the columns. Titles and notes
// above it are told by having few cells, or one cell that was repeated across.
func HeaderRow(rows [][]string) int {
	var filled []int
	for _, row := range rows[:min(len(rows), SampleRows)] {
		cells := slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return strings.TrimSpace(cell) == "" })
		count := len(cells)
		if len(slices.Compact(cells)) == 1 {
			count = 1
		}
		filled = append(filled, count)
	}
	if len(filled) == 0 {
		return 0
	}
	widest := slices.Max(filled)
	// The surest sign is a full row of names right above one that has numbers.
	for i := 0; i < len(filled) && i+1 < len(rows); i++ {
		if filled[i] < widest {
			continue
		}
		if slices.ContainsFunc(rows[i], IsNumber) {
			break
		}
		if slices.ContainsFunc(rows[i+1], IsNumber) {
			return i
		}
		if len(slices.Compact(slices.Clone(rows[i]))) == len(rows[i]) { // so it is no note in merged cells
			break
		}
	}
	wide := max(slices.IndexFunc(filled, func(count int) bool { return 2*count > widest }), 0)
	if wide > 0 && filled[wide-1] > 1 && (namesNumbers(rows[wide-1], rows[wide]) || namesGroups(rows[wide-1:])) {
		return wide - 1 // the row below is wider because something stands beside the table, or has no name
	}
	return wide
}

// namesNumbers reports whether row starts with names alone, most of which stand above a number.
func namesNumbers(row, below []string) bool {
	names, numbers := 0, 0
	for x := range min(len(row), len(below)) {
		if row[x] == "" && below[x] != "" {
			break
		}
		if row[x] != "" {
			names++
		}
		if IsNumber(below[x]) {
			numbers++
		}
	}
	return names > 1 && 2*numbers > names && !slices.ContainsFunc(row, IsNumber)
}

// namesGroups reports whether rows start with names that are spread out, above two rows with numbers in the same columns.
func namesGroups(rows [][]string) bool {
	const labelAndValue = 2 // as in "Account, Smith" above a table
	isAmount := func(cell string) bool { return IsNumber(cell) && !IsYear(cell) }
	if len(rows) < 3 || slices.ContainsFunc(rows[0], IsNumber) || strings.Join(rows[0][labelAndValue:], "") == "" {
		return false
	}
	isAlike := func(a, b string) bool { return IsNumber(a) == IsNumber(b) }
	return slices.ContainsFunc(rows[1], isAmount) && slices.EqualFunc(rows[1], rows[2], isAlike)
}

// IsDelimited reports whether a file's name says that it holds separated values.
func IsDelimited(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab", ".psv"}, strings.ToLower(path.Ext(name)))
}

// A Header is the text that names a table's columns, and the number of its last line.
// The zero Header is none.
type Header struct {
	Text string
	Line int
}

// DelimitedHeader finds the header in the start of a file of separated values.
func DelimitedHeader(content string) Header {
	var best Header
	bestScore := 0
	for _, separator := range "\t;|," { // a comma is last, because it also stands in numbers
		header, score := headerBy(content, separator)
		if score > bestScore {
			best = header
			bestScore = score
		}
	}
	return best
}

// headerBy returns the header under one separator, and how many rows are as wide as it.
func headerBy(content string, separator rune) (Header, int) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	var rows [][]string
	offsets := []int{0}
	for len(rows) < SampleRows {
		row, err := reader.Read()
		if err != nil {
			break
		}
		rows = append(rows, row)
		offsets = append(offsets, int(reader.InputOffset()))
	}
	if len(rows) > 0 && !isSentence(rows[len(rows)-1], separator) {
		for i := 0; isSentence(rows[i], separator); i++ {
			rows[i] = rows[i][:1]
		}
	}
	index := HeaderRow(rows)
	if len(rows) == 0 || len(rows[index]) < 2 {
		return Header{}, 0
	}
	score := 0
	for _, row := range rows[index:] {
		if len(row) == len(rows[index]) {
			score++
		}
	}
	through := strings.TrimRight(content[:offsets[index+1]], "\n")
	return Header{Text: strings.Trim(through[offsets[index]:], "\n"), Line: strings.Count(through, "\n") + 1}, score
}

// isSentence reports whether a row was cut at the commas of a title, each of which has a space after it.
func isSentence(row []string, separator rune) bool {
	return separator == ',' && !slices.ContainsFunc(row[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

var ruleLine = regexp.MustCompile(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$`)

// MarkdownHeaders returns a function that gives the header of the table that a line of content is in.
// Its calls must come in the order of the lines.
func MarkdownHeaders(content string) func(line int) Header {
	var header Header
	var previous string
	number := 0
	return func(wanted int) Header {
		for number < wanted && content != "" {
			var line string
			line, content, _ = strings.Cut(content, "\n")
			number++
			switch {
			case !strings.Contains(line, "|"):
				header = Header{}
			case header.Line == 0 && strings.Contains(previous, "|") && ruleLine.MatchString(line):
				header = Header{Text: strings.TrimSpace(previous), Line: number}
			}
			previous = line
		}
		return header
	}
}
