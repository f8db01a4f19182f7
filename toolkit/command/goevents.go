package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A goEvent is one line of go test -json.
type goEvent struct {
	goTestID
	Action, Output string
}

type goTestID struct{ Package, Test string }

type goTestRun struct {
	output                     clip
	hasSubtests, subtestFailed bool
	isPaused                   bool // it waits for its turn to run in parallel
}

type goPackageRun struct {
	hasBegun    bool // a test of it started
	hasFailure  bool
	hasPanicked bool // in a test that go test could name
	hasEnded    bool // the test binary printed its last line
}

// goEvents reads the stream of go test -json. It keeps the output of the tests that did not pass.
type goEvents struct {
	modules goModules
	depth   int  // the levels of the filter: a test with fewer ran only to reach its subtests
	showAll bool // also the output of what passed

	line     []byte
	running  map[goTestID]*goTestRun
	started  map[goTestID]bool // top-level tests
	packages map[string]goPackageRun
	report   Report
	output   clip
}

func newGoEvents(modules goModules, depth int, showAll, showKeys bool) *goEvents {
	return &goEvents{
		modules: modules, depth: depth, showAll: showAll, output: clip{showKeys: showKeys},
		running: map[goTestID]*goTestRun{}, started: map[goTestID]bool{}, packages: map[string]goPackageRun{},
	}
}

func (g *goEvents) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		g.line = append(g.line, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(g.line) > 1<<20 {
			g.handle(g.line)
			g.line = g.line[:0]
		}
	}
	return len(p), nil
}

// framing matches the lines that only mark a test's start and end. The end comes
// after the test's messages, where a reader would take it for the next one's heading.
var framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|FAIL|SKIP): \S+ \([\d.]+s\)\n$)`)

func (g *goEvents) handle(line []byte) {
	var event goEvent
	if json.Unmarshal(line, &event) != nil {
		g.output.add(string(line))
		return
	}
	run := g.running[event.goTestID]
	pkg := g.packages[event.Package]
	switch {
	case event.Action == "run":
		g.running[event.goTestID] = &goTestRun{output: clip{showKeys: g.output.showKeys}}
		pkg.hasBegun = true
		if !strings.Contains(event.Test, "/") {
			g.started[event.goTestID] = true
		}
		for _, parent := range g.parents(event.goTestID) {
			parent.hasSubtests = true
		}
	case event.Test == "" && (event.Output == "PASS\n" || event.Output == "FAIL\n"):
		pkg.hasEnded = true
	case framing.MatchString(event.Output):
	case run == nil:
		g.output.add(event.Output)
	case event.Action == "pause", event.Action == "cont":
		run.isPaused = event.Action == "pause"
	case event.Action == "pass", event.Action == "fail", event.Action == "skip":
		pkg.hasFailure = pkg.hasFailure || event.Action == "fail"
		pkg.hasPanicked = pkg.hasPanicked || event.Action == "fail" && strings.Contains("\n"+run.output.String(), "\npanic: ")
		g.finish(event.goTestID, event.Action, run)
	default:
		run.output.add(event.Output)
	}
	g.packages[event.Package] = pkg
}

func (g *goEvents) parents(id goTestID) []*goTestRun {
	var parents []*goTestRun
	for name := path.Dir(id.Test); name != "." && name != "/"; name = path.Dir(name) {
		if parent := g.running[goTestID{id.Package, name}]; parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (g *goEvents) name(id goTestID) string {
	return mask(id.Test, g.output.showKeys) + " (" + g.modules.folder(id.Package) + ")"
}

// finish counts a test, unless it is only a frame around subtests: such a test
// passes even when they are all skipped, or when none has the wanted name.
func (g *goEvents) finish(id goTestID, action string, run *goTestRun) {
	delete(g.running, id)
	for _, parent := range g.parents(id) {
		parent.subtestFailed = parent.subtestFailed || action == "fail"
	}
	isWanted := strings.Count(id.Test, "/")+1 >= g.depth
	isShown := action == "fail" || g.showAll && isWanted
	if output := run.output.String(); output != "" && isShown {
		g.output.add("--- " + strings.ToUpper(action) + ": " + g.name(id) + "\n" + output + "\n")
	}
	switch {
	case action == "fail" && !run.subtestFailed:
		g.report.fail(g.name(id))
	case action == "skip" && !run.hasSubtests:
		g.report.Skipped++
	case action == "pass" && !run.hasSubtests && isWanted:
		g.report.Passed++
	}
}

// end counts the tests that never finished. Those that were running are to blame,
// unless another test's panic ended their package.
func (g *goEvents) end() Report {
	for _, id := range g.unfinished() {
		switch run := g.running[id]; {
		case run.hasSubtests && g.hasUnfinishedSubtest(id):
		case run.isPaused, g.packages[id.Package].hasPanicked:
			g.report.NotRun++
		default:
			g.report.fail(g.name(id))
		}
	}
	g.report.Output = g.String()
	return g.report
}

func (g *goEvents) hasUnfinishedSubtest(id goTestID) bool {
	for other := range g.running {
		if other.Package == id.Package && strings.HasPrefix(other.Test, id.Test+"/") {
			return true
		}
	}
	return false
}

// endedEarly returns the packages that may have tests which never began: after a crash, or a failure under -failfast.
func (g *goEvents) endedEarly(failsFast bool) []string {
	var names []string
	for name, pkg := range g.packages {
		wasStopped := failsFast && pkg.hasFailure
		if pkg.hasBegun && (!pkg.hasEnded || wasStopped) {
			names = append(names, name)
		}
	}
	return names
}

func (g *goEvents) unfinished() []goTestID {
	return slices.SortedFunc(maps.Keys(g.running), func(a, b goTestID) int {
		return cmp.Or(strings.Compare(a.Package, b.Package), strings.Compare(a.Test, b.Test))
	})
}

func (g *goEvents) String() string {
	all := clip{showKeys: g.output.showKeys}
	for _, id := range g.unfinished() {
		if run := g.running[id]; !run.isPaused {
			all.add("--- DID NOT FINISH: " + g.name(id) + "\n" + run.output.String() + "\n")
		}
	}
	if all.total == 0 {
		return g.output.String()
	}
	all.add(g.output.String())
	return all.String()
}
