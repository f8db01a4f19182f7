// Package gotype knows what can be told from a Go type: its JSON fields, which
// methods take over its JSON, and whether it is safe to copy or to look into.
// The input decoder, the result encoder and both their schemas work from these
// facts, so they cannot disagree.
package gotype

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Types that JSON treats apart.
var (
	Time     = reflect.TypeFor[time.Time]()
	Duration = reflect.TypeFor[time.Duration]()
	Number   = reflect.TypeFor[json.Number]()
	Raw      = reflect.TypeFor[json.RawMessage]()
)

// The interfaces through which a type speaks for itself.
var (
	Marshaler       = reflect.TypeFor[json.Marshaler]()
	Unmarshaler     = reflect.TypeFor[json.Unmarshaler]()
	TextMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	TextUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
	Error           = reflect.TypeFor[error]()
	Zeroer          = reflect.TypeFor[interface{ IsZero() bool }]()
)

// Rules are what a tool's options say about types.
type Rules struct {
	Tags        Overlay
	Enums       map[reflect.Type][]any
	Conversions map[reflect.Type]*Conversion
	Unions      map[reflect.Type]Union

	// Required lists, by Go name, the only fields of a struct that must be given. It
	// covers the promoted ones, unless a struct that embeds this one has a list too.
	Required map[reflect.Type][]string
}

// A Union lists the variants of an interface.
type Union struct {
	Tag      string
	Variants map[string]reflect.Type
}

// Check returns what is wrong with the union of the interface t, wherever it is used.
func (u Union) Check(t reflect.Type) error {
	if u.Tag == "" || len(u.Variants) == 0 {
		return fmt.Errorf("the Union for %s needs a discriminator's name and at least one variant", t)
	}
	for _, name := range slices.Sorted(maps.Keys(u.Variants)) {
		variant := u.Variants[name]
		if variant == nil {
			return fmt.Errorf("variant %q of %s is nil; give a value of the variant's type", name, t)
		}
		isPointerToStruct := variant.Kind() == reflect.Pointer && variant.Elem().Kind() == reflect.Struct
		if variant.Kind() != reflect.Struct && !isPointerToStruct {
			return fmt.Errorf("variant %q of %s is %s; it must be a struct, or a pointer to one", name, t, variant)
		}
	}
	return nil
}

// An Index finds the facts about types under one set of rules, and keeps them.
// It is safe for concurrent use.
type Index struct {
	rules Rules
	facts sync.Map // reflect.Type to *Facts
}

// Plain is the index of types as they are declared.
var Plain = new(Index)

// NewIndex returns the index of types under rules.
func NewIndex(rules Rules) *Index {
	if len(rules.Tags)+len(rules.Enums)+len(rules.Conversions)+len(rules.Unions)+len(rules.Required) == 0 {
		return Plain
	}
	return &Index{rules: rules}
}

// Tag returns the tag of f, a field of owner, with what the overlay adds.
func (x *Index) Tag(owner reflect.Type, f reflect.StructField) reflect.StructTag {
	if extra, ok := x.rules.Tags[owner][f.Name]; ok {
		return reflect.StructTag(extra+" ") + f.Tag // Lookup takes the first
	}
	return f.Tag
}

// UnionOf returns the variants of the interface t, if they are listed.
func (x *Index) UnionOf(t reflect.Type) (u Union, isListed bool) {
	u, isListed = x.rules.Unions[t]
	return u, isListed
}

// Facts is what is known of one type. Those that need a look at every type
// inside it are functions, which work out their answer once.
type Facts struct {
	// Fields lists a struct's JSON fields in the order declared. Clashing lists
	// those that encoding/json drops because several share a name and none wins.
	Fields, Clashing []Field

	// Each of these holds for a variable of the type, so a method on the pointer counts.
	Marshals   bool // it writes its own JSON or text
	Unmarshals bool // it reads its own JSON or text
	IsError    bool
	IsProtobuf bool
	HasMethods bool

	// Conversion is set for a type that stands in JSON as another.
	Conversion *Conversion

	// Guarded is set for a struct that holds a lock, an atomic or a channel. Other
	// goroutines may be writing it, so only its own methods may look inside.
	Guarded bool

	// Flat is set if an assignment copies all that can be changed.
	Flat bool

	// HoldsSecrets reports whether it declares a secret field at any depth. It
	// does not see through interfaces.
	HoldsSecrets func() bool

	// HoldsInterfaces reports whether a value of it can hold values of any other type.
	HoldsInterfaces func() bool

	// SurvivesJSON reports whether a value comes back from its JSON with all its fields.
	SurvivesJSON func() bool

	// IsInert reports whether writing a value as JSON calls none of its methods
	// and reads little more than it writes, so that it can neither hang nor panic.
	IsInert func() bool
}

// MayHoldSecrets reports whether [Index.Secrets] can find any in a value of the type.
func (f *Facts) MayHoldSecrets() bool { return f.HoldsSecrets() || f.HoldsInterfaces() }

// Of returns the facts about t.
func (x *Index) Of(t reflect.Type) *Facts {
	if known, ok := x.facts.Load(t); ok {
		return known.(*Facts)
	}
	anywhere := func(test test) func() bool {
		return sync.OnceValue(func() bool { return search(t, test, map[reflect.Type]bool{}) })
	}
	facts := &Facts{
		Marshals:        marshals(t),
		Unmarshals:      unmarshals(t),
		IsError:         t.Kind() != reflect.Interface && Implements(t, Error),
		IsProtobuf:      isProtobuf(t),
		HasMethods:      t.NumMethod() > 0 && t.Kind() != reflect.Interface || reflect.PointerTo(t).NumMethod() > 0,
		Conversion:      x.conversionOf(t),
		Guarded:         isGuarded(t),
		Flat:            isFlat(t),
		HoldsSecrets:    anywhere(x.declaresSecret),
		HoldsInterfaces: anywhere(isInterface),
		SurvivesJSON:    not(anywhere(x.losesFields)),
		IsInert:         not(anywhere(x.isActive)),
	}
	if t.Kind() == reflect.Struct {
		facts.Fields, facts.Clashing = x.fieldsOf(t)
	}
	known, _ := x.facts.LoadOrStore(t, facts)
	return known.(*Facts)
}

func not(fact func() bool) func() bool { return func() bool { return !fact() } }

// A test looks at one type. If it does not hold, it says whether the types inside are worth a look.
type test func(reflect.Type) (holds, lookInside bool)

// search reports whether test holds for t or for a type inside it.
func search(t reflect.Type, test test, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	holds, lookInside := test(t)
	if holds || !lookInside {
		return holds
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return search(t.Elem(), test, seen)
	case reflect.Map:
		return search(t.Key(), test, seen) || search(t.Elem(), test, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if search(f.Type, test, seen) {
				return true
			}
		}
	}
	return false
}

func isInterface(t reflect.Type) (holds, lookInside bool) { return t.Kind() == reflect.Interface, true }

func (x *Index) declaresSecret(t reflect.Type) (holds, lookInside bool) {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if IsSecret(x.Tag(t, f)) {
				return true, false
			}
		}
	}
	return false, true
}

func (x *Index) losesFields(t reflect.Type) (holds, lookInside bool) {
	switch {
	case x.Of(t).IsError || t == Error:
		return true, false
	case marshals(t):
		return !unmarshals(t) || x.Of(t).HoldsSecrets(), false
	case t.Kind() != reflect.Struct:
		return false, true
	}
	for f := range t.Fields() {
		isPrivate := !f.IsExported() && !f.Anonymous
		if isPrivate || f.Tag.Get("json") == "-" || IsSecret(f.Tag) {
			return true, false
		}
	}
	return x.rules.Tags[t] != nil || x.Of(t).Clashing != nil, true
}

// isActive holds for a map too, since all its keys are read to find the first few.
func (x *Index) isActive(t reflect.Type) (holds, lookInside bool) {
	if c := x.Of(t).Conversion; c != nil && c.CallsMethods {
		return true, false
	}
	if t == Time || t == Raw {
		return false, false
	}
	hasMethod := marshals(t) || Implements(t, Error) || Implements(t, Zeroer)
	return hasMethod || t.Kind() == reflect.Interface || t.Kind() == reflect.Map, true
}

func isGuarded(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return isGuarded(t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		pointsToLock := f.Type.Kind() == reflect.Pointer && isLock(f.Type.Elem())
		if pointsToLock || isLock(f.Type) || f.Type.Kind() == reflect.Chan || isGuarded(f.Type) {
			return true
		}
	}
	return isLock(t)
}

func isLock(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if t != Time && !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return IsScalar(t)
}

// Implements reports whether a variable of type t has the methods of iface.
func Implements(t, iface reflect.Type) bool { return reflect.PointerTo(t).Implements(iface) }

func marshals(t reflect.Type) bool { return Implements(t, Marshaler) || Implements(t, TextMarshaler) }

func unmarshals(t reflect.Type) bool {
	return Implements(t, Unmarshaler) || Implements(t, TextUnmarshaler)
}

// IsScalar reports whether t is a boolean, number or string.
func IsScalar(t reflect.Type) bool {
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
}

// IsNilable reports whether nil is a value of t.
func IsNilable(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map
}

// The fields of toolbelt.Nullable, by index.
const (
	NullableValue = iota
	NullablePresent
	NullableNull
)

// IsNullable reports whether t is a toolbelt.Nullable.
func IsNullable(t reflect.Type) bool {
	return t.PkgPath() == "github.com/toolbelt/toolbelt" && strings.HasPrefix(t.Name(), "Nullable[")
}

// HasValue reports whether a toolbelt.Nullable is neither absent nor null.
func HasValue(nullable reflect.Value) bool {
	return nullable.Field(NullablePresent).Bool() && !nullable.Field(NullableNull).Bool()
}

// DefName returns a name for t under $defs that is not taken. It holds no
// package path or bracket, which would break a $ref.
func DefName(t reflect.Type, taken func(string) bool) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '_'
		}
		return r
	}, name)
	if name == "" {
		name = "item"
	}
	for taken(name) {
		name += "_"
	}
	return name
}
