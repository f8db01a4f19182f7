package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A log puts words of its own before, after and between the lines of a key, and they may differ on each line.
// If those lines are also narrow, the key is known by its pieces: tokens of one width that look like base64.

const (
	narrowestLine = 8
	// maxPieceGap is how much other text may stand between two pieces.
	maxPieceGap = 2 << 10
	// maxOtherPieces is how many tokens that look like pieces are tried before a key is ruled out.
	maxOtherPieces = 64
)

// versionedDER matches the first six bytes of a private key: a sequence, and then a version number.
var versionedDER = regexp.MustCompile(`^30(?:82....|81..|..)0201(?:0[01]|$)`)

// scatteredKeys returns the narrow keys that have other words among their lines.
func scatteredKeys(content []byte, signs []int) []key {
	var keys []key
	from := 0
	for _, sign := range signs {
		if sign < from {
			continue
		}
		if start, isStart := bodyStart(content, sign); isStart {
			if tokens := scatteredLines(content, start); tokens != nil {
				keys = append(keys, key{start: min(sign, start), tokens: tokens})
				from = tokens[len(tokens)-1].end
			}
		}
	}
	return keys
}

// bodyStart returns where the base64 of a key may start, given a sign: at its header, or after a BEGIN line.
func bodyStart(content []byte, sign int) (start int, isStart bool) {
	if hasAt(content, sign-2, openSSHStart[:narrowestLine]) {
		t, _ := nextToken(content[:min(sign-2+len(openSSHStart), len(content))], sign-2)
		return t.start, strings.HasPrefix(openSSHStart, string(t.symbols))
	}
	if !hasAt(content, sign-1, "-BEGIN") {
		return sign, content[sign] == 'M'
	}
	const label = "PRIVATEKEY"
	unread := label // a narrow column may have folded it
	near := content[:min(sign+maxPieceGap, len(content))]
	for t, found := nextToken(near, sign+len("BEGIN")); found && !isMarkerWord(near, t); t, found = nextToken(near, t.end) {
		word := strings.TrimRight(string(t.symbols), "-")
		switch {
		case len(word) >= fullLine:
			return 0, false
		case word == unread:
			return t.end, true
		case strings.HasPrefix(unread, word):
			unread = unread[len(word):]
		case strings.HasPrefix(label, word):
			unread = label[len(word):]
		}
	}
	return 0, false
}

func isMarkerWord(content []byte, t token) bool {
	return hasAt(content, t.start-2, "--BEGIN") || hasAt(content, t.start-2, "--END")
}

// scatteredLines returns the tokens from an offset to the end of the key that starts there, or nil if none does.
func scatteredLines(content []byte, from int) []token {
	var tokens []token
	spelled := map[int][]byte{} // the pieces so far, by their width
	seen := map[string]bool{}
	width := 0 // of the key's pieces, once that is known
	end := from
	for t, found := nextToken(content, from); found && t.start < end+maxPieceGap; t, found = nextToken(content, t.end) {
		if width > 0 && hasAt(content, t.start-2, "--END") {
			return tokens
		}
		seemsNoKey := width == 0 && len(seen) > maxOtherPieces
		if isMarkerWord(content, t) || t.start > from+text.BehindBytes || seemsNoKey {
			break
		}
		if word := string(t.symbols); word != "br" && word != "BLOCK" && strings.ContainsAny(word, letters+digits) {
			tokens = append(tokens, t)
		}
		size := len(t.symbols)
		hasOtherWidth := width > 0 && size != width
		if !isPiece(t.symbols) || seen[string(t.symbols)] || hasOtherWidth {
			continue
		}
		seen[string(t.symbols)] = true
		end = t.end
		spelled[size] = append(spelled[size], t.symbols...)
		if width == 0 && arePiecesOfKey(spelled[size]) {
			width = size
		}
	}
	if width == 0 {
		return nil
	}
	return withoutAfterword(content, tokens, end)
}

// withoutAfterword ends a key that has no END line. Its last piece ends at end, and the next line may have a shorter one.
func withoutAfterword(content []byte, tokens []token, end int) []token {
	body := content[tokens[0].start:end]
	return slices.DeleteFunc(tokens, func(t token) bool {
		if t.end <= end {
			return false
		}
		isOnNextLine := bytes.Count(content[end:t.start], []byte("\n")) == 1
		return !isOnNextLine || !endsLine(content, t) || bytes.Contains(body, t.symbols)
	})
}

// isPiece is true of nearly every narrow line of base64, and not of words, times or hexadecimal ids.
func isPiece(symbols []byte) bool {
	if len(symbols) < narrowestLine || len(symbols) >= fullLine || bytes.ContainsAny(symbols[1:], "-_") {
		return false
	}
	return bytes.ContainsAny(symbols[1:], letters[:26]) && bytes.ContainsAny(symbols, letters[26:]) || mayStartDER(symbols)
}

// arePiecesOfKey asks for a key's header, or else for more variety than the names in a program have.
func arePiecesOfKey(symbols []byte) bool {
	const (
		leastWithHeader = 40
		sample          = 90
		leastDistinct   = 39 // a sample of base64 has about 48
		maxGlued        = 8  // symbols of a prefix that touches its line, such as the + of a diff
	)
	for at := range min(maxGlued, len(symbols)) {
		if mayStartDER(symbols[at:]) || hasAt(symbols, at, openSSHStart[:narrowestLine]) {
			return len(symbols) >= leastWithHeader
		}
	}
	if len(symbols) < sample {
		return false
	}
	latest := slices.Sorted(slices.Values(symbols[len(symbols)-sample:]))
	return looksRandom(latest) && len(slices.Compact(latest)) >= leastDistinct
}

// mayStartDER reports whether symbols start as a private key does, going by its narrowest first line.
func mayStartDER(symbols []byte) bool {
	if len(symbols) < narrowestLine || symbols[0] != 'M' {
		return false
	}
	der, _ := base64.StdEncoding.AppendDecode(nil, symbols[:narrowestLine]) // what decodes is enough
	return versionedDER.MatchString(hex.EncodeToString(der))
}
