package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// keepAsterisksPlain drops bold and italics from each block that has an asterisk of its own.
// Markdown's marks could not be told from it: *args in italics would read as **args*.
func keepAsterisksPlain(block *html.Node) {
	var emphases []*html.Node
	hasAsterisk := false
	var visit func(parent *html.Node)
	visit = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			switch {
			case node.Type == html.TextNode:
				hasAsterisk = hasAsterisk || strings.Contains(node.Data, "*")
			case node.DataAtom == atom.Code || node.DataAtom == atom.Pre:
			case isBlockTag(node):
				keepAsterisksPlain(node)
			case isEmphasis(node.DataAtom):
				emphases = append(emphases, node)
				visit(node)
			default:
				visit(node)
			}
		}
	}
	visit(block)
	if !hasAsterisk {
		return
	}
	for _, node := range emphases {
		rename(node, atom.Span)
	}
}

func isEmphasis(tag atom.Atom) bool {
	return tag == atom.Em || tag == atom.I || tag == atom.Strong || tag == atom.B
}
