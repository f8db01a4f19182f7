package office

import "strings"

// An rtfField is a field whose group is open.
type rtfField struct {
	instruction rtfStory
	hasResult   bool
	address     string // of the link that its result is in

	// These are about a field of a form.
	entries        []*rtfStory // of a drop-down list
	chosen, preset int
}

// noChoice is what Word gives as chosen in a form's field that is still as it was preset.
const noChoice = 25

// shown returns what the field shows besides its result.
func (f *rtfField) shown() string {
	if f.hasResult {
		return ""
	}
	chosen := f.chosen
	if chosen == noChoice {
		chosen = f.preset
	}
	instruction := f.instruction.takeText()
	switch {
	case strings.HasPrefix(instruction, "FORMCHECKBOX"):
		return checkBox(chosen != 0)
	case 0 <= chosen && chosen < len(f.entries):
		return f.entries[chosen].takeText()
	}
	return fieldText(instruction)
}

// takeFieldWord handles the words that make up a field.
func (r *rtfReader) takeFieldWord(token rtfToken) bool {
	if token.word == "field" {
		r.field = &rtfField{chosen: noChoice}
		r.spend(&r.elementsLeft, 10)
		return true
	}
	if r.field == nil {
		return false
	}
	switch token.word {
	case "fldinst":
		r.story = &r.field.instruction
	case "formfield":
		r.story = &rtfStory{} // which is never shown
	case "ffl":
		r.story = &rtfStory{}
		r.field.entries = append(r.field.entries, r.story)
		r.spend(&r.elementsLeft, 10)
	case "ffres":
		r.field.chosen = token.number
	case "ffdefres":
		r.field.preset = token.number
	case "fldrslt":
		r.startResult()
	default:
		return false
	}
	return true
}

func (r *rtfReader) startResult() {
	instruction := r.field.instruction.text.String()
	r.spend(&r.textLeft, len(instruction))
	r.field.address = fieldAddress(instruction)
	if r.field.address == "" && r.resultOf != nil {
		r.field.address = r.resultOf.address
	}
	r.resultOf = r.field
}

// endField writes what a field shows besides its result, once its group has ended.
func (r *rtfReader) endField(field *rtfField) {
	if field.hasResult && r.resultOf != nil {
		r.resultOf.hasResult = true
	}
	if shown := field.shown(); shown != "" {
		r.write(shown)
	}
}
