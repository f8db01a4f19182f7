package docs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/docs"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
	"github.com/toolbelt/toolbelt/toolkit/web"
)

func read(t *testing.T, tree map[string]string) docs.Collection {
	t.Helper()
	collection, err := docs.ReadFolder(t.Context(), calltest.Folder(t, tree))
	require.NoError(t, err)
	return collection
}

func searcher(t *testing.T, collections ...docs.Collection) func(query string) string {
	t.Helper()
	index, err := docs.NewIndex(collections...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, index.Close()) })
	tool, err := docs.Search(index, "")
	require.NoError(t, err)
	tools := calltest.New(t, tool)
	return func(query string) string {
		return tools.OK(t, "search_docs", calltest.Args{"query": query, "limit": 1})
	}
}

const handbook = "# Handbook\n\n## Leave\n\nStaff get 25 days of holiday.\n\n```sh\n# not a heading\n```\n\nExpenses\n--------\n\nThe café bill is refunded.\n"

func TestSearchGivesPassagesWithSources(t *testing.T) {
	search := searcher(t, read(t, map[string]string{
		"handbook.md":       handbook,
		"it/vpn_setup.txt":  "\nRestart the client when error E4711 shows.",
		"shop.HTML":         "<title>Shop</title><h2>Returns</h2><p>Send <a href=/x>parcels</a> back in 30 days.<script>holiday</script>",
		"manual.pdf":        calltest.PDF(t, "", "Contents", "Descale the kettle monthly."),
		"chat.txt":          "What is it, and how do I do that with the IT people?",
		"cars.csv":          "BMW,blue",
		"intl/zh":           "退货必须在三十天内完成",
		"intl/ru":           "Отпуск составляет месяц",
		".private/notes.md": "salaries",
	}))
	for query, want := range map[string]string{
		"How many holidays do I get?":   "[1] handbook.md, lines 1-9 (Handbook > Leave)\n# Handbook\n\n## Leave\n\nStaff get 25 days",
		"CAFE refunds":                  "[1] handbook.md, lines 11-14 (Handbook > Expenses)\n",
		"cafe\u0301":                    "[1] handbook.md, lines 11-14",
		"What do I do with the kettle?": "[1] manual.pdf",
		"IT people":                     "[1] chat.txt",
		"what is it":                    "[1] chat.txt",
		"bmw":                           "[1] cars.csv",
		"e4711":                         "[1] it/vpn_setup.txt, line 2\nRestart",
		"VPN":                           "[1] it/vpn_setup.txt",
		"returning a parcel":            "[1] shop.HTML (Shop > Returns)\n## Returns\n\nSend parcels back in 30 days.",
		`-descaling +"(* field:/`:       "[1] manual.pdf, page 2\nDescale the kettle monthly.",
		"退货":                            "[1] intl/zh",
		"ОТПУСК":                        "[1] intl/ru",
		"salaries":                      "No passage matches",
		"?":                             "No passage matches",
	} {
		got := search(query)
		assert.True(t, strings.HasPrefix(got, want), "%s: %s", query, got)
	}
}

func TestPassagesAreTheSameHoweverAFileWasSaved(t *testing.T) {
	want := read(t, map[string]string{"a.md": handbook})
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(handbook)
	require.NoError(t, err)
	latin, err := charmap.Windows1252.NewEncoder().String(handbook)
	require.NoError(t, err)
	for _, saved := range []string{
		"\ufeff" + handbook, utf16, latin, strings.TrimSpace(handbook),
		strings.ReplaceAll(handbook, "\n", "\r\n"), strings.ReplaceAll(handbook, "\n", "\r"), strings.ReplaceAll(handbook, "\n", " \t\n"),
	} {
		assert.Equal(t, want.Passages, read(t, map[string]string{"a.md": saved}).Passages)
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	for _, content := range []string{
		strings.Repeat("A short paragraph.\n\n", 500), strings.Repeat("One long line. ", 900), strings.Repeat("日", 5000), strings.Repeat("# Title\n", 500),
	} {
		var all string
		for _, passage := range read(t, map[string]string{"a.md": content}).Passages {
			assert.LessOrEqual(t, len(passage.Text), 1600)
			all += passage.Text
		}
		assert.Equal(t, strings.Join(strings.Fields(content), ""), strings.Join(strings.Fields(all), ""))
	}
}

func TestRowsAreFoundWithTheirHeader(t *testing.T) {
	var rows [][]any
	for id := 10000; id < 10500; id++ {
		rows = append(rows, []any{id, 5, "Bob"})
	}
	written := func(head, format string) string {
		for _, row := range rows {
			head += fmt.Sprintf(format, row...)
		}
		return head
	}
	for name, c := range map[string]struct{ content, header, row string }{
		"a.csv":         {written("order,seats,name\n", "%d,%d,%s\n"), "order,seats,name", "10432,5,Bob"},
		"semicolon.CSV": {written("sep=;\r\nOrders, all;;\r\n\r\norder;seats;name\r\n", "%d;%d,5;%s\r\n"), "order;seats;name", "10432;5,5;Bob"},
		"a.tsv":         {written("\ufeffOrders\norder\tseats\tname\n", "%d\t%d\t%s\n"), "order\tseats\tname", "10432\t5\tBob"},
		"a.md":          {written("# Orders\n\norder | seats | name\n--- | ---: | ---\n", "%d | %d | %s\n"), "order | seats | name", "10432 | 5 | Bob"},
		"a.html":        {written("<table><tr><th>order<th>seats<th>name", "<tr><td>%d<td>%d<td>%s"), "| order | seats | name |", "| 10432 | 5 | Bob |"},
		"a.xlsx": {
			calltest.Workbook(t, append([][]any{{"Orders"}, {}, {"order", "seats", "name"}}, rows...)),
			"| Row | order | seats | name |", "| 436 | 10432 | 5 | Bob |",
		},
	} {
		lines := strings.Split(searcher(t, read(t, map[string]string{name: c.content}))("order 10432"), "\n")
		assert.Equal(t, c.header, lines[1], name)
		assert.Contains(t, lines, c.row, name)
	}
}

func TestSecretsAreNotIndexed(t *testing.T) {
	collection := read(t, map[string]string{"prod.env": "A=1", "server.key": "1", "deploy": calltest.PrivateKey(t), "a.txt": "text"})
	assert.Equal(t, []docs.Passage{{Source: "a.txt", Location: "line 1", Text: "text"}}, collection.Passages)
}

func TestAnUnknownEncodingIsReported(t *testing.T) {
	saved, err := charmap.Windows1251.NewEncoder().String("Отпуск составляет месяц")
	require.NoError(t, err)
	assert.Contains(t, searcher(t, read(t, map[string]string{"a.txt": saved}))("отпуск"), "a.txt: it is in an undeclared encoding")
}

func TestAnEncodingThatIsAGuessIsReported(t *testing.T) {
	for name, saved := range map[string]string{
		"Shift-JIS":             "\x93\xfa\x96\x7b",
		"Shift-JIS in katakana": "\x83\x65\x83\x58\x83\x67",
		"GBK within English":    "Ask Mr \xcd\xf5 about it",
		"Big5":                  "\xa5\x5c",
	} {
		assert.Contains(t, searcher(t, read(t, map[string]string{"a.txt": saved}))("ask"), "a.txt: it is not all UTF-8, so its encoding is a guess", name)
	}
}

func TestWhatCannotBeReadIsReported(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{
		"a.docx": "PK\x03\x04\x00", "b.pdf": "not a PDF", "c.txt": "\x00", "d.md": " \n", "e.pdf": calltest.PDF(t, "", "Readable", ""), ".env": "secret",
	})
	require.NoError(t, os.Symlink(".env", filepath.Join(dir, "f")))
	require.NoError(t, os.Symlink(filepath.Join(calltest.Folder(t, map[string]string{"x": "secret"}), "x"), filepath.Join(dir, "g")))
	collection, err := docs.ReadFolder(t.Context(), dir)
	require.NoError(t, err)
	require.Len(t, collection.Unread, 7)
	for i, want := range []string{"damaged or incomplete Office file", "damaged PDF", "not text", "no text", "blank or scanned: 2", "hidden", "outside"} {
		assert.Contains(t, collection.Unread[i].Reason, want)
	}
	got := searcher(t, collection)("secret")
	assert.Contains(t, got, "No passage matches")
	assert.Contains(t, got, "Not searched (7 in all):\n- a.docx: ")

	_, err = docs.ReadFolder(t.Context(), filepath.Join(dir, "absent"))
	assert.Error(t, err)
	assert.Contains(t, searcher(t)("anything"), "No passage matches")
}

func TestReadPages(t *testing.T) {
	pages := http.NewServeMux()
	pages.HandleFunc("/faq", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Shipping</h1>Two days.") })
	server := httptest.NewServer(pages)
	defer server.Close()

	collection, err := docs.ReadPages(t.Context(), web.Config{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}, server.URL+"/faq", server.URL+"/gone")
	require.NoError(t, err)
	assert.Equal(t, "[1] "+server.URL+"/faq (Shipping)\n# Shipping\n\nTwo days.\n\nNot searched (1 in all):\n- "+server.URL+"/gone: the server answered 404 Not Found",
		searcher(t, collection)("shipping"))

	collection, err = docs.ReadPages(t.Context(), web.Config{}, server.URL+"/faq")
	require.NoError(t, err)
	assert.Empty(t, collection.Passages)
	assert.Contains(t, collection.Unread[0].Reason, "not allowed")
}

type echo struct{}

func (echo) Retrieve(_ context.Context, query string, _ int) (docs.Collection, error) {
	if query == "fail" {
		return docs.Collection{}, errors.New("private cause")
	}
	return docs.Collection{Passages: []docs.Passage{{Source: "store", Text: query}, {Source: "one too many"}}}, nil
}

func TestTheRetrieverIsReplaceable(t *testing.T) {
	tool, err := docs.Search(echo{}, "the wiki")
	require.NoError(t, err)
	assert.Contains(t, tool.Spec().Description, "Search the wiki")
	tools := calltest.New(t, tool)
	assert.Equal(t, "[1] store\ntea", tools.OK(t, "search_docs", calltest.Args{"query": "tea", "limit": 1}))
	result := tools.Result(t, "search_docs", calltest.Args{"query": "fail"})
	assert.Equal(t, toolbelt.StatusInternal, result.Status)
	assert.NotContains(t, result.Text, "private cause")
}

func TestAKeyWithinADocumentIsMasked(t *testing.T) {
	key := calltest.PrivateKey(t)
	secret := strings.Split(key, "\n")[1][40:48]
	collection := read(t, map[string]string{
		"late.md":   strings.Repeat("Some words.\n\n", 2000) + "```\n" + key + "```\nRotate it yearly.",
		"page.html": "<p>Use this:</p><p>" + strings.ReplaceAll(key, "\n", "<br>"),
		"split.pdf": calltest.PDF(t, "", "Set-up\n"+key[:28], key[28:]),
	})
	assert.Empty(t, collection.Unread)
	for _, passage := range collection.Passages {
		assert.NotContains(t, passage.Text, secret, passage.Source)
	}
	assert.Contains(t, searcher(t, collection)("rotate"), "REDACTED")
}
