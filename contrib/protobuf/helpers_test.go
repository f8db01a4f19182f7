package protobuf_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	_ "google.golang.org/protobuf/types/known/structpb" // for files to import

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/prototest"
)

var quiet = toolbelt.Logger(slog.New(slog.DiscardHandler))

const fileHeader = `
package test;
import "buf/validate/validate.proto";
import "google/api/field_behavior.proto";
import "google/protobuf/any.proto";
import "google/protobuf/descriptor.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/field_mask.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "google/rpc/status.proto";
service S { rpc Echo(M) returns (M); }
enum Size { SIZE_UNSPECIFIED = 0; SMALL = 1; LARGE = 2; }
`

// shorthand keeps the options in test cases short.
var shorthand = strings.NewReplacer("(v)", "(buf.validate.field)", "(behavior)", "(google.api.field_behavior)", "wkt.", "google.protobuf.")

// load compiles a file and finds a service in its descriptor set.
func load(t testing.TB, source, service string) protoreflect.ServiceDescriptor {
	t.Helper()
	set, err := prototest.Compile("test.proto", source)
	require.NoError(t, err)
	encoded, err := proto.Marshal(set)
	require.NoError(t, err)
	found, err := protobuf.LoadService(encoded, service)
	require.NoError(t, err)
	return found
}

func echo(_ context.Context, _ protoreflect.MethodDescriptor, request, response proto.Message) error {
	proto.Merge(response, request)
	return nil
}

// echoTool returns a tool that takes and returns the proto3 message with this body.
func echoTool(t testing.TB, body string, opts ...toolbelt.Option) *toolbelt.Callable {
	t.Helper()
	return echoToolIn(t, `syntax = "proto3";`, "message M {\n"+body+"\n}", opts...)
}

// echoToolIn is echoTool for any syntax, and declarations that include the message M.
func echoToolIn(t testing.TB, syntax, declarations string, opts ...toolbelt.Option) *toolbelt.Callable {
	t.Helper()
	service := load(t, syntax+fileHeader+shorthand.Replace(declarations), "test.S")
	return protobuf.Service(service, echo, toolbelt.Method{Method: "Echo", Description: "Echoes.", Options: append(opts, quiet)})[0]
}

// succeeds calls tool and returns its text, which must meet its output schema.
func succeeds(t *testing.T, tool *toolbelt.Callable, args string) string {
	t.Helper()
	res := tool.Call(t.Context(), args)
	require.Equal(t, toolbelt.StatusOK, res.Status, "%s\n%s\n%v", args, res.Text, res.Err)
	if schema := tool.Spec().OutputSchema; schema != nil {
		require.NoError(t, check(t, schema, res.Text))
	}
	return res.Text
}

// refuses calls tool and returns the text of its refusal.
func refuses(t *testing.T, tool *toolbelt.Callable, args string) string {
	t.Helper()
	res := tool.Call(t.Context(), args)
	require.Equal(t, toolbelt.StatusInvalid, res.Status, "%s\n%s\n%v", args, res.Text, res.Err)
	return res.Text
}

// check asks an independent validator whether value meets schema.
func check(t *testing.T, schema json.RawMessage, value string) error {
	t.Helper()
	parse := func(text string) any {
		parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		require.NoError(t, err, text)
		return parsed
	}
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("mem:schema", parse(string(schema))))
	compiled, err := compiler.Compile("mem:schema")
	require.NoError(t, err)
	return compiled.Validate(parse(value))
}

// shown is what tests read of an input schema.
type shown struct {
	Description string
	Properties  map[string]json.RawMessage
	Required    []string
}

func schemaOf(t *testing.T, tool *toolbelt.Callable) shown {
	t.Helper()
	require.NoError(t, tool.Err())
	var schema shown
	require.NoError(t, json.Unmarshal(tool.Spec().InputSchema, &schema))
	return schema
}
