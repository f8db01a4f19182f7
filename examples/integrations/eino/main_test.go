package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asProgram = "EXAMPLE_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

func TestEachStepIsANewProcess(t *testing.T) {
	db := filepath.Join(t.TempDir(), "run.db")
	step := func(flags ...string) string {
		cmd := exec.CommandContext(t.Context(), os.Args[0], append(flags, "-db", db)...)
		cmd.Env = append(os.Environ(), asProgram+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	assert.Equal(t, "Waiting for approval: refund {\"order\":\"A-17\"}\n", step())
	assert.Equal(t, "The shop says: refunded A-17\n", step("-approve"))
	assert.Equal(t, "The shop says: refunded A-17\n", step("-approve"), "a second resume gets the first result")

	step()
	assert.Contains(t, step("-deny", "It was refunded last week."), "last week")
}
