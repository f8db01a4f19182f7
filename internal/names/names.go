// Package names compares and respells the names of tools and fields.
package names

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPortable is the longest name that every provider accepts.
const maxPortable = 64

// Portable spells name so that it matches ^[A-Za-z][A-Za-z0-9_]{0,63}$, which
// every provider accepts. A spelling that loses letters ends in a hash of name.
func Portable(name string) string {
	lostLetters := false
	spelled := strings.Map(func(r rune) rune {
		if IsAlphanumeric(r) {
			return r
		}
		if r >= utf8.RuneSelf && !unicode.In(r, unicode.Space, unicode.Punct) {
			lostLetters = true
		}
		return '_'
	}, name)
	if lostLetters {
		spelled = strings.Trim(spelled, "_")
	}
	if spelled == "" || !unicode.IsLetter(rune(spelled[0])) {
		spelled = strings.TrimSuffix("tool_"+spelled, "_")
	}
	if !lostLetters && len(spelled) <= maxPortable {
		return spelled
	}
	sum := sha256.Sum256([]byte(name))
	suffix := "_" + hex.EncodeToString(sum[:4])
	return spelled[:min(len(spelled), maxPortable-len(suffix))] + suffix
}

// Fold drops what models vary in a key: letter case, "_", "-" and spaces.
func Fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // by way of the capital, so that σ and ς agree
	}, key)
}

// maxSlipBytes is the longest name for which [Nearest] looks for candidates.
const maxSlipBytes = 512

// Nearest returns up to n candidates that name could be a slip for, best first.
func Nearest(name string, candidates []string, n int) []string {
	if len(name) > maxSlipBytes {
		return nil
	}
	type match struct {
		name  string
		edits int
	}
	var matches []match
	folded := Fold(name)
	for _, candidate := range candidates {
		if edits, isNear := slipDistance(folded, Fold(candidate)); isNear {
			matches = append(matches, match{candidate, edits})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.edits, b.edits) })
	var best []string
	for _, m := range matches[:min(n, len(matches))] {
		best = append(best, m.name)
	}
	return best
}

// slipDistance counts the edits between two folded names, if one could be a slip
// for the other: it is a part of it, or about a third of the letters differ at most.
func slipDistance(a, b string) (edits int, isNear bool) {
	const shortestPart = 3
	lengthA := utf8.RuneCountInString(a)
	lengthB := utf8.RuneCountInString(b)
	shorter := min(lengthA, lengthB)
	longer := max(lengthA, lengthB)
	if shorter >= shortestPart && (strings.Contains(a, b) || strings.Contains(b, a)) {
		return longer - shorter, true
	}
	allowed := min(max(1, longer/3), shorter-1) // at least one letter must stay
	if longer-shorter > allowed {
		return 0, false
	}
	edits = distance([]rune(a), []rune(b))
	return edits, edits <= allowed
}

// Suggest returns `; did you mean "x"?` for the nearest candidate, or "".
func Suggest(name string, candidates []string) string {
	if near := Nearest(name, candidates, 1); len(near) > 0 {
		return `; did you mean "` + near[0] + `"?`
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	// row[j] is the distance from a[:i+1] to b[:j]. A swap looks two rows back.
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, previous, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, previous[j+1]+1)
			isSwap := i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j]
			if isSwap {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}
