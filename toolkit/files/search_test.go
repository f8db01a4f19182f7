package files_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/toolbelt/toolbelt/toolkit/files"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

func TestIgnoredFilesAreLeftOutUnlessAskedFor(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{
		".gitignore": "\ufeff*.log\r\ndist/\r\n", "a.go": "hit", "a.log": "hit", "sub/b.go": "hit", "sub/b.log": "hit",
		"vendor/c.go": "hit", "node_modules/d/dist/d.js": "hit",
	})
	for name, c := range map[string]struct {
		call args
		want string
	}{
		"default":       {args{}, "a.go sub/b.go [Left out as ignored: a.log, node_modules/, sub/b.log, vendor/. Set include_ignored, or give one as path.]"},
		"rules above":   {args{"path": "sub"}, "sub/b.go [Left out as ignored: sub/b.log. Set include_ignored, or give one as path.]"},
		"by path":       {args{"path": "node_modules"}, "node_modules/d/dist/d.js"},
		"one file":      {args{"path": "a.log"}, "a.log"},
		"by glob":       {args{"glob": "vendor/**", "exclude": []string{"node_modules/"}}, "vendor/c.go"},
		"negated glob":  {args{"glob": "!vendor/**", "include_ignored": true}, "a.go a.log node_modules/d/dist/d.js sub/b.go sub/b.log"},
		"exclusions":    {args{"exclude": []string{"*.log", "**/d", "sub"}, "include_ignored": true}, "a.go vendor/c.go"},
		"glob for none": {args{"glob": "*.go,*.js", "include_ignored": true}, "Nothing was searched: no text file matches the glob. Write it like *.go or src/**/*.{ts,tsx}."},
	} {
		c.call["pattern"] = "hit"
		c.call["output"] = "files"
		assert.Equal(t, c.want, strings.ReplaceAll(tools.OK(t, "search_files", c.call), "\n", " "), name)
	}
	assert.Contains(t, tools.OK(t, "list_files", args{}), "vendor/")
	assert.NotContains(t, tools.OK(t, "list_files", args{"recursive": true}), "c.go")
}

func TestIgnoreFilesAreReadAsGitReadsThem(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	require.NoError(t, flag.Set("rapid.seed", "1"))
	tree := map[string]string{}
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "b/a/b/"} {
		for _, name := range []string{"x", "x.c", "ab", "1", "{x}", "#x", "x "} {
			tree[dir+name] = "hit"
		}
	}
	tools, dir := open(t, files.Config{}, tree)
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.excludesFile="}, args...)...)
		out, err := cmd.Output()
		require.NoError(t, err)
		return string(out)
	}
	git("init", "-q", "--template=")
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git/info"), 0o700))
	element := rapid.SampledFrom([]string{"a", "b", "x", "*", "**", "*.c", "?", "a*", "[!a]", "[a-b]", "[[:digit:]]", "{x}", "#x", `\#x`, `x\ `, "a**"})
	rule := rapid.Custom(func(r *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(r, "start") +
			strings.Join(rapid.SliceOfN(element, 1, 3).Draw(r, "elements"), "/") +
			rapid.SampledFrom([]string{"", "", "/", " ", "\r"}).Draw(r, "end")
	}).Filter(func(rule string) bool { return !strings.Contains(rule, "a**/") && !strings.Contains(rule, "/a**") }) // git's versions differ
	rapid.Check(t, func(r *rapid.T) {
		for _, name := range []string{".git/info/exclude", ".gitignore", "a/.gitignore"} {
			rules := strings.Join(rapid.SliceOfN(rule, 0, 3).Draw(r, name), "\n") + "\n"
			require.NoError(r, os.WriteFile(filepath.Join(dir, name), []byte(rules), 0o600))
		}
		isNoHit := func(name string) bool { return tree[name] == "" }
		want := slices.DeleteFunc(strings.Split(git("ls-files", "-z", "--others", "--exclude-standard"), "\x00"), isNoHit)
		got := slices.DeleteFunc(strings.Split(tools.OK(t, "search_files", args{"pattern": "hit", "output": "files"}), "\n"), isNoHit)
		require.ElementsMatch(r, want, got)
	})
}

func TestContextAndCounts(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a": "1\nhit\n3\nhit\n5\n6\n7\nhit", "b": "hit\n2\n3\n"})
	assert.Equal(t, "a-1-1\na:2:hit\na-3-3\na:4:hit\na-5-5\n--\na-7-7\na:8:hit\n--\nb:1:hit\nb-2-2",
		tools.OK(t, "search_files", args{"pattern": "hit", "context": 1}))
	assert.Equal(t, "7-7\na:8:hit", tools.OK(t, "search_files", args{"pattern": "hit", "context": 1, "offset": 2, "path": "a"}))
	assert.Equal(t, "a:3\nb:1\n[4 lines in 2 files.]", tools.OK(t, "search_files", args{"pattern": "hit", "output": "count"}))
}

func TestPagesOfManyFilesFollowEachOther(t *testing.T) {
	tree := map[string]string{}
	for i := range 450 {
		tree[fmt.Sprintf("%d/%03d", i/50, i)] = "hit"
	}
	tools, _ := open(t, files.Config{}, tree)
	assert.Regexp(t, `^4/200:1:hit\n(?s:.*)\n7/399:1:hit\n\[There are more. Continue with offset=400`, tools.OK(t, "search_files", args{"pattern": "hit", "offset": 200}))
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "hit", "output": "count"}), "[450 lines in 450 files.]")
}

func TestWhatLooksTheSameIsFound(t *testing.T) {
	for pattern, line := range map[string]string{
		"9 PM": "9\u202fPM", `it's "so"`: "it’s “so”", "it’s": "it's", "Zoë": "Zoe\u0308", "Zoe\u0308": "Zoë", "1-2": "1–2",
		"José": "José \xe2\x80", "café": "caf\xe9", "<U+001B>[31m": "\x1b[31m",
	} {
		tools, _ := open(t, files.Config{}, map[string]string{"a": line})
		assert.Contains(t, tools.OK(t, "search_files", args{"pattern": pattern}), "a:1:", pattern)
	}
}

func TestALineOfADocumentComesWithItsSheetOrPage(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{
		"a.pdf": calltest.PDF(t, "", "Tea", "Milk", "More tea"),
		"a.xlsx": calltest.Workbook(t, [][]any{{"Tea"}}, func(book *excelize.File) {
			_, err := book.NewSheet("May")
			require.NoError(t, err)
			require.NoError(t, book.SetCellStr("May", "A1", "Tea"))
		}),
	})
	assert.Equal(t, "[In Page 1]\na.pdf:2:Tea\n[In Page 3]\na.pdf:8:More tea", tools.OK(t, "search_files", args{"path": "a.pdf", "pattern": "ea"}))
	assert.Equal(t, "[In Sheet: Sheet1]\na.xlsx:3:Tea\n[In Sheet: May]\na.xlsx:7:Tea", tools.OK(t, "search_files", args{"path": "a.xlsx", "pattern": "Tea"}))
	assert.Equal(t, "[In Sheet: May]\n7\tTea\n[Lines 7-7 of 7.]", tools.OK(t, "read_file", args{"path": "a.xlsx", "start_line": -1}))
}

func TestASearchNamesTheFilesWhoseLettersItCannotRead(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"ru.txt": "\xcf\xf0\xe8\xe2\xe5\xf2 \xec\xe8\xf0"})
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "Привет"}), "whose encoding is unknown: ru.txt.")
	assert.NotContains(t, tools.OK(t, "search_files", args{"pattern": "hello"}), "encoding")
}

func TestALargeFileIsCountedExactly(t *testing.T) {
	const lines = 300_000
	half := strings.Repeat("a line of a log that has tea\r\n", lines)
	key, secret := newKey(t)
	tools, _ := open(t, files.Config{}, map[string]string{
		"plain": "\ufeff" + half + half + "tea",
		"keyed": half + key + half, // the key is where the file would be cut in two
	})
	assert.Equal(t, "keyed:600000\nplain:600001\n[1200001 lines in 2 files.]", tools.OK(t, "search_files", args{"pattern": "tea$", "regex": true, "output": "count"}))
	assert.Contains(t, tools.OK(t, "search_files", args{"path": "keyed", "pattern": secret, "output": "count"}), "No match")
}

func TestASearchSaysWhenALineIsTooLongForItsPattern(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a.json": "first" + strings.Repeat(" ", 600_000) + "last"})
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "first.*last", "regex": true}), "may be missed")
	assert.NotContains(t, tools.OK(t, "search_files", args{"pattern": "last"}), "may be missed")
}

func TestASearchSaysWhenAGuessedEncodingMayHideAMatch(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a.txt": "\x93\xfa\x96\x7b"}) // Shift-JIS
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "日本"}), "whose encoding is unknown: a.txt")
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "日本", "path": "a.txt"}), "is a guess")
	assert.NotContains(t, tools.OK(t, "search_files", args{"pattern": "café"}), "encoding")
}

// BenchmarkSearch compares search_files with ripgrep on the tree in TOOLBELT_BENCH_TREE, or else on Go's own source.
func BenchmarkSearch(b *testing.B) {
	dir := os.Getenv("TOOLBELT_BENCH_TREE")
	if dir == "" {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		require.NoError(b, err)
		dir = strings.TrimSpace(string(root))
	}
	for _, c := range []struct {
		name  string
		call  args
		flags []string
	}{
		{"word", args{"pattern": "ErrShortBuffer"}, []string{"-F"}},
		{"phrase", args{"pattern": "connection reset by peer"}, []string{"-F"}},
		{"any case", args{"pattern": "errshortbuffer", "ignore_case": true}, []string{"-F", "-i"}},
		{"count", args{"pattern": "return nil", "output": "count"}, []string{"-F", "-c"}},
		{"regex", args{"pattern": `func \w+Deadline\(`, "regex": true}, nil},
	} {
		c.call["include_ignored"] = true
		compareWithRipgrep(b, c.name, dir, c.call, c.flags...)
	}
}

// BenchmarkCount does the same for one log. TOOLBELT_BENCH_LOGS has entries such as /var/log/dpkg.log:installed, with spaces between.
func BenchmarkCount(b *testing.B) {
	for entry := range strings.FieldsSeq(os.Getenv("TOOLBELT_BENCH_LOGS")) {
		log, word, _ := strings.Cut(entry, ":")
		dir, name := filepath.Split(log)
		compareWithRipgrep(b, name+":"+word, dir, args{"path": name, "pattern": word, "output": "count"}, "-F", "-c")
	}
}

func compareWithRipgrep(b *testing.B, name, dir string, call args, flags ...string) {
	list, err := files.New(dir, files.Config{})
	require.NoError(b, err)
	tools := calltest.New(b, list...)
	b.Run(name+"/search_files", func(b *testing.B) {
		tools.OK(b, "search_files", call) // to fill the page cache
		for b.Loop() {
			tools.OK(b, "search_files", call)
		}
	})
	b.Run(name+"/ripgrep", func(b *testing.B) {
		if _, err := exec.LookPath("rg"); err != nil {
			b.Skip("ripgrep is not installed")
		}
		path, _ := call["path"].(string)
		for b.Loop() {
			cmd := exec.Command("rg", append(flags, "--no-config", "-n", "--hidden", "--no-ignore", call["pattern"].(string), filepath.Join(dir, path))...)
			if _, err := cmd.Output(); err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 is for no match
				b.Fatal(err)
			}
		}
	})
}
