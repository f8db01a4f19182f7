package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// A key is masked byte for byte, so that lines, columns and offsets are those of the file.
const (
	maskByte  = '*'
	maskLabel = "**REDACTED"
)

// placeholder is how every line of a masked key starts that is long enough for it.
const placeholder = maskLabel + "******"

// shortPlaceholder starts a masked password that is too short for that. People write rows of asterisks too, but not this.
const shortPlaceholder = "*^*"

// narrowPlaceholder is the start of a masked key whose lines are too short for that.
var narrowPlaceholder = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY` +
	`(?:(?:.{0,100}?[^*]\*{4,15}){3}|[ A-Z]*(?:(?:[^\w*]|\\[nrt]|<br>)+\*{1,15}){16})`)

// A Masked is a text whose secrets have been found.
type Masked struct {
	Text string // with the keys blotted out, and of the same length

	keys []string // as they were spelled
}

// Scan finds and masks the secrets in text.
func Scan(text string) Masked {
	data := []byte(text)
	keys := append(allKeys(data), keysInUTF16(data)...)
	if len(keys) == 0 {
		return Masked{Text: text}
	}
	var masked Masked
	for _, k := range keys {
		var spelled strings.Builder
		for _, t := range k.tokens {
			spelled.WriteString(text[t.start:t.end] + "\n")
		}
		masked.keys = append(masked.keys, spelled.String())
	}
	blot(data, keys)
	masked.Text = string(data)
	return masked
}

// allKeys returns the secrets in a whole text.
func allKeys(text []byte) []key {
	return append(findKeys(text, findSigns(text, 0), false), credentials(text, 0, len(text))...)
}

// KeepsKeysOf reports whether every secret of an earlier text is also in m, whole and still masked.
func (m Masked) KeepsKeysOf(before Masked) bool {
	kept := map[string]int{}
	for _, spelled := range m.keys {
		kept[spelled]++
	}
	return !slices.ContainsFunc(before.keys, func(spelled string) bool {
		kept[spelled]--
		return kept[spelled] < 0
	})
}

// Mask returns text with its secrets blotted out. Its length stays the same.
func Mask(text string) string { return Scan(text).Text }

// MaskPages is [Mask] for a text in parts, where a key may run from one into the next.
func MaskPages(pages []string) []string {
	rest := Mask(strings.Join(pages, "\n") + "\n")
	masked := make([]string, len(pages))
	for i, page := range pages {
		masked[i] = rest[:len(page)]
		rest = rest[len(page)+1:]
	}
	return masked
}

func blot(text []byte, keys []key) {
	for _, k := range keys {
		for _, t := range k.tokens {
			for i := t.start; i < t.end; i++ {
				text[i] = maskByte
			}
			if t.end-t.start >= len(placeholder) {
				copy(text[t.start:], maskLabel)
			} else if k.isPassword {
				copy(text[t.start:t.end], shortPlaceholder)
			}
		}
	}
}

// Placeholders counts the masked API tokens, passwords and lines of keys in text. A key in a narrow column counts once.
func Placeholders(text string) int {
	count := strings.Count(text, placeholder) + strings.Count(text, shortPlaceholder)
	for _, found := range narrowPlaceholder.FindAllString(text, -1) {
		if !strings.Contains(found, "-----END") {
			count++
		}
	}
	return count
}

// MayBeInMask reports whether masking could put word, in some letter case, into a text that did not have it.
func MayBeInMask(word string) bool {
	return strings.ContainsAny(word, shortPlaceholder) || strings.Contains(maskLabel, strings.ToUpper(word))
}
