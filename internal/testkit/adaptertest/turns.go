package adaptertest

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
)

// A Play runs an agent with reg's tools, whose model makes this reply. It returns
// the results that the model then reads, in order.
type Play func(ctx context.Context, t *testing.T, reg *toolbelt.Registry, reply Reply) []string

// A Shop is a registry that notes what ran and what was observed. Of its tools,
// read is read-only, refund needs approval and is parked, decline fails, lose
// has an unknown outcome, and ship succeeds.
type Shop struct {
	*toolbelt.Registry

	mu       sync.Mutex
	ran      []string
	observed []string // each result's status, or final
}

const final = "final"

type order struct {
	Order string `json:"order,omitempty"`
}

// NewShop returns a shop with these options on its registry.
func NewShop(t testing.TB, opts ...toolbelt.Option) *Shop {
	s := new(Shop)
	park := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }
	observe := func(ctx context.Context, _ *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
		return ctx, func(res toolbelt.Result) {
			if res.Final {
				s.note(&s.observed, final)
			} else {
				s.note(&s.observed, res.Status.String())
			}
		}
	}
	s.Registry = toolbelt.NewRegistry(slices.Concat(opts, []toolbelt.Option{
		toolbelt.Logger(slog.New(slog.DiscardHandler)), toolbelt.Approver(park), toolbelt.Observe(observe),
	})...)
	tool := func(name string, err error, opts ...toolbelt.Option) *toolbelt.Callable {
		return toolbelt.Func(name, "A tool of the shop.", func(context.Context, order) (string, error) {
			s.note(&s.ran, name)
			return name + " is done", err
		}, opts...)
	}
	require.NoError(t, s.Add(
		tool("read", nil, toolbelt.ReadOnly()), tool("ship", nil), tool("refund", nil, toolbelt.Destructive()),
		tool("decline", toolbelt.Errorf("the card was declined")), tool("lose", toolbelt.ErrOutcomeUnknown),
	))
	return s
}

func (s *Shop) note(list *[]string, word string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, word)
}

// Ran returns the names of the tools that ran, in order, with spaces between them.
func (s *Shop) Ran() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.ran, " ")
}

// AddExport adds the tool export, which goes on as a job until finish is called.
func (s *Shop) AddExport(t testing.TB) (finish func()) {
	running, finish := context.WithCancel(t.Context())
	require.NoError(t, s.Add(toolbelt.Func("export", "Exports.", func(context.Context, order) (string, error) {
		<-running.Done()
		return "exported", nil
	}, toolbelt.Background(time.Millisecond))))
	return finish
}

// AddAnswer adds the final answer, a tool named answer.
func (s *Shop) AddAnswer(t testing.TB) {
	require.NoError(t, s.Add(toolbelt.Answer[order]("answer", "Gives the answer.")))
}

// An EarlyAnswer is what an adapter does with a typed answer that comes before another call.
type EarlyAnswer int

const (
	AnsweredLast EarlyAnswer = iota // as by Registry.CallAll
	Refused                         // since the framework fixes the order of calls
)

// RunAnswers checks that a typed answer ends an agent's loop, unless another call of
// its turn fails. Observers must see it as final only then, and after all other calls.
func RunAnswers(t *testing.T, early EarlyAnswer, play Play) {
	t.Helper()
	for calls, want := range map[string]struct {
		ends bool
		ran  string
	}{
		"answer":           {ends: true},
		"functions.answer": {ends: true},
		"ship answer":      {ends: true, ran: "ship"},
		"answer ship":      {ends: early == AnsweredLast, ran: "ship"},
		"decline answer":   {ran: "decline"},
		"answer decline":   {ran: "decline"},
		"answer charge":    {},
	} {
		t.Run(calls, func(t *testing.T) {
			shop := NewShop(t)
			shop.AddAnswer(t)
			names := strings.Fields(calls)
			texts := play(t.Context(), t, shop.Registry, Calls(names...))
			assert.Equal(t, want.ran, shop.Ran())
			require.Len(t, shop.observed, len(names))
			if want.ends {
				assert.Empty(t, texts, "the model is not asked again")
				assert.Equal(t, len(names)-1, slices.Index(shop.observed, final))
				return
			}
			assert.NotContains(t, shop.observed, final)
			require.Len(t, texts, len(names))
			assert.Contains(t, texts[slices.Index(names, "answer")], "final", "the model is told why its answer does not stand")
		})
	}
	t.Run("any other final result stands", func(t *testing.T) {
		shop := NewShop(t)
		require.NoError(t, shop.Add(toolbelt.Func("hand_over", "Asks for a person.", func(context.Context, order) (toolbelt.Output, error) {
			return toolbelt.Output{Value: "handed over", Final: true}, nil
		}, toolbelt.ReadOnly())))
		assert.Empty(t, play(t.Context(), t, shop.Registry, Calls("hand_over", "decline")))
	})
}

// Calls returns a reply that calls each of the named tools with an order.
func Calls(names ...string) Reply {
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name, `{"order":"A-1"}`)
	}
	return ReplyOf(pairs...)
}

// A turnCase is a reply, and the tools that run for it.
type turnCase struct {
	option toolbelt.Option
	calls  []string
	ran    string
}

// compareWithCallAll checks that each reply is answered as Registry.CallAll answers it.
func compareWithCallAll(t *testing.T, play Play, cases map[string]turnCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			reply := Calls(c.calls...)
			direct := NewShop(t, c.option)
			want := direct.CallAll(t.Context(), reply.Calls)

			shop := NewShop(t, c.option)
			texts := play(adapt.WithoutPause(t.Context()), t, shop.Registry, reply)
			assert.Equal(t, c.ran, shop.Ran())
			assert.ElementsMatch(t, direct.observed, shop.observed, "every call is observed")
			require.Len(t, texts, len(want))
			for i, res := range want {
				if res.Status == toolbelt.StatusSkipped {
					assert.Contains(t, texts[i], res.Text)
				}
			}
		})
	}
}

// RunTurns checks that an agent's loop treats the calls of a turn as Registry.CallAll does.
func RunTurns(t *testing.T, play Play) {
	t.Helper()
	RunTurnsOfKnownTools(t, play)
	compareWithCallAll(t, play, map[string]turnCase{
		"an unknown tool holds later writes": {calls: []string{"read", "charge", "ship"}, ran: "read"},
		"a name with a prefix is repaired":   {calls: []string{"functions.read", "functions.ship"}, ran: "read ship"},
		"a repaired name keeps the rule":     {calls: []string{"functions.decline", "functions.ship"}, ran: "decline"},
	})
}

// RunTurnsOfKnownTools is [RunTurns] for a framework that shows its tools no call with another name.
func RunTurnsOfKnownTools(t *testing.T, play Play) {
	t.Helper()
	compareWithCallAll(t, play, map[string]turnCase{
		"calls run in order":                  {calls: []string{"ship", "read"}, ran: "ship read"},
		"a failed write holds later writes":   {calls: []string{"decline", "ship", "read"}, ran: "decline read"},
		"a write is held however often":       {calls: []string{"decline", "ship", "ship", "ship", "ship"}, ran: "decline"},
		"an unknown outcome holds everything": {calls: []string{"lose", "ship", "read"}, ran: "lose"},
		"a parked call holds everything":      {calls: []string{"refund", "ship", "read"}},
		"independent calls all run":           {toolbelt.IndependentCalls(), []string{"decline", "lose", "ship"}, "decline lose ship"},
	})
	t.Run("a key keeps a second run from repeating a write", func(t *testing.T) {
		shop := NewShop(t)
		ctx := adapt.WithKeys(t.Context(), func(_ context.Context, c toolbelt.Call) string { return "run-1/" + c.ID })
		for range 2 {
			assert.Equal(t, []string{"ship is done", "read is done"}, play(ctx, t, shop.Registry, Calls("ship", "read")))
		}
		assert.Equal(t, "ship read read", shop.Ran())
	})
	t.Run("a job holds later writes, and can be waited for", func(t *testing.T) {
		shop := NewShop(t)
		finish := shop.AddExport(t)
		texts := play(t.Context(), t, shop.Registry, Calls("export", "ship", "read"))
		assert.Equal(t, "read", shop.Ran())
		finish()
		waited := play(t.Context(), t, shop.Registry, ReplyOf("wait_for_job", `{"id":"`+longID.FindString(texts[0])+`"}`))
		assert.Contains(t, waited[0], "exported")
	})
	t.Run("a job that is cancelled or not found holds later writes", func(t *testing.T) {
		shop := NewShop(t)
		shop.AddExport(t)
		job := longID.FindString(play(t.Context(), t, shop.Registry, Calls("export"))[0])
		play(t.Context(), t, shop.Registry, ReplyOf("cancel_job", `{"id":"`+job+`"}`, "ship", `{"order":"A-1"}`))
		play(t.Context(), t, shop.Registry, ReplyOf("wait_for_job", `{"id":"gone"}`, "ship", `{"order":"A-1"}`))
		assert.Empty(t, shop.Ran())
	})
	t.Run("a write whose result cannot be shown holds nothing", func(t *testing.T) {
		shop := NewShop(t)
		require.NoError(t, shop.Add(toolbelt.Func("open", "Opens.", func(context.Context, order) (any, error) { return make(chan int), nil })))
		play(t.Context(), t, shop.Registry, Calls("open", "ship"))
		assert.Equal(t, "ship", shop.Ran())
	})
	t.Run("a cut result can be read on", func(t *testing.T) {
		reg := toolbelt.NewRegistry(toolbelt.PageResults(time.Hour), toolbelt.MaxResultBytes(budget))
		require.NoError(t, reg.Add(toolbelt.Func("log", "Reads the log.", func(context.Context, order) (string, error) {
			return strings.Repeat("a line\n", 1000), nil
		})))
		_, after, found := strings.Cut(play(t.Context(), t, reg, Calls("log"))[0], "read_more")
		require.True(t, found)
		page := play(t.Context(), t, reg, ReplyOf("read_more", `{"id":"`+longID.FindString(after)+`","page":2}`))
		assert.Contains(t, page[0], "a line\na line")
	})
}

var longID = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
