package office_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

const shop = "https://shop.example/"

func TestAFieldKeepsItsLink(t *testing.T) {
	for instruction, want := range map[string]string{
		` HYPERLINK "` + shop + `" \o "A tip" \t "_blank" `: "[our shop](" + shop + ") now",
		`hyperlink \l "tea" \h ` + shop + ` \* MERGEFORMAT`: "[our shop](" + shop + "#tea) now",
		`HYPERLINK "\\\\host\\a b.docx"`:                    `[our shop](\\host\a b.docx) now`,
		`HYPERLINK \l "_Toc1" \h`:                           "our shop now",
		`REF shop`:                                          "our shop now",
	} {
		const label = "<r><t>our </t></r><proofErr/><r><t>shop </t></r>"
		start := `<r><fldChar fldCharType="begin"/><instrText>` + instruction + `</instrText></r><r><fldChar fldCharType="separate"/></r>`
		assert.Equal(t, want, read(t, document(t, "<p>"+start+label+`<r><fldChar fldCharType="end"/></r><r><t>now</t></r></p>`)))
		assert.Equal(t, want, read(t, document(t, "<p><fldSimple instr='"+instruction+"'>"+label+"</fldSimple><r><t>now</t></r></p>")))
	}
}

func TestAFootnoteKeepsItsLink(t *testing.T) {
	assert.Equal(t, "[^footnote 1]: [Tea]("+shop+"#tea)", read(t, archive(t, map[string]string{
		"_rels/.rels":          links("officeDocument", "main.xml"),
		"main.xml":             "<document/>",
		"_rels/main.xml.rels":  links("footnotes", "notes.xml"),
		"_rels/notes.xml.rels": links("hyperlink", shop),
		"notes.xml":            `<footnotes ` + linkSpace + `><footnote id="1"><p><hyperlink r:id="` + shop + `" anchor="tea"><r><t>Tea</t></r></hyperlink></p></footnote></footnotes>`,
	})))
}

func TestASlideKeepsItsLinks(t *testing.T) {
	const click = `<hlinkClick r:id="` + shop + `"/>`
	for want, shape := range map[string]string{
		"[our shop](" + shop + ") now": "<sp><p><r><rPr>" + click + "</rPr><t>our </t></r><r><rPr>" + click + "</rPr><t>shop</t></r><r><t> now</t></r></p></sp>",
		"[Buy](" + shop + ")":          "<sp><nvSpPr><cNvPr>" + click + "</cNvPr></nvSpPr>" + p("Buy") + "</sp>",
		"[[image]](" + shop + ")":      "<pic><nvPicPr><cNvPr>" + click + "</cNvPr></nvPicPr></pic>",
		shop:                           "<sp><nvSpPr><cNvPr>" + click + "</cNvPr></nvSpPr></sp>",
		"Next":                         `<sp><p><r><rPr><hlinkClick r:id="2.xml"/></rPr><t>Next</t></r></p></sp>`,
	} {
		assert.Equal(t, "# Slide 1\n\n"+want, read(t, archive(t, map[string]string{
			"_rels/.rels":         links("officeDocument", "main.xml"),
			"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
			"_rels/main.xml.rels": links("slide", "1.xml"),
			"_rels/1.xml.rels":    links("hyperlink", shop, "slide", "2.xml"),
			"1.xml":               "<sld " + linkSpace + ">" + shape + "</sld>",
		})))
	}
}

func TestASheetKeepsItsLinks(t *testing.T) {
	file := calltest.Workbook(t, [][]any{{"Orders"}, {"Order", "Page"}, {17, 1}, {18, 2}, {shop, 3}}, func(book *excelize.File) {
		for _, cell := range []string{"A1", "A3", "A5"} {
			require.NoError(t, book.SetCellHyperLink("Sheet1", cell, shop, "External"))
		}
		require.NoError(t, book.SetCellHyperLink("Sheet1", "A4", "Sheet1!A1", "Location"))
		require.NoError(t, book.SetCellFormula("Sheet1", "B3", `HYPERLINK("`+shop+`a",1)`))
		shared := excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("B4:B5")}
		require.NoError(t, book.SetCellFormula("Sheet1", "B4", "HYPERLINK(A4,2)", shared))
	})
	assert.Equal(t, "# Sheet: Sheet1\n\n[Orders]("+shop+")\n\n| Row | Order | Page |\n|---|---|---|\n"+
		"| 3 | [17]("+shop+") | [1]("+shop+"a) |\n"+
		"| 4 | 18 | [2](address not calculated: =HYPERLINK(A4,2)) |\n"+
		"| 5 | "+shop+" | [3](address not calculated: formula filled from B4) |", read(t, file))
}

func TestWhatASheetHidesIsMarked(t *testing.T) {
	rows := [][]any{{"Draft"}, {nil, "Internal"}, {"Item", "Cost", "Price", nil, "Item", "Cost", "Price"}, {"Tea", 3, 4, nil, "Jam", 5, 6}}
	file := calltest.Workbook(t, rows, func(book *excelize.File) {
		require.NoError(t, book.SetRowVisible("Sheet1", 1, false))
		require.NoError(t, book.SetColVisible("Sheet1", "B", false))
		require.NoError(t, book.SetColVisible("Sheet1", "G:Z", false))
	})
	got := read(t, file)
	assert.Contains(t, got, "Draft (hidden row)\n\n[B2] Internal (hidden column)\n\n| Row | Item | Cost (hidden column) | Price |\n")
	assert.Contains(t, got, "| Row | Item (column E) | Cost | Price (hidden column) |\n")
}
