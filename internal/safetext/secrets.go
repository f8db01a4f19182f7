package safetext

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/toolbelt/toolbelt/internal/names"
)

// Redacted stands where a secret was.
const Redacted = "[redacted]"

// Secrets is a set of strings that no text may hold, plainly, escaped or in another letter
// case. It does not change, and is safe for concurrent use. A nil *Secrets is the empty set.
type Secrets struct {
	values  []string // sorted; each secret, and what it reads as once unescaped
	folded  []string // the values in lower case, unless there is an index
	rest    *Secrets // the set that these were added to
	longest int      // in the whole set

	// index is for a set with many values, in which searching for each would be quadratic.
	index func() *prefixIndex
}

// fewValues is the most that are searched for one by one.
const fewValues = 16

// With returns s with values added.
func (s *Secrets) With(values ...string) *Secrets {
	distinct := slices.Clone(values)
	slices.Sort(distinct)
	distinct = slices.DeleteFunc(slices.Compact(distinct), s.Has)

	forms := make([]string, 0, len(distinct))
	for _, value := range distinct {
		trimmed := strings.TrimSpace(value)
		if trimmed == "" {
			continue
		}
		forms = appendForms(forms, value)
		if trimmed != value {
			forms = appendForms(forms, trimmed)
		}
		forms = appendRewritten(forms, trimmed)
	}
	if len(forms) == 0 {
		return s
	}
	slices.Sort(forms)
	added := &Secrets{values: slices.Compact(forms), rest: s}
	added.longest = len(slices.MaxFunc(forms, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	if s != nil {
		added.longest = max(added.longest, s.longest)
	}
	if len(added.values) > fewValues {
		added.index = sync.OnceValue(func() *prefixIndex { return newPrefixIndex(added.values) })
		return added
	}
	for _, value := range added.values {
		added.folded = append(added.folded, foldCase(value))
	}
	return added
}

// appendRewritten appends what programs commonly make of a secret, other than by escaping it.
func appendRewritten(forms []string, secret string) []string {
	if scheme, credential, _ := strings.Cut(secret, " "); isAuthScheme(scheme) && len(credential) >= shortestInBase64 {
		forms = appendForms(forms, strings.TrimSpace(credential))
	}
	if strings.ContainsAny(secret, `"'`) { // CSV doubles one, and SQL the other
		forms = append(forms, strings.ReplaceAll(secret, `"`, `""`), strings.ReplaceAll(secret, `'`, `''`))
	}
	if strings.ContainsAny(secret, "ıİ") { // their other case has another size, so foldCase leaves them
		forms = append(forms, strings.ToUpper(secret), strings.ToLower(secret))
	}
	if strings.Contains(secret, "\n") { // a terminal or an editor changes the line ends of a key
		withLF := strings.ReplaceAll(secret, "\r\n", "\n")
		forms = append(forms, withLF, strings.ReplaceAll(withLF, "\n", "\r\n"))
	}
	return forms
}

// isAuthScheme reports whether word opens an Authorization header, of which a service may echo only the rest.
func isAuthScheme(word string) bool {
	return slices.ContainsFunc([]string{"Bearer", "Basic", "Token", "ApiKey"}, func(scheme string) bool { return strings.EqualFold(word, scheme) })
}

// appendForms appends what secret can look like in a text whose escapes have been undone.
func appendForms(forms []string, secret string) []string {
	for range maxEscapeLevels {
		forms = append(forms, secret)
		if strings.Contains(secret, " ") {
			forms = append(forms, strings.ReplaceAll(secret, " ", "+")) // as in a URL's query
		}
		plain, changed := unescape(secret)
		if !changed || strings.TrimSpace(plain.text) == "" {
			break
		}
		secret = plain.text
	}
	return forms
}

// Values returns the members of the set, in an order that depends only on how it was built.
func (s *Secrets) Values() (values []string) {
	for ; s != nil; s = s.rest {
		values = append(values, s.values...)
	}
	return values
}

// Has reports whether the whole of text is a secret.
func (s *Secrets) Has(text string) bool {
	for ; s != nil; s = s.rest {
		if _, found := slices.BinarySearch(s.values, text); found {
			return true
		}
	}
	return false
}

// Scrub replaces every stretch of text that one or more secrets cover.
func (s *Secrets) Scrub(text string) string {
	if s == nil {
		return text
	}
	return s.scrubPart(text, 0, len(text))
}

// shortestDistinct is the length from which a match is unlikely to be chance.
const shortestDistinct = 4

// ScrubBinary scrubs data[from:to], which need not be text. It leaves the
// shortest secrets alone, since any binary data holds those by chance.
func (s *Secrets) ScrubBinary(data string, from, to int) string {
	return s.scrubMatches(data, from, to, shortestDistinct)
}

// scrubPart scrubs text[from:to].
func (s *Secrets) scrubPart(text string, from, to int) string {
	return s.scrubMatches(text, from, to, 1)
}

// scrubMatches replaces the matches of at least shortest bytes in text[from:to].
// It looks past both ends, for a secret that lies across one.
func (s *Secrets) scrubMatches(text string, from, to, shortest int) string {
	if s == nil {
		return text[from:to]
	}
	margin := s.longest + min(maxEscapeGrowth*s.longest, 1<<20)
	offset := max(0, from-margin)
	covered := s.find(text[offset:min(len(text), to+margin)], maxEscapeLevels)
	if covered == nil {
		return text[from:to]
	}
	slices.SortFunc(covered, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := from // text[from:done] is in b
	for _, c := range covered {
		start, end := c.start+offset, c.end+offset
		if end <= done || start >= to || end-start < shortest {
			continue
		}
		if start > done || b.Len() == 0 {
			b.WriteString(text[done:max(done, start)])
			b.WriteString(Redacted)
		}
		done = end
	}
	b.WriteString(text[min(done, to):to])
	return b.String()
}

// A span is a stretch of a text.
type span struct{ start, end int }

// find returns where secrets stand in text, under up to levels of escaping.
func (s *Secrets) find(text string, levels int) []span {
	covered := s.findInBase64(text, s.findPlain(text))
	if levels == 0 {
		return covered
	}
	if plain, changed := unescape(text); changed {
		for _, c := range s.find(plain.text, levels-1) {
			covered = append(covered, plain.original(c))
		}
	}
	return covered
}

// findPlain returns where secrets stand in text, with no escape.
func (s *Secrets) findPlain(text string) (covered []span) {
	add := func(start, length int) {
		switch last := len(covered) - 1; {
		case length < shortestDistinct && s.isChance(text, start, length):
		case last >= 0 && covered[last].start <= start && start <= covered[last].end:
			covered[last].end = max(covered[last].end, start+length)
		default:
			covered = append(covered, span{start, start + length})
		}
	}
	folded := foldCase(text)
	for part := s; part != nil; part = part.rest {
		if part.index != nil {
			part.index().find(folded, add)
			continue
		}
		for _, secret := range part.folded {
			findEach(folded, secret, add)
		}
	}
	return covered
}

func findEach(text, secret string, found func(start, length int)) {
	for from := 0; ; from += len(secret) {
		at := strings.Index(text[from:], secret)
		if at < 0 {
			return
		}
		from += at
		found(from, len(secret))
	}
}

// isChance reports whether a short match is no secret: its letter case differs, or the
// digits or letters around it run on, as with the secret 7 in 2027.
func (s *Secrets) isChance(text string, at, length int) bool {
	end := at + length
	return runsOn(text, at) || runsOn(text, end) || !s.Has(text[at:end])
}

// runsOn reports whether the position at is between two digits, or between two ASCII letters.
func runsOn(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	before, after := rune(text[at-1]), rune(text[at])
	if names.IsDigit(before) {
		return names.IsDigit(after)
	}
	return names.IsLetter(before) && names.IsLetter(after)
}

// A prefixIndex finds any of many strings in one pass over a text from foldCase. It holds a
// long one as pieces, which bounds the work at each position. So it also
// finds a long enough part of a secret, which errs on the safe side.
type prefixIndex struct {
	pieces []string // sorted
	parent []int32  // for each piece, the longest other one that it starts with, or -1
	starts [256]bool
}

const maxPiece = 64

func newPrefixIndex(values []string) *prefixIndex {
	x := &prefixIndex{pieces: make([]string, 0, len(values))}
	for _, value := range values {
		value = foldCase(value)
		for at := 0; at+maxPiece < len(value); at += maxPiece {
			x.pieces = append(x.pieces, value[at:at+maxPiece])
		}
		x.pieces = append(x.pieces, value[max(0, len(value)-maxPiece):])
	}
	slices.Sort(x.pieces)
	x.pieces = slices.Compact(x.pieces)
	x.parent = make([]int32, len(x.pieces))
	for i, piece := range x.pieces {
		x.parent[i] = x.longestPrefix(piece, int32(i-1))
		x.starts[piece[0]] = true
	}
	return x
}

// longestPrefix returns the longest piece that text starts with, or -1. last is the last piece that sorts before or at text.
func (x *prefixIndex) longestPrefix(text string, last int32) int32 {
	for last >= 0 && !strings.HasPrefix(text, x.pieces[last]) {
		last = x.parent[last]
	}
	return last
}

func (x *prefixIndex) find(text string, found func(start, length int)) {
	for at := range len(text) {
		if !x.starts[text[at]] {
			continue
		}
		i, exact := slices.BinarySearch(x.pieces, text[at:])
		if !exact {
			i--
		}
		// A short match may be only chance, and then a shorter one may not be.
		for piece := x.longestPrefix(text[at:], int32(i)); piece >= 0; piece = x.parent[piece] {
			found(at, len(x.pieces[piece]))
			if len(x.pieces[piece]) >= shortestDistinct {
				break
			}
		}
	}
}
