package protobuf_test

import (
	"fmt"
	"strings"
	"testing"

	"buf.build/go/protovalidate"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

func orderOf(lines int) *shoppb.Order {
	order := shoppb.Order_builder{CustomerEmail: "ada@example.com", Status: shoppb.Status_STATUS_OPEN, Voucher: new("SPRING")}
	for i := range lines {
		order.Lines = append(order.Lines, shoppb.Line_builder{Sku: fmt.Sprintf("A-%d", i), Quantity: int32(i%100 + 1)}.Build())
	}
	return order.Build()
}

// BenchmarkCall times a whole call that returns its input, beside the same
// steps written by hand.
func BenchmarkCall(b *testing.B) {
	for _, lines := range []int{1, 20, 500} {
		compare(b, fmt.Sprintf("lines=%d", lines), orderOf(lines))
	}
	compare(b, "descriptor", protodesc.ToFileDescriptorProto(descriptorpb.File_google_protobuf_descriptor_proto))
}

func compare[M proto.Message](b *testing.B, name string, input M) {
	args, err := protojson.Marshal(input)
	require.NoError(b, err)

	b.Run(name+"/by_hand", func(b *testing.B) {
		for b.Loop() {
			message := input.ProtoReflect().New().Interface()
			if err := protojson.Unmarshal(args, message); err != nil {
				b.Fatal(err)
			}
			if err := protovalidate.Validate(message); err != nil {
				b.Fatal(err)
			}
			if _, err := (protojson.MarshalOptions{EmitDefaultValues: true}).Marshal(message); err != nil {
				b.Fatal(err)
			}
		}
	})
	asTool := func(opts ...toolbelt.Option) func(*testing.B) {
		return func(b *testing.B) {
			tool := protobuf.Func("echo", "Echoes.", same[M], opts...)
			text := string(args)
			for b.Loop() {
				if res := tool.Call(b.Context(), text); res.Err != nil {
					b.Fatal(res.Err)
				}
			}
		}
	}
	b.Run(name+"/default", asTool())
	b.Run(name+"/no_timeout", asTool(toolbelt.Timeout(0)))
}

// BenchmarkSecretsInAny times a call with as many Any values as there are types
// with a secret. The time for each value should not grow with their number.
func BenchmarkSecretsInAny(b *testing.B) {
	for _, count := range []int{30, 300, 3000} {
		declarations := "message M { repeated wkt.Any all = 1; }"
		var values []string
		for i := range count {
			declarations += fmt.Sprintf("message T%d { string user = 1; string key%d = 2 [debug_redact = true]; }", i, i)
			values = append(values, fmt.Sprintf(`{"@type":"~test.T%d","user":"ada","key%d":"secret-%d"}`, i, i, i))
		}
		args := withURLs(`{"all":[` + strings.Join(values, ",") + `]}`)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			tool := echoToolIn(b, `syntax = "proto3";`, declarations)
			require.NoError(b, tool.Call(b.Context(), args).Err) // compiles the rules of each type
			for b.Loop() {
				require.NoError(b, tool.Call(b.Context(), args).Err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/value")
		})
	}
}
