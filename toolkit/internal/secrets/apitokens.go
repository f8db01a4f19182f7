package secrets

import (
	"regexp"
	"strings"
)

const (
	// The size of an API token, with its prefix. The most is well within how far a [Stream] looks ahead.
	leastAPITokenBytes = 25
	maxAPITokenBytes   = 2 << 10

	awsSecretSymbols = 40
	maxAWSLabelBytes = 100
)

// inAPIToken has what API tokens are written with. JSON may put a backslash before a slash or a plus.
var inAPIToken = byteSet(letters + digits + `_-./+\`)

// A prefix is one of those in vendorShapes.
type prefix struct {
	text   string
	secret *regexp.Regexp
}

// prefixesByInitial has the prefixes by their first byte. startsPrefix is true of their first two.
var prefixesByInitial, startsPrefix = indexPrefixes()

func indexPrefixes() (byInitial [256][]prefix, starts [256][256]bool) {
	for _, shape := range vendorShapes {
		secret := regexp.MustCompile(`^` + shape.secret)
		for text := range strings.FieldsSeq(shape.prefixes) {
			byInitial[text[0]] = append(byInitial[text[0]], prefix{text: text, secret: secret})
			starts[text[0]][text[1]] = true
		}
	}
	return byInitial, starts
}

// apiTokens returns the API tokens in text[from:], each as a key whose one token is its secret part.
func apiTokens(text []byte, from int) []key {
	var keys []key
	add := func(secret token) {
		if !isExample(secret.symbols) {
			keys = append(keys, key{start: secret.start, tokens: []token{secret}})
		}
	}
	for end := from; end < len(text); {
		start := nextRun(text, end, inAPIToken, leastAPITokenBytes)
		end = skip(text, min(start+leastAPITokenBytes, len(text)), inAPIToken)
		if end-start >= awsSecretSymbols {
			if secret, found := awsSecret(text[:end], start); found {
				add(secret)
			}
		}
		for at := start; at+leastAPITokenBytes <= end; at++ {
			if !startsPrefix[text[at]][text[at+1]] || !startsWord(text, at) {
				continue
			}
			if secret, found := prefixedSecret(text, at); found {
				add(secret)
				at = secret.end
			}
		}
	}
	return keys
}

// prefixedSecret returns the secret part of the API token that starts at an offset.
func prefixedSecret(text []byte, at int) (token, bool) {
	near := text[:min(at+maxAPITokenBytes, len(text))]
	for _, p := range prefixesByInitial[text[at]] {
		if !hasAt(near, at, p.text) {
			continue
		}
		start := at + len(p.text)
		if secret := p.secret.Find(near[start:]); secret != nil {
			return token{start: start, end: start + len(secret), symbols: secret}, true
		}
	}
	return token{}, false
}

// awsSecret returns the first token from an offset on, if it is an AWS secret key after its name.
func awsSecret(text []byte, from int) (token, bool) {
	t, _ := nextToken(text, from)
	if len(t.symbols) != awsSecretSymbols || isHexadecimal(t.symbols) {
		return token{}, false
	}
	return t, awsLabel.Match(text[max(t.start-maxAWSLabelBytes, 0):t.start])
}

// isExample reports whether a person made a secret up: it says so, or it has too few different symbols.
func isExample(secret []byte) bool {
	const leastDistinct = 8
	return exampleSecret.Match(secret) || countDistinct(secret) < leastDistinct
}
