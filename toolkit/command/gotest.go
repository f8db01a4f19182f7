package command

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

const goTestDescription = "Run the project's Go tests: all of them, one package, one test or those that match a pattern. " +
	"The first line is the verdict (PASS, FAIL, ERROR or NO TESTS RAN) with counts, and the output of what failed follows."

var goEnv = []string{
	"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOENV", "GOFLAGS", "GOTOOLCHAIN", "GOWORK", "GOEXPERIMENT",
	"GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB", "CGO_ENABLED", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
}

type goTestArgs struct {
	Package string `json:"package" description:"A package's folder, such as ./store, or a tree of them, such as ./store/..." default:"./..." validate:"max=1000"`
	Test    string `json:"test,omitempty" description:"The exact name of one test, such as TestSave or TestSave/empty_file; leave out to run all" validate:"max=1000"`
	Pattern string `json:"pattern,omitempty" description:"In place of test, a regular expression for names, as with go test -run" validate:"max=1000"`
}

// GoTest returns the tool "run_go_tests", whose Value is a [Report].
func GoTest(config Config) (*toolbelt.Callable, error) {
	if err := checkFlags(config.Flags, "json", "run", "list", "c", "n", "C", "args"); err != nil {
		return nil, err
	}
	env := goEnv
	if !strings.Contains(os.Getenv("GOPROXY"), "@") { // one with a password needs the host's word
		env = append([]string{"GOPROXY"}, env...)
	}
	r, err := newRunner("go", config, env...)
	if err != nil {
		return nil, err
	}
	failsFast := strings.Contains(strings.Join(slices.Concat(config.Flags, r.env), " "), "-failfast")
	return tool(r, "run_go_tests", goTestDescription, func(ctx context.Context, in goTestArgs) (Report, error) {
		return r.goTest(ctx, in, failsFast)
	})
}

func (r runner) goTest(ctx context.Context, in goTestArgs, failsFast bool) (Report, error) {
	modules := r.goModules(ctx)
	if match := printedName.FindStringSubmatch(in.Test); match != nil {
		in.Test = match[1]
		in.Package = match[2]
	}
	filter, err := in.filter()
	if err != nil {
		return Report{}, err
	}
	// Go's own timeout comes first where it can, because it shows where a test is stuck.
	args := []Arg{Fixed("test", "-json", "-count=1"), Option("-timeout", (r.timeout * 3 / 4).String()), r.flags}
	if filter != "" {
		args = append(args, Option("-run", filter))
	}
	top, depth := splitLevels(filter)
	events := newGoEvents(modules, depth, in.Test != "", r.showKeys)
	code, err := r.run(ctx, append(args, Path(r.packageFolder(modules, in.Package))), events)
	if err != nil {
		return Report{}, err
	}
	report := events.end()
	if early := events.endedEarly(failsFast); len(early) > 0 {
		if unstarted, ok := r.countUnstarted(ctx, early, top, events); ok {
			report.NotRun += unstarted
		} else {
			report.NotRun = -1
		}
	}
	report.judge(code == 0)
	return report, nil
}

// printedName matches a test as a report names it: TestSave (./store).
var printedName = regexp.MustCompile(`^(\S+) \((\.|\./[^()]+)\)$`)

// filter returns the value for -run.
func (in goTestArgs) filter() (string, error) {
	switch {
	case strings.HasSuffix(in.Package, ".go"):
		return "", toolbelt.Errorf("package must be a folder, not a file: try %q", path.Dir(in.Package))
	case in.Test != "" && in.Pattern != "":
		return "", toolbelt.Errorf("give test or pattern, not both")
	case strings.ContainsAny(strings.Split(in.Test, "/")[0], `|*^$[(`):
		return "", toolbelt.Errorf("test takes one exact name; give a regular expression as pattern")
	case in.Test != "":
		name := regexp.QuoteMeta(strings.ReplaceAll(in.Test, " ", "_"))
		return "^" + strings.ReplaceAll(name, "/", "$/^") + "$", nil
	}
	if _, err := regexp.Compile(in.Pattern); err != nil {
		return "", toolbelt.Errorf("pattern is not usable: %s", err.Error())
	}
	return in.Pattern, nil
}

// splitLevels cuts a filter as package testing does: into alternatives, and each at its slashes.
// It returns a pattern for the top-level tests that it runs, and the fewest levels of any alternative.
func splitLevels(filter string) (top string, depth int) {
	var tops []string
	depth = math.MaxInt
	for _, alternative := range splitOutsideBrackets(filter, '|') {
		levels := splitOutsideBrackets(alternative, '/')
		tops = append(tops, levels[0])
		depth = min(depth, len(levels))
	}
	return strings.Join(tops, "|"), depth
}

func splitOutsideBrackets(s string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts = append(parts, s[start:i])
			start = i + 1
		}
	}
	return append(parts, s[start:])
}

// countUnstarted lists the tests of packages that ended early, and counts those that never began.
func (r runner) countUnstarted(ctx context.Context, packages []string, top string, events *goEvents) (int, bool) {
	args := []Arg{Fixed("test", "-json"), r.flags, Option("-list", "(?:"+top+")")}
	for _, name := range packages {
		args = append(args, Value(name))
	}
	list, ok := r.ask(ctx, args...)
	count := 0
	for line := range strings.Lines(list) {
		var event goEvent
		if json.Unmarshal([]byte(line), &event) == nil && listedTest.MatchString(event.Output) {
			if !events.started[goTestID{event.Package, strings.TrimSpace(event.Output)}] {
				count++
			}
		}
	}
	return count, ok
}

var listedTest = regexp.MustCompile(`^(Test|Example|Fuzz)[\pL\pN_]*\n$`)

// goModules maps the path of each main module to its folder, relative to the runner's.
type goModules map[string]string

func (r runner) goModules(ctx context.Context) goModules {
	modules := goModules{}
	dir, err := filepath.EvalSymlinks(r.dir)
	if err != nil {
		return modules
	}
	list, _ := r.ask(ctx, Fixed("list", "-m", "-f", "{{.Path}}\t{{.Dir}}")) // if this fails, the tests will say why
	for line := range strings.Lines(list) {
		name, moduleDir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if moduleDir, err := filepath.EvalSymlinks(moduleDir); err == nil {
			if relative, err := filepath.Rel(dir, moduleDir); err == nil {
				modules[name] = filepath.ToSlash(relative)
			}
		}
	}
	return modules
}

// folder returns the folder of an import path as "." or "./store", or else the path itself.
func (m goModules) folder(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		dir, isMain := m[module]
		if !isMain {
			continue
		}
		dir = path.Join(dir, strings.TrimPrefix(importPath, module))
		if dir == "." {
			return dir
		}
		return "./" + dir
	}
	return importPath
}

// packageFolder takes a folder, or an import path such as go prints in its own messages.
func (r runner) packageFolder(modules goModules, name string) string {
	if _, err := os.Stat(filepath.Join(r.dir, strings.TrimSuffix(name, "/..."))); err == nil {
		return name
	}
	return modules.folder(name)
}
