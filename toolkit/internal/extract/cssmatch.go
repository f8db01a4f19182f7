package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
)

// A page chooses its own selectors, and cascadia cannot be stopped while it backtracks over one.
// So it matches one element at a time, and the steps between elements are taken here, on a budget.

var (
	// searchingSelector matches what looks through all of an element's content.
	searchingSelector = regexp.MustCompile(`(?i):(?:has|contains|matches)|#=`)
	// countingSelector matches what looks through all of an element's siblings.
	countingSelector = regexp.MustCompile(`(?i):(?:nth|only|first|last)-`)
	// anyOfSelector matches what cascadia knows only as a double negative.
	anyOfSelector = regexp.MustCompile(`(?i):(?:is|where)\(([^()]*)\)`)
	// pseudoElement matches the end of a selector for text that a style adds, and any combinator before it.
	pseudoElement = regexp.MustCompile(`(?i)(^|[\s>+~])?::?(before|after)$`)
	// nthArgument matches one such as (2n + 1), whose signs are no combinators.
	nthArgument = regexp.MustCompile(`\([-+\dn ]*\d[-+\dn ]*\)`)
)

// A selectorStep is the part of a selector that is about one element.
type selectorStep struct {
	cascadia.Sel
	combinator     string // that leads to it from the step before: a space, >, + or ~
	size           int    // in bytes
	countsSiblings bool
}

// A sheetSelector is a selector of a page's own style sheet.
type sheetSelector struct {
	steps       []selectorStep
	specificity cascadia.Specificity
	key         string // one of the [selectorKeys] of every element that it matches
	pseudo      string // before or after, or "" if it is for the element itself
	isLoose     bool   // a part that has no bound on its cost was left out, so it may match too much
}

// compileSelector reports false for a selector that is not understood.
func compileSelector(source string) (sheetSelector, bool) {
	var selector sheetSelector
	if match := pseudoElement.FindStringSubmatch(source); match != nil {
		selector.pseudo = strings.ToLower(match[2])
		source = strings.TrimSuffix(source, match[0])
		if source == "" || match[1] != "" {
			source += match[1] + "*"
		}
	}
	var tokens []css.Token // of the step that is being read
	combinator := " "
	depth := 0
	lexer := css.NewLexer(parse.NewInputString(source))
	for {
		kind, data := lexer.Next()
		depth += nesting(kind)
		isCombinator := kind == css.WhitespaceToken || kind == css.DelimToken && strings.ContainsAny(string(data), ">+~")
		if kind != css.ErrorToken && (depth > 0 || !isCombinator) {
			tokens = append(tokens, css.Token{TokenType: kind, Data: data})
			continue
		}
		if len(tokens) > 0 {
			if !selector.addStep(combinator, tokens) {
				return sheetSelector{}, false
			}
			tokens = nil
			combinator = " "
		}
		switch kind {
		case css.ErrorToken:
			return selector, len(selector.steps) > 0
		case css.DelimToken:
			combinator = string(data)
		}
	}
}

func (s *sheetSelector) addStep(combinator string, tokens []css.Token) bool {
	const maxStepBytes = 1000
	source := anyOfSelector.ReplaceAllString(joinTokens(tokens), ":not(:not($1))")
	countsSiblings := countingSelector.MatchString(source)
	shape := quotedOrBracketed.ReplaceAllString(source, "_")
	hasInnerSteps := strings.ContainsAny(nthArgument.ReplaceAllString(shape, ""), " \t\r\n\f>+~")
	if len(source) > maxStepBytes || hasInnerSteps || searchingSelector.MatchString(source) {
		return s.addLooseStep(combinator, tokens)
	}
	compiled, err := cascadia.Parse(source)
	if err != nil {
		return false
	}
	s.steps = append(s.steps, selectorStep{Sel: compiled, combinator: combinator, size: len(source), countsSiblings: countsSiblings})
	s.specificity = s.specificity.Add(compiled.Specificity())
	s.key = keyOf(tokens)
	return true
}

// addLooseStep adds a step without its pseudo-classes.
func (s *sheetSelector) addLooseStep(combinator string, tokens []css.Token) bool {
	s.isLoose = true
	colon := slices.IndexFunc(tokens, func(token css.Token) bool { return token.TokenType == css.ColonToken })
	if colon <= 0 {
		return s.addStep(combinator, []css.Token{{TokenType: css.DelimToken, Data: []byte("*")}})
	}
	return s.addStep(combinator, tokens[:colon])
}

// keyOf returns an id, a class or a tag that a step asks for, or "".
func keyOf(tokens []css.Token) string {
	key := ""
	depth := 0
	for i, token := range tokens {
		depth += nesting(token.TokenType)
		name := string(token.Data)
		switch {
		case depth > 0:
		case token.TokenType == css.HashToken:
			return plainName(name)
		case token.TokenType == css.IdentToken && i == 0:
			key = plainName(strings.ToLower(name))
		case token.TokenType == css.IdentToken && string(tokens[i-1].Data) == ".":
			return plainName("." + name)
		}
	}
	return key
}

// hexEscape starts a character that is given by its number.
var hexEscape = regexp.MustCompile(`\\[\da-fA-F\\]`)

// plainName undoes escapes such as that of md\:block. It returns "" for a name with any other kind.
func plainName(name string) string {
	if hexEscape.MatchString(name) {
		return ""
	}
	return strings.ReplaceAll(name, `\`, "")
}

// selectorKeys returns the keys of the selectors that may match an element.
func selectorKeys(node *html.Node) []string {
	keys := []string{"", node.Data, "#" + dom.GetAttributeOr(node, "id", "")}
	for _, class := range dom.GetClasses(node) {
		keys = append(keys, "."+class)
	}
	return keys
}

// A selectorMatcher matches nothing once its budget is spent.
type selectorMatcher struct {
	budget int // in about the time that a short step takes on a short element
}

func (m *selectorMatcher) matches(steps []selectorStep, node *html.Node) bool {
	last := steps[len(steps)-1]
	m.budget -= last.cost(node)
	if m.budget < 0 || !last.Match(node) {
		return false
	}
	if len(steps) == 1 {
		return true
	}
	goesUp := last.combinator == " " || last.combinator == ">"
	goesFar := last.combinator == " " || last.combinator == "~"
	for m.budget >= 0 {
		if goesUp {
			node = node.Parent
		} else {
			node = node.PrevSibling
		}
		m.budget--
		switch {
		case node == nil:
			return false
		case node.Type != html.ElementNode:
		case m.matches(steps[:len(steps)-1], node):
			return true
		case !goesFar:
			return false
		}
	}
	return false
}

func (s selectorStep) cost(node *html.Node) int {
	const unit = 32 // bytes
	cost := 1
	for _, attribute := range node.Attr {
		cost += 1 + len(attribute.Val)/unit
	}
	if s.countsSiblings {
		for range node.Parent.ChildNodes() {
			cost++
		}
	}
	return cost * (1 + s.size/unit)
}
