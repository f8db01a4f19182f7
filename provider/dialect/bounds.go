package dialect

import (
	"math"
	"strconv"

	"github.com/toolbelt/toolbelt/internal/schema"
)

// This file has the rules of [Dialect.smallBounds]. llama.cpp unrolls a count into
// rules, of which it takes fewer than 2,000, and reads the bounds of an integer
// into 64 bits. Bounds that leave no value crash it.
const (
	maxSmallCount = 1000
	maxSmallBound = 1e15
)

// bound returns the number under key, or else absent.
func (n *node) bound(key string, absent float64) float64 {
	m := n.in.Get(key)
	if m == nil {
		return absent
	}
	number, _ := strconv.ParseFloat(m.Text, 64) // an overflow gives infinity
	return number
}

// isSmallCount reports whether m, which is under one of the two keys, can stay.
func (n *node) isSmallCount(m *value, minKey, maxKey string) bool {
	count, err := strconv.Atoi(m.Text)
	return err == nil && count <= maxSmallCount && n.bound(minKey, 0) <= n.bound(maxKey, math.Inf(1))
}

// hasSmallBounds reports whether all the bounds on a number can stay.
func (n *node) hasSmallBounds() bool {
	namesFractionsOnly := n.in.TextAt("type") == "number" // the grammar ignores their bounds
	if namesFractionsOnly || n.in.Get("type") != nil && !n.types.Has(schema.Integer) {
		return true
	}
	for _, key := range [...]string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} {
		if b := n.bound(key, 0); math.Abs(b) >= maxSmallBound || b != math.Trunc(b) {
			return false
		}
	}
	least := max(n.bound("minimum", math.Inf(-1)), n.bound("exclusiveMinimum", math.Inf(-1))+1)
	most := min(n.bound("maximum", math.Inf(1)), n.bound("exclusiveMaximum", math.Inf(1))-1)
	return least <= most
}
