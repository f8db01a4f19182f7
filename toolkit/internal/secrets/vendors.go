package secrets

import "regexp"

// vendorShapes has the API tokens that name themselves: their prefixes, which stay visible, and the secret after them.
// Keys that are meant to be published, such as Stripe's pk_live_ and Google's AIza, are not here.
var vendorShapes = []struct{ prefixes, secret string }{
	{"ghp_ gho_ ghu_ ghs_ ghr_", `[[:alnum:]]{36,}`}, // GitHub
	{"github_pat_", `\w{82,}`},
	{"glpat- gldt- glrt- glptt- gloas- glsoat- glagent- glcbt-", `[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?`}, // GitLab
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", `\d+-[[:alnum:]-]{18,}`},                                           // Slack
	{`hooks.slack.com/services/ hooks.slack.com\/services\/`, `T\w+\\?/B\w+\\?/[[:alnum:]]{24,}`},
	{"sk_live_ rk_live_", `[[:alnum:]]{24,}`}, // Stripe
	{"whsec_", `(?:[[:alnum:]+]|\\?/){32,}`},
	{"sk-proj- sk-svcacct- sk-admin- sk-", `[\w-]{20,80}T3BlbkFJ[\w-]{20,}`},    // OpenAI
	{"sk-ant-api03- sk-ant-admin01- sk-ant-oat01- sk-ant-ort01-", `[\w-]{80,}`}, // Anthropic
	{"sk-or-v1- dop_v1_ doo_v1_ dor_v1_ sntryu_", `[0-9a-f]{64,}`},              // OpenRouter, DigitalOcean, Sentry
	{"gsk_ pplx-", `[[:alnum:]]{48,}`},                                          // Groq, Perplexity
	{"hf_", `[[:alnum:]]{34}\b`},                                                // Hugging Face
	{"npm_", `[[:alnum:]]{36}\b`},
	{"pypi-AgE", `[\w-]{60,}`},
	{"rubygems_", `[0-9a-f]{48,}`},
	{"SG.", `[\w-]{22}\.[\w-]{43,}`},                     // SendGrid
	{"GOCSPX-", `[\w-]{28,}`},                            // Google's OAuth client secrets
	{"shpat_ shpca_ shppa_ shpss_", `[[:xdigit:]]{32,}`}, // Shopify
	{"hvs. hvb.", `[\w-]{90,}`},                          // Vault
	{"AGE-SECRET-KEY-1", `[0-9A-Z]{58}`},
	{"AGE-SECRET-KEY-1", `[0-9A-Z]{16,}`}, // cut short
}

// exampleSecret matches what people write in place of a secret, and no generator does.
var exampleSecret = regexp.MustCompile(`(?i)example|placeholder|redacted|xxxxxxxx|0{12}|123456789|abcdefgh` +
	`|(?-i:^[a-z_-]+$|^[A-Z_-]+$)|your[\w-]*(?:token|key|secret)`)
