package gotype

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// inherit returns the tag of a promoted field, with those that keep its embedded struct from a model.
func inherit(tag, embedded reflect.StructTag) reflect.StructTag {
	if isMarkedHidden(embedded) || isUnbound(embedded) && tag.Get("json") == "" {
		tag = `hidden:"true" ` + tag
	}
	if Has(embedded, "host") {
		tag = reflect.StructTag(fmt.Sprintf("toolbelt:%q ", "host,"+tag.Get("toolbelt"))) + tag
	}
	return tag
}

// IsHidden reports whether a field is left out of the input.
func IsHidden(tag reflect.StructTag) bool { return isMarkedHidden(tag) || isUnbound(tag) }

func isMarkedHidden(tag reflect.StructTag) bool {
	return tag.Get("jsonschema") == "-" || tag.Get("hidden") == "true" || strings.EqualFold(tag.Get("swaggerignore"), "true")
}

// isUnbound reports whether a field has no JSON name, and its framework is told not to fill it from a request.
func isUnbound(tag reflect.StructTag) bool {
	isBoundBy := func(key string) bool { return tag.Get(key) != "" && tag.Get(key) != "-" }
	isTurnedOff := tag.Get("form") == "-" || tag.Get("query") == "-" || tag.Get("uri") == "-"
	return isTurnedOff && !slices.ContainsFunc([]string{"json", "form", "query", "uri", "header", "param", "path"}, isBoundBy)
}

// CheckOwnTag returns an error if the toolbelt tag has a slip, which could make a secret public.
func CheckOwnTag(tag reflect.StructTag) error {
	options, isReadable := tag.Lookup("toolbelt")
	if !isReadable && ownTagAttempt.MatchString(string(tag)) {
		return errors.New(`its toolbelt tag is malformed; write key:"value" pairs with one space between them`)
	}
	for option := range strings.SplitSeq(options, ",") {
		if option != "" && option != "secret" && option != "host" {
			return fmt.Errorf(`unknown toolbelt option %q; the options are "secret" and "host"`, option)
		}
	}
	return nil
}

var ownTagAttempt = regexp.MustCompile(`(?i)(^|[\s,;"])toolbelt\s*[:=]\s*["']?(secret|host)`)

// Has reports whether the toolbelt tag lists option.
func Has(tag reflect.StructTag, option string) bool {
	return slices.Contains(strings.Split(tag.Get("toolbelt"), ","), option)
}
