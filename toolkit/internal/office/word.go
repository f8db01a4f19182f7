package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
)

// A wordReader gives a document as it reads with all tracked changes accepted.
type wordReader struct {
	*archive
	linked map[string]link
	styles map[string]*element
	lists  *lists
	fields *wordFields

	paragraphStyle string // of the paragraph that is being read
	font           string // of the run that is being read
}

func readWord(file *archive, main string, root *element) string {
	links := file.links(main)
	w := wordReader{
		archive: file,
		linked:  links.byID(),
		styles:  map[string]*element{},
		fields:  &wordFields{},
		lists:   newLists(file.parse(links.ofType("numbering"))),
	}
	for _, style := range file.parse(links.ofType("styles")).all("style") {
		w.styles[style.attr("styleId")] = style
	}
	var blocks []string
	for _, body := range root.all("body") { // Word shows each, though there should be one
		blocks = append(blocks, w.blocks(body)...)
	}
	w.linked = nil // other parts have links of their own
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		for _, note := range file.parse(links.ofType(kind + "s")).all(kind) {
			if content := strings.TrimSpace(strings.Join(w.blocks(note), " ")); content != "" {
				blocks = append(blocks, noteMark(kind, note)+": "+content)
			}
		}
	}
	var margins []string
	for _, l := range links {
		if l.kind == "header" || l.kind == "footer" {
			if content := w.blocks(file.parse(l.target)); len(content) > 0 {
				margins = append(margins, "[Page "+l.kind+"] "+strings.Join(content, "\n"))
			}
		}
	}
	slices.Sort(margins)
	return strings.Join(append(blocks, slices.Compact(margins)...), "\n\n")
}

func noteMark(kind string, note *element) string { return "[^" + kind + " " + note.attr("id") + "]" }

// blocks returns the paragraphs and tables in parent that have text.
func (w wordReader) blocks(parent *element) []string {
	if parent == nil {
		return nil
	}
	var blocks []string
	joined := "" // from paragraphs whose ends were deleted
	for i, e := range parent.children {
		switch e.name {
		case "p":
			w.paragraphStyle = e.child("pPr", "pStyle").attr("val")
			joined += w.inline(e)
			isEndDeleted := cmp.Or(e.child("pPr", "rPr", "del"), e.child("pPr", "rPr", "moveFrom")) != nil
			if isEndDeleted && i+1 < len(parent.children) && parent.children[i+1].name == "p" {
				continue
			}
			blocks = append(blocks, w.paragraph(e, joined))
			joined = ""
		case "tbl":
			blocks = append(blocks, w.table(e))
		case "altChunk":
			blocks = append(blocks, "[An embedded document is not shown.]")
		case "del", "moveFrom", "Fallback":
		default:
			blocks = append(blocks, w.blocks(e)...)
		}
	}
	return slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
}

func (w wordReader) paragraph(p *element, content string) string {
	properties := p.child("pPr")
	list := w.property(properties, "numPr", "numId")
	label, indent := w.lists.next(list.attr("val"), w.property(properties, "numPr", "ilvl").number("val")) // an empty item also takes a number
	content = strings.TrimSpace(content)
	if content == "" {
		return ""
	}
	if label != "" {
		content = indent + label + " " + content
	}
	if level := w.headingLevel(properties); level > 0 {
		content = strings.Repeat("#", min(level, 6)) + " " + strings.Join(strings.Fields(content), " ")
	}
	w.spend(&w.textLeft, len(content))
	return content
}

// property looks in a paragraph's own properties, and then in the styles that it inherits.
func (w wordReader) property(properties *element, path ...string) *element {
	return cmp.Or(properties.child(path...), w.inherited(properties.child("pStyle").attr("val"), "pPr", path...))
}

// format looks in a run's own properties, then in its style, and then in that of its paragraph.
func (w wordReader) format(run *element, name string) *element {
	return cmp.Or(run.child("rPr", name), w.inherited(run.child("rPr", "rStyle").attr("val"), "rPr", name), w.inherited(w.paragraphStyle, "rPr", name))
}

// inherited looks in one group of the properties of a style, and of those that it is based on.
func (w wordReader) inherited(styleID, group string, path ...string) *element {
	var found *element
	style := w.styles[styleID]
	for range 10 { // styles may form a cycle
		if found != nil || style == nil {
			break
		}
		found = style.child(group).child(path...)
		style = w.styles[style.child("basedOn").attr("val")]
	}
	return found
}

// headingLevel returns 0 for body text. A built-in style has its English name in every language.
func (w wordReader) headingLevel(properties *element) int {
	name := strings.ToLower(w.styles[properties.child("pStyle").attr("val")].child("name").attr("val"))
	if name == "title" {
		return 1
	}
	if digits, ok := strings.CutPrefix(name, "heading "); ok {
		level, _ := strconv.Atoi(digits)
		return level
	}
	const bodyText = 9
	if outline := w.property(properties, "outlineLvl"); outline != nil && outline.number("val") < bodyText {
		return outline.number("val") + 1
	}
	return 0
}

func (w wordReader) inline(parent *element) string {
	if parent == nil {
		return ""
	}
	var out linkedText
	for _, e := range parent.children {
		address := w.fields.address()
		content := w.piece(e)
		address = cmp.Or(address, w.fields.address()) // a run may also start or end its field
		if e.name != "r" || !w.spend(&w.textLeft, len(address)) {
			address = ""
		}
		out.add(content, address)
	}
	return out.String()
}

func (w wordReader) piece(e *element) string {
	switch e.name {
	case "t":
		w.fields.noteResult()
		return inFont(e.text, w.font)
	case "instrText":
		w.fields.addInstruction(e.text)
	case "fldChar":
		switch e.attr("fldCharType") {
		case "begin":
			w.fields.begin()
		case "separate":
			w.fields.startResult()
		case "end":
			return w.fields.end()
		}
	case "fldSimple":
		return hyperlink(cmp.Or(w.inline(e), fieldText(e.attr("instr"))), fieldAddress(e.attr("instr")))
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym":
		w.fields.noteResult()
		code, _ := strconv.ParseUint(e.attr("char"), 16, 16) // a broken one is reported as unknown
		return symbol(rune(code), e.attr("font"))
	case "checkBox":
		return checkBox(cmp.Or(e.child("checked"), e.child("default")).isOn())
	case "ddList": // a form's drop-down list, whose choice is in no run
		entries := e.all("listEntry")
		if chosen := cmp.Or(e.child("result"), e.child("default")).number("val"); 0 <= chosen && chosen < len(entries) {
			return entries[chosen].attr("val")
		}
	case "r":
		return w.run(e)
	case "ruby": // a reading that is printed above its word
		return w.inline(e.child("rubyBase")) + "(" + w.inline(e.child("rt")) + ")"
	case "oMath", "oMathPara":
		return equation(e)
	case "hyperlink":
		return hyperlink(w.inline(e), e.address)
	case "footnoteReference", "endnoteReference", "commentReference":
		return noteMark(strings.TrimSuffix(e.name, "Reference"), e)
	case "txbxContent":
		return "\n" + strings.Join(w.blocks(e), "\n") + "\n"
	case "inline", "anchor":
		if len(e.all("txbxContent")) == 0 {
			return w.graphic(e, e.child("docPr"), w.linked)
		}
	case "object":
		return embeddedObject
	case "imagedata": // of a picture in the older form
		return unlabelledImage
	case "textpath": // WordArt, such as a watermark
		return e.attr("string")
	case "pPr", "rPr", "del", "moveFrom", "Fallback":
		return ""
	}
	return w.inline(e)
}

func (w wordReader) run(r *element) string {
	w.font = w.format(r, "rFonts").attr("ascii")
	content := w.inline(r)
	switch {
	case w.format(r, "vanish").isOn():
		return ""
	case strings.TrimSpace(content) == "" || strings.HasPrefix(content, "[^"):
		return content
	case w.format(r, "strike").isOn() || w.format(r, "dstrike").isOn():
		return "~~" + content + "~~"
	case w.height(r, content) == "superscript": // or 10³ would read as 103
		return "^(" + content + ")"
	case w.height(r, content) == "subscript":
		return subscript(content)
	}
	return content
}

// height returns "superscript" or "subscript" for a run that is one. LibreOffice may instead move a few
// characters up or down. A longer or slighter move only adjusts the layout.
func (w wordReader) height(r *element, content string) string {
	const maxScriptBytes = 6
	halfPoints := w.format(r, "position").number("val")
	switch {
	case len(content) <= maxScriptBytes && halfPoints >= 4:
		return "superscript"
	case len(content) <= maxScriptBytes && halfPoints <= -2:
		return "subscript"
	}
	return w.format(r, "vertAlign").attr("val")
}

func (w wordReader) table(e *element) string {
	var rows [][]table.Cell
	above := map[int]string{} // the text in each column, for a cell that continues the one above it
	headerRows := 0
	for _, tr := range e.all("tr") {
		properties := tr.child("trPr")
		if properties.child("del") != nil {
			continue
		}
		if properties.child("tblHeader").isOn() && headerRows == len(rows) {
			headerRows++
		}
		var row []table.Cell
		column := properties.child("gridBefore").number("val")
		if column > 0 {
			row = append(row, table.Cell{Across: column})
		}
		for _, tc := range tr.all("tc") {
			cell := table.Cell{Text: strings.Join(w.blocks(tc), "\n"), Across: tc.child("tcPr", "gridSpan").number("val")}
			if merge := tc.child("tcPr", "vMerge"); merge != nil && merge.attr("val") != "restart" {
				cell.Text = above[column]
			}
			above[column] = cell.Text
			column += max(cell.Across, 1)
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return w.markdown(rows, headerRows)
}

// markdown writes a table of a document or slide.
func (a *archive) markdown(rows [][]table.Cell, headerRows int) string {
	for _, row := range rows {
		for _, cell := range row {
			a.spend(&a.textLeft, len(cell.Text)*min(max(cell.Across, 1), 10))
		}
	}
	if a.err != nil {
		return ""
	}
	content, ok := table.Write(rows, headerRows)
	if !ok {
		a.fail(errTooLarge)
	}
	return content
}
