package protobuf_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

func TestValuesArriveExactly(t *testing.T) {
	for name, c := range map[string]struct{ field, sent, returned string }{
		"int64 as a number":   {"int64", `9007199254740993`, `"9007199254740993"`},
		"int64 as a string":   {"int64", `"-9223372036854775808"`, `"-9223372036854775808"`},
		"largest uint64":      {"uint64", `18446744073709551615`, `"18446744073709551615"`},
		"int32 with a point":  {"int32", `5.0`, `5`},
		"zero":                {"int32", `0`, `0`},
		"float":               {"float", `0.1`, `0.1`},
		"bytes":               {"bytes", `"aGk="`, `"aGk="`},
		"enum":                {"Size", `"LARGE"`, `"LARGE"`},
		"list of enums":       {"repeated Size", `["SMALL"]`, `["SMALL"]`},
		"integer keys":        {"map<int64, bool>", `{"-7":true}`, `{"-7":true}`},
		"boolean keys":        {"map<bool, string>", `{"true":"a"}`, `{"true":"a"}`},
		"recursion":           {"M", `{"x":{}}`, `{"x":{}}`},
		"timestamp":           {"wkt.Timestamp", `"2027-01-02T04:00:00+01:00"`, `"2027-01-02T03:00:00Z"`},
		"duration":            {"wkt.Duration", `"1.5s"`, `"1.500s"`},
		"field mask":          {"wkt.FieldMask", `"a.displayName,b"`, `"a.displayName,b"`},
		"wrapper":             {"wkt.Int64Value", `0`, `"0"`},
		"struct":              {"wkt.Struct", `{"a":[1,null,{"b":9007199254740992}]}`, `{"a":[1,null,{"b":9007199254740992}]}`},
		"null as a value":     {"wkt.Value", `null`, `null`},
		"list value":          {"wkt.ListValue", `[1,"a"]`, `[1,"a"]`},
		"any from the set":    {"wkt.Any", `{"@type":"type.googleapis.com/test.M"}`, `{"@type":"type.googleapis.com/test.M"}`},
		"any that is special": {"wkt.Any", `{"@type":"t/google.protobuf.Duration","value":"1s"}`, `{"@type":"t/google.protobuf.Duration","value":"1s"}`},
	} {
		t.Run(name, func(t *testing.T) {
			tool := echoTool(t, c.field+" x = 1;", toolbelt.NoRepair())
			result := succeeds(t, tool, `{"x":`+c.sent+`}`)
			assert.Equal(t, `{"x":`+c.returned+`}`, result)
			assert.Equal(t, result, succeeds(t, tool, result), "what a tool returns, it accepts")

			reg := toolbelt.NewRegistry()
			require.NoError(t, reg.Add(tool))
			_, err := reg.Render(provider.Anthropic)
			assert.NoError(t, err)
		})
	}
}

func TestBadValuesAreRefusedWithTheirPath(t *testing.T) {
	for name, c := range map[string]struct{ field, sent, says string }{
		"enum by number":        {"Size", `99`, `"SMALL"`},
		"unknown enum name":     {"Size", `"HUGE"`, `"SMALL"`},
		"int32 overflow":        {"repeated int32", `[1,2147483648]`, "x[1]: must be an integer from -2147483648 to 2147483647"},
		"late in a long list":   {"repeated int32", "[" + strings.Repeat("1,", 600) + "1e10]", "x[600]: must be an integer"},
		"rounded in a list":     {"repeated int64", `[1,1.2345678901234568e+18]`, "x[1]: "},
		"int64 overflow":        {"int64", `"9223372036854775808"`, "x: must be an integer from"},
		"rounded int64":         {"int64", `1.2345678901234568e+18`, "x: "},
		"negative uint64":       {"uint64", `"-1"`, "x: "},
		"float overflow":        {"float", `1e39`, "x: must be a number from"},
		"not base64":            {"map<string, bytes>", `{"k":"!"}`, "x.k: must be base64"},
		"key overflow":          {"map<uint32, bool>", `{"4294967296":true}`, "the key must be an integer from 0"},
		"key that is a word":    {"map<int32, bool>", `{"one":true}`, "x.one"},
		"time with no zone":     {"wkt.Timestamp", `"2027-01-02T04:00:00"`, "RFC 3339"},
		"duration in minutes":   {"wkt.Duration", `"5m"`, "x: "},
		"mask in snake case":    {"wkt.FieldMask", `"display_name"`, "x: must be field paths in lowerCamelCase"},
		"unknown any":           {"wkt.Any", `{"@type":"t/no.Such"}`, `x: must be an object with an "@type"`},
		"id in a struct":        {"wkt.Struct", `{"ids":[9007199254740993]}`, "x.ids[0]: would be rounded here; send it as a string"},
		"id in a packed struct": {"wkt.Any", `{"@type":"t/google.protobuf.Struct","value":{"id":9007199254740993}}`, "x.value.id: would be rounded"},
		"rounded in an any":     {"wkt.Any", `{"@type":"t/shop.v1.GetOrderRequest","orderId":1.2345678901234568e+18}`, "x.orderId: may have been rounded"},
		"unknown field":         {"M", `{"y":1}`, "x.y: unknown field"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, refuses(t, echoTool(t, c.field+" x = 1;"), `{"x":`+c.sent+`}`), c.says)
		})
	}
}

func TestEveryUnreadableValueIsNamedAtOnce(t *testing.T) {
	text := refuses(t, echoTool(t, "bytes a = 1; int32 b = 2; repeated M c = 3;"), `{"a":"!","b":1e10,"c":[{},{"a":"!"}]}`)
	for _, path := range []string{"- a:", "- b:", "- c[1].a:"} {
		assert.Contains(t, text, path)
	}
}

func TestEitherSpellingOfAField(t *testing.T) {
	tool := echoTool(t, `int32 page_size = 1; string user_name = 2 [json_name = "login", (behavior) = REQUIRED]; repeated M sub_items = 3;`)
	assert.Len(t, schemaOf(t, tool).Properties, 3)
	assert.Equal(t, []string{"login"}, schemaOf(t, tool).Required)

	want := `{"pageSize":1,"login":"a","subItems":[{"pageSize":2,"login":"b","subItems":[]}]}`
	assert.Equal(t, want, succeeds(t, tool, want))
	assert.Equal(t, want, succeeds(t, tool, `{"page_size":1,"user_name":"a","sub_items":[{"page_size":2,"user_name":"b"}]}`))
	assert.Contains(t, refuses(t, tool, `{"login":"a","user_name":"b"}`), "user_name: is the same field as login")
	refuses(t, tool, `{"login":"a","pageSize":1,"page_size":2}`)
	refuses(t, tool, `{}`)
}

func TestOneofs(t *testing.T) {
	tool := echoTool(t, `oneof by { option (buf.validate.oneof).required = true; string user_id = 1; int32 badge = 2; }`)
	assert.Contains(t, string(schemaOf(t, tool).Properties["badge"]), "Set exactly one of userId, badge.")
	assert.Equal(t, `{"badge":0}`, succeeds(t, tool, `{"badge":0,"userId":null}`))
	assert.Contains(t, refuses(t, tool, `{"badge":1,"userId":"a"}`), "userId: cannot be sent with badge")
	assert.Contains(t, refuses(t, tool, `{}`), "needs exactly one of userId, badge")
}

func TestProto2AndEditions(t *testing.T) {
	old := echoToolIn(t, `syntax = "proto2";`, `message M {
		required int32 id = 1;
		optional Size size = 2 [default = LARGE];
		optional group Extra = 3 { optional string note = 1; }
	}`)
	assert.Equal(t, []string{"id"}, schemaOf(t, old).Required)
	assert.Contains(t, string(schemaOf(t, old).Properties["size"]), `"default":"LARGE"`)
	assert.Equal(t, `{"id":0,"extra":{"note":"a"}}`, succeeds(t, old, `{"id":0,"extra":{"note":"a"}}`))

	edition := echoToolIn(t, `edition = "2023";`, `message M {
		int32 id = 1 [features.field_presence = LEGACY_REQUIRED];
		string name = 2 [(v).string.min_len = 1];
	}`)
	assert.Equal(t, []string{"id"}, schemaOf(t, edition).Required)
	assert.Equal(t, `{"id":1}`, succeeds(t, edition, `{"id":1}`))
}

func TestASchemaGrowsWithItsFileAndNoFaster(t *testing.T) {
	var declarations strings.Builder
	declarations.WriteString("message M { N0 a = 1; } message N40 {}")
	for i := range 40 {
		fmt.Fprintf(&declarations, "message N%d { N%d left = 1; N%[2]d right = 2; }", i, i+1)
	}
	tool := echoToolIn(t, `syntax = "proto3";`, declarations.String())
	require.NoError(t, tool.Err())
	assert.Less(t, len(tool.Spec().InputSchema), 10_000)
}

func TestALongIntegerInAnAnyStaysExact(t *testing.T) {
	const body = "wkt.Any x = 1; int64 order_id = 2; wkt.Duration after = 3; oneof payment { M card = 4; string voucher = 5; }"
	const args = `{"x":{"@type":"type.googleapis.com/test.M","orderId":9007199254740993,"after":null,"card":null,"voucher":"v"}}`
	assert.Contains(t, succeeds(t, echoTool(t, body), args), `"orderId":"9007199254740993"`)
}
