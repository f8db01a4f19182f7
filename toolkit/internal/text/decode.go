package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

// BOM is the byte order mark, as it stands in decoded text.
const BOM = "\ufeff"

// The names of the encodings that need no declaration.
const (
	UTF8        = "utf-8"
	Windows1252 = "windows-1252"
	iso2022JP   = "iso-2022-jp"
)

// headBytes is how much of a file decides its encoding and its line ends, so
// that a file reads the same whole and as a stream.
const headBytes = 64 << 10

// ErrBinary is returned for data that is not text.
var ErrBinary = errors.New("it has NUL bytes, so it is not text, or has UTF-16 with no byte order mark")

// Decode undoes the encoding that a BOM, contentType or a meta tag declares, and
// returns its name. Other data comes back unchanged as [UTF8], with any stray
// bytes for [Plain] to read. A BOM is kept. ContentType may be empty.
func Decode(data []byte, contentType string) (decoded, encoding string, err error) {
	encoding = declaredEncoding(data, contentType)
	if encoding != UTF8 {
		codec, _ := charset.Lookup(encoding)
		data, err = codec.NewDecoder().Bytes(data)
	}
	if err != nil || isBinary(data) {
		return "", "", ErrBinary
	}
	return string(data), encoding, nil
}

func declaredEncoding(data []byte, contentType string) string {
	head := data[:min(len(data), headBytes)]
	// ISO-2022-JP declares itself, by the escape sequence before its first Japanese letter.
	if bytes.Contains(head, []byte("\x1b$B")) && countBytes(string(head)) == (byteCount{}) {
		return iso2022JP
	}
	mayHaveBOM := len(head) > 0 && head[0] >= 0xfe
	start := head[:min(len(head), 1024)] // all that a browser looks at
	mayHaveMetaTag := bytes.Contains(start, []byte("harset")) || bytes.Contains(start, []byte("HARSET"))
	if contentType == "" && !mayHaveBOM && !mayHaveMetaTag {
		return UTF8
	}
	_, name, certain := charset.DetermineEncoding(head, contentType)
	if certain || name == iso2022JP {
		return name
	}
	// Windows-1252 is also the library's guess, and a meta tag often outlives a conversion to UTF-8.
	if count := countBytes(string(head)); name != Windows1252 && count.strays > count.characters {
		return name
	}
	return UTF8
}

// isBinary applies git's test.
func isBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

// Plain returns s as valid UTF-8, with no BOM and with \n for every line end.
func Plain(s string) string {
	s = strings.TrimPrefix(s, BOM)
	if EndsLinesWithCR(s) {
		return Mend(strings.ReplaceAll(s, "\r", "\n"))
	}
	return Mend(strings.ReplaceAll(s, "\r\n", "\n"))
}

// EndsLinesWithCR reports whether a lone \r ends the lines of s. It does so only
// where there is no \n, so that line numbers agree with a compiler's.
func EndsLinesWithCR(s string) bool {
	head := s[:min(len(s), headBytes)]
	return !strings.Contains(head, "\n") && strings.Contains(head, "\r")
}

// Mend reads each byte that is not part of a UTF-8 character as windows-1252.
// A file in that encoding so reads right, and a cut character changes nothing around it.
func Mend(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var mended strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		// 0xDF is ß, which before a closing quote would pass for a letter of the N'Ko script.
		if size == 1 || s[0] == 0xdf {
			r = charmap.Windows1252.DecodeByte(s[0])
			size = 1
		}
		mended.WriteRune(r)
		s = s[size:]
	}
	return mended.String()
}

// IsWindows1252 reports whether s is in that encoding, rather than UTF-8 with some damage.
func IsWindows1252(s string) bool {
	count := countBytes(s)
	return count.strays > 8*count.characters
}

// IsOtherEncoding reports whether s has whole words of stray bytes, as Cyrillic
// or Japanese text has. [Mend] makes nonsense of them.
func IsOtherEncoding(s string) bool {
	if utf8.ValidString(s) {
		return false
	}
	count := countBytes(s)
	return count.strays > count.characters && count.strays > 2*count.strayRuns+3
}

// OtherEncodingCaveat is what a model is told of such a text.
const OtherEncodingCaveat = "it is in an undeclared encoding that is neither UTF-8 nor Western, so its letters outside ASCII read wrong; save it as UTF-8"

// GuessedEncodingCaveat is for any other text with stray bytes. A few words of Japanese cannot be told from Western letters.
const GuessedEncodingCaveat = "it is not all UTF-8, so its encoding is a guess (windows-1252), and its letters outside ASCII may read wrong; save it as UTF-8"

// A byteCount describes what is not ASCII in a text.
type byteCount struct {
	characters int // valid in UTF-8
	strays     int // other bytes, except those of a character that was cut
	strayRuns  int
}

func countBytes(s string) byteCount {
	var count byteCount
	runEnd := -1
	for i := 0; i < len(s); {
		_, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case s[i] < utf8.RuneSelf:
		case size > 1:
			count.characters++
		case cutLength(s[i:]) > 0:
			size = cutLength(s[i:])
		default:
			count.strays++
			if i != runEnd {
				count.strayRuns++
			}
			runEnd = i + 1
		}
		i += size
	}
	return count
}

// cutLength returns the length of the cut UTF-8 character that s starts with, or 0.
func cutLength(s string) int {
	length := 1
	for length < len(s) && !utf8.RuneStart(s[length]) {
		length++
	}
	if utf8.FullRuneInString(s[:length]) {
		return 0
	}
	// A first byte alone is also a letter of windows-1252. These are letters that end no word.
	endsWord := length == len(s) || s[length] < 'A'
	if length > 1 || endsWord && strings.IndexByte("\xc2\xc3\xe2\xf0", s[0]) >= 0 {
		return length
	}
	return 0
}
