package mcp_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

type sumArgs struct {
	Numbers []int64 `json:"numbers" validate:"min=1"`
}

func calculator() *toolbelt.Registry {
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("sum", "Add whole numbers.", func(_ context.Context, in sumArgs) (sum int64, _ error) {
		for _, n := range in.Numbers {
			sum += n
		}
		return sum, nil
	}, toolbelt.ReadOnly()))
	if err != nil {
		log.Fatal(err)
	}
	return reg
}

func ExampleNewServer() {
	server := mcp.NewServer(calculator(), mcp.Info{Name: "calculator", Version: "1.0.0"})
	web := httptest.NewServer(server.Handler(mcp.HTTPOptions{}))
	defer web.Close()

	// Any MCP client can now call the tool.
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil)
	session, err := client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: web.URL}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "sum", Arguments: map[string]any{"numbers": []int{1, 2}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.StructuredContent)
	// Output: map[result:3]
}

func ExampleServer_Serve() {
	listener, err := mcp.Listen(":0") // on loopback, at any free port
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stop() // a program would stop at a signal
	err = mcp.NewServer(calculator(), mcp.Info{Name: "calculator"}).Serve(ctx, listener, mcp.HTTPOptions{})
	fmt.Println(err)
	// Output: <nil>
}

func ExampleImport() {
	server := mcp.NewServer(calculator(), mcp.Info{Name: "calculator"})
	web := httptest.NewServer(server.Handler(mcp.HTTPOptions{}))
	defer web.Close()
	ctx := context.Background()
	url := web.URL

	reg := toolbelt.NewRegistry()
	remote, err := mcp.Import(ctx, reg, &sdk.StreamableClientTransport{Endpoint: url}, mcp.ImportOptions{Prefix: "calc_"})
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Close()

	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "calc_sum", Args: `{"numbers":[9007199254740992,"1"]}`}).Text)
	// Output: 9007199254740993
}

func ExampleServer_Handler() {
	server := mcp.NewServer(calculator(), mcp.Info{Name: "calculator"})
	userOf := func(*http.Request) (string, bool) { return "", false }

	handler := server.Handler(mcp.HTTPOptions{Authenticate: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user, ok := userOf(r)
			if !ok {
				http.Error(w, "sign in first", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r.WithContext(toolbelt.WithCaller(r.Context(), user)))
		})
	}})

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/mcp", nil))
	fmt.Println(w.Code)
	// Output: 401
}

func ExampleAsk() {
	type Seat struct {
		Row  int    `json:"row" validate:"min=1,max=30"`
		Meal string `json:"meal" default:"none" validate:"oneof=none fish"`
	}
	book := func(ctx context.Context, _ struct{}) (string, error) {
		mcp.Log(ctx, slog.LevelInfo, "found a flight")
		seat, err := mcp.Ask[Seat](ctx, "Where would you like to sit?")
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Booked row %d, meal: %s.", seat.Row, seat.Meal), nil
	}
	airline := toolbelt.NewRegistry()
	if err := airline.Add(toolbelt.Func("book", "Book a seat.", book)); err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewServer(airline, mcp.Info{}).Handler(mcp.HTTPOptions{}))
	defer web.Close()

	user := func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"row": 12}}, nil
	}
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	opts := mcp.ImportOptions{Client: sdk.ClientOptions{ElicitationHandler: user}}
	remote, err := mcp.Import(ctx, reg, &sdk.StreamableClientTransport{Endpoint: web.URL}, opts)
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Close()
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "book"}).Text)
	// Output: Booked row 12, meal: none.
}

// A tool offers the user a link, for a step that must not pass through the client.
func ExampleAskClient() {
	pay := func(ctx context.Context, _ struct{}) (string, error) {
		link := &sdk.ElicitParams{Mode: "url", Message: "Pay for your order.", URL: "https://example.com/pay/7", ElicitationID: "pay-7"}
		responses, err := mcp.AskClient(ctx, sdk.InputRequestMap{"link": link})
		if err != nil {
			return "", err
		}
		if responses["link"].(*sdk.ElicitResult).Action != "accept" {
			return "", mcp.ErrDeclined
		}
		return "The user has opened the payment page.", nil
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.Func("pay", "Have the user pay.", pay)); err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewServer(reg, mcp.Info{}).Handler(mcp.HTTPOptions{}))
	defer web.Close()

	user := func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		fmt.Println(req.Params.Message, req.Params.URL)
		return &sdk.ElicitResult{Action: "accept"}, nil
	}
	opensLinks := &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}}
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: "editor"}, &sdk.ClientOptions{ElicitationHandler: user, Capabilities: opensLinks})
	session, err := client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: web.URL}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "pay"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Content[0].(*sdk.TextContent).Text)
	// Output:
	// Pay for your order. https://example.com/pay/7
	// The user has opened the payment page.
}

// A client's user approves a destructive call before it runs.
func ExampleElicit() {
	wipe := func(context.Context, struct{}) (string, error) { return "wiped", nil }
	served := toolbelt.NewRegistry(toolbelt.Approver(mcp.Elicit))
	if err := served.Add(toolbelt.Func("wipe", "Delete all notes.", wipe, toolbelt.Destructive())); err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewServer(served, mcp.Info{}).Handler(mcp.HTTPOptions{}))
	defer web.Close()

	user := func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		fmt.Println("the user is asked")
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
	}
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: "editor"}, &sdk.ClientOptions{ElicitationHandler: user})
	session, err := client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: web.URL}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "wipe"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Content[0].(*sdk.TextContent).Text)
	// Output:
	// the user is asked
	// wiped
}

func ExampleImportConfig() {
	web := httptest.NewServer(mcp.NewServer(calculator(), mcp.Info{}).Handler(mcp.HTTPOptions{}))
	defer web.Close()
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	file := []byte(`{"mcpServers": {"calc": {"url": "` + web.URL + `"}}}`) // as in .mcp.json

	servers, err := mcp.ImportConfig(ctx, reg, file, mcp.ConfigOptions{Restart: true})
	if err != nil {
		log.Fatal(err)
	}
	defer servers.Close()
	for name, err := range servers.Failed() {
		fmt.Printf("going on without %s: %v\n", name, err)
	}
	fmt.Println(reg.Specs()[0].Name)
	// Output: calc_sum
}

func ExampleRemote_Accept() {
	web := httptest.NewServer(mcp.NewServer(calculator(), mcp.Info{}).Handler(mcp.HTTPOptions{}))
	defer web.Close()
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	transport := &sdk.StreamableClientTransport{Endpoint: web.URL}
	stored := map[string]string{"sum": "the digest of an older definition"} // nil on the first run
	reviewed := func(change mcp.Change) bool {
		fmt.Println("reviewing", change.Name)
		return true
	}

	remote, err := mcp.Import(ctx, reg, transport, mcp.ImportOptions{Pin: true, Pins: stored})
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Close()
	for _, change := range remote.Withheld() {
		if reviewed(change) {
			remote.Accept(change)
		}
	}
	stored = remote.Pins() // keep these for the next run

	fmt.Println(len(stored), "pinned,", len(reg.Specs()), "imported")
	// Output:
	// reviewing sum
	// 1 pinned, 1 imported
}

// A command is started again when it ends, since Reconnect is set.
func ExampleImport_command() {
	ctx := context.Background()
	reg := toolbelt.NewRegistry()

	start := func() sdk.Transport { return &sdk.CommandTransport{Command: exec.Command("notes-server")} }
	remote, err := mcp.Import(ctx, reg, start(), mcp.ImportOptions{Reconnect: start})
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Close()
}

func ExampleNewServer_tasks() {
	export := func(ctx context.Context, _ struct{}) (string, error) {
		toolbelt.ReportProgress(ctx, toolbelt.Progress{Done: 1, Total: 40, Message: "reading orders"})
		return "orders.csv", nil
	}
	tool := toolbelt.Func("export", "Export all orders.", export, toolbelt.Background(5*time.Second), toolbelt.Timeout(time.Hour))

	reg := toolbelt.NewRegistry()
	if err := reg.Add(tool); err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := mcp.NewServer(reg, mcp.Info{}).ServeStdio(ctx); err != nil {
		log.Print(err)
	}
	if err := reg.Drain(ctx); err != nil {
		log.Print(err)
	}
}
