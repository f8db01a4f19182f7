package storetest_test

import (
	"testing"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/storetest"
)

// t stands for the *testing.T of your test.
var t *testing.T

// This is the body of a test. Its store is in the process, so it can run on a fake clock.
func ExampleRun() {
	storetest.Run(t, storetest.Subject{
		Open:     func(*testing.T) toolbelt.Store { return toolbelt.NewMemoryStore(64 << 20) },
		Synctest: true,
	})
}

func TestMemoryStore(test *testing.T) {
	t = test
	ExampleRun()
}
