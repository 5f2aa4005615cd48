package redact

import (
	"regexp"
	"strings"
	"sync"
)

// A Shape is how a service's tokens look: a prefix, and a body of letters and digits.
// Text for a model is masked by these fields, strictly, so that code stays readable.
type Shape struct {
	Name string
	// Prefixes are separated by spaces.
	Prefixes string
	// Signs may be in the body too.
	Signs string
	// Length is the least that the body has.
	Length int
	// Exact is for a prefix that also turns up in names, or in base64.
	Exact bool
	// Upper is for a body in upper case, which need not look random.
	Upper bool
	// loose is a pattern of prefixes after which Mask and IsToken take any 16 characters for a token.
	loose string
}

// Shapes lists the tokens of well-known services.
var Shapes = []Shape{
	{Name: "GitHub token", Prefixes: "ghp_ gho_ ghu_ ghr_", Length: 30, loose: "gh[pousr]_"},
	{Name: "GitHub token", Prefixes: "github_pat_ ghs_", Signs: "_-.", Length: 30, loose: "github_pat_"},
	{Name: "GitLab token", Prefixes: "glpat- gldt- glrt- glptt-", Signs: "_-.", Length: 20, loose: "glpat-"},
	{Name: "Stripe key", Prefixes: "sk_live_ rk_live_ sk_test_ rk_test_", Length: 20, loose: "[sr]k_(?:live|test)_"},
	{Name: "webhook secret", Prefixes: "whsec_", Signs: "+/", Length: 32},
	{Name: "Anthropic key", Prefixes: "sk-ant-", Signs: "_-", Length: 40},
	{Name: "OpenAI key", Prefixes: "sk-proj- sk-svcacct- sk-admin-", Signs: "_-", Length: 40},
	{Name: "OpenAI key", Prefixes: "sk-", Length: 48, Exact: true, loose: "sk-"},
	{Name: "OpenRouter key", Prefixes: "sk-or-v1-", Length: 64},
	{Name: "Groq key", Prefixes: "gsk_", Length: 52, Exact: true},
	{Name: "Perplexity key", Prefixes: "pplx-", Length: 48},
	{Name: "Hugging Face token", Prefixes: "hf_", Length: 34, Exact: true, loose: "hf_"},
	{Name: "Google key", Prefixes: "AIza", Signs: "_-", Length: 35, Exact: true, loose: "AIza"},
	{Name: "Google secret", Prefixes: "GOCSPX- ya29.", Signs: "_-.", Length: 28},
	{Name: "AWS key", Prefixes: "AKIA", Length: 16, Exact: true, Upper: true},
	{
		Name: "Slack token", Prefixes: "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-1-", Signs: "-", Length: 30,
		loose: "xox[a-z]-",
	},
	{Name: "Slack webhook", Prefixes: "hooks.slack.com/services/", Signs: "/", Length: 43},
	{Name: "npm token", Prefixes: "npm_", Length: 36, Exact: true, loose: "npm_"},
	{Name: "PyPI token", Prefixes: "pypi-AgE", Signs: "_-", Length: 50},
	{Name: "RubyGems key", Prefixes: "rubygems_", Length: 48, Exact: true},
	{Name: "Docker token", Prefixes: "dckr_pat_", Signs: "_-", Length: 27},
	{Name: "SendGrid key", Prefixes: "SG.", Signs: "_-.", Length: 66, Exact: true},
	{Name: "Shopify token", Prefixes: "shpat_ shpss_ shpca_ shppa_", Length: 32},
	{Name: "DigitalOcean token", Prefixes: "dop_v1_ doo_v1_ dor_v1_", Length: 64},
	{Name: "Vault token", Prefixes: "hvs.", Signs: "_-", Length: 90},
	{Name: "Linear key", Prefixes: "lin_api_", Length: 40},
	{Name: "age key", Prefixes: "AGE-SECRET-KEY-1", Length: 58, Upper: true},
	{Name: LinkName, Prefixes: linkPrefix, Length: secretLength, Upper: true},
	{Name: DeviceName, Prefixes: devicePrefix, Length: secretLength, Upper: true},
}

func looseToken() string {
	var prefixes []string
	for _, shape := range Shapes {
		if shape.loose != "" {
			prefixes = append(prefixes, shape.loose)
		}
	}
	return `(?:` + strings.Join(prefixes, "|") + `)[\w-]{16,}`
}

var token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + looseToken() + `$`) })

// IsToken reports whether a text is the key of a well-known service.
func IsToken(text string) bool { return token().MatchString(text) }
