package args

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/safetext"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A Shape is the part of a schema that says what a value should look like. It
// guides repair and words problems; the verdict is always the checker's.
type Shape struct {
	Types       schema.Types
	Description string
	Detail      string // its format or range, in words
	Enum        []jsonx.Value
	Variants    []*Shape // of anyOf or oneOf

	Encoded   bool // a string in a notation of its own, which a number is not a slip for
	Timestamp bool
	Secret    bool

	Props    []Prop
	Patterns []Pattern
	Rest     *Shape // the values of other keys; nil for anything
	Others   Others

	Prefix []*Shape
	Items  *Shape // nil for anything

	// Accepts is the verdict of the tool's own checker on a value at the report's place.
	Accepts func(*jsonx.Value, *Report) bool

	exact, folded map[string]*Prop // a nil in folded means that several match

	// These are set by IndexVariants.
	tagKey string
	byTag  map[string][]*Shape // by the folded value of that key
}

// Others is what a schema says of the keys that it does not declare.
type Others uint8

const (
	// Unsaid allows them, but its author may only have meant the declared ones.
	Unsaid Others = iota
	// Welcome allows them in so many words, so none is taken for a slip.
	Welcome
	// Closed refuses them.
	Closed
)

// A Prop is a declared key.
type Prop struct {
	Name         string
	Shape        *Shape
	Required     bool
	Secret       bool
	NullMatters  bool // null and absent mean different things
	ZeroIsAbsent bool // the tool cannot tell a zero from absent
}

// A Pattern declares the keys that it matches.
type Pattern struct {
	Match func(key string) bool
	Shape *Shape
}

// Anything is the shape of a place that declares nothing.
var Anything = &Shape{Types: schema.Any, Accepts: AcceptAll}

// AcceptAll is a [Shape.Accepts] that refuses nothing.
func AcceptAll(*jsonx.Value, *Report) bool { return true }

// SetProps sets Props and indexes them.
func (s *Shape) SetProps(props []Prop) {
	s.Props = props
	s.exact = make(map[string]*Prop, len(props))
	s.folded = make(map[string]*Prop, len(props))
	for i := range props {
		p := &props[i]
		s.exact[p.Name] = p
		key := names.Fold(p.Name)
		if _, taken := s.folded[key]; taken {
			p = nil
		}
		s.folded[key] = p
	}
}

// Prop returns the property named key, or nil.
func (s *Shape) Prop(key string) *Prop { return s.exact[key] }

// respelled reports whether key is not declared but is another spelling of a
// declared key. The property is nil when key could be several.
func (s *Shape) respelled(key string) (*Prop, bool) {
	if len(s.Props) == 0 || s.Others == Welcome || s.Declares(key) {
		return nil, false
	}
	p, ok := s.folded[names.Fold(withoutMarkup(key))]
	return p, ok
}

// Resembles reports whether key is a declared key in any spelling.
func (s *Shape) Resembles(key string) bool {
	_, ok := s.folded[names.Fold(key)]
	return ok
}

func (s *Shape) pattern(key string) *Shape {
	for _, p := range s.Patterns {
		if p.Match(key) {
			return p.Shape
		}
	}
	return nil
}

// Declares reports whether key is a property or matches a pattern.
func (s *Shape) Declares(key string) bool { return s.exact[key] != nil || s.pattern(key) != nil }

// declaresContents reports whether s itself, apart from its variants, says what a list or object holds.
func (s *Shape) declaresContents() bool { return len(s.Props) > 0 || s.Items != nil }

// Member returns the shape of the value of key.
func (s *Shape) Member(key string) *Shape {
	if p := s.exact[key]; p != nil {
		return p.Shape
	}
	return cmp.Or(s.pattern(key), s.Rest, Anything)
}

// Item returns the shape of a list's item i.
func (s *Shape) Item(i int) *Shape {
	if i < len(s.Prefix) {
		return s.Prefix[i]
	}
	return cmp.Or(s.Items, Anything)
}

// rulesOut reports whether no repair could make v the variant s: s is only
// null, or v names another value for a key that s fixes.
func (s *Shape) rulesOut(v *jsonx.Value) bool {
	if s.Types == schema.Null {
		return v.Kind != jsonx.Null
	}
	return slices.ContainsFunc(s.Props, func(p Prop) bool { return p.isTag() && p.rulesOut(v.Get(p.Name)) })
}

// isTag reports whether p must be given, and as one fixed string.
func (p *Prop) isTag() bool {
	return p.Required && len(p.Shape.Enum) == 1 && p.Shape.Enum[0].Kind == jsonx.String
}

// rulesOut reports whether the value of the tag p, which may be nil, is that of another variant.
func (p *Prop) rulesOut(tag *jsonx.Value) bool {
	return tag.Is(jsonx.String) && !strings.EqualFold(tag.Text, p.Shape.Enum[0].Text)
}

// Names returns the declared keys.
func (s *Shape) Names() []string {
	list := make([]string, len(s.Props))
	for i, p := range s.Props {
		list[i] = p.Name
	}
	return list
}

// Missing words a required value that is absent.
func (s *Shape) Missing() string {
	what := s.Types.String()
	switch {
	case len(s.Enum) > 0:
		what = Choices(s.Enum)
	case s.Timestamp:
		what = Timestamp
	case s.Detail != "":
		what += ", " + s.Detail
	}
	if s.Description != "" {
		what += ": " + safetext.Clip(strings.Join(strings.Fields(s.Description), " "), 120)
	}
	return "required (" + what + ")"
}

// Mismatch words a value of the wrong type, or one that is none of the variants.
func (s *Shape) Mismatch(r *Report, got jsonx.Value) string {
	if s.Types == 0 {
		return NotAllowed
	}
	return "must be " + s.wanted() + r.GotMisplaced(got)
}

func (s *Shape) wanted() string {
	switch {
	case len(s.Enum) > 0:
		return Choices(s.Enum)
	case s.Timestamp:
		return Timestamp
	}
	var enum []jsonx.Value
	var options []string
	var said schema.Types
	for _, variant := range s.Variants {
		enum = append(enum, variant.Enum...)
		if variant.Enum != nil || variant.Types == schema.Any || variant.Types == 0 {
			continue
		}
		option := variant.wanted()
		if option == variant.Types.Phrase() {
			isSaid := variant.Types&^said == 0
			said |= variant.Types
			if isSaid {
				continue
			}
		}
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	if enum != nil {
		options = slices.Insert(options, 0, Choices(enum))
	}
	return cmp.Or(strings.Join(options, " or "), s.Types.Phrase())
}
