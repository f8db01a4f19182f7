package gotype

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/names"
)

// A Keyword is one thing that a field's tags say, by the name that the
// jsonschema tag has for it. An enum is one Keyword for each value.
type Keyword struct {
	Name, Value string
	Tag         string // the key of the tag that said it
}

// IsForeign reports whether the keyword has a tag of its own, as huma, swaggo and go-openai write it.
func (k Keyword) IsForeign() bool { return !strings.HasPrefix(k.Tag, "jsonschema") }

// Keywords reads the jsonschema tags, and the tags in which other frameworks say the same.
func Keywords(tag reflect.StructTag) []Keyword {
	return slices.Concat(
		schemaKeywords(tag.Get("jsonschema")),
		splitKeywords("jsonschema_extras", tag.Get("jsonschema_extras")),
		foreignKeywords(tag),
	)
}

// FlagKeywords are those of the jsonschema tag that need no value.
var FlagKeywords = []string{"required", "nullable", "readOnly", "writeOnly", "deprecated", "uniqueItems"}

var assignment = regexp.MustCompile(`^\s*\w+=`)

// schemaKeywords reads a jsonschema tag: invopop's keywords, or the MCP go-sdk's free text.
func schemaKeywords(tag string) []Keyword {
	first, rest, _ := strings.Cut(tag, ",")
	second, _, _ := strings.Cut(rest, ",")
	goesOnInProse := !assignment.MatchString(second) && strings.Contains(strings.TrimSpace(second), " ")
	opensWithFlag := isFlag(strings.TrimSpace(first)) && !goesOnInProse
	if tag == "-" || first == "" || assignment.MatchString(first) || opensWithFlag {
		return splitKeywords("jsonschema", tag)
	}
	return []Keyword{{"description", tag, "jsonschema"}}
}

// isFlag reports whether a piece of a tag is a flag, or a slip for one.
func isFlag(piece string) bool {
	return !strings.Contains(piece, " ") && len(piece) > 6 && names.Nearest(piece, FlagKeywords, 1) != nil
}

// splitKeywords splits a tag at its commas, but not at one that is escaped or
// that stands in prose or a pattern.
func splitKeywords(key, tag string) (list []Keyword) {
	for piece := range strings.SplitSeq(strings.ReplaceAll(tag, `\,`, "\x00"), ",") {
		piece = strings.ReplaceAll(piece, "\x00", ",")
		last := len(list) - 1
		name, value, _ := strings.Cut(piece, "=")
		switch {
		case last >= 0 && continues(list[last].Name, piece):
			list[last].Value += "," + piece
		case piece != "" && piece != "-":
			list = append(list, Keyword{strings.TrimSpace(name), value, key})
		}
	}
	return list
}

func continues(previous, piece string) bool {
	mayHoldCommas := previous == "description" || previous == "title" || previous == "pattern"
	return mayHoldCommas && !assignment.MatchString(piece) && !isFlag(piece)
}

// keywordTags are named for the keyword that they hold.
var keywordTags = []string{
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "const", "format", "dependentRequired",
	"required", "nullable", "readOnly", "writeOnly", "deprecated", "title", "example", "patternDescription",
}

func foreignKeywords(tag reflect.StructTag) (list []Keyword) {
	add := func(name, key string) {
		if value := tag.Get(key); value != "" {
			list = append(list, Keyword{name, value, key})
		}
	}
	for _, key := range keywordTags {
		add(key, key)
	}
	if name := awsMinimums[tag.Get("type")]; name != "" {
		add(name, "min")
	}
	add("description", "doc")
	add("readOnly", "readonly")
	for _, key := range []string{"enum", "enums"} {
		values := tag.Get(key)
		namesAType := key == "enum" && tag.Get("type") != "" && !strings.Contains(values, ",") // as in the AWS SDK v1
		if values == "" || namesAType {
			continue
		}
		for value := range strings.SplitSeq(values, ",") {
			list = append(list, Keyword{"enum", strings.TrimSpace(value), key})
		}
	}
	return list
}

// awsMinimums has what the tag min means in the AWS SDK v1, by the field's tag type.
var awsMinimums = map[string]string{
	"string": "minLength", "list": "minItems", "map": "minProperties",
	"integer": "minimum", "long": "minimum", "float": "minimum", "double": "minimum",
}

// IsSecret reports whether a field's tags make it a secret, in our words or in those of
// JSON Schema. So does a slip in our tag, and being bound to a header that holds a credential.
func IsSecret(tag reflect.StructTag) bool {
	isCredential := tag.Get("cookie") != "" || slices.Contains(credentialHeaders, strings.ToLower(tag.Get("header")))
	if Has(tag, "secret") || CheckOwnTag(tag) != nil || isCredential {
		return true
	}
	mayHaveKeyword := strings.Contains(string(tag), "writeOnly") || strings.Contains(string(tag), "password")
	return mayHaveKeyword && slices.ContainsFunc(Keywords(tag), Keyword.marksASecret)
}

func (k Keyword) marksASecret() bool {
	if k.Name == "writeOnly" {
		return k.Value == "" || strings.EqualFold(k.Value, "true")
	}
	return k.Name == "format" && k.Value == "password"
}

var credentialHeaders = []string{"authorization", "proxy-authorization", "cookie", "set-cookie", "x-api-key"}

// descriptionOf returns what a field's tags say of it in prose.
func descriptionOf(tag reflect.StructTag) string {
	for _, key := range []string{"description", "jsonschema_description"} {
		if text := tag.Get(key); text != "" {
			return text
		}
	}
	for _, k := range Keywords(tag) {
		if k.Name == "description" {
			return k.Value
		}
	}
	return ""
}

// ListedIn returns the values that a field's tags list for it, and whether they let its zero through too.
func ListedIn(tag reflect.StructTag) (values []string, allowsZero bool) {
	for _, k := range Keywords(tag) {
		if k.Name == "enum" && !slices.Contains(values, k.Value) {
			values = append(values, k.Value)
		}
	}
	for rule := range strings.SplitSeq(tag.Get("validate")+","+tag.Get("binding"), ",") {
		allowsZero = allowsZero || rule == "omitempty" || rule == "omitzero"
		param, isList := strings.CutPrefix(rule, "oneof=")
		if !isList || values != nil || strings.Contains(rule, "|") {
			continue
		}
		for _, word := range ListedWords(param) {
			values = append(values, strings.ReplaceAll(word, "'", ""))
		}
	}
	return values, allowsZero && values != nil
}

var listedWord = regexp.MustCompile(`'[^']*'|\S+`)

// ListedWords splits the parameter of a validator's rule such as oneof. A word in single quotes keeps them.
func ListedWords(param string) []string { return listedWord.FindAllString(param, -1) }
