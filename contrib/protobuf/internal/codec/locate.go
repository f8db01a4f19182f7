package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/descriptor"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/packed"
)

// maxProblems bounds the problems that are looked for. A refusal lists fewer.
const maxProblems = 1000

// A locator finds the values that protojson refuses or would round. Protojson
// stops at the first, and gives only its line and column, so the locator hands
// it one value at a time.
type locator struct {
	*Decoder
	problems []problem
}

// locate returns the problems in args, the JSON of an input at path.
func (d *Decoder) locate(args json.RawMessage, path string) []problem {
	parser := json.NewDecoder(bytes.NewReader(args))
	parser.UseNumber()
	var value any
	if parser.Decode(&value) != nil {
		return nil
	}
	l := locator{Decoder: d}
	l.message(d.input.Descriptor(), value, path)
	return l.problems
}

func (l *locator) report(path, message string) {
	l.problems = append(l.problems, problem{path, message})
}

// accepts reports whether protojson reads value as a message of this type.
func (l *locator) accepts(message protoreflect.MessageDescriptor, value any) bool {
	options := l.json
	options.AllowPartial = true
	text, err := json.Marshal(value)
	return err == nil && options.Unmarshal(text, dynamicpb.NewMessage(message)) == nil
}

func (l *locator) message(message protoreflect.MessageDescriptor, value any, path string) {
	if !descriptor.IsPlain(message) {
		l.wellKnown(message, value, path)
		return
	}
	object, _ := value.(map[string]any)
	given := map[protoreflect.Descriptor]string{} // the key that set each field and oneof
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field := message.Fields().ByJSONName(key)
		if field == nil {
			field = message.Fields().ByTextName(key)
		}
		if field == nil {
			continue // the "@type" of an Any, or what the host supplied
		}
		if object[key] == nil && !takesNull(field) {
			continue // it is unset
		}
		oneof := field.ContainingOneof()
		if earlier := given[field]; earlier != "" {
			l.report(member(path, key), "is the same field as "+earlier+"; send only one")
		} else if earlier := given[oneof]; oneof != nil && earlier != "" {
			l.report(member(path, key), fmt.Sprintf("cannot be sent with %s; send only one of %s", earlier, strings.Join(descriptor.JSONNames(oneof), ", ")))
		}
		given[field] = key
		given[oneof] = key
		before := len(l.problems)
		l.field(field, object[key], member(path, key))
		if l.secrets[field.FullName()] {
			l.endPaths(before, member(path, key))
		}
	}
}

// endPaths puts the problems from first on at path, since a longer one could name a secret key.
func (l *locator) endPaths(first int, path string) {
	for i := first; i < len(l.problems); i++ {
		l.problems[i].Path = path
	}
}

func (l *locator) field(field protoreflect.FieldDescriptor, value any, path string) {
	switch {
	case field.IsMap():
		entries, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !isKey(field.MapKey().Kind(), key) {
				l.report(member(path, key), "the key must be "+kindWords(field.MapKey().Kind()))
			}
			l.value(field.MapValue(), entries[key], member(path, key))
		}
	case field.IsList():
		items, _ := value.([]any)
		l.list(field, items, path)
	default:
		l.value(field, value, path)
	}
}

// list checks scalars in batches, and one by one only where a batch has a problem.
func (l *locator) list(field protoreflect.FieldDescriptor, items []any, path string) {
	const batchSize = 256
	isSuspect := func(item any) bool {
		number, _ := item.(json.Number)
		return isBeyondDouble(string(number))
	}
	for start := 0; start < len(items) && len(l.problems) < maxProblems; start += batchSize {
		batch := items[start:min(start+batchSize, len(items))]
		if field.Message() == nil && !slices.ContainsFunc(batch, isSuspect) &&
			l.accepts(field.ContainingMessage(), map[string]any{field.JSONName(): batch}) {
			continue
		}
		for i, item := range batch {
			l.value(field, item, fmt.Sprintf("%s[%d]", path, start+i))
		}
	}
}

// value checks one value of field: the field itself, or an item of it.
func (l *locator) value(field protoreflect.FieldDescriptor, value any, path string) {
	if len(l.problems) >= maxProblems {
		return
	}
	if field.Message() != nil {
		l.message(field.Message(), value, path)
		return
	}
	l.roundedOnTheWay(field.Kind(), value, path)
	if field.IsList() {
		value = []any{value}
	}
	if !l.accepts(field.ContainingMessage(), map[string]any{field.JSONName(): value}) {
		l.report(path, "must be "+kindWords(field.Kind()))
	}
}

func (l *locator) wellKnown(message protoreflect.MessageDescriptor, value any, path string) {
	if !l.accepts(message, value) {
		l.report(path, "must be "+wellKnownWords(message))
		return
	}
	if wrapped := descriptor.Wrapped(message); wrapped != nil {
		l.roundedOnTheWay(wrapped.Kind(), value, path)
	}
	switch message.FullName() {
	case descriptor.Struct, descriptor.ListValue, descriptor.Value:
		l.roundedIntegers(value, path)
	case descriptor.Any:
		l.packed(value, path)
	}
}

// packed checks the content of an Any that protojson accepts, and so may only round.
func (l *locator) packed(value any, path string) {
	object, _ := value.(map[string]any)
	url, _ := object["@type"].(string)
	found, err := l.packable.FindMessageByURL(url)
	if err != nil { // it is empty
		return
	}
	before := len(l.problems)
	if descriptor.IsPlain(found.Descriptor()) {
		l.message(found.Descriptor(), object, path)
	} else {
		l.message(found.Descriptor(), object["value"], member(path, "value"))
	}
	if l.packable.HasSecrets(found.Descriptor()) {
		l.endPaths(before, path)
	}
}

func takesNull(field protoreflect.FieldDescriptor) bool {
	if message := field.Message(); message != nil {
		return message.FullName() == descriptor.Value
	}
	return field.Enum() != nil && field.Enum().FullName() == descriptor.NullValue
}

func isKey(kind protoreflect.Kind, key string) bool {
	var err error
	switch kind {
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		_, err = strconv.ParseInt(key, 10, 32)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		_, err = strconv.ParseInt(key, 10, 64)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		_, err = strconv.ParseUint(key, 10, 32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		_, err = strconv.ParseUint(key, 10, 64)
	}
	return err == nil && key != "-0" || kind == protoreflect.StringKind
}

func kindWords(kind protoreflect.Kind) string {
	switch kind {
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return "an integer from -2147483648 to 2147483647"
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return "an integer from -9223372036854775808 to 9223372036854775807"
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return "an integer from 0 to 4294967295"
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return "an integer from 0 to 18446744073709551615"
	case protoreflect.FloatKind:
		return "a number from -3.4e38 to 3.4e38"
	case protoreflect.DoubleKind:
		return "a number from -1.7e308 to 1.7e308"
	case protoreflect.BytesKind:
		return "base64"
	}
	return "a valid " + kind.String()
}

func wellKnownWords(message protoreflect.MessageDescriptor) string {
	switch message.FullName() {
	case descriptor.Timestamp:
		return `an RFC 3339 time with a zone, such as "2027-01-31T09:00:00Z"`
	case descriptor.Duration:
		return `at most 10,000 years, in seconds, such as "90s"`
	case descriptor.FieldMask:
		return `field paths in lowerCamelCase, joined by commas with no space, such as "title,author.displayName"`
	case descriptor.Any:
		return `an object with an "@type" of "` + packed.Prefix + `" and a known message type, and valid fields of that type`
	case descriptor.Struct, descriptor.ListValue, descriptor.Value:
		return "JSON whose numbers are from -1.7e308 to 1.7e308"
	}
	return kindWords(descriptor.Wrapped(message).Kind())
}
