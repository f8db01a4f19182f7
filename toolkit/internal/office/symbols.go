package office

import (
	"fmt"
	"strings"
)

// A symbol font draws its own signs for ordinary codes. Read by the code, 5 µg would be 5 mg, and a tick would be ü.

// privateSymbols is what Office may add to the code of such a sign, which puts it in a private area of Unicode.
const privateSymbols = 0xf000

// symbolFonts has the signs of each font by their codes. Of the Wingdings, these are the ones in common use.
var symbolFonts = map[string]map[rune]rune{
	"symbol": signsFrom(map[rune]string{
		0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
		0xa0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
		0xf1: "⟩∫",
	}),
	"wingdings": signsFrom(map[rune]string{
		0x28: "☎", 0x2a: "✉", 0x4a: "☺😐☹", 0x6c: "●❍■☐", 0x71: "❑❒", 0x75: "◆❖", 0x78: "☒", 0x9f: "•", 0xa7: "•☐", 0xab: "★",
		0xd8: "➢", 0xdf: "←→↑↓", 0xe7: "←→↑↓", 0xef: "⇦⇨⇧⇩", 0xfb: "✗✓☒☑",
	}),
	"wingdings 2": signsFrom(map[rune]string{0x4f: "✗✓☒☑☒☒", 0xa3: "☐"}),
	"wingdings 3": {},
	"webdings":    signsFrom(map[rune]string{0x61: "✓", 0x72: "✗"}),
}

// signsFrom takes stretches of signs, each by the code of its first.
func signsFrom(stretches map[rune]string) map[rune]rune {
	signs := map[rune]rune{}
	for code, stretch := range stretches {
		for _, sign := range stretch {
			signs[code] = sign
			code++
		}
	}
	return signs
}

func isSymbolFont(font string) bool { return symbolFonts[strings.ToLower(font)] != nil }

func isPrivateSymbol(code rune) bool { return privateSymbols <= code && code <= privateSymbols+0xff }

// symbol returns the sign that a font has for a code, or else says that it is not known.
func symbol(code rune, font string) string {
	own := code
	if isPrivateSymbol(code) {
		own -= privateSymbols
	}
	if sign, isKnown := symbolFonts[strings.ToLower(font)][own]; isKnown {
		return string(sign)
	}
	if own == ' ' {
		return " "
	}
	return fmt.Sprintf("[symbol %X of %s]", code, font)
}

// inFont returns content as a font shows it.
func inFont(content, font string) string {
	return replaceSymbols(content, font, func(code rune) bool { return ' ' < code && code <= 0xff || isPrivateSymbol(code) })
}

// withPrivateSymbols is [inFont] for content whose other characters are in another font.
func withPrivateSymbols(content, font string) string {
	return replaceSymbols(content, font, isPrivateSymbol)
}

func replaceSymbols(content, font string, isSymbol func(rune) bool) string {
	if !isSymbolFont(font) {
		return content
	}
	var out strings.Builder
	for _, code := range content {
		if isSymbol(code) {
			out.WriteString(symbol(code, font))
		} else {
			out.WriteRune(code)
		}
	}
	return out.String()
}
