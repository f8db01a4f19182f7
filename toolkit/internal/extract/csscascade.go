package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// matchBudget is far more than real pages take. See [selectorMatcher].
	matchBudget  = 50_000_000
	maxSelectors = 200_000
)

const stylesCaveat = "its styles are too intricate to apply, so text that is struck out, raised or hidden may read as plain"

// commonStyles stands in for the sheets that a page links to, which are not fetched. It has only classes with one meaning.
// A class that hides is often undone by another for wider screens, such as md:block or d-md-block.
const commonStyles = `@layer {
	.line-through, .text-decoration-line-through, .strikethrough { text-decoration: line-through }
	.align-super, .superscript { vertical-align: super }
	.align-sub, .subscript { vertical-align: sub }
	[hidden], .hidden:not([class*=":"]), .d-none:not([class*="d-sm-"], [class*="d-md-"], [class*="d-lg-"], [class*="d-xl-"], [class*="d-xxl-"]) { display: none }
}`

// A style is the value of each property that is set on an element itself.
type style struct {
	values        [propertyCount]string
	isShownOnSome bool   // a rule for some screens gives it a display
	before, after *style // of the text that is added at each end, if any
}

// pageStyles has the elements that any property is set on.
type pageStyles map[*html.Node]style

// A styleEntry is one selector of a rule.
type styleEntry struct {
	sheetSelector
	rule  *cssRule
	order int
}

// A cascade works out styles from a page's own sheets.
type cascade struct {
	selectorMatcher
	entries       map[string][]*styleEntry // by key
	count         int
	hasLooseMatch bool // a rule that was not applied may strike out or raise some text
}

// computeStyles must see the whole page, before any of it is moved. It reports false if it left some rules out.
func computeStyles(page *html.Node) (styles pageStyles, isComplete bool) {
	c := cascade{selectorMatcher: selectorMatcher{budget: matchBudget}, entries: map[string][]*styleEntry{}}
	c.addRules(parseRules(commonStyles, ""))
	c.addSheets(page)
	styles = pageStyles{}
	for node := range page.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		if found := c.styleOf(node); found != (style{}) {
			styles[node] = found
		}
	}
	return styles, c.budget >= 0 && c.count <= maxSelectors && !c.hasLooseMatch
}

func (c *cascade) addSheets(parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch node.DataAtom {
		case atom.Template:
		case atom.Style:
			if kind := dom.GetAttributeOr(node, "type", ""); kind == "" || strings.EqualFold(kind, "text/css") {
				c.addRules(parseRules(dom.CollectText(node), dom.GetAttributeOr(node, "media", "")))
			}
		default:
			c.addSheets(node)
		}
	}
}

func (c *cascade) addRules(rules []*cssRule) {
	for _, rule := range rules {
		changesMeaning := rule.changesMeaning()
		for _, source := range rule.selectors {
			c.count++
			if c.count > maxSelectors {
				return
			}
			selector, ok := compileSelector(source)
			if ok && (!selector.isLoose || changesMeaning) {
				c.entries[selector.key] = append(c.entries[selector.key], &styleEntry{sheetSelector: selector, rule: rule, order: c.count})
			}
		}
	}
}

// changesMeaning reports whether a rule strikes out, raises, lowers or adds text.
func (r *cssRule) changesMeaning() bool {
	alone := resolve([]*styleEntry{{rule: r}}, "", "")
	isShifted := alone.values[verticalAlign] == "super" || alone.values[verticalAlign] == "sub"
	return alone.isStruck() || isShifted || alone.isLifted() || isTelling(generatedText(alone.values[generatedContent], &html.Node{}))
}

func (c *cascade) styleOf(node *html.Node) style {
	entries := c.matching(node)
	added := func(pseudo string) *style {
		found := resolve(entries, pseudo, "")
		if found.values[generatedContent] == "" {
			return nil
		}
		return new(found)
	}
	found := resolve(entries, "", dom.GetAttributeOr(node, "style", ""))
	found.before = added("before")
	found.after = added("after")
	return found
}

// resolve applies the entries that are for an element or for one of its pseudo-elements, and then a style attribute.
func resolve(entries []*styleEntry, pseudo, attribute string) style {
	var found style
	var isImportant [propertyCount]bool
	apply := func(declarations []declaration) {
		for _, d := range declarations {
			if d.isImportant || !isImportant[d.property] {
				found.values[d.property] = d.value
				isImportant[d.property] = d.isImportant
			}
		}
	}
	shows := func(d declaration) bool { return d.property == display && d.value != "none" }
	for _, entry := range entries {
		switch {
		case entry.pseudo != pseudo:
		case entry.rule.isResponsive:
			found.isShownOnSome = found.isShownOnSome || slices.ContainsFunc(entry.rule.declarations, shows)
		default:
			apply(entry.rule.declarations)
		}
	}
	if attribute != "" {
		apply(parseDeclarations(attribute))
	}
	return found
}

// matching returns the entries that match an element, the weakest first.
func (c *cascade) matching(node *html.Node) []*styleEntry {
	var found []*styleEntry
	for _, key := range selectorKeys(node) {
		for _, entry := range c.entries[key] {
			if c.budget < 0 {
				return nil
			}
			switch {
			case !c.matches(entry.steps, node):
			case entry.isLoose:
				c.hasLooseMatch = true
			default:
				found = append(found, entry)
				c.budget -= len(entry.rule.declarations)
			}
		}
	}
	slices.SortFunc(found, func(a, b *styleEntry) int {
		return cmp.Or(a.tier()-b.tier(), slices.Compare(a.specificity[:], b.specificity[:]), a.order-b.order)
	})
	return found
}

// tier puts a rule in any layer before those in none.
func (e *styleEntry) tier() int {
	if e.rule.isLayered {
		return 0
	}
	return 1
}
