package schema

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
)

// A reader restates one document.
type reader struct {
	document *Document
	main     *resource

	current *definition   // the one being restated
	path    []string      // from its top to the keyword in hand
	queue   []*definition // those that are named, and not restated yet
	defined map[definitionKey]*definition

	// These are filled by index, which a schema without references never needs.
	byURI      map[string]*resource
	byRoot     map[*jsonx.Value]*resource
	keyIndexes map[*jsonx.Value]*jsonx.KeyIndex
	containers map[string]bool // the root's unknown keywords that references lead into
}

// A resource is the document, or a schema in it that has an $id. References are
// resolved against the nearest one.
type resource struct {
	number  int
	uri     *url.URL
	root    *jsonx.Value
	draft   draft
	anchors map[string]*jsonx.Value
	dynamic map[string]*jsonx.Value // the anchors that an outer resource can override
}

// recursiveAnchor is the name under which $recursiveAnchor counts as a dynamic anchor.
const recursiveAnchor = ""

// A place is what a schema inherits from the way that led to it.
type place struct {
	resource *resource
	draft    draft

	// scope lists, outermost first, the resources on the way that brought a new dynamic anchor.
	scope []*resource

	// recursion is the nearest schema with $recursiveAnchor that is no resource.
	// OpenAPI documents put it on components, which have no $id.
	recursion *jsonx.Value
}

// A definitionKey tells definitions apart. One schema is restated once for each
// scope that it is reached in, which makes its dynamic references ordinary ones.
type definitionKey struct {
	source *jsonx.Value
	scope  string
}

// maxScopedDefinitions bounds how far dynamic scopes may multiply definitions.
const maxScopedDefinitions = 10_000

var documentURI = &url.URL{Scheme: "schema", Host: "tool", Path: "/"}

func newReader(root *jsonx.Value, shared *Document) *reader {
	main := &resource{uri: documentURI, root: root, draft: declaredDraft(root.Get("$schema"), draft2020)}
	return &reader{document: &Document{shared: shared}, main: main}
}

func (r *reader) top() place { return place{resource: r.main, draft: r.main.draft} }

// enter returns the place of the schema s, which stands in outer.
func (r *reader) enter(s *jsonx.Value, outer place) place {
	at := outer
	at.draft = declaredDraft(r.member(s, "$schema"), outer.draft)
	if r.identifier(s, at.draft) != "" {
		r.index()
	}
	if own := r.byRoot[s]; own != nil {
		return r.within(own, at)
	}
	if s != r.main.root && r.member(s, "$recursiveAnchor").TrueAt() {
		at.recursion = s
	}
	return at
}

// within returns the place at the top of a resource that is reached from another.
func (r *reader) within(entered *resource, from place) place {
	at := place{resource: entered, draft: entered.draft, scope: from.scope}
	for name := range entered.dynamic {
		if r.outermost(name, from) == nil {
			at.scope = append(slices.Clip(from.scope), entered)
			break
		}
	}
	return at
}

// outermost returns the first resource on the way to a place that has a dynamic anchor, or nil.
func (r *reader) outermost(anchor string, at place) *resource {
	if r.main.dynamic[anchor] != nil {
		return r.main
	}
	for _, entered := range at.scope {
		if entered.dynamic[anchor] != nil {
			return entered
		}
	}
	return nil
}

// identifier returns the $id of s, or "".
func (r *reader) identifier(s *jsonx.Value, d draft) string {
	id := r.member(s, "$id")
	if old := r.member(s, "id"); id == nil && isOldIdentifier(old, d) {
		id = old
	}
	if !id.Is(jsonx.String) || d <= draft7 && r.member(s, "$ref") != nil {
		return ""
	}
	return id.Text
}

// isOldIdentifier reports whether the value of "id" is meant as in draft 4.
func isOldIdentifier(id *jsonx.Value, d draft) bool {
	return id.Is(jsonx.String) && (d == draft4 || strings.HasPrefix(id.Text, "#"))
}

// member is v.Get(key), in constant time for a large object.
func (r *reader) member(v *jsonx.Value, key string) *jsonx.Value {
	if v.Kind != jsonx.Object || len(v.Items) <= 32 {
		return v.Get(key)
	}
	if r.keyIndexes == nil {
		r.keyIndexes = map[*jsonx.Value]*jsonx.KeyIndex{}
	}
	if r.keyIndexes[v] == nil {
		r.keyIndexes[v] = new(jsonx.KeyIndex)
	}
	i := r.keyIndexes[v].Find(v.Items, key)
	if i < 0 {
		return nil
	}
	return &v.Items[i]
}

// index finds the document's resources and anchors, once.
func (r *reader) index() {
	if r.byURI != nil {
		return
	}
	r.byURI = map[string]*resource{documentURI.String(): r.main}
	r.byRoot = map[*jsonx.Value]*resource{r.main.root: r.main}
	r.containers = map[string]bool{}
	r.indexSchema(r.main.root, r.main, r.main.draft)
}

func (r *reader) indexSchema(s *jsonx.Value, in *resource, d draft) {
	d = declaredDraft(s.Get("$schema"), d)
	address, fragment, _ := strings.Cut(r.identifier(s, d), "#")
	if address != "" {
		in = r.addResource(s, address, in, d)
	}
	if fragment != "" {
		in.addAnchor(fragment, s, false)
	}
	if name := s.TextAt("$anchor"); name != "" {
		in.addAnchor(name, s, false)
	}
	if name := s.TextAt("$dynamicAnchor"); name != "" {
		in.addAnchor(name, s, true)
	}
	if s == in.root && s.TrueAt("$recursiveAnchor") {
		in.addAnchor(recursiveAnchor, s, true)
	}
	for i := range s.Items {
		Subschemas(&s.Items[i], func(sub *jsonx.Value) { r.indexSchema(sub, in, d) })
	}
}

func (r *reader) addResource(s *jsonx.Value, address string, outer *resource, d draft) *resource {
	uri, err := outer.uri.Parse(address)
	if err != nil {
		return outer // a reference that needs it will lead nowhere
	}
	added := r.byRoot[s]
	if added == nil {
		added = &resource{number: len(r.byRoot), root: s, draft: d}
	}
	added.uri = uri
	r.byRoot[s] = added
	r.byURI[uri.String()] = added
	return added
}

func (in *resource) addAnchor(name string, s *jsonx.Value, isDynamic bool) {
	if in.anchors == nil {
		in.anchors = map[string]*jsonx.Value{}
		in.dynamic = map[string]*jsonx.Value{}
	}
	in.anchors[name] = s
	if isDynamic {
		in.dynamic[name] = s
	}
}

// resolve returns what a reference of any kind reads when it is restated: the
// address of a definition, or the whole address of another document.
func (r *reader) resolve(ref *jsonx.Value, from place) (string, error) {
	r.index()
	address, fragment, _ := strings.Cut(ref.Text, "#")
	fragment, err := url.PathUnescape(fragment)
	if err != nil {
		return "", fmt.Errorf("%q is not a valid reference", ref.Text)
	}
	in := from.resource
	if address != "" {
		uri, err := in.uri.Parse(address)
		if err != nil {
			return "", fmt.Errorf("%q is not a valid reference", ref.Text)
		}
		in = r.byURI[uri.String()]
	}
	if in == nil {
		return ref.Text, nil
	}

	def := r.find(ref.Key, in, fragment, from)
	if def == nil {
		def = r.findShared(ref.Text, fragment)
	}
	switch {
	case def == nil:
		return "", fmt.Errorf("the reference %q leads to no schema", ref.Text)
	case len(from.scope) > 0 && len(r.defined) > maxScopedDefinitions:
		return "", fmt.Errorf("its dynamic references need more than %d definitions", maxScopedDefinitions)
	}
	r.current.refs = append(r.current.refs, def)
	return RefPrefix + def.name, nil
}

// find returns the definition for a fragment of a resource, or nil.
func (r *reader) find(keyword string, in *resource, fragment string, from place) *definition {
	if keyword == "$recursiveRef" && from.recursion != nil {
		return r.define(from.recursion, from)
	}
	if keyword != "$ref" && in.dynamic[fragment] != nil {
		if outer := r.outermost(fragment, from); outer != nil {
			in = outer
		}
	}
	at := r.within(in, from)
	target := in.root
	switch {
	case strings.HasPrefix(fragment, "/"):
		target, at = r.follow(fragment, at, from)
	case fragment != "":
		target = in.anchors[fragment]
	}
	if target == nil || !isSchema(target) {
		return nil
	}
	return r.define(target, at)
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// follow walks a JSON Pointer from the top of a resource.
func (r *reader) follow(pointer string, top, from place) (*jsonx.Value, place) {
	v := top.resource.root
	at := top
	for step := range strings.SplitSeq(pointer[1:], "/") {
		step = unescapeStep.Replace(step)
		if _, known := keywords[step]; v == r.main.root && !known {
			r.containers[step] = true
		}
		i, err := strconv.Atoi(step)
		if v.Kind == jsonx.Array && err == nil && 0 <= i && i < len(v.Items) {
			v = &v.Items[i]
		} else {
			v = r.member(v, step)
		}
		if v == nil {
			return nil, at
		}
		if r.byRoot[v] != nil {
			at.scope = from.scope // a resource that a pointer only passes through is not entered
		}
		at = r.enter(v, at)
	}
	return v, at
}

func (r *reader) findShared(ref, fragment string) *definition {
	shared := r.document.shared
	if shared == nil || !strings.HasPrefix(ref, RefPrefix) {
		return nil
	}
	return shared.exports[unescapeStep.Replace(strings.TrimPrefix(fragment, "/$defs/"))]
}

// define returns the definition for a schema in a place, and queues it if it is new.
func (r *reader) define(source *jsonx.Value, at place) *definition {
	key := definitionKey{source: source}
	for _, entered := range at.scope {
		key.scope += strconv.Itoa(entered.number) + " "
	}
	if def := r.defined[key]; def != nil {
		return def
	}
	if r.defined == nil {
		r.defined = map[definitionKey]*definition{}
		r.document.byName = map[string]*definition{}
	}
	def := &definition{name: r.freeName(source), source: source, place: at}
	r.defined[key] = def
	r.document.byName[def.name] = def
	r.queue = append(r.queue, def)
	return def
}

// freeName returns a name that no definition has, and that needs no escape in a reference.
func (r *reader) freeName(source *jsonx.Value) string {
	name := strings.Map(func(c rune) rune {
		if names.IsAlphanumeric(c) || c == '.' || c == '-' {
			return c
		}
		return '_'
	}, source.Key)
	switch {
	case source == r.main.root:
		name = "root"
	case name == "":
		name = "schema"
	}
	for r.document.named(name) != nil {
		name += "_" + strconv.Itoa(len(r.defined))
	}
	return name
}
