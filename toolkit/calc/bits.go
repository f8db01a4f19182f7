package calc

import (
	"math/big"

	"github.com/toolbelt/toolbelt"
)

// bitLevels has the operators on bits from loosest to tightest, as in Python. All are looser than a sum.
var bitLevels = []map[string]operation{
	{"|": onBits((*big.Int).Or)},
	{"&": onBits((*big.Int).And)},
	{"<<": shift((*big.Int).Lsh), ">>": shift((*big.Int).Rsh)},
}

// term reads all that can stand on one side of a comparison.
func (p *parser) term() (number, error) { return p.bits(bitLevels) }

func (p *parser) bits(levels []map[string]operation) (number, error) {
	if len(levels) == 0 {
		return p.sum()
	}
	x, err := p.bits(levels[1:])
	for err == nil && levels[0][p.peek(0)] != nil {
		operator := p.peek(0)
		p.accept(operator)
		var y number
		y, err = p.bits(levels[1:])
		if err == nil {
			x, err = p.apply(levels[0][operator], x, y)
		}
	}
	return x, err
}

var errNotWhole = toolbelt.Errorf("&, |, << and >> take whole numbers that are known exactly")

func isWhole(x number) bool { return x.IsInt() && !x.rounded }

func onBits(combine func(result, x, y *big.Int) *big.Int) operation {
	return func(_ machine, args []number) (number, error) {
		if !isWhole(args[0]) || !isWhole(args[1]) {
			return number{}, errNotWhole
		}
		return number{Rat: new(big.Rat).SetInt(combine(new(big.Int), args[0].Num(), args[1].Num()))}, nil
	}
}

func shift(move func(result, x *big.Int, places uint) *big.Int) operation {
	return func(_ machine, args []number) (number, error) {
		if !isWhole(args[0]) || !isWhole(args[1]) {
			return number{}, errNotWhole
		}
		places, isSmall := smallInt(args[1].Rat, maxBits)
		if !isSmall || places < 0 {
			return number{}, toolbelt.Errorf("a shift is by 0 to %d places", maxBits)
		}
		return number{Rat: new(big.Rat).SetInt(move(new(big.Int), args[0].Num(), uint(places)))}, nil
	}
}
