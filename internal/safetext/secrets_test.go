package safetext

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func secretsOf(values ...string) *Secrets { return (*Secrets)(nil).With(values...) }

// crowded returns a set with enough other values to need its index.
func crowded(values ...string) *Secrets {
	for i := range 2 * fewValues {
		values = append(values, "filler-"+strconv.Itoa(i))
	}
	return secretsOf(values...)
}

func TestOverlappingSecrets(t *testing.T) {
	for _, secrets := range []*Secrets{secretsOf("abcd", "cdef", "", " "), crowded("abcd", "cdef", "abcdx")} {
		assert.Equal(t, "x [redacted] y", secrets.Scrub("x abcdef y"))
	}
}

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	inJSON := func(s string) string {
		text, _ := json.Marshal(s)
		return string(text[1 : len(text)-1])
	}
	escapes := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"query":        url.QueryEscape,
		"path":         url.PathEscape,
		"password":     func(s string) string { return url.UserPassword("", s).String()[1:] },
		"fragment":     func(s string) string { return (&url.URL{Fragment: s}).EscapedFragment() },
		"JSON":         inJSON,
		"JSON twice":   func(s string) string { return inJSON(inJSON(s)) },
		"URL in JSON":  func(s string) string { return inJSON(url.PathEscape(s)) },
		"ASCII for Go": func(s string) string { return strings.Trim(fmt.Sprintf("%+q", s), `"`) },
		"HTML":         html.EscapeString,
		"CSV":          func(s string) string { return strings.ReplaceAll(s, `"`, `""`) },
		"SQL":          func(s string) string { return strings.ReplaceAll(s, `'`, `''`) },
	}
	for _, secret := range []string{`P@ss w0rd$"<&>'/+é😀x`, `100%41\new&amp;x`, strings.Repeat("long:/é", 40)} {
		for name, escape := range escapes {
			for _, secrets := range []*Secrets{secretsOf(secret), crowded(secret)} {
				assert.Equal(t, `a%20b [redacted] \n`, secrets.Scrub(`a%20b `+escape(secret)+` \n`), "%s: %s", name, secret)
			}
		}
	}
}

func TestASecretIsFoundInBase64(t *testing.T) {
	const secret = "pa??word>>~9"
	for name, encoding := range map[string]*base64.Encoding{"standard": base64.StdEncoding, "for URLs": base64.RawURLEncoding} {
		for _, user := range []string{"", "a:", "an:", "ann:"} {
			for _, before := range []string{"Basic ", "/", "/k/", "/ke/y/", "key"} {
				encoded := encoding.EncodeToString([]byte(user + secret))
				for _, secrets := range []*Secrets{secretsOf(secret), crowded(secret)} {
					const atMostTheUser = `\w{0,4}\[redacted\](=|%3D)* end$`
					assert.Regexp(t, "^"+before+atMostTheUser, secrets.Scrub(before+encoded+" end"), name)
					assert.Regexp(t, "^"+before+atMostTheUser, secrets.Scrub(before+url.QueryEscape(encoded)+" end"), name)
				}
			}
		}
	}
	other := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:another password"))
	assert.Equal(t, other, secretsOf(secret).Scrub(other))
}

func TestASecretIsFoundWithOtherLineEnds(t *testing.T) {
	forms := []string{"first line\nsecond line", "first line\r\nsecond line"}
	for _, secret := range forms {
		for _, written := range forms {
			assert.Equal(t, "[redacted]", secretsOf(secret+"\n").Scrub(written))
		}
	}
}

func TestACutNeverSplitsASecret(t *testing.T) {
	const secret = "sk_live/0123456789"
	for _, written := range []string{secret, url.QueryEscape(secret)} {
		for padding := range 300 {
			text := strings.Repeat("\x1b[m", padding) + strings.Repeat(written+" ", 200)
			fitted, _ := Fit(text, 60, secretsOf(secret))
			assert.NotRegexp(t, "sk_|456789", fitted)
			assert.NotContains(t, Excerpt(strings.Repeat("x", padding%50)+written, 40, secretsOf(secret)), "sk_")
		}
	}
}

// FuzzFit checks any text against the promises on a result.
func FuzzFit(f *testing.F) {
	f.Add("a\x1b[31mse\x1b[0mcret\xff\x00\U000E0041\x1b]0;t\a 🏴\U000E0067 日本語 s%65cret", uint8(40))
	f.Add(strings.Repeat("secret\x1b[1m", 200), uint8(50))
	f.Fuzz(func(t *testing.T, s string, size uint8) {
		budget := int(size) + 1
		for _, secrets := range []*Secrets{secretsOf("secret"), crowded("secret")} {
			text, _ := Fit(s, budget, secrets)
			require.LessOrEqual(t, len(text), budget)
			require.True(t, utf8.ValidString(text))
			require.NotRegexp(t, `secret|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]`, text)
		}
	})
}

func TestASecretIsFoundInAnyLetterCase(t *testing.T) {
	for name, c := range map[string]struct{ secret, text, want string }{
		"in capitals":              {"hunter22x", "key HUNTER22X.", "key [redacted]."},
		"as a header's name":       {"ab12-CD34-ef56", "Ab12-Cd34-Ef56: 1", "[redacted]: 1"},
		"beyond ASCII":             {"straße-οδός", "İ \xff STRAßE-ΟΔΌΣ!", "İ \xff [redacted]!"},
		"in Turkish":               {"parolaşifreı", "PAROLAŞIFREI", "[redacted]"},
		"escaped too":              {"pass word/1", "q=PASS%20WORD%2F1", "q=[redacted]"},
		"a short one only exactly": {"IN", "in IN", "in [redacted]"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, secretsOf(c.secret).Scrub(c.text))
			assert.Equal(t, c.want, crowded(c.secret).Scrub(c.text))
		})
	}
}

func TestTheCredentialOfAHeaderIsASecretByItself(t *testing.T) {
	assert.Equal(t, "bad token [redacted]", secretsOf("Bearer abc123def456").Scrub("bad token abc123def456"))
}
