// Package storetest is the contract of [toolbelt.Store], as a test for a store
// of your own to run:
//
//	func TestStore(t *testing.T) {
//		storetest.Run(t, storetest.Subject{Open: openStore})
//	}
//
// It checks that swaps are atomic under contention, that records expire, that
// no slice is shared with the caller, that operations end with their context,
// and that the token bucket keeps its rate.
package storetest

import (
	"crypto/rand"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolbelt/toolbelt"
)

// A Subject is a store to test, and the way that time passes for it.
type Subject struct {
	// Open is called once for each rule. The store need not be empty, since
	// each rule has random keys of its own. It needs room for a value of 20 MiB,
	// and for another while that is replaced.
	Open func(t *testing.T) toolbelt.Store

	// Advance moves the store's clock on by d. If it is nil, the test sleeps,
	// for about four seconds in all.
	Advance func(d time.Duration)

	// Synctest runs each rule, and its Open, in a [synctest] bubble, where
	// sleeping takes no time. It suits a store that does not use the network.
	Synctest bool
}

// Run checks a store against the contract, with a subtest for each rule. On a
// real clock, a slow machine makes some checks weaker, but fails none.
func Run(t *testing.T, s Subject) {
	t.Helper()
	if s.Open == nil {
		t.Fatal("storetest: Subject.Open is nil")
	}
	for _, r := range slices.Concat(valueRules, lifetimeRules, raceRules, bucketRules) {
		check := func(t *testing.T) {
			r.check(&trial{T: t, store: s.Open(t), key: "test:" + rand.Text(), advance: s.Advance})
		}
		t.Run(r.name, func(t *testing.T) {
			if s.Synctest {
				synctest.Test(t, check)
			} else {
				check(t)
			}
		})
	}
}

// A rule is one sentence of the contract, and the check that a store keeps it.
type rule struct {
	name  string
	check func(*trial)
}
