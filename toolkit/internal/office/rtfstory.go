package office

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// An rtfStory is a flow of paragraphs and tables: the body, a note or a page's header.
type rtfStory struct {
	label  string
	blocks []string
	text   linkedText // of the paragraph or cell being read
	style  rtfStyle   // whose marks are open in text

	rows      [][]rtfCell // of the table being read
	cells     []string
	places    []rtfPlace
	nextPlace rtfPlace
}

// An rtfPlace is where a cell stands in its row.
type rtfPlace struct {
	right                 int
	joinsLeft, joinsAbove bool
}

type rtfCell struct {
	rtfPlace
	text string
}

// write marks struck, raised and lowered text as it is marked in a docx.
func (s *rtfStory) write(content string, style rtfStyle) {
	if style != s.style {
		_, closing := s.style.marks()
		opening, _ := style.marks()
		s.text.add(closing, s.style.address)
		s.text.add(opening, style.address)
		s.style = style
	}
	s.text.add(content, style.address)
}

func (style rtfStyle) marks() (opening, closing string) {
	switch {
	case style.isStruck:
		return "~~", "~~"
	case style.isRaised:
		return "^(", ")"
	case style.isLowered:
		return subscriptStart, subscriptEnd
	}
	return "", ""
}

func (s *rtfStory) takeText() string {
	s.write("", rtfStyle{})
	content := strings.TrimSpace(s.text.String())
	s.text = linkedText{}
	return content
}

func (s *rtfStory) endParagraph(file *archive, heading int) {
	s.endTable(file)
	content := s.takeText()
	if content == "" {
		return
	}
	if heading > 0 {
		content = strings.Repeat("#", min(heading, 6)) + " " + text.OneLine(content)
	}
	s.blocks = append(s.blocks, content)
}

func (s *rtfStory) endRow() {
	var row []rtfCell
	for i, content := range s.cells {
		cell := rtfCell{text: content}
		if i < len(s.places) {
			cell.rtfPlace = s.places[i]
		} else if content == "" && s.places != nil {
			continue
		}
		row = append(row, cell)
	}
	if row != nil {
		s.rows = append(s.rows, row)
	}
	s.cells = nil
}

// endTable works out spans from the cells' right edges, since a wide cell need not say that it is merged.
func (s *rtfStory) endTable(file *archive) {
	if len(s.rows) == 0 {
		return
	}
	widest := slices.MaxFunc(s.rows, func(a, b []rtfCell) int { return len(a) - len(b) })
	var rows [][]table.Cell
	above := map[int]string{}
	for _, stored := range s.rows {
		var row []table.Cell
		column := 0
		for _, cell := range stored {
			const slack = 30 // twentieths of a point
			across := 1
			for len(stored) < len(widest) && column+across < len(widest) && cell.right > widest[column+across-1].right+slack {
				across++
			}
			if cell.joinsAbove {
				cell.text = text.Clip(above[column], 100)
			}
			above[column] = cell.text
			column += across
			if cell.joinsLeft && len(row) > 0 && cell.text == "" {
				row[len(row)-1].Across += across
			} else {
				row = append(row, table.Cell{Text: cell.text, Across: across})
			}
		}
		rows = append(rows, row)
		if !file.spend(&file.elementsLeft, column) {
			return
		}
	}
	s.blocks = append(s.blocks, file.markdown(rows, 0))
	s.rows = nil
}

func (s *rtfStory) finish(file *archive) []string {
	s.endRow()
	s.endParagraph(file, 0)
	return s.blocks
}
