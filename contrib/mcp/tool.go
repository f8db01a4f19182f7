package mcp

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/headers"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
)

// A servedTool is a spec in MCP's terms.
type servedTool struct {
	spec     toolbelt.Spec
	listing  *sdk.Tool
	output   *output // nil if it declares none
	headers  headers.Bindings
	imported bool
}

func newServedTool(spec toolbelt.Spec, log *slog.Logger) *servedTool {
	listing := &sdk.Tool{
		Name:        spec.PortableName(),
		Description: spec.Description,
		InputSchema: forEveryRevision(spec.InputSchema),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: spec.ReadOnly, IdempotentHint: spec.Idempotent},
	}
	if listing.Name != spec.Name {
		listing.Title = spec.Name
	}
	// False would promise that a write only adds, which no effect declares.
	if spec.Destructive || spec.ReadOnly {
		listing.Annotations.DestructiveHint = &spec.Destructive
	}
	t := &servedTool{spec: spec, listing: listing}

	if origin, ok := origins.find(spec); ok {
		t.inherit(origin, spec)
	} else {
		t.output = newOutput(loosenEnums(spec.OutputSchema))
	}
	if t.output != nil {
		listing.OutputSchema = t.output.declared
	}

	var err error
	t.headers, err = headers.Find(spec.InputSchema)
	if err != nil {
		log.Warn("MCP clients will leave out a tool", "tool", spec.Name, "error", err)
	}
	return t
}

// forEveryRevision returns a schema unchanged, but for the few things that would
// have a client refuse the whole list of tools: a root that is not of type
// object, a required that is not a list, and a property that is true or false.
func forEveryRevision(schema json.RawMessage) json.RawMessage {
	root, _ := object.Parse(schema)
	root.Set("type", json.RawMessage(`"object"`))
	if required := root.Get("required"); required != nil && required[0] != '[' {
		root.Delete("required")
	}
	properties, err := object.Parse(root.Get("properties"))
	if err != nil {
		root.Delete("properties")
		return root.JSON()
	}
	for i, property := range properties {
		switch string(property.Value) {
		case "true":
			properties[i].Value = json.RawMessage(`{}`)
		case "false":
			properties[i].Value = json.RawMessage(`{"not":{}}`)
		}
	}
	root.Set("properties", properties.JSON())
	return root.JSON()
}

// cannotStructure follows a result that MCP allows to be sent only as an error.
const cannotStructure = "The call succeeded, so do not repeat it for its effect. Its result is marked as an error " +
	"only because, once cut to size or redacted, it no longer fits the tool's output schema."

// success returns the result of a call that succeeded.
func (t *servedTool) success(res *toolbelt.Result) *sdk.CallToolResult {
	if t.imported {
		res.Value = typedValue(res)
		relayed := t.relay(res)
		if relayed != nil && (relayed.StructuredContent != nil || t.output == nil) {
			return relayed
		}
	}
	reply := &sdk.CallToolResult{Content: contentOf(res)}
	if t.output == nil {
		return reply
	}
	if !t.output.foreign {
		reply.StructuredContent = t.output.structure(res.Text, res.Truncated)
		return reply
	}
	if res.Job != "" { // the other server's schema has no form for a call that goes on
		reply.IsError = true
		return reply
	}
	if rebuilt := t.output.rebuild(res, reply.Content); rebuilt != nil {
		reply.StructuredContent = rebuilt
		return reply
	}
	if sentOnlyText(res) { // its own server broke the schema, which is for the client to judge
		return reply
	}
	reply.IsError = true
	reply.Content = append(reply.Content, &sdk.TextContent{Text: cannotStructure})
	return reply
}

func sentOnlyText(res *toolbelt.Result) bool {
	text, isText := res.Value.(string)
	return isText && text == res.Text
}

func contentOf(res *toolbelt.Result) []sdk.Content {
	content := []sdk.Content{&sdk.TextContent{Text: res.Text}}
	for _, m := range res.Media {
		switch kind, _, _ := strings.Cut(m.MIMEType, "/"); kind {
		case "image":
			content = append(content, &sdk.ImageContent{MIMEType: m.MIMEType, Data: m.Data})
		case "audio":
			content = append(content, &sdk.AudioContent{MIMEType: m.MIMEType, Data: m.Data})
		default:
			uri := "attachment:///" + url.PathEscape(cmp.Or(m.Name, "file"))
			content = append(content, &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: uri, MIMEType: m.MIMEType, Blob: m.Data}})
		}
	}
	return content
}
