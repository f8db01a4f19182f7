package policy_test

import (
	"context"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// A storedWork is what a host and its store held of turns and jobs, at one moment.
type storedWork struct {
	At      time.Time
	Records map[string]string

	Paused, Resumed storedTurn // the second has been resumed once
	Asked           toolbelt.Approval
	Ended, Running  string // jobs; the second has a question open and was asked to stop
}

type storedTurn struct {
	Calls   []toolbelt.Call
	Results []toolbelt.Result
}

// workReplica has the tools for which testdata/turns-v1.json was written.
func (s *shop) workReplica(price int) *toolbelt.Registry {
	reg := s.replica()
	require.NoError(s.t, reg.Add(
		named("export", taking(time.Minute), toolbelt.Background(time.Second), toolbelt.ReadOnly()),
		named("price", constant(price), cached(toolbelt.PerCaller)...)))
	return reg
}

// TestStoredTurnsAndJobsStillOpen reads a file that is never rewritten: a new version adds one.
func TestStoredTurnsAndJobsStillOpen(t *testing.T) {
	var work storedWork
	data, err := os.ReadFile("testdata/turns-v1.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &work))

	inBubble(t, "format 1", func(t *testing.T, s *shop) {
		time.Sleep(time.Until(work.At))
		for key, value := range work.Records {
			_, err := s.store.CompareAndSwap(context.Background(), key, nil, []byte(value), time.Hour)
			require.NoError(t, err)
		}
		reg, ctx := s.workReplica(2), as(t, "ann")

		assert.Equal(t, "1", reg.Call(ctx, callTo("price")).Text, "it was cached under the version of ann's writes")
		assert.Equal(t, work.Asked.ID, reg.Call(ctx, keyed("charge", "{}", "k")).Parked.ID)
		assert.Equal(t, "done", reg.WaitForJob(ctx, work.Ended).Text)
		state, err := reg.JobState(ctx, work.Running)
		require.NoError(t, err)
		assert.Equal(t, work.Running, state.Result.Job)
		assert.Len(t, state.Questions, 1)

		assert.Equal(t, "ok ok", statusesOf(reg.ResumeAll(ctx, work.Resumed.Calls, work.Resumed.Results, denyAll)))
		assert.Empty(t, s.ran())
		assert.Equal(t, "ok ok ok", statusesOf(reg.ResumeAll(ctx, work.Paused.Calls, work.Paused.Results, approveAll)))
		assert.Equal(t, "charge ship", s.ran())
	})
}
