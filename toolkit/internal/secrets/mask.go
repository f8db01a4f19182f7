package secrets

import (
	"slices"
	"strings"
)

// A key is masked byte for byte, so that lines, columns and offsets are those of the file.
const (
	maskByte  = '*'
	maskLabel = "**REDACTED"
)

// placeholder is how every long line of a masked key starts.
var placeholder = maskLabel + strings.Repeat(string(maskByte), longToken-len(maskLabel))

// Mask returns text with its private keys blotted out. Its length stays the same.
func Mask(text string) string {
	data := []byte(text)
	keys := findKeys(data, false)
	if len(keys) == 0 {
		return text
	}
	blot(data, keys)
	return string(data)
}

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
			if t.isLong() {
				copy(text[t.start:], maskLabel)
			}
		}
	}
}

// Placeholders counts the masked lines of keys in text.
func Placeholders(text string) int { return strings.Count(text, placeholder) }

// MayBeInMask reports whether masking could put word, in some letter case, into a text that did not have it.
func MayBeInMask(word string) bool {
	return strings.ContainsRune(word, maskByte) || strings.Contains(maskLabel, strings.ToUpper(word))
}

// KeepsKeys reports whether every private key in before is also in after, whole and still masked.
func KeepsKeys(before, after string) bool {
	lost := spellKeys(before)
	if len(lost) == 0 {
		return true
	}
	kept := map[string]int{}
	for _, spelled := range spellKeys(after) {
		kept[spelled]++
	}
	return !slices.ContainsFunc(lost, func(spelled string) bool {
		kept[spelled]--
		return kept[spelled] < 0
	})
}

func spellKeys(text string) []string {
	var all []string
	for _, k := range findKeys([]byte(text), false) {
		var spelled strings.Builder
		for _, t := range k.tokens {
			spelled.WriteString(text[t.start:t.end] + "\n")
		}
		all = append(all, spelled.String())
	}
	return all
}
