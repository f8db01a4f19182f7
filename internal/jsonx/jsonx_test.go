package jsonx

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seeds = []string{
	`{"a":[1,-2.5e+3,true,false,null,{}],"b":"\u00e9\ud83d\ude00\ud800\n\/"}`, ` [ ] `, `{"a":1,"a":2}`, `"#\"#\\]"`, `-0`, `01`, `1.`, `"\x"`, "\"\xff\"",
	`{'a': (1, True, None,), b: "\d", /* c */ # d` + "\n}", `{"a":"D:\data\new"}`, `[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]`, `{"k":"tr`,
	"1" + strings.Repeat("0", MaxMagnitude+1),
	`{"long":"` + strings.Repeat(`plain text that runs on, \"quoted\"\t\\ é \u65e5\ud83d\ude00 #]`, 12) + `","next":"\n"}`,
}

func addSeeds(f *testing.F) {
	for _, s := range seeds {
		f.Add(s)
	}
}

func standard(t *testing.T, text string) (v any) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	require.NoError(t, d.Decode(&v), text)
	return v
}

func checkStrict(t *testing.T, text string) {
	valid := json.Valid([]byte(text))
	s := Scanner{Src: text}
	_, skipped := s.Skip(MaxDepth)
	require.Equal(t, valid, skipped && s.Done())
	if s := (Scanner{Src: text, Pos: strings.IndexByte(text, '"')}); s.Pos >= 0 {
		start := s.Pos
		if _, ok := s.String(); ok {
			require.True(t, utf8.ValidString(text[start:s.Pos]), "%q", text)
		}
	}
	v, err := Parse(text, MaxDepth)
	require.Equal(t, valid && utf8.ValidString(text), err == nil, "%q: %v", text, err)
	if err == nil {
		require.Equal(t, standard(t, text), v.Any(AsWritten))
		require.Equal(t, standard(t, text), standard(t, v.String()))
		again, err := Parse(v.Canonical(), MaxDepth)
		require.NoError(t, err)
		require.True(t, v.RepeatsKey() || Equal(&v, &again))
	}
}

// FuzzParse compares the scanner and the strict parser with encoding/json.
func FuzzParse(f *testing.F) {
	addSeeds(f)
	f.Fuzz(checkStrict)
}

// Long strings take a path of their own, at every alignment.
func TestLongStrings(t *testing.T) {
	pieces := []string{`a`, `#`, `]`, ` `, `é`, `日`, `😀`, "\u0800", "\ud7ff", `\u0041`, `\u65e5`, `\n`, `\\`, `\"`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, strings.Repeat("x", 70)}
	faults := []string{`"`, "\n", `\x`, `\u12`, `\`, "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xe6\x97", "\x80", "\xf5"}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		var b strings.Builder
		for range random.IntN(150) {
			if b.WriteString(pieces[random.IntN(len(pieces))]); i%3 == 0 && random.IntN(100) == 0 {
				b.WriteString(faults[random.IntN(len(faults))])
			}
		}
		checkStrict(t, `["`+b.String()+`","`+b.String()+`"]`)
	}
}

func tolerant(text string) (v Value, slips Slip, err error) {
	p := Parser{Scanner: Scanner{Src: text}, Tolerant: true}
	v, ok := p.Value(MaxDepth)
	if ok && (p.Token() != 0 || !p.Done()) {
		p.Fail("trailing text")
	}
	slips = p.Forgiven()
	v.Walk(func(v *Value) { slips |= v.Slips })
	return v, slips, p.Err()
}

// FuzzTolerant checks that the tolerant parser reads JSON as encoding/json does,
// that it admits anything else only with a slip on record, that it writes JSON,
// and that it never completes a container that was cut off.
func FuzzTolerant(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		v, slips, err := tolerant(text)
		if json.Valid([]byte(text)) && utf8.ValidString(text) {
			require.NoError(t, err)
			require.Zero(t, slips)
			require.Equal(t, standard(t, text), v.Any(AsWritten))
		} else if err != nil {
			return
		} else {
			require.NotZero(t, slips, text)
		}
		require.Equal(t, standard(t, v.String()), v.Any(AsWritten))
		if text = strings.TrimSpace(text); v.Kind >= Array && slips&Comment == 0 {
			for _, end := range []int{len(text) / 2, len(text) - 1} {
				_, _, err := tolerant(text[:end])
				require.Error(t, err, text[:end])
			}
		}
	})
}

// FuzzPartial checks that a stream ends in what encoding/json reads, however it is split.
func FuzzPartial(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		valid := json.Unmarshal([]byte(text), &want) == nil && want != nil && utf8.ValidString(text)
		for _, size := range []int{1, 2, 7, len(text) + 1} {
			var p Partial
			for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
				p.Add(rest[:min(size, len(rest))], MaxDepth)
			}
			got, err := json.Marshal(p.Fields())
			require.NoError(t, err)
			if valid {
				require.JSONEq(t, text, string(got))
			}
		}
	})
}

// FuzzNumber compares the reading and writing of numbers with math/big, strconv and encoding/json.
func FuzzNumber(f *testing.F) {
	for _, s := range []string{"0", "-0.0", "5.0", "1e2", "120e-1", "18446744073709551615", "18446744073709551616", "0.1", "-123456.789", "1e-7", "1e21"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !IsNumber(text) || !IsTame(text) {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		size, negative, ok := Integer(text)
		require.Equal(t, exact.IsInt(), IsInteger(text))
		require.Equal(t, exact.IsInt() && new(big.Int).Abs(exact.Num()).IsUint64(), ok)
		if ok {
			require.Equal(t, new(big.Int).Abs(exact.Num()).Uint64(), size)
			require.Equal(t, exact.Sign() < 0, negative)
		}
		normal, _ := new(big.Rat).SetString(NormalNumber(text))
		require.Zero(t, exact.Cmp(normal))

		want, err := strconv.ParseFloat(text, 64)
		got, ok := Float(text, 64)
		require.Equal(t, err == nil, ok)
		require.Equal(t, math.Float64bits(want), math.Float64bits(got))
		if written, err := json.Marshal(want); err == nil {
			require.Equal(t, string(written), string(AppendFloat(nil, want, 64)))
		}
	})
}

func TestSyntaxErrorSaysWhere(t *testing.T) {
	_, err := Parse("{\r\n \"é\": 1 2}", 5)
	assert.EqualError(t, err, `line 2, column 9: expected "," or "}" after the value`)
	_, err = Parse("[[1]]", 1)
	syntax, _ := errors.AsType[*SyntaxError](err)
	assert.True(t, syntax.TooDeep)
}
