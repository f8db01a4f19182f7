package extract

import (
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// combiningMarks has the mark that joins a letter for each accent that can stand alone.
var combiningMarks = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¯': '\u0304', '˘': '\u0306',
	'˙': '\u0307', '¨': '\u0308', '˚': '\u030a', '˝': '\u030b', 'ˇ': '\u030c', '¸': '\u0327',
}

// withAccentsJoined makes one letter of an accent and the letter that is then drawn under it, as TeX does.
// An accent that has a place of its own, as for an apostrophe, stays. All other characters keep their numbers.
func (t *pdfText) withAccentsJoined(content string) string {
	units := utf16.Encode([]rune(content))
	for index := 0; index+1 < len(units); index++ {
		mark, isAccent := combiningMarks[rune(units[index])]
		base := rune(units[index+1])
		if !isAccent || !unicode.Is(unicode.Latin, base) || !t.isDrawnOver(index, index+1) {
			continue
		}
		if base == 'ı' { // it gave up its dot for the accent
			base = 'i'
		}
		joined := norm.NFC.String(string([]rune{base, mark})) + filler
		copy(units[index:index+2], utf16.Encode([]rune(joined)))
	}
	return string(utf16.Decode(units))
}

// isDrawnOver reports whether the middle of one character is within the width of another on its line.
func (t *pdfText) isDrawnOver(accentIndex, letterIndex int) bool {
	accent := t.box(accentIndex)
	letter := t.box(letterIndex)
	middle := (accent.left + accent.right) / 2
	return accent.isLevelWith(letter) && letter.left < middle && middle < letter.right
}
