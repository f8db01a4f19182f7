// Package doccheck keeps the documentation true to the code.
package doccheck

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const projectRoot = "../../.."

var (
	goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	anyCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	// relativeLink has the path as its first group. An address with a scheme does not match.
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// readAll returns the text of the project's files that have an extension, by path.
func readAll(t *testing.T, extension string) map[string]string {
	t.Helper()
	require.FileExists(t, filepath.Join(projectRoot, "go.mod"))
	found := map[string]string{}
	err := filepath.WalkDir(projectRoot, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == "node_modules" || d.Name() == ".git"): // in a worktree, .git is a file
			return fs.SkipDir
		case filepath.Ext(path) != extension:
			return nil
		}
		text, err := os.ReadFile(path)
		found[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	require.NoError(t, err)
	require.NotEmpty(t, found)
	return found
}

// squeeze drops blank lines and evens out spaces. Each line of the result has a
// newline before and after it, so that only whole lines match.
func squeeze(code string) string {
	var b strings.Builder
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			b.WriteString("\n" + strings.Join(words, " "))
		}
	}
	return b.String() + "\n"
}

// isExcerpt reports whether source, which is squeezed, has the lines of block in
// order. "// ..." stands for any lines.
func isExcerpt(block, source string) bool {
	for lines := range strings.SplitSeq(squeeze(block), "\n// ...") {
		lines = strings.TrimSuffix(lines, "\n")
		at := strings.Index(source, lines+"\n")
		if at < 0 {
			return false
		}
		source = source[at+len(lines):]
	}
	return true
}

func TestGoBlocksAreCompiledCode(t *testing.T) {
	var sources []string
	for _, source := range readAll(t, ".go") {
		sources = append(sources, squeeze(source))
	}
	for page, text := range readAll(t, ".md") {
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			block := match[1]
			isCompiled := slices.ContainsFunc(sources, func(source string) bool { return isExcerpt(block, source) })
			assert.True(t, isCompiled, "%s: this is not an excerpt of any Go file:\n%s", page, block)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for page, text := range readAll(t, ".md") {
		prose := anyCode.ReplaceAllString(text, "")
		for _, link := range relativeLink.FindAllStringSubmatch(prose, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			assert.NoError(t, err, page)
		}
	}
}
