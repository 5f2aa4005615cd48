package secret

import (
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

// madeUp are parts that chance does not put in a token. The last ones start the examples in Stripe's and GitHub's docs.
var madeUp = strings.Fields(`example sample placeholder redacted dummy changeme replace
	yourtoken yourkey yourapi your_ your- faketoken fakekey xxxxxx 00000000 123456789 abcdefgh
	4ec39hqlyjwdarjtt1zdp7dc bqokikjovbii2hlwgh4olfq2 16c7e42f292c6912e7710c83 1b4a2e77838347a7e420ce17`)

// isExample reports whether the body of a token was made up.
func isExample(body string) bool {
	body = strings.ToLower(body)
	return slices.ContainsFunc(madeUp, func(part string) bool { return strings.Contains(body, part) })
}

// The parts of a placeholder.
const (
	noun = `(?:key|secret|token|pass(?:word|wd|phrase)?|test(?:ing)?|admin|change[-_ ]?(?:me|it|this)|` +
		`placeholder|example)`
	marker      = `(?:test|fake|dummy|mock|example|sample|placeholder)`
	commonWords = `(?:(?:` + noun + `|` + marker + `|dev(?:elopment)?|local|ci|demo|default|my|some|a|not|so|real|` +
		`very|super|top|insecure|api|access|auth|app|client|jwt|session|db|user|root|sk|value|here|only|for|in|` +
		`prod(?:uction)?)[-_. ]?)*`
	counting = `(?:1|12|123|1234|12345|123456|1234567|12345678|123456789|1234567890)?!?`
)

// placeholder matches values such as test-api-key and password123. Any other word or number may be a real password.
var placeholder = lazy.Regexp(`(?i)^(?:` + commonWords + noun + `[-_. ]?` + commonWords + `|` +
	marker + `(?:[-_][a-z]{2,10}){1,2}[-_]` + noun + `[-_]?)` + counting + `$`)
