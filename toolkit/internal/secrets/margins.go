package secrets

import (
	"bytes"
	"regexp"
	"slices"
)

// What a log writes before a piece (its margin) and after it (its trailer) is known by being repeated on the next line.

// maxLineBytes is the longest line that is taken to have been wrapped.
const maxLineBytes = 1 << 10

// nextLine returns the line that the same source wrote after the one at an offset, and the start of that one up to the offset.
// If there is none, the line is empty.
func nextLine(text []byte, at int) (lead, line []byte, lineStart int) {
	const maxOtherLines = 4
	lead = text[max(at-maxLineBytes, 0):at]
	lead = lead[bytes.LastIndexByte(lead, '\n')+1:]
	near := text[:min(at+maxLineBytes, len(text))]
	lineStart = lineEnd(near, at)
	for range maxOtherLines {
		line = near[lineStart:lineEnd(near, lineStart)]
		if !isOfOtherSource(lead, line) {
			break
		}
		lineStart += len(line)
	}
	return lead, line, lineStart
}

// isOfOtherSource is for a log in which several programs take turns, each with its name before a bar.
func isOfOtherSource(line, other []byte) bool {
	source, _, hasSource := bytes.Cut(line, []byte(" | "))
	if !hasSource {
		return false
	}
	otherSource, _, hasSource := bytes.Cut(other, []byte(" | "))
	return hasSource && !isAlikeButForNumbers(source, otherSource)
}

// lineEnd returns where the line after the one at an offset starts, or len(text).
func lineEnd(text []byte, at int) int {
	at = min(at, len(text))
	rest, _, _ := bytes.Cut(text[at:], []byte("\n"))
	return min(at+len(rest)+1, len(text))
}

// skipTrailer is the skipper for a line that goes on after its piece: with the end of a string
// constant, if the next line opens one, or else with punctuation and a word that the next line repeats.
func skipTrailer(text []byte, at int) int {
	near := text[:min(at+maxJointBytes, len(text))]
	rest := near[at:lineEnd(near, at)]
	if !bytes.HasSuffix(rest, []byte("\n")) {
		return at
	}
	gap, word := nextField(rest)
	head := rest[:min(len(gap)+len(word)+1, len(rest))]
	if len(gap) > 1 && (isNumber(word) || opensBracket(gap)) {
		head = gap
	}
	quote := closingQuote(text[:at+len(rest)], at)
	_, line, _ := nextLine(text, at)
	isRepeated := bytes.Contains(line, head)
	mayReopen := quote != "" && bytes.Contains(line, []byte(quote))
	if !mayReopen && !isRepeated {
		return at
	}
	next := afterMargin(text, at)
	switch {
	case quote != "" && hasAt(text, next-1, quote):
		return next
	case quote != "" && hasAt(text, next, quote):
		return next + 1
	case isRepeated:
		return next
	}
	return at
}

// closingQuote returns the quote at an offset, if it closes the last string constant of a line or follows an escaped line break.
func closingQuote(line []byte, at int) string {
	rest, hasBreak := bytes.CutPrefix(bytes.TrimPrefix(line[at:], []byte(`\r`)), []byte(`\n`))
	if len(rest) == 0 || isQuote[rest[0]] == 0 || hasAt(line, at-1, `\`) {
		return ""
	}
	closesName := hasAt(rest, 1, ":")
	opens := len(rest) > 1 && isAlphanumeric[rest[1]] == 1
	if closesName || opens || !hasBreak && bytes.Count(rest, rest[:1]) > 1 {
		return ""
	}
	return string(rest[:1])
}

// afterMargin returns where the text goes on in the line after the one at an offset.
func afterMargin(text []byte, at int) int {
	lead, line, lineStart := nextLine(text, at)
	return skip(text, lineStart+marginOf(lead, line), isBlank)
}

// marginOf returns how many bytes at the start of line repeat lead, field by field.
// A word that differs, such as the name of a thread, counts only if one after it is repeated.
func marginOf(lead, line []byte) int {
	margin, read := 0, 0
	for _, mark := range []string{"+", "-", "//"} { // a diff and a comment need no gap
		if hasAt(lead, 0, mark) && hasAt(line, 0, mark) {
			margin = len(mark)
		}
	}
	isRepeated := true
	for {
		leadGap, leadWord := nextField(lead)
		gap, word := nextField(line[read:])
		shared := sharedGap(leadGap, gap)
		if isRepeated && shared > 0 {
			margin = read + shared - len(ownPunctuation.Find(gap[:shared]))
		}
		lead = lead[len(leadGap)+len(leadWord):]
		read += len(gap) + len(word)
		isSameGap := shared == len(gap) && sharedGap(gap, leadGap) == len(leadGap)
		if !isSameGap || len(lead) == 0 || len(word) == 0 {
			return margin
		}
		if opensBracket(gap) {
			lead = lead[max(bytes.IndexAny(lead, "])"), 0):]
			read += max(bytes.IndexAny(line[read:], "])"), 0)
		} else {
			isRepeated = isAlike(leadWord, word)
		}
	}
}

func opensBracket(gap []byte) bool {
	return bytes.HasSuffix(gap, []byte("[")) || bytes.HasSuffix(gap, []byte("("))
}

// nextField returns the first token of a line as it is spelled, and what is before it.
func nextField(line []byte) (gap, word []byte) {
	t, _ := nextToken(line, 0)
	word = bytes.TrimRight(line[t.start:t.end], "=")
	return line[:t.start], word
}

// sharedGap returns how many bytes at the start of gap are also in other. Padding and the number of a colour may differ.
func sharedGap(other, gap []byte) int {
	shared := 0
	for at := 0; shared < len(gap) && at < len(other); {
		switch {
		case mayVary[gap[shared]]&mayVary[other[at]] == 1:
			shared = skip(gap, shared, mayVary)
			at = skip(other, at, mayVary)
		case gap[shared] == other[at]:
			shared++
			at++
		default:
			return shared
		}
	}
	return shared
}

// ownPunctuation ends a margin where two pieces start alike by chance, and takes the blank before it.
var ownPunctuation = regexp.MustCompile(` (?:\\?["']:.*|["']?[:&<>]\S*)$`)

var (
	isQuote  = byteSet(`"'`)
	mayVary  = byteSet(digits + " \t")
	inNumber = byteSet(digits + "abcdefABCDEF-")
)

// isAlike reports whether two words could be the same field of a log: a name, a time, an id or a level.
func isAlike(a, b []byte) bool {
	return isNumber(a) && isNumber(b) || isLevel(a) && isLevel(b) || isAlikeButForNumbers(a, b)
}

func isNumber(word []byte) bool {
	return skip(word, 0, inNumber) == len(word) && bytes.ContainsAny(word, digits)
}

func isLevel(word []byte) bool {
	return len(word) >= len("INFO") && skip(word, 0, isUpper) == len(word)
}

func isAlikeButForNumbers(a, b []byte) bool {
	varies := func(c byte) bool { return mayVary[c] == 1 }
	return bytes.Equal(slices.DeleteFunc(bytes.Clone(a), varies), slices.DeleteFunc(bytes.Clone(b), varies))
}
