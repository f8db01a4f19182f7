package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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

// hyphenMarks are what PDFium puts for a hyphen at the end of a line.
const hyphenMarks = "\x02\ufffe"

var (
	// syllableMark is within a word. Any other hyphen is a part of the text, as in AB-1234.
	syllableMark = regexp.MustCompile(`[` + hyphenMarks + `](\p{Ll})`)
	otherMarks   = strings.NewReplacer("~~ ~~", " ", "\x02", "-", "\ufffe", "-", filler, "")
)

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
		size += textBytes(blocks)
		if size > maxTextBytes {
			return nil, errTooIntricate
		}
	}
	var pages []string
	for _, blocks := range laidOut { // only now, since a later page may add to a table's last row
		pages = append(pages, cleanText(blocks))
	}
	if strings.Join(pages, "") == "" {
		return nil, errors.New("it is a PDF with no text, such as a scan")
	}
	return pages, nil
}

func textBytes(blocks []pdfBlock) int {
	size := 0
	for _, block := range blocks {
		size += len(block.text)
		for _, row := range block.rows {
			for _, cell := range row {
				size += len(cell) + len(" | ")
			}
		}
	}
	return size
}

func cleanText(blocks []pdfBlock) string {
	joined := syllableMark.ReplaceAllString(pageText(blocks), "$1")
	return strings.TrimSpace(text.Plain(otherMarks.Replace(joined)))
}

func pdfPage(reader pdfium.Pdfium, layout *pdfLayout, page requests.Page) ([]pdfBlock, error) {
	frame, err := frameOf(reader, page)
	if err != nil {
		return nil, err
	}
	drawing := readDrawing(reader, page, frame)
	lines, err := pdfLines(reader, page, frame, drawing)
	if err != nil {
		return nil, err
	}
	additions, err := pdfAdditions(reader, page)
	if err != nil {
		return nil, err
	}
	// A scanner or a fax adds a line of its own, which would pass for all that the page says.
	const maxStampLines = 3
	if drawing.isPicture && 0 < len(lines) && len(lines) <= maxStampLines {
		additions = append(additions, "[Most of this page is a picture, such as a scan, which is not read.]")
	}
	return append(layout.page(lines, float64(frame.height)), pdfBlock{text: "\n" + strings.Join(additions, "\n")}), nil
}

// A pdfFrame is a page as it is held to be read. A wide table is often drawn sideways.
type pdfFrame struct {
	width, height float32
	rotation      enums.FPDF_PAGE_ROTATION
}

// frameOf turns a page so that its text is upright, whichever way the file has it turned.
func frameOf(reader pdfium.Pdfium, page requests.Page) (pdfFrame, error) {
	rotation, err := uprightRotation(reader, page)
	if err != nil {
		return pdfFrame{}, err
	}
	if _, err := reader.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: page, Rotate: rotation}); err != nil {
		return pdfFrame{}, err
	}
	size, err := reader.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return pdfFrame{}, err
	}
	return pdfFrame{width: float32(size.Width), height: float32(size.Height), rotation: rotation}, nil
}

// uprightRotation goes by most of a sample of the page's characters.
func uprightRotation(reader pdfium.Pdfium, page requests.Page) (enums.FPDF_PAGE_ROTATION, error) {
	const samples = 15
	loaded, err := reader.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return 0, err
	}
	defer func() { _, _ = reader.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) }()
	count, err := reader.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return 0, err
	}
	votes := make([]int, 4) // by quarter turns
	for index := 0; index < count.Count; index += count.Count/samples + 1 {
		added, err := reader.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: loaded.TextPage, Index: index})
		if err != nil || added.IsGenerated {
			continue
		}
		if found, err := reader.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: loaded.TextPage, Index: index}); err == nil {
			angle := math.Atan2(float64(found.Matrix.B), float64(found.Matrix.A))
			votes[int(math.Round(angle/(math.Pi/2)))&3]++
		}
	}
	return enums.FPDF_PAGE_ROTATION(slices.Index(votes, slices.Max(votes))), nil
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
