package sqldb

import (
	"regexp"
	"slices"
	"strings"
)

// A token is a word, literal or sign of SQLite, or a pair of brackets with all that they hold.
type token struct {
	word       string // in lower case, with its quotes; "(" for brackets
	name       string // what it would name, or "" if it cannot be a name
	start, end int    // start takes in the space and comments before it
	inner      []token
}

var everyToken = regexp.MustCompile("(?:'[^']*')+|(?:\"[^\"]*\")+|(?:`[^`]*`)+|" + sqliteToken.String() +
	`|\x{feff}|\?\d*|\d\w*(?:\.\w*)?|[$@:#]?[\w$[:^ascii:]]+|[^\s\v]`)

var (
	unquote = strings.NewReplacer("'", "", `"`, "", "`", "", "[", "", "]", "")
	// Some of the words that are names only in quotes.
	reserved = strings.Fields("and as between case else from in is join not null on or select then when")
)

// tokenize takes a query that has passed [checkSingle].
func tokenize(query string) []token {
	lower := []byte(query)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' { // SQLite folds no other letters
			lower[i] += 'a' - 'A'
		}
	}
	open, end := []token{{}}, 0
	for _, span := range everyToken.FindAllIndex(lower, -1) {
		t := token{word: string(lower[span[0]:span[1]]), start: end, end: span[1]}
		if strings.HasPrefix(t.word, "--") || strings.HasPrefix(t.word, "/*") || t.word == "\ufeff" {
			continue
		}
		end = t.end
		switch c := t.word[0]; {
		case c == '(':
			open = append(open, t)
			continue
		case c == ')':
			t, open = open[len(open)-1], open[:len(open)-1]
			t.end = end
		case strings.IndexByte("'\"`[", c) >= 0:
			t.name = "." + unquote.Replace(t.word) // the dot sets an empty name apart from none
		case (c == '_' || 'a' <= c && c <= 'z' || c >= 0x80) && !slices.Contains(reserved, t.word):
			t.name = "." + t.word
		}
		parent := &open[len(open)-1]
		parent.inner = append(parent.inner, t)
	}
	return open[0].inner
}

func (t token) is(words ...string) bool { return slices.Contains(words, t.word) }

func (t token) isNumber() bool { return '0' <= t.word[0] && t.word[0] <= '9' }

func (t token) isSubquery() bool { return at(t.inner, 0).is("select", "with", "values") }

// at returns an empty token for a place beyond either end.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

// defines returns the name of the WITH table or the window whose body is tokens[i], or else "".
func defines(tokens []token, i int) string {
	if !tokens[i].is("(") {
		return ""
	}
	for _, optional := range []string{"materialized", "not"} {
		if at(tokens, i-1).is(optional) {
			i--
		}
	}
	if !at(tokens, i-1).is("as") {
		return ""
	}
	if at(tokens, i-2).is("(") { // its columns
		i--
	}
	return at(tokens, i-2).name
}
