package secrets

import (
	"bytes"
	"regexp"
	"strings"
)

// A password has no shape, so it is masked only where the text says that it is one: after its name, or within a URL.

const (
	// maxPasswordBytes is as far as a [Stream] looks ahead.
	maxPasswordBytes = 4 << 10

	quote    = `\\*["'` + "`" + `]`
	assigned = `[ \t]*(?::=|=>|=3D|[=!]==?|\?=|:-|[:=])[ \t]*`
)

// These lead from a name to its value.
var (
	// beforeLiteral is an assignment of a string constant, which may have a type or a conversion.
	beforeLiteral = regexp.MustCompile(`^(?:` + quote + `\]?|\[\d*\]|:? +(?:&?str|[Ss]tring|Optional\[str\]))?(?:` + assigned + `| =\r?\n[ \t]+)(?:\[\]byte\(|[\w.]*(?:String|Str|Ptr)\(|[bru@])?` + quote)
	// beforeArgument is for a name that is the first argument of a call, such as Setenv.
	beforeArgument = regexp.MustCompile(`^` + quote + `, *(?:default=)?` + quote)
	// beforeDefault is for a name that is looked up, and for one that has only a space after it, as in #define and SQL.
	beforeDefault = regexp.MustCompile(`^(?:(?:["'][)\]])? +(?:or|\|\||\?\?))? +["']`)
	// beforeVariableDefault is for the name of a variable in Terraform.
	beforeVariableDefault = regexp.MustCompile(`^" \{[^}]*\bdefault += "`)
	// beforePairedValue is for a name that is itself a value, as in Kubernetes and in XML's attributes.
	beforePairedValue = regexp.MustCompile(`^["']?,?\s+"?[Vv]alue"?(?:: *|=)["']?`)
	beforeElementText = regexp.MustCompile(`^["']?>\s*(?:<value>|<!\[CDATA\[)?`)
	beforeBareValue   = regexp.MustCompile(`^["']?` + assigned + `(?:[|>]-?\r?\n +|(?:&\w+|!!str) +)?`)
	beforeIdentity    = regexp.MustCompile(`^(?i) +(?:with \w+ +)?by +["']`) // SQL's
	// beforeCredential has the scheme of an Authorization header as its group.
	beforeCredential = regexp.MustCompile(`^[\\"'\] \t:=>,(\[{]{1,12}((?i:basic|bearer|token|bot|negotiate|ntlm|api-?key|key|ssws) +)?`)
)

var (
	setter   = regexp.MustCompile(`(?:^|\.)(?i:set|with)\w+$|\.[Pp]assword$`)
	accessor = regexp.MustCompile(`(?i)(?:env|get|set|add|put|define|fetch)\w*[(\[] ?["']$`)
	// startsSetting is what can stand before a name on a line of a configuration file or a script.
	startsSetting = regexp.MustCompile(`^[\s#;/+-]*(?:(?i:export|env|arg|set|readonly|local) +)?["']?$`)
	startsComment = regexp.MustCompile(`^\s*(?://|#|\*) `)
	endsSetting   = regexp.MustCompile(`^["']?(?:[ \t]+(?:[#;].*|\\))?[ \t]*(?:\r?\n|$)`)
	opensStruct   = regexp.MustCompile(`(?:^|[^$])\{`)
	namesElement  = regexp.MustCompile(`\b(?:name|key)=["']$`)
	// endsAccount tells SQL in small letters from prose.
	endsAccount = regexp.MustCompile(`(?i)(?:(?:create|alter) user +\S+|@\S+) +$`)
	// endsLogin is what stands before the word password in the syntax of .netrc.
	endsLogin = regexp.MustCompile(`\bmachine \S+ login \S+ $`)
	// endsParameter is the text before a name in a query or a connection string, and startsParameter the text after its value.
	endsParameter   = regexp.MustCompile(`(?:\S[?&]|=[^\s,]*(?:;|&amp;) ?|\b\w+=[^\s,]+ )$`)
	startsParameter = regexp.MustCompile(`[;&,](?:amp;|[\w.-]+=|$)|;[A-Z][a-z]+$|[)}\]]+[,;.]?$`)
	// expression is code that gives a value: a name with a member, a call, an index or the end of a statement.
	expression = regexp.MustCompile(`^[*&!-]*[\w$]*(?:[(\[{]|\.[A-Za-z_]|->|::|\?\.|[,;:)}\]]+$)`)
	codeWord   = regexp.MustCompile(`^[*&!-]*(?:[\w$.,:=(\[{)\]}]|->|\?\.|\(\*|!\(|[+-]\d\]|"[^"]*"|'[^']*')*(?:!?[;,])?$`)
	// variable is code too, where it is assigned within a block.
	variable = regexp.MustCompile(`^(?:[a-z_]*(?i:pass|pw|secret|token|key)[A-Za-z_]*|[a-z]{1,3})\d*$`)
	// dottedWithNumber is no code, where it is all of a setting.
	dottedWithNumber = regexp.MustCompile(`^[\w.]+\d\w*$`)

	isSpace      = byteSet(" \t\r\n")
	inCredential = byteSet(letters + digits + "_.~+/:-=")
	isVisible    = func() (set [256]uint8) {
		for c := int('!'); c < len(set); c++ {
			set[c] = 1
		}
		return set
	}()
	// inBareValue has all but spaces, quotes and what starts an escape or a tag.
	inBareValue = func() [256]uint8 {
		set := isVisible
		for _, c := range []byte("\"'`\\<") {
			set[c] = 0
		}
		return set
	}()
)

// A candidate is a value in the place of a password.
type candidate struct {
	start, end int
	least      strength // that it must have in this syntax
}

// passwordAt returns the password whose name has one of passwordWords at an offset.
func passwordAt(text []byte, at int) (token, bool) {
	n, isName := nameAt(text, at)
	if !isName {
		return token{}, false
	}
	c := n.value(text[:min(n.end+maxPasswordBytes, len(text))])
	if hasAt(text, c.start, "${") {
		c = defaultOf(text, c)
	}
	least := max(c.least, n.least)
	if least == generated && c.end-c.start < leastGenerated { // most code is settled here
		return token{}, false
	}
	return token{start: c.start, end: c.end}, strengthOf(text[c.start:c.end]) >= least
}

// withDefault is a reference of a shell or of Spring, with the value to use in its absence as the group.
var withDefault = regexp.MustCompile(`^\$\{[\w.]+:-?([^?+=].*)\}$`)

// defaultOf returns the default within a reference, or c if it has none.
func defaultOf(text []byte, c candidate) candidate {
	found := withDefault.FindSubmatchIndex(judged(text[c.start:c.end]))
	if found == nil {
		return c
	}
	return candidate{c.start + found[2], c.start + found[3], plainWord}
}

// value returns what follows a name in any syntax that gives it a value.
func (n name) value(text []byte) candidate {
	var start int
	leads := func(words *regexp.Regexp) bool {
		start = n.end + len(words.Find(judged(text[n.end:])))
		return start > n.end
	}
	switch {
	case n.isInQuery(text): // the commonest in logs, so it goes first
		start = n.end + len("=")
		return candidate{start, start + parameterLength(text[start:skip(text, start, &inBareValue)]), nameLike}
	case n.isHeader:
		return credentialAfter(text, n.end)
	case bytes.EqualFold(n.spelled, []byte("identified")):
		if (n.isVariable() || endsAccount.Match(n.lead)) && leads(beforeIdentity) {
			return literalAt(text, start, nameLike)
		}
	case hasAt(text, n.end, `("`) || hasAt(text, n.end, `('`):
		if setter.Match(n.spelled) {
			return literalAt(text, n.end+len(`("`), plainWord)
		}
	case leads(beforeLiteral), leads(beforeVariableDefault):
		return literalAt(text, start, plainWord)
	case leads(beforePairedValue):
		if isQuote[text[start-1]] == 1 {
			return literalAt(text, start, plainWord)
		}
		if end := skip(text, start, &inBareValue); endsSetting.Match(judged(text[end:])) && !expression.Match(judged(text[start:end])) {
			return candidate{start, end, nameLike}
		}
	case leads(beforeArgument):
		if accessor.Match(n.lead) {
			return literalAt(text, start, mixed)
		}
	case leads(beforeDefault):
		if n.isVariable() || start > n.end+len(` "`) { // prose has a password "within quotes" too
			return literalAt(text, start, mixed)
		}
	case leads(beforeElementText):
		end := skip(text, start, &inBareValue)
		isOtherAttribute := isQuote[text[n.end]] == 1 && !namesElement.Match(n.lead)
		if hasAt(text, skip(text, end, isSpace), "</") && !isOtherAttribute && !bytes.HasSuffix(n.lead, []byte("</")) {
			return candidate{start, start + len(bytes.TrimSuffix(text[start:end], []byte("]]>"))), plainWord}
		}
	case leads(beforeBareValue):
		return n.bareValue(text, start)
	case string(n.lead) == "ENV ", endsLogin.Match(n.lead):
		return wordAfter(text, n.end, nameLike)
	case hasAt(n.spelled, 0, "--") && !hasAt(text, n.end, " -"):
		return wordAfter(text, n.end, mixed)
	}
	return candidate{}
}

// wordAfter is for a value that only blanks part from its name, which ends at an offset.
func wordAfter(text []byte, at int, least strength) candidate {
	start := skip(text, at, isBlank)
	return candidate{start, skip(text, start, &inBareValue), least}
}

// credentialAfter is for an Authorization header whose name ends at an offset.
func credentialAfter(text []byte, at int) candidate {
	lead := beforeCredential.FindSubmatch(judged(text[at:]))
	if lead == nil {
		return candidate{}
	}
	start := at + len(lead[0])
	c := candidate{start, skip(text, start, inCredential), mixed}
	if lead[1] == nil {
		c.least = generated
	}
	return c
}

// literalAt returns the text of the string constant whose opening quote ends at an offset.
func literalAt(text []byte, start int, least strength) candidate {
	opening := len(bytes.TrimRight(text[:start-1], `\`))
	closing := string(text[opening:start])
	for at := start; at < len(text) && text[at] != '\n'; at++ {
		if closing == "'" && hasAt(text, at, "''") && at > start { // a quote within it, in YAML and SQL
			at++
			continue
		}
		if hasAt(text, at, closing) {
			return candidate{start, at, least}
		}
		if text[at] == '\\' {
			at++
		}
	}
	return candidate{}
}

// bareValue is for a value without quotes, which is a password in a configuration file and an expression in a program.
func (n name) bareValue(text []byte, start int) candidate {
	c := candidate{start, skip(text, start, &inBareValue), mixed}
	isSetting := false
	if startsSetting.Match(n.lead) {
		end := c.end
		if !bytes.ContainsAny(n.lead, `"'`) { // outside quotes, only a space ends it
			end = skip(text, start, &isVisible)
		}
		if endsSetting.Match(judged(text[end:])) {
			isSetting = true
			c.end = end
		}
	}
	whole := text[start:c.end]
	operator := string(text[n.end:start])
	isTight := operator == "=" || operator == "=3D" || operator == ":-"
	isParameter := isTight && endsParameter.Match(n.lead)
	isPrintedField := operator == ":" && isUpper[n.spelled[0]] == 1 && opensStruct.Match(n.lead) // as by Go's %+v
	isInBlock := len(n.lead) > 0 && strings.Contains(operator, " =")
	isCode := expression.Match(judged(whole)) || isInBlock && variable.Match(judged(whole))
	if isCode && isSetting && (!isWellFormed(whole) || !isInBlock && dottedWithNumber.Match(judged(whole))) {
		isCode = false
	}
	if !isSetting && (isTight || isPrintedField) {
		c.end = start + parameterLength(whole)
	}
	isCall := isCode && bytes.Contains(text[start:c.end], []byte("("))
	switch {
	case !isSetting && isPrintedField && !isCall:
	case !isSetting && (operator == ":" || isCall):
		return candidate{}
	case isParameter, isTight && n.isVariable() && !bytes.HasSuffix(whole, []byte(",")):
		c.least = nameLike
	case isCode, strings.Contains(operator, ":="), strings.Contains(operator, "=="), !isSetting && startsComment.Match(n.lead):
		c.least = generated
	case isSetting && n.isVariable() && operator[0] == ':':
		c.least = nameLike
	case isSetting && (operator[0] == ':' || len(n.lead) == 0):
		c.least = plainWord
	}
	return c
}

// parameterLength returns how much of a value comes before the next parameter of a query or a connection string.
func parameterLength(value []byte) int {
	sign := bytes.IndexAny(value, ";&,)}]")
	if sign < 0 {
		return len(value)
	}
	if next := startsParameter.FindIndex(judged(value[sign:])); next != nil {
		return sign + next[0]
	}
	return len(value)
}

// isWellFormed reports whether a value that starts as code does could be code to the end of its line.
func isWellFormed(value []byte) bool {
	open := 0
	for _, c := range value {
		switch c {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
	}
	code, _, _ := bytes.Cut(value, []byte(`"`)) // a string constant may hold anything
	goesOn := len(value) > 0 && strings.IndexByte("([{,", value[len(value)-1]) >= 0
	return (open <= 0 || goesOn) && codeWord.Match(judged(value)) && !isNoisy(code)
}
