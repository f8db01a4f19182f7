package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// Fields is the part of a value to keep, by key. A list stands for each of its
// items. Nil Fields keep everything.
type Fields map[string]Fields

// ParseFields reads paths such as "user.login". It returns nil if they name nothing.
func ParseFields(paths []string) Fields {
	root := Fields{}
	for _, path := range paths {
		root.add(jsonx.SplitPath(path))
	}
	if len(root) == 0 {
		return nil
	}
	return root
}

func (f Fields) add(steps []string) {
	if len(steps) == 0 {
		return
	}
	inner, isListed := f[steps[0]]
	switch {
	case len(steps) == 1:
		f[steps[0]] = nil
	case !isListed:
		f[steps[0]] = Fields{}
		f[steps[0]].add(steps[1:])
	case inner != nil:
		inner.add(steps[1:])
	}
}

// Keep returns the valid JSON text with only these fields. Values stay as they are written.
func (f Fields) Keep(text string) string {
	if f == nil {
		return text
	}
	return string(f.appendKept(nil, &jsonx.Scanner{Src: text}))
}

// keepInEach is Keep for each value, if text is a run of lists or objects, as JSON Lines and the output of jq are.
func (f Fields) keepInEach(text string) (kept string, isRun bool) {
	var lines []string
	for s := (jsonx.Scanner{Src: text}); !s.Done(); {
		value, ok := s.Skip(jsonx.MaxDepth)
		if !ok || value[0] != '[' && value[0] != '{' {
			return "", false
		}
		lines = append(lines, f.Keep(value))
	}
	return strings.Join(lines, "\n"), lines != nil
}

func (f Fields) topNames() string { return strings.Join(slices.Sorted(maps.Keys(f)), ", ") }

func (f Fields) appendKept(b []byte, s *jsonx.Scanner) []byte {
	switch opener := s.Peek(); {
	case f != nil && opener == '[':
		return s.AppendList(b, func(b []byte) []byte { return f.appendKept(b, s) })
	case f == nil || opener != '{':
		text, _ := s.Skip(jsonx.MaxDepth)
		return append(b, text...)
	}
	b = append(b, '{')
	start := len(b)
	for more := s.Open('}'); more; more, _ = s.Next('}') {
		key, _ := s.Key()
		inner, isKept := f[key]
		if !isKept {
			s.Skip(jsonx.MaxDepth)
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		b = inner.appendKept(append(jsonx.AppendString(b, key), ':'), s)
	}
	return append(b, '}')
}

// KeepInSchema returns the schema of what Keep leaves of a value. If isExact,
// the schema names every key that there can be, and a field that it lacks is an error.
func (f Fields) KeepInSchema(text string, isExact bool) (string, error) {
	root, err := jsonx.Parse(text, jsonx.MaxDepth)
	if err != nil {
		return "", err
	}
	n := narrower{defs: root.Get("$defs"), isExact: isExact}
	kept := n.narrow(root, f, "", 0)
	kept.Delete("$defs")
	if n.defs != nil && strings.Contains(kept.String(), `"$ref"`) {
		kept.Set("$defs", *n.defs)
	}
	return kept.String(), n.mistake
}

type narrower struct {
	defs    *jsonx.Value
	isExact bool
	mistake error
}

// maxHops ends a schema that refers to itself with no key on the way.
const maxHops = 32

// narrow builds the new schema from the keywords that stay true when keys are taken out.
func (n *narrower) narrow(s jsonx.Value, f Fields, path string, hops int) jsonx.Value {
	if f == nil {
		return s
	}
	narrowed := jsonx.NewObject()
	if s.Kind != jsonx.Object || hops > maxHops {
		return narrowed
	}
	if target := n.target(&s); target != nil {
		return n.narrow(*target, f, path, hops+1)
	}
	for _, k := range s.Items {
		switch k.Key {
		case "type", "title", "description":
			narrowed.Set(k.Key, k)
		case "items":
			narrowed.Set(k.Key, n.narrow(k, f, path, hops+1))
		case "anyOf", "oneOf":
			variants := jsonx.NewArray()
			for _, variant := range k.Items {
				variants.Items = append(variants.Items, n.narrow(variant, f, path, hops+1))
			}
			narrowed.Set("anyOf", variants)
		case "properties":
			narrowed.Set(k.Key, n.narrowProperties(&k, f, path))
		case "required":
			k.Items = slices.DeleteFunc(slices.Clone(k.Items), func(name jsonx.Value) bool { return !f.has(name.Text) })
			narrowed.Set(k.Key, k)
		}
	}
	isScalar := s.Get("type") != nil && s.TextAt("type") != "null" && s.Get("items") == nil && s.Get("properties") == nil && s.Get("additionalProperties") == nil
	if n.isExact && isScalar {
		n.mistake = fmt.Errorf("%s has no fields", cmp.Or(strings.TrimSuffix(path, "."), "the result"))
	}
	return narrowed
}

func (f Fields) has(key string) bool {
	_, ok := f[key]
	return ok
}

func (n *narrower) target(s *jsonx.Value) *jsonx.Value {
	if ref := s.TextAt("$ref"); ref != "" && n.defs != nil {
		for i, def := range n.defs.Items {
			if new(schema.Ref(def.Key)).TextAt("$ref") == ref {
				return &n.defs.Items[i]
			}
		}
	}
	return nil
}

func (n *narrower) narrowProperties(properties *jsonx.Value, f Fields, path string) jsonx.Value {
	kept := jsonx.NewObject()
	var known []string
	for _, p := range properties.Items {
		known = append(known, p.Key)
		if f.has(p.Key) {
			kept.Set(p.Key, n.narrow(p, f[p.Key], path+p.Key+".", 0))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if n.isExact && !slices.Contains(known, key) {
			n.mistake = fmt.Errorf("the result has no field %q; there it has %s%s", path+key, strings.Join(known, ", "), names.Suggest(key, known))
		}
	}
	return kept
}
