package schema

import (
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// assertedFormats are enforced. JSON Schema also defines time, duration and
// hostname, but documents use those names for "09:00", "30s" and "*.example.com".
var assertedFormats = []string{"date-time", "date", "uuid", "email", "uri", "ipv4", "ipv6"}

// assertsFormat reports whether the format of s is enforced. A pattern or a list
// of values says more exactly what the server takes.
func (s *Schema) assertsFormat() bool {
	return slices.Contains(assertedFormats, s.Rule("format").Scalar()) &&
		s.Rule("pattern") == nil && s.Rule("enum") == nil && s.Rule("const") == nil
}

// mendFormat reads the formats that overrule the declared type, and drops one
// that the schema's own examples or default contradict.
func mendFormat(s *Schema, raw *tree.Value) {
	switch format := s.Rule("format").Scalar(); {
	case format == "int-or-string": // of Kubernetes, which declares only the string
		s.Types = []string{"string", "integer"}
	case format == "file": // of Azure, which declares an object
		s.Types = []string{"string"}
		s.SetRule("format", tree.NewString("binary"))
	case s.assertsFormat():
		samples := append([]*tree.Value{raw.Get("example"), raw.Get("default")}, raw.Get("examples").List()...)
		if slices.ContainsFunc(samples, func(sample *tree.Value) bool { return breaksFormat(sample, format) }) {
			s.dropRule("format")
		}
	}
}

func breaksFormat(sample *tree.Value, format string) bool {
	return sample.Is(tree.String) && formatChecks()[format].Validate(sample.Text) != nil
}

// formatChecks returns a schema for each asserted format, from the library with which the core checks them.
var formatChecks = sync.OnceValue(func() map[string]*jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	checks := map[string]*jsonschema.Schema{}
	for _, format := range assertedFormats {
		address := "format:///" + format
		_ = compiler.AddResource(address, map[string]any{"format": format}) // MustCompile reports any error
		checks[format] = compiler.MustCompile(address)
	}
	return checks
})
