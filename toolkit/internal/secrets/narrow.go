package secrets

import (
	"bytes"
	"regexp"
	"slices"
)

// narrowJoint is what may stand between two lines of a narrow key: no brackets or operators, which code would have.
var narrowJoint = regexp.MustCompile(`^(?:[-\s"'.,:#*<>+/=\\]|\\[nr])*$`)

// narrowKeys returns the keys whose lines are too short to be told from words, as in a narrow column.
// Such a key is known by its BEGIN line, and by how random all that follows is.
func narrowKeys(text []byte, signs []int) []key {
	var keys []key
	from := 0
	for _, begin := range signs {
		line := text[begin:min(begin+maxMarkerBytes, len(text))]
		if begin < from || !hasAt(line, 0, "BEGIN") || !bytes.Contains(line, []byte("--")) {
			continue
		}
		if found := marker.FindSubmatchIndex(line); found != nil && found[2] == 0 {
			dashes := max(bytes.IndexByte(line[found[1]:], '-'), 0) // after the rest of the label
			if tokens := narrowLines(text, begin+found[1]+dashes); tokens != nil {
				keys = append(keys, key{start: begin, tokens: tokens})
				from = tokens[len(tokens)-1].end
			}
		}
	}
	return keys
}

// narrowLines returns the lines of a narrow key whose BEGIN line ends at from, or nil.
func narrowLines(text []byte, from int) []token {
	var lines []token
	hasEndLine := false
	end := from
	for t, found := nextToken(text, from); found && t.start < end+maxJointBytes; t, found = nextToken(text, end) {
		spelled := string(t.symbols)
		if len(t.symbols) >= fullLine || bytes.Contains(t.symbols, []byte("BEGIN")) || !narrowJoint.Match(text[end:t.start]) {
			break
		}
		if spelled == "END" {
			hasEndLine = true
			break
		}
		if spelled != "br" && bytes.ContainsAny(t.symbols, letters+digits) {
			lines = append(lines, t)
		}
		end = t.end
	}
	if inText := slices.IndexFunc(lines, func(t token) bool { return !endsLine(text, t) }); inText >= 0 && !hasEndLine {
		lines = lines[:inText]
	}
	if !spellKey(lines) {
		return nil
	}
	return lines
}

// spellKey judges tokens together. One that comes again, such as a log's prefix, is not counted.
func spellKey(tokens []token) bool {
	var symbols []byte
	seen := map[string]bool{}
	for _, t := range tokens {
		if !seen[string(t.symbols)] {
			seen[string(t.symbols)] = true
			symbols = append(symbols, t.symbols...)
		}
	}
	startsLikeKey := derSymbols(symbols) > 0 || hasAt(symbols, 0, openSSHStart)
	return startsLikeKey || looksRandom(symbols) && bytes.ContainsAny(symbols, digits)
}
