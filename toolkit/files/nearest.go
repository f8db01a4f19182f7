package files

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

var lineNumberPrefix = regexp.MustCompile(`(?m)^ *\d+\t`)

// explainMiss says why old is not in plain, and shows the text that is most like it.
func explainMiss(plain, old string) error {
	lines := strings.Split(plain, "\n")
	count := min(strings.Count(strings.TrimSuffix(old, "\n"), "\n")+1, len(lines))
	first := nearestLines(lines, old, count)
	if first < 0 {
		return errors.New("old_text is not in it; read the file again and copy the text exactly, without line numbers")
	}
	near := strings.Join(lines[first:first+count], "\n")
	show := text.Visible
	reason := "old_text is not in it"
	switch {
	case strings.Contains(text.Fold(near)+"\n", text.Fold(old)):
		show = text.Unmask
		reason = "old_text only looks the same as the file: it has " + text.NameDisguised(old) + ", which the file spells otherwise"
		if names := text.NameDisguised(near); names != "" {
			reason = "old_text only looks the same as the file, which has " + names + "; copy such a character as it is spelled below"
		}
	case strings.Contains(normalized(near), normalized(old)):
		show = text.Unmask
		reason = "old_text differs from the file in its spaces, tabs or line breaks; copy them exactly"
	case strings.Contains(near+"\n", lineNumberPrefix.ReplaceAllString(old, "")):
		reason = "old_text has line numbers, which are not part of the file"
	}

	var out strings.Builder
	fmt.Fprintf(&out, "%s. The nearest text is:", reason)
	for i, line := range lines[first : first+count] {
		if out.Len() > 3000 {
			out.WriteString("\n…")
			break
		}
		part, from := text.Around(line, strings.Index(line, text.Head(old, 12)), 400)
		if from > 0 {
			part = "…" + part
		}
		fmt.Fprintf(&out, "\n%d\t%s", first+i+1, show(part))
	}
	return errors.New(out.String())
}

// normalized drops the differences that a reader does not notice.
func normalized(s string) string { return text.OneLine(text.Fold(s)) }

// nearestLines returns the index of the first of count lines that are most like old, or -1 if
// none are much like it. Likeness is shared runs of three bytes, which takes one pass.
func nearestLines(lines []string, old string, count int) int {
	// missing holds, for each hash of a run, how many more old has than the window of lines.
	missing := make([]int32, 1<<16)
	wanted := 0
	for line := range strings.Lines(old) {
		eachRun(line, func(hash uint16) {
			missing[hash]++
			wanted++
		})
	}
	shared, size := 0, 0
	best, bestShared, bestSize := -1, wanted/3, 0
	for i, line := range lines {
		eachRun(line, func(hash uint16) {
			if missing[hash] > 0 {
				shared++
			}
			missing[hash]--
			size++
		})
		if i >= count {
			eachRun(lines[i-count], func(hash uint16) {
				missing[hash]++
				if missing[hash] > 0 {
					shared--
				}
				size--
			})
		}
		isNearer := shared > bestShared || shared == bestShared && size < bestSize
		if i >= count-1 && isNearer {
			best = i - count + 1
			bestShared = shared
			bestSize = size
		}
	}
	return best
}

func eachRun(line string, visit func(hash uint16)) {
	line = " " + normalized(line) + " "
	for i := 2; i < len(line); i++ {
		run := uint32(line[i-2])<<16 | uint32(line[i-1])<<8 | uint32(line[i])
		visit(uint16(run * 2654435761 >> 16))
	}
}
