package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A key in a text is told by what comes before it, such as a BEGIN line, or by its own first bytes.
// What stands between its lines differs with each language and log, so only the length of that is judged.
const (
	maxPreambleBytes = 600 // between a BEGIN line and the key
	maxJointBytes    = 300 // between two lines of a key
	maxMarkerBytes   = 64

	// leastRandom is the fewest symbols that can be told from a name.
	leastRandom = 40
	// sureLines is how many lines after a BEGIN line are taken for a key, with no other sign of one.
	sureLines = 4
)

var (
	// marker matches the lines around a PEM, PGP, SSH2, OpenVPN or PuTTY block. Its group is set if a private key follows.
	marker = regexp.MustCompile(`(BEGIN(?:[A-Z0-9\s]|<br>){1,16}(?:` + foldable("PRIVATEKEY") + `|SECRET KEY|TESTING KEY)|BEGIN OpenVPN Static key|Private-Lines:)` +
		`|-- ?(?:END|BEGIN (?:CERT|PUBLIC))|\bEND [A-Z0-9 ]*KEY|Private-MAC`)

	// plainPreamble is a BEGIN line and what leads from it straight to a key: a header, no words at all, or one line break.
	plainPreamble = regexp.MustCompile(`(?:Proc-Type|Version|Comment): |^[A-Z0-9 ]*(?:\W|\\[nr]|<br>)*$|^.*\n.*$`)

	// plainJoint is a line break with no words around it, in a file or in a string constant.
	plainJoint = regexp.MustCompile(`^(?:[ \t"'+.\\]|\\r)*(?:\r?\n|\\n)(?:[\s"'+.\\#*>]|//)*$`)

	// encodedMarkers are "PRIVATE KEY-" in base64, at each of the three places in a group that it can start.
	encodedMarkers = [][]byte{[]byte("UFJJVkFURSBLRVkt"), []byte("SSVZBVEUgS0VZL"), []byte("UklWQVRFIEtFWS")}
)

// foldable returns an expression for letters between which a narrow column may have broken the line.
func foldable(letters string) string { return strings.Join(strings.Split(letters, ""), `(?:\s|<br>)*`) }

// A key is the tokens that spell one private key, the secret part of an API token, or a password.
type key struct {
	start  int // of its BEGIN line, if it has one
	tokens []token

	isPassword  bool
	isArmored   bool // it has a BEGIN line
	hasEndLine  bool
	isWhole     bool // nothing more can belong to it
	symbolsLeft int  // without padding; 0 if the key does not state its length
}

func (k *key) end() int {
	if len(k.tokens) == 0 {
		return k.start
	}
	return k.tokens[len(k.tokens)-1].end
}

// findKeys returns the private keys in text, given its signs. StartsInKey is for text that goes on from the middle of one.
func findKeys(text []byte, signs []int, startsInKey bool) []key {
	wide := wideKeys(text, signs, startsInKey)
	return slices.Concat(wide, wrappedKeys(text, signs, wide, startsInKey), labelledKeys(text, signs), dumpedKeys(text, signs), listedKeys(text))
}

// wideKeys returns the keys that have a long token, as nearly all do.
func wideKeys(text []byte, signs []int, startsInKey bool) []key {
	var keys []key
	from := 0
	if startsInKey {
		k := key{isArmored: true}
		k.extend(text)
		keys = append(keys, k)
		from = k.end()
	}
	f := finder{text: text, read: from, begin: -1}
	for _, sign := range signs {
		for from < sign+signReach {
			t, found := nextLongToken(text, runStart(text, from, sign-signReach))
			if !found {
				return keys
			}
			from = t.end
			if k, isKey := f.keyAt(t); isKey {
				k.add(t)
				k.extend(text)
				keys = append(keys, k)
				from = k.end()
				f = finder{text: text, read: from, begin: -1}
			}
		}
	}
	return keys
}

// runStart returns where the run of symbols at an offset starts, but no less than from.
func runStart(text []byte, from, at int) int {
	for at > from && mayBeInToken[text[at-1]] == 1 {
		at--
	}
	return max(at, from)
}

// A finder judges the long tokens of a text, in order.
type finder struct {
	text  []byte
	read  int // how far markers have been looked for
	begin int // where the last marker is, or -1 if it opens no private key
}

// keyAt returns the key that t is the first token of.
func (f *finder) keyAt(t token) (key, bool) {
	symbols := bytes.TrimLeft(t.symbols, marks)
	isSelfEvident := startsKey(symbols)
	if (isBareKey(symbols) || isSelfEvident) && f.followsBeginLine(t) {
		if isSelfEvident || f.startsBlock(t) {
			return key{start: f.begin, isArmored: true}, true
		}
		f.begin = -1
	}
	isEncodedPEM := slices.ContainsFunc(encodedMarkers, func(encoded []byte) bool { return bytes.Contains(symbols, encoded) })
	if isSelfEvident || isEncodedPEM {
		return key{start: t.start, symbolsLeft: derSymbols(symbols)}, true
	}
	return key{}, false
}

func (f *finder) followsBeginLine(t token) bool {
	from := max(f.read, t.start-maxPreambleBytes)
	between := f.text[from:t.start]
	f.read = t.start
	// Most texts are settled without the regular expression, which is slow.
	mayBegin := bytes.Contains(between, []byte("BEGIN")) || bytes.Contains(between, []byte("Private-"))
	if f.begin < t.start-maxPreambleBytes {
		f.begin = -1
	}
	if mayBegin || f.begin >= 0 {
		for _, at := range marker.FindAllSubmatchIndex(between, -1) {
			f.begin = -1
			if at[2] >= 0 {
				f.begin = from + at[0]
			}
		}
	}
	return f.begin >= 0
}

// startsBlock tells the first line of a key from a checksum or the like, in a text that merely mentions a BEGIN line.
func (f *finder) startsBlock(t token) bool {
	if plainPreamble.Match(f.text[f.begin:t.start]) {
		return true
	}
	k := key{start: f.begin, isArmored: true}
	k.add(t)
	k.extend(f.text)
	lines := slices.DeleteFunc(k.tokens, func(t token) bool { return !t.isLong() })
	return k.hasEndLine || len(lines) >= sureLines
}

// isBareKey reports whether symbols could be a key with no header, in base64 or in hexadecimal.
func isBareKey(symbols []byte) bool {
	return looksRandom(symbols) || len(symbols) >= longToken && isHexadecimal(symbols)
}

// looksRandom tells base64 from a long name or path, which is nearly all in one letter case.
func looksRandom(symbols []byte) bool { return len(symbols) >= leastRandom && hasRandomCases(symbols) }

func hasRandomCases(symbols []byte) bool {
	lower, upper := 0, 0
	for _, symbol := range symbols {
		lower += int(isLower[symbol])
		upper += int(isUpper[symbol])
	}
	return 10*lower > len(symbols) && 6*upper > len(symbols) && 4*lower < 3*len(symbols)
}

func isHexadecimal(symbols []byte) bool {
	return !slices.ContainsFunc(bytes.TrimPrefix(symbols, []byte("0x")), func(symbol byte) bool { return isHexDigit[symbol] == 0 })
}

func (k *key) add(t token) {
	k.tokens = append(k.tokens, t)
	unpadded := bytes.TrimRight(t.symbols, "=")
	if k.symbolsLeft > 0 {
		k.symbolsLeft -= len(unpadded)
		k.isWhole = k.symbolsLeft <= 0
	} else if !k.isArmored && len(unpadded) < len(t.symbols) {
		k.isWhole = true
	}
}

// extend adds the rest of the key's lines.
func (k *key) extend(text []byte) {
	for !k.isWhole {
		from := k.end()
		short, next := tokensAfter(text, from)
		if k.isArmored {
			if at := marker.FindSubmatchIndex(text[from:next.start]); at != nil {
				k.addBeforeMarker(text, short, from+at[0])
				return
			}
		}
		mayEndHere := !k.isArmored && k.symbolsLeft == 0
		if !next.isLong() || mayEndHere && !plainJoint.Match(text[from:next.start]) {
			k.addLastLine(text, short)
			return
		}
		if k.isArmored {
			k.tokens = append(k.tokens, short...) // they may be pieces of a line that was folded
		} else if k.addLastLine(text, short) && k.isWhole {
			return
		}
		k.add(next)
	}
}

// tokensAfter returns the short tokens from an offset on, and the long one that ends them.
// If none is near, that one is empty, and stands where the search ended.
func tokensAfter(text []byte, from int) (short []token, next token) {
	limit := min(from+maxJointBytes, len(text))
	for t, found := nextToken(text, from); found && t.start < limit; t, found = nextToken(text, t.end) {
		if t.isLong() {
			return short, t
		}
		if bytes.ContainsAny(t.symbols, letters+digits+"=") { // a sign alone is an operator or starts a comment
			short = append(short, t)
		}
	}
	return short, token{start: limit, end: limit}
}

// addBeforeMarker ends an armored key. All up to its END line is a part of it, but not all up to another block.
func (k *key) addBeforeMarker(text []byte, short []token, markerAt int) {
	short = slices.DeleteFunc(short, func(t token) bool { return t.end > markerAt })
	if bytes.Contains(text[markerAt:min(markerAt+len("-- BEGIN"), len(text))], []byte("BEGIN")) {
		k.addLastLine(text, short)
		return
	}
	k.tokens = append(k.tokens, short...)
	k.hasEndLine = true
}

// addLastLine adds the short line that ends a key with no END line, if it is among the candidates.
func (k *key) addLastLine(text []byte, candidates []token) bool {
	for i, t := range candidates {
		hasStatedLength := k.symbolsLeft > 0 && len(bytes.TrimRight(t.symbols, "=")) == k.symbolsLeft
		isNextLine := i == 0 && len(t.symbols)%4 == 0 && plainJoint.Match(text[k.end():t.start])
		if (hasStatedLength || isNextLine) && endsLine(text, t) {
			k.add(t)
			return true
		}
	}
	return false
}

// endsLine also takes the end of a string constant or an element, and padding that a space has set apart.
func endsLine(text []byte, t token) bool {
	rest := text[t.end:]
	if hasAt(rest, 0, " =") {
		rest = bytes.TrimLeft(rest[1:], "=")
	}
	return len(rest) == 0 || bytes.ContainsAny(rest[:1], "\r\n\\\"'`<")
}
