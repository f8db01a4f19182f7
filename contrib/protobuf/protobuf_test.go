package protobuf_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/protobuf"
	"github.com/toolbelt/toolbelt/contrib/protobuf/internal/shoppb"
)

const (
	cardNumber = "4111111111111111"
	newOrder   = `{"customerEmail":"a@example.com","lines":[{"sku":"A-1","quantity":2}],"card":{"holder":"Al","number":"` + cardNumber + `"}}`
)

func same[M proto.Message](_ context.Context, message M) (M, error) { return message, nil }

// returning makes a tool that takes nothing.
func returning[M proto.Message](message M, err error, opts ...toolbelt.Option) *toolbelt.Callable {
	fn := func(context.Context, *emptypb.Empty) (M, error) { return message, err }
	return protobuf.Func("get", "Gets.", fn, append(opts, quiet)...)
}

func TestTheOpaqueAPIGoesInAndOut(t *testing.T) {
	res := protobuf.Func("create", "Creates.", same[*shoppb.Order]).Call(t.Context(), newOrder)
	require.NoError(t, res.Err)
	assert.JSONEq(t, `{"orderId":"0","customerEmail":"a@example.com","status":"STATUS_UNSPECIFIED",
		"lines":[{"sku":"A-1","quantity":2}],"card":{"holder":"Al"},"labels":{},"attachments":[]}`, res.Text)
	order := res.Value.(protobuf.Result).Message().(*shoppb.Order)
	assert.Equal(t, cardNumber, order.GetCard().GetNumber())
}

func TestAnInputThatIsNoObjectIsOneArgument(t *testing.T) {
	tool := protobuf.Func("same", "Echoes.", same[*wrapperspb.Int32Value])
	assert.Equal(t, "7", succeeds(t, tool, `{"value":7}`))
	assert.Contains(t, refuses(t, tool, `{"value":1e10}`), "value: must be an integer from")
}

func TestEmptyResults(t *testing.T) {
	assert.Contains(t, succeeds(t, returning(&emptypb.Empty{}, nil), `{}`), "succeeded")
	assert.Contains(t, returning[*shoppb.Order](nil, nil).Call(t.Context(), `{}`).Text, "empty")
	assert.Contains(t, succeeds(t, returning[proto.Message](nil, nil), `{}`), "empty")
}

func TestAResultFromANewerServer(t *testing.T) {
	unknown := &anypb.Any{TypeUrl: "t/no.Such", Value: []byte("\x0a\x06secret")}
	order := shoppb.Order_builder{Status: 99, Attachments: []*anypb.Any{unknown}}.Build()
	text := succeeds(t, returning(order, nil), `{}`)
	assert.Contains(t, text, `"status":99`)
	assert.Contains(t, text, `{"@type":"t/no.Such","value":"[not shown: the type is unknown]"}`)
}

func TestAResultThatCannotBeWrittenSaysThatTheToolRan(t *testing.T) {
	res := returning(wrapperspb.String("\xff"), nil).Call(t.Context(), `{}`)
	assert.Contains(t, res.Text, "did run, but its result cannot be shown")
}

func TestALongResultIsCutAsJSON(t *testing.T) {
	res := returning(orderOf(1000), nil, toolbelt.MaxResultBytes(1000)).Call(t.Context(), `{}`)
	assert.True(t, res.Truncated)
	assert.NoError(t, check(t, []byte(`{"required":["customerEmail"]}`), res.Text))
}

func TestRulesComeBeforeApproval(t *testing.T) {
	tool := protobuf.Func("create", "Creates.", same[*shoppb.Order], toolbelt.Destructive())
	assert.Contains(t, refuses(t, tool, `{"customerEmail":"a","lines":[{"sku":"A-1","quantity":1}]}`), "customerEmail: ")
	assert.Equal(t, toolbelt.StatusNeedsApproval, tool.Call(t.Context(), newOrder).Status)
}

func TestTheHostSuppliesAField(t *testing.T) {
	email := toolbelt.Supply("customerEmail", func(context.Context) (string, error) { return "host@example.com", nil })
	tool := protobuf.Func("create", "Creates.", same[*shoppb.Order], email)
	assert.NotContains(t, schemaOf(t, tool).Properties, "customerEmail")
	const lines = `"lines":[{"sku":"A-1","quantity":1}]`
	assert.Contains(t, succeeds(t, tool, `{`+lines+`}`), "host@example.com")
	refuses(t, tool, `{"customer_email":"model@example.com",`+lines+`}`)
}

func TestTheHostSuppliesAMessageAsAPlainValue(t *testing.T) {
	tool := echoTool(t, `message Card { string holder = 1; } wkt.Timestamp at = 1; wkt.StringValue by = 2; Card card = 3;`,
		toolbelt.Supply("at", func(context.Context) (time.Time, error) { return time.Unix(5, 0), nil }),
		toolbelt.Supply("by", func(context.Context) (string, error) { return "ada", nil }),
		toolbelt.Supply("card", func(context.Context) (json.RawMessage, error) {
			return protojson.Marshal(shoppb.Card_builder{Holder: "Al"}.Build())
		}))
	assert.JSONEq(t, `{"at":"1970-01-01T00:00:05Z","by":"ada","card":{"holder":"Al"}}`, succeeds(t, tool, `{}`))
}

func TestASuppliedMessageIsRefusedAndNotMisread(t *testing.T) {
	const fields = `message Card { string holder = 1; } Card card = 1;`
	card := shoppb.Card_builder{Holder: "Al"}.Build()
	declared := toolbelt.Supply("card", func(context.Context) (*shoppb.Card, error) { return card, nil })
	assert.ErrorContains(t, echoTool(t, fields).With(declared).Err(), "holds a protobuf message")

	hidden := toolbelt.Supply("card", func(context.Context) (any, error) { return card, nil })
	res := echoTool(t, fields, hidden).Call(t.Context(), `{}`)
	assert.Equal(t, toolbelt.StatusSkipped, res.Status)
	assert.ErrorContains(t, res.Err, "holds a protobuf message")
}

func TestAModelIsNotBlamedForASuppliedField(t *testing.T) {
	tenant := toolbelt.Supply("tenantId", func(context.Context) (string, error) { return "x", nil })
	res := echoTool(t, `string tenant_id = 1 [(buf.validate.field).string.min_len = 3];`, tenant).Call(t.Context(), `{}`)
	assert.Equal(t, toolbelt.StatusSkipped, res.Status)
	assert.NotContains(t, res.Text, "tenantId")
	assert.ErrorContains(t, res.Err, "tenantId")
}

func TestAModelCannotSetASuppliedFieldByItsOtherName(t *testing.T) {
	tenant := toolbelt.Supply("org", func(context.Context) (string, error) { return "ours", nil })
	tool := echoTool(t, `string tenant_id = 1 [json_name = "org"];`, tenant)
	assert.Equal(t, `{"org":"ours"}`, succeeds(t, tool, `{}`))
	refuses(t, tool, `{"tenant_id":"theirs"}`)
}

func TestSupplyOfAFieldThatTheMessageLacksIsAMistake(t *testing.T) {
	supply := func(name string) toolbelt.Option {
		return toolbelt.Supply(name, func(context.Context) (string, error) { return "ours", nil })
	}
	const body = `string tenant_id = 1 [json_name = "org"]; string region = 2;`
	assert.ErrorContains(t, echoTool(t, body, supply("regoin")).Err(), `no argument "regoin"; did you mean "region"?`)
	assert.ErrorContains(t, echoTool(t, body).With(supply("account")).Err(), `no argument "account"`)
	assert.ErrorContains(t, echoTool(t, body, supply("tenant_id")).Err(), `"tenant_id"`)
}

func TestARequiredFieldWithTwoNamesComesFromTheHostOrByEither(t *testing.T) {
	const body = `string tenant_id = 1 [json_name = "org", (behavior) = REQUIRED];`
	tenant := toolbelt.Supply("org", func(context.Context) (string, error) { return "ours", nil })
	assert.Equal(t, `{"org":"ours"}`, succeeds(t, echoTool(t, body, tenant), `{}`))

	tool := echoTool(t, body)
	assert.Equal(t, `{"org":"a"}`, succeeds(t, tool, `{"org":"a"}`))
	assert.Equal(t, `{"org":"a"}`, succeeds(t, tool, `{"tenant_id":"a"}`))
	assert.Contains(t, refuses(t, tool, `{}`), "org: required")
}

func TestEachAttemptGetsItsOwnMessage(t *testing.T) {
	var seen []int64
	flaky := func(_ context.Context, request *shoppb.GetOrderRequest) (*emptypb.Empty, error) {
		seen = append(seen, request.GetOrderId())
		request.SetOrderId(0)
		return nil, status.Error(codes.Unavailable, "down")
	}
	protobuf.Func("get", "Gets.", flaky, toolbelt.ReadOnly(), toolbelt.Retry(3, time.Nanosecond), quiet).Call(t.Context(), `{"orderId":7}`)
	assert.Equal(t, []int64{7, 7, 7}, seen)
}

func TestConcurrentCallsThroughACache(t *testing.T) {
	tool := protobuf.Func("get", "Gets.", same[*shoppb.GetOrderRequest], toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared))
	var calls sync.WaitGroup
	for i := range 50 {
		calls.Go(func() {
			args := fmt.Sprintf(`{"orderId":"%d"}`, i%5+1)
			res := tool.Call(t.Context(), args)
			assert.Equal(t, args, res.Text)
			assert.EqualValues(t, i%5+1, res.Value.(protobuf.Result).Message().(*shoppb.GetOrderRequest).GetOrderId())
		})
	}
	calls.Wait()
}

func TestErrorsOfAFunction(t *testing.T) {
	notFound := status.Error(codes.NotFound, "no order 7")
	for name, c := range map[string]struct {
		err  error
		says string
	}{
		"a status, without what wraps it": {fmt.Errorf("db-3: %w", notFound), "Not found: no order 7"},
		"the function's own words":        {toolbelt.Errorf("Try another order."), "Try another order."},
		"a plain error":                   {errors.New("db-3"), "internal error"},
	} {
		t.Run(name, func(t *testing.T) {
			res := returning[*emptypb.Empty](nil, c.err).Call(t.Context(), `{}`)
			assert.Contains(t, res.Text, c.says)
			assert.NotContains(t, res.Text, "db-3")
			assert.ErrorIs(t, res.Err, c.err)
		})
	}
	mapped := returning[*emptypb.Empty](nil, notFound, toolbelt.MapError(notFound, "Gone."))
	assert.Equal(t, "Gone.", mapped.Call(t.Context(), `{}`).Text)
}

func TestMistakesInAFunction(t *testing.T) {
	assert.ErrorContains(t, protobuf.Func[*emptypb.Empty, *emptypb.Empty]("f", "F.", nil).Err(), "nil")
	assert.ErrorContains(t, protobuf.Func("f", "F.", same[*dynamicpb.Message]).Err(), "no descriptor")
	assert.ErrorContains(t, protobuf.Func("f", "F.", same[proto.Message]).Err(), "no descriptor")
}

func TestMessagesAloneNeedNoTransport(t *testing.T) {
	dependencies, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(dependencies), "google.golang.org/grpc")
	assert.NotContains(t, string(dependencies), "connectrpc.com")
}

func TestApprovalRulesAndResumedCallsGetTheMessage(t *testing.T) {
	large := toolbelt.NeedsApprovalIf(func(order *shoppb.Order) bool { return order.GetLines()[0].GetQuantity() > 1 })
	park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
	reg := toolbelt.NewRegistry(park)
	require.NoError(t, reg.Add(protobuf.Func("create", "Creates.", same[*shoppb.Order], large)))

	parked := reg.Call(t.Context(), toolbelt.Call{Name: "create", Args: newOrder})
	require.Equal(t, toolbelt.StatusNeedsApproval, parked.Status)
	resumed := reg.Resume(t.Context(), *parked.Parked, toolbelt.Approve())
	require.NoError(t, resumed.Err)
	assert.Equal(t, cardNumber, resumed.Value.(protobuf.Result).Message().(*shoppb.Order).GetCard().GetNumber())
}
