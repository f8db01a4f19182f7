package grep_test

import (
	"context"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolbelt/toolbelt/toolkit/internal/grep"
	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

type hit struct {
	number  int
	isMatch bool
}

func search(t require.TestingT, searcher *grep.Searcher, content string, report func(grep.Line)) {
	var stream secrets.Stream
	require.NoError(t, stream.Reset(strings.NewReader(content)))
	require.NoError(t, searcher.Search(context.Background(), &stream, func(line grep.Line) bool {
		report(line)
		return true
	}))
}

func count(t require.TestingT, pattern *grep.Pattern, content string) int {
	var stream secrets.Stream
	require.NoError(t, stream.Reset(strings.NewReader(content)))
	searcher := grep.Searcher{Pattern: pattern}
	lines, err := searcher.Count(context.Background(), &stream)
	require.NoError(t, err)
	return lines
}

func TestSearchAgreesWithTestingEveryLine(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	// The long pieces put lines across the ends of blocks.
	pieces := []string{"ab", "AB", "b", "é", "É", "\xe9", "я", "\n", "\n", "\r\n", " ", strings.Repeat("-", 131_070) + "\n"}
	patterns := []string{"ab", "a|é", "^b", "b$", "(ab)+b", "[ab]b", "ab?", "éb", "Я", "(?i)é|ab", "^$", "x*"}
	rapid.Check(t, func(r *rapid.T) {
		content := "\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25).Draw(r, "content"), "")
		source := rapid.SampledFrom([]string{"", "(?i)"}).Draw(r, "flags") + rapid.SampledFrom(patterns).Draw(r, "pattern")
		pattern, err := grep.Compile(source, true, false)
		if word, ignoreCase := strings.CutPrefix(source, "(?i)"); word == "ab" && rapid.Bool().Draw(r, "as plain text") {
			pattern, err = grep.Compile(word, false, ignoreCase)
		}
		require.NoError(r, err)
		searcher := grep.Searcher{Pattern: pattern, Context: rapid.IntRange(0, 2).Draw(r, "context")}

		var matches []bool
		for line := range strings.Lines(content) {
			matches = append(matches, regexp.MustCompile(source).MatchString(text.Line([]byte(line))))
		}
		var want, got []hit
		for i, isMatch := range matches {
			if slices.Contains(matches[max(i-searcher.Context, 0):min(i+searcher.Context+1, len(matches))], true) {
				want = append(want, hit{i + 1, isMatch})
			}
		}
		search(r, &searcher, content, func(line grep.Line) { got = append(got, hit{line.Number, line.IsMatch}) })
		require.Equal(r, want, got)
		require.Len(r, slices.DeleteFunc(want, func(h hit) bool { return !h.isMatch }), count(r, pattern, content))
	})
}

func TestAWordIsFoundAmongItsOwnLetters(t *testing.T) {
	pattern, err := grep.Compile("error", false, false)
	require.NoError(t, err)
	nearMisses := strings.Repeat("erroerrrr", 50)
	for before := range 16 {
		for after := range 16 {
			line := nearMisses + strings.Repeat("o", before) + "error" + strings.Repeat("o", after)
			require.Equal(t, 2, count(t, pattern, line+"\n"+nearMisses+"\n"+line))
		}
	}
	require.Zero(t, count(t, pattern, nearMisses))
}

func TestAMatchIsFoundOnceAnywhereInAVeryLongLine(t *testing.T) {
	pattern, err := grep.Compile("needle", false, false)
	require.NoError(t, err)
	for _, before := range []int{0, 256<<10 - 5000, 256<<10 - 7, 256<<10 - 3, 256 << 10, 1 << 20} {
		for around := range 2 {
			content := "a\n" + strings.Repeat("-", before) + "needle" + strings.Repeat("-", 1<<20) + "needle\nb"
			var matches []grep.Line
			search(t, &grep.Searcher{Pattern: pattern, Context: around}, content, func(line grep.Line) {
				if line.IsMatch {
					matches = append(matches, line)
				}
			})
			require.Len(t, matches, 1)
			require.Equal(t, 1, count(t, pattern, content))
			require.Equal(t, 2, matches[0].Number)
			require.Equal(t, before+1, matches[0].Column+strings.Index(matches[0].Text, "needle"))
		}
	}
}

func TestAnchorsMatchOnlyAtTheEndsOfAVeryLongLine(t *testing.T) {
	content := "a" + strings.Repeat("-", 1<<20) + "z"
	for source, want := range map[string]bool{"^a": true, "z$": true, "^-": false, "-$": false} {
		pattern, err := grep.Compile(source, true, false)
		require.NoError(t, err)
		found := false
		search(t, &grep.Searcher{Pattern: pattern}, content, func(grep.Line) { found = true })
		require.Equal(t, want, found, source)
	}
}
