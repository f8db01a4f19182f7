package answer

import (
	"context"
	"fmt"
	"strconv"

	"github.com/toolbelt/toolbelt/internal/safetext"
)

// The tools for jobs.
const (
	WaitForJob            = "wait_for_job"
	WaitForJobDescription = "Wait a while for a job that an earlier call started. Returns the job's result, or its progress if it is still running."
	CancelJob             = "cancel_job"
	CancelJobDescription  = "Stop a job that an earlier call started. What it has done so far is not undone. Returns how the job ended."
)

// Progress is a toolbelt.Progress. Its JSON is part of a job's record.
type Progress struct {
	Done    float64 `json:"done,omitempty"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// MaxProgressBytes bounds the message that a job keeps.
const MaxProgressBytes = 500

func (p *Progress) String() string {
	number := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	amount := number(p.Done)
	if p.Total > 0 {
		amount += " of " + number(p.Total)
	}
	switch {
	case p.Message == "":
		return amount
	case p.Done == 0 && p.Total == 0:
		return p.Message
	}
	return amount + ", " + p.Message
}

// Running answers for a call that goes on as a job. progress may be nil.
func (v *Voice) Running(id string, progress *Progress) Outcome {
	text := fmt.Sprintf("%s has not finished yet, and goes on as job %s. Do not call it again: call %s with that id for its result, or %s to stop it.",
		v.Tool, id, WaitForJob, CancelJob)
	if progress != nil {
		text += "\nProgress: " + progress.String()
	}
	out := v.say(OK, nil, text)
	out.Job = id
	if progress != nil {
		out.Value = *progress
	}
	return out
}

// ErrNoJob is the error for an id that names no job of the caller's.
var ErrNoJob error = safetext.NewPublic("There is no job with that id, or it has expired.")

var errJobDied = fmt.Errorf("the job's process has stopped: %w", ErrOutcomeUnknown)

// JobDied answers for a job whose lease has run out.
func (v *Voice) JobDied() Outcome {
	out := v.say(Interrupted, errJobDied, v.Tool+" stopped without a result, and will not be started again."+v.mayHaveHappened())
	out.Reused = true
	return out
}

// EndedUnseen takes the place of the outcome of a run that ended after its call,
// and that the host's middleware has therefore not seen. Middleware may be there
// to keep part of a result from the model, so only how it ended is told.
func (v *Voice) EndedUnseen(late Outcome) Outcome {
	switch {
	case late.Succeeded():
		out := v.say(OK, nil, v.Tool+" succeeded after its time was up. Its result was not kept.")
		out.Truncated = true
		return out
	case late.Status == Failed:
		return v.say(Failed, late.Err, v.Tool+" failed after its time was up.")
	case !late.Status.Ran():
		return v.didNotRun(late.Status, late.Err, "it gave up after its time was up.")
	}
	return v.Interrupted(context.DeadlineExceeded, late.Err)
}

// JobHadEnded answers a request to stop a job that had this outcome already.
func (v *Voice) JobHadEnded(job Outcome) Outcome {
	return v.say(OK, nil, "The job had ended already, so nothing was cancelled. Its result:\n"+job.Text)
}

// JobCancelled answers a request to stop a job, which then had this outcome.
func (v *Voice) JobCancelled(job Outcome) Outcome {
	if job.Job == "" {
		return v.say(OK, nil, "The job has ended. Its result:\n"+job.Text)
	}
	out := v.say(OK, nil, "The job was asked to stop, and has not stopped yet. Call "+WaitForJob+" to learn how it ends.")
	out.Job = job.Job
	return out
}

// Relayed is a value with which a built-in tool hands on an outcome that is worded already.
type Relayed struct{ Outcome Outcome }
