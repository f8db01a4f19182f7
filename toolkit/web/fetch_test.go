package web_test

import (
	"compress/gzip"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
	"github.com/toolbelt/toolbelt/toolkit/web"
)

type args = calltest.Args

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func page(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) }
}

func unreachable(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("a server that is off limits was reached") }
}

func fetcher(t *testing.T) calltest.Tools {
	return calltest.New(t, web.Fetch(web.Config{Allow: loopback}))
}

func fetched(t *testing.T, call args) web.Page {
	t.Helper()
	result := fetcher(t).Result(t, "fetch_page", call)
	require.False(t, result.IsError(), result.Text)
	require.False(t, result.Truncated)
	return result.Value.(web.Page)
}

const shop = `<title>The
shop</title><meta name=description content="Tea, loose"><style>p{}</style><script type=application/ld+json>{"a":1}</script>
<nav><a href="../about">About</a> <a href="javascript:void(0)">Menu</a></nav>
<main><h1>Tea &amp; cake</h1><!-- draft --><p>Was <del>5</del> <img src="data:image/png;base64,AAAA" alt=cup></p>
<table class=prices><tr><th>Item<th>Price<tr><td>Green<td>4</table></main>`

func TestFetchGivesMarkdown(t *testing.T) {
	address := serve(t, page("text/html", shop))
	assert.Equal(t, "URL: "+address+"/a/b/c?q=x%20y\nTitle: The shop\n\n[About]("+address+"/a/about) Menu\n\n"+
		"# Tea & cake\n\nWas ~~5~~ cup\n\n| Item | Price |\n|---|---|\n| Green | 4 |",
		fetcher(t).OK(t, "fetch_page", args{"url": " " + address + "/a/b/c?q=x y", "whole_page": true}))
}

func TestSelector(t *testing.T) {
	address := serve(t, page("text/html", shop))
	for selector, want := range map[string]string{
		"table.prices td":            "Green\n\n4",
		"tr:last-child":              "Green\n\n4",
		"nav, nav a":                 "[About](" + address + "/about) Menu",
		"title":                      "The shop",
		"meta[name=description]":     "Tea, loose",
		`script[type$="ld+json"]`:    "```\n{\"a\":1}\n```",
		"html > body > main > p del": "~~5~~",
	} {
		assert.Equal(t, want, fetched(t, args{"url": address, "selector": selector}).Text, selector)
	}
	for selector, want := range map[string]string{"aside": "nothing in it matches", "p[": "not usable CSS", "x * * * * * * *": "too many steps"} {
		assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": address, "selector": selector}), want)
	}
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": serve(t, page("text/plain", "a")), "selector": "p"}), "not HTML")
}

func TestCharsets(t *testing.T) {
	for name, want := range map[string]string{"shift_jis": "日本語", "euc-kr": "한국어", "gbk": "中文", "koi8-r": "привет", "iso-8859-1": "café", "iso-2022-jp": "日本語", "utf-8": "é日"} {
		encoding, err := htmlindex.Get(name)
		require.NoError(t, err)
		body, err := encoding.NewEncoder().String(want)
		require.NoError(t, err)
		assert.Equal(t, want, fetched(t, args{"url": serve(t, page("text/html; charset="+name, body))}).Text)
		assert.Equal(t, want, fetched(t, args{"url": serve(t, page("text/html", "<meta charset="+name+">"+body))}).Text)
	}
	for _, body := range []string{strings.Repeat(" ", 2000) + "é", "\ufeffé", "\xff\xfe\xe9\x00", "\xe9"} {
		assert.Equal(t, "é", fetched(t, args{"url": serve(t, page("text/html", body))}).Text)
	}
}

func TestALongPageComesInParts(t *testing.T) {
	whole := strings.Repeat(`{"é":"<b>"}`, 5000)
	address := serve(t, page("application/json", whole))
	part := fetched(t, args{"url": address})
	got := part.Text
	for part.NextOffset > 0 {
		assert.Contains(t, part.ResultText(), "Continue with offset=")
		part = fetched(t, args{"url": address, "offset": part.NextOffset})
		got += part.Text
	}
	assert.Equal(t, whole, got)
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": address, "offset": 55_000}), "past the end")
}

func TestLoopbackIsRefusedByDefault(t *testing.T) {
	tools := calltest.New(t, web.Fetch(web.Config{}))
	address := serve(t, unreachable(t))
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		got := tools.Fails(t, "fetch_page", args{"url": strings.Replace(address, "127.0.0.1", host, 1)})
		assert.Contains(t, got, "private, local or reserved", host)
		assert.NotContains(t, got, "127.")
	}
}

func TestTheAddressRuleHoldsAfterARedirect(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this system has one loopback address")
	}
	private := &httptest.Server{Listener: listener, Config: &http.Server{Handler: unreachable(t)}}
	private.Start()
	defer private.Close()
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": serve(t, redirect(private.URL))}), "private, local or reserved")
	refresh := page("text/html", `<meta http-equiv=refresh content="0;url=`+private.URL+`">`)
	assert.Contains(t, fetcher(t).Fails(t, "fetch_page", args{"url": serve(t, refresh)}), "private, local or reserved")
}

func TestARedirectIsFollowedWithoutAReferrer(t *testing.T) {
	target := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "from "+r.Referer()+".") })
	got := fetched(t, args{"url": serve(t, redirect(target)) + "?token=1"})
	assert.Equal(t, web.Page{URL: target, Text: "from .", Characters: 6}, got)
}

func TestFetchFailures(t *testing.T) {
	idle := serve(t, unreachable(t))
	untrusted := httptest.NewUnstartedServer(unreachable(t))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	tools := calltest.New(t, web.Fetch(web.Config{Allow: loopback, MaxBytes: 1000}))
	for address, want := range map[string]string{
		"file://" + t.TempDir():                   "http:// or https://",
		strings.Replace(idle, "http", "ftp", 1):   "http:// or https://",
		serve(t, redirect("file://"+t.TempDir())): "http:// or https://",
		"http://%":                               "not a valid URL",
		strings.Replace(idle, "//", "//u:p@", 1): "password",
		untrusted.URL:                            "certificate",
		serve(t, http.NotFound):                  "404 Not Found",
		serve(t, redirect("/")):                  "too many times",
		serve(t, page("image/png", "\x89PNG\r\n\x1a\n\x00")): "it is image/png",
		serve(t, page("text/plain", "\x00")):                 "not text",

		serve(t, page("text/plain", strings.Repeat("a", 1001))): "limit of 1000 bytes",
		serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			compressed := gzip.NewWriter(w)
			_, _ = compressed.Write(make([]byte, 200_000))
			_ = compressed.Close()
		}): "limit of 1000 bytes",
		serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Encoding", "br") }): "compression",
		serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }):    "cut off",
	} {
		assert.Contains(t, tools.Fails(t, "fetch_page", args{"url": address}), want, address)
	}
}

func TestAStalledBodyEndsAtTheTimeout(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	tools := calltest.New(t, web.Fetch(web.Config{Allow: loopback, Timeout: 100 * time.Millisecond}))
	assert.Contains(t, tools.Fails(t, "fetch_page", args{"url": address}), "in time")
}

func TestAKeyOnAPrivatePageIsMasked(t *testing.T) {
	key := calltest.PrivateKey(t)
	secret := strings.Split(key, "\n")[1][40:]
	address := serve(t, page("text/html", "<h1>Set-up</h1><pre>"+key+"</pre>"))
	got := fetcher(t).OK(t, "fetch_page", args{"url": address})
	assert.Contains(t, got, "REDACTED")
	assert.NotContains(t, got, secret)
}
