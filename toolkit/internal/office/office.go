// Package office turns Word, Excel, PowerPoint and RTF files into Markdown.
// The text of its errors is safe to show, and reads as the end of a sentence about the file.
package office

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	maxExpandedBytes = 128 << 20
	// Real documents expand up to some 30 times. Past smallBytes, far more than that is a bomb.
	maxExpansion = 100
	smallBytes   = 8 << 20
	maxTextBytes = 32 << 20
)

var (
	errDamaged  = errors.New("it is a damaged or incomplete Office file or ZIP archive")
	errTooLarge = errors.New("it is too large or too intricate to convert")
	errNotOOXML = errors.New("it is a ZIP archive, but not a docx, xlsx or pptx file")
)

// previewNamespaces starts the namespaces that Office had before its formats became a standard.
const previewNamespaces = "http://schemas.microsoft.com/office/"

// A Kind is the program that a file is for.
type Kind int

// The kinds that can be read.
const (
	Word Kind = iota
	Excel
	PowerPoint
)

const (
	zipSignature      = "PK\x03\x04"
	compoundSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// MayBe reports whether data that starts with head is for [Read] to convert or to explain.
func MayBe(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipSignature)) || bytes.HasPrefix(head, []byte(compoundSignature)) || isRTF(head)
}

// Read returns the text of a document, or of each sheet or slide.
func Read(ctx context.Context, data []byte) (Kind, []string, error) {
	if bytes.HasPrefix(data, []byte(compoundSignature)) {
		return 0, nil, explainCompound(data)
	}
	if isRTF(data) {
		content, err := readRTF(ctx, data)
		return Word, []string{markSubscripts(content)}, err
	}
	file, err := openArchive(ctx, data)
	if err != nil {
		return 0, nil, err
	}
	if file.parts["mimetype"] != nil && file.parts["content.xml"] != nil {
		return 0, nil, errors.New("it is an OpenDocument file; save it as docx, xlsx, pptx or PDF")
	}
	main := file.links("").ofType("officeDocument")
	if strings.HasSuffix(main, ".bin") {
		return 0, nil, errors.New("it is a binary Excel workbook (xlsb); save it as xlsx")
	}
	var kind Kind
	var pages []string
	root := file.parse(main)
	if strings.HasPrefix(root.attr("xmlns"), previewNamespaces) {
		return 0, nil, errors.New("it is in the format of a preview of Office 2007; save it as docx, xlsx or pptx")
	}
	switch root.name {
	case "document":
		kind, pages = Word, []string{readWord(file, main, root)}
	case "workbook":
		kind, pages = Excel, readWorkbook(file, data, main, root)
	case "presentation":
		kind, pages = PowerPoint, readSlides(file, main, root)
	default:
		file.fail(errNotOOXML)
	}
	for i, page := range pages {
		pages[i] = markSubscripts(page)
	}
	return kind, pages, file.err
}

// explainCompound tells apart the two uses of Microsoft's older container.
func explainCompound(data []byte) error {
	streamName := strings.Join(strings.Split("EncryptedPackage", ""), "\x00") // in UTF-16
	if bytes.Contains(data, []byte(streamName)) {
		return errors.New("it is an Office file that needs a password")
	}
	return errors.New("it is in an old Office format, such as doc, xls or ppt; save it as docx, xlsx or pptx")
}

// An archive is an open file. Its first error stops all further reading, and is kept in err.
type archive struct {
	ctx   context.Context
	parts map[string]*zip.File // by name in lower case
	err   error

	// What may still be spent. A part can be read, and a text repeated, any number of times.
	bytesLeft, elementsLeft, textLeft int
}

func openArchive(ctx context.Context, data []byte) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	// Package zip refuses a part that is longer than it claims, so the claims can be trusted.
	limit := uint64(min(max(maxExpansion*int64(len(data)), smallBytes), maxExpandedBytes))
	left := limit
	parts := map[string]*zip.File{}
	for _, part := range reader.File {
		size := part.UncompressedSize64
		if size > left || size > smallBytes && size/maxExpansion > part.CompressedSize64 {
			return nil, fmt.Errorf("it is an archive that expands to over %d MiB, or over %d times its size", maxExpandedBytes>>20, maxExpansion)
		}
		left -= size
		parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return &archive{ctx: ctx, parts: parts, bytesLeft: 2 * int(limit), elementsLeft: maxElements, textLeft: maxTextBytes}, nil
}

func (a *archive) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// spend takes from one of the archive's budgets, and reports whether reading may go on.
func (a *archive) spend(budget *int, amount int) bool {
	*budget -= amount
	if *budget < 0 {
		a.fail(errTooLarge)
	}
	if a.ctx.Err() != nil {
		a.fail(errors.New("it took too long to convert"))
	}
	return a.err == nil
}

// read returns a part, or nil if name is empty.
func (a *archive) read(name string) []byte {
	if name == "" {
		return nil
	}
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		a.fail(errDamaged)
		return nil
	}
	if !a.spend(&a.bytesLeft, int(part.UncompressedSize64)) {
		return nil
	}
	content, err := part.Open()
	if err != nil {
		a.fail(errDamaged)
		return nil
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		a.fail(errDamaged)
	}
	return data
}

// ifPresent returns name, or "" if there is no such part. Some writers link to a part that they leave out when it is empty.
func (a *archive) ifPresent(name string) string {
	if a.parts[strings.ToLower(name)] == nil {
		return ""
	}
	return name
}

// A link leads from one part to another.
type link struct{ id, kind, target string }

// address returns "" for a link that is no hyperlink, such as one to another slide.
func (l link) address() string {
	if l.kind != "hyperlink" {
		return ""
	}
	return l.target
}

type links []link

// links returns those of a part, or for "" those of the archive.
func (a *archive) links(part string) links {
	folder, base := path.Split(part)
	name := folder + "_rels/" + base + ".rels"
	if a.parts[strings.ToLower(name)] == nil {
		return nil
	}
	var all links
	for _, e := range a.parse(name).children {
		target := e.attr("Target")
		kind := path.Base(e.attr("Type"))
		if e.attr("TargetMode") != "External" && kind != "hyperlink" {
			if !path.IsAbs(target) {
				target = folder + target
			}
			target = strings.TrimPrefix(path.Clean(target), "/")
		}
		all = append(all, link{id: e.attr("Id"), kind: kind, target: target})
	}
	return all
}

func (all links) ofType(kind string) string {
	for _, l := range all {
		if l.kind == kind {
			return l.target
		}
	}
	return ""
}

func (all links) byID() map[string]link {
	index := map[string]link{}
	for _, l := range all {
		index[l.id] = l
	}
	return index
}
