package secrets_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data)
	return data
}

func armor(label string, data []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: data}))
}

// body returns a PEM block without its first and last lines.
func body(block string) string {
	return block[strings.Index(block, "\n")+1 : strings.Index(block, "-----END")]
}

func eachLine(block, before, after string) string {
	return before + strings.ReplaceAll(strings.TrimSuffix(block, "\n"), "\n", after+"\n"+before) + after
}

// assertHidden checks that no six symbols in a row of secret are left, and that the text around it is.
func assertHidden(t *testing.T, name, written, secret string) {
	t.Helper()
	const before, after = "first = load(settings)\n", "\nlast = connect(first, timeout)\n"
	masked := secrets.Mask(before + written + after)
	require.Len(t, masked, len(before+written+after), name)
	assert.True(t, strings.HasPrefix(masked, before) && strings.HasSuffix(masked, after), "%s:\n%s", name, masked)
	for line := range strings.FieldsSeq(secret) {
		for i := 0; i == 0 || i+6 <= len(line); i++ {
			require.NotContains(t, masked, line[i:min(i+6, len(line))], name)
		}
	}
}

func TestAKeyIsMaskedHoweverItIsWritten(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	rsaKey := must(rsa.GenerateKey(nil, 2048))
	selfEvident := []string{
		armor("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)),
		armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(rsaKey))),
	}
	var opaque []string
	for i := range 24 {
		curve := []elliptic.Curve{elliptic.P256(), elliptic.P384(), elliptic.P521()}[i%3]
		selfEvident = append(selfEvident,
			armor("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(curve, nil))))),
			armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(randomBytes(32))))))
		opaque = append(opaque, armor("PGP PRIVATE KEY BLOCK", randomBytes(200+2*i)))
	}
	forms := map[string]func(string) string{
		"raw string":     func(key string) string { return "const key = `" + key + "`" },
		"CRLF":           func(key string) string { return strings.ReplaceAll(key, "\n", "\r\n") },
		"YAML":           func(key string) string { return "key: |\n" + eachLine(key, "    ", "") },
		"JSON":           strconv.Quote,
		"JSON in JSON":   func(key string) string { return strconv.Quote(strconv.Quote(key)) },
		"JSON of PHP":    func(key string) string { return strings.ReplaceAll(strconv.Quote(key), "/", `\/`) },
		"JSON of .NET":   func(key string) string { return strings.ReplaceAll(strconv.Quote(key), "+", `\u002B`) },
		"XML":            strings.NewReplacer("\n", "&#xA;", "+", "&#43;").Replace,
		"HTML":           func(key string) string { return strings.ReplaceAll(key, "\n", "<br>") },
		"comment":        func(key string) string { return eachLine(key, "\t// ", "") },
		"concatenation":  func(key string) string { return eachLine(key, `  "`, `\n" +`) + ` "";` },
		"builder":        func(key string) string { return eachLine(key, `  pem.append("`, `\n");`) },
		"log":            func(key string) string { return eachLine(key, "2027-01-02T10:00:00Z app-1 INFO ", "") },
		"spaces":         func(key string) string { return "KEY=" + strings.ReplaceAll(key, "\n", " ") },
		"no line breaks": func(key string) string { return "KEY=" + strings.ReplaceAll(key, "\n", "") },
	}
	for name, form := range forms {
		for _, key := range append(opaque, selfEvident...) {
			assertHidden(t, name, form(key), body(key))
		}
		for _, key := range selfEvident {
			assertHidden(t, name+", with no BEGIN line", form(body(key)), body(key))
		}
	}
	for _, key := range selfEvident {
		assertHidden(t, "URL", "?key="+url.QueryEscape(key), body(key))
		assertHidden(t, "diff", eachLine(key, "+", ""), body(key))
		assertHidden(t, "cut short", key[:strings.Index(key, "-----END")], body(key))
		for _, start := range []string{"", "{", `{"`} {
			encoded := base64.StdEncoding.EncodeToString([]byte(start + key))
			assertHidden(t, "encoded again", "tls.key: "+encoded, encoded)
			wrapped := body(armor("", []byte(start+key)))
			assertHidden(t, "encoded again and wrapped", wrapped, wrapped)
		}
	}
}

func TestKeysOfOtherKindsAreMasked(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	secret := base64.StdEncoding.EncodeToString(randomBytes(32))
	forURL := base64.RawURLEncoding.EncodeToString(randomBytes(32))
	hexadecimal := strings.Repeat("9f3a07c1", 8)
	age := strings.Repeat("QZ7X", 14)
	for name, c := range map[string]struct{ written, secret string }{
		"encrypted": {"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n" + secret + "\n-----END RSA PRIVATE KEY-----", secret},
		"cut short": {"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n" + secret, secret},
		"logged":    {eachLine("-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n"+secret+"\n-----END PGP PRIVATE KEY BLOCK-----", "app INFO ", ""), secret},
		"log cut":   {eachLine("-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n"+strings.Repeat(forURL+"\n", 4), "app INFO ", ""), forURL},
		"PuTTY":     {"Private-Lines: 1\n" + secret + "\nPrivate-MAC: 00", secret},
		"OpenVPN":   {"-----BEGIN OpenVPN Static key V1-----\n" + hexadecimal[:32] + "\n-----END OpenVPN Static key V1-----", hexadecimal},
		"WireGuard": {"[Interface]\nPrivateKey = " + secret, secret},
		"wallet":    {`const PRIVATE_KEY = "0x` + hexadecimal + `";`, hexadecimal},
		"JWK":       {`{"d": "` + forURL + `", "kty": "OKP"}`, forURL},
		".NET":      {"<RSAKeyValue><Modulus>AQAB</Modulus><D>" + secret + "</D></RSAKeyValue>", secret},
		"age":       {"identity: AGE-SECRET-KEY-1" + age, age},
	} {
		assertHidden(t, name, c.written, c.secret)
	}
}

func TestWhatIsNoKeyIsLeftAlone(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	public := armor("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(ed25519.NewKeyFromSeed(randomBytes(32)).Public())))
	hash := base64.StdEncoding.EncodeToString(randomBytes(32))
	for name, content := range map[string]string{
		"code that builds a key": `pem = "-----BEGIN PRIVATE KEY-----\n" + base64EncodedPrivateKeyFromTheEnvironmentVariable + "\n-----END PRIVATE KEY-----"`,
		"an outline":             "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\nsum: " + hash,
		"a public key":           `if line == "-----BEGIN PRIVATE KEY-----" {}` + "\n" + public,
		"code that mentions one": "isKey := strings.HasPrefix(s, `-----BEGIN PRIVATE KEY-----`)\n\nconst sum = `" + hash + "`\nfunc f() {}\nconst icon = `" + hash + "`",
		"a manual":               "Paste it:\n-----BEGIN PRIVATE KEY-----\n...\n\nPinned at commit " + strings.Repeat("3cde2e4a91", 4),
		"a certificate":          armor("CERTIFICATE", randomBytes(600)),
		"a checksum":             "example.com/module v1.0.0 h1:" + hash,
		"a key's path":           "private_key = /etc/ssl/private/the-key-of-the-production-server-in-frankfurt",
		"a field named d":        `{"d": "` + hash + `"}`,
	} {
		assert.Equal(t, content, secrets.Mask(content), name)
	}
	key := armor("PGP PRIVATE KEY BLOCK", randomBytes(200))
	assert.Contains(t, secrets.Mask(key+public), public)
}

func TestAStreamMasksAsTheWholeTextIsMasked(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	const blockBytes = 256 << 10
	small := armor("PGP PRIVATE KEY BLOCK", randomBytes(200))
	bare := body(armor("", must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P521(), nil))))))
	huge := armor("PGP PRIVATE KEY BLOCK", randomBytes(2*blockBytes))
	check := func(content string, blocksToSkip int) {
		var stream secrets.Stream
		require.NoError(t, stream.Reset(strings.NewReader(content)))
		want := secrets.Mask(content)
		require.Positive(t, secrets.Placeholders(want))
		for i := 0; ; i++ {
			block, err := stream.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			if i >= blocksToSkip {
				masked, _ := stream.Masked()
				require.True(t, want[:len(block)] == string(masked), "block %d", i)
			}
			want = want[len(block):]
		}
	}
	for _, filler := range []string{"\n", " "} {
		rest := strings.Repeat(filler, 8<<10)
		for back := 0; back < len(small); back += 13 {
			start := strings.Repeat(filler, blockBytes-back)
			check(start+strings.ReplaceAll(small, "\n", filler)+rest, 0)
			check(start+strings.ReplaceAll(bare, "\n", filler)+rest, 0)
		}
		check(rest+strings.ReplaceAll(huge, "\n", filler)+rest, 2)
	}
}

func BenchmarkMask(b *testing.B) {
	line := base64.StdEncoding.EncodeToString(randomBytes(48))
	for name, piece := range map[string]string{
		"code":           "if err := connect(ctx, settings.Timeout); err != nil {\n",
		"escaped base64": line + `\n`,
		"escaped bytes":  `\x1f\x8b`,
		"checksums":      "example.com/module v1.0.0 h1:" + line + "\n",
		"BEGIN lines":    "-----BEGIN PRIVATE KEY----- " + strings.Repeat("a", 40) + "\n",
		"keys":           armor("PRIVATE KEY", randomBytes(48)),
		"one key":        line + "\n",
	} {
		content := strings.Repeat(piece, 4<<20/len(piece))
		if name == "one key" {
			content = "-----BEGIN PRIVATE KEY-----\n" + content
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				secrets.Mask(content)
			}
		})
	}
}

func FuzzMask(f *testing.F) {
	f.Add(armor("PRIVATE KEY", randomBytes(70)))
	f.Add(`{"kty":"EC","d":"MC4CAQAwBQYDK2VwBCIEI\u002B%2B&#43;\/aaaaaaaaaaaaaaaaaaaaaaaaaaa\n"}`)
	f.Fuzz(func(t *testing.T, content string) {
		require.Len(t, secrets.Mask(content), len(content))
		require.True(t, secrets.KeepsKeys(content, content))
	})
}
