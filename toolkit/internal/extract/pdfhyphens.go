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
	// spelledWord takes in the hyphens within a word.
	spelledWord = regexp.MustCompile(`\pL+(?:[-` + hyphenMarks + `]\pL+)*`)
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
func (s spelling) withoutAddedHyphens(page string, isTypeset bool) string {
	if !isTypeset && !s.hyphenates || !strings.ContainsAny(page, hyphenMarks) {
		return page
	}
	return spelledWord.ReplaceAllStringFunc(page, func(word string) string {
		if !strings.ContainsAny(word, hyphenMarks) {
			return word
		}
		return lineEnd.ReplaceAllStringFunc(word, func(cut string) string {
			halves := lineEnd.FindStringSubmatch(cut)
			if s.isCompound(halves[1], halves[2], strings.Contains(word, "-")) {
				return cut
			}
			return halves[1] + halves[2]
		})
	})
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
