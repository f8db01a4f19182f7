package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

const (
	openSSHStart = "b3BlbnNzaC1rZXktdjE"
	// openSSHSign is where the letter stands that it is found by. A narrow column may have cut off those before.
	openSSHSign = len("b3")
	// maxHeaderSign is the last place where such a letter stands in any header.
	maxHeaderSign = len("lQOY")
)

var (
	// privateDER matches what follows the length in PKCS #8, PKCS #1, SEC 1, encrypted PKCS #8 and PKCS #12.
	privateDER = regexp.MustCompile(`^(?:02010[01]30..06|0201000(?:28[12]|241)|02010104[1-4].|30(?:81)?..06092a864886f70d01050d|0201033082....06092a864886f70d0107)`)

	// privatePGP matches a secret key packet up to its first number or its curve: tag, length, version, time and algorithm.
	privatePGP = regexp.MustCompile(`^(?:94..|95....|c5..|c5[cd]...)04........(?:(?:0[1-3]|11)(?:[01].00|0.ff)|1[236]0[5-9a]2[ab])`)

	// openings has the first symbols of each header, as the choices for each place. A dot is any symbol.
	openings = [][]string{
		strings.Fields("M CDEFGH AEIMQUYcgkosw048 C A Q"),
		strings.Fields("M I GH . AM"),
		strings.Fields("M I I . . AQgw I B"),
		strings.Fields("M I I . . DTjz"),
		strings.Split(openSSHStart, ""),
		strings.Split(openSSHStart[1:], ""),
		strings.Split(openSSHStart[openSSHSign:], ""),
		strings.Fields("l EFGHIJKLMNOP . E"),
		strings.Fields("x UVWXYZab . E"),
		strings.Fields("l QR . . B"),
		strings.Fields("x cd . . B"),
	}
)

// openingsWith has, for a place and a symbol, a bit for each of the openings that allows the symbol there.
var openingsWith = func() (bits [len(openSSHStart)][256]uint16) {
	for i, choices := range openings {
		for place := range bits {
			for _, symbol := range []byte(letters + digits + signs) {
				if place >= len(choices) || choices[place] == "." || strings.IndexByte(choices[place], symbol) >= 0 {
					bits[place][symbol] |= 1 << i
				}
			}
		}
	}
	return bits
}()

// openingsOf returns a bit for each of the openings that symbols fit.
func openingsOf(symbols []byte) uint16 {
	fitting := ^uint16(0)
	for place := range min(len(symbols), len(openingsWith)) {
		fitting &= openingsWith[place][symbols[place]]
	}
	return fitting
}

// headerAt returns where the header of a key may start, if the letter at an offset is within its first symbols.
func headerAt(text []byte, at int) (start int, isHeader bool) {
	start, isHeader = headerInWord(text, at)
	if isHeader || !mayBePGPVersion(text, at) {
		return start, isHeader
	}
	// The letters before a PGP key's version are too common to be signs, and may be on the line before.
	for tag := at - 1; tag >= max(at-maxJointBytes, 0); tag-- {
		if (text[tag] == 'l' || text[tag] == 'x') && startsWord(text, tag) {
			if start, isHeader = headerInWord(text, tag); isHeader {
				return start, true
			}
		}
	}
	return 0, false
}

// algorithmsAfter has the symbols that end the algorithm of a PGP key, for each letter that can spell its version.
var algorithmsAfter = [256]*[256]uint8{'B': byteSet("BCDRSTW"), 'E': byteSet("EIMY")}

// mayBePGPVersion reports whether the letter at an offset is near the start of a word, and is followed as the version
// in a PGP key is: by a time and an algorithm.
func mayBePGPVersion(text []byte, at int) bool {
	const toAlgorithm = 7
	algorithms := algorithmsAfter[text[at]]
	if algorithms == nil || at+toAlgorithm >= len(text) || algorithms[text[at+toAlgorithm]] == 0 {
		return false
	}
	if skip(text[:at+toAlgorithm], at, isSymbol) < at+toAlgorithm {
		return false
	}
	_, isNearStart := nearWordStart(text, at)
	return isNearStart
}

// nearWordStart returns where the word with the letter at an offset starts, if that is as near as in a header.
func nearWordStart(text []byte, at int) (start int, isNear bool) {
	start = at
	for !startsWord(text, start) {
		start--
		if start < at-maxHeaderSign {
			return 0, false
		}
	}
	return start, true
}

// headerInWord is [headerAt] for a header that starts in the same word as the letter.
func headerInWord(text []byte, at int) (start int, isHeader bool) {
	start, isNear := nearWordStart(text, at)
	if !isNear {
		return 0, false
	}
	letterEnd := skip(text[:min(start+len("MII"), len(text))], start, isAlphanumeric)
	if openingsOf(text[start:letterEnd]) == 0 { // nearly every word is settled here
		return 0, false
	}
	near := text[:min(start+maxJointBytes, len(text))]
	t, _ := nextToken(near, start)
	t.symbols = bytes.TrimSuffix(t.symbols, []byte("=")) // as a line of a mail ends
	if !mayStartKey(t.symbols) || len(t.symbols) <= maxHeaderSign && !hasSecondLine(near, t) {
		return 0, false
	}
	return len(bytes.TrimRight(text[:start], marks)), true
}

// hasSecondLine reports whether some later token could go on from first, which is too short to tell by itself.
func hasSecondLine(text []byte, first token) bool {
	fitting := openingsOf(first.symbols)
	for at := first.end; at < len(text); at++ {
		if fitting&openingsWith[len(first.symbols)][text[at]] == 0 || !startsWord(text, at) {
			continue
		}
		if next, _ := nextToken(text, at); mayStartKey(slices.Concat(first.symbols, next.symbols)) {
			return true
		}
	}
	return false
}

// mayStartKey reports whether symbols start a private key, or could if there were more of them.
func mayStartKey(symbols []byte) bool {
	if len(symbols) >= longToken {
		return startsKey(symbols)
	}
	return openingsOf(symbols) != 0
}

// startsKey reports whether symbols start with the header of a private key in DER, OpenSSH or PGP form.
func startsKey(symbols []byte) bool {
	if len(symbols) < longToken {
		return false
	}
	if symbols[0] == 'l' || symbols[0] == 'x' {
		packet, _ := base64.StdEncoding.AppendDecode(nil, symbols[:longToken]) // what decodes is enough
		return privatePGP.MatchString(hex.EncodeToString(packet))
	}
	return derSymbols(symbols) > 0 || bytes.Contains(symbols[:len(openSSHStart)], []byte(openSSHStart[openSSHSign:]))
}

// derSymbols returns the length in base64 of the private key that symbols start, or 0 if they start none.
func derSymbols(symbols []byte) int {
	if len(symbols) < longToken || symbols[0] != 'M' {
		return 0
	}
	der, _ := base64.StdEncoding.AppendDecode(nil, symbols[:longToken]) // what decodes is enough
	return base64.RawStdEncoding.EncodedLen(privateDERBytes(der))
}

// privateDERBytes returns the length of the private key that starts with der, or 0 if none does.
func privateDERBytes(der []byte) int {
	const sequence = 0x30
	if len(der) < 8 || der[0] != sequence {
		return 0
	}
	header, length := 2, int(der[1])
	switch der[1] {
	case 0x81:
		header, length = 3, int(der[2])
	case 0x82:
		header, length = 4, int(der[2])<<8|int(der[3])
	}
	if !privateDER.MatchString(hex.EncodeToString(der[header:])) {
		return 0
	}
	return header + length
}
