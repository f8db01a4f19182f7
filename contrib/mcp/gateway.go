package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/result"
)

// A server is a gateway for the tools in its registry that were imported. It
// passes on what their own servers said, as far as the registry's rules allow.

// origins has the definition behind each imported tool, since a spec has no
// place for a title or an icon. A server finds it from the spec alone, so it
// does not matter through which views and merges the tool came.
var origins = originTable{tools: map[originKey][]addedTool{}}

type originTable struct {
	mu    sync.Mutex
	tools map[originKey][]addedTool
}

type originKey struct{ description, inputSchema, outputSchema string }

func keyOf(spec toolbelt.Spec) originKey {
	return originKey{spec.Description, string(spec.InputSchema), string(spec.OutputSchema)}
}

func (o *originTable) add(tool addedTool) {
	key := keyOf(tool.callable.Spec())
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tools[key] = append(o.tools[key], tool)
}

func (o *originTable) remove(tool addedTool) {
	key := keyOf(tool.callable.Spec())
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tools[key] = slices.DeleteFunc(o.tools[key], func(other addedTool) bool { return other == tool })
	if len(o.tools[key]) == 0 {
		delete(o.tools, key)
	}
}

// find reports whether a tool was imported, and returns it.
func (o *originTable) find(spec toolbelt.Spec) (found addedTool, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, tool := range o.tools[keyOf(spec)] {
		if !strings.HasSuffix(spec.Name, tool.name) { // merging puts a prefix before the name
			continue
		}
		// Of two imports of one tool, take the one that claims less.
		if len(tool.name) > len(found.name) || (tool.name == found.name && !tool.trusted) {
			found = tool
		}
	}
	return found, found.definition != nil
}

// inherit adds to a listing what the tool's own server says of it.
func (t *servedTool) inherit(origin addedTool, spec toolbelt.Spec) {
	d := origin.definition
	t.imported = true
	t.output = foreignOutput(spec.OutputSchema)
	t.listing.Title = cmp.Or(d.Title, t.listing.Title)
	if json.Unmarshal(d.Icons, &t.listing.Icons) != nil {
		t.listing.Icons = nil
	}

	hints := t.listing.Annotations
	hints.Title = d.Hints.Title
	hints.OpenWorldHint = d.Hints.OpenWorldHint
	// A server can say more of a write than a registry can: that it only adds,
	// or that it is destructive and idempotent too. Repeating that vouches for it.
	hostAgrees := !spec.ReadOnly && spec.Destructive == d.isDestructive()
	if origin.trusted && hostAgrees && !d.Hints.ReadOnlyHint {
		hints.IdempotentHint = hints.IdempotentHint || d.Hints.IdempotentHint
		hints.DestructiveHint = d.Hints.DestructiveHint
	}
}

// relay returns the result of an imported tool as its server sent it. It
// returns nil if the registry changed anything, as by cutting or redacting it.
func (t *servedTool) relay(res *toolbelt.Result) *sdk.CallToolResult {
	if _, onlyStructured := res.Value.(json.RawMessage); onlyStructured && !res.Truncated && json.Valid([]byte(res.Text)) {
		return &sdk.CallToolResult{Content: contentOf(res), StructuredContent: t.output.adopt(json.RawMessage(res.Text))}
	}
	reply, ok := res.Value.(Reply)
	if !ok || !showsWhole(res, t.spec.Name, reply.Text) || !keepsMedia(res, reply) {
		return nil
	}
	var relayed sdk.CallToolResult
	if json.Unmarshal(under("content", reply.Content), &relayed) != nil {
		relayed.Content = contentOf(res) // the SDK does not know some block
	}
	if reply.Structured != nil {
		relayed.StructuredContent = t.output.adopt(reply.Structured)
	}
	return &relayed
}

// showsWhole reports whether res has text unchanged. In place of a blank one,
// a registry writes a sentence that starts with the tool's name.
func showsWhole(res *toolbelt.Result, toolName, text string) bool {
	return res.Text == text || (strings.TrimSpace(text) == "" && strings.HasPrefix(res.Text, toolName+" "))
}

// keepsMedia reports whether res has just the images and files of the server's reply.
func keepsMedia(res *toolbelt.Result, reply Reply) bool {
	sent, err := result.Parse(under("content", reply.Content))
	if err != nil {
		return false
	}
	reading, err := sent.Read()
	sameData := func(a, b toolbelt.Media) bool { return bytes.Equal(a.Data, b.Data) }
	return err == nil && slices.EqualFunc(reading.Media, res.Media, sameData)
}

// rebuild makes structured content for an imported tool's own schema from what
// the registry let through. It returns nil unless exactly one form fits.
func (o *output) rebuild(res *toolbelt.Result, content []sdk.Content) json.RawMessage {
	var forms []json.RawMessage
	text := json.RawMessage(res.Text)
	isWholeJSON := !res.Truncated && json.Valid(text)
	if isWholeJSON {
		forms = append(forms, text)
	} else if !res.Truncated { // the structured content may be the line after a summary
		forms = append(forms, text[bytes.LastIndexByte(text, '\n')+1:])
	}
	schema, _ := object.Parse(o.declared)
	properties, _ := object.Parse(schema.Get("properties"))
	if len(properties) == 1 { // the usual wrapper around a text, a list or the content
		name := properties[0].Name
		switch {
		case len(res.Media) > 0:
			forms = append(forms, under(name, marshal(content[1:])))
		case isWholeJSON:
			forms = append(forms, under(name, text), under(name, marshal(res.Text)))
		default:
			forms = append(forms, under(name, marshal(res.Text)))
		}
	}
	forms = slices.DeleteFunc(forms, func(form json.RawMessage) bool { return !o.allows(form) })
	if len(forms) != 1 {
		return nil
	}
	return forms[0]
}
