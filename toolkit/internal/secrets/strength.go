package secrets

import (
	"bytes"
	"regexp"
	"strings"
)

// leastGenerated is the length of the shortest value that is taken for a generator's.
const leastGenerated = 16

// A strength is how much a value reads as a credential.
type strength int

const (
	harmless  strength = iota // a reference, a placeholder or prose
	nameLike                  // such as db_password or Passwort
	plainWord                 // such as swordfish
	mixed                     // such as hunter2
	generated
)

var (
	// reference matches what stands for a value that is kept elsewhere.
	reference = anyOf(
		`^(?:\$[{(]|\{\{|#\{|<%)|^[{\[][\w.]+$|^\w+\]$|^@\w+@$|^__\w+__$`,                                                        // a template's field
		`^\$+(?:[A-Za-z_][A-Za-z_.]*\d?|[A-Z_][A-Z\d_]*|\d|env:\w+)$|^(?:var|local)\.\w+$|^%\w+%$|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$`, // a variable
		`^%[-+#.\d]*[a-zA-Z]\W?$`,                   // a format's verb
		"^[`'\"]?[+,.)].*[+,.(][`'\"]?$|^\\w*[({]$", // code, such as that between two string constants
		`^[!*&:@][A-Za-z_.-]+$|^/\^|^\\[ux]`,        // a tag, an alias, a symbol, a pattern or an escape
		`^(?:[~.]*|[A-Z]:)[/\\]+[\w.][a-z_.-]*(?:[/\\]|$)|^[a-z+]+://|^(?:env|file|vault|arn|urn):|^ENC[(\[]`, // a place
	)

	// innerReference is a field or a verb within a value. One with manyNumbers has such signs by chance.
	innerReference = regexp.MustCompile(`\$[{(]|\{\{|#\{|<%|\{[\w.\[\]!:]*\}|%\(|%[sdv](?:[^\w%]|$)`)
	manyNumbers    = regexp.MustCompile(`(?:\d\D+){3}`)

	// placeholderValue matches what asks to be replaced, and the constants and types of languages.
	placeholderValue = anyOf(
		`(?i)example|placeholder|redacted|change[_-]?(?:me|this)|xxxx|(?:^|[\W_])(?:your|dummy|fake|replace)`,
		`\*\*\*|\*\^\*|\.\.\.|…|^<.*>$|^&lt;|^&#x3C;|^\[.*\]\+?$|^\(.*\)$|^-----|^(?:required|nullable|sometimes)\||^workspace:|^pk_|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]\W*$|^(?:x+|[^\pL\d]+|..?)$`,
		`(?i)^(?:(?:my|the|some|a)?[_-]?(?:pass|passwd|password|passphrase|pwd|secret|token|key|api[_-]?key)|test|foo|bar|baz|todo|tbd|value)$`,
		`(?i)^(?:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|required|optional|default|auto|enabled|disabled|hidden|masked|read|write|inherit|latest|hash|hashed)$`,
		`(?i)^(?:(?:secret)?(?:str|string|bytes?)|bool|boolean|u?int\d*|number|any|object|text|varchar|final)$`,
		`^(?:-?0x[[:xdigit:]_]{1,16}|-?\d{1,3}|(?:[\^~]|[<>]=?)?\d+\.[\d.]+,?)$`,
	)

	// joinedWords are what names and messages are made of.
	joinedWords = regexp.MustCompile(`^[_-]*(?:(?:\pL[\p{Ll}\p{Lo}\pM]+|\p{Lu}{2,}|\pL\b)(?:\d*[-_.:/]+)?)+[?!]?$`)
	// namesPassword is within the name of a field or a variable that holds one.
	namesPassword = regexp.MustCompile(`(?:^|[_.:/-])(?i:pass(?:word|wd|phrase)?|pwd|secret|token|key|credential|auth)s?(?:$|[_.:/A-Z-])|[a-zA-Z](?:Pass|Pwd|Secret|Token|Key)`)
	// boast starts a password such as super-secret, which is no name.
	boast = regexp.MustCompile(`^(?i:my|super|top|very|strong)`)
	// chosenWords are what a person makes a password of. A translation has one capital or another script, and a constant only capitals.
	chosenWords = regexp.MustCompile(`^[a-z][a-z\d_-]*!?$|^[A-Za-z]*[a-z][A-Z][A-Za-z]*!?$`)

	// generatedValue has letters and digits in turn, and no brackets.
	generatedValue = regexp.MustCompile(`^[\w+/=.~:|-]*(?:\d[A-Za-z]+\d|[a-f]\d+[a-f])[\w+/=.~:|-]*$`)
)

// judged returns as much of a text as a regular expression is given, whose cost grows with that even if it is anchored.
func judged(text []byte) []byte {
	const maxBytes = 100
	return text[:min(len(text), maxBytes)]
}

func anyOf(expressions ...string) *regexp.Regexp {
	return regexp.MustCompile("(?:" + strings.Join(expressions, ")|(?:") + ")")
}

func strengthOf(value []byte) strength {
	value = judged(value)
	switch {
	case isRandomRun(value):
		return generated
	case len(value) == 0, bytes.ContainsAny(value, " \t"), reference.Match(value), placeholderValue.Match(value):
		return harmless
	case innerReference.Match(value) && !manyNumbers.Match(value) && !isNoisy(value):
		return harmless
	case len(value) >= leastGenerated && generatedValue.Match(value):
		return generated
	case skip(value, 0, isDigit) == len(value):
		return plainWord
	case !joinedWords.Match(value):
		return mixed
	case namesPassword.Match(value) && !boast.Match(value):
		return nameLike
	case isScrambled(value), bytes.ContainsAny(value, digits):
		return mixed
	case chosenWords.Match(value):
		return plainWord
	}
	return nameLike
}

// isRandomRun is true of a long run of letters and digits that changes between their kinds as no name does.
func isRandomRun(value []byte) bool {
	isRun := len(value) >= leastGenerated && skip(value, 0, isAlphanumeric) == len(value)
	return isRun && 4*changesOfKind(value) >= len(value)
}

// isNoisy is true of a value whose brackets and signs are more likely chance than code.
func isNoisy(value []byte) bool {
	changes := changesOfKind(value)
	return changes >= 3 && 6*changes >= len(value)
}

// changesOfKind counts where a capital follows a small letter, or a letter and a digit meet.
func changesOfKind(value []byte) (changes int) {
	for i := 1; i < len(value); i++ {
		before, c := value[i-1], value[i]
		mixesDigit := isAlphanumeric[before] & isAlphanumeric[c] & (isDigit[before] ^ isDigit[c])
		changes += int(isLower[before]&isUpper[c] | mixesDigit)
	}
	return changes
}

// isScrambled is true of letters whose case changes more often than in a name.
func isScrambled(value []byte) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		changes += int(isLower[value[i-1]] & isUpper[value[i]])
	}
	return changes >= 2 && 5*changes >= len(value)
}
