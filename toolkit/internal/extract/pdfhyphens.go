package extract

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A hyphen at the end of a line may have been added there, or belong to the word.
// The best guide is how the rest of the document spells that word.

var (
	// cutWord matches all of a word or a value that a line's end cut, without the marks that are put around text.
	cutWord = regexp.MustCompile(`[^\s|<>^—–]*[` + hyphenMarks + `][^\s|<>^~—–]*`)
	// plainWord matches a word of a language that is cut once, also in "either/or" or "file(s)", unlike an id, an address, a flag or a path.
	plainWord = regexp.MustCompile(`^(?:~~|\d-|\pL+/)?\pL[-\pL\pM'’]*[` + hyphenMarks + `][-\pL\pM'’]+(?:/\pL+|\(s)?$`)
	// lineEnd matches the letters on each side of a hyphen that may have been added. That of AB-1234 was not.
	lineEnd = regexp.MustCompile(`(\pL+)[` + hyphenMarks + `](\pL+)`)
)

// A spelling is how a document writes its words where no line ends within them.
type spelling struct {
	known      map[string]bool // words, and pairs that a hyphen joins, in lower case
	hyphenates bool            // its lines often end within a word that has no hyphen elsewhere
}

func spellingOf(pages []string) spelling {
	s := spelling{known: map[string]bool{}}
	var broken []string
	for _, page := range pages {
		for _, word := range strings.FieldsFunc(page, isOutsideWord) {
			if strings.ContainsAny(word, hyphenMarks) {
				broken = append(broken, word)
			} else {
				s.learn(word)
			}
		}
	}
	const leastLead = 2 // one may be chance, as with re-sign and resign
	lead := 0
	for _, word := range broken {
		if halves := lineEnd.FindStringSubmatch(word); halves != nil {
			lead += s.vote(halves[1], halves[2])
		}
	}
	s.hyphenates = lead >= leastLead
	return s
}

func isOutsideWord(r rune) bool {
	return !unicode.IsLetter(r) && !strings.ContainsRune("-"+hyphenMarks, r)
}

func (s spelling) learn(word string) {
	const maxKnown = 200_000
	before := ""
	for part := range strings.SplitSeq(strings.ToLower(word), "-") {
		if len(s.known) >= maxKnown {
			return
		}
		s.known[part] = true
		if before != "" {
			s.known[before+"-"+part] = true
		}
		before = part
	}
}

func (s spelling) has(word string) bool { return s.known[strings.ToLower(word)] }

// vote is 1 if the document has two halves only as one word, -1 if it has them with a hyphen, and else 0.
func (s spelling) vote(start, end string) int {
	switch {
	case s.has(start + "-" + end):
		return -1
	case s.has(start + end):
		return 1
	}
	return 0
}

// withoutAddedHyphens mends the words of a page that the end of a line cut. IsTypeset is [pdfText.hyphenates].
// A note gives the other spelling of each word that the document does not settle, where a search finds it too.
func (s spelling) withoutAddedHyphens(page string, isTypeset bool) string {
	if !isTypeset && !s.hyphenates || !strings.ContainsAny(page, hyphenMarks) {
		return page
	}
	var others []string
	page = cutWord.ReplaceAllStringFunc(page, func(word string) string {
		likely, other := s.spell(word)
		if other != "" {
			others = append(others, unpunctuated(other))
		}
		return likely
	})
	if len(others) == 0 {
		return page
	}
	return strings.TrimRight(page, "\n") + "\n[Cut at a line's end, so perhaps spelled: " + strings.Join(others, ", ") + "]"
}

// spell returns the likely spelling of a word that a line's end cut, and the other one unless that is ruled out.
// A value, such as a path or a flag, stays as it is printed.
func (s spelling) spell(word string) (likely, other string) {
	halves := lineEnd.FindStringSubmatch(word)
	if halves == nil {
		return word, ""
	}
	start, end := halves[1], halves[2]
	joined := lineEnd.ReplaceAllString(word, "$1$2")
	if !plainWord.MatchString(unpunctuated(word)) {
		return word, joined
	}
	likely, other = joined, word
	if s.isCompound(start, end, strings.Contains(word, "-")) {
		likely, other = word, joined
	}
	if s.has(start+end) != s.has(start+"-"+end) {
		return likely, ""
	}
	return likely, other
}

// unpunctuated returns a word without the brackets, quotes and stops around it.
func unpunctuated(word string) string {
	word = strings.TrimLeft(word, `(["'“‘’„«¿¡`)
	return strings.TrimRight(word, `)]"'”’“».,;:!?`)
}

// isCompound reports whether the hyphen between two halves is their own, in a document that also adds hyphens.
func (s spelling) isCompound(start, end string, hasOtherHyphen bool) bool {
	const leastLetters = 3 // shorter words, such as "in" and "be", are often syllables too
	isWord := func(half string) bool { return utf8.RuneCountInString(half) >= leastLetters && s.has(half) }
	if utf8.RuneCountInString(start) == 1 { // as in x-ray; no word is broken after its first letter
		return true
	}
	if vote := s.vote(start, end); vote != 0 {
		return vote < 0
	}
	return hasOtherHyphen || !startsWith(end, unicode.IsLower) || isWord(start) && isWord(end)
}
