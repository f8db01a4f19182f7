package docs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/extract"
	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A passage ends at the first blank line after goalBytes, and always by maxBytes.
// One that starts within a table also gets up to maxBytes of the header.
const (
	goalBytes = 700
	maxBytes  = 1600
)

var (
	headingLine = regexp.MustCompile(`^ {0,3}(#{1,6})[ \t]+(.*?)[ \t]*(?:[ \t]#+)?$`)
	underline   = regexp.MustCompile(`^ {0,3}(=+|-+)$`)
	fenceLine   = regexp.MustCompile("^\\s*(```+|~~~+)")
)

type chunk struct {
	heading, text string
	first, last   int // lines
}

type splitter struct {
	format  extract.Format
	columns table.Header // of the table that the current line is in

	chunks   []chunk
	headings [7]string // the title, then one for each level
	fence    string    // the marker of the open code block

	lines       []string
	size        int
	first, last int
	header      string // that lines are cut off from
	hasBody     bool   // there is more in lines than headings
}

// split cuts text into passages. In Markdown, each heading starts a new one.
func (s *splitter) split(content string) []chunk {
	headerOf := s.format.Headers(content)
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	for i, line := range lines {
		level, heading := 0, ""
		s.columns = headerOf(i + 1)
		if s.format.IsMarkdown() {
			level, heading = s.heading(lines, i)
		}
		startsSection := level > 0 && (s.hasBody || s.headings[level] != "")
		endsParagraph := line == "" && s.fence == ""
		if startsSection || endsParagraph && s.size >= goalBytes {
			s.flush()
		}
		if level > 0 {
			s.headings[level] = text.Clip(heading, 100)
			clear(s.headings[level+1:])
		}
		s.add(line, i+1)
		s.hasBody = s.hasBody || level == 0 && line != ""
	}
	s.flush()
	return s.chunks
}

// heading returns the level and text of line i, or zero if it is no heading.
func (s *splitter) heading(lines []string, i int) (int, string) {
	if marker := fenceLine.FindStringSubmatch(lines[i]); marker != nil {
		if s.fence == "" {
			s.fence = marker[1]
		} else if strings.HasPrefix(marker[1], s.fence) {
			s.fence = ""
		}
		return 0, ""
	}
	if s.fence != "" || lines[i] == "" {
		return 0, ""
	}
	if match := headingLine.FindStringSubmatch(lines[i]); match != nil {
		return len(match[1]), match[2]
	}
	if i+1 < len(lines) && (i == 0 || lines[i-1] == "") && underline.MatchString(lines[i+1]) {
		return 1 + strings.IndexByte("=-", strings.TrimSpace(lines[i+1])[0]), strings.TrimSpace(lines[i])
	}
	return 0, ""
}

func (s *splitter) add(line string, number int) {
	if line == "" && len(s.lines) == 0 {
		return
	}
	for {
		piece := firstPiece(line)
		if s.size+len(piece) > maxBytes {
			s.flush()
		}
		if len(s.lines) == 0 {
			s.first = number
			s.header = ""
			if s.columns.Line > 0 {
				s.header = text.Clip(s.columns.Text, maxBytes) + "\n"
			}
		}
		if piece != "" {
			s.last = number
		}
		s.lines = append(s.lines, piece)
		s.size += len(piece) + 1
		line = line[len(piece):]
		if line == "" {
			return
		}
	}
}

// firstPiece returns as much of line as fits a passage, up to the end of a sentence or word.
func firstPiece(line string) string {
	head := text.Head(line, maxBytes)
	if len(head) < len(line) {
		for _, end := range []string{". ", "。", " "} {
			if at := strings.LastIndex(head, end); at > maxBytes/2 {
				return head[:at+len(end)]
			}
		}
	}
	return head
}

func (s *splitter) flush() {
	if joined := strings.TrimRight(strings.Join(s.lines, "\n"), " \n"); strings.TrimSpace(joined) != "" {
		trail := slices.DeleteFunc(slices.Clone(s.headings[:]), func(heading string) bool { return heading == "" })
		s.chunks = append(s.chunks, chunk{strings.Join(slices.Compact(trail), " > "), s.header + joined, s.first, s.last})
	}
	s.lines = s.lines[:0]
	s.size = 0
	s.hasBody = false
}
