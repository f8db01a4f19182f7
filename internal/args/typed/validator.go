package typed

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/names"
)

var undefinedRule = regexp.MustCompile(`^Undefined validation function '(.*)' on field`)

// probe runs a tag now, and returns the complaint with which validator would
// have panicked during some later call.
func probe(v *validator.Validate, value any, tag string) (mistake string) {
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		mistake = "validator cannot use it here: " + fmt.Sprint(p)
		if m := undefinedRule.FindStringSubmatch(fmt.Sprint(p)); m != nil {
			known := slices.Concat(slices.Sorted(maps.Keys(comparisons)), slices.Sorted(maps.Keys(paramPhrases)),
				slices.Sorted(maps.Keys(textRules)), []string{"required", "omitempty", "unique", "dive", "datetime"})
			mistake = fmt.Sprintf("there is no rule %q", m[1])
			if names.Suggest(m[1], known) == "" {
				mistake += "; register it on a validator of your own and pass that with the option Validator"
			}
			mistake += names.Suggest(m[1], known)
		}
	}()
	_ = v.Var(value, tag)
	return ""
}

// panics returns what f panics with, or nil.
func panics(f func()) (p any) {
	defer func() { p = recover() }()
	f()
	return nil
}

// passes runs a tag on a value. A rule that panics, as one may for a value
// inside an interface, has failed.
func passes(v *validator.Validate, value, parent any, tag string) (ok bool) {
	defer func() { _ = recover() }()
	return v.VarWithValue(value, parent, tag) == nil
}

// misfit says why one of validator's rules can never work on n, or returns "".
func (c *compiler) misfit(e *engine, n *node, owner reflect.Type, tag string) string {
	if n.kind == kindAny || isOpaqueStruct(n.typ) && e.isUsers {
		return "" // it depends on the value, or on a type function of the user's
	}
	for one := range strings.SplitSeq(tag, "|") {
		name, param := splitRule(one)
		textOnly := textRules[name].format != "" || strings.HasPrefix(name, "alpha") || strings.HasSuffix(name, "swith") ||
			name == "contains" || name == "e164" || name == "datetime"
		switch {
		case isConditional(name):
			if p := panics(func() { _ = builtinValidator().VarWithValue("", reflect.New(owner).Interface(), one) }); p != nil {
				return fmt.Sprint("validator cannot use it here: ", p)
			}
		case name == "isdefault" || name == "required":
		case n.kind == kindNumber && isComparison(name):
			return `validator would count the digits of a json.Number; use jsonschema:"minimum=...,maximum=..."`
		case name == "oneof" && !n.isPlainScalar() && n.typ.Kind() != reflect.String:
			return `validator would compare the Go value, not its text; use jsonschema:"enum=a,enum=b"`
		case name == "datetime" && time.Unix(0, 0).UTC().Format(param) == param:
			return "it needs a layout of package time, such as 2006-01-02"
		case kindsDiffer(n, owner, name, param):
			return "validator compares only fields of the same kind; give both one type"
		case isOpaqueStruct(n.typ) && !c.looksAtOthers(n, one) && name != "validateFn":
			return fmt.Sprintf("it does not apply to the struct %s; check the value in a Validate method", n.typ)
		case textOnly && n.typ.Kind() != reflect.String && !n.typ.Implements(reflect.TypeFor[fmt.Stringer]()):
			if n.isCollection() {
				return `it is for strings; put "dive" before it to apply it to each item`
			}
			return fmt.Sprintf("it is for strings, and this is %s", n.typ)
		case n.kind == kindFloat && isComparison(name) && strings.ContainsAny(strings.ToLower(param), "n"):
			return "it needs a finite number"
		case c.looksAtOthers(n, one) || isOpaqueStruct(n.typ): // a sample of the one value would prove nothing
		case name == "unique" && param == "" && n.isList(): // the decoder checks it
		default:
			if mistake := probe(builtinValidator(), sample(n.typ), one); mistake != "" {
				return mistake
			}
		}
	}
	return ""
}

func kindsDiffer(n *node, owner reflect.Type, name, param string) bool {
	other, ok := owner.FieldByName(param)
	if !ok || fieldRelation(name) == "" {
		return false
	}
	t := other.Type
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() != n.typ.Kind() && gotype.IsScalar(t)
}

// sample returns a value of t on which a rule has something to look at.
func sample(t reflect.Type) any {
	if t.Kind() == reflect.Slice {
		return reflect.MakeSlice(t, 1, 1).Interface()
	}
	return reflect.Zero(t).Interface()
}
