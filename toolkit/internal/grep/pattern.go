// Package grep finds the lines that match a pattern in text of any size.
//
// Go's regular expressions read some tens of megabytes a second. So a block is first
// searched for words that every match must hold, and only their lines are tested.
package grep

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A Pattern is safe for concurrent use.
type Pattern struct {
	expression *regexp.Regexp
	literal    string // if not empty, a line of ASCII matches only by holding this
	clues      []clue // every match holds one of these; none if that is not known
	foldsCase  bool   // literal and the clues are in lower case, and are looked for in any

	isOwnClue    bool // a line that has the clue surely matches
	hasWildcard  bool // such as .*, so a match may be of any length
	mayMatchMask bool // a clue could be a part of what stands for a secret

	mayHaveMissed atomic.Bool
	metMixedText  atomic.Bool
}

// MetMixedText reports whether any search met text for which [text.IsMixed] holds.
func (p *Pattern) MetMixedText() bool { return p.metMixedText.Load() }

// MayHaveMissed reports whether any search met a line so long that a match from one end of it to the other is not found.
func (p *Pattern) MayHaveMissed() bool { return p.mayHaveMissed.Load() }

// Compile reads pattern as plain text, which also matches what looks the same, or as RE2.
func Compile(pattern string, isRegexp, ignoreCase bool) (*Pattern, error) {
	var p Pattern
	source := pattern
	if !isRegexp {
		source = text.LoosePattern(pattern)
		if isASCII(pattern) && !strings.Contains(pattern, "<U+") {
			p.literal = pattern
		}
	}
	if ignoreCase {
		source = "(?i)" + source
		p.literal = strings.ToLower(p.literal)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p.expression, err = regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	p.hasWildcard = hasWildcard(tree)
	p.foldsCase = ignoreCase || foldsCase(tree)
	for _, word := range required(tree, p.foldsCase) {
		p.clues = append(p.clues, newClue(word))
		p.mayMatchMask = p.mayMatchMask || secrets.MayBeInMask(word)
	}
	p.isOwnClue = len(p.clues) == 1 && string(p.clues[0].word) == p.literal && !strings.ContainsAny(p.literal, "\r\n")
	return &p, nil
}

// Index returns the offset of the first match in line, or -1.
func (p *Pattern) Index(line string) int {
	if p.literal != "" && isASCII(line) {
		if p.foldsCase {
			line = strings.ToLower(line)
		}
		return strings.Index(line, p.literal)
	}
	if at := p.expression.FindStringIndex(line); at != nil {
		return at[0]
	}
	return -1
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

func foldsCase(tree *syntax.Regexp) bool {
	if tree.Op == syntax.OpLiteral {
		return tree.Flags&syntax.FoldCase != 0
	}
	return slices.ContainsFunc(tree.Sub, foldsCase)
}

func hasWildcard(tree *syntax.Regexp) bool {
	if tree.Op == syntax.OpStar || tree.Op == syntax.OpPlus {
		if op := tree.Sub[0].Op; op == syntax.OpAnyChar || op == syntax.OpAnyCharNotNL {
			return true
		}
	}
	return slices.ContainsFunc(tree.Sub, hasWildcard)
}

const maxClues = 16

// required returns words of which every match of tree holds one, or nil.
func required(tree *syntax.Regexp, foldCase bool) []string {
	switch tree.Op {
	case syntax.OpLiteral:
		return longestStableRun(string(tree.Rune), foldCase)
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0], foldCase)
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return required(tree.Sub[0], foldCase)
		}
	case syntax.OpConcat:
		var best []string
		for _, part := range tree.Sub {
			if words := required(part, foldCase); shortest(words) > shortest(best) {
				best = words
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, branch := range tree.Sub {
			words := required(branch, foldCase)
			all = append(all, words...)
			if words == nil || len(all) > maxClues {
				return nil
			}
		}
		return all
	}
	return nil
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, byLength))
}

func byLength(a, b string) int { return len(a) - len(b) }

// longestStableRun returns the longest part of literal that has the same bytes in every
// line that matches. A character of windows-1252 may be stored as one stray byte.
func longestStableRun(literal string, foldCase bool) []string {
	runs := strings.FieldsFunc(literal, func(r rune) bool {
		if r <= unicode.MaxASCII {
			return false
		}
		_, mayBeStray := charmap.Windows1252.EncodeRune(r)
		mayChangeCase := foldCase && unicode.SimpleFold(r) != r
		return mayBeStray || r == unicode.ReplacementChar || mayChangeCase
	})
	if len(runs) == 0 {
		return nil
	}
	run := text.Head(slices.MaxFunc(runs, byLength), 32)
	if foldCase {
		run = strings.ToLower(run)
	}
	return []string{run}
}
