package toolbelt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/args/dynamic"
	"github.com/toolbelt/toolbelt/internal/args/typed"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/output"
)

// Nullable is a field that tells absent, null and a value apart, as an update
// tool needs for "clear this". In every other field null means absent. The zero
// Nullable is absent. Tags on the field apply to the value.
type Nullable[T any] struct {
	Value   T
	Present bool // the key came, with null or a value
	Null    bool
}

// Get returns the value, and whether one came.
func (n Nullable[T]) Get() (T, bool) { return n.Value, n.Present && !n.Null }

// IsZero reports whether n is absent, for the json option omitzero.
func (n Nullable[T]) IsZero() bool { return !n.Present }

// MarshalJSON writes the value, or null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) { return json.Marshal(n.ValidatorValue()) }

// UnmarshalJSON reads a value or null.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	*n = Nullable[T]{Present: true, Null: string(data) == "null"}
	return json.Unmarshal(data, &n.Value)
}

// ValidatorValue lets validator/v10 see n as a pointer to its value.
func (n Nullable[T]) ValidatorValue() any {
	if _, ok := n.Get(); ok {
		return &n.Value
	}
	return (*T)(nil)
}

// Arg names the one argument of a function whose input is not a struct. tags are
// that argument's struct tags, such as `description:"A city" validate:"max=80"`.
//
// It goes on a typed tool.
func Arg(name, tags string) Option {
	return describe("Arg", func(d *definition) error {
		d.types.ArgName, d.types.ArgTag = name, tags
		if name == "" {
			return errors.New("the name is empty")
		}
		return nil
	})
}

// Enum lists the values of the named type T, wherever the input holds one. A
// type of your own can do the same with a method Enum() []T or Values() []T.
//
// It goes on a typed tool.
func Enum[T any](values ...T) Option {
	return describe("Enum", func(d *definition) error {
		t := reflect.TypeFor[T]()
		if t.PkgPath() == "" {
			return fmt.Errorf(`this would apply to every %s; use a named type, or validate:"oneof=..." on the field`, t)
		}
		list := make([]any, len(values))
		for i, v := range values {
			list[i] = v
		}
		put(&d.types.Enums, t, list)
		return nil
	}).about(inInputOrResult[T])
}

// Union lists the variants of the interface I. A model picks one by sending its
// name under the key discriminator, beside the variant's own fields. Only the
// types of the values count: each is a struct or a pointer to one. In a result,
// an I has that key too, unless its type has several names.
//
// It goes on a typed tool.
func Union[I any](discriminator string, variants map[string]I) Option {
	return describe("Union", func(d *definition) error {
		t := reflect.TypeFor[I]()
		if t.Kind() != reflect.Interface || t.Name() == "" {
			return fmt.Errorf("%s is not a named interface", t)
		}
		u := gotype.Union{Tag: discriminator, Variants: map[string]reflect.Type{}}
		for name, v := range variants {
			u.Variants[name] = reflect.TypeOf(v)
		}
		if err := u.Check(t); err != nil {
			return err
		}
		put(&d.types.Unions, t, u)
		return nil
	}).about(inInputOrResult[I])
}

// Tags adds struct tags to the fields of T, a struct that you cannot edit. The
// keys are Go field names. A tag given here replaces the field's own tag with
// the same key. json:"-" takes a field out of the input alone; toolbelt:"secret"
// keeps one out of results.
//
// It goes on a typed tool or, to keep a field out of results, on any.
func Tags[T any](tags map[string]string) Option {
	return describe("Tags", func(d *definition) error {
		t := reflect.TypeFor[T]()
		if t.Kind() != reflect.Struct {
			return fmt.Errorf("%s is not a struct", t)
		}
		for name, tag := range tags {
			if f, ok := t.FieldByName(name); d.schema != nil && (!ok || len(f.Index) > 1) { // a typed tool's compiler checks this
				return fmt.Errorf("%s declares no field %s", t, name)
			}
			d.types.Tags = d.types.Tags.With(t, name, tag)
		}
		return nil
	}).about(func(d *definition) error {
		added := slices.Collect(maps.Values(tags))
		switch {
		case slices.ContainsFunc(added, func(tag string) bool { return gotype.IsSecret(reflect.StructTag(tag)) }):
			return nil // it may be behind any interface, as the result of a Dynamic tool is
		case slices.ContainsFunc(added, func(tag string) bool { return strings.Contains(tag, gotype.HidesInput) }):
			if err := inInput[T](d); err != nil {
				return fmt.Errorf(`%w (json:"-" hides a field of the input; toolbelt:"secret" keeps one out of results)`, err)
			}
		}
		return inInputOrResult[T](d)
	})
}

// Required says which fields of the struct T must be given, by their Go names.
// All its other fields may be left out. It is for a struct without json tags, as
// the inputs of the AWS SDK are.
//
// It goes on a typed tool.
func Required[T any](fields ...string) Option {
	return describe("Required", func(d *definition) error {
		t := reflect.TypeFor[T]()
		if t.Kind() != reflect.Struct {
			return fmt.Errorf("%s is not a struct", t)
		}
		var known []string
		for _, f := range gotype.Plain.Of(t).Fields {
			known = append(known, f.GoName)
		}
		put(&d.types.Required, t, slices.Concat(d.types.Required[t], fields))
		for _, name := range fields {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%s has no field %s%s", t, name, names.Suggest(name, known))
			}
		}
		return nil
	}).about(inInput[T])
}

// Convert has T stand as Plain, in the input and in results. The schema is that
// of Plain, and the tags of a field apply to the plain value. If Plain is a
// pointer, a field of type T may be left out. A model reads an error of from only
// if [Errorf] made it.
//
// It goes on a tool.
func Convert[T, Plain any](from func(Plain) (T, error), to func(T) Plain) Option {
	t, plain := reflect.TypeFor[T](), reflect.TypeFor[Plain]()
	conversion := &gotype.Conversion{
		Plain: plain, Optional: plain.Kind() == reflect.Pointer || t.Kind() == reflect.Pointer, CallsMethods: true,
		FromPlain: func(value any, target reflect.Value) (err error) {
			given, _ := value.(Plain)
			*target.Addr().Interface().(*T), err = from(given)
			return err
		},
		ToPlain: func(v reflect.Value) (any, error) {
			if gotype.IsNilable(t) && v.IsNil() {
				return nil, nil
			}
			return to(v.Interface().(T)), nil
		},
	}

	return describe("Convert", func(d *definition) error {
		switch {
		case from == nil || to == nil:
			return errNil
		case d.types.Holds(plain, func(inner reflect.Type) bool { return inner == t }):
			return fmt.Errorf("%s holds %s, so the conversion would never end", plain, t)
		}
		put(&d.types.Conversions, t, conversion)
		return nil
	}).about(func(d *definition) error {
		if d.types.Holds(d.out, func(inner reflect.Type) bool { return inner.Kind() == reflect.Interface }) {
			return nil // the result may hold anything
		}
		return inInputOrResult[T](d)
	})
}

// ShowValidateErrors lets a model read any error of the input's Validate methods.
// Without it, only those from [Errorf] or [MapErrors] are public.
//
// It goes on a typed tool.
func ShowValidateErrors() Option {
	return declare("ShowValidateErrors", func(d *definition) { d.types.ShowsValidateErrors = true }).about((*definition).requireTyped)
}

func (d *definition) requireTyped() error {
	if d.schema != nil {
		return errors.New("it describes Go types; put this in the schema")
	}
	return nil
}

// holds reports whether a typed tool's input or result, root, has a t anywhere.
func (d *definition) holds(root, t reflect.Type) bool {
	return d.schema == nil && d.types.Holds(root, func(inner reflect.Type) bool { return inner == t })
}

func (d *definition) requireInInput(t reflect.Type) error {
	if d.holds(d.in, t) {
		return nil
	}
	return fmt.Errorf("the input has no %s; name a type that it holds, without a pointer", t)
}

func inInput[T any](d *definition) error { return d.requireInInput(reflect.TypeFor[T]()) }

func inInputOrResult[T any](d *definition) error {
	if d.holds(d.out, reflect.TypeFor[T]()) {
		return nil
	}
	return inInput[T](d)
}

// SchemaFor replaces the schema of T wherever the input holds one, as a
// JSONSchema method on T would. The schema is enforced before T is decoded.
//
// It goes on a typed tool.
func SchemaFor[T any](schema string) Option {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return describe("SchemaFor", func(d *definition) error {
		if t.Kind() == reflect.Interface {
			return fmt.Errorf("%s is an interface; use Union, or a type of your own with an UnmarshalJSON", t)
		}
		put(&d.types.Schemas, t, []byte(schema))
		return nil
	}).about(func(d *definition) error { return d.requireInInput(t) })
}

// Validator has v run the tag that it is set to read, validate or binding. It may
// have rules, aliases and struct-level checks of your own. Register them before
// defining the tool. A rule on an optional field is then called once with the zero value.
//
// It goes on a typed tool.
func Validator(v *validator.Validate) Option {
	return describe("Validator", func(d *definition) error {
		d.types.Validator = v
		if v == nil {
			return errNil
		}
		return nil
	}).about((*definition).requireTyped)
}

// Supply has the host fill the top-level argument with this JSON name from each
// call's context. A field tagged json:"-" goes by its Go name. A model neither sees
// nor can set it, and it is part of cache and approval keys. If value fails, the
// tool does not run.
//
// Tag the field toolbelt:"host" as well, and forgetting this option becomes a
// definition error.
//
// It goes on a tool.
func Supply[T any](name string, value func(context.Context) (T, error)) Option {
	return describe("Supply", func(d *definition) error {
		if value == nil {
			return errNil
		}
		if slices.ContainsFunc(d.types.Supplied, func(s typed.Supplied) bool { return s.Name == name }) {
			return fmt.Errorf("%q is supplied twice", name)
		}
		d.types.Supplied = append(d.types.Supplied, typed.Supplied{Name: name, Type: reflect.TypeFor[T]()})
		d.suppliers = append(d.suppliers, func(ctx context.Context) (any, error) { return value(ctx) })
		return nil
	}).sharedWhere(func(d *definition) error { return d.requireOnlyAtTop(name) })
}

// requireOnlyAtTop is for a Supply that many tools share. A name that is nested or
// spelled otherwise counts, so that it is a mistake and is not left to the model.
func (d *definition) requireOnlyAtTop(name string) error {
	var isAnywhere, remains bool
	if d.schema != nil {
		isAnywhere, remains = dynamic.FindProperty(*d.schema, d.dynamic.Definitions, name)
	} else if isAnywhere = d.types.HasArgument(d.in, name); isAnywhere {
		if checker, err := typed.Compile(d.in, d.types); err == nil { // it fails if the name is only nested
			_, remains = dynamic.FindProperty(checker.InputSchema(), nil, name)
		}
	}
	switch {
	case remains:
		return fmt.Errorf("%q stands below the top of the input or in another spelling, where %w; "+
			"hide it there or, if that is meant, put Supply on this tool alone", name, errLeftToModel)
	case !isAnywhere:
		return fmt.Errorf("the input has no argument %q", name)
	}
	return nil
}

// Definitions lets a tool's schemas refer to those in defs, as "#/$defs/NAME". defs
// is a JSON object of schemas by name, such as the components of an API. Those that
// a shown schema reaches are added to it.
//
// Give the same Option to every tool that needs it. Each definition is then compiled
// once, when a tool first reaches it, and a mistake in one fails only the tools that do.
//
// It goes on a [Dynamic] tool.
func Definitions(defs json.RawMessage) Option {
	compiled, err := dynamic.NewDefinitions(string(defs))
	if err != nil {
		return mistaken("Definitions", err)
	}
	return declare("Definitions", func(d *definition) { d.dynamic.Definitions = compiled })
}

// ShowSchema has a model see schema in place of the tool's own, which is still
// the one enforced. It is for a schema that is too long to show. It should only
// leave rules out: one that it adds is not enforced.
//
// It goes on a [Dynamic] tool.
func ShowSchema(schema json.RawMessage) Option {
	shown := string(schema)
	return declare("ShowSchema", func(d *definition) { d.dynamic.Shown = &shown })
}

// OutputSchema sets [Spec.OutputSchema]. Results are not checked against it.
//
// It goes on a [Dynamic] tool.
func OutputSchema(schema json.RawMessage) Option {
	text := string(schema)
	return declare("OutputSchema", func(d *definition) { d.outputSchema = &text })
}

// ResultFields shows a model only these fields of a result, such as "title" or
// "user.login". A list on the way stands for each of its items. The output schema
// follows, and [Result.Value] stays whole. A text that holds no JSON stays as it is.
//
// It goes on a tool.
func ResultFields(paths ...string) Option {
	return describe("ResultFields", func(d *definition) error {
		d.resultFields = output.ParseFields(paths)
		if d.resultFields == nil {
			return errors.New("it names no field")
		}
		return nil
	})
}

// SecretArgs makes arguments secret, as the tag toolbelt:"secret" does. A path
// reads "password" or "user.token"; a list on the way stands for each of its items.
//
// It goes on a [Dynamic] tool.
func SecretArgs(paths ...string) Option {
	return declare("SecretArgs", func(d *definition) { d.dynamic.SecretPaths = append(d.dynamic.SecretPaths, paths...) })
}

// Usage is what a model needs to know beyond what a tool does. Each part may be empty.
type Usage struct {
	When    string // when to use it
	NotWhen string // when not to
	Instead string // what to use then, such as another tool's name
	Returns string // what comes back
}

// Guide adds u to the tool's description, a labelled line for each part.
//
// It goes on a tool.
func Guide(u Usage) Option { return declare("Guide", func(d *definition) { d.usage = u }) }

func (u Usage) appendTo(description string) string {
	add := func(label, text string) {
		if text != "" {
			description = strings.TrimSpace(description) + "\n" + label + ": " + strings.ToValidUTF8(text, "\uFFFD")
			description = strings.TrimSpace(description)
		}
	}
	add("Use when", u.When)
	add("Do not use when", u.NotWhen)
	add("Use instead", u.Instead)
	add("Returns", u.Returns)
	return description
}

// Examples gives inputs for a model to follow. They are checked when the tool is
// defined, and sent where a provider has a place for them.
//
// It goes on a tool.
func Examples[In any](inputs ...In) Option {
	return declare("Examples", func(d *definition) {
		for _, in := range inputs {
			d.examples = append(d.examples, in)
		}
	})
}

// put sets a key in a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
