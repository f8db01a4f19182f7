package dynamic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/names"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// maxSchemaBytes bounds the size of a tool's own schema.
const maxSchemaBytes = 1 << 20

// Config is what a tool's constructor and options say about its input.
type Config struct {
	Schema      string
	Shown       *string      // the schema to show in place of Schema
	Definitions *Definitions // may be nil
	Supplied    []string     // the keys that the host fills in
	SecretPaths []string

	// IsDecoded is set if a decoder reads the arguments, and so knows only the keys that a closed schema declares.
	IsDecoded bool
}

// An Input is the input of a tool that is defined by a schema. A larger input can embed it.
type Input struct{ Text json.RawMessage }

func (in *Input) text() *json.RawMessage { return &in.Text }

func textOf(input any) *json.RawMessage {
	return input.(interface{ text() *json.RawMessage }).text()
}

// A Checker is the [args.Checker] of a tool that is defined by a schema. Its input is an [*Input].
type Checker struct {
	root     *node
	shown    string
	supplied []string
	secrets  []*args.Shape

	isDecoded bool
}

// NewChecker compiles a tool's input schema.
func NewChecker(config Config) (*Checker, error) {
	enforced, err := readInput(config.Schema, config)
	if err != nil {
		return nil, fmt.Errorf("its schema: %w", err)
	}
	shown := enforced
	if config.Shown != nil {
		shown, err = readInput(*config.Shown, config)
	}
	if err != nil {
		return nil, fmt.Errorf("the schema to show: %w", err)
	}
	c := &Checker{shown: shown.text(config.Supplied), supplied: config.Supplied, isDecoded: config.IsDecoded}
	if err := c.compile(enforced.document, config); err != nil {
		return nil, fmt.Errorf("its schema: %w", err)
	}
	return c, errors.Join(c.checkSupplied(), c.checkDeclared(enforced.document, config), c.addSecretPaths(config.SecretPaths))
}

// checkDeclared refuses a supplied key that the decoder would not know.
func (c *Checker) checkDeclared(document *schema.Document, config Config) error {
	if !config.IsDecoded || c.supplied == nil || c.Shape().Others != args.Closed {
		return nil
	}
	for _, key := range c.supplied {
		if document.Root().At("properties", key) == nil {
			return fmt.Errorf("option Supply: the schema has no argument %q%s", key, names.Suggest(key, c.Shape().Names()))
		}
	}
	return nil
}

// A source is the schema of a tool's arguments, as written and as restated.
type source struct {
	written  jsonx.Value
	document *schema.Document
}

func readInput(text string, config Config) (in source, err error) {
	if len(text) > maxSchemaBytes {
		return in, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), maxSchemaBytes)
	}
	if bare := strings.Trim(text, "\uFEFF \t\r\n"); bare == "" || bare == "null" || bare == "true" {
		text = `{"properties":{}}`
	}
	in.written, in.document, err = read(text, config.Definitions)
	if err != nil {
		return in, err
	}
	if types := in.document.Root().Get("type"); !schema.Declared(types).Has(schema.Object) {
		return in, fmt.Errorf(`its type is %s, but arguments are always an "object"; make it a property of one`, types)
	}
	return in, nil
}

func read(text string, defs *Definitions) (jsonx.Value, *schema.Document, error) {
	written, err := schema.Parse(text)
	switch {
	case err != nil:
		return written, nil, err
	case written.Kind != jsonx.Object:
		return written, nil, errors.New("it must be a JSON object")
	}
	var shared *schema.Document
	if defs != nil {
		shared = defs.document
	}
	document, err := schema.Read(&written, shared)
	return written, document, err
}

// FindProperty reports whether the schema has a property of this name at any depth, in any
// spelling, and whether one would remain if the root's own were supplied. defs may be nil.
func FindProperty(text string, defs *Definitions, name string) (found, remains bool) {
	whole, _ := Describe(text, defs) // defining the tool reports any mistake
	root, _ := schema.Parse(whole)
	return hasProperty(&root, name), hasProperty(new(asArguments(&root, []string{name})), name)
}

func hasProperty(root *jsonx.Value, name string) (found bool) {
	root.Walk(func(v *jsonx.Value) {
		for _, item := range v.Items {
			isDeclared := v.Key == "properties" && names.Fold(item.Key) == names.Fold(name)
			isRequired := v.Key == "required" && names.Fold(item.Text) == names.Fold(name)
			isAlias := v.Key == "patternProperties" && names.Fold(strings.Trim(item.Key, "^$")) == names.Fold(name)
			found = found || isDeclared || isRequired || isAlias
		}
	})
	return found
}

// Describe returns a schema that is only shown, such as that of a result, with the shared definitions that it needs.
func Describe(text string, defs *Definitions) (string, error) {
	written, document, err := read(text, defs)
	if err != nil {
		return "", err
	}
	if !document.StandsAsWritten() {
		written = document.Whole()
	}
	return written.String(), nil
}

// text returns the schema for a model: as written, unless that would mean something else to it.
func (in source) text(supplied []string) string {
	shown := asArguments(&in.written, supplied)
	changesItsTarget := in.document.RefersToRoot() && !jsonx.Equal(&shown, &in.written)
	if changesItsTarget || !in.document.StandsAsWritten() {
		shown = asArguments(new(in.document.Whole()), supplied)
	}
	return shown.String()
}

// asArguments returns a root that is an object and nothing else, without the keys that the host supplies.
func asArguments(root *jsonx.Value, supplied []string) jsonx.Value {
	out := root.ShallowCopy()
	object := jsonx.TextMember("type", "object")
	if out.Get("type") == nil {
		out.Items = slices.Insert(out.Items, 0, object)
	}
	out.Set("type", object)
	if supplied == nil {
		return out
	}
	if properties := out.Get("properties"); properties != nil {
		isSupplied := func(property jsonx.Value) bool { return slices.Contains(supplied, property.Key) }
		properties.Items = slices.DeleteFunc(slices.Clone(properties.Items), isSupplied)
	}
	if required := out.Get("required"); required != nil {
		isSupplied := func(name jsonx.Value) bool { return slices.Contains(supplied, name.Text) }
		required.Items = slices.DeleteFunc(slices.Clone(required.Items), isSupplied)
	}
	return out
}

func (c *Checker) compile(document *schema.Document, config Config) (err error) {
	compiler := compiler{document: document, shared: config.Definitions, findSecrets: true, lock: new(sync.Mutex)}
	if config.Definitions != nil {
		compiler.lock = &config.Definitions.mu
	}
	compiler.lock.Lock()
	defer compiler.lock.Unlock()

	// The supplied keys are no part of the root, but their schemas still say what is secret.
	var supplied []prop
	for _, key := range c.supplied {
		if property := document.Root().At("properties", key); property != nil {
			supplied = append(supplied, prop{key, compiler.compile(property)})
		}
	}
	c.root, err = compiler.run(new(asArguments(document.Root(), c.supplied)))
	if err != nil {
		return err
	}
	if c.root.reach.secrets {
		c.secrets = append(c.secrets, c.root.secrets())
	}
	for _, p := range supplied {
		if p.node.reach.secrets {
			holder := new(args.Shape)
			holder.SetProps([]args.Prop{{Name: p.name, Shape: p.node.secrets()}})
			c.secrets = append(c.secrets, holder)
		}
	}
	return nil
}

func (c *Checker) checkSupplied() error {
	for _, key := range c.supplied {
		for _, s := range append([]*args.Shape{c.Shape()}, c.Shape().Variants...) {
			if s.Resembles(key) {
				return fmt.Errorf("the supplied argument %q is declared under another spelling or outside the root's properties; remove it there", key)
			}
		}
	}
	return nil
}

func (c *Checker) addSecretPaths(paths []string) error {
	var mistakes []error
	for _, path := range paths {
		keys := strings.Split(path, ".")
		if !slices.Contains(c.supplied, keys[0]) && !leadsTo(c.Shape(), keys, map[*args.Shape]bool{}) {
			mistakes = append(mistakes, fmt.Errorf("option SecretArgs: the schema has no argument %q%s", path, names.Suggest(path, c.Shape().Names())))
		}
		c.secrets = append(c.secrets, args.PathShape(keys))
	}
	return errors.Join(mistakes...)
}

// leadsTo reports whether a value of the shape s is meant to hold anything at keys.
func leadsTo(s *args.Shape, keys []string, tried map[*args.Shape]bool) bool {
	if len(keys) == 0 {
		return true
	}
	if tried[s] {
		return false
	}
	tried[s] = true
	inner := slices.Concat(s.Variants, s.Prefix)
	if s.Items != nil {
		inner = append(inner, s.Items)
	}
	isOpenObject := s.Types.Has(schema.Object) && s.Others != args.Closed
	declaresNothing := s.Props == nil && inner == nil
	isFreeForm := isOpenObject && (declaresNothing || s.Others == args.Welcome)
	if (s.Declares(keys[0]) || isFreeForm) && leadsTo(s.Member(keys[0]), keys[1:], map[*args.Shape]bool{}) {
		return true
	}
	return slices.ContainsFunc(inner, func(s *args.Shape) bool { return leadsTo(s, keys, tried) })
}

// InputSchema implements [args.Checker].
func (c *Checker) InputSchema() string { return c.shown }

// Shape implements [args.Checker].
func (c *Checker) Shape() *args.Shape { return c.root.Shape() }

// SecretShapes implements [args.Checker].
func (c *Checker) SecretShapes() []*args.Shape { return c.secrets }

// Traits implements [args.Checker].
func (c *Checker) Traits() args.Traits {
	return args.Traits{HasSecrets: c.secrets != nil, EncodesSupplied: true, MayHang: c.root.reach.backtracks}
}

// Decode implements [args.Checker]. The input is the text itself, with the host's values added.
func (c *Checker) Decode(_ context.Context, text string, supplied []any, input any, r *args.Report) (bool, error) {
	r.Meter.Allow(args.StepsFor(text) + c.root.reach.widest*len(text)) // a long union is no runaway
	if c.supplied != nil && c.Shape().Others != args.Closed {
		c.refuseSupplied(text, r)
	}
	if r.Full() || !c.root.check(text, r) || r.Count > 0 {
		if len(r.Problems) > 1 {
			dropRepeats(r)
		}
		return false, nil
	}
	whole, err := c.withSupplied(text, supplied)
	*textOf(input) = json.RawMessage(whole)
	return err == nil, err
}

// Secrets implements [args.Checker]. Only the supplied ones are not known from the text.
func (c *Checker) Secrets(input any) []string {
	if c.supplied == nil {
		return nil
	}
	return args.SentSecrets(string(*textOf(input)), c.secrets, jsonx.MaxDepth, new(deadline.Meter))
}

// CopyInput implements [args.Checker].
func (c *Checker) CopyInput(input any) any { return &Input{slices.Clone(*textOf(input))} }

// Rewrite implements [args.Checker].
func (c *Checker) Rewrite(text string, supplied []any, purpose args.Purpose, _ *deadline.Meter) (string, error) {
	whole, err := c.withSupplied(text, supplied)
	switch {
	case err != nil:
		return "", err
	case purpose == args.ToCompare:
		return jsonx.Respell(whole, jsonx.Normal), nil
	case purpose == args.ToShow:
		return jsonx.Respell(whole, jsonx.Spelling{SortKeys: true}), nil
	}
	return whole, nil // the tool gets the very bytes
}

// Encode implements [args.Checker].
func (c *Checker) Encode(in any) (jsonx.Value, error) { return jsonx.Marshal(in) }
