package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// What ::before and ::after add is mostly icons and ornaments, but may be a currency, a minus or "Sold out".

var (
	tellingText = regexp.MustCompile(`[\pL\pN\p{Sc}%‰°✓✔✗✘☐☑☒]`)
	// numberSign matches what is a sign where it touches a number, and an ornament elsewhere.
	numberSign = regexp.MustCompile(`^[-+−–±~≈≤≥×()]$`)
	loneAmount = regexp.MustCompile(`^\s*\p{Sc}?[\d.,\s\x{a0}]*\d[\s\x{a0}]?\S{0,3}\s*$`)
	// iconFont matches a list of fonts whose first shows letters as pictures.
	iconFont  = regexp.MustCompile(`^[^,]*(?:icon|icomoon|awesome|symbols|glyph)`)
	cssEscape = regexp.MustCompile(`(?s)\\(?:([\da-fA-F]{1,6})\s?|\n|(.))`)
)

// addGenerated puts into an element the text that its styles add at each end.
func (t *tidier) addGenerated(node *html.Node) {
	own := t.styles[node]
	holdsNoText := isTablePart(node) || node.DataAtom == atom.Table || node.DataAtom == atom.Br || node.DataAtom == atom.Hr
	isToggle := node.DataAtom == atom.Summary // its "Expand" is about the page, whose details are all read
	hasAdded := own.before != nil || own.after != nil
	if !hasAdded || holdsNoText || isToggle {
		return
	}
	takesSign := node.DataAtom != atom.Li && loneAmount.MatchString(shortText(node)) // an item's dash is its bullet
	add := func(added *style, next *html.Node) {
		if added == nil || t.generatedBytes < 0 {
			return
		}
		isIcon := cmp.Or(added.values[fontFamily], own.values[fontFamily]) != ""
		if isIcon || added.isHidden() || added.values[opacity] == "0" {
			return
		}
		content := generatedText(added.values[generatedContent], node)
		t.generatedBytes -= len(added.values[generatedContent]) + len(content)
		isSign := takesSign && numberSign.MatchString(content)
		if !isSign && !isTelling(content) {
			return
		}
		if !added.isLifted() && added.values[verticalAlign] != "super" {
			content = setApart(content)
		}
		span := newElement(atom.Span)
		span.AppendChild(&html.Node{Type: html.TextNode, Data: content})
		node.InsertBefore(span, next)
		t.styles[span] = *added
	}
	add(own.before, node.FirstChild)
	add(own.after, nil)
}

// isTelling reports whether generated text says something wherever it stands.
func isTelling(content string) bool {
	return tellingText.MatchString(strings.ReplaceAll(content, unknownCounter, ""))
}

// setApart puts a space at each end that could run into a word or a number. On the page, a margin does that.
func setApart(content string) string {
	isWordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == ':' }
	if startsWith(content, isWordy) {
		content = " " + content
	}
	if last, _ := utf8.DecodeLastRuneInString(content); isWordy(last) {
		content += " "
	}
	return content
}

const (
	unknownCounter    = "[number]"
	maxAttributeBytes = 300
)

// generatedText returns what a value of the content property shows on an element, without icons.
func generatedText(value string, node *html.Node) string {
	var out strings.Builder
	var function string // the name of the one that is open
	lexer := css.NewLexer(parse.NewInputString(value))
	for {
		kind, data := lexer.Next()
		switch {
		case kind == css.ErrorToken, kind == css.DelimToken && function == "": // after a slash comes a text for screen readers
			return strings.Map(withoutIcon, out.String())
		case kind == css.FunctionToken:
			function = strings.ToLower(string(data))
			if strings.HasPrefix(function, "counter") {
				out.WriteString(unknownCounter)
			}
		case kind == css.RightParenthesisToken:
			function = ""
		case kind == css.IdentToken && function == "attr(":
			out.WriteString(text.Clip(dom.GetAttributeOr(node, string(data), ""), maxAttributeBytes))
		case kind == css.StringToken && function == "":
			out.WriteString(cssEscape.ReplaceAllStringFunc(strings.TrimSuffix(string(data[1:]), string(data[:1])), unescape))
		}
	}
}

func unescape(escape string) string {
	match := cssEscape.FindStringSubmatch(escape)
	if code, err := strconv.ParseInt(match[1], 16, 32); err == nil {
		return string(rune(code))
	}
	return match[2]
}

func withoutIcon(r rune) rune {
	if unicode.Is(unicode.Co, r) {
		return -1
	}
	return r
}
