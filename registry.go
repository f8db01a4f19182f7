package toolbelt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/catalog"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/output"
	"github.com/toolbelt/toolbelt/internal/policy"
)

// A Registry is a set of tools. It is safe for concurrent use, and tools may be
// added and removed while calls run. The zero Registry is an empty one with no options.
//
// A view, from [Registry.Only] and its kin, is a Registry too. It follows the
// changes of its parent and shares its options and state. Adding to a view or
// removing from it does not change the parent.
type Registry struct {
	once  sync.Once
	tools *catalog.Catalog[*binding]
	err   error // a mistake in the options

	// base holds the defaults and the shared state, and answers for tools that are not there.
	base *binding

	loader *loader // set in a view from OnDemand, and in the views of that
}

// NewRegistry returns an empty registry whose tools run under these options,
// unless they have their own. [Registry.Add] reports a mistake in them.
func NewRegistry(defaults ...Option) *Registry {
	r := new(Registry)
	r.once.Do(func() { r.setUp(slices.Clone(defaults)) })
	var mistakes []error
	for _, o := range defaults {
		mistakes = append(mistakes, o.checkAsDefault())
	}
	if err := errors.Join(mistakes...); err != nil {
		r.err = fmt.Errorf("NewRegistry: %w", err)
	} else if r.base.pageLifetime > 0 {
		r.err = r.addPageReader()
	}
	return r
}

// init makes the zero Registry ready. Every exported method starts with it.
func (r *Registry) init() { r.once.Do(func() { r.setUp(nil) }) }

func (r *Registry) setUp(defaults []Option) {
	noTool := &Callable{definition: definition{source: source{newRequest: newRequestWith[struct{}]}}}
	r.base = &binding{Callable: noTool, settings: settingsOf(defaults), inherits: defaults, shared: newShared()}
	r.base.common.voice = r.base.newVoice("", false, output.For(gotype.Rules{}).NewPrinter(nil, nil))
	r.tools = new(catalog.Catalog[*binding])
}

func (r *Registry) addPageReader() error {
	base := r.base
	pages := &policy.Pages{Store: base.store, Lifetime: base.pageLifetime, MaxBytes: base.maxResultBytes}
	if pages.Store == nil {
		pages.Store = base.shared.memory
	}
	tool := Func(answer.ReadMore, answer.ReadMoreDescription, pages.Read, ReadOnly(), builtIn())
	reader, err := r.bind(tool, answer.ReadMore, nil)
	if err != nil {
		return err
	}
	reader.entry.Pinned = true
	base.shared.pages = pages
	return r.insert([]*binding{reader}, nil)
}

// builtIn marks a tool that a registry adds by itself.
func builtIn() Option { return declare("builtIn", func(d *definition) { d.isBuiltIn = true }) }

// inRole marks a tool that a turn treats apart.
func inRole(role policy.Role) Option { return declare("inRole", func(d *definition) { d.role = role }) }

// Add adds all of the tools or, if it returns an error, none. A definition
// mistake is an error, and so is a name that is taken in either spelling.
func (r *Registry) Add(tools ...*Callable) error {
	r.init()
	mistakes := []error{r.err}
	var added []*binding
	for _, c := range tools {
		b, err := r.bind(c, c.nameOrEmpty(), nil)
		if err == nil {
			added = append(added, b)
		}
		mistakes = append(mistakes, err)
	}
	return r.insert(added, errors.Join(mistakes...))
}

func (c *Callable) nameOrEmpty() string {
	if c == nil {
		return ""
	}
	return c.spec.Name
}

// Merge adds the tools that kit has now, each named prefix plus its name. They
// keep kit's options, over those of r. Like [Registry.Add], it adds all or none.
func (r *Registry) Merge(prefix string, kit *Registry) error {
	if kit == nil {
		return errors.New("the registry to merge is nil")
	}
	r.init()
	kit.init()
	mistakes := []error{r.err, kit.err}
	var added []*binding
	for _, tool := range kit.tools.Snapshot().Tools {
		if tool.Pinned {
			continue
		}
		inherits := tool.Value.inherits
		if kit.base == r.base { // a view of r has r's defaults already
			inherits = inherits[len(r.base.inherits):]
		}
		b, err := r.bind(tool.Value.Callable, prefix+tool.Name, inherits)
		if err == nil {
			added = append(added, b)
		}
		mistakes = append(mistakes, err)
	}
	return r.insert(added, errors.Join(mistakes...))
}

// bind binds a tool under r's defaults, and then those of the registries that it was merged from.
func (r *Registry) bind(c *Callable, name string, inherits []Option) (b *binding, err error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("tool %q: %w", name, publicError(err))
		}
	}()
	defer deadline.Catch(&err) // middleware is given its next handler here
	inherits = slices.DeleteFunc(slices.Clone(inherits), func(o Option) bool { return o.scope == registryOnly })
	b = bind(c, name, slices.Concat(r.base.inherits, inherits), r.base.shared, r.tools.IsView())
	return b, errors.Join(checkName(name), b.checkPatience())
}

func (r *Registry) insert(added []*binding, mistakes error) error {
	if slices.ContainsFunc(added, func(b *binding) bool { return b.patience > 0 }) {
		r.base.shared.adding.Lock()
		defer r.base.shared.adding.Unlock()
		forJobs, err := r.jobTools()
		added = append(added, forJobs...)
		mistakes = errors.Join(mistakes, err)
	}
	entries := make([]*catalog.Tool[*binding], len(added))
	for i, b := range added {
		entries[i] = &b.entry
		if mistakes == nil { // before its first call, so that no write is missed
			b.shared.changes.Watch(&b.policies)
			b.shared.jobs.Register(&b.policies, b.patience)
		}
	}
	return r.tools.Add(entries, mistakes)
}

// Remove removes all of the named tools or, if one is not there, none. Calls
// that have started go on.
func (r *Registry) Remove(toolNames ...string) error {
	r.init()
	return r.tools.Remove(toolNames)
}

// Watch has changed called after each change to r or, for a view, to its
// parents, until stop is called.
func (r *Registry) Watch(changed func()) (stop func()) {
	r.init()
	if changed == nil {
		return func() {}
	}
	return r.tools.Watch(changed)
}

// Call answers one call. It does not panic, and it returns by the tool's deadline.
func (r *Registry) Call(ctx context.Context, c Call) (res Result) {
	r.init()
	b, how := r.route(ctx, &c, nil)
	b.serve(r.mark(ctx), &c, how, &res)
	return res
}

// route returns the binding that answers a call, and how the call arrives there. turn may be nil.
// If the call only wraps another, c is given the arguments of that one.
func (r *Registry) route(ctx context.Context, c *Call, turn *policy.Turn) (*binding, *arrival) {
	tool, repaired := r.tools.Snapshot().Find(ctx, c.Name)
	var refusal policy.Refusal
	if tool == nil {
		tool, repaired, refusal = r.unwrap(ctx, c)
	}
	if tool == nil {
		return r.base, &arrival{refusal: refusal}
	}
	if turn != nil {
		if held := r.holdsBack(turn, tool.Value.role); held != nil {
			return tool.Value, &arrival{refusal: held}
		}
	}
	if repaired {
		return tool.Value, &arrival{nameRepaired: true}
	}
	return tool.Value, nil
}

// holdsBack returns the refusal for a call that the turn's earlier calls rule out, or nil.
func (r *Registry) holdsBack(turn *policy.Turn, role policy.Role) policy.Refusal {
	if role == policy.Answers {
		if held := turn.HoldsBackAnswer(); held != nil {
			return held
		}
	}
	if r.base.independentCalls {
		return nil
	}
	return turn.HoldsBack(role)
}

func (r *Registry) unknown(name string) policy.Refusal {
	return func(ctx context.Context, v *answer.Voice) answer.Outcome {
		if r.err != nil {
			return answer.Misconfigured(r.err)
		}
		if tool := r.notLoaded(ctx, name); tool != nil {
			return v.NotLoaded(tool.Name)
		}
		return v.Unknown(name, r.tools.Snapshot().VisibleNames(ctx))
	}
}

// Specs returns copies of the tools' specs, in the order added.
func (r *Registry) Specs() []Spec {
	r.init()
	return r.listedSpecs(r.tools.Snapshot())
}

// Unlisted returns the specs that [Registry.Specs] leaves out: those of the tools
// with [VisibleIf], which only a view from [Registry.For] lists.
func (r *Registry) Unlisted() []Spec {
	r.init()
	return specsOf(r.tools.Snapshot().Unlisted())
}

func specsOf(tools []*catalog.Tool[*binding]) []Spec {
	specs := make([]Spec, len(tools))
	for i, tool := range tools {
		specs[i] = tool.Value.spec.clone()
	}
	return specs
}

// A Format writes specs as the "tools" value of one provider's request.
// Package provider has the usual ones.
//
// A registry keeps the bytes that a comparable Format returned until its tools
// change, so Render must depend on nothing but specs and the Format's value.
type Format interface {
	Render(specs []Spec) (json.RawMessage, error)
}

// Render returns the "tools" value of a request in the format f. While the
// tools stay the same, so do the bytes, and they are not computed again.
func (r *Registry) Render(f Format) (json.RawMessage, error) {
	r.init()
	switch {
	case f == nil:
		return nil, errors.New("the format is nil")
	case r.err != nil:
		return nil, r.err
	}
	snapshot := r.tools.Snapshot()
	render := func() ([]byte, error) { return f.Render(r.listedSpecs(snapshot)) }
	if !reflect.ValueOf(f).Comparable() {
		return render()
	}
	return snapshot.Render(f, render)
}

// Lookup returns the spec of the tool that [Registry.Call] would run for name,
// in any spelling that it accepts, for the caller in ctx.
func (r *Registry) Lookup(ctx context.Context, name string) (Spec, bool) {
	r.init()
	tool, _ := r.tools.Snapshot().Find(ctx, name)
	if tool == nil {
		return Spec{}, false
	}
	return tool.Value.spec.clone(), true
}

// Args is [Callable.Args] for the named tool.
func (r *Registry) Args(name string, in any) (string, error) {
	r.init()
	tools, err := r.tools.Snapshot().Named([]string{name})
	if err != nil {
		return "", err
	}
	return tools[0].Value.Args(in)
}

// Abandoned returns how many runs are still going after their calls have returned.
func (r *Registry) Abandoned() int {
	r.init()
	return int(r.base.shared.abandoned.Load())
}

// DropCached forgets the cached results of the named tools, or with no names of
// all, for every caller and on every replica. Use it when data has changed by
// other means than a tool. After an error, other replicas may still have them.
func (r *Registry) DropCached(ctx context.Context, toolNames ...string) (err error) {
	r.init()
	snapshot := r.tools.Snapshot()
	tools := snapshot.Tools
	if len(toolNames) > 0 {
		tools, err = snapshot.Named(toolNames)
	}
	for _, tool := range tools {
		err = errors.Join(err, tool.Value.policies.DropCached(ctx))
	}
	return err
}

func (r *Registry) view(tools *catalog.Catalog[*binding]) *Registry {
	v := &Registry{tools: tools, err: r.err, base: r.base, loader: r.loader}
	v.once.Do(func() {})
	return v
}

// Only returns a view with just the named tools, in their present order. The
// others can be neither seen nor called through it.
func (r *Registry) Only(names ...string) (*Registry, error) { return r.filter(names, true) }

// Without returns a view that lacks the named tools. With no names it is a view
// of all of r, to which the tools of one task can be added.
func (r *Registry) Without(names ...string) (*Registry, error) { return r.filter(names, false) }

func (r *Registry) filter(names []string, keep bool) (*Registry, error) {
	r.init()
	tools, err := r.tools.Filter(names, keep)
	if err != nil {
		return nil, err
	}
	return r.view(tools), nil
}

// For returns the view of the caller in ctx: it also lists the tools whose
// [VisibleIf] rules accept ctx. Each call is still checked against its own context.
func (r *Registry) For(ctx context.Context) *Registry {
	r.init()
	return r.view(r.tools.For(ctx))
}
