package jsonx

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// IsNumber reports whether the whole of s is a JSON number.
func IsNumber(s string) bool {
	sc := Scanner{Src: s}
	_, ok := sc.Number()
	return ok && sc.Pos == len(s)
}

// maxExponent stands in for exponents too large to matter.
const maxExponent = 1 << 30

// decimal splits a JSON number into ±digits × 10^exp. The digits have no
// leading or trailing zero, so zero has none.
func decimal(text string) (negative bool, digits string, exp int) {
	text, negative = strings.CutPrefix(text, "-")
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exp, _ = strconv.Atoi(text[i+1:]) // saturates on overflow
		exp = min(max(exp, -maxExponent), maxExponent)
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	digits = strings.TrimRight(all, "0")
	if digits == "" {
		return false, "", 0
	}
	return negative, digits, exp - len(fraction) + len(all) - len(digits)
}

// IsInteger reports whether a JSON number has no fraction: 5.0 and 1e2 have none.
func IsInteger(text string) bool {
	if skipDigits(text, 1) == len(text) {
		return true
	}
	_, _, exp := decimal(text)
	return exp >= 0
}

// IsZero reports whether a JSON number is zero.
func IsZero(text string) bool {
	size, _, ok := Integer(text)
	return ok && size == 0
}

// Limits on a number that is handed to arbitrary-precision arithmetic.
const (
	MaxDigits    = 1000
	MaxMagnitude = 400 // as a power of ten
)

// IsTame reports whether a JSON number is within [MaxDigits] and [MaxMagnitude].
func IsTame(text string) bool {
	if len(text) > MaxDigits {
		return false
	}
	i := strings.IndexAny(text, "eE")
	if i < 0 {
		return true
	}
	exp, _ := strconv.Atoi(text[i+1:])
	return -MaxMagnitude <= exp && exp <= MaxMagnitude
}

// Integer returns the exact sign and size of a JSON number. It fails if the
// number has a fraction or its size passes 64 bits.
func Integer(text string) (size uint64, negative, ok bool) {
	i := 0
	negative = text[0] == '-'
	if negative {
		i++
	}
	if len(text)-i <= 19 { // plain digits of this length cannot overflow
		for ; i < len(text) && text[i]-'0' <= 9; i++ {
			size = size*10 + uint64(text[i]-'0')
		}
		if i == len(text) {
			return size, negative && size != 0, true
		}
	}
	negative, digits, exp := decimal(text)
	if exp < 0 || len(digits)+exp > 20 {
		return 0, negative, false
	}
	size, err := strconv.ParseUint("0"+digits+strings.Repeat("0", exp), 10, 64)
	return size, negative, err == nil
}

// Float returns the nearest float of the given size, and fails on overflow.
func Float(text string, bitSize int) (float64, bool) {
	// Up to 15 digits and a power of ten are both exact, so their quotient is
	// rounded correctly.
	if bitSize == 64 && len(text) <= 15 {
		var digits uint64
		point := len(text) - 1
		i := 0
		for ; i < len(text); i++ {
			if c := text[i]; c-'0' <= 9 {
				digits = digits*10 + uint64(c-'0')
			} else if c == '.' {
				point = i
			} else if i > 0 {
				break
			}
		}
		if i == len(text) {
			f := float64(digits) / math.Pow10(len(text)-1-point)
			if text[0] == '-' {
				f = -f
			}
			return f, true
		}
	}
	f, err := strconv.ParseFloat(text, bitSize)
	return f, err == nil
}

// Unrounded makes [Value.Any] give a float64, as encoding/json does, but a
// [json.Number] from 2^53 on, where a float64 would round integers.
func Unrounded(text string) any {
	if f, ok := Float(text, 64); ok && math.Abs(f) < 1<<53 {
		return f
	}
	return json.Number(text)
}

// NormalNumber gives equal numbers one spelling, which people can still read.
func NormalNumber(text string) string {
	isPlainInteger := len(text) <= 30 && text[0] != '-' && skipDigits(text, 0) == len(text)
	if isPlainInteger || !IsTame(text) {
		return text
	}
	negative, digits, exp := decimal(text)
	point := len(digits) + exp
	switch {
	case digits == "":
		return "0"
	case exp > 30 || point < -30:
		digits += "e" + strconv.Itoa(exp)
	case exp >= 0:
		digits += strings.Repeat("0", exp)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// AppendFloat appends a finite float as encoding/json writes it.
func AppendFloat(b []byte, f float64, bitSize int) []byte {
	size := math.Abs(f)
	format := byte('f')
	tiny, huge := size < 1e-6, size >= 1e21
	if bitSize == 32 {
		tiny, huge = float32(size) < 1e-6, float32(size) >= 1e21
	}
	if size != 0 && tiny || huge {
		format = 'e'
	}
	b = strconv.AppendFloat(b, f, format, -1, bitSize)
	if n := len(b); format == 'e' && b[n-3] == '-' && b[n-2] == '0' {
		b = append(b[:n-2], b[n-1]) // e-07 is written e-7
	}
	return b
}

// Compare returns -1, 0 or 1 as the JSON number a is less than, equal to or
// greater than b. It is exact, and takes time linear in their length.
func Compare(a, b string) int {
	if skipDigits(a, 0) == len(a) && skipDigits(b, 0) == len(b) {
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}
	aNegative, aDigits, aExp := decimal(a)
	bNegative, bDigits, bExp := decimal(b)
	aSign, bSign := sign(aNegative, aDigits), sign(bNegative, bDigits)
	if aSign != bSign {
		return cmp.Compare(aSign, bSign)
	}
	bySize := cmp.Compare(len(aDigits)+aExp, len(bDigits)+bExp)
	return aSign * cmp.Or(bySize, strings.Compare(aDigits, bDigits))
}

func sign(negative bool, digits string) int {
	switch {
	case digits == "":
		return 0
	case negative:
		return -1
	}
	return 1
}
