package dialect

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// localSyntax matches what only some engines read: Unicode and POSIX classes,
// \A, \z, \Q, \x{..}, flags and named groups.
var localSyntax = regexp.MustCompile(`\\[pPAzZQk]|\\[xu]\{|\[:\^?[a-z]+:\]|\(\?(?:[^:=!<]|<[^=!])`)

// commonSyntax reports whether JavaScript, Python and Rust read pattern alike.
func commonSyntax(pattern string) bool { return !localSyntax.MatchString(pattern) }

// parseRegular returns nil for a pattern with lookaround or backreferences.
func parseRegular(pattern string) *syntax.Regexp {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || !commonSyntax(pattern) {
		return nil
	}
	return re
}

func regular(pattern string) bool { return parseRegular(pattern) != nil }

// simple reports whether pattern is regular, without word boundaries or large counts.
func simple(pattern string) bool {
	re := parseRegular(pattern)
	return re != nil && !costly(re)
}

func costly(re *syntax.Regexp) bool {
	const maxCount = 64
	isBoundary := re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary
	isLongRepeat := re.Op == syntax.OpRepeat && max(re.Min, re.Max) > maxCount
	return isBoundary || isLongRepeat || slices.ContainsFunc(re.Sub, costly)
}

// anchored reports whether pattern is simple and can only match a whole string.
func anchored(pattern string) bool {
	re := parseRegular(pattern)
	return re != nil && !costly(re) && isAnchored(re)
}

func isAnchored(re *syntax.Regexp) bool {
	return re.Op == syntax.OpConcat && re.Sub[0].Op == syntax.OpBeginText && re.Sub[len(re.Sub)-1].Op == syntax.OpEndText
}
