package toolbelt_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/toolbelt/toolbelt"
)

type RefundArgs struct {
	Amount int `json:"amount" validate:"min=1"`
}

func refund(ctx context.Context, in RefundArgs) (string, error) {
	return fmt.Sprintf("refunded %d", in.Amount), nil
}

func ExampleApprover() {
	approver := func(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
		if a.Caller != "manager" {
			return toolbelt.Deny("Only a manager may refund that much."), nil
		}
		return toolbelt.Approve(), nil
	}
	reg := toolbelt.NewRegistry(toolbelt.Approver(approver))
	err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund,
		toolbelt.NeedsApprovalIf(func(in RefundArgs) bool { return in.Amount > 50 })))
	if err != nil {
		log.Fatal(err)
	}

	ctx := toolbelt.WithCaller(ctx, "clerk")
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"amount":20}`}).Status) // ok
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"amount":80}`}).Status) // denied
	// Output:
	// ok
	// denied
}

func park(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }

func ExampleRegistry_Resume() {
	reg := toolbelt.NewRegistry(toolbelt.Approver(park))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"amount":80}`})
	approval := *res.Parked // keep it as JSON, and ask someone
	fmt.Println(res.Status, string(approval.Args))

	res = reg.Resume(ctx, approval, toolbelt.Approve())
	fmt.Println(res.Text)
	fmt.Println(reg.Resume(ctx, approval, toolbelt.Approve()).Text)
	// Output:
	// needs_approval {"amount":80}
	// refunded 80
	// refund did not run now: its approval was answered already. It was approved, so it may have run then.
}

func ExampleSupply() {
	type Args struct {
		Month  int    `json:"month" validate:"min=1,max=12"`
		UserID string `json:"user_id" toolbelt:"host"`
	}
	payslip := func(ctx context.Context, in Args) (string, error) {
		return fmt.Sprintf("payslip %d of %s", in.Month, in.UserID), nil
	}
	user := func(ctx context.Context) (string, error) { return toolbelt.Caller(ctx), nil }
	tool := toolbelt.Func("payslip", "Get the user's payslip.", payslip, toolbelt.Supply("user_id", user))

	ctx := toolbelt.WithCaller(ctx, "user-7")
	fmt.Println(tool.Call(ctx, `{"month":3}`).Text)
	fmt.Println(tool.Call(ctx, `{"month":3,"user_id":"user-1"}`).Status)
	// Output:
	// payslip 3 of user-7
	// invalid
}

func ExampleCall_idempotencyKey() {
	sent := 0
	send := func(context.Context, struct{}) (string, error) {
		sent++
		return "sent", nil
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.Func("send_invoice", "Send the invoice.", send)); err != nil {
		log.Fatal(err)
	}

	call := toolbelt.Call{Name: "send_invoice", Args: "{}", IdempotencyKey: "invoice-1042"}
	first := reg.Call(ctx, call)
	repeat := reg.Call(ctx, call) // it does not run

	fmt.Println(first.Text, repeat.Text, repeat.Reused, sent)
	// Output: sent sent true 1
}

func ExampleRetry() {
	attempts := 0
	flaky := func(context.Context, struct{}) (string, error) {
		attempts++
		if attempts < 3 {
			return "", toolbelt.RetryAfter(errors.New("503 from the rates service"), 0)
		}
		return "1.08", nil
	}
	tool := toolbelt.Func("rate", "Get the euro's rate.", flaky, toolbelt.ReadOnly(), toolbelt.Retry(3, time.Millisecond))
	fmt.Println(tool.Call(ctx, "{}").Text, attempts)
	// Output: 1.08 3
}

func ExampleCache() {
	orders := Orders{status: map[int]string{7: "shipped", 8: "packed"}}
	tool := toolbelt.New(orders,
		toolbelt.Cache(time.Minute, toolbelt.PerCaller),
		toolbelt.CacheIf(func(_ OrderArgs, status string) bool { return status == "shipped" }))

	ctx := toolbelt.WithCaller(ctx, "user-7")
	for _, args := range []string{`{"id":7}`, `{"id":7}`, `{"id":8}`, `{"id":8}`} {
		res := tool.Call(ctx, args)
		fmt.Println(res.Text, res.Reused)
	}
	// Output:
	// shipped false
	// shipped true
	// packed false
	// packed false
}

func ExampleRateLimit() {
	reg := toolbelt.NewRegistry(
		toolbelt.RateLimit(2, time.Hour, toolbelt.PerCaller|toolbelt.AcrossTools),
		toolbelt.MaxConcurrent(10, toolbelt.Shared),
	)
	if err := reg.Add(toolbelt.New(Orders{status: map[int]string{7: "shipped"}})); err != nil {
		log.Fatal(err)
	}

	ctx := toolbelt.WithCaller(ctx, "user-7")
	for range 3 {
		fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "order_status", Args: `{"id":7}`}).Status)
	}
	// Output:
	// ok
	// ok
	// limited
}

func ExampleUseStore() {
	// Two registries stand for two processes, which would share Redis or a database.
	store := toolbelt.NewMemoryStore(64 << 20)
	for range 2 {
		reg := toolbelt.NewRegistry(toolbelt.UseStore(store))
		if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
			log.Fatal(err)
		}
		res := reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"amount":20}`, IdempotencyKey: "ticket-9"})
		fmt.Println(res.Text, res.Reused)
	}
	// Output:
	// refunded 20 false
	// refunded 20 true
}

func ExampleNamespace() {
	reg := toolbelt.NewRegistry()
	for _, tenant := range []string{"acme", "globex", "acme"} {
		send := func(context.Context, struct{}) (string, error) { return "sent for " + tenant, nil }
		view, err := reg.Without()
		if err != nil {
			log.Fatal(err)
		}
		err = view.Add(toolbelt.Func("send_invoice", "Send the invoice.", send, toolbelt.Namespace(tenant)))
		if err != nil {
			log.Fatal(err)
		}

		res := view.Call(ctx, toolbelt.Call{Name: "send_invoice", Args: "{}", IdempotencyKey: "invoice-1"})
		fmt.Println(res.Text, res.Reused)
	}
	// Output:
	// sent for acme false
	// sent for globex false
	// sent for acme true
}

func ExampleUse() {
	audit := func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			res := next(ctx, req)
			fmt.Println(req.Tool, string(req.Args()), res.Status)
			return res
		}
	}
	reg := toolbelt.NewRegistry(toolbelt.Use(audit))
	if err := reg.Add(toolbelt.New(Orders{})); err != nil {
		log.Fatal(err)
	}
	reg.CallAll(ctx, []toolbelt.Call{{Name: "order_status", Args: `{"ID": "7"}`}})
	// Output: order_status {"id":7} ok
}

func ExampleObserve() {
	count := func(ctx context.Context, req *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
		return ctx, func(res toolbelt.Result) { fmt.Println(req.Tool, res.Status) }
	}
	tool := toolbelt.New(Orders{status: map[int]string{7: "shipped"}}, toolbelt.Observe(count))
	tool.Call(ctx, `{"id":7}`)
	tool.Call(ctx, `{"id":0}`)
	// Output:
	// order_status ok
	// order_status invalid
}

func ExampleDestructive() {
	tool := toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())
	fmt.Println(tool.Call(ctx, `{"amount":80}`).Status) // there is no approver

	approve := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Approve(), nil }
	fmt.Println(tool.With(toolbelt.Approver(approve)).Call(ctx, `{"amount":80}`).Status)
	// Output:
	// needs_approval
	// ok
}

func ExampleWithCaller() {
	whoami := func(ctx context.Context, _ struct{}) (string, error) { return toolbelt.Caller(ctx), nil }
	tool := toolbelt.Func("whoami", "Name the user.", whoami, toolbelt.ReadOnly())

	fmt.Println(tool.Call(toolbelt.WithCaller(ctx, "acme/7"), "{}").Text)
	// Output: acme/7
}

func ExampleMaxUses() {
	tool := toolbelt.Func("refund", "Refund an order.", refund, toolbelt.MaxUses(1, toolbelt.Shared))
	for _, run := range []string{"run-1", "run-1", "run-2"} {
		fmt.Println(run, tool.Call(toolbelt.WithRun(ctx, run), `{"amount":20}`).Status)
	}
	// Output:
	// run-1 ok
	// run-1 limited
	// run-2 ok
}

func ExampleRegistry_DropCached() {
	orders := Orders{status: map[int]string{7: "packed"}}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.New(orders, toolbelt.Cache(time.Hour, toolbelt.Shared))); err != nil {
		log.Fatal(err)
	}
	call := toolbelt.Call{Name: "order_status", Args: `{"id":7}`}
	fmt.Println(reg.Call(ctx, call).Text)

	orders.status[7] = "shipped" // no tool made this change
	if err := reg.DropCached(ctx, "order_status"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(reg.Call(ctx, call).Text)
	// Output:
	// packed
	// shipped
}

func ExampleLogger() {
	withoutTimes := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "duration" {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTimes}))
	reg := toolbelt.NewRegistry(toolbelt.Logger(logger))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}

	reg.Call(toolbelt.WithCaller(ctx, "ann"), toolbelt.Call{ID: "c1", Name: "refund", Args: `{"amount":20}`})
	// Output: level=INFO msg="tool call" tool=refund call_id=c1 caller=ann status=ok
}
