package extract

import (
	"regexp"
	"strings"

	"github.com/klippa-app/go-pdfium/requests"
)

const uncertainSigns = "[A font on this page does not say what its signs are, so a formula or symbol may be wrong here.]"

// plainRun matches what is left unchecked, since asking about each character would take long.
var plainRun = regexp.MustCompile(`\pL{3,}|\d{3,}|[\s\x00]+`)

// hasUnnamedSigns reports whether PDFium has taken the number of a sign in its font for a character, as 6= for ≠.
func (t *pdfText) hasUnnamedSigns(content string) bool {
	toCheck := plainRun.ReplaceAllStringFunc(content, func(run string) string { return strings.Repeat(" ", utf16Length(run)) })
	index := 0
	for _, r := range toCheck {
		if r != ' ' && t.isUnnamed(index) {
			return true
		}
		index += utf16Length(string(r))
	}
	return false
}

func (t *pdfText) isUnnamed(index int) bool {
	found, err := t.reader.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: t.handle, Index: index})
	return err == nil && found.HasUnicodeMapError
}
