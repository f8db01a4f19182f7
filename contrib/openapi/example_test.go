package openapi_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi"
)

func ExampleImport() {
	reg := toolbelt.NewRegistry()
	_, err := openapi.Import(reg, libraryDocument(), openapi.Options{
		Keep: func(op openapi.Operation) bool { return slices.Contains(op.Tags, "loans") },
		Edit: func(op openapi.Operation, tool *openapi.Tool) {
			tool.Name = "library_" + tool.Name
			if op.ID == "cancel_loan" {
				tool.Destructive = false // it can be borrowed again
			}
			tool.Options = append(tool.Options, toolbelt.Timeout(10*time.Second))
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, spec := range reg.Specs() {
		fmt.Println(spec.Name, string(spec.InputSchema))
	}
	// Output:
	// library_borrow_book {"type":"object","properties":{"isbn":{"type":"string","pattern":"^[0-9]{13}$"},"weeks":{"type":"integer","minimum":1,"maximum":4}},"required":["isbn"],"additionalProperties":false}
	// library_cancel_loan {"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}
}

func ExampleAPI_Skipped() {
	const document = `
openapi: 3.0.3
servers: [{url: "https://library.example"}]
paths:
  /books:
    get: {operationId: list_books}
    post: {operationId: add_book, requestBody: {$ref: "#/components/requestBodies/Book"}}`

	reg := toolbelt.NewRegistry()
	api, err := openapi.Import(reg, []byte(document), openapi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Added:", reg.Specs()[0].Name)
	for _, reason := range api.Skipped() {
		fmt.Println("Skipped:", reason)
	}
	// Output:
	// Added: list_books
	// Skipped: POST /books: the reference "#/components/requestBodies/Book": it leads nowhere
}

func ExampleSource() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("The API gets", r.URL, r.Header.Get("X-Card"), r.Header.Get("X-Branch"))
		fmt.Fprint(w, `{"id":7,"pickup_code":"4821"}`)
	}))
	defer server.Close()
	cardOf := func(user string) (string, error) { return "card-of-" + user, nil }

	reg := toolbelt.NewRegistry()
	_, err := openapi.Import(reg, libraryDocument(), openapi.Options{
		BaseURL: server.URL,
		Credentials: map[string]openapi.Source{
			"card": func(ctx context.Context) (string, error) { return cardOf(toolbelt.Caller(ctx)) },
		},
		Parameters:   map[string]openapi.Source{"header.X-Branch": openapi.Fixed("harbour")},
		SecretFields: []string{"pickup_code"},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := toolbelt.WithCaller(context.Background(), "ada")
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "borrow_book", Args: `{"isbn":"9780000000002"}`}).Text)
	// Output:
	// The API gets /loans card-of-ada harbour
	// {"id":7,"pickup_code":"[redacted]"}
}

func ExampleStatusError() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "db-3 is down", http.StatusServiceUnavailable)
	}))
	defer server.Close()
	reg := toolbelt.NewRegistry()
	if _, err := openapi.Import(reg, libraryDocument(), openapi.Options{BaseURL: server.URL}); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(context.Background(), toolbelt.Call{Name: "list_branches", Args: `{}`})
	fmt.Println("The model reads:", res.Text)
	if failure, ok := errors.AsType[*openapi.StatusError](res.Err); ok {
		fmt.Println("The host has:", failure.Code, failure.Body)
	}
	// Output:
	// The model reads: The API answered 503 Service Unavailable
	// The host has: 503 db-3 is down
}

func libraryDocument() []byte {
	document, err := os.ReadFile("examples/library/library.yaml")
	if err != nil {
		log.Fatal(err)
	}
	return document
}
