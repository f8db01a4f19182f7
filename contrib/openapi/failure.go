package openapi

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt"
)

// A StatusError is a response with a status of 400 or more. It is inside the
// [toolbelt.Result.Err] of the call, for the host.
type StatusError struct {
	Code int
	Body string // the start of it, without credentials and secret fields
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("status %d: %s", e.Code, e.Body), ": ")
}

const (
	maxErrorRead = 256 << 10
	maxErrorKept = 8_000 // in a StatusError
	maxErrorPage = 2_000 // of a web page, which says little about the request
)

// failure returns the error for a status of 400 or more.
func (x *exchange) failure(resp *http.Response) error {
	body, _ := read(resp, min(x.maxBytes, maxErrorRead)) // the status tells enough if the rest is lost
	var explanation string                               // left whole, since the core must find secret arguments before it cuts
	if body.isText() || utf8.Valid(body.data) {
		explanation = strings.TrimSpace(x.head(body))
	}
	if body.mediaType == "text/html" && strings.HasPrefix(explanation, "<") {
		explanation = clip(explanation, maxErrorPage)
	}
	cause := &StatusError{Code: resp.StatusCode, Body: clip(explanation, maxErrorKept)}
	status := answered(resp)
	wait, toldToWait := retryAfter(resp.Header, time.Now())

	code := resp.StatusCode
	switch {
	case code == http.StatusUnauthorized || code == http.StatusProxyAuthRequired:
		return notRun(status+". It did not accept the host's credentials, which no argument can change", cause)
	case code >= 500 && x.readOnly:
		return toolbelt.RetryAfter(toolbelt.Errorf("%s: %w", status, cause), wait)
	case code >= 500:
		return toolbelt.RetryAfter(toolbelt.Errorf("%s: %w", status, errors.Join(toolbelt.ErrOutcomeUnknown, cause)), wait)
	}
	if explanation != "" {
		status += ": " + explanation
	}
	err := &explainedError{public: toolbelt.Errorf("%s", status), causes: []error{cause}}
	isRateLimit := code == http.StatusTooManyRequests || code == http.StatusForbidden && toldToWait
	temporary := isRateLimit || code == http.StatusRequestTimeout
	if !temporary {
		return err
	}
	if !toldToWait {
		wait = time.Second
	}
	err.causes = append(err.causes, toolbelt.ErrNotRun)
	return toolbelt.RetryAfter(err, wait)
}

// An explainedError has the text of an error that the model may read, and also matches its causes.
type explainedError struct {
	public error
	causes []error
}

func (e *explainedError) Error() string   { return e.public.Error() }
func (e *explainedError) Unwrap() []error { return append([]error{e.public}, e.causes...) }

// retryAfter reads Retry-After or, if a rate limit is used up, when that is reset.
func retryAfter(header http.Header, now time.Time) (wait time.Duration, ok bool) {
	const (
		maxWait   = 30 * 24 * time.Hour
		firstUnix = 1e9 // a larger number is a time, not a delay
	)
	text := header.Get("Retry-After")
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		if text == "" && header.Get(prefix+"Remaining") == "0" {
			text = header.Get(prefix + "Reset")
		}
	}
	if date, err := http.ParseTime(text); err == nil {
		return min(max(date.Sub(now), 0), maxWait), true
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(seconds) {
		return 0, false
	}
	if seconds > firstUnix {
		seconds -= float64(now.Unix())
	}
	return time.Duration(min(max(seconds, 0), maxWait.Seconds()) * float64(time.Second)), true
}
