package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

const (
	pdfMemoryPages = 512 << 20 / (64 << 10)
	pdfTimeout     = 2 * time.Minute
)

// pdfReaders runs PDFium as WebAssembly, where a hostile file meets a memory
// limit, a deadline and no file system. It is compiled for the first PDF.
var pdfReaders = sync.OnceValues(func() (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), 8)),
		MaxTotal: 2,
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(pdfMemoryPages).
			WithCloseOnContextDone(true),
	})
})

// pdfMarks drops PDFium's marks for a word split across lines.
var pdfMarks = strings.NewReplacer("\x02", "", "\ufffe", "", "\x00", "")

// typedRule matches a line that was drawn with characters.
var typedRule = regexp.MustCompile(`^ *[-=─]{10,} *$`)

func readPDF(ctx context.Context, data []byte) ([]string, error) {
	pool, err := pdfReaders()
	if err != nil {
		return nil, errors.New("the PDF reader cannot start on this system")
	}
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	reader, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, errors.New("no PDF reader was free in time")
	}
	stop := context.AfterFunc(ctx, func() { _ = reader.Kill() })
	pages, err := pdfPages(reader, data)
	if !stop() {
		return nil, errors.New("the PDF took too long to read")
	}
	_ = reader.Close()
	return pages, err
}

func pdfPages(reader pdfium.Pdfium, data []byte) ([]string, error) {
	errDamaged := errors.New("it is a damaged PDF")
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) {
		return nil, errors.New("it is a PDF that needs a password")
	} else if err != nil {
		return nil, errDamaged
	}
	count, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, errDamaged
	}
	var laidOut [][]pdfBlock
	var layout pdfLayout
	size := 0
	for i := range count.PageCount {
		blocks, err := pdfPage(reader, &layout, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}})
		if err != nil {
			return nil, fmt.Errorf("page %d of the PDF is damaged or too large", i+1)
		}
		laidOut = append(laidOut, blocks)
		size += len(cleanText(blocks))
		if size > maxTextBytes {
			return nil, errTooIntricate
		}
	}
	if size == 0 {
		return nil, errors.New("it is a PDF with no text, such as a scan")
	}
	var pages []string
	for _, blocks := range laidOut {
		pages = append(pages, cleanText(blocks))
	}
	return pages, nil
}

func cleanText(blocks []pdfBlock) string {
	return strings.TrimSpace(text.Plain(pdfMarks.Replace(pageText(blocks))))
}

func pdfPage(reader pdfium.Pdfium, layout *pdfLayout, page requests.Page) ([]pdfBlock, error) {
	frame, err := frameOf(reader, page)
	if err != nil {
		return nil, err
	}
	lines, err := pdfLines(reader, page, frame)
	if err != nil {
		return nil, err
	}
	additions, err := pdfAdditions(reader, page)
	if err != nil {
		return nil, err
	}
	return append(layout.page(lines, float64(frame.height)), pdfBlock{text: "\n" + strings.Join(additions, "\n")}), nil
}

// A pdfFrame is a page as a viewer shows it. A wide table is often drawn sideways, on a page that is then turned.
type pdfFrame struct {
	width, height float32
	rotation      enums.FPDF_PAGE_ROTATION
}

func frameOf(reader pdfium.Pdfium, page requests.Page) (pdfFrame, error) {
	size, err := reader.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return pdfFrame{}, err
	}
	turned, err := reader.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})
	if err != nil {
		return pdfFrame{}, err
	}
	return pdfFrame{width: float32(size.Width), height: float32(size.Height), rotation: turned.PageRotation}, nil
}

// shown returns where a box that was drawn on the page is seen.
func (f pdfFrame) shown(box structs.FPDF_FS_RECTF) structs.FPDF_FS_RECTF {
	switch f.rotation {
	case enums.FPDF_PAGE_ROTATION_90_CW:
		return structs.FPDF_FS_RECTF{Left: box.Bottom, Right: box.Top, Bottom: f.height - box.Right, Top: f.height - box.Left}
	case enums.FPDF_PAGE_ROTATION_180_CW:
		return structs.FPDF_FS_RECTF{Left: f.width - box.Right, Right: f.width - box.Left, Bottom: f.height - box.Top, Top: f.height - box.Bottom}
	case enums.FPDF_PAGE_ROTATION_270_CW:
		return structs.FPDF_FS_RECTF{Left: f.width - box.Top, Right: f.width - box.Bottom, Bottom: box.Left, Top: box.Right}
	}
	return box
}

// pdfLines returns the lines of a page in the order that they were drawn, which keeps columns of prose apart.
func pdfLines(reader pdfium.Pdfium, page requests.Page, frame pdfFrame) ([]pdfLine, error) {
	loaded, err := reader.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = reader.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) }()
	count, err := reader.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	whole, err := reader.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: count.Count})
	if err != nil {
		return nil, err
	}
	// PDFium counts in UTF-16. If the count differs, it left characters out, and their places cannot be matched up.
	isPlaced := utf16Length(whole.Text) == count.Count
	box := func(index int) structs.FPDF_FS_RECTF {
		found, err := reader.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: loaded.TextPage, Index: index})
		if err != nil {
			return structs.FPDF_FS_RECTF{}
		}
		return frame.shown(found.Rect)
	}
	var lines []pdfLine
	index := 0
	for content := range strings.SplitSeq(whole.Text, "\r\n") {
		var found []phrase
		if isPlaced {
			found = phrases(content, index, box)
		}
		for _, line := range splitByHeight(pdfLine{text: content, phrases: found}) {
			last := len(lines) - 1
			switch {
			case typedRule.MatchString(line.text): // it would cut a table off from its header
			case last >= 0 && lines[last].continuesIn(line):
				lines[last].text += " " + line.text
				lines[last].phrases = append(lines[last].phrases, line.phrases...)
			default:
				lines = append(lines, line)
			}
		}
		index += utf16Length(content) + len("\r\n")
	}
	isDrawnApart := func(before, word pdfWord) bool {
		// PDFium gives one rectangle for each piece of text that was drawn.
		last := before.index + utf16Length(before.text) - 1
		pieces, err := reader.FPDFText_CountRects(&requests.FPDFText_CountRects{TextPage: loaded.TextPage, StartIndex: last, Count: word.index - last + 1})
		return err == nil && pieces.Count > 1
	}
	return cutTightCells(lines, isDrawnApart), nil
}

// phrases cuts a line where a gap is wider than its letters are tall, or its height changes.
// Index is that of its first character. It returns nil if the text does not run from left to right.
func phrases(line string, index int, box func(index int) structs.FPDF_FS_RECTF) []phrase {
	var found []phrase
	for word := range strings.SplitSeq(line, " ") {
		length := utf16Length(word)
		if length > 0 {
			first := box(index)
			last := box(index + length - 1)
			if last.Bottom >= first.Top || last.Top <= first.Bottom {
				return nil
			}
			next := phrase{band: band{float64(first.Left), float64(last.Right)}, bottom: float64(first.Bottom), top: float64(first.Top), text: word}
			next.words = []pdfWord{{band: next.band, text: word, index: index}}
			if n := len(found); n > 0 && found[n-1].isLevelWith(next) && next.left-found[n-1].right < 0.9*(next.top-next.bottom) {
				found[n-1].text += " " + word
				found[n-1].words = append(found[n-1].words, next.words...)
				found[n-1].right = max(found[n-1].right, next.right)
			} else {
				found = append(found, next)
			}
		}
		index += length + 1
	}
	if slices.ContainsFunc(found, func(p phrase) bool { return p.right <= p.left }) {
		return nil
	}
	return found
}

// splitByHeight undoes PDFium's joining of the rows of a sparse page, whose text it takes to run downwards.
func splitByHeight(joined pdfLine) []pdfLine {
	var lines []pdfLine
	for i, p := range joined.phrases {
		if i == 0 || !joined.phrases[i-1].isLevelWith(p) {
			lines = append(lines, pdfLine{})
		}
		line := &lines[len(lines)-1]
		line.text = strings.TrimPrefix(line.text+" "+p.text, " ")
		line.phrases = append(line.phrases, p)
	}
	if len(lines) < 2 {
		return []pdfLine{joined}
	}
	return lines
}

func utf16Length(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}

// blankPages returns a caveat that names the pages with no text, or "".
func blankPages(pages []string) string {
	var numbers []string
	for i, content := range pages {
		if content == "" {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if len(numbers) == 0 {
		return ""
	}
	return "these pages are blank or scanned: " + text.Clip(strings.Join(numbers, ", "), 100)
}
