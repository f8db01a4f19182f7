package extract

import (
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (t *tidier) tidyLink(a *html.Node) {
	leadsWithin := strings.HasPrefix(dom.GetAttributeOr(a, "href", ""), "#")
	if leadsWithin && isPermalinkSign(a.FirstChild) {
		a.RemoveChild(a.FirstChild)
	}
	isUnwanted := t.links == NoLinks || leadsWithin && (t.links == FewLinks || a.FirstChild == nil)
	if isUnwanted || t.absolute(a, "href") == "" {
		rename(a, atom.Span)
		return
	}
	a.Attr = slices.DeleteFunc(a.Attr, func(attr html.Attribute) bool { return attr.Key == "title" })
	t.anchors = append(t.anchors, a)
}

func isPermalinkSign(node *html.Node) bool {
	return node != nil && node.Type == html.TextNode && slices.Contains([]string{"#", "¶", "§", "🔗", "\u200b"}, strings.TrimSpace(node.Data))
}

// absolute makes an address absolute and returns it. It returns "" for one
// that is of no use, such as inline data or a script.
func (t *tidier) absolute(node *html.Node, key string) string {
	i := slices.IndexFunc(node.Attr, func(attr html.Attribute) bool { return attr.Key == key })
	if i < 0 || t.base == nil || t.linkBytes < 0 || len(node.Attr[i].Val) > maxURLBytes {
		return ""
	}
	address, err := t.base.Parse(strings.TrimSpace(node.Attr[i].Val))
	if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, address.Scheme) {
		return ""
	}
	node.Attr[i].Val = address.String()
	t.linkBytes -= len(node.Attr[i].Val)
	return node.Attr[i].Val
}

// dropLinksIfMany leaves only the text of all links, if their addresses are many and take over a twentieth of the page.
func (t *tidier) dropLinksIfMany(page *html.Node) bool {
	const fewBytes = 500
	if used := maxTextBytes - t.linkBytes; used <= max(fewBytes, measure(page, nil).text/20) {
		return false
	}
	for _, a := range t.anchors {
		rename(a, atom.Span)
	}
	return true
}

// fragmentTarget returns the element that an address leads to within its page, or nil.
func fragmentTarget(page *html.Node, address *url.URL) *html.Node {
	if address == nil || address.Fragment == "" {
		return nil
	}
	// Sites that show their users' Markdown prefix its ids, and undo that by script.
	for _, id := range []string{address.Fragment, address.EscapedFragment(), "user-content-" + address.Fragment} {
		for node := range page.Descendants() {
			if dom.GetAttributeOr(node, "id", "") == id || node.DataAtom == atom.A && dom.GetAttributeOr(node, "name", "") == id {
				return enclosingHeading(node)
			}
		}
	}
	return nil
}

// enclosingHeading returns the heading that node is in, or else node.
func enclosingHeading(node *html.Node) *html.Node {
	for ancestor := range node.Ancestors() {
		if dom.NameIsHeading(ancestor.Data) {
			return ancestor
		}
	}
	return node
}

// These carry places in the tree over to the Markdown. Unicode sets them aside for such use.
const (
	fragmentMark    = "\ufdd0"
	fragmentEndMark = "\ufdd3"
)

var withoutMarks = strings.NewReplacer(fragmentMark, "", fragmentEndMark, "")

// markFragment marks the first word from target on and, if target is a term, the first after its definition.
func markFragment(page, target *html.Node) {
	if target == nil {
		return
	}
	markFirstWord(page, target, fragmentMark)
	if definition := lastDefinition(target); definition != nil {
		markFirstWord(page, dom.GetNextNeighborNodeExcludingOwnChild(definition), fragmentEndMark)
	}
}

// markFirstWord marks nothing if from is nil.
func markFirstWord(page, from *html.Node, mark string) {
	reached := page == from
	for node := range page.Descendants() {
		reached = reached || node == from
		if words := strings.TrimLeft(node.Data, " \t\r\n"); reached && node.Type == html.TextNode && words != "" {
			node.Data = node.Data[:len(node.Data)-len(words)] + mark + words
			return
		}
	}
}

// lastDefinition returns the last dd of the term that node is or is in, or nil. A term with none of its own shares the next one's.
func lastDefinition(node *html.Node) *html.Node {
	for node != nil && node.DataAtom != atom.Dt {
		node = node.Parent
	}
	var last *html.Node
	for ; node != nil; node = node.NextSibling {
		if node.DataAtom == atom.Dt && last != nil {
			break
		}
		if node.DataAtom == atom.Dd && hasText(node) {
			last = node
		}
	}
	return last
}

// markedLine returns where the line that has mark starts, once the marks are removed.
func markedLine(markdown, mark string) (offset int, found bool) {
	before, _, found := strings.Cut(markdown, mark)
	if !found {
		return 0, false
	}
	return strings.LastIndexByte(withoutMarks.Replace(before), '\n') + 1, true
}
