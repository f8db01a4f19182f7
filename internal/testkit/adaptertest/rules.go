package adaptertest

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
)

const budget = 2000

// rules is the contract.
var rules = []struct {
	name    string
	notJSON bool              // it sends arguments that are not a valid JSON object
	options []toolbelt.Option // of the registry
	only    []string          // if set, the adapter gets a view with these tools
	check   func(s *session)
}{
	{name: "valid arguments arrive with their defaults", check: func(s *session) {
		assert.Equal(s.t, `{"query":"<Acmé>","kind":"any","limit":10}`, s.succeeds("search", `{"query":"<Acmé>"}`))
		assert.EqualValues(s.t, 1, s.tools.runs.Load())
	}},
	{name: "a refusal names every problem", check: func(s *session) {
		s.has(s.refused("search", `{"limit":500,"knd":"any"}`), "did not run", "query", "between 1 and 100", `"kind"`)
	}},
	{name: "one field with two values is refused", check: func(s *session) {
		if s.adapter.Decodes {
			s.t.Skip("the transport keeps one value for each key")
		}
		s.has(s.refused("delete_record", `{"id":1,"id":2}`), "Fix these arguments", "id")
	}},
	{name: "recursive arguments are checked", check: func(s *session) {
		assert.Equal(s.t, "6", s.succeeds("sum_tree", `{"size":1,"children":[{"size":2,"children":[{"size":3}]}]}`))
		s.has(s.refused("sum_tree", `{"size":1,"children":[{"size":0}]}`), "children[0].size")
	}},
	{name: "values are repaired", check: func(s *session) {
		assert.Equal(s.t, `{"query":"a","kind":"company","limit":5,"tags":["x"]}`,
			s.succeeds("search", `{"Query":"a","kind":"Company","limit":"5","tags":"[\"x\"]"}`))
	}},
	{name: "syntax is repaired", notJSON: true, check: func(s *session) {
		for _, args := range []string{`{'id': 7,}`, "```json\n{\"id\":7}\n```", `"{\"id\":7}"`} {
			assert.Equal(s.t, `{"id":7}`, s.succeeds("get_record", args))
		}
		s.succeeds("nothing", "")
	}},
	{name: "big integers stay exact", check: func(s *session) {
		args := `{"id":9007199254740993}`
		if s.adapter.Decodes {
			s.has(s.refused("get_record", args), "as a string")
			args = `{"id":"9007199254740993"}`
		}
		assert.Equal(s.t, `{"id":9007199254740993}`, s.succeeds("get_record", args))
	}},
	{name: "an id that looks rounded is asked for as a string", check: func(s *session) {
		if !s.adapter.HidesProvider {
			s.t.Skip("the adapter knows whether numbers are rounded")
		}
		s.has(s.refused("get_record", `{"id":1234567890123456800}`), "as a string")
		assert.Equal(s.t, `{"id":1234567890123456800}`, s.succeeds("get_record", `{"id":"1234567890123456800"}`))
	}},
	{name: "a cut-off call never runs", notJSON: true, check: func(s *session) {
		for _, args := range []string{`{"query":"Acm`, `{"query":"Acme"`, `{"query":"Acme","limit":1`} {
			s.has(s.refused("search", args), "did not run")
		}
	}},
	{name: "without an approver a destructive call does not run", check: func(s *session) {
		s.has(s.refused("delete_record", `{"id":1}`), "approval")
	}},
	{name: "the approver decides", options: []toolbelt.Option{toolbelt.Approver(approveOnlyRecord1)}, check: func(s *session) {
		s.has(s.refused("delete_record", `{"id":2}`), "denied", "keep that one")
		assert.Equal(s.t, `{"id":1}`, s.succeeds("delete_record", `{"id":1}`))
		assert.EqualValues(s.t, 1, s.tools.runs.Load())
	}},
	{name: "a public error is shown as it is", check: func(s *session) {
		s.has(s.fails("public_error", `{}`), "no such customer")
	}},
	{name: "a private error stays private", check: func(s *session) {
		text := s.fails("private_error", `{}`)
		s.has(text, "reference")
		s.lacks(text, password, "db://")
		assert.EqualValues(s.t, 1, s.tools.runs.Load(), "a tool that writes must not be retried")
	}},
	{name: "a panic is an answer", check: func(s *session) {
		text := s.fails("panics", `{}`)
		s.has(text, "reference")
		s.lacks(text, password, "goroutine", ".go:")
		s.succeeds("get_record", `{"id":1}`)
	}},
	{name: "secrets are not shown", check: func(s *session) {
		text := s.succeeds("log_in", `{"user":"ada","password":"`+password+`"}`)
		s.has(text, "ada used")
		s.lacks(text, password)
		s.lacks(s.refused("log_in", `{"user":"ada","password":"`+password+password+`"}`), password)
	}},
	{name: "a tool that hangs times out", check: func(s *session) {
		text := s.fails("hangs", `{}`)
		for range 100 { // on a busy machine, the time can be up before the tool starts
			if s.tools.runs.Load() > 0 || strings.Contains(text, "may have happened") {
				break
			}
			text = s.fails("hangs", `{}`)
		}
		s.has(text, "timed out", "may have happened")
	}},
	{name: "a view hides the other tools", only: []string{"get_record"}, check: func(s *session) {
		s.succeeds("get_record", `{"id":1}`)
		s.lacks(s.refused("search", `{"query":"a"}`), "delete_record")
	}},
	{name: "odd results are safe text", check: func(s *session) {
		s.has(s.succeeds("nothing", `{}`), "empty")
		assert.Equal(s.t, "a\uFFFDbc", s.succeeds("raw_bytes", `{}`))
	}},
	{name: "results fit the budget", options: []toolbelt.Option{toolbelt.MaxResultBytes(budget)}, check: func(s *session) {
		text := s.succeeds("long_text", `{}`)
		assert.LessOrEqual(s.t, len(text), budget)
		s.has(text, "head", "tail")
		text = s.succeeds("long_list", `{}`)
		assert.LessOrEqual(s.t, len(text), budget)
		assert.True(s.t, json.Valid([]byte(text)), "cut JSON must stay JSON")
	}},
}

func approveOnlyRecord1(_ context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
	if string(a.Args) == `{"id":1}` {
		return toolbelt.Approve(), nil
	}
	return toolbelt.Deny("keep that one"), nil
}
