package toolbelt_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/toolbelt/toolbelt"
)

func ExampleDynamic() {
	schema := json.RawMessage(`{"properties":{"limit":{"type":"integer","maximum":10}}}`)
	tool := toolbelt.Dynamic("list", "List items.", schema, func(ctx context.Context, args json.RawMessage) (any, error) {
		return args, nil
	})
	fmt.Println(tool.Call(ctx, `{'Limit': '5'}`).Text)
	fmt.Println(tool.Call(ctx, `{"limit":50}`).Text)
	// Output:
	// {"limit":5}
	// list did not run. Fix these arguments and call it again:
	// - limit: must be at most 10; got 50
}

func ExampleDefinitions() {
	create := func(context.Context, json.RawMessage) (any, error) { return 7, nil }

	defs := toolbelt.Definitions(json.RawMessage(`{
		"id":   {"type":"integer"},
		"user": {"type":"object","properties":{"name":{"type":"string","maxLength":3},"token":{"type":"string"}}}
	}`))
	schema := json.RawMessage(`{"properties":{"user":{"$ref":"#/$defs/user"}}}`)
	tool := toolbelt.Dynamic("create_user", "Create a user.", schema, create,
		defs,
		toolbelt.OutputSchema(json.RawMessage(`{"$ref":"#/$defs/id"}`)),
		toolbelt.SecretArgs("user.token"))

	fmt.Println(string(tool.Spec().OutputSchema))
	fmt.Println(tool.Call(ctx, `{"user":{"name":"Grace"}}`).Text)
	// Output:
	// {"$ref":"#/$defs/id","$defs":{"id":{"type":"integer"}}}
	// create_user did not run. Fix these arguments and call it again:
	// - user.name: must have at most 3 characters; got 5
}

func ExampleDecoded() {
	type span struct{ From, To int }
	schema := json.RawMessage(`{"properties":{"from":{"type":"integer"},"to":{"type":"integer"}}}`)
	length := func(_ context.Context, s span) (any, error) { return s.To - s.From, nil }

	decode := func(args json.RawMessage) (s span, err error) {
		if err := json.Unmarshal(args, &s); err != nil {
			return s, err
		}
		if s.To < s.From {
			return s, &toolbelt.ArgumentError{Problems: []toolbelt.Problem{{Path: "to", Message: "must not be before from"}}}
		}
		return s, nil
	}
	tool := toolbelt.Decoded("length", "Measure a span.", schema, decode, length)

	fmt.Println(tool.Call(ctx, `{"from":5,"to":2}`).Text)
	// Output:
	// length did not run. Fix these arguments and call it again:
	// - to: must not be before from
}
