package dialect

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

func (n *node) pattern(m *value) {
	fits := n.has(m.Key) && (n.Pattern == nil || n.Pattern(m.Text))
	if !fits || !n.plainPatterns {
		n.keepIf(fits, m)
		return
	}
	if plain, ok := plainPattern(m.Text); ok {
		n.keep(jsonx.TextMember(m.Key, plain))
	} else {
		n.move(*m)
	}
}

// plainPattern respells an anchored pattern for [Dialect.plainPatterns], if it can.
func plainPattern(pattern string) (plain string, ok bool) {
	re := parseRegular(pattern)
	if re == nil || !isAnchored(re) || len(re.Sub) == 2 {
		return "", false
	}
	var w patternWriter
	for _, sub := range re.Sub[1 : len(re.Sub)-1] {
		w.write(sub)
	}
	return "^" + w.String() + "$", !w.failed
}

type patternWriter struct {
	strings.Builder
	failed bool
}

// write writes re so that it can stand in a sequence.
func (w *patternWriter) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			w.writeCharacter(r, re.Flags&syntax.FoldCase != 0)
		}
	case syntax.OpCharClass:
		w.writeClass(re.Rune)
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			w.write(sub)
		}
	case syntax.OpAlternate:
		w.writeAlternatives(re.Sub)
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		w.writeRepeat(re)
	default: // a dot, which can match a quote, an anchor, or nothing at all
		w.failed = true
	}
}

func (w *patternWriter) writeCharacter(r rune, inEitherCase bool) {
	switch other := unicode.SimpleFold(r); {
	case inEitherCase && other != r: // the parser makes this of [Aa]
		w.writeClass([]rune{r, r, other, other})
	case names.IsAlphanumeric(r) || strings.ContainsRune(" -_/:@,=#%&!;<>~'", r):
		w.WriteRune(r)
	default:
		w.writeClass([]rune{r, r})
	}
}

// writeClass writes ranges, which are pairs of a first and a last character.
func (w *patternWriter) writeClass(ranges []rune) {
	w.failed = w.failed || len(ranges) == 0
	w.WriteByte('[')
	for pair := range slices.Chunk(ranges, 2) {
		first, last := pair[0], pair[1]
		holds := func(r rune) bool { return first <= r && r <= last }
		// The grammar would let the model write these into JSON without their escapes.
		w.failed = w.failed || first < ' ' || holds('"') || holds('\\')
		w.writeClassMember(first)
		if last > first {
			w.WriteByte('-')
			w.writeClassMember(last)
		}
	}
	w.WriteByte(']')
}

func (w *patternWriter) writeClassMember(r rune) {
	if strings.ContainsRune("[]^-\x7f", r) {
		fmt.Fprintf(w, `\x%02X`, r)
	} else {
		w.WriteRune(r)
	}
}

func (w *patternWriter) writeAlternatives(all []*syntax.Regexp) {
	isEmpty := func(re *syntax.Regexp) bool { return re.Op == syntax.OpEmptyMatch }
	filled := slices.DeleteFunc(slices.Clone(all), isEmpty)
	w.failed = w.failed || len(filled) == 0
	w.WriteByte('(')
	for i, re := range filled {
		if i > 0 {
			w.WriteByte('|')
		}
		w.write(re)
	}
	w.WriteByte(')')
	if len(filled) < len(all) {
		w.WriteByte('?')
	}
}

func (w *patternWriter) writeRepeat(re *syntax.Regexp) {
	sub := re.Sub[0]
	repeatsEmpty := re.Op != syntax.OpQuest && canBeEmpty(sub)
	repeatsNoTimes := re.Op == syntax.OpRepeat && re.Max == 0
	if repeatsEmpty || repeatsNoTimes { // a grammar can do neither
		w.failed = true
	}
	if sub.Op == syntax.OpCharClass || sub.Op == syntax.OpLiteral && len(sub.Rune) == 1 {
		w.write(sub)
	} else {
		w.WriteByte('(')
		w.write(sub)
		w.WriteByte(')')
	}
	switch {
	case re.Op == syntax.OpQuest:
		w.WriteByte('?')
	case re.Op == syntax.OpStar:
		w.WriteByte('*')
	case re.Op == syntax.OpPlus:
		w.WriteByte('+')
	case re.Max == re.Min:
		fmt.Fprintf(w, "{%d}", re.Min)
	case re.Max < 0:
		fmt.Fprintf(w, "{%d,}", re.Min)
	default:
		fmt.Fprintf(w, "{%d,%d}", re.Min, re.Max)
	}
}

func canBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || canBeEmpty(re.Sub[0])
	case syntax.OpCapture, syntax.OpConcat, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	}
	return true
}
