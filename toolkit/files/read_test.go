package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/files"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

func TestReadFromTheEnd(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a": "1\n2\n3\n4\n", "empty": ""})
	assert.Equal(t, "3\t3\n4\t4\n[Lines 3-4 of 4.]", tools.OK(t, "read_file", args{"path": "a", "start_line": -2}))
	assert.Equal(t, "1\t1\n2\t2\n[Lines 1-2 of 4.]", tools.OK(t, "read_file", args{"path": "a", "start_line": -99, "end_line": -3}))
	assert.Equal(t, "[The file is empty.]", tools.OK(t, "read_file", args{"path": "empty", "start_line": -5}))
	assert.Contains(t, tools.Fails(t, "read_file", args{"path": "a", "start_line": 0}), "counted from 1")
}

func TestTheModelSeesWhatIsThere(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{
		"colours": "RED=\"\x1b[31m\"\na\rb\n", "cut": "José\nJos\xc3\n", "cyrillic": "\xce\xf2\xef\xf3\xf1\xea \xec\xe5\xf1\xff\xf6",
		"controls": strings.Repeat("\x01", 100_000),
	})
	assert.Equal(t, "1\tRED=\"<U+001B>[31m\"\n2\ta<U+000D>b\n[Lines 1-2 of 2.]", tools.OK(t, "read_file", args{"path": "colours"}))
	assert.Equal(t, "1\tJosé\n2\tJosÃ\n[Lines 1-2 of 2.]\n[Some bytes are not UTF-8, and are shown as windows-1252.]", tools.OK(t, "read_file", args{"path": "cut"}))
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "cyrillic"}), "neither UTF-8 nor Western")
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "controls"}), "start_column=3001")
}

func TestISO2022JPNeedsNoDeclaration(t *testing.T) {
	tools, dir := open(t, writable, map[string]string{"mail": "To: \x1b$BF|K\\\x1b(B\n", "notes": "é \x1b$B"})
	assert.Equal(t, "1\tTo: 日本\n[Lines 1-1 of 1.]\n[The file is not UTF-8. It was read as iso-2022-jp.]", tools.OK(t, "read_file", args{"path": "mail"}))
	assert.Equal(t, "mail:1:To: 日本", tools.OK(t, "search_files", args{"pattern": "日本"}))
	assert.Equal(t, "1\té <U+001B>$B\n[Lines 1-1 of 1.]", tools.OK(t, "read_file", args{"path": "notes"}))

	tools.OK(t, "edit_file", args{"path": "mail", "old_text": "日本", "new_text": "日本語"})
	edited, err := os.ReadFile(filepath.Join(dir, "mail"))
	require.NoError(t, err)
	assert.Equal(t, "To: \x1b$BF|K\\8l\x1b(B\n", string(edited))
}

func TestALargeFileTakesLittleMemory(t *testing.T) {
	const lines = 400_000 // over the 32 MiB that may be held whole
	tools, _ := open(t, files.Config{}, map[string]string{
		"log":  strings.Repeat(strings.Repeat("x", 99)+"\n", lines) + "needle\nlast",
		"wide": strings.Repeat("-", 40<<20) + "éneedle",
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Equal(t, "400001\tneedle\n400002\tlast\n[Lines 400001-400002 of 400002.]", tools.OK(t, "read_file", args{"path": "log", "start_line": -2}))
	assert.Equal(t, "400001\tneedle\n[Lines 400001-400001 of 400002.]", tools.OK(t, "read_file", args{"path": "log", "start_line": lines + 1, "end_line": lines + 1}))
	assert.Regexp(t, `^log:400001:needle\nwide:1:\[from column \d+\] -+éneedle$`, tools.OK(t, "search_files", args{"pattern": "needle"}))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
	assert.Equal(t, "1\téneedle\n[Lines 1-1 of 1.]", tools.OK(t, "read_file", args{"path": "wide", "start_column": 40<<20 + 1}))
}

func TestTheEndOfAHugeFileIsReadWithoutTheRest(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this needs a sparse file")
	}
	tools, dir := open(t, files.Config{}, map[string]string{"log": strings.Repeat("first\n", 5000)})
	file, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte("\none\ntwo\n"), 100<<30)
	require.NoError(t, err)
	assert.Equal(t, "-2\tone\n-1\ttwo\n[Lines -2 to -1, counted from the end.]", tools.OK(t, "read_file", args{"path": "log", "start_line": -2}))
	assert.Equal(t, "1\tfirst\n[Lines 1-1.]", tools.OK(t, "read_file", args{"path": "log", "end_line": 1}))
}

func TestRowsComeWithTheirHeader(t *testing.T) {
	rows := [][]any{{"Stock"}, {"sku", "units"}}
	csv := "Stock\r\nsku;units\r\n"
	for i := range 5 {
		rows = append(rows, []any{fmt.Sprint("A", i), i})
		csv += fmt.Sprintf("A%d;%d\r\n", i, i)
	}
	tools, _ := open(t, writable, map[string]string{"a.csv": csv, "a.xlsx": calltest.Workbook(t, rows)})
	assert.Equal(t, "[Columns: sku;units]\n7\tA4;4\n[Lines 7-7 of 7.]", tools.OK(t, "read_file", args{"path": "a.csv", "start_line": 7}))
	assert.Equal(t, "[In Sheet: Sheet1]\n[Columns: | Row | sku | units |]\n11\t| 7 | A4 | 4 |\n[Lines 11-11 of 11.]", tools.OK(t, "read_file", args{"path": "a.xlsx", "start_line": -1}))
	assert.Equal(t, "[In Sheet: Sheet1]\n[Columns: | Row | sku | units |]\na.xlsx:11:| 7 | A4 | 4 |", tools.OK(t, "search_files", args{"pattern": "A4", "path": "a.xlsx"}))
	assert.Equal(t, "[Columns: sku;units]\na.csv:7:A4;4\n[Documents are searched only when given as path: a.xlsx.]", tools.OK(t, "search_files", args{"pattern": "A4"}))
	assert.Contains(t, tools.Fails(t, "edit_file", args{"path": "a.xlsx", "old_text": "A4", "new_text": "B"}), "not text")
	assert.Contains(t, tools.Fails(t, "write_file", args{"path": "a.xlsx", "content": "B", "overwrite": true}), "would ruin")
}

func TestReadPDF(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a.pdf": calltest.PDF(t, "", "Café", "")})
	assert.Equal(t, "1\t[Page 1]\n2\tCafé\n3\t\n4\t[Page 2]\n[Lines 1-4 of 4.]\n[Note: these pages are blank or scanned: 2.]", tools.OK(t, "read_file", args{"path": "a.pdf"}))
}

func TestTheStartOfAWorkbookNamesItsOtherSheets(t *testing.T) {
	book := calltest.Workbook(t, [][]any{{"a"}, {1}}, func(book *excelize.File) {
		_, err := book.NewSheet("Costs")
		require.NoError(t, err)
	})
	tools, _ := open(t, files.Config{}, map[string]string{"a.xlsx": book})
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "a.xlsx", "end_line": 3}), "[Headings, by line: 1 Sheet: Sheet1; 7 Sheet: Costs]")
}

func TestRTFIsReadAsADocument(t *testing.T) {
	tools, _ := open(t, writable, map[string]string{"a.rtf": `{\rtf1 caf\'e9}`})
	assert.Equal(t, "a.rtf:1:café", tools.OK(t, "search_files", args{"pattern": "café", "path": "a.rtf"}))
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "café"}), "only when given as path: a.rtf")
	assert.Contains(t, tools.Fails(t, "write_file", args{"path": "a.rtf", "content": "tea", "overwrite": true}), "would ruin")
	tools.OK(t, "write_file", args{"path": "a.rtf", "content": `{\rtf1 tea}`, "overwrite": true})
	assert.Equal(t, "1\ttea\n[Lines 1-1 of 1.]", tools.OK(t, "read_file", args{"path": "a.rtf"}))
}
