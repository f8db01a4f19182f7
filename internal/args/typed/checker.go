// Package typed compiles a Go type into the schema that a model sees and the
// decoder that enforces it. Both come from one tree of nodes, so they cannot
// disagree. A keyword is stored once, on its node.
package typed

import (
	"context"
	"reflect"
	"slices"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
)

// A Checker is the [args.Checker] of one input type. Its input is a pointer to
// a value of that type.
type Checker struct {
	root    *node
	wrapped bool // root is a struct around the input, and has the same layout
	schema  string
	types   *gotype.Index
	traits  args.Traits

	supplied map[reflect.Type]*suppliedStruct

	showsValidateErrors bool
}

// InputSchema implements [args.Checker].
func (c *Checker) InputSchema() string { return c.schema }

// Shape implements [args.Checker].
func (c *Checker) Shape() *args.Shape { return c.root.shape }

// SecretShapes implements [args.Checker].
func (c *Checker) SecretShapes() []*args.Shape { return []*args.Shape{c.root.shape} }

// Traits implements [args.Checker].
func (c *Checker) Traits() args.Traits { return c.traits }

// Decode implements [args.Checker].
func (c *Checker) Decode(ctx context.Context, text string, supplied []any, input any, report *args.Report) (bool, error) {
	var d decoder
	d.Src = text
	d.Report = report
	d.checker = c
	d.ctx = ctx
	d.supplied = supplied
	d.memoryLeft = memoryFor(text)
	var ok bool
	switch {
	case d.Peek() != '{':
	case c.root.kind == kindStruct && c.root.ownCheck == nil: // this only spares the way through value
		ok = d.object(c.root, gotype.DataOf(input), nil)
	default:
		ok = d.value(c.root, gotype.DataOf(input))
	}
	return ok && d.Done() && report.Count == 0, d.err
}

// Secrets implements [args.Checker].
func (c *Checker) Secrets(input any) []string {
	// The tags of a lone argument are on the struct around it.
	return c.types.Secrets(c.root.at(reflect.ValueOf(input).UnsafePointer()))
}

// CopyInput implements [args.Checker].
func (c *Checker) CopyInput(input any) any { return gotype.CopyOwned(input, c.isSupplied) }

// isSupplied reports whether the host fills field i of the struct owner.
func (c *Checker) isSupplied(owner reflect.Type, i int) bool {
	root := c.root.target().object
	return root != nil && slices.ContainsFunc(root.hidden, func(f *field) bool {
		return f.Owner == owner && f.Index[len(f.Index)-1] == i
	})
}
