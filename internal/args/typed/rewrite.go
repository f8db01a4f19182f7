package typed

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// maxDefaultsBytes bounds what defaults may add to the text, as they do to every {} in a list.
const maxDefaultsBytes = 32 << 20

// Rewrite implements [args.Checker]. Fields come in the order declared. Defaults
// that would add more than [maxDefaultsBytes] are left out.
//
// It works from the text, not from the Go value, because a type need not
// marshal all that it holds, and two different calls must never look alike.
func (c *Checker) Rewrite(text string, supplied []any, purpose args.Purpose, meter *deadline.Meter) (string, error) {
	w := rewriter{Scanner: jsonx.Scanner{Src: text}, types: c.types, purpose: purpose, meter: meter, defaultsLeft: maxDefaultsBytes}
	out := w.value(make([]byte, 0, len(text)+64), c.root)
	defaultsFit := w.defaultsLeft >= 0
	if !defaultsFit {
		w.Scanner = jsonx.Scanner{Src: text}
		out = w.value(out[:0], c.root)
	}
	if meter.Err() != nil {
		return "", meter.Err()
	}
	for i, value := range supplied {
		f := c.root.target().object.hidden[i]
		member, err := jsonx.Marshal(value)
		if err != nil && purpose == args.ToCompare { // as for a client; its fingerprint has what can be compared
			continue
		}
		if err != nil {
			return "", fmt.Errorf("supplied argument %s: %w", f.Name, err)
		}
		if purpose == args.ToShow && (f.Secret || c.types.Of(f.Type).HoldsSecrets()) {
			member = jsonx.NewString(safetext.Redacted)
		}
		out = jsonx.AddMember(out, member.As(f.Name))
	}
	if !defaultsFit && purpose != args.ToShow { // the schema has them, so a change in one still shows
		out = append(out, c.schema...)
	}
	return string(out), nil
}

// A rewriter reads arguments that have passed. Once its meter has stopped, its output is of no use.
type rewriter struct {
	jsonx.Scanner
	types        *gotype.Index
	purpose      args.Purpose
	meter        *deadline.Meter
	defaultsLeft int // in bytes
}

func (w *rewriter) value(b []byte, n *node) []byte {
	item := func(b []byte) []byte { return w.value(b, n.elem) }
	seesSpelling := n.kind == kindRaw || n.kind == kindCustom || n.kind == kindNumber
	switch {
	case w.Peek() == 'n' || !w.meter.Step(1), seesSpelling && w.purpose == args.ToTellApart:
		raw, _ := w.Skip(jsonx.MaxDepth)
		return append(b, raw...)
	case seesSpelling:
		return w.AppendRespelled(b, jsonx.Spelling{})
	case n.kind >= kindPointer:
		return w.value(b, n.elem)
	case n.layout != nil && w.purpose != args.ToShow: // under another layout or zone, the text is another time
		text, _ := w.String()
		t, _ := n.layout.Parse(text)
		return jsonx.AppendString(b, t.Format(time.RFC3339Nano))
	case n.kind == kindStruct:
		return w.object(b, n.object, "")
	case n.kind == kindUnion:
		tag, read := w.Member(n.union.tag, jsonx.MaxDepth)
		w.meter.Step(read / 16)
		return w.object(b, n.union.variants[n.union.index(tag)].target().object, n.union.tag)
	case n.isList():
		return w.AppendList(b, item)
	case n.kind == kindMap:
		return w.AppendObject(b, true, item)
	case w.purpose == args.ToTellApart && (n.kind == kindAny || n.kind == kindFloat):
		return w.AppendRespelled(b, jsonx.Spelling{SortKeys: true, Number: floatSpelling})
	}
	return w.AppendRespelled(b, jsonx.Normal)
}

// floatSpelling keeps the spelling of -0, and of a number that an any holds as a json.Number.
func floatSpelling(number string) string {
	if f, _ := jsonx.Float(number, 64); math.Abs(f) >= 1<<53 || f == 0 && math.Signbit(f) {
		return number
	}
	return jsonx.NormalNumber(number)
}

// object rewrites a struct. As a union's variant, it starts with the discriminator tag.
func (w *rewriter) object(b []byte, o *object, tag string) []byte {
	b = append(b, '{')
	members := make([]jsonx.Member, 0, 8)
	add := func(key string, rank int, value func([]byte) []byte) {
		start := len(b)
		b = append(value(append(jsonx.AppendString(b, key), ':')), ',')
		members = append(members, jsonx.Member{Rank: rank, Start: start, End: len(b)})
	}
	for more := w.Open('}'); more; more, _ = w.Next('}') {
		key, _ := w.Key()
		switch f := o.byName[key]; {
		case tag != "" && key == tag:
			add(key, -1, func(b []byte) []byte { return w.AppendRespelled(b, jsonx.Normal) })
		case w.Peek() == 'n' && f.readsNullAsAbsent():
			w.Word("null")
		default:
			add(key, f.position, func(b []byte) []byte { return w.value(b, f.node) })
		}
	}
	given := members
	for _, f := range o.fields {
		isFilled := (f.defaultValue != nil || f.needsFilling) && f.Name != tag && w.defaultsLeft >= 0
		if isFilled && !slices.ContainsFunc(given, func(m jsonx.Member) bool { return m.Rank == f.position }) {
			add(f.Name, f.position, func(b []byte) []byte { return w.absent(b, f) })
		}
	}
	for i, f := range o.unshown {
		isSecret := f.Secret || w.types.Of(f.Type).HoldsSecrets()
		switch rank := len(o.fields) + i; {
		case f.defaultValue == nil && !f.needsFilling || w.defaultsLeft < 0:
		case isSecret && w.purpose == args.ToShow:
			add(f.Name, rank, func(b []byte) []byte { return jsonx.AppendString(b, safetext.Redacted) })
		default:
			add(f.Name, rank, func(b []byte) []byte { return w.absent(b, f) })
		}
	}
	return jsonx.CloseObject(b, members)
}

// absent writes what a field that did not come is filled with.
func (w *rewriter) absent(b []byte, f *field) []byte {
	outer := w.Scanner
	w.Scanner = jsonx.Scanner{Src: "{}"}
	if f.defaultValue != nil {
		w.Src = f.defaultText
	}
	w.defaultsLeft -= len(f.Name) + len(`"":,`) + len(w.Src)
	b = w.value(b, f.node)
	w.Scanner = outer
	return b
}
