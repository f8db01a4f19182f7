package storetest_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/storetest"
)

// faults maps each fault of a faultyStore to a rule that must catch it.
var faults = map[string]string{
	"not atomic":          "one of many racing swaps wins",
	"never expires":       "an expired value is no value",
	"expires early":       "an expired value is no value",
	"folds keys":          "keys are apart",
	"holds only text":     "values are any bytes",
	"shares slices":       "byte slices belong to the caller",
	"ignores contexts":    "a context that has ended stops the operation",
	"short wait":          "the wait is long enough",
	"fixed window":        "tokens come back evenly",
	"cuts keys short":     "keys are apart",
	"pads keys":           "keys are apart",
	"cuts values short":   "a value may be large",
	"counts changed rows": "a value may be swapped for itself",
	"takes credit":        "a swap that is repeated does not happen again",
	"overflows":           "a lifetime may be very long",
	"keeps expired keys":  "one of many racing swaps replaces an expired value",
	"one token short":     "no racing taker is refused while there are tokens",
	"one extra token":     "racing takers get n tokens between them",
}

// The contract fails its *testing.T, so each faulty store is tried in a child process.
func TestFaultsAreCaught(t *testing.T) {
	if fault := os.Getenv("STORETEST_FAULT"); fault != "" {
		storetest.Run(t, storetest.Subject{Synctest: true, Open: func(*testing.T) toolbelt.Store {
			return &faultyStore{Store: toolbelt.NewMemoryStore(64 << 20), fault: fault}
		}})
		return
	}
	for fault, rule := range faults {
		t.Run(fault, func(t *testing.T) {
			subtest := "TestFaultsAreCaught/" + strings.ReplaceAll(rule, " ", "_")
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+subtest)
			child.Env = append(os.Environ(), "STORETEST_FAULT="+fault)
			output, _ := child.CombinedOutput()
			assert.Contains(t, string(output), "FAIL: "+subtest)
		})
	}
}

// A faultyStore is a sound store with one fault added.
type faultyStore struct {
	toolbelt.Store
	fault  string
	slices sync.Map // what "shares slices" was given, by key
	keys   sync.Map // what "keeps expired keys" has seen
}

func (s *faultyStore) Get(ctx context.Context, key string) ([]byte, error) {
	if value, ok := s.slices.Load(key); ok {
		return value.([]byte), nil
	}
	return s.Store.Get(ctx, key)
}

func (s *faultyStore) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	switch s.fault {
	case "not atomic":
		if seen, _ := s.Get(ctx, key); !bytes.Equal(seen, old) {
			return false, nil
		}
		time.Sleep(time.Microsecond)
		_, err := s.Store.CompareAndSwap(ctx, key, old, value, ttl)
		return true, err
	case "never expires":
		ttl = time.Hour
	case "expires early":
		ttl /= 4
	case "folds keys":
		key = strings.TrimSuffix(key, "A")
	case "cuts keys short":
		key = key[:min(len(key), 191)]
	case "pads keys":
		key = strings.TrimRight(key, " ")
	case "cuts values short":
		value = value[:min(len(value), 16<<20)]
	case "counts changed rows":
		if bytes.Equal(old, value) {
			return false, nil
		}
	case "takes credit":
		if seen, _ := s.Get(ctx, key); bytes.Equal(seen, value) {
			return true, nil
		}
	case "overflows":
		ttl = time.Until(time.Unix(0, time.Now().UnixNano()+int64(ttl)))
	case "keeps expired keys":
		_, seen := s.keys.LoadOrStore(key, true)
		if seen && old == nil {
			return false, nil
		}
	case "holds only text":
		if value != nil {
			value = bytes.ToValidUTF8(value, nil)
		}
	case "shares slices":
		s.slices.Store(key, value)
	case "ignores contexts":
		ctx = context.WithoutCancel(ctx)
	}
	return s.Store.CompareAndSwap(ctx, key, old, value, ttl)
}

func (s *faultyStore) Take(ctx context.Context, key string, n int, period time.Duration) (time.Duration, error) {
	switch s.fault {
	case "short wait":
		wait, err := s.Store.Take(ctx, key, n, period)
		return wait * 9 / 10, err
	case "fixed window":
		key += time.Now().Truncate(period).String()
		period = 100 * time.Hour
	case "one token short":
		n--
	case "one extra token":
		n++
	}
	return s.Store.Take(ctx, key, n, period)
}
