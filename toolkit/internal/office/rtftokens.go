package office

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

const rtfSignature = `{\rtf`

// isRTF allows for the BOM or blank lines that a script can put first.
func isRTF(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head[:min(len(head), 1024)], "\ufeff \t\r\n"), []byte(rtfSignature))
}

// hasRawUTF8 reports whether the unescaped bytes outside ASCII are mostly UTF-8. The format says that they
// are in the declared code page, but a script that fills in a template writes its own strings as they are.
func hasRawUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	characters, strays := 0, 0
	for len(data) > 0 {
		if data[0] < utf8.RuneSelf {
			_, data = nextRTFToken(data) // which passes over binary data
			continue
		}
		_, size := utf8.DecodeRune(data)
		if size > 1 {
			characters++
		} else {
			strays++
		}
		data = data[size:]
	}
	return characters > strays
}

// An rtfToken is a brace, a control word or symbol, or else one byte of text.
type rtfToken struct {
	word      string // empty for text
	number    int    // the word's parameter, or the byte
	hasNumber bool
}

// isOn reads a word that a parameter of 0 turns off.
func (t rtfToken) isOn() bool { return !t.hasNumber || t.number != 0 }

// nextRTFToken cuts the first token off data, which is not empty.
func nextRTFToken(data []byte) (token rtfToken, rest []byte) {
	switch {
	case data[0] == '{':
		return rtfToken{word: "{"}, data[1:]
	case data[0] == '}':
		return rtfToken{word: "}"}, data[1:]
	case data[0] != '\\' || len(data) == 1:
		return rtfToken{number: int(data[0])}, data[1:]
	}
	data = data[1:]
	word := leading(data, func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' })
	if len(word) == 0 {
		return rtfSymbol(data)
	}
	token.word = string(word)
	data = data[len(word):]
	unsigned, isNegative := bytes.CutPrefix(data, []byte("-"))
	if digits := leading(unsigned, func(c byte) bool { return '0' <= c && c <= '9' }); len(digits) > 0 {
		number, _ := strconv.ParseInt(string(digits), 10, 32) // one that is too large becomes the largest
		token.number = int(number)
		token.hasNumber = true
		if isNegative {
			token.number = -token.number
		}
		data = unsigned[len(digits):]
	}
	data = bytes.TrimPrefix(data, []byte(" "))
	if token.word == "bin" { // raw bytes follow
		data = data[min(max(token.number, 0), len(data)):]
	}
	return token, data
}

// rtfSymbol reads what follows a backslash, if that is no word.
func rtfSymbol(data []byte) (token rtfToken, rest []byte) {
	switch data[0] {
	case '\\', '{', '}':
		return rtfToken{number: int(data[0])}, data[1:]
	case '\r', '\n':
		return rtfToken{word: "par"}, data[1:]
	case '\'':
		end := min(len("'00"), len(data))
		code, _ := strconv.ParseUint(string(data[1:end]), 16, 8) // a broken one gives 0, which is dropped
		return rtfToken{number: int(code)}, data[end:]
	}
	return rtfToken{word: string(data[:1])}, data[1:]
}

func leading(data []byte, belongs func(byte) bool) []byte {
	for i, c := range data {
		if !belongs(c) {
			return data[:i]
		}
	}
	return data
}

// rtfCharacters are the words and symbols that stand for text.
var rtfCharacters = map[string]string{
	"line": "\n", "tab": "\t", "~": " ", "_": "-", "emspace": " ", "enspace": " ", "qmspace": " ", "emdash": "—", "endash": "–",
	"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": "; ",
}

// rtfCharsets names the encoding of each \fcharset.
var rtfCharsets = map[int]string{
	77: "macintosh", 128: "shift_jis", 129: "euc-kr", 134: "gbk", 136: "big5", 161: "windows-1253",
	162: "windows-1254", 163: "windows-1258", 177: "windows-1255", 178: "windows-1256", 186: "windows-1257",
	204: "windows-1251", 222: "windows-874", 238: "windows-1250",
}

// rtfCodePages names the encoding of each \ansicpg that is not called windows-N.
var rtfCodePages = map[int]string{
	866: "ibm866", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 10000: "macintosh", 65001: "utf-8",
}
