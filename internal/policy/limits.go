package policy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A Scope is a toolbelt.Scope. Keys hold its number.
type Scope uint8

// The scopes.
const (
	Shared Scope = 1 << iota
	PerCaller
	AcrossTools
)

// A LimitKind says what a limit counts. Limits are taken in this order, since the first two can be given back.
type LimitKind uint8

// The kinds of limit.
const (
	Concurrency LimitKind = iota
	Uses
	Rate
)

// A Limit allows N of something.
type Limit struct {
	Kind   LimitKind
	Scope  Scope
	Period time.Duration // of a Rate
	N      int
}

// AddLimit returns limits with l in the place of any that differs from it only in N.
func AddLimit(limits []Limit, l Limit) []Limit {
	limits = slices.DeleteFunc(limits, func(old Limit) bool {
		return old.Kind == l.Kind && old.Scope == l.Scope && old.Period == l.Period
	})
	limits = append(limits, l)
	// A token cannot be given back. So a caller who is over a limit takes nothing
	// from the others, and a burst takes nothing from the day's allowance.
	slices.SortStableFunc(limits, func(a, b Limit) int {
		perCallerFirst := cmp.Compare(b.Scope&PerCaller, a.Scope&PerCaller)
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), perCallerFirst, cmp.Compare(a.Period, b.Period))
	})
	return limits
}

// mostAtOnce returns the least limit on concurrent runs, or 0 if there is none.
func (t *Tool) mostAtOnce() (most int) {
	for _, l := range t.Limits {
		if l.Kind == Concurrency && (most == 0 || l.N < most) {
			most = l.N
		}
	}
	return most
}

type runKey struct{}

// WithRun names the agent's run, over which uses are counted.
func WithRun(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, runKey{}, id)
}

func (t *Tool) limitKey(ctx context.Context, kind store.Kind, l Limit, part string) string {
	tool, caller := t.Name, ""
	if l.Scope&PerCaller != 0 {
		caller = store.Caller(ctx)
	}
	if l.Scope&AcrossTools != 0 {
		tool = ""
	}
	return kind.Key(tool, caller, part, strconv.Itoa(int(l.Scope)), strconv.Itoa(l.N), strconv.FormatInt(int64(l.Period), 10))
}

// A release gives back what a call took of a limit, once its run has stopped or will not start.
type release func(ran bool)

// limit takes from each limit, and stops at the first that has nothing left.
func (t *Tool) limit(ctx context.Context, c *Call, next handler) (out answer.Outcome) {
	var taken []release
	defer func() {
		ran := out.Status.Ran()
		out.WhenStopped(func() {
			for _, giveBack := range taken {
				giveBack(ran)
			}
		})
	}()
	for _, l := range t.Limits {
		giveBack, refusal := t.take(ctx, c, l)
		if giveBack == nil {
			return refusal
		}
		taken = append(taken, giveBack)
	}
	return next(ctx, c)
}

// take returns either a release or the outcome of a call that may not go on.
func (t *Tool) take(ctx context.Context, c *Call, l Limit) (giveBack release, refusal answer.Outcome) {
	bounded, cancel := c.inTime(ctx)
	defer cancel()
	var wait time.Duration
	var err error
	switch l.Kind {
	case Concurrency:
		giveBack, err = t.takeSlot(bounded, l)
	case Uses:
		giveBack, err = t.takeUse(bounded, l)
	case Rate:
		wait, err = t.Store.Take(bounded, t.limitKey(ctx, store.Rate, l, ""), l.N, l.Period)
	}
	switch {
	case err != nil:
		return nil, c.failed(ctx, fmt.Errorf("checking a limit: %w", err))
	case giveBack != nil:
		return giveBack, refusal
	case l.Kind == Concurrency:
		return nil, c.Voice.Busy()
	case l.Kind == Uses:
		return nil, c.Voice.UsedUp(l.N)
	case wait > 0:
		return nil, c.Voice.RateLimited(wait)
	}
	return func(bool) {}, refusal
}

func newID() string { return rand.Text()[:13] }

// uses is the record of a limit on uses.
type uses struct {
	Count int `json:"count"`

	// Latest holds the ids of the latest uses, so that taking one twice, or giving
	// back one that was never taken, changes nothing. They are run together, since
	// a list takes several times as long to decode.
	Latest string `json:"latest,omitempty"`
}

const (
	useIDLength   = 8
	maxLatestUses = 256
)

// take counts the use with this id, unless most are counted, and reports whether it is counted now.
func (u *uses) take(id string, most int) bool {
	switch {
	case strings.Contains(u.Latest, id):
		return true
	case u.Count >= most:
		return false
	}
	u.Latest = u.Latest[max(0, len(u.Latest)-maxLatestUses*useIDLength):] + id
	u.Count++
	return true
}

// takeBack reports whether the use with this id was counted.
func (u *uses) takeBack(id string) bool {
	before, after, found := strings.Cut(u.Latest, id)
	if found {
		u.Latest = before + after
		u.Count--
	}
	return found
}

func (u uses) Empty() bool { return u.Count <= 0 }

var errNoRun = errors.New("MaxUses needs a context from WithRun")

// takeUse returns nil if there is none left.
func (t *Tool) takeUse(ctx context.Context, l Limit) (release, error) {
	run, _ := ctx.Value(runKey{}).(string)
	if run == "" {
		return nil, errNoRun
	}
	key := t.limitKey(ctx, store.Uses, l, run)
	id := newID()[:useIDLength]
	takeBack := func(ctx context.Context) (bool, error) {
		return store.Edit(ctx, t.Store, key, t.Retention, func(u *uses) bool { return u.takeBack(id) })
	}
	taken, err := store.Edit(ctx, t.Store, key, t.Retention, func(u *uses) bool { return u.take(id, l.N) })
	if err != nil {
		store.Undo(ctx, takeBack)
	}
	if !taken {
		return nil, err
	}
	return func(ran bool) {
		if !ran {
			store.Undo(ctx, takeBack)
		}
	}, nil
}

// slots holds when each running call's lease ends, in Unix milliseconds. A lease
// is renewed while its run lasts, so the slots of a dead replica come free.
type slots struct {
	Leases map[string]int64 `json:"leases"`
}

func (s slots) Empty() bool { return len(s.Leases) == 0 }

// The slots of a large limit are spread over several records, so that replicas seldom write the same one.
const (
	slotsPerRecord = 4
	maxSlotRecords = 8
)

// takeSlot returns nil if there is none free.
func (t *Tool) takeSlot(ctx context.Context, l Limit) (release, error) {
	records := min(max(l.N/slotsPerRecord, 1), maxSlotRecords)
	first := mathrand.N(records)
	for i := range records {
		number := (first + i) % records
		part := ""
		if number > 0 {
			part = strconv.Itoa(number)
		}
		s := &slot{store: t.Store, key: t.limitKey(ctx, store.Slots, l, part), id: newID()}
		capacity := (l.N + records - 1 - number) / records
		taken, err := s.edit(ctx, func(leases map[string]int64) bool {
			return (leases[s.id] != 0 || len(leases) < capacity) && s.renew(leases)
		})
		if err != nil {
			store.Undo(ctx, s.free)
			return nil, err
		}
		if taken {
			return s.hold(context.WithoutCancel(ctx)), nil
		}
	}
	return nil, nil
}

// A slot is one call's place in a record of slots.
type slot struct {
	store   *store.Store
	key, id string
	freed   atomic.Bool
}

func (s *slot) edit(ctx context.Context, change func(leases map[string]int64) bool) (bool, error) {
	return store.Edit(ctx, s.store, s.key, 2*leaseLength, func(record *slots) bool {
		if record.Leases == nil {
			record.Leases = map[string]int64{}
		}
		now := time.Now().UnixMilli()
		maps.DeleteFunc(record.Leases, func(_ string, until int64) bool { return until <= now })
		return change(record.Leases)
	})
}

func (s *slot) renew(leases map[string]int64) bool {
	if s.freed.Load() {
		return false
	}
	leases[s.id] = time.Now().Add(leaseLength).UnixMilli()
	return true
}

func (s *slot) free(ctx context.Context) (found bool, err error) {
	s.freed.Store(true)
	return s.edit(ctx, func(leases map[string]int64) bool {
		_, found := leases[s.id]
		delete(leases, s.id)
		return found
	})
}

// hold renews the lease until the release is called.
func (s *slot) hold(ctx context.Context) release {
	stop := store.Repeat(leaseRenewal, func() { _, _ = s.edit(ctx, s.renew) })
	return func(bool) {
		stop()
		store.Undo(ctx, s.free)
	}
}
