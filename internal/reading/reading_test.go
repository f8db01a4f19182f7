package reading_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/reading"
)

type user struct {
	Login string `json:"login"`
	Email string `json:"email"`
}

type issue struct {
	ID    int64  `json:"id"`
	Title string `json:"title"`
	User  *user  `json:"user"`
}

type listing struct {
	Total int     `json:"total"`
	Items []issue `json:"items"`
	Next  string  `json:"next"`
}

func issues() listing {
	l := listing{Total: 2000, Next: "cursor-9"}
	for i := range l.Total {
		l.Items = append(l.Items, issue{1<<60 + int64(i), fmt.Sprintf("title-%d;", i), &user{"ann", "ann@example.com"}})
	}
	l.Items[1500].Title = `URGENT "fire"`
	return l
}

func logLines() string {
	var log strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&log, "line-%d; paid 27862.50\r\n", i+1)
	}
	return strings.Replace(log.String(), "line-4000;", "line-4000; Error", 1)
}

// A reader has the first answer of a tool, and asks about the rest.
type reader struct {
	t     *testing.T
	reg   *toolbelt.Registry
	first toolbelt.Result
	id    string
}

func read[T any](t *testing.T, value T, opts ...toolbelt.Option) reader {
	reg := toolbelt.NewRegistry(toolbelt.PageResults(time.Hour), toolbelt.Redact("hunter2"))
	require.NoError(t, reg.Add(toolbelt.Func("get", "Get.", func(context.Context, struct{}) (T, error) { return value, nil }, opts...)))
	first := reg.Call(t.Context(), toolbelt.Call{Name: "get", Args: "{}"})
	m := regexp.MustCompile(`read_more with id ([a-z0-9]{16,})\W*$`).FindStringSubmatch(first.Text)
	require.NotNil(t, m, first.Text)
	return reader{t, reg, first, m[1]}
}

func (r reader) ask(members string) toolbelt.Result {
	return r.reg.Call(r.t.Context(), toolbelt.Call{Name: "read_more", Args: `{"id":"` + r.id + `",` + members + `}`})
}

// all returns every page of an answer.
func (r reader) all(members string) (text string) {
	for page := 1; ; page++ {
		res := r.ask(members + fmt.Sprintf(`"page":%d`, page))
		if res.IsError() {
			require.Contains(r.t, res.Text, "no page")
			return text
		}
		require.False(r.t, res.Truncated)
		text += res.Text
	}
}

func TestAPreviewGivesTheShape(t *testing.T) {
	first := read(t, issues()).first
	assert.True(t, json.Valid([]byte(first.Text)))
	assert.Less(t, len(first.Text), 2400)
	assert.Contains(t, first.Text, `"next":"cursor-9"`)
	assert.Contains(t, first.Text, "items is a list of 2000 items, with the fields: id, title, user.")
	assert.Len(t, first.Value.(listing).Items, 2000)
	assert.Contains(t, read(t, logLines()).first.Text, "6000 lines")
}

func TestQuestions(t *testing.T) {
	asText, err := json.MarshalIndent(issues(), "", "  ")
	require.NoError(t, err)
	for kind, r := range map[string]reader{"typed": read(t, issues()), "JSON as text": read(t, string(asText))} {
		for members, want := range map[string]string{
			`"find":"urgent \"FIRE\"","fields":["id","user.login"]`: "[1 of 2000 items match. Page 1 of 1]\nitems[1500]:\n" + `{"id":1152921504606848476,"user":{"login":"ann"}}` + "\n",
			`"find":"no such text"`:                                 "[0 of 2000 items match. Page 1 of 1]",
			`"path":"items[1500].title"`:                            `URGENT "fire"`,
			`"path":"result.items.7.user"`:                          `{"login":"ann","email":"ann@example.com"}`,
			`"path":"items[1].user","fields":"login"`:               "[Page 1 of 1]\nIn items[1].user:\n" + `{"login":"ann"}` + "\n",
			`"path":"items[1].name"`:                                `There is no "name" in that place. items[1] has the fields: id, title, user.`,
			`"path":"items[2000]"`:                                  `There is no "2000" in that place. items is a list of 2000 items, with the fields: id, title, user.`,
			`"fields":["user.name"]`:                                `There is no field "user.name". The fields there are: login, email.`,
		} {
			assert.Equal(t, want, r.ask(members).Text, "%s: %s", kind, members)
		}
		assert.Contains(t, r.ask(`"find":"cursor"`).Text, `{"next":"cursor-9"}`)
		assert.Equal(t, r.all(`"fields":["title"],`), r.all(`"path":"items[*].title",`))
	}
}

func TestFindingLines(t *testing.T) {
	const want = "3999- line-3999; paid 27862.50\n4000: line-4000; Error paid 27862.50\n4001- line-4001; paid 27862.50\n"
	assert.Equal(t, "[1 of 6000 lines match. Page 1 of 1]\n"+want, read(t, logLines()).ask(`"find":"ERROR"`).Text)
	assert.Contains(t, read(t, map[string]string{"log": logLines()}).ask(`"find":"error"`).Text, "log, as text:\n"+want)
	assert.Contains(t, read(t, strings.Repeat("İ ", 50_000)+"needle"+strings.Repeat(" b", 50_000)).ask(`"find":"needle"`).Text, "İ needle b")
	assert.Contains(t, read(t, logLines()).ask(`"path":"a"`).Text, "plain text")
}

func TestPagesShowTheRestOnce(t *testing.T) {
	for name, c := range map[string]struct {
		reader
		mark  string
		count int
	}{
		"items": {read(t, issues()), `title-\d+;`, 1999},
		"lines": {read(t, logLines()), `(?m)^line-\d+;.* 27862\.50\r?$`, 6000},
	} {
		marks := regexp.MustCompile(c.mark).FindAllString(c.first.Text+"\n"+c.all(""), -1)
		assert.Len(t, marks, c.count, name)
		slices.Sort(marks)
		assert.Len(t, slices.Compact(marks), c.count, name)
	}
}

func TestWhatWasRemovedStaysRemoved(t *testing.T) {
	filter := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			res := next(ctx, req)
			res.Text = strings.ReplaceAll(res.Text, "ann@example.com", "hidden")
			return res
		}
	})
	for name, r := range map[string]reader{
		"by middleware":   read(t, issues(), filter),
		"by ResultFields": read(t, issues(), toolbelt.ResultFields("items.title", "items.user.login")),
		"by scrubbing":    read(t, issues(), toolbelt.Redact("ann@example.com")),
	} {
		assert.NotContains(t, r.first.Text+r.all(""), "ann@", name)
		assert.Contains(t, r.ask(`"find":"ann@"`).Text, "[0 of 2000", name)
	}
}

func TestEveryCutFallsBetweenLines(t *testing.T) {
	for size := 300; size < 330; size++ {
		for _, value := range []any{logLines(), []string{logLines()}, strings.Repeat("27862.50 ", 9000)} {
			tool := toolbelt.Func("get", "Get.", func(context.Context, struct{}) (any, error) { return value, nil }, toolbelt.MaxResultBytes(size))
			text := regexp.MustCompile(`line-\d+;|\d+ bytes|27862\.50`).ReplaceAllString(tool.Call(t.Context(), "{}").Text, "")
			assert.NotRegexp(t, `\d`, text)
		}
	}
}

func TestResultFields(t *testing.T) {
	get := func(paths ...string) *toolbelt.Callable {
		return toolbelt.Func("get", "Get.", func(context.Context, struct{}) ([]issue, error) { return []issue{issues().Items[0], {}}, nil }, toolbelt.ResultFields(paths...))
	}
	tool := get("title", "user.login")
	res := tool.Call(t.Context(), "{}")
	assert.Equal(t, `[{"title":"title-0;","user":{"login":"ann"}},{"title":"","user":null}]`, res.Text)
	assert.Equal(t, "ann@example.com", res.Value.([]issue)[0].User.Email)
	assert.Contains(t, string(tool.Spec().OutputSchema), `"required":["login"]`)
	assert.NotContains(t, string(tool.Spec().OutputSchema), "email")
	assert.ErrorContains(t, get("user.logn").Err(), `did you mean "login"`)
	assert.ErrorContains(t, get("title.x").Err(), "title has no fields")
	assert.Error(t, get().Err())

	asText := func(context.Context, json.RawMessage) (any, error) { return ` {"a": 1.10, "b": 2} `, nil }
	assert.Equal(t, `{"a":1.10}`, toolbelt.Dynamic("get", "Get.", json.RawMessage("{}"), asText, toolbelt.ResultFields("a")).Call(t.Context(), "{}").Text)
}

// anyJSON draws a value whose strings are each different, so that they can be counted.
func anyJSON(t *rapid.T, depth int, count *int) any {
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case depth == 0 || kind == 0:
		*count++
		return fmt.Sprintf("m%dm ", *count) + strings.Repeat(rapid.SampledFrom([]string{"é", "a b\n", `"`}).Draw(t, "fill"), rapid.IntRange(0, 400).Draw(t, "length"))
	case kind == 1:
		object := map[string]any{}
		for i := range rapid.IntRange(0, 5).Draw(t, "members") {
			object[strings.Repeat("k.", rapid.IntRange(0, 60).Draw(t, "key"))+strconv.Itoa(i)] = anyJSON(t, depth-1, count)
		}
		return object
	}
	list := []any{}
	for range rapid.IntRange(0, 5).Draw(t, "items") {
		list = append(list, anyJSON(t, depth-1, count))
	}
	return list
}

func TestAnyResultIsShownWholeWithinItsSize(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "20270102"))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, func(t *rapid.T) {
		count := 0
		text, err := json.Marshal(map[string]any{"a": anyJSON(t, 4, &count), "b": anyJSON(t, 1, &count)})
		require.NoError(t, err)
		r := reading.Result{Text: string(text), IsJSON: true, Size: rapid.IntRange(reading.MinSize, 3000).Draw(t, "size")}
		pages, err := r.Answer(reading.Question{})
		require.NoError(t, err)
		pages = append(pages, r.Preview(answer.HowToReadMore("0123456789abcdef01234567", len(pages))))
		require.Len(t, regexp.MustCompile(`m\d+m`).FindAllString(strings.Join(pages, ""), -1), count)

		found, err := r.Answer(reading.Question{Find: "m"})
		require.NoError(t, err)
		for _, page := range append(pages, found...) {
			require.LessOrEqual(t, len(page), r.Size, page)
		}
	})
}
