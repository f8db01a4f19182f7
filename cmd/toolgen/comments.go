package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var (
	listItem = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)])\s`)

	// forOtherTools matches a line that is no prose: a marker of Kubernetes or
	// go-swagger, or a note to a linter.
	forOtherTools = regexp.MustCompile(`^(?:\+[a-z][\w.-]*(?:[:=(].*)?$|swagger:\w|nolint\b)`)

	// forMaintainers matches a note such as a TODO, to the end of its paragraph or list item.
	forMaintainers = regexp.MustCompile(`(?m)^[ \t]*(?:TODO|FIXME|XXX|HACK|BUG)[(:].*\n(?:[ \t]*[^\s\-*+@].*\n)*`)
)

// comment returns the text above and beside a field or a constant.
func (p *program) comment(obj types.Object) string {
	text := ""
	for _, group := range p.comments(obj) {
		text = join(text, prose(group))
	}
	return text
}

// hasMarker reports whether pattern matches the comments of obj as they are written.
func (p *program) hasMarker(obj types.Object, pattern *regexp.Regexp) bool {
	for _, group := range p.comments(obj) {
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return pattern.MatchString(c.Text) }) {
			return true
		}
	}
	return false
}

// prose returns the text of a comment.
func prose(group *ast.CommentGroup) string { return unwrap(lines(group)) }

// lines returns the lines of a comment that are for people, without the
// indentation that they share.
func lines(group *ast.CommentGroup) []string {
	var kept ast.CommentGroup
	for _, c := range group.List {
		if _, isDirective := parseDirective(c); !isDirective {
			kept.List = append(kept.List, c)
		}
	}
	text := forMaintainers.ReplaceAllString(kept.Text(), "")
	all := slices.DeleteFunc(strings.Split(text, "\n"), forOtherTools.MatchString)
	margin := len(text)
	for _, line := range all {
		if line != "" {
			margin = min(margin, indent(line))
		}
	}
	for i, line := range all {
		if line != "" {
			all[i] = line[margin:]
		}
	}
	return all
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// unwrap joins the lines of each paragraph and list item, and changes no other
// character. (go/doc/comment would respell quotes and brackets.)
func unwrap(lines []string) string {
	var text strings.Builder
	previous := ""
	inItem := false
	for _, line := range lines {
		startsItem := listItem.MatchString(line)
		wrapsItem := inItem && indent(line) > 0
		wrapsParagraph := !inItem && indent(line) == 0 && indent(previous) == 0
		switch {
		case line == "" && previous == "": // one blank line is enough
		case line == "" || previous == "" || startsItem:
			text.WriteString("\n" + line)
			inItem = startsItem
		case wrapsItem || wrapsParagraph:
			text.WriteString(" " + strings.TrimSpace(line))
		default: // indented text, such as code
			text.WriteString("\n" + line)
			inItem = false
		}
		previous = line
	}
	return strings.TrimSpace(text.String())
}

// join puts two texts together. Either may be empty.
func join(a, b string) string { return strings.TrimSpace(a + " " + b) }
