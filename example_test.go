package toolbelt_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
)

var ctx = context.Background()

func Example() {
	type Args struct {
		City string `json:"city" description:"A city's name"`
		Days int    `json:"days" default:"3" validate:"min=1,max=14"`
	}
	forecast := func(ctx context.Context, in Args) (string, error) {
		return fmt.Sprintf("Sun in %s for %d days", in.City, in.Days), nil
	}

	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("forecast", "Get a city's weather.", forecast, toolbelt.ReadOnly()))
	if err != nil {
		log.Fatal(err) // a bad tag, type or name fails here, at start-up
	}
	res := reg.Call(context.Background(), toolbelt.Call{Name: "forecast", Args: `{"city":"Oslo","days":"5"}`})
	fmt.Println(res.Text) // Sun in Oslo for 5 days
	fmt.Println(res.Repairs)
	// Output:
	// Sun in Oslo for 5 days
	// [{number_in_string days}]
}

func ExampleFunc() {
	type Args struct {
		Query string `json:"query" description:"A company or a person" validate:"required,max=200"`
		Kind  string `json:"kind" default:"any" validate:"oneof=company contact any"`
		Limit int    `json:"limit" default:"10" validate:"min=1,max=100"`
	}
	search := func(ctx context.Context, in Args) (string, error) {
		return fmt.Sprintf("up to %d matches of %s kind for %s", in.Limit, in.Kind, in.Query), nil
	}
	tool := toolbelt.Func("search_crm", "Search the CRM by name.", search, toolbelt.ReadOnly())

	fmt.Println(tool.Call(ctx, `{"query":"Acme"}`).Text)
	fmt.Println(tool.Call(ctx, `{"limit":500,"knd":"company"}`).Text)
	// Output:
	// up to 10 matches of any kind for Acme
	// search_crm did not run. Fix these arguments and call it again:
	// - query: required (string: A company or a person)
	// - limit: must be between 1 and 100; got 500
	// - knd: unknown field; did you mean "kind"?
}

func ExampleCallable_Err() {
	type Args struct {
		Limit int `json:"limit" default:"500" validate:"max=100"`
	}
	list := func(ctx context.Context, in Args) (int, error) { return in.Limit, nil }
	fmt.Println(toolbelt.Func("list", "List items.", list).Err())
	// Output:
	// tool "list": field Args.Limit: the default is not allowed by the field's own type and rules: it must be at most 100; got 500
}

type Orders struct{ status map[int]string }

type OrderArgs struct {
	ID int `json:"id" validate:"min=1"`
}

func (Orders) Name() string               { return "order_status" }
func (Orders) Description() string        { return "Get the status of an order." }
func (Orders) Options() []toolbelt.Option { return []toolbelt.Option{toolbelt.ReadOnly()} }

func (o Orders) Run(ctx context.Context, in OrderArgs) (any, error) {
	return o.status[in.ID], nil
}

func ExampleNew() {
	tool := toolbelt.New(Orders{status: map[int]string{7: "shipped"}})
	fmt.Println(tool.Spec().ReadOnly, tool.Call(ctx, `{"id":7}`).Text)
	fmt.Println(tool.Call(ctx, `{"id":0}`).Text)
	// Output:
	// true shipped
	// order_status did not run. Fix these arguments and call it again:
	// - id: must be at least 1; got 0
}

func ExampleArg() {
	greet := func(ctx context.Context, name string) (string, error) { return "Hello, " + name, nil }
	tool := toolbelt.Func("greet", "Greet someone.", greet, toolbelt.Arg("name", `validate:"max=80"`))
	fmt.Println(string(tool.Spec().InputSchema))
	// Output: {"type":"object","properties":{"name":{"type":"string","maxLength":80}},"required":["name"],"additionalProperties":false}
}

type Library struct{}

type BookArgs struct {
	ISBN string `json:"isbn" validate:"isbn"`
}

func (Library) FindBook(ctx context.Context, in BookArgs) (string, error)   { return "on shelf 4", nil }
func (Library) BorrowBook(ctx context.Context, in BookArgs) (string, error) { return "due in May", nil }

func ExampleMethods() {
	tools := toolbelt.Methods(Library{},
		toolbelt.Method{Method: "FindBook", Description: "Say where a book is."},
		toolbelt.Method{Method: "BorrowBook", Description: "Lend a book to the user."})

	for _, tool := range tools {
		fmt.Println(tool.Spec().Name)
	}
	// Output:
	// find_book
	// borrow_book
}

func ExampleWithAll() {
	tools := toolbelt.Methods(Library{},
		toolbelt.Method{Method: "FindBook", Description: "Say where a book is."},
		toolbelt.Method{Method: "BorrowBook", Description: "Lend a book to the user."})

	for _, tool := range toolbelt.WithAll(tools, toolbelt.Timeout(5*time.Second)) {
		fmt.Println(tool.Spec().Name, tool.Spec().Timeout)
	}
	// Output:
	// find_book 5s
	// borrow_book 5s
}

func ExampleGuide() {
	tool := toolbelt.Func("borrow_book", "Lend a book to the user.", Library{}.BorrowBook,
		toolbelt.Guide(toolbelt.Usage{When: "the user asks to borrow a book", Returns: "the due date"}),
		toolbelt.Examples(BookArgs{ISBN: "9780000000002"}))

	fmt.Println(tool.Spec().Description)
	fmt.Printf("%s\n", tool.Spec().Examples)
	// Output:
	// Lend a book to the user.
	// Use when: the user asks to borrow a book
	// Returns: the due date
	// [{"isbn":"9780000000002"}]
}

func ExampleNullable() {
	type Args struct {
		Note toolbelt.Nullable[string] `json:"note" description:"null removes the note"`
	}
	update := func(ctx context.Context, in Args) (string, error) {
		switch {
		case !in.Note.Present:
			return "kept", nil
		case in.Note.Null:
			return "removed", nil
		}
		return "set to " + in.Note.Value, nil
	}
	tool := toolbelt.Func("update_order", "Change an order.", update)

	for _, args := range []string{`{}`, `{"note":null}`, `{"note":"fragile"}`} {
		fmt.Println(tool.Call(ctx, args).Text)
	}
	// Output:
	// kept
	// removed
	// set to fragile
}

func ExampleEnum() {
	type Speed string
	type Args struct {
		Speed Speed `json:"speed"`
	}
	ship := func(ctx context.Context, in Args) (Speed, error) { return in.Speed, nil }
	tool := toolbelt.Func("ship", "Send a parcel.", ship, toolbelt.Enum[Speed]("standard", "express"))

	fmt.Println(tool.Call(ctx, `{"speed":"overnight"}`).Text)
	// Output:
	// ship did not run. Fix these arguments and call it again:
	// - speed: must be one of "standard", "express"; got "overnight"
}

type Payment interface{ isPayment() }

type Card struct {
	Last4 string `json:"last4" validate:"len=4"`
}

type Invoice struct {
	Days int `json:"days" default:"30"`
}

func (Card) isPayment()    {}
func (Invoice) isPayment() {}

func ExampleUnion() {
	type Args struct {
		Pay Payment `json:"pay"`
	}
	pay := func(ctx context.Context, in Args) (string, error) { return fmt.Sprintf("%#v", in.Pay), nil }
	tool := toolbelt.Func("pay", "Pay for the order.", pay,
		toolbelt.Union("method", map[string]Payment{"card": Card{}, "invoice": Invoice{}}))
	res := tool.Call(ctx, `{"pay":{"method":"invoice","days":14}}`) // in.Pay is Invoice{Days: 14}
	fmt.Println(res.Text)
	// Output: toolbelt_test.Invoice{Days:14}
}

func ExampleTags() {
	type Filter struct { // from a package that you cannot edit
		Month time.Month
		Hook  func()
	}
	count := func(ctx context.Context, in Filter) (string, error) { return in.Month.String(), nil }
	tool := toolbelt.Func("count", "Count orders.", count,
		toolbelt.Tags[Filter](map[string]string{"Month": `json:"month"`, "Hook": `json:"-"`}),
		toolbelt.Enum(time.January, time.July))
	args, _ := tool.Args(Filter{Month: time.July})
	fmt.Println(args, tool.Call(ctx, args).Text)
	// Output: {"month":7} July
}

func ExampleRequired() {
	type Query struct { // written for gin
		Status string `form:"status" binding:"required,oneof=open closed"`
		Search string `form:"q"`
	}
	list := func(ctx context.Context, in Query) (string, error) { return "no " + in.Status + " tickets", nil }
	tool := toolbelt.Func("list_tickets", "List the tickets.", list,
		toolbelt.Required[Query]("Status"),
		toolbelt.Tags[Query](map[string]string{"Search": `description:"Words in the title"`}))
	fmt.Println(tool.Call(ctx, `{"Status":"open"}`).Text)
	// Output: no open tickets
}

func ExampleConvert() {
	type Flags struct{ Set []string } // from a package that you cannot edit
	type Args struct {
		Flags Flags `json:"flags" description:"Names with commas between them"`
	}
	parse := func(text string) (Flags, error) { return Flags{Set: strings.Split(text, ",")}, nil }
	format := func(f Flags) string { return strings.Join(f.Set, ",") }

	count := func(ctx context.Context, in Args) (int, error) { return len(in.Flags.Set), nil }
	tool := toolbelt.Func("count_flags", "Count flags.", count, toolbelt.Convert(parse, format))
	fmt.Println(tool.Call(ctx, `{"flags":"seen,draft"}`).Text)
	// Output: 2
}

func ExamplePartialArgs() {
	var args toolbelt.PartialArgs
	for _, fragment := range []string{`{"to":"sup`, `port","tries":1`, `2}`} {
		args.Add(fragment)
		fmt.Println(args.Fields())
	}
	// Output:
	// map[to:sup]
	// map[to:support]
	// map[to:support tries:12]
}

func ExampleSchemaFor() {
	type Colour string
	type Args struct {
		Colour Colour `json:"colour"`
	}
	paint := func(_ context.Context, in Args) (Colour, error) { return in.Colour, nil }
	tool := toolbelt.Func("paint", "Paint the wall.", paint,
		toolbelt.SchemaFor[Colour](`{"type":"string","pattern":"^#[0-9a-f]{6}$"}`))

	fmt.Println(tool.Call(ctx, `{"colour":"#ff0000"}`).Status)
	fmt.Println(tool.Call(ctx, `{"colour":"red"}`).Status)
	// Output:
	// ok
	// invalid
}

func ExampleNoRepair() {
	tool := toolbelt.New(Orders{status: map[int]string{7: "shipped"}})
	fmt.Println(tool.Call(ctx, `{"id":"7"}`).Repairs)
	fmt.Println(tool.With(toolbelt.NoRepair()).Call(ctx, `{"id":"7"}`).Status)
	// Output:
	// [{number_in_string id}]
	// invalid
}
