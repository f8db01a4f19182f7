package typed

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// comparisons holds each relation in words.
var comparisons = map[string]struct{ ofQuantity, ofTime string }{
	"min": {"be at least", "not be before"}, "gte": {"be at least", "not be before"}, "gt": {"be greater than", "be after"},
	"max": {"be at most", "not be after"}, "lte": {"be at most", "not be after"}, "lt": {"be less than", "be before"},
	"eq": {"equal", "equal"}, "len": {"equal", "equal"}, "ne": {"not equal", "not equal"},
}

var paramPhrases = map[string]string{
	"startswith": "start with", "endswith": "end with", "startsnotwith": "not start with", "endsnotwith": "not end with",
	"contains": "contain", "containsrune": "contain", "containsany": "contain one of the characters",
	"excludes": "not contain", "excludesrune": "not contain", "excludesall": "not contain any of the characters",
	"eq_ignore_case": "equal, in any letter case,", "ne_ignore_case": "not equal, in any letter case,",
	"mimetype": "be the path of a file of the type", "postcode_iso3166_alpha2": "be a postcode of the country", "spicedb": "be a SpiceDB",
	"oneof": "be one of", "oneofci": "be, in any letter case, one of", "noneof": "be none of", "noneofci": "be, in any letter case, none of",
}

// presencePhrases holds how a conditional rule joins the fields that it names, and what it says of them.
var presencePhrases = map[string][2]string{
	"with": {" or ", "given"}, "with_all": {" and ", "given"}, "without": {" or ", "absent"}, "without_all": {" and ", "absent"},
}

// A ruleSpeaker words rules with JSON names, and notes a field that is not there.
type ruleSpeaker struct {
	n     *node
	owner reflect.Type
	types *gotype.Index

	// These are what it has noticed while speaking.
	mistake   string
	aboutSize bool
}

// sayTag says a rule as the rest of a sentence about the value: "must be after start".
func (s *ruleSpeaker) sayTag(tag string) string {
	var options []string
	for one := range strings.SplitSeq(tag, "|") {
		option := s.say(splitRule(one))
		if len(options) > 0 {
			option = strings.TrimPrefix(option, "must ")
		}
		options = append(options, option)
	}
	return strings.Join(options, ", or ")
}

func isComparison(name string) bool {
	_, known := comparisons[name]
	return known
}

// comparesSizes reports whether validator applies the relation to the length of n, and not to its value.
func comparesSizes(n *node, relation string) bool {
	if n.kind == kindString {
		return relation != "eq" && relation != "ne"
	}
	return n.kind == kindBytes || n.kind == kindRef || n.isCollection()
}

// comparison words a relation to param, which is a value or else the name of a field.
func (s *ruleSpeaker) comparison(relation, param string, namesAField bool) string {
	_, wrapsTime := gotype.ClockIn(reflect.New(s.n.typ).Elem())
	isTime := wrapsTime || s.n.typ.ConvertibleTo(gotype.Time)
	phrase := comparisons[relation].ofQuantity
	if isTime {
		phrase = comparisons[relation].ofTime
	}
	switch {
	case namesAField && s.aboutSize:
		return "its length must " + phrase + " that of " + s.field(s.owner, param)
	case namesAField:
		return "must " + phrase + " " + s.field(s.owner, param)
	case isTime:
		return "must " + phrase + " now"
	case s.n.kind == kindBytes:
		return "its size in bytes must " + phrase + " " + param
	case s.aboutSize:
		return "its length must " + phrase + " " + param
	case s.n.kind == kindString:
		return "must " + phrase + " " + jsonx.Quote(param)
	}
	return "must " + phrase + " " + param
}

func (s *ruleSpeaker) say(name, param string) string {
	relation := strings.TrimSuffix(strings.TrimSuffix(name, "field"), "cs")
	comparesText := s.n.kind == kindString && strings.HasSuffix(name, "csfield")
	s.aboutSize = isComparison(relation) && comparesSizes(s.n, relation) && !comparesText
	switch {
	case name == "required":
		return "must not be empty or zero"
	case name == "isdefault":
		return "must be empty or zero"
	case isConditional(name):
		return s.condition(name, gotype.ListedWords(param))
	case isComparison(relation):
		return s.comparison(relation, param, relation != name)
	case name == "fieldcontains":
		return "must contain the value of " + s.field(s.owner, param)
	case name == "fieldexcludes":
		return "must not contain the value of " + s.field(s.owner, param)
	case name == "postcode_iso3166_alpha2_field":
		return "must be a postcode of the country in " + s.field(s.owner, param)
	case name == "unique":
		return s.unique(param)
	case name == "datetime" && layoutFormats[param] == "date-time":
		return "must be " + args.Timestamp
	case name == "datetime":
		return "must be written like " + jsonx.Quote(time.Date(2027, 1, 31, 15, 4, 5, 0, time.UTC).Format(param))
	case paramPhrases[name] != "" && strings.Contains(name, "oneof"):
		return "must " + paramPhrases[name] + " " + strings.Join(gotype.ListedWords(param), ", ")
	case paramPhrases[name] != "" && (param != "" || textRules[name].noun == ""):
		return "must " + paramPhrases[name] + " " + jsonx.Quote(param)
	case textRules[name].noun != "":
		return "must be " + textRules[name].noun
	case param != "":
		name += "=" + param
	}
	return "must pass the " + jsonx.Quote(name) + " check"
}

func (s *ruleSpeaker) unique(param string) string {
	switch {
	case param == "":
		return "must not repeat a value"
	case s.n.isList() || s.n.kind == kindMap:
		return "must not repeat a value of " + s.field(s.n.elem.target().typ, param)
	}
	return "must differ from " + s.field(s.owner, param)
}

func (s *ruleSpeaker) condition(name string, params []string) string {
	effect, trigger, _ := strings.Cut(name, "_")
	effect = map[string]string{"required": "required", "skip": "required", "excluded": "must be left out"}[effect]
	var clauses []string
	if phrase, ok := presencePhrases[trigger]; ok && len(params) > 0 {
		for _, param := range params {
			clauses = append(clauses, s.field(s.owner, param)+" is "+phrase[1])
		}
		return effect + " when " + strings.Join(clauses, phrase[0])
	}
	if len(params) == 0 || len(params)%2 != 0 {
		s.mistake = "it needs field names, each with a value for _if and _unless"
		return effect
	}
	for pair := range slices.Chunk(params, 2) {
		clauses = append(clauses, s.field(s.owner, pair[0])+" is "+strings.ReplaceAll(pair[1], "'", `"`))
	}
	if trigger == "if" || name == "skip_unless" {
		return effect + " when " + strings.Join(clauses, " and ")
	}
	return effect + " unless " + strings.Join(clauses, " or ")
}

// field turns a Go path such as Range.Start into its JSON path.
func (s *ruleSpeaker) field(t reflect.Type, goPath string) string {
	var path []string
	for step := range strings.SplitSeq(goPath, ".") {
		goName, _, indexed := strings.Cut(step, "[")
		for t.Kind() == reflect.Pointer || gotype.IsNullable(t) {
			if t.Kind() == reflect.Pointer {
				t = t.Elem()
			} else {
				t = t.Field(gotype.NullableValue).Type
			}
		}
		var f reflect.StructField
		if t.Kind() == reflect.Struct {
			f, _ = t.FieldByName(goName)
		}
		if f.Type == nil {
			s.mistake = fmt.Sprintf("%s has no field %q; name the field as it is in Go", cmp.Or(t.Name(), "the struct"), goName)
			return goPath
		}
		list := s.types.Of(t).Fields
		if at := slices.IndexFunc(list, func(g gotype.Field) bool { return slices.Equal(g.Index, f.Index) }); at >= 0 {
			path = append(path, list[at].Name+strings.TrimPrefix(step, goName))
		}
		t = f.Type
		if indexed {
			break
		}
	}
	return cmp.Or(strings.Join(path, "."), "a value that the host sets")
}
