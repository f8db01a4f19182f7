package office_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/toolkit/internal/office"
)

const rtfStart = `{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Gothic;}{\f3\fcharset2{\*\panose 05}Symbol;}{\f4\fcharset2 Wingdings;}}` +
	`{\colortbl;\red0;}{\stylesheet{\s2\b heading 2;}}{\info{\author Ann}}{\*\generator Pad;}` + "\r\n"

var rtfCases = map[string]struct{ body, want string }{
	"paragraphs":               {`one\par tw` + "\r\n" + `o\line three\` + "\nfour", "one\n\ntwo\nthree\n\nfour"},
	"escapes":                  {`\{a\}\\ caf\'e9\~\ldblquote x\rdblquote`, `{a}\ café “x”`},
	"fonts' charsets":          {`{\f1\'c4\'e0} {\f2\'93\'fa\'96\{} \'e9`, "Да 日本 é"},
	"Unicode":                  {`\u1044?\u-10179\'3f\u-8704?{\uc2\u26085\'93\'fa}{\uc0\u233 x}`, "Д😀日éx"},
	"raw UTF-8":                {`José \'e9 {\f1 日本\'c4}{\*\x é}\u233é😀`, "José é 日本Дé😀"},
	"raw UTF-8, and a picture": {"é{\\pict\\bin3 \xff\xd8\xff}", "é[image]"},
	"raw code page":            {"\x84gro\xdf\x93 {\\f1\xc4\xe0}", "„groß“ Да"},
	"headings":                 {`\s2 Terms\par\pard\outlinelevel0 Top\par\pard text`, "## Terms\n\n# Top\n\ntext"},
	"text of a shape":          {`a{\shp{\*\shpinst{\sp{\sn wzName}{\sv S}}{\sp{\sn gtextUNICODE}{\sv Draft}}}}`, "a\n\n[Text box] Draft"},
	"subscripts":               {`101{\sub 2} CO\sub 2\nosupersub  7{\dn4 8}`, "101_(2) CO2 7_(8)"},
	"changes":                  {`a{\deleted b}{\v c}{\revised d}\strike e\strike0 10{\super 3}`, "ad~~e~~10^(3)"},
	"fields":                   {`{\field{\*\fldinst PAGE}{\fldrslt 7}}{\pict\bin3 }}}}!`, "7[image]!"},
	"picture, and its copy for older readers": {`{\*\shppict{\pict 00}}{\nonshppict{\pict 00}}`, "[image]"},
	"button":                     {`a {\field{\*\fldinst {MACROBUTTON NoMacro [Pay }{\b 30 \'80]}}{\fldrslt}} b`, "a [Pay 30 €] b"},
	"button with no result part": {`{\field{\*\fldinst GOTOBUTTON end See the end }}.`, "See the end."},
	"button with a result":       {`{\field{\*\fldinst MACROBUTTON m Go}{\fldrslt Go}}`, "Go"},
	"field within a button":      {`{\field{\*\fldinst MACROBUTTON m Page {\field{\*\fldinst PAGE}{\fldrslt 7}}}}`, "Page 7"},
	"field that shows nothing":   {`a{\field{\*\fldinst SET x "y"}{\fldrslt}}`, "a"},
	"symbol field":               {`{\field{\*\fldinst\f3 SYMBOL 163 \\f "Symbol" \\s 10}{\fldrslt\f3}}5{\field{\*\fldinst SYMBOL 128}}`, "≤5€"},
	"equation field":             {`{\field{\*\fldinst EQ \\f(1,2)}{\fldrslt}}`, `[Word EQ field: \f(1,2)]`},
	"link": {
		`{\field{\*\fldinst{HYPERLINK "https://a.example/" \\l "fees"}}{\fldrslt{\ul the }\plain\strike old}} one`,
		"[the ~~old~~](https://a.example/#fees) one",
	},
	"link within the document": {`{\field{\*\fldinst HYPERLINK \\l "top"}{\fldrslt Top}}`, "Top"},
	"link over two paragraphs": {`{\field{\*\fldinst HYPERLINK "u"}{\fldrslt a\par {\field{\*\fldinst PAGE}{\fldrslt 7}}}}`, "[a](u)\n\n[7](u)"},
	"check boxes": {
		`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25{\*\ffname a}\ffdefres1}}}{\fldrslt}}` +
			`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres0\ffdefres1}}}{\fldrslt}}`,
		"☒☐",
	},
	"drop-down list": {`{\field{\*\fldinst FORMDROPDOWN {\*\formfield{\fftype2\ffres1{\*\ffl Basic}{\*\ffl Full}}}}{\fldrslt}}`, "Full"},
	"symbol fonts":   {`{\f3\'b3} 5 {\f3 m}g {\f3\u-3987\'6d}m {\f4\'fc\'21}`, "≥ 5 μg μm ✓[symbol 21 of Wingdings]"},
	"equation":       {`a {\mmath{\*\moMath{\mr 1}}}`, "a [An equation is not shown.]"},
	"notes":          {`{\header Acme}a{\footnote b}c`, "a[^footnote 2]c\n\n[Page header] Acme\n\n[^footnote 2]: b"},
	"table": {
		`\trowd\clvmgf\cellx100\cellx300\intbl Plan\cell Price\cell\row` +
			`\trowd\clvmrg\cellx100\cellx200\cellx300\cell Month\cell Year\cell\row` +
			`\intbl A\par B\cell\cell 50\cell\trowd\cellx100\cellx200\cellx300\row\pard End`,
		"| Plan | Price / Month | Price / Year |\n|---|---|---|\n| A<br>B |  | 50 |\n\nEnd",
	},
}

func TestRTF(t *testing.T) {
	for name, c := range rtfCases {
		assert.Equal(t, c.want, read(t, rtfStart+c.body+"}\x00"), name)
	}
	assert.Equal(t, "Да", read(t, "\ufeff\r\n"+`{\rtf1\ansicpg1251 \'c4\'e0}`))
}

func TestARefusedRTFNamesItsCause(t *testing.T) {
	for want, file := range map[string]string{
		"incomplete":       rtfStart + "text",
		"too intricate":    rtfStart + strings.Repeat("{", 5000),
		"unknown encoding": `{\rtf1\ansicpg7 \'c4}`,
	} {
		_, _, err := office.Read(t.Context(), []byte(file))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRTF(f *testing.F) {
	for _, c := range rtfCases {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		_, pages, err := office.Read(t.Context(), []byte(rtfStart+body+"}"))
		assert.True(t, err != nil || len(pages) == 1)
	})
}
