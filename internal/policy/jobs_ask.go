package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// This file asks about a job, from any process.

// JobArgs is the input of the tools that wait for a job and cancel one.
type JobArgs struct {
	ID string `json:"id" description:"The job's id" validate:"required,max=64"`
}

// A sighting is a job's record, as it was last read.
type sighting struct {
	*jobRecord
	id    string
	store *store.Store
}

// find looks for the caller's job in each store that a background tool uses. It returns nil if there is none.
func (js *Jobs) find(ctx context.Context, id string) (*sighting, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	js.mu.Lock()
	tools := slices.Collect(maps.Values(js.tools))
	js.mu.Unlock()

	var asked []*store.Store
	var failures error
	for _, t := range tools {
		if slices.ContainsFunc(asked, t.Store.SameAs) {
			continue
		}
		asked = append(asked, t.Store)
		record, _, err := store.Load[jobRecord](ctx, t.Store, jobKey(ctx, id))
		if record != nil {
			return &sighting{record, id, t.Store}, nil
		}
		failures = errors.Join(failures, err)
	}
	if failures != nil { // a store that timed out must not read as a job that did
		return nil, fmt.Errorf("reading the job: %w: %w", failures, answer.ErrNotRun)
	}
	return nil, nil
}

func (s *sighting) isRunning() bool { return s.Result == nil && time.Now().Before(s.Until) }

// follow reads the record again until the job has ended, or for at most wait.
func (js *Jobs) follow(ctx context.Context, s *sighting, wait time.Duration) {
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var doneHere <-chan struct{}
	if j := js.local(s.id); j != nil {
		doneHere = j.done
	}
	for pause := 10 * time.Millisecond; s.isRunning() && waiting.Err() == nil; pause = min(2*pause, jobTick/2) {
		select {
		case <-doneHere:
			doneHere = nil
		case <-time.After(pause):
		case <-waiting.Done():
		}
		if record, _, _ := store.Load[jobRecord](ctx, s.store, jobKey(ctx, s.id)); record != nil {
			s.jobRecord = record
		} else if !s.isRunning() { // a lease that could not be read again has not been seen to end
			s.Until = time.Now().Add(leaseLength)
		}
	}
}

// outcome words a job as it was last seen. v is the voice of the tool that asks.
func (js *Jobs) outcome(ctx context.Context, s *sighting, v answer.Voice) answer.Outcome {
	v.Tool, v.ReadOnly = s.Tool, s.ReadOnly
	switch {
	case s.isRunning():
		progress := s.Progress
		if j := js.local(s.id); j != nil {
			progress = j.progress.Load()
		}
		return v.Running(s.id, progress)
	case s.Result == nil:
		return v.JobDied()
	}
	js.mu.Lock()
	t := js.tools[s.Tool]
	js.mu.Unlock()
	if t == nil {
		t = &Tool{Out: reflect.TypeFor[any](), Secrets: v.Secrets}
	}
	v.Secrets = t.Secrets
	result := s.Result.whole(ctx, s.store, s.Owner, &v)
	v.MaxBytes = max(v.MaxBytes, len(result.Text)) // it was cut to its own tool's size
	return t.fromStored(&Call{Voice: &v}, result, s.id)
}

// Wait waits for a job for as long as its tool's patience, and returns its result or progress.
func (js *Jobs) Wait(ctx context.Context, id string, v answer.Voice) (answer.Outcome, error) {
	s, err := js.find(ctx, id)
	if s == nil {
		return answer.Outcome{}, cmp.Or(err, answer.ErrNoJob)
	}
	js.follow(ctx, s, s.Patience)
	return js.outcome(ctx, s, v), nil
}

// cancelWait lets another process notice a request to stop, and write what came of it.
const cancelWait = 3 * jobTick

// Cancel asks a job to stop, and says what came of it.
func (js *Jobs) Cancel(ctx context.Context, id string, v answer.Voice) (answer.Outcome, error) {
	s, err := js.find(ctx, id)
	if s == nil {
		return answer.Outcome{}, cmp.Or(err, answer.ErrNoJob)
	}
	if !s.isRunning() {
		return v.JobHadEnded(js.outcome(ctx, s, v)), nil
	}
	if j := js.local(s.id); j != nil {
		j.cancel(errJobCancelled)
	} else if _, err := s.store.Swap(ctx, cancelKey(ctx, s.id), nil, store.Encode(&struct{}{}), 2*leaseLength); err != nil {
		return answer.Outcome{}, err
	}
	js.follow(ctx, s, cancelWait)
	return v.JobCancelled(js.outcome(ctx, s, v)), nil
}

// runningJob answers the repeat of a keyed call with the first call's job, if that is running as one.
func (k *keyed) runningJob(ctx context.Context, first *attempt) (out answer.Outcome, ok bool) {
	var id string
	if first == nil || first.Job == nil || !store.Unseal(k.sealingKey, "job", first.Job, &id) {
		return out, false
	}
	record, _, _ := store.Load[jobRecord](ctx, k.tool.Store, jobKey(ctx, id))
	if record == nil || record.Result != nil {
		return out, false
	}
	out = k.call.Voice.Running(id, record.Progress)
	out.Reused = true
	return out, true
}
