package docs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/toolbelt/toolbelt/toolkit/docs"
	"github.com/toolbelt/toolbelt/toolkit/web"
)

func Example() {
	ctx := context.Background()
	handbook, err := docs.ReadFolder(ctx, "testdata/handbook")
	if err != nil {
		log.Fatal(err)
	}
	for _, unread := range handbook.Unread {
		log.Printf("%s: %s", unread.Source, unread.Reason)
	}
	index, err := docs.NewIndex(handbook)
	if err != nil {
		log.Fatal(err)
	}
	defer index.Close()
	search, err := docs.Search(index, "the staff handbook")
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(search.Call(ctx, `{"query":"Whom do I tell when I am sick?"}`).Text)
	// Output:
	// [1] leave.md, lines 7-9 (Leave > Sickness)
	// ## Sickness
	//
	// Tell your manager before ten on the first day.
}

func ExampleNewIndex() {
	index, err := docs.NewIndex(docs.Collection{Passages: []docs.Passage{{Source: "menu", Text: "Tea is served at four."}}})
	if err != nil {
		log.Fatal(err)
	}
	defer index.Close()

	found, err := index.Retrieve(context.Background(), "serving tea", 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Passages[0].Text)
	// Output: Tea is served at four.
}

func ExampleReadPages() {
	manual, err := docs.ReadPages(context.Background(), web.Config{}, "https://example.com/manual", "https://example.com/prices.pdf")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(manual.Passages), "passages;", len(manual.Unread), "pages could not be read")
}

// glossary is a Retriever that looks a term up.
type glossary map[string]string

func (g glossary) Retrieve(_ context.Context, query string, _ int) (docs.Collection, error) {
	var found docs.Collection
	if meaning, known := g[query]; known {
		found.Passages = []docs.Passage{{Source: "glossary", Text: meaning}}
	}
	return found, nil
}

func ExampleRetriever() {
	search, err := docs.Search(glossary{"PTO": "Paid time off."}, "the company's terms")
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(search.Call(context.Background(), `{"query":"PTO"}`).Text)
	// Output:
	// [1] glossary
	// Paid time off.
}
