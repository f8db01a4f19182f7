package tooltest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/tooltest"
)

type OrderArgs struct {
	Number int `json:"number" description:"The number on the receipt" validate:"min=1"`
}

type Order struct {
	Number int    `json:"number"`
	State  string `json:"state"`
}

// shop returns two tools over fresh orders.
func shop() (track, cancel *toolbelt.Callable) {
	states := map[int]string{7: "packed"}
	find := func(_ context.Context, in OrderArgs) (Order, error) {
		if states[in.Number] == "" {
			return Order{}, toolbelt.Errorf("There is no order %d.", in.Number)
		}
		return Order{in.Number, states[in.Number]}, nil
	}
	stop := func(ctx context.Context, in OrderArgs) (Order, error) {
		if states[in.Number] != "" {
			states[in.Number] = "cancelled"
		}
		return find(ctx, in)
	}
	return toolbelt.Func("track_order", "Say how far an order has got.", find, toolbelt.ReadOnly()),
		toolbelt.Func("cancel_order", "Stop an order and refund it.", stop, toolbelt.Destructive())
}

// t stands for the *testing.T of your test. It prints each failure.
var t testing.TB = printer{}

type printer struct{ testing.TB }

func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }
func (printer) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (printer) Logf(string, ...any)               {}
func (printer) Helper()                           {}
func (printer) Context() context.Context          { return context.Background() }

func ExampleCall() {
	track, cancel := shop()
	tooltest.Call(t, track, OrderArgs{Number: 7}).WantJSON(`{"number":7,"state":"packed"}`)
	tooltest.Call(t, track, `{"number":8}`).WantError("no order 8")
	tooltest.Call(t, track, `{"number":0}`).WantRefused("number")
	tooltest.Call(t, cancel, `{"number":7}`).WantStatus(toolbelt.StatusNeedsApproval)
	tooltest.Call(t, cancel, `{"number":7}`, tooltest.Approved()).WantOK("cancelled")

	// This one fails, since the order is cancelled by now.
	tooltest.Call(t, track, `{"number":7}`).WantOK("packed")
	// Output:
	// track_order({"number":7})
	// want ok with ["packed"]
	// got  ok: {"number":7,"state":"cancelled"}
}

func ExampleValue() {
	track, _ := shop()
	order := tooltest.Value[Order](tooltest.Call(t, track, `{"number":7}`))
	fmt.Println(order.State)
	// Output: packed
}

func ExampleWithContext() {
	whoami := func(ctx context.Context, _ struct{}) (string, error) { return toolbelt.Caller(ctx), nil }
	tool := toolbelt.Func("whoami", "Name the user.", whoami)

	asAnn := tooltest.WithContext(toolbelt.WithCaller(t.Context(), "ann"), t)
	fmt.Println(tooltest.Call(asAnn, tool, nil).Text)
	// Output: ann
}

func ExamplePlay() {
	reg := toolbelt.NewRegistry(tooltest.Approved())
	if err := reg.Add(shop()); err != nil {
		log.Fatal(err)
	}
	outcomes := tooltest.Play(t, reg,
		tooltest.Turn{
			{Tool: "track_order", Args: `{"number":"7"}`, Contains: "packed"},
			{Tool: "track_order", Args: `{"number":8}`, Want: toolbelt.StatusFailed},
		},
		tooltest.Turn{
			{Tool: "cancel_order", Contains: "cancelled", Args: func(earlier []tooltest.Outcome) any {
				return OrderArgs{Number: tooltest.Value[Order](earlier[0]).Number}
			}},
		},
	)
	fmt.Println(outcomes[2].Text)
	// Output: {"number":7,"state":"cancelled"}
}

func ExampleLint() {
	type Args struct {
		Days int `json:"days" description:"How many days (1-14)"`
	}
	forecast := func(context.Context, Args) (string, error) { return "sun", nil }
	tool := toolbelt.Func("forecast", "Get the weather for the coming days.", forecast)

	tooltest.Lint(t, tool, tooltest.Providers(provider.Anthropic.Strict()))
	// Output:
	// forecast: days: the description says "1-14", but the schema allows more; add minimum and maximum (in Go, validate:"min=1,max=14") (unenforced-rule)
}

func ExampleProbe() {
	track, cancel := shop()
	tools := []*toolbelt.Callable{track, cancel}

	// Nothing is printed, since these tools answer every input well.
	tooltest.Probe(t, tools, tooltest.AllowWrites(), tooltest.Seed("cancel_order", `{"number":7}`))
	// Output:
}

func ExampleSnapshot() {
	track, _ := shop()

	// Nothing is printed, since the tool is as the file has it.
	tooltest.Snapshot(t, track, "testdata/tools.json")
	// Output:
}

func ExampleIgnore() {
	now := func(context.Context, struct{}) (string, error) { return "noon", nil }
	tool := toolbelt.Func("now", "", now)

	// Nothing is printed, though the tool has no description.
	tooltest.Lint(t, tool, tooltest.Ignore("no-description", "now"))
	// Output:
}
