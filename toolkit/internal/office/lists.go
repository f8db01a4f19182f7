package office

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

const listLevels = 9

// lists works out the numbers of Word's paragraphs, which the file does not store.
// Without them, "see clause 4.2" would lead nowhere.
type lists struct {
	instances   map[string]*element
	definitions map[string]*listDefinition
	begun       map[string]bool // by instance
}

// A listDefinition is shared by lists that continue each other's numbers.
type listDefinition struct {
	levels [listLevels]*element
	counts [listLevels]int // of the items since the level last restarted
}

func newLists(numbering *element) *lists {
	l := &lists{instances: map[string]*element{}, definitions: map[string]*listDefinition{}, begun: map[string]bool{}}
	for _, instance := range numbering.all("num") {
		l.instances[instance.attr("numId")] = instance
	}
	for _, abstract := range numbering.all("abstractNum") {
		definition := &listDefinition{}
		for _, level := range abstract.all("lvl") {
			definition.levels[clampLevel(level.number("ilvl"))] = level
		}
		l.definitions[abstract.attr("abstractNumId")] = definition
	}
	return l
}

func clampLevel(level int) int { return min(max(level, 0), listLevels-1) }

// next counts an item of a list, and returns its label. That is empty if there is no such list.
func (l *lists) next(id string, level int) (label, indent string) {
	instance := l.instances[id]
	list := l.definitions[instance.child("abstractNumId").attr("val")]
	if list == nil {
		return "", ""
	}
	if !l.begun[id] {
		l.begun[id] = true
		for _, override := range instance.all("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				i := clampLevel(override.number("ilvl"))
				list.counts[i] = start.number("val") - list.levels[i].child("start").number("val")
			}
		}
	}
	level = clampLevel(level)
	list.counts[level]++
	clear(list.counts[level+1:])
	indent = strings.Repeat("  ", level)
	if list.levels[level].child("numFmt").attr("val") == "bullet" {
		return "-", indent
	}
	label = text.Head(list.levels[level].child("lvlText").attr("val"), 100)
	for i, definition := range list.levels[:level+1] {
		n := definition.child("start").number("val") + max(list.counts[i], 1) - 1
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), Numeral(n, definition.child("numFmt").attr("val")))
	}
	return label, indent
}

// Numeral writes n in one of Word's formats, such as lowerRoman. For any other format, it writes digits.
func Numeral(n int, format string) string {
	if n < 1 || n > 400 {
		return strconv.Itoa(n)
	}
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", n)
	case "lowerLetter": // z is followed by aa and bb
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case "lowerRoman":
		tens := []string{"", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"}
		ones := []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}
		return strings.Repeat("c", n/100) + tens[n/10%10] + ones[n%10]
	case "upperLetter", "upperRoman":
		return strings.ToUpper(Numeral(n, strings.Replace(format, "upper", "lower", 1)))
	}
	return strconv.Itoa(n)
}
