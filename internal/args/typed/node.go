package typed

import (
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/args/dynamic"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// A kind says how a node is decoded. The order matters: code asks whether a kind is before or after another.
type kind uint8

const (
	// These come as JSON strings.
	kindString kind = iota
	kindTime
	kindDuration
	kindBytes
	kindText   // an encoding.TextUnmarshaler
	kindQuoted // elem inside a string: the ",string" option, or a map's integer key

	kindInt
	kindUint
	kindFloat
	kindNumber // a json.Number
	kindBool

	kindStruct
	kindMap
	kindUnion
	kindSlice
	kindArray

	kindAny
	kindRaw    // a json.RawMessage
	kindCustom // a json.Unmarshaler

	// These stand for their elem.
	kindPointer
	kindNullable
	kindConverted
	kindRef // a list or map type met again inside itself
)

// A node is one place in a tool's input: a type, with the rules that tags put
// on it there.
type node struct {
	kind kind
	typ  reflect.Type
	site string // names the place in a definition error

	elem   *node
	key    *node   // of a map
	object *object // of a struct; shared by every place that has the type
	union  *union

	conversion *gotype.Conversion
	layout     *gotype.Layout // of a time that is not RFC 3339
	takesNull  bool           // it is an optional wrapper in a list or map, where it cannot be left out
	words      string         // complete "must be ..." when the type's own code refuses a value

	// These are gathered from tags, and used once all have been read.
	claims     map[string]claim
	examples   []jsonx.Value
	references gotype.Keyword

	validators      [][]int // see validatorsOf
	leadsToValidate bool    // it has validators, or a node below it has

	// keywords is what is shown of this node alone, without its children.
	keywords jsonschema.Schema
	patterns []string     // shown; more than one goes under allOf
	excluded []any        // shown under "not"
	notes    []string     // rules that no keyword can show, in words
	own      *jsonx.Value // a schema that replaces the generated one

	limits
	rules           []rule
	ownCheck        *dynamic.Schema // checks what limits cannot: own, and formats from jsonschema tags
	format          string          // a format for ownCheck to assert
	ownSaysRequired bool            // own decides which of a struct's fields are required

	viaJSON    bool      // a text type that is read through its UnmarshalJSON
	isNumeral  bool      // a text type that reads a number of any size
	ownEngines []*engine // for the tags of a struct that decodes itself
	size       uintptr
	shape      *args.Shape
}

// An object is the fields of a struct type.
type object struct {
	typ          reflect.Type
	fields       []*field
	byName       map[string]*field
	tokens       []jsonx.Token // each field's quoted key and its colon
	hidden       []*field      // supplied by the host
	unshown      []*field      // hidden by a tag, and yet with a default or rules
	structRules  []*structRules
	groups       []group
	dependencies []dependency

	pointedSize int // of the embedded structs that decoding allocates

	building, recursive bool
	plain               bool // there is nothing to do at its end if every field came
}

// A field is one key of an object.
type field struct {
	gotype.Field
	position int
	offset   uintptr // within the struct, unless ViaPointer
	node     *node

	plain bool // decoding its value is all there is to do

	// These are set if it is plain, and has no schema of the user's.
	isPlainString, isPlainNumber bool

	required     bool
	forced       bool // by a tag that says "required"
	mayBeAbsent  bool // by another framework's tag
	conditional  bool // a rule decides whether it is needed
	skipsZero    bool // validate:"omitempty"
	zeroBreaks   bool // the field's own rules refuse its zero value
	defaultValue *jsonx.Value
	defaultText  string
	flatDefault  reflect.Value // valid when a copy of it shares no memory
	needsFilling bool          // when absent, it still has defaults or rules inside

	hasRulesInside bool     // it is supplied, and holds a struct that has rules
	mayBeZero      levelSet // set with hasRulesInside
}

// structRules is a struct, or a struct embedded in it, on which validator runs the
// rules that look beyond one value.
type structRules struct {
	engine *engine
	typ    reflect.Type
	index  []int
	prefix int               // the length of "Type." in validator's namespaces
	fields map[string]*field // by Go name
	skip   func(namespace []byte) bool
}

// A group is invopop's oneof_required or anyof_required: sets of fields, of
// which one must be given whole.
type group struct {
	keyword string
	names   []string
	sets    [][]*field
}

// A union is an interface with its variants.
type union struct {
	tag      string // the discriminator's key
	names    []jsonx.Value
	variants []*node
}

// index returns the variant that the text of a discriminator's value names, or -1.
func (u *union) index(tag string) int {
	if !strings.HasPrefix(tag, `"`) {
		return -1
	}
	name := jsonx.Unquote(tag)
	return slices.IndexFunc(u.names, func(known jsonx.Value) bool { return known.Text == name })
}

// target returns the node that tags on n are about.
func (n *node) target() *node {
	for n.kind == kindPointer || n.kind == kindNullable || n.kind == kindConverted || n.kind == kindQuoted {
		n = n.elem
	}
	return n
}

// isIndirect reports whether the Go value tells absent from zero.
func (n *node) isIndirect() bool {
	if n.kind == kindConverted {
		return n.conversion.Optional
	}
	return n.kind == kindPointer || n.kind == kindNullable
}

func (n *node) isNumeric() bool { return kindInt <= n.kind && n.kind <= kindNumber }

func (n *node) isList() bool { return n.kind == kindSlice || n.kind == kindArray }

func (n *node) isCollection() bool { return n.isList() || n.kind == kindMap }

// isPlainScalar reports whether JSON and Go agree on what the value is.
func (n *node) isPlainScalar() bool {
	switch n.kind {
	case kindString, kindBool, kindInt, kindUint, kindFloat:
		return true
	}
	return false
}

// jsonType returns the name of the node's JSON type, or "" if it has no one type.
func (n *node) jsonType() string {
	switch {
	case n.kind <= kindQuoted:
		return "string"
	case n.kind <= kindUint:
		return "integer"
	case n.kind <= kindNumber:
		return "number"
	case n.kind == kindBool:
		return "boolean"
	case n.kind <= kindUnion:
		return "object"
	case n.kind <= kindArray:
		return "array"
	case n.takesNull:
		return ""
	case n.kind == kindPointer || n.kind == kindConverted || n.kind == kindRef:
		return n.elem.jsonType()
	case n.own != nil && n.own.Get("type") != nil:
		return n.own.Get("type").Text
	}
	return n.keywords.Type
}
