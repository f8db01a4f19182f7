package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	// mainElements are the ways to mark a page's content, the surest first, each with the
	// share of the page's prose that it must hold to be believed.
	mainElements = []struct {
		selector cascadia.Selector
		share    float64
	}{
		{cascadia.MustCompile(`main, [role=main]`), 0.33},
		{cascadia.MustCompile(`#main-content, #maincontent, #content, #main`), 0.8},
	}
	furnitureRoles = []string{"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog"}
	furnitureName  = regexp.MustCompile(`(?i)(?:^|[\s_-])(?:toc|nav|navbar|navbox|navigation|navheader|navfooter|menu|sidebar|breadcrumbs?|header|footer|related|share|social)(?:$|[\s_-])`)
)

// A size is how many bytes of text an element has, and how many of them are in links.
type size struct{ text, linked int }

func (s size) prose() int { return s.text - s.linked }

// measure also records the size of each element in sizes, unless that is nil.
func measure(node *html.Node, sizes map[*html.Node]size) size {
	if node.Type == html.TextNode {
		return size{text: len(strings.TrimSpace(node.Data))}
	}
	var total size
	if isUnseen(node.DataAtom) {
		return total
	}
	for child := range node.ChildNodes() {
		part := measure(child, sizes)
		total.text += part.text
		total.linked += part.linked
	}
	if _, isLink := dom.GetAttribute(node, "href"); isLink {
		total.linked = total.text
	}
	if sizes != nil {
		sizes[node] = total
	}
	return total
}

// mainContent returns page without what surrounds its content, and whether anything was left out.
// It goes by the page's own landmarks, and never judges prose, tables or code by their looks.
// Target, which may be nil, is kept.
func mainContent(page, target *html.Node) (*html.Node, bool) {
	sizes := map[*html.Node]size{}
	whole := measure(page, sizes)
	kept := map[*html.Node]bool{}
	for node := target; node != nil; node = node.Parent {
		kept[node] = true
	}
	content := page
	for _, main := range mainElements {
		candidates := cascadia.QueryAll(page, main.selector)
		if len(candidates) == 0 {
			continue
		}
		best := slices.MaxFunc(candidates, func(a, b *html.Node) int { return sizes[a].text - sizes[b].text })
		hasMuchOfTheProse := float64(sizes[best].text) > main.share*float64(whole.prose())
		if hasMuchOfTheProse && (target == nil || kept[best]) {
			content = best
			break
		}
	}

	if title := titleBefore(page, content, sizes); title != nil {
		title.Parent.RemoveChild(title)
		content.InsertBefore(title, content.FirstChild)
		measure(content, sizes)
	}

	var furniture []*html.Node
	left := sizes[content].text
	// A list of links before a long text has begun is a menu or a table of contents, whatever it is called.
	const introBytes = 200
	proseSeen := 0
	var visit func(parent *html.Node, inContent bool)
	visit = func(parent *html.Node, inContent bool) {
		for node := range parent.ChildNodes() {
			if node.Type == html.TextNode {
				proseSeen += len(strings.TrimSpace(node.Data))
			}
			isMenu := proseSeen < introBytes && isLinkList(node, sizes[node]) && sizes[content].prose() > 3*sizes[node].text
			if !kept[node] && (isMenu || isFurniture(node, sizes[node], inContent)) {
				furniture = append(furniture, node)
				left -= sizes[node].text
			} else if sizes[node].text > 0 && node.DataAtom != atom.A {
				visit(node, inContent || node.DataAtom == atom.Article || node.DataAtom == atom.Section)
			}
		}
	}
	visit(content, content != page)
	if left == 0 { // a page of nothing but navigation is read for that
		return page, false
	}
	for _, node := range furniture {
		node.Parent.RemoveChild(node)
	}
	if content != page {
		content.Parent.RemoveChild(content)
		page = &html.Node{Type: html.DocumentNode}
		page.AppendChild(content)
	}
	return page, left < whole.text
}

// titleBefore returns the block of the h1 that stands before content which has none, or nil.
// Such a block often has a summary, an author or a date. An h1 that is a link or in a banner names the site.
func titleBefore(page, content *html.Node, sizes map[*html.Node]size) *html.Node {
	if content == page || holds(content, atom.H1) {
		return nil
	}
	var heading *html.Node
	for node := range page.Descendants() {
		if node == content {
			break
		}
		if node.DataAtom == atom.H1 && sizes[node].prose() > 0 {
			heading = node
		}
	}
	if heading == nil || isWithin(content, heading) {
		return nil
	}
	for block := range heading.Ancestors() {
		if isWithin(content, block) {
			break
		}
		if block.DataAtom == atom.A || isFurniture(block, sizes[block], false) {
			return nil
		}
	}
	if isWithin(content, heading.Parent) {
		return heading
	}
	return heading.Parent
}

func isWithin(node, outer *html.Node) bool {
	return slices.Contains(slices.Collect(node.Ancestors()), outer)
}

func isFurniture(node *html.Node, s size, inContent bool) bool {
	if s.text == 0 || node.Type != html.ElementNode {
		return false
	}
	if node.DataAtom == atom.Nav || slices.Contains(furnitureRoles, dom.GetAttributeOr(node, "role", "")) {
		return true
	}
	mostlyLinks := 2*s.linked > s.text
	switch node.DataAtom {
	case atom.Footer:
		return !inContent
	case atom.Header:
		return !inContent && mostlyLinks
	case atom.Aside:
		return mostlyLinks
	case atom.Div, atom.Ul, atom.Details, atom.Section:
		name := dom.GetAttributeOr(node, "id", "") + " " + dom.GetAttributeOr(node, "class", "")
		isSignpost := s.linked > 0 && s.text < 300 && strings.Contains(" "+name, " nav")
		return (mostlyLinks || isSignpost) && furnitureName.MatchString(name) && !holds(node, atom.H1)
	}
	return false
}

func isLinkList(node *html.Node, s size) bool {
	isList := node.DataAtom == atom.Ul || node.DataAtom == atom.Ol || node.DataAtom == atom.Dl
	return isList && s.linked > 100 && s.linked > 9*s.prose()
}
