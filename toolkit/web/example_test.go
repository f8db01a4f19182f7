package web_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"net/netip"
	"os"

	"github.com/toolbelt/toolbelt/toolkit/web"
)

func ExampleFetch() {
	server := httptest.NewServer(page("text/html", "<nav>Menu</nav><main><h1>Tea</h1><p>Served <b>hot</b>.</main>"))
	defer server.Close()
	call := fmt.Sprintf(`{"url":%q,"selector":"main"}`, server.URL)

	fetch := web.Fetch(web.Config{})
	local := web.Fetch(web.Config{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})

	fmt.Println(fetch.Call(context.Background(), call).Text)
	fmt.Println(local.Call(context.Background(), call).Value.(web.Page).Text)
	// Output:
	// cannot fetch the page: it leads to a private, local or reserved address, which is not allowed
	// # Tea
	//
	// Served **hot**.
}

func ExampleBrave() {
	server := httptest.NewServer(page("application/json", `{"type":"search","web":{"results":[{"title":"Tea","url":"https://example.com/tea"}]}}`))
	defer server.Close()

	// Leave Endpoint out to reach the real service.
	search, err := web.Brave("your-key", web.SearchConfig{Endpoint: server.URL})
	if err != nil {
		log.Fatal(err)
	}

	results := search.Call(context.Background(), `{"query":"tea"}`).Value.(web.Results)
	fmt.Println(results.Hits[0].URL)
	// Output: https://example.com/tea
}

func ExampleSerper() {
	search, err := web.Serper(os.Getenv("SERPER_API_KEY"), web.SearchConfig{Country: "de"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(search.Call(context.Background(), `{"query":"tea"}`).Text)
}
