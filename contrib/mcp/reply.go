package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/result"
)

// A Reply is the value of an imported tool whose server sent more than a text.
// Its images and files are also in the result's Media.
type Reply struct {
	Text       string          // what the model reads, before it is cut to size
	Content    json.RawMessage // the server's content blocks
	Structured json.RawMessage `json:",omitempty"` // its structured content, or nil
}

// ResultText makes Reply a [toolbelt.Texter].
func (r Reply) ResultText() string { return r.Text }

// valueOf turns a server's complete result into what a tool returns.
func valueOf(ctx context.Context, res *result.Result) (any, error) {
	if res.Type != "" && res.Type != "complete" {
		return nil, unknownType(res.Type)
	}
	reading, err := res.Read()
	if err != nil {
		return nil, unreadable(err)
	}
	if res.IsError && res.Meta.OutcomeUnknown {
		text, _, _ := strings.Cut(reading.Text, " The outcome is unknown") // the registry says that itself
		return nil, toolbelt.Errorf("%s: %w", text, toolbelt.ErrOutcomeUnknown)
	}
	if res.IsError {
		return nil, toolbelt.Errorf("%s", cmp.Or(strings.TrimSpace(reading.Text), "the tool's server reported a failure, and gave no reason"))
	}

	// A gateway passes a Reply on whole, but the registry keeps secrets only out of its text.
	hidesSecret := slices.ContainsFunc(reading.Labels, func(label string) bool { return scrub(ctx, label) != label })
	var value any
	switch {
	case reading.Blocks == 0 && res.Structured != nil:
		value = res.Structured // as JSON, which stays JSON if it is cut
	case reading.Plain || hidesSecret:
		value = reading.Text
	default:
		value = Reply{Text: reading.Text, Content: res.Content, Structured: res.Structured}
	}
	if reading.Media != nil {
		return toolbelt.Output{Value: value, Media: reading.Media}, nil
	}
	return value, nil
}

// typedValue returns the value of an imported tool's result as [valueOf] made it. One that
// another process has stored comes as JSON, and would pass for structured content.
func typedValue(res *toolbelt.Result) any {
	stored, isJSON := res.Value.(json.RawMessage)
	if !isJSON || string(stored) == res.Text {
		return res.Value
	}
	var text string
	if json.Unmarshal(stored, &text) == nil {
		return text
	}
	members, _ := object.Parse(stored)
	hasContent := members.Get("Content") != nil // the decoder would take any case
	var reply Reply
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if hasContent && decoder.Decode(&reply) == nil {
		return reply
	}
	return stored
}

// scrub returns text as the call in ctx may show it: valid, within budget and
// without secrets. The core does that for a tool only to reports of progress.
// It returns "" if the call has ended.
func scrub(ctx context.Context, text string) (scrubbed string) {
	ctx = toolbelt.WithProgress(ctx, func(_ context.Context, p toolbelt.Progress) { scrubbed = p.Message })
	toolbelt.ReportProgress(ctx, toolbelt.Progress{Message: text})
	return scrubbed
}
