// Package eino gives a registry's tools to the agents of CloudWeGo's Eino.
//
// [Config] returns the tools node for a ReAct or adk agent. Every call then goes
// through the registry, and one that needs approval interrupts the agent.
// [Import] goes the other way, and adds one of Eino's tools to a registry.
package eino

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// Config returns a tools node with the tools that reg lists now. A failed call,
// or one to an unknown tool, is answered in text, because an error would end
// the run. If every tool is read-only, and none has [toolbelt.Spec.ReadsInOrder], up
// to eight calls of a reply run side by side. Otherwise they run one at a time.
//
// A parked call interrupts the agent. The interrupt's Info is the
// [toolbelt.Approval]; resume it with a [toolbelt.Decision] as the data.
//
// You can append to the node's Tools and ToolCallMiddlewares. The middleware that
// is there already gives yours a tool's exact name, if the model wrote another, and
// holds back the calls after one that yours stops.
//
// Results are text alone; see [MultimodalConfig].
func Config(reg *toolbelt.Registry) (compose.ToolsNodeConfig, error) {
	return config(reg, func(b base) tool.BaseTool { return textTool{b} })
}

// MultimodalConfig is [Config] with images and files. Eino then puts each
// result in its message's UserInputMultiContent, which the chat model must support.
func MultimodalConfig(reg *toolbelt.Registry) (compose.ToolsNodeConfig, error) {
	return config(reg, func(b base) tool.BaseTool { return multimodalTool{b} })
}

func config(reg *toolbelt.Registry, wrap func(base) tool.BaseTool) (compose.ToolsNodeConfig, error) {
	specs, err := adapt.FixedSpecs(reg)
	if err != nil {
		return compose.ToolsNodeConfig{}, err
	}
	n := newNode(reg, specs)
	c := compose.ToolsNodeConfig{
		UnknownToolsHandler: n.unknown,
		ExecuteSequentially: n.inOrder,
		ToolAliases:         map[string]compose.ToolAliasConfig{},
		ToolCallMiddlewares: []compose.ToolMiddleware{n.middleware()},
	}
	for _, spec := range specs {
		c.ToolAliases[spec.PortableName()] = compose.ToolAliasConfig{NameAliases: aliasesOf(spec)}
		b := base{n, spec}
		if _, err := b.Info(context.Background()); err != nil {
			return compose.ToolsNodeConfig{}, err
		}
		c.Tools = append(c.Tools, wrap(b))
	}
	return c, nil
}

type base struct {
	node *node
	spec toolbelt.Spec
}

// Info is built afresh, since Eino's chat models edit schemas in place.
func (b base) Info(context.Context) (*schema.ToolInfo, error) {
	params, more, err := convert(b.spec.InputSchema)
	if err != nil {
		return nil, fmt.Errorf("tool %q: Eino cannot hold its schema: %w", b.spec.Name, err)
	}
	return &schema.ToolInfo{
		Name:        b.spec.PortableName(),
		Desc:        strings.TrimSpace(b.spec.Description + "\n" + more),
		ParamsOneOf: schema.NewParamsOneOfByJSONSchema(params),
	}, nil
}

type textTool struct{ base }

func (t textTool) InvokableRun(ctx context.Context, args string, opts ...tool.Option) (string, error) {
	res, err := t.node.call(withOptions(ctx, opts), t.spec, args)
	if err != nil {
		return "", err
	}
	return res.text(), nil
}

type multimodalTool struct{ base }

func (t multimodalTool) InvokableRun(ctx context.Context, args *schema.ToolArgument, opts ...tool.Option) (*schema.ToolResult, error) {
	res, err := t.node.call(withOptions(ctx, opts), t.spec, args.Text)
	if err != nil {
		return nil, err
	}
	media := res.Media
	res.Media = nil
	parts := []schema.ToolOutputPart{{Type: schema.ToolPartTypeText, Text: res.text()}}
	for _, m := range media {
		parts = append(parts, partOf(m))
	}
	return &schema.ToolResult{Parts: parts}, nil
}

func partOf(m toolbelt.Media) schema.ToolOutputPart {
	data := schema.MessagePartCommon{MIMEType: m.MIMEType, Base64Data: new(base64.StdEncoding.EncodeToString(m.Data))}
	switch kind, _, _ := strings.Cut(m.MIMEType, "/"); kind {
	case "image":
		return schema.ToolOutputPart{Type: schema.ToolPartTypeImage, Image: &schema.ToolOutputImage{MessagePartCommon: data}}
	case "audio":
		return schema.ToolOutputPart{Type: schema.ToolPartTypeAudio, Audio: &schema.ToolOutputAudio{MessagePartCommon: data}}
	case "video":
		return schema.ToolOutputPart{Type: schema.ToolPartTypeVideo, Video: &schema.ToolOutputVideo{MessagePartCommon: data}}
	}
	return schema.ToolOutputPart{Type: schema.ToolPartTypeFile, File: &schema.ToolOutputFile{MessagePartCommon: data}}
}
