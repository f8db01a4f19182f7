package schema

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// restateAll restates first, and then every definition that is or becomes queued.
func (r *reader) restateAll(first ...*definition) {
	r.queue = append(r.queue, first...)
	for i := 0; i < len(r.queue); i++ {
		def := r.queue[i]
		r.current = def
		def.restated, _ = r.restate(def.source, def.place)
		def.restated.Key = def.name
	}
}

// mistake records what is wrong with the keyword in hand, unless an earlier mistake is known.
func (r *reader) mistake(words string) {
	if r.current.err == nil {
		r.current.err = errors.New("at /" + strings.Join(r.path, "/") + ": " + words)
	}
}

// oldForm notes a form that only the drafts up to last know.
func (r *reader) oldForm(at place, last draft) {
	if at.draft > last {
		r.current.nonstandard = true
	}
}

// An edit builds the restated members of a schema. Until a member changes, they
// are the original's, so that a plain 2020-12 schema is not copied.
type edit struct {
	source  []jsonx.Value
	members []jsonx.Value
	changed bool
}

// keep takes member i as it is.
func (e *edit) keep(i int) {
	if e.changed {
		e.members = append(e.members, e.source[i])
	} else {
		e.members = e.source[: i+1 : i+1]
	}
}

// replace puts any number of members in the place of the next one.
func (e *edit) replace(members ...jsonx.Value) {
	if !e.changed {
		e.members = append(make([]jsonx.Value, 0, len(e.source)), e.members...)
		e.changed = true
	}
	e.members = append(e.members, members...)
}

// restate returns the schema s in the plain subset, and whether that differs from s.
func (r *reader) restate(s *jsonx.Value, at place) (jsonx.Value, bool) {
	if s.Kind == jsonx.Bool {
		return *s, false
	}
	if s.Kind != jsonx.Object {
		r.mistake("it must be a schema: an object, true or false")
		return jsonx.NewObject().As(s.Key), true
	}
	onlyRefCounts := at.draft <= draft7 && s.Get("$ref") != nil
	e := edit{source: s.Items}
	for i := range s.Items {
		m := &s.Items[i]
		r.path = append(r.path, m.Key)
		if onlyRefCounts && m.Key != "$ref" && asserts(m.Key) {
			e.replace()
		} else if restated, differs := r.restateMember(s, m, at); differs {
			e.replace(restated...)
		} else {
			e.keep(i)
		}
		r.path = r.path[:len(r.path)-1]
	}
	if !e.changed {
		return *s, false
	}
	out := *s
	out.Items = mergeRepeated(e.members)
	if s.TrueAt("nullable") {
		allowNull(&out)
	}
	return out, true
}

// asserts is [Keyword.Asserts] for the keywords of any draft.
func asserts(name string) bool {
	return keywords[name].Asserts || name == "additionalItems" || name == "dependencies"
}

// restateMember returns what takes the place of m, a member of s, if m cannot stay as it is.
func (r *reader) restateMember(s, m *jsonx.Value, at place) (members []jsonx.Value, differs bool) {
	switch m.Key {
	case "$schema", "$anchor", "$dynamicAnchor", "$vocabulary", "$defs", "definitions":
		return nil, true
	case "$id":
		if strings.HasPrefix(m.Text, "#") {
			r.oldForm(at, draft7)
		}
		return nil, true
	case "id":
		if isOldIdentifier(m, at.draft) {
			r.oldForm(at, draft4)
			return nil, true
		}
	case "$recursiveAnchor":
		r.oldForm(at, draft2019)
		return nil, true
	case "$ref", "$dynamicRef", "$recursiveRef":
		return r.restateRef(m, at)
	case "nullable":
		r.current.nonstandard = r.current.nonstandard || m.TrueAt()
		return nil, true
	case "required":
		if m.Kind == jsonx.Bool { // it is read with the properties around it
			r.current.nonstandard = true
			return nil, true
		}
	case "properties":
		return r.restateProperties(m, at)
	case "minimum", "maximum":
		if exclusive := "exclusiveM" + m.Key[1:]; s.TrueAt(exclusive) {
			return r.restateAs(exclusive, m, at), true
		}
	case "exclusiveMinimum", "exclusiveMaximum":
		if m.Kind == jsonx.Bool {
			r.oldForm(at, draft4)
			return nil, true
		}
	case "items":
		if m.Kind == jsonx.Array {
			r.oldForm(at, draft2019)
			return r.restateTuple(m, at), true
		}
	case "additionalItems":
		if s.Get("items").Is(jsonx.Array) {
			return r.restateAs("items", m, at), true
		}
		return nil, true
	case "dependencies":
		r.oldForm(at, draft7)
		return r.restateDependencies(m, at), true
	}
	keyword, known := keywords[m.Key]
	switch {
	case !known:
		return nil, false
	case at.draft < keyword.since:
		return nil, true
	}
	return r.restateValue(m, keyword, at)
}

// restateAs restates the value of m under another keyword.
func (r *reader) restateAs(name string, m *jsonx.Value, at place) []jsonx.Value {
	members, differs := r.restateValue(m, keywords[name], at)
	if !differs {
		members = []jsonx.Value{*m}
	}
	for i := range members {
		members[i].Key = name
	}
	return members
}

// restateValue checks the form of a keyword's value, and restates the schemas in it.
func (r *reader) restateValue(m *jsonx.Value, keyword Keyword, at place) (members []jsonx.Value, differs bool) {
	if keyword.Asserts && saysNothing(m, keyword.Form) {
		r.current.nonstandard = true
		return nil, true
	}
	if keyword.Form == TypeNames && !namesTypes(m) && namesTypes(new(inLowerCase(m))) { // as Gemini's schemas have them
		r.current.nonstandard = true
		return []jsonx.Value{inLowerCase(m)}, true
	}
	if complaint := keyword.Form.complaint(m); complaint != "" && keyword.Asserts {
		r.mistake(complaint)
		return nil, true
	}
	switch keyword.Form {
	case OneSchema:
		if restated, differs := r.restate(m, r.enter(m, at)); differs {
			return []jsonx.Value{restated}, true
		}
	case SchemaList, SchemaMap:
		e := edit{source: m.Items}
		for i := range m.Items {
			item := &m.Items[i]
			r.path = append(r.path, cmp.Or(item.Key, strconv.Itoa(i)))
			if restated, differs := r.restate(item, r.enter(item, at)); differs {
				e.replace(restated)
			} else {
				e.keep(i)
			}
			r.path = r.path[:len(r.path)-1]
		}
		if e.changed {
			return []jsonx.Value{{Kind: m.Kind, Key: m.Key, Items: e.members}}, true
		}
	}
	return nil, false
}

// saysNothing reports whether the value of a keyword is how a serializer writes
// one that was never set: null in Go and Python, and [] for an empty map in PHP.
func saysNothing(m *jsonx.Value, form Form) bool {
	if m.Kind == jsonx.Null {
		return form != Data
	}
	isEmptyList := m.Kind == jsonx.Array && len(m.Items) == 0
	return isEmptyList && form == SchemaMap
}

func inLowerCase(types *jsonx.Value) jsonx.Value {
	lower := types.Clone()
	lower.Walk(func(name *jsonx.Value) { name.Text = strings.ToLower(name.Text) })
	return lower
}

func (r *reader) restateRef(m *jsonx.Value, at place) (members []jsonx.Value, differs bool) {
	if m.Kind != jsonx.String {
		r.mistake("it must be a string")
		return nil, true
	}
	address, err := r.resolve(m, at)
	if err != nil {
		r.mistake(err.Error())
		return nil, true
	}
	return []jsonx.Value{jsonx.NewString(address).As("$ref")}, m.Key != "$ref" || address != m.Text
}

// restateProperties also reads "required": true inside a property, as draft 3 wrote it.
func (r *reader) restateProperties(m *jsonx.Value, at place) (members []jsonx.Value, differs bool) {
	members, differs = r.restateValue(m, keywords[m.Key], at)
	if len(members) == 0 { // a property with that form would have changed
		return nil, differs
	}
	var required []string
	for i := range m.Items {
		if m.Items[i].TrueAt("required") {
			required = append(required, m.Items[i].Key)
		}
	}
	if required != nil {
		members = append(members, jsonx.NewStrings(required).As("required"))
	}
	return members, true
}

func (r *reader) restateTuple(m *jsonx.Value, at place) []jsonx.Value {
	if len(m.Items) == 0 {
		return nil
	}
	return r.restateAs("prefixItems", m, at)
}

// restateDependencies splits the old keyword into the two that replaced it.
func (r *reader) restateDependencies(m *jsonx.Value, at place) (members []jsonx.Value) {
	if m.Kind != jsonx.Object {
		r.mistake("it must be an object")
		return nil
	}
	names, schemas := jsonx.NewObject(), jsonx.NewObject()
	for i := range m.Items {
		item := &m.Items[i]
		if item.Kind == jsonx.Array {
			names.Items = append(names.Items, *item)
		} else {
			restated, _ := r.restate(item, r.enter(item, at))
			schemas.Items = append(schemas.Items, restated)
		}
	}
	if len(names.Items) > 0 {
		members = r.restateAs("dependentRequired", &names, at)
	}
	if len(schemas.Items) > 0 {
		members = append(members, schemas.As("dependentSchemas"))
	}
	return members
}

// mergeRepeated deals with a keyword that restating has produced twice, as from
// $ref beside $dynamicRef. The second goes under allOf.
func mergeRepeated(members []jsonx.Value) []jsonx.Value {
	merged := jsonx.NewObject(members[:0]...)
	var others []jsonx.Value
	for _, m := range members {
		var first *jsonx.Value
		if keywords[m.Key].Asserts {
			first = merged.Get(m.Key)
		}
		switch {
		case first == nil:
			merged.Items = append(merged.Items, m)
		case m.Key == "required":
			first.Items = slices.Concat(first.Items, m.Items)
		default:
			others = append(others, jsonx.NewObject(m))
		}
	}
	if others != nil {
		merged.Set("allOf", jsonx.NewArray(slices.Concat(merged.ItemsAt("allOf"), others)...))
	}
	return merged.Items
}

// allowNull gives OpenAPI's "nullable": true its meaning. s has members of its own.
func allowNull(s *jsonx.Value) {
	null := jsonx.NewString("null")
	mayRefuseNull := func(m jsonx.Value) bool {
		keyword := keywords[m.Key]
		return keyword.Asserts && keyword.About == Any && m.Key != "type" && m.Key != "enum"
	}
	if slices.ContainsFunc(s.Items, mayRefuseNull) {
		var assertions, rest []jsonx.Value
		for _, m := range s.Items {
			if keywords[m.Key].Asserts {
				assertions = append(assertions, m)
			} else {
				rest = append(rest, m)
			}
		}
		s.Items = append(rest, jsonx.NewArray(jsonx.NewObject(assertions...), jsonx.Nest("type", null)).As("anyOf"))
		return
	}
	switch types := s.Get("type"); {
	case Declared(types).Has(Null):
	case types.Kind == jsonx.Array:
		types.Items = append(slices.Clip(types.Items), null)
	default:
		s.Set("type", jsonx.NewArray(types.As(""), null))
	}
	isNull := func(v jsonx.Value) bool { return v.Kind == jsonx.Null }
	if enum := s.Get("enum"); enum != nil && !slices.ContainsFunc(enum.Items, isNull) {
		enum.Items = append(slices.Clip(enum.Items), jsonx.Value{})
	}
}
