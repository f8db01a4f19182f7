package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
)

// MCP requires structured content that meets the declared schema in every
// result but an error. Text that was cut, is empty or holds a NaN cannot meet
// it, yet calling it an error would have a model repeat a call that succeeded.
// So each schema that this server makes also allows this form.
const unstructuredSchema = `{"type":"object","required":["unstructured"],"additionalProperties":false,` +
	`"properties":{"unstructured":{"description":"The result as text or partial JSON, when it is empty, was cut to size or cannot take its usual form."}}}`

// An output is a tool's output schema.
type output struct {
	declared json.RawMessage
	value    *jsonschema.Resolved      // what the value alone must meet; nil if that cannot be checked
	quick    func() *toolbelt.Callable // see newQuickCheck; compiled on first use
	wrapped  bool                      // the value is under "result", as clients before 2026-07-28 need an object
	foreign  bool                      // it is another server's, and does not allow the unstructured form
}

// newOutput returns nil for a tool without a schema that can be served, or whose result is plain text.
func newOutput(schema json.RawMessage) *output {
	members, err := object.Parse(schema)
	kind := string(members.Get("type"))
	if err != nil || kind == `"string"` {
		return nil
	}
	o := &output{value: resolve(schema), wrapped: kind != `"object"`}
	if o.value == nil {
		return nil
	}

	var root object.Object // these keywords count only at the root
	for _, keyword := range []string{"$schema", "$defs", "definitions"} {
		if value := members.Get(keyword); value != nil {
			root.Set(keyword, value)
			members.Delete(keyword)
		}
	}
	usual := string(members.JSON())
	if o.wrapped {
		usual = `{"type":"object","properties":{"result":` + usual + `},"required":["result"]}`
	}
	usualMembers, _ := object.Parse([]byte(usual))
	usualForm := slices.Concat(root, usualMembers).JSON()
	o.quick = sync.OnceValue(func() *toolbelt.Callable { return newQuickCheck(usualForm) })
	root.Set("type", json.RawMessage(`"object"`))
	root.Set("anyOf", json.RawMessage(`[`+usual+`,`+unstructuredSchema+`]`))
	o.declared = root.JSON()

	// A reference to anything but a definition may now lead nowhere, or to the wrapper.
	refers := bytes.Contains(schema, []byte(`"$ref"`)) || bytes.Contains(schema, []byte(`"$dynamicRef"`))
	if (refers && resolve(o.declared) == nil) || (o.wrapped && bytes.Contains(schema, []byte(`"#"`))) {
		return nil
	}
	return o
}

// foreignOutput keeps an imported tool's schema as it is, if every revision of MCP allows that.
func foreignOutput(schema json.RawMessage) *output {
	members, _ := object.Parse(schema)
	if string(members.Get("type")) != `"object"` {
		return newOutput(schema)
	}
	return &output{declared: forEveryRevision(schema), value: resolve(schema), foreign: true}
}

func resolve(schema json.RawMessage) *jsonschema.Resolved {
	var parsed jsonschema.Schema
	if json.Unmarshal(schema, &parsed) != nil {
		return nil
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return nil
	}
	return resolved
}

func (o *output) allows(data json.RawMessage) bool {
	var value any
	return o.value != nil && json.Unmarshal(data, &value) == nil && o.value.Validate(value) == nil
}

// newQuickCheck returns a tool whose arguments are the usual form of a result,
// and which returns them. The core checks JSON in one pass, several times faster
// than the general validator. It is nil for a schema that the core cannot read.
func newQuickCheck(schema json.RawMessage) *toolbelt.Callable {
	keep := func(_ context.Context, args json.RawMessage) (any, error) { return passed{args}, nil }
	check := toolbelt.Dynamic("result", "Checks a result.", schema, keep, toolbelt.NoRepair(), toolbelt.Timeout(0))
	if check.Err() != nil {
		return nil
	}
	return check
}

type passed struct{ value json.RawMessage }

func (passed) ResultText() string { return "ok" }

// surelyAllows can be wrong only when it says no: the core has rules for
// arguments, such as on their depth, that a result need not meet.
func (o *output) surelyAllows(value json.RawMessage) bool {
	check := o.quick()
	switch {
	case check == nil, o.wrapped && !json.Valid(value), !o.wrapped && !isObject(value):
		return false
	}
	form := o.adopt(value)
	checked, ok := check.Call(context.Background(), string(form)).Value.(passed)
	return ok && bytes.Equal(checked.value, form) // even with no repair, it drops a null
}

// structure returns the structured content for a result's text. It is made of
// the text alone, which is already within budget and free of secrets.
func (o *output) structure(text string, truncated bool) json.RawMessage {
	raw := json.RawMessage(text)
	switch {
	case !truncated && (o.surelyAllows(raw) || o.allows(raw)):
		return o.adopt(raw)
	case json.Valid(raw):
		return under("unstructured", raw)
	}
	return under("unstructured", marshal(text))
}

// adopt returns a value in the declared form. It can be called on nil, for a
// tool that declares none.
func (o *output) adopt(value json.RawMessage) json.RawMessage {
	if (o != nil && o.wrapped) || !isObject(value) {
		return under("result", value)
	}
	return value
}

func under(key string, value json.RawMessage) json.RawMessage {
	return object.Object{{Name: key, Value: value}}.JSON()
}

// marshal is for values that cannot fail to marshal.
func marshal(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
