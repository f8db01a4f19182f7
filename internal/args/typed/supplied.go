package typed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/gotype"
)

// A supplied value is the host's, and never was JSON, so it has no nodes. validator's
// rules still hold in it. They run on one struct at a time, since validator would not
// come back from a cycle, and would read parts that have no rule and may be in use.

// A suppliedStruct is the rules of a struct type in a supplied value.
type suppliedStruct struct {
	rules []*structRules
	inner []innerField
}

// An innerField is one that leads to further rules.
type innerField struct {
	reflect.StructField
	mayBeZero levelSet
}

// hide keeps a host-supplied field out of the schema.
func (c *compiler) hide(o *object, f *field, supplied reflect.Type, site string) {
	if !supplied.AssignableTo(f.Type) {
		c.mistake(site, "it is %s, but Supply(%q, ...) gives %s", f.Type, f.Name, supplied)
	}
	c.checker.traits.HasSecrets = c.checker.traits.HasSecrets || c.types.Of(f.Type).HoldsSecrets()
	o.hidden = append(o.hidden, f)
	for _, e := range c.engines {
		tag := e.rulesIn(f.Tag)
		if tag != "" {
			c.prepareSuppliedRules(e, f.Field, site)
		}
		mayHaveOwnRules := e.isUsers && looksInside(f.Tag) // in another tag, or for the whole struct
		if tag != "" || mayHaveOwnRules {
			o.structRulesOf(e, f.Field).fields[f.GoName] = f
		}
	}
	f.hasRulesInside = looksInside(f.Tag) && c.leadsToRules(supplied, map[reflect.Type]bool{})
	if f.hasRulesInside {
		f.mayBeZero = levelsThatMayBeZero(f.Tag)
		c.compileSupplied(structIn(supplied), site)
	}
}

// prepareSuppliedRules readies e for its rules in the tag of f, or finds what is wrong with them.
func (c *compiler) prepareSuppliedRules(e *engine, f gotype.Field, site string) {
	rules := e.rulesIn(f.Tag)
	t := c.seenBy(e, f.Type)
	mistake := cmp.Or(e.probe(rules), e.prepareComparisons(t, rules))
	for _, level := range rulesByLevel(rules) {
		if mistake == "" && !e.isUsers {
			mistake = suppliedMisfit(f.Owner, t, level)
		}
		if !hasItems(t) {
			break
		}
		t = c.seenBy(e, t.Elem())
	}
	if mistake != "" {
		c.mistake(site, `%s:%q: %s; if the rules of a supplied value are not meant for it, tag its field validate:"-"`, e.tag, rules, mistake)
	}
}

// seenBy has e look through a pointer or a wrapper of type t, and returns the type that its rules then see.
func (c *compiler) seenBy(e *engine, t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	conversion := c.types.Of(t).Conversion
	if conversion == nil || !conversion.IsBuiltIn || e.isUsers {
		return t
	}
	e.connect(t, conversion)
	return conversion.Plain
}

func hasItems(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

// rulesByLevel returns the rules for a value, for its items, and so on. Those for keys are left out.
func rulesByLevel(rules string) [][]string {
	levels := [][]string{nil}
	isForKeys := false
	for rule := range strings.FieldsFuncSeq(rules, isRuleSeparator) {
		switch {
		case rule == "keys" || rule == "endkeys":
			isForKeys = rule == "keys"
		case isForKeys:
		case rule == "dive":
			levels = append(levels, nil)
		default:
			levels[len(levels)-1] = append(levels[len(levels)-1], rule)
		}
	}
	return levels
}

// suppliedMisfit says why one of rules can never work on a value of type t in a field of owner, or returns "".
func suppliedMisfit(owner, t reflect.Type, rules []string) (mistake string) {
	for _, rule := range rules {
		name, param := splitRule(rule)
		other, _, _ := strings.Cut(param, ".")
		_, hasOther := owner.FieldByName(other)
		switch {
		case fieldRelation(name) != "" && !hasOther:
			return fmt.Sprintf("%s has no field %s", owner, other)
		case strings.Contains(name, "field") || isConditional(name) || isOmission(name) || t.Kind() == reflect.Interface:
		default:
			mistake = cmp.Or(mistake, probe(builtinValidator(), []any{sample(t)}, "dive,"+rule))
		}
	}
	return mistake
}

// structIn returns the struct that t is, points to or holds as its items, or nil.
func structIn(t reflect.Type) reflect.Type {
	seen := map[reflect.Type]bool{} // a list may hold itself
	for !seen[t] {
		seen[t] = true
		switch t.Kind() {
		case reflect.Struct:
			return t
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			t = t.Elem()
		}
	}
	return nil
}

// looksInside reports whether a field's tag lets the rules inside its value count.
func looksInside(tag reflect.StructTag) bool {
	return !slices.ContainsFunc(ruleTags, func(key string) bool {
		rules := strings.Split(tag.Get(key), ",")
		return rules[0] == "-" || slices.Contains(rules, "structonly") || slices.Contains(rules, "nostructlevel")
	})
}

// validatedFields returns the fields of the struct t that validator reads, with the tags that count.
func (c *compiler) validatedFields(t reflect.Type) (fields []reflect.StructField) {
	for f := range t.Fields() {
		if f.IsExported() || f.Anonymous {
			f.Tag = c.types.Tag(t, f)
			fields = append(fields, f)
		}
	}
	return fields
}

func (c *compiler) leadsToRules(t reflect.Type, seen map[reflect.Type]bool) bool {
	t = structIn(t)
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(c.validatedFields(t), func(f reflect.StructField) bool {
		return hasValidatorRules(f.Tag) || looksInside(f.Tag) && c.leadsToRules(f.Type, seen)
	})
}

// compileSupplied prepares the rules of the struct t, and of those inside it.
func (c *compiler) compileSupplied(t reflect.Type, site string) {
	if c.checker.supplied[t] != nil {
		return
	}
	s := new(suppliedStruct)
	c.checker.supplied[t] = s
	if c.types.Of(t).Guarded {
		c.mistake(site, `%s has rules and a lock, so it cannot be checked safely; supply plain data, or tag the field validate:"-"`, t)
	}
	own := &object{typ: t}
	for _, f := range c.validatedFields(t) {
		declared := gotype.Field{Owner: t, GoName: f.Name, Index: f.Index, Type: f.Type, Tag: f.Tag}
		for _, e := range c.engines {
			if e.isUsers { // it may have a rule for the whole struct
				own.structRulesOf(e, declared)
			}
			if e.rulesIn(f.Tag) != "" {
				c.prepareSuppliedRules(e, declared, siteOf(declared, site))
				own.structRulesOf(e, declared).fields[f.Name] = &field{Field: declared}
			}
		}
		if looksInside(f.Tag) && c.leadsToRules(f.Type, map[reflect.Type]bool{}) {
			s.inner = append(s.inner, innerField{f, levelsThatMayBeZero(f.Tag)})
			c.compileSupplied(structIn(f.Type), site)
		}
	}
	s.rules = own.structRules
	c.suppliedStructs = append(c.suppliedStructs, own)
}

// supply sets the fields that the host fills, and reports whether their values keep the rules inside them.
func (d *decoder) supply(o *object, p unsafe.Pointer) bool {
	for i, value := range d.supplied[:min(len(d.supplied), len(o.hidden))] {
		if value == nil {
			continue
		}
		f, v := o.hidden[i], reflect.ValueOf(value)
		o.set(f, p, v)
		if !f.hasRulesInside {
			continue
		}
		check := suppliedCheck{ctx: d.ctx, checker: d.checker, seen: map[variable]bool{}}
		if failure := check.firstFailure(v, f.mayBeZero, 0); failure != nil {
			d.err = fmt.Errorf(`in the supplied argument %s, %s breaks its rule %q; if such rules are not meant for it, tag %s validate:"-"`,
				f.Name, failure.StructNamespace(), tagOf(failure), f.GoName)
			return false
		}
	}
	return true
}

// A levelSet has levels of a field's value: 0 is the value, 1 its items, and so on.
type levelSet map[int]bool

// levelsThatMayBeZero returns those at which a field's tag excuses a zero value from the rules inside it.
func levelsThatMayBeZero(tag reflect.StructTag) levelSet {
	excused := levelSet{}
	for _, key := range ruleTags {
		for level, rules := range rulesByLevel(tag.Get(key)) {
			if len(rules) > 0 && (rules[0] == "omitempty" || rules[0] == "omitzero") {
				excused[level] = true
			}
		}
	}
	return excused
}

// A suppliedCheck is one pass over a supplied value.
type suppliedCheck struct {
	ctx     context.Context
	checker *Checker
	seen    map[variable]bool
}

// A variable is a struct, or the items of a list or map, that a cycle can lead back to.
type variable struct {
	address unsafe.Pointer
	typ     reflect.Type
	length  int
}

// firstFailure checks v, which is at this level of its field.
func (c *suppliedCheck) firstFailure(v reflect.Value, mayBeZero levelSet, level int) validator.FieldError {
	switch {
	case mayBeZero[level] && v.IsZero():
		return nil
	case v.Kind() == reflect.Struct:
		return c.inStruct(v)
	case v.Kind() != reflect.Array && (v.IsNil() || c.revisits(v)):
		return nil
	case v.Kind() == reflect.Pointer:
		return c.behindPointer(v.Elem(), mayBeZero, level)
	}
	for _, item := range v.Seq2() {
		if failure := c.firstFailure(item, mayBeZero, level+1); failure != nil {
			return failure
		}
	}
	return nil
}

// behindPointer checks a value that was given, so that its being zero is no excuse.
func (c *suppliedCheck) behindPointer(v reflect.Value, mayBeZero levelSet, level int) validator.FieldError {
	if v.Kind() == reflect.Struct {
		return c.inStruct(v)
	}
	return c.firstFailure(v, mayBeZero, level)
}

// isEmptyWrapper reports whether the struct v stands for a value that is absent or null.
func (c *suppliedCheck) isEmptyWrapper(v reflect.Value) bool {
	if gotype.IsNullable(v.Type()) {
		return !gotype.HasValue(v)
	}
	conversion := c.checker.types.Of(v.Type()).Conversion
	if conversion == nil || !conversion.IsBuiltIn || !conversion.Optional {
		return false
	}
	plain, _ := conversion.ToPlain(v)
	return plain == nil
}

func (c *suppliedCheck) revisits(v reflect.Value) bool {
	at := variable{address: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		at.length = v.Len()
	}
	was := c.seen[at]
	c.seen[at] = true
	return was
}

func (c *suppliedCheck) inStruct(v reflect.Value) validator.FieldError {
	if !v.CanAddr() {
		v = gotype.Addressable(v)
	}
	if c.isEmptyWrapper(v) {
		return nil
	}
	pointer := v.Addr()
	s := c.checker.supplied[v.Type()]
	for _, h := range s.rules {
		err := h.engine.validator.StructFilteredCtx(c.ctx, pointer.Interface(), h.skip)
		if failures, failed := errors.AsType[validator.ValidationErrors](err); failed {
			return failures[0]
		}
	}
	for _, f := range s.inner {
		inner := reflect.NewAt(f.Type, v.FieldByIndex(f.Index).Addr().UnsafePointer()).Elem() // it may be embedded and unexported
		if failure := c.firstFailure(inner, f.mayBeZero, 0); failure != nil {
			return failure
		}
	}
	return nil
}
