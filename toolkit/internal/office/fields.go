package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// Most of Word's fields keep a copy of what they show. A few have none, and show a part of their instruction.

var (
	buttonField   = regexp.MustCompile(`(?is)^\s*(?:MACROBUTTON|GOTOBUTTON)\s+\S+\s+(.*\S)`)
	quoteField    = regexp.MustCompile(`(?is)^\s*QUOTE\s+"([^"]*)"`)
	equationField = regexp.MustCompile(`(?is)^\s*EQ\s+(.*\S)`)
	symbolField   = regexp.MustCompile(`(?is)^\s*SYMBOL\s+(0x[\da-f]+|\d+)(?:.*\\f\s*(?:"([^"]*)"|(\S+)))?`)
)

// fieldText returns what a field that has no result shows.
func fieldText(instruction string) string {
	for _, field := range []*regexp.Regexp{buttonField, quoteField} {
		if match := field.FindStringSubmatch(instruction); match != nil {
			return match[1]
		}
	}
	if match := equationField.FindStringSubmatch(instruction); match != nil {
		return "[Word EQ field: " + match[1] + "]"
	}
	match := symbolField.FindStringSubmatch(instruction)
	if match == nil {
		return ""
	}
	code, _ := strconv.ParseInt(match[1], 0, 32) // one that is too large becomes the largest
	font := text.Head(match[2]+match[3], 100)
	switch {
	case isSymbolFont(font):
		return symbol(rune(code), font)
	case code <= 0xff:
		return string(charmap.Windows1252.DecodeByte(byte(code)))
	}
	return string(rune(code))
}

func checkBox(isChecked bool) string {
	if isChecked {
		return "☒"
	}
	return "☐"
}

// A wordField is a field of a docx that has begun, and not yet ended.
type wordField struct {
	instruction strings.Builder
	isSeparated bool // its instruction has ended
	hasResult   bool
	address     string // of the link that its result is in
}

// wordFields are within each other, the outermost first.
type wordFields struct{ open []*wordField }

func (f *wordFields) begin() { f.open = append(f.open, &wordField{address: f.address()}) }

// startResult is for the end of an instruction.
func (f *wordFields) startResult() {
	if len(f.open) == 0 {
		return
	}
	field := f.open[len(f.open)-1]
	if !field.isSeparated {
		field.address = cmp.Or(fieldAddress(field.instruction.String()), field.address)
	}
	field.isSeparated = true
}

// address returns that of the link that is being read, or "".
func (f *wordFields) address() string {
	if len(f.open) == 0 {
		return ""
	}
	return f.open[len(f.open)-1].address
}

func (f *wordFields) addInstruction(part string) {
	if len(f.open) > 0 {
		f.open[len(f.open)-1].instruction.WriteString(part)
	}
}

// noteResult is for any text that is shown.
func (f *wordFields) noteResult() {
	if len(f.open) > 0 {
		f.open[len(f.open)-1].hasResult = true
	}
}

// end returns what the field shows besides its result.
func (f *wordFields) end() string {
	if len(f.open) == 0 {
		return ""
	}
	field := f.open[len(f.open)-1]
	f.open = f.open[:len(f.open)-1]
	shown := fieldText(field.instruction.String())
	if field.hasResult {
		shown = ""
	}
	if field.hasResult || shown != "" {
		f.noteResult()
	}
	return shown
}
