package dialect

import (
	"regexp"
	"slices"
	"strings"
)

// Where sources disagree about a keyword, these dialects leave it out: a moved
// keyword is safe under both readings.

// Full is JSON Schema 2020-12, less the unions at the root that no provider takes.
func Full() *Dialect {
	return &Dialect{Keywords: allBut(), RootKeywords: allBut(rootless...)}
}

// OpenAI is for tools that are not strict, on OpenAI and on compatible servers.
func OpenAI() *Dialect {
	d := Full()
	d.SpellEmpty = true
	d.Pattern = commonSyntax
	return d
}

// OpenAIStrict is OpenAI's structured outputs.
func OpenAIStrict() *Dialect {
	d := strict("title description enum const anyOf format pattern minItems maxItems " + bounds)
	d.Formats = words(commonFormats)
	d.Pattern = regular
	d.Optional = OptionalAsNull
	d.Limit = Size{Properties: 5000, Depth: 10, EnumValues: 1000, Chars: 120_000, LongEnumChars: 15_000}
	return d
}

// Anthropic is for Claude's tools that are not strict.
func Anthropic() *Dialect {
	d := Full()
	d.PropertyName = anthropicProperty
	return d
}

// AnthropicStrict is Claude's strict tool use, directly or on Bedrock.
func AnthropicStrict() *Dialect {
	d := strict("title description default enum const anyOf format pattern minItems")
	d.Formats = words(commonFormats + " uri")
	d.Pattern = simple
	d.PropertyName = anthropicProperty
	d.SmallMinItems = true
	d.SingleTypes = true
	// A request may have 24 and 16, but one schema that uses all of either is
	// refused as too complex. The true bound is unpublished, so this is half.
	d.Limit = Size{Optional: 12, Unions: 8}
	return d
}

// Gemini is for parametersJsonSchema.
func Gemini() *Dialect {
	return &Dialect{
		Keywords: words("title description enum default anyOf $ref format pattern minimum maximum " +
			"minLength maxLength minItems maxItems prefixItems additionalProperties"),
		RootKeywords: words("title description additionalProperties"),
		EnumTypes:    words("string number"),
		Pattern:      regular,
		BareRefs:     true, GuardedLoops: true, DeclaredRequired: true,
	}
}

// GeminiOpenAPI is for Gemini's parameters, a subset of OpenAPI 3.0.
func GeminiOpenAPI() *Dialect {
	return &Dialect{
		Keywords: words("title description enum anyOf format pattern minimum maximum " +
			"minLength maxLength minItems maxItems minProperties maxProperties"),
		RootKeywords: words("title description"),
		Formats:      words("date-time int32 int64 float double"),
		EnumTypes:    words("string"),
		EnumString:   func(s string) bool { return s != "" },
		Pattern:      regular,
		PropertyName: regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`),
		Typed:        true, Null: NullKeyword,
		SingleTypes: true, UpperCaseTypes: true, BareUnions: true,
	}
}

// Bedrock suits every model behind Converse: Nova's nearly bare root and
// Claude's property names.
func Bedrock() *Dialect {
	return &Dialect{Keywords: allBut("$ref"), RootKeywords: words("additionalProperties"), PropertyName: anthropicProperty}
}

// Ollama is what survives decoding by Ollama's /api/chat.
func Ollama() *Dialect {
	return &Dialect{Keywords: words("description enum anyOf"), RootKeywords: []string{}}
}

// Mistral is what means the same in draft-07 as in 2020-12.
func Mistral() *Dialect {
	d := Full()
	d.Keywords = allBut(words("prefixItems minContains maxContains contains dependentRequired " +
		"dependentSchemas unevaluatedItems unevaluatedProperties")...)
	d.Pattern = commonSyntax
	d.BareRefs = true
	return d
}

// CohereStrict is for Cohere's strict_tools.
func CohereStrict() *Dialect {
	d := strict("description enum const anyOf format")
	d.Formats = words("date-time date time uuid")
	d.Optional = OptionalBesideRequired
	d.Null = NullUnfit
	d.SingleTypes = true
	return d
}

// DeepSeekStrict is for DeepSeek's /beta endpoint.
func DeepSeekStrict() *Dialect {
	d := strict("description enum anyOf format pattern " + bounds)
	d.Formats = words("email hostname ipv4 ipv6 uuid")
	d.Pattern = regular
	d.Optional = OptionalUnfit
	d.Null = NullUnfit
	d.SingleTypes = true
	return d
}

// Grammar is for llama.cpp, which compiles all of a request's schemas to one
// grammar. If one of them does not compile, no tool is constrained.
func Grammar() *Dialect {
	d := compiled()
	d.smallBounds = true
	d.plainPatterns = true
	d.plainKeys = true
	d.spellsAny = true
	return d
}

// XAI is for xAI, whose compiler refuses a slash in an enum.
func XAI() *Dialect {
	d := compiled()
	d.EnumString = func(s string) bool { return !strings.Contains(s, "/") }
	return d
}

// compiled returns what suits the servers that compile every schema to a grammar
// in which objects are closed by default, and a pattern must match the whole string.
func compiled() *Dialect {
	return &Dialect{
		Keywords: words("title description default enum const anyOf format pattern minLength maxLength " +
			"minItems maxItems additionalProperties minimum maximum exclusiveMinimum exclusiveMaximum"),
		RootKeywords: words("title description additionalProperties"),
		Formats:      words("date-time date time uuid"),
		Pattern:      anchored,
		BareUnions:   true, DeclaredRequired: true, SpellEmpty: true, SpellOpen: true,
	}
}

// strict returns what the providers' strict modes have in common.
func strict(keywords string) *Dialect {
	return &Dialect{
		Keywords:     words(keywords + " additionalProperties"),
		RootKeywords: words("title description additionalProperties"),
		EnumTypes:    words("string number boolean null"),
		Typed:        true, Closed: true, BareUnions: true,
	}
}

const (
	bounds        = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"
	commonFormats = "date-time time date duration email hostname ipv4 ipv6 uuid"
)

var (
	rootless          = words("anyOf oneOf allOf enum const not")
	anthropicProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

func words(s string) []string { return strings.Fields(s) }

// allKeywords are those of 2020-12 that tell a model something about a value.
const allKeywords = "$ref additionalProperties allOf anyOf const contains contentEncoding contentMediaType default " +
	"dependentRequired dependentSchemas deprecated description else enum examples exclusiveMaximum exclusiveMinimum " +
	"format if items maxContains maxItems maxLength maxProperties maximum minContains minItems minLength minProperties " +
	"minimum multipleOf not oneOf pattern patternProperties prefixItems properties propertyNames readOnly required then " +
	"title type unevaluatedItems unevaluatedProperties uniqueItems writeOnly"

func allBut(lacking ...string) []string {
	return slices.DeleteFunc(words(allKeywords), func(name string) bool { return slices.Contains(lacking, name) })
}
