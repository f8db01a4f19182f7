package typed

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/names"
)

// Holds reports whether test is true of t or of a type inside it, the variants of unions included.
func (c Config) Holds(t reflect.Type, test func(reflect.Type) bool) bool {
	index := gotype.NewIndex(c.Rules)
	entered := map[reflect.Type]bool{}
	var withVariants func(reflect.Type) bool
	withVariants = func(t reflect.Type) bool {
		u, isUnion := c.Unions[t]
		if isUnion && !entered[t] {
			entered[t] = true
			for _, variant := range u.Variants {
				if index.Holds(variant, withVariants) {
					return true
				}
			}
		}
		return test(t)
	}
	return index.Holds(t, withVariants)
}

// HasArgument reports whether a field anywhere in t has this name, in Go or in JSON, and in any spelling.
func (c Config) HasArgument(t reflect.Type, name string) bool {
	index := gotype.NewIndex(c.Rules)
	isNamed := func(f gotype.Field) bool {
		return names.Fold(f.Name) == names.Fold(name) || names.Fold(f.GoName) == names.Fold(name)
	}
	isTheOnlyOne := c.ArgName != "" && names.Fold(c.ArgName) == names.Fold(name)
	return isTheOnlyOne || c.Holds(t, func(t reflect.Type) bool {
		_, isUnlisted := unlistedField(index, t, name)
		return isUnlisted || slices.ContainsFunc(index.Of(t).Fields, isNamed)
	})
}

// unlistedField finds the field of the input t that is tagged json:"-", and whose Go name is name in any spelling.
func unlistedField(index *gotype.Index, t reflect.Type, name string) (found gotype.Field, ok bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return found, false
	}
	for _, f := range reflect.VisibleFields(t) {
		owner := gotype.OwnerOf(t, f)
		if f.IsExported() && index.Tag(owner, f).Get("json") == "-" && names.Fold(f.Name) == names.Fold(name) {
			return gotype.Field{Owner: owner, GoName: f.Name}, true
		}
	}
	return found, false
}

// withSuppliedNames returns the rules, with a JSON name for each field that has none and is supplied.
func (c Config) withSuppliedNames(t reflect.Type) gotype.Rules {
	rules := c.Rules
	index := gotype.NewIndex(rules)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for _, s := range c.Supplied {
		isListed := slices.ContainsFunc(index.Of(t).Fields, func(f gotype.Field) bool { return f.Name == s.Name })
		if f, ok := unlistedField(index, t, s.Name); ok && !isListed {
			rules.Tags = rules.Tags.With(f.Owner, f.GoName, "json:"+strconv.Quote(s.Name))
		}
	}
	return rules
}
