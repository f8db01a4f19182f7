package files_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt/toolkit/files"
)

// appended returns s as PowerShell 5's >> adds it to a file.
func appended(s string) string { return utf16(unicode.LittleEndian, s)[2:] }

func TestALogInTwoEncodingsIsReadAndSearchedButNotEdited(t *testing.T) {
	secret := strings.Repeat("aB3xY7kQ9", 4)
	end := "Zürich failed\r\nsent ghp_" + secret + "\r\n"
	for name, saved := range map[string]string{
		"UTF-16 after a line":  "begun\r\n" + appended(end),
		"UTF-16 after a block": strings.Repeat("begun\n", 100_000) + appended(end),
		"UTF-8 after UTF-16":   utf16(unicode.LittleEndian, "begun\r\n") + end,
	} {
		tools, dir := open(t, files.Config{Write: true}, map[string]string{"a.log": saved})
		read := tools.OK(t, "read_file", args{"path": "a.log", "start_line": -2})
		assert.Contains(t, read, "\tZürich failed\n", name)
		assert.Contains(t, read, "sent ghp_**REDACTED", name)
		assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "Zürich"}), ":Zürich failed", name)
		assert.Contains(t, tools.OK(t, "search_files", args{"pattern": secret}), "No match", name)

		assert.Contains(t, tools.Fails(t, "edit_file", args{"path": "a.log", "old_text": "failed", "new_text": "passed"}), "UTF-16 mixed", name)
		tools.Fails(t, "write_file", args{"path": "a.log", "content": "the secret is lost", "overwrite": true})
		assert.Equal(t, saved, content(t, dir, "a.log"), name)
	}
}

func TestAppendedUTF16IsCountedInShares(t *testing.T) {
	line := strings.Repeat("x", 999)
	tools, _ := open(t, files.Config{}, map[string]string{"a.log": "begun\n" + strings.Repeat(appended(line+"\r\n"), 9000)})
	assert.Equal(t, "a.log:9000", tools.OK(t, "search_files", args{"path": "a.log", "pattern": line, "output": "count"}))
}

func TestASearchNamesUTF16ThatItCannotRead(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a.log": strings.Repeat("begun\n", 2000) + appended("failed\n")})
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "failed"}), "seems to be UTF-16")
}
