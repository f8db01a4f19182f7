package request

import "strings"

func isUnreserved(c byte) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		return true
	}
	return c == '-' || c == '.' || c == '_' || c == '~'
}

// escapeExcept percent-encodes all but letters, digits, "-._~" and the bytes in keep.
func escapeExcept(text, keep string) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	out.Grow(len(text))
	for i := range len(text) {
		c := text[i]
		if isUnreserved(c) || strings.IndexByte(keep, c) >= 0 {
			out.WriteByte(c)
		} else {
			out.Write([]byte{'%', hex[c>>4], hex[c&0xF]})
		}
	}
	return out.String()
}

func escapeAll(text string) string { return escapeExcept(text, "") }

// escapeQuerySyntax is for allowReserved. It still escapes what would end or change the value.
func escapeQuerySyntax(text string) string { return escapeExcept(text, ":/?@!$'()*,=") }

// escapeSegments is for a value that may span several segments of a path.
func escapeSegments(text string) string { return escapeExcept(text, "/:@") }

// escapeCookie leaves what a cookie may hold, since not every server decodes one.
func escapeCookie(text string) string { return escapeExcept(text, "!#$&'()*+/:<=>?@[]^`{|}") }

func escapeCookieName(text string) string { return escapeExcept(text, "!#$&'*+^`|") }

func verbatim(text string) string { return text }

// IsHeaderName reports whether name can stand before the colon of a header.
func IsHeaderName(name string) bool { return name != "" && escapeCookieName(name) == name }
