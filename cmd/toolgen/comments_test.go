package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommentsFindTheirParameter(t *testing.T) {
	// Each want is the tool's description, then a's and b's.
	cases := []struct{ name, doc, params, want string }{
		{"beside", "// Doc.", "\na int, // One.\nb int, // Two.\n", "Doc.|One.|Two."},
		{"above", "// Doc.", "\n// One,\n// wrapped.\na int,\n// Two.\nb int,\n", "Doc.|One, wrapped.|Two."},
		{"block after the type", "// Doc.", "a int /* One. */, b int /* Two. */", "Doc.|One.|Two."},
		{"block after the name", "// Doc.", "a /* One. */, b /* Two. */ int", "Doc.|One.|Two."},
		{"block before", "// Doc.", "/* One. */ a int /* Two. */, b int", "Doc.|One.|Two."},
		{"shared by a field", "// Doc.", "\na, b int, // Both.\n", "Doc.|Both.|Both."},
		{"one name on each line", "// Doc.", "\na, // One.\nb int, // Two.\n", "Doc.|One.|Two."},
		{"last on the line", "// Doc.", "a int, b int, // Two.\n", "Doc.||Two."},
		{"inside a type", "// Doc.", "a struct {\nN int // Inner.\n}, b int", "Doc.||"},
		{"entries", "// Doc.\n// a: One,\n// wrapped.\n// b - Two.\n// More doc.", "a, b int", "Doc. More doc.|One, wrapped.|Two."},
		{"under a heading", "// Doc.\n//\n// Args:\n//\n//\ta: One,\n//\t  Wrapped.\n//\t`b`: Two.", "a, b int", "Doc.|One, Wrapped.|Two."},
		{"other text is kept", "// Doc.\n//\n// Note: kept.\n//\n//\tx := 1\n//\ty := 2", "a, b int", "Doc.\n\nNote: kept.\n\n\tx := 1\n\ty := 2||"},
		{"list item for two", "// Doc.\n//\n//   - a, b: Both,\n//     wrapped.", "a, b int", "Doc.|Both, wrapped.|Both, wrapped."},
		{"typed and @param", "// Doc.\n// a (int): One.\n// @param b Two.", "a, b int", "Doc.|One.|Two."},
		{"unknown name", "// Doc.\n// a, c: kept.", "a, b int", "Doc. a, c: kept.||"},
		{"block comment", "/*\n\tDoc,\n\twrapped.\n\n\ta: One.\n*/", "a, b int", "Doc, wrapped.|One.|"},
		{"swaggo", "// F godoc\n//\n//\t@Summary\tShow it\n//\t@Description\tOne line,\n//\t@Description\tand more.\n//\t@Tags x\n" +
			"//\t@Param a path int true \"One.\" minimum(1)\n//\t@Param X-Key header string true \"Key.\"\n//\t@Success 200 {object} T\n//\t@Router /f/{a} [get]",
			"a, b int", "Show it\n\nOne line, and more.|One.|"},
		{"swaggo below prose", "// Doc.\n// @router /f [get]\n// @Security Key\n// @admin is a user.", "a, b int", "Doc. @admin is a user.||"},
		{"notes for maintainers", "// Doc.\n// TODO(ada): check\n// the owner.\n//\n// FIXME: slow.\n//   - a: One.\n//\n// TODO items are kept.", "a, b int", "Doc.\n\nTODO items are kept.|One.|"},
		{"markers", "// Doc,\n// +k8s:deepcopy-gen=true\n// +optional\n// +1 more.\n// nolint:gocyclo", "a, b int", "Doc, +1 more.||"},
	}
	source := "package app\n"
	for i, c := range cases {
		source += fmt.Sprintf("\n%s\n//toolbelt:tool\nfunc F%d(%s) {}\n", c.doc, i, c.params)
	}
	enterModule(t, nil)
	write(t, "app.go", source)
	p, err := load(nil)
	require.NoError(t, err)
	tools := p.tools(p.roots[0])
	require.Empty(t, p.mistakes)
	require.Len(t, tools, len(cases))
	for i, tool := range tools {
		got := strings.Join([]string{tool.description, tool.params[0].description, tool.params[1].description}, "|")
		assert.Equal(t, cases[i].want, got, cases[i].name)
	}
}
