package web

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/toolkit/internal/extract"
	"github.com/toolbelt/toolbelt/toolkit/internal/grep"
	"github.com/toolbelt/toolbelt/toolkit/internal/table"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// part returns as much of whole[start:end] as one result holds, and the offset in
// characters of what follows, or 0. A part that starts within a table repeats its header.
func part(format extract.Format, whole string, start, end int) (string, int) {
	content := text.Head(whole[start:end], text.PageBytes)
	if lineEnd := strings.LastIndexByte(content, '\n'); len(content) < end-start && lineEnd > len(content)/2 {
		content = content[:lineEnd+1]
	}
	next := 0
	if start+len(content) < len(whole) {
		next = utf8.RuneCountInString(whole[:start+len(content)])
	}
	line := strings.Count(whole[:start], "\n") + 1
	if header := format.Headers(whole)(line); header.Line > 0 {
		content = text.Clip(header.Text, 2000) + "\n" + content
	}
	return content, next
}

// An outline follows Markdown line by line.
type outline struct {
	inCode bool
}

var headingLine = regexp.MustCompile(`^(#{1,6}) |^\[Page \d+\]$`)

// add takes the next line, and returns its level if it is a heading or opens a PDF's page.
func (o *outline) add(line string) int {
	if strings.HasPrefix(strings.TrimSpace(line), "```") {
		o.inCode = !o.inCode
	}
	if match := headingLine.FindStringSubmatch(line); match != nil && !o.inCode {
		return max(len(match[1]), 1)
	}
	return 0
}

// fragmentOffset finds a fragment by the page's own ids, as a PDF's page=3, or as a heading's words.
func fragmentOffset(document extract.Document, whole, fragment string) (int, bool) {
	if document.HasFragment {
		return min(document.FragmentAt, len(whole)), true
	}
	wanted := slug(fragment)
	if number, err := strconv.Atoi(strings.TrimPrefix(fragment, "page=")); err == nil && document.Format == extract.PDF {
		wanted = slug(extract.PageMark(number))
	}
	var o outline
	offset := 0
	for line := range strings.SplitSeq(whole, "\n") {
		if o.add(line) > 0 && slug(line) == wanted {
			return offset, true
		}
		offset += len(line) + 1
	}
	return 0, false
}

// slug keeps only letters and digits, in lower case.
func slug(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// fragmentEnd returns where the definition or else the section that starts at start ends.
func fragmentEnd(document extract.Document, whole string, start int) int {
	if document.FragmentEnd > start {
		return min(document.FragmentEnd, len(whole))
	}
	return sectionEnd(whole, start)
}

// sectionEnd returns where the section that starts at start ends: at the next heading
// of the same or a higher level. What does not start with a heading ends at any.
func sectionEnd(whole string, start int) int {
	// Some headings share the text under the last of them.
	const leastBytes = 200
	var o outline
	level := 6
	offset := start
	for line := range strings.SplitSeq(whole[start:], "\n") {
		found := o.add(line)
		switch {
		case found > 0 && offset == start:
			level = found
		case found > 0 && found <= level && offset-start > leastBytes:
			return offset
		}
		offset += len(line) + 1
	}
	return len(whole)
}

// A place is where a line has the wanted text.
type place struct {
	line       string
	at         int    // the match, in bytes of line
	lineOffset int    // in characters of the page
	rest       string // the page after line
	heading    string
	isHeading  bool
	columns    table.Header // if line is a row
}

const (
	maxPlaces       = 20
	minExcerptBytes = 400
	maxExcerptBytes = 1600

	maxTermBytes    = 100
	definitionBytes = 800
)

// find lists the places from start on that have wanted. Headings come first, since they define what the rest only mentions.
func find(format extract.Format, whole string, start int, wanted string) (string, error) {
	wanted = text.OneLine(wanted)
	pattern, err := grep.Compile(loosePattern(wanted), true, true)
	if err != nil {
		return "", err
	}
	places, total := findPlaces(format, whole, start, pattern)
	if total == 0 {
		return fmt.Sprintf("Nothing matches %q. Try one word of it.", wanted), nil
	}
	// A few places share the room of many, since reading on from a cut one costs a turn and a whole part.
	excerptBytes := min(maxPlaces*minExcerptBytes/len(places), maxExcerptBytes)
	var shown []string
	var last place
	for _, p := range places {
		isShown := p.lineOffset == last.lineOffset && p.excerptEnd(minExcerptBytes) <= last.excerptEnd(excerptBytes)
		if isShown {
			total--
			continue
		}
		shown = append(shown, p.describe(excerptBytes))
		last = p
	}
	const advice = "Read on from one with its offset, or read its section with the heading as #fragment."
	result := fmt.Sprintf("Places that have %q: %d. %s\n\n%s", wanted, total, advice, strings.Join(shown, "\n\n"))
	if total > len(shown) {
		result += fmt.Sprintf("\n\n[These are the first %d. Use longer text, or find from an offset on.]", len(shown))
	}
	return result, nil
}

// token matches a word, a character that is spelled out, or a sign.
var token = regexp.MustCompile(`[\pL\pN\pM]+|<U\+[0-9A-F]+>|.\pM*`)

// loosePattern matches wanted as a reader sees it, whatever Markdown puts around its words and signs.
func loosePattern(wanted string) string {
	const (
		mark    = "[`*\\[\\\\]" // of code, emphasis, a link's start, or a bar within a cell
		linkEnd = `\]\([^\s)]*\)`
		marks   = "(?:" + mark + "|" + linkEnd + ")*"
	)
	pieces := token.FindAllString(wanted, -1)
	for i, piece := range pieces {
		pieces[i] = text.LoosePattern(piece)
		if piece == " " {
			pieces[i] = "[`*_]*" + pieces[i] + "+[`*_]*"
		}
	}
	return strings.Join(pieces, marks)
}

// findPlaces returns at most maxPlaces, with headings first, and how many there are in all.
func findPlaces(format extract.Format, whole string, start int, pattern *grep.Pattern) (places []place, total int) {
	var headings, mentions []place
	var o outline
	heading := ""
	headerOf := format.Headers(whole)
	number, offset, characters := 0, 0, 0
	for line := range strings.SplitSeq(whole, "\n") {
		number++
		isHeading := o.add(line) > 0
		if isHeading {
			heading = text.Clip(line, 150)
		}
		// A long line, as of minified JSON, can have many places.
		for from := max(start-offset, 0); from < len(line); {
			at := pattern.Index(line[from:])
			if at < 0 {
				break
			}
			p := place{line: line, at: from + at, lineOffset: characters, rest: whole[offset+len(line):], heading: heading, isHeading: isHeading}
			from = max(p.excerptEnd(minExcerptBytes), p.at+1)
			total++
			switch {
			case isHeading && len(headings) < maxPlaces:
				headings = append(headings, p)
			case !isHeading && len(mentions) < maxPlaces:
				p.columns = headerOf(number)
				mentions = append(mentions, p)
			}
		}
		offset += len(line) + 1
		characters += utf8.RuneCountInString(line) + 1
	}
	places = slices.Concat(headings, mentions)
	return places[:min(len(places), maxPlaces)], total
}

// excerptEnd returns where in the line an excerpt of that size ends.
func (p place) excerptEnd(excerptBytes int) int {
	_, start := text.Around(p.line, p.at, excerptBytes)
	return min(start+excerptBytes, len(p.line))
}

// describe returns the offset and heading of a place, and an excerpt with what it takes to read that.
func (p place) describe(excerptBytes int) string {
	excerpt, start := text.Around(p.line, p.at, excerptBytes)
	switch {
	case p.isHeading:
		excerpt = opening(p.rest, excerptBytes/2)
		start = 0
	case p.columns.Line > 0:
		excerpt = text.Clip(p.columns.Text, excerptBytes) + "\n" + excerpt
	case isTerm(p.line, p.rest):
		excerpt += "\n" + opening(p.rest, max(excerptBytes, definitionBytes))
	}
	return fmt.Sprintf("[offset=%d] %s\n%s", p.lineOffset+utf8.RuneCountInString(p.line[:start]), p.heading, excerpt)
}

// isTerm reports whether a line is a few words that stand alone, such as an option's name above what it means.
func isTerm(line, rest string) bool {
	return len(line) <= maxTermBytes && strings.HasPrefix(rest, "\n\n") && !strings.HasSuffix(line, ".") && !strings.HasPrefix(rest, "\n\n#")
}

// opening returns the first lines of a text, less the blank ones, which set places apart.
// The lines are not joined, or the next term would read as a part of this one's meaning.
func opening(content string, maxBytes int) string {
	lines := strings.Split(text.Head(content, 4*maxBytes), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	return text.Clip(strings.Join(lines, "\n"), maxBytes)
}
