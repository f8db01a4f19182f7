package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp/internal/client"
)

// A Change is a definition that is not the pinned one.
type Change struct {
	Name       string          // as the server gives it
	Definition json.RawMessage // as the server lists it now
	Pin        string          // its digest
}

// A catalog keeps a registry in step with a server's list of tools.
type catalog struct {
	reg      *toolbelt.Registry
	remote   *Remote
	listings atomic.Uint64

	// Reading takes no lock, so that a watcher of the registry may do it.
	contents atomic.Pointer[contents]

	mu     sync.Mutex // for changes, and the fields below
	latest listing
	added  map[string]addedTool // by the server's name
	closed bool
}

// contents is a catalog at one moment.
type contents struct {
	offered  map[string]*definition // those that may be called, by the server's name
	pins     map[string]string      // nil unless definitions are pinned
	withheld []Change
	skipped  []error
}

// A listing is the tools that a server had at one moment, less those that the host does not keep.
type listing struct {
	number      uint64 // one that began later has a higher number
	definitions []*definition
	broken      []error
}

type addedTool struct {
	name       string // in the registry
	definition *definition
	callable   *toolbelt.Callable
	trusted    bool
}

func (c *catalog) init(reg *toolbelt.Registry, remote *Remote) {
	c.reg = reg
	c.remote = remote
	c.added = map[string]addedTool{}
	c.contents.Store(&contents{pins: maps.Clone(remote.opts.Pins)})
}

func (c *catalog) now() *contents { return c.contents.Load() }

func (c *catalog) list(ctx context.Context, conn *client.Conn) (listing, error) {
	l := listing{number: c.listings.Add(1)}
	tools, err := conn.List(ctx)
	if err != nil {
		return listing{}, fmt.Errorf("listing the MCP server's tools: %w", err)
	}
	keep := c.remote.opts.Keep
	seen := map[string]bool{}
	for _, raw := range tools {
		d, err := readDefinition(raw)
		switch {
		case keep != nil && !keep(d.Name):
		case err != nil:
			l.broken = append(l.broken, fmt.Errorf("tool %.128q: %w", d.Name, err))
		case seen[d.Name]:
			l.broken = append(l.broken, fmt.Errorf("tool %.128q: the server lists it again", d.Name))
		default:
			seen[d.Name] = true
			l.definitions = append(l.definitions, d)
		}
	}
	return l, nil
}

// update makes the registry match a listing, unless a later one has overtaken it.
func (c *catalog) update(l listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || l.number < c.latest.number {
		return
	}
	c.latest = l
	pins := c.now().pins
	if pins == nil && c.remote.opts.Pin {
		pins = map[string]string{}
		for _, d := range l.definitions {
			pins[d.Name] = d.pin()
		}
	}
	c.apply(pins)
}

func (c *catalog) accept(changes []Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pins := maps.Clone(c.now().pins)
	if c.closed || pins == nil {
		return
	}
	for _, change := range changes {
		pins[change.Name] = change.Pin
	}
	c.apply(pins)
}

func (c *catalog) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.removeAllBut(nil)
}

// apply puts the latest listing in the registry. Tools that did not change keep their place.
func (c *catalog) apply(pins map[string]string) {
	before := c.now()
	next := contents{offered: map[string]*definition{}, pins: pins, skipped: c.latest.broken}
	for _, d := range c.latest.definitions {
		if pins != nil && pins[d.Name] != d.pin() {
			next.withheld = append(next.withheld, Change{Name: d.Name, Definition: slices.Clone(d.raw), Pin: d.pin()})
		} else {
			next.offered[d.Name] = d
		}
	}
	c.contents.Store(new(next))
	c.removeAllBut(next.offered)

	var fresh []addedTool
	for _, d := range c.latest.definitions {
		if _, isAdded := c.added[d.Name]; !isAdded && next.offered[d.Name] != nil {
			fresh = append(fresh, c.compile(d))
		}
	}
	next.skipped = slices.Concat(next.skipped, c.add(fresh))
	c.contents.Store(&next)
	c.logNews(before, &next)
}

func (c *catalog) compile(d *definition) addedTool {
	opts := &c.remote.opts
	name := opts.Prefix + d.Name
	var own []toolbelt.Option
	if opts.Options != nil {
		own = opts.Options(d.Name)
	}
	run := func(ctx context.Context, args json.RawMessage) (any, error) { return c.remote.call(ctx, d, args) }
	effect := d.effect(opts.TrustHints)
	var output toolbelt.Option
	if d.OutputSchema != nil {
		output = toolbelt.OutputSchema(d.OutputSchema)
	}

	// The tool does without an output schema that is unusable, and without a
	// hint that the host's own effect contradicts.
	var callable *toolbelt.Callable
	for _, declared := range [][]toolbelt.Option{{effect, output}, {effect}, {output}, {}} {
		callable = toolbelt.Dynamic(name, d.describe(), d.InputSchema, run, append(declared, own...)...)
		if callable.Err() == nil {
			break
		}
	}
	return addedTool{name: name, definition: d, callable: callable, trusted: opts.TrustHints}
}

// add adds tools in as few changes to the registry as it can, and says why each of the others failed.
func (c *catalog) add(tools []addedTool) []error {
	if len(tools) == 0 {
		return nil
	}
	callables := make([]*toolbelt.Callable, len(tools))
	for i, tool := range tools {
		callables[i] = tool.callable
		origins.add(tool) // before a server that watches the registry can look for it
	}
	err := c.reg.Add(callables...)
	if err == nil {
		for _, tool := range tools {
			c.added[tool.definition.Name] = tool
		}
		return nil
	}
	for _, tool := range tools {
		origins.remove(tool)
	}
	if len(tools) == 1 {
		return []error{err}
	}
	half := len(tools) / 2
	return append(c.add(tools[:half]), c.add(tools[half:])...)
}

// removeAllBut removes the added tools whose definitions are not in offered.
func (c *catalog) removeAllBut(offered map[string]*definition) {
	var names []string
	for name, tool := range c.added {
		if !offered[name].sameAs(tool.definition) {
			names = append(names, tool.name)
			delete(c.added, name)
			origins.remove(tool)
		}
	}
	if names == nil || c.reg.Remove(names...) == nil {
		return
	}
	for _, name := range names { // the host has removed some already
		_ = c.reg.Remove(name)
	}
}

// logNews logs each tool that is left out, unless it was before too.
func (c *catalog) logNews(before, after *contents) {
	known := map[string]bool{}
	for _, err := range before.skipped {
		known[err.Error()] = true
	}
	for _, change := range before.withheld {
		known[change.Pin] = true
	}
	for _, err := range after.skipped {
		if !known[err.Error()] {
			c.remote.log.Warn("leaving out an MCP server's tool", "error", err)
		}
	}
	for _, change := range after.withheld {
		if !known[change.Pin] {
			c.remote.log.Warn("withholding an MCP server's tool, whose definition is not the pinned one", "tool", change.Name)
		}
	}
}
