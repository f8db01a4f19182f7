package sqlstore_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

// A host is one process of a service. All that outlives it is in its folder:
// the store, the results that it has kept, and a ledger of what its tools did.
type host struct {
	t   *testing.T
	dir string
	reg *toolbelt.Registry

	isJob chan struct{} // closed once the turn has been answered, with its job still running

	mu        sync.Mutex
	stepsToGo int // until it is killed; negative for never
}

// step marks a moment at which the process may be killed: after each write to
// the store or to its own results, and on both sides of each tool's effect.
func (h *host) step() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepsToGo--
	if h.stepsToGo != 0 {
		return
	}
	fmt.Println(lastWords)
	self, err := os.FindProcess(os.Getpid())
	require.NoError(h.t, err)
	require.NoError(h.t, self.Kill())
	time.Sleep(time.Hour)
}

const lastWords = "killed on purpose"

// A steppedStore has no deadline, so that a loaded machine adds no failures of its own.
type steppedStore struct {
	toolbelt.Store
	host *host
}

func (s steppedStore) Get(ctx context.Context, key string) ([]byte, error) {
	return s.Store.Get(context.WithoutCancel(ctx), key)
}

func (s steppedStore) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	swapped, err := s.Store.CompareAndSwap(context.WithoutCancel(ctx), key, old, value, ttl)
	if !swapped {
		time.Sleep(time.Second) // dozens of survivors are polling for a lease to end
	}
	s.host.step()
	return swapped, err
}

type receipt struct {
	Paid bool `json:"paid"`
}

func startHost(t *testing.T, dir string, lastStep int) *host {
	h := &host{t: t, dir: dir, stepsToGo: lastStep, isJob: make(chan struct{})}
	db, err := sql.Open("sqlite", filepath.Join(dir, "store.db")+"?_pragma=synchronous(off)") // the machine stays up
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	store, err := sqlstore.SQLite(t.Context(), db, sqlstore.Options{})
	require.NoError(t, err)

	h.reg = toolbelt.NewRegistry(toolbelt.UseStore(steppedStore{store, h}), toolbelt.Approver(park), toolbelt.Timeout(5*time.Minute))
	require.NoError(t, h.reg.Add(
		h.tool("reserve"), h.tool("ship"), h.tool("look", toolbelt.ReadOnly()),
		h.tool("charge", toolbelt.Destructive()), h.tool("insure", toolbelt.Destructive()),
		h.tool("mail", toolbelt.MaxConcurrent(2, toolbelt.Shared)), // a dead process keeps its slot for a while
		h.tool("export", toolbelt.Destructive(), toolbelt.Background(50*time.Millisecond)),
		toolbelt.Answer[receipt]("answer", "Answer."),
	))
	return h
}

func (h *host) tool(name string, opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func(name, "Do it.", func(ctx context.Context, _ struct{}) (string, error) {
		h.step()
		ledger, err := os.OpenFile(filepath.Join(h.dir, "ledger"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return "", err
		}
		defer ledger.Close()
		_, err = fmt.Fprintln(ledger, name)
		h.step()
		if name == "export" {
			<-h.isJob
			toolbelt.ReportProgress(ctx, toolbelt.Progress{Message: "nearly there"})
			time.Sleep(1200 * time.Millisecond) // long enough for its progress to be written
		}
		return name + " done", err
	}, opts...)
}

func (h *host) ledger() []string {
	text, _ := os.ReadFile(filepath.Join(h.dir, "ledger")) // there is none before the first effect
	return strings.Fields(string(text))
}

func (h *host) keep(results []toolbelt.Result) {
	text, err := json.Marshal(results)
	require.NoError(h.t, err)
	require.NoError(h.t, os.WriteFile(filepath.Join(h.dir, "draft"), text, 0o600))
	require.NoError(h.t, os.Rename(filepath.Join(h.dir, "draft"), filepath.Join(h.dir, "results")))
	h.step()
}

// A story is one turn, and the decision that each of its approvals gets.
type story struct {
	calls    string
	decision toolbelt.Decision
	unharmed string // the statuses if nothing is killed
}

var stories = map[string]story{
	"approved twice": {"reserve charge look ship insure mail answer", toolbelt.Approve(), "ok ok ok ok ok ok ok"},
	"denied":         {"reserve charge look ship answer", toolbelt.Deny("no"), "ok denied ok skipped skipped"},
	"a job":          {"export ship answer", toolbelt.Approve(), "ok skipped skipped"},
}

// play takes the turn on from wherever its kept results are, and waits for its job.
func (h *host) play(s story) []toolbelt.Result {
	ctx := toolbelt.WithCaller(h.t.Context(), "user-7")
	var calls []toolbelt.Call
	for name := range strings.FieldsSeq(s.calls) {
		c := toolbelt.Call{ID: name, Name: name, Args: "{}"}
		switch name {
		case "reserve": // before the first pause, only the host's key tells a repeat
			c.IdempotencyKey = "order-1"
		case "answer":
			c.Args = `{"paid":true}`
		}
		calls = append(calls, c)
	}

	var results []toolbelt.Result
	if kept, err := os.ReadFile(filepath.Join(h.dir, "results")); err == nil {
		require.NoError(h.t, json.Unmarshal(kept, &results))
	} else {
		results = h.reg.CallAll(ctx, calls)
		h.keep(results)
	}
	for isPaused := true; isPaused; {
		results = h.reg.ResumeAll(ctx, calls, results, func(toolbelt.Approval) toolbelt.Decision { return s.decision })
		h.keep(results)
		isPaused = slices.ContainsFunc(results, func(res toolbelt.Result) bool { return res.Parked != nil })
	}
	close(h.isJob)
	for i := range results {
		for results[i].Job != "" {
			results[i] = h.reg.WaitForJob(ctx, results[i].Job)
			results[i].Name = calls[i].Name
		}
	}
	return results
}

// TestDoomedHost is the process that the next test starts.
func TestDoomedHost(t *testing.T) {
	dir := os.Getenv("DOOMED_DIR")
	if dir == "" {
		t.Skip("it runs only as a child")
	}
	lastStep, err := strconv.Atoi(os.Getenv("DOOMED_STEP"))
	require.NoError(t, err)
	s := stories[os.Getenv("DOOMED_STORY")]
	var statuses []string
	for _, res := range startHost(t, dir, lastStep).play(s) {
		statuses = append(statuses, res.Status.String())
	}
	assert.Equal(t, s.unharmed, strings.Join(statuses, " "))
}

// A dead process's leases take 45 seconds to end, so all survivors wait side by side.
func TestAProcessIsKilledAtEachStep(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for leases to end")
	}
	t.Parallel()
	var all sync.WaitGroup
	defer all.Wait()
	const lanes = 2 // of steps, for each story
	for name, s := range stories {
		for lane := range lanes {
			all.Go(func() {
				for step := 1 + lane; ; step += lanes {
					dir := t.TempDir()
					if !killAt(t, dir, name, step) {
						return
					}
					all.Go(func() {
						t.Run(fmt.Sprintf("%s, step %d", name, step), func(t *testing.T) { survive(t, dir, s) })
					})
				}
			})
		}
	}
}

// killAt plays a story in a new process, and reports whether it has as many steps as it takes to kill that.
func killAt(t *testing.T, dir, story string, step int) (wasKilled bool) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestDoomedHost$")
	child.Env = append(os.Environ(), "DOOMED_DIR="+dir, "DOOMED_STORY="+story, "DOOMED_STEP="+strconv.Itoa(step))
	output, err := child.CombinedOutput()
	assert.NotContains(t, string(output), "DATA RACE")
	if strings.Contains(string(output), lastWords) {
		return true
	}
	assert.NoError(t, err, "%s: %s", story, output)
	assert.Greater(t, step, 10, story)
	return false
}

// survive finishes a dead host's turn, and holds each answer against the ledger.
func survive(t *testing.T, dir string, s story) {
	h := startHost(t, dir, -1)
	results := h.play(s)
	ledger := h.ledger()

	unknown := 0
	var statuses []string
	for _, res := range results {
		statuses = append(statuses, res.Status.String())
		runs := strings.Count(strings.Join(ledger, " "), res.Name)
		switch {
		case res.Name == "look": // a read may be repeated
		case res.Final:
			assert.Zero(t, unknown)
			assert.Equal(t, receipt{true}, res.Value)
		case res.Status == toolbelt.StatusOK:
			assert.Equal(t, 1, runs, res.Name)
			assert.Equal(t, res.Name+" done", res.Text)
		case res.Status == toolbelt.StatusInterrupted:
			unknown++
			assert.LessOrEqual(t, runs, 1, res.Name)
			assert.Contains(t, res.Text, "may have")
		default:
			assert.Zero(t, runs, res.Text)
		}
	}
	t.Log(statuses, ledger)
	assert.LessOrEqual(t, unknown, 1, "only the call that was under way is in doubt")
	if unknown == 0 && !strings.Contains(s.calls, "export") { // a job that has ended holds nothing back
		assert.Equal(t, s.unharmed, strings.Join(statuses, " "))
	}
}
