package args

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// SentSecrets returns the values of the secret fields as they stand in text, which need not pass.
func SentSecrets(text string, shapes []*Shape, depth int, meter *deadline.Meter) (secrets []string) {
	findSecrets(text, shapes, depth, meter, func(start, end int) { secrets = appendLeaves(secrets, text[start:end]) })
	return secrets
}

// appendLeaves appends the strings and numbers in a valid value.
func appendLeaves(leaves []string, value string) []string {
	for s := (jsonx.Scanner{Src: value}); s.Pos < len(value); {
		c := value[s.Pos]
		if c != '"' && !jsonx.StartsNumber(c) {
			s.Pos++
			continue
		}
		token, _ := s.Skip(0)
		isKey := s.Byte(':')
		switch {
		case isKey:
		case c == '"':
			leaves = appendWithDecoded(leaves, jsonx.Unquote(token))
		case !jsonx.IsZero(token):
			leaves = append(leaves, token)
		}
	}
	return leaves
}

// appendWithDecoded appends a secret and, if it is base64 for a text, that text. JSON
// spells bytes so, and what a server echoes is the bytes.
func appendWithDecoded(secrets []string, secret string) []string {
	const shortest = 4 // a shorter text would be there by chance
	digits := toStandardBase64.Replace(secret)
	decoded, err := base64.RawStdEncoding.DecodeString(digits)
	if err == nil && len(decoded) >= shortest && utf8.Valid(decoded) {
		return append(secrets, secret, string(decoded))
	}
	return append(secrets, secret)
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// Mask replaces the value of each secret field in text, which is valid JSON.
func Mask(text string, shapes []*Shape, meter *deadline.Meter) string {
	var b strings.Builder
	done := 0 // text[:done] is in b
	findSecrets(text, shapes, jsonx.MaxDepth, meter, func(start, end int) {
		b.WriteString(text[done:start])
		b.WriteString(`"` + safetext.Redacted + `"`)
		done = end
	})
	if done == 0 {
		return text
	}
	b.WriteString(text[done:])
	return b.String()
}

// findSecrets calls found with the place of each secret value, in order, up to any error in text.
func findSecrets(text string, shapes []*Shape, depth int, meter *deadline.Meter, found func(start, end int)) {
	f := secretFinder{Scanner: jsonx.Scanner{Src: text}, shapes: slices.Clone(shapes), meter: meter, found: found}
	f.value(0, false, depth)
}

type secretFinder struct {
	jsonx.Scanner
	shapes []*Shape // a stack: for each open value, the shapes that it may have
	meter  *deadline.Meter
	found  func(start, end int)
}

// value walks a value that may have any of the shapes from base on, and pops them.
func (f *secretFinder) value(base int, isSecret bool, depth int) bool {
	defer func() { f.shapes = f.shapes[:base] }()
	for i := base; i < len(f.shapes); i++ {
		isSecret = isSecret || f.shapes[i].Secret
		for _, variant := range f.likelyVariants(f.shapes[i], depth) {
			if !f.rulesOut(variant, depth) {
				f.shapes = append(f.shapes, variant)
			}
		}
	}
	if !f.meter.Step(1 + len(f.shapes) - base) {
		return false
	}
	opener := f.Peek()
	isContainer := opener == '{' || opener == '['
	mayHoldSecrets := !isSecret && len(f.shapes) > base
	if isContainer && mayHoldSecrets && depth > 0 {
		return f.items(base, opener, depth-1)
	}
	start := f.Pos
	_, ok := f.Skip(depth)
	if ok && isSecret {
		f.found(start, f.Pos)
	}
	return ok
}

// minIndexed is the fewest variants that are worth an index.
const minIndexed = 32

// IndexVariants spares the search for secrets a look at each of many variants, if one key tells them all apart.
func (s *Shape) IndexVariants() {
	if len(s.Variants) < minIndexed {
		return
	}
	byTag := map[string][]*Shape{}
	for _, variant := range s.Variants {
		tag := variant.tag()
		if tag == nil || s.tagKey != "" && tag.Name != s.tagKey {
			return
		}
		s.tagKey = tag.Name
		value := names.Fold(tag.Shape.Enum[0].Text)
		byTag[value] = append(byTag[value], variant)
	}
	s.byTag = byTag
}

// likelyVariants returns the variants of s that the value at Pos may be. Without
// its tag it is none of those in an index. If repair finds the tag, the search is made again.
func (f *secretFinder) likelyVariants(s *Shape, depth int) []*Shape {
	if s.byTag == nil {
		return s.Variants
	}
	if f.Peek() != '{' {
		return nil
	}
	tag, read := f.Member(s.tagKey, depth)
	if !f.meter.Step(read/16) || !strings.HasPrefix(tag, `"`) {
		return nil
	}
	return s.byTag[names.Fold(jsonx.Unquote(tag))]
}

// rulesOut reports whether the value at Pos is tagged as another variant. What is
// secret in one variant may be just what an approver must see in the next.
func (f *secretFinder) rulesOut(variant *Shape, depth int) bool {
	p := variant.tag()
	if p == nil || f.Peek() != '{' {
		return false
	}
	tag, read := f.Member(p.Name, depth)
	return f.meter.Step(read/16) && tag != "" && p.rulesOut(new(jsonx.Glance(tag)))
}

// tag returns the first property that is a tag, or nil.
func (s *Shape) tag() *Prop {
	for i := range s.Props {
		if s.Props[i].isTag() {
			return &s.Props[i]
		}
	}
	return nil
}

func (f *secretFinder) items(base int, opener byte, depth int) bool {
	closer := jsonx.CloserOf(opener)
	top := len(f.shapes)
	for i, more := 0, f.Open(closer); more; i++ {
		key, ok := "", true
		if opener == '{' {
			key, ok = f.Key()
		}
		isSecret := false
		for _, s := range f.shapes[base:top] {
			inner := s.Item(i)
			if opener == '{' {
				inner = s.Member(key)
				isSecret = isSecret || s.Prop(key) != nil && s.Prop(key).Secret
			}
			if inner != Anything && !slices.Contains(f.shapes[top:], inner) {
				f.shapes = append(f.shapes, inner)
			}
		}
		if !ok || !f.value(top, isSecret, depth) {
			return false
		}
		more, ok = f.Next(closer)
		if !ok {
			return false
		}
	}
	return true
}

// PathShape returns a shape that marks the value at the keys of path as secret.
// A list on the way stands for each of its items.
func PathShape(path []string) *Shape {
	if len(path) == 0 {
		return &Shape{Secret: true}
	}
	s := new(Shape)
	s.Items = s
	s.SetProps([]Prop{{Name: path[0], Shape: PathShape(path[1:])}})
	return s
}
