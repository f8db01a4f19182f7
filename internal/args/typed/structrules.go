package typed

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
)

// runAllStructRules runs the rules that look at a whole struct. bad marks the fields
// that have a problem already, and so hold nothing worth comparing.
func (d *decoder) runAllStructRules(o *object, v reflect.Value, bad []*field) bool {
	for _, h := range o.structRules {
		if d.isTrial && h.engine.isUsers {
			continue // the user's rules may need the call's context
		}
		held, err := v.FieldByIndexErr(h.index)
		held = reflect.Indirect(held)
		if err != nil || !held.IsValid() {
			continue
		}
		if !d.Meter.Step(stepsPerRule) {
			return false
		}
		for _, failure := range d.runStructRules(h, held, len(bad) > 0) {
			if !d.reportFailure(o, h, held, failure, bad) {
				return false
			}
		}
	}
	return true
}

func (d *decoder) runStructRules(h *structRules, v reflect.Value, incomplete bool) validator.ValidationErrors {
	if incomplete {
		defer func() { _ = recover() }() // a rule may rely on the fields that failed
	}
	// NewAt reaches an unexported embedded struct, which Interface would refuse.
	pointer := reflect.NewAt(h.typ, v.Addr().UnsafePointer()).Interface()
	failures, _ := errors.AsType[validator.ValidationErrors](h.engine.validator.StructFilteredCtx(d.ctx, pointer, h.skip))
	return failures
}

// reportFailure adds the problem for a rule that the struct v broke, and reports whether to go on.
func (d *decoder) reportFailure(o *object, h *structRules, v reflect.Value, failure validator.FieldError, bad []*field) bool {
	namespace := failure.StructNamespace()
	namespace = namespace[min(h.prefix, len(namespace)):]
	goName := namespace[:strings.IndexAny(namespace+".", ".[")]
	f := h.fields[goName]
	if f == nil {
		f = o.byName[goName] // a struct-level rule may report any name
	}
	tag := tagOf(failure)
	mentionsBad := slices.ContainsFunc(bad, func(b *field) bool { return b == f || namesField(failure.Param(), b) })
	switch {
	case mentionsBad:
		return true
	case f == nil:
		speaker := ruleSpeaker{n: &node{typ: h.typ, kind: kindStruct}, owner: h.typ, types: d.checker.types}
		return d.Add(func() string { return speaker.sayTag(tag) })
	case f.node == nil:
		d.err = fmt.Errorf("the supplied argument %s breaks its rule %q", f.Name, tag)
		return false
	case f.node.kind == kindNullable && f.Owner == h.typ && !isConditional(tag):
		nullable := v.FieldByName(f.GoName)
		if !gotype.HasValue(nullable) {
			return true
		}
	}
	depth := len(d.Path)
	n := d.pushPlace(f, namespace[len(goName):])
	kind := args.Wrong
	if demandsPresence(tag) {
		kind = args.Missing
	}
	goOn := d.AddKind(kind, func() string {
		speaker := ruleSpeaker{n: n, owner: h.typ, types: d.checker.types}
		words := speaker.sayTag(tag)
		if kind == args.Missing && f.node.isPlainScalar() && f.node.kind != kindString {
			words += ", and then must not be " + fmt.Sprint(reflect.Zero(f.Type))
		}
		return words
	})
	d.Path = d.Path[:depth]
	return goOn
}

// tagOf returns the rule that failed, as it was written.
func tagOf(failure validator.FieldError) string {
	tag := failure.Tag()
	if failure.Param() != "" && !strings.Contains(tag, "|") && tag == failure.ActualTag() {
		tag += "=" + failure.Param()
	}
	return tag
}

// namesField reports whether a rule's parameter, such as "Kind card" or "Inner.Start", refers to f.
func namesField(param string, f *field) bool {
	words := strings.FieldsFunc(param, func(r rune) bool { return r == ' ' || r == '.' })
	return slices.Contains(words, f.GoName)
}

// pushPlace extends the path by f and by subscripts such as "[2][key]", and returns the
// node there. It stops at a secret, whose keys are part of it.
func (d *decoder) pushPlace(f *field, subscripts string) *node {
	d.Push(f.Name)
	n := f.node.target()
	for strings.HasPrefix(subscripts, "[") && n.elem != nil && !f.Secret {
		var step string
		step, subscripts, _ = strings.Cut(subscripts[1:], "]")
		if i, err := strconv.Atoi(step); err == nil && n.isList() {
			d.Path = append(d.Path, args.Step{Index: i})
		} else {
			d.Push(step)
		}
		n = n.elem.target()
	}
	return n
}

func demandsPresence(tag string) bool {
	return strings.HasPrefix(tag, "required_") || strings.HasPrefix(tag, "skip_unless")
}

// runOwnRules runs the validate tags of a struct that has decoded itself.
func (d *decoder) runOwnRules(n *node, p unsafe.Pointer) bool {
	var failures validator.ValidationErrors
	for _, e := range n.ownEngines {
		found, _ := errors.AsType[validator.ValidationErrors](e.validator.StructCtx(d.ctx, reflect.NewAt(n.typ, p).Interface()))
		failures = append(failures, found...)
	}
	for _, failure := range failures {
		speaker := ruleSpeaker{n: &node{typ: failure.Type(), kind: kindAny}, owner: n.typ, types: gotype.Plain}
		if speaker.n.typ == nil {
			speaker.n.typ = n.typ
		} else if failure.Kind() == reflect.String {
			speaker.n.kind = kindString
		}
		name := speaker.field(n.typ, strings.TrimPrefix(failure.StructNamespace(), n.typ.Name()+"."))
		if !d.AddAt(name, args.Wrong, func() string { return speaker.say(failure.Tag(), failure.Param()) }) {
			return false
		}
	}
	return true
}
