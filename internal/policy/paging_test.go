package policy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

var resultID = regexp.MustCompile(`read_more with id (\w+)`)

func TestAKeptResultIsItsCallers(t *testing.T) {
	for name, value := range map[string]any{"text": strings.Repeat("日本語 key-1 ", 500), "rows": make([]Paging, 500)} {
		runCase(t, name, func(t *testing.T) {
			all := registry(t, with(toolbelt.PageResults(time.Hour), toolbelt.MaxResultBytes(1000), toolbelt.Redact("key-1")), named("job", constant(value)))
			view, err := all.Only("job")
			require.NoError(t, err)
			res := view.Call(as(t, "ann"), callTo("job"))
			checkSafe(t, res, 1000)

			note := resultID.FindStringSubmatch(res.Text)
			require.NotNil(t, note, res.Text)
			read := func(caller string) toolbelt.Result {
				return view.Call(as(t, caller), callOf("read_more", fmt.Sprintf(`{"id":%q,"page":2}`, note[1])))
			}
			checkSafe(t, read("ann"), 1000)
			assert.Contains(t, read("ann").Text, "[Page 2 of ")
			assert.NotContains(t, read("ann").Text, "key-1")
			assert.True(t, read("bob").IsError())
			time.Sleep(time.Hour)
			assert.Contains(t, read("ann").Text, "expired")
		})
	}
}

func TestEachAnswerAboutAResultThatWasNotAllKeptSaysSo(t *testing.T) {
	half := strings.Repeat("all is well\n", 1<<20)
	opts := with(toolbelt.PageResults(time.Hour), toolbelt.MaxResultBytes(1000), toolbelt.UseStore(toolbelt.NewMemoryStore(1<<28)))
	tool := named("log", constant(half+"disk full\n"+half))
	res := registry(t, opts, tool).Call(t.Context(), callTo("log"))
	checkSafe(t, res, 1000)
	assert.Contains(t, res.Text, "too long to keep")

	id := resultID.FindStringSubmatch(res.Text)[1]
	replica := registry(t, opts, tool)
	for _, question := range []string{`"find":"disk"`, `"page":2`} {
		res = replica.Call(t.Context(), callOf("read_more", fmt.Sprintf(`{"id":%q,%s}`, id, question)))
		assert.Contains(t, res.Text, "not counted or searched")
		assert.False(t, res.Truncated, "the note has its own room")
	}
}

// The file has the records that format 1 wrote for a list of 300 numbers, in pages of 340 bytes.
func TestStoredPagesStillOpen(t *testing.T) {
	data, err := os.ReadFile("testdata/pages-v1.json")
	require.NoError(t, err)
	var stored struct {
		Text    string
		Records map[string]string
	}
	require.NoError(t, json.Unmarshal(data, &stored))
	store := toolbelt.NewMemoryStore(1 << 20)
	for key, value := range stored.Records {
		_, err := store.CompareAndSwap(t.Context(), key, nil, []byte(value), time.Hour)
		require.NoError(t, err)
	}
	reg := registry(t, with(toolbelt.PageResults(time.Hour), toolbelt.UseStore(store)))
	ask := func(question string) string {
		return reg.Call(as(t, "ann"), callOf("read_more", `{"id":"`+resultID.FindStringSubmatch(stored.Text)[1]+`",`+question+`}`)).Text
	}
	assert.Regexp(t, `^\[Page 1 of 4\]\n\[0,1,2,`, ask(`"page":1`))
	assert.Regexp(t, `^\[Page 4 of 4\]\n.*,299\]$`, ask(`"page":4`))
	assert.Equal(t, "250", ask(`"path":"[250]"`))
}

// A payslip shows the model less than its JSON has.
type payslip struct {
	Salary int
	lines  string
}

func (p payslip) ResultText() string { return p.lines }

func TestWhatIsPaged(t *testing.T) {
	slip := constant(payslip{99999, strings.Repeat("line\n", 1e4)})
	replica := func(t *testing.T, store *spyStore, tool *toolbelt.Callable) (call func() string) {
		reg := registry(t, with(toolbelt.PageResults(time.Hour), toolbelt.UseStore(store)), tool)
		return func() string { return reg.Call(t.Context(), callTo("job")).Text }
	}
	t.Run("not a short result", func(t *testing.T) {
		assert.Equal(t, "ok", replica(t, newSpyStore(), named("job", constant("ok")))())
	})
	t.Run("not with a store that is down", func(t *testing.T) {
		store := newSpyStore()
		store.down.Store(true)
		text := replica(t, store, named("job", constant(make([]Paging, 9000))))()
		assert.True(t, json.Valid([]byte(text)))
		assert.Regexp(t, `more items omitted\]"\]$`, text)
	})
	t.Run("a repeated result only once", func(t *testing.T) {
		store := newSpyStore()
		call := replica(t, store, named("job", slip, cached(toolbelt.Shared)...))
		assert.Contains(t, call(), "read_more")
		records := len(store.records())
		assert.Contains(t, call(), "read_more")
		assert.Len(t, store.records(), records)
	})
	t.Run("only what the text would show, also from another replica's cache", func(t *testing.T) {
		store := newSpyStore()
		tool := named("job", slip, cached(toolbelt.Shared)...)
		replica(t, store, tool)()
		assert.Regexp(t, `^(line\n)+`, replica(t, store, tool)())
	})
}
