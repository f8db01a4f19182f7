package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/toolkit/internal/extract"
)

const (
	struck    = "{text-decoration:line-through}"
	prices    = `<p id=offer><span class="old price">30</span> 20`
	priceRows = "<table><tr><th>Item<th>Price<tr class=x><td>Tea<td>4</table>"
	priceHead = "| Item | Price |\n|---|---|\n"
)

var styleCases = map[string]struct{ sheet, body, want string }{
	"class":            {".old" + struck, prices, "~~30~~ 20"},
	"steps":            {"h1, body #offer > span:nth-child(2n + 1)" + struck, prices, "~~30~~ 20"},
	"siblings":         {"b + i, b ~ u" + struck, "<b>a</b> <i>b</i> <i>c</i> <u>d</u>", "**a** *~~b~~* *c* ~~d~~"},
	"any of":           {"span:where(.new, .old)" + struck, prices, "~~30~~ 20"},
	"other element":    {"div .old, .old::after, .old:hover" + struck, prices, "30 20"},
	"more specific":    {"p .old{text-decoration:none} .old" + struck, prices, "30 20"},
	"later":            {".old" + struck + ".price{text-decoration:none}", prices, "30 20"},
	"important":        {".old{TEXT-DECORATION-LINE: Line-Through !important} p .old{text-decoration:none}", prices, "~~30~~ 20"},
	"layer":            {".old" + struck + "@layer base{p .old{text-decoration:none}}", prices, "~~30~~ 20"},
	"nested":           {"#offer{color:red; .price{&.old" + struck + "}}", prices, "~~30~~ 20"},
	"after errors":     {"<!-- @import 'a}'; a{*zoom:1;;x} b:odd(){top:0} /* } */ .old" + struck + "-->", prices, "~~30~~ 20"},
	"for a screen":     {"@media screen{.old" + struck + "}", prices, "~~30~~ 20"},
	"for print":        {"@media print{.old" + struck + "}", prices, "30 20"},
	"escaped name":     {`.a\:x` + struck, `<span class="a:x">30</span>`, "~~30~~"},
	"struck twice":     {".x" + struck, "<del class=x>3</del> <span class=x><b class=x>4</b></span>", "~~3~~ ~~**4**~~"},
	"struck row":       {".x" + struck, priceRows, priceHead + "| ~~Tea~~ | ~~4~~ |"},
	"struck list":      {".x" + struck, "<ul class=x> <li>a <b>b</b> <li>c</ul>", "- ~~a **b**~~\n- ~~c~~"},
	"raised":           {".x{vertical-align:super}", "10<span class=x>3</span>", "10^(3)"},
	"raised twice":     {"sup{vertical-align:super}", "10<sup>3</sup>", "10^(3)"},
	"lowered":          {".x{vertical-align:sub}", "101<span class=x>2</span> CO<span class=x>2</span>", "101_(2) CO2"},
	"cents":            {".x{vertical-align:top;font-size:60%}", "<span class=x>$</span>19<span class=x>99</span>", "$19^(99)"},
	"moved up":         {".x{position:relative;top:-.5em;font-size:75%}", "10<span class=x>3</span>", "10^(3)"},
	"blocks":           {".x{display:block}", "<span class=x>1</span><span class=x>2</span>", "1 2"},
	"boxes in a row":   {"p{display:flex}", "<p><span>12</span><span>34</span><span>.5</span>", "12 34.5"},
	"hidden":           {".x{display:none}", "5<span class=x>9<b class=x>!</b></span>", "5 [hidden: 9**!**]"},
	"hidden row":       {".x{display:none}", priceRows, priceHead + "| [hidden: Tea] | [hidden: 4] |"},
	"hidden in a cell": {"b{visibility:hidden}", "<table><tr><th>A<th>B<tr><td>1<td>2<b>3</b></table>", "| A | B |\n|---|---|\n| 1 | 2 **[hidden: 3]** |"},
	"tabs": {
		".tab{display:none} .tab.on{display:block}", `<div class="tab on">a</div><div class=tab><h2>b</h2>c</div><div class=tab role=tabpanel>d</div>`,
		"a\n\n[Start of hidden text]\n\n## b\n\nc\n\n[End of hidden text]\n\nd",
	},
	"on wide screens":   {".x{display:none} @media (min-width:40em){.x{display:inline}}", "1<span class=x>2</span>", "1 2"},
	"on narrow screens": {"@media (max-width:40em){p{display:none}}", "<p>a", "a"},
	"permalink":         {"a{visibility:hidden}", "<h2>Terms<a href=#terms> ¶</a></h2>", "## Terms"},
	"until loaded":      {"body{display:none}", "<p>a", "a"},
	"common classes": {
		"", `<span class=line-through>3</span> 2<span class=align-super>8</span> <span class="hidden md:inline">a</span> <span class=d-none>b</span>`,
		"~~3~~ 2^(8) a [hidden: b]",
	},
	"added currency":           {`.x::before{content:"\20AC "} .x:after{content:'.00'}`, "<span class=x>5</span>", "€5.00"},
	"added words":              {`p > ::after{content:"Sold " "out" !important}`, "<p><b>Tea</b>", "**Tea Sold out**"},
	"added minus":              {`.x::before{content:"-"}`, "<span class=x>$5</span> <span class=x>Home</span><ul><li class=x>5</ul>", "-$5 Home\n\n- 5"},
	"added tick":               {`.x td+td::after{content:"✓"}`, priceRows, priceHead + "| Tea | 4✓ |"},
	"added attribute":          {`p::after{content:attr(data-unit) / "weight"}`, "<p data-unit=kg>5", "5 kg"},
	"added counter":            {`p::before{content:"Step " counter(n) ": "} p::after{content:counters(n, ".")}`, "<p>Mix", "Step [number]: Mix"},
	"added and raised":         {`p::after{content:"99";vertical-align:super}`, "<p>19", "19^(99)"},
	"added to a list":          {`ul::before{content:"Sizes"}`, "<ul><li>S<li>M</ul>", "- Sizes\n- S\n- M"},
	"added and undone":         {`.old::before{content:"$"} #offer .old::before{content:none}`, prices, "30 20"},
	"ornaments":                {`p::before{content:"\f101"} p::after{content:" » "}`, "<p>5", "5"},
	"toggle":                   {`summary::after{content:"Expand"}`, "<details><summary>a</summary>b</details>", "a\n\nb"},
	"icon by its name":         {`p::before{content:"home";font-family:"Material Icons"}`, "<p>a", "a"},
	"added but unseen":         {`p::before{content:"Tip";opacity:0} p:hover::after{content:"Tip"} @media print{p::after{content:"Tip"}}`, "<p>a", "a"},
	"a common class redefined": {".hidden{display:inline}", "<span class=hidden>a</span>", "a"},
}

func TestAPagesOwnStylesAreApplied(t *testing.T) {
	for name, c := range styleCases {
		got, err := readHTML(t.Context(), "<style>"+c.sheet+"</style>"+c.body)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestStylesSeeWhatIsAroundTheMainContent(t *testing.T) {
	page := "<style>.sale .old" + struck + "</style><div class=sale><main>" + prices
	document, err := extract.Read(t.Context(), extract.Source{Data: []byte(page), ContentType: "text/html", View: extract.View{MainOnly: true}})
	require.NoError(t, err)
	assert.Equal(t, "~~30~~ 20", document.Text())
}

func TestStylesThatCostTooMuchAreReported(t *testing.T) {
	read := func(sheet, body string) extract.Document {
		document, err := extract.Read(t.Context(), extract.Source{Data: []byte("<style>" + sheet + "</style>" + body), ContentType: "text/html"})
		require.NoError(t, err)
		return document
	}
	document := read("h1 "+strings.Repeat("div ", 20)+struck, strings.Repeat("<div>", 200)+"text")
	assert.Equal(t, "text", document.Text())
	assert.Contains(t, document.Caveat, "styles are too intricate")

	var sheet, body strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&sheet, "body .c%d%s", i, struck)
		fmt.Fprintf(&body, "<p class=c%d>x", i)
	}
	document = read(sheet.String(), body.String())
	assert.Equal(t, 10_000, strings.Count(document.Text(), "~~x~~"))
	assert.Empty(t, document.Caveat)
}

func TestARuleThatIsNotAppliedIsReported(t *testing.T) {
	for sheet, isReported := range map[string]bool{
		"p:has(.price) .old" + struck:                 true,
		".old:has(+ b){vertical-align:super}":         true,
		`:is(body p) .old::before{content:"$"}`:       true,
		"li:has(input:checked)" + struck:              false,
		"p:has(.price){display:flex;font-size:small}": false,
	} {
		document, err := extract.Read(t.Context(), extract.Source{Data: []byte("<style>" + sheet + "</style>" + prices), ContentType: "text/html"})
		require.NoError(t, err)
		assert.Equal(t, "30 20", document.Text(), sheet)
		assert.Equal(t, isReported, document.Caveat != "", sheet)
	}
}

func TestAmountsThatALinkedSheetPartsStayApart(t *testing.T) {
	for body, c := range map[string]struct {
		want      string
		hasCaveat bool
	}{
		"<span class=a>30</span><span class=b>20</span>":                   {"30 20", false},
		"$19<span class=cents>99</span>":                                   {"$19 99", false},
		"<span class=a>30 €</span><!----><span class=b>20 €</span>":        {"30 € 20 €", true},
		"<span class=a>$30</span><span><span class=c>$</span>20</span>":    {"$30 $20", true},
		"<div class=a>$30</div> <div class=b>$20</div>":                    {"$30\n\n$20", true},
		"<del class=a>$30</del><span class=b>$20</span>":                   {"~~$30~~ $20", false},
		"<span class=a>19</span><span class=b>.99</span>":                  {"19.99", false},
		"<span class=digit>1</span><span class=digit>2</span><sup>3</sup>": {"12^(3)", false},
	} {
		document, err := extract.Read(t.Context(), extract.Source{Data: []byte("<link rel=stylesheet href=a.css>" + body), ContentType: "text/html"})
		require.NoError(t, err)
		assert.Equal(t, c.want, document.Text())
		assert.Equal(t, c.hasCaveat, document.Caveat != "", body)
	}
}

func TestAGuessedEncodingHidesNoOtherCaveat(t *testing.T) {
	page := "<style>p:has(b)" + struck + "</style><p>caf\xe9"
	document, err := extract.Read(t.Context(), extract.Source{Data: []byte(page), ContentType: "text/html; charset=utf-8"})
	require.NoError(t, err)
	assert.Contains(t, document.Caveat, "styles are too intricate")
	assert.Contains(t, document.Caveat, "windows-1252")
}

func FuzzStyles(f *testing.F) {
	for _, c := range styleCases {
		f.Add(c.sheet, c.body)
	}
	f.Fuzz(func(t *testing.T, sheet, body string) {
		_, _ = readHTML(t.Context(), "<style>"+sheet+"</style>"+body) // it must not panic or hang
	})
}
