package openapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi"
	"github.com/toolbelt/toolbelt/provider"
)

func timed(work func()) time.Duration {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start)
}

// bareLoad is the least that kin-openapi does with a document: no validation, and no conversion of Swagger.
func bareLoad(b *testing.B, file string, data []byte) {
	if !isSwagger(file) {
		_, err := openapi3.NewLoader().LoadFromData(data)
		require.NoError(b, err)
		return
	}
	if strings.HasSuffix(file, ".yaml") {
		data = yamlToJSON(data)
	}
	if err := json.Unmarshal(data, new(openapi2.T)); file != "slack.json" { // it gives up on that one, and the time counts as it is
		require.NoError(b, err)
	}
}

// BenchmarkImport reports the time of an import and a first render as a ratio to kin-openapi's load.
func BenchmarkImport(b *testing.B) {
	var allOurs, allKin time.Duration
	for _, public := range publicDocuments {
		b.Run(public.file, func(b *testing.B) {
			data := readPublic(b, public.file)
			var ours, kin time.Duration
			for b.Loop() {
				kin += timed(func() { bareLoad(b, public.file, data) })
				ours += timed(func() {
					reg := toolbelt.NewRegistry()
					_, err := openapi.Import(reg, data, openapi.Options{BaseURL: "http://api.test"})
					require.NoError(b, err)
					_, err = reg.Render(provider.Anthropic)
					require.NoError(b, err)
				})
			}
			allOurs += ours / time.Duration(b.N)
			allKin += kin / time.Duration(b.N)
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(kin), "x-kin")
		})
	}
	if allKin > 0 {
		fmt.Printf("all documents: %v, and %v for kin-openapi: %.2f times\n", allOurs, allKin, float64(allOurs)/float64(allKin))
	}
}

// BenchmarkCall times a call with a credential, through a transport that does no work.
func BenchmarkCall(b *testing.B) {
	for _, rows := range []int{1, 100_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			const row = `{"id":1234567,"name":"A name of some length","tags":["a","b"],"owner":{"login":"someone"}}`
			body := "[" + strings.Repeat(row+",", rows-1) + row + "]"
			client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
				header := http.Header{"Content-Type": {"application/json"}}
				return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
			})}
			f := load(b, secured, openapi.Options{Client: client, Credentials: sources("bearer")})
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				require.False(b, f.call(`{"q":"text"}`).IsError())
			}
		})
	}
}

// BenchmarkRequest times a write to a real API, from arguments to the response's
// text. The peer builds the same request by hand, and has kin-openapi validate it.
func BenchmarkRequest(b *testing.B) {
	const path = "/repos/{owner}/{repo}/issues"
	data := readPublic(b, "github.json")
	doc, err := openapi3.NewLoader().LoadFromData(data)
	require.NoError(b, err)
	item := doc.Paths.Value(path)
	route := &routers.Route{Spec: doc, Path: path, PathItem: item, Method: http.MethodPost, Operation: item.Post}

	client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
		header := http.Header{"Content-Type": {"application/json"}}
		return &http.Response{StatusCode: http.StatusCreated, Header: header, Body: io.NopCloser(strings.NewReader(`{"number":7}`))}, nil
	})}
	reg := toolbelt.NewRegistry()
	_, err = openapi.Import(reg, data, openapi.Options{
		BaseURL: "http://api.test", Client: client,
		Keep: func(op openapi.Operation) bool { return op.ID == "issues/create" },
	})
	require.NoError(b, err)

	for _, labels := range []int{1, 5_000} {
		args := `{"owner":"acme","repo":"shop","title":"Checkout fails","body":"It says \"try again\".","labels":[` +
			strings.Repeat(`{"name":"bug","color":"ff0000"},`, labels-1) + `"urgent"]}`
		b.Run(fmt.Sprintf("labels=%d/by_hand", labels), func(b *testing.B) {
			for b.Loop() {
				if err := createIssueByHand(b.Context(), client, route, args); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprintf("labels=%d/tool", labels), func(b *testing.B) {
			for b.Loop() {
				if res := reg.Call(b.Context(), toolbelt.Call{Name: "issues/create", Args: args}); res.Err != nil {
					b.Fatal(res.Err)
				}
			}
		})
	}
}

func createIssueByHand(ctx context.Context, client *http.Client, route *routers.Route, args string) error {
	var fields map[string]any
	if err := json.Unmarshal([]byte(args), &fields); err != nil {
		return err
	}
	variables := map[string]string{"owner": fmt.Sprint(fields["owner"]), "repo": fmt.Sprint(fields["repo"])}
	delete(fields, "owner")
	delete(fields, "repo")
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	address := "http://api.test/repos/" + url.PathEscape(variables["owner"]) + "/" + url.PathEscape(variables["repo"]) + "/issues"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	input := &openapi3filter.RequestValidationInput{Request: req, PathParams: variables, Route: route}
	if err := openapi3filter.ValidateRequest(ctx, input); err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	return err
}
