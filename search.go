package toolbelt

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/catalog"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/policy"
	"github.com/toolbelt/toolbelt/internal/search"
)

// Keywords gives more words by which a search finds the tool, such as synonyms
// or a product's name. They count as much as its name, and a model is not shown them.
//
// It goes on a tool.
func Keywords(words ...string) Option {
	words = slices.Clone(words)
	return declare("Keywords", func(d *definition) { d.keywords = append(d.keywords, words...) })
}

// RankTools replaces the ranking behind the search tool of [Registry.OnDemand],
// for example with one by embeddings. rank gets the tools that the caller may
// load, and returns the names of those worth loading, best first. Other names
// are ignored, and an error is treated as a tool's is. A query that is a tool's
// name loads it without rank. [Registry.Search] is not affected, so rank may use it.
//
// It goes on a registry.
func RankTools(rank func(ctx context.Context, query string, tools []Spec) ([]string, error)) Option {
	if rank == nil {
		return mistaken("RankTools", errNil)
	}
	return setting("RankTools", func(s *settings) { s.rankTools = rank }).forRegistry()
}

type ranker func(ctx context.Context, query string, tools []Spec) ([]string, error)

// Search returns up to n tools that match a query in plain words, best first. It
// reads names, [Keywords], descriptions and arguments.
func (r *Registry) Search(query string, n int) []Spec {
	r.init()
	found := r.tools.Snapshot().Search(query, n)
	if len(found) == 0 {
		return nil
	}
	return specsOf(found)
}

// OnDemand returns a view for one conversation, for a registry with too many
// tools to show. It has the named tools and any [Answer], then one named search_tools,
// and then those that the model has loaded with it. Render the view for each request;
// the format decides how the model is shown what it loaded.
//
// The names in an earlier view's Specs restore that view: those after
// search_tools count as loaded.
func (r *Registry) OnDemand(names ...string) (*Registry, error) {
	r.init()
	var loadedNames []string
	if i := slices.Index(names, answer.SearchTools); i >= 0 {
		loadedNames = names[i+1:]
		names = names[:i]
	}
	snapshot := r.tools.Snapshot()
	fixed, fixedErr := snapshot.Named(names)
	loaded, loadedErr := snapshot.Named(loadedNames)
	if err := errors.Join(fixedErr, loadedErr); err != nil {
		return nil, err
	}

	for _, tool := range snapshot.Tools {
		if tool.Value.spec.IsAnswer && !slices.Contains(fixed, tool) { // no model would think of searching for it
			fixed = append(fixed, tool)
		}
	}
	l := &loader{source: r.tools, view: r.tools.Unloaded(), fixed: map[string]bool{}, rank: r.base.rankTools}
	for _, tool := range fixed {
		l.fixed[tool.Portable] = true
	}
	view := r.view(l.view)
	view.loader = l
	l.view.Load(fixed)
	isSearch := declare("isSearch", func(d *definition) { d.isSearch = true })
	if err := view.Add(Func(answer.SearchTools, answer.SearchToolsDescription, l.search, ReadOnly(), isSearch)); err != nil {
		return nil, err
	}
	l.view.Load(loaded)
	return view, nil
}

type catalogTool = catalog.Tool[*binding]

// A loader is the state of one view from OnDemand.
type loader struct {
	source *catalog.Catalog[*binding] // where tools are loaded from
	view   *catalog.Catalog[*binding]
	fixed  map[string]bool // the tools that are there from the start, by portable name
	rank   ranker          // nil for the built-in ranking

	wasListed atomic.Bool
	offered   sync.Map // the portable names of the tools with VisibleIf that have been in a Spec.Deferred
}

type searchArgs struct {
	Query string `json:"query" description:"What you need to do, in plain words, or a tool's exact name" validate:"required,max=1000"`
	Limit int    `json:"limit" description:"The most tools to load" default:"5" validate:"min=1,max=20"`
}

// A searchResult carries [Result.Loaded] out of the search tool.
type searchResult struct {
	text   string
	loaded []Spec
}

func (s searchResult) ResultText() string { return s.text }

// search is the function of search_tools.
func (l *loader) search(ctx context.Context, in searchArgs) (any, error) {
	found, err := l.find(ctx, in)
	if err != nil {
		return nil, err
	}
	l.view.Load(found)
	var listings []answer.Listing
	var loaded []Spec
	for _, tool := range found {
		listings = append(listings, answer.Listing{Name: tool.Name, Description: tool.Description})
		if l.isDeferred(tool) {
			loaded = append(loaded, tool.Value.spec.clone())
		}
	}
	return searchResult{text: answer.Loaded(listings), loaded: loaded}, nil
}

// isDeferred reports whether a format has had the tool as a deferred one. A host
// that renders without For has not sent those with VisibleIf, and a provider
// refuses a reference to a tool that it was not sent.
func (l *loader) isDeferred(tool *catalogTool) bool {
	_, wasOffered := l.offered.Load(tool.Portable)
	wasWithheld := tool.Rules != nil && l.wasListed.Load() && !wasOffered
	return !l.fixed[tool.Portable] && !wasWithheld
}

// find returns the tools that a search loads.
func (l *loader) find(ctx context.Context, in searchArgs) ([]*catalogTool, error) {
	through, isMarked := ctx.Value(viewKey).(*Registry)
	mayLoad := func(tool *catalogTool) bool {
		if isMarked && through.loader == l {
			return through.tools.WouldHave(tool, l.view)
		}
		return l.view.WouldHave(tool, l.view)
	}
	visible := l.source.For(ctx).Snapshot()
	if l.rank == nil {
		return visible.GoodMatches(in.Query, in.Limit, mayLoad), nil
	}
	if tool := visible.Exactly(strings.TrimSpace(in.Query)); tool != nil && mayLoad(tool) {
		return []*catalogTool{tool}, nil
	}

	candidates := slices.DeleteFunc(visible.Listed(), func(tool *catalogTool) bool { return !mayLoad(tool) })
	ranked, err := l.rank(ctx, in.Query, specsOf(candidates))
	var found []*catalogTool
	for _, name := range ranked {
		tool := visible.Exactly(name)
		if len(found) < in.Limit && tool != nil && mayLoad(tool) && !slices.Contains(found, tool) {
			found = append(found, tool)
		}
	}
	return found, err
}

// mark tells search_tools through which view it was called.
func (r *Registry) mark(ctx context.Context) context.Context {
	if r.loader == nil {
		return ctx
	}
	return context.WithValue(ctx, viewKey, r)
}

// listedSpecs returns the specs of a snapshot of r. That of its search tool says what there is to find.
func (r *Registry) listedSpecs(snapshot *catalog.Snapshot[*binding]) []Spec {
	listed := snapshot.Listed()
	specs := specsOf(listed)
	if r.loader == nil {
		return specs
	}
	if i := slices.IndexFunc(listed, func(tool *catalogTool) bool { return tool.Value.isSearch }); i >= 0 {
		r.loader.offer(r.tools, &specs[i])
	}
	return specs
}

// offer completes the spec of the search tool, as a view lists it.
func (l *loader) offer(through *catalog.Catalog[*binding], spec *Spec) {
	all, common := through.Loadable(l.view)
	all = slices.DeleteFunc(all, func(tool *catalogTool) bool { return l.fixed[tool.Portable] })
	spec.Deferred = specsOf(all)
	for _, tool := range all {
		if tool.Rules != nil {
			l.offered.Store(tool.Portable, true)
		}
	}
	l.wasListed.Store(true)

	// A server may show one description to all of its callers, so it tells of no tool that is hidden from some.
	var names []string
	for _, tool := range common {
		if !l.fixed[tool.Portable] {
			names = append(names, tool.Name)
		}
	}
	spec.Description += answer.Groups(search.Groups(names))
}

// notLoaded returns the tool that a model means by name, if it has only to search for it, or nil.
func (r *Registry) notLoaded(ctx context.Context, name string) *catalogTool {
	if r.loader == nil || r.tools.Snapshot().Exactly(answer.SearchTools) == nil {
		return nil
	}
	tool, _ := r.loader.source.Snapshot().Find(ctx, name)
	if tool == nil || !r.tools.WouldHave(tool, r.loader.view) {
		return nil
	}
	return tool
}

// reload loads the tool of a call that was made in an earlier view, which had loaded it.
func (r *Registry) reload(ctx context.Context, c Call) {
	if r.loader == nil {
		return
	}
	if name, _, ok := readWrapped(c.Args); ok && isWrapper(c.Name) {
		c.Name = name
	}
	if tool := r.notLoaded(ctx, c.Name); tool != nil {
		r.loader.view.Load([]*catalogTool{tool})
	}
}

func isWrapper(name string) bool { return slices.Contains(args.ToolNames(name), answer.CallLoaded) }

// unwrap is for a call whose name is no tool's. If it is to call_loaded_tool,
// unwrap returns the tool that it is for, and gives c that tool's arguments.
// Otherwise it returns the refusal.
func (r *Registry) unwrap(ctx context.Context, c *Call) (tool *catalogTool, nameRepaired bool, refusal policy.Refusal) {
	if r.loader == nil || !isWrapper(c.Name) {
		return nil, false, r.unknown(c.Name)
	}
	name, arguments, ok := readWrapped(c.Args)
	if !ok {
		return nil, false, func(_ context.Context, v *answer.Voice) answer.Outcome { return v.NothingWrapped() }
	}
	tool, nameRepaired = r.tools.Snapshot().Find(ctx, name)
	if tool == nil {
		return nil, false, r.unknown(name)
	}
	c.Args = arguments
	return tool, nameRepaired, nil
}

// readWrapped reads the arguments of call_loaded_tool. Those of the tool inside are returned byte for byte.
func readWrapped(text string) (name, arguments string, ok bool) {
	if !jsonx.IsContainer(text) {
		return "", "", false
	}
	for member := range jsonx.Children(text) {
		switch {
		case member.Key == "name" && name == "" && strings.HasPrefix(member.Text, `"`):
			name = jsonx.Unquote(member.Text)
		case member.Key == "arguments" && arguments == "":
			arguments = member.Text
		default: // to ignore it could drop an argument
			return "", "", false
		}
	}
	if arguments == "" {
		arguments = "{}"
	}
	return name, arguments, name != ""
}
