package main

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The parts of a line that describes parameters.
const (
	bullet    = `(?:[-*+•]\s+)?`
	paramName = "`?[\\pL\\pN_]+`?"
	nameList  = `(` + paramName + `(?:, ` + paramName + `)*)`
	paramType = `(?: \([^()]*\))?`
	separator = `(?::\s|：|\s[-–—]\s)`
	atParam   = `@param (` + paramName + `):?\s(?:- )?`
)

var (
	// paramLine is "a: text", "a, b - text", "a (int): text" or "@param a text".
	paramLine    = regexp.MustCompile(`^\s*` + bullet + `(?:` + nameList + paramType + separator + `|` + atParam + `)\s*(.*)`)
	paramHeading = regexp.MustCompile(`(?i)^(?:# )?(?:args|arguments|params|parameters):?$`)
)

// splitDoc takes the "name: text" entries of the parameters that find knows out
// of a doc comment. It returns the remaining text, and the text of each entry.
func splitDoc(lines []string, find func(name string) *param) (string, map[*param]string) {
	var rest []string
	entries := map[*param]string{}
	var described []*param // by the entry that the last line was in
	margin := 0            // of that entry
	for _, line := range lines {
		named, text := entry(line, find)
		switch {
		case named != nil:
			described = named
			margin = indent(line)
			rest = dropHeading(rest)
		case described != nil && continues(line, margin):
			text = line
		default:
			described = nil
			rest = append(rest, line)
		}
		for _, a := range described {
			entries[a] = join(entries[a], strings.TrimSpace(text))
		}
	}
	return unwrap(rest), entries
}

// entry returns the parameters that line starts to describe, if any, and its text.
func entry(line string, find func(name string) *param) (named []*param, text string) {
	match := paramLine.FindStringSubmatch(line)
	if match == nil {
		return nil, ""
	}
	names := match[1] + match[2] // one of the two forms matched
	for name := range strings.SplitSeq(names, ", ") {
		a := find(strings.Trim(name, "`"))
		if a == nil {
			return nil, ""
		}
		named = append(named, a)
	}
	return named, match[3]
}

// continues reports whether line goes on with an entry that is indented by margin.
func continues(line string, margin int) bool {
	if indent(line) != margin {
		return indent(line) > margin
	}
	first, _ := utf8.DecodeRuneInString(line[margin:])
	return unicode.IsLower(first) && !paramLine.MatchString(line)
}

// dropHeading removes a final "Parameters:", whose list has been taken away.
func dropHeading(lines []string) []string {
	for i, line := range slices.Backward(lines) {
		if paramHeading.MatchString(line) {
			return lines[:i]
		}
		if line != "" {
			break
		}
	}
	return lines
}

// describeInline gives each comment in a parameter list to the parameter that
// it follows on its line, or else to the next one.
func describeInline(fset *token.FileSet, file *ast.File, list *ast.FieldList, params []*param) {
	sameLine := func(a, b token.Pos) bool { return fset.Position(a).Line == fset.Position(b).Line }
	commentsLead := false // the list is written as (/* about a */ a int, /* about b */ b int)
	for _, group := range commentsIn(file, list) {
		next, _ := slices.BinarySearchFunc(params, group.Pos(), func(a *param, pos token.Pos) int { return int(a.Pos() - pos) })
		precedes := next < len(params) && sameLine(params[next].Pos(), group.End())
		follows := next > 0 && sameLine(params[next-1].Pos(), group.Pos())
		if precedes && !follows {
			commentsLead = true
		}

		var subject *param
		switch {
		case precedes && commentsLead:
			subject = params[next]
		case follows:
			subject = params[next-1]
		case next < len(params):
			subject = params[next]
		default:
			continue
		}

		// A comment on "from, to int" is about both, unless it is right at one name.
		isInsideField := subject.field.Pos() <= group.Pos() && group.Pos() < subject.field.End()
		isShared := !precedes && !isInsideField
		for _, a := range params {
			isBesideIt := a.field == subject.field && sameLine(a.Pos(), subject.Pos())
			if a == subject || isShared && isBesideIt {
				a.description = join(a.description, prose(group))
			}
		}
	}
}

// commentsIn returns the comments in a parameter list, but not those inside a type.
func commentsIn(file *ast.File, list *ast.FieldList) []*ast.CommentGroup {
	var found []*ast.CommentGroup
	for _, group := range file.Comments {
		isInType := func(f *ast.Field) bool { return f.Type.Pos() < group.Pos() && group.End() < f.End() }
		if list.Opening <= group.Pos() && group.End() <= list.Closing && !slices.ContainsFunc(list.List, isInType) {
			found = append(found, group)
		}
	}
	return found
}
