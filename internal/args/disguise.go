package args

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A schema that says nothing of other keys accepts "LIMIT": 500 whatever its rule
// on "limit", and accepts {"arguments": {...}} whatever is inside. Such keys are
// disguises of declared ones, so they go to repair like any other slip.

var wrapperKeys = []string{"arguments", "args", "parameters", "params", "input", "properties"}

// NoteUndeclared must be called with each key that a checker accepts though s does not declare it.
func (r *Report) NoteUndeclared(key string, s *Shape) {
	if r.mayBeDisguised || s.Others != Unsaid {
		return
	}
	_, isRespelled := s.respelled(key)
	r.mayBeDisguised = isRespelled || key == callKey || r.isWrapperKey(key, len(r.Path) <= 1)
}

// callKey holds the name and the arguments in a whole call of OpenAI's.
const callKey = "function"

// isWrapperKey reports whether key may only wrap arguments. Below the root, the tool's name is a key like any other.
func (r *Report) isWrapperKey(key string, atRoot bool) bool {
	isToolName := r.gate != nil && key == r.gate.Names[0]
	return slices.Contains(wrapperKeys, key) || atRoot && isToolName
}

// reportDisguises adds a problem for each disguise in text.
func reportDisguises(text string, root *Shape, r *Report) {
	p := jsonx.Parser{Scanner: jsonx.Scanner{Src: text}, MaxValues: maxValues}
	tree, ok := p.Value(r.MaxDepth)
	r.Path = r.Path[:0]
	switch {
	case p.Values() > maxValues:
		r.Add(func() string {
			return "the arguments hold too many values, and a key that is not declared; send only declared keys"
		})
	case ok:
		findDisguises(&tree, root, r)
	}
}

// findDisguises adds a problem for each key in v that hides a declared one from its rules.
func findDisguises(v *jsonx.Value, s *Shape, r *Report) {
	if len(v.Items) == 0 || s == Anything || !r.Meter.Step(len(v.Items)) {
		return
	}
	before := r.Count
	findDisguisesInVariants(v, s, r)
	if r.Count > before {
		return
	}
	isOpen := v.Kind == jsonx.Object && s.Others == Unsaid
	if isOpen {
		wrapper, _, isWrapped := unwrap(v, s, r, r.Room(), r.glanceInString)
		if !isWrapped && len(r.Path) == 0 {
			wrapper, isWrapped = wrapperAmongOthers(v, s, r)
		}
		if isWrapped {
			r.AddAt(wrapper.Key, Unknown, func() string { return "unknown field; send what it holds without this wrapper" })
			return
		}
	}
	for i := 0; i < len(v.Items) && !r.Full(); i++ {
		m := &v.Items[i]
		if v.Kind == jsonx.Array {
			r.PushIndex(i)
			findDisguises(m, s.Item(i), r)
			r.Pop()
			continue
		}
		r.Push(m.Key)
		declaredByVariant := slices.ContainsFunc(s.Variants, func(variant *Shape) bool { return variant.Declares(m.Key) })
		if _, isRespelled := s.respelled(m.Key); isRespelled && isOpen && !declaredByVariant {
			r.AddUnknown(func() *Shape { return s })
		}
		findDisguises(m, s.Member(m.Key), r)
		r.Pop()
	}
}

// wrapperAmongOthers returns a member of the root v that holds declared keys, if v itself has none or is
// a whole call. The tool would run without any of them. The other members may be data, so it is not repaired.
func wrapperAmongOthers(v *jsonx.Value, root *Shape, r *Report) (wrapper *jsonx.Value, found bool) {
	isWholeCall := r.gate.isNamedIn(v) || r.gate.isNamedIn(v.Get(callKey))
	if root.meansAnyOf(v) && !isWholeCall {
		return nil, false
	}
	for i := range v.Items {
		m := &v.Items[i]
		inner := m
		switch {
		case root.Declares(m.Key):
			continue
		case m.Key == callKey:
			inner = argumentsOfCall(m)
		case !r.isWrapperKey(m.Key, true):
			continue
		}
		if inner.Is(jsonx.String) && opensContainer(inner.Text) {
			parsed, _ := r.glanceInString(inner.Text, r.Room())
			inner = &parsed
		}
		if inner.Is(jsonx.Object) && root.meansAnyOf(inner) {
			return m, true
		}
	}
	return nil, false
}

// argumentsOfCall returns the first member of call with a wrapper's key, or nil.
func argumentsOfCall(call *jsonx.Value) *jsonx.Value {
	for _, key := range wrapperKeys {
		if arguments := call.Get(key); arguments != nil {
			return arguments
		}
	}
	return nil
}

// meansAnyOf reports whether s declares a key of the object v, in any spelling.
func (s *Shape) meansAnyOf(v *jsonx.Value) bool {
	return slices.ContainsFunc(v.Items, func(m jsonx.Value) bool {
		_, isRespelled := s.respelled(m.Key)
		return isRespelled || s.Declares(m.Key)
	})
}

// findDisguisesInVariants reports v only if it is disguised in every variant that accepts it.
func findDisguisesInVariants(v *jsonx.Value, s *Shape, r *Report) {
	var plain []*Shape
	var found *Report
	for _, variant := range s.Variants {
		if !variant.Types.Has(schema.TypeOf(v)) || variant.rulesOut(v) {
			continue
		}
		fork := r.Fork(r.MaxListed)
		findDisguises(v, variant, fork)
		switch {
		case fork.Count == 0:
			plain = append(plain, variant)
		case found == nil && variant.Accepts(v, r):
			found = fork
		}
	}
	if found != nil && !slices.ContainsFunc(plain, func(variant *Shape) bool { return variant.Accepts(v, r) }) {
		r.Adopt(found)
	}
}

func isDisguised(v *jsonx.Value, s *Shape, r *Report) bool {
	fork := r.Fork(0)
	findDisguises(v, s, fork)
	return fork.Count > 0
}

// A stringParser reads the JSON that stood in a string.
type stringParser func(text string, depth int) (jsonx.Value, bool)

// glanceInString is a [stringParser] for a value that will not be kept.
func (r *Report) glanceInString(text string, depth int) (jsonx.Value, bool) {
	if !r.Meter.Step(len(text)) {
		return jsonx.Value{}, false
	}
	p := jsonx.Parser{Scanner: jsonx.Scanner{Src: text}, Tolerant: true, InString: true, MaxValues: maxValues}
	return wholeValue(&p, depth)
}

// unwrap returns the object inside v, and the member that holds it, if v is only a wrapper.
func unwrap(v *jsonx.Value, s *Shape, r *Report, depth int, parse stringParser) (wrapper *jsonx.Value, inner jsonx.Value, ok bool) {
	declaresNothing := len(s.Props) == 0 && s.Others != Closed
	if declaresNothing || s.Others == Welcome || depth < 1 {
		return nil, inner, false
	}
	wrapper = soleWrapper(v, s, r)
	if wrapper == nil {
		return nil, inner, false
	}
	inner = *wrapper
	if inner.Kind == jsonx.String && opensContainer(inner.Text) {
		inner, ok = parse(inner.Text, depth)
		if !ok {
			return nil, inner, false
		}
	}
	// Beside a wrapper, a "name" that the tool declares may be an argument.
	mayLoseName := len(v.Items) > 1 && s.Resembles("name") && inner.Get("name") == nil
	if inner.Kind != jsonx.Object || mayLoseName {
		return nil, inner, false
	}
	if s.Others == Closed && len(inner.Items) == 0 || s.meansAnyOf(&inner) {
		return wrapper, inner, true
	}
	_, inner, ok = unwrap(&inner, s, r, min(depth-1, 3), parse)
	return wrapper, inner, ok
}

// soleWrapper returns the one member of v that is a wrapper key which s does not
// declare. Beside it may stand only the rest of a whole call to this very tool, or a schema's type.
func soleWrapper(v *jsonx.Value, s *Shape, r *Report) (wrapper *jsonx.Value) {
	if len(v.Items) > 4 {
		return nil
	}
	atRoot := len(r.Path) == 0
	namesThisTool := atRoot && r.gate.isNamedIn(v)
	for i := range v.Items {
		m := &v.Items[i]
		switch {
		case wrapper == nil && r.isWrapperKey(m.Key, atRoot) && !s.Declares(m.Key) && !s.Resembles(m.Key):
			wrapper = m
		case namesThisTool && m.Key == "name" && m.Text == v.TextAt("name"):
		case namesThisTool && m.Key == "type" && m.Text == "function" && !s.Resembles("type"):
		case namesThisTool && m.Key == "id" && callID.MatchString(m.Text):
		case atRoot && m.Key == "type" && m.Text == "object" && !s.Resembles("type") && holdsValues(v.Get("properties")):
		default:
			return nil
		}
	}
	return wrapper
}

// callID matches the ids that providers give to calls.
var callID = regexp.MustCompile(`^(call|toolu|tooluse|fc)_\w+$`)

// holdsValues reports whether the properties of what looks like a schema are filled in, and not an echo of one.
func holdsValues(properties *jsonx.Value) bool {
	isObject := func(m jsonx.Value) bool { return m.Kind == jsonx.Object }
	return properties.Is(jsonx.Object) && len(properties.Items) > 0 && !slices.ContainsFunc(properties.Items, isObject)
}

// isNamedIn reports whether the "name" of call is the gate's tool. Either may be nil.
func (g *Gate) isNamedIn(call *jsonx.Value) bool {
	if g == nil || !call.Get("name").Is(jsonx.String) {
		return false
	}
	return slices.ContainsFunc(ToolNames(call.TextAt("name")), func(form string) bool {
		return form != "" && (strings.EqualFold(form, g.Names[0]) || strings.EqualFold(form, g.Names[1]))
	})
}
