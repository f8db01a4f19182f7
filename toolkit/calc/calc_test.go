package calc_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/toolkit/calc"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

func TestAnswers(t *testing.T) {
	tools := calltest.New(t, calc.New())
	for expression, want := range map[string]string{
		"0.1 + 0.2":                   "0.3",
		"1 << 2 + 3":                  "32",
		"0xF0 | 0xFF & 3 << 1":        "246",
		"max(-9 >> 1, -7)":            "-5",
		"1/3 * 3":                     "1",
		"2 + 3 * 4 - 6 / 2":           "11",
		"10 - 2 - 3":                  "5",
		"10 - 7 mod 4":                "7",
		"10 - -7 mod 4":               "9",
		"-2^2":                        "-4",
		"2^3^2":                       "512",
		"2 ** -2":                     "0.25",
		"2²³":                         "8388608",
		"5 × 10⁻⁴":                    "0.0005",
		"0^0":                         "1",
		"2^100":                       "1267650600228229401496703205376",
		"(-1)^(10^100 + 1)":           "-1",
		"9007199254740993 + 1":        "9007199254740994",
		"010 + .5 + 1.5E3":            "1510.5",
		"15% of 80":                   "12",
		"200 * (1 + 10%)":             "220",
		"10% + 5%":                    "0.15",
		"200 - 200 * 10%":             "180",
		"10 % 3":                      "1",
		"-7 mod 3":                    "2",
		"5! / 3!":                     "20",
		"round(2.675, 2)":             "2.68",
		"round(-2.5)":                 "-3",
		"round(1250, -2)":             "1300",
		"floor(-1.5) + ceil(1.2)":     "0",
		"trunc(-1.9) * abs(-2)":       "-2",
		"max(100,200) - min(3,1,2)":   "199",
		"mean(1, 2, 6) + sum(1, 2)":   "6",
		"SQRT(2.25)":                  "1.5",
		"\ufeff 6 × 7\u00a0÷ 2 − 1 =": "20",
		"3²\r\n+ 1":                   "10",

		"10^18 / 3":                  "≈ 333333333333333333.3333 (exactly 1000000000000000000/3)",
		"1000 * (1 + 5%/365)^10950":  "≈ 4481.22868852452",
		"(1 + 1e-200)^1e200":         "≈ 2.71828182845905",
		"exp(1e-200) - 1":            "≈ 1e-200",
		"(sqrt(2) + 10^70) - 10^70":  "≈ 1.4142135623731",
		"sqrt(2)^2 - 2":              "≈ 0",
		"floor(sqrt(2)^2)":           "≈ 2",
		"floor(log10(1000))":         "≈ 3",
		"log(81, 3) + log2(8)":       "≈ 7",
		"cbrt(-27)":                  "≈ -3",
		"pi":                         "≈ 3.14159265358979",
		"ln(e)":                      "≈ 1",
		"sin(pi)":                    "≈ 0",
		"cos(radians(60))":           "≈ 0.5",
		"degrees(asin(sin(pi / 2)))": "≈ 90",
		"exp(10000)":                 "≈ 8.80681822566292e+4342",
	} {
		assert.Equal(t, want, tools.OK(t, "calculate", calltest.Args{"expression": expression}), expression)
	}
}

func TestNotationFromProgramming(t *testing.T) {
	tools := calltest.New(t, calc.New())
	for expression, want := range map[string]string{
		"7 // 2": "3", "-7 // 2": "-4", "7.5 // 2 * 2": "6",
		"1_000_000 / 1_0.0": "100000", "0xFF + 0b101 + 0o17": "275", "0x1e5": "485", "0xdead_beef ** 1": "3735928559",
		"sum([1, 2, 3.5,])": "6.5", "max([100,200,300])": "300", "sum([2, 4]) / len([2, 4])": "3", "math.prod([2, 3, 4])": "24",
		"math.sqrt(16) + Math.floor(2.5)": "6", "√(9) * 2": "6", "math.pi": "≈ 3.14159265358979",
		"math.log(math.e ** 2)": "≈ 2", "math.log(8, 2)": "≈ 3", "np.log(1)": "0",
		"median([5, 1, 3])": "3", "statistics.median(4, 1, 3, 2)": "2.5", "average(1, 2)": "1.5",
		"pstdev([2, 4, 4, 4, 5, 5, 7, 9])": "2", "np.std([2, 4, 4, 4, 5, 5, 7, 9])": "2",
		"stdev([2, 4, 4, 4, 5, 5, 7, 9])": "≈ 2.1380899352994", "variance(1, 2, 3)": "1",
		"gcd(12, -18, 30)": "6", "math.lcm(4, 6)": "12", "comb(52, 5)": "2598960", "comb(3, 5)": "0", "comb(1e20, 1e20 - 1)": "100000000000000000000",
		"perm(5, 2)": "20", "isqrt(17)": "4", "pow(7, 100000, 13)": "9", "hypot(3, 4)": "5", "degrees(atan2(-1, -1))": "≈ -135",
		"0.1 + 0.2 == 0.3": "true", "9.11 > 9.9": "false", "1 < 2 <= 2": "true", "1 < 3 < 2": "false", "5 != 120": "true", "5! == 120": "true",
		"2 ≥ 3": "false", "15% == 0.15": "true", "pi > 3.14159": "true", "sqrt(2)^2 == 2": "≈ true (the two sides agree as far as they were computed)",
	} {
		assert.Equal(t, want, tools.OK(t, "calculate", calltest.Args{"expression": expression}), expression)
	}
}

func TestRefusals(t *testing.T) {
	tools := calltest.New(t, calc.New())
	for expression, want := range map[string]string{
		"1.5 & 1":                 "whole numbers",
		"1 << -1":                 "a shift is by",
		"1 << 30000":              "out of range",
		"9^9^9":                   "out of range",
		"0.5^1e100":               "out of range",
		"1e999999999999999999999": "out of range",
		"1e4000 * 1e4000":         "out of range",
		"99999999!":               "out of range",
		"exp(1e9)":                "out of range",
		"1/0":                     "division by zero",
		"0^-1":                    "division by zero",
		"5 mod 0":                 "division by zero",
		"7^100000 mod 10":         "out of range",
		"(pi * 1e40) mod 7":       "not known exactly",
		"tan(pi/2)":               "undefined",
		"1/(sqrt(2)^2 - 2)":       "undefined",
		"sqrt(-1)":                "no real",
		"(-8)^(1/3)":              "cbrt",
		"ln(0)":                   "positive",
		"asin(2)":                 "between -1 and 1",
		"sin(1e100)":              "too large",
		"2.5!":                    "whole number",
		"log(100)":                "log10(x)",
		"200 + 10%":               "two readings",
		"10 % -3":                 "remainder",
		"1,234 + 1":               "thousands",
		"3,5 * 2":                 "point for decimals",
		"max(1,000)":              "thousands",
		"sum(1,200, 3,400)":       "thousands",
		"$5 + 1":                  `found "$"`,
		"2 pi":                    "operator",
		"0xff ^ 3":                "exclusive or",
		"0xg":                     "operator",
		"1__0":                    "operator",
		"5!==120":                 "factorial",
		"7 // 0":                  "division by zero",
		"[1, 2] * 2":              "function's argument",
		"sum([1, 2], 3)":          "only argument",
		"sum([1,000, 2])":         "thousands",
		"sum([])":                 "a number",
		"std(1, 2, 3)":            "pstdev",
		"stdev([1])":              "wrong number",
		"gcd(1.5, 3)":             "whole numbers",
		"comb(-1, 1)":             "not negative",
		"comb(1e30, 1e15)":        "out of range",
		"pow(2, -1, 4)":           "no inverse",
		"tan(pi/2) > 1":           "undefined",
		"(1 + 2":                  `")"`,
		"1 +":                     "ends",
		" ":                       "ends",
		"print(1)":                "unknown name",
		strings.Repeat("(", 1999): "ends",
	} {
		assert.Contains(t, tools.Fails(t, "calculate", calltest.Args{"expression": expression}), want, expression)
	}
}

func TestFunctionsAgreeWithPackageMath(t *testing.T) {
	tools := calltest.New(t, calc.New())
	for name, f := range map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"exp": math.Exp, "ln": math.Log, "log2": math.Log2, "log10": math.Log10, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
	} {
		for _, x := range []float64{-321.5, -3, -1, -0.25, 0, 1e-9, 0.125, 0.75, 1, 2, 7.5, 600} {
			args, want := calltest.Args{"expression": fmt.Sprintf("%s(%v)", name, x)}, f(x)
			if math.IsNaN(want) || math.IsInf(want, 0) {
				tools.Fails(t, "calculate", args)
				continue
			}
			got, err := strconv.ParseFloat(strings.TrimPrefix(tools.OK(t, "calculate", args), "≈ "), 64)
			require.NoError(t, err)
			assert.InDelta(t, want, got, math.Abs(want)*1e-13, args)
		}
	}
}

func FuzzCalculate(f *testing.F) {
	for _, seed := range []string{"1+2*3", "15% of 8!", "sin(pi)^-2.5e3", "log(1e-4999, 1.1) mod 7", "acos(1/3)", "stdev([0x1f, 1_0]) // comb(9, 2) <= lcm(3, 4)"} {
		f.Add(seed)
	}
	tools := calltest.New(f, calc.New())
	f.Fuzz(func(t *testing.T, expression string) {
		result := tools.Result(t, "calculate", calltest.Args{"expression": expression})
		require.Contains(t, []string{"ok", "failed", "invalid"}, result.Status.String(), result.Err)
	})
}
