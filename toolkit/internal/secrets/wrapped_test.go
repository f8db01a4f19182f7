package secrets_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
)

// A layout is how a person or a program writes lines. In a joint, ID, NUMBER and THREAD vary from line to line.
type layout struct{ opening, joint, closing string }

var layouts = map[string]layout{
	"plain":           {"", "\n", ""},
	"CRLF":            {"", "\r\n", "\r"},
	"raw string":      {"const key = `", "\n", "`"},
	"YAML":            {"key: |\n  ", "\n  ", "\nport: 443"},
	"YAML list":       {"key:\n  - ", "\n  - ", ""},
	"JSON":            {`{"key": "`, `\n`, `\n", "port": "443"}`},
	"JSON in JSON":    {`"{\"key\": \"`, `\\r\\n`, `\"}"`},
	"JSON list":       {`["`, `", "`, `"]`},
	"spaces":          {`KEY="`, " ", `"`},
	"HTML":            {"<p>", "<br>", "</p>"},
	"XML":             {"<line>", "</line>\n<line>", "</line>"},
	"table":           {"| NUMBER | ", " |\n| NUMBER | ", " |"},
	"Go":              {`key := "`, "\\n\" +\n\t\"", `"`},
	"Java":            {`String key = "`, "\"\n    + \"", `";`},
	"JavaScript":      {`key='`, "'+\n  '", `';`},
	"Python":          {"key = (\n    b'", "'\n    b'", "'\n)"},
	"PHP":             {`$key = '`, "';\n$key .= '", `';`},
	"Basic":           {`key = "`, "\" & vbCrLf & _\n  \"", `"`},
	"SQL":             {`SELECT '`, "' || chr(10) ||\n '", `';`},
	"builder":         {`pem.append("`, "\\n\");\npem.append(\"", `");`},
	"shell":           {"KEY=", "\\\n", ""},
	"echo":            {"echo ", " >> key\necho ", " >> key"},
	"comment":         {"// ", "\n// ", ""},
	"tight comment":   {"//", "\n//", ""},
	"block comment":   {"/*\n * ", "\n * ", "\n */"},
	"REM":             {"REM ", "\r\nREM ", ""},
	"quoted mail":     {"> > ", "\n> > ", ""},
	"diff":            {"+", "\n+", ""},
	"numbered":        {"NUMBER\t", "\nNUMBER\t", ""},
	"log":             {"10:00:NUMBER [ID] (THREAD) ", "\n10:00:NUMBER [ID] (THREAD) ", ""},
	"log with suffix": {"INFO THREAD ", " took NUMBERms\nINFO THREAD ", " took NUMBERms"},
	"logfmt":          {"level=info line=", " trace=ID\nlevel=info line=", " trace=ID"},
	"Docker":          {`{"log":"`, `\n","time":"10:00:NUMBERZ"}` + "\n" + `{"log":"`, `\n"}`},
	"colours":         {"\x1b[36mweb | \x1b[0m", "\n\x1b[36mweb | \x1b[0m", ""},
	"interleaved":     {"web | ", "\ndb | checkpoint ID done\nweb | ", ""},
}

// write returns lines in the layout, and the offset of each.
func (l layout) write(random *rand.Rand, lines []string) (written string, offsets []int) {
	var out strings.Builder
	add := func(joint string) {
		joint = strings.ReplaceAll(joint, "ID", fmt.Sprintf("%016x", random.Uint64()))
		joint = strings.ReplaceAll(joint, "NUMBER", fmt.Sprint(random.IntN(200)))
		out.WriteString(strings.ReplaceAll(joint, "THREAD", []string{"main", "pool worker", "HikariPool1"}[random.IntN(3)]))
	}
	joint := l.opening
	for _, line := range lines {
		add(joint)
		offsets = append(offsets, out.Len())
		out.WriteString(line)
		joint = l.joint
	}
	add(l.closing)
	return out.String(), offsets
}

// wrap cuts symbols into lines whose widths are from least to most.
func wrap(random *rand.Rand, symbols string, least, most int) []string {
	var lines []string
	for symbols != "" {
		width := min(least+random.IntN(most-least+1), len(symbols))
		lines = append(lines, symbols[:width])
		symbols = symbols[width:]
	}
	return lines
}

func TestAKeyIsMaskedHoweverItIsWrapped(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	random := rand.New(rand.NewPCG(1, 1))
	rsaKey := must(rsa.GenerateKey(nil, 1024))
	ecKey := must(ecdsa.GenerateKey(elliptic.P256(), nil))
	keys := []struct {
		block string
		// leastBareWidth is the narrowest first line by which it is known with no BEGIN line, or 0.
		leastBareWidth int
	}{
		{armor("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)), 1},
		{armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(rsaKey))), 1},
		{armor("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(ecKey))), 1},
		{armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(ecKey))), 1},
		{armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(randomBytes(32))))), 1},
		{armor("OPENSSH PRIVATE KEY", append([]byte("openssh-key-v1\x00\x00\x00\x00\x04none\x00\x00\x00\x04none\x00\x00\x00\x00\x00\x00\x00\x01"), randomBytes(200)...)), 1},
		{armor("PGP PRIVATE KEY BLOCK", append([]byte("\x94\x58\x04\x6b\x00\x00\x00\x16\x09\x2b\x06\x01\x04\x01\xda\x47\x0f\x01"), randomBytes(200)...)), 4},
		{armor("PGP PRIVATE KEY BLOCK", append([]byte("\x95\x03\x98\x04\x6b\x00\x00\x00\x01\x08\x00"), randomBytes(400)...)), 5},
		{armor("RSA PRIVATE KEY", randomBytes(200)), 0}, // encrypted
	}
	const after = "\nlast = connect(first, timeout)\n"
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		for range 100 {
			key := keys[random.IntN(len(keys))]
			least := 1 + random.IntN(1+random.IntN(80))
			most := least + random.IntN(2)*random.IntN(60)
			lines := wrap(random, strings.NewReplacer("\n", "", "=", "").Replace(body(key.block)), least, most)
			first, end := 0, len(lines)
			canBeBare := key.leastBareWidth > 0 && len(lines[0]) >= key.leastBareWidth
			if !canBeBare || random.IntN(2) == 0 {
				frame := strings.Split(strings.TrimSpace(key.block), "\n")
				lines = slices.Concat(frame[:1], lines, frame[len(frame)-1:])
				first, end = first+1, end+1
			}
			written, offsets := layouts[name].write(random, lines)
			masked := secrets.Mask(written + after)
			assert.True(t, strings.HasSuffix(masked, after), "%s:\n%s", name, masked)
			var shown strings.Builder
			for i := first; i < end; i++ {
				shown.WriteString(masked[offsets[i]:][:len(lines[i])])
			}
			assert.Regexp(t, `^b?3?([*+/]|REDACTED)+$`, shown.String(), "%s:\n%s", name, masked)
		}
	}
}

func TestABarePGPKeyIsMaskedAfterAShortFirstLine(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ private, public string }{
		{"\x94\x58\x04\x6b\x00\x00\x00\x16\x09\x2b\x06\x01\x04\x01\xda\x47\x0f\x01", "\x98"},
		{"\xc5\x58\x04\x5f\xff\xff\xff\x13\x08\x2a\x86\x48\xce\x3d\x03\x01\x07", "\xc6"},
		{"\x95\x03\x98\x04\x6b\x00\x00\x00\x01\x08\x00", "\x99"},
	} {
		for _, name := range slices.Sorted(maps.Keys(layouts)) {
			for first := 1; first < 5; first++ {
				write := func(header string) (written, secret string) {
					symbols := base64.RawStdEncoding.EncodeToString(append([]byte(header), randomBytes(300)...))
					lines := wrap(random, symbols[first:], 64, 64)
					written, _ = layouts[name].write(random, append([]string{symbols[:first]}, lines...))
					return written, strings.Join(lines, " ")
				}
				written, secret := write(c.private)
				assertHidden(t, fmt.Sprint(name, " ", first), written, secret)
				written, _ = write(c.public + c.private[1:])
				assert.Equal(t, written, secrets.Mask(written), name)
			}
		}
	}
}

func TestACertificateIsShownHoweverItIsWrapped(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	random := rand.New(rand.NewPCG(1, 1))
	key := must(rsa.GenerateKey(nil, 1024))
	certificate := must(x509.CreateCertificate(rand.NewChaCha8([32]byte{}), &x509.Certificate{}, &x509.Certificate{}, key.Public(), key))
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		for _, width := range []int{1, 2, 5, 16, 40, 64} {
			symbols := strings.ReplaceAll(body(armor("", certificate)), "\n", "")
			written, _ := layouts[name].write(random, wrap(random, symbols, width, width))
			assert.Equal(t, written, secrets.Mask(written), name)
		}
	}
}
