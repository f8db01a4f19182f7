package mcp_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/mcp"
)

const (
	refused     = "t did not run: its server refused the call: "
	mayHaveRun  = "may have happened"
	unreadable  = "the answer of the tool's server could not be read."
	unreachable = "t did not run: its server cannot be reached"
)

func rpcError(code int, words string) string {
	return fmt.Sprintf(`"error":{"code":%d,"message":%q}`, code, words)
}

func httpError(status int) func(*message) string {
	return func(req *message) string {
		req.writer.Header().Set("Retry-After", "7")
		http.Error(req.writer, "<html>private</html>", status)
		return ""
	}
}

func TestTheModelReadsWhetherAFailedCallRan(t *testing.T) {
	for _, c := range []struct {
		name       string
		reply      func(*message) string
		want       string
		mayHaveRun bool
		sends      int32
	}{
		{"a tool's error", always(`"result":{"isError":true,"content":[{"type":"text","text":"100% full"}]}`), "100% full", false, 1},
		{"one with no words", always(`"result":{"isError":true}`), "the tool's server reported a failure, and gave no reason", false, 1},
		{"bad parameters", always(rpcError(-32602, "bad id")), refused + "bad id", false, 1},
		{"no such method", always(rpcError(-32601, "no calls here")), refused + "no calls here", false, 1},
		{"a header mismatch", always(rpcError(-32020, "wrong header")), refused + "wrong header", false, 1},
		{"a missing capability", always(rpcError(-32021, "needs forms")), refused + "needs forms", false, 1},
		{"the server's own code", always(rpcError(-32050, "quota used up")), "the tool's server failed: quota used up.", true, 1},
		{"the SDK's code from a server", always(rpcError(-32005, "over the limit")), "the tool's server failed: over the limit.", true, 1},
		{"an internal error", always(rpcError(-32603, "private")), "the tool's server failed with an internal error.", true, 1},
		{"an unknown result type", always(`"result":{"resultType":"later","content":[]}`), unreadable, true, 1},
		{"content that is no list", always(`"result":{"content":"done"}`), unreadable, true, 1},
		{"a result that is no object", always(`"result":7`), unreadable, true, 1},
		{"400", httpError(400), refused + "HTTP 400 Bad Request", false, 2},
		{"401", httpError(401), refused + "HTTP 401 Unauthorized", false, 1},
		{"403", httpError(403), refused + "HTTP 403 Forbidden", false, 1},
		{"404", httpError(404), refused + "HTTP 404 Not Found", false, 2},
		{"413", httpError(413), refused + "HTTP 413 Request Entity Too Large", false, 1},
		{"429", httpError(429), refused + "HTTP 429 Too Many Requests. Try again in 7s.", false, 1},
		{"500", httpError(500), "t got no answer", true, 1},
		{"503", httpError(503), "t got no answer", true, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachRevision(t, func(t *testing.T, version string) {
				var sends atomic.Int32
				reg, _ := imported(t, withTool(t, version, plainTool, func(req *message) string {
					sends.Add(1)
					return c.reply(req)
				}), mcp.ImportOptions{})
				res := run(t, reg, "t", `{}`)
				assert.Equal(t, c.sends, sends.Load())
				assert.NotContains(t, res.Text, "private")
				if c.mayHaveRun {
					assert.Equal(t, toolbelt.StatusInterrupted, res.Status)
					assert.Contains(t, res.Text, c.want)
					assert.Contains(t, res.Text, mayHaveRun)
				} else {
					assert.Equal(t, strings.HasPrefix(c.want, refused), res.Status == toolbelt.StatusSkipped)
					assert.Equal(t, c.want, res.Text)
				}
			})
		})
	}
}

func TestAnInternalErrorReachesTheModelOnlyFromATrustedServer(t *testing.T) {
	const words = "no file called a.py"
	for _, trust := range []bool{false, true} {
		reg, _ := imported(t, withTool(t, withSessions, plainTool, always(rpcError(-32603, words))), mcp.ImportOptions{TrustHints: trust})
		res := run(t, reg, "t", `{}`)
		assert.ErrorContains(t, res.Err, words)
		if trust {
			assert.Contains(t, res.Text, words)
		} else {
			assert.NotContains(t, res.Text, words)
		}
	}
}

func TestACallFollowsTheHeadersThatAToolNowWants(t *testing.T) {
	for name, pinned := range map[string]bool{"unpinned": false, "pinned": true} {
		t.Run(name, func(t *testing.T) {
			var changed atomic.Bool
			reg, _ := imported(t, scripted(t, sessionless, func(req *message) string {
				switch {
				case req.Method == "tools/list" && changed.Load():
					return `"result":{"tools":[{"name":"t","inputSchema":` + regionSchema + `}]}`
				case req.Method == "tools/list":
					return `"result":{"tools":[` + plainTool + `]}`
				case req.header.Get("Mcp-Param-Region") != "eu":
					return rpcError(-32020, "wrong header")
				}
				return `"result":{"content":[{"type":"text","text":"routed"}]}`
			}), mcp.ImportOptions{Pin: pinned})
			changed.Store(true)
			want := map[bool]string{false: "routed", true: refused + "wrong header"}
			assert.Equal(t, want[pinned], run(t, reg, "t", `{"region":"eu"}`).Text)
		})
	}
}

func TestATimeoutWhileDiallingIsNotAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	transport := withTool(t, sessionless, plainTool, always(`"result":{}`)).(*sdk.StreamableClientTransport)
	transport.HTTPClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		if down.Load() {
			return nil, &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}
		}
		return http.DefaultTransport.RoundTrip(r)
	})}
	reg, _ := imported(t, transport, mcp.ImportOptions{})
	down.Store(true)
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	res := reg.Call(ctx, toolbelt.Call{Name: "t"})
	assert.Equal(t, unreachable, res.Text)
	require.ErrorContains(t, res.Err, "dial")
}

func TestACallThatTheServerTookUpIsNeverSaidNotToHaveRun(t *testing.T) {
	var rounds atomic.Int32
	reg, _ := imported(t, withTool(t, sessionless, plainTool, func(*message) string {
		if rounds.Add(1) == 1 {
			return `"result":{"resultType":"input_required","requestState":"half done"}`
		}
		return rpcError(-32602, "the state has expired")
	}), mcp.ImportOptions{})
	res := run(t, reg, "t", `{}`)
	assert.Equal(t, toolbelt.StatusInterrupted, res.Status)
	assert.Contains(t, res.Text, "the call did not finish: its server refused the call: the state has expired.")
}
