package lint

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/dev/toolset"
	"github.com/toolbelt/toolbelt/internal/testkit/shareddata"
)

// With -v this prints every finding, and the counts that bench/accuracy.md gives.
func TestRealServers(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "data/mcp-tools"), "*.jsonl"))
	require.NoError(t, err)
	counts := map[string]int{}
	tools := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		groups, err := toolset.Definitions(text)
		require.NoError(t, err)
		for _, g := range groups {
			report, err := Check(g.Specs, Config{})
			require.NoError(t, err)
			tools += len(report.Sizes)
			for _, f := range report.Findings {
				kind := f.Rule
				if f.Note {
					kind += " note"
				}
				counts[kind]++
				t.Logf("%s | %s | %s", kind, g.Server, f)
			}
		}
	}
	t.Log(tools, "tools:", counts)
	assert.Equal(t, 1013, tools)
	assert.Zero(t, counts[Definition])
	for _, rule := range []string{NoDescription, VagueDescription, UndescribedArgument, UnenforcedRule, UnknownTool, NearDuplicate, Size} {
		assert.Positive(t, counts[rule], rule)
		assert.Less(t, counts[rule], tools/5, "%s fires on too many real tools to be heeded", rule)
	}
}
