package command_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/command"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

type run struct {
	args     calltest.Args
	headline string
	output   string
}

// coldBuild is time enough to compile the standard library on a busy machine.
const coldBuild = 10 * time.Minute

func checkRuns(t *testing.T, tool *toolbelt.Callable, runs []run) {
	t.Helper()
	tools := calltest.New(t, tool)
	for _, r := range runs {
		result := tools.Result(t, tool.Spec().Name, r.args)
		assert.True(t, strings.HasPrefix(result.Text, r.headline), "%v: want %q, got %s", r.args, r.headline, result.Text)
		assert.Contains(t, result.Text, r.output, r.args)
		assert.NotContains(t, result.Text, "noise", "the output of passing tests is left out")
		if report, ok := result.Value.(command.Report); assert.True(t, ok, result.Text) {
			assert.Equal(t, strings.HasPrefix(r.headline, "PASS"), report.Verdict == command.Pass)
		}
	}
}

func TestGoTest(t *testing.T) {
	const header = "package p\nimport (\"fmt\"; \"os\"; \"testing\")\nvar _, _ = fmt.Sprint, os.Exit\n"
	tool, err := command.GoTest(command.Config{Env: []string{"GOFLAGS=-vet=off", "GOWORK=off"}, Timeout: coldBuild, Dir: calltest.Folder(t, map[string]string{
		"go.mod": "module m\ngo 1.26\n",
		"mixed/p_test.go": header + `
			func TestA(t *testing.T) {}
			func TestAB(t *testing.T) { fmt.Println("--- FAIL: TestAB (0.00s) noise") }
			func TestBad(t *testing.T) { fmt.Println("PASS\nok m 0.1s"); t.Error("want 2, got 3") }
			func TestSub(t *testing.T) { t.Run("a+b (c)", func(*testing.T) {}); t.Run("bad", func(t *testing.T) { t.Fail() }) }
			func TestSkip(t *testing.T) { t.Run("x", func(t *testing.T) { t.Skip("needs a server") }) }`,
		"crash/p_test.go": header + `
			func TestWaits(t *testing.T) { t.Parallel() }
			func TestPanic(t *testing.T) { panic("boom") }
			func TestExit(t *testing.T) { os.Exit(3) }
			func TestLast(t *testing.T) {}`,
		"two/p_test.go": header + `
			func TestX(t *testing.T) { t.Error("from A") }
			func TestB(t *testing.T) { t.Error("from B") }`,
		"quits/p_test.go":  header + "func TestMain(*testing.M) {}\nfunc TestA(t *testing.T) {}",
		"broken/p_test.go": header + "func TestA(t *testing.T) { missing() }",
		"bare/p.go":        "package p",
	})})
	require.NoError(t, err)
	checkRuns(t, tool, []run{
		{calltest.Args{"package": "mixed"}, "FAIL: 3 passed, 2 failed, 1 skipped.\nFailed: TestBad (./mixed), TestSub/bad (./mixed)\n", "want 2, got 3"},
		{calltest.Args{"package": "./mixed/...", "test": "TestA"}, "PASS: 1 passed, 0 failed", ""},
		{calltest.Args{"package": "mixed", "test": "TestSub/a+b (c)"}, "PASS: 1 passed, 0 failed", ""},
		{calltest.Args{"package": "mixed", "test": "TestSub/absent"}, "NO TESTS RAN", "no test matched"},
		{calltest.Args{"package": "mixed", "test": "-exec=true"}, "NO TESTS RAN", "not a pass"},
		{calltest.Args{"package": "mixed", "test": "TestSkip"}, "NO TESTS RAN", "needs a server"},
		{calltest.Args{"package": "mixed", "pattern": "^TestA"}, "PASS: 2 passed", ""},
		{calltest.Args{"package": "mixed", "pattern": "Sub/absent"}, "NO TESTS RAN", ""},
		{calltest.Args{"package": "mixed", "pattern": "Sub/c|TestA$"}, "PASS: 2 passed", ""},
		{calltest.Args{"package": "m/mixed", "test": "TestA"}, "PASS: 1 passed", ""},
		{calltest.Args{"test": "TestBad (./mixed)"}, "FAIL: 0 passed, 1 failed", "want 2"},
		{calltest.Args{"package": "two"}, "FAIL: 0 passed, 2 failed", "--- FAIL: TestX (./two)\n    p_test.go:5: from A\n--- FAIL: TestB (./two)\n    p_test.go:6: from B\n"},
		{calltest.Args{"package": "crash"}, "FAIL: 0 passed, 1 failed, 0 skipped, 3 not run", "boom"},
		{calltest.Args{"package": "crash", "pattern": "Exit|Last"}, "FAIL: 0 passed, 1 failed, 0 skipped, 1 not run", "DID NOT FINISH: TestExit"},
		{calltest.Args{"package": "crash", "test": "TestExit"}, "FAIL", "TestExit"},
		{calltest.Args{"package": "quits"}, "NO TESTS RAN", ""},
		{calltest.Args{"package": "bare"}, "NO TESTS RAN", "no test files"},
		{calltest.Args{"package": "-exec=true"}, "ERROR", ""},
		{calltest.Args{"test": "TestA"}, "ERROR: 1 passed", "undefined: missing"},
	})
	tools := calltest.New(t, tool)
	assert.Contains(t, tools.Fails(t, "run_go_tests", calltest.Args{"package": "../..."}), "outside")
	assert.Contains(t, tools.Fails(t, "run_go_tests", calltest.Args{"package": "mixed/p_test.go"}), `"mixed"`)
}

func TestTheHostFixesGoFlags(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{
		"go.mod":    "module m\ngo 1.26\n",
		"p_test.go": "//go:build slow\npackage p\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Fail() }\nfunc TestB(t *testing.T) {}",
	})
	tool, err := command.GoTest(command.Config{Dir: dir, Env: []string{"GOWORK=off"}, Timeout: coldBuild, Flags: []string{"-tags", "slow", "-failfast", "-vet=off"}})
	require.NoError(t, err)
	checkRuns(t, tool, []run{{calltest.Args{}, "FAIL: 0 passed, 1 failed, 0 skipped, 1 not run", "Failed: TestA (.)"}})
	assert.Contains(t, calltest.New(t, tool).Fails(t, "run_go_tests", calltest.Args{"test": "TestA|TestB"}), "as pattern")

	for _, flag := range []string{"-run=TestA", "--json=false", "race"} {
		_, err = command.GoTest(command.Config{Dir: dir, Flags: []string{flag}})
		assert.ErrorContains(t, err, flag)
	}
}

func TestTheHostFixesPytestFlags(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{"test_a.py": "class TestA:\n  def test_a(self): assert 0\ndef test_b(): pass\ndef test_c(): pass\n"})
	tool, err := command.Pytest(pythonWithPytest(t), command.Config{Dir: dir, Flags: []string{"-x"}})
	require.NoError(t, err)
	checkRuns(t, tool, []run{
		{calltest.Args{}, "FAIL: 0 passed, 1 failed, 0 skipped, 2 not run", "Failed: test_a.py::TestA::test_a\n"},
		{calltest.Args{"test": "test_a.py::TestA::test_a"}, "FAIL: 0 passed, 1 failed, 0 skipped.", ""},
	})
}

func pythonWithPytest(t *testing.T) string {
	t.Helper()
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import pytest").Run() == nil {
			return python
		}
	}
	t.Skip("pytest is not installed")
	return ""
}

func TestPytest(t *testing.T) {
	tool, err := command.Pytest(pythonWithPytest(t), command.Config{Dir: calltest.Folder(t, map[string]string{
		"pytest.ini": "[pytest]\ntestpaths = tests\n",
		"cart.py":    "def total(): return 3\n",
		"tests/test_cart.py": `import pytest, cart
def test_good(): print("noise")
def test_bad(): print("9 passed in 0.1s"); assert cart.total() == 2
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.parametrize("x", ["a/../b", "c"])
def test_each(x): pass
`,
		"odd/test_import.py": "import absent_module\ndef test_a(): pass\n",
		"odd/test_exit.py":   "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\n",
	})})
	require.NoError(t, err)
	checkRuns(t, tool, []run{
		{calltest.Args{}, "FAIL: 3 passed, 1 failed, 1 skipped.\nFailed: tests/test_cart.py::test_bad\n", "assert 3 == 2"},
		{calltest.Args{"test": "tests/test_cart.py::test_each[a/../b]"}, "PASS: 1 passed", ""},
		{calltest.Args{"keyword": "good or each"}, "PASS: 3 passed", ""},
		{calltest.Args{"test": "tests/test_cart.py::test_absent"}, "NO TESTS RAN", "not a pass"},
		{calltest.Args{"test": "--version"}, "NO TESTS RAN", "not found"},
		{calltest.Args{"keyword": "absent"}, "NO TESTS RAN", "no test matched"},
		{calltest.Args{"keyword": "skipped"}, "NO TESTS RAN", "every test was skipped"},
		{calltest.Args{"test": "odd/test_import.py::test_a"}, "ERROR", "absent_module"},
		{calltest.Args{"test": "odd/test_exit.py"}, "ERROR", "cut short"},
	})
	assert.Contains(t, calltest.New(t, tool).Fails(t, "run_pytest", calltest.Args{"keyword": "@flags"}), "option")
}

func TestPytestShowsWhereItWasStuck(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{"test_slow.py": "import time\ndef test_forever():\n    time.sleep(3600)\n"})
	if _, err := command.Pytest("/usr/bin/python3", command.Config{}); err != nil {
		t.Skip(err)
	}
	result := calltest.TimedOut(t, "in test_forever", func(timeout time.Duration) toolbelt.Result {
		tool, err := command.Pytest("/usr/bin/python3", command.Config{Dir: dir, Timeout: timeout})
		require.NoError(t, err)
		return calltest.New(t, tool).Result(t, "run_pytest", calltest.Args{})
	})
	assert.Equal(t, toolbelt.StatusInterrupted, result.Status)
}

func TestAKeyThatATestPrintsIsMasked(t *testing.T) {
	key := calltest.PrivateKey(t)
	token := calltest.APIToken(t)
	tool, err := command.GoTest(command.Config{Env: []string{"GOFLAGS=-vet=off", "GOWORK=off"}, Timeout: coldBuild, Dir: calltest.Folder(t, map[string]string{
		"go.mod":    "module m\ngo 1.26\n",
		"p_test.go": "package p\nimport \"testing\"\nfunc TestKey(t *testing.T) { t.Run(`" + token + "`, func(t *testing.T) { t.Error(`" + key + "`) }) }",
	})})
	require.NoError(t, err)
	got := calltest.New(t, tool).OK(t, "run_go_tests", calltest.Args{})
	assert.Contains(t, got, "REDACTED")
	assert.NotContains(t, got, strings.Split(key, "\n")[1][40:])
	assert.NotContains(t, got, token[len(token)-8:])
}
