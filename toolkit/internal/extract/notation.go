package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/toolbelt/toolbelt/toolkit/internal/office"
)

// mathSigns has what stands before, between and after the parts of a MathML element.
var mathSigns = map[string][]string{
	"mfrac":      {"(", ")/(", ")"},
	"msqrt":      {"√(", ")"},
	"mroot":      {"(", ")^(1/(", "))"},
	"msup":       {"", "^(", ")"},
	"mover":      {"", "^(", ")"},
	"msub":       {"", "_(", ")"},
	"munder":     {"", "_(", ")"},
	"msubsup":    {"", "_(", ")^(", ")"},
	"munderover": {"", "_(", ")^(", ")"},
	"mfenced":    {"(", ", ", ")"},
	"mtable":     {"", "; ", ""},
	"mtr":        {"", ", ", ""},
}

// formula writes MathML on one line, as the TeX that it was made from if it has that. As bare text, one half would read as 12.
func formula(node *html.Node) string {
	if node.Type == html.TextNode {
		return node.Data
	}
	var parts []string
	for child := range node.ChildNodes() {
		switch {
		case dom.GetAttributeOr(child, "encoding", "") == "application/x-tex":
			return dom.CollectText(child)
		case child.Type == html.TextNode && strings.TrimSpace(child.Data) == "":
		case child.Type == html.TextNode, child.Type == html.ElementNode && !strings.HasPrefix(child.Data, "annotation"):
			parts = append(parts, formula(child))
		}
	}
	signs := mathSigns[node.Data]
	if signs == nil {
		return strings.Join(parts, "")
	}
	last := len(signs) - 1
	var out strings.Builder
	for i, part := range parts {
		if i == 0 || last > 1 {
			out.WriteString(signs[min(i, last-1)])
		}
		out.WriteString(part)
	}
	return out.String() + signs[last]
}

// numeralFormats gives Word's name for each type of list.
var numeralFormats = map[string]string{"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}

// labelItems writes out the labels of a list that does not simply count up, which is all that Markdown does.
func labelItems(list *html.Node) {
	items := slices.DeleteFunc(dom.AllChildElements(list), func(node *html.Node) bool { return node.DataAtom != atom.Li })
	format := numeralFormats[dom.GetAttributeOr(list, "type", "")]
	_, isReversed := dom.GetAttribute(list, "reversed")
	hasValue := func(item *html.Node) bool { return numberIn(item, "value") != 0 }
	if format == "" && !isReversed && !slices.ContainsFunc(items, hasValue) {
		return
	}
	number, step := 1, 1
	if isReversed {
		number, step = len(items), -1
	}
	number = cmp.Or(numberIn(list, "start"), number)
	rename(list, atom.Ul)
	for _, item := range items {
		number = cmp.Or(numberIn(item, "value"), number)
		firstLine := item
		if first := dom.FirstChildElement(item); first != nil && first.DataAtom == atom.P {
			firstLine = first
		}
		enclose(firstLine, itemLabel(number, format)+". ", "")
		number += step
	}
}

// itemLabel goes on after z with aa and ab, where Word has aa and bb.
func itemLabel(number int, format string) string {
	const letters = 26
	if strings.HasSuffix(format, "Letter") && number > letters {
		return itemLabel((number-1)/letters, format) + itemLabel((number-1)%letters+1, format)
	}
	return office.Numeral(number, format)
}

func numberIn(node *html.Node, attribute string) int {
	number, _ := strconv.Atoi(dom.GetAttributeOr(node, attribute, "")) // anything else counts as absent
	return number
}
