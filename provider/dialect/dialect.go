// Package dialect rewrites a tool's JSON Schema into the subset that a provider
// accepts. A [Dialect] is data, and one transformer serves them all.
//
// The result accepts every value that the source accepts, except where a
// [Change] says otherwise. A keyword that the dialect lacks is written
// into the nearest description, so the model still reads it, and the registry
// still enforces it.
//
// The source may be in any draft. It is first restated as plain 2020-12 by the
// same reader that the registry uses, so the two cannot disagree on its meaning.
package dialect

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
)

// A Dialect describes the schemas that a provider accepts. To make your own,
// change what one of this package's functions returns.
type Dialect struct {
	// Keywords are kept, besides type, properties, required and items. With
	// "$ref" among them references stay, and otherwise they are inlined.
	Keywords []string

	// Each of these restricts a kept keyword, and allows everything when zero.
	RootKeywords  []string          // the Keywords that the root may have
	Formats       []string          // values of format
	EnumTypes     []string          // JSON types in enum and const; "number" covers integers
	EnumString    func(string) bool // strings in enum and const
	Pattern       func(string) bool // values of pattern
	PropertyName  *regexp.Regexp    // keys of properties
	SmallMinItems bool              // minItems is 0 or 1

	// Typed dialects constrain decoding, so every value needs a type. Maps,
	// "any value" and recursion do not fit them.
	Typed bool
	// Closed objects all have "additionalProperties":false. It needs Typed.
	Closed   bool
	Optional Optional
	Null     Null

	SingleTypes      bool // a list of types is written as anyOf
	UpperCaseTypes   bool // "STRING"
	BareUnions       bool // anyOf has only annotations beside it
	BareRefs         bool // $ref has nothing beside it
	GuardedLoops     bool // a $ref loop passes an optional property, or an array that may be empty
	DeclaredRequired bool // required names only declared properties
	SpellEmpty       bool // every object has properties, and every array items
	SpellOpen        bool // an open object says so, because the server's default is closed

	Limit Size // for one schema; a zero field is no limit

	// These keep within what llama.cpp compiles, and only [Grammar] sets them.

	// smallBounds are counts of at most 1,000, and on an integer whole numbers of at
	// most 15 digits. They leave some value between them, or the server crashes.
	smallBounds bool
	// plainPatterns are anchored, and are respelled with only characters, classes,
	// groups and repeats. They match no character that JSON must escape.
	plainPatterns bool
	// plainKeys are never "$ref", not even in data. Those that an open object
	// declares are ASCII, without a backslash or a closing bracket.
	plainKeys bool
	// spellsAny has a value of any type list them all, because the server reads {} as an object.
	spellsAny bool
}

// Optional says how a dialect spells a property that may be left out.
type Optional uint8

// The spellings of an optional property.
const (
	OptionalAllowed        Optional = iota
	OptionalBesideRequired          // allowed, but each object needs a required property
	OptionalAsNull                  // required, with null standing for absent
	OptionalUnfit                   // there is none
)

// Null says how a dialect spells a value that may be null.
type Null uint8

// The spellings of null.
const (
	NullType    Null = iota // the type "null"
	NullKeyword             // "nullable":true, and no other union fits; it needs SingleTypes
	NullUnfit               // there is none
)

// A Result is a schema in a dialect.
type Result struct {
	Schema json.RawMessage
	// Description is what belongs at the end of the tool's own description,
	// because the dialect's root cannot hold it.
	Description string
	// NoArguments is true when the source declares that it has no properties.
	NoArguments bool
	Changes     []Change
	Size        Size // measured for Typed dialects only
}

// A Change is one difference in meaning between a schema and its source. As a
// rule, Keyword is now text in a description.
type Change struct {
	Path    string // such as people[].age; empty for the root
	Keyword string
	// Narrowed means that Keyword was added instead: an object was closed to its
	// declared properties, or properties or items got the type that they imply.
	// It never happens to a schema whose root is closed, such as a struct's.
	Narrowed bool
}

// An unfitError says why a sound schema cannot be written in a dialect without
// shutting out values that its author allowed.
type unfitError struct{ path, reason string }

func (e *unfitError) Error() string { return cmp.Or(e.path, "the schema") + " " + e.reason }

// Convert writes schema, which may be in any draft, in the dialect. The same
// input gives the same bytes. It fails if the schema is at fault, or if a Typed
// dialect could not hold it without shutting out values that its author meant.
func (d *Dialect) Convert(schema json.RawMessage) (Result, error) {
	memory := scratches.Get().(*scratch)
	defer memory.release()
	src, err := readSource(schema, memory)
	if err != nil {
		return Result{}, err
	}

	// Inlining can multiply a schema's size. Past this much, a second pass
	// quotes each definition once instead.
	c := &converter{Dialect: d, source: src, memory: memory, expands: true, budget: 64<<10 + 20*len(schema)}
	result, root := c.convertRoot()
	if errors.Is(c.err, errTooLarge) && !d.Typed {
		c = &converter{Dialect: d, source: src, memory: memory}
		result, root = c.convertRoot()
	}
	if c.err != nil {
		return Result{}, c.err
	}
	if d.Typed {
		result.Size.measure(&root, 0)
		if excess := result.Size.Excess(d.Limit); excess != "" {
			return Result{}, &unfitError{reason: "has " + excess}
		}
	}
	result.Schema = root.Append(make([]byte, 0, len(schema)+64))
	return result, nil
}

var (
	errRoot     = errors.New(`the schema's root must be of type "object"`)
	errTooLarge = &unfitError{reason: "grows too large when its references and unions are written out"}
)
