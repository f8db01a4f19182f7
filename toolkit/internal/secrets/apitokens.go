package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	// leastRunBytes is half of a GitHub token, so that one piece of a wrapped token has as many.
	leastRunBytes = 20
	// maxAPITokenBytes is well within how far a [Stream] looks ahead.
	maxAPITokenBytes = 2 << 10
	// maxWrappedBytes is how much text a token can take with its joints.
	maxWrappedBytes = 512

	awsSecretSymbols = 40
	maxAWSLabelBytes = 100
)

var (
	// inAPIToken has what API tokens are written with. JSON may put a backslash before a slash or a plus.
	inAPIToken = byteSet(letters + digits + `_-./+\`)
	inPiece    = byteSet(letters + digits + `_-./+`)
	// inMargin has what a joint can have after its line break.
	inMargin = byteSet(" \t\"'+.&>#*/b")
)

// A prefix is one of those in vendorShapes.
type prefix struct {
	text   string
	secret *regexp.Regexp
}

// prefixesByInitial has the prefixes by their first byte. startsPrefix is true of that and the next, which may start a joint.
var prefixesByInitial, startsPrefix = indexPrefixes()

func indexPrefixes() (byInitial [256][]prefix, starts [256][256]bool) {
	for _, shape := range vendorShapes {
		secret := regexp.MustCompile(`^` + shape.secret)
		for text := range strings.FieldsSeq(shape.prefixes) {
			byInitial[text[0]] = append(byInitial[text[0]], prefix{text: text, secret: secret})
			for _, second := range []byte(text[1:2] + jointStarts) {
				starts[text[0]][second] = true
			}
		}
	}
	return byInitial, starts
}

// apiTokens returns the API tokens that have a long run of symbols in text[from:to], each as a key whose tokens are its secret part.
func apiTokens(text []byte, from, to int) []key {
	var keys []key
	add := func(secret value) {
		if !isExample(secret.symbols) {
			keys = append(keys, key{start: secret.pieces[0].start, tokens: secret.pieces})
		}
	}
	at := 0
	for end := from; end < to; {
		start := nextRun(text[:to], end, inAPIToken, leastRunBytes)
		if start == to {
			break
		}
		end = skip(text, start+leastRunBytes, inAPIToken)
		at = max(at, earliestStart(text, start))
		if at >= end { // it is a piece of the token before
			continue
		}
		mayGoOn := mayBeJoint(text, end)
		if mayGoOn || at < start || end-start >= awsSecretSymbols {
			if secret, found := awsSecret(text, at, end); found {
				add(secret)
			}
		}
		lastStart := end - leastRunBytes
		if mayGoOn {
			lastStart = end - 1
		}
		for ; at <= lastStart; at++ {
			if !startsPrefix[text[at]][text[at+1]] || !startsWord(text, at) {
				continue
			}
			if secret, found := prefixedSecret(text, at); found {
				add(secret)
				at = secret.end()
			}
		}
	}
	return keys
}

// earliestStart returns where a token can start that has a run at an offset: there, or at the end of the line before.
func earliestStart(text []byte, run int) int {
	at := run
	for at > max(run-maxJointBytes, 0) && inMargin[text[at-1]] == 1 {
		at--
	}
	if !hasAt(text, at-1, "\n") {
		return run
	}
	const maxBytesBeforeBreak = 8
	return max(at-maxBytesBeforeBreak-leastRunBytes, 0)
}

// prefixedSecret returns the secret part of the API token that starts at an offset.
func prefixedSecret(text []byte, at int) (value, bool) {
	near := text[:min(at+maxWrappedBytes, len(text))]
	for _, p := range prefixesByInitial[text[at]] {
		start, hasPrefix := afterWord(near, at, p.text)
		if !hasPrefix {
			continue
		}
		secret := p.secret.Find(text[start:min(at+maxAPITokenBytes, len(text))])
		if wrapped := p.wrappedSecret(near, start); len(wrapped.symbols) > len(secret) {
			return wrapped, true
		}
		if secret != nil {
			return value{pieces: []token{{start: start, end: start + len(secret), symbols: secret}}, symbols: secret}, true
		}
	}
	return value{}, false
}

// wrappedSecret returns the secret at an offset, over as many lines as its shape needs or as look like more of it.
func (p prefix) wrappedSecret(text []byte, at int) value {
	v := readValue(text, skipJoint(text, at), pieceOfAPIToken, func(symbols []byte, next token) bool {
		return !isName(text, next) && (!p.secret.Match(symbols) || isRestOfAPIToken(next))
	})
	secret := value{symbols: p.secret.Find(v.symbols)}
	left := len(secret.symbols)
	for _, t := range v.pieces {
		t.end = min(t.end, t.start+left)
		left -= t.end - t.start
		if t.end > t.start {
			secret.pieces = append(secret.pieces, t)
		}
	}
	return secret
}

func pieceOfAPIToken(text []byte, at int) token {
	end := skip(text, at, inPiece)
	return token{start: at, end: end, symbols: text[at:end]}
}

// isRestOfAPIToken tells one more piece of a token, which has its shape without it, from a word or another token on the next line.
func isRestOfAPIToken(t token) bool {
	isAnother := slices.ContainsFunc(prefixesByInitial[t.symbols[0]], func(p prefix) bool { return bytes.HasPrefix(t.symbols, []byte(p.text)) })
	return isRandomPiece(t) && !isAnother
}

// awsSecret returns the AWS secret key that starts in text[from:to], after its name.
func awsSecret(text []byte, from, to int) (value, bool) {
	around := text[max(from-maxAWSLabelBytes, 0):to]
	if !slices.ContainsFunc(awsLabelParts, func(part []byte) bool { return bytes.Contains(around, part) }) { // nearly every run is settled here
		return value{}, false
	}
	hasRoom := func(symbols []byte, next token) bool { return len(symbols)+len(next.symbols) <= awsSecretSymbols }
	for t, found := nextToken(text[:to], from); found; t, found = nextToken(text[:to], t.end) {
		v := readValue(text[:min(t.start+maxWrappedBytes, len(text))], t.start, tokenAt, hasRoom)
		isShaped := len(v.symbols) == awsSecretSymbols && !isHexadecimal(v.symbols)
		if isShaped && followsAWSLabel(text, t.start) {
			return v, true
		}
	}
	return value{}, false
}

func followsAWSLabel(text []byte, at int) bool {
	before, _ := unwrap(make([]byte, 0, maxAWSLabelBytes), text[:at], max(at-maxAWSLabelBytes, 0))
	return awsLabel.Match(before)
}

// isExample reports whether a person made a secret up: it says so, or it has too few different symbols.
func isExample(secret []byte) bool {
	const leastDistinct = 8
	return exampleSecret.Match(secret) || countDistinct(secret) < leastDistinct
}
