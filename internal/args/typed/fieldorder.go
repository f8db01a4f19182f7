package typed

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/gotype"
)

// Rules such as gtfield compare two fields. validator knows numbers and time.Time. For
// a type around a time, a decimal or a UUID, its answer does not depend on the values.

// relations holds whether each relation is met by an order from [gotype.Compare].
var relations = map[string]func(order int) bool{
	"eq":  func(order int) bool { return order == 0 },
	"ne":  func(order int) bool { return order != 0 },
	"gt":  func(order int) bool { return order > 0 },
	"gte": func(order int) bool { return order >= 0 },
	"lt":  func(order int) bool { return order < 0 },
	"lte": func(order int) bool { return order <= 0 },
}

// fieldRelation returns "gt" for the rules gtfield and gtcsfield, and so on. For other rules it is "".
func fieldRelation(rule string) string {
	relation, isField := strings.CutSuffix(rule, "field")
	relation = strings.TrimSuffix(relation, "cs")
	if !isField || relations[relation] == nil {
		return ""
	}
	return relation
}

// ordersFields reports whether a rule asks which of two fields is the greater.
func ordersFields(rule string) bool {
	relation := fieldRelation(rule)
	return relation != "" && relation != "eq" && relation != "ne"
}

// isMiscompared reports whether validator would compare values of t by something that a model does not see.
func isMiscompared(t reflect.Type) bool {
	if gotype.Implements(t, reflect.TypeFor[validator.Valuer]()) { // it tells validator what to compare
		return false
	}
	isList := t.Kind() == reflect.Array || t.Kind() == reflect.Slice
	return isOpaqueStruct(t) || t == gotype.Number || isList && gotype.Implements(t, gotype.TextUnmarshaler)
}

// prepareComparisons readies the engine for a rule that may compare n with another field, or says why it cannot.
func (at ruleSite) prepareComparisons(n *node, rule string) (mistake string) {
	if at.n.kind != kindConverted {
		return at.engine.prepareComparisons(n.typ, rule)
	}
	if at.engine.isUsers { // it knows nothing of the conversion
		return at.engine.prepareComparisons(at.n.typ, rule)
	}
	// A column such as pgx's Date comes to validator as a string, of which it would compare the length.
	isText := at.n.conversion.CallsMethods && n.kind == kindString
	if isText && slices.ContainsFunc(ruleNames(rule), ordersFields) {
		return orderUnknown(at.n.typ)
	}
	return at.engine.prepareComparisons(n.typ, rule)
}

// prepareComparisons readies the engine for the rules that compare a field of type t with another, or says why it cannot.
func (e *engine) prepareComparisons(t reflect.Type, rules string) (mistake string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	names := ruleNames(rules)
	compares := slices.ContainsFunc(names, func(name string) bool { return fieldRelation(name) != "" })
	orders := slices.ContainsFunc(names, ordersFields)
	switch {
	case !compares || !isMiscompared(t):
	case e.isUsers && !e.canCompare(t, orders): // it is not ours to change
		return fmt.Sprintf("your validator cannot compare values of %s; "+
			"have it turn them into numbers or times with RegisterCustomTypeFunc, or compare the fields in a Validate method", t)
	case e.isUsers:
	case orders && !gotype.HasOrder(t):
		return orderUnknown(t)
	default:
		e.compareFieldsByValue()
	}
	return ""
}

func orderUnknown(t reflect.Type) (mistake string) {
	return fmt.Sprintf("the order of %s is not known; compare the fields in a Validate method", t)
}

// ruleNames returns the names of the rules on a field itself, and not on its items.
func ruleNames(rules string) (names []string) {
	for _, rule := range rulesByLevel(rules)[0] {
		name, _ := splitRule(rule)
		names = append(names, name)
	}
	return names
}

func isRuleSeparator(r rune) bool { return r == ',' || r == '|' }

// canCompare reports whether the engine has a function that turns a t into something that it can compare, or order.
func (e *engine) canCompare(t reflect.Type, orders bool) (can bool) {
	defer func() { can = can || recover() != nil }() // only such a function can panic
	// With nothing to compare it to, the rule fails, and the failure has the type that it was given.
	// The value is in a list because validator would apply the rule to the fields of a lone struct.
	err := e.validator.VarWithValue([]any{reflect.Zero(t).Interface()}, nil, "dive,eqfield")
	failures, failed := errors.AsType[validator.ValidationErrors](err)
	if !failed {
		return true
	}
	if failures[0].Kind() == reflect.String {
		return !orders
	}
	return failures[0].Type() != t
}

// compareFieldsByValue replaces the engine's rules that compare two fields.
func (e *engine) compareFieldsByValue() {
	for relation := range relations {
		for _, rule := range []string{relation + "field", relation + "csfield"} {
			_ = e.own().RegisterValidation(rule, func(f validator.FieldLevel) bool { return meetsRule(f, rule) })
		}
	}
}

func meetsRule(f validator.FieldLevel, rule string) bool {
	relation := fieldRelation(rule)
	own := f.Field()
	other, _, _, found := f.GetStructFieldOK2()
	if !found || !other.IsValid() || !other.CanInterface() {
		return relation == "ne"
	}
	if !isMiscompared(own.Type()) {
		return passes(builtinValidator(), own.Interface(), other.Interface(), rule)
	}
	if order, ok := gotype.Compare(own, other); ok {
		return relations[relation](order)
	}
	if reflect.DeepEqual(own.Interface(), other.Interface()) {
		return relations[relation](0)
	}
	return relation == "ne"
}
