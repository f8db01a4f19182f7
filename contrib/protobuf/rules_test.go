package protobuf_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestRulesAreShownAndEnforced(t *testing.T) {
	for name, c := range map[string]struct{ field, rules, shows, good, bad string }{
		"range":             {"int32", `int32 = {gt: 0, lte: 5}`, `"exclusiveMinimum":0,"maximum":5`, `5`, `0`},
		"outside a range":   {"int32", `int32 = {lt: 0, gt: 5}`, `Must be less than 0, or greater than 5.`, `6`, `3`},
		"int64 in a string": {"int64", `int64.lte = 9007199254740993`, `"maximum":9007199254740993`, `"9007199254740993"`, `"9007199254740994"`},
		"int64 choices":     {"int64", `int64 = {in: [1, 2]}`, `Must be one of 1, 2.`, `"2"`, `3`},
		"float bound":       {"float", `float.lte = 0.1`, `"maximum":0.1`, `0.1`, `0.2`},
		"infinite bound":    {"double", `double = {gt: 1, lt: inf}`, `"exclusiveMinimum":1`, `2`, `1`},
		"constant":          {"bool", `bool.const = true`, `"enum":[true]`, `true`, `false`},
		"length":            {"string", `string.len = 2`, `"minLength":2,"maxLength":2`, `"é😀"`, `"a"`},
		"bytes of a string": {"string", `string.max_bytes = 2`, `at most 2 bytes in UTF-8`, `"é"`, `"éa"`},
		"prefix":            {"string", `string.prefix = "100%"`, `Must start with \"100%\".`, `"100%a"`, `"a"`},
		"choices":           {"string", `string = {in: ["a", "b"]}`, `"enum":["a","b"]`, `"a"`, `"c"`},
		"exclusions":        {"string", `string = {not_in: ["root"]}`, `Must not be any of \"root\".`, `"a"`, `"root"`},
		"pattern":           {"string", `string.pattern = "^\\d+$"`, `"pattern":"^\\d+$"`, `"12"`, `"12\n"`},
		"pattern of RE2":    {"string", `string.pattern = "(?i)^[[:alpha:]]\\z"`, `RE2 pattern`, `"A"`, `"1"`},
		"format":            {"string", `string.email = true`, `"format":"email"`, `"a@example.com"`, `"a"`},
		"other known kind":  {"string", `string.ip_prefix = true`, `must be a valid IP prefix`, `"192.0.2.0/24"`, `"192.0.2.1"`},
		"header name":       {"string", `string.well_known_regex = KNOWN_REGEX_HTTP_HEADER_NAME`, `HTTP header name`, `"Accept"`, `"a b"`},
		"example":           {"string", `string = {min_len: 1, example: ["a"]}`, `"examples":["a"]`, `"b"`, `""`},
		"bytes":             {"bytes", `bytes.len = 2`, `decode to exactly 2 bytes`, `"aGk="`, `"aA=="`},
		"enum":              {"Size", `enum = {defined_only: true, not_in: [0]}`, `"enum":["SMALL","LARGE"]`, `"SMALL"`, `"SIZE_UNSPECIFIED"`},
		"list":              {"repeated string", `repeated = {max_items: 2, unique: true}`, `"maxItems":2,"uniqueItems":true`, `["a"]`, `["a","a"]`},
		"items":             {"repeated int32", `repeated.items.int32.gt = 1`, `"exclusiveMinimum":1`, `[2]`, `[2,1]`},
		"map keys":          {"map<string, bool>", `map.keys.string.max_len = 1`, `"propertyNames":{"type":"string","maxLength":1}`, `{"a":true}`, `{"ab":true}`},
		"integer keys":      {"map<int32, bool>", `map.keys.int32.gt = 0`, `About each key: Must be greater than 0.`, `{"1":true}`, `{"0":true}`},
		"map values":        {"map<string, int32>", `map = {min_pairs: 1, values: {int32: {lt: 2}}}`, `"minProperties":1`, `{"a":1}`, `{"a":2}`},
		"wrapper":           {"wkt.StringValue", `string.min_len = 2`, `"minLength":2`, `"ab"`, `"a"`},
		"duration":          {"wkt.Duration", `duration.lte = {seconds: 60}`, `Must be at most \"60s\".`, `"60s"`, `"61s"`},
		"timestamp":         {"wkt.Timestamp", `timestamp.lt_now = true`, `in the past`, `"2001-01-01T00:00:00Z"`, `"9001-01-01T00:00:00Z"`},
		"any":               {"wkt.Any", `any = {in: ["t/test.M"]}`, `must be one of \"t/test.M\"`, `{"@type":"t/test.M"}`, `{"@type":"u/test.M"}`},
		"field mask":        {"wkt.FieldMask", `field_mask = {in: ["a_b"]}`, `Each path must be`, `"aB"`, `"c"`},
		"required number":   {"int32", `required = true`, `Must not be 0.`, `1`, `0`},
		"required string":   {"string", `required = true`, `"minLength":1`, `"a"`, `""`},
		"required enum":     {"Size", `required = true`, `"enum":["SMALL","LARGE"]`, `"SMALL"`, `"SIZE_UNSPECIFIED"`},
		"ignored zero":      {"string", `ignore = IGNORE_IF_ZERO_VALUE, (v).string.min_len = 3`, `"minLength":3`, `""`, `"a"`},
		"ignored empty":     {"repeated int32", `ignore = IGNORE_IF_ZERO_VALUE, (v).repeated.min_items = 2`, `"minItems":2`, `[]`, `[1]`},
		"ignored key":       {"map<string, bool>", `map.keys = {ignore: IGNORE_IF_ZERO_VALUE, string: {min_len: 3}}`, `"minLength":3`, `{"":true}`, `{"a":true}`},
		"CEL with words":    {"int32", `cel = {id: "even", message: "must be even", expression: "this % 2 == 0"}`, `Rule: must be even.`, `2`, `3`},
		"CEL alone":         {"int32", `cel_expression = "this % 2 == 0"`, "`this % 2 == 0`", `2`, `3`},
	} {
		t.Run(name, func(t *testing.T) {
			tool := echoTool(t, c.field+" x = 1 [(v)."+c.rules+"];", toolbelt.NoRepair())
			assert.Contains(t, string(schemaOf(t, tool).Properties["x"]), c.shows)
			assert.NoError(t, check(t, tool.Spec().InputSchema, `{"x":`+c.good+`}`))
			succeeds(t, tool, `{"x":`+c.good+`}`)
			assert.Contains(t, refuses(t, tool, `{"x":`+c.bad+`}`), "- x")
		})
	}
}

func TestWhichFieldsAreRequired(t *testing.T) {
	tool := echoTool(t, `
		option (buf.validate.message).cel_expression = "1 / this.plain > 0";
		int32 plain = 1;
		string zero_breaks_rule = 2 [(v).string.uuid = true];
		optional string has_presence = 3 [(v).string.uuid = true];
		string ignored = 4 [(v).string.uuid = true, (v).ignore = IGNORE_ALWAYS];
		optional bool by_rule = 5 [(v).required = true];
		int32 by_behavior = 6 [(behavior) = REQUIRED];`)
	assert.Equal(t, []string{"zeroBreaksRule", "byRule", "byBehavior"}, schemaOf(t, tool).Required)
}

func TestIgnoringAFieldIgnoresTheRulesInsideIt(t *testing.T) {
	tool := echoTool(t, `
		message N { int32 n = 1 [(v).int32.gt = 0]; }
		N checked = 1;
		N skipped = 2 [(v).ignore = IGNORE_ALWAYS];
		repeated N list = 3 [(v).repeated.items.ignore = IGNORE_ALWAYS];`)
	succeeds(t, tool, `{"checked":{"n":1},"skipped":{"n":-1},"list":[{}]}`)
	refuses(t, tool, `{"checked":{"n":-1}}`)
}

func TestRulesOfAMessage(t *testing.T) {
	tool := echoTool(t, `
		option (buf.validate.message).cel = {id: "order", message: "low must not pass high", expression: "this.low <= this.high"};
		option (buf.validate.message).oneof = {fields: ["by_name", "by_id"]};
		int32 low = 1;
		int32 high = 2;
		string by_name = 3 [(v).string.min_len = 2];
		int32 by_id = 4;
		map<string, M> sub_ranges = 5;`)
	assert.Contains(t, schemaOf(t, tool).Description, "low must not pass high")
	assert.Contains(t, string(schemaOf(t, tool).Properties["byId"]), "Set at most one of byName, byId.")
	succeeds(t, tool, `{"byName":"","byId":1}`)
	refuses(t, tool, `{"byName":"ab","byId":1}`)
	assert.Contains(t, refuses(t, tool, `{"subRanges":{"a":{"low":2}}}`), "subRanges.a: low must not pass high")
}

func TestPredefinedRulesInADescriptorSet(t *testing.T) {
	tool := echoToolIn(t, `syntax = "proto2";`, `
		extend buf.validate.Int32Rules {
			optional int32 step = 1001 [(buf.validate.predefined).cel = {id: "step", message: "must be a multiple of the step", expression: "this % rule == 0"}];
		}
		message M { optional int32 x = 1 [(v).int32.(step) = 5]; }`)
	assert.Contains(t, string(schemaOf(t, tool).Properties["x"]), "must be a multiple of the step. The value of the rule step is 5.")
	succeeds(t, tool, `{"x":10}`)
	refuses(t, tool, `{"x":11}`)
}

func TestABadRuleFailsAtStartUp(t *testing.T) {
	for name, c := range map[string]struct{ body, says string }{
		"CEL of a field":    {`int32 x = 1 [(v).cel_expression = "this.nope("];`, "test.M.x"},
		"CEL of a message":  {`option (buf.validate.message).cel_expression = "this.nope";`, "test.M"},
		"wrong type, below": {`message N { int32 y = 1 [(v).string.min_len = 1]; } repeated N x = 1;`, "test.M.N.y"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorContains(t, echoTool(t, c.body).Err(), "the rules of "+c.says)
		})
	}
}

func TestARuleThatCannotBeEvaluatedStopsTheCall(t *testing.T) {
	res := echoTool(t, `int32 x = 1 [(v).cel_expression = "10 / this > 1"];`).Call(t.Context(), `{"x":0}`)
	assert.Equal(t, toolbelt.StatusInvalid, res.Status)
	assert.NotContains(t, res.Text, "division")
}

func TestFieldBehavior(t *testing.T) {
	tool := echoTool(t, `
		string id = 1 [(behavior) = OUTPUT_ONLY, (v).string.uuid = true];
		string title = 2 [(behavior) = REQUIRED, (behavior) = IMMUTABLE];
		int32 offset = 3 [(behavior) = REQUIRED];
		string etag = 4 [(behavior) = INPUT_ONLY];`)
	assert.NotContains(t, schemaOf(t, tool).Properties, "id")
	assert.Contains(t, string(schemaOf(t, tool).Properties["title"]), "Cannot be changed after creation.")
	assert.Equal(t, `{"id":"","title":"a","offset":0}`, succeeds(t, tool, `{"title":"a","offset":0,"etag":"e"}`))
	refuses(t, tool, `{"title":"a","offset":0,"id":"mine"}`)
	refuses(t, tool, `{"title":"","offset":0}`)
	refuses(t, tool, `{"title":"a"}`)
}

// requiredValues has, for each kind of field, a value that REQUIRED accepts and one that it refuses.
var requiredValues = map[string]struct{ field, good, empty string }{
	"string":          {"string", `"a"`, `""`},
	"optional string": {"optional string", `"a"`, `""`},
	"optional bytes":  {"optional bytes", `"aA=="`, `""`},
	"optional enum":   {"optional Size", `"SMALL"`, `"SIZE_UNSPECIFIED"`},
	"optional number": {"optional int32", `0`, `null`},
	"optional bool":   {"optional bool", `false`, `null`},
	"list":            {"repeated wkt.Struct", `[{}]`, `[]`},
	"map":             {"map<string, string>", `{"a":""}`, `{}`},
	"wrapped string":  {"wkt.StringValue", `"a"`, `""`},
	"wrapped bytes":   {"wkt.BytesValue", `"aA=="`, `""`},
	"wrapped number":  {"wkt.Int64Value", `0`, `null`},
	"duration":        {"wkt.Duration", `"0s"`, `""`},
	"mask":            {"wkt.FieldMask", `"title"`, `""`},
	"blank mask":      {"wkt.FieldMask", `"title"`, `" "`},
	"struct":          {"wkt.Struct", `{"a":1}`, `{}`},
	"list value":      {"wkt.ListValue", `[1]`, `[]`},
	"any":             {"wkt.Any", `{"@type":"t/google.protobuf.Empty"}`, `{}`},
	"message":         {"message None {} None", `{}`, `null`},
}

func TestARequiredFieldIsNotEmpty(t *testing.T) {
	for name, c := range requiredValues {
		t.Run(name, func(t *testing.T) {
			tool := echoTool(t, c.field+" x = 1 [(behavior) = REQUIRED];")
			succeeds(t, tool, `{"x":`+c.good+`}`)
			assert.Contains(t, refuses(t, tool, `{"x":`+c.empty+`}`), "- x")
		})
	}
}

func TestRequiredInEachSyntax(t *testing.T) {
	edition := echoToolIn(t, `edition = "2023";`, `message M { string name = 1 [(behavior) = REQUIRED]; Size size = 2 [(behavior) = REQUIRED]; }`)
	succeeds(t, edition, `{"name":"a","size":"SMALL"}`)
	refuses(t, edition, `{"name":"","size":"SMALL"}`)
	refuses(t, edition, `{"name":"a","size":"SIZE_UNSPECIFIED"}`)

	onlyPresent := echoToolIn(t, `syntax = "proto2";`, `message M { required string a = 1; optional string b = 2 [(v).required = true]; }`)
	succeeds(t, onlyPresent, `{"a":"","b":""}`)
}

func TestARequiredMemberOfAOneofIsLeftOutOrNotEmpty(t *testing.T) {
	tool := echoTool(t, `oneof by { string name = 1 [(behavior) = REQUIRED]; int32 id = 2 [(behavior) = REQUIRED]; }`)
	succeeds(t, tool, `{"id":1}`)
	refuses(t, tool, `{"name":""}`)
}

func TestARequiredMaskInABatchIsNotEmpty(t *testing.T) {
	tool := echoTool(t, `message One { wkt.FieldMask update_mask = 1 [(behavior) = REQUIRED]; } repeated One all = 1; wkt.FieldMask update_mask = 2;`)
	succeeds(t, tool, `{"all":[{}],"updateMask":"title"}`)
	refuses(t, tool, `{"all":[{"updateMask":""}]}`)
}

func TestAnUpdateWithAMaskNeedsOnlyWhatItChanges(t *testing.T) {
	const book = `message Book { string title = 1 [(behavior) = REQUIRED]; int32 pages = 2; } Book book = 1 [(behavior) = REQUIRED];`
	refuses(t, echoTool(t, book), `{"book":{"pages":1}}`)
	update := echoTool(t, book+"wkt.FieldMask update_mask = 2;")
	succeeds(t, update, `{"book":{"pages":1},"updateMask":"pages"}`)
	require.Equal(t, []string{"book"}, schemaOf(t, update).Required)
}

func TestAnUpdateCanNameWhatItChanges(t *testing.T) {
	const book = `message Book {
		string name = 1 [(behavior) = OUTPUT_ONLY, (v).cel = {id: "shelved", expression: "this.startsWith('books/')"}];
		string owner = 2 [(behavior) = OUTPUT_ONLY];
	}`
	for name, fields := range map[string]string{
		"by its mask": "Book book = 1; wkt.FieldMask update_mask = 2;",
		"by its name": "message UpdateBookRequest { Book book = 1; } Book book = 1; repeated UpdateBookRequest more = 2;",
	} {
		t.Run(name, func(t *testing.T) {
			update := echoTool(t, book+fields)
			assert.Contains(t, succeeds(t, update, `{"book":{"name":"books/1"}}`), `"name":"books/1"`)
			refuses(t, update, `{"book":{"name":"1"}}`)
			refuses(t, update, `{"book":{"name":"books/1","owner":"me"}}`)
		})
	}
	refuses(t, echoTool(t, book+"Book book = 1;"), `{"book":{"name":"books/1"}}`)
}

const packedUser = `
	message User {
		string name = 1 [(behavior) = OUTPUT_ONLY, (v).string.min_len = 2];
		string role = 2 [(behavior) = OUTPUT_ONLY, (v).string.min_len = 2];
		int32 age = 3 [(v).int32.gte = 0];
	}
	message Team { repeated User users = 1; wkt.Any more = 2; map<string, string> labels = 3; }
	message UpdateUserRequest { User user = 1; }`

func TestAnnotationsHoldInsideAnAny(t *testing.T) {
	for name, c := range map[string]struct{ field, value, path string }{
		"a field":           {"wkt.Any x = 1", `{"@type":"~test.M.User",%s}`, "x"},
		"a list":            {"repeated wkt.Any x = 1", `[{},{"@type":"~test.M.User",%s}]`, "x[1]"},
		"a map":             {"map<string, wkt.Any> x = 1", `{"k":{"@type":"~test.M.User",%s}}`, "x.k"},
		"below the top":     {"Team x = 1", `{"more":{"@type":"~test.M.User",%s}}`, "x.more"},
		"deep in the value": {"wkt.Any x = 1", `{"@type":"~test.M.Team","labels":{"a":"b"},"users":[{%s}]}`, "x.users[0]"},
		"the value's Any":   {"wkt.Any x = 1", `{"@type":"~test.M.Team","more":{"@type":"~test.M.User",%s}}`, "x.more"},
		"an Any of an Any":  {"wkt.Any x = 1", `{"@type":"~google.protobuf.Any","value":{"@type":"~test.M.User",%s}}`, "x.value"},
	} {
		t.Run(name, func(t *testing.T) {
			tool := echoTool(t, packedUser+c.field+";")
			with := func(fields string) string { return withURLs(`{"x":` + fmt.Sprintf(c.value, fields) + `}`) }
			succeeds(t, tool, with(`"age":1`))
			assert.Contains(t, refuses(t, tool, with(`"role":"admin"`)), "- "+c.path+".role: is set by the server")
			assert.Contains(t, refuses(t, tool, with(`"name":"ada"`)), "- "+c.path+".name: is set by the server")
			assert.Contains(t, refuses(t, tool, with(`"age":-1`)), "- "+c.path+".age: ")
		})
	}
}

func TestARequiredFieldInsideAnAnyIsNotEmpty(t *testing.T) {
	for name, c := range requiredValues {
		t.Run(name, func(t *testing.T) {
			tool := echoTool(t, "message N { "+c.field+" x = 1 [(behavior) = REQUIRED]; } wkt.Any n = 1;")
			succeeds(t, tool, `{"n":{"@type":"type.googleapis.com/test.M.N","x":`+c.good+`}}`)
			assert.Contains(t, refuses(t, tool, `{"n":{"@type":"type.googleapis.com/test.M.N","x":`+c.empty+`}}`), "- n")
			assert.Contains(t, refuses(t, tool, `{"n":{"@type":"type.googleapis.com/test.M.N"}}`), "- n.x: ")
		})
	}
}

func TestAnUpdateAndAnAny(t *testing.T) {
	update := echoTool(t, packedUser+`message Book { string title = 1 [(behavior) = REQUIRED]; } wkt.Any x = 1; wkt.FieldMask update_mask = 2;`)
	succeeds(t, update, withURLs(`{"x":{"@type":"~test.M.User","name":"ada"}}`))
	succeeds(t, update, withURLs(`{"x":{"@type":"~test.M.Book"}}`))
	refuses(t, update, withURLs(`{"x":{"@type":"~test.M.User","name":"ada","role":"admin"}}`))

	batch := echoTool(t, packedUser+"wkt.Any x = 1;")
	succeeds(t, batch, withURLs(`{"x":{"@type":"~test.M.UpdateUserRequest","user":{"name":"ada"}}}`))
}

func TestIgnoringAnAnyIgnoresOnlyTheRulesInsideIt(t *testing.T) {
	tool := echoTool(t, packedUser+"wkt.Any x = 1 [(v).ignore = IGNORE_ALWAYS];")
	succeeds(t, tool, withURLs(`{"x":{"@type":"~test.M.User","age":-1}}`))
	refuses(t, tool, withURLs(`{"x":{"@type":"~test.M.User","role":"admin"}}`))
}

func TestABadRuleInsideAnAnyStopsTheCall(t *testing.T) {
	tool := echoTool(t, `message N { int32 y = 1 [(v).string.min_len = 1]; } wkt.Any x = 1;`)
	res := tool.Call(t.Context(), withURLs(`{"x":{"@type":"~test.M.N"}}`))
	assert.ErrorContains(t, res.Err, "compilation error")
}

func TestARefusalInsideAnAnyNamesNoSecretKey(t *testing.T) {
	tool := echoTool(t, packedUser+`
		message Vault { map<string, User> by = 1 [debug_redact = true]; }
		wkt.Any x = 1;
		map<string, wkt.Any> by = 2 [debug_redact = true];`)
	const user = `"role":"admin","age":-1`
	text := refuses(t, tool, withURLs(`{"x":{"@type":"~test.M.Vault","by":{"k1":{`+user+`}}},"by":{"k2":{"@type":"~test.M.User",`+user+`}}}`))
	assert.Contains(t, text, "- x.by: ")
	assert.Contains(t, text, "- by: ")
	assert.NotRegexp(t, "k1|k2", text)
}
