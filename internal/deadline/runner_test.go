package deadline

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// waiter's work ends when its channel is closed.
var waiter = Runner[chan struct{}, bool]{
	Work: func(_ *Context, release chan struct{}, ended *bool) {
		<-release
		*ended = true
	},
}

func newTally() *Tally { return &Tally{Own: new(atomic.Int64), Total: new(atomic.Int64)} }

func runQuick(limit time.Duration) (ended bool, late *Late[bool]) {
	release := make(chan struct{})
	close(release)
	late = waiter.Run(context.Background(), limit, newTally(), release, &ended)
	return ended, late
}

func runHung(limit time.Duration) *Late[bool] {
	release := make(chan struct{})
	defer close(release)
	return waiter.Run(context.Background(), limit, newTally(), release, new(bool))
}

func TestLongAndShortLimitsShareJobs(t *testing.T) {
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for i := range 300 {
				_, _ = runQuick(time.Duration(1+i) * 20 * time.Nanosecond) // it may end either way
				ended, late := runQuick(math.MaxInt64)
				assert.True(t, ended && late == nil, "the alarm of an earlier use rang")
				if i%10 == 0 {
					assert.ErrorIs(t, runHung(time.Duration(1+i)*time.Microsecond).Why, context.DeadlineExceeded)
				}
			}
		})
	}
	all.Wait()
}

func TestARunnerServesFakeAndRealClocksInTurn(t *testing.T) {
	for range 3 {
		_, late := runQuick(time.Hour)
		require.Nil(t, late)
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(50 * 365 * 24 * time.Hour) // past the real date
			_, late := runQuick(time.Hour)
			require.Nil(t, late)
			start := time.Now()
			require.NotNil(t, runHung(time.Hour))
			assert.Equal(t, time.Hour, time.Since(start))
		})
	}
}

func TestAnAlarmRingsOnlyForThePresentUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rings atomic.Int32
		a := &alarm{ring: func() { rings.Add(1) }, epoch: time.Now()}
		lasts := func(limit, length time.Duration) (inTime bool) {
			a.set(time.Now(), limit)
			time.Sleep(length)
			return a.clear()
		}
		assert.True(t, lasts(10*time.Millisecond, 9*time.Millisecond))
		assert.True(t, lasts(time.Minute, 59*time.Second), "the timer of the first use fires during this one")
		assert.True(t, lasts(time.Minute, time.Millisecond))
		assert.Zero(t, rings.Load())

		assert.False(t, lasts(time.Millisecond, 2*time.Millisecond), "it is due before the running timer")
		assert.False(t, lasts(time.Minute, time.Minute+1))
		assert.EqualValues(t, 2, rings.Load())
	})
}
