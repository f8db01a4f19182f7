package secrets

import (
	"bytes"
	"slices"
)

// narrowKeys returns the keys whose lines are all too short to be told from words, as in a narrow column.
// Such a key is known by its BEGIN line and by the even width of what follows.
func narrowKeys(text []byte, signs []int) []key {
	var keys []key
	from := 0
	for _, begin := range signs {
		line := text[begin:min(begin+maxMarkerBytes, len(text))]
		if begin < from || !hasAt(line, 0, "BEGIN") || !bytes.Contains(line, []byte("--")) {
			continue
		}
		if found := marker.FindSubmatchIndex(line); found != nil && found[2] == 0 {
			if tokens := narrowLines(text, begin+found[1]); tokens != nil {
				keys = append(keys, key{start: begin, tokens: tokens})
				from = tokens[len(tokens)-1].end
			}
		}
	}
	return keys
}

// narrowLines returns the lines of a narrow key whose BEGIN line ends at from, or nil.
func narrowLines(text []byte, from int) []token {
	head := text[:min(from+maxPreambleBytes, len(text))]
	if at := marker.FindIndex(head[from:]); at != nil {
		head = head[:from+at[0]]
	}
	width := lineWidth(head, from)
	if width == 0 {
		return nil
	}
	var lines []token
	var after []token // what follows the latest full line
	for t, found := nextToken(text, from); found && t.start < from+maxPreambleBytes; t, found = nextToken(text, t.end) {
		if bytes.Equal(t.symbols, []byte("END")) {
			return append(lines, after...)
		}
		if len(t.symbols) == width {
			lines = append(append(lines, after...), t) // those between may be the ends of folded lines
			after = nil
			from = t.end
		} else if lines != nil {
			after = append(after, t)
		}
	}
	if len(after) > 0 && len(after[0].symbols) < width && plainJoint.Match(text[from:after[0].start]) && endsLine(text, after[0]) {
		lines = append(lines, after[0])
	}
	return lines
}

// lineWidth returns the length that most of text[from:] is cut to, if it is random text in short lines, or else 0.
// A token that comes again, such as a log's prefix, is not counted.
func lineWidth(text []byte, from int) int {
	var byWidth [longToken][]byte
	seen := map[string]bool{}
	total := 0
	for t, found := nextToken(text, from); found; t, found = nextToken(text, t.end) {
		if !seen[string(t.symbols)] && !t.isLong() {
			seen[string(t.symbols)] = true
			byWidth[len(t.symbols)] = append(byWidth[len(t.symbols)], t.symbols...)
			total += len(t.symbols)
		}
	}
	width := slices.IndexFunc(byWidth[:], func(symbols []byte) bool { return 2*len(symbols) > total })
	if width < 0 || !looksRandom(byWidth[width]) && derSymbols(byWidth[width]) == 0 && !hasAt(byWidth[width], 0, openSSHStart) {
		return 0
	}
	return width
}
