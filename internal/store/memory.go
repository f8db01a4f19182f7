package store

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A Memory is the backend for one process. It has no goroutine: it drops what
// has expired as it grows.
//
// Nobody can starve the others of room. Each pool of records has a part of the
// store, and in a pool each caller may have most of what the rest have left.
// Records that may be forgotten use whatever is free, and make way for others.
type Memory struct {
	mu       sync.Mutex
	maxSize  int
	size     int
	entries  map[string]entry
	accounts map[owner]*account
	poolSize [poolCount]int

	forgetful map[*account]bool // the accounts in the pool spare
	sweepSize int               // the size at which to sweep next
	swept     time.Time
}

type pool uint8

const (
	others pool = iota // keys that no policy wrote
	keys
	approvals
	jobs
	uses
	rates
	slots
	changes
	spare
	poolCount
)

// poolShares is each pool's part of the store, out of allShares. A pool that is not listed may use all that is free.
var poolShares = [poolCount]int{keys: 14, uses: 6, approvals: 4, jobs: 4, rates: 2, slots: 1, changes: 1}

const allShares = 32

var pools = map[Kind]pool{
	Attempt:  keys,
	Approval: approvals, Asked: approvals, Denial: approvals,
	Job:  jobs,
	Uses: uses, Rate: rates, Slots: slots, Changes: changes,
	Cached: spare, Page: spare, Result: spare,
}

// An account is the room that one caller's records of one kind take.
type account struct {
	owner
	size  int
	order LRU[struct{}] // of the records that may be forgotten
}

type owner struct {
	caller string
	kind   Kind
	pool   pool
}

type entry struct {
	value   []byte
	bucket  *rate.Limiter
	expires time.Time
	account *account
}

const entryOverhead = 160

func (e entry) size(key string) int { return len(key) + len(e.value) + entryOverhead }

var errFull = errors.New("the memory store has no more room for this caller's records of this kind; " +
	"use a larger NewMemoryStore, a shorter Retention or another store")

// NewMemory returns a backend that holds about maxBytes.
func NewMemory(maxBytes int) *Memory { return &Memory{maxSize: maxBytes} }

// Get implements toolbelt.Store.
func (m *Memory) Get(ctx context.Context, key string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.live(key, time.Now())
	if e.account != nil {
		e.account.order.Get(key)
	}
	return bytes.Clone(e.value), nil
}

// CompareAndSwap implements toolbelt.Store.
func (m *Memory) CompareAndSwap(ctx context.Context, key string, old, value []byte, ttl time.Duration) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if !bytes.Equal(m.live(key, now).value, old) {
		return false, nil
	}
	if value == nil {
		m.remove(key)
		return true, nil
	}
	err := m.put(Caller(ctx), key, entry{value: bytes.Clone(value), expires: now.Add(ttl)}, now)
	return err == nil, err
}

// Take implements toolbelt.Store.
func (m *Memory) Take(ctx context.Context, key string, n int, period time.Duration) (time.Duration, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	e := m.live(key, now)
	if e.bucket == nil {
		e.bucket = rate.NewLimiter(rate.Limit(float64(n)/period.Seconds()), n)
	}
	if !e.bucket.AllowN(now, 1) {
		missing := 1 - e.bucket.TokensAt(now)
		return max(1, time.Duration(math.Round(missing*float64(period)/float64(n)))), nil
	}
	e.expires = now.Add(period) // by then it is full again
	return 0, m.put(Caller(ctx), key, e, now)
}

func (m *Memory) live(key string, now time.Time) entry {
	if e := m.entries[key]; e.expires.After(now) {
		return e
	}
	return entry{}
}

func (m *Memory) put(caller, key string, e entry, now time.Time) error {
	kind := Kind(key[:max(0, strings.LastIndexByte(key, ':'))])
	who := owner{caller, kind, pools[kind]}
	if old := m.live(key, now); old.account != nil { // a record that callers share stays with the first
		who = old.account.owner
	}
	if m.size >= m.sweepSize || !m.hasRoom(who, key, e) && now.Sub(m.swept) >= time.Second {
		m.sweep(now)
	}
	if !m.hasRoom(who, key, e) {
		return errFull
	}
	m.remove(key)
	for m.size+e.size(key) > m.maxSize {
		m.remove(m.largestForgetful(who).order.Oldest())
	}
	m.add(who, key, e)
	return nil
}

// smallGrowth is what a record may grow by even past its owner's share, so that a call that has begun can end.
const smallGrowth = 256

// hasRoom reports whether e fits, once enough is forgotten of what may be.
func (m *Memory) hasRoom(who owner, key string, e entry) bool {
	kept := m.size - m.poolSize[spare]
	if who.pool == spare {
		return kept+e.size(key) <= m.maxSize
	}
	growth := e.size(key)
	old, exists := m.entries[key]
	if exists {
		growth -= old.size(key)
	}
	switch {
	case kept+growth > m.maxSize:
		return false
	case who.pool == others || exists && growth <= smallGrowth:
		return true
	}
	owned := growth
	if a := m.accounts[who]; a != nil {
		owned += a.size
	}
	left := m.maxSize/allShares*poolShares[who.pool] - m.poolSize[who.pool] - growth
	return owned/7 <= left // seven eighths of what the other callers leave
}

// largestForgetful returns the largest among the writer's account and a few others that hold records to forget.
func (m *Memory) largestForgetful(writer owner) (largest *account) {
	if writer.pool == spare {
		largest = m.accounts[writer]
	}
	sampled := 0
	for a := range m.forgetful {
		if largest == nil || a.size > largest.size {
			largest = a
		}
		sampled++
		if sampled == 16 {
			break
		}
	}
	return largest
}

func (m *Memory) add(who owner, key string, e entry) {
	if m.entries == nil {
		m.entries = map[string]entry{}
		m.accounts = map[owner]*account{}
		m.forgetful = map[*account]bool{}
	}
	e.account = m.accounts[who]
	if e.account == nil {
		e.account = &account{owner: who}
		m.accounts[who] = e.account
	}
	if who.pool == spare {
		e.account.order.Put(key, struct{}{}, 0)
		m.forgetful[e.account] = true
	}
	m.entries[key] = e
	m.count(e.account, e.size(key))
}

func (m *Memory) remove(key string) {
	e, exists := m.entries[key]
	if !exists {
		return
	}
	delete(m.entries, key)
	e.account.order.Remove(key)
	m.count(e.account, -e.size(key))
	if e.account.size == 0 {
		delete(m.accounts, e.account.owner)
		delete(m.forgetful, e.account)
	}
}

func (m *Memory) count(a *account, size int) {
	a.size += size
	m.poolSize[a.pool] += size
	m.size += size
}

func (m *Memory) sweep(now time.Time) {
	for key, e := range m.entries {
		if !e.expires.After(now) {
			m.remove(key)
		}
	}
	m.sweepSize = 2*m.size + 1<<16
	m.swept = now
}
