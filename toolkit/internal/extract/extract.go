// Package extract gets the readable text out of HTML, PDF, Office files and plain text, in bounded memory.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/toolkit/internal/office"
	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// maxTextBytes bounds what one document may expand to.
const maxTextBytes = 32 << 20

var errTooIntricate = errors.New("it is too large or too intricate to convert")

// A Format is the kind of a document.
type Format int

// The formats that can be read.
const (
	Text      Format = iota
	Delimited        // such as CSV
	Markdown
	HTML
	PDF
	Word
	Excel
	PowerPoint
)

// IsMarkdown reports whether a document of this format is read as Markdown.
func (f Format) IsMarkdown() bool { return f != Text && f != Delimited && f != PDF }

var officeFormats = map[office.Kind]Format{office.Word: Word, office.Excel: Excel, office.PowerPoint: PowerPoint}

// A Source is a document as it was fetched or stored.
type Source struct {
	Data        []byte
	ContentType string   // may be empty
	URL         *url.URL // for links and the fragment; may be nil
	View
}

// A View says what to keep of an HTML page. The zero View is all of its text.
type View struct {
	Selector Selector // only what this picks
	MainOnly bool     // without navigation, banners and footers
	Links    Links
}

// Links says what becomes of the addresses of links and images.
type Links int

// The ways to treat addresses.
const (
	NoLinks  Links = iota
	FewLinks       // links to other pages keep theirs, unless that would take much of the text
	AllLinks
)

// A Document is the text of a Source, with \n for line ends.
type Document struct {
	Format Format
	Title  string
	Pages  []string // a PDF's pages, a workbook's sheets or a presentation's slides; otherwise one
	Caveat string   // why some of the text is missing or may be wrong, in the manner of an error

	// These are about HTML.
	Trimmed      bool     // MainOnly left something out
	LinksDropped bool     // FewLinks found too many
	HasFragment  bool     // the URL's fragment is on the page
	FragmentAt   int      // the offset in the text of the line that it leads to
	FragmentEnd  int      // where the definition ends, if it leads to a term; else 0
	Refresh      *url.URL // where the page sends its reader instead, or nil
}

// Text returns all pages as one text.
func (d Document) Text() string {
	pages := d.Pages
	if d.Format == PDF {
		pages = make([]string, len(d.Pages))
		for i, content := range d.Pages {
			pages[i] = PageMark(i+1) + "\n" + content
		}
	}
	return strings.Join(pages, "\n\n")
}

// Headers returns a function that gives the header of the table that a line of content is in.
// Its calls must come in the order of the lines.
func (f Format) Headers(content string) func(line int) table.Header {
	if f != Delimited {
		return table.MarkdownHeaders(content)
	}
	header := table.DelimitedHeader(content)
	return func(line int) table.Header {
		if line <= header.Line {
			return table.Header{}
		}
		return header
	}
}

// PageMark is the line that opens a PDF's page in [Document.Text].
func PageMark(number int) string { return fmt.Sprintf("[Page %d]", number) }

// NeedsConverting reports whether data that starts with head is a PDF or may be an Office file.
func NeedsConverting(head []byte) bool { return isPDF(head) || office.MayBe(head) }

// isPDF allows for the BOM or blank lines that a server's script can put first.
func isPDF(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head[:min(len(head), 1024)], text.BOM+" \t\r\n"), []byte("%PDF-"))
}

// Read returns a document's text. The text of its errors is safe to show, and
// reads as the end of a sentence about the document.
func Read(ctx context.Context, source Source) (Document, error) {
	format := formatOf(source)
	if source.Selector != nil && format != HTML {
		return Document{}, errors.New("it is not HTML, so a selector cannot apply; leave the selector out")
	}
	if office.MayBe(source.Data) {
		kind, pages, err := office.Read(ctx, source.Data)
		for i, page := range pages {
			pages[i] = strings.ReplaceAll(page, "\r\n", "\n")
		}
		return Document{Format: officeFormats[kind], Pages: pages}, err
	}
	if format == PDF {
		pages, err := readPDF(ctx, source.Data)
		return Document{Format: PDF, Pages: pages, Caveat: blankPages(pages)}, err
	}
	content, encoding, err := text.Decode(source.Data, source.ContentType)
	if err != nil {
		if kind := sniff(source.Data); kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/") {
			err = fmt.Errorf("it is %s, not text, HTML, PDF or an Office file", kind)
		}
		return Document{}, err
	}
	document := Document{Format: format, Pages: []string{text.Plain(content)}}
	if format == HTML {
		document, err = readHTML(ctx, document.Pages[0], source)
	}
	switch {
	case text.IsMixed(source.Data, encoding):
		document.addCaveat(text.MixedCaveat)
	case text.IsOtherEncoding(content):
		document.addCaveat(text.OtherEncodingCaveat)
	case !utf8.ValidString(content):
		document.addCaveat(text.GuessedEncodingCaveat)
	}
	return document, err
}

func (d *Document) addCaveat(caveat string) {
	if d.Caveat != "" {
		d.Caveat += "; and "
	}
	d.Caveat += caveat
}

// formatOf calls everything else text: decoding shows whether it is.
func formatOf(source Source) Format {
	kind, _, _ := mime.ParseMediaType(source.ContentType)
	if kind == "" || kind == "application/octet-stream" {
		kind = sniff(source.Data)
	}
	switch {
	case kind == "application/pdf" || isPDF(source.Data):
		return PDF
	case kind == "text/html" || kind == "application/xhtml+xml":
		return HTML
	case kind == "text/markdown":
		return Markdown
	case kind == "text/csv", kind == "text/tab-separated-values", source.URL != nil && table.IsDelimited(source.URL.Path):
		return Delimited
	}
	return Text
}

func sniff(data []byte) string {
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	return kind
}
