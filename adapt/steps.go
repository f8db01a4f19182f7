package adapt

import (
	"runtime"
	"strconv"
	"strings"
)

// A step is what an agent's loop is doing when it uses a tool.
//
// These frameworks do not say, and they read a tool's name and description with no
// context. So the step is read from the call stack.
type step int

const (
	outside  step = iota // no loop is using the tool
	starting             // a run begins
	asking               // a request to the model is being built
	calling              // the calls of a reply are being made
)

// stepOf returns the step that a function of a framework's loop stands for.
type stepOf func(function string) step

func langChainStep(function string) step {
	switch {
	case strings.HasSuffix(function, "agents.getNameToTool"):
		return starting
	case strings.HasSuffix(function, ".Plan"): // of any agent, the host's own too
		return asking
	case strings.HasSuffix(function, "agents.(*Executor).doAction"):
		return calling
	}
	return outside
}

func agentFrameworkStep(function string) step {
	switch {
	case strings.Contains(function, ".(*autocall).Run"):
		return asking
	case strings.HasSuffix(function, ".(*autocall).processFunctionCalls"):
		return calling
	}
	return outside
}

// A position is the step of the innermost agent on the calling goroutine.
type position struct {
	step  step
	depth int // how many agents run that one as a tool
}

// maxFrames is far more than lie between a tool and the loops that use it.
const maxFrames = 256

// locate returns the position of the calling goroutine.
func (of stepOf) locate() (at position) {
	var callers [maxFrames]uintptr
	count := runtime.Callers(0, callers[:])
	frames := runtime.CallersFrames(callers[:count])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch step := of(frame.Function); {
		case at.step == outside:
			at.step = step
		case step == calling:
			at.depth++
		}
	}
	return at
}

// agent tells the agent at this position from all others that are running.
func (at position) agent() string {
	var start [64]byte
	trace := string(start[:runtime.Stack(start[:], false)]) // "goroutine 7 [running]:…"
	goroutine, _, _ := strings.Cut(trace, " [")
	return goroutine + "/" + strconv.Itoa(at.depth)
}
