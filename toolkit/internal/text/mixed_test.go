package text_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

func wide(s string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(s)
	return encoded
}

// assertReads reads a file both whole and as a stream.
func assertReads(t *testing.T, want, file string) {
	t.Helper()
	decoded, _, err := text.Decode([]byte(file), "")
	require.NoError(t, err, "%.200q", want)
	require.Equal(t, want, strings.TrimPrefix(decoded, text.BOM))

	var stream text.Stream
	require.NoError(t, stream.Reset(strings.NewReader(file)))
	var streamed strings.Builder
	for {
		block, err := stream.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		streamed.Write(block)
	}
	require.Equal(t, want, streamed.String())
}

func TestALogMayChangeItsEncodingAtAnyLine(t *testing.T) {
	lines := []string{"", "ok", "step 10 done", "café", "Ошибка 5", "✓ passed", "── end ──", "😀 fine", "错误", "2020-01-01 10:00:00"}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 400 {
		narrowEnd := []string{"\r\n", "\n"}[round%2]
		isWide := round%4 < 2
		var want, file strings.Builder
		if isWide {
			file.WriteString(wide(text.BOM))
		}
		for range 4 {
			count := 1 + random.IntN(3)
			if round%41 == 0 {
				count = random.IntN(30_000)
			}
			end := narrowEnd
			if isWide {
				end = "\r\n"
			}
			for range count {
				part := lines[random.IntN(len(lines))] + end
				want.WriteString(part)
				if isWide {
					part = wide(part)
				}
				file.WriteString(part)
			}
			isWide = !isWide
		}
		assertReads(t, want.String(), file.String())
	}
}

func TestTheEdgesOfAppendedText(t *testing.T) {
	const token = "a-long-value-with-no-line-end"
	for want, file := range map[string]string{
		"no endnext\r\n":     "no end" + wide("next\r\n"),
		"no ends next\r\n":   "no ends" + wide(" next\r\n"),
		"one\ntwo\r\n":       "one\n" + wide(text.BOM+"two\r\n"),
		"one\na\nb\r\n":      "one\n" + wide("a\nb\r\n"),
		"one\r\n\r\nb\r\n":   wide(text.BOM+"one\r\n") + "\r\n" + wide("b\r\n"),
		"one\r\n\nb\r\n":     wide(text.BOM+"one\r\n") + "\n" + wide("b\r\n"),
		"one\r\n名前\r\n":      "one\r\n" + wide("名前\r\n"),
		"one\r\n海上の道\r\n":    "one\r\n" + wide("海上の道\r\n"),
		"one\n\nb\r\n":       "one\n" + wide("\nb\r\n"),
		"no BOM\r\nat all":   wide("no BOM\r\nat all"),
		"one\r\ncaf\xe9\r\n": wide(text.BOM+"one\r\n") + "caf\xe9\r\n",
		"one\r\n" + token:    wide(text.BOM+"one\r\n") + token,
	} {
		assertReads(t, want, file)
	}
}

func TestUTF16InAnyScriptIsNotTakenForAppendedText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, letters := range []string{"上海中三一不本版张有名", "あいうえおかきくけこそですね上…《", "ਸਤਿਰੀਅਕਾਲ ", "ગુજરાતી ", "മലയാളം ", "Привет Њ"} {
		runes := []rune(letters)
		for round := range 300 {
			content := ""
			for range 5 {
				content += []string{"\r\n", "\n"}[round%2]
				for range random.IntN(10) {
					content += string(runes[random.IntN(len(runes))])
				}
			}
			assertReads(t, content, wide(text.BOM+content))
		}
	}
}

func TestOtherDataWithNULsIsNotText(t *testing.T) {
	for _, file := range []string{"a.txt\x00b.txt\x00", "\x00h\x00i\x00\r\x00\n\x00!", "MZ\x00\x00\x00\x00" + wide("name\r\n")} {
		_, _, err := text.Decode([]byte(file), "")
		assert.ErrorIs(t, err, text.ErrBinary, "%q", file)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("one\n" + wide("two\r\n") + "three\r\n" + wide(text.BOM+"\r\n")))
	f.Fuzz(func(_ *testing.T, file []byte) {
		_, _, _ = text.Decode(file, "") // it must end, and not panic
	})
}
