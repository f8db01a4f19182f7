package eino

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// Import returns one of Eino's tools as a tool for a registry, where it gains
// checking, repair, policies and safe results. It counts as a write unless opts
// say otherwise, and its errors are private. Registry.Add reports a mistake.
//
// Under [Config], the tool gets Eino's tool options, and its interrupts reach the
// agent. An interrupted call counts as one that has not run.
func Import(ctx context.Context, t tool.BaseTool, opts ...toolbelt.Option) *toolbelt.Callable {
	if t == nil {
		return toolbelt.Broken("eino", errors.New("the tool is nil"))
	}
	info, err := t.Info(ctx)
	if err != nil {
		return toolbelt.Broken(fmt.Sprintf("%T", t), err)
	}
	input, err := schemaOf(info)
	if err != nil {
		return toolbelt.Broken(info.Name, err)
	}
	run := runnerOf(t)
	if run == nil {
		return toolbelt.Broken(info.Name, errors.New("it has no method to run it"))
	}
	return toolbelt.Dynamic(info.Name, info.Desc, input, func(ctx context.Context, args json.RawMessage) (any, error) {
		options, _ := ctx.Value(optionsKey{}).([]tool.Option)
		// An address of its own keeps the tool's interrupts apart from those for its approval.
		ctx = compose.AppendAddressSegment(ctx, compose.AddressSegmentTool, info.Name)
		value, err := run(ctx, string(args), options)
		if isInterrupt(err) {
			return nil, &importedInterrupt{err}
		}
		return value, err
	}, opts...)
}

func schemaOf(info *schema.ToolInfo) (json.RawMessage, error) {
	params, err := info.ToJSONSchema()
	switch {
	case err != nil:
		return nil, err
	case params == nil:
		return json.RawMessage(`{"type":"object","additionalProperties":false}`), nil
	}
	return json.Marshal(params)
}

type optionsKey struct{}

// withOptions carries Eino's options through the registry to an imported tool.
func withOptions(ctx context.Context, opts []tool.Option) context.Context {
	if len(opts) == 0 && ctx.Value(optionsKey{}) == nil {
		return ctx
	}
	return context.WithValue(ctx, optionsKey{}, opts)
}

func isInterrupt(err error) bool {
	if err == nil {
		return false
	}
	_, ofTool := compose.IsInterruptRerunError(err)
	_, ofGraph := compose.ExtractInterruptInfo(err)
	return ofTool || ofGraph
}

// An importedInterrupt carries a tool's interrupt through the registry, which
// gives the call's approval and idempotency key back.
type importedInterrupt struct{ signal error }

var errInterrupted = toolbelt.Errorf("it needs an answer from the host")

func (e *importedInterrupt) Error() string { return e.signal.Error() }
func (e *importedInterrupt) Unwrap() []error {
	return []error{errInterrupted, toolbelt.ErrNotRun, adapt.ErrWaits}
}

type runner func(ctx context.Context, args string, opts []tool.Option) (any, error)

// runnerOf returns nil for a tool that cannot be run. Like Eino, it prefers results with media.
func runnerOf(t tool.BaseTool) runner {
	switch t := t.(type) {
	case tool.EnhancedInvokableTool:
		return func(ctx context.Context, args string, opts []tool.Option) (any, error) {
			result, err := t.InvokableRun(ctx, &schema.ToolArgument{Text: args}, opts...)
			if err != nil {
				return nil, err
			}
			return outputOf(result)
		}
	case tool.EnhancedStreamableTool:
		return func(ctx context.Context, args string, opts []tool.Option) (any, error) {
			chunks, err := readAll(t.StreamableRun(ctx, &schema.ToolArgument{Text: args}, opts...))
			if err != nil {
				return nil, err
			}
			result, err := schema.ConcatToolResults(chunks)
			if err != nil {
				return nil, err
			}
			return outputOf(result)
		}
	case tool.InvokableTool:
		return func(ctx context.Context, args string, opts []tool.Option) (any, error) {
			return t.InvokableRun(ctx, args, opts...)
		}
	case tool.StreamableTool:
		return func(ctx context.Context, args string, opts []tool.Option) (any, error) {
			chunks, err := readAll(t.StreamableRun(ctx, args, opts...))
			return strings.Join(chunks, ""), err
		}
	}
	return nil
}

func readAll[T any](stream *schema.StreamReader[T], err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var chunks []T
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return chunks, nil
		}
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
}

// outputOf converts a result. Media that is only a URL becomes a line of its text.
func outputOf(result *schema.ToolResult) (any, error) {
	if result == nil {
		return "", nil
	}
	var lines []string
	var out toolbelt.Output
	for _, part := range result.Parts {
		switch media := mediaOf(part); {
		case part.Type == schema.ToolPartTypeText:
			lines = append(lines, part.Text)
		case media.Base64Data != nil:
			data, err := base64.StdEncoding.DecodeString(*media.Base64Data)
			if err != nil {
				return nil, fmt.Errorf("the result's %s: %w", part.Type, err)
			}
			out.Media = append(out.Media, toolbelt.Media{MIMEType: media.MIMEType, Data: data})
		case media.URL != nil:
			lines = append(lines, *media.URL)
		default:
			lines = append(lines, fmt.Sprintf("[Not shown: a part of type %s.]", part.Type))
		}
	}
	out.Value = strings.Join(lines, "\n")
	return out, nil
}

func mediaOf(part schema.ToolOutputPart) schema.MessagePartCommon {
	switch {
	case part.Image != nil:
		return part.Image.MessagePartCommon
	case part.Audio != nil:
		return part.Audio.MessagePartCommon
	case part.Video != nil:
		return part.Video.MessagePartCommon
	case part.File != nil:
		return part.File.MessagePartCommon
	}
	return schema.MessagePartCommon{}
}
