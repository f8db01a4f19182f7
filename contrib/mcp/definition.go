package mcp

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/headers"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/object"
)

// A definition is what a server says of one tool. It does not change once it is read.
type definition struct {
	Name         string              `json:"name"`
	Title        string              `json:"title"`
	Description  string              `json:"description"`
	InputSchema  json.RawMessage     `json:"inputSchema"`
	OutputSchema json.RawMessage     `json:"outputSchema"`
	Hints        sdk.ToolAnnotations `json:"annotations"`
	Icons        json.RawMessage     `json:"icons"`
	Execution    struct {
		TaskSupport string `json:"taskSupport"`
	} `json:"execution"`

	raw     json.RawMessage
	pin     func() string // its digest, which is costly and made on first use
	headers headers.Bindings
}

// readDefinition also returns a definition with an error, for its name.
func readDefinition(raw json.RawMessage) (*definition, error) {
	d := &definition{raw: raw}
	if err := json.Unmarshal(raw, d); err != nil {
		return d, err
	}
	if d.Name == "" {
		return d, errors.New("it has no name")
	}
	if !isObject(d.OutputSchema) {
		d.OutputSchema = nil // the tool works without one
	}
	d.pin = sync.OnceValue(d.digest)
	var err error
	d.headers, err = headers.Find(d.InputSchema)
	return d, err
}

func isObject(value json.RawMessage) bool { return len(value) > 0 && value[0] == '{' }

// digest covers all that a model or an approver is shown, whatever the order
// of keys and the spacing. Hosts store it, so it must never change.
func (d *definition) digest() string {
	input, _ := object.Decode(d.InputSchema)
	output, _ := object.Decode(d.OutputSchema)
	hints := []any{d.Hints.Title, d.Hints.ReadOnlyHint, d.Hints.IdempotentHint, d.Hints.DestructiveHint, d.Hints.OpenWorldHint}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(marshal([]any{d.Name, d.Title, d.Description, input, output, hints})))
}

// sameAs reports whether d, which may be nil, has the digest of other.
func (d *definition) sameAs(other *definition) bool {
	return d != nil && (d == other || bytes.Equal(d.raw, other.raw) || d.pin() == other.pin())
}

func (d *definition) describe() string {
	return cmp.Or(strings.TrimSpace(d.Description), d.Title, d.Name)
}

func (d *definition) needsTask() bool { return d.Execution.TaskSupport == "required" }

func (d *definition) isDestructive() bool {
	return d.Hints.DestructiveHint != nil && *d.Hints.DestructiveHint
}

// effect is what the hints may be believed for. Claiming less than a plain
// write takes trust; claiming more does not.
func (d *definition) effect(trust bool) toolbelt.Option {
	switch {
	case trust && d.Hints.ReadOnlyHint:
		return toolbelt.ReadOnly()
	case d.isDestructive():
		return toolbelt.Destructive()
	case trust && d.Hints.IdempotentHint:
		return toolbelt.Idempotent()
	}
	return toolbelt.Option{}
}

// hasEffectOf reports whether two definitions would get the same policies.
func (d *definition) hasEffectOf(other *definition) bool {
	return d.isDestructive() == other.isDestructive() &&
		d.Hints.ReadOnlyHint == other.Hints.ReadOnlyHint &&
		d.Hints.IdempotentHint == other.Hints.IdempotentHint
}
