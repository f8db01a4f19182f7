package office_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
	"github.com/toolbelt/toolbelt/toolkit/internal/office"
)

const linkSpace = `xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

func archive(t testing.TB, parts map[string]string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range parts {
		part, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

// links returns a part's relationships, from kinds and targets in turn. Each has its target as its id.
func links(pairs ...string) string {
	list := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		list += `<Relationship Id="` + pairs[i+1] + `" Type="x/` + pairs[i] + `" Target="` + pairs[i+1] + `"/>`
	}
	return list + "</Relationships>"
}

func document(t testing.TB, body string) string {
	return archive(t, map[string]string{
		"_rels/.rels":              links("officeDocument", "/word/main.xml"),
		"word/main.xml":            "<document><body>" + body + "</body></document>",
		"word/_rels/main.xml.rels": links("styles", "styles.xml", "numbering", "numbering.xml", "footnotes", "footnotes.xml"),
		"word/styles.xml": `<styles><style styleId="berschrift2"><name val="heading 2"/><pPr><numPr><numId val="1"/></numPr></pPr></style>` +
			`<style styleId="Hidden"><rPr><vanish/></rPr></style><style styleId="Void"><rPr><strike/></rPr></style></styles>`,
		"word/footnotes.xml": `<footnotes><footnote id="0"><p/></footnote></footnotes>`,
		"word/numbering.xml": `<numbering><abstractNum abstractNumId="7"><lvl ilvl="0"><start val="4"/><lvlText val="%1."/></lvl>` +
			`<lvl ilvl="1"><start val="1"/><numFmt val="lowerRoman"/><lvlText val="%1(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="7"/></num></numbering>`,
	})
}

func read(t *testing.T, file string) string {
	t.Helper()
	_, pages, err := office.Read(t.Context(), []byte(file))
	require.NoError(t, err)
	return strings.Join(pages, "\n\n")
}

func p(text string) string { return "<p><r><t>" + text + "</t></r></p>" }

func lowered(text string) string {
	return `<r><rPr><vertAlign val="subscript"/></rPr><t>` + text + "</t></r>"
}

func field(content string) string {
	return `<p><r><fldChar fldCharType="begin"/></r><r>` + content + `</r><r><fldChar fldCharType="end"/></r></p>`
}

func TestWord(t *testing.T) {
	const heading = `<p><pPr><pStyle val="berschrift2"/></pPr><r><t>Fees</t></r></p>`
	const item = `<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><r><t>item</t></r></p>`
	for name, c := range map[string]struct{ body, want string }{
		"numbered clauses": {heading + item + item + heading + item, "## 4. Fees\n\n  4(i) item\n\n  4(ii) item\n\n## 5. Fees\n\n  5(i) item"},
		"a reading":        {"<p><r><ruby><rt><r><t>とうきょう</t></r></rt><rubyBase><r><t>東京</t></r></rubyBase></ruby></r></p>", "東京(とうきょう)"},
		"tracked changes":  {"<p><r><t>Pay </t></r><del><r><delText>10</delText></r></del><ins><r><t>20</t></r></ins><moveFrom><r><t>!</t></r></moveFrom></p>", "Pay 20"},
		"formats by style": {
			`<p><pPr><pStyle val="Void"/></pPr><r><t>old</t></r><r><rPr><rStyle val="Hidden"/></rPr><t>x</t></r><r><rPr><strike val="0"/></rPr><t> new</t></r></p>`,
			"~~old~~ new",
		},
		"two bodies":              {p("a") + "</body><body>" + p("b"), "a\n\nb"},
		"an empty clause":         {strings.Replace(heading, "Fees", "", 1) + heading, "## 5. Fees"},
		"a deleted paragraph end": {strings.Replace(heading, "</pPr>", "<rPr><del/></rPr></pPr>", 1) + strings.Replace(heading, "Fees", " due", 1), "## 4. Fees due"},
		"field":                   {"<p><r><instrText>PAGE</instrText></r><r><t>3</t></r></p>", "3"},
		"what is not text": {
			`<p><r><pict><shape><textpath string="DRAFT"/></shape></pict><pict><imagedata/></pict><object><imagedata/></object></r></p>`,
			"DRAFT[image][An embedded object, such as a sheet or an equation, is not shown.]",
		},
		"button":               {field(`<instrText>MACROBUTTON NoMacro [Your </instrText><instrText>name] </instrText>`), "[Your name]"},
		"button with a result": {field(`<instrText>MACROBUTTON m Go</instrText><fldChar fldCharType="separate"/><t>Go</t>`), "Go"},
		"simple field":         {`<p><fldSimple instr="SYMBOL 0xB1 \f Symbol"/></p>`, "±"},
		"symbol fonts": {
			`<p><r><sym font="Symbol" char="F0B3"/><t>5 </t></r><r><rPr><rFonts ascii="Symbol"/></rPr><t>m</t></r><r><t>g</t><sym font="Other" char="F021"/></r></p>`,
			"≥5 μg[symbol F021 of Other]",
		},
		"formats": {
			`<p><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r><r><rPr><vanish/></rPr><t>x</t></r><r><tab/></r><r><rPr><strike/></rPr><t>old</t></r></p>`,
			"10^(3)\t~~old~~",
		},
		"subscripts": {
			`<p><r><t>101</t></r>` + lowered("1") + lowered("6") + `<r><t> CO</t></r>` + lowered("2") + `</p>`,
			"101_(16) CO2",
		},
		"moved up and down": {
			`<p><r><t>10</t></r><r><rPr><position val="8"/></rPr><t>3</t></r><r><t> 101</t></r><r><rPr><position val="-2"/></rPr><t>2</t></r>` +
				`<r><rPr><position val="8"/></rPr><t> a whole phrase</t></r></p>`,
			"10^(3) 101_(2) a whole phrase",
		},
		"drop-down list": {`<p><r><fldChar><ffData><ddList><result val="1"/><listEntry val="Basic"/><listEntry val="Full"/></ddList></ffData></fldChar></r></p>`, "Full"},
		"text box once":  {"<p><r><AlternateContent><Choice><txbxContent>" + p("box") + "</txbxContent></Choice><Fallback>" + p("box") + "</Fallback></AlternateContent></r></p>", "box"},
		"table": {
			"<tbl><tr><tc>" + p("Plan") + "</tc><tc>" + p("Fee") + "</tc><tc>" + p("Seats") + "</tc></tr>" +
				`<tr><tc><tcPr><vMerge val="restart"/></tcPr>` + p("A") + "</tc><tc><p/></tc><tc>" + p("5") + p("or 6") + "</tc></tr>" +
				`<tr><tc><tcPr><vMerge/></tcPr><p/></tc><tc><tcPr><gridSpan val="2"/></tcPr>` + p("ask") + "</tc></tr>" +
				`<tr><trPr><gridBefore val="2"/></trPr><tc>` + p("9") + "</tc></tr></tbl>",
			"| Plan | Fee | Seats |\n|---|---|---|\n| A |  | 5<br>or 6 |\n| A | ask | ask |\n|  |  | 9 |",
		},
	} {
		assert.Equal(t, c.want, read(t, document(t, c.body)), name)
	}
}

func TestThePartsOfAnEquationStayApart(t *testing.T) {
	part := func(name, text string) string { return "<" + name + "><r><t>" + text + "</t></r></" + name + ">" }
	for want, parts := range map[string]string{
		"(1)/(2)":      "<f><fPr/>" + part("num", "1") + part("den", "2") + "</f>",
		"2^(8)":        "<sSup>" + part("e", "2") + part("sup", "8") + "</sSup>",
		"^(3)√(8)":     "<rad>" + part("deg", "3") + part("e", "8") + "</rad>",
		"[1,5)":        `<d><dPr><begChr val="["/><sepChr val=","/></dPr>` + part("e", "1") + part("e", "5") + "</d>",
		"∑_(i=1)^(9)i": `<nary><naryPr><chr val="∑"/></naryPr>` + part("sub", "i=1") + part("sup", "9") + part("e", "i") + "</nary>",
		"1, 2; 3, 4":   "<m><mr>" + part("e", "1") + part("e", "2") + "</mr><mr>" + part("e", "3") + part("e", "4") + "</mr></m>",
	} {
		math := "<oMath>" + parts + "</oMath>"
		assert.Equal(t, want, read(t, document(t, "<p>"+math+"</p>")))
		assert.Equal(t, "# Slide 1\n\n"+want, read(t, archive(t, map[string]string{
			"_rels/.rels":         links("officeDocument", "main.xml"),
			"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
			"_rels/main.xml.rels": links("slide", "1.xml"),
			"1.xml":               "<sld><sp><p><m>" + math + "</m></p></sp></sld>",
		})))
	}
}

func TestSlidesComeInTheOrderShown(t *testing.T) {
	shape := func(role, text string) string {
		return `<sp><nvSpPr><nvPr><ph type="` + role + `"/></nvPr></nvSpPr><txBody>` + p(text) + "</txBody></sp>"
	}
	file := archive(t, map[string]string{
		"_rels/.rels":         links("officeDocument", "main.xml"),
		"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId id="9" r:id="2.xml"/><sldId id="8" r:id="1.xml"/></sldIdLst></presentation>`,
		"_rels/main.xml.rels": links("slide", "1.xml", "slide", "2.xml"),
		"2.xml":               "<sld><grpSp>" + shape("body", "Up 5%") + "</grpSp>" + shape("title", "Sales") + shape("sldNum", "1") + "</sld>",
		"_rels/2.xml.rels":    links("notesSlide", "notes.xml"),
		"notes.xml":           "<notes>" + shape("body", "Smile.") + shape("ftr", "Draft") + `<sp><p><fld type="slidenum"><t>1</t></fld></p></sp>` + "</notes>",
		"1.xml": `<sld show="0"><graphicFrame><graphic><graphicData><tbl><tr><tc>` + p("a") + "</tc><tc>" + p("b") +
			`</tc></tr><tr><tc gridSpan="2">` + p("c") + `</tc><tc hMerge="1"/></tr></tbl></graphicData></graphic></graphicFrame></sld>`,
	})
	assert.Equal(t, "# Slide 1: Sales\n\nUp 5%\n\nSpeaker's notes: Smile.\n\n[Margin of the notes] Draft\n\n# Slide 2 (hidden)\n\n| a | b |\n|---|---|\n| c | c |", read(t, file))
}

func TestASlideShowsTheTextOfItsLayoutAndMaster(t *testing.T) {
	tree := func(shapes string) string { return "<cSld><spTree>" + shapes + "</spTree></cSld>" }
	box := func(content string) string { return "<sp>" + content + "</sp>" }
	unseen := box(`<nvSpPr><nvPr><ph idx="1"/></nvPr></nvSpPr>`+p("Click to edit")) + box(`<nvSpPr><cNvPr hidden="1"/></nvSpPr>`+p("Draft")) +
		box(`<spPr><xfrm><off x="-90" y="0"/><ext cx="80" cy="80"/></xfrm></spPr>`+p("Use our colours")) +
		box(`<p><fld type="slidenum"><t>‹#›</t></fld></p>`) + "<pic/>"
	parts := map[string]string{
		"_rels/.rels":            links("officeDocument", "main.xml"),
		"master.xml":             "<sldMaster>" + tree(unseen+box(p("Confidential"))) + "</sldMaster>",
		"plain.xml":              "<sldLayout>" + tree(unseen) + "</sldLayout>",
		"figures.xml":            `<sldLayout showMasterSp="0">` + tree("<grpSp>"+box(p("In EUR thousands"))+"</grpSp>") + "</sldLayout>",
		"_rels/plain.xml.rels":   links("slideMaster", "master.xml"),
		"_rels/figures.xml.rels": links("slideMaster", "master.xml"),
	}
	var entries string
	var slideLinks []string
	for i, layout := range []string{"plain.xml", "plain.xml", "figures.xml", "plain.xml", "plain.xml"} {
		name := fmt.Sprintf("%d.xml", i+1)
		parts[name] = "<sld/>"
		parts["_rels/"+name+".rels"] = links("slideLayout", layout)
		entries += `<sldId r:id="` + name + `"/>`
		slideLinks = append(slideLinks, "slide", name)
	}
	parts["5.xml"] = `<sld showMasterSp="0"/>`
	parts["main.xml"] = `<presentation ` + linkSpace + `><sldIdLst>` + entries + `</sldIdLst><sldSz cx="900" cy="600"/></presentation>`
	parts["_rels/main.xml.rels"] = links(slideLinks...)
	assert.Equal(t, "# Slide 1\n\n[On slides 1-2, 4] Confidential\n\n# Slide 2\n\n# Slide 3\n\nIn EUR thousands\n\n# Slide 4\n\n# Slide 5", read(t, archive(t, parts)))
}

func TestASlideReadsAsItIsShown(t *testing.T) {
	for want, shape := range map[string]string{
		"[Hidden shape]\nOld": `<grpSp><nvGrpSpPr><cNvPr hidden="1"/></nvGrpSpPr><sp>` + p("Old") + "</sp></grpSp>",
		"a → 5 μg":            `<sp><p><r><rPr><sym typeface="Wingdings"/></rPr><t>a &#xF0E0; 5 </t></r><r><rPr><latin typeface="Symbol"/></rPr><t>m</t></r><r><t>g</t></r></p></sp>`,
	} {
		assert.Equal(t, "# Slide 1\n\n"+want, read(t, archive(t, map[string]string{
			"_rels/.rels":         links("officeDocument", "main.xml"),
			"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
			"_rels/main.xml.rels": links("slide", "1.xml"),
			"1.xml":               "<sld>" + shape + "</sld>",
		})))
	}
}

func TestASubscriptOnASlideIsNoPartOfItsNumber(t *testing.T) {
	assert.Contains(t, read(t, archive(t, map[string]string{
		"_rels/.rels":         links("officeDocument", "main.xml"),
		"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
		"_rels/main.xml.rels": links("slide", "1.xml"),
		"1.xml":               `<sld><cSld><spTree><sp><txBody><p><r><t>101</t></r><r><rPr baseline="-25000"/><t>2</t></r></p></txBody></sp></spTree></cSld></sld>`,
	})), "101_(2)")
}

func TestAPartMayBeInUTF16(t *testing.T) {
	main := `<?xml version="1.0" encoding="UTF-16"?><document><body>` + p("Tea") + "</body></document>"
	main = "\xff\xfe" + strings.Join(strings.Split(main, ""), "\x00") + "\x00"
	assert.Equal(t, "Tea", read(t, archive(t, map[string]string{"_rels/.rels": links("officeDocument", "main.xml"), "main.xml": main})))
}

func TestASlideKeepsItsNumbersChartsAndComments(t *testing.T) {
	item := func(attributes string) string {
		return `<p><pPr><buAutoNum ` + attributes + `/></pPr><r><t>step</t></r></p>`
	}
	points := func(format, value string) string {
		return "<numRef><numCache><formatCode>" + format + `</formatCode><pt idx="0"><v>` + value + "</v></pt></numCache></numRef>"
	}
	file := archive(t, map[string]string{
		"_rels/.rels":         links("officeDocument", "main.xml"),
		"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
		"_rels/main.xml.rels": links("slide", "1.xml"),
		"_rels/1.xml.rels":    links("chart", "chart.xml", "comments", "comments.xml"),
		"1.xml": "<sld " + linkSpace + "><sp>" + item(`startAt="3"`) + item(`startAt="3"`) + p("or") + item(`type="alphaLcPeriod"`) + "</sp>" +
			`<graphicFrame><graphic><graphicData><chart r:id="chart.xml"/></graphicData></graphic></graphicFrame></sld>`,
		"chart.xml":    "<chartSpace><ser><cat>" + points("m/d/yyyy", "46389") + "</cat><val>" + points("0%", "0.25") + "</val></ser></chartSpace>",
		"comments.xml": "<cmLst><cm><text>Old</text></cm><cm><txBody>" + p("New") + "</txBody></cm></cmLst>",
	})
	assert.Equal(t, "# Slide 1\n\n3. step\n4. step\nor\na. step\n\n[chart]\nSeries: 2027-01-02 = 25%\n\nComment: Old\n\nComment: New", read(t, file))
}

func TestAChartKeepsItsUnitAndValues(t *testing.T) {
	const titles = "<chart><title><p><r><t>Sales</t></r></p></title><plotArea><valAx><title><tx><v>EUR millions</v></tx></title></valAx></plotArea></chart>"
	for want, data := range map[string]string{
		"Series: Q1 = 5; 7":          `<chartData><data><strDim><lvl><pt idx="0">Q1</pt></lvl></strDim><numDim><lvl><pt idx="0">5</pt><pt idx="1">7</pt></lvl></numDim></data></chartData>`,
		"Series: 1.10 = 8.2":         `<ser><cat><strRef><pt><v>1.10</v></pt></strRef></cat><val><numRef><pt><v>8.1999999999999993</v></pt></numRef></val></ser>`,
		"[Its values are not read.]": "",
	} {
		assert.Equal(t, "# Slide 1\n\n[chart] Sales\nAxis: EUR millions\n"+want, read(t, archive(t, map[string]string{
			"_rels/.rels":         links("officeDocument", "main.xml"),
			"main.xml":            `<presentation ` + linkSpace + `><sldIdLst><sldId r:id="1.xml"/></sldIdLst></presentation>`,
			"_rels/main.xml.rels": links("slide", "1.xml"),
			"_rels/1.xml.rels":    links("chart", "chart.xml"),
			"1.xml":               "<sld " + linkSpace + `><graphicFrame><graphic><graphicData><chart r:id="chart.xml"/></graphicData></graphic></graphicFrame></sld>`,
			"chart.xml":           "<chartSpace>" + data + titles + "</chartSpace>",
		})))
	}
}

func TestASheetKeepsItsChartsHeadersAndFooters(t *testing.T) {
	file := calltest.Workbook(t, [][]any{{5}}, func(book *excelize.File) {
		require.NoError(t, book.SetHeaderFooter("Sheet1", &excelize.HeaderFooterOptions{
			OddHeader: `&L&"Arial,Bold"&12R&&D&R&KFF0000In EUR thousands`, OddFooter: "&CPage &P of &N&R&D",
		}))
		chart := &excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Values: "Sheet1!$A$1"}}}
		require.NoError(t, book.AddChartSheet("Plot", chart))
	})
	assert.Equal(t, "# Sheet: Sheet1\n\n5\n\n[Page header] R&D In EUR thousands\n\n# Sheet: Plot\n\n[chart]", read(t, file))
}

func TestACellKeepsItsDigitsAndMeaning(t *testing.T) {
	day := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value  any
		format any // a built-in's id, or a code
		want   string
	}{
		{day, 14, "2027-01-02"},
		{day, "d/m/yy;@", "2027-01-02"},
		{day.Add(90 * time.Minute), 22, "2027-01-02 01:30:00"},
		{0.75, "h:mm AM/PM", "18:00:00"},
		{1.5, "[h]:mm", "36:00:00"},
		{0.256, 9, "25.6%"},
		{1234.5678, 3, "1234.5678"},
		{0.1 + 0.2, 0, "0.3"},
		{8595602512225, 1, "8595602512225"},
		{123456789.012, 4, "123456789.012"},
		{1234567890123456789, 0, "1234567890123456789"},
		{0.123456789012, 10, "12.3456789012%"},
		{83.456 / 86400, "mm:ss.000", "00:01:23.456"},
		{83.4 / 86400, 47, "00:01:23.400"},
		{1234567, `#,##0,"K"`, "1234567"},
		{-1234.5, `[$€-407] #,##0;[Red]([$€-407] #,##0)`, "-1234.5 €"},
		{12.345, `"$"#,##0.00`, "12.345 $"},
		{501, "00000", "00501"},
		{7.5, "00", "7.5"},
		{-0.25, "[h]:mm", "-0.25 days"},
		{5.5, `0.0\ \k\m`, "5.5 km"},
		{12.5, `0.0"%"`, "12.5 %"},
		{5, `General" °C"`, "5 °C"},
		{5, `0.00\ [$PLN]`, "5 PLN"},
		{5, "Standard", "5"},
		{5, `0 "days"`, "5 days"},
		{"n/a", 14, "n/a"},
		{true, 0, "TRUE"},
	} {
		file := calltest.Workbook(t, [][]any{{c.value}}, func(book *excelize.File) {
			style := &excelize.Style{}
			if code, isCode := c.format.(string); isCode {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := book.NewStyle(style)
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", "A1", "A1", id))
		})
		assert.Equal(t, "# Sheet: Sheet1\n\n"+c.want, read(t, file), c.format)
	}
}

func TestSheetsAsPeopleLayThemOut(t *testing.T) {
	rows := [][]any{
		{"Sales report"}, {},
		{"Shop", "North", nil, "Total"}, {nil, "Q1", "Q2"},
		{"A", 1, 2}, {nil, 3, nil, 3}, {},
		{"B", 4, 5, 9}, {},
		{"Staff"}, {"Name", "Age"}, {"Ann", 30},
	}
	file := calltest.Workbook(t, rows, func(book *excelize.File) {
		for _, cells := range []string{"A1:D1", "B3:C3", "A5:A6", "B6:C6"} {
			first, last, _ := strings.Cut(cells, ":")
			require.NoError(t, book.MergeCell("Sheet1", first, last))
		}
		require.NoError(t, book.SetCellFormula("Sheet1", "D5", "B5+C5"))
		require.NoError(t, book.SetRowVisible("Sheet1", 8, false))
		_, err := book.NewSheet("Old")
		require.NoError(t, err)
		require.NoError(t, book.SetSheetVisible("Old", false))
	})
	assert.Equal(t, `# Sheet: Sheet1

Sales report

| Row | Shop | North / Q1 | North / Q2 | Total |
|---|---|---|---|---|
| 5 | A | 1 | 2 | [not calculated: =B5+C5] |
| 6 | A | 3 | [merged] | 3 |
| 8 (hidden) | B | 4 | 5 | 9 |

[A10] Staff

| Row | Name | Age |
|---|---|---|
| 12 | Ann | 30 |

# Sheet: Old (hidden)

[No cell has a value.]`, read(t, file))
}

func TestAnUpperHeaderRowTellsColumnsApart(t *testing.T) {
	file := calltest.Workbook(t, [][]any{{nil, "North", nil, "South"}, {"Shop", "Q1", "Q2", "Q1", "Q2"}, {"A", 1, 2, 3, 4}})
	assert.Contains(t, read(t, file), "| Row | Shop | North / Q1 | Q2 | South / Q1 | Q2 |")
}

func TestAFormulaLeadsToTheCellsThatItNames(t *testing.T) {
	rows := [][]any{
		{nil, "Rate", nil, nil, 0.2}, {},
		{nil, "Item", nil, "Net", "Fee", "Tax"},
		{nil, "Tea", nil, 10, 3},
	}
	file := calltest.Workbook(t, rows, func(book *excelize.File) {
		require.NoError(t, book.SetCellFormula("Sheet1", "F4", "D4*E1"))
	})
	assert.Equal(t, "# Sheet: Sheet1\n\n[B1] Rate\t[E1] 0.2\n\n"+
		"| Row | Item (column B) | Net (column D) | Fee | Tax |\n|---|---|---|---|---|\n"+
		"| 4 | Tea | 10 | 3 | [not calculated: =D4*E1] |", read(t, file))
}

func TestTablesSideBySide(t *testing.T) {
	declare := func(book *excelize.File) {
		require.NoError(t, book.AddTable("Sheet1", &excelize.Table{Range: "A1:B2"}))
		require.NoError(t, book.AddTable("Sheet1", &excelize.Table{Range: "C1:D2"}))
	}
	mergeTitle := func(book *excelize.File) { require.NoError(t, book.MergeCell("Sheet1", "A1", "E1")) }
	for name, c := range map[string]struct{ file, want string }{
		"each with its labels": {
			calltest.Workbook(t, [][]any{{"Sales"}, {"Shop", "Sum", nil, "Item", "Sold"}, {"A", 1, nil, "Tea", 2}}, mergeTitle),
			"[In columns A to B] Sales | Row | Shop | Sum | | 3 | A | 1 | [In columns D to E] | Row | Item (column D) | Sold | | 3 | Tea | 2 |",
		},
		"the same names": {
			calltest.Workbook(t, [][]any{{"x", "y", nil, "x", "y"}, {1, 2, nil, 3, 4}}),
			"[In columns A to B] | Row | x | y | | 2 | 1 | 2 | [In columns D to E] | Row | x (column D) | y | | 2 | 3 | 4 |",
		},
		"one starts lower": {
			calltest.Workbook(t, [][]any{{"x", "y"}, {1, 2}, {3, 4, nil, "Year", "Rate"}, {5, 6, nil, 2020, 7}}),
			"[In columns A to B] | Row | x | y | | 2 | 1 | 2 | | 3 | 3 | 4 | | 4 | 5 | 6 | [In columns D to E] | Row | Year (column D) | Rate | | 4 | 2020 | 7 |",
		},
		"declared, with no gap": {
			calltest.Workbook(t, [][]any{{"a", "b", "c", "d"}, {1, 2, 3, 4}}, declare),
			"[In columns A to B] | Row | a | b | | 2 | 1 | 2 | [In columns C to D] | Row | c (column C) | d | | 2 | 3 | 4 |",
		},
		"spacers within one table": {
			calltest.Workbook(t, [][]any{{"Item", nil, "Plan", "Real", nil, "Plan", "Real"}, {"Rent", nil, 1, 2, nil, 3, 4}}),
			"| Row | Item | Plan (column C) | Real | Plan (column F) | Real | | 2 | Rent | 1 | 2 | 3 | 4 |",
		},
	} {
		words := slices.DeleteFunc(strings.Fields(read(t, c.file)), func(word string) bool { return strings.HasPrefix(word, "|-") })
		assert.Equal(t, "# Sheet: Sheet1 "+c.want, strings.Join(words, " "), name)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	locked, err := excelize.Encrypt([]byte(calltest.Workbook(t, nil)), &excelize.Options{Password: "word"})
	require.NoError(t, err)
	good := document(t, p("text"))
	for name, c := range map[string]struct{ file, want string }{
		"password":     {string(locked), "needs a password"},
		"old format":   {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Office format"},
		"OpenDocument": {archive(t, map[string]string{"mimetype": "", "content.xml": ""}), "OpenDocument"},
		"other ZIP":    {archive(t, map[string]string{"a.txt": ""}), "not a docx"},
		"cut":          {good[:len(good)/2], "damaged"},
		"broken XML":   {document(t, "<p>"), "damaged"},
		"bomb":         {document(t, strings.Repeat("<p/>", 3<<20)), "expands to over"},
		"deep":         {document(t, strings.Repeat("<sdt>", 1000)), "too intricate"},
		"wide span":    {document(t, `<tbl><tr><tc><tcPr><gridSpan val="999999999"/></tcPr></tc></tr></tbl>`), "too intricate"},
		"a preview's format": {
			archive(t, map[string]string{"_rels/.rels": links("officeDocument", "a.xml"), "a.xml": `<workbook xmlns="http://schemas.microsoft.com/office/excel/2006/2"/>`}),
			"preview of Office 2007",
		},
		"repeated text": {
			calltest.Workbook(t, slices.Repeat([][]any{{strings.Repeat("x", 30_000)}}, 1200)), "too large",
		},
	} {
		_, _, err := office.Read(t.Context(), []byte(c.file))
		assert.ErrorContains(t, err, c.want, name)
	}
}

func FuzzWord(f *testing.F) {
	f.Add(`<tbl><tr><trPr><gridBefore val="1"/><tblHeader/></trPr><tc><tcPr><vMerge/><gridSpan val="2"/></tcPr>` + p("a") + "</tc></tr><tr/></tbl>")
	f.Add(`<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><r><inline><graphic><graphicData><chart/></graphicData></graphic></inline></r></p>`)
	f.Fuzz(func(t *testing.T, body string) {
		_, pages, err := office.Read(t.Context(), []byte(document(t, body)))
		require.True(t, err != nil || len(pages) == 1)
	})
}

func TestASheetKeepsWhatItsFormatsAndTextBoxesSay(t *testing.T) {
	file := calltest.Workbook(t, [][]any{{"Item", "Qty"}, {"Nuts", 5}, {"", 6}}, func(book *excelize.File) {
		struck, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Strike: true}})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "A2", "A2", struck))
		require.NoError(t, book.SetCellRichText("Sheet1", "A3", []excelize.RichTextRun{
			{Text: "10"}, {Text: "3", Font: &excelize.Font{VertAlign: "superscript"}}, {Text: " 7"}, {Text: "8", Font: &excelize.Font{VertAlign: "subscript"}},
			{Text: " "}, {Text: "pins", Font: &excelize.Font{Strike: true}},
		}))
		require.NoError(t, book.AddShape("Sheet1", &excelize.Shape{Cell: "D1", Type: "rect", Paragraph: []excelize.RichTextRun{{Text: "Without VAT"}}}))
	})
	assert.Equal(t, "# Sheet: Sheet1\n\n| Row | Item | Qty |\n|---|---|---|\n| 2 | ~~Nuts~~ | 5 |\n| 3 | 10^(3) 7_(8) ~~pins~~ | 6 |\n\n[Text box] Without VAT", read(t, file))
}

func TestASheetMayLinkToADrawingThatIsLeftOut(t *testing.T) {
	file := calltest.Workbook(t, [][]any{{"Tea"}}, func(book *excelize.File) {
		book.Pkg.Store("xl/worksheets/_rels/sheet1.xml.rels", []byte(links("drawing", "../drawings/drawing1.xml")))
	})
	assert.Equal(t, "# Sheet: Sheet1\n\nTea", read(t, file))
}
