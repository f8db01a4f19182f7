package secrets_test

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
)

var (
	// randomPart is a kind of symbol and a count, as in <a36>.
	randomPart = regexp.MustCompile(`<([adhubc])(\d+)>`)
	alphabets  = map[string]string{
		"a": alphanumeric, "d": "0123456789", "h": "0123456789abcdef", "u": alphanumeric + "-_", "b": alphanumeric + "+/",
		"c": "023456789ACDEFGHJKLMNPQRSTUVWXYZ",
	}
)

const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// fill replaces each randomPart of a shape.
func fill(random *rand.Rand, shape string) string {
	return randomPart.ReplaceAllStringFunc(shape, func(part string) string {
		found := randomPart.FindStringSubmatch(part)
		alphabet := alphabets[found[1]]
		symbols := make([]byte, must(strconv.Atoi(found[2])))
		for i := range symbols {
			symbols[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(symbols)
	})
}

func maskOf(secret string) string {
	return "**REDACTED" + strings.Repeat("*", len(secret)-len("**REDACTED"))
}

func TestAnAPITokenIsMaskedAfterItsPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ prefix, secret string }{
		{"ghp_", "<a36>"}, {"ghs_", "<a36>"}, {"ghr_", "<a76>"}, {"github_pat_", "<a22>_<a59>"},
		{"glpat-", "<u20>"}, {"gldt-", "<u20>"}, {"glpat-", "<u40>.01.<h9>"}, {"glrt-", "t1_<u30>.<h9>"},
		{"xoxb-", "<d12>-<d13>-<a24>"}, {"xoxp-", "<d11>-<d11>-<d12>-<h32>"}, {"xapp-", "1-A<d10>-<d13>-<h64>"},
		{"hooks.slack.com/services/", "T<d8>/B<d10>/<a24>"}, {`hooks.slack.com\/services\/`, `T<d8>\/B<d10>\/<a24>`},
		{"sk_live_", "<a24>"}, {"rk_live_", "<a99>"}, {"whsec_", "<a32>"}, {"whsec_", `<a9>\/<a22>`},
		{"sk-", "<a20>T3Blbk" + "FJ<a20>"}, {"sk-proj-", "<u74>T3Blbk" + "FJ<u74>"},
		{"sk-ant-api03-", "<u93>AA"}, {"sk-or-v1-", "<h64>"}, {"gsk_", "<a52>"}, {"hf_", "<a34>"},
		{"npm_", "<a36>"}, {"pypi-AgE", "<u170>"}, {"rubygems_", "<h48>"},
		{"SG.", "<u22>.<u43>"}, {"GOCSPX-", "<u28>"}, {"shpat_", "<h32>"}, {"hvs.", "<u95>"},
		{"aws_secret_access_key = ", "<b40>"}, {"AWS_SECRET_ACCESS_KEY=", "<b40>"}, {`{"SecretAccessKey": "`, "<b40>"},
		{`\"awsSecretKey\":\"`, "<b40>"}, {"- name: AWS_SECRET_ACCESS_KEY\n  value: ", "<b40>"}, {"<SecretAccessKey>", "<b40>"},
		{"AWS Secret Access Key [None]: ", "<b40>"}, {`SecretAccessKey: aws.String("`, "<b40>"}, {`aws_secret_key: str = "`, "<b40>"},
	} {
		for _, around := range []string{
			"@", `token = "@"`, "TOKEN=@\r\n", "Bearer @.", "/hook/@?a", `"a\n@\n"`, "?t=Bearer%20@&a", "\x1b[1m@\x1b[0m", "+@", "${T:-@}", "令牌@。",
			"\x1b[01;31m\x1b[K@\x1b[m", `"\u001b[1m@"`, "TOKEN=3D@",
		} {
			before, after, _ := strings.Cut(around, "@")
			for range 5 {
				secret := fill(random, c.secret)
				masked := secrets.Mask(before + c.prefix + secret + after)
				assert.Equal(t, before+c.prefix+maskOf(secret)+after, masked)
				assert.Equal(t, 1, secrets.Placeholders(masked))
			}
		}
	}
}

func TestWhatIsNoAPITokenIsLeftAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range []string{
		"ghp_" + strings.Repeat("x", 36), "ghp_<a29>EXAMPLE", "ghp_<a12>", "npm_" + strings.Repeat("a1B2", 9),
		"glpat-" + "put-your-access-token-here", "xoxb-" + "123456789012-<d12>-<a24>",
		"pk_live_<a24>", "sk_test_<a24>", "AIza<u35>", "AKIA<a16>",
		"npm_config_registry_of_the_company_for_all_projects", "hf_hub_download_with_a_long_name_of_a_function",
		"sk-learn-is-a-library-for-machine-learning-in-python-3", "<a20>hf_<a34>", "sha512-<b86>==", "h1:<b43>=",
		"aws_secret_access_key = <b30>EXAMPLEKEY", "secret_access_key is read since <h40>", "checksum = <b40>",
	} {
		written := fill(random, shape)
		assert.Equal(t, written, secrets.Mask(written))
	}
}
