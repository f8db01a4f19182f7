package office

import (
	"regexp"
	"strings"
)

// hyperlink writes a link as Markdown. One that leads within the document, or shows its own address, stays plain.
func hyperlink(label, address string) string {
	words := strings.TrimSpace(label)
	if words == "" || words == address || address == "" || address[0] == '#' {
		return label
	}
	before, after, _ := strings.Cut(label, words)
	return before + "[" + words + "](" + address + ")" + after
}

// withFragment joins the two halves in which Office stores an address.
func withFragment(address, fragment string) string {
	if fragment == "" {
		return address
	}
	return address + "#" + fragment
}

// A linkedText joins runs of text. Neighbours that have the same address become one link.
type linkedText struct {
	done    strings.Builder
	label   strings.Builder // the latest runs, which share address
	address string
}

func (t *linkedText) add(content, address string) {
	if content != "" && address != t.address {
		t.done.WriteString(hyperlink(t.label.String(), t.address))
		t.label.Reset()
		t.address = address
	}
	t.label.WriteString(content)
}

func (t *linkedText) String() string { return t.done.String() + hyperlink(t.label.String(), t.address) }

var (
	linkField = regexp.MustCompile(`(?is)^\s*HYPERLINK\b(.*)`)
	// linkArgument matches a switch that takes no value, or else a value and any switch that it belongs to.
	linkArgument = regexp.MustCompile(`(?i)\\[hmn]\b|(\\[lot*])?\s*("[^"]*"|[^\s\\]\S*|\\\\\S+)`)
)

// fieldAddress returns where one of Word's fields leads, or "" if it is no link.
func fieldAddress(instruction string) string {
	const maxArguments = 10
	field := linkField.FindStringSubmatch(instruction)
	if field == nil {
		return ""
	}
	values := map[string]string{} // by switch
	for _, match := range linkArgument.FindAllStringSubmatch(field[1], maxArguments) {
		values[strings.ToLower(match[1])] += strings.ReplaceAll(strings.Trim(match[2], `"`), `\\`, `\`)
	}
	return withFragment(values[""], values[`\l`])
}
