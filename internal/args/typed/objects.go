package typed

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// A fieldState is what became of one field of an object.
type fieldState uint8

const (
	unseen fieldState = iota
	given
	givenAsNull
	faulty // it has a problem; noted only where rules compare fields
)

// object decodes a struct. As a union's variant, it also has the discriminator tag.
func (d *decoder) object(n *node, p unsafe.Pointer, tag *discriminator) bool {
	o, level := n.object, len(d.Path)
	if level >= d.MaxDepth {
		return false
	}
	var few [32]fieldState
	states := few[:]
	if len(o.fields) > len(few) {
		states = make([]fieldState, len(o.fields))
	}
	d.memoryLeft -= o.pointedSize
	d.Push("")
	next, givenCount := 0, 0
	for more, ok := d.Open('}'), true; more; {
		// Keys mostly come in the order declared, so the next field is tried first.
		i := d.Match(o.tokens, next)
		if i < 0 || tag != nil {
			i, ok = d.otherKey(n, p, i, tag, states)
		}
		if ok && i >= 0 {
			f := o.fields[i]
			if states[i] != unseen {
				return false
			}
			d.Path[level].Key = f.Name
			state := given
			switch c := d.Peek(); { // the first two cases only spare the way through value
			case c == '"' && f.isPlainString:
				ok = d.string(f.node, unsafe.Add(p, f.offset))
			case jsonx.StartsNumber(c) && f.isPlainNumber:
				ok = d.number(f.node, unsafe.Add(p, f.offset))
			case f.plain && (f.required || c != 'n'):
				ok = d.value(f.node, unsafe.Add(p, f.offset))
			default:
				state, ok = d.member(o, f, p)
			}
			if state == given {
				givenCount++
			}
			states[i] = state
			next = i + 1
		}
		if ok {
			more, ok = d.Next('}')
		}
		if !ok {
			return false
		}
	}
	d.Pop()
	if givenCount == len(o.fields) && o.plain {
		return true
	}
	return d.checkGroups(o, states) && d.checkDependencies(o, states) && d.complete(o, p, states, n.ownSaysRequired)
}

// otherKey reads a key that may be escaped, unknown or a discriminator; matched
// is its field if it has been consumed already. It returns the field to decode,
// or -1 if it has dealt with the value too.
func (d *decoder) otherKey(n *node, p unsafe.Pointer, matched int, tag *discriminator, states []fieldState) (i int, ok bool) {
	var key string
	if matched >= 0 {
		key, ok = n.object.fields[matched].Name, true
	} else {
		key, ok = d.Key()
	}
	switch f := n.object.byName[key]; {
	case !ok:
	case tag != nil && key == tag.key:
		_, ok = d.Skip(0)
		ok = ok && !tag.seen
		tag.seen = true
		if f != nil {
			*(*string)(n.object.address(f, p)) = tag.name
			states[f.position] = given
		}
	case f == nil:
		d.Path[len(d.Path)-1].Key = key
		_, ok = d.skip()
		ok = ok && d.AddUnknown(func() *args.Shape { return tag.shapeOr(n) })
	default:
		return f.position, true
	}
	return -1, ok
}

// member decodes a field that is null or is not plain.
func (d *decoder) member(o *object, f *field, p unsafe.Pointer) (state fieldState, ok bool) {
	if d.Peek() == 'n' && f.readsNullAsAbsent() {
		d.Fixed(args.NullAsAbsent)
		return givenAsNull, d.Word("null")
	}
	before, outer := d.Count, d.SecretAt
	if f.Secret && outer == 0 {
		d.SecretAt = len(d.Path)
	}
	ok = d.value(f.node, o.address(f, p))
	d.SecretAt = outer
	if d.Count > before {
		return faulty, ok
	}
	return given, ok
}

func (f *field) readsNullAsAbsent() bool {
	return !f.required && (f.node.shape.Types&schema.Null == 0 || f.defaultValue != nil || f.node.nonZero)
}

// address returns where f is in the struct at p, and sets any embedded pointer on the way.
func (o *object) address(f *field, p unsafe.Pointer) unsafe.Pointer {
	if !f.ViaPointer {
		return unsafe.Add(p, f.offset)
	}
	v := reflect.NewAt(o.typ, p)
	for _, i := range f.Index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return v.Addr().UnsafePointer()
}

func (o *object) set(f *field, p unsafe.Pointer, value reflect.Value) {
	reflect.NewAt(f.Type, o.address(f, p)).Elem().Set(value)
}

// complete deals with the fields that did not come, and then runs the rules on
// the whole struct. With no states, the struct itself did not come.
func (d *decoder) complete(o *object, p unsafe.Pointer, states []fieldState, ownSaysRequired bool) bool {
	var bad []*field
	for i, f := range o.fields {
		switch {
		case states != nil && states[i] == given:
		case states != nil && states[i] == faulty:
			bad = append(bad, f)
		case states != nil && f.required && (!ownSaysRequired || f.cannotBeZero()):
			bad = append(bad, f)
			if !d.AddAt(f.Name, args.Missing, f.node.shape.Missing) {
				return false
			}
		case f.flatDefault.IsValid():
			o.set(f, p, f.flatDefault)
		case f.defaultValue != nil || f.needsFilling:
			if !d.fill(f, o.address(f, p)) {
				return false
			}
		}
	}
	for _, f := range o.unshown {
		if (f.defaultValue != nil || f.needsFilling) && !d.fill(f, o.address(f, p)) {
			return false
		}
	}
	if o.hidden != nil && !d.supply(o, p) {
		return false
	}
	return o.structRules == nil || d.runAllStructRules(o, reflect.NewAt(o.typ, p).Elem(), bad)
}

// fill gives an absent field its default, decoded afresh so that calls share no
// memory, or the defaults of the fields inside it.
func (d *decoder) fill(f *field, p unsafe.Pointer) (ok bool) {
	d.Push(f.Name)
	defer d.Pop()
	if f.defaultValue == nil {
		return d.complete(f.node.object, p, nil, false)
	}
	outer := d.Scanner
	d.Scanner = jsonx.Scanner{Src: f.defaultText}
	ok = d.afford(len(f.defaultText)) && d.value(f.node, p)
	d.Scanner = outer
	return ok
}

func (s fieldState) came() bool { return s == given || s == faulty }

func (d *decoder) checkDependencies(o *object, states []fieldState) bool {
	for _, need := range o.dependencies {
		for _, name := range need.names {
			isMissing := states[need.given.position].came() && !states[o.byName[name].position].came()
			if isMissing && !d.AddAt(name, args.Missing, func() string { return "required when " + need.given.Name + " is given" }) {
				return false
			}
		}
	}
	return true
}

func (d *decoder) checkGroups(o *object, states []fieldState) bool {
	for i := range o.groups {
		g, whole := &o.groups[i], 0
		for _, set := range g.sets {
			if !slices.ContainsFunc(set, func(f *field) bool { return !states[f.position].came() }) {
				whole++
			}
		}
		isMet := whole == 1 || whole > 1 && g.keyword != "oneOf"
		if !isMet && !d.Add(g.words) {
			return false
		}
	}
	return true
}

// A discriminator says which variant of a union an object is.
type discriminator struct {
	key, name string
	seen      bool
	shape     *args.Shape
}

func (t *discriminator) shapeOr(n *node) *args.Shape {
	if t != nil {
		return t.shape
	}
	return n.shape
}

func (d *decoder) variant(n *node, v reflect.Value) bool {
	u := n.union
	tag, read := d.Member(u.tag, d.Room())
	d.Meter.Step(read / 16)
	i := u.index(tag)
	if i < 0 {
		_, ok := d.skip()
		if tag == "" {
			return ok && d.AddAt(u.tag, args.Missing, func() string { return "required (" + args.Choices(u.names) + ")" })
		}
		return ok && d.AddAt(u.tag, args.Wrong, func() string { return d.NotInEnum(u.names, jsonx.Glance(tag)) })
	}
	variant := u.variants[i]
	if !d.afford(int(variant.target().size)) {
		return false
	}
	value := reflect.New(variant.target().typ)
	chosen := &discriminator{key: u.tag, name: u.names[i].Text, shape: n.shape.Variants[i]}
	ok := d.object(variant.target(), value.UnsafePointer(), chosen)
	if variant.kind != kindPointer {
		value = value.Elem()
	}
	v.Set(value)
	return ok
}
