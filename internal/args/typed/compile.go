package typed

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// Config is what a tool's options say about its input type.
type Config struct {
	gotype.Rules
	Schemas map[reflect.Type][]byte

	Validator *validator.Validate

	ArgName, ArgTag string // wrap a plain type in an object with this one field
	Supplied        []Supplied

	ShowsValidateErrors bool
}

// Supplied names a field of the root that the host fills with a value of Type.
type Supplied struct {
	Name string
	Type reflect.Type
}

var plainCheckers sync.Map // reflect.Type to *Checker, for types with no Config

// Compile builds the checker for t. The error lists every mistake found.
func Compile(t reflect.Type, config Config) (checker *Checker, err error) {
	isPlain := reflect.ValueOf(config).IsZero()
	if cached, ok := plainCheckers.Load(t); ok && isPlain {
		return cached.(*Checker), nil
	}
	defer func() {
		if p := recover(); p != nil {
			checker = nil
			err = fmt.Errorf("a method of a type in %s panicked while its schema was built: %v", t, p)
		}
	}()
	config.Rules = config.withSuppliedNames(t)
	c := newCompiler(config)
	for _, phase := range []func(){func() { c.compileRoot(t) }, c.finish, c.checkDefaults, c.addExamples} {
		phase()
		if len(c.mistakes) > 0 {
			return nil, errors.Join(c.mistakes...)
		}
	}
	if isPlain {
		plainCheckers.Store(t, c.checker)
	}
	return c.checker, nil
}

func newCompiler(config Config) *compiler {
	types := gotype.NewIndex(config.Rules)
	checker := &Checker{types: types, showsValidateErrors: config.ShowsValidateErrors, supplied: map[reflect.Type]*suppliedStruct{}}
	checker.traits.MayHang = config.Validator != nil
	return &compiler{
		Config: config, checker: checker, types: types, engines: enginesFor(config.Validator),
		objects: map[reflect.Type]*object{},
		open:    map[reflect.Type]bool{},
		refs:    map[reflect.Type]*node{},
	}
}

// A compiler builds the nodes for one input type, in phases: it reads the
// types and their tags, derives what calls need, and tries the defaults and examples.
type compiler struct {
	Config
	checker  *Checker
	types    *gotype.Index
	engines  []*engine
	mistakes []error
	tag      string // the key of the tag that is being read

	nodes   []*node // children before their parents, but for recursion
	objects map[reflect.Type]*object
	order   []*object              // the same, as they were met
	open    map[reflect.Type]bool  // named lists, maps and unions being compiled
	refs    map[reflect.Type]*node // the targets of kindRef

	suppliedStructs []*object // they have only structRules

	root     reflect.Type // the struct at the root
	defs     definitions
	inSecret bool // a secret field's type is being compiled
}

func (c *compiler) mistake(site, format string, a ...any) {
	err := fmt.Errorf("%s: %s", site, fmt.Sprintf(format, a...))
	if !slices.ContainsFunc(c.mistakes, func(old error) bool { return old.Error() == err.Error() }) {
		c.mistakes = append(c.mistakes, err)
	}
}

func (c *compiler) compileRoot(t reflect.Type) {
	site := "input type " + t.String()

	if c.ArgName != "" {
		if !gotype.ValidName(c.ArgName) {
			c.mistake("Arg", "%q cannot be the name of an argument; use letters, digits and underscores", c.ArgName)
			return
		}
		tag := strings.TrimSpace(fmt.Sprintf("json:%q %s", c.ArgName, c.ArgTag))
		t = reflect.StructOf([]reflect.StructField{{Name: "Arg", Type: t, Tag: reflect.StructTag(tag)}})
		c.checker.wrapped = true
	}
	c.root = t
	if t.Kind() == reflect.Pointer {
		c.root = t.Elem()
	}
	const wrap = `arguments are an object, so use a struct, or name this one argument with the option Arg("name", tags)`
	if c.root.Kind() != reflect.Struct {
		c.mistake(site, wrap)
		return
	}
	c.checker.root = c.compile(t, site)
	root := c.checker.root.target()
	mayBeObject := root.own == nil || root.jsonType() == "object"
	decodesAnObject := root.kind == kindCustom && mayBeObject
	if root.kind != kindStruct && !decodesAnObject {
		c.mistake(site, wrap)
	}
	for _, s := range c.Supplied {
		if root.object == nil || !slices.ContainsFunc(root.object.hidden, func(f *field) bool { return f.Name == s.Name }) {
			c.mistake("Supply", "%s has no field with the JSON name %q", c.root, s.Name)
		}
	}
	if root.object != nil && root.object.recursive && len(c.Supplied) > 0 {
		c.mistake("Supply", "%s holds itself, so its inner copies would have no supplied value; give the root a type of its own", c.root)
	}
	c.checkAddedTags()
}

// checkAddedTags finds the slips in the option Tags.
func (c *compiler) checkAddedTags() {
	for t, tags := range c.Tags {
		for _, name := range slices.Sorted(maps.Keys(tags)) {
			f, ok := t.FieldByName(name)
			if !ok || len(f.Index) > 1 {
				c.mistake("Tags", "%s declares no field %s; use the Go name, on the struct that declares it", t, name)
			}
			c.checkTag("Tags for "+t.String()+"."+name, reflect.StructTag(tags[name]))
		}
	}
}

// finish derives from the tagged nodes everything that calls need.
func (c *compiler) finish() {
	for _, n := range c.nodes {
		c.compileLimits(n)
	}
	for _, o := range c.order {
		o.plain = o.groups == nil && o.structRules == nil && o.hidden == nil && o.unshown == nil
		c.checkDependencies(o)
		for _, f := range o.unshown {
			f.needsFilling = f.fillsWhenAbsent()
			if f.cannotBeZero() {
				c.mistake(f.node.site, "it is hidden from the model, and its rules refuse its zero value; fill it with the option Supply, or change its tags with Tags")
			}
		}
		for _, f := range o.fields {
			f.required = f.mustBeSent()
			f.plain = !f.Secret && !f.ViaPointer && o.structRules == nil
			f.needsFilling = f.fillsWhenAbsent()
		}
	}
	c.connectValidators()
	c.findValidators()
	for _, n := range c.nodes {
		c.resolveReferences(n)
		c.extend(n)
	}
	schema := c.rootSchema()
	c.checker.schema = schema.String()
	for _, n := range c.nodes {
		c.compileOwnCheck(n)
	}
	for _, o := range c.order {
		for _, f := range o.fields {
			isDirect := f.plain && f.node.ownCheck == nil
			f.isPlainString = isDirect && f.node.kind == kindString
			f.isPlainNumber = isDirect && f.node.isNumeric()
		}
	}
	for _, n := range c.nodes {
		c.checker.shapeOf(n)
	}
}

// addExamples shows the examples of foreign tags, which can be tried only now.
func (c *compiler) addExamples() {
	if !slices.ContainsFunc(c.nodes, func(n *node) bool { return n.examples != nil }) {
		return
	}
	for _, n := range c.nodes {
		c.keepFittingExamples(n)
	}
	c.checker.schema = new(c.rootSchema()).String()
}

// mustBeSent reports whether a call is refused without f.
func (f *field) mustBeSent() bool {
	if f.forced {
		return true
	}
	if f.defaultValue != nil {
		return false
	}
	isOptional := f.OmitEmpty || f.OmitZero || f.conditional || f.skipsZero || f.mayBeAbsent || f.node.isIndirect()
	return !isOptional || f.zeroFails()
}

// cannotBeZero reports whether f has no default, and its rules refuse its zero value.
func (f *field) cannotBeZero() bool { return f.defaultValue == nil && f.zeroFails() }

// zeroFails reports whether leaving f out would break a validate rule on it or inside it.
func (f *field) zeroFails() bool {
	if f.zeroBreaks || f.skipsZero {
		return f.zeroBreaks
	}
	return f.node.zeroFails(true)
}

// zeroFails reports whether a struct inside the zero value of n breaks a rule.
// An absent struct gets its defaults, but the items of an absent array do not.
func (n *node) zeroFails(getsDefaults bool) bool {
	if n.kind == kindArray {
		return n.typ.Len() > 0 && n.elem.zeroFails(false)
	}
	return n.kind == kindStruct && slices.ContainsFunc(n.object.fields, func(f *field) bool {
		isFilled := getsDefaults && f.defaultValue != nil
		return !isFilled && !f.ViaPointer && (f.zeroBreaks || !f.skipsZero && f.node.zeroFails(getsDefaults))
	})
}

func (f *field) fillsWhenAbsent() bool {
	return f.node.kind == kindStruct && !f.skipsZero && f.node.object.fillsWhenAbsent()
}

func (o *object) fillsWhenAbsent() bool {
	return len(o.structRules) > 0 || o.unshown != nil || slices.ContainsFunc(o.fields, func(f *field) bool {
		return f.defaultValue != nil || f.node.kind == kindStruct && f.node.object.fillsWhenAbsent()
	})
}

// checkDefaults decodes each default and enum, as a call would.
func (c *compiler) checkDefaults() {
	for _, n := range c.nodes {
		isAccepted := func(v jsonx.Value) bool { return c.checker.accepts(n, &v) }
		if n.enum != nil && n.isPlainScalar() && !slices.ContainsFunc(n.enum, isAccepted) {
			c.mistake(n.site, "none of its listed values meets its other rules")
		}
	}
	for _, o := range c.order {
		for _, f := range slices.Concat(o.fields, o.unshown) {
			if f.defaultValue != nil {
				c.checkDefault(f)
			}
		}
	}
}

func (c *compiler) checkDefault(f *field) {
	const notAllowed = "the default is not allowed by the field's own type and rules: "
	report := args.NewReport(1)
	value, ok := c.checker.try(f.node, f.defaultValue, report)
	switch {
	case len(report.Problems) > 0:
		c.mistake(f.node.site, notAllowed+"%s %s", cmp.Or(report.Problems[0].Path, "it"), report.Problems[0].Message)
	case !ok:
		c.mistake(f.node.site, notAllowed+"it repeats a key or never ends")
	case gotype.IsScalar(f.Type):
		f.flatDefault = value
	}
}
