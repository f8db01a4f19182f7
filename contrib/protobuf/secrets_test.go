package protobuf_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

func TestSecretsInResults(t *testing.T) {
	card, err := anypb.New(shoppb.Card_builder{Holder: "Al", Number: cardNumber}.Build())
	require.NoError(t, err)
	nested, err := anypb.New(card)
	require.NoError(t, err)
	tool := returning(shoppb.Order_builder{Attachments: []*anypb.Any{card, nested}}.Build(), nil)
	text := succeeds(t, tool, `{}`)
	assert.Contains(t, text, `"holder":"Al"`)
	assert.NotContains(t, text, "number")
	assert.NotContains(t, string(tool.Spec().OutputSchema), `"number":`)

	everywhere := echoToolIn(t, `syntax = "proto3";`, `
		enum Privacy { PUBLIC = 0; PERSONAL = 1 [debug_redact = true]; }
		extend wkt.FieldOptions { Privacy privacy = 50000; }
		message M { int32 pin = 1 [debug_redact = true]; string phone = 2 [(privacy) = PERSONAL]; repeated M list = 3; map<string, M> by = 4; }`)
	assert.Equal(t, `{"list":[{"list":[],"by":{}}],"by":{"k":{"list":[],"by":{}}}}`,
		succeeds(t, everywhere, `{"pin":1234,"phone":"555-0100","list":[{"pin":2345}],"by":{"k":{"pin":3456}}}`))
}

func TestSecretsInArguments(t *testing.T) {
	var prompt string
	approver := toolbelt.Approver(func(_ context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
		prompt = string(a.Args)
		return toolbelt.Approve(), nil
	})
	decline := func(_ context.Context, order *shoppb.Order) (*shoppb.Order, error) {
		return nil, status.Errorf(codes.FailedPrecondition, "card %s was declined", order.GetCard().GetNumber())
	}
	res := protobuf.Func("create", "Creates.", decline, toolbelt.Destructive(), approver).Call(t.Context(), newOrder)
	assert.Equal(t, "Failed precondition: card [redacted] was declined", res.Text)
	assert.Contains(t, prompt, "a@example.com")
	assert.NotContains(t, prompt, cardNumber)
}

// prompting returns the options of a tool that needs approval, and gets it. Each prompt is added to prompts.
func prompting(prompts *[]string) []toolbelt.Option {
	approve := func(_ context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
		*prompts = append(*prompts, string(a.Args))
		return toolbelt.Approve(), nil
	}
	return []toolbelt.Option{toolbelt.Destructive(), toolbelt.Approver(approve)}
}

const packable = `
	message M { optional wkt.Any one = 1; map<string, wkt.Any> many = 2; optional wkt.Any listed = 3 [(v).any.in = "ours/test.Login"]; }
	message Login { optional string user = 1; optional string pass_word = 2 [debug_redact = true]; }
	message Team { repeated Login logins = 1; map<string, Team> teams = 2; optional wkt.Any more = 3; }
	message Note { optional string user = 1; optional string pass_word = 2; extensions 100 to 200; }
	extend Note { optional string token = 100 [debug_redact = true]; }`

func withURLs(args string) string { return strings.ReplaceAll(args, "~", "type.googleapis.com/") }

func TestSecretsInsideAnAny(t *testing.T) {
	const login = `"user":"ada","passWord":"hunter22"`
	for name, args := range map[string]string{
		"by its JSON name":     `{"one":{"@type":"~test.Login",` + login + `}}`,
		"by its own name":      `{"one":{"@type":"~test.Login","user":"ada","pass_word":"hunter22"}}`,
		"before the type":      `{"one":{` + login + `,"@type":"~test.Login"}}`,
		"with escapes":         `{"one":{"\u0040type":"type.googleapis.com\/test.Login",` + login + `}}`,
		"under a rule's URL":   `{"listed":{"@type":"ours/test.Login",` + login + `}}`,
		"in a map":             `{"many":{"k":{"@type":"~test.Login",` + login + `}}}`,
		"deep in the message":  `{"one":{"@type":"~test.Team","teams":{"k":{"logins":[{` + login + `}]}}}}`,
		"in the message's Any": `{"one":{"@type":"~test.Team","more":{"@type":"~test.Login",` + login + `}}}`,
		"in an Any of an Any":  `{"one":{"@type":"~google.protobuf.Any","value":{"@type":"~test.Login",` + login + `}}}`,
		"in a linked type":     `{"one":{"@type":"~shop.v1.Card","holder":"ada","number":"hunter22"}}`,
		"after a repair":       `{"One":{"@type":"~test.Login",` + login + `,}}`,
	} {
		t.Run(name, func(t *testing.T) {
			var prompts []string
			tool := echoToolIn(t, `syntax = "proto2";`, packable, prompting(&prompts)...)
			assert.NotContains(t, succeeds(t, tool, withURLs(args)), "hunter22")
			require.Len(t, prompts, 1)
			assert.Contains(t, prompts[0], `"ada"`)
			assert.Contains(t, prompts[0], "[redacted]")
			assert.NotContains(t, prompts[0], "hunter22")
		})
	}
}

func TestAnAnyHidesNoMoreThanItsOwnTypesSecrets(t *testing.T) {
	var prompts []string
	tool := echoToolIn(t, `syntax = "proto2";`, packable, prompting(&prompts)...)
	assert.NotContains(t, string(tool.Spec().InputSchema), "passWord")
	succeeds(t, tool, withURLs(`{"one":{"@type":"~test.Note","passWord":"public"}}`))
	succeeds(t, tool, `{"one":{"@type":"example.com/test.Note","passWord":"public"}}`)
	succeeds(t, tool, withURLs(`{"One":{"@type":"~test.Note","pass_word":"public"}}`))
	for _, prompt := range prompts {
		assert.Contains(t, prompt, "public")
	}
}

func TestAnAnyWhoseSecretsCannotBeFoundIsRefused(t *testing.T) {
	for name, args := range map[string]string{
		"another URL":  `{"one":{"@type":"example.com/test.Login","passWord":"hunter22"}}`,
		"a bare name":  `{"one":{"@type":"test.Login","passWord":"hunter22"}}`,
		"no type":      `{"one":{"passWord":"hunter22"}}`,
		"an extension": `{"one":{"@type":"~test.Note","[test.token]":"hunter22"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			text := refuses(t, echoToolIn(t, `syntax = "proto2";`, packable), withURLs(args))
			assert.Contains(t, text, `one: must be an object with an "@type" of "type.googleapis.com/"`)
			assert.NotContains(t, text, "hunter22")
		})
	}
}

func TestASecretInsideAnAnyIsScrubbedFromErrors(t *testing.T) {
	decline := func(_ context.Context, in *anypb.Any) (*anypb.Any, error) {
		var card shoppb.Card
		require.NoError(t, in.UnmarshalTo(&card))
		return nil, status.Errorf(codes.FailedPrecondition, "card %s was declined", card.GetNumber())
	}
	res := protobuf.Func("pay", "Pays.", decline).Call(t.Context(), withURLs(`{"@type":"~shop.v1.Card","holder":"Al","number":"`+cardNumber+`"}`))
	assert.Equal(t, "Failed precondition: card [redacted] was declined", res.Text)
}

func TestASecretExtensionIsLeftOutOfResults(t *testing.T) {
	service := load(t, `syntax = "proto2";`+fileHeader+shorthand.Replace(`
		message M { optional M inner = 1; optional wkt.Any packed = 2; extensions 100 to 200; }
		extend M { optional string token = 100 [debug_redact = true]; optional string note = 101; }`), "test.S")
	extensions := service.ParentFile().Extensions()
	invoke := func(_ context.Context, _ protoreflect.MethodDescriptor, _, response proto.Message) error {
		message := response.ProtoReflect()
		fields := message.Descriptor().Fields()
		inner := message.Mutable(fields.ByName("inner")).Message()
		inner.Set(dynamicpb.NewExtensionType(extensions.ByName("token")).TypeDescriptor(), protoreflect.ValueOf("hunter22"))
		inner.Set(dynamicpb.NewExtensionType(extensions.ByName("note")).TypeDescriptor(), protoreflect.ValueOf("public"))
		packed, err := anypb.New(inner.Interface())
		message.Set(fields.ByName("packed"), protoreflect.ValueOf(packed.ProtoReflect()))
		return err
	}
	text := succeeds(t, protobuf.Service(service, invoke, toolbelt.Method{Method: "Echo", Description: "Echoes."})[0], `{}`)
	assert.Contains(t, text, `"[test.note]":"public"`)
	assert.NotContains(t, text, "hunter22")
}

func TestARefusalNamesNoKeyOfASecretMap(t *testing.T) {
	tool := echoTool(t, `map<string, int32> by = 1 [debug_redact = true, (v).map.values.cel = {id: "odd", expression: "this % 2 == 1"}];`)
	for _, value := range []int{2, 1e10} {
		text := refuses(t, tool, fmt.Sprintf(`{"by":{"hunter22":%d}}`, value))
		assert.Contains(t, text, "- by: ")
		assert.NotContains(t, text, "hunter22")
	}
}

func TestAnOptionNamedSensitiveMarksASecret(t *testing.T) {
	var prompts []string
	tool := echoToolIn(t, `syntax = "proto3";`, `
		extend wkt.FieldOptions { bool sensitive = 50000; }
		message M { string user = 1 [(sensitive) = false]; string key = 2 [(sensitive) = true]; }`, prompting(&prompts)...)
	assert.Equal(t, `{"user":"ada"}`, succeeds(t, tool, `{"user":"ada","key":"hunter22"}`))
	assert.Equal(t, []string{`{"key":"[redacted]","user":"ada"}`}, prompts)
}

func TestAStatusInAResponseShowsWhatAnErrorWould(t *testing.T) {
	violation := &errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: "sku", Description: "too short"}}}
	for code := codes.Canceled; code <= codes.Unauthenticated; code++ {
		t.Run(code.String(), func(t *testing.T) {
			failure, err := status.New(code, "the words").WithDetails(&errdetails.DebugInfo{Detail: "the stack"}, violation)
			require.NoError(t, err)
			asError := returning[*anypb.Any](nil, failure.Err()).Call(t.Context(), `{}`).Text
			tool := returning(failure.Proto(), nil)
			asResponse := succeeds(t, tool, `{}`)

			assert.Contains(t, asResponse, fmt.Sprintf(`"code":%d`, code))
			assert.NotContains(t, asResponse, "the stack")
			for _, part := range []string{"the words", "too short"} {
				assert.Equal(t, strings.Contains(asError, part), strings.Contains(asResponse, part), part)
			}
			whole := tool.Call(t.Context(), `{}`).Value.(protobuf.Result).Message()
			assert.True(t, proto.Equal(failure.Proto(), whole))
		})
	}
}

func TestAStatusIsPrivateWhereverAResponseHoldsIt(t *testing.T) {
	const (
		debug   = `"details":[{"@type":"~google.rpc.DebugInfo","detail":"the stack"}]`
		private = `"code":13,"message":"pq: no password",` + debug
	)
	for name, c := range map[string]struct{ field, held, shown string }{
		"a field":       {"google.rpc.Status", `{` + private + `}`, `{"code":13}`},
		"with no code":  {"google.rpc.Status", `{"message":"pq: no password"}`, `{"code":0}`},
		"a list":        {"repeated google.rpc.Status", `[{` + private + `},{"code":5,"message":"gone",` + debug + `}]`, `[{"code":13},{"code":5,"message":"gone","details":[]}]`},
		"a map":         {"map<string, google.rpc.Status>", `{"k":{` + private + `}}`, `{"k":{"code":13}}`},
		"a oneof below": {"message Op { oneof result { google.rpc.Status error = 1; } } Op", `{"error":{` + private + `}}`, `{"error":{"code":13}}`},
		"an Any":        {"wkt.Any", `{"@type":"~google.rpc.Status",` + private + `}`, `{"@type":"~google.rpc.Status","code":13}`},
		"below an Any":  {"message Op { google.rpc.Status error = 1; } wkt.Any", `{"@type":"~test.M.Op","error":{` + private + `}}`, `{"@type":"~test.M.Op","error":{"code":13}}`},
	} {
		t.Run(name, func(t *testing.T) {
			text := succeeds(t, echoTool(t, c.field+" x = 1;"), withURLs(`{"x":`+c.held+`}`))
			assert.JSONEq(t, withURLs(`{"x":`+c.shown+`}`), text)
		})
	}
}
