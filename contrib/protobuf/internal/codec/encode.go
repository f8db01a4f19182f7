package codec

import (
	"encoding/json"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/annotation"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/status"
)

// An Encoder writes results. It is safe for concurrent use.
//
// It writes zero values, since "stock":0 tells a model more than a missing key.
// So a secret field cannot just be cleared, which would show a false zero.
// Protojson is given a view of the message that lacks the field instead.
type Encoder struct {
	json  protojson.MarshalOptions
	types *descriptor.Types

	plans sync.Map // a *plan by its message's descriptor
	hides sync.Map // likewise, the answers of mayHide
}

// NewEncoder returns an encoder that finds the types of Any values in types.
func NewEncoder(types *descriptor.Types) *Encoder {
	e := &Encoder{types: types}
	e.json = protojson.MarshalOptions{EmitDefaultValues: true, AllowPartial: true, Resolver: anyResolver{types, e}}
	return e
}

// Encode returns the JSON of message without its secret and input-only fields,
// and without the private parts of any status in it.
func (e *Encoder) Encode(message proto.Message) (json.RawMessage, error) {
	reflected := message.ProtoReflect()
	if p := e.planOf(reflected.Descriptor()); p.hidesPartOf(reflected) {
		message = messageView{reflected, p}
	}
	const usualSize = 256
	return e.json.MarshalAppend(make([]byte, 0, usualSize), message)
}

// A plan says what to leave out of the messages of one type.
type plan struct {
	encoder   *Encoder
	needsView bool        // such a message can hold a hidden field, at some depth
	hidesOwn  bool        // it can have one itself
	isStatus  bool        // what it hides depends on its code
	fields    []fieldPlan // by index
}

type fieldPlan struct {
	hidden bool
	held   func() *plan // of the messages in the field; nil if it has none
}

func (e *Encoder) planOf(message protoreflect.MessageDescriptor) *plan {
	if known, ok := e.plans.Load(message); ok {
		return known.(*plan)
	}
	p := &plan{
		encoder:   e,
		needsView: slices.ContainsFunc(descriptor.Reachable(message), e.mayHide),
		hidesOwn:  e.mayHide(message),
		isStatus:  message.FullName() == status.Name,
	}
	for field := range descriptor.All(message.Fields()) {
		p.fields = append(p.fields, e.planField(field))
	}
	e.plans.Store(message, p)
	return p
}

// mayHide reports whether message can have a hidden field, or may be extended by one.
func (e *Encoder) mayHide(message protoreflect.MessageDescriptor) bool {
	if known, ok := e.hides.Load(message); ok {
		return known.(bool)
	}
	hides := message.FullName() == status.Name || message.ExtensionRanges().Len() > 0
	for field := range descriptor.All(message.Fields()) {
		hides = hides || annotation.Of(field, e.types).HiddenInResults()
	}
	e.hides.Store(message, hides)
	return hides
}

func (e *Encoder) planField(field protoreflect.FieldDescriptor) fieldPlan {
	p := fieldPlan{hidden: annotation.Of(field, e.types).HiddenInResults()}
	if held := descriptor.Element(field).Message(); held != nil {
		p.held = sync.OnceValue(func() *plan { return e.planOf(held) }) // later, since types can be recursive
	}
	return p
}

// hidesPartOf reports whether this message needs a view, which is slower to write.
func (p *plan) hidesPartOf(message protoreflect.Message) bool {
	if !p.needsView || p.hidesOwn {
		return p.needsView
	}
	declared := message.Descriptor().Fields()
	for i, field := range p.fields {
		if field.held != nil && field.held().needsView && message.Has(declared.Get(i)) {
			return true
		}
	}
	return false
}

func (p *plan) field(field protoreflect.FieldDescriptor) fieldPlan {
	if field.IsExtension() {
		return p.encoder.planField(field)
	}
	return p.fields[field.Index()]
}

func (p *plan) view(message protoreflect.Value) protoreflect.Value {
	return protoreflect.ValueOfMessage(messageView{message.Message(), p})
}

// A messageView is a message without its hidden fields, as far as protojson reads it.
type messageView struct {
	protoreflect.Message
	plan *plan
}

func (v messageView) ProtoReflect() protoreflect.Message { return v }

// Has claims that a hidden field is set, so that no zero value is written for it.
func (v messageView) Has(field protoreflect.FieldDescriptor) bool {
	return v.plan.field(field).hidden || v.isPrivateInStatus(field) || v.Message.Has(field)
}

func (v messageView) isPrivateInStatus(field protoreflect.FieldDescriptor) bool {
	return v.plan.isStatus && status.HidesField(v.Message, field)
}

func (v messageView) Range(yield func(protoreflect.FieldDescriptor, protoreflect.Value) bool) {
	v.Message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		p := v.plan.field(field)
		switch {
		case p.hidden, v.isPrivateInStatus(field):
			return true
		case v.plan.isStatus && field.IsList():
			value = protoreflect.ValueOfList(partOfList{value.List(), status.PublicDetails(value.List())})
		case p.held == nil || !p.held().needsView:
		case field.IsMap():
			value = protoreflect.ValueOfMap(mapView{value.Map(), p.held()})
		case field.IsList():
			value = protoreflect.ValueOfList(listView{value.List(), p.held()})
		default:
			value = p.held().view(value)
		}
		return yield(field, value)
	})
}

type listView struct {
	protoreflect.List
	items *plan
}

func (v listView) Get(i int) protoreflect.Value { return v.items.view(v.List.Get(i)) }

// A partOfList is a list with only some of its items.
type partOfList struct {
	protoreflect.List
	items []protoreflect.Value
}

func (v partOfList) Len() int                     { return len(v.items) }
func (v partOfList) Get(i int) protoreflect.Value { return v.items[i] }

type mapView struct {
	protoreflect.Map
	values *plan
}

func (v mapView) Range(yield func(protoreflect.MapKey, protoreflect.Value) bool) {
	v.Map.Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
		return yield(key, v.values.view(value))
	})
}

// An anyResolver gives protojson the message that it unpacks an Any into.
// Protojson fills that message's Interface, and then writes the message.
type anyResolver struct {
	*descriptor.Types
	encoder *Encoder
}

func (r anyResolver) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	found, err := r.Types.FindMessageByURL(url)
	if err != nil { // one such value should not cost the model the whole result
		notice := wrapperspb.String("[not shown: the type is unknown]").ProtoReflect()
		return typeOf{notice.Type(), unreadable{notice}}, nil
	}
	return typeOf{found, messageView{found.New(), r.encoder.planOf(found.Descriptor())}}, nil
}

// A typeOf is a message type whose New returns one given message.
type typeOf struct {
	protoreflect.MessageType
	message protoreflect.Message
}

func (t typeOf) New() protoreflect.Message { return t.message }

// An unreadable is a message that discards what is unpacked into it.
type unreadable struct{ protoreflect.Message }

func (unreadable) Interface() proto.Message { return new(emptypb.Empty) }
