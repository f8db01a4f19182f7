package dynamic

import (
	"errors"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// An external is a check that santhosh-tekuri/jsonschema makes on the text of a
// valid value. It has the formats and the metaschemas.
type external func(text string, r *args.Report)

type noLoader struct{}

var errOutside = errors.New("only references within the schema are followed; put the target under $defs")

func (noLoader) Load(string) (any, error) { return nil, errOutside }

func newLibraryCompiler() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.UseLoader(noLoader{})
	return c
}

// assertsFormat is the keyword with which a schema has the format beside it enforced.
const assertsFormat = "x-assert-format"

// formatChecks holds an external by its format, for those that JSON Schema defines.
var formatChecks sync.Map

// formatCheck returns the check of a format, or nil if JSON Schema does not define it.
func formatCheck(format string) external {
	if known, ok := formatChecks.Load(format); ok {
		return known.(external)
	}
	check := compileFormat(format)
	if check != nil {
		formatChecks.Store(format, check)
	}
	return check
}

func compileFormat(format string) external {
	const url = "tool:///format"
	c := newLibraryCompiler()
	c.AssertFormat()
	_ = c.AddResource(url, map[string]any{"format": format}) // Compile reports any error
	compiled, err := c.Compile(url)
	if err != nil || compiled.Format == nil {
		return nil
	}
	wanted := "in the " + format + " format"
	if format == "date-time" {
		wanted = args.Timestamp
	}
	return func(text string, r *args.Report) {
		if text[0] == '"' && compiled.Format.Validate(jsonx.Unquote(text)) != nil {
			r.Add(func() string { return "must be " + wanted + r.GotText(jsonx.Unquote(text)) })
		}
	}
}

// maxMetaschemaValue bounds a value that must be a schema. The library needs a
// tree of it, and cannot be stopped.
const maxMetaschemaValue = 64 << 10

// metaschemaCheck returns the check for a reference to another document. The only ones known are the drafts' own.
func metaschemaCheck(address string) (external, error) {
	if !strings.Contains(address, "://json-schema.org/") {
		return nil, errOutside
	}
	compiled, err := newLibraryCompiler().Compile(address)
	if err != nil {
		return nil, errOutside
	}
	return func(text string, r *args.Report) {
		if len(text) > maxMetaschemaValue {
			r.Meter.Stop(deadline.ErrTooManySteps)
			return
		}
		tree, _ := jsonx.Parse(text, jsonx.MaxDepth)
		if r.Meter.Step(8*len(text)) && compiled.Validate(tree.Any(jsonx.AsWritten)) != nil {
			r.Add(func() string { return "must be a valid JSON Schema" })
		}
	}, nil
}
