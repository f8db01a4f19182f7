package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt/toolkit/files"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

type args = calltest.Args

func open(t *testing.T, config files.Config, tree map[string]string) (calltest.Tools, string) {
	t.Helper()
	dir := calltest.Folder(t, tree)
	tools, err := files.New(dir, config)
	require.NoError(t, err)
	return calltest.New(t, tools...), dir
}

func content(t require.TestingT, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

func utf16(order unicode.Endianness, s string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}

func TestReadOnlyUnlessEnabled(t *testing.T) {
	tools, _ := open(t, files.Config{}, nil)
	var names []string
	for _, spec := range tools.Specs() {
		assert.True(t, spec.ReadOnly)
		names = append(names, spec.Name)
	}
	assert.Equal(t, []string{"read_file", "list_files", "search_files"}, names)
}

func TestMistakesSurfaceAtStartUp(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{"a": ""})
	for _, dir := range []string{"", filepath.Join(dir, "a"), filepath.Join(dir, "absent")} {
		_, err := files.New(dir, files.Config{})
		assert.Error(t, err)
	}
	for _, config := range []files.Config{{Hide: []string{"["}}, {Hide: []string{"a/b"}}, {MaxFileBytes: -1}} {
		_, err := files.New(dir, config)
		assert.Error(t, err)
	}
}

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":        "one\ncafé\n",
		"no last end":  "one\ncafé",
		"CRLF":         "one\r\ncafé\r\n",
		"CR":           "one\rcafé\r",
		"BOM":          "\ufeffone\ncafé\n",
		"UTF-16LE":     utf16(unicode.LittleEndian, "one\r\ncafé\r\n"),
		"UTF-16BE":     utf16(unicode.BigEndian, "one\ncafé\n"),
		"windows-1252": "one\ncaf\xe9\n",
	} {
		tools, _ := open(t, files.Config{}, map[string]string{"a.txt": saved})
		got := strings.TrimSuffix(tools.OK(t, "read_file", args{"path": "a.txt"}), "\n[The file is not UTF-8. It was read as windows-1252, which is a guess.]")
		assert.Equal(t, "1\tone\n2\tcafé\n[Lines 1-2 of 2.]", got, name)
		assert.Equal(t, "a.txt:2:café", tools.OK(t, "search_files", args{"pattern": "fé$", "regex": true}), name)
	}
}

func TestRead(t *testing.T) {
	tools, dir := open(t, files.Config{MaxFileBytes: 5000}, map[string]string{
		"a": "1\n2\n3\n4\n", "empty": "", "bin": "\x00\x01", "big": strings.Repeat("x", 5001), "sub/late": strings.Repeat("x", 2000) + "\né",
	})
	assert.Equal(t, "2\t2\n3\t3\n[Lines 2-3 of 4.]", tools.OK(t, "read_file", args{"path": "a", "start_line": 2, "end_line": 3}))
	assert.Equal(t, "4\t4\n[Lines 4-4 of 4.]", tools.OK(t, "read_file", args{"path": filepath.Join(dir, "a"), "start_line": 4, "end_line": 99}))
	assert.Equal(t, "2\té\n[Lines 2-2 of 2.]", tools.OK(t, "read_file", args{"path": "./sub/late", "start_line": 2}))
	assert.Equal(t, "[The file is empty.]", tools.OK(t, "read_file", args{"path": "empty"}))
	for want, call := range map[string]args{
		"ends at line 4":   {"path": "a", "start_line": 5},
		"is before":        {"path": "a", "start_line": 3, "end_line": 2},
		"not text":         {"path": "bin"},
		"limit of 5000":    {"path": "big"},
		"it is a folder":   {"path": "sub"},
		"does not exist":   {"path": "absent"},
		"invalid argument": {"path": "a\x00b"},
	} {
		got := tools.Fails(t, "read_file", call)
		assert.Contains(t, got, want)
		assert.NotContains(t, got, dir)
	}
}

func TestFollowingTheHintsReadsAllOfALongFile(t *testing.T) {
	whole := strings.Repeat("a short line\n", 4000) + strings.Repeat("é→", 15_000) + "\nlast\n"
	tools, _ := open(t, files.Config{}, map[string]string{"a": whole})
	hint := regexp.MustCompile(`start_line=(\d+)(?: and start_column=(\d+))?`)
	var got strings.Builder
	for call := (args{"path": "a"}); ; {
		lines := strings.Split(tools.OK(t, "read_file", call), "\n")
		next := hint.FindStringSubmatch(lines[len(lines)-1])
		for _, line := range lines[:len(lines)-1] {
			_, line, _ = strings.Cut(line, "\t")
			if got.WriteString(line); next == nil || next[2] == "" {
				got.WriteString("\n")
			}
		}
		if next == nil {
			break
		}
		call["start_line"], _ = strconv.Atoi(next[1])
		column, _ := strconv.Atoi(next[2])
		call["start_column"] = max(column, 1)
	}
	assert.Equal(t, whole, got.String())
}

func TestAnImageComesBackAsAnImage(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	tools, _ := open(t, files.Config{}, map[string]string{"shot.dat": picture.String(), "text.png": "words"})
	result := tools.Result(t, "read_file", args{"path": "shot.dat"})
	require.Len(t, result.Media, 1)
	assert.Equal(t, "image/png", result.Media[0].MIMEType)
	assert.Equal(t, picture.Bytes(), result.Media[0].Data)
	assert.Empty(t, tools.Result(t, "read_file", args{"path": "text.png"}).Media)
}

func TestList(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a.go": "12", "src/b.go": "", "src/deep/c.txt": "", ".git/config": ""})
	for want, call := range map[string]args{
		"a.go (2 bytes)\nsrc/":                                    {},
		"a.go (2 bytes)\nsrc/b.go (0 bytes)":                      {"glob": "*.go"},
		"src/deep/c.txt (0 bytes)":                                {"path": "src", "glob": "deep/*.{txt,md}"},
		"src/b.go (0 bytes)\nsrc/deep/\nsrc/deep/c.txt (0 bytes)": {"path": "src/", "recursive": true},
		"Nothing matches the glob.":                               {"glob": "config"},
		"[offset is past the end: there are 2 in all.]":           {"offset": 9},
	} {
		assert.Equal(t, want, tools.OK(t, "list_files", call))
	}
	assert.Contains(t, tools.Fails(t, "list_files", args{"glob": "["}), "malformed")
	assert.Contains(t, tools.Fails(t, "list_files", args{"path": "absent"}), "does not exist")
}

func TestSearch(t *testing.T) {
	var many strings.Builder
	for i := range 250 {
		fmt.Fprintf(&many, "row %d\n", i)
	}
	tools, _ := open(t, files.Config{MaxFileBytes: 9000}, map[string]string{
		"src/a.go": "f(x)\nF(y)\n", "src/b.txt": "f(z)\n", "many": many.String(), "pasted": "5\u00a0kg",
		"odd/wide": strings.Repeat("-", 5000) + "needle", "odd/bin": "needle\x00", "odd/big": strings.Repeat("needle", 2000),
	})
	assert.Equal(t, "src/a.go:1:f(x)\nsrc/b.txt:1:f(z)", tools.OK(t, "search_files", args{"pattern": "f(", "path": "src"}))
	assert.Equal(t, "src/a.go:1:f(x)\nsrc/a.go:2:F(y)", tools.OK(t, "search_files", args{"pattern": "f(", "ignore_case": true, "glob": "*.go"}))
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "5 kg"}), "pasted:1:")
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "x|y", "path": "src"}), "set regex")
	assert.Contains(t, tools.Fails(t, "search_files", args{"pattern": "f(", "regex": true}), "missing closing )")
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "row", "path": "many"}), "many:200:row 199\n[There are more. Continue with offset=200")
	assert.Regexp(t, `^many:201:row 200\n(?s:.*)row 249$`, tools.OK(t, "search_files", args{"pattern": "row", "path": "many", "offset": 200}))
	assert.Equal(t, "odd/wide:1:[from column 4868] "+strings.Repeat("-", 133)+"needle\n"+
		"[Left out odd/big: it is over the limit of 9000 bytes.]\n[Files left out because they are not text: 1.]",
		tools.OK(t, "search_files", args{"pattern": "needle", "path": "odd"}))
}
