package args

import (
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

func (r *repairer) object(v *jsonx.Value, s *Shape) {
	if r.enabled {
		r.removeWrapper(v, s)
	}
	r.members(v, s)
	if len(s.Props) > 0 {
		r.dropAbsent(v, s)
	}
}

func (r *repairer) removeWrapper(v *jsonx.Value, s *Shape) {
	wrapper, inner, isWrapped := unwrap(v, s, r.Report, r.Room(), r.parseString)
	if !isWrapped {
		return
	}
	if wrapper.Kind == jsonx.String {
		r.Fixed(jsonInString)
	}
	v.Slips = inner.Slips | wrapper.Slips
	v.Items = inner.Items
	r.Fixed(wrapperKey)
	r.slips(v)
}

// members fixes each member of v, and leaves one of each key.
func (r *repairer) members(v *jsonx.Value, s *Shape) {
	var index jsonx.KeyIndex
	kept := v.Items[:0]
	for i := 0; i < len(v.Items) && r.Meter.Err() == nil; i++ {
		m := &v.Items[i]
		r.Push(m.Key)
		r.member(m, s)
		switch first := index.Find(kept, m.Key); {
		case first < 0:
			kept = append(kept, *m)
		case r.enabled && r.Count < maxUnlisted && jsonx.Equal(&kept[first], m):
			r.Fixed(repeatedKey)
		default:
			r.Add(func() string { return TwoValues })
		}
		if r.SecretAt == len(r.Path) {
			r.SecretAt = 0
		}
		r.Pop()
	}
	v.Items = kept
}

// member fixes one key, whose step is the last of Path, and its value.
func (r *repairer) member(m *jsonx.Value, s *Shape) {
	p := s.Prop(m.Key)
	if p == nil && r.enabled {
		p, _ = s.respelled(m.Key)
	}
	if p == nil {
		r.value(m, s.Member(m.Key))
		return
	}
	if m.Key != p.Name {
		m.Key = p.Name
		r.Path[len(r.Path)-1].Key = p.Name
		r.Fixed(keySpelling)
	}
	if p.Secret && r.SecretAt == 0 {
		r.SecretAt = len(r.Path)
	}
	r.value(m, p.Shape)
}

// dropAbsent drops the optional members that only stand for "no value", and that cannot be taken as they are.
func (r *repairer) dropAbsent(v *jsonx.Value, s *Shape) {
	kept := v.Items[:0]
	for i := range v.Items {
		m := &v.Items[i]
		p := s.Prop(m.Key)
		kind := r.absence(m, p)
		r.Push(m.Key)
		if kind == "" || p.Shape.Types.Has(schema.TypeOf(m)) && p.Shape.Accepts(m, r.Report) {
			kept = append(kept, *m)
		} else {
			r.Fixed(kind)
		}
		r.Pop()
	}
	v.Items = kept
}

// absence returns the kind of fix that would drop m, the value of p, or "".
func (r *repairer) absence(m *jsonx.Value, p *Prop) (kind string) {
	switch {
	case p == nil || p.Required:
		return ""
	case m.Kind == jsonx.Null:
		return NullAsAbsent
	case !r.enabled || p.NullMatters: // it could as well mean "clear it"
		return ""
	case spellsNull(m, p.Shape):
		return emptyAsAbsent
	case r.gate.ReadOnly && isPlaceholder(m, p): // on a write, absent may mean "all of it", and 0 does not
		return emptyAsAbsent
	}
	return ""
}

// spellsNull reports whether m is null as a string. For text or a list, "None" may mean "nothing" and not "the default".
func spellsNull(m *jsonx.Value, s *Shape) bool {
	if m.Kind != jsonx.String {
		return false
	}
	takesWords := s.Types.Has(schema.String|schema.Array) && !s.Encoded
	return m.Text == "null" || m.Text == "None" && !takesWords
}

// isPlaceholder reports whether m is "", or a zero that the tool cannot tell from absent.
func isPlaceholder(m *jsonx.Value, p *Prop) bool {
	if m.Kind == jsonx.String && m.Text == "" {
		return true
	}
	isZero := false
	switch m.Kind {
	case jsonx.Bool:
		isZero = m.Text == "false"
	case jsonx.Number:
		isZero = jsonx.IsZero(m.Text)
	case jsonx.String:
		isZero = m.Text == "0s" && p.Shape.Encoded
	}
	return isZero && p.ZeroIsAbsent && p.Shape.Types.Has(schema.TypeOf(m))
}
