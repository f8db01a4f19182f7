package office

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// drawings returns what lies over a sheet's cells. A chart's values are left out, since they come from cells.
func (w *workbookReader) drawings(sheet string) []string {
	part := w.ifPresent(w.links(sheet).ofType("drawing"))
	root := w.parse(part)
	var blocks []string
	for _, shape := range root.all("sp") {
		if content := shapeText(shape); content != "" {
			blocks = append(blocks, "[Text box] "+content)
		}
	}
	if part == "" {
		return blocks
	}
	linked := w.links(part).byID()
	for _, chart := range root.all("chart") {
		blocks = append(blocks, chartHeading(w.parse(w.ifPresent(linked[chart.linkID("id")].target))))
	}
	for _, picture := range root.all("pic") {
		blocks = append(blocks, w.graphic(picture, shapeProperties(picture).child("cNvPr"), linked))
	}
	return slices.Compact(blocks)
}

var marginLabels = map[string]string{
	"oddHeader": "[Page header]", "evenHeader": "[Page header]", "firstHeader": "[Page header]",
	"oddFooter": "[Page footer]", "evenFooter": "[Page footer]", "firstFooter": "[Page footer]",
}

var (
	// marginCode matches a font, a size, a colour, a place or a field such as the date. && is an ampersand.
	marginCode = regexp.MustCompile(`&(?:"[^"]*"|\d+|K[-+\w]{6}|.)`)
	// pageCount matches the number of a page, with the words that go with it, as in Page &P of &N.
	pageCount = regexp.MustCompile(`(?:\pL+ ?)?&[PN]`)
)

// addMargin adds a header or a footer, unless it is there already or has no words of its own.
func addMargin(margins []string, label, coded string) []string {
	const maxMargins = 6
	coded = strings.NewReplacer("&&", "\x00", "&L", " ", "&C", " ", "&R", " ").Replace(coded)
	plain := marginCode.ReplaceAllString(pageCount.ReplaceAllString(coded, ""), "")
	margin := label + " " + text.OneLine(strings.ReplaceAll(plain, "\x00", "&"))
	if len(margins) == maxMargins || slices.Contains(margins, margin) || !strings.ContainsFunc(plain, unicode.IsLetter) {
		return margins
	}
	return append(margins, margin)
}
