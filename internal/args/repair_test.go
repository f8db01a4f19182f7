package args_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestRepairsAreListedWithKindAndPath(t *testing.T) {
	typed, dynamic := probes()
	for _, c := range []struct{ name, args, fields, repairs string }{
		{
			name:   "Python in a fence and a wrapper",
			args:   "```python\n{'args': {'query': 'oak', 'People': ({'email': 'a@example.com', 'age': '3'},)}}\n```</tool_call>",
			fields: `{"people":[{"email":"a@example.com","age":3}]}`,
			repairs: "code_fence template_token wrapper_key python_literal python_literal:query key_spelling:people python_literal:people " +
				"trailing_comma:people python_literal:people[0].email python_literal:people[0].age number_in_string:people[0].age",
		},
		{
			name:    "what a stream adds",
			args:    "\uFEFF{}{query:\"oak\"} {\"query\":\"oak\"}",
			fields:  `{}`,
			repairs: "byte_order_mark leading_empty_object repeated_object bare_key:query",
		},
		{
			name:    "comments",
			args:    `{"query":"oak", /* why */ "ids":"7" # one` + "\r\n}",
			fields:  `{"ids":[7]}`,
			repairs: "comment comment:ids one_value_for_list:ids number_in_string:ids[0]",
		},
		{
			name:    "a wrapped item in a string",
			args:    `{"query":"oak","people":{"input":"{\"email\":\"a@example.com\"}"}}`,
			fields:  `{"people":[{"email":"a@example.com"}]}`,
			repairs: "one_value_for_list:people json_in_string:people[0] wrapper_key:people[0]",
		},
		{
			name:    "a key twice in two spellings",
			args:    `{"query":"oak","limit":5,"LIMIT":"5.0"}`,
			fields:  `{"limit":5}`,
			repairs: "key_spelling:limit number_in_string:limit repeated_key:limit",
		},
		{
			name:    "scalars of another type or case",
			args:    `{"query":"oak","tags":[25,1.50],"sort":"Asc","dry run":"TRUE"}`,
			fields:  `{"tags":["25","1.50"],"sort":"asc"}`,
			repairs: "number_for_string:tags[0] number_for_string:tags[1] enum_case:sort key_spelling:dry_run boolean_in_string:dry_run",
		},
		{
			name:    "nulls",
			args:    `{"query":"oak","people":[{"email":"a@example.com","age":null}],"note":null}`,
			fields:  `{"people":[{"email":"a@example.com"}]}`,
			repairs: "null_as_absent:people[0].age null_as_absent:note",
		},
		{
			name:    "placeholders",
			args:    `{"query":"oak","tags":"","limit":"null","sort":""}`,
			fields:  `{}`,
			repairs: "placeholder_as_absent:tags placeholder_as_absent:limit placeholder_as_absent:sort",
		},
		{
			name:    "a string with nothing escaped",
			args:    "{\"query\":\"oak\",\"note\":\"C:\\Users\\apps\tx\"}",
			fields:  `{"note":"C:\\Users\\apps\tx"}`,
			repairs: "raw_control_character:note kept_backslash:note",
		},
		{
			name:    "one item",
			args:    `{"query":"oak","tags":"New York"}`,
			fields:  `{"tags":["New York"]}`,
			repairs: "one_value_for_list:tags",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkProbe(t, c.args, c.fields)
			for _, tool := range []*toolbelt.Callable{typed, dynamic} {
				var listed []string
				for _, r := range tool.Call(t.Context(), c.args).Repairs {
					listed = append(listed, strings.TrimSuffix(r.Kind+":"+r.Path, ":"))
				}
				assert.Equal(t, c.repairs, strings.Join(listed, " "))
			}
		})
	}
}

func TestTheListOfRepairsHoldsNoSecret(t *testing.T) {
	res := arg[map[string]int]("", toolbelt.Redact("key-1234")).Call(t.Context(), `{"v":{"key-1234":"5"}}`)
	assert.Equal(t, []toolbelt.Repair{{Kind: "number_in_string", Path: "v.[redacted]"}}, res.Repairs)
}

// oak returns a Probe's arguments with more members.
func oak(members string) string { return `{"query":"oak",` + members + `}` }

func TestWhatChatTemplatesLeaveBehindIsRepaired(t *testing.T) {
	const plain = `{"query":"oak"}`
	checkRepairs[Probe](t, []repair{
		{"the whole call", `{"name":"echo","arguments":{"query":"oak"}}`, plain},
		{"the whole call, its name last", `{"parameters":{"query":"oak"},"name":"functions.echo:3"}`, plain},
		{"the whole call, its arguments in a string", `{"type":"function","name":"Echo","arguments":"{\"query\":\"oak\"}"}`, plain},
		{"None for an integer", oak(`"user_id":"None"`), plain},
		{"None for a boolean", oak(`"dry_run":"None"`), plain},
		{"one item in XML", oak(`"ids":{"item":"4"}`), oak(`"ids":[4]`)},
		{"several items in XML", oak(`"tags":{"item":["a","b"]}`), oak(`"tags":["a","b"]`)},
		{"a tag after a key", oak(`"sort</arg_key>":"asc"`), oak(`"sort":"asc"`)},
		{"tags around a key", oak(`"<arg_key>sort</arg_key>\n<arg_value>":"asc"`), oak(`"sort":"asc"`)},
		{"a closing fence before end tokens", plain + "\r\n```<|im_end|>\n<|endoftext|>", plain},
		{"a closing fence between end tokens", plain + "<｜tool▁call▁end｜>```</s>", plain},
	})
	checkRefusals[Probe](t, []refusal{
		{"a whole call to another tool", `{"name":"erase","arguments":{"query":"oak"}}`, "unknown field"},
		{"a whole call with more beside it", `{"name":"echo","arguments":{"query":"oak"},"limit":5}`, "unknown field"},
		{"None for a list", oak(`"tags":"None"`), "list"},
		{"several items in one XML item", oak(`"tags":{"item":"a, b"}`), "list"},
	})
}

func TestANameBesideAWrapperMayBeAnArgument(t *testing.T) {
	type user struct {
		Name string `json:"name,omitempty"`
		Role string `json:"role,omitempty"`
	}
	refused(t, echo[user](), `{"name":"echo","arguments":{"role":"admin"}}`, "unknown field")
	assert.Equal(t, user{Name: "ann"}, accepted[user](t, echo[user](), `{"name":"echo","arguments":{"name":"ann"}}`))
}

func TestToolNamesFromChatTemplates(t *testing.T) {
	reg := toolbelt.NewRegistry()
	run := func(context.Context, struct{}) (string, error) { return "ran", nil }
	require.NoError(t, reg.Add(toolbelt.Func("get_time", "Tell the time.", run)))
	call := func(name string) toolbelt.Result { return reg.Call(t.Context(), toolbelt.Call{Name: name, Args: "{}"}) }

	for _, name := range []string{
		"get_time</arg_key>", "get_time\n<arg_key>", "get_time<|channel|>commentary", " get_time ",
		"default_api.get_time", "tools:get_time", "get_time:12", "Functions.Get_Time:1",
	} {
		res := call(name)
		assert.Equal(t, "ran", res.Text, name)
		assert.Equal(t, []toolbelt.Repair{{Kind: "tool_name"}}, res.Repairs, name)
	}
	for _, name := range []string{"get_time<arg_key>zone</arg_key><arg_value>UTC", `get_time<|message|>{"zone":"UTC"}`, "get_time<|call|>set_time"} {
		assert.Contains(t, call(name).Text, `it did not run. Did you mean "get_time"?`, "its arguments would be lost")
	}
	for _, name := range []string{"clock.get_time", "get_time:utc", "get_time<b>", "get_times", "functions."} {
		assert.Equal(t, toolbelt.StatusUnknownTool, call(name).Status, name)
	}
}

func TestAnOpenSchemaLosesNoFlagInADisguise(t *testing.T) {
	tool := echoRaw(`{"type":"object","properties":{"dry_run":{"type":"boolean"}}}`)
	for _, args := range []string{
		`{"dry_run\n":true}`, `{"dry_run\u200b":true}`, `{"parameter=dry_run":true}`, `{"<parameter=dry_run>":true}`, `{"\"dry_run\"":true}`,
		`{"name":"echo","arguments":{"dry_run":true},"id":"call_1"}`, `{"echo":{"dry_run":true}}`, `{"type":"object","properties":{"dry_run":true}}`,
	} {
		assert.JSONEq(t, `{"dry_run":true}`, acceptedRaw(t, tool, args), args)
	}
}

func TestAnUnusualEnvelopeDoesNotRunWithoutItsArguments(t *testing.T) {
	tool := echoRaw(`{"type":"object","properties":{"dry_run":{"type":"boolean"},"filter":{"type":"object"}}}`)
	for _, args := range []string{
		`{"name":"echo","arguments":{"dry_run":true},"id":"chatcmpl-tool-8f"}`,
		`{"type":"object","properties":{"dry_run":true,"filter":{"a":1}}}`,
		`{"type":"tool_use","name":"echo","input":{"dry_run":true}}`,
		`{"type":"function","function":{"name":"echo","arguments":"{\"dry_run\":true}"}}`,
	} {
		refused(t, tool, args, "without this wrapper")
	}
	for _, args := range []string{`{"dry_run":false,"params":{"dry_run":true}}`, `{"function":"sum","input":{"a":1}}`} {
		assert.Equal(t, args, acceptedRaw(t, tool, args))
	}
}

func TestTheKeysOfAnEnvelopeAreNotTakenForArguments(t *testing.T) {
	tool := echoRaw(`{"type":"object","properties":{"id":{"type":"string"},"name":{"type":"string"},"dry_run":{"type":"boolean"}}}`)
	for _, args := range []string{
		`{"id":"call_1","type":"function","function":{"name":"echo","arguments":"{\"id\":\"o7\",\"dry_run\":true}"}}`,
		`{"type":"tool_use","id":"toolu_1","name":"echo","input":{"name":"x","dry_run":true}}`,
		`{"name":"echo","arguments":{"dry_run":true}}`,
		`{"function":{"name":"echo","parameters":{"dry_run":true}}}`,
	} {
		refused(t, tool, args, "without this wrapper")
	}
	for _, args := range []string{`{"name":"echo","dry_run":true}`, `{"name":"ann","params":{"id":"7"}}`} {
		assert.Equal(t, args, acceptedRaw(t, tool, args))
	}
}

func TestKeysThatOnlyResembleSlipsArriveAsSent(t *testing.T) {
	tool := rawArg(`{"type":"object","properties":{"age":{"type":"integer"},"title":{"type":"string"}}}`)
	for _, args := range []string{
		`{"v":{"age>":30}}`, `{"v":{"echo":{"age":30}}}`, `{"v":{"type":"object","properties":{"title":{"type":"string"}}}}`,
	} {
		assert.Equal(t, args, acceptedRaw(t, tool, args))
	}
	refused(t, arg[*any](""), `{"type":"object","properties":{"v":{"type":"object"}}}`)
	refused(t, arg[*int](""), `{"type":"object","properties":{}}`)
	refused(t, arg[*int](""), `{"name":"echo","id":"42","arguments":{"v":1}}`)
}

func TestWhatMayBeAnotherValueIsRefused(t *testing.T) {
	refused(t, arg[int](""), `{"v":5 /* thousand */}`, "comment")
	refused(t, arg[int](""), "{\"v\":5 # x 1000\n}", "comment")
	refused(t, arg[int](""), `{"v":5 /* dry_run true */}`, "comment")
	refused(t, arg[string](""), `{"v":/* old text + */"a"}`, "comment")
	refused(t, arg[[]string](""), `{"v":"<item>a</item><item>b</item>"}`)
	refused(t, arg[int64](""), `{"v":1.2345678901234567e18}`, "rounded")
	assert.Equal(t, int64(1e18), accepted[int64](t, arg[int64](""), `{"v":1e18}`))
}

func TestNoRepair(t *testing.T) {
	checkRefusals[Probe](t, []refusal{
		{"nothing", ``, "expected an object"},
		{"null", `null`, "must be a JSON object"},
		{"a trailing comma", `{"query":"oak",}`, "expected a key"},
		{"a number in a string", oak(`"limit":"5"`), "integer"},
		{"a key in another case", `{"Query":"oak"}`, "did you mean"},
		{"a key twice", oak(`"query":"oak"`), "more than once"},
		{"a placeholder", oak(`"sort":""`), "one of"},
	}, toolbelt.NoRepair(), toolbelt.ReadOnly())

	typed, dynamic := twins[Probe](toolbelt.NoRepair())
	for _, tool := range []*toolbelt.Callable{typed, dynamic} {
		res := tool.Call(t.Context(), oak(`"limit":null,"people":[{"email":"a@example.com","age":null}]`))
		assert.False(t, res.IsError(), "strict modes send null for absent: %s", res.Text)
		assert.Empty(t, res.Repairs)
	}
}
