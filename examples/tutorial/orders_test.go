package main

import (
	"testing"

	"github.com/toolbelt/toolbelt/tooltest"
)

func TestTrackOrder(t *testing.T) {
	tooltest.Call(t, trackTool, `{"number":7}`).WantValue(Order{Number: 7, State: "packed"})
	tooltest.Call(t, trackTool, `{"number":99}`).WantError("no order 99")
	tooltest.Call(t, trackTool, `{"number":0}`).WantRefused("number")

	tooltest.Lint(t, trackTool)
	tooltest.Probe(t, trackTool)
}
