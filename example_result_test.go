package toolbelt_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
)

func ExampleResult() {
	orders := Orders{status: map[int]string{7: "shipped"}}
	res := toolbelt.New(orders).Call(ctx, `{"id":"seven"}`)

	fmt.Println(res.Status, res.IsError(), res.Status.Ran())
	if refusal, ok := errors.AsType[*toolbelt.ArgumentError](res.Err); ok {
		fmt.Println(refusal.Problems[0].Path)
	}
	// Output:
	// invalid true false
	// id
}

func ExampleErrorf() {
	find := func(ctx context.Context, in OrderArgs) (any, error) {
		return nil, toolbelt.Errorf("order %d cannot be read now: %w", in.ID, sql.ErrConnDone)
	}
	res := toolbelt.Func("find", "Find an order.", find).Call(ctx, `{"id":2}`)
	fmt.Println(res.Text) // for the model
	fmt.Println(res.Err)  // for you
	// Output:
	// order 2 cannot be read now
	// order 2 cannot be read now: sql: connection is already closed
}

func ExampleMapError() {
	find := func(ctx context.Context, in OrderArgs) (any, error) {
		return nil, fmt.Errorf("SELECT * FROM orders: %w", sql.ErrNoRows)
	}
	tool := toolbelt.Func("find", "Find an order.", find, toolbelt.MapError(sql.ErrNoRows, "not found"))
	fmt.Println(tool.Call(ctx, `{"id":1}`).Text)
	// Output: not found
}

func ExampleTimeout() {
	stuck := func(ctx context.Context, _ struct{}) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	}
	tool := toolbelt.Func("export", "Export the data.", stuck, toolbelt.Timeout(10*time.Millisecond))
	res := tool.Call(ctx, "{}")
	fmt.Println(errors.Is(res.Err, context.DeadlineExceeded))
	// Output: true
}

func ExampleRedact() {
	const apiKey = "sk-live-4f9a1c"
	type Args struct {
		Password string `json:"password" toolbelt:"secret"`
	}
	login := func(ctx context.Context, in Args) (string, error) {
		return "POST /login?key=" + apiKey + "&password=" + in.Password, nil
	}
	tool := toolbelt.Func("login", "Log in.", login, toolbelt.Redact(apiKey))
	res := tool.Call(ctx, `{"password":"hunter22"}`)
	fmt.Println(res.Text) // POST /login?key=[redacted]&password=[redacted]
	// Output: POST /login?key=[redacted]&password=[redacted]
}

func ExampleOutput() {
	chart := func(ctx context.Context, _ struct{}) (toolbelt.Output, error) {
		image := toolbelt.Media{MIMEType: "image/png", Name: "sales.png", Data: []byte("\x89PNG\r\n\x1a\n")}
		return toolbelt.Output{Value: "Sales rose by 4%.", Media: []toolbelt.Media{image}}, nil
	}
	res := toolbelt.Func("chart", "Draw this month's sales.", chart).Call(ctx, "{}")
	fmt.Println(res.Text, res.Media[0].Name)
	// Output: Sales rose by 4%. sales.png
}

func ExampleReportProgress() {
	export := func(ctx context.Context, _ struct{}) (string, error) {
		toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: 1, Total: 2, Message: "orders"})
		return "exported", nil
	}
	ctx := toolbelt.WithProgress(ctx, func(ctx context.Context, p toolbelt.Progress) {
		fmt.Printf("%v of %v: %s\n", p.Done, p.Total, p.Message)
	})
	fmt.Println(toolbelt.Func("export", "Export the data.", export).Call(ctx, "{}").Text)
	// Output:
	// 1 of 2: orders
	// exported
}

func ExampleMaxResultBytes() {
	zeros := func(context.Context, struct{}) ([]int, error) { return make([]int, 1000), nil }
	fmt.Println(toolbelt.Func("zeros", "List zeros.", zeros, toolbelt.MaxResultBytes(50)).Call(ctx, "{}").Text)
	// Output: [0,0,0,0,0,0,0,0,"[… 992 more items omitted]"]
}

func ExampleResultFields() {
	type User struct {
		Login string `json:"login"`
		Email string `json:"email"`
	}
	type Issue struct {
		Number int    `json:"number"`
		Title  string `json:"title"`
		Body   string `json:"body"`
		User   User   `json:"user"`
	}
	listIssues := func(context.Context, struct{}) ([]Issue, error) {
		return []Issue{{7, "Login fails", "A long story.", User{"ann", "ann@example.com"}}}, nil
	}

	tool := toolbelt.Func("list_issues", "List the issues.", listIssues,
		toolbelt.ReadOnly(), toolbelt.ResultFields("number", "title", "user.login"))
	fmt.Println(tool.Call(ctx, "{}").Text)
	// Output: [{"number":7,"title":"Login fails","user":{"login":"ann"}}]
}

func ExamplePageResults() {
	readLog := func(context.Context, struct{}) (string, error) {
		return strings.Repeat("all is well\n", 5000) + "disk full\n" + strings.Repeat("all is well\n", 5000), nil
	}
	reg := toolbelt.NewRegistry(toolbelt.PageResults(time.Hour))
	if err := reg.Add(toolbelt.Func("read_log", "Read the log.", readLog, toolbelt.ReadOnly())); err != nil {
		log.Fatal(err)
	}
	preview := reg.Call(ctx, toolbelt.Call{Name: "read_log", Args: "{}"})

	// The model takes the id from the preview, and asks for what it needs.
	id := regexp.MustCompile(`[A-Za-z0-9]{16,}`).FindString(preview.Text)
	found := reg.Call(ctx, toolbelt.Call{Name: "read_more", Args: `{"id":"` + id + `","find":"disk"}`})
	fmt.Println(found.Text)
	// Output:
	// [1 of 10001 lines match. Page 1 of 1]
	// 5000- all is well
	// 5001: disk full
	// 5002- all is well
}

func ExampleMapErrors() {
	read := func(context.Context, struct{}) (string, error) {
		return "", &fs.PathError{Op: "open", Path: "/srv/notes/monday.txt", Err: fs.ErrNotExist}
	}
	explain := func(err error) string {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return "Cannot read " + path.Base(pathErr.Path) + "."
		}
		return "" // any other error stays private
	}
	tool := toolbelt.Func("read_note", "Read today's note.", read, toolbelt.ReadOnly(), toolbelt.MapErrors(explain))
	fmt.Println(tool.Call(ctx, "{}").Text)
	// Output: Cannot read monday.txt.
}

type Weather struct{ Celsius int }

func (w Weather) ResultText() string { return fmt.Sprintf("It is %d °C.", w.Celsius) }

func ExampleTexter() {
	now := func(context.Context, struct{}) (Weather, error) { return Weather{Celsius: 21}, nil }
	res := toolbelt.Func("weather", "Get the weather.", now, toolbelt.ReadOnly()).Call(ctx, "{}")
	fmt.Println(res.Text)
	fmt.Println(res.Value.(Weather).Celsius)
	// Output:
	// It is 21 °C.
	// 21
}
