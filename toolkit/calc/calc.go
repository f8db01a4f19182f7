// Package calc is a calculator tool. It works on exact fractions, so
// 3999 * 0.85 is 3399.15, and it marks every answer that had to be rounded.
// An expression is parsed as arithmetic and never evaluated as code.
package calc

import (
	"context"
	"math/big"
	"slices"
	"strconv"

	"github.com/toolbelt/toolbelt"
)

const description = "Evaluate one arithmetic expression or comparison exactly. Use it for any sum that matters, such as money. " +
	"Operators: + - * / // ^ mod ! & | << >> == != < <= > >= and percentages (15% of 80). Constants: pi, e. " +
	"Functions: abs, round(x, places), floor, ceil, trunc, sqrt, cbrt, pow, exp, ln, log10, log2, log(x, base), factorial, comb, perm, " +
	"sin, cos, tan, asin, acos, atan (in radians), radians, degrees; and of a list: min, max, sum, prod, mean, median, stdev, pstdev, variance, gcd, lcm. " +
	"An answer that starts with ≈ is rounded."

type arguments struct {
	Expression string `json:"expression" description:"Such as round(3999 * (1 - 15%), 2). No units, variables or thousands separators" validate:"required,max=2000"`
}

// An Answer is the Value of a successful call.
type Answer struct {
	Decimal  string `json:"decimal"`            // such as "3399.15" or "1.26765060022823e+30"
	Exact    bool   `json:"exact"`              // false when Decimal is rounded
	Fraction string `json:"fraction,omitempty"` // the exact value of a rounded Decimal, when it is a short fraction
	Truth    *bool  `json:"truth,omitempty"`    // of a comparison, whose Decimal is "1" or "0"
}

// ResultText returns the answer as the model reads it.
func (a Answer) ResultText() string {
	switch {
	case a.Truth != nil && a.Exact:
		return strconv.FormatBool(*a.Truth)
	case a.Truth != nil:
		return "≈ " + strconv.FormatBool(*a.Truth) + " (the two sides agree as far as they were computed)"
	case a.Exact:
		return a.Decimal
	case a.Fraction != "":
		return "≈ " + a.Decimal + " (exactly " + a.Fraction + ")"
	}
	return "≈ " + a.Decimal
}

// New returns the tool "calculate".
func New() *toolbelt.Callable {
	return toolbelt.Func("calculate", description, func(ctx context.Context, in arguments) (Answer, error) {
		return solve(ctx, in.Expression)
	}, toolbelt.ReadOnly())
}

// solve works an irrational expression twice, the second time with twice the
// digits. What differs between the two is rounding error: it tells sin(pi),
// which is zero, from a small number, and tan(pi/2) from a large one.
func solve(ctx context.Context, expression string) (Answer, error) {
	coarse, err := evaluate(ctx, expression, workingDigits)
	if err != nil {
		return Answer{}, err
	}
	fine := coarse
	if slices.ContainsFunc(coarse.terms, func(x number) bool { return x.rounded }) {
		fine, err = evaluate(ctx, expression, 2*workingDigits)
		if err != nil {
			return Answer{}, err
		}
	}
	if len(coarse.relations) > 0 {
		return compareTerms(coarse, fine)
	}
	if !coarse.terms[0].rounded {
		return exactAnswer(coarse.terms[0].Rat), nil
	}
	x, err := reconcile(coarse.terms[0].Rat, fine.terms[0].Rat)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Decimal: significant(x, shownDigits)}, nil
}

// reconcile returns the value that two workings agree on.
func reconcile(coarse, fine *big.Rat) (*big.Rat, error) {
	switch {
	case negligible(sub(fine, coarse), fine):
		return fine, nil
	case negligible(fine, coarse):
		return new(big.Rat), nil
	}
	return nil, toolbelt.Errorf("the result is undefined, or too sensitive to rounding to be given; simplify the expression")
}

// relations lists the signs of left minus right for which each comparison holds.
var relations = map[string][]int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}

func compareTerms(coarse, fine chain) (Answer, error) {
	holds := true
	answer := Answer{Decimal: "1", Exact: true, Truth: &holds}
	for i, relation := range coarse.relations {
		left, right := fine.terms[i], fine.terms[i+1]
		difference, err := reconcile(sub(coarse.terms[i].Rat, coarse.terms[i+1].Rat), sub(left.Rat, right.Rat))
		if err != nil {
			return Answer{}, err
		}
		if difference.Sign() == 0 && (left.rounded || right.rounded) {
			answer.Exact = false
		}
		if !slices.Contains(relations[relation], difference.Sign()) {
			holds = false
			answer.Decimal = "0"
		}
	}
	return answer, nil
}

// negligible reports whether x is too small to show beside scale.
func negligible(x, scale *big.Rat) bool {
	return abs(mul(x, powerOfTen(shownDigits+5))).Cmp(abs(scale)) <= 0
}

func exactAnswer(x *big.Rat) Answer {
	if places, finite := x.FloatPrec(); finite && places <= maxShownPlaces {
		return Answer{Decimal: x.FloatString(places), Exact: true}
	}
	digits := shownDigits
	if whole := len(floor(abs(x)).Num().String()); whole <= maxShownPlaces {
		digits = max(digits, whole+4) // keep the cents of a large amount
	}
	answer := Answer{Decimal: significant(x, digits)}
	if x.Num().BitLen()+x.Denom().BitLen() <= 128 {
		answer.Fraction = x.String()
	}
	return answer
}

func significant(x *big.Rat, digits int) string {
	return new(big.Float).SetPrec(512).SetRat(x).Text('g', digits)
}
