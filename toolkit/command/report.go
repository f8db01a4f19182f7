package command

import (
	"fmt"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// A Verdict is how a test run ended.
type Verdict string

// Pass needs an exit code of zero, no failure, and at least one test that ran and passed.
const (
	Pass    Verdict = "PASS"
	Fail    Verdict = "FAIL"
	Broken  Verdict = "ERROR" // the code did not build or load, or the run was cut short
	NoTests Verdict = "NO TESTS RAN"
)

// A Report is the Value of a test run that finished. Its counts come from the
// runner's machine-readable records, not from the text that tests print.
type Report struct {
	Verdict  Verdict  `json:"verdict"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Skipped  int      `json:"skipped"`
	NotRun   int      `json:"not_run,omitempty"`  // left out or cut short when a run ended early; -1 if they could not be counted
	Failures []string `json:"failures,omitempty"` // the first 20, named as the tool takes them
	Output   string   `json:"output"`
}

// ResultText gives the verdict first, then the failures, then the output.
func (r Report) ResultText() string {
	headline := fmt.Sprintf("%s: %d passed, %d failed, %d skipped", r.Verdict, r.Passed, r.Failed, r.Skipped)
	switch {
	case r.NotRun > 0:
		headline += fmt.Sprintf(", %d not run because the run ended early", r.NotRun)
	case r.NotRun < 0:
		headline += ", and perhaps more not run because the run ended early"
	}
	headline += "."
	switch {
	case r.Verdict == Broken:
		headline += " Something did not build or load, or the run was cut short."
	case r.Verdict == NoTests && r.Skipped > 0:
		headline += " This is not a pass: every test was skipped."
	case r.Verdict == NoTests && r.NotRun == 0:
		headline += " This is not a pass: no test matched. Check the name and the path."
	}
	if len(r.Failures) > 0 {
		headline += "\nFailed: " + strings.Join(r.Failures, ", ")
	}
	if unnamed := r.Failed - len(r.Failures); unnamed > 0 {
		headline += fmt.Sprintf(", and %d more", unnamed)
	}
	return withOutput(headline, r.Output)
}

func (r *Report) fail(name string) {
	r.Failed++
	if len(r.Failures) < 20 {
		r.Failures = append(r.Failures, text.Clip(name, 200))
	}
}

// judge sets the verdict from the counts, and from whether the runner itself ended well.
func (r *Report) judge(clean bool) {
	switch {
	case r.Failed > 0:
		r.Verdict = Fail
	case !clean:
		r.Verdict = Broken
	case r.Passed == 0:
		r.Verdict = NoTests
	case r.NotRun != 0:
		r.Verdict = Broken
	default:
		r.Verdict = Pass
	}
}
