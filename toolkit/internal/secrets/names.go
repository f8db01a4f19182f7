package secrets

import (
	"bytes"
	"slices"
	"strings"
)

const maxNameBytes = 80

var (
	// passwordWords are what the name of a password ends with, but for a number or one of nameSuffixes.
	passwordWords = strings.Fields("password passwd passphrase pass pwd secret token key authorization")
	nameSuffixes  = set("base value b64 base64 hex dev prod production staging test old new")

	// These are the words before that one. Most keys are those of a map, and many tokens a parser's or a place in a list.
	keyKinds      = strings.Fields("api app secret access account auth signing encryption master license subscription")
	tokenKinds    = strings.Fields("api app access auth bearer bot refresh secret session admin private")
	harmlessKinds = strings.Fields("page next continuation pagination idempotency client request sync lock change update publickey public publishable existing")

	inName = byteSet(letters + digits + "_-")
	// mayFollowName has what each syntax of a value starts with.
	mayFollowName = byteSet(" \t\r\n\"'`\\:=!?[(>")
)

// A name says that its value is a password.
type name struct {
	spelled  []byte
	lead     []byte // the line before it
	end      int
	least    strength // that its value must have
	isHeader bool
}

// nameAt returns the name that has one of passwordWords at an offset.
func nameAt(text []byte, at int) (name, bool) {
	end := skip(text[:min(at+maxNameBytes, len(text))], at, inName)
	if end == len(text) || mayFollowName[text[end]] == 0 {
		return name{}, false
	}
	word := passwordWord(text[at:end])
	if word == "" {
		return name{}, false
	}
	start := at
	for start > max(at-maxNameBytes, 0) && (inName[text[start-1]] == 1 || text[start-1] == '.') {
		start--
	}
	kind := bytes.TrimRight(text[start:at], "_-.")
	startsOwnWord := len(kind) < at-start || isUpper[text[at]] == 1 && len(kind) > 0 && isLower[kind[len(kind)-1]] == 1
	n := name{spelled: text[start:end], end: end, least: nameLike, isHeader: word == "authorization"}
	switch {
	case word == "key" && !endsInOneOf(kind, keyKinds...), hasAt(text, start-len("::"), "::"):
		return name{}, false
	case word == "pass" && (len(kind) > 0 && !startsOwnWord && !endsInOneOf(kind, "db") || hasAt(text, start, "PASS:")):
		return name{}, false
	case endsInOneOf(kind, harmlessKinds...) && (word == "token" || word == "secret" && !endsInOneOf(kind, "client")):
		return name{}, false
	case word == "token" && !endsInOneOf(kind, tokenKinds...) && !hasAt(text, at-1, "_TOKEN"):
		n.least = generated
	case word == "token", word == "key" && !endsInOneOf(kind, "api", "secret"), word == "pass" && !hasAt(text, at-1, "_PASS"):
		n.least = mixed
	}
	n.lead = text[max(start-maxNameBytes, 0):start]
	n.lead = n.lead[bytes.LastIndexByte(n.lead, '\n')+1:]
	return n, true
}

// passwordWord returns the one of passwordWords that the end of a name consists of, or "".
func passwordWord(ending []byte) string {
	for _, word := range passwordWords {
		if len(ending) < len(word) || ending[0]|lowerCase != word[0] || !bytes.EqualFold(ending[:len(word)], []byte(word)) {
			continue
		}
		suffix := bytes.TrimLeft(ending[len(word):], "_-")
		if skip(suffix, 0, isDigit) == len(suffix) || nameSuffixes[string(bytes.ToLower(suffix))] {
			return word
		}
	}
	return ""
}

func endsInOneOf(spelled []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(spelled) >= len(word) && bytes.EqualFold(spelled[len(spelled)-len(word):], []byte(word))
	})
}
