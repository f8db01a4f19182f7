package secrets

import (
	"bytes"
	"regexp"
	"slices"
)

// A terminal, a mail program or a person may break a line anywhere: within a secret, or within the name before it.
// A log then puts words of its own around each piece. All that stands between two pieces is a joint.

// lineBreak matches a break with the indentation of the next line, or with the code that joins two string constants.
var lineBreak = regexp.MustCompile(`^(?:` +
	`["'][ )+.&_;\\]*\r?\n\s*(?:[+.&] *|[\w$]+ *[+.]= *|\w*\.[Aa]ppend\()?b?["']` +
	`|(?:[ \t]*\\?\r?\n|\\+[rn]|<br>)(?:[ \t#*]|>+ |// |\\ )*` +
	`)+`)

const jointStarts = "\"' \t\r\n\\=<\x1b"

var (
	mayStartJoint = byteSet(jointStarts)
	// beforeBreak has what a lineBreak can have before the end of its line.
	beforeBreak = byteSet("\"' \t\r\\)+.&_;")
	isBlank     = byteSet(" \t")
)

// A skipper returns where the text goes on after the joint at an offset, or that offset if there is none.
type skipper func(text []byte, at int) int

// skippers are all tried on a name, since two lines of ordinary text may be alike enough to pass for a log.
var skippers = []skipper{skipBreak, skipBreakAndMargin, skipJoint}

func skipBreak(text []byte, at int) int {
	if at == len(text) || mayStartJoint[text[at]] == 0 {
		return at
	}
	if isSoftBreak(text, at) {
		at++
	}
	near := text[:min(at+maxJointBytes, len(text))]
	mayBreak := hasAt(text, skip(near, at, beforeBreak), "\n") || text[at] == '\\' || hasAt(text, at, "<br>")
	if !mayBreak { // most places are settled without the regular expression, which is slow
		return at
	}
	return at + len(lineBreak.Find(near[at:]))
}

func skipBreakAndMargin(text []byte, at int) int {
	end := skipBreak(text, at)
	if bytes.IndexByte(text[at:end], '\n') < 0 {
		return end
	}
	return max(end, afterMargin(text, at))
}

// skipJoint is the skipper that knows every joint.
func skipJoint(text []byte, at int) int {
	if at == len(text) || mayStartJoint[text[at]] == 0 {
		return at
	}
	end := skipBreakAndMargin(text, at)
	leadsToPiece := end > at && end < len(text) && isSymbol[text[end]] == 1
	if leadsToPiece {
		return end
	}
	return max(end, skipTrailer(text, at))
}

// isSoftBreak reports whether an offset has the = that ends a full line of a mail in quoted-printable form.
func isSoftBreak(text []byte, at int) bool {
	const leastWidth, mostWidth = 72, 76
	if !hasAt(text, at, "=\n") && !hasAt(text, at, "=\r\n") {
		return false
	}
	line := text[max(at-mostWidth, 0) : at+1]
	width := len(line) - bytes.LastIndexByte(line, '\n') - 1
	return leastWidth <= width && width <= mostWidth
}

// unwrap returns up to length bytes of the text from an offset on, without its joints, and where it stopped.
func unwrap(text []byte, from, length int, skipJoint skipper) (joined []byte, end int) {
	joined = make([]byte, 0, length)
	for len(joined) < length {
		next := skipJoint(text, from)
		if next == len(text) {
			break
		}
		joined = append(joined, text[next])
		from = next + 1
	}
	return joined, from
}

// afterWord returns where a word ends that stands at an offset, with or without joints among its letters.
func afterWord(text []byte, at int, word string) (end int, found bool) {
	matched := 0
	for matched < len(word) && at < len(text) && text[at] == word[matched] {
		at++
		matched++
	}
	if matched == len(word) {
		return at, true
	}
	if matched == 0 || at == len(text) || mayStartJoint[text[at]] == 0 {
		return 0, false
	}
	tried := at
	for _, skipJoint := range slices.Backward(skippers) {
		next := skipJoint(text, at)
		if next == at { // the first knows every joint
			break
		}
		if next != tried {
			if end, found := afterWord(text, next, word[matched:]); found {
				return end, true
			}
		}
		tried = next
	}
	return 0, false
}

func hasWordAt(text []byte, at int, word string) bool {
	_, found := afterWord(text, at, word)
	return found
}
