package office

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// readSlides goes by the presentation's own list, since moving a slide does not rename its part.
func readSlides(file *archive, main string, root *element) []string {
	linked := file.links(main).byID()
	layouts := newLayoutReader(file, root)
	var slides []string
	for i, entry := range root.child("sldIdLst").all("sldId") {
		content := readSlide(file, linked[entry.linkID("id")].target, i+1, layouts)
		if !file.spend(&file.textLeft, len(content)) {
			break
		}
		slides = append(slides, content)
	}
	layouts.addTo(slides)
	return slides
}

func readSlide(file *archive, part string, number int, layouts *layoutReader) string {
	root := file.parse(part)
	links := file.links(part)
	slide := slideReader{archive: file, linked: links.byID()}
	slide.addShapes(root, false)
	layouts.addSlide(number, root, links.ofType("slideLayout"))

	heading := fmt.Sprintf("# Slide %d", number)
	if isFalse(root.attr("show")) {
		heading += " (hidden)"
	}
	if slide.title != "" {
		heading += ": " + slide.title
	}
	for _, shape := range file.parse(links.ofType("notesSlide")).all("sp") {
		role := placeholder(shape)
		dropSlideNumbers(shape)
		switch notes := drawnText(shape); {
		case notes == "":
		case role == "body" || role == "":
			slide.blocks = append(slide.blocks, "Speaker's notes: "+notes)
		case role == "hdr" || role == "ftr":
			slide.blocks = append(slide.blocks, "[Margin of the notes] "+notes)
		}
	}
	comments := file.parse(links.ofType("comments"))
	for _, comment := range comments.all("cm") {
		// PowerPoint's newer comments hold paragraphs, and their replies do too.
		slide.blocks = append(slide.blocks, "Comment: "+cmp.Or(comment.joined("text", " "), drawnText(comment)))
	}
	return strings.Join(slices.Insert(slide.blocks, 0, heading), "\n\n")
}

type slideReader struct {
	*archive
	linked map[string]link
	title  string
	blocks []string
}

func (s *slideReader) addShapes(parent *element, isParentHidden bool) {
	for _, shape := range parent.children {
		isHidden := isParentHidden || isHiddenShape(shape)
		var content string
		switch shape.name {
		case "sp":
			content = shapeText(shape)
			if role := placeholder(shape); s.title == "" && (role == "title" || role == "ctrTitle") {
				s.title = strings.Join(strings.Fields(content), " ")
				continue
			} else if role == "sldNum" {
				continue
			}
		case "pic", "graphicFrame":
			content = s.graphic(shape, shapeProperties(shape).child("cNvPr"), s.linked)
		case "Fallback":
		default:
			s.addShapes(shape, isHidden)
		}
		if content != "" && isHidden {
			content = "[Hidden shape]\n" + content
		}
		if content != "" {
			s.blocks = append(s.blocks, content)
		}
	}
}

// shapeProperties returns those that are not about a shape's looks.
func shapeProperties(shape *element) *element {
	return cmp.Or(shape.child("nvSpPr"), shape.child("nvPicPr"), shape.child("nvGraphicFramePr"), shape.child("nvGrpSpPr"))
}

func isHiddenShape(shape *element) bool {
	return isTrue(shapeProperties(shape).child("cNvPr").attr("hidden"))
}

func placeholder(shape *element) string {
	return shapeProperties(shape).child("nvPr", "ph").attr("type")
}

// clickAddress returns where a run, a shape or a picture leads, given its properties.
func clickAddress(properties *element) string {
	if click := properties.child("hlinkClick"); click != nil {
		return click.address
	}
	return ""
}

// shapeText returns the text of a shape, which may be a link as a whole.
func shapeText(shape *element) string {
	address := clickAddress(shapeProperties(shape).child("cNvPr"))
	if content := drawnText(shape); content != "" {
		return hyperlink(content, address)
	}
	if strings.HasPrefix(address, "#") {
		return ""
	}
	return address
}

// drawnText returns the paragraphs of a shape, a line each.
func drawnText(shape *element) string {
	var lines []string
	var counts [listLevels]int // of the numbered paragraphs in a row at each level
	for _, p := range shape.all("p") {
		var line linkedText
		for _, run := range p.children {
			format := run.child("rPr")
			content := inFont(run.joined("t", ""), format.child("latin").attr("typeface"))
			content = withPrivateSymbols(content, format.child("sym").attr("typeface"))
			switch {
			case run.name == "br":
				content = "\n"
			case run.name == "m":
				content = equation(run)
			case strings.TrimSpace(content) == "":
			case format.number("baseline") > 0:
				content = "^(" + content + ")"
			case format.attr("strike") == "sngStrike" || format.attr("strike") == "dblStrike":
				content = "~~" + content + "~~"
			case format.number("baseline") < 0:
				content = subscript(content)
			}
			line.add(content, clickAddress(format))
		}
		content := strings.TrimSpace(line.String())
		if content == "" {
			continue
		}
		level := clampLevel(p.child("pPr").number("lvl"))
		if numbering := p.child("pPr", "buAutoNum"); numbering != nil {
			content = drawnLabel(numbering, counts[level]) + " " + content
			counts[level]++
		} else {
			counts[level] = 0
		}
		clear(counts[level+1:])
		lines = append(lines, strings.Repeat("  ", level)+content)
	}
	return strings.Join(lines, "\n")
}

// drawnFormats gives Word's name for each kind of numeral that PowerPoint has.
var drawnFormats = map[string]string{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}

// drawnLabel returns the number of a list's item that has a count of items before it.
func drawnLabel(numbering *element, before int) string {
	format := drawnFormats[text.Head(numbering.attr("type"), len("alphaLc"))]
	return Numeral(max(numbering.number("startAt"), 1)+before, format) + "."
}

const (
	unlabelledImage = "[image]"
	embeddedObject  = "[An embedded object, such as a sheet or an equation, is not shown.]"
)

// graphic returns the text of a table, chart or diagram, or else says that there is a picture.
func (a *archive) graphic(frame, properties *element, linked map[string]link) string {
	data := frame.child("graphic", "graphicData")
	switch {
	case data.child("tbl") != nil:
		return a.drawnTable(data.child("tbl"))
	case data.child("chart") != nil:
		return a.chart(a.parse(linked[data.child("chart").linkID("id")].target))
	case data.child("relIds") != nil:
		return drawnText(a.parse(linked[data.child("relIds").linkID("dm")].target))
	}
	if strings.HasSuffix(data.attr("uri"), "/ole") {
		return embeddedObject
	}
	image := unlabelledImage
	if label := cmp.Or(properties.attr("descr"), properties.attr("title")); label != "" {
		image = "[image: " + strings.Join(strings.Fields(label), " ") + "]"
	}
	return hyperlink(image, clickAddress(properties))
}

func (a *archive) drawnTable(e *element) string {
	var rows [][]table.Cell
	for _, tr := range e.all("tr") {
		var row []table.Cell
		for _, tc := range tr.all("tc") {
			if !isTrue(tc.attr("hMerge")) && !isTrue(tc.attr("vMerge")) {
				row = append(row, table.Cell{Text: drawnText(tc), Across: tc.number("gridSpan"), Down: tc.number("rowSpan")})
			}
		}
		rows = append(rows, row)
	}
	return a.markdown(rows, 0)
}
