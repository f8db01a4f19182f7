package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// turns compares the interfaces that have no peer with the least that would do their job by hand.
func turns() []comparison {
	small := workload.Seeded(8, workload.English)[0]
	byHand := plainTypes[0](small.Schema)[sonicValidator].op(small.Args)
	return []comparison{
		{"`Answer`", "sonic + validator", func() (func(), func()) {
			return calling(registry(toolbelt.Answer[workload.Small]("work", "Answer.", noDeadline)), small.Args, toolbelt.StatusOK), byHand
		}},
		{"`Background`, ending within its patience", "sonic + validator, on a goroutine with a context and a timer", func() (func(), func()) {
			reg := registry(handler[workload.Small](noDeadline, toolbelt.Background(time.Minute)))
			return calling(reg, small.Args, toolbelt.StatusOK), func() { withPatience(byHand) }
		}},
		{"a turn of 4 writes, paused and resumed", "our 4 calls with new idempotency keys", func() (func(), func()) {
			return pausing(small.Args), keyedCalls(4, small.Args)
		}},
	}
}

func withPatience(op func()) {
	own, cancel := context.WithCancel(context.WithoutCancel(ctx))
	patience := time.NewTimer(time.Minute)
	defer patience.Stop()
	go func() {
		defer cancel()
		op()
	}()
	select {
	case <-own.Done():
	case <-patience.C:
	}
}

// briefRetention keeps the memory store from filling up.
var briefRetention = toolbelt.Retention(100 * time.Millisecond)

func pausing(args string) func() {
	park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
	reg := registry(handler[workload.Small](noDeadline, briefRetention),
		toolbelt.Func("charge", "Charge.", workload.Handle[workload.Small], noDeadline, briefRetention, toolbelt.Destructive(), park))
	var calls []toolbelt.Call
	for i, name := range []string{"charge", "work", "work", "work"} {
		calls = append(calls, toolbelt.Call{ID: fmt.Sprint(i), Name: name, Args: args})
	}
	approve := func(toolbelt.Approval) toolbelt.Decision { return toolbelt.Approve() }
	return func() { check(reg.ResumeAll(ctx, calls, reg.CallAll(ctx, calls), approve)[3].Err) }
}

func keyedCalls(n int, args string) func() {
	reg := registry(handler[workload.Small](noDeadline, briefRetention))
	made := 0
	return func() {
		for range n {
			made++
			check(reg.Call(ctx, toolbelt.Call{Name: "work", Args: args, IdempotencyKey: fmt.Sprint(made)}).Err)
		}
	}
}

// longResults compares the ways to give a model less with doing the same through encoding/json.
func longResults() (list []comparison) {
	for _, size := range []struct {
		name  string
		bytes int
	}{{"50 KB", 5e4}, {"2 MB", 2e6}} {
		items := rows(size.bytes)
		text := json.RawMessage(must(json.Marshal(items)))
		list = append(list, comparison{"`ResultFields` of " + size.name, "encoding/json: decode two fields, and encode them", func() (func(), func()) {
			reg := registry(resultOf(text, toolbelt.ResultFields("id", "status")))
			return calling(reg, "{}", toolbelt.StatusOK), func() { keepTwoFields(text) }
		}}, comparison{"`PageResults` of " + size.name, "encoding/json: encode, and decode into records", func() (func(), func()) {
			return calling(paging(items), "{}", toolbelt.StatusOK), func() { records(must(json.Marshal(items))) }
		}}, comparison{"`read_more`, finding a record in " + size.name, "encoding/json: decode into records, and search each", func() (func(), func()) {
			wanted := fmt.Sprint(items[len(items)/2].ID)
			return finding(paging(items), wanted), func() { findRecords(text, wanted) }
		}})
	}
	return list
}

func resultOf(value any, opts ...toolbelt.Option) *toolbelt.Callable {
	run := func(context.Context, struct{}) (any, error) { return value, nil }
	return toolbelt.Func("work", "Do the work.", run, append(opts, noDeadline)...)
}

func paging(value any) *toolbelt.Registry {
	reg := toolbelt.NewRegistry(toolbelt.PageResults(time.Hour))
	check(reg.Add(resultOf(value)))
	return reg
}

var resultID = regexp.MustCompile(`read_more.*?([a-z0-9]{16,})`)

func finding(reg *toolbelt.Registry, wanted string) func() {
	id := resultID.FindStringSubmatch(reg.Call(ctx, toolbelt.Call{Name: "work", Args: "{}"}).Text)[1]
	call := toolbelt.Call{Name: "read_more", Args: fmt.Sprintf(`{"id":%q,"find":%q}`, id, wanted)}
	if res := reg.Call(ctx, call); res.IsError() || !strings.Contains(res.Text, `"id":`+wanted) {
		log.Fatalf("read_more answered %.300s", res.Text)
	}
	return func() { reg.Call(ctx, call) }
}

func keepTwoFields(text []byte) {
	var kept []struct {
		ID     int64  `json:"id"`
		Status string `json:"status"`
	}
	check(json.Unmarshal(text, &kept))
	must(json.Marshal(kept))
}

func records(text []byte) (list []json.RawMessage) {
	check(json.Unmarshal(text, &list))
	return list
}

func findRecords(text []byte, wanted string) {
	found := slices.DeleteFunc(records(text), func(record json.RawMessage) bool {
		return !strings.Contains(strings.ToLower(string(record)), wanted)
	})
	must(json.Marshal(found))
}
