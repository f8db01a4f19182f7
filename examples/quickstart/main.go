// Quickstart defines two tools, prints what a model is shown, and answers a bad
// call and its correction. It needs no key and no network.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/provider"
)

type SearchArgs struct {
	Query string `json:"query" description:"Company name, email or contact name" validate:"required,max=200"`
	Kind  string `json:"kind" default:"any" validate:"oneof=company contact any"`
	Limit int    `json:"limit" default:"10" validate:"min=1,max=100"`
}

type Record struct {
	ID   int    `json:"id"`
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type CRM struct{ records []Record }

func (c *CRM) Search(_ context.Context, in SearchArgs) ([]Record, error) {
	var found []Record
	for _, r := range c.records {
		hasName := strings.Contains(strings.ToLower(r.Name), strings.ToLower(in.Query))
		hasKind := in.Kind == "any" || in.Kind == r.Kind
		if hasName && hasKind {
			found = append(found, r)
		}
	}
	return found[:min(len(found), in.Limit)], nil
}

func (c *CRM) Get(_ context.Context, id int) (Record, error) {
	for _, r := range c.records {
		if r.ID == id {
			return r, nil
		}
	}
	return Record{}, toolbelt.Errorf("no record has the id %d; find it with search_crm", id)
}

func main() {
	ctx := context.Background()
	crm := &CRM{[]Record{{1, "company", "Acme Ltd"}, {2, "contact", "Acme sales desk"}, {3, "company", "Globex"}}}

	reg := toolbelt.NewRegistry()
	err := reg.Add(
		toolbelt.Func("search_crm", "Search the CRM for companies and contacts by name.", crm.Search, toolbelt.ReadOnly()),
		toolbelt.Func("get_record", "Get one CRM record by its id.", crm.Get, toolbelt.ReadOnly(),
			toolbelt.Arg("id", `description:"An id from search_crm" validate:"min=1"`)),
	)
	if err != nil {
		log.Fatal(err)
	}

	tools, err := reg.Render(provider.Anthropic)
	if err != nil {
		log.Fatal(err)
	}
	pretty, _ := json.MarshalIndent(tools, "", "  ")
	fmt.Printf("The model is shown:\n%s\n", pretty)

	for _, args := range []string{
		`{"limit":500,"knd":"company"}`,                 // refused, with every problem named
		`{"query":"Acme","kind":"company","limit":"5"}`, // runs: "5" has only one reading
	} {
		res := reg.Call(ctx, toolbelt.Call{Name: "search_crm", Args: args})
		fmt.Printf("\nThe model sends %s and reads:\n%s\n", args, res.Text)
		for _, r := range res.Repairs {
			fmt.Printf("(repaired %s: %s)\n", r.Path, r.Kind)
		}
	}
}
