package web_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheMainContentComesFirst(t *testing.T) {
	const menu = `<a href=/a>Home</a> <a href=/b>Prices</a>`
	for name, c := range map[string]struct{ page, want string }{
		"main":         {"<div>" + menu + "</div><main><nav>" + menu + "</nav><p>The text.</main>Fine print", "The text."},
		"no landmark":  {`<header>` + menu + `</header><div class="left sidebar">` + menu + "</div><p>The text.<footer>Fine print</footer>", "The text."},
		"article":      {"<nav>" + menu + "</nav><article><header><h1>Title</h1></header><aside>A warning.</aside><footer>By Ann</footer></article>", "# Title\n\nA warning.\n\nBy Ann"},
		"unnamed menu": {"<ul>" + strings.Repeat("<li>"+menu, 20) + "</ul><p>" + strings.Repeat("Text.", 200), strings.Repeat("Text.", 200)},
		"title before": {"<div id=header><h1>mv</h1><p>Moves a file.<nav>" + menu + "</nav></div><main>The long text of it.</main>", "# mv\n\nMoves a file.\n\nThe long text of it."},
		"bare title":   {"<div>" + menu + "</div><h1>mv</h1><main>The text.</main>", "# mv\n\nThe text."},
		"site's name":  {"<header><div><h1>Shop</h1></div>" + menu + "</header><div><h1><a href=/>Shop</a></h1></div><main>The text.</main>", "The text."},
		"main in name": {"<nav>" + menu + "</nav><main>Hi</main><p>The text is outside.", "Hi\n\nThe text is outside."},
	} {
		address := serve(t, page("text/html", c.page))
		got := fetched(t, args{"url": address})
		assert.Equal(t, c.want, got.Text, name)
		assert.Contains(t, got.Note, "whole_page", name)
		assert.Contains(t, fetched(t, args{"url": address, "whole_page": true}).Text, "[Home]("+address+"/a)", name)
	}
	assert.Contains(t, fetched(t, args{"url": serve(t, page("text/html", "<nav>"+menu+"</nav>"))}).Text, "Home")
}

func TestAddressesAreKeptWhileTheyAreFew(t *testing.T) {
	const paragraph = `<p><a href=/other title=Other>other</a> <a href=#here>here</a> <img src=/a.png alt=cup>`
	few := serve(t, page("text/html", paragraph))
	assert.Equal(t, "[other]("+few+"/other) here cup", fetched(t, args{"url": few}).Text)

	many := serve(t, page("text/html", strings.Repeat(paragraph, 100)))
	got := fetched(t, args{"url": many})
	assert.NotContains(t, got.Text, "http")
	assert.Contains(t, got.Note, "Set links")
	assert.Contains(t, fetched(t, args{"url": many, "links": true}).Text, "![cup]("+many+"/a.png)")
}

func manual() string {
	var page strings.Builder
	page.WriteString("<main><h1>Manual</h1><p>See also the function <code>f150</code> below.")
	for i := range 200 {
		fmt.Fprintf(&page, `<h2>f%d<a id=f%[1]d href="#f%[1]d">#</a></h2><p>Résumé of %[1]d. %s<pre># a comment</pre><h3>Notes</h3>`, i, strings.Repeat("Words. ", 40))
	}
	return page.String() + "<p>It returns a Vec&lt;T&gt;.</main><footer id=contact>Write to us.</footer>"
}

func TestAFragmentLeadsToItsSection(t *testing.T) {
	address := serve(t, page("text/html", manual()))
	got := fetched(t, args{"url": serve(t, redirect(address)) + "#f150"})
	assert.Regexp(t, `^## f150\n\nRésumé of 150(?s:.*)### Notes\s*$`, got.Text)
	assert.NotContains(t, got.Text, "f151")
	assert.Regexp(t, `^## f151\n`, fetched(t, args{"url": got.URL, "offset": got.NextOffset}).Text)

	assert.Equal(t, "Write to us.", fetched(t, args{"url": address + "#contact"}).Text)
	assert.Contains(t, fetched(t, args{"url": address + "#absent"}).Note, "no #absent")
	assert.Equal(t, "## Set-up, again\nb", fetched(t, args{"url": serve(t, page("text/plain", "a\n## Set-up, again\nb")) + "#set-up-again"}).Text)
}

func TestAFragmentLeadsToItsDefinition(t *testing.T) {
	address := serve(t, page("text/html", `<dl><dt id=q>-q<dd><dt>--quiet<dd>Say less.<dd>Or nothing.`+
		`<dt><a id=v></a>-v<dd>Say more:<dl><dt id=vv>-vv<dd>All.</dl></dl><p>Other text.<dl><dt id=last>-z<dd>Zip.</dl>`))
	for fragment, want := range map[string]string{
		"#q":    "-q --quiet Say less. Or nothing.",
		"#v":    "-v Say more: -vv All.",
		"#vv":   "-vv All.",
		"#last": "-z Zip.",
	} {
		got := fetched(t, args{"url": address + fragment}).Text
		assert.Equal(t, want, strings.Join(strings.Fields(got), " "), fragment)
	}
	next := fetched(t, args{"url": address + "#q"}).NextOffset
	assert.Regexp(t, `^-v\n`, fetched(t, args{"url": address, "offset": next}).Text)
}

func TestFindGivesPlacesToReadFrom(t *testing.T) {
	address := serve(t, page("text/html", manual()))
	found := fetched(t, args{"url": address, "find": "F150"}).Text
	places := regexp.MustCompile(`\[offset=(\d+)\] (.*)`).FindAllStringSubmatch(found, -1)
	require.Len(t, places, 2)
	assert.Equal(t, []string{"## f150", "# Manual"}, []string{places[0][2], places[1][2]})
	offset, _ := strconv.Atoi(places[0][1])
	assert.Regexp(t, `^## f150\n`, fetched(t, args{"url": address, "offset": offset}).Text)

	for find, want := range map[string]string{"function f150 below": ": 1.", "Vec<T>": ": 1.", "words": "first 20", "(absent": "Nothing matches"} {
		assert.Contains(t, fetched(t, args{"url": address, "find": find}).Text, want, find)
	}
}

func TestFindSeesThroughMarkdown(t *testing.T) {
	address := serve(t, page("text/html", `<p><code>wait_time</code> (<code>integer</code>)<p>cut(<em>text</em>, <b>at</b>)`+
		`<p>See the <a href=/terms>full terms</a>, then sign.<table><tr><th>Use<th>Gives<tr><td><code>a || b</code><td>ab</table>`))
	for _, find := range []string{"wait_time (integer)", "cut(text, at)", "cut(*text*", "the full terms, then", "a || b"} {
		assert.Contains(t, fetched(t, args{"url": address, "find": find}).Text, ": 1.", find)
	}
	for _, find := range []string{"waittime", "wait time", "cut(at", "a | b"} {
		assert.Contains(t, fetched(t, args{"url": address, "find": find}).Text, "Nothing matches", find)
	}
}

func TestFindShowsWhatATermMeans(t *testing.T) {
	address := serve(t, page("text/html", "<dl><dt><code>timeout</code><dd><p>How long to wait. The default is 500.<dt>retries<dd>The default is 3.</dl>"))
	assert.Contains(t, fetched(t, args{"url": address, "find": "timeout"}).Text, "`timeout`\nHow long to wait. The default is 500.\nretries\n")
}

func TestFindShowsMoreOfEachPlaceWhenThereAreFew(t *testing.T) {
	meaning := strings.Repeat("It bounds the wait. ", 30) + "The default is 500."
	for name, entry := range map[string]string{
		"paragraph": "<p><code>timeout</code> " + meaning,
		"row":       "<table><tr><th>Option<th>Meaning<tr><td>timeout<td>" + meaning + "</table>",
		"heading":   "<h2>timeout</h2><p>" + meaning,
	} {
		few := serve(t, page("text/html", strings.Repeat(entry, 3)))
		assert.Contains(t, fetched(t, args{"url": few, "find": "timeout"}).Text, meaning, name)

		many := serve(t, page("text/html", strings.Repeat(entry, 19)))
		assert.Less(t, len(fetched(t, args{"url": many, "find": "timeout"}).Text), 10_000, name)
	}
}

func TestFindShowsEachMatchOfALongLineOnce(t *testing.T) {
	padding := strings.Repeat("x", 450)
	found := fetched(t, args{"url": serve(t, page("text/plain", "key1"+padding+"key2"+strings.Repeat(padding, 9)+"key3")), "find": "key"}).Text
	assert.Contains(t, found, ": 2.")
	assert.Equal(t, []string{"key1", "key2", "key3"}, regexp.MustCompile(`key\d`).FindAllString(found, -1))
}

func TestALaterPartOfATableHasItsHeader(t *testing.T) {
	for contentType, c := range map[string]struct{ page, want string }{
		"text/html": {"<table><tr><th>Item<th>Price" + strings.Repeat("<tr><td>Tea<td>4", 3000), "| Item | Price |\n| Tea | 4 |"},
		"text/csv":  {"Item,Price\n" + strings.Repeat("Tea,4\n", 5000), "Item,Price\nTea,4"},
	} {
		address := serve(t, page(contentType, c.page))
		next := fetched(t, args{"url": address}).NextOffset
		assert.True(t, strings.HasPrefix(fetched(t, args{"url": address, "offset": next}).Text, c.want), contentType)
		assert.Contains(t, fetched(t, args{"url": address, "find": "tea"}).Text, c.want, contentType)
	}
}

func TestAMetaRefreshIsFollowed(t *testing.T) {
	pages := http.NewServeMux()
	pages.Handle("/old", page("text/html", `<meta http-equiv=Refresh content="3; URL='new'">Moved.`))
	pages.Handle("/new", page("text/html", `<meta http-equiv=refresh content="60; url=/new">Here.`))
	pages.Handle("/long", page("text/html", `<meta http-equiv=refresh content="900;url=/new">`+strings.Repeat("Stay. ", 200)))
	pages.Handle("/ping", page("text/html", `<meta http-equiv=refresh content="0;url=/pong">`))
	pages.Handle("/pong", page("text/html", `<meta http-equiv=refresh content="0;url=/ping">`))
	pages.Handle("/file", page("text/html", `<meta http-equiv=refresh content="0;url=file://`+t.TempDir()+`">`))
	address := serve(t, pages.ServeHTTP)
	assert.Equal(t, "URL: "+address+"/new\n\nHere.", fetcher(t).OK(t, "fetch_page", args{"url": address + "/old"}))
	assert.Contains(t, fetched(t, args{"url": address + "/long"}).Text, "Stay.")
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": address + "/ping"}), "too many times")
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": address + "/file"}), "http:// or https://")
}
