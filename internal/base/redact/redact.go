// Package redact hides keys and tokens in logs and in what a terminal shows.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/lazy"
)

const (
	masked = "[redacted]"
	// minSecret keeps a value such as "1" or "true" from masking ordinary text.
	minSecret  = 6
	secretWord = `(?:api_?-?key|access_?-?key|private_?-?key|_key|secret|token|passw(?:or)?d|passphrase|credentials?)`
)

// word is a short word or a small number.
const word = `(?:[A-Z]{0,13}[a-z]{0,19}(?:[A-Z][a-z]{2,12}){0,3}\d{0,3}|\d{1,12}|\d{1,6}[a-z]{1,7})`

var (
	secretName = lazy.Regexp(
		`(?:(?:api|access|private|secret|_)key|secrets?|token|passw(?:or)?d|passphrase|credentials?)\d*(?:$|_)` +
			`|(?:^|_)(?:pass|auth|authorization|cookie|salt|jwt|dsn|creds|webhook(?:_url)?)$|_(?:pwd|pw|pat|keys)$` +
			`|^(?:key|sshpass|bw_session|op_session_.*|mcp_input_.*|docker_auth_config|auth_header)$` +
			`|_(?:otlp|custom)_headers$`)
	// aboutSecret matches the names that only tell where a secret is, or how it is used.
	aboutSecret = lazy.Regexp(`_(?:file|path|dir|helper|command|cmd|name|type|limit|length|size|count|ttl|timeout|` +
		`expiry|expires_in|prefix|enabled)$|^git_config_key_|(?:public|publishable)_key$`)
	// describing matches the names that do so only if their value is plain words.
	describing = lazy.Regexp(`_(?:header|url|uri|endpoint|route|name|file|filename|path|prefix|field|param|` +
		`cookie_domain|location|region|arn|ttl|expires?|expiration|lifetime|age|interval|ms|seconds|minutes|hours|` +
		`days|rounds|alg|algorithm|issuer|audience|scopes?|scheme|method|mode|format|version|policy|provider|` +
		`backend|required)$`)
	// plainWords matches words joined as in a header's name or a URL. It takes no user, query or space.
	plainWords = lazy.Regexp(`^` + word + `(?:[-_./:,]` + word + `)*$`)
)

// SecretName reports whether a variable, a flag or a setting is named like a secret.
func SecretName(name string) bool {
	name = snakeCase(name)
	return secretName().MatchString(name) && !aboutSecret().MatchString(name)
}

func snakeCase(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", "_"), ".", "_")
}

// Describes reports whether a variable only tells how a secret is used, as AUTH_TOKEN_HEADER=X-Auth-Token does.
// The name alone cannot say so, since a header or a URL may also carry the secret.
func Describes(name, value string) bool {
	name = snakeCase(name)
	return describing().MatchString(name) && !strings.HasSuffix(name, "webhook_url") && plainWords().MatchString(value)
}

// secretShapes match a secret after a first group that stays.
var secretShapes = sync.OnceValue(func() (shapes []*regexp.Regexp) {
	for _, pattern := range []string{
		`()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`,
		`()(?:[A-Za-z0-9+/=]+\n)+-----END [A-Z ]*PRIVATE KEY-----`,
		`()\b` + looseToken(),
		`()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
		`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+`,
		`(://[^\s/:@]*:)[^\s/@]+(?P<kept>@)`,
		`(?i)(authorization["']?: *["']?(?:\w+ )?|\bbearer )[\w.~+/=-]{8,}`,
		`(?i)(` + secretWord + `=|--[\w-]*` + secretWord + ` )(?:"[^"\n]+"|'[^'\n]+'|[^\s"'&-][^\s"'&]*)`,
		// After a colon it may be a compiler's "unexpected token: foo", so it must look the part.
		`(?i)(` + secretWord + `["']? *[:=] *)(?:"[^"\s]{8,}"|'[^'\s]{8,}'|[\w.~+/=-]{16,})`,
		`(?i)(passw(?:or)?d["']?: +)\S*\d\S*`,
	} {
		shapes = append(shapes, regexp.MustCompile(pattern))
	}
	return shapes
})

// Secrets returns the values of the variables whose names suggest a secret.
func Secrets(env []string) (values []string) {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); SecretName(name) && (value == "" || !Describes(name, value)) {
			values = append(values, value)
		}
	}
	return values
}

// Mask hides the known secrets in a text, and whatever has the shape of one.
func Mask(text string, known []string) string {
	text = MaskKnown(Links(text), known)
	for _, shape := range secretShapes() {
		text = shape.ReplaceAllString(text, "${1}"+masked+"${kept}")
	}
	return text
}

// MaskKnown hides these secrets in a text, and nothing else.
func MaskKnown(text string, known []string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(known), longestFirst) {
		secret = strings.TrimSpace(secret)
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, masked)
		}
	}
	return text
}

var longRun = lazy.Regexp(`[\w+-]{20,}`)

// Random returns the parts of a text that look like keys of no known shape, such as one in a URL's path.
func Random(text string) []string {
	return slices.DeleteFunc(longRun().FindAllString(text, -1), func(part string) bool {
		return !strings.ContainsAny(part, "0123456789") || plainWords().MatchString(strings.TrimLeft(part, "-"))
	})
}
