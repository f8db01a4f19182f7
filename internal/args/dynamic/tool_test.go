package dynamic_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func definitions(text string) toolbelt.Option { return toolbelt.Definitions(json.RawMessage(text)) }

const (
	people = `{
		"user":{"type":"object","properties":{"id":{"$ref":"#/$defs/id"},"boss":{"$ref":"#/$defs/user"},"pin":{"writeOnly":true}}},
		"id":{"type":"integer","minimum":1},
		"unused":{"type":"string"},
		"broken":{"pattern":"("}}`
	userRef = `{"$ref":"#/$defs/user"}`
)

func TestSharedDefinitionsAreEnforcedAndShownAsFarAsTheyAreReached(t *testing.T) {
	tool := echo(ofValue(userRef), definitions(people))
	assert.Equal(t, `{"v":{"boss":{"id":2}}}`, accepted(t, tool, `{"v":{"boss":{"id":"2"}}}`))
	refused(t, tool, `{"v":{"boss":{"id":0}}}`, "v.boss.id: must be at least 1")

	shown := string(tool.Spec().InputSchema)
	assert.NotContains(t, shown, "unused")
	refused(t, echo(shown), `{"v":{"boss":{"id":0}}}`, "v.boss.id: must be at least 1")
}

func TestAToolsOwnDefinitionDoesNotChangeASharedOne(t *testing.T) {
	tool := echo(`{"properties":{"v":`+userRef+`,"w":{"$ref":"#/$defs/id"}},"$defs":{"id":{"type":"string"}}}`, definitions(people))
	unchanged(t, tool, `{"v":{"id":1},"w":"a"}`)
	unchanged(t, echo(string(tool.Spec().InputSchema)), `{"v":{"id":1},"w":"a"}`)
}

func TestABrokenDefinitionFailsOnlyTheToolsThatReachIt(t *testing.T) {
	shared := definitions(people)
	for range 2 { // nothing of a failed attempt is kept
		assert.ErrorContains(t, echo(`{"properties":{"v":`+userRef+`,"w":{"$ref":"#/$defs/broken"}}}`, shared).Err(), "pattern")
		refused(t, echo(ofValue(userRef), shared), `{"v":{"id":0}}`, "at least 1")
	}
	assert.ErrorContains(t, echo(ofValue(`{"$ref":"#/$defs/gone"}`), shared).Err(), "leads to no schema")
	assert.ErrorContains(t, echo(`{}`, definitions(`[]`)).Err(), "JSON object")
}

func TestSharedDefinitionsAreCompiledOnce(t *testing.T) {
	const n = 500
	property := func(i int) string { return `"p` + strconv.Itoa(i) + `":{"type":"string"}` }
	shared := definitions(`{"user":{"properties":{` + joined(n, property) + `}}}`)
	allocations := testing.AllocsPerRun(3, func() { require.NoError(t, echo(ofValue(userRef), shared).Err()) })
	assert.Less(t, allocations, float64(n/2))
}

func TestSharedDefinitionsAreSafeForConcurrentUse(t *testing.T) {
	shared := definitions(people)
	var tools sync.WaitGroup
	for range 16 {
		tools.Go(func() {
			res := echo(ofValue(userRef), shared).Call(t.Context(), `{"v":{"ID":0,"pin":"4711"}}`)
			assert.Contains(t, res.Text, "v.id: must be at least 1")
		})
	}
	tools.Wait()
}

func TestShowSchemaChangesOnlyWhatIsShown(t *testing.T) {
	short := ofValue(`{"type":"object","description":"A user."}`)
	tool := echo(ofValue(userRef), definitions(people), toolbelt.ShowSchema(json.RawMessage(short)))
	assert.Equal(t, short, string(tool.Spec().InputSchema))
	refused(t, tool, `{"v":{"id":0}}`, "v.id: must be at least 1")
	assert.ErrorContains(t, echo(`{}`, toolbelt.ShowSchema(json.RawMessage(`{"type":"array"}`))).Err(), "the schema to show")
}

func TestOutputSchemaIsShownAndNotEnforced(t *testing.T) {
	tool := echo(`{}`, definitions(people), toolbelt.OutputSchema(json.RawMessage(`{"type":"array","items":{"$ref":"#/$defs/id"}}`)))
	unchanged(t, tool, `{}`)
	assert.JSONEq(t, `{"type":"array","items":{"$ref":"#/$defs/id"},"$defs":{"id":{"type":"integer","minimum":1}}}`, string(tool.Spec().OutputSchema))
	assert.ErrorContains(t, echo(`{}`, toolbelt.OutputSchema(json.RawMessage(`{"type":"list"}`))).Err(), "its output schema")
}

const secret = "hunter2-hunter2"

// exposed returns all that an approver and the model see of a call to a tool that quotes its arguments.
func exposed(t *testing.T, schema, args string, opts ...toolbelt.Option) (toApprover, toModel string) {
	approve := func(_ context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
		toApprover = string(a.Args)
		return toolbelt.Approve(), nil
	}
	quote := func(_ context.Context, args json.RawMessage) (any, error) {
		assert.Contains(t, string(args), secret, "the tool itself must get it")
		return "got " + string(args), nil
	}
	opts = append(opts, toolbelt.Destructive(), toolbelt.Approver(approve))
	tool := toolbelt.Dynamic("login", "Log in.", json.RawMessage(schema), quote, opts...)
	require.NoError(t, tool.Err())
	toModel = tool.Call(t.Context(), args).Text
	return toApprover, toModel
}

func TestSecretsReachOnlyTheTool(t *testing.T) {
	const marked = `{"type":"string","writeOnly":true}`
	for name, c := range map[string]struct {
		schema, value string // the value has a %q for the secret
		paths         []string
	}{
		"writeOnly":             {schema: marked, value: `%q`},
		"format password":       {schema: `{"format":"password"}`, value: `%q`},
		"behind a reference":    {schema: `{"$ref":"#/$defs/marked"}`, value: `%q`},
		"nullable":              {schema: `{"anyOf":[{"$ref":"#/$defs/marked"},{"type":"null"}]}`, value: `%q`},
		"a whole object":        {schema: `{"writeOnly":true}`, value: `{"k":[%q]}`},
		"in a map":              {schema: `{"additionalProperties":` + marked + `}`, value: `{"k":%q}`},
		"by a second rule":      {schema: `{"properties":{"k":{}},"patternProperties":{"k":` + marked + `}}`, value: `{"k":%q}`},
		"by contains":           {schema: `{"contains":` + marked + `}`, value: `[%q]`},
		"by a condition":        {schema: `{"if":{},"then":{"properties":{"k":` + marked + `}}}`, value: `{"k":%q}`},
		"through recursion":     {schema: `{"$ref":"#/$defs/chain"}`, value: `{"next":[{"next":[{"k":%q}]}]}`},
		"by a path":             {schema: `{"properties":{"k":{}}}`, value: `{"k":%q}`, paths: []string{"v.k"}},
		"by a path into a list": {schema: `{"items":{"properties":{"k":{}}}}`, value: `[{"k":%q}]`, paths: []string{"v.k"}},
	} {
		schema := `{"properties":{"user":{},"v":` + c.schema + `},"$defs":{"marked":` + marked + `,
			"chain":{"properties":{"next":{"items":{"$ref":"#/$defs/chain"}},"k":` + marked + `}}}}`
		value := fmt.Sprintf(c.value, secret)
		check := func(t *testing.T, args string, opts ...toolbelt.Option) {
			toApprover, toModel := exposed(t, schema, args, append(opts, toolbelt.SecretArgs(c.paths...))...)
			for _, text := range []string{toApprover, toModel} {
				assert.Contains(t, text, "ada")
				assert.NotContains(t, text, secret)
			}
		}
		t.Run(name+"/sent", func(t *testing.T) { check(t, `{"user":"ada","v":`+value+`}`) })
		t.Run(name+"/repaired", func(t *testing.T) { check(t, `{"user":"ada","V":`+value+`,}`) })
		t.Run(name+"/supplied", func(t *testing.T) {
			supply := func(context.Context) (json.RawMessage, error) { return json.RawMessage(value), nil }
			check(t, `{"user":"ada"}`, toolbelt.Supply("v", supply))
		})
	}
}

func TestARefusalDoesNotEchoASecret(t *testing.T) {
	for name, tool := range map[string]*toolbelt.Callable{
		"marked":        echo(ofValue(`{"format":"password","pattern":"^[0-9]+$"}`)),
		"marked beside": echo(ofValue(`{"allOf":[{"pattern":"^[0-9]+$"},{"writeOnly":true}]}`)),
		"barred":        echo(ofValue(`{"writeOnly":true,"not":{"const":"` + secret + `"}}`)),
		"by a path":     echo(ofValue(`{"enum":["a","b"]}`), toolbelt.SecretArgs("v")),
	} {
		t.Run(name, func(t *testing.T) { assert.NotContains(t, refused(t, tool, `{"v":"`+secret+`"}`, "v: "), secret) })
	}
}

func TestASecretPathMustLeadSomewhere(t *testing.T) {
	tool := echo(`{"properties":{"password":{}}}`, toolbelt.SecretArgs("pasword"))
	assert.ErrorContains(t, tool.Err(), `no argument "pasword"; did you mean "password"?`)
}

func TestDecodedRunsOnlyWhatItsDecoderAccepts(t *testing.T) {
	type span struct{ From, To int }
	decode := func(args json.RawMessage) (s span, err error) {
		err = json.Unmarshal(args, &s)
		switch {
		case s.From == 13:
			return s, errors.New("a private detail")
		case s.To < s.From:
			return s, &toolbelt.ArgumentError{Problems: []struct{ Path, Message string }{{Path: "to", Message: "must not be before from"}}}
		}
		return s, err
	}
	length := func(_ context.Context, s span) (any, error) { return s.To - s.From, nil }
	schema := json.RawMessage(`{"properties":{"from":{"type":"integer"},"to":{"type":"integer"}}}`)
	tool := toolbelt.Decoded("length", "Measure a span.", schema, decode, length,
		toolbelt.Logger(slog.New(slog.DiscardHandler)),
		toolbelt.NeedsApprovalIf(func(s span) bool { return s.To > 100 }),
		toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
			return toolbelt.Deny("too long"), nil
		}))
	require.NoError(t, tool.Err())

	assert.Equal(t, "3", tool.Call(t.Context(), `{"from":"2","to":5}`).Text)
	assert.Contains(t, tool.Call(t.Context(), `{"from":2,"to":500}`).Text, "too long")
	refused(t, tool, `{"from":true}`, "from: must be an integer")
	refused(t, tool, `{"from":5,"to":2}`, "to: must not be before from")
	private := tool.Call(t.Context(), `{"from":13,"to":20}`)
	assert.True(t, private.IsError())
	assert.NotContains(t, private.Text, "private detail")
}
