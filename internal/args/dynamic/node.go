// Package dynamic checks JSON against a schema that was not derived from a Go
// type. A schema is compiled once into a graph of nodes, and a value is checked
// as its text is read, with no tree. Where several schemas apply to one value,
// as under allOf, the text of that value is read once for each.
package dynamic

import (
	"sync"
	"sync/atomic"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A node is one compiled schema. It does not change once its compiler has finished.
type node struct {
	source *jsonx.Value

	// The rules of its own, which one reading of a value checks.
	types  schema.Types
	text   args.TextLimits // its Enum is for values of every type
	number args.NumberLimits
	object *objectRules
	list   *listRules
	hasOwn bool // it has any beside types

	logic   *logic
	forward *node // the one schema that it stands for, if it says nothing else
	secret  bool

	// These are derived from the nodes that it leads to.
	possible schema.Types // the types that a valid value can have
	width    int          // how many schemas may apply to one value, here
	reach    reach

	shape       atomic.Pointer[args.Shape]
	secretShape *args.Shape
	lock        *sync.Mutex // held while shapes are built
}

// reach is what is true of a node or of any that it leads to.
type reach struct {
	secrets, backtracks bool
	widest              int
}

type objectRules struct {
	props    []prop
	byName   map[string]int
	tokens   []jsonx.Token // each prop's quoted key and its colon, if there are few
	required []int
	patterns []patternRule
	others   *node // nil if the schema does not say
	names    *node
	count    args.Count
	needs    []dependency
}

// A prop is a key that a schema declares or only requires. In that case it has no node.
type prop struct {
	name string
	node *node
}

type patternRule struct {
	pattern *schema.Pattern
	node    *node
}

// A dependency says that when one prop is given, others are required.
type dependency struct {
	given    int
	required []int
}

type listRules struct {
	prefix   []*node
	items    *node // nil if the schema does not say
	count    args.Count
	unique   bool
	contains *node
	matches  args.Count // of contains
}

// logic is the keywords that need another reading of a value.
type logic struct {
	all                  []*node // of allOf and $ref
	unions               []*union
	not                  *node
	condition, then, els *node
	dependents           []prop // the schemas that apply when a key is given

	restOfKeys, restOfItems *node // of unevaluatedProperties and unevaluatedItems
	external                []external
}

type union struct {
	variants []*node
	onlyOne  bool

	// Most unions of objects have a key whose value says which variant is meant.
	// tags holds the values that each variant allows there, or nil.
	tagKey string
	tags   []*args.Enum

	// asEnum stands for a union whose variants only list values, as is done to give each a title.
	asEnum *node
}

var (
	noObjectRules = &objectRules{count: args.AnyCount}
	noListRules   = &listRules{count: args.AnyCount}
	anything      = newNode(new(jsonx.NewObject()), new(sync.Mutex))
)

func newNode(source *jsonx.Value, lock *sync.Mutex) *node {
	return &node{
		source: source, lock: lock, types: schema.Any, possible: schema.Any,
		text: args.TextLimits{Length: args.AnyCount}, object: noObjectRules, list: noListRules,
	}
}
