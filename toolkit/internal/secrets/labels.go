package secrets

import (
	"bytes"
	"regexp"
)

const (
	ageStart   = "AGE-SECRET-KEY-1"
	ageSymbols = 58

	maxLabelBytes = 80

	// The length of most keys with no header.
	usualBase64Symbols = 43
	usualHexDigits     = 2 * leastKeyBytes

	// calls opens one call or more. Each name is shorter than a key, which could else pass for its start.
	calls = `(?:[\w\[\]]{0,30}[.:(])*[\w\[\]]{0,30}\(`

	// assignment leads from a name to its value, in code, YAML or a mail.
	assignment = `\s*(?::=|=>|=3D|[:=])\s*(?:[>|]-?)?(?:` + calls + `)?\s*(?:b?[\\"'` + "`" + `]+)?`
)

var (
	// privateLabel leads to a bare key, as in the files of WireGuard and PuTTY, or in privateKeyHex, err := decode(".
	privateLabel = regexp.MustCompile(`^(?:Private-Lines: ?\d\d?|` +
		`(?i:priv(?:ate)?[_ -]?key(?:_?(?:rsa|ec|ed25519|hex|b64|base64|bytes|der|str|string)){0,2})[\\"']*(?:, \w+)?` + assignment + `)`)

	// privateField leads to a private number of a JSON Web Key, or of a key in .NET's XML.
	privateField = regexp.MustCompile(`^(?:(?:d|p|q|dp|dq|qi)[\\"']*` + assignment + `|(?:<|&lt;)(?:D|P|Q|DP|DQ|InverseQ)(?:>|&gt;)\s*)`)

	startsLabel = byteSet("pP")
	startsField = byteSet("dpq<&")
)

// labelledKeys returns the keys that only the words before them tell from other random text.
func labelledKeys(text []byte, signs []int) []key {
	var keys []key
	labels := labelFinder{text: text, label: privateLabel, initials: startsLabel}
	fields := labelFinder{text: text, label: privateField, initials: startsField, isWholeWord: true}
	for _, sign := range signs {
		switch {
		case isInKeyName(text, sign):
			keys = append(keys, labels.keysIn(labelStart(text, sign), sign)...)
		case startsPublicField(text, sign):
			keys = append(keys, fields.keysIn(sign-signReach, sign+2*signReach)...)
		case startsAgeKey(text, sign):
			keys = append(keys, ageKey(text, sign)...)
		}
	}
	return keys
}

// labelStart returns the earliest place where the name that has a sign can start.
func labelStart(text []byte, sign int) int {
	if followsPri(text, sign) {
		return sign - len("pri")
	}
	return sign - maxLabelBytes
}

// A labelFinder reads the values after one kind of label. It reads no part of the text twice.
type labelFinder struct {
	text        []byte
	label       *regexp.Regexp
	initials    *[256]uint8
	isWholeWord bool // the label cannot be the end of a longer name
	read        int
}

// keysIn returns the keys whose labels start within a range.
func (f *labelFinder) keysIn(from, to int) []key {
	var keys []key
	for f.read = max(f.read, from); f.read < min(to, len(f.text)); f.read++ {
		if f.initials[f.text[f.read]] == 0 {
			continue
		}
		start, isLabel := f.afterLabel(f.read)
		if !isLabel {
			continue
		}
		v := readValue(f.text, start, tokenAt, f.goesOn)
		if isBareKey(v.symbols) || hasUsualShape(v.symbols) {
			keys = append(keys, key{start: f.read, tokens: v.pieces})
		}
		if len(v.symbols) > maxLabelBytes {
			f.read = v.pieces[len(v.pieces)-1].start - 1 // that piece may be the next label
		}
	}
	return keys
}

// afterLabel returns where the value starts, if a label starts at an offset.
func (f *labelFinder) afterLabel(at int) (start int, isLabel bool) {
	isWithinWord := isAlphanumeric[f.text[at]] == 1 && !startsWord(f.text, at)
	if isWithinWord && f.isWholeWord {
		return 0, false
	}
	joined, _ := unwrap(make([]byte, 0, maxLabelBytes), f.text, at)
	label := f.label.Find(joined)
	if label == nil {
		return 0, false
	}
	_, end := unwrap(joined[:0:len(label)], f.text, at)
	return skipJoint(f.text, end), true
}

// goesOn takes any next piece while a value is too short for a key, and one that gives it the length of most keys.
func (f *labelFinder) goesOn(symbols []byte, next token) bool {
	if isName(f.text, next) {
		return false
	}
	length := len(bytes.TrimPrefix(symbols, []byte("0x"))) + len(bytes.TrimRight(next.symbols, "="))
	if isHexadecimal(leadOf(symbols)) {
		return len(symbols) < longToken || length == usualHexDigits && isHexadecimal(next.symbols) || isRestOfValue(f.text, symbols, next)
	}
	return len(symbols) < leastRandom || length == usualBase64Symbols || isRestOfValue(f.text, symbols, next)
}

// hasUsualShape is for the one key in a thousand that by chance has too few capitals to look random.
func hasUsualShape(symbols []byte) bool {
	hasLength := len(bytes.TrimRight(symbols, "=")) == usualBase64Symbols
	return hasLength && hasBothCases(symbols) && bytes.ContainsAny(symbols, digits+"=")
}

// ageKey returns the key whose prefix is at an offset, unless that is only mentioned.
func ageKey(text []byte, at int) []key {
	const length = len(ageStart) + ageSymbols
	near := text[:min(at+maxWrappedBytes, len(text))]
	v := readValue(near, at, tokenAt, func(symbols []byte, next token) bool {
		return len(symbols)+len(next.symbols) <= length && !bytes.ContainsAny(next.symbols, letters[26:])
	})
	if len(v.symbols) < longToken {
		return nil
	}
	return []key{{start: at, tokens: v.pieces}}
}
