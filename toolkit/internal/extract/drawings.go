package extract

import (
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// spellOutDrawings puts its labels in the place of each SVG that has any, such as a diagram or a chart.
// They are named as labels, since their order need not be that of the picture.
func spellOutDrawings(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if node.DataAtom != atom.Svg {
			spellOutDrawings(node)
			continue
		}
		labels := appendLabels(nil, node)
		if len(labels) == 0 {
			continue
		}
		for node.FirstChild != nil {
			node.RemoveChild(node.FirstChild)
		}
		rename(node, atom.Span)
		node.AppendChild(&html.Node{Type: html.TextNode, Data: " [Labels in a drawing: " + strings.Join(labels, "; ") + "] "})
	}
}

func appendLabels(labels []string, node *html.Node) []string {
	if node.Type != html.ElementNode || dom.GetAttributeOr(node, "aria-hidden", "") == "true" {
		return labels
	}
	switch node.Data {
	case "defs", "symbol": // drawn only where they are used
		return labels
	case "text", "foreignObject":
		var words strings.Builder
		writeLabel(&words, node)
		if label := text.OneLine(words.String()); label != "" {
			return append(labels, label)
		}
		return labels
	}
	before := len(labels)
	for child := range node.ChildNodes() {
		labels = appendLabels(labels, child)
		if node.Data == "switch" && len(labels) > before { // the rest is for viewers that cannot show this
			break
		}
	}
	return labels
}

// writeLabel keeps the lines of a label from running together.
func writeLabel(words *strings.Builder, parent *html.Node) {
	isPlace := func(attr html.Attribute) bool { return slices.Contains([]string{"x", "y", "dx", "dy"}, attr.Key) }
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			words.WriteString(node.Data)
		case isUnseen(node.DataAtom) || node.DataAtom == atom.Title || node.DataAtom == atom.Desc:
		case isBlockTag(node) || node.DataAtom == atom.Br || slices.ContainsFunc(node.Attr, isPlace):
			words.WriteString(" ")
			writeLabel(words, node)
			words.WriteString(" ")
		default:
			writeLabel(words, node)
		}
	}
}
