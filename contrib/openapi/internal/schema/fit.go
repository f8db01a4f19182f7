package schema

import (
	"container/heap"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// Fit returns the schema of a tool's arguments in at most budget bytes, and
// reports whether nothing was left out. The result allows every value that root does.
//
// It starts with an empty object and adds one detail at a time: the shallowest
// first and, at equal depth, the shortest. A detail that does not fit is passed over.
//
// The result has no $ref, since the formats that lack $ref would expand it past
// any budget. A definition is named in words where it recurs inside itself and,
// if space is short, wherever it is used again.
func Fit(root *Schema, budget int) (shown []byte, whole bool) {
	f := &fitter{}
	top := f.fill(root, budget)
	if f.cut {
		f = &fitter{nameRepeats: true}
		top = f.fill(root, budget-budget/16) // formats reword some keywords, which takes room
	}
	return f.writeArguments(top).JSON(), !f.cut
}

type fitter struct {
	offers offers
	serial int

	nameRepeats bool
	first       map[*Definition]*view // the first use of each definition that is worth a name

	cut      bool // something did not fit
	loosened bool // something that constrains values is not shown as a schema
}

func (f *fitter) fill(root *Schema, budget int) *topView {
	const frame = len(`{"type":"object","properties":{},"required":[],"additionalProperties":false}`)
	left := budget - frame
	f.first = map[*Definition]*view{}
	top := f.offerArguments(root)
	for len(f.offers) > 0 {
		next := heap.Pop(&f.offers).(*offer)
		if next.cost > left {
			f.cut = true
			f.loosened = f.loosened || next.constrains
			continue
		}
		left -= next.cost
		next.accept()
	}
	return top
}

// A view is as much of a schema as is shown.
type view struct {
	schema     *Schema     // without a reference
	definition *Definition // that it was a reference to
	parent     *view

	description string
	note        string        // names its definition
	rules       []*tree.Value // for each of the schema's rules, nil until it is shown
	groups      []viewGroup
	open        bool // groups and the required properties are shown
}

type viewGroup struct {
	keyword string
	names   []string
	views   []*view
}

// An offer is a detail that may be shown.
type offer struct {
	rank       int // twice the depth, and one less for the names that start a level
	cost       int // at most this many bytes
	serial     int // makes the order total
	constrains bool
	accept     func()
}

func (f *fitter) offer(o offer) {
	f.serial++
	o.serial = f.serial
	heap.Push(&f.offers, &o)
}

// topView is the view of the arguments. Unlike other objects, it may show only some of its properties.
type topView struct {
	arguments  []Entry
	views      []*view // nil for an argument that is not shown
	required   []string
	conditions *view // all that the root says beyond its properties
}

func (f *fitter) offerArguments(root *Schema) *topView {
	conditions := root.Clone()
	top := &topView{arguments: conditions.take("properties"), required: root.Required}
	top.views = make([]*view, len(top.arguments))
	for i, argument := range top.arguments {
		o := offer{rank: 1, cost: TextSize(argument.Name) + 2 + stubSize(argument.Schema), constrains: true}
		if slices.Contains(root.Required, argument.Name) {
			o.rank = 0
			o.cost += TextSize(argument.Name) + 1
		}
		o.accept = func() { top.views[i] = f.show(argument.Schema, nil, 1) }
		f.offer(o)
	}
	conditions.take("additionalProperties")
	conditions.Types = nil
	conditions.Required = nil
	top.conditions = f.show(conditions, nil, 1)
	return top
}

// show starts the view of a schema, whose [stubSize] has been paid, and offers its details.
func (f *fitter) show(s *Schema, parent *view, depth int) *view {
	v := &view{schema: s.Resolved().withConstantsAsEnum(), definition: s.Ref, parent: parent}
	if original := f.originalOf(v); original != nil {
		v.schema = &Schema{Types: v.schema.Types, Description: s.Description}
		f.loosened = true
		f.offerNotes(original, v, depth)
	}
	v.rules = make([]*tree.Value, len(v.schema.Rules))
	for i, rule := range v.schema.Rules {
		f.offer(offer{
			rank:       2 * depth,
			cost:       len(rule.Key) + len(`"":,`) + valueSize(rule.Value),
			constrains: !IsAnnotation(rule.Key),
			accept:     func() { v.rules[i] = rule.Value },
		})
	}
	if len(v.schema.Groups)+len(v.schema.Required) > 0 {
		f.offerGroups(v, depth)
	}
	f.offerDescription(v, depth)
	return v
}

// originalOf returns the view that v should only name, or nil if v is to be spelled out.
func (f *fitter) originalOf(v *view) *view {
	const shortEnum = 10
	if v.definition == nil || len(v.schema.Groups) == 0 && len(v.schema.Rule("enum").List()) <= shortEnum {
		return nil
	}
	first := f.first[v.definition]
	if first == nil {
		f.first[v.definition] = v
		return nil
	}
	if f.nameRepeats {
		return first
	}
	for outer := v.parent; outer != nil; outer = outer.parent {
		if outer.definition == v.definition {
			return outer
		}
	}
	return nil
}

// offerNotes offers the words that tie a repeat to its original.
func (f *fitter) offerNotes(original, repeat *view, depth int) {
	const overhead = len(`"description":,`)
	naming := "This form is called " + repeat.definition.name + "."
	pointing := "It has the form called " + repeat.definition.name + "."
	o := offer{rank: 2*depth - 1, cost: overhead + TextSize(pointing)}
	if original.note == "" {
		o.cost += overhead + TextSize(naming)
	}
	o.accept = func() {
		original.note = naming
		repeat.note = pointing
	}
	f.offer(o)
}

// offerDescription offers the first sentence, and then the rest.
func (f *fitter) offerDescription(v *view, depth int) {
	text := v.schema.Description
	if text == "" {
		return
	}
	lead := firstSentence(text)
	f.offer(offer{rank: 2 * depth, cost: len(`"description":,`) + TextSize(lead), accept: func() {
		v.description = lead
		if lead != text {
			f.offer(offer{rank: 2 * depth, cost: TextSize(text) - TextSize(lead), accept: func() { v.description = text }})
		}
	}})
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, "\n\n")
	for i := 0; i+2 < len(text); i++ {
		endsSentence := text[i] == '.' && (text[i+1] == ' ' || text[i+1] == '\n')
		capitalFollows := 'A' <= text[i+2] && text[i+2] <= 'Z'
		if endsSentence && capitalFollows {
			return text[:i+1]
		}
	}
	return text
}

// offerGroups offers all the schemas directly inside v together, since
// additionalProperties, for one, would say too much without properties.
func (f *fitter) offerGroups(v *view, depth int) {
	s := v.schema
	o := offer{rank: 2 * depth, constrains: true}
	if s.Group("properties") != nil {
		o.rank++
	}
	if len(s.Required) > 0 {
		o.cost += len(`"required":,`) + valueSize(tree.NewStrings(s.Required))
	}
	for _, group := range s.Groups {
		o.cost += len(group.Keyword) + len(`"":{},`)
		for _, entry := range group.Entries {
			if isHidden(s, group, entry) {
				continue
			}
			o.cost += stubSize(entry.Schema) + 1
			if layouts[group.Keyword] == named {
				o.cost += TextSize(entry.Name) + 1
			}
		}
	}
	o.accept = func() { f.openGroups(v, depth) }
	f.offer(o)
}

func (f *fitter) openGroups(v *view, depth int) {
	v.open = true
	for _, group := range v.schema.Groups {
		inner := depth
		if strings.HasSuffix(group.Keyword, "roperties") {
			inner++
		}
		shown := viewGroup{keyword: group.Keyword}
		for _, entry := range group.Entries {
			if !isHidden(v.schema, group, entry) {
				shown.names = append(shown.names, entry.Name)
				shown.views = append(shown.views, f.show(entry.Schema, v, inner))
			}
		}
		v.groups = append(v.groups, shown)
	}
}

// isHidden reports whether entry is a readOnly property.
func isHidden(s *Schema, group Group, entry Entry) bool {
	return group.Keyword == "properties" && entry.Schema.Never && !s.Condition
}

// offers is a heap, with the next offer to consider first.
type offers []*offer

func (h offers) Len() int      { return len(h) }
func (h offers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *offers) Push(o any)   { *h = append(*h, o.(*offer)) }

func (h offers) Less(i, j int) bool {
	a := h[i]
	b := h[j]
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	if a.cost != b.cost {
		return a.cost < b.cost
	}
	return a.serial < b.serial
}

func (h *offers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
