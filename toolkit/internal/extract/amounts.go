package extract

import (
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A sheet that is not fetched may be all that parts an old price from the new one, or a price from its cents.

const pricesCaveat = "its linked styles are not read, so of two prices side by side, one may be struck out"

var (
	linkedSheet = cascadia.MustCompile(`link[rel~="stylesheet" i]`)

	amountEnd   = regexp.MustCompile(`\d[ \x{a0}]?(?:[\p{Sc}%]|\pL{2,3})?$`)
	amountStart = regexp.MustCompile(`^(?:\pL+:?[ \x{a0}])?(?:[-−]?\p{Sc}[ \x{a0}]?)?\d`)
	price       = regexp.MustCompile(`\p{Sc}[ \x{a0}]?\d|\d[ \x{a0}]?\p{Sc}`)
)

// separateAmounts puts a space between two children that are amounts of different classes.
func (t *tidier) separateAmounts(parent *html.Node) {
	var before *html.Node
	for _, node := range dom.AllChildNodes(parent) {
		if node.Type == html.TextNode && strings.TrimSpace(node.Data) == "" {
			continue
		}
		if before != nil && !isCell(node) && dom.GetAttributeOr(before, "class", "") != dom.GetAttributeOr(node, "class", "") {
			t.separate(before, node)
		}
		before = node
	}
}

func (t *tidier) separate(before, after *html.Node) {
	first := strings.TrimSpace(shortText(before))
	second := strings.TrimSpace(shortText(after))
	if !amountEnd.MatchString(first) || !amountStart.MatchString(second) {
		return
	}
	if !isBlockTag(after) {
		after.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, after)
	}
	arePrices := price.MatchString(first) && price.MatchString(second)
	if arePrices && !isStruckWithin(before) && !isStruckWithin(after) {
		t.hasPricePair = true
	}
}

func isStruckWithin(node *html.Node) bool {
	isStrike := func(inner *html.Node) bool { return isStrikeTag(inner.DataAtom) }
	return isStrike(node) || dom.ContainsNode(node, isStrike)
}

// shortText returns the text of a node, or "" for an element that holds more than a price and its label would.
func shortText(node *html.Node) string {
	const maxParts, maxBytes = 20, 200
	if node.Type == html.TextNode {
		return node.Data
	}
	content := ""
	parts := 0
	for inner := range node.Descendants() {
		parts++
		if parts > maxParts || len(content)+len(inner.Data) > maxBytes {
			return ""
		}
		if inner.Type == html.TextNode {
			content += inner.Data
		}
	}
	return content
}
