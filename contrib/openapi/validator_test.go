package openapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi"
)

var (
	everything = flag.Bool("everything", false, "try every operation of the public documents, not one in ten")
	seed       = flag.Uint64("seed", 1, "seeds the generated arguments")
)

func isSwagger(file string) bool {
	return slices.Contains([]string{"docker.yaml", "kubernetes.json", "slack.json"}, file)
}

// kinLoad loads a document with kin-openapi, which reads Swagger only from JSON and by converting it.
func kinLoad(file string, data []byte) (*openapi3.T, error) {
	if !isSwagger(file) {
		return openapi3.NewLoader().LoadFromData(data)
	}
	if strings.HasSuffix(file, ".yaml") {
		data = yamlToJSON(data)
	}
	if file == "slack.json" { // its responses have a list for items, which kin-openapi refuses
		data = withoutResponses(data)
	}
	var swagger openapi2.T
	if err := json.Unmarshal(data, &swagger); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3(&swagger)
}

// spelledForKin respells the two schemas that kin-openapi would read as "anything".
func spelledForKin(data []byte) []byte {
	data = regexp.MustCompile(`\{\s*"nullable": true\s*\}`).ReplaceAllLiteral(data, []byte(`{"nullable":true,"enum":[null]}`))
	return bytes.ReplaceAll(data, []byte(`"$recursiveRef": "#"`), []byte(`"$ref":"#/components/schemas/CompoundFilter"`))
}

func yamlToJSON(data []byte) []byte {
	var value any
	if err := yaml.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return []byte(toJSON(withStringKeys(value)))
}

func withoutResponses(data []byte) []byte {
	var doc map[string]any
	_ = json.Unmarshal(data, &doc)
	delete(doc, "definitions")
	for _, item := range doc["paths"].(map[string]any) {
		for _, op := range item.(map[string]any) {
			delete(op.(map[string]any), "responses")
		}
	}
	return []byte(toJSON(doc))
}

func withStringKeys(value any) any {
	switch value := value.(type) {
	case map[any]any:
		object := map[string]any{}
		for key, inner := range value {
			object[fmt.Sprint(key)] = withStringKeys(inner)
		}
		return object
	case map[string]any:
		for key, inner := range value {
			value[key] = withStringKeys(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = withStringKeys(inner)
		}
	}
	return value
}

// An example is a value for each part of one request, made from the document alone.
type example struct {
	route      *routers.Route
	parameters map[*openapi3.Parameter]any
	media      *openapi3.MediaType
	mediaType  string
	body       any
	hasBody    bool
}

const hostToken = "the-hosts-secret"

// declaredCredentials has the credentials that the public documents declare as parameters.
var declaredCredentials = map[string]string{"slack.json": "token", "docker.yaml": "X-Registry-Auth"}

// importerOwned has the parameters of the public documents that are no arguments.
var importerOwned = []string{"header Content-type", "query access_token"}

func parametersOf(route *routers.Route) []*openapi3.Parameter {
	var all []*openapi3.Parameter
	for _, ref := range slices.Concat(route.Operation.Parameters, route.PathItem.Parameters) {
		p := ref.Value
		replaced := slices.ContainsFunc(all, func(other *openapi3.Parameter) bool { return other.In == p.In && other.Name == p.Name })
		if !replaced && !slices.Contains(importerOwned, p.In+" "+p.Name) {
			all = append(all, p)
		}
	}
	return all
}

// chooseMedia follows the documented order, for the types that the public documents have.
func chooseMedia(content openapi3.Content) (string, *openapi3.MediaType) {
	order := []string{
		"application/json", "*/*", "application/merge-patch+json", "application/json-patch+json",
		"application/x-www-form-urlencoded", "multipart/form-data", "text/plain", "application/x-tar", "application/octet-stream",
	}
	for _, name := range order {
		if media := content[name]; media != nil && media.Schema != nil {
			return name, media
		}
	}
	return "", nil
}

func (c *example) validate(s *openapi3.Schema, value any) error {
	opts := []openapi3.SchemaValidationOption{openapi3.VisitAsRequest()}
	if c.route.Spec.IsOpenAPI31OrLater() {
		opts = append(opts, openapi3.EnableJSONSchema2020())
	}
	return s.VisitJSON(value, opts...)
}

// breaks reports whether value breaks a rule of s other than a number's
// format, or a discriminator that the value's own variant makes optional.
func (c *example) breaks(s *openapi3.Schema, value any) bool {
	err := c.validate(s, value)
	return err != nil && !notARule.MatchString(err.Error())
}

var notARule = regexp.MustCompile(`match the format "?(int|byte)|must be an int(32|64)|value should be between|discriminator`)

// valid returns a value that kin-openapi finds valid.
func (c *example) valid(g *generator, s *openapi3.Schema) (any, bool) {
	for attempt := range 60 {
		varied := *g
		if attempt > 10 { // a oneOf may need fewer optional values, or more
			varied.optional = g.Float64()
		}
		value := varied.value(s, 0)
		text, isText := value.(string)
		unsendable := g.asText && (value == nil || isText && strings.Trim(text, ". ") != text || isText && text == "")
		if !unsendable && c.validate(s, value) == nil {
			return value, true
		}
	}
	return nil, false
}

// newExample returns nil if it finds no valid value for something that is required.
func newExample(g generator, route *routers.Route) *example {
	c := &example{route: route, parameters: map[*openapi3.Parameter]any{}}
	isSlack := strings.HasPrefix(route.Spec.Info.Title, "Slack")
	g.asText = true
	for _, p := range parametersOf(route) {
		if isSlack && p.Name == "token" || p.Name == "X-Registry-Auth" {
			c.parameters[p] = hostToken
		} else if p.Required || g.wants(0) {
			value, ok := c.valid(&g, p.Schema.Value)
			if ok {
				c.parameters[p] = value
			} else if p.Required {
				return nil
			}
		}
	}
	if route.Operation.RequestBody == nil {
		return c
	}
	body := route.Operation.RequestBody.Value
	c.mediaType, c.media = chooseMedia(body.Content)
	g.asText = strings.Contains(c.mediaType, "form")
	c.body, c.hasBody = c.valid(&g, c.media.Schema.Value)
	if !c.hasBody {
		return nil
	}
	if fields, ok := c.body.(map[string]any); ok && isSlack && c.media.Schema.Value.Properties["token"] != nil {
		fields["token"] = hostToken
	}
	return c
}

// args spells the example as the docs say that a tool takes it.
func (c *example) args(spec toolbelt.Spec) map[string]any {
	var shown struct{ Properties map[string]any }
	_ = json.Unmarshal(spec.InputSchema, &shown)
	args := map[string]any{}
	set := func(in, name string, value any) {
		if _, clashes := shown.Properties[in+"_"+name]; clashes && c.declares(name, in) {
			name = in + "_" + name
		}
		if value != hostToken {
			args[name] = value
		}
	}
	for p, value := range c.parameters {
		set(p.In, p.Name, value)
	}
	if !c.hasBody {
		return args
	}
	fields, isObject := c.body.(map[string]any)
	_, hasBodyArg := shown.Properties["body"]
	if !isObject || hasBodyArg && (&generator{Rand: rand.New(rand.NewPCG(0, 0))}).flatten(c.media.Schema.Value, 0).Properties["body"] == nil {
		set("body", "body", c.body)
		return args
	}
	for name, value := range fields {
		set("body", name, value)
	}
	c.hasBody = len(fields) > 0 || c.route.Operation.RequestBody.Value.Required
	return args
}

// declares reports whether a parameter outside a location has this name.
func (c *example) declares(name, outside string) bool {
	return slices.ContainsFunc(parametersOf(c.route), func(p *openapi3.Parameter) bool { return p.Name == name && p.In != outside })
}

// kinReads returns kin-openapi's objections to a request, or to the values that it decodes from it.
func (c *example) kinReads(r sent) []*objection {
	req := r.Clone(context.Background())
	req.Body = io.NopCloser(strings.NewReader(r.body))
	in := &openapi3filter.RequestValidationInput{
		Request: req, PathParams: pathValues(c.route.Path, r), Route: c.route,
		Options: &openapi3filter.Options{SkipSettingDefaults: true, KeepValidatedValue: true},
	}
	var objections []*objection
	for _, p := range parametersOf(c.route) {
		err := openapi3filter.ValidateParameter(req.Context(), in, p)
		if value, ok := c.parameters[p]; ok && err == nil {
			err = openapi3filter.ValidateParameter(req.Context(), in, pinned(p, value))
		}
		if err != nil {
			objections = append(objections, &objection{err: err, parameter: p})
		}
	}
	if c.route.Operation.RequestBody == nil {
		return objections
	}
	err := openapi3filter.ValidateRequestBody(req.Context(), in, c.route.Operation.RequestBody.Value)
	if kept, ok := req.Body.(interface{ ValidatedValue() any }); ok && err == nil {
		var decoded any
		_ = json.Unmarshal([]byte(toJSON(kept.ValidatedValue())), &decoded)
		if !reflect.DeepEqual(decoded, c.body) {
			err = fmt.Errorf("it decodes other values: %s", toJSON(decoded))
		}
	}
	if err != nil {
		objections = append(objections, &objection{err: err})
	}
	return objections
}

// pinned returns a required parameter that allows only value. kin-openapi does
// not export what it decodes, but it accepts such a parameter only if that is value.
func pinned(p *openapi3.Parameter, value any) *openapi3.Parameter {
	s := *p.Schema.Value
	s.Enum = []any{value}
	only := *p
	only.Required = true
	only.Schema = s.NewRef()
	return &only
}

type objection struct {
	err       error
	parameter *openapi3.Parameter // nil for the body
}

func (o *objection) Error() string { return fmt.Sprintf("%.400s", o.err) }

// readerFault names the fault of kin-openapi that explains an objection, or returns "".
func (c *example) readerFault(o *objection) string {
	if o.parameter != nil {
		return c.parameterFault(o.parameter)
	}
	if !strings.Contains(c.mediaType, "form") {
		return ""
	}
	for _, encoding := range c.media.Encoding {
		if encoding.Style == openapi3.SerializationDeepObject {
			return "cannot read a form with deepObject fields"
		}
		if encoding.ContentType == "application/sdp" {
			return "has no decoder for the type of a part"
		}
	}
	for _, name := range c.media.Schema.Value.Required {
		if c.media.Schema.Value.Properties[name] == nil {
			return "drops a form's field that is required but has no schema"
		}
	}
	for _, property := range c.media.Schema.Value.Properties {
		if isUnion(property.Value) {
			return "misreads a form's field that is a union"
		}
	}
	return ""
}

func isUnion(s *openapi3.Schema) bool { return len(s.OneOf)+len(s.AnyOf) > 0 }

func (c *example) parameterFault(p *openapi3.Parameter) string {
	s := p.Schema.Value
	switch {
	case p.Style == openapi3.SerializationDeepObject:
		return "cannot read a deepObject parameter that is a list, a map or a union"
	case isUnion(s) || s.Items != nil && isUnion(s.Items.Value):
		return "misreads a parameter that is a union"
	case c.commaSeparated(p):
		return "drops collectionFormat when it converts Swagger"
	case s.Items != nil && s.Items.Value.Type.Is("object"):
		return "cannot read a list of objects in a query"
	}
	return ""
}

func routesOf(doc *openapi3.T) []*routers.Route {
	var routes []*routers.Route
	for _, path := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		item := doc.Paths.Value(path)
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			routes = append(routes, &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)})
		}
	}
	return routes
}

func TestPublicDocuments_RequestsAreReadBack(t *testing.T) {
	for _, public := range publicDocuments {
		t.Run(public.file, func(t *testing.T) {
			data := readPublic(t, public.file)
			doc, err := kinLoad(public.file, spelledForKin(data))
			require.NoError(t, err)
			opts := openapi.Options{BaseURL: "http://api.test"}
			if name, ok := declaredCredentials[public.file]; ok {
				opts.Credentials = map[string]openapi.Source{name: openapi.Fixed(hostToken)}
			}
			f := load(t, string(data), opts)
			counts := map[string]int{}
			for i, route := range routesOf(doc) {
				if *everything || i%10 == 0 {
					tryOperation(t, f, route, rand.New(rand.NewPCG(*seed, uint64(i))), counts)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(counts)) {
				t.Logf("%5d %s", counts[name], name)
			}
		})
	}
}

// tryOperation makes a call with few, some and many of the optional values, and a spoiled call after each.
func tryOperation(t *testing.T, f *fixture, route *routers.Route, random *rand.Rand, counts map[string]int) {
	name := route.Operation.OperationID
	spec, ok := f.Lookup(t.Context(), name)
	require.True(t, ok, name)
	faults := map[string]bool{}
	for _, optional := range []float64{0, 0.5, 1} {
		g := generator{Rand: random, optional: optional}
		c := newExample(g, route)
		if c == nil {
			t.Errorf("%s: no valid arguments were found", name)
			return
		}
		args := toJSON(c.args(spec))
		f.requests = nil
		res := f.Call(t.Context(), toolbelt.Call{Name: name, Args: args})
		if !assert.Equal(t, toolbelt.StatusOK, res.Status, "%.600s\n%.600s", res.Text, args) {
			return
		}
		counts["calls"]++
		r := f.requests[0]
		assert.Equal(t, route.Method, r.Method)
		assert.NoError(t, c.readBack(r), name)
		for _, err := range c.kinReads(r) {
			fault := c.readerFault(err)
			if fault == "" {
				t.Errorf("%s: %v\n%.400s", name, err, args)
			}
			faults[fault] = true
		}
		if c.spoil(&g) {
			counts["invalid calls"]++
			assertNothingInvalidIsSent(t, f, c, spec)
		}
	}
	counts["operations"]++
	if len(faults) == 0 {
		counts["operations that kin-openapi reads back"]++
	}
	for fault := range faults {
		counts["operations where kin-openapi "+fault]++
	}
}

// spoil removes or replaces one value, at any depth, and reports whether the example is then invalid.
func (c *example) spoil(g *generator) bool {
	if c.hasBody && g.IntN(4) > 0 {
		c.body = spoiled(g, c.body)
		fields, _ := c.body.(map[string]any)
		hostsField := c.media.Schema.Value.Properties["token"] != nil
		return len(fields) > 0 && !hostsField && c.breaks(c.media.Schema.Value, c.body)
	}
	parameters := parametersOf(c.route)
	if len(parameters) == 0 {
		return false
	}
	p := pick(g, parameters)
	if c.parameters[p] == hostToken {
		return false
	}
	if p.Required && g.IntN(2) == 0 {
		delete(c.parameters, p)
		return true
	}
	c.parameters[p] = spoiled(g, c.parameters[p])
	return c.breaks(p.Schema.Value, c.parameters[p])
}

func spoiled(g *generator, value any) any {
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 {
			key := pick(g, slices.Sorted(maps.Keys(value)))
			value[key] = spoiled(g, value[key])
			if g.IntN(4) == 0 {
				delete(value, key)
			}
			return value
		}
	case []any:
		if len(value) > 0 {
			value[0] = spoiled(g, value[0])
			return value
		}
	}
	return pick(g, []any{"no such value", -1.5e12 - 0.5, map[string]any{"no": "such"}, strings.Repeat("long ", 2000) + "text"})
}

// assertNothingInvalidIsSent lets through only a call that repair has changed.
func assertNothingInvalidIsSent(t *testing.T, f *fixture, c *example, spec toolbelt.Spec) {
	args := toJSON(c.args(spec))
	f.requests = nil
	res := f.Call(t.Context(), toolbelt.Call{Name: spec.Name, Args: args})
	if len(res.Repairs) == 0 {
		assert.Equal(t, toolbelt.StatusInvalid, res.Status, "%s %.600s", spec.Name, args)
		assert.Zero(t, len(f.requests), spec.Name)
	}
}
