package openapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
)

var (
	// destroyingVerbs are seldom anything else.
	destroyingVerbs = strings.Fields(`delete del remove revoke destroy purge prune kill terminate wipe erase
		expunge truncate uninstall deregister unregister evict invalidate discard`)

	// ambiguousVerbs also name things that can be read, as in "get_guild_ban" or "/files/trash".
	ambiguousVerbs = strings.Fields(`ban cancel clear drop eviction flush kick reset trash void`)

	// writingVerbs show a write that an API has put under GET.
	writingVerbs = strings.Fields(`create add send submit publish push update upload share open approve
		enable disable start stop restart reboot logout`)

	readingVerbs = strings.Fields(`get list read show view find search query fetch retrieve describe check
		count preview download export watch`)
)

func (t *Tool) setEffect(op *document.Operation) {
	safeMethod := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY"}, op.Method)
	t.Destructive = op.Method == http.MethodDelete || saysItDestroys(op, safeMethod)
	t.ReadOnly = safeMethod && !t.Destructive && !saysItWrites(op)
	t.Idempotent = op.Method == http.MethodPut
}

// saysItDestroys reads the operation's name and path. Under a safe method it
// needs more evidence, since "list_delete_requests" destroys nothing.
func saysItDestroys(op *document.Operation, safeMethod bool) bool {
	name := words(op.ID)
	segments := literalSegments(op.Path)
	var last []string
	if len(segments) > 0 {
		last = segments[len(segments)-1]
	}
	if !safeMethod {
		return hasAny(slices.Concat(name, last), destroyingVerbs, ambiguousVerbs) ||
			hasAny(slices.Concat(segments...), destroyingVerbs)
	}

	reading := slices.IndexFunc(name, func(word string) bool { return slices.Contains(readingVerbs, word) })
	switch {
	case reading < 0 && hasAny(name, destroyingVerbs, ambiguousVerbs):
		return true
	case reading > 0 && hasAny(name[:reading], destroyingVerbs):
		return true
	case reading >= 0 && name[reading] != "get": // generators put "get" before any name, so it proves less
		return false
	}
	isVerbAlone := func(segment []string) bool { return len(segment) == 1 && hasAny(segment, destroyingVerbs) }
	if hasAny(last, destroyingVerbs) || slices.ContainsFunc(segments, isVerbAlone) {
		return true
	}
	mayBeANoun := hasAny(last, []string{"trash", "ban"})
	return len(name) == 0 && hasAny(last, ambiguousVerbs) && !mayBeANoun
}

// saysItWrites reads the operation's name or, if it has none, the end of its path.
func saysItWrites(op *document.Operation) bool {
	name := words(op.ID)
	if segments := literalSegments(op.Path); len(name) == 0 && len(segments) > 0 {
		name = segments[len(segments)-1]
	}
	return hasAny(name, writingVerbs) && !hasAny(name, readingVerbs)
}

// literalSegments returns the words of each segment of a path that has any outside braces.
func literalSegments(path string) [][]string {
	var segments [][]string
	for segment := range strings.SplitSeq(path, "/") {
		var literal []string
		for piece := range strings.SplitSeq(segment, "}") {
			text, _, _ := strings.Cut(piece, "{")
			literal = append(literal, words(text)...)
		}
		if literal != nil {
			segments = append(segments, literal)
		}
	}
	return segments
}

func hasAny(words []string, lists ...[]string) bool {
	for _, list := range lists {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) }) {
			return true
		}
	}
	return false
}
