package files_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt/toolkit/files"
)

func TestALogInTwoEncodingsSaysSo(t *testing.T) {
	marked := func(s string) string { return utf16(unicode.LittleEndian, s) }
	appended := marked("Zürich failed\r\n")[2:] // as by PowerShell 5's >>
	for name, saved := range map[string]string{
		"UTF-16 after a block":     strings.Repeat("begun\n", 100_000) + appended,
		"UTF-8 after UTF-16":       marked("begun\r\n") + "Zürich failed\r\n",
		"UTF-8 with LF at its end": marked(strings.Repeat("begun\r\n", 100_000)) + "the build has failed\n",
	} {
		tools, _ := open(t, files.Config{}, map[string]string{"a.log": saved})
		assert.Contains(t, tools.OK(t, "read_file", args{"path": "a.log", "start_line": -2}), "mix UTF-16", name)
		assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "failed"}), "mix UTF-16", name)
	}

	tools, _ := open(t, files.Config{}, map[string]string{"a.log": "begun\r\n" + appended})
	assert.Contains(t, tools.Fails(t, "read_file", args{"path": "a.log"}), "UTF-16 with no byte order mark")
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "failed"}), "not text: 1")
}

func TestUTF16AloneIsNotMixed(t *testing.T) {
	lines := "a plain line of some length\nそれではこのままにしておきます上\nമലയാളം\nਪੰਜਾਬੀ ગુજરાતી\n请求书在上面\r\n"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		tools, _ := open(t, files.Config{}, map[string]string{"a.log": utf16(order, lines)})
		assert.NotContains(t, tools.OK(t, "read_file", args{"path": "a.log"}), "mix")
	}
}
