package typed

import (
	"fmt"
	"reflect"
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

// prepareComparisons readies the engine for the rules in tag that compare n with another field, or says why it cannot.
func prepareComparisons(at ruleSite, n *node, tag string) (mistake string) {
	// A column such as pgx's Date comes to validator as a string, of which it would compare the length.
	isConvertedToText := at.n.kind == kindConverted && at.n.conversion.CallsMethods && n.kind == kindString
	lacksOrder := isConvertedToText || isMiscompared(n.typ) && !gotype.HasOrder(n.typ)
	for one := range strings.SplitSeq(tag, "|") {
		name, _ := splitRule(one)
		switch {
		case ordersFields(name) && lacksOrder:
			return fmt.Sprintf("the order of %s is not known; compare the fields in a Validate method", at.n.typ)
		case fieldRelation(name) != "" && isMiscompared(n.typ):
			at.engine.compareFieldsByValue()
		}
	}
	return ""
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
