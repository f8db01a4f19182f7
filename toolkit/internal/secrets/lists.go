package secrets

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"strconv"
)

const (
	// leastKeyBytes is the size of the smallest keys, such as those of Ed25519.
	leastKeyBytes = 32
	// leastListBytes is the least that such a key takes as a list, or with its header in hexadecimal.
	leastListBytes = 3 * leastKeyBytes
)

var (
	// inList has what a list of bytes is written with: 0x30, 0x82 or 48, 130 or "\x30\x82".
	inList = byteSet(digits + "abcdefABCDEFxX\\,-+\" \t\r\n")
	// isListJoint leaves out the minus, since Java's bytes have a sign.
	isListJoint = byteSet(",+\" \t\r\n")

	// listLabel is a name such as privateKey, a type or a call, and the opening of a list.
	listLabel = regexp.MustCompile(`(?i)priv(?:ate)?[_ -]?key(?:_?(?:bytes|data|der))?(?:\[\w*\])?["']?(?: [\w\[\]]+)? *[:=][^\n"'{,]{0,40}[{\[]$`)
	// dumpedNumber is a private part of a key as openssl -text prints it.
	dumpedNumber = regexp.MustCompile(`(?:priv|privateExponent|prime\d|exponent\d|coefficient):((?:\s+(?:[0-9a-f]{2}:)*[0-9a-f]{2}\b:?)+)`)
	pemStart     = regexp.MustCompile(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
)

// listedKeys returns the keys that are written as lists of bytes, as xxd -i and Go's %v write them, or in hexadecimal.
// Such a key is known by its first bytes, or by its name.
func listedKeys(text []byte) []key {
	var keys []key
	for end := 0; end < len(text); {
		start := nextRun(text, end, inList, leastListBytes)
		end = skip(text, start, inList)
		keys = append(keys, hexKeys(text[:end], start)...)
		from := skip(text, start, isListJoint)
		if _, stop, isByte := listedByte(text[:end], from); !isByte { // the end of a word, such as the b of b"\x30"
			from = skip(text, stop, isListJoint)
		}
		head, _ := listAt(text[:end], from, 2*leastKeyBytes)
		if len(head) < leastKeyBytes {
			continue
		}
		isSelfEvident := privateDERBytes(head) > 0 || pemStart.Match(head) || bytes.HasPrefix(head, []byte("openssh-key-v1"))
		if isSelfEvident || isListOfKey(text[max(start-80, 0):start]) {
			_, last := listAt(text[:end], from, end)
			keys = append(keys, key{start: start, tokens: linesOf(text, from, last)})
		}
	}
	return keys
}

// isListOfKey looks at the text before a list. Most is settled without the regular expression, which is slow.
func isListOfKey(before []byte) bool {
	return bytes.Contains(bytes.ToLower(before), []byte("priv")) && listLabel.Match(before)
}

// hexKeys returns the keys in text[from:] that are DER in hexadecimal.
func hexKeys(text []byte, from int) []key {
	var keys []key
	for t, found := nextLongToken(text, from); found; t, found = nextLongToken(text, from) {
		from = t.end
		symbols := bytes.TrimPrefix(t.symbols, []byte("0x"))
		var head [leastKeyBytes]byte
		decoded, _ := hex.Decode(head[:], symbols[:min(len(symbols), 2*len(head))]) // what decodes is enough
		if privateDERBytes(head[:decoded]) > 0 {
			k := key{start: t.start}
			k.add(t)
			k.extend(text)
			keys = append(keys, k)
			from = k.end()
		}
	}
	return keys
}

// dumpedKeys returns the keys that OpenSSL has printed number by number.
func dumpedKeys(text []byte, signs []int) []key {
	const maxDumpBytes = 16 << 10
	var keys []key
	for i, sign := range signs {
		if !hasAt(text, sign-len("Pri"), "Private-Key:") {
			continue
		}
		end := min(sign+maxDumpBytes, len(text))
		if i+1 < len(signs) {
			end = min(end, signs[i+1])
		}
		k := key{start: sign}
		for _, at := range dumpedNumber.FindAllSubmatchIndex(text[sign:end], -1) {
			k.tokens = append(k.tokens, linesOf(text, sign+at[2], sign+at[3])...)
		}
		if k.tokens != nil {
			keys = append(keys, k)
		}
	}
	return keys
}

// listAt returns up to limit bytes of the list that starts at an offset, and where the last one ends.
func listAt(text []byte, from, limit int) (list []byte, end int) {
	for from < len(text) && len(list) < limit {
		value, stop, isByte := listedByte(text, from)
		if !isByte {
			break
		}
		list = append(list, value)
		end = stop
		from = skip(text, stop, isListJoint)
	}
	return list, end
}

// skip returns the offset of the first byte in text[from:] that is not in a set.
func skip(text []byte, from int, in *[256]uint8) int {
	for from < len(text) && in[text[from]] == 1 {
		from++
	}
	return from
}

// listedByte reads the item of a list that starts at an offset.
func listedByte(text []byte, from int) (value byte, end int, isByte bool) {
	end = min(from+1, len(text))
	for end < len(text) && isListJoint[text[end]] == 0 && text[end] != '\\' {
		end++
	}
	spelled := text[min(from, end):end]
	if len(spelled) > len("-128") {
		return 0, end, false
	}
	base := 10
	if len(spelled) > 2 && (spelled[1] == 'x' || spelled[1] == 'X') {
		spelled = spelled[2:]
		base = 16
	}
	number, err := strconv.ParseInt(string(spelled), base, 16)
	return byte(number), end, err == nil && -128 <= number && number <= 255
}

// linesOf returns a token for each line of text[from:to], without its indentation.
func linesOf(text []byte, from, to int) []token {
	var tokens []token
	for line := range bytes.Lines(text[from:to]) {
		start := from + len(line) - len(bytes.TrimLeft(line, " \t"))
		if symbols := bytes.TrimSpace(line); len(symbols) > 0 {
			tokens = append(tokens, token{start: start, end: start + len(symbols), symbols: symbols})
		}
		from += len(line)
	}
	return tokens
}
