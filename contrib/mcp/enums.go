package mcp

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
)

// loosenEnums returns an output schema with each enum turned into examples.
//
// Nothing holds a result to the values that its type lists: a Go field is often
// left at its zero, and an API gains values. Clients check structured content
// against the schema, so one such value would cost the result its usual form.
func loosenEnums(schema json.RawMessage) json.RawMessage {
	if !bytes.Contains(schema, []byte(`"enum"`)) {
		return schema
	}
	members, err := object.Parse(schema)
	if err != nil {
		return schema
	}
	for i := range members {
		m := &members[i]
		// Under oneOf, not and if, a wider schema can make the whole narrower, so those stay.
		switch m.Name {
		case "items", "additionalProperties":
			m.Value = loosenEnums(m.Value)
		case "anyOf", "allOf", "prefixItems":
			m.Value = loosenList(m.Value)
		case "properties":
			m.Value = loosenByName(m.Value)
		case "$defs":
			if !hasExactUnion(schema) { // a definition may be one of its branches
				m.Value = loosenByName(m.Value)
			}
		}
	}
	if values := members.Get("enum"); values != nil {
		members.Delete("enum")
		members.Set("examples", values)
	}
	return members.JSON()
}

// hasExactUnion can be wrong only when it says yes.
func hasExactUnion(schema json.RawMessage) bool {
	return slices.ContainsFunc([]string{`"oneOf"`, `"not"`, `"if"`}, func(keyword string) bool {
		return bytes.Contains(schema, []byte(keyword))
	})
}

func loosenList(list json.RawMessage) json.RawMessage {
	var schemas []json.RawMessage
	if json.Unmarshal(list, &schemas) != nil {
		return list
	}
	for i := range schemas {
		schemas[i] = loosenEnums(schemas[i])
	}
	return marshal(schemas)
}

func loosenByName(named json.RawMessage) json.RawMessage {
	schemas, err := object.Parse(named)
	if err != nil {
		return named
	}
	for i := range schemas {
		schemas[i].Value = loosenEnums(schemas[i].Value)
	}
	return schemas.JSON()
}
